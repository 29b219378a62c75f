"""Result tables, as the user left them, to one table of things to upload.

A row has `text`, `negative` and `product` for what it is, `chosen` for whether it is meant to go out, and `problem`
for why it cannot.
"""

import os
from typing import Any

import polars as pl

from cobid.core.errors import CobidError
from cobid.core.progress import note
from cobid.export.settings import ExportSettings
from cobid.platforms import is_asin
from cobid.reports import parse_numbers, read_table
from cobid.text import normalise_all
from cobid.text.cells import unguard

_TEXTS = ("negative", "asin", "keyword", "phrase")
_OTHERS = (
    *("campaign", "ad_group", "campaign_id", "ad_group_id", "campaigns", "campaign_ids"),
    *("match_type", "verdict", "accept", "checks", "bid", "platform", "advertiser"),
)
_VERDICTS = ("block", "review", "watch")
_YES = r"^(?:y|yes|x|1|1\.0|true|ok|okay|accept|accepted|[✓✔✅☑].?|ja|j|wahr|oui|vrai|s[ií]|sim|verdadero)$"
_NO = r"^(?:n|no|0|0\.0|false|reject|rejected|skip|[✗✘❌]|nein|falsch|non|faux|não|falso)$"
_MANGLED = r"^(?:#[A-Z/0]+[?!]|#N/A|\d[.,]\d+E\+\d+|\d{1,2}-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d|[\d-]{10}[ T]00:00:00.*)$"


def fail(rows: pl.DataFrame, where: pl.Expr | pl.Series, problem: str | pl.Expr) -> pl.DataFrame:
    """Give the rows `where` this problem, unless they have one already."""
    problem = pl.lit(problem) if isinstance(problem, str) else problem
    return rows.with_columns(problem=pl.coalesce("problem", pl.when(where).then(problem)))


def read_rows(tables: list[Any], settings: ExportSettings, encoding: str | None) -> pl.DataFrame:
    if not tables:
        raise CobidError("Give at least one table to export.")
    rows = pl.concat(_choose(_read(table, encoding), settings) for table in tables)
    written, kind = pl.col("written"), pl.col("match_type")
    rows = rows.with_columns(
        text=normalise_all(rows["written"]),
        match_type=kind.str.replace_all(r"^(?:campaign )?negative ?| match$", ""),
        syntax=pl.when(written.str.contains(r"^\[.*\]$"))
        .then(pl.lit("exact"))
        .when(written.str.contains('^["“].*["”]$'))
        .then(pl.lit("phrase")),
    )
    rows = fail(rows, written.is_null(), "the row has no keyword")
    rows = fail(rows, written.str.contains(_MANGLED), "a spreadsheet changed it; retype it, or work in an .xlsx file")
    rows = fail(rows, pl.col("syntax") != pl.col("match_type"), "its brackets or quotes contradict its match_type")
    forced = pl.when(~pl.col("negative")).then(pl.lit(settings.match_type, pl.String))
    return rows.with_columns(
        match_type=pl.coalesce(forced, "match_type", "syntax", pl.lit("exact")),
        product=pl.col("product") | (is_asin(rows["text"]).fill_null(False) & (settings.to == "amazon")),
        bid=pl.when(~pl.col("negative")).then(pl.col("bid").fill_null(pl.lit(settings.bid, pl.Float64))),
    ).drop("syntax")


def _read(table: Any, encoding: str | None) -> pl.DataFrame:
    cells = read_table(table, [_TEXTS], encoding=encoding)
    exact = isinstance(table, str | os.PathLike) and os.fspath(table).lower().endswith((".json", ".jsonl", ".parquet"))
    absent = pl.repeat(None, cells.height, dtype=pl.String, eager=True)
    columns = {name: cells.get_column(name, default=absent) for name in (*_TEXTS, *_OTHERS)}
    cells = pl.DataFrame({name: column if exact else unguard(column) for name, column in columns.items()})
    labels = "match_type", "verdict", "accept", "checks", "platform"
    cells = cells.with_columns(
        normalise_all(cells[name]).str.strip_chars_end(".!").replace("", None) for name in labels
    )
    return (
        cells.filter(pl.any_horizontal(pl.col(*_TEXTS, "verdict", "ad_group").is_not_null()))
        .with_columns(
            written=pl.coalesce(_TEXTS),
            product=pl.col("asin").is_not_null(),
            negative=pl.col("negative").is_not_null() | pl.col("verdict").is_in(_VERDICTS).fill_null(False),
        )
        .drop(_TEXTS[1:])
    )


def _choose(rows: pl.DataFrame, settings: ExportSettings) -> pl.DataFrame:
    """Negatives go out if proven or accepted. Keywords all go out, unless the user has accepted only some."""
    accept, negative = pl.col("accept"), pl.col("negative")
    yes, no = accept.str.contains(_YES).fill_null(False), accept.str.contains(_NO).fill_null(False)
    picky = (yes & ~negative).any()
    # Amazon also blocks plurals, which a simulation under another platform's rules did not try.
    stricter = (pl.col("platform") != settings.to).fill_null(False) & (settings.to == "amazon")
    wide = ~pl.col("match_type").str.contains("exact").fill_null(True)
    unchecked = (pl.col("checks").eq_missing("partial") & wide) | stricter
    proven = pl.col("verdict").eq_missing("block")
    odd = negative & accept.is_null() & ~pl.col("verdict").is_in(_VERDICTS).fill_null(True)
    rows = rows.with_columns(
        bid=parse_numbers(rows["bid"]),
        accepted=yes,
        chosen=~no & (accept.is_not_null() | pl.when(negative).then(proven | odd).otherwise(~picky)),
        problem=pl.when(accept.is_not_null() & ~yes).then(pl.format("accept says {}; write yes or no", accept)),
    )
    rows = fail(rows, odd, pl.format("its verdict is {}; to export it, put yes under accept", "verdict"))
    rows = fail(
        rows,
        negative & unchecked & ~yes,
        "its checks were partial; put yes under accept, or rerun negatives with this account's keywords and negatives",
    )
    waiting = rows.filter(~pl.col("chosen"))
    for noun, number in (("negatives", waiting["negative"].sum()), ("keywords", (~waiting["negative"]).sum())):
        if number:
            note(f"Not accepted, and so not exported: {number:,} of the {noun}. Put yes under accept to export a row.")
    return rows
