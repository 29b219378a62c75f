"""Replay: what the negatives advised on one half of a report would have earned on the other half."""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any

import polars as pl

from cobid.account.account import Account
from cobid.account.accounts import Accounts
from cobid.advice.keywords import keyword_changes
from cobid.core.errors import CobidError
from cobid.core.progress import Silent, listening, task
from cobid.evaluation.halves import as_known_then, at_random, by_date, middle_date
from cobid.evaluation.metrics import bits_gained, summary
from cobid.evaluation.result import Bars, Evaluation, table_of
from cobid.index import Index
from cobid.negatives.evidence import REVIEW_AT
from cobid.negatives.grams import WHOLE, Grams
from cobid.negatives.waste import proposed_negatives
from cobid.options.declare import made
from cobid.options.evaluate import ReplayOptions
from cobid.platforms.limits import is_asin
from cobid.platforms.matching import blocked_in_scope
from cobid.reports.tables import IN_ACCOUNT, TRIGGER
from cobid.suggest.harvest import harvest
from cobid.terms.forecast import forecasts
from cobid.terms.forecast.history import TERM
from cobid.terms.forecast.worth import PAYS

_FEW_CONVERSIONS = 100
_Scores = dict[str, list[float]]  # each measure, in each split


def _rule(account: Account, phrases: bool) -> pl.DataFrame:
    """The trade's rule: block every word and pair of words, or every search, with two target CPAs and no conversion."""
    rows = account.terms.filter(~pl.col("asin"))
    cut = Grams.of(rows["query"], account.platform)
    grams = cut.grams(2).filter((pl.col("size") != WHOLE) == phrases)
    by_gram = grams.hstack(rows["cost", "conversions"][grams["row"]]).group_by("gram")
    totals = by_gram.agg(pl.first("row", "size", "start"), pl.sum("cost", "conversions"))
    found = totals.filter(pl.col("cost") >= REVIEW_AT * (account.target_cpa or 0), conversions=0)
    anywhere = dict.fromkeys(["campaign", "ad_group"], pl.lit(None, pl.String))
    return found.with_columns(
        negative=cut.spell(found), match_type=pl.lit("phrase" if phrases else "exact"), **anywhere
    )


_METHODS: dict[str, Callable[[Account], pl.DataFrame]] = {
    "cobid": lambda account: proposed_negatives(account).filter(pl.col("verdict") != "watch"),
    "n-gram rule": lambda account: _rule(account, phrases=True),
    "search term rule": lambda account: _rule(account, phrases=False),
}


def replay(index: Index, **options: Any) -> Evaluation:
    """What each way of choosing negatives would have earned, in each account. Options are `ReplayOptions`."""
    settings = made(ReplayOptions, **options)
    accounts = Accounts(index.tables, index.profile.overridden(target_cpa=settings.target_cpa)).paid()
    rows, findings = [], []
    with task("Replaying", len(accounts)) as advance:
        for account in accounts:
            with listening(Silent()):
                scores, said = _replay(account, settings)
            owner = {"account": account.label} if account.label else {}
            rows += [{**owner, "method": method, **_row(each)} for method, each in scores.items()]
            findings += [f"{account.label}: {finding}" if account.label else finding for finding in said]
            advance(1)
    if not rows:
        raise CobidError(
            "A replay needs clicks, costs and conversions in both halves of the data.",
            "Download a search terms report with those columns, for a longer period.",
        )
    table = table_of(rows)
    return Evaluation(
        "Replay",
        "Each method chose negatives from one half of the clicks, and was scored on the other half. What it earned is "
        f"the cost that it blocked, less {settings.conversion_worth:g} target CPAs for each conversion that it blocked."
        " Doing nothing earns 0.",
        table,
        findings,
        [
            Bars(f"Earned, as a share of the later spend. {label or ''}".strip(), part, ["earned_share"])
            for (label,), part in table.group_by(
                pl.col("account") if "account" in table else pl.lit(""), maintain_order=True
            )
        ],
    )


def _row(scores: _Scores) -> dict[str, float | None]:
    means = {name: round(fmean(values), 2) for name, values in scores.items() if name != "earned_share"}
    return {**means, **summary({"earned_share": scores["earned_share"]})}


def _replay(account: Account, settings: ReplayOptions) -> tuple[dict[str, _Scores], list[str]]:
    searches = account.searches.drop_nulls(["clicks", "cost", "conversions"])
    middle = middle_date(searches)
    seeds = range(settings.seed, settings.seed + settings.splits)
    scores: dict[str, _Scores] = defaultdict(lambda: defaultdict(list))
    followed, rebid = [], []
    for earlier, later in [by_date(searches, middle)] if middle else (at_random(searches, seed) for seed in seeds):
        later = later.filter(pl.col("clicks") > 0).rename({"query": "text"})
        if not all(half[name].sum() for half in (earlier, later) for name in ("cost", "conversions")):
            continue
        then = as_known_then(account, earlier)
        spend = later.filter(~is_asin(later["text"], account.platform))
        for method, choose in _METHODS.items():
            for name, figure in _earnings(then, choose(then), spend, settings.conversion_worth).items():
                scores[method][name].append(figure)
        followed.append(_followed(then, later))
        rebid.append(_rebid(then, later))
    if not followed:
        return {}, ["Not replayed, as one half has no cost or no conversion."]
    cut = f"The advice saw the days before {middle}, and was scored on the rest."
    dealt = f"The report is not by day or week, so its clicks were dealt into halves at random, {len(followed)} times."
    earned = ", ".join(f"{method} {account.money(fmean(each['earned']))}" for method, each in scores.items())
    said = [cut if middle else dealt, f"Earned on the later half: {earned}.", *_forecast_findings(account, followed)]
    said += _bid_findings(account, rebid)
    if (conversions := float(searches["conversions"].sum())) < _FEW_CONVERSIONS:
        said.append(f"With only {conversions:,.0f} conversions, one more or less moves these figures a lot.")
    return scores, said


def _earnings(then: Account, negatives: pl.DataFrame, later: pl.DataFrame, worth: float) -> dict[str, float]:
    lost = later[blocked_in_scope(negatives, later, then.platform)["text_row"].unique().sort()]
    cost, conversions = lost.select(pl.sum("cost", "conversions")).row(0)
    earned = cost - conversions * worth * (then.target_cpa or 0)
    return {
        "negatives": negatives.height,
        "cost_blocked": cost,
        "conversions_blocked": conversions,
        "earned": earned,
        "earned_share": earned / (later["cost"].sum() or 1),
    }


def _followed(then: Account, later: pl.DataFrame) -> pl.DataFrame:
    """The later figures of the terms that had a forecast, beside it and beside the account's `mean` rate."""
    rows = forecasts(then)
    rows = rows.select(*TERM, "conversion_rate", "verdict", mean=pl.sum("conversions") / pl.sum("clicks"))
    return later.join(rows, TERM, nulls_equal=True).select("clicks", "cost", "conversions", *rows.columns[len(TERM) :])


def _forecast_findings(account: Account, followed: list[pl.DataFrame]) -> list[str]:
    rows, said = pl.concat(followed).drop_nulls("conversion_rate"), []
    if conversions := rows["conversions"].sum():
        expected = rows.select(pl.col("clicks").dot("conversion_rate")).item()
        bits = bits_gained(*(rows[name].to_numpy() for name in ("clicks", "conversions", "conversion_rate", "mean")))
        said.append(
            f"On the searches that came again, the forecast expected {expected / len(followed):,.0f} conversions and "
            f"{conversions / len(followed):,.0f} came. It gained {bits:.3f} bits a conversion on the mean rate."
        )
    for verdict, name in (("winner", "The winners"), ("waste", "The searches called waste")):
        cost, conversions = rows.filter(verdict=verdict).select(pl.sum("cost", "conversions")).row(0)
        if cost:
            price = f"at {account.money(cost / conversions)} a conversion" if conversions else "with no conversion"
            said.append(f"{name} went on to spend {account.money(cost / len(followed))}, {price}.")
    return said


def _rebid(then: Account, later: pl.DataFrame) -> pl.DataFrame:
    """The later `cost` of the keywords and targets that were advised a change, and what the target `allowed` them."""
    changes = keyword_changes(then, _METHODS["cobid"](then), harvest(then)).with_columns(raised=PAYS)
    keys = [*IN_ACCOUNT, "text", "match_type"]
    later = later.with_columns(pl.col("match_type").cast(pl.String), text=TRIGGER, allowed=then.earned)
    return later.join(changes.select(*keys, "raised"), keys, nulls_equal=True)["raised", "cost", "allowed"]


def _bid_findings(account: Account, rebid: list[pl.DataFrame]) -> list[str]:
    said = []
    for raised, advice in ((False, "a lower bid or a pause"), (True, "a higher bid")):
        cost, allowed = pl.concat(rebid).filter(raised=raised).select(pl.sum("cost", "allowed") / len(rebid)).row(0)
        if cost:
            said.append(
                f"What was advised {advice} went on to spend {account.money(cost)}, "
                f"for conversions worth {account.money(allowed)} at the target."
            )
    return said
