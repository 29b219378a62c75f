"""A table in each of the formats."""

import codecs
import json
import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs
from polars.io.plugins import register_io_source

from cobid.output.table import render
from cobid.text.cells import guard

_BATCH = 100_000
# A score's parts are for programs. In one cell of a spreadsheet they would be noise.
_FOR_PROGRAMS = ("signals",)


def save(frame: pl.DataFrame | Iterator[pl.DataFrame], path: Path, format: str) -> None:
    if format == "parquet":
        # An Enum's whole dictionary would be repeated in each row group.
        as_strings = (cs.enum() | cs.categorical()).cast(pl.String)
        batches = (_objects_as_json(rows).with_columns(as_strings) for rows in _batches(frame))
        first = next(batches)
        source = register_io_source(lambda *_: chain([first], batches), schema=first.schema)
        try:
            source.sink_parquet(path, compression="snappy", statistics=False)
        except pl.exceptions.ComputeError as error:  # how Polars reports a full disk
            raise OSError(str(error).rpartition("IO error: ")[2]) from error
    elif format == "xlsx":
        from cobid.export.workbook import write_workbook

        write_workbook(flatten(_whole(frame)), path, "Results", guarded=True)
    else:
        with path.open("wb") as file:
            if format in ("csv", "tsv"):
                file.write(codecs.BOM_UTF8)  # without it Excel garbles accents
            file.writelines(piece.encode() for piece in as_text(frame, format))


def as_text(frame: pl.DataFrame | Iterator[pl.DataFrame], format: str, styled: bool = False) -> Iterator[str]:
    if format == "table":
        yield from render(flatten(_whole(frame)), shutil.get_terminal_size((120, 24)).columns, styled)
    elif format == "jsonl":
        yield from _json_lines(frame)
    elif format == "json":
        before = "[\n"
        for lines in filter(None, _json_lines(frame)):
            yield before + lines.removesuffix("\n").replace("\n", ",\n")
            before = ",\n"
        yield "\n]\n" if before == ",\n" else "[]\n"
    else:
        for i, rows in enumerate(map(flatten, _batches(frame))):
            rows.columns = guard(pl.Series(rows.columns, dtype=pl.String)).to_list()
            rows = rows.with_columns(guard(texts) for texts in rows.select(cs.string()))
            yield rows.write_csv(include_header=i == 0, separator="\t" if format == "tsv" else ",")


def _batches(frame: pl.DataFrame | Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """At least one, so that an empty table still has its columns."""
    if not isinstance(frame, pl.DataFrame):
        return frame
    return (frame.slice(start, _BATCH) for start in range(0, max(frame.height, 1), _BATCH))


def _whole(frame: pl.DataFrame | Iterator[pl.DataFrame]) -> pl.DataFrame:
    return frame if isinstance(frame, pl.DataFrame) else pl.concat(frame)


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


def _json_lines(frame: pl.DataFrame | Iterator[pl.DataFrame]) -> Iterator[str]:
    for rows in _batches(frame):
        if pl.Object in rows.dtypes:  # mappings whose keys differ from row to row, which Polars cannot write
            yield "".join(_dumps(row) + "\n" for row in rows.with_columns(cs.float().fill_nan(None)).to_dicts())
        else:
            yield rows.write_ndjson()
