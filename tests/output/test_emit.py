import json
import os
import subprocess
import sys

import openpyxl
import polars as pl
import pytest

from cobid import CobidError
from cobid.output import check, emit

AWKWARD = ["=1+1", "+shoes", "-20 bag", "@home", "'=kept", "crème brûlée", "<r>x</r>", "http://a.example", "007"]


def suggestions(**changes):
    columns = {
        "campaign": ["Camp", "Camp", "Hike"],
        "ad_group": ["Tents", "Tents", "Boots"],
        "rank": [1, 2, 1],
        "keyword": ["family tent", "テント 軽量", "walking boots"],
        "score": [0.91234, 0.5, 0.25],
        "source": ["co-bid"] * 3,
        "because": ["bid on together with camping tent " * 4, "short", None],
        "match_type": ["exact"] * 3,
        "impressions": [1200.0, 3.0, None],
        "clicks": [10.0, 1.0, None],
        "cost": [12.5, 1.0, None],
        "conversions": [1.0, 0.0, None],
        "cpc": [1.25, 1.0, None],
        "volume": [None] * 3,
        "campaign_id": ["123456789012345"] * 3,
        "signals": [{"idbs": 0.5}] * 3,
    }
    return pl.DataFrame(columns | changes)


@pytest.mark.parametrize("width", [60, 80, 120])
def test_the_table_fits_and_has_headings(capsys, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    emit(suggestions())
    text = capsys.readouterr().out
    assert max(map(len, text.splitlines())) <= width
    assert text.count("Camp > Tents\n") == text.count("Hike > Boots\n") == 1
    assert "0.912" in text and "1,200" in text
    assert not any(hidden in text for hidden in ("123456789012345", "idbs", "volume"))
    assert ("No room for" in text) == (width == 60)


def test_wide_characters_keep_the_columns_straight(capsys):
    emit(pl.DataFrame({"keyword": ["テント", "abcdef"], "score": [1, 2]}))
    assert capsys.readouterr().out.splitlines()[1:] == ["テント       1", "abcdef       2"]


def test_a_keyword_is_never_cut_and_never_drives_the_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    emit(suggestions(keyword=["long " * 16, "[red]a\x1b[31m\nb", "c"], campaign=["\x1b]0;x"] * 3))
    text = capsys.readouterr().out
    assert "long " * 15 + "long" in text and "[red]a [31m b" in text and "\x1b" not in text


def test_scattered_groups_stay_a_column(capsys):
    emit(pl.DataFrame({"campaign": ["a", "b", "a"], "cost": [1.0, 2.0, 3.0]}))
    assert capsys.readouterr().out.split() == ["campaign", "cost", "a", "1.00", "b", "2.00", "a", "3.00"]


def test_nested_cells_are_json_for_programs_and_text_for_people(capsys, tmp_path):
    frame = pl.DataFrame({"samples": [["a", "b"]], "signals": [{"x": 1.0}], "score": [float("nan")]})
    mixed = frame.with_columns(pl.Series("skipped", [{"totals row": 2}], dtype=pl.Object))
    emit(mixed, None, "json")
    row = {"samples": ["a", "b"], "signals": {"x": 1.0}, "score": None}
    assert json.loads(capsys.readouterr().out) == [row | {"skipped": {"totals row": 2}}]
    emit(frame, None, "jsonl")
    assert json.loads(capsys.readouterr().out) == row
    emit(mixed, None, "csv")
    assert capsys.readouterr().out == "samples,score,skipped\na; b,,totals row: 2\n"
    emit(frame, tmp_path / "a.parquet")
    assert pl.read_parquet(tmp_path / "a.parquet").equals(frame)


@pytest.mark.parametrize("height", [0, 1, 100_001])
def test_json_and_csv_are_whole_at_any_length(tmp_path, height):
    frame = pl.DataFrame({"n": range(height)})
    emit(frame, tmp_path / "a.json")
    emit(frame, tmp_path / "a.csv")
    assert json.loads((tmp_path / "a.json").read_text()) == frame.to_dicts()
    assert (tmp_path / "a.csv").read_text("utf-8-sig").split() == ["n", *map(str, range(height))]


def test_parquet_does_not_repeat_a_dictionary(tmp_path):
    emit(
        pl.DataFrame({"keyword": pl.Series(["a"], dtype=pl.Enum(["a", *map(str, range(9999))]))}),
        tmp_path / "a.parquet",
    )
    assert (tmp_path / "a.parquet").stat().st_size < 2000


def test_csv_has_a_bom_and_no_formula(tmp_path):
    emit(pl.DataFrame({"keyword": pl.Series(AWKWARD[:4], dtype=pl.Categorical), "n": -1}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8") == "\ufeffkeyword,n\n'=1+1,-1\n'+shoes,-1\n'-20 bag,-1\n'@home,-1\n"


def test_a_workbook_keeps_text_and_ids_as_text(tmp_path):
    emit(pl.DataFrame({"keyword": AWKWARD, "campaign_id": 123456789012345678, "cost": 1.5}), tmp_path / "a.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows(min_row=2))
    assert [row[0].value for row in rows] == [text.replace("'", "''") for text in AWKWARD]
    assert {(row[0].data_type, row[0].hyperlink, row[1].value, row[2].value) for row in rows} == {
        ("s", None, "123456789012345678", 1.5)
    }


def test_too_many_rows_for_a_workbook_leave_the_old_file(tmp_path):
    (tmp_path / "a.xlsx").write_text("old")
    with pytest.raises(CobidError, match="1,048,575 rows"):
        emit(pl.DataFrame({"n": pl.int_range(1_048_576, eager=True)}), tmp_path / "a.xlsx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "format", "cause"), [("a.pdf", None, "Cannot tell"), ("a.csv", "json", "fit"), ("x/a.csv", None, "folder")]
)
def test_a_bad_output_is_refused_before_the_work(tmp_path, name, format, cause):
    with pytest.raises(CobidError, match=cause):
        check(tmp_path / name, format)


def test_output_is_utf8_in_any_locale_and_a_closed_pipe_is_quiet():
    code = "import polars as pl, cobid.output as o; o.emit(pl.DataFrame({'é': ['テ'] * 300000}), None, 'csv')"
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=env) as run:
        assert run.stdout.readline() == "é\n".encode()
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)
