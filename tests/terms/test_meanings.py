import itertools

import polars as pl
import pytest

from cobid.account.accounts import Accounts
from cobid.account.memory import Memory
from cobid.negatives.waste import proposed_negatives
from cobid.options.profile import Profile
from cobid.reports.tables import Tables
from cobid.terms.meanings import MEANINGS, meanings, meanings_of

# A made-up shop, which sells bicycle helmets.
BEFORE = ["", "best", "cheap", "kids", "black", "womens", "light", "large", "red", "folding", "safe", "mens"]
THINGS = ["bike helmet", "cycling helmet", "bicycle helmets"]
AFTER = ["", "with visor", "for commuting", "with lights", "for sale", "price"]
GENERIC = [" ".join(filter(None, parts)) for parts in itertools.product(BEFORE, THINGS, AFTER)]
RIVALS = ["zorvex bike helmet", "zorvex helmet reviews", "kaskora cycling helmet", "walmart bike helmet"]
OTHERS = [
    "bike helmet jobs",
    "motorcycle insurance",
    "boat insurance",
    "pet insurance",
    "travel insurance",
    "bike tire pump",
    "trail bike helmet",
]


def account(*extra, memory=None, met=None, **profile):
    rows = [{"query": text, "clicks": 6, "conversions": float(i % 4 == 0)} for i, text in enumerate(GENERIC)]
    rows += [{"query": text} for text in RIVALS + OTHERS] + list(extra)
    usual = {"campaign": "Helmets", "ad_group": "All", "volume": 100, "clicks": 0, "conversions": 0.0, "status": None}
    searches = pl.DataFrame([usual | row for row in rows], infer_schema_length=None)
    tables = Tables(searches=searches, rivals=pl.DataFrame({"name": met} if met else None))
    return next(iter(Accounts(tables, Profile(**profile), memory)))


def said(account, text, *columns):
    return meanings_of(account, pl.Series([text])).select(columns).row(0)


@pytest.fixture(scope="module")
def shop():
    return account()


def test_a_firm_seen_once_with_no_click_is_a_rival_and_blocked_by_its_name(shop):
    assert said(shop, "kaskora cycling helmet", "kind", "name", "unwanted", "telling") == (
        "rival",
        "kaskora",
        "rival",
        "kaskora",
    )
    assert said(shop, "walmart bike helmet", "kind", "name") == ("rival", "walmart")
    assert "kaskora" in said(shop, "kaskora cycling helmet", "because")[0]


def test_the_trades_own_searches_are_generic_and_wanted(shop):
    found = meanings_of(shop, pl.Series(GENERIC))
    assert found.select("kind", "unwanted", "telling").unique().rows() == [("generic", None, None)]


def test_an_off_topic_search_is_blocked_by_the_word_that_its_like_share(shop):
    assert said(shop, "motorcycle insurance", "kind", "unwanted", "telling") == ("off topic", "off topic", "insurance")
    assert said(shop, "bike helmet jobs", "intent", "unwanted", "telling") == ("jobs", "intent", "jobs")


@pytest.fixture(scope="module")
def mats():
    """A made-up seller of floor mats, whose ads are also shown to people who ask about cars."""
    cars = ["toyota camry", "honda civic", "ford ranger", "jeep wrangler", "kia sportage"]
    sold = [f"{before} {car} floor mats".strip() for before in BEFORE for car in cars]
    asked = [f"{car} {word}" for car in cars for word in ("unboxing", "overheating", "rugs", "liner", "accessories")]
    rows = [{"query": text, "clicks": 20, "conversions": float(i % 2)} for i, text in enumerate(sold)]
    rows += [{"query": text, "clicks": 0, "conversions": 0.0} for text in asked]
    return next(iter(Accounts(Tables(searches=pl.DataFrame(rows).with_columns(ad_group=pl.lit("a"), volume=100)))))


@pytest.mark.parametrize("word", ["unboxing", "overheating"])
def test_a_question_about_what_the_product_is_for_is_blocked_by_its_word(mats, word):
    assert said(mats, f"honda civic {word}", "kind", "telling") == ("off topic", word)


@pytest.mark.parametrize("word", ["rugs", "liner", "accessories"])
def test_another_name_for_the_product_is_no_negative(mats, word):
    assert said(mats, f"honda civic {word}", "telling") == (None,)


def test_a_thing_beside_a_word_like_the_accounts_own_is_no_negative():
    assert said(account({"query": "scooter basket"}), "scooter basket", "kind", "telling") == ("off topic", None)


@pytest.mark.parametrize(("searches", "telling"), [(5, "video"), (1, "football video")])
def test_an_everyday_word_of_readers_blocks_alone_once_several_searches_leave_no_doubt(searches, telling):
    subjects = "football", "wedding", "cooking", "whale", "birthday"
    sold = [{"query": f"{text} size {size}", "clicks": 9, "conversions": 3.0} for text in GENERIC for size in (1, 2)]
    shop = account(*sold, *({"query": f"{subject} video"} for subject in subjects[:searches]))
    assert said(shop, "football video", "telling") == (telling,)


def test_a_thing_that_is_seen_once_is_blocked_by_two_words():
    assert said(account({"query": "garden hose"}), "garden hose", "telling") == ("garden hose",)


def test_a_negatives_reason_names_its_own_words(shop):
    reasons = dict(proposed_negatives(shop).select("negative", "because").rows())
    assert reasons["insurance"].startswith('"insurance" is in none of your keywords')


@pytest.mark.parametrize(
    "text", ["jharu bike helmet", "sundarta bike helmet", "bike helmet 2 teilig", "cordura bike helmet"]
)
def test_hindi_a_word_part_or_a_materials_trade_name_is_no_rival(shop, text):
    assert said(shop, text, "name") == (None,)


def test_words_that_buyers_use_are_no_negatives():
    asked = ["bike helmet features", "bike helmet vs hat", "bike helmet packages", "maroon bike helmet", "bikehelmet"]
    shop = account(*({"query": text} for text in asked), block=["off topic"])
    assert meanings_of(shop, pl.Series(asked))["telling"].count() == 0


@pytest.mark.parametrize("text", ["matte bike helmet", "polycarbonate bike helmet", "pikachu bike helmet", "خوذة"])
def test_a_material_a_motif_or_another_script_is_no_rival(shop, text):
    assert said(shop, text, "name") == (None,)


def test_texts_come_back_in_order_and_no_answer_depends_on_the_others(shop):
    texts = pl.Series(["vantrix helmet", "bike helmet", "", "vantrix helmet", "???", "ヘルメット", "helmet 4 kids"])
    together = meanings_of(shop, texts)
    assert together["text"].equals(texts) and together["because"].null_count() == 0
    assert together.equals(pl.concat(meanings_of(shop, texts[i : i + 1]) for i in range(len(texts))))
    assert together["kind"][0] == "rival"


def test_the_order_of_rows_leaves_no_trace(shop):
    backwards = next(iter(Accounts(Tables(searches=shop.searches.reverse()))))
    assert meanings(backwards).equals(meanings(shop))


@pytest.mark.parametrize("queries", [[], ["tent"], ["123", "?"]])
def test_an_account_with_next_to_nothing_has_meanings_too(queries):
    searches = pl.DataFrame({"query": queries}, {"query": pl.String}).with_columns(ad_group=pl.lit("a"))
    bare = next(iter(Accounts(Tables(searches=searches))))
    assert meanings(bare).schema == pl.Schema(MEANINGS) and meanings(bare).height == len(queries)
    assert said(bare, "red tent", "kind", "unwanted") == ("generic", None)


def test_buying_is_wanted_without_conversions_and_a_size_is_no_name():
    searches = pl.DataFrame({"query": ["solar panel battery price", "400kw solar"], "ad_group": "a", "clicks": 9})
    found = meanings(next(iter(Accounts(Tables(searches=searches)))))
    assert found.select("kind", "unwanted").unique().rows() == [("generic", None)]


def test_a_place_is_blocked_by_its_label():
    shop = account(area=["Texas"], block=["Fresno, California"])
    assert said(shop, "bike helmet in fresno ca", "unwanted", "telling") == ("profile", "fresno")


@pytest.mark.parametrize("sign", [{"clicks": 1, "conversions": 1.0}, {"status": "added"}])
def test_a_rival_that_converts_or_is_bid_on_is_not_unwanted(sign):
    shop = account({"query": "zorvex helmet", **sign})
    assert said(shop, "zorvex bike helmet", "kind", "unwanted", "telling") == ("rival", None, None)


def test_a_rival_in_the_profile_is_found_joined_split_and_misspelt():
    shop = account(rivals=["Safe Head"])
    for text in ("safe head bike helmet", "safehead helmet", "safeheed helmet", "safeheadhelmets"):
        assert said(shop, text, "kind", "name", "confidence") == ("rival", "safe head", 1)
    assert said(shop, "safe head bike helmet", "telling") == ("safe head",)
    assert said(shop, "safe bike helmet", "kind") == ("generic",)


def test_auction_insights_name_rivals_but_not_the_trade():
    shop = account(met=["trail", "helmets"])
    assert said(shop, "trail bike helmet", "kind", "name") == ("rival", "trail")
    assert said(shop, "cheap bike helmet", "kind") == ("generic",)


def test_the_profile_corrects_a_kind_in_every_search_with_the_word():
    shop = account(generic=["zorvex", "pump"], brand=["kaskora"])
    for text in ("zorvex bike helmet", "zorvx helmet", "bike tire pump"):
        assert said(shop, text, "kind", "unwanted") == ("generic", None)
    assert said(shop, "kaskora cycling helmet", "kind", "name", "unwanted") == ("brand", "kaskora", None)


def test_one_decision_covers_a_class_and_a_name_outweighs_it():
    shop = account(block=["rivals"], keep=["Zorvex", "jobs"])
    assert said(shop, "kaskora cycling helmet", "unwanted", "telling", "kept") == ("profile", "kaskora", False)
    for text in ("zorvex bike helmet", "bike helmet jobs"):
        assert said(shop, text, "unwanted", "telling", "kept") == (None, None, True)
    shop = account(keep=["rivals"], block=["zorvex"])
    assert said(shop, "zorvex bike helmet", "unwanted", "telling") == ("profile", "zorvex")
    assert said(shop, "kaskora cycling helmet", "unwanted", "kept") == (None, True)


def test_blocking_rivals_spares_a_guessed_name_that_converts():
    shop = account({"query": "zorvex helmet", "clicks": 1, "conversions": 1.0}, block=["rivals"])
    assert said(shop, "zorvex bike helmet", "unwanted", "telling") == (None, None)


def test_jargon_in_the_accounts_keywords_is_no_name():
    texts = [f"{before} mipsa bike helmet" for before in BEFORE[1:]]
    shop = account({"query": "mipsa helmet", "status": "added"}, *({"query": text} for text in texts))
    assert said(shop, "mipsa bike helmet", "kind") == ("generic",)


@pytest.mark.parametrize(("text", "intent"), [("plumber salary ohio", "jobs"), ("salary slip holder", "buying")])
def test_a_salary_is_a_job_seekers(shop, text, intent):
    assert said(shop, text, "intent") == (intent,)


def test_telling_words_are_never_in_a_search_that_converted():
    shop = account(exclude=["visor"])
    assert said(shop, "red bike helmet with visor", "unwanted") == ("profile",)
    for telling in meanings(shop)["telling"].drop_nulls().unique():
        assert not (" " + shop.converted["text"] + " ").str.contains(f" {telling} ", literal=True).any()


def test_a_rejected_negative_is_not_offered_again():
    decided = pl.DataFrame([{"kind": "negative", "text": "zorvex", "match_type": "phrase", "verdict": "rejected"}])
    assert said(account(memory=Memory(decided=decided)), "zorvex bike helmet", "unwanted", "telling") == (None, None)


OWN = ["wrenlid", "wrenlid helmet", "wrenlid bike helmet", "wrenlid reviews"]


@pytest.mark.parametrize(
    "sign",
    [
        {"campaign": "UK | Brand"},
        {"clicks": 30, "conversions": 9.0},
        {"volume": 9000, "clicks": 30, "conversions": 9.0, "status": "added"},
    ],
)
def test_the_own_brand_is_found_by_its_campaign_or_its_figures(sign):
    shop = account(*({"query": text, **sign} for text in OWN))
    assert said(shop, "wrenlid kids helmet", "kind", "name", "unwanted") == ("brand", "wrenlid", None)


@pytest.mark.parametrize("campaign", ["Non-brand", "Competitor brand"])
def test_other_campaigns_do_not_give_a_brand(campaign):
    assert said(account(*({"query": text, "campaign": campaign} for text in OWN)), "wrenlid", "kind") == ("rival",)


def test_the_device_that_a_product_is_for_is_no_rival():
    devices = ["iphone 15", "iphone 16 pro", "samsung s24", "samsung galaxy s25", "pixel 9"]
    forms = ["{} {} case", "{} case for {}", "{} {} cover"]
    texts = [form.format(*pair) for form in forms for pair in itertools.product(BEFORE[1:], devices)]
    texts += [f"{device} case" for device in devices]
    searches = pl.DataFrame({"query": [*texts, "zorvex iphone 15 case", "zorvex case"], "volume": 1})
    shop = next(iter(Accounts(Tables(searches=searches.with_columns(volume_kind=pl.lit("impressions"))), Profile())))
    assert meanings(shop).filter(kind="rival")["name"].to_list() == ["zorvex", "zorvex"]


COMPARED = [{"query": f"kaskora {words}"} for words in ("helmet", "helmet price", "helmet sale", "helmet red", "visor")]


def test_a_name_that_a_kept_search_holds_is_not_blocked_search_by_search():
    shop = account(*COMPARED, {"query": "kaskora vs zorvex"}, rivals=["kaskora"], block=["rivals"], keep=["zorvex"])
    assert set(meanings(shop).filter(name="kaskora")["telling"]) == {"kaskora helmet", None}


@pytest.mark.parametrize(
    ("text", "match_type", "blocks_the_name"), [("vs", "phrase", True), ("kaskora vs hat", "exact", False)]
)
def test_a_rejected_phrase_does_not_break_up_another(text, match_type, blocks_the_name):
    decided = pl.DataFrame([{"kind": "negative", "text": text, "match_type": match_type, "verdict": "rejected"}])
    shop = account(*COMPARED, {"query": "kaskora vs hat"}, memory=Memory(decided=decided), rivals=["kaskora"])
    assert (said(shop, "kaskora helmet", "telling") == ("kaskora",)) == blocks_the_name
