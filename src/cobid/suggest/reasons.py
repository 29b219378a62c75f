"""`because`: why a keyword is suggested, in an advertiser's words. It names only the ad's own keywords and figures."""

import numpy as np
import polars as pl

from cobid.core.arrays import Array
from cobid.core.messages import count
from cobid.suggest.candidates import Candidates
from cobid.suggest.demand import CLICKS, CONVERSIONS, IMPRESSIONS, Performance, in_demand

# What stands before and after the seed, for each leading signal. The last three name no seed.
_BEFORE = pl.Series(
    [
        "worded like “",
        "goes with “",
        "goes with the same keywords as “",
        "matches words of the text",
        "searched for in this ad group",
        "little in common with this ad",
    ]
)
_AFTER = pl.Series(["”", "” in other ad groups", "” does", "", "", ""])
_IN_TEXT, _SEARCHED, _UNRELATED = 3, 4, 5
_BETWEEN = pl.Series(["", "”, “"])
_SOURCES = pl.Series(["converted", "other campaign", "related"])


def cobid_reasons(method: str, texts: pl.Series, leaders: Array, totals: Array) -> pl.Series:
    """For the paper's methods: the two `leaders`, as places in `texts`, among the seeds that gave each score."""
    opening = "goes with the same keywords as “" if method == "idbs" else "appears together with “"
    occurs = np.bincount(totals) > 0
    more = [f"” and {total - 2:,} more" if total > 2 else "”" for total in np.flatnonzero(occurs).tolist()]
    first, second = (texts[column.clip(0)] for column in leaders.T)
    second = second.scatter(np.flatnonzero(totals < 2), "")
    between = _BETWEEN[(totals > 1).astype(np.int64)]
    ending = pl.Series(more, dtype=pl.String)[(occurs.cumsum() - 1)[totals]]
    return pl.select(pl.concat_str(pl.lit(opening), first, between, second, ending)).to_series()


def leading_signal(candidates: Candidates) -> Array:
    """0 for wording, 1 and 2 for first and second order, -1 for none. Wording has a head start, which is undone."""
    weight = candidates["shares"][:, :3] * [1, 3, 3] * (candidates["seed"] >= 0)
    weight[:, 0] *= candidates["likeness"] > 0.1
    return np.where(weight.max(axis=1) > 0, weight.argmax(axis=1), -1)


def relevance_reasons(
    candidates: Candidates, signal: Array, seeds: pl.Series, is_seed: Array, is_text: bool
) -> pl.Series:
    kind = np.where(signal < 0, _UNRELATED, np.where(is_text & (signal == 0), _IN_TEXT, signal))
    kind[candidates["searched"] & (is_seed | (signal < 0))] = _SEARCHED
    return _BEFORE[kind] + seeds.scatter(np.flatnonzero(kind >= _IN_TEXT), "") + _AFTER[kind]


def with_figures(
    because: pl.Series, performance: Performance | None, min_impressions: float
) -> tuple[pl.Series, pl.Series]:
    """Put what the figures say before each reason. Returns the reasons and each one's `source`."""
    if performance is None:
        return because, _SOURCES.new_from_index(2, len(because))
    here, anywhere = performance.here, performance.anywhere
    converted = here[:, CONVERSIONS] > 0
    converted_elsewhere = (anywhere[:, CONVERSIONS] > 0) & ~converted
    borrowed = in_demand(anywhere, min_impressions) & ~in_demand(here, min_impressions)
    leads = [""] * len(because)
    for at in np.flatnonzero(converted | converted_elsewhere | borrowed):
        if converted[at]:
            lead = conversions_from(here[at, CONVERSIONS], here[at, CLICKS])
        elif converted_elsewhere[at]:
            lead = "converted in another campaign"
        elif anywhere[at, CLICKS] >= 2:
            lead = f"{count(anywhere[at, CLICKS], 'click')} over all campaigns"
        else:
            lead = f"{count(anywhere[at, IMPRESSIONS], 'impression')} over all campaigns"
        leads[at] = f"{lead}; "
    source = np.where(converted, 0, np.where(converted_elsewhere | borrowed, 1, 2))
    return pl.Series(leads, dtype=pl.String) + because, _SOURCES[source]


def conversions_from(conversions: float, clicks: float) -> str:
    text = count(conversions, "conversion")
    if clicks == 1:
        return f"{text}, but from only one click"
    return f"{text} from {count(clicks, 'click')}" if clicks > 1 else text
