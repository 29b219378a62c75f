"""Networks in which very many keywords are alike."""

import numpy as np
import polars as pl
import pytest

import cobid
from cobid.cobidding import crowds, join, similarity
from cobid.core.arrays import Matrix


def network(kind, ads=400):
    """Each ad has a keyword of its own, and one hub, three of eight hubs, or some ordinary keywords too."""
    rng = np.random.default_rng(0)
    rows = []
    for ad in range(ads):
        hubs = rng.choice(8, 3, replace=False) if kind == "hubs" else [0]
        ordinary = rng.integers(0, 60, 4) if kind == "mixed" and ad % 3 == 0 else []
        keywords = [f"tent {ad}", *(f"hub {hub}" for hub in hubs), *(f"stove {k}" for k in ordinary)]
        rows += [(f"ad{ad}", keyword) for keyword in keywords]
    return pl.DataFrame(rows, schema=["ad", "keyword"], orient="row")


def crowd(monkeypatch):
    monkeypatch.setattr(similarity, "SPARE_PAIRS", 100)
    monkeypatch.setattr(similarity, "PAIRS_PER_CLASS", 0)


@pytest.mark.parametrize("kind", ["hub", "hubs", "mixed"])
@pytest.mark.parametrize("top", [5, 100])
def test_the_nearest_are_those_of_the_whole_join(monkeypatch, caplog, kind, top):
    whole = cobid.build(network(kind)).similar(top=top)
    crowd(monkeypatch)
    nearest = cobid.build(network(kind)).fit().similar(top=top)
    assert f"only its {max(top, 64)} nearest" in caplog.text
    assert nearest["keyword"].equals(whole["keyword"])
    assert np.allclose(nearest["cosine"], whole["cosine"], atol=2e-5)
    assert (nearest["similar"] == whole["similar"]).mean() > 0.99  # a tie may fall either way in the fifth place


def test_with_too_much_work_each_cosine_is_still_right(monkeypatch, caplog):
    whole = cobid.build(network("hubs", 800)).similar(top=1000)
    crowd(monkeypatch)
    monkeypatch.setattr(crowds, "LEAST_WORK", 0)
    monkeypatch.setattr(crowds, "WORK_PER_ENTRY", 1)
    near = cobid.build(network("hubs", 800)).similar(top=10).filter(pl.col("keyword").str.starts_with("tent"))
    assert "may miss" in caplog.text
    both = near.join(whole, ["keyword", "similar"])
    assert both.height == near.height == 8000
    assert np.allclose(both["cosine"], both["cosine_right"], atol=2e-5)


def test_a_hub_is_never_joined_pair_by_pair_and_every_method_answers(monkeypatch):
    crowd(monkeypatch)
    monkeypatch.delattr(join, "_probe")
    monkeypatch.delattr(join, "_all_products")
    index = cobid.build(network("hub"))
    for method in ("best", "idbs"):
        assert index.suggest(method=method, min_score=0).height == 400 * 11
    assert index._parts.idbs.neighbours.sizes().max() <= 66


def test_a_join_past_its_limit_stops():
    halves = Matrix(np.arange(0, 201, 2), np.tile(np.int32([0, 1]), 100), np.full(200, 0.7, np.float32))
    with pytest.raises(join.TooManyPairs):
        list(join.similar_pairs(halves, 2, 0.4, most=1000))
