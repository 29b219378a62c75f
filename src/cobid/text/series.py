"""Running a Python text rule over a column, on only the strings that it would change."""

from collections.abc import Callable

import polars as pl


def apply_where(texts: pl.Series, pattern: str, rule: Callable[[str], str]) -> pl.Series:
    """`rule` on each distinct string in which `pattern` is found. The rest, and nulls, stay as they are."""
    rows = texts.str.contains(pattern).arg_true()
    if rows.is_empty():
        return texts
    chosen = texts.gather(rows)
    distinct = chosen.unique()
    changed = pl.Series([rule(text) for text in distinct.to_list()], dtype=pl.String)
    return texts.clone().scatter(rows, chosen.replace_strict(distinct, changed))
