"""Any table as text, for the commands that read edited results."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from cobid.core.errors import CobidError
from cobid.core.progress import note
from cobid.reports.cells import check_length
from cobid.reports.formats import blaming, file_sheets, frame_sheet
from cobid.reports.hidden import hidden_rows
from cobid.reports.recognise import header_key
from cobid.reports.sheet import Score, Sheet, as_text
from cobid.reports.sources import File, files


@dataclass(frozen=True)
class TextSheet:
    sheet: Sheet
    cells: pl.DataFrame
    hidden: pl.Series  # whether each row is hidden in its workbook


def read_table(source: Any, required: Sequence[Collection[str]], *, encoding: str | None = None) -> pl.DataFrame:
    """A file or frame as text cells under lower snake case names. Empty cells are null, and empty rows are dropped.

    The header is the row that has one name from each entry of `required`. Sheets that have it are stacked. Where only
    a `keyword` is required, a bare list will do.
    """
    return pl.concat([part.cells for part in read_sheets(source, required, encoding)], how="diagonal")


def read_sheets(
    source: Any, required: Sequence[Collection[str]], encoding: str | None, optional: Collection[str] = ()
) -> list[TextSheet]:
    """The same, sheet by sheet. The `optional` names help to tell the header from a row of data."""
    spellings = {header_key(name): _snake(name) for names in (*required, optional) for name in names}

    def score(row: Sequence[str]) -> int:
        keys = {header_key(cell) for cell in row}
        whole = all(keys & {header_key(name) for name in names} for names in required)
        return max(len(keys & spellings.keys()), 1) if whole else 0

    with opened(source, score, encoding) as found_in:
        bare = ["keyword"] if len(required) == 1 and "keyword" in required[0] else []
        tables, passed_over = [], []
        for file, sheet in found_in:
            if sheet.typed and not sheet.rows.collect_schema():
                continue
            if score(header := sheet.header or bare) and not sheet.hidden:
                cells = _text(replace(sheet, header=header), spellings)
                unseen = hidden_rows(file, sheet.name) if file and sheet.name else []
                hidden = (pl.int_range(cells.height, eager=True) + sheet.first_row).is_in(unseen)
                filled = cells.select(pl.any_horizontal(False, pl.all().is_not_null())).to_series()
                tables.append(TextSheet(sheet, cells.filter(filled), hidden.filter(filled)))
            else:
                passed_over.append(sheet)
    for sheet in passed_over if tables else ():
        note(f"Left out {sheet.label}: it {'is hidden' if sheet.hidden else 'lacks the columns that are needed'}.")
    if not tables:
        wanted = "; ".join(" or ".join(sorted(names)) for names in required)
        found = ", ".join(name for _, sheet in found_in[:1] for name in sheet.header[:40]) or "none"
        raise CobidError(
            f"{_label(source)} needs these columns: {wanted}. Headers found: {found}.", "Add or rename a column."
        )
    return tables


@contextmanager
def opened(source: Any, score: Score, encoding: str | None) -> Iterator[list[tuple[File | None, Sheet]]]:
    """The sheets of a path or a frame, each with its file. They can be read until the block ends."""
    with TemporaryDirectory(prefix="cobid-") as scratch, blaming(_label(source)):
        if isinstance(source, str | os.PathLike):
            yield [
                (file, sheet) for file in files(source, Path(scratch)) for sheet in file_sheets(file, score, encoding)
            ]
        else:
            yield [(None, frame_sheet(source, _label(source)))]


def _label(source: Any) -> str:
    return os.fsdecode(source) if isinstance(source, str | os.PathLike) else "The table"


def _snake(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def _text(sheet: Sheet, spellings: dict[str, str]) -> pl.DataFrame:
    """A column whose name is empty or taken is `column_N`, if it holds anything."""
    positions: dict[str, int] = {}
    unnamed = []
    for position, name in enumerate(sheet.header):
        if not (snake := spellings.get(header_key(name), _snake(name))) or snake in positions:
            unnamed.append(snake := f"column_{position + 1}")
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
    return cells.drop(name for name in unnamed if name in cells and not cells[name].count())
