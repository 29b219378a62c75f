"""Advice on the keywords and targets that an account has: lower or raise a bid, or pause."""

from datetime import date, timedelta
from typing import Any

import polars as pl

from cobid.account.account import Account
from cobid.core.messages import count
from cobid.platforms.limits import EVERY_TARGET, is_target
from cobid.platforms.matching import blocked_in_scope
from cobid.reports.tables import IN_ACCOUNT, TRIGGER
from cobid.suggest.harvest.bids import BID, gain_at, within_limits
from cobid.suggest.harvest.reasons import results
from cobid.terms.forecast import keyword_forecasts
from cobid.terms.meanings import meanings_of

_KEYWORD = [*IN_ACCOUNT, "text", "match_type"]
_SETTLING = timedelta(28)  # how long a change is left alone, so that its effect can show
_LEAST_CHANGE, _LARGEST_RISE = 0.1, 0.3  # of the bid
_LEAST_LEFT, _LEAST_SALES_LEFT = 0.7, 0.8  # of the spend; and of the conversions that what is left should have
_PAUSE_AT = 3  # target CPAs spent without a conversion


def keyword_changes(account: Account, negatives: pl.DataFrame, adds: pl.DataFrame) -> pl.DataFrame:
    """`bid` and `pause` rows. The `negatives` and `adds` are advised beside them, and no gain may be counted twice.

    A change needs both the keyword's own figures and the forecast to be on one side of the target, and the forecast to
    be nine tenths sure of that. The brand's own keywords are left alone: a higher bid finds no more people who know it.
    """
    rows = _changeable(account, keyword_forecasts(account).rename({"keyword": "text"}).drop_nulls("worth"))
    sources = {name: f"source_{name}" for name in IN_ACCOUNT}
    moved = adds.filter("move").select(negative="text", match_type=pl.lit("exact"), **sources)
    rows = _without_blocked(account, rows, pl.concat([negatives, moved], how="diagonal"))
    target, cost, conversions = pl.lit(account.target_cpa, pl.Float64), pl.col("cost"), pl.col("conversions")
    worth, cpc, now = pl.col("worth"), pl.col("cpc"), pl.col("previous_bid")
    at_least, at_most = (worth * pl.col(bound) / pl.col("conversion_rate") for bound in ("rate_low", "rate_high"))
    dear = (cost > target) & ~account.meets_target & (at_most < cpc) & ~pl.col("protected")
    cheap = account.meets_target & (conversions >= 2) & (at_least > cpc) & pl.col("kind").ne_missing("brand")
    cheap &= pl.col("keeps_sales")
    pause = dear & ~pl.col("converted") & (conversions == 0) & (cost >= _PAUSE_AT * target) & (worth <= cpc / 2)

    # A bid is above what its clicks cost, so a known one moves by the same share as they should, but never past their
    # worth. The reports' clicks may be older than the bid, and it would otherwise move again each week.
    price = pl.min_horizontal(BID, (1 + _LARGEST_RISE) * cpc)
    scaled = now * price / cpc
    bid = pl.when(dear).then(pl.max_horizontal(scaled, price)).otherwise(pl.min_horizontal(scaled, worth))
    change = (bid / now).fill_null(price / cpc) - 1
    # An unknown bid may be well above the cost of a click, so a rise goes to the click's worth, lest it be a cut.
    bid = pl.when(now.is_not_null()).then(bid).when(dear).then(price).otherwise(pl.min_horizontal(worth, 2 * cpc))
    moves = pl.when(dear).then(change <= -_LEAST_CHANGE).otherwise(cheap & (change >= _LEAST_CHANGE))
    rows = rows.filter(pause | (moves & ~pl.col("smart_bidding"))).with_columns(
        action=pl.when(pause).then(pl.lit("pause")).otherwise(pl.lit("bid")),
        bid=pl.when(~pause).then(within_limits(account, bid)),
        gain=pl.when(pause).then(gain_at(pl.lit(0.0))).otherwise(gain_at(cpc * (1 + change))),
    )
    because = pl.Series([_because(account, row) for row in rows.iter_rows(named=True)], dtype=pl.String)
    return rows.with_columns(because=because).filter(pl.col("gain") > 0)


def _changeable(account: Account, rows: pl.DataFrame) -> pl.DataFrame:
    """The live keywords that were not changed lately, with their `previous_bid` and what guards them."""
    target = is_target(pl.col("text"), account.platform)
    rows = rows.filter(target | pl.col("match_type").is_not_null())  # an upload needs a keyword's
    rows = rows.with_columns(pl.col("match_type").cast(pl.String))
    known = pl.concat([account.all_keywords, account.all_targets]).with_columns(pl.col("match_type").cast(pl.String))
    rows = rows.join(known.filter("live"), _KEYWORD[:-1], "semi", nulls_equal=True)
    rows = rows.join(known.filter(~pl.col("live")), _KEYWORD, "anti", nulls_equal=True)
    last_day = account.searches.select(pl.max("end")).item() or date.today()
    lately = account.memory.sent.filter(~pl.col("undone"), pl.col("sent_on") > last_day - _SETTLING)
    rows = rows.join(lately.filter(pl.col("action") != "block"), _KEYWORD, "anti", nulls_equal=True)

    searches = account.searches.with_columns(keyword=TRIGGER)
    newest_first = account.memory.keywords, account.biddable, searches.sort("end", descending=True)
    columns = pl.col(IN_ACCOUNT), pl.col("keyword").alias("text"), pl.col("match_type").cast(pl.String)
    bids = pl.concat(table.select(*columns, previous_bid="bid") for table in newest_first).drop_nulls("previous_bid")
    rows = rows.join(bids.unique(_KEYWORD, keep="first"), _KEYWORD, "left", nulls_equal=True, maintain_order="left")
    smart = account.states.filter("smart_bidding")["campaign"].implode()
    sold = account.related.join(account.converted.rename({"text": "query"}), [*IN_ACCOUNT, "query"], "semi")
    meant = meanings_of(account, rows["text"])
    return rows.with_columns(
        kind=pl.when(~target).then(meant["kind"]),
        protected=~target & ((meant["kind"] == "brand") | meant["kept"]),
        smart_bidding=pl.col("campaign").is_in(smart).fill_null(False),
        converted=pl.struct(*IN_ACCOUNT, keyword="text").is_in(
            sold.select(pl.struct(*IN_ACCOUNT, keyword=TRIGGER)).to_series().implode()
        ),
    )


def _without_blocked(account: Account, rows: pl.DataFrame, negatives: pl.DataFrame) -> pl.DataFrame:
    """A keyword is left alone if negatives stop much of its spend, as its figures then say little of the rest.

    `keeps_sales` is false where they take much of its conversions, as a move does, so that it has earned no rise.
    """
    searches = account.terms.with_columns(keyword=TRIGGER).drop_nulls("keyword").filter(pl.col("cost") > 0)
    hit = blocked_in_scope(negatives, searches.select(*IN_ACCOUNT, text="query"), account.platform)["text_row"]
    stopped = pl.int_range(pl.len()).is_in(hit.implode()) | ~pl.col("open")
    by_keyword = searches.with_columns(stopped=stopped).group_by(*IN_ACCOUNT, text="keyword")
    left, sales_left = (1 - pl.col(name).filter("stopped").sum() / pl.sum(name) for name in ("cost", "conversions"))
    shares = by_keyword.agg(left=left, sales_left=sales_left.fill_nan(None))
    rows = rows.join(shares, _KEYWORD[:-1], "left", nulls_equal=True, maintain_order="left")
    left = pl.col("left").fill_null(1.0).round(6)
    keeps_sales = pl.col("sales_left").fill_null(1.0).round(6) >= _LEAST_SALES_LEFT * left
    return rows.filter(left >= _LEAST_LEFT).with_columns(pl.col("monthly_clicks") * left, keeps_sales=keeps_sales)


def _because(account: Account, row: dict[str, Any]) -> str:
    said = results(account, row) if row["conversions"] else None
    said = said or f"{account.money(row['cost'])} spent on {count(row['clicks'], 'click')} without a conversion"
    said += f"; a click costs {row['cpc']:,.2f} and is forecast to be worth {row['worth']:,.2f}"
    if row["text"] == EVERY_TARGET:
        said = f"all the automatic targets of this ad group: {said}"
    if row["action"] == "pause":
        return f"{said}, too little for any bid to pay"
    if row["worth"] < row["cpc"]:
        return f"{said}, so lower the bid"
    return f"{said}, so raise the bid" + ", unless it is this high already" * (row["previous_bid"] is None)
