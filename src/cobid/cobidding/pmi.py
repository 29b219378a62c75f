"""Co-bid counts (how many sets hold both of two classes), and the PMI vectors made from them."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from cobid.cobidding.classes import Classes
from cobid.core import scratch
from cobid.core.arrays import Array, Lists, Matrix, offsets
from cobid.core.jit import kernel
from cobid.core.progress import task
from cobid.core.threads import balanced_spans, thread_map

T = TypeVar("T")


def pmi_vectors(classes: Classes, floor: float = 0.0) -> tuple[Matrix, Array]:
    """A vector for each class, and the cosine of two members of each. See `weigh`."""
    set_size = _row_sums(classes.in_set, classes.members.sizes())
    size, total = classes.members.sizes().astype(np.float64), _row_sums(classes.sets, set_size - 1).astype(np.float64)
    grand_total = float(size @ total)

    def block(first: int, counts: Matrix) -> tuple[Matrix, Array]:
        return weigh(counts, np.arange(first, first + len(counts)), size, total, grand_total, floor)

    blocks = _map_counts(classes, block)
    vectors = Matrix.stack((part.sizes(), part.items, part.values) for part, _ in blocks)
    return vectors, np.concatenate([within for _, within in blocks])


def weigh(
    counts: Matrix, row_class: Array, size: Array, total: Array, grand_total: float, floor: float = 0.0
) -> tuple[Matrix, Array]:
    """Turn rows of co-bid counts c into vectors whose dot products are the cosines of keywords' PMI rows.

    pmi[b,f] = log(c[b,f]·N / (s[b]·s[f])) where that is over `floor`, with s = `total` and N = `grand_total`. A class
    of m keywords stands for m equal features, so its entry is scaled by √m. A keyword is no feature of itself, so the
    entry of its own class is scaled by (m − 1)/√m: against another class's √m, that counts the m − 1 others.
    """
    ends, within = np.zeros(len(counts) + 1, np.int64), np.zeros(len(counts), np.float32)
    features, values = np.empty(len(counts.items), np.int32), np.empty(len(counts.items), np.float32)
    _weigh(
        counts.starts, counts.items, counts.values, row_class, size, total, grand_total, float(np.exp(floor)),
        ends, features, values, within,
    )  # fmt: skip
    return Matrix(ends, features[: ends[-1]], values[: ends[-1]]), within


def first_order_cosines(classes: Classes, threshold: float) -> Matrix:
    """Cosines of the classes' 0/1 vectors of sets, c[a,b] / √(n[a]·n[b]), from `threshold` up."""
    root = np.sqrt(classes.sets.sizes())

    def block(first: int, counts: Matrix) -> tuple[Array, Array, Array]:
        cosine = counts.values / (root[first + counts.rows()] * root[counts.items])
        near = cosine >= threshold - 1e-9
        return np.diff(offsets(near)[counts.starts]), counts.items[near], cosine[near].astype(np.float32)

    return Matrix.stack(_map_counts(classes, block))


def count_cobids(sets: Lists, in_set: Lists, width: int, room: int) -> Matrix:
    """For each row of `sets`, how many of those sets hold each of `width` classes. `room` bounds the entries."""
    ends, items, counts = np.zeros(len(sets) + 1, np.int64), np.empty(room + 1, np.int32), np.empty(room, np.float32)
    _count(sets.starts, sets.items, in_set.starts, in_set.items, scratch.zeros(width), ends, items, counts)
    return Matrix(ends, items[: ends[-1]], counts[: ends[-1]])


def _map_counts(classes: Classes, work: Callable[[int, Matrix], T]) -> list[T]:
    cost = _row_sums(classes.sets, classes.in_set.sizes())

    def block(span: tuple[int, int]) -> T:
        first, last = span
        room = int(np.minimum(cost[first:last], len(classes)).sum())
        rows = Lists(classes.sets.starts[first : last + 1], classes.sets.items)
        return work(first, count_cobids(rows, classes.in_set, len(classes), room))

    pieces, results = balanced_spans(cost, 250_000), []
    with task("Counting co-bids", len(pieces)) as advance:
        for result in thread_map(block, pieces):
            results.append(result)
            advance(1)
    return results


def _row_sums(lists: Lists, weights: Array) -> Array:
    return lists.row_sums(weights.take(lists.items))


@kernel
def _count(
    starts: Array,
    sets: Array,
    set_starts: Array,
    classes: Array,
    tally: Array,
    ends: Array,
    items: Array,
    counts: Array,
) -> None:
    n = 0
    for row in range(len(starts) - 1):
        for k in range(starts[row], starts[row + 1]):
            for j in range(set_starts[sets[k]], set_starts[sets[k] + 1]):
                other = np.uint32(classes[np.uint64(j)])
                items[np.uint64(n)] = other
                n += tally[other] == 0
                tally[other] += 1
        for j in range(ends[row], n):
            counts[j] = tally[items[j]]
            tally[items[j]] = 0
        ends[row + 1] = n


@kernel
def _weigh(
    starts: Array,
    items: Array,
    counts: Array,
    row_class: Array,
    size: Array,
    total: Array,
    grand_total: float,
    least_ratio: float,
    ends: Array,
    features: Array,
    values: Array,
    within: Array,
) -> None:
    n = 0
    for row in range(len(within)):
        own, own_pmi, square = row_class[row], 0.0, 0.0
        for k in range(starts[row], starts[row + 1]):
            feature = items[k]
            seen, expected, m = counts[k] * grand_total, total[own] * total[feature], size[feature]
            others = m - (feature == own)
            if seen > expected * least_ratio and others > 0 and expected > 0:
                pmi = np.log(seen / expected)
                square += others * pmi * pmi
                if feature == own:
                    own_pmi = pmi
                features[n], values[n] = feature, pmi if m == 1 else pmi * others / np.sqrt(m)
                n += 1
        if square > 0:
            within[row] = 1 - own_pmi * own_pmi / square
            scale = 1 / np.sqrt(square)
            for k in range(ends[row], n):
                values[k] *= scale
        ends[row + 1] = n
