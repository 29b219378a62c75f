"""Other libraries' tables as Polars frames."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from cobid.core.errors import CobidError


def to_polars(table: Any) -> pl.DataFrame:
    if isinstance(table, pl.DataFrame | pl.Series):
        return pl.DataFrame(table)
    if type(table).__module__.partition(".")[0] == "pandas" and hasattr(table, "reset_index"):
        table = table.to_frame() if table.ndim == 1 else table
        table = table.reset_index(drop=not any(table.index.names), allow_duplicates=True)
        return pl.DataFrame([_column(table.iloc[:, i]).alias(name) for i, name in enumerate(_distinct(table.columns))])
    if hasattr(table, "__arrow_c_stream__"):
        named = hasattr(table, "rename_columns")
        return pl.DataFrame(table.rename_columns(_distinct(table.column_names)) if named else table)
    raise CobidError(f"Cannot read a {type(table).__name__}. Give a path, or a Polars, pandas or Arrow table.")


def _distinct(names: Iterable[Any]) -> list[str]:
    """Of columns with one name the first is read, as in a file. Trailing spaces do not count in a header."""
    seen: dict[str, None] = {}
    for name in map(str, names):
        while name in seen:
            name += " "
        seen[name] = None
    return list(seen)


def _column(column: Any) -> pl.Series:
    """A pandas column. One that is not text, numbers or lists becomes objects, which are refused only if read."""
    import pandas as pd
    import pyarrow as pa

    # Arrow refuses a mix of text and numbers, and has no type of its own for periods and intervals.
    mixed = column.dtype == object and column.map(pd.api.types.is_scalar).all()
    try:
        if mixed or isinstance(column.dtype, pd.PeriodDtype | pd.IntervalDtype):
            column = column.astype("string")
        return pl.Series(pl.from_pandas(column))
    except (pa.ArrowException, pl.exceptions.PolarsError, TypeError, ValueError, OverflowError):
        return pl.Series(column.to_list(), dtype=pl.Object)
