"""What one table of one file holds."""

from dataclasses import dataclass, field

import polars as pl

from cobid.reports.layouts import Layout
from cobid.reports.periods import Period

PLACES = ("platform", "advertiser", "advertiser_id", "campaign", "campaign_id", "ad_group", "ad_group_id")
FIGURES = ("volume", "clicks", "cost", "conversions", "value")
NOTHING = Layout("nothing to read", "")


@dataclass
class Report:
    file: str
    sheet: str | None
    layout: Layout = NOTHING
    # "keywords", "negatives" and "searches", each with only the columns that the file fills. Searches may also have
    # `start` and `end` dates. "places" has a bulk file's campaign and ad group rows, which tie ids to names.
    # "states" says which of those are paused, removed or automatic. "asins" has those that Amazon targets or blocks.
    # "targets", "products", "rivals" and "renames" are as in Tables.
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)  # the file's rows behind each table
    columns: dict[str, str] = field(default_factory=dict)  # role -> the header that was read for it
    skipped: dict[str, int] = field(default_factory=dict)
    volume: float | None = None
    urls: int = 0  # rows among the searches that are bare URLs, and are not in the table
    period: Period | None = None
    unsure_of_period: bool = False  # its title's dates could be day-first or month-first
    saved_at: float = 0  # when its file was last written
    total_agrees: bool | None = None
    hidden_spend_share: float | None = None

    def has_paid_searches(self) -> bool:
        return self.layout.paid and "searches" in self.tables and self.tables["searches"].height > 0

    def add_renames(self, rows: pl.DataFrame) -> None:
        if rows.height:
            self.tables["renames"] = pl.concat([self.tables.get("renames", rows.clear()), rows], how="diagonal")

    def skip(self, reason: str, rows: int) -> None:
        if rows:
            self.skipped[reason] = self.skipped.get(reason, 0) + rows
