"""The tables that every file becomes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import polars as pl

from cobid.core.arrow import write_table
from cobid.core.parts import Part, read_table
from cobid.platforms.records import PLATFORMS

PLATFORM = pl.Enum(list(PLATFORMS))
MATCH_TYPE = pl.Enum(["exact", "phrase", "broad"])
STATUS = pl.Enum(["added", "excluded"])
STATE = pl.Enum(["enabled", "paused", "removed", "unsupported"])  # the last: cobid writes no upload for its type
VOLUME_KIND = pl.Enum(["impressions", "searches", "monthly searches", "organic impressions"])

# Where a row sits. An account is one advertiser on one platform. `advertiser` comes from an advertiser or account
# column, or names files that look like different accounts. A plain `ad,keyword` row has no `campaign`.
ACCOUNT = ["platform", "advertiser"]
IN_ACCOUNT = ["campaign", "ad_group"]
PLACE = [*ACCOUNT, *IN_ACCOUNT]
IDS = ["campaign_id", "ad_group_id"]  # where a file has only the id, it is the name too
PLACE_COLUMNS: dict[str, Any] = {name: PLATFORM if name == "platform" else pl.String for name in PLACE + IDS}


def _numbers(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, pl.Float64)


KEYWORD_FIGURES = ("impressions", "clicks", "cost", "conversions", "value")
KEYWORDS: dict[str, Any] = {
    **PLACE_COLUMNS,
    "keyword": pl.String,
    "match_type": MATCH_TYPE,
    "paused": pl.Boolean,
    "bid": pl.Float64,  # its own, or else its ad group's. Null where the platform sets the bids
    "keyword_id": pl.String,
    **_numbers(*KEYWORD_FIGURES),  # a keyword report's own figures, which include the searches that platforms hide
    "currency": pl.String,
    "start": pl.Date,  # the days of those figures
    "end": pl.Date,
}
# No `ad_group` means the whole campaign, and no `campaign` either means the whole account.
NEGATIVES: dict[str, Any] = {**PLACE_COLUMNS, "negative": pl.String, "match_type": MATCH_TYPE, "keyword_id": pl.String}
SEARCHES: dict[str, Any] = {
    **PLACE_COLUMNS,
    "query": pl.String,
    "keyword": pl.String,  # the keyword that triggered the search, never a targeting expression
    "target": pl.String,  # or else, on Amazon, the automatic or product target that did
    "match_type": MATCH_TYPE,  # that keyword's own match type, where known
    "status": STATUS,
    "automatic": pl.Boolean,  # from a group that takes no keywords: automatic, dynamic, Shopping or by product
    "volume": pl.Float64,
    "volume_kind": VOLUME_KIND,
    **_numbers("clicks", "cost", "conversions", "value"),  # paid clicks only, and the value of the conversions
    "currency": pl.String,
    "other_conversions": pl.Float64,  # seen but not counted: under "All conv.", or in a report since replaced
    "start": pl.Date,  # the first and last day on which the row's figures may fall
    "end": pl.Date,
    "bid": pl.Float64,  # the current bid and the id of the keyword that triggered the search
    "keyword_id": pl.String,
    "product": pl.String,  # the SKU or ASIN that was advertised
    # A keyword tool's estimates. Money is in `currency`, `competition` is 0 to 1, and `position` is a site's rank.
    **_numbers("tool_cpc", "bid_low", "bid_high", "competition", "position"),
}
TRIGGER = pl.coalesce("keyword", "target")  # what a search was bid on by
# What the files say of campaigns, which have no `ad_group`, and of ad groups.
STATES: dict[str, Any] = {
    **PLACE_COLUMNS,
    "state": STATE,
    "automatic": pl.Boolean,
    "bid": pl.Float64,  # an ad group's default bid
    "smart_bidding": pl.Boolean,  # the platform sets the bids, and ignores those of keywords
    "broad_only": pl.Boolean,  # Google's broad match setting, under which every added keyword becomes broad
}
# The other advertisers in an auction insights report. `name` is how people would search for `domain`.
RIVALS: dict[str, Any] = {
    **PLACE_COLUMNS,
    "domain": pl.String,
    "name": pl.String,
    **_numbers("impression_share", "overlap_rate"),  # from 0 to 1
}
# What each Amazon ad group advertises. Sellers name a product by its SKU, and vendors by its ASIN.
PRODUCTS: dict[str, Any] = {**PLACE_COLUMNS, "sku": pl.String, "asin": pl.String}
# A row for each search terms report and account in it, before overlaps are taken out.
DOWNLOADS: dict[str, Any] = {
    "platform": PLATFORM,
    "advertiser": pl.String,
    "guessed": pl.Boolean,  # whether `advertiser` is cobid's name for files that look like a separate account
    "start": pl.Date,
    "end": pl.Date,
    **_numbers("clicks", "cost"),
}
# Each dated search terms report as it was downloaded, kept only where two share days. A lower `download` takes
# precedence, and `first` and `last` are its days.
HISTORY: dict[str, Any] = {**SEARCHES, "download": pl.UInt32, "first": pl.Date, "last": pl.Date}
# A `former` name of an ad group or, in a row without one, of a campaign.
RENAMES: dict[str, Any] = {**PLACE_COLUMNS, "former": pl.String}
SCHEMAS = {
    "keywords": KEYWORDS,
    "negatives": NEGATIVES,
    "searches": SEARCHES,
    "states": STATES,
    "downloads": DOWNLOADS,
    "rivals": RIVALS,
    "history": HISTORY,
    "products": PRODUCTS,
    "targets": KEYWORDS,  # Amazon's automatic and product targets, each with its expression as the `keyword`
    "renames": RENAMES,
}


@dataclass(frozen=True)
class Tables(Part):
    """The rows that were read. `keyword`, `negative` and `query` are normalised and never empty; the unknown is null.

    Columns that a table lacks are added as unknown. That is also how an index of an earlier format opens.
    """

    keywords: pl.DataFrame = field(default_factory=pl.DataFrame)
    negatives: pl.DataFrame = field(default_factory=pl.DataFrame)
    searches: pl.DataFrame = field(default_factory=pl.DataFrame)
    states: pl.DataFrame = field(default_factory=pl.DataFrame)
    downloads: pl.DataFrame = field(default_factory=pl.DataFrame)
    rivals: pl.DataFrame = field(default_factory=pl.DataFrame)
    history: pl.DataFrame = field(default_factory=pl.DataFrame)
    products: pl.DataFrame = field(default_factory=pl.DataFrame)
    targets: pl.DataFrame = field(default_factory=pl.DataFrame)
    renames: pl.DataFrame = field(default_factory=pl.DataFrame)

    def __post_init__(self) -> None:
        for name, schema in SCHEMAS.items():
            object.__setattr__(self, name, conform(getattr(self, name), schema))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        for name in SCHEMAS:
            if (rows := getattr(self, name)).height:
                write_table(rows.select(column.name for column in rows if column.count()), folder / f"{name}.arrow")

    @classmethod
    def from_files(cls, files: Mapping[str, memoryview], prefix: str = "") -> Self:
        paths = {name: f"{prefix}{name}.arrow" for name in SCHEMAS}
        return cls(**{name: read_table(files[path]) for name, path in paths.items() if path in files})


def conform(rows: pl.DataFrame, schema: dict[str, Any]) -> pl.DataFrame:
    """`rows` with exactly the schema's columns. Missing flags are false, and other missing columns null."""
    if not rows.width:
        return pl.DataFrame(schema=schema)
    kinds = rows.schema
    changes = [
        pl.col(name).cast(kind) if name in kinds else pl.lit(False if kind == pl.Boolean else None, kind).alias(name)
        for name, kind in schema.items()
        if name not in kinds or kinds[name] != kind
    ]
    return (rows.with_columns(changes) if changes else rows)[list(schema)]


def stacked(parts: list[pl.DataFrame], schema: dict[str, Any]) -> pl.DataFrame:
    parts = [conform(rows, schema) for rows in parts if rows.height] or [pl.DataFrame(schema=schema)]
    return parts[0] if len(parts) == 1 else pl.concat(parts)
