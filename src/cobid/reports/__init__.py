"""Files and frames to the three tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from cobid.reports.tables import KEYWORDS, SEARCHES, Tables, conform
from cobid.text.normalise import normalise_all

_NAMES = {
    "ad": "ad_group", "ad group": "ad_group", "search term": "query", "impr.": "volume", "count": "volume",
    "added/excluded": "status", "currency code": "currency", "match type": "query_match",
}  # fmt: skip


def read_tables(sources: Any, *, columns: Mapping[str, str] | None = None, encoding: str | None = None) -> Tables:
    keywords, searches = [Tables().keywords], [Tables().searches]
    for source in sources if isinstance(sources, list | tuple) else [sources]:
        rows, google = source, False
        if isinstance(source, str | Path):
            with Path(source).open("rb") as file:
                google = file.readline().startswith(b"Search terms")
            rows = pl.read_csv(source, infer_schema=False, skip_rows=2 if google else 0)
        rows = rows.rename(lambda name: _NAMES.get(name.lower(), name.lower()))
        if google:
            rows = rows.filter(~pl.col("query").str.starts_with("Total: ")).with_columns(
                platform=pl.lit("google"), status=pl.col("status").str.extract("(Added|Excluded)").str.to_lowercase()
            )
        rows = rows.with_columns(
            *(normalise_all(rows[name]) for name in ("query", "keyword") if name in rows),
            *(
                rows[name].cast(pl.String).str.replace_all(",", "").cast(pl.Float64, strict=False)
                for name in ("volume", "clicks", "cost", "conversions")
                if name in rows
            ),
            volume_kind=pl.lit("impressions" if google else "searches"),
        )
        if "query" in rows:
            searches.append(conform(rows.filter(pl.col("query") != ""), SEARCHES))
        else:
            keywords.append(conform(rows.filter(pl.col("keyword") != ""), KEYWORDS))
    return Tables(keywords=pl.concat(keywords), searches=pl.concat(searches))
