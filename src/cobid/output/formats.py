"""A table in each of the formats."""

import codecs
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from cobid.output.table import render
from cobid.text.cells import guard

_BATCH = 100_000
# A score's parts are for programs. In one cell of a spreadsheet they would be noise.
_FOR_PROGRAMS = ("signals",)


def save(frame: pl.DataFrame, path: Path, format: str) -> None:
    if format == "parquet":
        # An Enum's whole dictionary would be repeated in each row group: four times the size and time for `similar`.
        frame = _objects_as_json(frame).with_columns((cs.enum() | cs.categorical()).cast(pl.String))
        frame.write_parquet(path, compression="snappy", statistics=False)
    elif format == "xlsx":
        from cobid.export.workbook import write_workbook

        write_workbook(flatten(frame), path, "Results", guarded=True)
    else:
        with path.open("wb") as file:
            if format in ("csv", "tsv"):
                file.write(codecs.BOM_UTF8)  # without it Excel garbles accents
            file.writelines(piece.encode() for piece in as_text(frame, format))


def as_text(frame: pl.DataFrame, format: str, styled: bool = False) -> Iterator[str]:
    if format == "table":
        yield from render(flatten(frame), shutil.get_terminal_size((120, 24)).columns, styled)
    elif format == "jsonl":
        yield from _json_lines(frame)
    elif format == "json":
        yield "["
        for i, lines in enumerate(_json_lines(frame)):
            yield ("," if i else "") + "\n" + lines.removesuffix("\n").replace("\n", ",\n")
        yield "\n]\n" if frame.height else "]\n"
    else:
        frame = flatten(frame)
        frame.columns = guard(pl.Series(frame.columns, dtype=pl.String)).to_list()
        for start in range(0, max(frame.height, 1), _BATCH):
            rows = frame.slice(start, _BATCH)
            rows = rows.with_columns(guard(texts) for texts in rows.select(cs.string()))
            yield rows.write_csv(include_header=start == 0, separator="\t" if format == "tsv" else ",")


def flatten(frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` with only text, numbers, flags and dates: lists and mappings become text that a person can read."""
    frame = frame.drop(_FOR_PROGRAMS, strict=False)
    nested = [column for column in frame if column.dtype.is_nested() or column.dtype == pl.Object]
    return frame.with_columns(map(_readable_column, nested)).with_columns(
        (cs.enum() | cs.categorical()).cast(pl.String), cs.float().fill_nan(None)
    )


def _readable_column(column: pl.Series) -> pl.Series:
    if column.dtype == pl.List(pl.String):
        return column.list.join("; ")
    return pl.Series(column.name, [_readable(cell) or None for cell in column.to_list()], pl.String)


def _readable(cell: Any) -> str:
    if isinstance(cell, dict):
        return ", ".join(f"{name}: {_readable(value)}" for name, value in cell.items() if value is not None)
    if isinstance(cell, list | tuple):
        return "; ".join(map(_readable, cell))
    return "" if cell is None else str(round(cell, 4) if isinstance(cell, float) else cell)


def _dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def _objects_as_json(frame: pl.DataFrame) -> pl.DataFrame:
    objects = [column for column in frame if column.dtype == pl.Object]
    return frame.with_columns(pl.Series(cells.name, map(_dumps, cells.to_list()), pl.String) for cells in objects)


def _json_lines(frame: pl.DataFrame) -> Iterator[str]:
    for rows in frame.iter_slices(_BATCH):
        if pl.Object in rows.dtypes:  # mappings whose keys differ from row to row, which Polars cannot write
            yield "".join(_dumps(row) + "\n" for row in rows.with_columns(cs.float().fill_nan(None)).to_dicts())
        else:
            yield rows.write_ndjson()
