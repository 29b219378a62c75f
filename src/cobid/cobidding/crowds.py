"""The join where very many rows are alike, as when every ad has one keyword in common and one of its own.

The similar pairs are then too many to list, so each row keeps only its nearest. Rows that are the same are looked up
once. Where that still leaves too much work, a row is compared only with those in which its features weigh most.
"""

import numpy as np

from cobid.cobidding.join import SLACK
from cobid.cobidding.top import sparse_product
from cobid.core import scratch
from cobid.core.arrays import Array, Lists, Matrix, offsets, pack, scrambled
from cobid.core.jit import kernel
from cobid.core.progress import task
from cobid.core.threads import balanced_spans, thread_map

LEAST_WORK = 1_000_000_000  # multiplications that any join may take
WORK_PER_ENTRY = 1_000
_GRID = 1 << 20  # values that agree on this grid count as the same


def nearest(
    vectors: Matrix, within: Array, threshold: float, order: Array, most: int, *, exact: bool = False
) -> tuple[Matrix, bool]:
    """Each row's `most` nearest others from `threshold` up, and itself at `within`; and whether none can be missing.

    Ties go to the row that comes first in `order`. If the answer must be `exact`, the work has no bound.
    """
    rows = vectors.take(order)
    rounded = np.rint(rows.values * _GRID).astype(np.int64)
    signature = rows.row_sums(scrambled(scrambled(pack(rows.items, rounded).astype(np.uint64))))
    _, leaders, twin = np.unique(signature, return_index=True, return_inverse=True)
    queries = rows.take(leaders)

    # Weights are compared coarsely, so that lists which are cut keep the same rows where they can.
    heaviest = np.argsort(pack(rows.items, -np.rint(4 * rows.values).astype(np.int64)), kind="stable")
    lengths = np.bincount(rows.items, minlength=len(rows))
    by_feature = Matrix(offsets(lengths), rows.rows()[heaviest], rows.values[heaviest])
    budget = max(LEAST_WORK, WORK_PER_ENTRY * len(rows.items))
    limit = longest = int(lengths.max(initial=0))
    while not exact and limit > 2 * most and np.minimum(lengths, limit)[queries.items].sum() > budget:
        limit = limit * 3 // 4

    def block(span: tuple[int, int]) -> tuple[Array, Array, Array]:
        query = queries.take(np.arange(*span))
        limits = np.full(len(query.items), limit)
        found = sparse_product(query, query.values, by_feature, len(rows), depth=most + 1, limits=limits)
        cosines = found.sums[:, 0] if limit == longest else _dots(query, found, rows)
        near = Matrix(found.starts, order[found.items], np.minimum(cosines, 1)).keep(cosines >= threshold - SLACK)
        return near.sizes(), near.items.astype(np.int32), near.values

    pieces = balanced_spans(queries.row_sums(np.minimum(lengths, limit)[queries.items]), 5_000_000)
    with task("Finding similar keywords"):
        found = Matrix.stack(thread_map(block, pieces))
    twin = twin[np.argsort(order)]
    parts = (_of_rows(found, twin, within, threshold, span) for span in balanced_spans(found.sizes()[twin], 500_000))
    return Matrix.stack(parts), limit == longest


def _of_rows(
    found: Matrix, twin: Array, within: Array, threshold: float, span: tuple[int, int]
) -> tuple[Array, Array, Array]:
    """Each row gets the list of its twin. Its cosine with itself is no dot product, so that is put in afresh."""
    own = np.arange(*span, dtype=np.int32)
    others = found.take(twin[own])
    others = others.keep(others.items != own[others.rows()])
    itself = within[own] >= threshold - SLACK
    at, own = others.starts[:-1][itself], own[itself]
    return others.sizes() + itself, np.insert(others.items, at, own), np.insert(others.values, at, within[own])


def _dots(query: Matrix, others: Lists, rows: Matrix) -> Array:
    """The dot product of each query with each of its `others`, which are `rows`."""
    dots, dense = np.zeros(len(others.items), np.float32), scratch.zeros(len(rows)).view(np.float32)
    _add_dots(
        query.starts, query.items, query.values, others.starts, others.items, rows.starts, rows.items, rows.values,
        dense, dots,
    )  # fmt: skip
    return dots


@kernel
def _add_dots(
    query_starts: Array, query_items: Array, query_values: Array, other_starts: Array, others: Array, starts: Array,
    items: Array, values: Array, dense: Array, dots: Array,
) -> None:  # fmt: skip
    for query in range(len(query_starts) - 1):
        for k in range(query_starts[query], query_starts[query + 1]):
            dense[query_items[k]] = query_values[k]
        for j in range(other_starts[query], other_starts[query + 1]):
            for k in range(starts[others[j]], starts[others[j] + 1]):
                dots[j] += dense[items[k]] * values[k]
        for k in range(query_starts[query], query_starts[query + 1]):
            dense[query_items[k]] = 0
