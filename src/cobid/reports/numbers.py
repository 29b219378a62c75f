"""Figures as people and platforms write them: 1,200.50, 1.200,50, 1 200,50, $12 or --."""

import unicodedata
from collections.abc import Iterable

import polars as pl

from cobid.core.errors import CobidError
from cobid.text.series import apply_where

_MISSING = r"^(?:[-–—∞?]*|n/?a|nan|null|none|-?inf(?:inity)?|#.*)$"
_RANGE = r"^[<>≤≥]|\d[km]?[-–]\d|\d\+$"  # a bound is not a figure, and cobid makes none up
_FIGURE = (
    r"^(?:[a-z]{0,2}\p{Sc}|usd|eur|gbp|jpy|chf|cad|aud|brl|mxn|inr)?([-+]?[\d.,]+(?:e[-+]?\d+)?)([\p{L}\p{Sc}%]*)$"
)
# Numbers that cannot be read with the other mark: D is the decimal mark, and T that of thousands.
_ONE_WAY = (
    r"^[-+]?(?:\d{1,3}(?:T\d{2,3})*(?:T\d{3}D\d*|T\d{2,3}T\d{3})|(?:0?|\d{4,})D\d+|\d+D(?:\d{0,2}|\d{4,}|\d+e.*))$"
)
_PROOF = {mark: _ONE_WAY.replace("D", f"[{mark}]").replace("T", f"[{other}]") for mark, other in (".,", ",.")}
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_SCALES = {"k": 1e3, "m": 1e6}


def _compact(cells: pl.Series) -> pl.Series:
    cells = apply_where(cells, r"[^ -~]", lambda cell: unicodedata.normalize("NFKC", cell))
    return cells.str.to_lowercase().str.replace_all(r"[\s'’\x00]", "").str.replace("−", "-")


def decimal_mark(columns: Iterable[pl.Series]) -> str | None:
    """The decimal mark that most cells prove, if any does."""
    votes = dict.fromkeys(_PROOF, 0)
    for column in columns:
        if column.dtype == pl.String:
            figures = _compact(column.filter(column.str.contains("[.,]")).unique()).str.extract(_FIGURE)
            for mark, proof in _PROOF.items():
                votes[mark] += int(figures.str.contains(proof).sum())
    return None if votes["."] == votes[","] else max(votes, key=votes.__getitem__)


def read_numbers(cells: pl.Series, usual_mark: str | None) -> tuple[pl.Series, pl.Series]:
    """The cells as Float64, and the positions of those that are neither a number nor a way to say "unknown".

    A cell such as 1.200 follows the decimal mark that its column proves, or else `usual_mark`. Counts have none: for
    them it is 1200, and a 295.0 proves nothing.
    """
    if cells.dtype != pl.String:
        numbers = cells.cast(pl.Float64)
        return numbers.set(~numbers.is_finite(), None), pl.Series(dtype=pl.UInt32)
    if (whole := cells.cast(pl.Int64, strict=False)).null_count() == cells.null_count():
        return whole.cast(pl.Float64), pl.Series(dtype=pl.UInt32)
    distinct = cells.drop_nulls().unique()
    mark = decimal_mark([distinct if usual_mark else distinct.str.replace(r"[.,]00?$", "")]) or usual_mark
    text, figure, unit = pl.col("text"), pl.col("figure"), pl.col("unit")
    point, comma = figure.str.replace_all(",", ""), figure.str.replace_all(".", "", literal=True).str.replace(",", ".")
    either = {".": point, ",": comma, None: figure.str.replace("[.,]", "")}[mark]
    number = (
        pl.when(figure.str.contains(_EITHER)).then(either)
        .when(figure.str.contains(_PROOF["."])).then(point)
        .when(figure.str.contains(_PROOF[","])).then(comma)
        .otherwise(figure)
        .cast(pl.Float64, strict=False)
    ) * unit.replace_strict(_SCALES, default=1.0)  # fmt: skip
    known = (
        pl.DataFrame({"cell": distinct, "text": _compact(distinct)})
        .with_columns(figure=text.str.extract(_FIGURE, 1), unit=text.str.extract(_FIGURE, 2))
        .with_columns(number=pl.when(number.is_finite()).then(number))
    )
    wrong = known.filter(pl.col("number").is_null(), ~text.str.contains(f"{_MISSING}|{_RANGE}"))["cell"]
    numbers = cells.replace_strict(known["cell"], known["number"], default=None, return_dtype=pl.Float64)
    return numbers, cells.is_in(wrong.implode()).arg_true()


def parse_numbers(cells: pl.Series) -> pl.Series:
    """A column of text as Float64, with a decimal point or comma. A lone mark, as in 1,250, is a decimal mark."""
    commas = cells.dtype == pl.String and not cells.str.contains(".", literal=True).any()
    numbers, wrong = read_numbers(cells, "," if commas else ".")
    if len(wrong):
        raise CobidError(f"{cells[wrong[0]][:80]!r} in the column {cells.name!r} is not a number. Correct or clear it.")
    return numbers
