"""Campaigns and ad groups that were renamed between two downloads without ids.

Two reports that share days have many rare searches with the same clicks and cost, to the cent. A place that only the
earlier one has is therefore known by those searches under its new name. Names or searches alone would not do, since
campaigns for two regions may have the same ad groups and searches.
"""

from collections.abc import Sequence

import polars as pl

from cobid.core.progress import note
from cobid.reports.overlaps import many_twins
from cobid.reports.periods import share_days
from cobid.reports.report import Report
from cobid.reports.tables import IN_ACCOUNT

_FIGURES = ("clicks", "cost")


def follow_renames(reports: Sequence[Report]) -> None:
    """Give each such place its latest name in every report. The reports come latest first."""
    needed = {"campaign", *_FIGURES}
    paid = [one for one in reports if one.has_paid_searches() and needed <= set(one.tables["searches"].columns)]
    for at, earlier in enumerate(paid):
        for later in reversed(paid[:at]):
            if later.layout.platform == earlier.layout.platform and share_days(later.period, earlier.period):
                for place in (IN_ACCOUNT[:1], IN_ACCOUNT):
                    for old, new in _renamed(earlier.tables["searches"], later.tables["searches"], place):
                        _rename(reports, later, dict(zip(place, old, strict=True)), new)


def _renamed(earlier: pl.DataFrame, later: pl.DataFrame, place: Sequence[str]) -> list[tuple[tuple[str, ...], str]]:
    """Each renamed campaign, or ad group with its campaign, and its new name."""
    name = place[-1]
    if any(name not in rows or f"{name}_id" in rows for rows in (earlier, later)):
        return []
    gone, new = (_only_in(these, those, place) for these, those in ((earlier, later), (later, earlier)))
    twins = gone.join(new, [*place[:-1], "query", *_FIGURES], suffix="_new")
    pairs = twins.group_by(*place, f"{name}_new").agg(
        twins=pl.len(), most=pl.min_horizontal("size", "size_new").first()
    )
    pairs = pairs.filter(many_twins(pl.col("twins"), pl.col("most")))
    pairs = pairs.filter(pl.len().over(place) == 1, pl.len().over(*place[:-1], f"{name}_new") == 1).sort(place)
    return [(row[:-1], row[-1]) for row in pairs.select(*place, f"{name}_new").rows()]


def _only_in(these: pl.DataFrame, those: pl.DataFrame, place: Sequence[str]) -> pl.DataFrame:
    """The paid searches of the places that `those` rows lack, with how many each place has as its `size`."""
    rows = these.join(those.select(place).unique(), place, "anti").drop_nulls(place)
    rows = rows.group_by(*place, "query").agg(pl.col(_FIGURES).sum().round(2)).filter(pl.col("cost") > 0)
    return rows.with_columns(size=pl.len().over(place))


def _rename(reports: Sequence[Report], latest: Report, old: dict[str, str], new: str) -> None:
    *_, name = old
    renamed = pl.when(**old).then(pl.lit(new)).otherwise(name).alias(name)
    for report in reports:
        if report.layout.platform in (latest.layout.platform, None):
            for table, rows in report.tables.items():
                # In a table that has both names, the old one is another place's by now.
                if old.keys() <= set(rows.columns) and rows.filter(**old | {name: new}).is_empty():
                    report.tables[table] = rows.with_columns(renamed)
    latest.add_renames(pl.DataFrame([old | {name: new, "former": old[name]}]))
    note(
        f'The {name.replace("_", " ")} "{old[name]}" is taken to be "{new}" now, as they have the same clicks and cost.'
    )
