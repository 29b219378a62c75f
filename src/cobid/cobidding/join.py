"""The exact all-pairs join: every two rows whose dot product reaches a threshold.

It uses prefix filtering (Bayardo et al. 2007). Common features make long inverted lists, so each row leaves its
commonest features, its *prefix*, out of the index, as long as their norm stays under a bound λ with λ² < threshold.
Two rows that share only prefix features then cannot reach the threshold, and are never compared.

Features are grouped into levels by how common they are. Rows are indexed in order of the level at which their prefix
ends, and a row x looks up only the rows y before it. So the part of x·y that the index misses lies in both prefixes,
and is at most |x prefix|·|y prefix|. It is computed only for pairs that could still reach the threshold.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from cobid.core import scratch
from cobid.core.arrays import Array, Matrix, offsets
from cobid.core.jit import kernel
from cobid.core.progress import task
from cobid.core.threads import balanced_spans, thread_count, thread_map

_MOST_SHARES = 8  # in building the inverted index, each of which needs a count for every feature
_FEW_PRODUCTS = 5_000_000  # SciPy does these in a moment, and a first run is spared compiling the join
_LEVELS = 128
_PREFIX_SHARE = 0.4  # λ² as a share of the threshold: more shortens the index, and leaves more pairs to finish
SLACK = 1e-6  # float32 sums land on either side of a cosine that is exactly the threshold

Pairs = tuple[Array, Array, Array]


class TooManyPairs(Exception):
    """The join's result would be past its limit."""


def similar_pairs(
    vectors: Matrix, width: int, threshold: float, side: Array | None = None, most: float = np.inf
) -> Iterator[Pairs]:
    """Yield blocks of (row, other row, dot product), each pair once. Entries of `vectors` are reordered in place.

    Values are positive, norms at most 1, and features under `width`. With `side`, a 0 or 1 for each row, only pairs
    of rows on different sides are found. Over `most` pairs raise TooManyPairs.
    """
    starts, features, values = vectors.starts, vectors.items, vectors.values
    rows = len(vectors)
    counts: list[int] = []

    def count(pairs: int) -> None:
        counts.append(pairs)
        if sum(counts) > most:
            raise TooManyPairs

    # Rows that one feature dominates are all similar to each other. Counting them stops most huge joins at once.
    dominated = _tally(features[values > np.sqrt(max(threshold, 0.5))], width)
    if side is None and dominated @ (dominated - 1) // 2 > most:
        raise TooManyPairs
    frequency = _tally(features, width)
    if side is None and frequency @ frequency <= _FEW_PRODUCTS:
        pairs = _all_products(vectors, width, threshold)
        count(len(pairs[0]))
        yield pairs
        return
    level = np.clip(_LEVELS - 1 - 4 * np.log2(frequency + 1), 0, None).astype(np.uint8)
    prefix_end, prefix_level, prefix_norm = np.empty(rows, np.int64), np.empty(rows, np.uint8), np.empty(rows, "f4")
    prefixes = prefix_end, prefix_level, prefix_norm
    pieces = balanced_spans(vectors.sizes(), 50_000)
    bound = _PREFIX_SHARE * threshold

    def split(span: tuple[int, int]) -> None:
        _split(*span, starts, features, values, level, bound, *prefixes, np.zeros(_LEVELS, np.float32))

    list(thread_map(split, pieces))

    # Each side has its own list for a feature, and a row looks up the lists of the other side.
    writes = np.zeros(rows, np.int64) if side is None else side.astype(np.int64) * width
    reads = writes if side is None else width - writes
    lists = width if side is None else 2 * width
    index = _inverted_index(vectors, prefix_end, np.argsort(prefix_level, kind="stable"), writes, reads, lists)

    def block(span: tuple[int, int]) -> Pairs:
        first, last = span
        sums, dense = scratch.zeros(rows).view(np.float32), scratch.zeros(width, 1).view(np.float32)
        found: list[list[Array]] = []
        room = 4 * int(starts[last] - starts[first]) + rows
        touched, partial = np.empty(rows + 1, np.uint32), np.empty(rows + 1, np.float32)
        while first < last or not found:
            pairs = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.float32)
            first, size = _probe(
                first, last, starts, features, values, prefix_end, prefix_norm, reads, *index,
                threshold - SLACK, sums, dense, touched, partial, *pairs,
            )  # fmt: skip
            found.append([column[:size] for column in pairs])
            count(size)
        row, other, dot = (np.concatenate(column) for column in zip(*found, strict=True))
        return row, other, dot

    with task("Finding similar keywords", len(pieces)) as advance:
        for pairs in thread_map(block, pieces):
            advance(1)
            yield pairs


def _inverted_index(
    vectors: Matrix, prefix_end: Array, order: Array, writes: Array, reads: Array, lists: int
) -> tuple[Array, Array, Array, Array]:
    """A counting sort of the entries past each prefix, with a thread for each share of the rows in `order`.

    Returns the arrays that `_index` fills.
    """
    starts, features = vectors.starts, vectors.items
    shares = np.array_split(order, min(thread_count(), _MOST_SHARES))
    counts = np.zeros((len(shares) + 1, lists), np.int32)

    def count(share: int) -> None:
        _count_entries(starts, features, prefix_end, shares[share], writes, counts[share + 1])

    list(thread_map(count, range(len(shares))))
    for before, after in pairwise(counts):
        after += before
    list_starts = offsets(counts[-1])
    indexed = list_starts[-1]
    index = list_starts, np.empty(indexed, np.uint32), np.empty(indexed, np.float32), np.empty(len(features), np.int32)

    def fill(share: int) -> None:
        _index(starts, features, vectors.values, prefix_end, shares[share], writes, reads, counts[share], *index)

    list(thread_map(fill, range(len(shares))))
    return index


def _all_products(vectors: Matrix, width: int, threshold: float) -> Pairs:
    from scipy.sparse import csr_array

    matrix = csr_array((vectors.values, vectors.items, vectors.starts), (len(vectors), width))
    dots = matrix @ matrix.T
    near = np.flatnonzero(dots.data >= threshold - SLACK)
    row, other = dots.indptr.searchsorted(near, "right").astype(np.int32) - 1, dots.indices[near].astype(np.int32)
    once = row > other
    return row[once], other[once], np.minimum(dots.data[near[once]], 1)


def both_ways(blocks: list[Pairs], within: Array, threshold: float) -> Matrix:
    """The symmetric matrix of pairs that were each found once. Empties `blocks` as it goes, to save memory."""
    own = np.flatnonzero(within >= threshold - SLACK).astype(np.int32)
    sizes = np.zeros(len(within), np.int64)
    sizes[own] = 1
    for row, other, _ in blocks:
        _add_counts(row, sizes)
        _add_counts(other, sizes)
    starts = offsets(sizes)
    free, items, values = starts[:-1].copy(), np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    _place(own, own, within[own], free, items, values)
    while blocks:
        row, other, dot = blocks.pop()
        _place(row, other, dot, free, items, values)
        _place(other, row, dot, free, items, values)
    return Matrix(starts, items, values)


def _tally(ids: Array, width: int) -> Array:
    counts = np.zeros(width, np.int64)
    _add_counts(ids, counts)  # np.bincount would first copy the ids to int64
    return counts


@kernel
def _add_counts(ids: Array, counts: Array) -> None:
    for one in ids:
        counts[np.uint32(one)] += 1


@kernel
def _place(rows: Array, others: Array, dots: Array, free: Array, items: Array, values: Array) -> None:
    for k in range(len(rows)):
        row = np.uint32(rows[k])
        at = np.uint64(free[row])
        items[at], values[at] = others[k], dots[k]
        free[row] += 1


@kernel
def _split(
    first: int,
    last: int,
    starts: Array,
    features: Array,
    values: Array,
    level: Array,
    bound: float,
    prefix_end: Array,
    prefix_level: Array,
    prefix_norm: Array,
    mass: Array,
) -> None:
    """Move each row's prefix to its front."""
    for row in range(first, last):
        low, high = _LEVELS, 0
        for k in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            at = level[np.uint32(features[k])]
            mass[at] += values[k] * values[k]
            low, high = min(low, at), max(high, at)
        cut, square = low, 0.0
        while cut <= high and square + mass[cut] <= bound:
            square += mass[cut]
            cut += 1
        for at in range(low, high + 1):
            mass[at] = 0
        end = np.uint64(starts[row])
        for k in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            feature, value = features[k], values[k]
            features[k], values[k] = features[end], values[end]
            features[end], values[end] = feature, value
            end += np.uint64(level[np.uint32(feature)] < cut)
        prefix_end[row], prefix_level[row], prefix_norm[row] = end, cut, np.sqrt(square)


@kernel
def _count_entries(
    starts: Array, features: Array, prefix_end: Array, rows: Array, writes: Array, counts: Array
) -> None:
    for row in rows:
        for k in range(np.uint64(prefix_end[row]), np.uint64(starts[row + 1])):
            counts[np.uint64(features[k] + writes[row])] += 1


@kernel
def _index(
    starts: Array,
    features: Array,
    values: Array,
    prefix_end: Array,
    order: Array,
    writes: Array,
    reads: Array,
    filled: Array,
    list_starts: Array,
    postings: Array,
    weights: Array,
    earlier: Array,
) -> None:
    """Fill in the inverted index, and for each entry of each row how much of its list belongs to earlier rows.

    `filled` begins as how much of each list belongs to the rows before these.
    """
    for row in order:
        for k in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            earlier[k] = filled[np.uint64(features[k] + reads[row])]
        for k in range(np.uint64(prefix_end[row]), np.uint64(starts[row + 1])):
            mine = np.uint64(features[k] + writes[row])
            place = np.uint64(list_starts[mine] + filled[mine])
            postings[place], weights[place] = row, values[k]
            filled[mine] += 1


@kernel
def _probe(
    first: int,
    last: int,
    starts: Array,
    features: Array,
    values: Array,
    prefix_end: Array,
    prefix_norm: Array,
    reads: Array,
    list_starts: Array,
    postings: Array,
    weights: Array,
    earlier: Array,
    threshold: float,
    sums: Array,
    dense: Array,
    touched: Array,
    partial: Array,
    found_row: Array,
    found_other: Array,
    found_dot: Array,
) -> tuple[int, int]:
    """Find pairs from row `first` on, until `last` or until room might run out. Returns the next row, and how many."""
    rows, room = len(prefix_end), len(found_row)
    one, found = np.uint64(1), 0
    for row in range(first, last):
        if found + rows > room:
            return row, found
        begin, end = np.uint64(starts[row]), np.uint64(starts[row + 1])
        work = 0
        for k in range(begin, end):
            work += earlier[k]
        scan_all = work > 2 * rows  # then noting which rows were touched costs more than looking at all
        count = np.uint64(0)
        for k in range(begin, end):
            value, start = values[k], np.uint64(list_starts[np.uint64(features[k] + reads[row])])
            if scan_all:
                for j in range(start, start + np.uint64(earlier[k])):
                    sums[postings[j]] += value * weights[j]
            else:
                for j in range(start, start + np.uint64(earlier[k])):
                    other = postings[j]
                    before = sums[other]
                    touched[count] = other
                    count += np.uint64(before == 0)
                    sums[other] = before + value * weights[j]

        norm = prefix_norm[row]
        least = np.float32(threshold - norm * np.sqrt(_PREFIX_SHARE * (threshold + SLACK)) - SLACK)
        survivors = np.uint64(0)
        for j in range(np.uint64(rows) if scan_all else count):
            other = np.uint32(j) if scan_all else touched[j]
            touched[survivors], partial[survivors] = other, sums[other]
            survivors += np.uint64(sums[other] > max(least, np.float32(0)))
            sums[other] = 0

        for k in range(begin, np.uint64(prefix_end[row])):
            dense[np.uint32(features[k])] = values[k]
        for j in range(survivors):
            other, dot = touched[j], partial[j]
            if dot + norm * prefix_norm[other] + SLACK >= threshold:
                for k in range(np.uint64(starts[other]), np.uint64(prefix_end[other])):
                    dot += dense[np.uint32(features[k])] * values[k]
                found_row[found], found_other[found], found_dot[found] = row, other, min(dot, np.float32(one))
                found += dot >= threshold
        for k in range(begin, np.uint64(prefix_end[row])):
            dense[np.uint32(features[k])] = 0
    return last, found
