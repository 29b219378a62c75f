"""However a reviewer marks the rows of a table, one that is marked no stays out."""

import polars as pl
import pytest

from cobid import CobidError, write_upload
from cobid.output import emit


@pytest.fixture
def export(tmp_path):
    def export(header, marks, ending="csv"):
        lines = [f"Camping,Tents,{text},{mark}" for text, mark in zip(("tent", "tarp", "pole"), marks, strict=True)]
        (table := tmp_path / "table.csv").write_text(
            "\n".join([f"campaign,ad_group,keyword,{header}", *lines]), "utf-8"
        )
        if ending != "csv":
            emit(pl.read_csv(table), table := table.with_suffix(f".{ending}"))
        return write_upload(table, "google", tmp_path / "upload.csv").rows["text"].to_list()

    return export


@pytest.mark.parametrize("header", ["Approved", "approve?", "OK", "Accepted"])
def test_other_names_for_accept(export, header):
    assert export(header, ["", "No", ""]) == ["tent", "pole"]
    assert export(header, ["Approved", "Declined", ""]) == ["tent"]


@pytest.mark.parametrize(
    ("header", "marks", "ending", "column"),
    [
        ("Client says", ["yes", "no", "ask Monday"], "csv", "client_says"),
        ("Leave out", ["", "yes", ""], "csv", "leave_out"),
        ("Delete", ["", "x", ""], "csv", "delete"),
        ("Status", ["", "Rejected", ""], "csv", "status"),
        ("because,Keep", ["a,true", "b,false", "c,true"], "xlsx", "keep"),
        ("", ["", "no", ""], "csv", "column_4"),
        ("✓", ["✓", "", ""], "csv", "column_4"),
        ("accept,Approved", ["yes,", "yes,no", "yes,"], "csv", "approved"),
        ("accept,accept", ["yes,", "yes,no", "yes,"], "csv", "column_5"),
    ],
)
def test_marks_in_any_other_column_are_refused(export, tmp_path, header, marks, ending, column):
    with pytest.raises(CobidError, match=f"under {column},"):
        export(header, marks, ending)
    assert not (tmp_path / "upload.csv").exists()


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Clicks", "010"),
        ("Country", ["SE", "NO", "DK"]),
        ("Seen", ["yes"] * 3),
        ("New", ["true", "false", ""]),
        ("", [""] * 3),
    ],
)
def test_other_columns_change_nothing(export, header, cells):
    assert export(header, cells) == ["tent", "tarp", "pole"]
