from itertools import combinations
from pathlib import Path

import polars as pl
import pytest

import cobid
from cobid import CobidError
from cobid.reports.rankings import read_rankings

ROOT = Path(__file__).parents[2]
KEYWORD_GAP = ROOT / "docs/examples/rivals/keyword_gap.csv"


@pytest.fixture(scope="module")
def shop():
    return cobid.build([ROOT / "examples/keywords.csv", ROOT / "examples/negatives.csv"])


def statuses(shop, keywords, site="alpine-hut.example", **options):
    rival = pl.DataFrame({"Keyword": keywords, "URL": f"https://www.{site}/"})
    return dict(shop.gap(rival=rival, show="all", **options)["keyword", "status"].rows())


def test_what_is_missing_and_where_it_goes(shop):
    assert shop.gap(rival=KEYWORD_GAP)["keyword", "rival", "position", "volume", "cpc", "ad_group"].rows() == [
        ("firm mattress topper", "slumbrel.example", 6, 9900, 1.7, "Mattress toppers"),
        ("lever espresso machine", "tazzoli.example", 4, 6600, 0.95, "Espresso machines"),
        ("twin memory foam mattress", "slumbrel.example", 5, 4400, 2.1, "Memory foam mattresses"),
        ("conical burr coffee grinder", "tazzoli.example", 2, 2400, 0.85, "Coffee grinders"),
    ]


def test_every_other_keyword_is_accounted_for_and_has_no_place(shop):
    others = shop.gap(rival=KEYWORD_GAP, show="all").filter(pl.col("status") != "missing")
    assert {status: set(keywords) for status, keywords in others.group_by("status").agg("keyword").rows()} == {
        "shared": {"espresso machine"},
        "apart": {"tazzoli", "slumbrel mattress", "slumbrel login", "tazzoli alternatives", "wrenmoor reviews",
                  "how to clean a mattress", "wholesale espresso machine"},
        "unfit": {"coffee table"},
    }  # fmt: skip
    assert others["ad_group"].count() == 0 and not others["because"].has_nulls()


def test_variants_names_and_words_to_leave_out(shop):
    keywords = ["espresso machines", "alpinehut espresso machine", "red espresso machine", "espresso machine login"]
    assert statuses(shop, keywords, exclude=["red"]) == dict(zip(keywords, ["shared", *["apart"] * 3], strict=True))
    twins = statuses(shop, ["lever espresso machine", "lever espresso machines"])
    assert sorted(twins.values()) == ["apart", "missing"]


@pytest.mark.parametrize("site", ["espressomachine.example", "espresso.example"])
def test_a_domain_of_the_trades_own_words_is_no_name(shop, site):
    assert statuses(shop, ["lever espresso machine"], site) == {"lever espresso machine": "missing"}


def test_the_brand_tells_which_site_is_the_users_own(shop):
    rival = pl.DataFrame({"Keyword": ["lever espresso machine"], "tazzoli.example": [7], "wrenmoor.example": [2]})
    assert shop.gap(rival=rival, brand=["wrenmoor"])["rival", "position"].rows() == [("tazzoli.example", 7)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.csv", "Keyword,Position,Previous position,Search Volume,CPC,URL\ntent,9,1,900,1.5,https://blog.hut.co.uk/a\n"
         "tent,3,1,900,1.5,https://www.hut.co.uk/b\n"),
        ("hut.co.uk-adwords.Positions-uk.csv", "Title,Keyword,Position,Search Volume,CPC\n"
         "A,tent,3,900,1.5\nB,tent,4,900,1.5\n"),
        ("x.csv", "Keyword\tCountry\tVolume\tCPC\tPrevious position\tCurrent position\tCurrent URL\n"
         "tent\tgb\t900\t1.5\t1\t3\thttps://hut.co.uk/\nlost\tgb\t50\t1\t8\t\t\n"),
        ("x.csv", "Keyword,Volume,CPC,hut.co.uk/: URL,hut.co.uk/: Organic Position,hut.co.uk/: Organic Traffic\n"
         "tent,900,1.5,https://hut.co.uk/,3,70\n"),
        ("x.csv", "Keyword;Volume;CPC;https://www.hut.co.uk/;https://www.hut.co.uk/ (pages)\n"
         "tent;900;1,5;3;a\ntarp;5;1;0;\n"),
    ],
    ids=["semrush organic", "semrush paid", "ahrefs organic", "ahrefs content gap", "semrush gap"],
)  # fmt: skip
def test_each_tools_layout(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-16")
    rows = read_rankings([tmp_path / name] * 2)
    assert rows["keyword", "rival", "position", "volume", "cpc"].rows() == [("tent", "hut.co.uk", 3, 900, 1.5)]


def test_mistakes(shop, tmp_path):
    with pytest.raises(CobidError, match="no export of a rival's keywords"):
        shop.gap(rival=ROOT / "examples/search_terms.csv")
    with pytest.raises(CobidError, match="no account to compare"):
        cobid.build(KEYWORD_GAP).gap(rival=KEYWORD_GAP)
    shop.gap(rival=KEYWORD_GAP).write_csv(result := tmp_path / "gap.csv")
    for read in (cobid.build, lambda path: shop.gap(rival=path)):
        with pytest.raises(CobidError, match="cobid's own result"):
            read(result)


def test_a_rival_with_nothing_to_add(shop):
    assert statuses(shop, ["bank holidays"]) == {"bank holidays": "unfit"}


def test_a_pair_of_words_that_the_list_uses_in_another_sense():
    words = "home", "roof", "battery", "installer", "lease", "loan"
    own = [f"{one} solar system {other}" for one, other in combinations(words, 2)] + ["solar system", "solar warranty"]
    installer = cobid.build(pl.DataFrame({"ad_group": "Solar", "keyword": own}))
    bodies = "planets moons comets orbits asteroids neptune saturn venus mercury jupiter galaxy mobile"
    sky = [f"{word} solar system" for word in bodies.split()]
    alone = statuses(installer, ["hybrid solar system", "solar system warranty"])
    assert set(alone.values()) == {"missing"}
    among = statuses(installer, [*sky, "solar system warranty"])
    assert [keyword for keyword, status in among.items() if status == "missing"] == ["solar system warranty"]


def test_a_town_goes_to_the_campaign_that_serves_its_region():
    towns = {"Coast": ["san diego", "fresno", "sacramento"], "Plains": ["dallas", "houston", "san antonio"]}
    wordings = ["roof repair in {}", "roof repair company in {}", "roof repair quotes in {}"]
    rows = [(c, "Roofs", "roof repair", w.format(t), 5) for c, names in towns.items() for t in names for w in wordings]
    report = pl.DataFrame(rows, ["Campaign", "Ad group", "Keyword", "Search term", "Clicks"], orient="row")
    wanted = {"emergency roof repair in fresno": "Coast", "emergency roof repair in dallas": "Plains",
              "roof repair in bakersfield": "Coast", "roof repair in fort worth": "Plains"}  # fmt: skip
    rival = pl.DataFrame({"Keyword": list(wanted), "URL": "https://rival.example/"})
    assert dict(cobid.build(report).gap(rival=rival, min_score=0.1)["keyword", "campaign"].rows()) == wanted
