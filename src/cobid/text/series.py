"""Working on columns of text through their distinct values."""

from collections.abc import Callable

import numpy as np
import polars as pl

from cobid.core.arrays import Array

_MANY = 50_000  # strings from which the streaming engine, which is slow to start, is the quicker


def distinct(texts: pl.Series) -> pl.Series:
    """`unique`, in half the time for a long column with many repeats."""
    return texts.unique() if len(texts) < _MANY else texts.to_frame().lazy().unique().collect().to_series()


def contains(texts: pl.Series, pattern: str) -> pl.Series:
    """Whether the regular expression is found in each string. A long column is searched on all cores."""
    if len(texts) < _MANY:
        return texts.str.contains(pattern).fill_null(False)
    return texts.to_frame().lazy().select(pl.first().str.contains(pattern).fill_null(False)).collect().to_series()


def distinct_rows(rows: pl.DataFrame) -> tuple[pl.DataFrame, Array]:
    """The distinct rows, and each row's place among them. One pass of hashing, where unique and join take two."""
    first = rows.with_row_index("row").select(pl.col("row").first().over(rows.columns)).to_series().to_numpy()
    leads = first == np.arange(len(first), dtype=first.dtype)
    return rows.filter(leads), (np.cumsum(leads, dtype=np.int32) - 1)[first]


def apply_where(texts: pl.Series, pattern: str, rule: Callable[[str], str]) -> pl.Series:
    """`rule` on each distinct string in which `pattern` is found. The rest, and nulls, stay as they are."""
    rows = contains(texts, pattern).arg_true()
    if rows.is_empty():
        return texts
    chosen = texts.gather(rows)
    before = distinct(chosen)
    changed = pl.Series([rule(text) for text in before.to_list()], dtype=pl.String)
    return texts.clone().scatter(rows, chosen.replace_strict(before, changed))
