"""The three tables that every file becomes."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from cobid.core.parts import Part

PLATFORM = pl.Enum(["google", "microsoft", "amazon", "apple"])
MATCH_TYPE = pl.Enum(["exact", "phrase", "broad"])
STATUS = pl.Enum(["added", "excluded"])
VOLUME_KIND = pl.Enum(["impressions", "searches", "monthly searches", "organic impressions"])

# Where a row sits. A name falls back to the id where a file has only that. `advertiser` is set only from an explicit
# advertiser or account column. A plain `ad,keyword` row has an `ad_group` and no `campaign`.
PLACE: dict[str, Any] = {
    "platform": PLATFORM,
    "advertiser": pl.String,
    "campaign": pl.String,
    "ad_group": pl.String,
    "campaign_id": pl.String,
    "ad_group_id": pl.String,
}
KEYWORDS: dict[str, Any] = {**PLACE, "keyword": pl.String, "match_type": MATCH_TYPE, "paused": pl.Boolean}
# No `ad_group` means the whole campaign, and no `campaign` either means the whole account.
NEGATIVES: dict[str, Any] = {**PLACE, "negative": pl.String, "match_type": MATCH_TYPE}
SEARCHES: dict[str, Any] = {
    **PLACE,
    "query": pl.String,
    "keyword": pl.String,  # the keyword that triggered the search, never a targeting expression
    "match_type": MATCH_TYPE,  # that keyword's own match type, where known
    "status": STATUS,
    "automatic": pl.Boolean,  # from an auto, product-target or Performance Max group, which takes no keywords
    "volume": pl.Float64,
    "volume_kind": VOLUME_KIND,
    "clicks": pl.Float64,  # paid clicks only
    "cost": pl.Float64,
    "conversions": pl.Float64,
    "value": pl.Float64,  # of the conversions
    "currency": pl.String,
}


@dataclass(frozen=True)
class Tables(Part):
    """An account's rows. `keyword`, `negative` and `query` are normalised and never empty; the unknown is null."""

    keywords: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=KEYWORDS))
    negatives: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=NEGATIVES))
    searches: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=SEARCHES))


def conform(rows: pl.DataFrame, schema: dict[str, Any]) -> pl.DataFrame:
    """`rows` with exactly the schema's columns. Missing flags are false, and other missing columns null."""
    return rows.with_columns(
        pl.col(name).cast(kind) if name in rows else pl.lit(False if kind == pl.Boolean else None, kind).alias(name)
        for name, kind in schema.items()
    ).select(list(schema))
