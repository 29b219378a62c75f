"""Any table as text, for the commands that read edited results."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from cobid.core.errors import CobidError
from cobid.reports.cells import check_length
from cobid.reports.formats import blaming, file_sheets, frame_sheet
from cobid.reports.recognise import header_key
from cobid.reports.sheet import Sheet, as_text
from cobid.reports.sources import files


def read_table(source: Any, required: Sequence[Collection[str]], *, encoding: str | None = None) -> pl.DataFrame:
    """A file or frame as text cells under lower snake case names. Empty cells are null, and empty rows are dropped.

    The header is the row that has one name from each entry of `required`. Sheets that have it are stacked. Where only
    a `keyword` is required, a bare list will do.
    """
    spellings = {header_key(name): _snake(name) for names in required for name in names}

    def score(row: Sequence[str]) -> int:
        keys = {header_key(cell) for cell in row}
        whole = all(keys & {header_key(name) for name in names} for names in required)
        return max(len(keys & spellings.keys()), 1) if whole else 0

    is_path = isinstance(source, str | os.PathLike)
    label = os.fspath(source) if is_path else "The table"
    with TemporaryDirectory(prefix="cobid-") as scratch, blaming(label):
        if is_path:
            sheets = [sheet for file in files(source, Path(scratch)) for sheet in file_sheets(file, score, encoding)]
        else:
            sheets = [frame_sheet(source, label)]
        if len(required) == 1 and "keyword" in required[0]:
            sheets = [sheet if sheet.header else replace(sheet, header=["keyword"]) for sheet in sheets]
        tables = [
            _text(sheet, spellings) for sheet in sheets if sheet.header and score(sheet.header) and not sheet.hidden
        ]
    if not tables:
        wanted = "; ".join(" or ".join(sorted(names)) for names in required)
        found = ", ".join(name for sheet in sheets[:1] for name in sheet.header[:40]) or "none"
        raise CobidError(f"{label} needs these columns: {wanted}. Headers found: {found}. Add or rename a column.")
    return pl.concat(tables, how="diagonal")


def _snake(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def _text(sheet: Sheet, spellings: dict[str, str]) -> pl.DataFrame:
    positions: dict[str, int] = {}
    for position, name in enumerate(sheet.header):
        if snake := spellings.get(header_key(name), _snake(name)):
            positions.setdefault(snake, position)
    cells = sheet.cells(list(positions.values()))
    kinds = {name: cells.schema[str(position)] for name, position in positions.items()}
    cells = cells.select(
        as_text(str(positions[name]), kind).str.strip_chars().replace("", None).alias(name)
        for name, kind in kinds.items()
        if not kind.is_nested() and kind != pl.Object
    )
    for column in cells:
        check_length(sheet, column)
    return cells.filter(pl.any_horizontal(pl.all().is_not_null()))
