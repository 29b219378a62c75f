"""The former names of an account's campaigns and ad groups, under which earlier decisions and uploads are stored."""

from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from cobid.reports.tables import IN_ACCOUNT

_Row = dict[str, Any]
_PLACES = IN_ACCOUNT, ("source_campaign", "source_ad_group")


@dataclass(frozen=True)
class Names:
    campaigns: dict[str | None, str]
    """The present name for each former one."""
    ad_groups: dict[tuple[str | None, str | None], str]
    """Likewise, by the present name of the campaign and the former name of the ad group."""

    @classmethod
    def of(cls, renames: pl.DataFrame, groups: pl.DataFrame) -> Self:
        """A former name that one of the present `groups` has taken over means that one."""
        if renames.is_empty():
            return cls({}, {})
        taken, campaigns = set(groups.select(IN_ACCOUNT).rows()), set(groups["campaign"])
        rows = renames.select(*IN_ACCOUNT, "former").rows()
        return cls(
            {old: campaign for campaign, group, old in rows if group is None and old not in campaigns},
            {(campaign, old): group for campaign, group, old in rows if group and (campaign, old) not in taken},
        )

    def current(self, row: _Row) -> _Row:
        """The row with the present names of its place, and of the place that its search came from."""
        for campaign, ad_group in _PLACES:
            if row.get(campaign) in self.campaigns:
                row = row | {campaign: self.campaigns[row[campaign]]}
            if group := self.ad_groups.get((row.get(campaign), row.get(ad_group))):
                row = row | {ad_group: group}
        return row

    def every(self, row: _Row) -> list[_Row]:
        """The row as it is, and under each former name of its place."""
        campaign, group = map(row.get, IN_ACCOUNT)
        campaigns = [old for old, new in self.campaigns.items() if new == campaign]
        groups = [old for (within, old), new in self.ad_groups.items() if (within, new) == (campaign, group)]
        return [row | {"campaign": c, "ad_group": g} for c in (campaign, *campaigns) for g in (group, *groups)]
