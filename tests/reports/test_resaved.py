"""The same data, stored as people and programs store it."""

import csv
import gzip
import io
import json
import zipfile

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

from cobid import CobidError
from cobid.reports import inspect, parse_numbers, read_table, read_tables

HEADER = ["Search term", "Campaign", "Ad group", "Impr.", "Cost"]
ROWS = [
    ["café tent", "Camp, north", "Tents", "1,200", "1234.50"],
    ['40" tv', "Camp, north", "Tents", "7", "0.25"],
    ["total", "Camp, north", "Tents; big", "3", "1.125"],
    ["null", "Trail", "Boots", "10", "0"],
]
RIGHT = [("café tent", 1200, 1234.5), ('40" tv', 7, 0.25), ("total", 3, 1.125), ("null", 10, 0)]


def text(rows=(HEADER, *ROWS), **options):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **options}).writerows(rows)
    return out.getvalue()


def zipped(**members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.csv", content)
    return out.getvalue()


def workbook(rows):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        book.add_worksheet("Notes").write(0, 0, "made up")
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number + 2, 1, row)
    return out.getvalue()


def parquet(frame):
    frame.write_parquet(out := io.BytesIO())
    return out.getvalue()


TYPED = [[*row[:3], *right[1:]] for row, right in zip(ROWS, RIGHT, strict=True)]
FRAME = pl.DataFrame(TYPED, schema=HEADER, orient="row")
COMMAS = [[*row[:3], *(cell.translate(str.maketrans(".,", ",.")) for cell in row[3:])] for row in ROWS]
FORMS = {
    "plain": text(),
    "semicolons and decimal commas": text([HEADER, *COMMAS], delimiter=";"),
    "unquoted tabs": "\n".join("\t".join(row) for row in [HEADER, *ROWS]),
    "pipes": text(delimiter="|"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "spaces after commas": text(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "crlf": text(lineterminator="\r\n"),
    "cr": text(lineterminator="\r"),
    "bom": "\ufeff" + text(),
    "cp1252": text().encode("cp1252"),
    "utf-16": text(delimiter="\t").encode("utf-16"),
    "titles": 'sep=,\nMy "best" report\n\n' + text(),
    "upper case": text([[f"{name.upper()} " for name in HEADER], *ROWS]),
    "reversed": text([row[::-1] for row in [HEADER, *ROWS]]),
    "empty rows": text([HEADER, [], *ROWS[:2], [""] * 5, *ROWS[2:], [], [" "]]),
    "trailing separators": text([HEADER, *([*row, ""] for row in ROWS)]),
    "two pasted together": text([HEADER, *ROWS[:2], ["Search terms report"], HEADER, *ROWS[2:]]),
    "own total": text([HEADER, *ROWS, ["Total", "", "", "1220", "1235.875"]]),
    "gzip": gzip.compress(text().encode()),
    "zip": zipped(Queries=text(), Pages="Top pages,Clicks\n/,3\n"),
    "xlsx": workbook([["A title"], HEADER, *TYPED]),
    "parquet": parquet(FRAME),
    "json": FRAME.write_json(),
    "indented json": json.dumps(FRAME.to_dicts(), indent=2),
    "json lines with a bom": "\ufeff" + FRAME.write_ndjson(),
    "json lines": FRAME.write_ndjson(),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(write, form):
    searches = read_tables(write(FORMS[form], "a [b]/data.csv")).searches
    assert searches["query", "volume", "cost"].rows() == RIGHT
    assert searches["campaign", "ad_group"].rows() == [tuple(row[1:3]) for row in ROWS]


@pytest.mark.parametrize("table", [FRAME, FRAME.lazy(), FRAME.to_pandas(), FRAME.to_arrow()], ids=type)
def test_frames(write, table):
    assert_frame_equal(read_tables(table).searches, read_tables(write(text())).searches)


def test_ids_survive_pandas_floats_and_mixed_columns():
    table = pd.DataFrame({"ad_group_id": [590483572660763, None, 7], "keyword": ["tent", "tarp", 4090]})
    assert read_tables(table).keywords["ad_group", "keyword"].rows() == [("590483572660763", "tent"), ("7", "4090")]


def test_a_list_of_keywords_per_ad():
    keywords = read_tables(pl.DataFrame({"ad": [1, 2], "keywords": [["a", "b"], ["c"]]})).keywords
    assert keywords["ad_group", "keyword"].rows() == [("1", "a"), ("1", "b"), ("2", "c")]


def test_a_legacy_byte_far_into_the_file(write):
    data = ("query,count\n" + "tent pegs,1\n" * 20_000 + "café,2\n").encode("cp1252")
    assert read_tables(write(data)).searches["query"][-1] == "café"


def test_named_encoding(write):
    path = write("query,count\nпалатка,2\n".encode("cp1251"))
    assert read_tables(path, encoding="cp1251").searches["query"].to_list() == ["палатка"]


def test_stray_quotes_do_not_swallow_rows(write):
    searches = read_tables(write('query\tcount\n"tent\t1\ntarp\t2\ntv 40"\t3\n')).searches
    assert searches["query", "volume"].rows() == [('"tent', 1), ("tarp", 2), ('tv 40"', 3)]


def test_a_list_may_hold_the_word_keyword(write):
    assert read_tables(write("x^2 graph\nkeyword\ntarp, blue\n")).searches["volume"].to_list() == [1, 1, 1]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["3.280", "12"], [3280, 12]),
        (["3.280", "295.0"], [3280, 295]),
        (["1,234,567", "1,23,456", "1 200", "1\u202f200", "1'200"], [1234567, 123456, 1200, 1200, 1200]),
        (["1.125", "0.5"], [1.125, 0.5]),
        (["1.2K", "1e3", "１２"], [1200, 1000, 12]),
        ([" --", "N/A", "#DIV/0!", "0-10", "< 10", "1K – 10K", "inf"], [None] * 7),
    ],
)
def test_counts(cells, numbers):
    table = pl.DataFrame({"query": [f"q{n}" for n in range(len(cells))], "count": cells})
    assert read_tables(table).searches["volume"].to_list() == numbers


@pytest.mark.parametrize(
    ("content", "cost", "currency"),
    [
        ("Suchbegriff;Impr.;Kosten\nzelt;5;3.280\n", 3280, None),
        ("Search term;Impr.;Cost\ntent;5;3.280\n", 3.28, None),
        ("Search term;Impr.;Cost\ntent;1.500;3.280\n", 3280, None),
        ("Search term;Impr.;Cost (EUR)\ntent;5;1.234,5\n", 1234.5, "EUR"),
        ("Search term;Impr.;Cost\ntent;5;12,50 €\n", 12.5, "EUR"),
        ("Search term;Impr.;Cost\ntent;5;$1,234.50\n", 1234.5, "$"),
    ],
)
def test_amounts(write, content, cost, currency):
    assert read_tables(write(content)).searches["cost", "currency"].row(0) == (cost, currency)


@pytest.mark.parametrize(
    ("rows", "queries"),
    [("a,1\nb,2\nc,4\nTotal,7\n", 3), ("a,1\nb,2\nTotal,8\n", 3), ("a,1\ntotal,1\n", 2), ("total: war,1\nb,2\n", 2)],
)
def test_a_total_is_known_by_its_sum(write, rows, queries):
    assert inspect(write("query,count\n" + rows))["searches"].item() == queries


@pytest.mark.parametrize("form", ["titles", "semicolons and decimal commas", "empty rows", "xlsx", "parquet", "json"])
def test_any_table_as_text(write, form):
    table = read_table(write(FORMS[form]), [{"search_term", "query"}, {"ad group"}])
    assert table.schema == dict.fromkeys(["search_term", "campaign", "ad_group", "impr", "cost"], pl.String)
    assert table["search_term"].to_list() == [row[0] for row in ROWS]
    assert parse_numbers(table["cost"]).to_list() == [row[2] for row in RIGHT]


def test_a_table_without_the_required_columns(write):
    with pytest.raises(CobidError, match=r"needs these columns: keyword or negative.*Search term, Campaign"):
        read_table(write(text()), [{"keyword", "negative"}])


def test_parse_numbers():
    assert parse_numbers(pl.Series(["1,250", None, "2"])).to_list() == [1.25, None, 2]
    with pytest.raises(CobidError, match="'high' in the column 'bid'"):
        parse_numbers(pl.Series("bid", ["1", "high"]))


def test_a_bare_list_as_keywords(write):
    assert read_table(write("tent\ntarp, blue\n"), [{"keyword"}]).rows() == [("tent",), ("tarp, blue",)]
