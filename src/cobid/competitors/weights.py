"""The fitted numbers that come with the package. `benchmarks/rivals_fit.py` writes them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from cobid.core.arrays import Array
from cobid.core.errors import CobidError

FILE = Path(__file__).with_name("weights.json")
_DESCRIBING = 0.05  # what is left of the chance of a name that only describes


@dataclass(frozen=True)
class Network:
    """A classifier with one hidden ReLU layer."""

    weights: dict[str, list[float]]
    """For each feature, by name, a weight into each hidden unit."""
    biases: list[float]
    output_weights: list[float]
    output_bias: float

    def chances(self, features: dict[str, Array]) -> Array:
        require_same_names(self.weights, features)
        inputs = np.column_stack([features[name] for name in self.weights])
        units = np.maximum(inputs @ list(self.weights.values()) + self.biases, 0)
        return np.asarray(expit(units @ self.output_weights + self.output_bias))


@dataclass(frozen=True)
class Weights:
    name: Network
    """Whether a name is a brand, from its features."""
    first: dict[str, float]
    """The weight of each signal in the first score of a pair of names."""
    rival: Network
    """Whether a candidate is the seed's rival, from their signals and those that the other candidates give it."""

    def brand(self, features: dict[str, Array]) -> Array:
        """The chance that each name is a brand."""
        chance = self.name.chances(features) * np.where(_describes(features), _DESCRIBING, 1)
        return np.asarray(chance.clip(1e-4, 0.99), np.float32)


def _describes(features: dict[str, Array]) -> Array:
    """Whether each name is like `best` or `top rated`, which lead their queries and have no plural, as brands do.

    A brand that is such a word, as Mini is, gives itself away by being searched for alone.
    """
    head, tail = (
        (features[f"{end} in_dictionary"] * features[f"{end} like_modifier"] >= 0.5) | (features[f"{end} stop"] > 0)
        for end in ("head", "tail")
    )
    whole = tail | (features["phrase"] == 0) | (features["everyday"] > 0)
    return np.asarray(head & whole & (features["alone"] == 0))


def require_same_names(weighted: Iterable[str], computed: Iterable[str]) -> None:
    if odd := set(weighted) ^ set(computed):
        cause = f"The weights for competitors and this cobid differ in these features: {', '.join(sorted(odd))}."
        raise CobidError(cause, "Reinstall cobid.")


@cache
def stored() -> Weights:
    parts = json.loads(FILE.read_text(encoding="utf-8"))
    return Weights(Network(**parts["name"]), parts["first"], Network(**parts["rival"]))
