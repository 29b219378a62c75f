"""Suggestions on their way to a table, and the walk that finds enough of them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from cobid.cobidding.top import DIGITS
from cobid.core.arrays import Array, offsets
from cobid.core.threads import thread_map

_DEEPER = 6
_MANY = 100_000  # rows, from which columns are worth a thread each


class Candidates(dict[str, Any]):
    """Arrays and Series of equal length. `ad` is a place in the targets and `row` one in the pool."""

    def take(self, which: Array) -> "Candidates":
        rows = np.flatnonzero(which) if which.dtype == np.bool_ else which

        def taken(column: Any) -> Any:
            return column.gather(rows) if isinstance(column, pl.Series) else column.take(rows, axis=0)

        each = thread_map if len(rows) >= _MANY else map
        return Candidates(zip(self, each(taken, self.values()), strict=True))

    def first_of_each(self, key: Array) -> "Candidates":
        """The first row for each value of `key`, in the present order."""
        return self.take(np.sort(np.unique(key, return_index=True)[1]))

    def best_first(self) -> Array:
        """The order by ad, falling score and row. Scores are from 0 to 1, and there are under 2¹⁵ ads."""
        falling = np.rint((1 - self["score"]) * 10**DIGITS).astype(np.int64)
        return np.argsort((self["ad"].astype(np.int64) << 48) + (falling << 31) + self["row"])

    def ranks(self) -> Array:
        """Each row's place in its ad's list, from 0. Rows must be in order of ad."""
        ad = self["ad"]
        ranks: Array = np.arange(len(ad)) - offsets(np.bincount(ad))[ad]
        return ranks

    @staticmethod
    def joined(parts: Sequence["Candidates"]) -> "Candidates":
        if len(parts) == 1:
            return parts[0]
        columns = {name: [part[name] for part in parts] for name in parts[0]}
        return Candidates(
            (name, pl.concat(pieces) if isinstance(pieces[0], pl.Series) else np.concatenate(pieces))
            for name, pieces in columns.items()
        )


def deepening(
    attempt: Callable[[Array, int], tuple[Candidates, Array]], ads: int, depth: int, deepest: int
) -> Candidates:
    """Look deeper for the ads of which `attempt(ads, depth)` says that the filter left too little.

    Its candidates number the ads as it was given them; those returned number them as `range(ads)`, in order.
    """
    todo, done = np.arange(ads), []
    while True:
        candidates, short = attempt(todo, depth)
        short = short & (depth < deepest)
        if short.any():
            candidates = candidates.take(~short[candidates["ad"]])
        candidates["ad"] = todo[candidates["ad"]]
        done.append(candidates)
        todo, depth = todo[short], depth * _DEEPER
        if not len(todo):
            candidates = Candidates.joined(done)
            return candidates if len(done) == 1 else candidates.take(np.argsort(candidates["ad"], kind="stable"))
