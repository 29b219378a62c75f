"""What each word of the phrases is, in itself and to the business."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from cobid.core.arrays import Array
from cobid.planning.embeddings import embeddings
from cobid.planning.offers import Business
from cobid.planning.usage import Usage
from cobid.planning.wording import Run, head_of
from cobid.terms.kinds.words import unpacked, word_classes, word_facts
from cobid.text import Language

_OF_A_KIND = 0.66  # the cosine between two words
# Words that could go with any offer. The models find the others of each kind, in this language and in others.
_KINDS = {
    "general": "company service store supplier center system price cost review brand rating online local best top new"
    " good get large small mini tall black white red blue inch gallon lb pack custom luxury designer natural set round"
    " oz litre beginner advanced private",
    "material": "wood plastic steel metal glass leather cotton rubber stone paper",
    "audience": "kids adults women men baby commercial residential indoor outdoor",
    # These turn a search for a thing into one for facts or for a public body.
    "facts": "laws regulations forms definition history statistics news pictures government state federal county"
    " department agency office program commission school problems license training",
    "part": "parts accessories replacement kit cover holder bracket filter battery cleaner adapter",
}


class Vocabulary:
    """Each word has two vectors: the sentence model's, and a coarser one that is the same across languages."""

    def __init__(self, business: Business, said: Iterable[str], usage: Usage, language: Language) -> None:
        self.language, kinds = language, {name: examples.split() for name, examples in _KINDS.items()}
        every = pl.Series(
            sorted(business.words.union(said, *kinds.values(), *(one.run + one.after for one in business.offers)))
        )
        facts = word_facts(every, language)
        fine, coarse = embeddings(every, language, "Reading words"), unpacked(facts["vector"])
        self.vector, self.coarse = dict(zip(every, fine, strict=True)), dict(zip(every, coarse, strict=True))

        def likeness(words: Iterable[str], vectors: Array) -> Array:
            cosines: Array = vectors @ vectors[every.is_in(list(words)).to_numpy()].T
            return np.asarray(cosines.max(axis=1))

        def among(words: Iterable[str]) -> pl.Series:
            return language.stems(every).is_in(list(self.stems(words)))

        own, salience = among(business.words), fine @ business.embedding
        table = word_classes(every, language).hstack(facts.drop("vector", "has_vector", "frequency_abroad"))
        table = table.with_columns(
            *(pl.Series(f"like_{name}", likeness(words, fine)) for name, words in kinds.items()),
            *(pl.Series(f"near_{name}", likeness(words, coarse)) for name, words in kinds.items()),
            word=every,
            own=own,
            offered=among(word for offer in business.offers for word in offer.words),
            sold=among(head_of(offer.words, language) for offer in business.offers),
            has_digit=every.str.contains(r"\d"),
            short=every.str.len_chars() < 3,
            salience=salience / max(salience[own.to_numpy()].max(), 0.1),
            like_own=likeness(business.words, fine),
            near_own=likeness(business.words, coarse),
        ).hstack(pl.DataFrame([usage.of_word(word) for word in every]))
        # A business that names its material or its audience may have no other.
        degrees = {name: (pl.col(f"like_{name}") - 0.5).clip(0) * 2 for name in ("material", "audience")}
        self.table = table.with_columns(
            **{
                f"other_{name}": degree * degree.filter("own").max() * ~pl.col("own")
                for name, degree in degrees.items()
            }
        )
        self.salience = dict(self.table.select("word", "salience").iter_rows())
        self.own, self.offered, self.sold = (set(every.filter(table[name])) for name in ("own", "offered", "sold"))
        plain = (pl.col("like_general") < _OF_A_KIND) & ((pl.col("in_dictionary") > 0) | pl.col("own"))
        self.general = set(self.table.filter(pl.col("like_general") >= _OF_A_KIND)["word"])
        self._telling = set(self.table.filter(plain & ~pl.col("has_digit"))["word"])

    def stems(self, words: Iterable[str]) -> frozenset[str]:
        return frozenset(map(self.language.stem, words))

    def core(self, words: Run, aside: Iterable[str]) -> Run:
        """Without the names, numbers, general words and words set `aside`, which would only blur an embedding."""
        kept = tuple(word for word in words if word in self.offered or (word in self._telling and word not in aside))
        return kept or words

    def likeness(self, word: str, others: Iterable[str]) -> tuple[float, float]:
        """To the likest of the others, by each kind of vector."""
        fine, coarse = (
            max((float(vector[word] @ vector[other]) for other in others), default=0)
            for vector in (self.vector, self.coarse)
        )
        return fine, coarse
