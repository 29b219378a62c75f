"""Fit a `Model` to bags of rows, each positive if any of its rows is (noisy-OR multiple-instance learning)."""

import numpy as np
from scipy.special import expit

from cobid.terms.kinds.model import Model


def train(features, bag, positive, weight, *, units, penalty, members=1, steps=150, rising=False):
    """`bag` numbers each row's bag, and `positive` and `weight` are by bag. Members' log odds are averaged.

    If `rising`, no direct weight is below 0.
    """
    raw = features.to_numpy()
    mean, scale = raw.mean(0), np.maximum(raw.std(0), 0.25 if units else 0.1)
    inputs = np.ascontiguousarray((raw - mean) / scale)
    fits = [
        _descend(inputs, bag, positive, weight / weight.sum(), units, penalty, steps, seed, rising)
        for seed in range(members)
    ]
    directs, hiddens, thresholds, outputs, biases = zip(*fits, strict=True)
    direct, hidden = np.mean(directs, 0) / scale, np.hstack(hiddens) / scale[:, None]
    return Model(
        features.columns,
        direct,
        hidden,
        np.concatenate(thresholds) + mean @ hidden,
        np.concatenate(outputs) / members,
        np.mean(biases) - mean @ direct,
    )


def _descend(inputs, bag, positive, weight, units, penalty, steps, seed, rising):
    """Adam on the whole data, with an L2 penalty on the weights."""
    chance, width = np.random.default_rng(seed), inputs.shape[1]
    starts = np.zeros(width), chance.normal(0, 0.1, (width, units)), np.zeros(units), chance.normal(0, 0.1, units), [-3]
    direct, hidden, thresholds, output, bias = parts = [np.array(start, np.float32) for start in starts]
    moments = [[0, 0] for _ in parts]
    for step in range(1, steps + 1):
        active = np.maximum(inputs @ hidden - thresholds, 0)
        odds = inputs @ direct + active @ output + bias
        surprise = np.bincount(bag, np.logaddexp(0, odds), len(positive)).clip(1e-6, 30)  # -log P(no row is positive)
        slope = ((weight * np.where(positive, -1 / np.expm1(surprise), 1))[bag] * expit(odds)).astype(np.float32)
        back = np.outer(slope, output) * (active > 0)
        gradients = (
            slope @ inputs + penalty * direct,
            inputs.T @ back + penalty * hidden,
            -back.sum(0),
            slope @ active + penalty * output,
            slope.sum(),
        )
        rate = 0.05 * (1 - step / (steps + 1))
        for part, gradient, moment in zip(parts, gradients, moments, strict=True):
            moment[:] = 0.9 * moment[0] + 0.1 * gradient, 0.99 * moment[1] + 0.01 * gradient**2
            part -= rate * moment[0] / (1 - 0.9**step) / (np.sqrt(moment[1] / (1 - 0.99**step)) + 1e-8)
        if rising:
            np.maximum(direct, 0, out=direct)
    return parts
