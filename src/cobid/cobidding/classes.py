"""Keywords that are in exactly the same sets form a *class*. They have the same cosines, so each class is done once.

A *set* is a group of keywords that were bid on together, such as an ad group's.
"""

from dataclasses import dataclass

import numpy as np

from cobid.core.arrays import Array, Lists
from cobid.core.jit import kernel
from cobid.core.parts import Part
from cobid.core.progress import note

MOST_CLASSES_IN_A_SET = 5_000
_SETS_THAT_FIT_THE_CACHE = 5_000


@dataclass(frozen=True)
class Classes(Part):
    of_keyword: Array
    members: Lists  # of each class, ascending
    in_set: Lists  # the classes of each set
    sets: Lists  # the sets of each class

    @classmethod
    def fit(cls, sets: Lists, keywords: int) -> "Classes":
        """The classes of keywords `range(keywords)`. Catch-all sets are left out, as a set costs its size squared."""
        label, split_into = np.zeros(keywords, np.int32), np.zeros(len(sets.items) + 1, np.int32)
        _refine(sets.starts, sets.items, _cluster_order(sets, keywords), label, split_into)
        used = np.bincount(label) > 0
        of_keyword, count = (used.cumsum(dtype=np.int32) - 1)[label], int(used.sum())
        members = Lists(np.arange(keywords + 1), of_keyword).transposed(count)
        first = np.zeros(keywords, np.bool_)
        first[members.items[members.starts[:-1]]] = True
        leaders = sets.keep(first[sets.items])
        in_set = Lists(leaders.starts, of_keyword[leaders.items])
        catch_all = in_set.sizes() > MOST_CLASSES_IN_A_SET
        if catch_all.any():
            note_catch_alls(int(catch_all.sum()))
            return cls.fit(sets.keep(~catch_all[sets.rows()]), keywords)
        return cls(of_keyword, members, in_set, in_set.transposed(count))

    def of(self, keywords: Array) -> Array:
        """The class of each keyword, and -1 for -1."""
        return np.where(keywords < 0, -1, self.of_keyword.take(keywords)) if len(self.of_keyword) else keywords

    def __len__(self) -> int:
        return len(self.members)


def note_catch_alls(count: int) -> None:
    note(
        f"Left out of co-bidding: {count:,} catch-all set(s) with over {MOST_CLASSES_IN_A_SET:,} unlike keywords, "
        "which carry no one intent. Their terms can still be suggested."
    )


def _cluster_order(sets: Lists, keywords: int) -> Array:
    """An order of sets that puts like ones together. Classes are numbered by it, so joins stay in the CPU's cache."""
    if len(sets) < _SETS_THAT_FIT_THE_CACHE:
        return np.arange(len(sets))
    frequency = np.bincount(sets.items, minlength=keywords)
    cluster, label = np.zeros(len(sets), np.int32), np.arange(keywords, dtype=np.int32)
    _propagate(sets.starts, sets.items, frequency, label, np.zeros_like(label), np.zeros_like(label), cluster)
    return np.argsort(cluster, kind="stable")


@kernel
def _propagate(
    starts: Array, items: Array, frequency: Array, label: Array, lead: Array, votes: Array, cluster: Array
) -> None:
    """Label propagation: a set takes the majority label of its keywords, and they lean towards the set's."""
    for _ in range(3):
        for row in range(len(cluster)):
            best, most = 0, 0
            for k in range(starts[row], starts[row + 1]):
                mine = label[items[k]]
                votes[mine] += 1
                strength = (np.int64(votes[mine]) << 32) + frequency[mine]
                if strength > most:
                    best, most = mine, strength
            cluster[row], agreed = best, most >> 32 > 1
            for k in range(starts[row], starts[row + 1]):
                keyword = items[k]
                votes[label[keyword]] = 0
                if label[keyword] == best:
                    lead[keyword] += 1
                elif lead[keyword] > 0:
                    lead[keyword] -= 1
                elif agreed or frequency[best] < 8 * frequency[keyword] + 64:
                    label[keyword] = best


@kernel
def _refine(starts: Array, items: Array, order: Array, label: Array, split_into: Array) -> None:
    """Partition refinement: each set splits every class into the members that it holds and the rest."""
    made = 0
    for row in order:
        before = made
        for k in range(starts[row], starts[row + 1]):
            old = label[items[k]]
            if split_into[old] <= before:
                made += 1
                split_into[old] = made
            label[items[k]] = split_into[old]
