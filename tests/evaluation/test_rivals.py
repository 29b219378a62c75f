import polars as pl
import pytest

import cobid
from cobid.evaluation import competitors

LOG = {"acme drill": 3, "acme saw": 2, "acme for big box": 5, "bolt drill": 1, "bolt saw": 1}
LOG |= {f"{brand} {brand[0]}{model}": 1 for brand in ("acme", "bolt") for model in range(5)}


@pytest.fixture
def index():
    return cobid.build(pl.DataFrame({"query": list(LOG), "count": list(LOG.values())}))


@pytest.fixture
def answering(monkeypatch):
    """Fixed answers, so that the figures can be worked on paper."""

    def use(**answers):
        def answer(_index, seeds, **_options):
            return pl.DataFrame({"competitor": answers[seeds[0]]}, schema={"competitor": pl.String})

        monkeypatch.setattr(cobid.Index, "competitors", answer)

    return use


def figures(result):
    return result.table.select("seeds", "precision", "recall", "f1").row(0)


def test_known_rivals_count_once_however_they_are_spelled(index, answering):
    answering(acme=["black decker", "black and decker", "drill", "saw"], bolt=[])
    rivals = pl.DataFrame(
        {"Seed": ["Acme", None, "bolt", "absent"], "Rival": ["Black & Decker", "bolt", "acme", "acme"]}
    )
    result = competitors(index, rivals=rivals)
    assert figures(result) == pytest.approx((2, 1 / 4 / 2, 1 / 2 / 2, 1 / 3 / 2), abs=1e-4)
    assert result.findings[-1].endswith(": absent.")


def test_in_a_market_every_brand_is_a_seed(index, answering):
    answering(acme=["bolt"], bolt=["drill"])
    assert figures(competitors(index, rivals=pl.DataFrame({"market": "tools", "brand": ["acme", "bolt"]}))) == (
        2,
        0.5,
        0.5,
        0.5,
    )


def test_the_frequency_rule_takes_more_than_two_searches(index, answering):
    answering(acme=["drill", "saw", "big box", "bolt"])
    # Relevant: drill, big, box, and the answer `big box`. `saw` has two searches, and `for` is filler.
    assert figures(competitors(index, "acme")) == (1, 0.5, 0.5, 0.5)


def test_each_method_runs_on_the_example_log(request):
    result = competitors(cobid.build(request.config.rootpath / "examples" / "queries.csv"))
    assert result.table["method"].to_list() == ["best", "itck", "tck"]
    assert (result.table["seconds"] * 1_000 > result.table["ms_per_seed"]).all()
    assert result.html().count("<svg") == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keywords": "absent"}, "Every seed is in under . queries"),
        ({"keywords": "bolt", "rivals": pl.DataFrame({"seed": ["acme"], "rival": ["bolt"]})}, "lists none for 'bolt'"),
        ({"rivals": pl.DataFrame({"seed": ["acme"], "rival": ["Acme"]})}, "pairs no names"),
        ({"rivals": pl.DataFrame({"name": ["acme"]})}, "needs these columns"),
    ],
)
def test_what_cannot_be_measured_says_why(index, options, message):
    with pytest.raises(cobid.CobidError, match=message):
        competitors(index, **options)
