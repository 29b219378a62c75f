"""Suggestions by the paper's three methods, through the filter."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cobid.core.arrays import Array, Lists, Matrix, find
from cobid.intent.cobidding import Similarity, interlace
from cobid.ranking.filter import Filter
from cobid.ranking.picks import Picks, deepening
from cobid.ranking.reasons import cobid_reason
from cobid.ranking.targets import Targets
from cobid.sparse.classes import Classes


@dataclass(frozen=True)
class PaperMethod:
    classes: Classes
    similarities: Mapping[str, Similarity]  # one, or for `combined` idbs and then first-order
    filter: Filter

    def suggest(self, targets: Targets) -> Picks:
        known = targets.seeds.keep(targets.seeds.items >= 0)
        seeds = Lists.from_pairs(known.rows(), known.items, len(targets))
        lists = [self._list(name, targets, seeds) for name in self.similarities]
        if len(lists) == 1:
            return lists[0]
        first, second = (_as_lists(picks, picks["row"], len(targets)) for picks in lists)
        return Picks.joined(lists).take(interlace(first, second, self.filter.settings.top))

    def _list(self, name: str, targets: Targets, seeds: Lists) -> Picks:
        similarity, settings, pool = self.similarities[name], self.filter.settings, self.filter.pool

        def attempt(ads: Array, depth: int) -> tuple[Picks, Array]:
            found = similarity.best(self.classes, seeds.take(ads), depth)
            found = found.keep(found.values >= (settings.min_score or 0) - 1e-6)
            picks = Picks(ad=found.rows(), row=self._pool_rows(found), score=found.values)
            picks = picks.take(picks["row"] >= 0)
            picks = picks.take(self.filter.passes(targets.take(ads), picks["ad"], picks["row"]))
            short = (np.bincount(picks["ad"], minlength=len(ads)) < settings.top) & (found.sizes() == depth)
            return picks.take(picks.ranks() < settings.top), short

        depth = 2 * settings.top + int(np.median(seeds.sizes())) + 1 if len(seeds) else 1
        picks = deepening(attempt, len(targets), depth, len(self.classes.of_keyword))
        support = similarity.support(self.classes, seeds, _as_lists(picks, pool.terms(picks["row"]), len(targets)))
        leaders = support.keep(support.places() < 2)
        texts = self.filter.account.terms.texts.gather(leaders.items).to_list()
        bounds = zip(leaders.starts[:-1].tolist(), leaders.starts[1:].tolist(), support.sizes().tolist(), strict=True)
        picks["because"] = np.array([cobid_reason(name, texts[a:b], count) for a, b, count in bounds], object)
        picks["source"] = np.full(len(picks["ad"]), name, object)
        return picks

    def _pool_rows(self, found: Matrix) -> Array:
        given = self.filter.pool.given
        if given is None:
            return found.items
        rows = np.flatnonzero(given >= 0)
        rows_or_none: Array = np.append(rows, -1)[find(given[rows], found.items)]
        return rows_or_none


def _as_lists(picks: Picks, items: Array, ads: int) -> Lists:
    return Lists(picks["ad"].searchsorted(np.arange(ads + 1)), items.astype(np.int32))
