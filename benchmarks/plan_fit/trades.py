"""The labelled phrases. A file has a block for each trade, with businesses that overlap and differ:

    ## spanish-classes en
    A: Spanish classes for adults and kids.
    B seeds: business spanish course; corporate language training
    firms: duolingo
    A> learn spanish; duolingo spanish lessons
    AB> spanish course
    -> french classes; spanish rice

`AB>` lists the phrases that fit just A and B, and `->` those that fit none. A phrase fits if a manager would put it in
the business's first campaign, were its places and its firms' names not there.
"""

import re
import zlib
from dataclasses import dataclass

from cobid.planning.cross_encoder import passages, phrase_words
from cobid.planning.page import sentences
from cobid.text import Language, language_of, normalise


@dataclass
class Trade:
    file: str
    language: Language
    left_out: bool  # of training, as one trade in eight is
    businesses: dict  # the text and the seeds of each letter
    passages: dict  # the same as words
    texts: list
    phrases: list  # the same as words
    fits: list  # the letters that each phrase fits
    firms: list  # for each word of each phrase, whether it is a part of a firm's name


def read(path):
    return [_trade(path.stem, block) for block in path.read_text(encoding="utf-8").split("\n## ")[1:]]


def _trade(file, block):
    name, code = block.split()[:2]
    language = language_of(code)
    businesses = {
        letter: ("", _listed(said)) if seeds else (said, [])
        for letter, seeds, said in re.findall(r"(?m)^([A-Z])( seeds)?: (.*)", block)
    }
    said = {letter: passages(sentences(text), seeds, language)[0] for letter, (text, seeds) in businesses.items()}
    fits = {text: letters for letters, line in re.findall(r"(?m)^([A-Z-]+)> (.*)", block) for text in _listed(line)}
    names = [phrase_words(firm, language) for firm in _listed(re.search(r"(?m)^firms:(.*)", block)[1])]
    phrases = [phrase_words(text, language) for text in fits]
    firms = [_in_names(phrase, names) for phrase in phrases]
    left_out = zlib.crc32(name.encode()) % 8 == 0
    return Trade(file, language, left_out, businesses, said, [*fits], phrases, [*fits.values()], firms)


def _listed(line):
    return [text for text in map(normalise, line.split(";")) if text]


def _in_names(phrase, names):
    runs = [
        range(at, at + len(name)) for name in names for at in range(len(phrase)) if phrase[at:][: len(name)] == name
    ]
    return [any(at in run for run in runs) for at in range(len(phrase))]
