"""Where a search that converted is sent."""

from dataclasses import replace
from datetime import date

import polars as pl
import pytest

import cobid

DESKS = ("Desks", "Oak", "[oak desk]", "oak desk", 300, 300, 30)
LAMPS = ("Lamps", "Brass", "[brass lamp]", "brass lamp", 300, 300, 30)


def adds(index, *columns, **options):
    rows = index.advise(top=1000, **options).filter(action="add")
    return {text: rest for text, *rest in rows.select("text", *columns or ("campaign", "ad_group")).rows()}


def solar(campaign):
    themes = {"Panels": "solar panels", "Loans": "solar loan", "Texas": "solar texas"}
    return [(campaign, name, keyword, keyword, 100, 100, 10) for name, keyword in themes.items()]


def test_a_search_leaves_its_ad_group_only_for_one_that_fits_clearly_better_in_its_campaign(account_of):
    won = [("South", "Panels", "solar panels", query, 10, 10, 2) for query in ("solar loan rates", "solar kit")]
    assert adds(account_of([*solar("North"), *solar("South"), *won])) == {
        "solar loan rates": ["South", "Loans"],
        "solar kit": ["South", "Panels"],
    }


def test_a_search_of_a_campaign_without_keywords_goes_where_it_fits_or_to_a_new_ad_group(account_of):
    queries = ["small oak desk", "wool rug", "round wool rug"]
    found = adds(
        account_of([DESKS, LAMPS, *(("Max", None, None, query, 10, 10, 2) for query in queries)]),
        *("campaign", "ad_group", "new_ad_group", "move"),
    )
    assert found.pop("small oak desk") == ["Desks", "Oak", False, False]
    assert found == {query: ["Max - keywords", "Wool Rug", True, False] for query in queries[1:]}


def test_a_rival_never_goes_to_a_generic_ad_group(account_of):
    index = account_of([DESKS, ("Desks", "Oak", "oak desk", "timberly oak desk", 40, 40, 8)])
    assert adds(index, "ad_group", "kind", competitor="timberly") == {"timberly oak desk": ["Rivals", "rival"]}


@pytest.mark.parametrize("keyword", [None, "desk"])
def test_on_amazon_a_winner_moves_to_the_exact_group_that_has_the_same_searches(account_of, keyword):
    automatic = [("Auto", "Desk", keyword, query, 30, 30, 6) for query in ("oak desk", "small oak desk")]
    found = adds(account_of([DESKS, LAMPS, *automatic], "amazon"), "campaign", "move", "source_campaign")
    assert found == {"small oak desk": ["Desks", True, "Auto"]}


@pytest.mark.parametrize(("sku", "campaign", "moves"), [("desk-1", "Desks", True), ("desk-2", "Auto - exact", False)])
def test_on_amazon_a_search_stays_with_its_product_whatever_its_words(account_of, sku, campaign, moves):
    products = [
        {"campaign": "Desks", "ad_group": "Oak", "sku": "desk-1"},
        {"campaign": "Auto", "ad_group": "Desk", "sku": sku},
    ]
    index = account_of([DESKS, ("Auto", "Desk", None, "small oak desk", 30, 30, 6)], "amazon", products=products)
    assert adds(index, "campaign", "move") == {"small oak desk": [campaign, moves]}


def test_on_amazon_a_shared_word_does_not_take_a_search_to_another_product(account_of):
    automatic = [("Auto", "Tray", None, query, 30, 30, 6) for query in ("serving tray", "oak serving tray")]
    assert {place[0] for place in adds(account_of([DESKS, *automatic], "amazon")).values()} == {"Auto - exact"}


def test_a_broad_winner_with_no_exact_group_stays_and_is_not_blocked(account_of):
    index = account_of([LAMPS, ("Desks", "Broad", "desk", "small oak desk", 30, 30, 6)], "amazon")
    assert adds(index, "ad_group", "move") == {"small oak desk": ["Broad", False]}


def test_one_conversion_of_a_search_unlike_its_ad_group_is_not_enough(account_of):
    usual = [("Desks", "Oak", "oak desk", f"oak desk {size}cm", 1, 1, 0) for size in range(60, 300)]
    odd = [("Desks", "Oak", "oak desk", *row) for row in (("cat litter", 1, 1, 1), ("writing table", 4, 4, 2))]
    index = account_of([DESKS, *usual, *odd])
    assert "cat litter" not in adds(index)
    assert "writing table" in adds(index)
    assert "not added: " in index.terms().filter(term="cat litter")["because"].item()


def test_one_conversion_is_not_enough_where_the_forecast_is_against_it(account_of):
    usual = [("Desks", "Oak", "oak desk", f"oak desk {size}cm", 20, 20, 1) for size in range(60, 300)]
    index = account_of([*usual, ("Desks", "Oak", "oak desk", "oak desk 50cm", 3, 3, 1)])
    assert "oak desk 50cm" in adds(index, target_cpa=30)
    assert "oak desk 50cm" not in adds(index, target_cpa=14)
    assert "is not forecast to pay, and" in index.terms(target_cpa=14).filter(term="oak desk 50cm")["because"].item()


@pytest.mark.parametrize(("platform", "keyword"), [("google", "oak desk"), ("amazon", None)])
def test_in_a_large_account_one_click_needs_a_keyword_only_if_the_search_is_often_shown(account_of, platform, keyword):
    usual = [("Desks", "Any", keyword, f"small oak desk {size}cm", 1, 1, int(size % 9 == 0)) for size in range(60, 300)]
    tables = account_of([DESKS, *usual], platform).tables
    rare, often = (cobid.Index(replace(tables, searches=tables.searches.with_columns(volume=n))) for n in (29.0, 30.0))
    assert "small oak desk 63cm" in adds(often)
    assert not any("small" in text for text in adds(rare))
    assert "too rare" in rare.terms().filter(term="small oak desk 63cm")["because"].item()


def test_in_a_large_account_one_conversion_must_meet_the_target_over_all_campaigns(account_of):
    usual = [("Desks", "Oak", "oak desk", f"oak desk {size}cm", 20, 20, 4) for size in range(60, 300)]
    sold = ("Desks", "Oak", "oak desk", "oak desk 50cm", 4, 4, 1)
    assert "oak desk 50cm" in adds(account_of([*usual, sold]), target_cpa=10)
    index = account_of([*usual, sold, ("Office", "Oak", "oak desk", "oak desk 50cm", 7, 7, 0)])
    assert "oak desk 50cm" not in adds(index, target_cpa=10)


def test_a_search_does_not_follow_a_word_that_only_describes_its_product(account_of):
    groups = {"Hybrid": "hybrid mattress", "Foam": "foam mattress", "Latex": "latex mattress", "Pillows": "pillow"}
    searches = [("Sleep", name, keyword, keyword, 100, 100, 10) for name, keyword in groups.items()]
    searches.append(("Sleep", "Hybrid", "hybrid mattress", "pillow top mattress", 4, 4, 2))
    assert adds(account_of(searches)) == {"pillow top mattress": ["Sleep", "Hybrid"]}


def test_on_amazon_a_winner_does_not_move_to_a_lookalike_group_that_fails_to_sell(account_of):
    automatic = [("Auto", "Desk", None, query, 30, 30, 6) for query in ("oak desk", "small oak desk")]
    failing = ("Desks", "Oak", "[oak desk]", "oak desk", 100, 100, 0)
    assert adds(account_of([failing, LAMPS, *automatic], "amazon"))["small oak desk"][0] == "Auto - exact"


def test_a_new_ad_group_is_named_for_the_narrowest_subject(account_of):
    lines = {"nova": ["pods", "fold"], "kiwi": ["slate", "watch"]}
    queries = [
        f"{start} {kind} case".replace("  ", " ")
        for maker, models in lines.items()
        for model in models
        for start in (f"{maker} {model}", model)
        for kind in ("", "wallet")
    ]
    queries += ["pods3 slim case", "case for kiwi"]
    found = adds(account_of([("Max", None, None, query, 10, 10, 2) for query in queries]), "ad_group")
    assert (found["pods3 slim case"], found["case for kiwi"]) == (["Pods Case"], ["Kiwi Case"])
    assert found["nova pods wallet case"] == found["pods case"] == ["Pods Case"]
    assert found["nova fold case"] == ["Fold Case"]


def test_a_town_goes_to_the_ad_group_that_is_named_for_it(account_of):
    places = {"Texas": "texas", "TX - San Antonio": "san antonio", "TX - Dallas": "dallas"}
    searches = [("South", name, f"solar {place}", f"solar {place}", 100, 100, 10) for name, place in places.items()]
    searches.append(("South", "Texas", "solar texas", "solar power san antonio", 4, 4, 2))
    assert adds(account_of(searches)) == {"solar power san antonio": ["South", "TX - San Antonio"]}


def test_a_search_of_an_amazon_group_with_many_products_goes_by_its_words(account_of):
    others = "cat bed", "tea pot", "door mat", "wall clock", "bath towel", "yoga block", "phone stand"
    automatic = [("Auto", "All", None, query, 30, 30, 6) for query in ("small oak desk", "oak desk mat", *others)]
    small = (*DESKS[:3], "small desk", 5, 5, 0)
    found = adds(account_of([DESKS, small, LAMPS, *automatic], "amazon"))
    assert found["small oak desk"] == ["Desks", "Oak"]
    assert found["oak desk mat"][0] == found["tea pot"][0] == "Auto - exact"


def until(index, **last_days):
    """The account with each campaign's searches running from the first of May to that day of it."""
    days = {campaign: date(2026, 5, day) for campaign, day in last_days.items()}
    end = pl.col("campaign").replace_strict(days, default=date(2026, 5, 30))
    tables = index.accounts.tables
    return cobid.Index(replace(tables, searches=tables.searches.with_columns(start=date(2026, 5, 1), end=end)))


@pytest.mark.parametrize(
    ("clicks", "last_day", "states", "campaign"),
    [
        (300, 28, (), "Desks"),
        (300, 20, (), "Auto - exact"),
        (5, 20, (), "Desks"),
        (5, 10, (), "Auto - exact"),
        (300, 10, [{"campaign": "Desks", "ad_group": "Oak", "state": "enabled"}], "Desks"),
    ],
)
def test_a_winner_is_not_moved_to_an_ad_group_that_seems_switched_off(account_of, clicks, last_day, states, campaign):
    automatic = [("Auto", "Desk", None, query, 30, 30, 6) for query in ("oak desk", "small oak desk")]
    index = account_of([(*DESKS[:4], clicks, clicks, clicks / 5), LAMPS, *automatic], "amazon", states=states)
    assert adds(until(index, Desks=last_day), "campaign")["small oak desk"] == [campaign]


def test_an_ad_group_that_has_stopped_gets_no_keyword_and_terms_says_so(account_of):
    index = account_of([DESKS, LAMPS, ("Desks", "Oak", "desk", "small oak desk", 30, 30, 6)], "amazon")
    assert "small oak desk" in adds(until(index))
    assert adds(stopped := until(index, Desks=10)) == {}
    assert "has stopped getting searches" in stopped.terms().filter(term="small oak desk")["because"].item()


@pytest.mark.parametrize(("price", "campaign"), [(110, "Desks"), (50, "Auto - exact")])
def test_on_amazon_a_winner_does_not_move_to_a_lookalike_group_with_another_price(account_of, price, campaign):
    automatic = [("Auto", "Desk", None, query, 30, 30, 6) for query in ("oak desk", "small oak desk")]
    plural = ("Desks", "Oak", "[oak desk]", "oak desks", 30, 30, 3)
    tables = account_of([DESKS, plural, LAMPS, *automatic], "amazon").accounts.tables
    value = pl.col("conversions") * pl.when(campaign="Desks").then(price).otherwise(100)
    index = cobid.Index(replace(tables, searches=tables.searches.with_columns(value=value)))
    assert adds(index, "campaign")["small oak desk"] == [campaign]
