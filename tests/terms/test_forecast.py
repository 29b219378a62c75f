from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize
from scipy.sparse import random_array
from scipy.special import expit

import cobid
from cobid.account.accounts import Accounts
from cobid.advice.terms import term_table
from cobid.options.profile import Profile
from cobid.options.terms import TermOptions
from cobid.reports.tables import Tables
from cobid.terms.forecast import all_forecasts, explained, forecast_at, forecasts, keyword_forecasts
from cobid.terms.forecast.regression import fit
from cobid.terms.forecast.wording import counted, money

PLACE = {"platform": "google", "campaign": "Camp", "ad_group": "Tents", "keyword": "tent", "currency": "USD"}


def search(query, clicks, conversions=0, **more):
    return PLACE | {"query": query, "clicks": clicks, "cost": clicks, "conversions": conversions} | more


GOOD = search("tent", 2000, 200)  # a conversion costs 10


def account(searches, keywords=(), **profile):
    frames = (pl.DataFrame(rows, infer_schema_length=None) for rows in (keywords, searches))
    tables = Tables(**dict(zip(("keywords", "searches"), frames, strict=True)))
    return next(iter(Accounts(tables, Profile(language="en", **profile))))


def by_text(searches, **profile):
    mine = account(searches, **profile)
    return {row["text"]: row for row in explained(mine, forecasts(mine)).rows(named=True)}


def made_up(seed):
    """Searches of two words, each of which moves the true rate."""
    random = np.random.default_rng(seed)
    effects = random.normal(0, 0.5, 40)
    pairs = [(a, b) for a in range(20) for b in range(20, 40)]
    truth = {f"w{a} w{b}": expit(-2.3 + effects[a] + effects[b] + random.normal(0, 0.3)) for a, b in pairs}
    clicks = dict(zip(truth, random.geometric(0.08, len(truth)).tolist(), strict=True))
    return [search(text, clicks[text], int(random.binomial(clicks[text], rate))) for text, rate in truth.items()], truth


def test_the_fit_is_the_most_probable_under_its_variances():
    random = np.random.default_rng(0)
    features = random_array((200, 30), density=0.1, rng=random, format="csr")
    clicks, base, family = random.integers(1, 30, 200), np.full(200, -2.0), np.arange(30) % 2
    wins = random.binomial(clicks, expit(base + features @ random.normal(0, np.where(family, 1.0, 0.05))))
    found = fit(features, base, clicks, wins, family, np.array([0.25, 0.25]))

    def loss(effects):
        odds = base + features @ effects
        return (clicks * np.logaddexp(0, odds) - wins * odds).sum() + (effects**2 / found.variances[family]).sum() / 2

    assert found.effects == pytest.approx(minimize(loss, np.zeros(30)).x, abs=1e-3)
    assert found.variances[0] < 0.25 < found.variances[1]


def test_rates_are_near_the_truth_and_their_ranges_hold_it():
    searches, truth = made_up(0)
    rows = forecasts(account(searches))
    true = np.array([truth[text] for text in rows["text"]])
    errors = [np.abs(guess - true).mean() for guess in (rows["conversion_rate"].to_numpy(), true.mean())]
    assert errors[0] < 0.7 * errors[1]
    assert rows["conversion_rate"].dot(rows["clicks"]) == pytest.approx(rows["conversions"].sum(), rel=0.02)
    assert 0.7 < ((rows["rate_low"].to_numpy() < true) & (true < rows["rate_high"].to_numpy())).mean() < 0.95


def test_the_order_of_rows_leaves_no_trace():
    searches, _ = made_up(1)
    assert forecasts(account(searches)).equals(forecasts(account(searches[::-1])))


def test_a_new_search_learns_from_its_words_and_is_less_sure():
    searches = [search(f"{word} tent {i}x", 20, won) for word, won in (("silk", 5), ("paper", 0)) for i in range(15)]
    mine = account([GOOD, *searches])
    asked = pl.DataFrame({"campaign": "Camp", "ad_group": "Tents", "text": ["silk hut", "paper hut", "tent"]})
    silk, paper, seen = forecast_at(mine, asked).rows(named=True)
    assert silk["conversion_rate"] > 2 * paper["conversion_rate"]
    assert seen["rate_high"] / seen["rate_low"] < 1.3 < silk["rate_high"] / silk["rate_low"]
    assert seen["worth"] == forecasts(mine).filter(text="tent")["worth"].item()
    assert forecast_at(mine, asked.clear()).is_empty()


def test_verdicts():
    rows = [search("red tent", 50, 12), search("old tent", 90, 2), search("big tent", 3), search("odd tent", 60)]
    found = by_text([GOOD, *rows, search("lucky tent", 1, 1, cost=30)], target_cpa=11)
    assert {text: row["verdict"] for text, row in found.items()} == {
        "tent": "winner",
        "red tent": "winner",
        "old tent": "waste",
        "odd tent": "waste",
        "big tent": None,
        "lucky tent": "waste",
    }
    assert "misses the target" in found["lucky tent"]["because"]


def test_a_little_search_is_waste_by_the_figures_of_its_word():
    others = [search(f"{word} tent {i}x", 10, won) for word, won in (("silk", 1), ("paper", 0)) for i in range(20)]
    found = by_text([GOOD, *others, search("paper hut", 3), search("silk hut", 3)])
    assert (found["paper hut"]["verdict"], found["silk hut"]["verdict"]) == ("waste", None)
    assert 'searches with "paper" had no conversion for 203.00 USD' in found["paper hut"]["because"]


def test_worth_follows_value_unless_the_target_is_a_cpa():
    rows = [GOOD | {"value": 4000}, search("yurt", 2000, 50, value=10_000, ad_group="Yurts", keyword="yurt")]
    by_value, by_count = by_text(rows)["yurt"], by_text(rows, target_cpa=16)["yurt"]
    assert (by_value["verdict"], by_count["verdict"]) == ("winner", "waste")
    assert by_count["worth"] == pytest.approx(16 * by_count["conversion_rate"], rel=1e-4)
    assert by_text(rows, target_roas=2)["yurt"]["worth"] == pytest.approx(5 / 2, rel=0.1)
    assert by_text(rows)["tent"]["verdict"] is None  # under the account's ROAS, but well within its CPA
    assert by_text(rows, target_roas=4)["tent"]["verdict"] == "waste"


def test_a_click_may_convert_more_than_once():
    assert by_text([search("tent", 10, 30), search("hut", 10, 30)])["tent"]["conversion_rate"] > 2


def on(day):
    return dict.fromkeys(["start", "end"], date(2025, 1, 1) + timedelta(day))


def test_recent_days_count_more_and_the_last_are_not_held_against_a_search():
    rows = [search("tent", 50, 5, **on(day)) for day in range(120)]
    rows += [search("rising", 100, won, **on(day)) for day, won in ((0, 2), (100, 18))]
    rows += [search("falling", 100, won, **on(day)) for day, won in ((0, 18), (100, 2))]
    rows += [search("today", 30, **on(119)), search("lately", 30, **on(110)), search("once", 30, **on(0))]
    found = by_text(rows)
    assert found["rising"]["conversion_rate"] > 1.3 * found["falling"]["conversion_rate"]
    assert found["today"]["conversion_rate"] > found["lately"]["conversion_rate"]
    assert found["lately"]["monthly_clicks"] > 10 * found["once"]["monthly_clicks"]
    assert found["tent"]["monthly_clicks"] == pytest.approx(50 * 30, rel=0.05)


@pytest.mark.parametrize("days", [1, 7])
def test_a_short_report_does_not_raise_the_rate(days):
    dates = [date(2026, 4, 15) + timedelta(day) for day in range(days)]
    found = by_text([GOOD | {"start": day, "end": day} for day in dates])
    assert found["tent"]["conversion_rate"] == pytest.approx(0.1, rel=0.02)


def test_overlapping_totals_keep_the_monthly_pace(tmp_path):
    for week in range(6):
        first, last = (on(7 * week + day)["start"] for day in (0, 89))
        lines = [
            "Search terms report",
            f"{first} - {last}",
            "Search term,Campaign,Ad group,Impr.,Clicks,Cost,Conversions",
        ]
        (tmp_path / f"{week}.csv").write_text("\n".join([*lines, f"tent,Camp,Tents,9000,{900 + week},900,90"]))
    rows = forecasts(cobid.build(tmp_path).accounts.paid()[0])
    assert rows["monthly_clicks"].sum() == pytest.approx(300, rel=0.03)


def test_a_search_seen_once_mostly_does_not_come_again():
    random = np.random.default_rng(0)
    means = random.gamma(0.05, 4, 8000)
    now, then = random.poisson(means), random.poisson(means)
    rows = forecasts(account([search(f"w{i}", int(clicks)) for i, clicks in enumerate(now) if clicks]))
    assert rows.filter(clicks=1)["monthly_clicks"].mean() == pytest.approx(then[now == 1].mean(), rel=0.2)
    assert rows["monthly_clicks"].sum() == pytest.approx(then[now > 0].sum(), rel=0.2)


@pytest.mark.parametrize("missing", [{"conversions": None}, {"conversions": 0}, {"clicks": None}])
def test_no_forecast_without_clicks_and_conversions(missing):
    rows = pl.DataFrame(list(by_text([GOOD | missing, search("hut", 5) | missing]).values()))
    assert rows["conversion_rate"].count() == rows["worth"].count() == 0 and rows["because"].count() == 2


def test_seldom_shown_searches_of_a_large_report_are_forecast_only_when_asked(monkeypatch):
    monkeypatch.setattr("cobid.account.account._MOST_UNTRIED", 1)
    shown = [search(f"tent {n}x", 0, volume=n, volume_kind="impressions") for n in range(1, 6)]
    mine = account([GOOD, search("tent 1x", 1, ad_group="Other"), *shown])
    assert sorted(forecasts(mine)["text"]) == ["tent", "tent 1x", "tent 1x", "tent 4x", "tent 5x"]
    assert term_table(Accounts(Tables(searches=mine.searches)), TermOptions())["kind"].count() == 7
    assert all_forecasts(mine)["conversion_rate"].count() == 7


def test_an_account_without_searches():
    mine = account([], [{"campaign": "Camp", "ad_group": "Tents", "keyword": "tent"}])
    assert forecasts(mine).is_empty() and keyword_forecasts(mine).is_empty()


def test_a_keyword_learns_from_the_clicks_that_only_its_report_shows():
    searches = [GOOD, search("big hut", 5, 1, keyword="hut")]
    listed = PLACE | {"keyword": "hut", "match_type": "broad", "clicks": 400, "cost": 800, "conversions": 2}
    alone = keyword_forecasts(account(searches)).filter(keyword="hut").row(0, named=True)
    rows = keyword_forecasts(account(searches, [listed, listed | {"keyword": "shed", "conversions": 120}]))
    both = rows.filter(keyword="hut").row(0, named=True)
    assert (both["clicks"], both["cpc"], both["match_type"], both["verdict"]) == (400, 2, "broad", "waste")
    assert both["rate_high"] < alone["rate_low"]
    assert rows.filter(keyword="shed")["verdict"].item() == "winner"


def test_figures_are_worded_as_elsewhere():
    mine, amounts = account([GOOD]), pl.DataFrame({"x": [0.0, 0.5, 1, 10, 100, 999.999, 1234567.891]})
    assert amounts.select(money(mine, pl.col("x"))).to_series().to_list() == list(map(mine.money, amounts["x"]))
    said = amounts.head(5).select(counted(pl.col("x"), "sale")).to_series().to_list()
    assert said == ["no sale", "0.5 sales", "1 sale", "10 sales", "100 sales"]
