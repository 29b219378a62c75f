"""The little that a plan needs to know of a phrase's build: its runs of words, and which word is its head."""

import re
from functools import lru_cache
from itertools import pairwise, takewhile

from cobid.text import Language
from cobid.text.tokenise import words

Run = tuple[str, ...]
Runs = list[tuple[Run, str]]  # each with the last preposition that came before it, or ""

# What follows one of these says more about a thing already named: `classes` for adults, `treppen` aus stahl.
_PREPOSITIONS = {
    "en": "for with in on at from by to into over under near since about like vs",
    "de": "für fuer mit in im an am auf aus von vom zu zum zur nach bei seit über",
    "nl": "voor met in op van uit naar bij sinds",
    "fr": "pour avec en dans sur à au aux par depuis",
    "es": "para con en a al por desde",
    "pt": "para com em no na ao por desde",
    "it": "per con in nel nella su a al da dal",
}
# Languages that name the thing first, with the word that ties the rest to it: `clases de español`.
_HEAD_FIRST = {"fr": "de d du des", "es": "de del", "pt": "de do da dos das", "it": "di d del della"}
FOR, WITH = {"for", "für", "fuer", "voor", "pour", "para", "per"}, {"with", "mit", "met", "avec", "con", "com"}
MENDS = re.compile("repair|fix$|r[eé]par|ripar|consert|herstel")  # how a word for mending begins
_DENIALS = {"not", "dont", "without", "ohne", "nicht", "keine", "zonder", "geen", "sans", "sin", "sem", "senza"}
_PREFIX = re.compile(r"^\s*(?:under|over) (?:the )?(?=[a-z]+ [a-z])")  # no preposition: `under sink organizers`
# Nor is the particle of a compound such as `carry on luggage` or `pull up bar`, which is read as one word.
_PARTICLE = re.compile(
    r"\b(carry|slip|clip|pull|push|pop|walk|built|plug|roll|stick|press|lace|zip|drop|snap|ride|fold|pick)"
    r"[ -](on|in|up|off|out|down)\b"
)
_BREAK = re.compile(r"[,;:!?()\[\]\"“”&+–—]|\.(?!\d)|\s[-/]\s")


@lru_cache
def prepositions(language: Language) -> frozenset[str]:
    return frozenset(_PREPOSITIONS.get(language.code, "").split())


def is_content(word: str, language: Language) -> bool:
    return word not in language.stop_words and word not in prepositions(language)


def runs(text: str, language: Language) -> Runs:
    """The runs of words between stop words and punctuation.

    In a language that writes compounds as one word, a run is the parts of one word. What a clause denies
    (`without chicken`) is left out.
    """
    ties = _HEAD_FIRST.get(language.code, "").split()
    found: list[tuple[list[str], str]] = []
    attached = ""
    for clause in _BREAK.split(_PARTICLE.sub(r"\1\2", text)):
        found.append(([], attached))
        for word in takewhile(lambda word: word not in _DENIALS, words(_PREFIX.sub("", clause))):
            if is_content(word, language):
                found[-1][0].extend(language.parts(word))
                if language.grammar.joints:
                    found.append(([], attached))
            elif word not in ties:
                attached = word if word in prepositions(language) else attached
                found.append(([], attached))
    return [(tuple(run), attached) for run, attached in found if run]


def denies(text: str) -> bool:
    return not _DENIALS.isdisjoint(words(text))


def head_of(run: Run, language: Language) -> str:
    """The word that says what kind of thing it is: `opener` in `garage door opener`."""
    return run[0 if language.code in _HEAD_FIRST else -1]


def content_words(text: str, language: Language) -> Run:
    return words_in(runs(text, language))


def words_in(built: Runs) -> Run:
    return tuple(word for run, _ in built for word in run)


def closed_up(built: Runs, stems: set[str], language: Language) -> Runs:
    """With two words made one wherever that has one of the `stems`: `air pod` is `airpod`."""

    def closed(run: Run) -> Run:
        for at, (one, other) in enumerate(pairwise(run)):
            if language.stem(one + other) in stems:
                return (*run[:at], one + other, *run[at + 2 :])
        return run

    return [(closed(run), attached) for run, attached in built]
