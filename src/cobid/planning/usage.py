"""How the files use words: with what, and in which place."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import reduce
from math import log
from operator import and_

import numpy as np

from cobid.core.arrays import Array
from cobid.planning.offers import Offer
from cobid.planning.vocabulary import Phrase, Vocabulary
from cobid.planning.wording import head_of

_COUNTED = 30_000  # the most searched phrases


class Usage:
    """Words are given as stems. A set of phrases is kept as an integer, with a bit for each phrase."""

    def __init__(self, phrases: list[Phrase], offers: list[Offer], words: Vocabulary) -> None:
        self._count, language = min(len(phrases), _COUNTED), words.language
        self._having: dict[str, int] = defaultdict(int)
        self._describing, self._naming = Counter[str](), Counter[str]()
        things = words.stems(head_of(offer.words, language) for offer in offers)
        for row, phrase in enumerate(phrases[:_COUNTED]):
            for stem in phrase.stems:
                self._having[stem] |= 1 << row
            for run, _ in phrase.runs:
                if len(run) > 1 and things & (stems := words.stems(run)):
                    self._naming[head := language.stem(head_of(run, language))] += 1
                    self._describing.update(stems - {head})
        self._stated = self._fitting = 0
        for offer in offers:
            if offer.stated or (offer.source == "piece" and len(offer.words) > 1):
                self._stated |= self._with(words.stems(offer.words))

    def accept(self, fitting: Array) -> None:
        """Take note of which phrases fit."""
        self._fitting = int.from_bytes(np.packbits(fitting[:_COUNTED], bitorder="little").tobytes(), "little")

    def uses(self, *stems: str) -> int:
        return self._with(stems).bit_count()

    def share_fitting(self, stems: Iterable[str]) -> float:
        """Of the phrases with all these words, the share that fit. It is lower where they are few."""
        phrases = self._with(stems)
        return (phrases & self._fitting).bit_count() / (phrases.bit_count() + 2)

    def lift(self, stem: str) -> float:
        """The log of how much more often than by chance a word goes with an offer in the business's own words."""
        expected = self.uses(stem) * self._stated.bit_count() / self._count
        return log(((self._having[stem] & self._stated).bit_count() + 2) / (expected + 2))

    def describes(self, stem: str) -> float:
        """How often a word describes a thing rather than names it: `bronze` mostly does, and `bracket` does not."""
        return self._describing[stem] / (self._describing[stem] + self._naming[stem] + 1)

    def _with(self, stems: Iterable[str]) -> int:
        return reduce(and_, (self._having[stem] for stem in stems), (1 << self._count) - 1)
