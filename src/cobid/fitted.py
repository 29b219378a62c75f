"""The parts of an Index. Each is loaded, or fitted from the parts before it, when it is first asked for."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np

from cobid.account.account import Account
from cobid.account.log import query_log
from cobid.core.arrays import Array
from cobid.core.parts import Part
from cobid.core.progress import task
from cobid.intent.cobidding import Similarity
from cobid.ranking.demand import Demand
from cobid.ranking.filter import Screen
from cobid.ranking.markers import Markers
from cobid.ranking.ranker import Ranker
from cobid.ranking.signals import Signals
from cobid.ranking.training import hide_and_seek
from cobid.ranking.variants import Variants
from cobid.ranking.waste import WastedWords
from cobid.reports.tables import Tables
from cobid.sparse.classes import Classes
from cobid.store import Stored
from cobid.wording.vocabulary import Vocabulary

if TYPE_CHECKING:
    from cobid.competitors import Market

P = TypeVar("P", bound=Part)
NAMES = (
    "tables", "account", "classes", "screen", "demand", "variants", "vocabulary", "markers", "wasted", "idbs",
    "ranker", "first_order", "market",
)  # fmt: skip


class Parts:
    def __init__(self, stored: Stored | None = None, **ready: Part) -> None:
        self.stored = stored
        self._ready = ready
        self._locks = {name: threading.Lock() for name in NAMES}
        self._merit: tuple[float, Array] | None = None

    def _part(self, name: str, kind: type[P], fit: Callable[[], P]) -> P:
        if name not in self._ready:
            with self._locks[name]:
                if name not in self._ready:
                    self._ready[name] = fit() if self.stored is None else self.stored.part(name, kind)
        return cast(P, self._ready[name])

    def all(self) -> dict[str, Part]:
        return {name: getattr(self, name) for name in NAMES}

    @property
    def tables(self) -> Tables:
        return self._part("tables", Tables, Tables)

    @property
    def account(self) -> Account:
        return self._part("account", Account, lambda: Account.fit(self.tables))

    @property
    def classes(self) -> Classes:
        return self._part("classes", Classes, lambda: Classes.fit(self.account.sets, len(self.account.terms)))

    @property
    def idbs(self) -> Similarity:
        return self._part("idbs", Similarity, lambda: Similarity.idbs(self.classes))

    @property
    def first_order(self) -> Similarity:
        return self._part("first_order", Similarity, lambda: Similarity.first_order(self.classes))

    @property
    def screen(self) -> Screen:
        return self._part("screen", Screen, lambda: Screen.fit(self.account, self.tables))

    @property
    def demand(self) -> Demand:
        return self._part("demand", Demand, lambda: Demand.fit(self.account))

    @property
    def variants(self) -> Variants:
        return self._part("variants", Variants, lambda: Variants.fit(self.account, self.screen.taken))

    @property
    def vocabulary(self) -> Vocabulary:
        return self._part(
            "vocabulary", Vocabulary, lambda: Vocabulary.fit(self.account.terms.texts, self.account.popularity())
        )

    @property
    def markers(self) -> Markers:
        return self._part("markers", Markers, lambda: Markers.fit(self.account, self.vocabulary.phrases.words))

    @property
    def wasted(self) -> WastedWords:
        return self._part(
            "wasted", WastedWords, lambda: WastedWords.fit(self.account, self.demand, self.vocabulary.phrases.words)
        )

    @property
    def ranker(self) -> Ranker:
        def fit() -> Ranker:
            vocabulary, variants = self.vocabulary, self.variants
            with task("Learning from your ad groups"):
                return Ranker.stored().refitted(hide_and_seek(self.account, self.classes, vocabulary, variants.of_term))

        return self._part("ranker", Ranker, fit)

    @property
    def market(self) -> "Market":
        from cobid.competitors import Market

        return self._part("market", Market, lambda: Market.fit(query_log(self.tables)))

    @cached_property
    def signals(self) -> Signals:
        return Signals.of(self.account.sets, self.classes, lambda: self.idbs, self.vocabulary)

    def merit(self, min_impressions: float) -> Array:
        """1 for each term that is in demand. The last answer is kept, as it takes time by the number of terms."""
        last = self._merit
        if last is None or last[0] != min_impressions:
            last = self._merit = min_impressions, self.demand.wanted_terms(min_impressions).astype(np.float32)
        return last[1]
