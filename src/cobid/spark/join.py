"""Co-bid counts, PMI and the all-pairs join, as a block matrix product.

Classes go round-robin to *slots*. A slot's task gets the sets that its classes are in and makes their vectors, so the
work of a huge ad is shared among all slots. A *hub*, a class in too many sets for one task, is counted where its sets
are, and its slot adds up the counts. Slots are grouped into *blocks*. One task joins each pair of blocks.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import ceil, isqrt

import numpy as np
import polars as pl
from pyspark.sql import SparkSession

from cobid.cobidding.crowds import nearest
from cobid.cobidding.join import Pairs, TooManyPairs, both_ways, similar_pairs
from cobid.cobidding.pmi import count_cobids, weigh
from cobid.cobidding.similarity import FEWEST_NEAREST, most_pairs
from cobid.core.arrays import Array, Lists, Matrix, ranges
from cobid.options.similar import SimilarOptions
from cobid.spark.shuffle import Inputs, Packet, listed, renumber, split, task_count, unlisted

COST_OF_A_SLOT = 10_000_000
SLOTS_IN_A_BLOCK = 8
_LEAST_BLOCKS = 3  # with two, one task would hold the whole matrix
_HUB_SHARE = 1 / 20  # of a slot's cost
_CLASS_COLUMNS = ("id", "size", "total")


@dataclass(frozen=True)
class Plan:
    """How the work is cut. A class's cost is the summed length of its sets, which bounds that of its vector."""

    slots: int
    blocks: int
    hub_cost: float
    grand_total: float  # N, the sum of all co-bid counts

    @classmethod
    def of(cls, spark: SparkSession, cost: float, grand_total: float) -> "Plan":
        slots = task_count(spark, cost, COST_OF_A_SLOT)
        needed = task_count(spark, cost, COST_OF_A_SLOT * SLOTS_IN_A_BLOCK, busy=False)
        blocks = max(_LEAST_BLOCKS, needed, isqrt(2 * slots))
        slots = blocks * ceil(slots / blocks)
        return cls(slots, blocks, _HUB_SHARE * cost / slots, grand_total)

    @property
    def joins(self) -> int:
        return _join_of(0, self.blocks)


def scatter(plan: Plan, rows: pl.DataFrame) -> Iterator[Packet]:
    """Send each slot what it needs of whole sets: rows of `set`, ascending, and a class's `id, size, total, cost`."""
    first = rows["set"].diff().fill_null(1).to_numpy() != 0
    numbers, ids = renumber(rows["id"].to_numpy())
    sets = Lists(np.append(np.flatnonzero(first), len(first)), numbers)
    hub, slot = rows["cost"].to_numpy() > plan.hub_cost, (rows["id"] % plan.slots).to_numpy()
    rows = rows.select(*_CLASS_COLUMNS, first=first, hub=hub)

    wanted = Lists.from_pairs(slot[~hub], sets.rows()[~hub], plan.slots)
    sizes = sets.sizes()
    for to in range(plan.slots):
        yield Packet([to], "sets of slot", rows[ranges(sets.starts[wanted[to]], sizes[wanted[to]])])

    hubs, counts = _count(sets, hub, len(ids))
    partial = _classes(rows, numbers)[counts.items].with_columns(row=ids[hubs][counts.rows()], count=counts.values)
    yield from split(partial, pl.col("row") % plan.slots, "counts of hubs")


def vectors(plan: Plan, slot: int, inputs: Inputs, options: SimilarOptions) -> pl.DataFrame:
    """The slot's classes that have a vector: `id, within, features, values`."""

    def weighed(classes: pl.DataFrame, own: Array, counts: Matrix) -> pl.DataFrame:
        size, total = (classes[name].to_numpy().astype(np.float64) for name in ("size", "total"))
        matrix, within = weigh(counts, own.astype(np.int64), size, total, plan.grand_total, options.pmi_floor)
        ids = classes["id"].to_numpy()
        features, values = listed(matrix, ids[matrix.items]), listed(matrix, matrix.values)
        table = pl.DataFrame({"id": ids[own], "within": within, "features": features, "values": values})
        return table.filter(matrix.sizes() > 0)

    parts = []
    if (rows := inputs.pop("sets of slot", None)) is not None:
        numbers, ids = renumber(rows["id"].to_numpy())
        sets = Lists(np.append(np.flatnonzero(rows["first"].to_numpy()), rows.height), numbers)
        mine = ((rows["id"] % plan.slots == slot) & ~rows["hub"]).to_numpy()
        parts.append(weighed(_classes(rows, numbers), *_count(sets, mine, len(ids))))
    if (rows := inputs.pop("counts of hubs", None)) is not None:
        rows = rows.group_by("row", *_CLASS_COLUMNS).agg(pl.col("count").cast(pl.Float64).sum()).sort("row", "id")
        numbers, _ = renumber(rows["id"].to_numpy())
        starts = np.append(0, rows["row"].rle().struct.field("len").cum_sum().to_numpy().astype(np.int64))
        counts = Matrix(starts, numbers, rows["count"].to_numpy().astype(np.float32))
        parts.append(weighed(_classes(rows, numbers), numbers[(rows["row"] == rows["id"]).to_numpy()], counts))
    return pl.concat(parts)


def to_joins(plan: Plan, slot: int, rows: pl.DataFrame) -> Packet:
    return Packet([_join_of(slot % plan.blocks, other) for other in range(plan.blocks)], "vectors", rows)


@dataclass(frozen=True)
class Blocks:
    """What a join task holds: one block, or two, of which it pairs each with the other."""

    classes: pl.DataFrame  # `within` is 0 where there are two blocks
    vectors: Matrix
    width: int
    side: Array | None

    @classmethod
    def of(cls, plan: Plan, join: int, inputs: Inputs) -> "Blocks":
        classes = inputs.pop("vectors").sort("id")
        starts, features = unlisted(classes.drop_in_place("features"))
        features, ids = renumber(features)
        matrix = Matrix(starts, features, unlisted(classes.drop_in_place("values"))[1])
        later = (isqrt(8 * join + 1) - 1) // 2
        if join == _join_of(later, later):
            return cls(classes, matrix, len(ids), None)
        side = (classes["id"] % plan.blocks == later).to_numpy()
        return cls(classes.with_columns(pl.col("within") * 0), matrix, len(ids), side)

    def pairs(self, threshold: float, most: int) -> list[Pairs]:
        """By the classes' places. Over `most` raise TooManyPairs."""
        return list(similar_pairs(self.vectors, self.width, threshold, self.side, most))

    def neighbours(self, threshold: float, top: int, first_member: Array) -> Matrix:
        """Each class's similar ones, or in a crowd those among its `top` nearest. Ties go by `first_member`."""
        within = self.classes["within"].to_numpy(writable=True)
        with suppress(TooManyPairs):
            return both_ways(self.pairs(threshold, most_pairs(len(within))), within, threshold)
        order, most = np.argsort(first_member), max(top, FEWEST_NEAREST)
        found, _ = nearest(self.vectors, within, threshold, order, most, exact=True)
        return found if self.side is None else found.keep(self.side[found.rows()] != self.side[found.items])


def _join_of(one: int, other: int) -> int:
    later = max(one, other)
    return later * (later + 1) // 2 + min(one, other)


def _count(sets: Lists, wanted: Array, width: int) -> tuple[Array, Matrix]:
    """The classes at the `wanted` entries of `sets`, and their rows of co-bid counts."""
    row, own = renumber(sets.items[wanted])
    holders = sets.rows()[wanted]
    room = int(np.minimum(np.bincount(row, sets.sizes()[holders]), width).sum())
    return own, count_cobids(Lists.from_pairs(row, holders, len(own)), sets, width, room)


def _classes(rows: pl.DataFrame, numbers: Array) -> pl.DataFrame:
    """One row for each class, in order of `numbers`."""
    where = np.empty(numbers.max() + 1, np.int64)
    where[numbers] = np.arange(len(numbers))
    return rows.select(_CLASS_COLUMNS)[where]
