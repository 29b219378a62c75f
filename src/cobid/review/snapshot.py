"""One Index as the server holds it. A request keeps the snapshot that it began with, whatever is swapped in."""

import secrets
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any

import polars as pl

from cobid.core.errors import CobidError
from cobid.core.messages import Fix, Message
from cobid.reports.tables import PLACE
from cobid.review.decision import Row
from cobid.review.folder import ReviewFolder
from cobid.review.standing import stamp_of

if TYPE_CHECKING:
    from cobid.index import Index

MOST_AD_GROUPS = 20_000  # of a request for a whole account, and so of the page's list


@dataclass(frozen=True)
class Suggested:
    rows: dict[str, Row]  # by id
    notes: list[Message]


@dataclass(frozen=True, eq=False)
class Snapshot:
    downloaded: "Index"
    """The downloads alone."""
    folder: ReviewFolder
    name: str = field(default_factory=lambda: secrets.token_hex(8))
    lists: dict[str, Suggested] = field(default_factory=dict)
    """The page's lists, each made when it is first wanted."""
    listing: RLock = field(default_factory=RLock)
    gap: dict[tuple[Path, ...], tuple[pl.DataFrame, list[str]]] = field(default_factory=dict)
    """The table and notes of `gap`, for the rivals' files that were last compared."""
    _latest: dict[bool, tuple[Any, "Index"]] = field(default_factory=dict)

    @cached_property
    def stamp(self) -> str:
        return stamp_of(self.downloaded.accounts)

    @cached_property
    def earlier(self) -> ReviewFolder:
        return self.folder.before(self.stamp)

    @cached_property
    def index(self) -> "Index":
        """With what was decided and sent before these data came. The lists come from it, so that they stay the same
        while they are worked through, also after a restart."""
        return self.downloaded.reviewed_in(self.earlier)

    def present(self, *, decided: bool = False) -> "Index":
        """With all that was sent, and if asked with all decisions. It is made again only when those have changed."""
        revision = self.folder.database.revision() if decided else self.folder.sent.revision()
        if (known := self._latest.get(decided)) is None or known[0] != revision:
            index = self.downloaded.reviewed_in(self.folder)
            now, then = index.accounts.memory, self.index.accounts.memory
            same = now.sent.equals(then.sent) and (not decided or now.decided.equals(then.decided))
            known = self._latest[decided] = revision, self.index if same else index
        return known[1]

    @cached_property
    def _groups(self) -> pl.DataFrame:
        """A built index has its network at hand. Files need none for the advice, so theirs is not fitted for this."""
        if self.index.generation:
            return self.index.network.groups
        return pl.concat(account.groups for account in self.index.accounts).unique(PLACE, maintain_order=True)

    @cached_property
    def figures(self) -> dict[str, Any]:
        tables, groups = self.index.tables, self._groups
        return {
            "campaigns": groups["campaign"].drop_nulls().n_unique(),
            "ad_groups": groups["ad_group"].count(),
            "keywords": tables.keywords.height,
            "negatives": tables.negatives.height,
            "searches": tables.searches.height,
            "volume": round(tables.searches["volume"].sum()),
            "platforms": groups["platform"].drop_nulls().unique().sort().to_list(),
        }

    def destinations(self) -> list[Row]:
        groups = self._groups.filter("takes_keywords", pl.col("ad_group").is_not_null())
        return groups.select(PLACE).unique(maintain_order=True).head(MOST_AD_GROUPS).to_dicts()

    def require_reviewable(self) -> None:
        if (count := self._groups.height) > MOST_AD_GROUPS:
            raise CobidError(
                f"The data have {count:,} ad groups, and the server lists at most {MOST_AD_GROUPS:,} at once.",
                Fix("Ask about one ad or ad group, or use `cobid suggest`.", "Ask about one ad or ad group under Try."),
            )
