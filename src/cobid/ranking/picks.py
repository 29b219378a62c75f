"""Suggestions on their way to a table, and the walk that finds enough of them."""

from collections.abc import Callable, Sequence

import numpy as np

from cobid.core.arrays import Array

_DEEPER = 6


class Picks(dict[str, Array]):
    """Columns of equal length. `ad` is a place in the targets and `row` one in the pool."""

    def take(self, which: Array) -> "Picks":
        return Picks({name: column[which] for name, column in self.items()})

    def first_of_each(self, key: Array) -> "Picks":
        """The first row for each value of `key`, in the present order."""
        return self.take(np.sort(np.unique(key, return_index=True)[1]))

    def ranks(self) -> Array:
        """Each row's place in its ad's list, from 0. Rows must be in order of ad."""
        ranks: Array = np.arange(len(self["ad"])) - self["ad"].searchsorted(self["ad"])
        return ranks

    @staticmethod
    def joined(parts: Sequence["Picks"]) -> "Picks":
        return (
            parts[0]
            if len(parts) == 1
            else Picks({name: np.concatenate([p[name] for p in parts]) for name in parts[0]})
        )


def deepening(attempt: Callable[[Array, int], tuple[Picks, Array]], ads: int, depth: int, deepest: int) -> Picks:
    """Look deeper for the ads of which `attempt(ads, depth)` says that the filter left too little.

    Its picks number the ads as it was given them; those returned number them as `range(ads)`, in order.
    """
    todo, done = np.arange(ads), []
    while True:
        picks, short = attempt(todo, depth)
        short = short & (depth < deepest)
        if short.any():
            picks = picks.take(~short[picks["ad"]])
        picks["ad"] = todo[picks["ad"]]
        done.append(picks)
        todo, depth = todo[short], depth * _DEEPER
        if not len(todo):
            picks = Picks.joined(done)
            return picks if len(done) == 1 else picks.take(np.argsort(picks["ad"], kind="stable"))
