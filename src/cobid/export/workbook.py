"""A table as an Excel workbook in which text stays text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import xlsxwriter

from cobid.core.errors import CobidError
from cobid.text.cells import guard, looks_like_formula

MAX_ROWS = 1_048_575  # below the header
MAX_CELL = 32_767


def write_workbook(frame: pl.DataFrame, path: Path, sheet_name: str, *, guarded: bool = False) -> None:
    """Write a flat table. Ids are text cells, and no cell is a formula or a link.

    A formula's look-alike needs no visible apostrophe here. With `guarded`, the rare text that `unguard` would change
    gets one, so that the file reads back like a CSV result.
    """
    if frame.height > MAX_ROWS:
        raise CobidError(f"A workbook holds {MAX_ROWS:,} rows, and there are {frame.height:,}. Write .csv or .parquet.")
    columns = [_cells(column, guarded) for column in frame]
    options = {"constant_memory": True, "nan_inf_to_errors": True, "use_zip64": frame.height > 500_000}
    packed = io.BytesIO()  # XlsxWriter cannot back out of a file that the disk has no room for
    with _os_errors(), xlsxwriter.Workbook(packed, options) as book:
        sheet = book.add_worksheet(sheet_name)
        bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        # Excel's own hidden apostrophe, which keeps the cell text when the user edits it.
        quoted = book.add_format({"num_format": "@", "quote_prefix": True})

        def write_text(row: int, place: int, cell: str, style: object) -> None:
            if cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take it for ready-made XML
                sheet.write_rich_string(row, place, cell[0], cell[1], cell[2:], style)
            else:
                sheet.write_string(row, place, cell, style)

        risky: set[str] = set()
        for place, column in enumerate(columns):
            is_text = column.dtype == pl.String
            longest = max([len(column.name), *(len(str(cell)) for cell in column.head(200).drop_nulls())])
            sheet.set_column(place, place, min(longest + 3, 60), text if is_text else None)
            write_text(0, place, column.name, bold)
            if is_text:
                risky.update(column.filter(looks_like_formula(column)))
        for row, cells in enumerate(pl.DataFrame(columns).iter_rows(), start=1):
            for place, cell in enumerate(cells):
                if isinstance(cell, str):
                    write_text(row, place, cell, quoted if cell in risky else text)
                elif cell is not None:
                    sheet.write(row, place, cell)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, frame.height, max(frame.width - 1, 0))
    path.write_bytes(packed.getbuffer())


@contextmanager
def _os_errors() -> Iterator[None]:
    try:
        yield
    except xlsxwriter.exceptions.FileCreateError as error:  # from its temporary files
        raise OSError(str(error)) from error


def _cells(column: pl.Series, guarded: bool) -> pl.Series:
    if column.dtype == pl.Float32:  # 0.4 would show as 0.400000006
        return column.cast(pl.String).cast(pl.Float64)
    if (column.dtype.is_numeric() or column.dtype == pl.Boolean) and not column.name.endswith("_id"):
        return column
    column = column.cast(pl.String)
    if (column.str.len_chars() > MAX_CELL).any():
        raise CobidError(f"A cell of {column.name!r} is longer than Excel's {MAX_CELL:,} characters. Write .csv.")
    return guard(column).zip_with(column.str.starts_with("'").fill_null(False), column) if guarded else column
