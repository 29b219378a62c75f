"""What a review folder adds to the downloads: what was sent to the platform, and what the reviewer decided."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from cobid.reports.tables import IN_ACCOUNT, KEYWORDS, NEGATIVES, PLACE_COLUMNS, conform
from cobid.text import fold_all

KINDS = {"add": "keyword", "block": "negative", "bid": "bid", "pause": "pause"}  # of the decision on each action
# `verdict` is accepted or rejected.
DECIDED: dict[str, Any] = {**PLACE_COLUMNS, **dict.fromkeys(["kind", "text", "match_type", "verdict"], pl.String)}
SENT: dict[str, Any] = {
    "upload": pl.Int64,
    "line": pl.Int64,  # its number in the upload, from 1
    "sent_on": pl.Date,
    **PLACE_COLUMNS,
    **dict.fromkeys(["action", "text", "match_type", "keyword_id"], pl.String),
    **dict.fromkeys(["source_campaign", "source_ad_group"], pl.String),  # where a new keyword's search came from
    **dict.fromkeys(["bid", "previous_bid"], pl.Float64),
    **dict.fromkeys(["product", "new_ad_group", "enabled", "undone"], pl.Boolean),
    "data_until": pl.Date,  # the last day of the reports that cobid had at the time
    # `live` if a download shows it, `missing` if a later one shows otherwise, or else `sent`. A row that was taken back
    # is `lingering` if a download still shows it, and else `undone`.
    "standing": pl.String,
}
_TABLES = {"keywords": KEYWORDS, "negatives": NEGATIVES, "decided": DECIDED, "sent": SENT}


@dataclass(frozen=True, eq=False)
class Memory:
    """Rows name their platform and advertiser as the present data does.

    The methods judge one account's rows: `action, campaign, ad_group, text, match_type`, and `bid` for a bid.
    """

    keywords: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Sent, and so part of the account until a later download shows otherwise. A row for a keyword that the downloads
    list too has its new bid, or says that it is paused."""
    negatives: pl.DataFrame = field(default_factory=pl.DataFrame)
    decided: pl.DataFrame = field(default_factory=pl.DataFrame)
    sent: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Every row of every upload."""

    def __post_init__(self) -> None:
        for name, schema in _TABLES.items():
            object.__setattr__(self, name, conform(getattr(self, name), schema))

    def __bool__(self) -> bool:
        return any(getattr(self, name).height for name in _TABLES)

    def rejects(self, rows: pl.DataFrame) -> pl.Series:
        """Whether the reviewer rejected each row.

        A keyword is rejected for its whole campaign. A negative's rejection holds in any wider or narrower place.
        """
        rejected = self.decided.filter(verdict="rejected")
        actions = pl.col("kind").replace({kind: action for action, kind in KINDS.items()})
        in_campaign = _same("campaign") & (pl.col("campaign").is_not_null() | _same("ad_group"))
        nested = pl.all_horizontal((pl.col(name) == pl.col(f"{name}_right")).fill_null(True) for name in IN_ACCOUNT)
        holds = (
            pl.when(pl.col("action") == "add")
            .then(in_campaign)
            .when(pl.col("action") == "block")
            .then(nested & _same("match_type"))
            .otherwise(_same(*IN_ACCOUNT, "match_type"))
        )
        found = _pairs(rows, rejected.with_columns(action=actions)).filter(holds)["index"]
        return pl.int_range(rows.height, dtype=pl.UInt32, eager=True).is_in(found.implode())

    def was_sent(self, rows: pl.DataFrame) -> pl.Series:
        """The day on which each row was last sent, or null. What was undone does not count, nor a bid since changed.

        A row without a campaign, and a keyword without an ad group or a match type, is looked for under any.
        """
        sent = self.sent.filter(~pl.col("undone")).unique(["action", *IN_ACCOUNT, "text", "match_type"], keep="last")
        same_bid = (pl.col("action") != "bid") | ((pl.col("bid") - pl.col("bid_right")).abs() < 0.005)
        unsaid = (pl.col("action") == "add") | pl.col("campaign").is_null()
        alike = (_same(name) | (unsaid & pl.col(name).is_null()) for name in (*IN_ACCOUNT, "match_type"))
        found = _pairs(rows, sent, "sent_on").filter(*alike, same_bid)
        found = found.group_by("index").agg(pl.max("sent_on")).sort("index")
        return pl.repeat(None, rows.height, dtype=pl.Date, eager=True).scatter(found["index"], found["sent_on"])


def _same(*names: str) -> pl.Expr:
    return pl.all_horizontal(pl.col(name).eq_missing(pl.col(f"{name}_right")) for name in names)


def _pairs(rows: pl.DataFrame, remembered: pl.DataFrame, *more: str) -> pl.DataFrame:
    """Each of `rows`, by its `index`, beside each remembered row that has its action and text."""
    facts = dict.fromkeys(["action", *IN_ACCOUNT, "text", "match_type"], pl.String) | {"bid": pl.Float64}
    these, those = conform(rows, facts), conform(remembered, facts | {name: remembered[name].dtype for name in more})
    these, those = (table.with_columns(text=fold_all(table["text"])) for table in (these, those))
    return these.with_row_index().join(those, ["action", "text"])
