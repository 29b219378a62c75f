"""Amazon's products: those that are advertised, and the targets that it bids on in place of keywords."""

from collections.abc import Sequence

import polars as pl

from cobid.platforms.limits import TARGET, targeted_asin
from cobid.platforms.records import rules_of
from cobid.reports import layouts
from cobid.reports.report import PLACES, Report
from cobid.reports.tables import ACCOUNT, PLACE
from cobid.reports.values import says
from cobid.text.normalise import normalise_all


def targets_in(cells: pl.DataFrame, platform: str | None) -> pl.Series:
    """Each row's target, normalised, or null. Some reports say `Close match` for the bulk file's `close-match`."""
    roles = [role for role in ("product_target", "keyword") if role in cells]
    if not rules_of(platform).targets_products or not roles:
        return pl.repeat(None, cells.height, dtype=pl.String, eager=True)
    marked = says(cells, ".", "product_target") | says(cells, TARGET, "keyword")
    written = cells.select(pl.when(marked | says(cells, layouts.NOT_BY_KEYWORD, "match_type")).then(pl.coalesce(roles)))
    texts = normalise_all(written.to_series()).str.replace(r"^(close|loose)[ _]match$", "${1}-match")
    return texts.set(~texts.str.contains(TARGET).fill_null(False), None)


def add_products(report: Report, cells: pl.DataFrame) -> None:
    if names := [role for role in ("sku", "asin") if role in cells]:
        running = ~says(cells, f"{layouts.REMOVED}|{layouts.PAUSED}", "status")
        advertised = cells.filter(running, pl.any_horizontal(pl.col(names).is_not_null()))
        report.tables["products"] = advertised.select(*(name for name in PLACES if name in cells), *names).unique()
    roles = [role for role in ("product_target", "keyword") if role in cells]
    if not rules_of(report.layout.platform).targets_products or not roles:
        return
    blocked = says(cells, layouts.NEGATIVE, "entity", "match_type")
    gone = says(cells, layouts.REMOVED, *layouts.STATES) | (blocked & says(cells, layouts.PAUSED, "status"))
    asin = pl.coalesce(targeted_asin(pl.col(role)) for role in roles)
    rows = cells.filter(~gone).select(*(name for name in PLACES if name in cells), query=asin, blocked=blocked)
    report.tables["asins"] = rows.drop_nulls("query").unique()


def with_settled(searches: pl.DataFrame, reports: Sequence[Report]) -> pl.DataFrame:
    """`excluded` for an ASIN where it is blocked, and for its orders if the advertiser targets it anywhere.

    `added` would make it a keyword of the ad group. A target without orders stays open, as it may be waste.
    """
    parts = [rows for report in reports if (rows := report.tables.get("asins")) is not None and rows.height]
    if not parts:
        return searches
    products = pl.concat([searches.select(PLACE).clear(), *parts], how="diagonal")
    rows = searches.with_row_index().filter(pl.col("platform").is_in(products["platform"].unique().implode()))
    blocks, targets = products.filter("blocked"), products.filter(~pl.col("blocked"))
    cases = (
        (rows, blocks, PLACE),
        (rows, blocks.filter(pl.col("ad_group").is_null()), PLACE[:-1]),
        (rows.filter(pl.col("conversions") > 0), targets, ACCOUNT),
    )
    found = pl.concat(
        these.join(those, on=[*place, "query"], how="semi", nulls_equal=True)["index"] for these, those, place in cases
    )
    settled = pl.int_range(pl.len(), dtype=pl.UInt32).is_in(found.implode())
    status = pl.when(settled).then(pl.lit("excluded", searches["status"].dtype)).otherwise("status")
    return searches.with_columns(status=status)
