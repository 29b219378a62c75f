"""From targets and settings to a table of suggestions, by whichever method, using only the parts that it needs."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np
import polars as pl

from cobid.account.account import Account
from cobid.core.arrays import Array
from cobid.core.errors import CobidError
from cobid.intent.cobidding import Similarity
from cobid.ranking.best import BestMethod
from cobid.ranking.demand import Demand
from cobid.ranking.filter import Filter, Screen
from cobid.ranking.markers import Markers
from cobid.ranking.papers import PaperMethod
from cobid.ranking.pool import Pool
from cobid.ranking.ranker import Ranker
from cobid.ranking.settings import SuggestSettings
from cobid.ranking.signals import Signals
from cobid.ranking.table import as_table, explain_empty, place_roaming, run
from cobid.ranking.targets import Targets
from cobid.ranking.variants import Variants
from cobid.ranking.waste import WastedWords
from cobid.sparse.classes import Classes


class Fitted(Protocol):
    """The parts, each fitted or loaded when it is first asked for."""

    @property
    def account(self) -> Account: ...
    @property
    def classes(self) -> Classes: ...
    @property
    def idbs(self) -> Similarity: ...
    @property
    def first_order(self) -> Similarity: ...
    @property
    def screen(self) -> Screen: ...
    @property
    def variants(self) -> Variants: ...
    @property
    def demand(self) -> Demand: ...
    @property
    def markers(self) -> Markers: ...
    @property
    def wasted(self) -> WastedWords: ...
    @property
    def ranker(self) -> Ranker: ...
    @property
    def signals(self) -> Signals: ...
    def merit(self, min_impressions: float) -> Array: ...


def suggest(
    parts: Fitted, targets: Targets, settings: SuggestSettings, candidates: Iterable[str] | None, *, whole: bool = False
) -> tuple[pl.DataFrame, Array]:
    """The suggestions, and the ad that each is for. `whole` is a run over whole campaigns."""
    account = parts.account
    filter = Filter(account, parts.screen, Pool.of(account.terms, candidates), settings)
    if settings.method == "best":
        merit = parts.merit(settings.min_impressions)
        shared = parts.signals, parts.ranker, parts.variants, parts.demand, parts.markers, parts.wasted
        method = BestMethod(*shared, filter, merit, rivalry=whole).suggest
    elif targets.is_text:
        raise CobidError(f"{settings.method} works from keywords, not from a text. Use --method best.")
    else:
        names = ("idbs", "first-order") if settings.method == "combined" else (settings.method,)
        similarities = {name: parts.idbs if name == "idbs" else parts.first_order for name in names}
        method = PaperMethod(parts.classes, similarities, filter).suggest
    picks = run(method, account, targets)
    if whole:
        picks = place_roaming(account, targets, picks)
    if not len(picks["ad"]):
        explain_empty(targets, filter, parts.demand)
    table = as_table(targets, picks, filter, parts.demand)
    if whole and not account.takes_keywords.all():
        last = np.argsort(~account.takes_keywords[targets.group[picks["ad"]]], kind="stable")
        return table[last], picks["ad"][last]
    return table, picks["ad"]
