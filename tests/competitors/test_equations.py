"""Each step against a plain reference."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

from cobid.competitors import Market, graph
from cobid.competitors.matrices import in_top_k, truncated_svd
from cobid.competitors.seeds import Seed, same_brand
from cobid.competitors.weights import Network, stored
from cobid.core.errors import CobidError
from cobid.options.competitors import CompetitorOptions
from cobid.text import words


def test_volumes_profiles_and_candidates(make_log):
    draw = np.random.default_rng(0)
    vocabulary = [f"w{i}x" for i in range(60)]
    volumes = {" ".join(draw.choice(vocabulary, draw.integers(1, 4))): int(draw.integers(1, 9)) for _ in range(150)}
    market = Market.fit(make_log(volumes))
    held = Counter(word for query in volumes for word in set(query.split()))
    keywords = {word for word in held if held[word] >= 3}
    joint = Counter()
    for query, volume in volumes.items():
        joint.update(dict.fromkeys(itertools.permutations(set(query.split()) & keywords, 2), volume))
    for seed in keywords:
        row = market.names.row([seed])
        assert market.names.volume[row] == sum(volume for query, volume in volumes.items() if seed in query.split())
        profile = market.associations.profiles_of(np.array([row]))
        expected = {b: int(1 + math.log2(volume)) for (a, b), volume in joint.items() if a == seed}
        assert dict(zip(market.names.spell(profile.indices), profile.data, strict=True)) == expected
        found = market.names.spell(market.associations.candidates(profile))
        assert {name for name in found if " " not in name} == {b for a, b in joint if a in expected}


def test_tck_ranks_the_main_topic_by_hellinger_closeness(market):
    theta = market.tck.mixtures.astype(float) ** 2
    seed = theta[market.names.row(["torvex"])]
    found = market.competitors(["torvex"], CompetitorOptions(method="tck"))
    assert found.height == 10
    for name, score in found.select("competitor", "score").rows():
        other = theta[market.names.row(words(name))]
        assert other.argmax() == seed.argmax() or other[seed.argmax()] >= 0.1
        assert score == pytest.approx(1 - math.sqrt(max(1 - np.sqrt(seed * other).sum(), 0)), abs=2e-3)


def test_a_seed_described_on_demand_is_described_as_in_the_fit(market):
    uses = market.log.find([["bosnik"]])
    fresh = market.ranker.seed_side(market.log, Seed("", [], uses.query, -1, uses))
    fitted = market.ranker.side(np.array([market.names.row(["bosnik"])]))
    assert np.allclose(fresh.rows.toarray(), fitted.rows.toarray(), atol=1e-6)
    for field in (
        "context",
        "following",
        "market",
        "meaning",
        "subject",
        "behaviour",
        "brand",
        "volume",
        "rarest_word",
    ):
        assert np.allclose(getattr(fresh.embeddings, field), getattr(fitted.embeddings, field), atol=1e-5)


def linear(weights):
    """A network that is a logistic regression, since relu(x) - relu(-x) = x."""
    return Network({name: [weight, -weight] for name, weight in weights.items()}, [0, 0], [1, -1], 0)


def test_a_network_sums_its_active_units_and_takes_features_by_name():
    network = Network({"a": [1, -1], "b": [2, 0]}, [0, 1], [0.5, 3], -1)
    found = network.chances({"b": np.array([1.0, -1.0]), "a": np.array([2.0, 0.5])})
    assert found == pytest.approx(expit([0.5 * 4 - 1, 3 * 0.5 - 1]))


def test_agreement_lifts_a_rival_of_rivals():
    unary = np.array([2.0, 2.0, -0.5, -0.5])
    between = np.array([[9, 2, 2, 0], [2, 9, 2, 0], [2, 2, 9, 0], [0, 0, 0, 9]], float)
    signals = graph.with_neighbours({"u": unary}, {"b": between}, {"u": 1, "b": 1})
    q = linear(dict.fromkeys(signals, 0) | {"u": 1, "agreement": 0.7}).chances(signals)
    assert q[2] > expit(-0.5) > q[3]
    weight = (np.exp(unary) / np.exp(unary).max()) ** 2
    for a in range(4):
        others = [b for b in range(4) if b != a]
        field = sum((between[a, b] - 1) * weight[b] for b in others) / (sum(weight[b] for b in others) + 0.001)
        assert q[a] == pytest.approx(expit(unary[a] + 0.7 * field), abs=1e-3)


def test_lead_is_against_the_five_best_and_evidence_grows_with_the_seeds_queries():
    signals = graph.with_neighbours({"u": np.arange(7.0)}, {"b": np.ones((7, 7))}, {"u": 2, "b": 1})
    assert signals["lead"] == pytest.approx(2 * np.arange(7) - 8)
    for queries, evidence in (25, 0), (75, 0.25):
        found = graph.with_evidence(signals, queries)
        assert found["u"] == pytest.approx(np.arange(7))
        assert found["seed's evidence"] == pytest.approx(np.full(7, evidence))


def test_crowding_is_high_for_the_members_of_a_tight_group():
    between = np.random.default_rng(0).random((9, 9))
    between[:6, :6] += 5
    others = [sorted(np.delete(row, at)) for at, row in enumerate(between)]
    found = graph.crowding(between)
    for name, count in ("like all", 8), ("like its nearest", 5):
        plain = np.array([np.mean(row[-count:]) for row in others])
        assert np.allclose(found[name], plain - plain.mean())
        assert found[name][:6].min() > 0 > found[name][6:].max()


def test_weights_that_do_not_name_the_features_are_refused():
    signals, weights = {"u": np.ones(2), "v": np.ones(2)}, {"u": 1, "v": 1}
    for wrong, odd in ({"v": 1}, "u"), (weights | {"colour": 1}, "colour"):
        with pytest.raises(CobidError, match=f"features: {odd}"):
            linear(wrong).chances(signals)
    features = dict.fromkeys(stored().name.weights, np.ones(2))
    assert stored().brand(features).shape == (2,)
    with pytest.raises(CobidError, match="features: colour"):
        stored().brand(features | {"colour": np.ones(2)})


def test_axes_are_the_leading_singular_vectors():
    draw = np.random.default_rng(0)
    dense = draw.standard_normal((60, 4)) * [8, 6, 4, 3] @ draw.standard_normal((4, 40)) + draw.random((60, 40))
    axes = truncated_svd(sparse.csr_array(dense.astype(np.float32)), np.ones(60), 4)
    assert np.allclose(np.abs(np.linalg.svd(dense)[2][:4] @ axes), np.eye(4), atol=1e-2)


def test_in_top_k_keeps_each_groups_largest():
    kept = in_top_k(np.array([0, 0, 0, 1, 3, 3, 3]), np.array([1, 3, 2, 0, 5, 5, 5]), 2)
    assert kept.tolist() == [False, True, True, True, True, True, False]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("verizon", "verizon wireless", True),
        ("decker", "black and decker", True),
        ("black decker", "black and decker", True),
        ("sketchers", "skechers", True),
        ("otter", "otterbox", True),
        ("ge", "geico", False),
        ("sunrun", "sunpower", False),
        ("lexus", "nexus", False),
        ("pixel7", "pixel8", False),
        ("holiday inn", "hampton inn", False),
        ("american airlines", "american express", False),
    ],
)
def test_same_brand(first, second, same):
    assert same_brand(first.split(), second.split()) == same_brand(second.split(), first.split()) == same
