"""Top-k selection in each row, and sparse products cut to their top k. Ties break by rounded score, then by id."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cobid.core import scratch
from cobid.core.arrays import Array, Lists, Matrix
from cobid.core.jit import kernel
from cobid.core.threads import balanced_spans, thread_map

DIGITS = 5
_SCALE = 10.0**DIGITS
_LOW = (1 << 31) - 1
_NO_VALUES = np.empty(0, np.float32)
_NO_IDS = np.empty(0, np.int32)


def top_members(scores: Matrix, members: Lists | None, top: int | Array) -> Matrix:
    """Scores of classes as the `top` best keywords of each row, best first, with rounded scores.

    `top` may differ from row to row. Without `members`, each class is its own one member.
    """
    firsts, keywords = (np.empty(0, np.int64), _NO_IDS) if members is None else (members.starts, members.items)
    tops = np.full(len(scores), top, np.int64)

    def block(span: tuple[int, int]) -> tuple[Array, Array, Array]:
        starts = scores.starts[span[0] : span[1] + 1]
        sizes, classes = starts[1:] - starts[:-1], scores.items[starts[0] : starts[-1]]
        if members is not None:
            sizes = Lists(starts - starts[0], classes).row_sums(members.extents(classes)[1])
        sizes = np.minimum(sizes, tops[span[0] : span[1]])
        items, bits = np.empty((2, sizes.sum()), np.int32)
        keys = np.empty(2 * sizes.max(initial=0) + 64, np.int64)
        _top_members(starts, scores.items, scores.values, firsts, keywords, sizes, keys, items, bits)
        return sizes, items, bits.view(np.float32)

    return Matrix.stack(thread_map(block, balanced_spans(scores.sizes(), 100_000)))


def top_items(scores: Matrix, top: int | Array) -> Matrix:
    """The `top` best items of each row, best first, with rounded scores."""
    return top_members(scores, None, top)


@dataclass(frozen=True)
class Product(Lists):
    """The entries that `sparse_product` kept for each query row."""

    sums: Array  # items × channels
    peaks: Array  # `peak` and `peak_from`, packed

    @property
    def peak(self) -> Array:
        """The largest single term of channel 0's sum."""
        return (self.peaks >> 31).astype(np.int32).view(np.float32)

    @property
    def peak_from(self) -> Array:
        """The position, in the query's items, that gave `peak`; -1 if nothing did."""
        return np.where(self.peaks > _LOW, _LOW - (self.peaks & _LOW), -1)


def sparse_product(
    query: Lists,
    weights: Array,
    matrix: Lists,
    width: int,
    *,
    depth: int | Array = _LOW,
    wanted: Lists | None = None,
    without: Lists | None = None,
    limits: Array | None = None,
    priority: Array = _NO_VALUES,
) -> Product:
    """`query` × `matrix`, cut to each row's `depth` best items: say, ads' keywords × keywords' neighbours.

    Each column of `weights` is a *channel*, a set of values for the query's items, so one pass gives several products.
    `matrix` is 0/1 unless it is a Matrix. A row starts with its `wanted` items, in the order given, and -1 gets
    zeros. The best others follow, by channel 0 times their `priority`; a priority of 0 leaves an item out, and so
    does being in the row of `without`. `limits` caps how many entries of its matrix row each query item uses.
    """
    weights = np.ascontiguousarray(weights[None] if weights.ndim == 1 else weights.T, np.float32)
    begins, sizes = matrix.extents(query.items)
    if limits is not None:
        sizes = np.minimum(sizes, limits)
    nothing = np.zeros(len(query) + 1, np.uint64), _NO_IDS.view(np.uint32)
    wanted_starts, wanted_ids = nothing if wanted is None else wanted.unsigned()
    without_starts, without_ids = nothing if without is None else without.unsigned()
    entries = np.minimum(query.row_sums(sizes), width)
    depths = np.minimum(entries, depth)
    room = int(depths.sum()) + len(wanted_ids)
    slots = int((entries if wanted is None else entries + wanted.sizes()).max(initial=0)) + 2
    values = matrix.values if isinstance(matrix, Matrix) else _NO_VALUES
    ends, items = np.zeros(len(query) + 1, np.int64), np.empty(room, np.int32)
    sums = np.empty((len(weights), room), np.float32)
    peaks, places = np.empty(room, np.int64), np.empty(sizes.max(initial=0), np.uint32)
    _sparse_product(
        query.unsigned()[0], begins.view(np.uint64), sizes.astype(np.uint64), weights, matrix.unsigned()[1], values,
        wanted_starts, wanted_ids.view(np.int32), without_starts, without_ids, priority, depths,
        scratch.zeros(width + 1).view(np.uint32), places, np.empty(slots, np.int32), np.zeros((len(weights), slots)),
        np.zeros(slots, np.int64), np.empty(slots, np.int64), ends, items, sums, peaks,
    )  # fmt: skip
    return Product(ends, items[: ends[-1]], sums[:, : ends[-1]].T, peaks[: ends[-1]])


@kernel
def _select(keys: Array, count: Any, top: int) -> None:
    """Move the `top` largest of `count` distinct keys to the front (quickselect, without branches)."""
    low, high = 0, count
    while low < top < high:
        a, b, c = keys[low], keys[(low + high) >> 1], keys[high - 1]
        pivot = a if (a < b) != (a < c) else b if (b < a) != (b < c) else c  # their median
        end = low
        for k in range(low, high):
            key = keys[np.uint64(k)]
            keys[np.uint64(k)] = keys[np.uint64(end)]
            keys[np.uint64(end)] = key
            end += key > pivot
        if end == low:  # the pivot is the largest, so set it aside
            for k in range(low, high):
                if keys[k] == pivot:
                    keys[k], keys[low] = keys[low], pivot
            end += 1
        if end > top:
            high = end
        else:
            low = end


@kernel
def _top_members(
    starts: Array, classes: Array, scores: Array, member_starts: Array, members: Array, sizes: Array, keys: Array,
    items: Array, values: Array,
) -> None:  # fmt: skip
    plain, n = len(member_starts) == 0, 0
    for row in range(len(sizes)):
        count, bar, size = np.int64(0), -1, sizes[row]
        for k in range(starts[row], starts[row + 1]):
            rounded = np.float32(np.int64(scores[k] * _SCALE + 0.5) / _SCALE)
            high = np.int64(rounded.view(np.int32)) << 31  # positive floats order as their bits do
            if high + _LOW < bar:
                continue
            for j in range(0 if plain else member_starts[classes[k]], 1 if plain else member_starts[classes[k] + 1]):
                key = high + _LOW - (classes[k] if plain else members[j])
                if key < bar:
                    break
                keys[count] = key
                count += 1
                if count == 2 * size + 64:
                    _select(keys, count, size)
                    count, bar = size, keys[0]
                    for i in range(size):
                        bar = min(bar, keys[i])
        _select(keys, count, size)
        # Cut into runs that are in order among themselves; in a short run, counting larger keys beats sorting.
        for first in range(0, size, 128):
            run = keys[first:size]
            length = min(128, size - first)
            _select(run, size - first, length)
            for i in range(length):
                key, place = run[i], n + first
                for j in range(length):
                    place += run[j] > key
                items[place], values[place] = _LOW - (key & _LOW), key >> 31
        n += size


@kernel
def _sparse_product(
    starts: Array,
    begins: Array,
    sizes: Array,
    weights: Array,
    items: Array,
    values: Array,
    wanted_starts: Array,
    wanted: Array,
    without_starts: Array,
    without: Array,
    priority: Array,
    depths: Array,
    slot: Array,
    places: Array,
    ids: Array,
    sums: Array,
    peaks: Array,
    keys: Array,
    ends: Array,
    found: Array,
    found_sums: Array,
    found_peaks: Array,
) -> None:
    """Each item that a row reaches gets a slot in `ids`, `sums` and `peaks`. Slots 0 and 1 take the unwanted.

    The inner loops have no branches, since whether an item is new cannot be predicted. The last place of `slot` is
    no item's, and takes -1.
    """
    n = 0
    for row in range(len(starts) - 1):
        count, depth = 1, depths[row]
        for k in range(without_starts[row], without_starts[row + 1]):
            slot[without[k]] = 1
        for k in range(wanted_starts[row], wanted_starts[row + 1]):
            count += 1
            ids[count], slot[wanted[k]] = wanted[k], count
        given = count - 1
        for k in range(starts[row], starts[row + 1]):
            first, size, weight, source = begins[k], sizes[k], weights[0, k], _LOW - np.int64(k)
            for j in range(size):
                item = items[first + j]
                at = slot[item]
                if depth:
                    count += at == 0
                    at = np.uint32(at + count * (at == 0))
                    slot[item], ids[at] = at, item
                places[j], term = at, np.float32(weight * values[first + j] if len(values) else weight)
                sums[0, at] += term
                peak = (np.int64(term.view(np.int32)) << 31) + source
                peaks[at] = peak if peak > peaks[at] else peaks[at]
            for channel in range(1, len(weights)):
                weight = weights[channel, k]
                for j in range(size):
                    sums[channel, places[j]] += weight * values[first + j] if len(values) else weight
        others = np.int64(0)
        for i in range(given + 2, count + 1):
            score = np.float32(sums[0, i] * priority[ids[i]] if len(priority) else sums[0, i])
            keys[others] = (np.int64(score.view(np.int32)) << 31) + _LOW - ids[i]
            others += score > 0
        _select(keys, others, depth)
        for i in range(given + (others if others < depth else depth)):
            found[n] = ids[i + 2] if i < given else _LOW - (keys[i - given] & _LOW)
            at = slot[found[n]]
            found_peaks[n] = peaks[at]
            for channel in range(len(weights)):
                found_sums[channel, n] = sums[channel, at]
            n += 1
        for k in range(without_starts[row], without_starts[row + 1]):
            slot[without[k]] = 0
        for i in range(2, count + 1):
            slot[ids[i]] = peaks[i] = 0
        for channel in range(len(weights)):
            for i in range(count + 1):
                sums[channel, i] = 0
        ends[row + 1] = n
