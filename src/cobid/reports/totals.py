"""Checks of the rows against what the file says of itself."""

import re

import polars as pl

from cobid.core.progress import note
from cobid.reports import layouts
from cobid.reports.report import FIGURES, Report
from cobid.reports.sheet import Sheet


def check_row_count(sheet: Sheet, cells: pl.DataFrame) -> None:
    stated = next((found[1] for title in sheet.titles if (found := re.fullmatch(r"Rows: (\d{1,12})", title))), None)
    if stated and cells.height < int(stated):
        note(f"{sheet.label} says it has {int(stated):,} rows, but has fewer. Unless you deleted some, it is cut off.")


def compare_totals(report: Report, cells: pl.DataFrame, totals: pl.DataFrame, sheet: Sheet) -> None:
    if totals.is_empty():
        if (
            report.layout.kind == "Google search terms"
            and cells.height
            and re.match(layouts.TITLES, "".join(sheet.titles))
        ):
            note(f"{sheet.label} has no totals rows. Unless you deleted them, the download is cut off.")
        return
    hidden = totals["label"].str.contains(f"(?i){layouts.HIDDEN_TERMS}")
    figure = next((name for name in FIGURES if name in totals and totals[name].count()), None)
    if figure and not hidden.all():
        ours, stated = float(cells[figure].sum()), totals.filter(~hidden)
        # A report split by device or day may have its totals split too.
        scopes = stated.group_by("label").agg(pl.col(figure).sum())[figure]
        report.total_agrees = bool(((pl.concat([stated[figure], scopes]) - ours).abs() < 0.5).any())
        if not report.total_agrees and "removed" not in report.skipped:
            note(f"{sheet.label}: its rows add up to {ours:,.0f}, which is none of its totals. Were rows deleted?")
    if "cost" in cells and hidden.any() and cells["currency"].drop_nulls().n_unique() <= 1:
        # Split by a segment, the hidden terms have a row for the whole and rows for the parts.
        other = totals.filter(hidden)["cost"]
        largest, together = float(other.fill_null(0).sort()[-1]), float(other.sum())
        spend = largest if abs(together - 2 * largest) < 0.05 else together
        if spend + (shown := float(cells["cost"].sum())) > 0:
            report.hidden_spend_share = round(spend / (spend + shown), 4)
