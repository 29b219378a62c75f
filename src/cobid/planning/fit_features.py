"""What speaks for and against a phrase's being a search for one of the business's offers."""

import numpy as np
import polars as pl

from cobid.planning.embeddings import embeddings
from cobid.planning.offers import Business
from cobid.planning.paraphrases import offers_in, pieces
from cobid.planning.usage import Usage
from cobid.planning.vocabulary import Phrase, Vocabulary
from cobid.planning.wording import head_of

_SURE = 0.7  # the strength from which an offer's head counts as a thing that the business sells
_ALIKE = 0.5  # the cosine from which two words are of one kind, as `french` and `spanish` are
_FAR, _SAME_MEANING, _IN_DOUBT = 0.4, 0.75, 0.77  # cosines between a phrase and an offer
_AS_APT = 0.8  # of the best offer's likeness to the business
_RARE = 3  # uses of a word


class Features:
    """Each phrase is held against one offer. A *strange* word is one that the business has not used."""

    def __init__(self, phrases: list[Phrase], total: int, business: Business, words: Vocabulary) -> None:
        """`phrases` are those of the `total` that share a word with an offer."""
        cores = [phrase.core for phrase in phrases]
        runs = sorted(
            {piece for offer in business.offers for piece in (offer.words, *pieces(offer.words))}.union(cores)
        )
        vectors = embeddings(pl.Series([" ".join(run) for run in runs]), words.language, "Finding what fits")
        self._vector, self._whole, self._words = dict(zip(runs, vectors, strict=True)), business.embedding, words
        self.offers = offers = offers_in(cores, total, business, words, self._vector)
        self.usage = Usage(phrases, offers, words)
        self._stems = [words.stems(offer.words) for offer in offers]
        self._own = [words.stems(offer.words) for offer in offers if offer.source != "reworded"]
        self._vectors = np.array([self._vector[offer.words] for offer in offers])
        self._things = words.stems(head_of(one.words, words.language) for one in offers if one.strength >= _SURE)
        self._aptest = max(float((self._vectors @ self._whole).max()), 0.1)
        self._strengths = np.array([offer.strength for offer in offers])
        self._if_held = np.array([1 + 0.3 * offer.stated + 0.2 * (len(offer.words) > 1) for offer in offers])

    def nearest(self, phrase: Phrase) -> int:
        """The number of the likest and surest offer, of those that the phrase holds if it holds any."""
        held = np.array([stems <= phrase.stems for stems in self._stems])
        return int((self._vectors @ self._vector[phrase.core] + self._strengths / 2 + held * self._if_held).argmax())

    def holds(self, phrase: Phrase, at: int) -> bool:
        return self._stems[at] <= phrase.stems

    def of_holding(self, phrase: Phrase, at: int) -> dict[str, float]:
        """For a phrase with all the words of its offer: do its other words leave it the same thing?"""
        words, usage, offer, stems = self._words, self.usage, self.offers[at], self._stems[at]
        strange, head = self._strange(phrase, at), words.head(phrase, stems)
        new = words.stems([*strange, *phrase.makers])
        return self._common(phrase, at) | {
            "strength": offer.strength,
            "seed": offer.source == "seed",
            # `wall art`, for a seller of `canvas wall art`
            "wider_offer": not offer.stated and any(stems < other for other in self._own),
            # `private piano lessons`, for a language school's `private lessons`
            "one_word_offer": len(set(offer.words) - words.general) <= 1 and bool(strange),
            "bare_piece": len(phrase.core) == 1 and offer.source == "piece",
            # `ceiling fan medallion`, but not `ceiling fan bronze`
            "other_thing": 1 - usage.describes(words.language.stem(head)) if head in strange else 0,
            "rare_words": min(sum(usage.uses(stem) < _RARE for stem in new), 2),
            # `galaxy buds case`, where `buds` is never searched with `phone case`
            "never_together": min(max([0, *(-1 - usage.lift(stem) for stem in new)]), 3),
        }

    def of_lacking(self, phrase: Phrase, at: int) -> dict[str, float]:
        """For a phrase that lacks some: does it say the same in other words, or leave out what goes without saying?"""
        words, usage, offer, stems = self._words, self.usage, self.offers[at], self._stems[at]
        missing = [word for word in offer.words if words.language.stem(word) not in phrase.stems]
        extra = [word for word in phrase.core if words.language.stem(word) not in stems]
        added, head = words.stems([*extra, *phrase.makers]), words.language.stem(words.head(phrase, stems))
        swaps = [max((float(words.vector[one] @ words.vector[other]) for other in extra), default=0) for one in missing]
        lacks_key, sold = words.key(offer) in missing, head in self._things
        key = words.language.stem(words.key(offer))
        # `crocs shoes` is made of the words of `shoe charms for crocs`, but asks for what they go with.
        last = head_of(phrase.core, words.language)
        its_use = bool(extra) and last in words.offered and words.language.stem(last) not in self._things
        its_use &= len(phrase.runs) == 1 and len(phrase.core) == 2
        longer = usage.share_fitting(words.stems([*phrase.core, *phrase.makers])) * sold
        return self._common(phrase, at) | {
            **({"own_words": 0} if its_use else {}),
            "stated": offer.stated,
            "missing": len(missing) / len(stems),
            "makers": min(len(phrase.makers), 2),
            "same_meaning": max(self._likeness(phrase, at) - _SAME_MEANING, 0) * bool(extra),
            # `dish drying stand`, for `dish drying rack`; but not `french classes`, for `spanish classes`
            "synonym": min(swaps) * (not lacks_key),
            # `z flip 6 case`, where `z flip 6 phone case` and `samsung z flip 6 case` fit
            "longer_ones_fit": longer * bool(added),
            # `dumbbell stand`, where `dumbbell rack stand` fits
            "fits_with_key": min((usage.share_fitting([stem, key]) for stem in added), default=0) * (not lacks_key),
            # `dish rack`
            "short_form": longer * (not added and not lacks_key),
            "like_business": (not its_use)
            * max(float(self._vector[phrase.core] @ self._whole) / self._aptest - _AS_APT, 0),
        }

    def stray(self, phrase: Phrase, at: int) -> str | None:
        """The word that stands in for an offer's key and is another of its kind: `french` in `french classes`."""
        words, stems = self._words, self._stems[at]
        key, strange, stem = words.key(self.offers[at]), self._strange(phrase, at), words.language.stem
        # In a language of compounds the word may be part of one, and the model does not know its synonyms.
        if words.language.grammar.joints or len(stems) == 1 or len(strange) != 1 or stems - phrase.stems != {stem(key)}:
            return None
        word = strange[0]
        alike = words.vector[word] @ words.vector[key] >= _ALIKE and _FAR <= self._likeness(phrase, at) < _IN_DOUBT
        # A word that is ever searched beside a whole offer may be one of its sizes, kinds or parts.
        beside = any(self.usage.uses(stem(word), *offer) for offer in self._stems)
        return word if alike and not beside and word not in words.synonyms else None

    def _common(self, phrase: Phrase, at: int) -> dict[str, float]:
        strange, subject_alone = self._strange(phrase, at), self._words.subject.issuperset(phrase.core)
        return {
            "reworded": self.offers[at].source == "reworded",
            "own_words": not strange and not phrase.makers and len(phrase.core) > 1 and not subject_alone,
            "further_from_business": float((self._vectors[at] - self._vector[phrase.core]) @ self._whole),
            "facts": max([0, *(self._words.like_fact[word] - _ALIKE for word in strange)]),
            "asks": phrase.asks,
        }

    def _likeness(self, phrase: Phrase, at: int) -> float:
        return float(self._vector[phrase.core] @ self._vectors[at])

    def _strange(self, phrase: Phrase, at: int) -> list[str]:
        words, stems = self._words, self._stems[at]
        # What describes `christmas decorations in boho style` does not make `boho decorations` one of them.
        beside = words.offered | words.subject if self.offers[at].source == "piece" else words.beside_offers
        own = words.used if len(stems) > 1 else beside
        return [word for word in phrase.core if word not in own and words.language.stem(word) not in stems]
