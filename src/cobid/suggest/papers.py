"""Suggestions by the paper's three methods, through the filter."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from cobid.cobidding.classes import Classes
from cobid.cobidding.similarity import Similarity, interlace
from cobid.core.arrays import Array, Lists, Matrix, find
from cobid.suggest.candidates import Candidates, deepening
from cobid.suggest.filter import Filter
from cobid.suggest.reasons import cobid_reasons
from cobid.suggest.targets import Targets


@dataclass(frozen=True)
class PaperMethod:
    classes: Classes
    similarities: Mapping[str, Similarity]  # one, or for `combined` idbs and then first-order
    filter: Filter

    def suggest(self, targets: Targets) -> Candidates:
        known = targets.seeds.keep(targets.seeds.items >= 0)
        seeds = Lists.from_pairs(known.rows(), known.items, len(targets))
        lists = [self._list(name, targets, seeds) for name in self.similarities]
        if len(lists) == 1:
            return lists[0]
        first, second = (_as_lists(candidates, candidates["row"], len(targets)) for candidates in lists)
        return Candidates.joined(lists).take(interlace(first, second, self.filter.options.top))

    def _list(self, name: str, targets: Targets, seeds: Lists) -> Candidates:
        similarity, options, pool = self.similarities[name], self.filter.options, self.filter.pool

        def attempt(ads: Array, depth: int) -> tuple[Candidates, Array]:
            mine = seeds.take(ads)
            found, cut = similarity.best(self.classes, mine, depth)
            high = found.keep(found.values >= (options.min_score or 0) - 1e-6)
            found, cut = high, cut & (high.sizes() == found.sizes())
            candidates = Candidates(ad=found.rows(), row=self._pool_rows(found), score=found.values)
            candidates = candidates.take(candidates["row"] >= 0)
            candidates = candidates.take(self.filter.passes(targets.take(ads), candidates["ad"], candidates["row"]))
            short = (np.bincount(candidates["ad"], minlength=len(ads)) < options.top) & cut
            return candidates.take(candidates.ranks() < options.top), short

        depth = options.top + 4
        candidates = deepening(attempt, len(targets), depth, len(self.classes.of_keyword))
        found = _as_lists(candidates, pool.terms(candidates["row"]), len(targets))
        support = similarity.support(self.classes, seeds, found)
        candidates["because"] = cobid_reasons(name, self.filter.network.terms.texts, *support)
        candidates["source"] = pl.Series([name]).new_from_index(0, len(found.items))
        return candidates

    def _pool_rows(self, found: Matrix) -> Array:
        given = self.filter.pool.given
        if given is None:
            return found.items
        rows = np.flatnonzero(given >= 0)
        rows_or_none: Array = np.append(rows, -1)[find(given[rows], found.items)]
        return rows_or_none


def _as_lists(candidates: Candidates, items: Array, ads: int) -> Lists:
    return Lists(candidates["ad"].searchsorted(np.arange(ads + 1)), items.astype(np.int32))
