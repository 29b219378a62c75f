import json
from math import log2

import numpy as np
import polars as pl
import pytest

import cobid
from cobid.evaluation import holdout


def test_co_bidding_finds_a_planted_market(network):
    table = holdout(cobid.build(network)).table
    assert table["method"].to_list() == ["best", "idbs", "first-order", "combined"]
    first_order = table.row(2, named=True)
    # One keyword is hidden, and it is one of the four of its market that the ad now lacks.
    assert (first_order["kind"], first_order["ads"], first_order["recall"]) == ("warm", 90, 1)
    assert first_order["precision"] == pytest.approx(1 / 11, abs=1e-4)
    assert first_order["coverage"] == pytest.approx(4 / 11, abs=1e-4)
    assert 1 / log2(5) < first_order["ndcg"] < 1


def test_no_method_finds_keywords_that_were_dealt_at_random():
    """A leak would show here. The plurals, which would give their singulars away, are folded first."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bcdfgklmnprt"), 7)) for _ in range(400)]
    rows = [(f"ad{ad}", words[k] + end) for ad in range(150) for k in random.permutation(400)[:4] for end in ("", "s")]
    ads = pl.DataFrame(rows, schema=["ad", "keyword"], orient="row")
    table = holdout(cobid.build([ads, pl.DataFrame({"query": words, "count": 10})])).table
    assert table.filter(kind="warm")["recall"].max() < 0.15
    assert table.filter(kind="cold")["recall"].max() < 0.4  # 11 guesses among about 100 cold candidates


@pytest.mark.parametrize("figures", [{"count": 10}, {"impressions": 1, "clicks": 0}])
def test_cold_keywords_are_ranked_among_cold_candidates_however_little_searched(figures):
    rows = [(f"ad{ad}", f"brand{ad} {thing}") for ad in range(30) for thing in ("kettle", "toaster", "oven", "whisk")]
    ads = pl.DataFrame(rows, schema=["ad", "keyword"], orient="row")
    index = cobid.build([ads, ads.select(query="keyword", **figures)])
    table = holdout(index, methods=["best", "idbs"]).table
    assert table.select("kind", "method", "recall").rows() == [("cold", "best", 1), ("cold", "idbs", 0)]


@pytest.mark.parametrize(
    ("keywords", "options", "message"),
    [
        (["hat", "hats", "scarf"], {}, "3 or more keywords"),
        (["hat", "glove", "scarf"], {}, "anywhere else"),
        (["hat"], {"methods": ["tck"]}, "Unknown method"),
        (["hat"], {"methods": ["idbs", "idbs"]}, "each method once"),
        (["hat"], {"hide": 30}, "hide must be"),
    ],
)
def test_what_cannot_be_measured_says_why(keywords, options, message):
    with pytest.raises(cobid.CobidError, match=message):
        holdout(cobid.build(pl.DataFrame({"ad": "a", "keyword": keywords})), **options)


def test_the_command_prints_figures_and_writes_a_report(network, command, tmp_path):
    network.write_csv(tmp_path / "ads.csv")
    done = command("holdout", "ads.csv", "--method", "first-order", "--format", "json", "--report", "r.html")
    assert [(row["method"], row["recall"]) for row in json.loads(done.stdout)] == [("first-order", 1)]
    assert "<svg" in (tmp_path / "r.html").read_text(encoding="utf-8")
    refused = command("holdout", "ads.csv", "--report", "ads.csv")
    assert (refused.returncode, "ending in .html" in refused.stderr) == (2, True)
