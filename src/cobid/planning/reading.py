"""What the cross-encoder makes of a business's phrases: whether each asks for what is sold, and from another firm."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter

import numpy as np
import polars as pl

from cobid.core.arrays import Array
from cobid.planning.cross_encoder import Reader, chances, phrase_words
from cobid.planning.fit_features import Match, Phrase
from cobid.planning.offers import Business
from cobid.planning.wording import FOR, MENDS, Run, closed_up, words_in
from cobid.text import Language

_GOES_WITH = 0.02  # the share of its phrases in which a name follows `for`, if the product is for it
_SERVICES = re.compile(f"{MENDS.pattern}|servi[cçz]|kundendienst")
_AS_MAKE = 120  # how many times likelier it is that a name is no rival's in a search for a repair


class Reading:
    def __init__(self, phrases: list[Phrase], business: Business, language: Language) -> None:
        """`phrases` are all that will be read. They show which names are not a maker's."""
        self._business, self._language, stem = business, language, language.stem
        stems = [set(map(stem, passage)) for passage in business.passages]
        self._own = set[str]().union(*stems)
        self._mends = any(map(MENDS.match, business.words))
        # A long page has many passages, and a phrase is read beside the first that names its offer.
        self._passage = {
            offer: business.passages[np.argmax([len(has.intersection(map(stem, offer.words))) for has in stems])]
            for offer in business.offers
        }
        # `iphone` in `iphone case` is not the case's maker, since the files also have `case for iphone`.
        uses = Counter(stem(word) for phrase in phrases for word in words_in(phrase.built))
        after_for = Counter(stem(run[0]) for phrase in phrases for run, before in phrase.built if before in FOR)
        places = {part for phrase in phrases for word in phrase.place_words for part in language.parts(word)}
        self._no_firms = self._own | set(map(stem, places))
        self._no_firms |= {one for one, count in after_for.items() if count >= _GOES_WITH * uses[one]}

    def of(self, matches: list[Match]) -> tuple[Array, Array, list[str | None]]:
        """For each, the chance that it asks for what is sold, the chance that it names another firm, and that name."""
        phrases, rows = [self._words(match.phrase.text) for match in matches], defaultdict(list)
        for row, match in enumerate(matches):
            rows[self._passage[match.offer]].append(row)
        reader = Reader(chain(*phrases, *rows), self._language)
        product, makers, names = *np.zeros((2, len(matches))), dict[int, str | None]()
        for passage, some in rows.items():
            product[some], firms = chances(reader, passage, [phrases[row] for row in some])
            for row, named in zip(some, firms, strict=True):
                named *= [self._language.stem(word) not in self._no_firms for word in phrases[row]]
                if self.is_repair(matches[row].phrase):  # `miele oven repair` names the oven's make
                    named /= named + _AS_MAKE * (1 - named)
                makers[row], names[row] = named.max(initial=0), _name(phrases[row], named)
        return product, makers, [names[row] for row in range(len(matches))]

    def is_repair(self, phrase: Phrase) -> bool:
        """Whether the business mends things, and the phrase asks for that."""
        return self._mends and any(map(_SERVICES.match, words_in(phrase.built)))

    def _words(self, text: str) -> Run:
        """In the business's own spelling."""
        respelt = self._business.spellings.respelt([(phrase_words(text, self._language), "")])
        return words_in(closed_up(respelt, self._own, self._language))


def without_makes(phrases: list[Phrase], judged: pl.DataFrame) -> dict[int, Phrase]:
    """By number, a repairer's phrases less the make of what is mended. `judged` has `repair, offer, maker, makers`.

    `miele oven repair` fits as well as `oven repair` does. A make is a name in repairs of several offers.
    """
    named = judged.filter("repair", pl.col("makers") > 1 / (1 + _AS_MAKE))
    makes = set(named.filter(pl.n_unique("offer").over("maker") > 1)["maker"])
    rows = enumerate(zip(phrases, judged["repair"], judged["maker"], strict=True))
    return {number: _without(phrase, make) for number, (phrase, repair, make) in rows if repair and make in makes}


def _without(phrase: Phrase, name: str) -> Phrase:
    built = [(tuple(word for word in run if word not in name.split()), before) for run, before in phrase.built]
    text = f" {phrase.text} ".replace(f" {name} ", " ").strip()
    return replace(phrase, text=text, built=[(run, before) for run, before in built if run] or phrase.built)


def _name(words: Run, named: Array) -> str | None:
    """The first run of words that are about as likely to be a firm's name as the likeliest."""
    runs = groupby(zip(words, named > named.max(initial=0) / 2, strict=True), itemgetter(1))
    return next((" ".join(word for word, _ in run) for likely, run in runs if likely), None)
