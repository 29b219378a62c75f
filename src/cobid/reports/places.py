"""One spelling for each account, campaign and ad group, however each file names it."""

from collections.abc import Sequence

import polars as pl

from cobid.reports.report import PLACES, Report
from cobid.reports.tables import IN_ACCOUNT, PLACE, PLATFORM

_SCHEMA = {name: PLATFORM if name == "platform" else pl.String for name in PLACES}
# A gap in the first column is filled where all rows that agree on the others, and have it, have the same.
_FILLS = (
    ("platform", "ad_group_id"),
    ("platform", "campaign"),
    ("platform", "ad_group"),
    ("advertiser", "platform", "advertiser_id"),
    ("campaign_id", "platform", "ad_group_id"),
    ("campaign", "platform", "ad_group_id"),
    ("campaign", "platform", "campaign_id"),
    ("ad_group", "platform", "ad_group_id"),
    ("campaign", "platform", "ad_group"),
)
_ID_FILLS = (
    ("campaign_id", "platform", "advertiser", "campaign"),
    ("ad_group_id", "platform", "advertiser", "campaign", "ad_group"),
)
_MAY_BE_UNKNOWN = ("platform", "advertiser")


def link_places(reports: Sequence[Report]) -> None:
    """Fill in the names and ids that other rows know. The reports come latest first.

    Where one id has two names, the latest is used, and the other goes into the `renames` of the report that had it.
    """
    tables = [(report, name, rows) for report in reports for name, rows in report.tables.items() if rows.height]
    named = [{name for name in PLACES if name in rows} for _, _, rows in tables]
    kinds = {frozenset(names) for names in named if names - {"platform"}}
    accounts = any({"platform", "advertiser"} <= names for names in kinds)
    if len(kinds) <= 1 and not accounts and not any(name.endswith("_id") for names in kinds for name in names):
        return
    parts = [rows.select(sorted(names)).unique().sort(sorted(names)) if names else pl.DataFrame()
             for (_, _, rows), names in zip(tables, named, strict=True)]  # fmt: skip
    numbered = [part.with_columns(part=pl.lit(number)) for number, part in enumerate(parts) if part.height]
    written = pl.concat([pl.DataFrame(schema=_SCHEMA), *numbered], how="diagonal")
    linked = _link(written).partition_by("part", as_dict=True, include_key=False)
    former: list[tuple[Report, pl.DataFrame]] = []
    for number, (report, name, rows) in enumerate(tables):
        if keys := parts[number].columns:
            known = linked[number,].select(column for column in PLACES if linked[number,][column].count())
            lookup = parts[number].rename(lambda key: f"written {key}").hstack(known)
            rows = rows.rename({key: f"written {key}" for key in keys})
            on = [f"written {key}" for key in keys]
            report.tables[name] = rows.join(lookup, on=on, how="left", nulls_equal=True, maintain_order="left").drop(on)
            former += [(report, _former(lookup, column)) for column in IN_ACCOUNT if column in keys and column in known]
    for report, rows in former:
        report.add_renames(rows)


def _former(lookup: pl.DataFrame, name: str) -> pl.DataFrame:
    """The campaigns, or the ad groups, that were written under another name."""
    place = [column for column in PLACE[: PLACE.index(name) + 1] if column in lookup]
    return lookup.filter(pl.col(name) != pl.col(f"written {name}")).select(*place, former=f"written {name}").unique()


def _link(places: pl.DataFrame) -> pl.DataFrame:
    for column, *by in _FILLS:
        places = _fill(places, column, by)
    for name, scope in (("campaign", ["campaign_id"]), ("ad_group", ["campaign_id", "ad_group_id"])):
        latest = pl.col(name).drop_nulls().first().over("platform", *scope)  # it may have been renamed
        on_platform = pl.col("platform").is_not_null() & pl.col(f"{name}_id").is_not_null()
        places = places.with_columns(pl.when(on_platform).then(latest).otherwise(name).alias(name))
    places = places.with_columns(pl.coalesce(name, f"{name}_id") for name in ("advertiser", "campaign", "ad_group"))
    places = _one_advertiser(_fill(places, "advertiser", ["platform", "campaign"]))
    for column, *by in _ID_FILLS:
        places = _fill(places, column, by)
    return places


def _fill(places: pl.DataFrame, column: str, by: Sequence[str]) -> pl.DataFrame:
    if places[column].null_count() in (0, places.height):
        return places
    value = pl.col(column)
    keyed = pl.all_horizontal(True, *(pl.col(name).is_not_null() for name in by if name not in _MAY_BE_UNKNOWN))
    agreed = (value.min() == value.max()).over(by)
    return places.with_columns(pl.coalesce(value, pl.when(keyed & agreed).then(value.min().over(by))))


def _one_advertiser(places: pl.DataFrame) -> pl.DataFrame:
    """An account on Google and another on Microsoft are one advertiser's, and must not be kept from each other."""
    accounts = places.select("platform", "advertiser").drop_nulls("advertiser").unique()
    if accounts.height == 1:
        return places.with_columns(advertiser=pl.lit(accounts["advertiser"][0]))
    if not accounts["platform"].has_nulls() and accounts["platform"].is_unique().all():
        return places.with_columns(advertiser=pl.lit(None, pl.String))
    return _fill(places, "advertiser", ["platform"])
