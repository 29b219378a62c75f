"""How the files use words: with what, and in which place."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import reduce
from math import log
from operator import and_, or_

from cobid.planning.offers import Offer
from cobid.planning.wording import FOR, Runs, head_of, words_in
from cobid.text import Language

_COUNTED = 30_000  # the most searched phrases


class Usage:
    """A set of phrases is kept as an integer, with a bit for each phrase."""

    def __init__(self, phrases: list[Runs], offers: list[Offer], language: Language) -> None:
        self._count, self._stem = min(len(phrases), _COUNTED), language.stem
        self._having: dict[str, int] = defaultdict(int)
        self._places = Counter[tuple[str, str]]()
        things = {self._stem(head_of(offer.words, language)) for offer in offers}
        for row, built in enumerate(phrases[:_COUNTED]):
            for stem in (said := [*map(self._stem, words_in(built))]):
                self._having[stem] |= 1 << row
            self._places[said[0], "first"] += len(said) > 1
            for run, preposition in built:
                stems, head = set(map(self._stem, run)), self._stem(head_of(run, language))
                if preposition in FOR:
                    self._places[self._stem(run[0]), "after for"] += 1
                if len(run) > 1 and things & stems:
                    self._places.update((stem, "naming" if stem == head else "describing") for stem in stems)
        telling = (offer.words for offer in offers if offer.stated or len(offer.words) > 1)
        self._offering = reduce(or_, map(self.having, telling), 0)

    def having(self, words: Iterable[str]) -> int:
        return reduce(and_, (self._having[self._stem(word)] for word in words), (1 << self._count) - 1)

    def share(self, phrases: int, word: str | None = None) -> float:
        """Of these phrases, the share that have the word, or else an offer. It is lower where they are few."""
        wanted = self._having[self._stem(word)] if word else self._offering
        return (phrases & wanted).bit_count() / (phrases.bit_count() + 2)

    def of_word(self, word: str) -> dict[str, float]:
        phrases = self.having([word])
        uses, places = phrases.bit_count(), ("first", "after for", "naming", "describing")
        first, after_for, naming, describing = (self._places[self._stem(word), place] for place in places)
        by_chance = uses * self._offering.bit_count() / max(self._count, 1)
        return {
            "uses": log(uses + 1),
            "beside_offers": self.share(phrases),
            # `buds` is never searched with `phone case`.
            "lift": log(((phrases & self._offering).bit_count() + 2) / (by_chance + 2)),
            # `ceiling fan bronze` is a fan, as `bronze` mostly describes a thing, and `ceiling fan bracket` is not.
            "describes": describing / (describing + naming + 1),
            "names": naming / (describing + naming + 1),
            # A maker's name comes first, and what the product goes with often follows `for`.
            "leads": first / (uses + 0.5),
            "follows_for": after_for / (uses + 1),
        }
