import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import cobid
from cobid.index.parts import Parts
from cobid.reports import read_tables
from cobid.suggest.ranker.features import FEATURES, FIRST_ORDER, columns_of
from cobid.suggest.ranker.perceptron import CENTRE, Examples, Perceptron, gradient
from cobid.suggest.ranker.ranker import STORED_WEIGHTS, Ranker
from cobid.suggest.ranker.training import holdout_examples

INPUTS = ["best idbs cosine", "length", "worst match", "sets with a seed"]  # not in the order of their columns


def random_features(rows):
    return np.random.default_rng(0).random((rows, len(FEATURES)), np.float32)


def logits_of(layers, features):
    weights, biases, output_weights, output_bias = layers
    inputs = features[:, [FEATURES.index(name) for name in INPUTS]].astype(float)
    return np.maximum((inputs - CENTRE) @ weights + biases, 0) @ output_weights + output_bias


def test_the_network_is_its_equation_and_learns():
    features, network = random_features(4000), Perceptron.blank(INPUTS)
    assert np.allclose(network.logits(features), logits_of(network.layers, features), atol=1e-4)
    right = (features[:, FEATURES.index("length")] > 0.6) & (features[:, FEATURES.index("worst match")] < 0.3)
    trained = network.trained(Examples(np.arange(0, 4001, 40), features, right.astype(np.float32)), 8000, 0.02, 0.0)
    assert np.mean((trained.logits(features) > 0) == right) > 0.98


def test_a_rows_logit_does_not_depend_on_the_rows_around_it():
    features, network = random_features(4000), Ranker.stored().warm
    whole = network.logits(features)
    for first, last in (0, 0), (5, 6), (1, 200), (333, 4000):
        assert np.array_equal(network.logits(features[first:last]), whole[first:last])


@pytest.mark.parametrize("positives", [0, 1, 3])
def test_the_gradient_equals_finite_differences_of_the_loss(positives):
    features, labels = random_features(12), (np.arange(12) < positives).astype(np.float32)
    network = replace(Perceptron.blank(INPUTS), output_bias=np.array([-1], np.float32))
    layers = [layer.astype(float) for layer in network.layers]

    def loss():
        z = logits_of(layers, features)
        chance, softmax = 1 / (1 + np.exp(-z)), np.exp(z) / np.exp(z).sum()
        log_loss = -(labels * np.log(chance) + (1 - labels) * np.log(1 - chance)).sum()
        return (log_loss / 2 - labels @ np.log(softmax)) / max(positives, 1)

    twice = Examples(np.array([0, 12, 24]), np.tile(features[:, columns_of(INPUTS)], (2, 1)), np.tile(labels, 2))
    for layer, found in zip(layers, gradient(network.layers, twice), strict=True):
        assert np.abs(found).max() > 1e-3
        for at in np.ndindex(layer.shape):
            layer[at] += 1e-6
            above = loss()
            layer[at] -= 2e-6
            below = loss()
            layer[at] += 1e-6
            assert found[at] / 2 == pytest.approx((above - below) / 2e-6, abs=1e-5)


def test_weights_are_matched_to_features_by_name():
    stored, features = json.loads(STORED_WEIGHTS.read_text())["warm"], random_features(50)
    assert Ranker.stored().warm.to_json() == stored
    backwards = Perceptron.from_json(stored | {"weights": dict(reversed(stored["weights"].items()))})
    assert np.allclose(backwards.logits(features), Ranker.stored().warm.logits(features), atol=1e-4)


def test_a_missing_unknown_or_extra_feature_is_an_error():
    for inputs, odd in (FEATURES[1:], FEATURES[0]), ((*FEATURES, "colour"), "colour"):
        with pytest.raises(cobid.CobidError, match=odd):
            replace(Ranker.stored(), warm=Perceptron.blank(inputs))
    with pytest.raises(ValueError, match="columns"):
        Ranker.stored().warm.logits(np.zeros((3, len(FEATURES) + 1), np.float32))


def test_the_ranker_learns_from_the_users_own_ads(monkeypatch):
    """In these made-up ads wording misleads: keywords that share words are never in one ad, or in one theme."""
    rng = np.random.default_rng(0)
    word = ["".join(rng.choice(list("bcdfgklmnprt"), 7)) for _ in range(200)]
    theme_of = {f"{word[n % 97]} {word[n % 97 + 100]} {n}": n // 10 for n in range(400)}
    names = list(theme_of)
    rows = [(f"ad{ad}", names[ad % 40 * 10 + k]) for ad in range(240) for k in rng.choice(10, 3, replace=False)]
    ads = pl.DataFrame(rows, schema=["ad", "keyword"], orient="row")

    def share_in_theme():
        table = cobid.build(ads).suggest(top=5, min_score=0)
        assert table.height > 1000
        return np.mean([theme_of[k] == int(ad[2:]) % 40 for ad, k in table.select("ad_group", "keyword").rows()])

    learned = share_in_theme()
    monkeypatch.setattr(Ranker, "refitted", lambda self, examples: self)
    stored = share_in_theme()
    assert learned > 0.8
    assert learned > stored + 0.15


def test_a_hidden_keyword_leaves_no_trace_in_its_evidence():
    """Each ad has its own pair of keywords, shared with no other, so nothing honest can find a hidden one."""
    rows = [(f"ad{ad}", f"item {ad} {word}") for ad in range(200) for word in ("red", "green", "blue")]
    rows += [(f"other{ad}", f"item {ad} red") for ad in range(200)]
    parts = Parts(tables=read_tables(pl.DataFrame(rows, schema=["ad", "keyword"], orient="row")))
    examples = holdout_examples(parts.network, parts.signals, parts.variants.of_term)
    hidden = examples.features[examples.labels > 0]
    assert len(hidden) > 20
    assert not hidden[:, columns_of(FIRST_ORDER)].any()
