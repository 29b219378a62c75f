"""IDBS (Chang et al. 2009) and its first-order baseline. A keyword's score is its summed cosine with the ad's own."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from cobid.cobidding.classes import Classes
from cobid.cobidding.crowds import nearest
from cobid.cobidding.join import SLACK, TooManyPairs, both_ways, similar_pairs
from cobid.cobidding.pmi import first_order_cosines, pmi_vectors
from cobid.cobidding.top import DIGITS, sparse_product, top_items, top_members
from cobid.core import scratch
from cobid.core.arrays import Array, Lists, Matrix, find, pack
from cobid.core.jit import kernel
from cobid.core.parts import Part
from cobid.core.progress import note
from cobid.options.similar import IDBS_THRESHOLD

FIRST_ORDER_THRESHOLD = 0.1
SPARE_PAIRS, PAIRS_PER_CLASS = 10_000_000, 50  # past these, each class keeps only its nearest
FEWEST_NEAREST, _MOST_NEAREST = 64, 1_000
_LAST = (1 << 31) - 1


def most_pairs(classes: int) -> int:
    """With more similar pairs than this, the classes are a crowd."""
    return SPARE_PAIRS + PAIRS_PER_CLASS * classes


@dataclass(frozen=True)
class Similarity(Part):
    """Every cosine between classes of keywords that reaches a threshold."""

    neighbours: Matrix
    within: Array  # the diagonal of `neighbours`
    most: int = 0  # if not 0, there were too many pairs, and each class has only this many nearest others

    @classmethod
    def idbs(
        cls, classes: Classes, threshold: float = IDBS_THRESHOLD, pmi_floor: float = 0.0, top: int = 0
    ) -> "Similarity":
        """However many keywords are alike, each keeps at least its `top` nearest."""
        vectors, within = pmi_vectors(classes, pmi_floor)
        room = most_pairs(len(classes))
        with suppress(TooManyPairs):
            pairs = list(similar_pairs(vectors, len(vectors), threshold, most=room))
            return cls.of_pairs(both_ways(pairs, within, threshold), within, threshold)
        most = max(top, int(np.clip(SPARE_PAIRS // 2 // len(classes), FEWEST_NEAREST, _MOST_NEAREST)))
        by_first_keyword = np.argsort(classes.members.items[classes.members.starts[:-1]])
        found, exact = nearest(vectors, within, threshold, by_first_keyword, most)
        note(
            f"Over {room:,} pairs of keywords are similar at {threshold}, as when all ads share a keyword. So each "
            f"keeps only {f'its {most:,} nearest' if exact else f'{most:,} near ones, and may miss a nearer'}."
        )
        return replace(cls.of_pairs(found, within, threshold), most=most)

    @classmethod
    def of_pairs(cls, found: Matrix, within: Array, threshold: float) -> "Similarity":
        return cls(found, np.where(within >= threshold - SLACK, within, np.float32(0)))

    @classmethod
    def first_order(cls, classes: Classes) -> "Similarity":
        return cls(first_order_cosines(classes, FIRST_ORDER_THRESHOLD), (classes.sets.sizes() > 0).astype(np.float32))

    def best(self, classes: Classes, seeds: Lists, top: int) -> tuple[Matrix, Array]:
        """At least the `top` best keywords for each row of `seeds`, in order, and whether the row may have more.

        A seed is scored by the others, not by itself. Each row of `seeds` is ascending.
        """
        query = Lists(seeds.starts, classes.of_keyword[seeds.items])
        sums = sparse_product(query, np.ones(len(query.items)), self.neighbours, len(classes))
        tops = top + seeds.sizes()  # its seeds are likely to be among an ad's best
        found = top_members(Matrix(sums.starts, sums.items, sums.sums[:, 0]), classes.members, tops)
        cut, row = found.sizes() == tops, found.rows()
        least = np.where(cut, np.append(found.values, 0)[found.starts[1:] - 1], 0)[row]
        is_seed = find(pack(seeds.rows(), seeds.items), pack(row, found.items)) >= 0
        found.values[is_seed] -= self.within[classes.of_keyword[found.items[is_seed]]]
        # A seed that falls off the end of a list that was cut may belong behind keywords that are not on it.
        return top_items(found.keep((found.values > 1e-3) & (found.values >= least)), tops), cut

    def support(self, classes: Classes, seeds: Lists, found: Lists) -> tuple[Array, Array]:
        """For each item of `found`, the two seeds of its row that are most similar to it, and how many are similar."""
        keys, totals = np.zeros((len(found.items), 2), np.int64), np.zeros(len(found.items), np.int32)
        head, chain = scratch.zeros(len(classes)).view(np.uint32), np.zeros(len(found.items) + 1, np.uint32)
        seed_class, found_class = (classes.of_keyword.take(lists.items).view(np.uint32) for lists in (seeds, found))
        _support(
            *seeds.unsigned(), seed_class, *found.unsigned(), found_class, *self.neighbours.unsigned(),
            self.neighbours.values, head, chain, keys, totals,
        )  # fmt: skip
        return np.where(keys > 0, _LAST - (keys & _LAST), -1), totals


@kernel
def _support(
    seed_starts: Array, seeds: Array, seed_class: Array, found_starts: Array, found: Array, found_class: Array,
    starts: Array, near: Array, cosines: Array, head: Array, chain: Array, keys: Array, totals: Array,
) -> None:  # fmt: skip
    """A key orders seeds by rounded cosine and then by id. `head` and `chain` list an ad's items by class, from 1."""
    for row in range(len(seed_starts) - 1):
        for i in range(found_starts[row], found_starts[row + 1]):
            chain[i + 1], head[found_class[i]] = head[found_class[i]], i + 1
        for k in range(seed_starts[row], seed_starts[row + 1]):
            seed = seeds[k]
            for j in range(starts[seed_class[k]], starts[seed_class[k] + 1]):
                link = head[near[j]]
                while link:
                    at, link = np.uint32(link - 1), chain[link]
                    if found[at] != seed:
                        key = (np.int64(cosines[j] * 10.0**DIGITS + 0.5) << 31) + _LAST - seed
                        keys[at, 0], keys[at, 1] = max(keys[at, 0], key), max(keys[at, 1], min(keys[at, 0], key))
                        totals[at] += 1
        for i in range(found_starts[row], found_starts[row + 1]):
            head[found_class[i]] = 0


def interlace(first: Lists, second: Lists, top: int) -> Array:
    """`combined`: take from each list in turn, without repeats. Returns places in the two lists' items, end to end."""
    row = np.concatenate([first.rows(), second.rows()])
    order = np.argsort(pack(row, np.concatenate([2 * first.places(), 2 * second.places() + 1])))
    _, fresh = np.unique(pack(row, np.concatenate([first.items, second.items]))[order], return_index=True)
    order = order[np.sort(fresh)]
    chosen: Array = order[np.arange(len(order)) - row[order].searchsorted(row[order]) < top]
    return chosen
