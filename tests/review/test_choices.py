"""What the reviewer writes in a spreadsheet is remembered as if it were decided on the page."""

import polars as pl

import cobid
from cobid.review.folder import ReviewFolder


def test_a_no_is_not_advised_again_until_a_yes_takes_it_back(example_index, tmp_path):
    def send(rows):
        cobid.write_upload(rows, "google", tmp_path / "upload.csv", account=example_index, decisions=review)

    def rejected():
        decisions = ReviewFolder(review).decisions.of(example_index.accounts).values()
        return sorted(one.row["text"] for one in decisions if one.verdict == "rejected")

    review, advice = tmp_path / "review", example_index.advise(top=1000)
    first = advice.unique("action", keep="first", maintain_order=True)
    other = advice.filter(action="add")[1]
    send(pl.concat([first.with_columns(accept=pl.lit("no")), other.with_columns(accept=None)]))
    assert rejected() == sorted(first["text"])
    keys = ["action", "campaign", "text", "match_type"]
    assert example_index.advise(decisions=review, top=1000).join(first, keys, "semi", nulls_equal=True).is_empty()
    send(first.with_columns(accept=pl.lit("yes")))
    assert rejected() == []


def test_a_bid_is_accepted_as_it_was_sent(example_index, tmp_path):
    row = example_index.advise().filter(action="bid").head(1).with_columns((pl.col("bid") + 0.05).round(2))
    cobid.write_upload(row, "google", tmp_path / "upload.csv", account=example_index, decisions=tmp_path / "review")
    [decision] = ReviewFolder(tmp_path / "review").decisions.of(example_index.accounts).values()
    assert (decision.verdict, decision.bid) == ("accepted", row["bid"].item())
