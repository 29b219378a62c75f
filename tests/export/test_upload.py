import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from cobid import CobidError, build, write_upload
from cobid.output import emit
from cobid.reports import read_table, read_tables
from cobid.reports.tables import KEYWORDS, Tables, conform

EXAMPLES = Path(__file__).parents[2] / "examples"
PLACE = {"campaign": "Café", "ad_group": "Tents", "campaign_id": "123456789012345", "ad_group_id": "987654321098765"}
CAMPAIGN = PLACE | {"ad_group": None, "ad_group_id": None}


def as_downloaded(files):
    """An upload as the platform would give it back. As it is, it is never read as the account."""
    with pytest.raises(CobidError, match="is an upload file"):
        read_tables(files)
    frames = [read_table(file, [["keyword", "keyword_text", "negative_keyword"]]) for file in files]
    return read_tables([frame.with_columns(action=pl.lit("none")).drop("operation", strict=False) for frame in frames])


def keyword(text, **more):
    return PLACE | {"keyword": text, "match_type": "exact"} | more


def negative(text, **more):
    return CAMPAIGN | {"negative": text, "match_type": "exact", "verdict": "block"} | more


@pytest.fixture
def export(tmp_path):
    def export(rows, to="google", **options):
        table = pl.DataFrame(rows, infer_schema_length=None) if isinstance(rows, list) else rows
        return write_upload(table, to, tmp_path / ("up.xlsx" if to == "amazon" else "up.csv"), **options)

    return export


def lines(upload):
    return upload.files[0].read_text("utf-8-sig").splitlines()


MIXED = [keyword("größe tent", bid="1,25"), negative("jobs"), negative("free tent", **PLACE)]


def test_google_layout(export):
    assert lines(export(MIXED)) == [
        "Campaign,Ad Group,Keyword,Criterion Type,Max CPC,Status",
        "Café,Tents,größe tent,Exact,1.25,Paused",
        "Café,,jobs,Campaign Negative Exact,,",
        "Café,Tents,free tent,Negative Exact,,",
    ]


def test_microsoft_layout(export):
    upload = export(MIXED, "microsoft", enable=True)
    assert upload.files[0].read_bytes().startswith(b"\xef\xbb\xbfType,")
    assert lines(upload)[1:] == [
        "Format Version,,,,,,,,,6.0",
        "Keyword,Active,,,Café,Tents,größe tent,Exact,1.25,",
        "Campaign Negative Keyword,Active,,,Café,,jobs,Exact,,",
        "Ad Group Negative Keyword,Active,,,Café,Tents,free tent,Exact,,",
    ]


def test_amazon_layout_with_product_targets(export):
    products = [{"asin": "B0AAAAAAA1", "verdict": "target"}, PLACE | {"asin": "B0AAAAAAA2", "verdict": "block"}]
    upload = export([*MIXED, *products], "amazon", campaign="Café", ad_group="555555555", bid=0.5)
    header, *rows = openpyxl.load_workbook(upload.files[0])["Sponsored Products Campaigns"].values
    campaign, group = PLACE["campaign_id"], PLACE["ad_group_id"]
    assert len(header) == 31 and {(row[0], row[2], row[3]) for row in rows} == {
        ("Sponsored Products", "Create", campaign)
    }
    assert [[cell for cell in (row[1], *row[4:]) if cell] for row in rows] == [
        ["Keyword", group, "paused", 1.25, "größe tent", "exact"],
        ["Campaign Negative Keyword", "enabled", "jobs", "negativeExact"],
        ["Negative Keyword", group, "enabled", "free tent", "negativeExact"],
        ["Product Targeting", "555555555", "paused", 0.5, 'asin="B0AAAAAAA1"'],
        ["Negative Product Targeting", group, "enabled", 'asin="B0AAAAAAA2"'],
    ]


def test_apple_gets_a_file_for_each_layout_and_each_5000_rows(tmp_path):
    rows = [keyword(f"tent {i}", ad_group=f"g{i % 2}", ad_group_id=f"10000{i % 2}") for i in range(5001)]
    write_upload([pl.DataFrame(rows), pl.DataFrame([negative("jobs")])], "apple", tmp_path / "up.zip")
    with zipfile.ZipFile(tmp_path / "up.zip") as archive:
        sizes = {name: archive.read(name).count(b"\n") - 1 for name in archive.namelist()}
    assert sizes == {"up.csv": 5000, "up-2.csv": 1, "up-negatives.csv": 1}


@pytest.mark.parametrize("to", ["google", "microsoft", "amazon", "apple"])
def test_each_file_reads_back_to_the_same_rows(export, to):
    tables = as_downloaded(export(MIXED, to).files)
    campaign, group = (PLACE["campaign_id"], PLACE["ad_group_id"]) if to in ("amazon", "apple") else ("Café", "Tents")
    columns = "platform", "campaign", "ad_group", "match_type"
    assert tables.keywords[*columns, "keyword", "paused"].rows() == [(to, campaign, group, "exact", "größe tent", True)]
    assert set(tables.negatives[*columns, "negative"].rows()) == {
        (to, campaign, None, "exact", "jobs"),
        (to, campaign, group, "exact", "free tent"),
    }


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "json", "jsonl", "parquet"])
def test_awkward_text_survives_the_trip(export, tmp_path, ending):
    names = ["=Sale", "+Promo", "-Old", "@Home", "'=Odd", "Crème", "007", "null"]
    emit(pl.DataFrame([keyword("-20 bag", campaign=name) for name in names]), tmp_path / f"in.{ending}")
    assert export(tmp_path / f"in.{ending}").rows["campaign", "text"].rows() == [(name, "-20 bag") for name in names]


def test_a_table_saved_by_a_european_excel(export, tmp_path):
    text = "My picks;;;\r\nCampaign;Ad Group;Keyword;Bid\r\nCafé;Tents;[Crème];0,80\r\n;;;\r\n"
    (tmp_path / "in.csv").write_bytes(text.encode("cp1252"))
    assert export(tmp_path / "in.csv").rows.rows() == [("keyword", "Café", "Tents", "crème", "exact", 0.8)]


def test_only_proven_or_accepted_negatives_go_out(export):
    upload = export(
        [
            negative("a", verdict="Ｂlock.", match_type="Negative Exact"),
            negative("b", accept="no"),
            negative("c", verdict="review"),
            negative("d", verdict="watch", accept=" Yes"),
            negative("f", match_type="phrase", accept="✓"),
            negative("h", verdict=None),
            negative("i", accept="maybe"),
        ]
    )
    assert upload.rows["text"].to_list() == ["a", "d", "f"]
    assert upload.left_out["text"].to_list() == ["i"]


def test_marking_some_keywords_leaves_the_rest(export):
    assert export([keyword("a", accept="yes"), keyword("b")]).rows["text"].to_list() == ["a"]
    assert export([keyword("a", accept="no"), keyword("b")]).rows["text"].to_list() == ["b"]


def test_nothing_chosen_replaces_last_weeks_file_with_a_header(export):
    export([negative("a")])
    assert len(lines(export([negative("a", verdict="watch")]))) == 1


def test_defaults_go_only_to_rows_without_a_destination(export):
    pooled = {"negative": "jobs", "verdict": "block", "campaigns": '"A; 1"; B'}
    upload = export([{"phrase": "acme tent"}, keyword("a"), negative("b"), pooled], campaign="New", ad_group="Rivals")
    assert upload.rows["campaign", "ad_group", "text"].rows() == [
        ("New", "Rivals", "acme tent"),
        ("Café", "Tents", "a"),
        ("Café", None, "b"),
        ("A; 1", None, "jobs"),
        ("B", None, "jobs"),
    ]


def test_cpc_is_no_bid(export):
    assert export([keyword("a", cpc=9.0)]).rows["bid"].to_list() == [None]
    assert export([keyword("a", bid=2.0), keyword("b")], bid=0.5).rows["bid"].to_list() == [2.0, 0.5]


def test_a_keyword_and_a_negative_never_conflict(export):
    free = negative("free", match_type="phrase")
    upload = export([keyword("free tent"), keyword("free tent", campaign="Other"), free])
    assert upload.left_out["campaign", "because"].rows() == [("Café", "it conflicts with the new negative free")]
    assert export([keyword("free tent", accept="yes"), free]).left_out["text"].to_list() == ["free"]
    assert export([keyword("tents"), negative("tent")], "amazon").left_out["text"].to_list() == ["tents"]


@pytest.mark.parametrize(
    ("row", "to", "cause"),
    [
        (keyword(None), "google", "no keyword"),
        (negative("a", verdict="blok"), "google", "verdict is blok"),
        (keyword("what?"), "google", "character ?"),
        (keyword("a " * 11), "google", "11 words"),
        (keyword("=1+1"), "microsoft", "formula"),
        (keyword("-2+3+cmd|x"), "apple", "formula"),
        (keyword("#NAME?"), "microsoft", "spreadsheet changed"),
        (keyword("5-May"), "google", "spreadsheet changed"),
        (keyword('"a"'), "google", "contradict"),
        (keyword("a", match_type="fuzzy"), "google", "no fuzzy match"),
        (keyword("a", bid=0.0), "google", "bid"),
        (keyword("T-Rex"), "google", "repeats"),
        ({"phrase": "a"}, "google", "give campaign"),
        ({"phrase": "a", "campaign": "Café"}, "google", "give ad_group"),
        (keyword("a", campaign=PLACE["campaign_id"]), "google", "only its id"),
        (PLACE | {"asin": "B0AAAAAAA1"}, "google", "only Amazon"),
        (negative("a", match_type="broad"), "microsoft", "no broad match"),
        (keyword("-family tent"), "google", "starts with a minus"),
        (keyword("tent -used"), "microsoft", "search operator"),
        (negative("-20 bag"), "google", "search operator"),
        (negative("site:example.com tent"), "google", "search operator"),
        (keyword("call 415 555 0134"), "google", "personal number"),
        (keyword("a", action="delete"), "google", "its action must be"),
        (negative("a", status="Paused"), "google", "paused negative"),
        (keyword("a", bid=0.04), "microsoft", "limit of 0.05"),
        (keyword("a", bid=0.5, currency="INR"), "amazon", "limit of 1.00 INR"),
        (keyword("a", bid=1200.0), "amazon", "limit of 1,000.00"),
        (PLACE | {"asin": "B0AAAAAAA1"}, "amazon", "needs a bid"),
        ({"keyword": "a", "campaign": "X", "ad_group": "Y"}, "amazon", "bulk operations download"),
        (keyword("a", ad_group="Retyped"), "amazon", "changed the name"),
    ],
)
def test_a_row_that_fails_is_listed_with_its_cause(export, caplog, row, to, cause):
    upload = export([keyword("t rex"), keyword("fine"), row], to)
    assert upload.rows["text"].to_list() == ["t rex", "fine"]
    assert cause in upload.left_out["because"].item() and cause.lower() in caplog.text.lower()


def test_an_ad_group_takes_only_so_many_keywords(export):
    assert export([keyword(f"tent {i}") for i in range(1001)], "amazon").left_out["text"].to_list() == ["tent 1000"]


@pytest.mark.parametrize("damaged", ["1.23457E+14", "1,23457E+14", "123456789012346000"])
def test_an_id_that_excel_rounded_is_refused_where_it_matters(export, tmp_path, damaged):
    rows = [keyword("a", campaign_id=damaged)]
    with pytest.raises(CobidError, match="Excel"):
        export(rows, "amazon")
    assert not list(tmp_path.iterdir())
    assert export(rows, "google").rows.height == 1


def test_the_account_supplies_ids_and_guards_its_keywords(export):
    account = Tables(keywords=conform(pl.DataFrame([keyword("big tent")]), KEYWORDS))
    rows = [keyword("a", campaign_id="1.23457E+14", ad_group_id=None), negative("big", match_type="phrase")]
    upload = export(rows, "apple", account=account, match_type="broad")
    assert lines(upload)[1:] == ["CREATE,,a,BROAD,PAUSED,,123456789012345,987654321098765"]
    assert "live keyword big tent" in export(rows, account=account).left_out["because"].item()


def test_refusals_write_nothing(export, tmp_path):
    with pytest.raises(CobidError, match="No row can be exported"):
        export([{"phrase": "a"}])
    with pytest.raises(CobidError, match="needs these columns"):
        export([{"existing_negative": "a", "blocked_keyword": "a b"}])
    with pytest.raises(CobidError, match=r"up\.xlsx"):
        write_upload(pl.DataFrame([keyword("a")]), "amazon", tmp_path / "up.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["up.csv", "up-negatives.csv"])
def test_an_input_is_never_overwritten(export, tmp_path, name):
    emit(pl.DataFrame(MIXED), tmp_path / name)
    with pytest.raises(CobidError, match="part of the input"):
        export(tmp_path / name, "apple")
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("ending", ["csv", "xlsx", "json", "parquet"])
def test_a_real_result_exports_the_same_from_a_frame_and_a_file(export, tmp_path, ending):
    found = build([EXAMPLES / f"{name}.csv" for name in ("search_terms", "keywords", "negatives")]).negatives()
    emit(found, tmp_path / f"in.{ending}")
    rows = export(found).rows
    assert rows.height and rows.equals(export(tmp_path / f"in.{ending}").rows)


def test_the_week_from_the_command_line(tmp_path):
    def cobid(*arguments):
        subprocess.run([sys.executable, "-m", "cobid", *arguments], cwd=tmp_path, check=True)

    cobid(
        "negatives", *(EXAMPLES / f"{name}.csv" for name in ("search_terms", "keywords", "negatives")), "-o", "n.xlsx"
    )
    cobid("export", "n.xlsx", "--to", "google", "-o", "up.csv")
    assert ("Coffee", "repair", "phrase") in as_downloaded([tmp_path / "up.csv"]).negatives[
        "campaign", "negative", "match_type"
    ].rows()


@pytest.mark.parametrize(
    "cells",
    [
        {"match_type": "negative phrase"},
        {"match_type": "negativePhrase"},
        {"match_type": None, "Criterion Type": "Negative Phrase"},
        {"match_type": "phrase", "Entity": "Negative Keyword"},
        {"match_type": "phrase", "negative": "TRUE"},
        {"match_type": "phrase", "action": "block"},
    ],
)
def test_a_negative_among_keywords_stays_a_negative(export, cells):
    upload = export([keyword("tent"), keyword("free") | cells], match_type="broad")
    assert lines(upload)[1:] == ["Café,Tents,tent,Broad,,Paused", "Café,Tents,free,Negative Phrase,,"]


@pytest.mark.parametrize("kind", ["neg phrase", "excluded", "negative", "Ausschließend"])
def test_an_unknown_match_type_is_never_guessed(export, kind):
    upload = export([keyword("tent"), keyword("free", match_type=kind)], match_type="broad")
    assert (upload.rows["text"].to_list(), upload.left_out["text"].to_list()) == (["tent"], ["free"])


def test_an_editor_export_keeps_its_negatives(export):
    path = Path(__file__).parents[1] / "fixtures/exports/google_ads_editor/original_columns.csv"
    before, after = read_tables(path), as_downloaded(export(path).files)
    columns = "campaign", "ad_group", "negative", "match_type"
    assert after.negatives.height and set(after.negatives[columns].rows()) <= set(before.negatives[columns].rows())
    assert set(after.keywords["keyword", "match_type"].rows()) == set(before.keywords["keyword", "match_type"].rows())


def test_a_list_named_negatives_gives_no_keywords(export, tmp_path):
    (path := tmp_path / "negatives.txt").write_text("cheap\nused\n")
    assert export(path, campaign="C", ad_group="G").rows.is_empty()


@pytest.mark.parametrize(("accept", "expected"), [(None, [("tent", 1.5), ("pole", 3)]), ("yes", [("tarp", 2)])])
def test_hidden_rows_need_accepting_and_max_cpc_is_the_bid(export, tmp_path, accept, expected):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Mine & more")
    for row in ([], ["keyword", "Max. CPC", "accept"], ["tent", 1.5], [], ["tarp", 2, accept], ["pole", 3]):
        sheet.append(row)
    sheet.row_dimensions[5].hidden = True
    book.save(path := tmp_path / "edited.xlsx")
    assert export(path, campaign="C", ad_group="G").rows["text", "bid"].rows() == expected


@pytest.mark.parametrize(("automatic", "sent"), [(True, 2), (False, 1)])
def test_a_campaign_that_can_have_no_keywords_needs_no_list_of_them(export, automatic, sent):
    search = PLACE | {"platform": "google", "query": "tent jobs", "clicks": 3.0, "automatic": automatic}
    rows = [negative("jobs", match_type="phrase", checks="partial"), negative("free tent")]
    assert export(rows, account=Tables(searches=pl.DataFrame([search]))).sent.height == sent
