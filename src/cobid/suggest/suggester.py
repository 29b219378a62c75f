"""From options to a table of suggestions, by whichever method, using only the parts that it needs."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cobid.core.arrays import Array
from cobid.core.errors import CobidError
from cobid.core.messages import Fix
from cobid.core.threads import side_by_side
from cobid.options.suggest import BatchOptions, ListOptions, SuggestOptions
from cobid.suggest.best import BestMethod
from cobid.suggest.filter import Filter
from cobid.suggest.harvested import with_bids, with_harvest
from cobid.suggest.papers import PaperMethod
from cobid.suggest.pool import Pool
from cobid.suggest.table import as_table, explain_empty, run, without_destination
from cobid.suggest.targets import Targets, select_groups
from cobid.suggest.wording.compare import load_kernel

if TYPE_CHECKING:
    from cobid.index.parts import Parts

# The parts that each method needs, in two lists that can be fitted side by side.
_NEEDS = {
    "best": (("idbs", "ranker"), ("variants", "word_index", "markers")),
    "idbs": (("idbs",), ("screen", "demand")),
    "first-order": (("first_order",), ("screen", "demand")),
    "combined": (("idbs", "first_order"), ("screen", "demand")),
}


def suggest(parts: "Parts", options: SuggestOptions, rejected: pl.DataFrame | None) -> pl.DataFrame:
    network, ad_groups, campaigns = parts.network, options.ad_group or (), options.campaign or ()
    if options.keywords is None and options.text is None:
        return suggest_for_groups(parts, select_groups(network, ad_groups, campaigns), options, rejected)
    groups = select_groups(network, ad_groups, campaigns) if ad_groups or campaigns else np.array([-1])
    if len(groups) != 1:
        raise CobidError(f"A new ad goes to one ad group, but {len(groups)} fit.", "Give its ad group and campaign.")
    if options.text is not None:
        targets = Targets.of_text(options.text, groups[0])
    else:
        targets = Targets.of_keywords(network, [options.keywords or ()], groups[0])
    return _suggest(parts, targets, options, rejected)[0]


def suggest_for_groups(
    parts: "Parts", groups: Array, options: SuggestOptions, rejected: pl.DataFrame | None
) -> pl.DataFrame:
    """For some of the ad groups that `options` select. Unless those are named, `groups` hold whole campaigns."""
    return _suggest(parts, Targets.of_groups(parts.network, groups), options, rejected, whole=not options.ad_group)[0]


def suggest_batch(parts: "Parts", options: BatchOptions, rejected: pl.DataFrame | None) -> pl.DataFrame:
    table, ad = _suggest(parts, Targets.of_keywords(parts.network, options.ads), options, rejected)
    return table.insert_column(0, pl.Series("ad", ad, pl.Int64))


def _suggest(
    parts: "Parts", targets: Targets, options: ListOptions, rejected: pl.DataFrame | None, *, whole: bool = False
) -> tuple[pl.DataFrame, Array]:
    """The suggestions, and the ad that each is for. `whole` is a run over whole campaigns."""
    network = parts.network
    if rejected is not None and (targets.group < 0).all():  # no rejection in a campaign concerns a new ad
        rejected = rejected.filter(pl.col("campaign").is_null(), pl.col("ad_group").is_null())
    if rejected is not None and rejected.is_empty():
        rejected = None
    pool = Pool.of(network.terms, options.candidates)
    asked, harvested = targets, False
    if targets.typed is None:
        harvested = options.method == "best" and pool.given is None and parts.demand.has_clicks
        # An ad group that takes no keywords is only a source, unless its account has no other.
        takes, owner = network.takes_keywords[targets.group], network.account_of[targets.group]
        if not takes.all() and (whole or harvested):
            targets = targets.take(np.flatnonzero(takes | ~np.isin(owner, network.account_of[network.takes_keywords])))
    if harvested and not options.widened and not parts.demand.has_other_terms:
        targets = targets.take(np.arange(0))
    if options.method == "best":
        import scipy.sparse  # noqa: F401  Both sides import parts of SciPy, which two threads must not begin at once
    if harvested and not parts.has("harvest"):
        side_by_side(lambda: (parts.judgement, parts.harvest), lambda: _prepare_wording(parts))
    these, beside = _NEEDS[options.method]
    if len(targets) and not parts.has(*these, *beside):
        side_by_side(lambda: list(map(parts.get, these)), lambda: list(map(parts.get, beside)))
    filter = Filter(
        network, parts.screen, parts.judgement, pool, options, parts.profile, lambda: parts.language.language, rejected
    )
    if options.method == "best":
        best = BestMethod(parts, filter, whole, harvested)
        method = best.suggest
    elif targets.is_text:
        raise CobidError(f"{options.method} works from keywords, not from a text.", Fix("Use {method:best}."))
    else:
        names = ("idbs", "first-order") if options.method == "combined" else (options.method,)
        similarities = {name: parts.idbs if name == "idbs" else parts.first_order for name in names}
        method = PaperMethod(parts.classes, similarities, filter).suggest
    # The paper's methods look up too little to repay sorting the ads and their suggestions.
    candidates = run(method, network, targets, parts.classes if len(targets) and options.method == "best" else None)
    if whole:
        candidates = without_destination(network, targets, candidates)
    table = as_table(targets, candidates, filter, parts.demand)
    if (asked.typed is None or (asked.group >= 0).any()) and "cost" in parts.demand.shown:
        table = with_bids(table, parts.accounts, network, targets.group[candidates["ad"]])
    if harvested:
        table = with_harvest(table, targets, candidates, asked.group, parts.harvest, best)
    if table.is_empty():
        explain_empty(asked, filter, parts.demand)
    return table, candidates["ad"]


def _prepare_wording(parts: "Parts") -> None:
    parts.get("vocabulary")
    load_kernel()
