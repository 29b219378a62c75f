"""Result tables, to the terminal or to a file. Polars is imported only once there is something to write."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cobid.core.errors import CobidError, require_choice
from cobid.core.files import replacing

if TYPE_CHECKING:
    import polars as pl

__all__ = ["check", "emit", "unguard"]

PRINTED = ("table", "csv", "json", "jsonl")
SAVED = ("csv", "tsv", "xlsx", "json", "jsonl", "parquet")


def check(output: Path | None, format: str | None) -> str:
    """The format that `emit` will write. Call it before the work, to refuse a bad choice at once."""
    if format is not None:
        require_choice("format", format, PRINTED)
    if output is None or str(output) == "-":
        return format or "table"
    if output.is_dir():
        raise CobidError(f"{output} is a folder. Give the name of a file to write.")
    if not output.parent.is_dir():
        raise CobidError(f"Cannot write {output}: the folder {output.parent} does not exist.")
    ending = output.suffix.lower().removeprefix(".")
    if ending in SAVED:
        if format not in (None, ending):
            raise CobidError(f"--format {format} does not fit the name {output.name}. Leave out --format.")
        return ending
    if format is None:
        raise CobidError(f"Cannot tell the format of {output.name}. End its name in one of: .{', .'.join(SAVED)}.")
    return format


def emit(frame: "pl.DataFrame | Iterator[pl.DataFrame]", output: Path | None = None, format: str | None = None) -> None:
    """Print `frame`, or write it to `output` in the format of that name's ending. It may come in batches."""
    from cobid.output import formats

    format = check(output, format)
    if output is None or str(output) == "-":
        _print(formats.as_text(frame, format, styled=sys.stdout.isatty() and not os.environ.get("NO_COLOR")))
        return
    with replacing(output) as draft:
        formats.save(frame, draft, format)


def unguard(texts: "pl.Series") -> "pl.Series":
    """The texts of a CSV or xlsx result as they were before the guard against formulas."""
    from cobid.text import cells

    return cells.unguard(texts)


def _print(pieces: Iterable[str]) -> None:
    try:
        sys.stdout.flush()
        for piece in pieces:
            sys.stdout.buffer.write(piece.encode())
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # `| head` has seen enough; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
