import math
from datetime import date

import numpy as np
import polars as pl
import pytest

from cobid import CobidError
from cobid.account.accounts import Accounts
from cobid.core.progress import Notes, listening
from cobid.index import Index
from cobid.negatives.evidence import FALSE_BLOCKS, bar_for
from cobid.negatives.waste import proposed_negatives
from cobid.options.negatives import NegativeOptions
from cobid.options.profile import Profile
from cobid.reports.tables import KEYWORDS, NEGATIVES, SEARCHES, Tables, conform
from cobid.terms.forecast import forecasts
from cobid.terms.meanings import meanings, meanings_of


def search(query, clicks, conversions=0, **more):
    place = {"platform": "google", "campaign": "Camp", "ad_group": "Tents", "keyword": "tent", "currency": "USD"}
    return place | {"query": query, "clicks": clicks, "cost": clicks, "conversions": conversions} | more


def table(rows, schema):
    return conform(pl.DataFrame(rows, infer_schema_length=None), schema) if rows else pl.DataFrame(schema=schema)


GOOD = search("tent", 2000, 200, value=8000)  # a conversion costs 10 and is worth 40
JOBS = [search("tent jobs", 150), search("jobs outdoors", 150)]
KEYWORD = {"campaign": "Camp", "ad_group": "Tents", "keyword": "tent"}
NEGATIVE = {"campaign": "Camp", "negative": "circus", "match_type": "phrase"}


def run(searches, keywords=(KEYWORD,), negatives=(NEGATIVE,), **options):
    tables = Tables(table(keywords, KEYWORDS), table(negatives, NEGATIVES), table(searches, SEARCHES))
    with listening(notes := Notes()):
        return Index(tables).negatives(**options), "\n".join(notes.worded())


def verdicts(searches, **options):
    return dict(run(searches, **options)[0]["negative", "verdict"].rows())


def test_a_wasteful_word_is_one_blocked_row():
    rows, notes = run([GOOD, *JOBS])
    columns = "verdict", "campaign", "negative", "match_type", "cost", "clicks", "conversions", "saving", "checks"
    assert rows[columns].rows() == [("block", "Camp", "jobs", "phrase", 300, 300, 0, 300, "complete")]
    assert rows["samples"].to_list() == [["jobs outdoors", "tent jobs"]]
    assert "Partial" not in notes


def test_verdicts_follow_the_evidence():
    rows, _ = run([GOOD, search("big tent", 200), search("red tent", 25)])
    assert rows["verdict", "negative", "match_type"].rows() == [
        ("block", "big tent", "exact"),
        ("review", "red tent", "exact"),
    ]
    assert rows["because"][1].startswith("25 clicks and no conversion for 25.00 USD; forecast to convert")
    rows, _ = run([GOOD, search("tent poem", 15)])
    assert rows["verdict"].to_list() == ["watch"]
    more = rows["clicks_needed"][0]
    assert verdicts([GOOD, search("tent poem", 15 + more)]) == {"tent poem": "block"}
    assert verdicts([GOOD, search("tent poem", 15 + more - 20)]) == {"tent poem": "review"}


def test_targets_move_the_verdict():
    rows = [GOOD, search("red tent", 15)]
    assert verdicts(rows) == verdicts(rows, target_roas=4) == {"red tent": "watch"}
    assert verdicts(rows, target_cpa=7.5) == verdicts(rows, target_roas=8) == {"red tent": "review"}
    assert verdicts(rows, target_cpa=0.1) == {"red tent": "review"}  # a tight target does not make 15 clicks proof
    assert verdicts([GOOD, *JOBS], target_cpa=100) == {"jobs": "review"}  # for its meaning alone
    assert verdicts([GOOD, *JOBS], target_cpa=1000) == {"jobs": "review"}


@pytest.mark.parametrize(
    "options", [{"target_cpa": 0}, {"target_cpa": math.nan}, {"target_roas": 400}, {"target_cpa": 1, "target_roas": 1}]
)
def test_bad_targets_are_refused(options):
    with pytest.raises(CobidError, match="target"):
        NegativeOptions(**options)


def test_roas_needs_values():
    with pytest.raises(CobidError, match="value of the conversions"):
        run([search("tent", 20, 2)], target_roas=4)


def test_evidence_is_pooled_over_campaigns():
    rows = [
        search(q, n, c, campaign=name) for name in ("A; 1", "B") for q, n, c in [("tent", 1000, 100), ("jobs", 40, 0)]
    ]
    found, _ = run(rows)
    assert found["verdict", "campaign", "campaigns", "cost"].rows() == [("block", None, '"A; 1"; B', 80)]


@pytest.mark.parametrize(
    "guard",
    [
        {"keywords": [KEYWORD, KEYWORD | {"keyword": "tent for odd jobs", "ad_group": "Other"}]},
        {"keywords": [KEYWORD, {"keyword": "odd jobs"}]},
        {"searches": [search("steve jobs tent", 1, 0.1)]},
        {"searches": [search("steve jobs tent", 1, None, value=5)]},
        {"searches": [search("steve jobs tent", 1, 1, currency="EUR"), search("x", 1, currency="EUR")]},
        {"searches": [search("canopy", 0, keyword="jobs canopy")]},
        {"searches": [search("jobs canopy", 0, status="added")]},
        {"searches": [search("jobs canopies", 1, keyword="job canopy")]},
        {"searches": [search("acme's jobs", 0)], "brand": "Acme"},
        {"brand": ["Jobs & Sons"]},
    ],
)
def test_a_phrase_spares_keywords_conversions_and_brands(guard):
    options = {name: value for name, value in guard.items() if name != "searches"}
    found = verdicts([GOOD, *JOBS, *guard.get("searches", [])], **options)
    assert "jobs" not in found and found["jobs outdoors"] == found["tent jobs"] == "block"


def test_a_keyword_protects_its_campaign_and_a_conversion_the_whole_account():
    def jobs(searches=(), **keyword):
        rows, _ = run([GOOD, *JOBS, *searches], keywords=[KEYWORD, KEYWORD | {"keyword": "odd jobs"} | keyword])
        return rows.filter(negative="jobs")["campaign"].to_list()

    assert jobs(campaign="Other") == ["Camp"]
    assert jobs(paused=True) == []
    assert jobs([search("steve jobs tent", 1, 1, campaign="Other")], campaign="Other") == []


@pytest.mark.parametrize(
    ("platform", "converted", "safe"),
    [
        ("google", "tent repairs", True),
        ("amazon", "tent repairs", False),
        ("google", "tent repiar", False),
        ("microsoft", "tent repiar", True),
        ("google", "tent repair-kit", False),
    ],
)
def test_the_platforms_own_rules_decide(platform, converted, safe):
    rows = [GOOD, search(converted, 1, 1), *(search(f"repair x{i}", 50) for i in range(6))]
    assert ("repair" in verdicts([row | {"platform": platform} for row in rows])) == safe


def test_a_phrase_inside_an_unspaced_query_is_seen():
    rows = [GOOD, search("無料 a", 150), search("無料 b", 150)]
    assert "無料" in verdicts(rows) and "無料" not in verdicts([*rows, search("テント無料配送", 1, 1)])


def test_close_variants_are_left_out():
    variants = [
        search(query, 200, keyword="family tent") for query in ("tents for family", "familytent", "famliy tent")
    ]
    rows, notes = run([GOOD, *variants])
    assert rows.is_empty() and "No negative to propose" in notes


def test_what_is_already_blocked_is_not_proposed():
    assert verdicts([GOOD, search("circus tent", 300), search("tent jobs", 300, status="excluded")]) == {}


def test_words_that_travel_together_stay_together():
    queries = ["san diego tent", "shop san diego", "ice hut fold", "ice hut pitch", "free free", "more free"]
    rows, _ = run([GOOD, *(search(query, 150) for query in queries)])
    assert sorted(rows["negative", "cost"].rows()) == [("free", 300), ("ice hut", 300), ("san diego", 300)]


def test_overlapping_savings_count_once_and_lend_no_proof():
    rows, _ = run([GOOD, search("free jobs", 200), search("jobs here", 200), search("free tent", 30)])
    assert rows["negative", "verdict", "cost", "saving"].rows() == [
        ("jobs", "block", 400, 400),
        ("free tent", "review", 30, 30),
    ]


def test_partial_checks_are_named_and_hold_back_phrases_only():
    rows, notes = run([GOOD, *JOBS], keywords=[], negatives=[])
    assert rows["negative", "verdict", "checks", "saving"].rows() == [
        ("jobs", "block", "partial", 300),
        ("jobs outdoors", "block", "partial", 0),
        ("tent jobs", "block", "partial", 0),
    ]
    assert "Search keywords report" in notes and "Negative keywords report" in notes
    rows, notes = run([GOOD, *JOBS], keywords=[KEYWORD | {"campaign": "Other"}])
    assert rows["checks"][0] == "partial" and "keywords of Camp" in notes


@pytest.mark.parametrize(("conversions", "said"), [(None, "no conversions column"), (0, "no conversion at all")])
def test_without_conversions_nothing_is_blocked(conversions, said):
    for options in ({}, {"target_cpa": 5}):
        rows, notes = run([row | {"conversions": conversions, "value": None} for row in (GOOD, *JOBS)], **options)
        assert "block" not in rows["verdict"] and said in notes


@pytest.mark.parametrize("missing", ["cost", "clicks", "campaign", "ad_group", "platform", "keyword", "currency"])
def test_a_missing_column_is_no_obstacle(missing):
    assert verdicts([row | {missing: None} for row in (GOOD, *JOBS)]) == {"jobs": "block"}


def test_a_campaign_that_tracks_nothing_is_not_blocked():
    assert set(verdicts([GOOD, *(row | {"campaign": "Untracked"} for row in JOBS)]).values()) == {"review"}


@pytest.mark.parametrize("other", [{"currency": "EUR"}, {"advertiser": "b"}, {"platform": "microsoft"}])
def test_nothing_is_pooled_between_accounts(other):
    mine = [row | {"advertiser": "a"} for row in (GOOD, search("red tent", 15))]
    rows, _ = run([*mine, *(row | other for row in mine)])
    assert rows["verdict", "cost"].rows() == [("watch", 15), ("watch", 15)]


def test_one_cpa_cannot_serve_two_currencies():
    with pytest.raises(CobidError, match="EUR and USD"):
        run([GOOD, GOOD | {"currency": "EUR"}], target_cpa=5)


def test_apple_gets_no_phrase_and_no_broad():
    rows, _ = run([row | {"platform": "apple"} for row in (GOOD, *JOBS)])
    assert rows["match_type"].to_list() == ["exact", "exact"]


def test_watch_has_only_searches_that_spent_a_target_cpa():
    rows = [GOOD, search("blue tent", 15), search("tent poem", 14), search("tent opera", 9)]
    keywords = [KEYWORD, KEYWORD | {"keyword": "blue canopy"}]
    assert run(rows, keywords)[0]["verdict", "negative", "distance"].sort("negative").rows() == [
        ("watch", "blue tent", 0),
        ("watch", "tent poem", 0.5),
    ]
    assert run(rows, keywords, watch=1)[0].height == 1


@pytest.mark.parametrize(("cost", "verdicts"), [(15, []), (25, ["watch"]), (35, ["review"])])
def test_a_search_that_only_names_the_product_must_spend_more(cost, verdicts):
    sold = [search("family tent", 1000, 100), search("large tent", 1000, 100)]
    rows, _ = run([*sold, search("large family tent", 5, cost=cost)], target_cpa=10)
    assert rows["verdict"].to_list() == verdicts


def test_the_forecast_blocks_a_stray_search_sooner_than_one_that_names_the_product():
    stray = search("opera", 14), search("ballet", 2)
    assert verdicts([GOOD, *stray, search("blue tent", 14)]) == {"opera": "review", "blue tent": "watch"}


@pytest.mark.parametrize(("last", "expected"), [(15, "review"), (2, None)])
def test_the_forecast_blocks_no_search_whose_keyword_has_stopped(last, expected):
    days = [dict.fromkeys(["start", "end"], date(2025, 1, number)) for number in range(1, 21)]
    sales = [search("tent", 100, 10, value=400, **day) for day in days]
    stray = [search("opera", 19, **days[0]), search("ballet", 8, **days[last])]
    assert verdicts([*sales, *(row | {"keyword": "stage"} for row in stray)]).get("opera") == expected


@pytest.fixture
def meaning(monkeypatch):
    """Say which searches are unwanted, and by which words, so that these tests do not rest on a stored model."""

    def tell(telling, unwanted):
        def meanings(account):
            rows = meanings_of(account, account.searches["query"].unique().sort())
            told = pl.col("text").replace_strict(telling, default=None, return_dtype=pl.String)
            facts = {"unwanted": unwanted, "kind": "generic" if unwanted == "intent" else unwanted, "confidence": 1.0}
            unwanted_rows = {name: pl.when(told.is_not_null()).then(pl.lit(fact)) for name, fact in facts.items()}
            return rows.with_columns(telling=told, **unwanted_rows).with_columns(pl.col("kind").fill_null("generic"))

        for module in ("waste", "irrelevant", "allowed"):
            monkeypatch.setattr(f"cobid.negatives.{module}.meanings", meanings)

    return tell


@pytest.mark.parametrize("conversions", [200, 0, None])
def test_an_unwanted_intent_is_a_phrase_before_it_has_cost_much(conversions):
    searches = [search("tent jobs", 1), search("tent maker jobs", 0), GOOD | {"value": None}]
    rows, notes = run([row | {"conversions": conversions and row["conversions"]} for row in searches])
    assert rows["verdict", "negative", "match_type", "search_terms"].rows() == [("review", "jobs", "phrase", 2)]
    assert ("only irrelevant searches" in notes) == (not conversions)


def test_the_profile_blocks_and_keeps():
    def found(searches, **profile):
        tables = Tables(searches=table(searches, SEARCHES))
        return proposed_negatives(Accounts(tables, Profile(**profile)).paid()[0])["negative", "verdict"].rows()

    assert found([GOOD, search("silk tent", 1)], block=["silk"]) == [("silk", "block")]
    assert found([GOOD, search("silk tent", 300)], keep=["silk"]) == []


@pytest.mark.parametrize("telling", ["tent", "for the", "1500"])
def test_no_core_word_filler_or_number_is_a_phrase(meaning, telling):
    meaning({"tent for the 1500": telling}, "intent")
    assert verdicts([GOOD, search("tent for the 1500", 1)]) == {}


def test_a_served_town_is_no_phrase_whatever_it_has_spent():
    tables = Tables(searches=table([GOOD, search("fresno tent", 150), search("yurt fresno", 150)], SEARCHES))
    rows = proposed_negatives(Accounts(tables, Profile(area=["Fresno"])).paid()[0])
    assert set(rows["match_type"]) == {"exact"}


def test_a_phrase_that_hits_wanted_searches_is_dropped(meaning):
    meaning({"dome circus": "dome"}, "intent")
    rows = [GOOD, search("dome circus", 1)]
    assert verdicts(rows, negatives=[]) == {"dome": "review"}
    assert verdicts([*rows, search("dome tent", 1)], negatives=[]) == {}


def test_rivals_are_only_watched_until_they_have_lost_much(meaning):
    meaning({"acme tent": "acme", "zorp tent": "zorp", "vexo tent": "vexo"}, "rival")
    rows = [GOOD, search("acme tent", 2, cost=2.6), search("vexo tent", 0)]
    assert verdicts([*rows, search("zorp tent", 30, 3)]) == {"acme": "watch"}
    cheap, notes = run([GOOD, search("acme tent", 1, cost=1.5), search("zorp tent", 30, 3)])
    assert cheap.is_empty() and "other firms may pay here" in notes
    assert verdicts([*rows, search("zorp tent", 900, 3)])["acme"] == "review"
    assert "vexo" not in verdicts([*rows, search("zorp tent", 900, 3)])


def test_a_few_conversions_do_not_show_that_rivals_pay(meaning):
    meaning({"acme tent": "acme", "zorp tent": "zorp"}, "rival")
    rows, _ = run([search("tent", 90, 9), search("acme tent", 2), search("zorp tent", 30, 3)])
    assert rows["negative", "verdict"].rows() == [("acme", "review")]
    assert "other firms' names have converted here" in rows["because"][0]


def test_an_off_topic_phrase_of_one_search_comes_last(meaning):
    meaning({"tent opera": "opera", "opera seats": "opera", "tent poem": "poem"}, "off topic")
    searches = [search("tent poem", 0), search("tent opera", 1, cost=3), search("opera seats", 1, cost=3)]
    assert run([GOOD, *searches])[0]["negative", "verdict"].rows() == [("opera", "review"), ("poem", "review")]


KINDS = ["red", "blue", "green", "big", "small", "light", "cheap", "warm", "tall", "round", "wide", "strong"]


def test_a_search_is_not_blocked_for_the_loss_of_its_ad_group():
    stoves = {"ad_group": "Stoves", "keyword": "stove"}
    searches = [GOOD, search("stove", 150, 6, **stoves), *(search(f"{kind} stove", 4, **stoves) for kind in KINDS)]
    account = Accounts(Tables(searches=table(searches, SEARCHES))).paid()[0]
    assert forecasts(account).filter(text="red stove")["verdict"].item() == "waste"
    assert proposed_negatives(account).is_empty()


def test_a_search_that_loses_by_its_own_word_is_one_row_for_all_its_ad_groups():
    searches = [search("party lights", 9, 1, ad_group="A")]
    for group in "AB":
        searches += [search("tent", 1000, 100, ad_group=group), search("canopy", 1000, 100, ad_group=group)]
        searches += [search(f"{kind} party", 7, ad_group=group) for kind in KINDS]
    rows, _ = run(searches)
    assert sorted(rows["negative"]) == sorted(f"{kind} party" for kind in KINDS)
    assert rows["verdict", "match_type", "ad_group", "clicks"].unique().rows() == [("review", "exact", None, 14)]
    assert 'searches with "party"' in rows["because"][0]


def test_a_search_for_a_dear_product_may_spend_more():
    yurts = {"ad_group": "Yurts", "keyword": "yurt"}
    for value, expected in ((800, {"big yurt": "review"}), (8000, {})):
        assert (
            verdicts([GOOD, search("yurt", 200, 20, value=value, **yurts), search("big yurt", 30, **yurts)]) == expected
        )


def test_nothing_is_proposed_for_a_stopped_place():
    states = pl.DataFrame({"platform": "google", "campaign": "Old", "state": "paused"})
    searches = table([GOOD, *(row | {"campaign": "Old"} for row in JOBS)], SEARCHES)
    assert proposed_negatives(Accounts(Tables(searches=searches, states=states)).paid()[0]).is_empty()


def random_account(seed):
    random = np.random.default_rng(seed)
    words = [f"w{i}" for i in range(60)]
    odds = 1 / np.arange(1, 61)
    return [
        search(
            " ".join(random.choice(words, random.integers(1, 5), p=odds / odds.sum())),
            clicks := int(random.integers(0, 12)),
            int(random.binomial(clicks, 0.03)),
            cost=round(clicks * random.lognormal(0, 1.5), 2),
            campaign=f"c{random.integers(3)}",
            keyword=f"w{random.integers(5)} w{random.integers(60)}",
        )
        for _ in range(500)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_random_accounts_against_a_plain_recount(seed):
    searches = random_account(seed)
    rows, _ = run(searches)
    assert rows.height > 3 and "block" not in rows["verdict"]
    claimed = set()
    for row in rows.iter_rows(named=True):

        def hits(text, row=row):
            return text == row["negative"] if row["match_type"] == "exact" else f" {row['negative']} " in f" {text} "

        scope = {i: s for i, s in enumerate(searches) if row["campaign"] in (None, s["campaign"])}
        covered = {i for i, s in scope.items() if hits(s["query"])}
        assert not any(hits(s["keyword"]) for s in scope.values())
        assert sum(searches[i]["conversions"] for i in covered) == 0
        assert row["cost"] == pytest.approx(sum(searches[i]["cost"] for i in covered))
        assert row["saving"] == pytest.approx(sum(searches[i]["cost"] for i in covered - claimed))
        claimed |= covered
    assert run(searches[::-1])[0].equals(rows)


def test_the_bar_keeps_the_sum_of_chances_within_the_allowance():
    tested = np.random.default_rng(0).exponential(3, 5000)
    bar = bar_for(tested)
    assert np.exp(-tested[tested > bar]).sum() <= FALSE_BLOCKS < np.exp(-tested[tested >= bar]).sum()


def test_conflicts_respect_scope_and_need_no_search_terms():
    keywords = [
        KEYWORD | {"keyword": "circus tent", **more}
        for more in ({}, {"campaign": "B"}, {"ad_group": "P", "paused": True})
    ]
    rows, _ = run([], keywords, report="conflicts")
    assert rows[:, :6].rows() == [("Camp", "Tents", "circus tent", "circus", "phrase", "campaign")]
    assert "1 live keyword blocked" in run([GOOD], keywords)[1]


def test_overlap_names_the_winner():
    rows = [
        search("big tent", 5, 1),
        search("big tent", 9, ad_group="Big", keyword="big"),
        search("big tent", 9, 5, campaign="B"),
    ]
    rows += [search("tent", 1), search("tent", 4, ad_group="Big", keyword="big")]
    found, _ = run(rows, report="overlap")
    assert found["query", "winner", "others", "cost"].rows() == [
        ("big tent", "Tents", "Big", 14),
        ("tent", "Tents", "Big", 5),
    ]


def test_asins_are_listed_apart():
    rows = [GOOD, search("b0aaaaaaa1", 20, 3), search("b0aaaaaaa1", 200, ad_group="Other"), search("b0aaaaaaa2", 200)]
    rows = [row | {"platform": "amazon", "campaign_id": "111111", "ad_group_id": "222222"} for row in rows]
    waste, notes = run(rows)
    assert waste.is_empty() and "2 ASINs" in notes
    assert run(rows, report="asins")[0]["verdict", "asin", "ad_group", "ad_group_id"].rows() == [
        ("target", "B0AAAAAAA1", None, None),
        ("block", "B0AAAAAAA2", "Tents", "222222"),
    ]


@pytest.mark.parametrize("report", ["waste", "conflicts", "overlap", "asins"])
@pytest.mark.parametrize("searches", [[], [{"query": "tent", "volume": 5}], [search("?", 3)], [search("tent", 0)]])
def test_an_empty_result_says_why(report, searches):
    rows, notes = run(searches, keywords=[], negatives=[], report=report)
    assert rows.is_empty() and "because" in rows and notes


@pytest.mark.parametrize("value", [None, 0])
def test_unknown_conversions_are_no_evidence_of_waste(value):
    good = GOOD | {"value": value}
    rows, notes = run(
        [good, search("red tent", 15), search("red tent", 200, None, value=value), search("x y", 90, None)]
    )
    assert rows["negative", "clicks", "cost", "saving"].rows() == [("red tent", 15, 15, 15)]
    assert "Not judged: 2 rows" in notes


def test_close_variants_of_an_exact_keyword():
    exact = {"keyword": "2 person tent", "match_type": "exact"}
    assert verdicts([GOOD, search("two person tent", 300, **exact), search("2 man tent", 2, **exact)]) == {}
    assert verdicts([GOOD, search("2 man tent", 300, **exact)]) == {"2 man tent": "block"}


@pytest.mark.parametrize(
    "options", [{"target_cpa": "40"}, {"target_roas": "4"}, {"watch": 1.5}, {"brand": [None]}, {"brand": 3}]
)
def test_settings_of_the_wrong_type(options):
    with pytest.raises(CobidError, match=r"must be (a|text)"):
        NegativeOptions(**options)


@pytest.mark.parametrize(("confidence", "verdict"), [(0.9, "block"), (0.6, "review")])
def test_blocking_rivals_sends_no_doubtful_name_unseen(monkeypatch, confidence, verdict):
    tables = Tables(searches=table([GOOD, search("zorvex tent", 1)], SEARCHES))
    account = Accounts(tables, Profile(rivals=["zorvex"], block=["rivals"])).paid()[0]
    rows = meanings(account).with_columns(confidence=pl.lit(confidence))
    for module in ("waste", "irrelevant"):
        monkeypatch.setattr(f"cobid.negatives.{module}.meanings", lambda _: rows)
    assert proposed_negatives(account)["negative", "verdict"].rows() == [("zorvex", verdict)]
