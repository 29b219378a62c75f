"""The plan for a new campaign that is being worked on. Each edit is a new version, so that it can be taken back."""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from cobid.account.log import main_volume
from cobid.core.errors import CobidError
from cobid.core.messages import count
from cobid.core.progress import Notes, Silent, listening
from cobid.planning.edits import PLAN, group_totals, split_group, with_negatives
from cobid.planning.plan import new_campaign
from cobid.reports.tables import conform
from cobid.review.database import register
from cobid.review.decision import Row
from cobid.review.errors import Conflict
from cobid.review.exploring import rows_of
from cobid.review.snapshot import Snapshot

_VERSIONS_KEPT = 50
_SHOWN = 2_000  # rows of each table
_ADDED, _GROUP = pl.col("action") == "add", pl.col("ad_group")
_OWN = "account IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Plan:
    version: int
    title: str
    """What made this version, for the Undo button."""
    undoable: bool
    asked: Row
    notes: list[str]
    table: pl.DataFrame


def stored(snapshot: Snapshot) -> Plan | None:
    database = snapshot.folder.database
    own = json.dumps(database.numbers(snapshot.index.accounts))
    query = f"SELECT version, title, about, rows FROM plans WHERE {_OWN} ORDER BY version DESC LIMIT 2"
    for version, title, about, rows in (latest := database.select(query, own)):
        try:
            return Plan(version, title, len(latest) > 1, **json.loads(about), table=pl.read_parquet(io.BytesIO(rows)))
        except (ValueError, TypeError, pl.exceptions.PolarsError) as error:
            raise database.damaged("The plan") from error
    return None


def shown(snapshot: Snapshot, group: str | None = None) -> Row:
    """The plan's `groups`, and the `keywords` and `negatives` of one of them, or else of the whole campaign."""
    if (plan := stored(snapshot)) is None:
        return {"version": None}
    table, searches = plan.table, snapshot.index.tables.searches
    of_tool = searches.filter(main_volume(searches).is_not_null())["volume_kind"].first() == "monthly searches"
    groups = group_totals(table, of_tool=of_tool)
    group = group if group in groups["ad_group"].to_list() else None
    keywords = table.filter(_ADDED, group is None or _GROUP.eq(group))
    return {name: getattr(plan, name) for name in ("version", "title", "undoable", "asked", "notes")} | {
        "groups": rows_of(groups),
        "group": group,
        "all": keywords.height,
        "keywords": rows_of(keywords.sort("volume", descending=True, nulls_last=True, maintain_order=True)[:_SHOWN]),
        "negatives": rows_of(table.filter(_GROUP.eq_missing(pl.lit(group, pl.String)), action="block")),
        "left_out": rows_of(table.filter(action="skip")),
    }


def make(snapshot: Snapshot, version: int | None, **asked: Any) -> None:
    """A new plan takes the place of `version`. One without keywords does not."""
    with listening(listener := Notes("page")):
        table = conform(snapshot.present().plan(**asked, left_out=True), PLAN)
    if table.filter(_ADDED).is_empty():
        raise CobidError("The plan would have no keywords.", " ".join(listener.worded()))
    table = pl.concat([table.filter(pl.col("action") != "skip"), table.filter(action="skip").head(_SHOWN)])
    _keep(snapshot, version, Plan(0, "Made a new plan", True, asked, listener.worded(), table))


def rename(snapshot: Snapshot, version: int, group: str | None, name: str) -> None:
    """Without a `group`, the campaign."""

    def renamed(table: pl.DataFrame) -> pl.DataFrame:
        if group is None:
            new = new_campaign(snapshot.index.tables, name, "Plan")
            return table.with_columns(pl.when(pl.col("campaign").is_not_null()).then(pl.lit(new)).alias("campaign"))
        if (new := _spelt(table.filter(_GROUP.ne(group)), name)) in table.filter(_GROUP.ne(group))["ad_group"]:
            raise CobidError(f"There is an ad group {new} already.", "Choose another name, or merge the two.")
        return _moved(table, _GROUP.eq(group), new)

    _edit(snapshot, version, f"Renamed {group or 'the campaign'} to {name}", renamed)


def merge(snapshot: Snapshot, version: int, group: str, into: str) -> None:
    _edit(snapshot, version, f"Merged {group} into {into}", lambda table: _moved(table, _GROUP.eq(group), into))


def split(snapshot: Snapshot, version: int, group: str) -> None:
    _edit(snapshot, version, f"Split {group}", lambda table: split_group(table, group))


def move(snapshot: Snapshot, version: int, keywords: Sequence[str], into: str) -> None:
    """`into` may be a new ad group."""
    title = f"Moved {count(len(keywords), 'keyword')} to {into}"
    _edit(snapshot, version, title, lambda table: _moved(table, pl.col("keyword").is_in(keywords), into))


def set_bid(snapshot: Snapshot, version: int, group: str | None, keywords: list[str], bid: float) -> None:
    """For these keywords, or else all of an ad group's, or else all of the campaign's."""
    which = _ADDED & (pl.col("keyword").is_in(keywords) if keywords else group is None or _GROUP.eq(group))

    def with_bid(table: pl.DataFrame) -> pl.DataFrame:
        _require(table, which)
        return table.with_columns(bid=pl.when(which).then(bid).otherwise("bid"))

    what = count(len(keywords), "keyword") if keywords else group or "the campaign"
    _edit(snapshot, version, f"Set a bid of {bid:,.2f} for {what}", with_bid)


def remove(snapshot: Snapshot, version: int, group: str | None, keywords: list[str], negatives: list[str]) -> None:
    """Take out an ad group, keywords, or negatives of the campaign. An ad group's own follow from the keywords."""

    def without(table: pl.DataFrame) -> pl.DataFrame:
        in_group = _GROUP.eq(pl.lit(group, pl.String))
        gone = (_ADDED & (in_group | pl.col("keyword").is_in(keywords))) | pl.col("negative").is_in(negatives)
        if (left := table.filter(~gone.fill_null(False))).filter(_ADDED).is_empty():
            raise CobidError("That would leave the plan without keywords.", "Make a new plan instead.")
        return with_negatives(left)

    what = group or (count(len(keywords), "keyword") if keywords else count(len(negatives), "negative"))
    _edit(snapshot, version, f"Removed {what}", without)


def take_back(snapshot: Snapshot, version: int) -> None:
    _keep(snapshot, version, None)


def _spelt(table: pl.DataFrame, name: str) -> str:
    """The plan's own spelling of an ad group's name, since platforms ignore letter case."""
    name = " ".join(name.split())
    return next((one for one in table["ad_group"].drop_nulls().unique() if one.casefold() == name.casefold()), name)


def _require(table: pl.DataFrame, which: pl.Expr) -> None:
    if table.filter(_ADDED & which).is_empty():
        raise CobidError("The plan has no such keywords or ad group.")


def _moved(table: pl.DataFrame, which: pl.Expr, into: str) -> pl.DataFrame:
    _require(table, which)
    table = table.filter(_ADDED | _GROUP.is_null())
    into = _spelt(table.filter(~which), into)
    return with_negatives(table.with_columns(ad_group=pl.when(_ADDED & which).then(pl.lit(into)).otherwise(_GROUP)))


def _edit(snapshot: Snapshot, version: int, title: str, change: Callable[[pl.DataFrame], pl.DataFrame]) -> None:
    if (plan := stored(snapshot)) is None or plan.version != version:
        raise _changed_elsewhere()
    with listening(Silent()):
        _keep(snapshot, version, replace(plan, title=title, table=change(plan.table)))


def _keep(snapshot: Snapshot, seen: int | None, plan: Plan | None) -> None:
    """Put a version after the one that the user has `seen`, or with None take that one away."""
    with snapshot.folder.database.writing() as database:
        numbers = [number for account in snapshot.index.accounts for number in register(database, account.sketch)]
        query = f"SELECT version FROM plans WHERE {_OWN} ORDER BY version DESC"
        versions = [version for (version,) in database.execute(query, [json.dumps(numbers)])]
        if next(iter(versions), None) != seen:
            raise _changed_elsewhere()
        if plan is None and len(versions) == 1:
            raise Conflict("There is no earlier version of the plan.")
        if plan is not None:
            plan.table.write_parquet(rows := io.BytesIO())
            values = numbers[0], plan.title, json.dumps({"asked": plan.asked, "notes": plan.notes}), rows.getvalue()
            database.execute("INSERT INTO plans VALUES (NULL, ?, ?, ?, ?)", values)
        for version in versions[_VERSIONS_KEPT:] if plan else versions[:1]:
            database.execute("DELETE FROM plans WHERE version = ?", [version])


def _changed_elsewhere() -> Conflict:
    return Conflict("The plan was changed elsewhere.", "Look again, and repeat your change.")
