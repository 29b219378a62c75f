import polars as pl
import pytest

from cobid.account.accounts import Accounts
from cobid.options.profile import Profile
from cobid.reports import read_tables
from cobid.terms.places import places_of

JOBS = [
    "plumber",
    "drain repair",
    "boiler service",
    "leak repair",
    "pipe fitter",
    "water heater",
    "sewer",
    "tap fitter",
]
TOWNS = ["fresno", "bakersfield", "modesto", "visalia", "sacramento", "stockton ca", "san diego"]
LOCAL = [f"{job} {town}" for job in JOBS for town in TOWNS]
SHOP = [f"poster {size}x{size + 2}" for size in range(200)]


def account(searches, group="Plumbing", converted=(), **profile):
    rows = pl.DataFrame(
        {"Search term": [*searches, *converted], "Conversions": [0] * len(searches) + [1] * len(converted)}
    )
    rows = rows.with_columns(pl.lit(group).alias("Ad group"), Campaign=pl.lit("Search"), Clicks=1, Cost=1.0)
    return Accounts(read_tables([rows]), Profile(**profile)).paid()[0]


def place(of, text):
    return places_of(of, pl.Series([text])).row(0)


@pytest.fixture(scope="module")
def californian():
    return account(LOCAL, area=["California"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("plumber fresno", ("Fresno, California", "fresno", True)),
        ("plumber fresno tx", ("Fresno, Texas", "fresno tx", False)),
        ("plumber in tucson today", ("Tucson, Arizona", "tucson", False)),
        ("plumber new mexico", ("New Mexico", "new mexico", False)),
        ("plumber mobile al", ("Mobile, Alabama", "mobile al", False)),
        ("plumber orange ca", ("Orange, California", "orange ca", True)),
        ("plumber ontario", ("Ontario, California", "ontario", True)),
        ("plumber ca", ("California", "ca", True)),
        ("plumber usa", ("United States", "usa", True)),
        ("movers tucson to fresno", ("Fresno, California", "fresno", True)),
    ],
)
def test_a_place_is_served_if_the_profiles_area_holds_it(californian, text, expected):
    assert place(californian, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "mobile plumber",
        "pipe orange",
        "meter reading",
        "plumber near me",
        "best plumber",
        "sink for sale",
        "drain ct",
        "",
    ],
)
def test_a_common_word_is_no_place(californian, text):
    assert place(californian, text) == (None, None, None)


def test_a_region_in_the_middle_of_a_search_is_outside_too(californian):
    assert place(californian, "plumber florida cost") == ("Florida", "florida", False)


def test_the_next_town_is_not_ruled_out():
    in_town = account(LOCAL, area=["Fresno, CA"])
    texts = pl.Series(["plumber fresno", "plumber visalia", "plumber california", "plumber san diego"])
    assert places_of(in_town, texts)["served"].to_list() == [True, None, True, False]


def test_a_place_that_converted_is_not_ruled_out():
    assert place(account(LOCAL, converted=["boiler tucson"], area=["California"]), "plumber tucson")[2] is None


def test_an_area_that_is_not_understood_has_no_outside():
    assert place(account(LOCAL, area=["Fresno", "the big valley"]), "plumber tucson")[2] is None


def test_without_a_profile_the_account_shows_its_area():
    texts = pl.Series(["plumber fresno", "plumber oakland", "plumber denver"])
    assert places_of(account(LOCAL), texts)["served"].to_list() == [True, None, False]
    assert places_of(account(LOCAL, group="Denver"), texts)["served"].to_list() == [True, None, True]
    assert places_of(account(LOCAL[:7]), texts)["served"].null_count() == 3


def test_in_a_shop_a_place_is_a_style():
    shop = account(SHOP, area=["US"])
    assert place(shop, "paris poster") == place(shop, "poster paris") == (None, None, None)


def test_the_own_brand_is_no_place():
    assert place(account(LOCAL, area=["California"], brand=["Tucson"]), "plumber tucson")[0] is None


def test_german_names_as_they_are_typed():
    german = account(["zaunbau köln", "tore bonn", "zaun kaufen"], area=["NRW"], language="de")
    texts = pl.Series(["zaunbau koeln", "zaunbau münchen", "tore und türen", "gut essen"])
    found = places_of(german, texts)
    assert found["place_words"].to_list() == ["koeln", "münchen", None, None]
    assert found["served"].to_list() == [True, False, None, None]


def test_no_texts_and_no_places():
    assert places_of(account(["tent"]), pl.Series([], dtype=pl.String)).schema == {
        "place": pl.String,
        "place_words": pl.String,
        "served": pl.Boolean,
    }
