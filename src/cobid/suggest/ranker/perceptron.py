"""The ranker's model: one hidden ReLU layer, from a candidate's features to the log-odds that the ad should have it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cobid.core.arrays import Array, offsets, ranges
from cobid.core.parts import Part
from cobid.core.threads import spans
from cobid.suggest.ranker.features import FEATURES, columns_of

UNITS = 32
CENTRE = 0.3  # taken from every feature, so that inputs lie around 0
_BATCH = 32  # ads to a step of Adam
_BLOCK = 192  # rows to a matrix product: BLAS keeps one this small on the calling thread
_IN_CACHE = 8 * _BLOCK

Layers = tuple[Array, Array, Array, Array]  # a Perceptron's four arrays, in the order of its fields


@dataclass(frozen=True)
class Examples:
    """Candidates to learn from, by ad: ad i has rows `starts[i]:starts[i + 1]`."""

    starts: Array
    features: Array
    labels: Array  # 1 for a keyword that was hidden from the ad, else 0


@dataclass(frozen=True)
class Perceptron(Part):
    """logit = relu((x − CENTRE) · weights + biases) · output_weights + output_bias, with x the features in `inputs`."""

    inputs: list[str]
    weights: Array  # inputs × UNITS
    biases: Array
    output_weights: Array
    output_bias: Array  # of length 1

    @classmethod
    def blank(cls, inputs: Sequence[str], seed: int = 0) -> "Perceptron":
        *weights, biases, output = np.random.default_rng(seed).normal(0, 0.25, (len(inputs) + 2, UNITS)).astype("f4")
        return cls(list(inputs), np.array(weights), biases, output, np.array([-4], np.float32))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Perceptron":
        """`weights` maps each input's name to its row; the other keys are the fields of the same names."""
        rest = {name: np.array(values, np.float32) for name, values in stored.items() if name != "weights"}
        return cls(list(stored["weights"]), np.array(list(stored["weights"].values()), np.float32), **rest)

    def to_json(self) -> dict[str, Any]:
        weights, biases, output, bias = (layer.astype(float).round(3).tolist() for layer in self.layers)
        named = dict(zip(self.inputs, weights, strict=True))
        return {"weights": named, "biases": biases, "output_weights": output, "output_bias": bias}

    @property
    def layers(self) -> Layers:
        return self.weights, self.biases, self.output_weights, self.output_bias

    @cached_property
    def _pass(self) -> "_Pass":
        """It has a row of weights for each of FEATURES.

        BLAS adds in an order that depends on a row's place. In float64, that does not show in a float32 logit.
        """
        weights = np.zeros((len(FEATURES), UNITS))
        weights[columns_of(self.inputs)] = self.weights
        return _Pass(weights, *(layer.astype(float) for layer in self.layers[1:]))

    def logits(self, features: Array) -> Array:
        if features.shape[1] != len(FEATURES):
            raise ValueError(f"There are {len(FEATURES)} features, and the matrix has {features.shape[1]} columns.")
        logits = np.empty(len(features), np.float32)
        for first in range(0, len(features), _IN_CACHE):
            logits[first : first + _IN_CACHE] = self._pass(features[first : first + _IN_CACHE])[1]
        return logits

    def without(self, names: Sequence[str]) -> "Perceptron":
        """The same network with these features held at 0."""
        gone = np.isin(self.inputs, names)
        biases = self.biases - np.float32(CENTRE) * self.weights[gone].sum(axis=0)
        inputs = [name for name in self.inputs if name not in names]
        return replace(self, inputs=inputs, weights=self.weights[~gone], biases=biases)

    def trained(self, examples: Examples, steps: int, rate: float, penalty: float) -> "Perceptron":
        """A copy after Adam over `steps` ads, with an L2 `penalty` on the distance from the present weights.

        The rate warms up over 200 ads and then falls to 0.
        """
        sizes, rng = np.diff(examples.starts), np.random.default_rng(0)
        order = np.concatenate([rng.permutation(len(sizes)) for _ in range(steps // len(sizes) + 1)])[:steps]
        features = examples.features.take(columns_of(self.inputs), axis=1)
        start = _flat(self.layers)
        flat, mean, variance = start.copy(), np.zeros_like(start), np.zeros_like(start)
        for first, last in spans(steps, _BATCH):
            ads = order[first:last]
            rows = ranges(examples.starts[ads], sizes[ads])
            batch = Examples(offsets(sizes[ads]), features.take(rows, axis=0), examples.labels[rows])
            slope = _flat(gradient(_as_layers(flat), batch)) / _BATCH + penalty * (flat - start)
            mean += 0.2 * (slope - mean)
            variance += max(0.02, _BATCH / last) * (slope * slope - variance)
            flat -= rate * min(last / 200, 1) * (1 - first / steps) * mean / (np.sqrt(variance) + 1e-6)
        return Perceptron(self.inputs, *_as_layers(flat))


def gradient(layers: Layers, examples: Examples) -> Layers:
    """Of the summed loss of the ads, by backpropagation. With logits z and labels y, an ad's loss is

        (½ Σ log_loss(σ(z_i), y_i) − Σ y_i · log softmax(z)_i) / max(Σ y_i, 1).

    Log loss calibrates the scores, softmax orders the ad's candidates, and the divisor makes each ad count the same.
    """
    labels, firsts, sizes = examples.labels, examples.starts[:-1], np.diff(examples.starts)
    forward = _Pass(*layers)
    lowered, logits = forward(examples.features)
    odds = np.exp(logits.clip(-40, 30))
    positives, total = (np.add.reduceat(values, firsts).repeat(sizes) for values in (labels, odds))
    slope = ((odds / (1 + odds) - labels) / 2 + positives * odds / total - labels) / np.maximum(positives, 1)
    rows = np.flatnonzero(np.abs(slope) >= 1e-4)  # a plain miss adds next to nothing, so its work is saved
    slope, inputs = slope[rows], examples.features.take(rows, axis=0) - CENTRE
    hidden = lowered.take(rows, axis=0) + forward.biases
    back = (hidden > 0) * slope[:, None]
    d_weights = (_blocks(inputs).mT @ _blocks(back)).sum(axis=0) * layers[2]
    return d_weights, np.einsum("ij->j", back) * layers[2], np.einsum("ij,i", hidden, slope), slope.sum(keepdims=True)


class _Pass:
    """The forward pass. It adds no biases to the hidden layer, since relu(h + b) = max(h, −b) + b."""

    def __init__(self, weights: Array, biases: Array, output_weights: Array, output_bias: Array) -> None:
        self.biases = biases - CENTRE * weights.sum(axis=0)
        self._weights, self._floor = weights, np.tile(-self.biases, (_BLOCK, 1))
        self._output_weights, self._output_bias = output_weights, output_bias + self.biases @ output_weights

    def __call__(self, features: Array) -> tuple[Array, Array]:
        """Each row's hidden layer less `biases`, and its logit."""
        sums = _blocks(features.astype(self._weights.dtype, copy=False)) @ self._weights
        logits = np.maximum(sums, self._floor[: sums.shape[1]], out=sums) @ self._output_weights + self._output_bias
        return sums.reshape(-1, UNITS)[: len(features)], logits.ravel()[: len(features)]


def _blocks(rows: Array) -> Array:
    """The rows as matrices of at most _BLOCK each. Zeros fill the last of several."""
    if len(rows) <= _BLOCK:
        return rows[None]
    if spare := -len(rows) % _BLOCK:
        rows = np.concatenate([rows, np.zeros((spare, rows.shape[1]), rows.dtype)])
    return rows.reshape(-1, _BLOCK, rows.shape[1])


def _flat(layers: Layers) -> Array:
    """The one vector in which Adam keeps all the parameters."""
    return np.concatenate(layers, axis=None)


def _as_layers(flat: Array) -> Layers:
    end = len(flat) - 2 * UNITS - 1
    return flat[:end].reshape(-1, UNITS), flat[end : end + UNITS], flat[end + UNITS : -1], flat[-1:]
