"""Array types and the row-compressed matrix that kernels take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cobid.core.parts import Part

Array = NDArray[Any]


def offsets(sizes: Array) -> Array:
    """Where each of several runs starts, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=starts[1:])
    return starts


def ranges(starts: Array, sizes: Array) -> Array:
    """`range(start, start + size)` for each pair, end to end."""
    ends = sizes.cumsum(dtype=np.int64)
    positions: Array = (starts - ends + sizes).repeat(sizes) + np.arange(ends[-1] if len(ends) else 0)
    return positions


@dataclass(frozen=True)
class Lists(Part):
    """Rows of int32 ids: row i is `items[starts[i]:starts[i + 1]]`."""

    starts: Array
    items: Array

    @classmethod
    def from_pairs(cls, rows: Array, items: Array, height: int) -> "Lists":
        """Each row's distinct items, ascending."""
        pairs = pack(rows, items)
        pairs.sort()
        fresh = np.ones(len(pairs), np.bool_)
        np.not_equal(pairs[1:], pairs[:-1], out=fresh[1:])
        pairs = pairs[fresh]
        return cls(offsets(np.bincount(pairs >> 32, minlength=height)), pairs.astype(np.int32))

    @staticmethod
    def from_ranges(firsts: Array, sizes: Array) -> "Lists":
        """Rows of consecutive ids."""
        return Lists(offsets(sizes), ranges(firsts, sizes).astype(np.int32))

    @staticmethod
    def from_rows(rows: Sequence[Sequence[int]]) -> "Lists":
        return Lists(offsets(np.array([len(row) for row in rows], np.int64)), np.fromiter(chain(*rows), np.int32))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> Array:
        return self.items[self.starts[row] : self.starts[row + 1]]

    def sizes(self) -> Array:
        sizes: Array = self.starts[1:] - self.starts[:-1]
        return sizes

    def unsigned(self) -> tuple[Array, Array]:
        """`starts` and `items` for a kernel. Numba checks each signed index for counting from the end."""
        return np.asarray(self.starts, np.int64).view(np.uint64), np.asarray(self.items, np.int32).view(np.uint32)

    def rows(self) -> Array:
        """The row of each item."""
        return np.arange(len(self), dtype=np.int32).repeat(self.sizes())

    def extents(self, rows: Array) -> tuple[Array, Array]:
        """Where each of these rows starts, and its size."""
        firsts = self.starts.take(rows)
        return firsts, self.starts.take(rows + 1) - firsts

    def take(self, rows: Array) -> "Lists":
        firsts, sizes = self.extents(rows)
        return Lists(offsets(sizes), self.items.take(ranges(firsts, sizes)))

    def keep(self, wanted: Array) -> "Lists":
        """Only the items where `wanted` is true."""
        return Lists(offsets(wanted)[self.starts], self.items[wanted])

    def followed_by(self, other: "Lists") -> "Lists":
        return Lists(offsets(np.append(self.sizes(), other.sizes())), np.append(self.items, other.items))

    def union(self, *others: "Lists") -> "Lists":
        every = (self, *others)
        rows, items = np.concatenate([one.rows() for one in every]), np.concatenate([one.items for one in every])
        return Lists.from_pairs(rows, items, len(self))

    def places(self) -> Array:
        """The place of each item in its row, from 0."""
        places: Array = np.arange(len(self.items)) - self.starts[:-1].repeat(self.sizes())
        return places

    def row_sums(self, values: Array) -> Array:
        """Each row's sum of `values`, which has a whole number for each item. Unsigned sums wrap around."""
        running = np.zeros(len(values) + 1, values.dtype)
        values.cumsum(dtype=values.dtype, out=running[1:])
        running = running[self.starts]
        sums: Array = running[1:] - running[:-1]
        return sums

    def transposed(self, width: int) -> "Lists":
        return Lists.from_pairs(self.items, self.rows(), width)


@dataclass(frozen=True)
class Matrix(Lists):
    """Lists with a float32 value for each item."""

    values: Array

    @classmethod
    def stack(cls, blocks: Iterable[tuple[Array, Array, Array]]) -> "Matrix":
        """One matrix from consecutive blocks of (row sizes, items, values)."""
        sizes, items, values = zip(*blocks, strict=True)
        return cls(offsets(np.concatenate(sizes)), np.concatenate(items), np.concatenate(values))

    def keep(self, wanted: Array) -> "Matrix":
        return Matrix(offsets(wanted)[self.starts], self.items[wanted], self.values[wanted])

    def take(self, rows: Array) -> "Matrix":
        firsts, sizes = self.extents(rows)
        entries = ranges(firsts, sizes)
        return Matrix(offsets(sizes), self.items.take(entries), self.values.take(entries))


def find(ordered: Array, wanted: Array) -> Array:
    """The place of each of `wanted` in the ascending array `ordered`, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    places = ordered.searchsorted(wanted)
    return np.where(ordered.take(places, mode="clip") == wanted, places, -1)


def find_few(ordered: Array, wanted: Array) -> Array:
    """`find` for packed ids of which few are there. A Bloom filter spares most of the others the search."""
    if len(wanted) < max(len(ordered), 1_000):
        return find(ordered, wanted)
    bits = (16 * len(ordered) + 1).bit_length()
    there, sought = ((ids * 0x1E3779B97F4A7C15 >> (63 - bits)) & ((1 << bits) - 1) for ids in (ordered, wanted))
    marked, places = np.zeros(1 << bits, np.bool_), np.full(len(wanted), -1)
    marked[there] = True
    likely = np.flatnonzero(marked.take(sought))
    places[likely] = find(ordered, wanted[likely])
    return places


def pack(high: Array, low: Array) -> Array:
    """Two arrays of ids as one that sorts by `high`, then `low`."""
    packed: Array = (high.astype(np.int64) << 32) + low
    return packed


def scrambled(values: Array) -> Array:
    """64-bit hashes with their bits mixed, so that sums of different ones do not agree."""
    mixed = (values ^ values >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    result: Array = mixed ^ mixed >> np.uint64(29)
    return result


@dataclass(frozen=True)
class ByPair(Part):
    """Values looked up by two ids, such as a campaign and a term."""

    keys: Array  # packed, ascending
    values: Array  # one for each key, and then the one for any other pair

    @classmethod
    def counting(cls, high: Array, low: Array) -> "ByPair":
        keys, counts = np.unique(pack(high, low), return_counts=True)
        return cls(keys, np.append(counts, 0))

    def at(self, high: Array, low: Array) -> Array:
        if not len(self.keys):
            return self.values.repeat(len(low), axis=0)
        values: Array = self.values[np.where(low < 0, -1, find(self.keys, pack(high, low)))]
        return values

    def of(self, high: int) -> tuple[Array, Array]:
        """The second ids that go with one first id, and their values."""
        first, last = self.keys.searchsorted([high << 32, (high + 1) << 32])
        return self.keys[first:last].astype(np.int32), self.values[first:last]
