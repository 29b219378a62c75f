"""The matrix arithmetic that the other modules share."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse

from cobid.core.arrays import Array, Lists, find, offsets, ranges
from cobid.core.parts import Part

Matrix: TypeAlias = "sparse.csr_array[np.float32]"


@dataclass(frozen=True)
class Weighted(Part):
    """A sparse matrix whose rows can be read without touching the rest."""

    ids: Lists
    weights: Array
    width: int

    @classmethod
    def of(cls, matrix: Matrix) -> "Weighted":
        ids = Lists(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32))
        return cls(ids, matrix.data.astype(np.float32), int(matrix.shape[1]))

    def __getitem__(self, rows: Array) -> Matrix:
        starts = self.ids.starts[rows]
        sizes = self.ids.starts[rows + 1] - starts
        places = ranges(starts, sizes)
        return sparse.csr_array((self.weights[places], self.ids.items[places], offsets(sizes)), (len(rows), self.width))


def among(values: Array, ascending: Array) -> Array:
    """`np.isin`, at a cost that hardly grows with `ascending`."""
    return find(ascending, values.astype(ascending.dtype)) >= 0


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9), np.float32)


def strongest(groups: Array, weights: Array, limit: int) -> Array:
    """Whether each weight is among the `limit` largest of its group."""
    keep = np.bincount(groups)[groups] <= limit
    keep[~keep] = ranks(groups[~keep], weights[~keep]) < limit
    return np.asarray(keep)


def ranks(groups: Array, weights: Array) -> Array:
    """The place of each weight in its group, from 0 for the largest. Ties go to the first."""
    order, places = np.lexsort((-weights, groups)), np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - offsets(np.bincount(groups))[groups[order]]
    return places


def products(left: Matrix, right: Matrix) -> Array:
    """left · rightᵀ, dense."""
    return np.asarray((left @ right.T).toarray())


def cosines(left: Array, right: Array) -> Array:
    """Of unit vectors. At these sizes BLAS spends longer waking its threads, on a busy machine ten times longer."""
    return np.asarray(np.einsum("ik,jk->ij", left, right))


def axes_of(matrix: Matrix, weights: Array, size: int) -> Array:
    """The leading right singular vectors of the weighted rows, by subspace iteration from a fixed start."""
    rows = np.flatnonzero(weights)
    matrix = sparse.csr_array(sparse.diags_array(weights[rows].astype(np.float32)) @ matrix[rows])
    size = min(size, min(matrix.shape) // 4)  # with nearly as many axes as rows, nothing would be smoothed
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], size * 3 // 2), np.float32)
    for _ in range(2):
        basis = matrix.T @ (matrix @ (matrix.T @ (matrix @ basis)))
        strength, turn = np.linalg.eigh(basis.T.astype(float) @ basis.astype(float))
        basis = basis @ (turn / np.sqrt(np.maximum(strength, 1e-12 * strength.max(initial=1)))).astype(np.float32)
    image = (matrix @ basis).astype(float)
    return np.asarray(basis @ np.linalg.eigh(image.T @ image)[1][:, ::-1][:, :size], np.float32)
