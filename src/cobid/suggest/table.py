"""Running a method over all targets, and the table of suggestions that comes of it."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import polars as pl

from cobid.account.network import FIGURES, Network
from cobid.cobidding.classes import Classes
from cobid.core.arrays import Array, Lists, offsets, pack, ranges
from cobid.core.messages import Fix
from cobid.core.progress import note, task
from cobid.core.threads import thread_map
from cobid.options.suggest import OFTEN_SHOWN
from cobid.reports.tables import IDS
from cobid.suggest.candidates import Candidates
from cobid.suggest.demand import CLICKS, COST, Demand
from cobid.suggest.filter import Filter, places_of
from cobid.suggest.judgement import KINDS
from cobid.suggest.ranker.ranker import SIGNALS
from cobid.suggest.targets import Targets
from cobid.text.mentions import mentions

_ADS_AT_ONCE = 128, 2048  # at least and at most
_KEPT = ("ad", "row", "score", "source", "because", "shares", "family")
_BLANK, _EXACT = pl.Series([None], dtype=pl.String), pl.Series(["exact"])


def run(
    method: Callable[[Targets], Candidates], network: Network, targets: Targets, classes: Classes | None = None
) -> Candidates:
    """`method` on all targets, some whole campaigns at a time.

    With `classes`, like ads are taken together, so that what they look up stays in the CPU's cache.
    """
    campaign = targets.lookup(network.campaign_of)
    if classes is not None and len(targets) > _ADS_AT_ONCE[1]:
        seeds = Lists.from_pairs(targets.seeds.rows(), classes.of(targets.seeds.items) + 1, len(targets))
        middle = np.append(seeds.items, 0)[seeds.starts[:-1] + seeds.sizes() // 2]
        first_of_campaign = np.maximum.accumulate(np.arange(len(targets)) * _begins(campaign))
        order = np.argsort(middle[first_of_campaign], kind="stable")
        candidates = run(method, network, targets.take(order))
        sizes, back = np.bincount(candidates["ad"], minlength=len(order)), np.argsort(order)
        candidates["ad"] = order[candidates["ad"]]
        return candidates.take(ranges(offsets(sizes)[back], sizes[back]))
    borders = np.flatnonzero(_begins(campaign))
    at_once = min(max(len(targets) // 32, _ADS_AT_ONCE[0]), _ADS_AT_ONCE[1])
    cuts = [*borders[_begins(borders // at_once)].tolist(), len(targets)]

    def chunk(span: tuple[int, int]) -> Candidates:
        candidates = method(targets.take(np.arange(*span)))
        candidates["ad"] = candidates["ad"] + span[0]
        return Candidates({name: candidates[name] for name in _KEPT if name in candidates})

    parts, pieces = [], list(pairwise(cuts)) or [(0, 0)]
    with task("Suggesting keywords", len(pieces)) as advance:
        for part in thread_map(chunk, pieces):
            parts.append(part)
            advance(1)
    return Candidates.joined(parts)


def _begins(campaign: Array) -> Array:
    """Whether each ad is the first of its campaign. A new ad is."""
    begins: Array = (campaign != np.concatenate([[-1], campaign[:-1]])) | (campaign < 0)
    return begins


def without_destination(network: Network, targets: Targets, candidates: Candidates) -> Candidates:
    """Where none of an account's ad groups takes keywords, all their suggestions are one list."""
    takes, owner = network.takes_keywords[targets.group], network.account_of[targets.group]
    if takes.all():
        return candidates
    first_of_account = owner.searchsorted(owner)
    candidates["ad"] = np.where(takes, np.arange(len(takes)), first_of_account)[candidates["ad"]]
    candidates = candidates.take(np.lexsort((-candidates["score"] * ~takes[candidates["ad"]], candidates["ad"])))
    return candidates.first_of_each(pack(candidates["ad"], candidates.get("family", candidates["row"])))


def as_table(targets: Targets, candidates: Candidates, filter: Filter, demand: Demand) -> pl.DataFrame:
    network, ad, term = filter.network, candidates["ad"], filter.pool.terms(candidates["row"])
    group = targets.group
    places = places_of(network, group) if targets.typed is None or (group >= 0).any() else None
    kind = filter.judgement.kind(network, targets, ad, term)
    blank = _BLANK.new_from_index(0, len(ad))

    def placed(name: str) -> pl.Series:
        return blank if places is None or not places[name].count() else places[name].gather(ad)

    columns: dict[str, pl.Series | Array] = {}
    if places is not None and network.several_advertisers:
        columns["advertiser"] = placed("advertiser")
    columns |= {name: placed(name) for name in ("campaign", "ad_group")}
    columns |= {
        "rank": candidates.ranks() + 1,
        "keyword": filter.pool.texts[candidates["row"]],
        "score": candidates["score"].astype(np.float64).round(5),
        "source": pl.Series(candidates["source"], dtype=pl.String),
        "because": pl.Series(candidates["because"], dtype=pl.String),
        "match_type": _EXACT.new_from_index(0, len(ad)),
        "kind": KINDS[kind] if kind.any() else blank,
    }
    if filter.profile.brand or filter.profile.rivals:
        distinct, at = filter.pool.distinct(candidates["row"])
        named = (mentions(distinct, names, filter.language) for names in (filter.profile.rivals, filter.profile.brand))
        mark = np.where(next(named), 2, next(named))[at]
        columns["kind"] = pl.Series([None, "brand", "rival"]).gather(mark).fill_null(pl.Series(columns["kind"]))
        columns["brand"] = pl.Series(columns["kind"]).replace_strict(
            {"brand": "own", "rival": "competitor"}, default=None
        )
    columns |= _figures(network, demand, targets, ad, term)
    if places is not None:
        columns |= {name: places[name].gather(ad) for name in IDS if network.groups[name].count()}
        if len(filter.screen.platforms) > 1:
            columns["platform"] = places["platform"].cast(pl.String).gather(ad)
    if "shares" in candidates:
        columns["signals"] = pl.DataFrame(candidates["shares"].round(3), schema=SIGNALS, orient="row").to_struct()
    return pl.DataFrame([pl.Series(name, values) for name, values in columns.items()])


def _figures(network: Network, demand: Demand, targets: Targets, ad: Array, term: Array) -> dict[str, pl.Series]:
    if not demand.has_figures:
        return {}
    performance = demand.performance(network, targets, ad, term)
    figures = {name: performance.here[:, FIGURES.index(name)] for name in demand.shown}
    if "cost" in figures and "clicks" in figures:
        clicks = performance.here[:, CLICKS]
        figures["cpc"] = (performance.here[:, COST] / np.where(clicks > 0, clicks, np.nan)).round(2)
    if len(demand.volume):
        figures["volume"] = performance.volume
    columns = {name: pl.Series(values, nan_to_null=True) for name, values in figures.items()}
    counts = {"impressions", "clicks"} & columns.keys()
    return columns | {name: columns[name].round().cast(pl.Int64, strict=False) for name in counts}


def explain_empty(targets: Targets, filter: Filter, demand: Demand) -> None:
    options, known = filter.options, targets.seeds.items >= 0
    more = "add a search terms report or a query log."
    fix: str | Fix = more.capitalize()
    if not len(targets):
        why = "the data has no ad groups."
        fix = Fix(
            "Add a search terms report, or describe an ad with {keywords} or {text}.", "Add a search terms report."
        )
    elif not len(known):
        why, fix = "there are no keywords to start from.", Fix("Give some with {keywords}.", "Give some.")
    elif options.method != "best" and not known.any():
        why, fix = f"no ad holds these keywords, and {options.method} knows no others.", Fix("Try {method:best}.")
    elif options.method != "best":
        why = "no new keyword is co-bid closely enough with these."
        fix = Fix("Try {method:best}, or add more of the account's files.", "Add more of the account's files.")
    elif targets.typed is None and demand.has_clicks and not options.widened:
        why = "no search term has the evidence for a new keyword, and `cobid terms` says why for each."
        fix = Fix(f"{{min_impressions:{OFTEN_SHOWN}}} asks for less.", more.capitalize())
    elif options.min_score == 0:
        why = "nothing new in the data shares words or ads with this."
    else:
        lower = "{min_score} or {min_impressions}" if demand.shown else "{min_score}"
        why, fix = "nothing new in the data is relevant enough.", Fix(f"Lower {lower}, or {more}", more.capitalize())
    note(f"No suggestions: {why}", fix)
