"""Whole plans, with the real sentence model. All phrases are made up."""

import csv
import io
from pathlib import Path

import polars as pl
import pytest

import cobid
from cobid.core.errors import CobidError
from cobid.core.progress import Notes, listening
from cobid.export import write_upload
from cobid.planning.edits import PLAN, group_totals, split_group, with_negatives
from cobid.planning.naming import group_names
from cobid.platforms.matching import blocked_in_scope
from cobid.text import ENGLISH

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples" / "plan"
IDEAS = EXAMPLES / "keyword_ideas.csv"
SCHOOL = "Spanish classes and private lessons for adults and kids, online and in Chicago. Book a free trial."
HEAD_TERMS = {"spanish classes", "learn spanish", "spanish lessons", "spanish courses", "spanish tutor"}
OTHER_THINGS = "french|italian|german|english|portuguese|dance|cooking|piano|swim|math|rice$|flu|job|free|memes|posters"


def planned(source, **options):
    if isinstance(source, list):
        source = pl.DataFrame({"query": source, "count": 10})
    with listening(notes := Notes()):
        return cobid.build(source).plan(**options), " ".join(notes.worded())


def groups_of(table):
    return dict(table.filter(action="add").select("keyword", "ad_group").iter_rows())


def self_blocks(table):
    keywords, negatives = table.filter(action="add").rename({"keyword": "text"}), table.filter(action="block")
    return sum(blocked_in_scope(negatives, keywords, name).height for name in ("google", "microsoft", "amazon"))


@pytest.fixture(scope="module")
def school():
    return planned(IDEAS, text=SCHOOL)


def assert_about_spanish_classes(keywords):
    assert set(keywords) >= HEAD_TERMS
    assert not pl.Series(list(keywords)).str.replace("price", "").str.contains(OTHER_THINGS).any()


def test_a_description_keeps_what_fits_with_the_head_terms_first(school):
    assert_about_spanish_classes(groups_of(school[0]))
    assert school[0]["volume"][0] == 49_500
    assert (school[0]["campaign"][0], school[0]["ad_group"][0]) == ("Spanish Classes", "Spanish Classes")


def test_head_terms_in_doubt_are_named():
    table, notes = planned(IDEAS, keywords="spanish classes", left_out=True)
    doubts = notes.partition("left out in doubt: ")[2].partition(".")[0].split(", ")
    in_doubt = table.filter(pl.col("because").str.starts_with("it may not be"), action="skip")
    assert doubts[0] == in_doubt["keyword"][0] and set(doubts) <= set(in_doubt["keyword"])


def test_one_seed_brings_in_no_others_of_its_kind():
    keywords = pl.Series(list(groups_of(planned(IDEAS, keywords="spanish classes")[0])))
    assert "spanish lessons" in keywords and keywords.str.contains("spanish").all()


def test_seeds_do_the_same():
    assert_about_spanish_classes(groups_of(planned(IDEAS, keywords=["Spanish classes", "learn spanish"])[0]))


def test_a_saved_page_does_the_same_and_no_negative_reads_as_a_keyword(run_cobid):
    done = run_cobid("plan", IDEAS, "--page", EXAMPLES / "landing_page.html", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(done.stdout.lstrip("\ufeff"))))
    assert_about_spanish_classes([row["keyword"] for row in rows if row["keyword"]])
    assert {(row["keyword"], row["bid"], row["volume"]) for row in rows if row["negative"]} == {("", "", "")}


def test_groups_are_named_for_what_an_ad_must_say(school):
    groups = groups_of(school[0])
    assert groups["spanish classes chicago"] == groups["learn spanish in chicago"] == "Spanish Classes Chicago"
    assert groups["spanish lessons for kids"] == "Spanish Classes for Kids"


def test_negatives_divide_groups_keep_out_the_rest_and_block_no_keyword(school):
    table, groups = school[0], groups_of(school[0])
    negatives = set(table.filter(action="block").select("ad_group", "negative").iter_rows())
    assert {(None, "french"), (None, "jobs"), (groups["spanish classes"], "kids")} <= negatives
    assert (None, "free") not in negatives  # the school offers a free trial
    assert self_blocks(table) == 0


def test_bids_lie_in_the_tools_range_and_the_long_tail_is_exact(school):
    keywords = school[0].filter(action="add")
    assert keywords["bid"].null_count() == 0
    assert keywords.drop_nulls("bid_low").select(pl.col("bid").is_between("bid_low", "bid_high").all()).item()
    match = dict(keywords.select("keyword", "match_type").iter_rows())
    assert (match["spanish classes"], match["best online spanish classes"]) == ("phrase", "exact")
    assert match["spanish lessons for kids"] == "phrase"  # as the group of `spanish lessons` blocks `kids`


def test_the_summary_counts_variants_once_and_prices_only_what_has_ranges(tmp_path):
    path = tmp_path / "ideas.csv"
    header = "Keyword,Currency,Avg. monthly searches,Top of page bid (low range),Top of page bid (high range)\n"
    path.write_text(
        f"{header}oak table,EUR,300,1.00,4.00\noak tables,EUR,300,1.00,4.00\npine table,EUR,100,2.00,8.00\n"
    )
    table, notes = planned(path)
    assert "400 of the 400 monthly searches" in notes and "125 to 500 EUR" in notes
    assert table.filter(keyword="pine table")["bid"].item() == 4
    path.write_text(f"{header}oak table,EUR,300,,\npine table,EUR,100,2.00,8.00\n")
    assert "100 clicks" not in planned(path)[1]


def test_a_plan_exports_whole(school, tmp_path):
    upload = write_upload([school[0]], to="google", output=tmp_path / "upload.csv", budget=20)
    assert upload.left_out.is_empty()


def test_without_a_description_every_phrase_has_a_row_and_order_does_not_matter():
    phrases = [*pl.read_csv(IDEAS, skip_rows=2)["Keyword"], "one two three four five six seven eight nine ten eleven"]
    table, _ = planned(phrases, groups=7)
    assert sorted(table["keyword"].drop_nulls()) == sorted(phrases)
    assert table.filter(action="skip")["keyword"].to_list() == phrases[-1:]
    assert len(set(groups_of(table).values())) == 7
    assert table.equals(planned(phrases[::-1], groups=7)[0])
    assert self_blocks(table) == 0


@pytest.mark.parametrize(
    "kinds, patterns",
    [
        (
            ["miele", "zanussi", "beko", "sharp"],
            ["{} oven repair", "{} oven service", "{} fridge repair", "fix {} fridge"],
        ),
        (["denver", "seattle", "boston"], ["roofer in {}", "roof repair {}", "new roof cost {}", "roofing company {}"]),
        (["диван", "ноутбук", "велосипед"], ["купить {}", "{} цена", "{} недорого", "{}ы каталог"]),
        (["冷蔵庫", "自転車", "掃除機"], ["{} 通販", "{} おすすめ", "安い{}", "{}の価格"]),
        (["geländer", "zaun", "treppe"], ["{} kaufen", "edelstahl{}", "{} aus metall", "{} preise"]),
        (["xk4410", "tn2420", "qz9087"], ["{}", "{} xl", "{} original", "{} 2 pack"]),
    ],
    ids=["brands", "places", "russian", "japanese", "compounds", "codes"],
)
def test_the_one_thing_that_an_ad_must_name_decides_the_group(kinds, patterns):
    groups = groups_of(planned([pattern.format(kind) for kind in kinds for pattern in patterns], groups=len(kinds))[0])
    found = [{groups[pattern.format(kind)] for pattern in patterns} for kind in kinds]
    assert [len(names) for names in found] == [1] * len(kinds)


def kept(phrases, **options):
    """The phrases are given the most searched first."""
    log = pl.DataFrame({"query": phrases, "count": range(10 * len(phrases), 0, -10)})
    return set(groups_of(planned(log, **options)[0]))


def test_a_head_term_may_leave_out_what_its_longer_forms_say():
    longer = [f"{colour} z flip 6 phone case" for colour in ("red", "slim", "clear", "leather", "cute", "blue", "pink")]
    others = ["airpods case", "pillow case", "z flip 6"]
    assert kept(["z flip 6 case", *others, *longer], text="We make phone cases.") - {*longer} == {"z flip 6 case"}


@pytest.mark.parametrize(
    "text, fitting, others",
    [
        ("We make coal forges. We also supply fire bricks.", ["fire bricks", "coal forge"], ["lego bricks"]),
        ("We sell kitchen and bathroom faucets.", ["kitchen faucet", "bathroom faucet"], ["kitchen", "kitchen table"]),
        ("We make carry on luggage and pull up bars.", ["carry-on luggage", "pullup bar"], ["carry permit"]),
        ("We sell shoe charms that fit Crocs.", ["shoe charms", "crocs charms"], ["crocs shoes", "crocs for men"]),
        ("We sell AirPod cases.", ["air pod case", "airpods case"], ["airpods", "coffee pod"]),
    ],
    ids=["a later sentence", "a shared head", "particles", "what it goes with", "a word split in two"],
)
def test_each_thing_that_is_sold_is_found(text, fitting, others):
    assert kept([*others, *fitting], text=text) == set(fitting)


def test_a_word_from_elsewhere_on_the_page_does_not_make_a_wider_term_fit():
    text = "We sell bathroom shelves and corner shelves."
    phrases = ["bathroom shelves", "corner shelves", "shelves", "wall shelves", "bathroom shelf"]
    alone, with_more = (
        dict(planned(phrases, text=text + more, left_out=True)[0].select("keyword", "fit").rows())
        for more in ("", " Wipe the wall, press, and wait overnight.")
    )
    assert with_more["wall shelves"] == pytest.approx(alone["wall shelves"], abs=0.1)
    assert with_more["wall shelves"] < with_more["bathroom shelf"] - 0.2


def test_a_product_is_found_though_nobody_searches_in_the_descriptions_words():
    phrases = ["tax return", "mens watches", "watch movies online"]
    table, _ = planned(phrases, text="We sell wristwatches.", left_out=True)
    fit = dict(table.select("keyword", "fit").rows())
    assert fit["mens watches"] > 0.4 > max(fit["tax return"], fit["watch movies online"])


def test_the_head_terms_of_an_installer_may_be_wider_than_its_description():
    fitting = ["solar installers", "solar installation"]
    others = ["solar eclipse", "rooftop bar", "solar installer salary"]
    assert kept([*others, *fitting], text="We design and install rooftop solar for homeowners.") == set(fitting)


def test_a_plural_has_the_fit_of_its_singular():
    phrases = ["bathroom shelves", "shower organizers", "bathroom organizer", "bathroom organizers"]
    table, _ = planned(phrases, keywords=phrases[:2], left_out=True)
    assert table.filter(pl.col("keyword").is_in(phrases[2:]))["fit"].unique_counts().to_list() == [2]


def test_a_seed_does_not_bring_in_the_whole_trade():
    panels = [f"{size} watt solar panels" for size in range(100, 500, 10)]
    assert kept(["solar panels", "solar solar panels", "solar battery", *panels], keywords="solar battery") == {
        "solar battery"
    }


def test_no_two_names_differ_only_in_plural_or_order():
    rows = pl.DataFrame({"label": [0, 1, 2], "keyword": ["oak table", "oak tables", "table oak"]})
    names = group_names(rows.with_columns(name=pl.lit(None, pl.String), place=pl.lit(None, pl.String)), ENGLISH)
    assert names.to_list() == ["Oak Table", "Oak Tables 2", "Table Oak 3"]


def test_a_search_for_a_small_firm_is_left_out():
    towns = [f"metallbau {town}" for town in ("hannover", "bielefeld", "minden", "hameln")]
    assert kept(["dörhage metallbau gmbh", "metallbau", *towns], keywords="metallbau") == {"metallbau", *towns}


def test_a_description_in_another_language():
    fitting = ["zapatos de cuero", "comprar zapatos de cuero", "zapatos de cuero para hombre", "botas de montaña"]
    others = ["sofá de cuero", "crema para zapatos de cuero", "bicicleta de montaña", "recetas de cocina"]
    table, _ = planned(fitting + others, text="Vendemos zapatos de cuero y botas de montaña. Envío gratis.")
    assert set(groups_of(table)) == set(fitting)


def test_what_the_user_excludes_or_does_not_serve_is_left_out_with_the_reason():
    phrases = ["roof repair", "metal roof repair", "roof repair in denver", "roof repair in seattle"]
    table, _ = planned(phrases, keywords="roof repair", exclude="metal", area="Denver", left_out=True)
    assert set(groups_of(table)) == {"roof repair", "roof repair in denver"}
    assert "outside your area" in table.filter(keyword="roof repair in seattle")["because"].item()


def test_an_accounts_own_keywords_and_campaign_names_are_not_used_again(tmp_path):
    path = tmp_path / "terms.csv"
    path.write_text(
        "Search term,Keyword,Campaign,Ad group,Impr.,Clicks,Cost,Conversions\n"
        "oak table,oak table,PINE TABLE,Oak,90,9,9.00,1\npine table,oak table,PINE TABLE,Oak,50,4,6.00,1\n"
    )
    table, _ = planned(path)
    assert table.select("action", "campaign", "keyword", "bid").rows() == [
        ("add", "Pine Table 2", "pine table", 1.5),
        ("skip", None, "oak table", None),
    ]
    with pytest.raises(CobidError, match="There is a campaign"):
        planned(path, campaign="pine table")


def test_nothing_fits_and_bad_input():
    table, notes = planned(["oak table", "pine table"], text="Scuba diving holidays.")
    assert table.is_empty() and table.columns == list(PLAN) and "None of the 2 phrases" in notes
    assert planned(["oak table"], keywords="the")[0].is_empty()
    assert "too few" in planned(["oak table", "oak tables"], groups=2)[1]
    with pytest.raises(CobidError, match="no words"):
        planned(["oak table"], text="<html><body><script>x</script></body></html>")


def test_a_split_keeps_every_keyword_and_touches_one_group(school):
    before = groups_of(school[0])
    table = split_group(school[0], "Spanish Classes")
    after = groups_of(table)
    assert after.keys() == before.keys() and group_totals(table).height == group_totals(school[0]).height + 1
    assert all(after[keyword] == name for keyword, name in before.items() if name != "Spanish Classes")
    assert self_blocks(table) == 0
    with pytest.raises(CobidError, match="no ad group"):
        split_group(table, "Nowhere")


def test_negatives_follow_an_edit(school):
    assert with_negatives(school[0]).equals(school[0])
    edited = school[0].with_columns(
        pl.col("ad_group").replace("Spanish Classes for Kids", "Spanish Classes"),
        pl.col("keyword").replace("spanish tutor cost", "french tutor cost"),
    )
    assert self_blocks(edited) > 0
    mended = with_negatives(edited)
    assert self_blocks(mended) == 0 and "german" in mended["negative"]


def test_a_plan_keeps_the_other_spelling_as_it_was_searched():
    table, _ = planned(["bench vise", "bench vice", "vice president", "garden bench"], text="We make bench vises.")
    assert set(groups_of(table)) == {"bench vise", "bench vice"}


FLOSSERS = ["water flosser", "cordless water flosser", "water flosser for braces", "best water flosser"]
BRANDED = ["zorvex water flosser", "zorvex cordless water flosser"]


def test_another_makers_product_is_left_out_with_a_note():
    table, notes = planned(FLOSSERS + BRANDED, keywords=["water flosser", "cordless water flosser"])
    assert set(groups_of(table)) == set(FLOSSERS)
    assert "2 left out because they seem to name another firm: zorvex." in notes
    assert "`keep`" in notes


@pytest.mark.parametrize(
    ("seeds", "keep"), [(["zorvex flosser"], []), ([], ["Zorvex"]), ([], ["rivals"])], ids=["said", "name", "class"]
)
def test_a_maker_that_the_user_names_stays(seeds, keep, tmp_path):
    pl.DataFrame({"query": FLOSSERS + BRANDED, "count": 10}).write_csv(tmp_path / "log.csv")
    (tmp_path / "cobid.toml").write_text(f"keep = {keep}")
    table, _ = planned(tmp_path / "log.csv", keywords=["water flosser", "cordless water flosser", *seeds])
    assert set(BRANDED) <= set(groups_of(table))


def test_what_the_product_goes_with_is_not_its_maker():
    phrases = ["phone case", "zorvex phone case", "zorvex phone cases", "phone case for zorvex"]
    assert "zorvex phone case" in groups_of(planned(phrases, text="We sell phone cases.")[0])


def test_a_repair_fits_as_well_with_a_make_as_without():
    plain = ["dryer repair", "oven repair", "dishwasher repair"]
    phrases = [f"{make}{repair}" for make in ("", "haier ", "whirlpool ") for repair in plain]
    table, _ = planned(phrases, text="We repair dryers, ovens and dishwashers.")
    fits = dict(table.filter(action="add")["keyword", "fit"].rows())
    assert [fits.get(phrase) for phrase in phrases] == [fits[repair] for repair in plain] * 3


def test_the_make_of_what_is_repaired_is_no_rival():
    phrases = ["fridge repair", "samsung fridge repair", "lg fridge repair", "joes fridge repair llc", "samsung fridge"]
    assert kept(phrases, text="We repair fridges and freezers.") == set(phrases[:3])


def test_in_a_short_list_a_synonym_is_weighed_though_it_shares_no_word():
    table, _ = planned(["couch for sale", "sofas", "tax return"], text="We sell sofas.", left_out=True)
    fit = dict(table.select("keyword", "fit").rows())
    assert fit["sofas"] > fit["couch for sale"] > 0.25 > fit["tax return"]


def test_a_make_that_the_description_lists_is_not_called_another_firm():
    phrases = ["headphones", "wireless headphones", "sennheiser headphones", "sennheiser wireless headphones"]
    table = planned(phrases, text="We sell headphones from Sennheiser and Sony.")[0].filter(action="add")
    assert "sennheiser headphones" in table["keyword"]
    assert not table["because"].str.contains("another firm").any()


@pytest.mark.parametrize(
    ("keywords", "name"),
    [(["are rug", "large rug"], "Large Rug"), (["over ear headphones", "over-ear headphones", "over-ear set"], "Over")],
)
def test_a_name_has_no_slip_and_no_word_twice(keywords, name):
    rows = pl.DataFrame({"label": 0, "keyword": keywords})
    found = group_names(rows.with_columns(name=pl.lit(None, pl.String), place=pl.lit(None, pl.String)), ENGLISH)[0]
    assert found.startswith(name) and found.lower().count("over") <= 1


def test_what_the_description_rules_out_is_not_bought():
    wanted = ["solar panels", "solar panel cost"]
    found = kept([*wanted, "solar panel lease", "leases"], text="We install solar panels. No leases.")
    assert found == set(wanted)


def test_a_far_city_is_left_out_though_a_village_in_the_area_has_its_name():
    wanted = ["roof repair", "roof repair houston", "roof repair in dallas"]
    assert kept([*wanted, "roof repair san diego"], text="We do roof repair in Texas.") == set(wanted)


@pytest.mark.parametrize(
    ("text", "places"), [("Roof repair from Denver.", 3), ("Roof repair from Denver, and in Boston.", 2)]
)
def test_where_a_business_is_from_adds_to_an_area_but_makes_none(text, places):
    phrases = [f"roof repair in {town}" for town in ("denver", "boston", "seattle")]
    assert kept(phrases, text=text) == set(phrases[:places])
