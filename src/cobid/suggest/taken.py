"""What an ad group may not be offered because its campaign has it already, or has marked it Excluded."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from cobid.account.network import Network
from cobid.core.arrays import Array, find_few, pack, ranges
from cobid.core.parts import Part
from cobid.suggest.targets import Targets

# A report without a Campaign column leaves it open which campaign its ad groups are in.
UNPLACED = pl.col("campaign").is_null() & pl.col("platform").is_not_null()


@dataclass(frozen=True)
class Taken(Part):
    """Pairs of a scope and a term, or a family of variants: packed, ascending."""

    in_campaign: Array

    @classmethod
    def fit(cls, network: Network) -> "Taken":
        excluded = network.searches.filter("excluded", pl.col("group") >= 0)
        group = np.append(network.own.rows(), excluded["group"].to_numpy())
        term = np.append(network.own.items, excluded["term"].to_numpy())
        in_campaign = [pack(network.campaign_of[group], term)]
        unplaced = network.groups.select(UNPLACED).to_series().to_numpy()
        for one in np.unique(network.account_of[unplaced]):
            # A keyword whose campaign is unknown may be in any, and an ad group whose campaign is unknown may have any.
            mine, held = network.account_of == one, network.account_of[group] == one
            for scopes, terms in ((mine, term[held & unplaced[group]]), (mine & unplaced, term[held])):
                in_campaign.append(pack(np.unique(network.campaign_of[scopes])[:, None], np.unique(terms)).ravel())
        return cls(np.sort(np.concatenate(in_campaign)))

    def by_family(self, family_of: Array) -> "Taken":
        return Taken(np.sort(pack(self.in_campaign >> 32, family_of[self.in_campaign.astype(np.int32)])))

    def has(self, network: Network, targets: Targets, ad: Array, item: Array) -> Array:
        campaign, held = targets.lookup(network.campaign_of), self.in_campaign
        if campaign.max(initial=-1) < 0:  # new ads alone
            return np.zeros(len(item), np.bool_)
        first, last = held.searchsorted(np.add.outer([0, 1], np.unique(campaign)) << 32)
        if (last - first).sum() < len(item):  # their own campaigns' are quicker to search
            held = held[ranges(first, last - first)]
        found: Array = find_few(held, pack(campaign[ad], item)) >= 0
        return found & (item >= 0)
