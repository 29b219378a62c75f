"""The learned ranker: three small networks that turn a candidate's features into log-odds."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from cobid.core.arrays import Array
from cobid.core.errors import CobidError
from cobid.core.parts import Part
from cobid.core.threads import thread_map
from cobid.suggest.ranker.features import FEATURES, FIRST_ORDER, LOOKALIKE, SECOND_ORDER, columns_of
from cobid.suggest.ranker.perceptron import Examples, Perceptron
from cobid.suggest.wording.compare import BEST_GRAM_COSINE, MEASURES

STORED_WEIGHTS = Path(__file__).with_name("weights.json")
_COBIDDING_SIGNALS = {"first_order": FIRST_ORDER, "second_order": SECOND_ORDER, "similar_ads": LOOKALIKE}
SIGNALS = ("wording", *_COBIDDING_SIGNALS, "demand")
_LEAST_HIDDEN = 100  # with fewer hidden keywords to find, the stored weights stay as they are
_UNRELATED = -8.0  # the log-odds of a candidate that nothing speaks for


@dataclass(frozen=True)
class Ranker(Part):
    warm: Perceptron  # for candidates that another ad holds: all signals
    cold: Perceptron  # for the rest: wording alone, learned on the same examples
    text: Perceptron  # for a title or page in place of keywords; never refitted, as ads have no titles to learn from
    hidden: int  # how many hidden keywords it learned from

    def __post_init__(self) -> None:
        for model, expected in (self.warm, FEATURES), (self.cold, MEASURES), (self.text, MEASURES):
            if odd := set(model.inputs) ^ set(expected):
                raise CobidError(
                    f"The ranker's weights and this cobid differ in these features: {', '.join(sorted(odd))}.",
                    "Build the index again, or reinstall cobid.",
                )

    @staticmethod
    @cache
    def stored() -> "Ranker":
        weights = json.loads(STORED_WEIGHTS.read_text(encoding="utf-8"))
        return Ranker(**{name: Perceptron.from_json(model) for name, model in weights.items()}, hidden=0)

    def refitted(self, examples: Examples) -> "Ranker":
        """Fine-tune on the user's own ads. The more examples there are, the further the weights may move."""
        hidden, ads = int(examples.labels.sum()), len(examples.starts) - 1
        if hidden < _LEAST_HIDDEN:
            return self
        steps, penalty = min(max(2 * ads, 2_000), 10_000), 3 / min(hidden, 4 * ads)
        warm, cold = thread_map(lambda model: model.trained(examples, steps, 0.012, penalty), [self.warm, self.cold])
        return Ranker(warm, cold, self.text, hidden)

    def logits(self, features: Array, warm: Array, is_text: bool) -> Array:
        if is_text:
            return self.text.logits(features)
        logits = self.warm.logits(features)
        logits[~warm] = self.cold.logits(features.compress(~warm, axis=0))
        return logits

    @cached_property
    def _without(self) -> dict[str, Perceptron]:
        return {signal: self.warm.without(names) for signal, names in _COBIDDING_SIGNALS.items()}

    def shares(self, features: Array, warm: Array, is_text: bool, lift: Array) -> Array:
        """How much of each score is owed to each of SIGNALS, by ablation.

        Wording's part is the score from wording alone. The rest is split among the co-bidding signals, by how far the
        score falls when each one's features are set to 0.
        """
        whole = self.logits(features, warm, is_text)
        worded = np.minimum((self.text if is_text else self.cold).logits(features), whole)
        losses = {}
        for signal, names in _COBIDDING_SIGNALS.items():
            present = features[:, columns_of(names)].any(axis=1) & warm & (not is_text)
            without = self._without[signal].logits(features.compress(present, axis=0))
            losses[signal] = np.zeros(len(whole))
            losses[signal][present] = np.maximum(whole[present] - without, 0) + 1e-3
        lost = np.sum(list(losses.values()), axis=0)
        written = features[:, BEST_GRAM_COSINE] > 0.1
        wording = np.maximum(np.where(lost > 0, worded, whole) - _UNRELATED, 1e-3) * (written | (lost == 0))
        added = np.maximum(np.maximum(whole - _UNRELATED, 1e-3) - wording.astype(float), 1e-3) / np.maximum(lost, 1e-9)
        parts = np.column_stack([wording, *(loss * added for loss in losses.values()), np.maximum(lift, 0)])
        shares: Array = parts / parts.sum(axis=1, keepdims=True)
        return shares
