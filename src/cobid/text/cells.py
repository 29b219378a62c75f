"""Users' text in a spreadsheet's cells, in ways that can be undone: never a formula, and several names to a cell."""

import csv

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


def join_names(names: pl.Expr) -> pl.Expr:
    """A group's names as `a; b`. One that holds a semicolon or a quote is quoted, as in CSV."""
    quoted = '"' + names.str.replace_all('"', '""', literal=True) + '"'
    return pl.when(names.str.contains(r'[;"\r\n]|^ ')).then(quoted).otherwise(names).str.join("; ")


def split_names(cell: str) -> list[str]:
    return [name for row in csv.reader(cell.splitlines(True), delimiter=";", skipinitialspace=True) for name in row]
