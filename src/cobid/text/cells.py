"""Keeping a spreadsheet from running users' text as a formula, in a way that can be undone."""

import polars as pl

# Apostrophes in front count too: a text that looks guarded is guarded again, so that `unguard` is an exact inverse.
_FORMULA = r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])"


def looks_like_formula(texts: pl.Series) -> pl.Series:
    return texts.str.contains(f"^{_FORMULA}")


def guard(texts: pl.Series) -> pl.Series:
    """An apostrophe before each text that starts with `=`, `+`, `-` or `@`."""
    return texts.str.replace(f"^({_FORMULA})", "'${1}")


def unguard(texts: pl.Series) -> pl.Series:
    return texts.str.replace(f"^'({_FORMULA})", "${1}")
