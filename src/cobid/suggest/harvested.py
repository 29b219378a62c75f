"""The harvest as a part of the index, and as rows of the table of suggestions."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from cobid.account.accounts import Accounts
from cobid.account.figures import returns
from cobid.account.network import FIGURES, Network
from cobid.core.arrays import Array, Lists, find, pack
from cobid.core.parts import Part
from cobid.reports.tables import IDS, IN_ACCOUNT, PLACE
from cobid.suggest.best import BestMethod
from cobid.suggest.candidates import Candidates
from cobid.suggest.filter import turned_down
from cobid.suggest.table import as_table
from cobid.suggest.targets import Targets
from cobid.text.mentions import mentions

_SOURCE = ["source_campaign", "source_ad_group"]


@dataclass(frozen=True)
class Harvest(Part):
    rows: pl.DataFrame
    """Every account's `harvest`, with the network's numbers: its `term`, its `source`, and the `group` that it goes to.
    A row for an ad group that does not exist yet is `elsewhere`, and its source stands in as `group`."""

    @classmethod
    def fit(cls, accounts: Accounts, network: Network) -> "Harvest":
        from cobid.suggest.harvest import harvest

        found = [
            harvest(account).with_columns(
                platform=pl.lit(account.platform, pl.String), advertiser=pl.lit(account.advertiser, pl.String)
            )
            for account in accounts.paid()
        ]
        if not found:
            return cls(pl.DataFrame({"group": []}))
        groups = network.groups.select(pl.col(PLACE).cast(pl.String)).with_row_index("group")
        sources = groups.rename({"group": "source", **dict(zip(IN_ACCOUNT, _SOURCE, strict=True))})
        rows = pl.concat(found, how="vertical_relaxed").join(groups, PLACE, "left", nulls_equal=True)
        rows = rows.join(sources, sources.columns[1:], nulls_equal=True)
        rows = rows.with_columns(
            group=pl.coalesce("group", "source"),
            elsewhere=pl.col("group").is_null(),
            term=network.terms.find(rows["text"]),
        )
        return cls(rows.sort("group", "term", *IN_ACCOUNT))


def with_bids(table: pl.DataFrame, accounts: Accounts, network: Network, group: Array) -> pl.DataFrame:
    """Suggestions with a starting `bid`, by the forecast for each in its ad group."""
    bids = np.full(table.height, np.nan)
    for account in accounts.paid() if table.height else ():
        from cobid.suggest.harvest.bids import starting_bids

        mine = np.flatnonzero(network.account_of[group] == network.number_of(account))
        if len(mine):
            bids[mine] = starting_bids(account, table[mine].select(*IN_ACCOUNT, text="keyword")).to_numpy()
    return table.insert_column(table.get_column_index("kind") + 1, pl.Series("bid", bids, nan_to_null=True))


def with_harvest(
    ideas: pl.DataFrame, targets: Targets, found: Candidates, asked: Array, harvest: Harvest, best: BestMethod
) -> pl.DataFrame:
    """One table of the harvest for the ad groups `asked` and the other `ideas`, which are `found` for `targets`.

    Search terms that converted come first in an ad group, and beyond `top` if need be.
    """
    filter, network, options = best.filter, best.filter.network, best.filter.options
    from_source = pl.col("source").is_in(asked[~network.takes_keywords[asked]])
    rows = harvest.rows.filter(pl.col("group").is_in(asked) | from_source)
    rows = rows.filter(~turned_down(rows, filter.rejected, filter.language))
    rows = rows.filter(~mentions(rows["text"], filter.profile.exclude, filter.language))
    group, term = (rows[name].to_numpy().astype(np.int64) for name in ("group", "term"))
    groups, ad = np.unique(group, return_inverse=True)
    ads = Targets.of_groups(network, groups)
    terms = Lists(ad.searchsorted(np.arange(len(groups) + 1)), term.astype(np.int32))
    scored = best.fit_of(ads, terms, rows.select(FIGURES).to_numpy())
    source = np.where(rows["conversions"].fill_null(0) > 0, 0, np.where(rows["conversions_anywhere"] > 0, 1, 2))
    scored |= {"ad": ad, "row": term, "because": rows["because"].to_numpy()}
    scored["source"] = np.array(["converted", "other campaign", "related"], object)[source]

    table = as_table(ads, scored, filter, best.demand)
    own = [name for name in (*IN_ACCOUNT, "match_type", "bid", *FIGURES) if name in ideas]
    table = table.with_columns(rows[name].round() if name in ("impressions", "clicks") else rows[name] for name in own)
    table = table.with_columns(
        *(pl.when(~rows["elsewhere"]).then(name).alias(name) for name in IDS if name in table),
        *rows.select("new_ad_group", "new_campaign", *_SOURCE, "elsewhere", "group", "value"),
    )
    if "cpc" in table:
        table = table.with_columns(cpc=pl.when(pl.col("clicks") > 0).then((pl.col("cost") / pl.col("clicks")).round(2)))
    if options.min_score is not None:
        table = table.filter(pl.col("score") >= options.min_score)

    idea_group = targets.group[found["ad"]]
    ideas = ideas.with_columns(group=idea_group, new_ad_group=False, new_campaign=False, elsewhere=False)
    if ideas.height:
        family = best.variants.of_term
        listed = np.sort(pack(network.campaign_of[group], family[term]))
        ideas = ideas.filter(find(listed, pack(network.campaign_of[idea_group], family[found["row"]])) < 0)
    both = pl.concat([table, ideas], how="diagonal_relaxed").cast(ideas.schema)
    return _ranked(network, both, options.top, ideas.columns)


def _ranked(network: Network, rows: pl.DataFrame, top: int, columns: list[str]) -> pl.DataFrame:
    """In order of ad group, with those that do not exist yet last."""
    account = pl.lit(pl.Series(network.account_of)).gather("group")
    place = [
        account.alias("account"),
        *map(pl.col, IN_ACCOUNT),
        pl.when(pl.col("ad_group").is_null(), ~pl.col("elsewhere")).then("group"),
    ]
    converted = pl.col("source") == "converted"
    order = pl.when(~pl.col("elsewhere")).then("group")
    rows = rows.sort(order, *place, ~converted, -pl.col("score"), "keyword", nulls_last=True)
    rows = rows.with_columns(rank=pl.int_range(1, pl.len() + 1).over(place)).filter(converted | (pl.col("rank") <= top))
    usual = [name for name in columns if name not in ("group", "elsewhere", "new_ad_group", "new_campaign", "signals")]
    earned = [pl.col("value"), *returns()] if {"cost", "conversions"} <= set(usual) else []
    return rows.select(*usual, *earned, "new_ad_group", "new_campaign", *_SOURCE, "signals")
