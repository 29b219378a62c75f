"""What each word is to the business, and what is left of a phrase once its harmless words are gone."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np
import polars as pl

from cobid.core.arrays import Array
from cobid.planning.embeddings import embeddings
from cobid.planning.offers import Business, Offer
from cobid.planning.wording import Run, Runs, head_of, words_in
from cobid.text import Language

_SAME_WORD, _SYNONYM, _OF_A_KIND = 0.78, 0.72, 0.66  # cosines between two words
_SUBJECT, _FEW = 0.7, 20
# Words that could go with any offer. The model finds the others of their kind.
_GENERAL = (
    "company service store supplier center system price cost review brand rating online local best top new good get"
    " large small mini tall black white red blue inch gallon lb pack wood metal custom luxury designer natural"
    " commercial residential kids adults women men beginner advanced private set round indoor outdoor oz litre"
)
# Words that turn a search for a thing into one for facts or for a public body.
_FACTS = (
    "laws regulations forms definition history statistics news pictures government state federal county"
    " department agency office program commission school problems"
)
_GENERAL_IN = {
    "de": "firma hersteller anbieter händler bau bauer betrieb kaufen neu gross klein weiss schwarz modern",
    "nl": "bedrijf winkel kopen nieuw groot klein wit zwart",
    "fr": "entreprise magasin acheter meilleur grand petit blanc noir homme femme enfant",
    "es": "empresa tienda comprar mejor mejores grande pequeño blanco negro hombre mujer niños",
    "pt": "empresa loja comprar melhor grande pequeno branco preto masculino feminino infantil",
    "it": "ditta negozio comprare migliore grande piccolo bianco nero uomo donna bambini",
}


@dataclass(frozen=True)
class Phrase:
    core: Run
    """Its words, without the names, numbers, places and general words that would only blur its embedding."""
    runs: Runs
    """The same, as runs."""
    makers: list[str]
    """Its words that no dictionary has, which are mostly the names of makers."""
    stems: frozenset[str]
    """Of its core, its names and its numbers."""
    asks: bool


class Vocabulary:
    def __init__(self, business: Business, phrases: list[Run], total: int, language: Language) -> None:
        self.language, self._whole, stem = language, business.embedding, language.stem
        offered, general = {word for offer in business.offers for word in offer.words}, _GENERAL.split()
        general += _GENERAL_IN.get(language.code, "").split()
        every = sorted(offered.union(business.words, general, _FACTS.split(), *phrases))
        vectors = embeddings(pl.Series(every), language, "Reading words")
        self.vector = dict(zip(every, vectors, strict=True))

        def likeness(others: Iterable[str]) -> dict[str, float]:
            cosines: Array = vectors @ np.array([self.vector[word] for word in sorted(others)]).T
            return dict(zip(every, cosines.max(axis=1).tolist(), strict=True))

        def like(others: Iterable[str], least: float) -> set[str]:
            return {word for word, cosine in likeness(others).items() if cosine >= least}

        def inflections(others: set[str] | frozenset[str]) -> set[str]:
            stems = set(map(stem, others))
            return {word for word in every if stem(word) in stems}

        self.offered, self.used = inflections(offered), inflections(business.words)
        # What most of the files' phrases say is their subject, and tells nothing against any one of them.
        uses = Counter(word for phrase in phrases for word in set(phrase))
        self.subject = {word for word, times in uses.items() if times > max(_SUBJECT * total, _FEW)}
        self.used |= self.subject
        self.beside_offers = inflections(business.beside_offers) | self.subject
        self.like_fact = likeness(_FACTS.split())
        self.synonyms = like(business.words, _SAME_WORD)
        self.general = like(general, _OF_A_KIND) - like(offered, _SYNONYM) | set(general)
        ordinary = set(compress(every, language.in_dictionary(pl.Series(every))))
        # A maker's name leads some phrase. An unknown word that only ever ends one may be a thing, such as `topper`.
        leading = {word for phrase in phrases for word in phrase[:-1]} - ordinary if ordinary else set()
        self.names = {word for word in every if not word.isalpha() or word in leading} - self.used

    def stems(self, words: Iterable[str]) -> frozenset[str]:
        return frozenset(map(self.language.stem, words))

    def key(self, offer: Offer) -> str:
        """The word that says most of the business: `spanish` in `spanish classes`."""
        # A lone seed is about equally like each of its words, so there the head needs a clear lead.
        head = head_of(offer.words, self.language) if offer.source == "seed" else None
        return max(offer.words, key=lambda word: float(self.vector[word] @ self._whole) - 0.1 * (word == head))

    def read(self, built: Runs, aside: list[str], asks: bool) -> Phrase:
        """`aside` has the phrase's words that name a place or an intent."""

        def counts(word: str) -> bool:
            return word in self.offered or not (word in self.names or word in self.general or word in aside)

        kept = [(tuple(filter(counts, run)), attached) for run, attached in built]
        names = [word for run, _ in built for word in run if word in self.names and word not in aside]
        core = words_in(kept)
        makers = [name for name in names if name.isalpha() and len(name) > 2]
        return Phrase(core, kept, makers, self.stems([*core, *names]), asks)

    def head(self, phrase: Phrase, offer: frozenset[str]) -> str:
        """The word that says what is wanted: `topper` in `price of mattress topper`, and `bin` in `bin for dog food`.

        `offer` has the stems of the offer that the phrase is held against.
        """
        telling = []
        for at, (run, attached) in enumerate(phrase.runs):
            inside = [word for word in run if self.language.stem(word) in offer]
            if left := tuple(word for word in run if word in inside or word not in self.used):
                telling.append((attached, not inside, at, left))
        return head_of(min(telling)[-1], self.language) if telling else ""
