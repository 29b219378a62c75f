"""The fitted numbers that come with the package. `benchmarks/rivals_fit.py` writes them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from cobid.core.arrays import Array

FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Weights:
    hidden: dict[str, list[float]]
    """The brand network's first layer: for each trait, and for `bias`, a weight into each rectified unit."""
    output: list[float]
    """A weight for each of those units, then a bias."""
    rival: dict[str, float]
    """The factor graph's weight for each signal, for `agreement` and for `bias`."""

    def brand(self, traits: dict[str, Array]) -> Array:
        """The chance that each name is a brand."""
        inputs = traits | {"bias": np.ones_like(traits["first"])}
        units = np.maximum(np.column_stack([inputs[trait] for trait in self.hidden]) @ list(self.hidden.values()), 0)
        chance = expit(units @ self.output[:-1] + self.output[-1]) * (1 - traits["everyday"])
        return np.asarray(chance.clip(1e-4, 0.99), np.float32)


@cache
def stored() -> Weights:
    return Weights(**json.loads(FILE.read_text(encoding="utf-8")))
