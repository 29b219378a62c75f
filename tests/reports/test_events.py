from collections import Counter

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from cobid.reports import aggregate_events, delimited, inspect, read_tables

QUERIES = ["tent", "tarp", "node.js tutorial", "-", "", None, "www.tent.example", "tent.com"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from("123"), st.sampled_from(QUERIES), st.sampled_from("123"))))
def test_one_per_distinct_search_in_any_order(rows):
    events = pl.DataFrame(rows, schema=dict.fromkeys(["user", "query", "time"], pl.String), orient="row")
    assert dict(aggregate_events(events).rows()) == Counter(query for _, query, _ in set(rows) if query in QUERIES[:3])


def test_bare_urls_are_counted_but_not_mined(exports):
    path = exports / "plain/raw_log.tsv"
    found, searches = inspect(path).row(0, named=True), read_tables(path).searches
    assert (found["skipped"], found["urls"], searches["volume"].sum()) == ({"no query": 3}, 1, 17)


def test_a_paid_url_is_kept_for_its_cost(write):
    assert read_tables(write("Search term,Impr.,Cost\ntent.com,5,2\n")).searches["cost"].to_list() == [2]


def test_a_large_log_is_streamed_to_the_same_result(exports, write, monkeypatch):
    path = write(
        (exports / "plain/raw_log.tsv").read_bytes() + b'7\t"tent\t1\t\t\n7\t40" tv\t2\t\t\n7\tcaf\xe9\t3\t\t\n'
    )
    loaded = sorted(read_tables(path).searches["query", "volume"].rows())
    monkeypatch.setattr(delimited, "_SPREADSHEET_BYTES", 0)
    assert sorted(read_tables(path).searches["query", "volume"].rows()) == loaded
    assert {('"tent', 1), ('40" tv', 1), ("café", 1)} <= set(loaded)
