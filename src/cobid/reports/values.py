"""What the words in a row say: match types, states and the like."""

import polars as pl

from cobid.reports import layouts
from cobid.reports.cells import drop
from cobid.reports.report import Report
from cobid.reports.tables import MATCH_TYPE
from cobid.text.normalise import normalise_all

_SYNTAX = {"exact": r"^\[.*\]$", "phrase": r'^["“].*["”]$', "broad": r"^\+\w"}


def says(cells: pl.DataFrame, pattern: str, *roles: str) -> pl.Expr:
    """Whether any of those roles' cells, where the table has them, matches."""
    found = [pl.col(role).str.contains(f"(?i){pattern}").fill_null(False) for role in roles if role in cells]
    return pl.any_horizontal(found) if found else pl.lit(False)


def written_match_type(cells: pl.DataFrame, text: str, *roles: str) -> pl.Expr:
    """From the roles' cells, or else from brackets and quotes around the text."""
    options = [(kind, says(cells, pattern, *roles)) for kind, pattern in layouts.MATCH_TYPES.items()]
    if cells[text].str.contains(r'^["“\[+]').any():
        options += [(kind, says(cells, pattern, text)) for kind, pattern in _SYNTAX.items()]
    return pl.coalesce(pl.when(found).then(pl.lit(kind, MATCH_TYPE)) for kind, found in options)


def with_text(cells: pl.DataFrame, report: Report, role: str) -> pl.DataFrame:
    cells = cells.with_columns(normalise_all(cells[role]))
    return drop(cells, report, f"no {role}", pl.col(role).is_null() | pl.col(role).is_in(layouts.NO_TEXT))
