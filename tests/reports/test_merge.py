import itertools

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from cobid import CobidError
from cobid.reports import read_tables
from cobid.reports.periods import title_period


def report(dates, rows, header="Search term,Campaign,Ad group,Impr."):
    return f'Search terms report\n"{dates}"\n{header}\n{rows}\n'


def volumes(sources):
    return dict(read_tables(sources).searches.group_by("query").agg(pl.col("volume").sum()).rows())


def assert_same(left, right):
    for name in ("keywords", "negatives", "searches"):
        assert_frame_equal(getattr(left, name), getattr(right, name))


def test_everything_twice_changes_nothing(exports):
    assert_same(read_tables([exports, exports]), read_tables(exports))


def test_order_of_files_leaves_no_trace(exports):
    folders = [exports / name for name in ("amazon_bulk", "amazon_search_terms", "plain")]
    first, *others = map(read_tables, itertools.permutations(folders))
    for other in others:
        assert_same(first, other)


def test_the_same_data_in_another_format(exports):
    log, terms = exports / "plain/query_count.csv", exports / "google_search_terms/en_utf8.csv"
    assert volumes([log, pl.read_csv(log).reverse()]) == volumes(log)
    assert volumes([terms, pl.read_csv(terms, skip_lines=2, infer_schema=False)]) == volumes(terms)


def test_periods_add_up_and_overlaps_do_not(write):
    january = write(report("January 1, 2025 - January 31, 2025", "tent,C,G,10"), "jan.csv")
    february = write(report("1 February 2025 - 28 February 2025", "tent,C,G,10\ntarp,C,G,1"), "feb.csv")
    both = write(report("January 1, 2025 - February 28, 2025", "tent,C,G,20"), "both.csv")
    march = write(report("March 1, 2025 - March 31, 2025", "tent,C,G,5"), "mar.csv")
    assert volumes([january, february]) == {"tent": 20, "tarp": 1}
    assert volumes([january, february, both, march]) == {"tent": 25, "tarp": 1}


def test_daily_rows_overlap_day_by_day(write):
    header = "Day,Search term,Campaign,Ad group,Impr.\n"
    first = write(header + "2025-03-01,tent,C,G,1\n2025-03-02,tent,C,G,2\n", "a.csv")
    second = write(header + "2025-03-02,tent,C,G,2\n2025-03-03,tent,C,G,4\n", "b.csv")
    assert volumes([first, second]) == {"tent": 7}


def test_the_same_days_at_another_level_or_for_another_campaign(write):
    days = "March 1, 2025 - March 31, 2025"
    one, two = write(report(days, "tent,C,G,10"), "a.csv"), write(report(days, "tent,D,G,3"), "b.csv")
    account = write(report(days, "tent,13", "Search term,Impr."), "c.csv")
    assert volumes([account, one, two]) == {"tent": 13}


def test_a_repeat_still_tells_what_is_excluded(write):
    long = write(report("January 1, 2025 - March 31, 2025", "tent,C,G,30"), "a.csv")
    header = "Search term,Campaign,Ad group,Impr.,Added/Excluded"
    short = write(report("March 1, 2025 - March 31, 2025", "tent,C,G,9,Excluded", header), "b.csv")
    assert set(read_tables([long, short]).searches["status", "volume"].rows()) == {(None, 30), ("excluded", None)}


def test_logs_add_up_and_monthly_searches_do_not(write):
    assert volumes([write(f"query,count\ntent,{n}\n", f"{n}.csv") for n in (1, 2)]) == {"tent": 3}
    assert volumes([write(f"Keyword,Volume\ntent,{n}\n", f"{n}.csv") for n in (500, 400)]) == {"tent": 500}


def test_currencies_stay_apart(write):
    header = "Search term,Campaign,Ad group,Impr.,Cost,Currency code\n"
    paths = [write(f"{header}tent,C,G,1,2.50,{code}\n", f"{code}.csv") for code in ("USD", "eur")]
    assert sorted(read_tables(paths).searches["currency", "cost"].rows()) == [("EUR", 2.5), ("USD", 2.5)]


def test_one_google_account(exports):
    names = ("google_ads_editor", "google_keywords/en_utf16.csv", "google_keywords/en_utf8_device_segment.csv",
             "google_negatives", "google_search_terms/en_utf8.csv")  # fmt: skip
    tables = read_tables([exports / name for name in names])
    assert (tables.keywords.height, tables.negatives.height) == (21, 17)
    assert set(tables.searches["advertiser"]) == set(tables.keywords["advertiser"]) == {"Quillfern Outfitters"}


@pytest.mark.parametrize("names", [["microsoft"], ["amazon_bulk", "amazon_search_terms"]])
def test_names_and_ids_are_filled_across_files(exports, names):
    tables = read_tables([exports / name for name in names])
    place = ("platform", "advertiser", "campaign", "ad_group", "campaign_id", "ad_group_id")
    assert set(tables.searches.filter(~pl.col("automatic"))[place].rows()) == set(tables.keywords[place].rows())
    assert not tables.searches["ad_group_id"].has_nulls()


def test_one_account_on_each_platform_is_not_several_advertisers(exports):
    keywords = read_tables([exports / "microsoft", exports / "google_ads_editor"]).keywords
    assert keywords["advertiser"].count() == 0


def test_several_advertisers_stay_apart(write):
    paths = [write(f"advertiser,ad,keyword\n{name},1,tent\n", f"{name}.csv") for name in "ab"]
    assert sorted(read_tables(paths).keywords["advertiser"]) == ["a", "b"]


def test_a_renamed_ad_group_has_its_latest_name(write):
    header = "Search term,Campaign,Ad group,Ad group ID,Impr."
    old = write(report("May 1, 2025 - May 31, 2025", "tent,C,Old,7,1", header), "a.csv")
    new = write(report("June 1, 2025 - June 30, 2025", "tent,C,Recent,7,1", header), "b.csv")
    tables = read_tables([old, new])
    assert tables.searches["ad_group"].to_list() == ["Recent", "Recent"]
    assert tables.renames["campaign", "ad_group", "former"].rows() == [("C", "Recent", "Old")]


def test_a_folder_with_other_things_in_it(write, tmp_path, caplog):
    write("query,count\ntent,1\n", "2025/log.csv")
    for name in (".hidden.csv", "~$log.xlsx", "README.txt", "notes.md", "index/part.csv", "index/cobid.json"):
        write("query,count\nwrong,1\n", name)
    write("ad_group,keyword,score,because\nG,wrong,1,x\n", "suggestions.csv")
    write("name,salary\nx,1\n", "staff.csv")
    assert volumes(tmp_path) == {"tent": 1}
    assert "own result tables" in caplog.text
    assert "staff.csv" in caplog.text
    write("query,count\ntent,1\ntar", "broken.csv")
    with pytest.raises(CobidError, match=r"broken\.csv is cut off"):
        read_tables(tmp_path)


@pytest.mark.parametrize(
    "titles",
    [
        ["1. März 2025 - 31. März 2025"],
        ["1 de marzo de 2025 - 31 de marzo de 2025"],
        ["1 mars 2025 - 31 mars 2025"],
        ["2025年3月1日 - 2025年3月31日"],
        ["01/03/2025 - 31/03/2025"],
        ["Report Time: 3/1/2025,3/31/2025", "Last Completed Available Day: 4/1/2025"],
        ["# Start date: 20250301", "# End date: 20250331"],
        ["Mar 2025"],
    ],
)
def test_dates_in_titles(titles):
    assert list(map(str, title_period(titles)[0])) == ["2025-03-01", "2025-03-31"]


def test_a_later_reports_clicks_come_off_the_same_keyword_first(write):
    header = "Search term,Campaign,Ad group,Keyword,Impr.,Clicks"
    reports = {"2026-04-01 - 2026-06-30": (100, 20), "2026-04-08 - 2026-07-07": (80, 25)}
    paths = [
        write(
            f"Search terms report\n{days}\n{header}\nfamily tent,C,G,tent,900,{old}\n"
            f"family tent,C,G,[family tent],90,{new}\n",
            f"{days}.csv",
        )
        for days, (old, new) in reports.items()
    ]
    totals = read_tables(paths).searches.group_by("keyword").agg("clicks")
    assert {keyword: sum(clicks) for keyword, clicks in totals.rows()} == {"tent": 95, "family tent": 25}


@pytest.mark.parametrize(
    ("title", "first", "last"),
    [
        ("Dec 14 - Jan 12, 2027", "2026-12-14", "2027-01-12"),
        ("Dec 1 - 31, 2026", "2026-12-01", "2026-12-31"),
        ("1 - 31 Dec 2026", "2026-12-01", "2026-12-31"),
        ("14. Nov. bis 13. Dez. 2026", "2026-11-14", "2026-12-13"),
        ("14.11. - 13.12.2026", "2026-11-14", "2026-12-13"),
        ("Oct - Dec 2026", "2026-10-01", "2026-12-31"),
    ],
)
def test_a_period_may_give_its_year_or_month_once(title, first, last):
    assert list(map(str, title_period([title])[0])) == [first, last]


def test_a_guessed_period_that_overlaps_another_is_not_added_to_it(write):
    earlier = write(report("11/24/2026 - 12/23/2026", "tent,C,G,10"), "a.csv")
    later = write(report("12/8/2026 - 1/6/2027", "tent,C,G,12"), "b.csv")
    assert volumes([earlier, later]) == {"tent": 12}


def paid(write, days, places, cents=0):
    rows = (f"tent {word},{place},3,1,{1 + at + cents / 100}" for place in places for at, word in enumerate("abcdefgh"))
    return write(report(days, "\n".join(rows), "Search term,Campaign,Ad group,Impr.,Clicks,Cost"), f"{days}.csv")


@pytest.mark.parametrize("later", ["Camping,Tents", "Old,Domes", "Camping,Domes"])
def test_a_place_renamed_without_ids_counts_once(write, later):
    first = paid(write, "2026-05-01 - 2026-05-30", ["Old,Tents"])
    second = paid(write, "2026-05-08 - 2026-06-06", [later])
    keywords = write("Campaign,Ad group,Keyword,Match type\nOld,Tents,tent,Exact\n", "keywords.csv")
    tables = read_tables([first, second, keywords])
    place = tuple(later.split(","))
    assert tables.searches.group_by("campaign", "ad_group").agg(pl.sum("clicks")).rows() == [(*place, 8)]
    assert tables.keywords["campaign", "ad_group"].rows() == [place]
    assert set(tables.renames["former"]) == {"Old", "Tents"} - set(place)


def test_a_campaign_for_another_region_is_no_renamed_one(write):
    north = paid(write, "2026-05-01 - 2026-05-30", ["North,Tents"])
    south = paid(write, "2026-05-08 - 2026-06-06", ["South,Tents"], cents=7)
    assert set(read_tables([north, south]).searches["campaign"]) == {"North", "South"}


def test_a_former_name_may_be_given_to_another_campaign(write):
    first = paid(write, "2026-05-01 - 2026-05-30", ["Old,Tents"])
    second = paid(write, "2026-05-08 - 2026-06-06", ["Camping,Tents"])
    third = paid(write, "2026-07-01 - 2026-07-30", ["Camping,Tents", "Old,Stoves"], cents=7)
    places = read_tables([first, second, third]).searches["campaign", "ad_group"].rows()
    assert set(places) == {("Camping", "Tents"), ("Old", "Stoves")}
