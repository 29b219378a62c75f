"""The record of uploads, on a made-up account."""

from dataclasses import replace
from datetime import date

import polars as pl
import pytest

from cobid import CobidError
from cobid.account.accounts import Accounts
from cobid.reports.tables import Tables
from cobid.review.decision import Decision
from cobid.review.folder import ReviewFolder, rejected_in

HERE = {"platform": "google", "campaign": "Tents", "ad_group": "Dome"}
ROWS = pl.DataFrame(
    [
        {"action": "add", "text": "family tent", "bid": 1.0},
        {"action": "block", "text": "used", "ad_group": None},
        {"action": "bid", "text": "dome tent", "bid": 0.8, "previous_bid": 1.2},
        {"action": "pause", "text": "tent"},
    ]
).with_columns(
    campaign=pl.lit("Tents"),
    ad_group=pl.when(pl.col("action") != "block").then(pl.lit("Dome")),
    match_type=pl.lit("exact"),
)


def account(
    month, keywords=(("dome tent", 1.2, False), ("tent", 1.0, False)), negatives=("free",), queries=("a tent",)
):
    period = {"start": date(2026, month, 1), "end": date(2026, month, 28)}
    exact = HERE | {"match_type": "exact"}
    return Accounts(
        Tables(
            keywords=pl.DataFrame([exact | {"keyword": k, "bid": bid, "paused": off} for k, bid, off in keywords]),
            negatives=pl.DataFrame([exact | {"ad_group": None, "negative": text} for text in negatives]),
            searches=pl.DataFrame([HERE | period | {"query": q, "clicks": 5.0, "cost": 5.0} for q in queries]),
        )
    )


@pytest.fixture
def folder(tmp_path):
    folder = ReviewFolder(tmp_path / "new" / "review")
    with folder.sending():
        assert folder.record(account(1), ROWS, platform="google", sent_on=date(2026, 2, 1)) == 1
    return folder


def test_what_was_sent_is_part_of_the_account(folder):
    memory = folder.memory(account(1))
    assert memory.keywords["keyword", "bid", "paused"].rows() == [
        ("family tent", 1.0, True),
        ("dome tent", 0.8, False),
        ("tent", None, True),
    ]
    assert memory.negatives["campaign", "ad_group", "negative"].rows() == [("Tents", None, "used")]
    assert memory.was_sent(ROWS).to_list() == [date(2026, 2, 1)] * 4
    assert memory.was_sent(ROWS.with_columns(bid=0.5)).is_null().to_list() == [False, False, True, False]
    assert memory.was_sent(ROWS.with_columns(campaign=pl.lit("Stoves"))).count() == 0


@pytest.mark.parametrize(
    ("later", "standing"),
    [
        (account(2), ["sent"] * 4),  # a new report beside the old lists
        (account(1, [("dome tent", 1.3, False)], ["free", "diy"]), ["sent"] * 4),  # other lists of the same days
        (account(2, [("dome tent", 1.3, False), ("tent", 1.0, False)], ["free", "diy"]), ["missing"] * 4),
        (
            account(2, [("family tent", 1.0, False), ("dome tent", 0.8, False), ("tent", 1.0, True)], ["used"]),
            ["live"] * 4,
        ),
        (account(3, queries=["used"]), ["sent", "missing", "sent", "sent"]),
    ],
)
def test_a_later_download_has_the_last_word(folder, later, standing):
    assert folder.uploads(later)["standing"].to_list() == standing
    memory = folder.memory(later)
    assert memory.keywords.height + memory.negatives.height == standing.count("sent")
    assert memory.was_sent(ROWS).count() == 4


@pytest.mark.parametrize(("match_type", "standing"), [("exact", "live"), ("phrase", "sent")])
def test_a_keyword_of_another_match_type_does_not_show_that_one_is_live(folder, match_type, standing):
    tables = account(2).tables
    searches = tables.searches.with_columns(keyword=pl.lit("family tent"), match_type=pl.lit(match_type))
    assert folder.uploads(Accounts(replace(tables, searches=searches)))["standing"][0] == standing


def test_what_was_undone_is_gone_and_does_not_come_back(folder):
    wide = {"negative": "used", "match_type": "exact", "campaigns": "Tents"}
    folder.decisions.write(account(1), [Decision.on("negative", wide, "accepted", "")])
    assert folder.undo(account(1), 1, [2])["text"].to_list() == ["used"]
    memory = folder.memory(account(1))
    assert memory.negatives.is_empty()
    assert memory.rejects(ROWS).to_list() == memory.sent["undone"].to_list() == [False, True, False, False]
    assert set(memory.decided["verdict"]) == {"rejected"}
    assert folder.undo(account(1), 1).height == 3
    assert folder.memory(account(1)).rejects(ROWS).all()
    for upload, cause in ((1, "undone already"), (2, "no upload 2")):
        with pytest.raises(CobidError, match=cause):
            folder.undo(account(1), upload)


def test_a_rejected_negative_is_followed_into_other_scopes(folder):
    def rejects(place, asked):
        row = dict(zip(["campaign", "ad_group"], place, strict=True)) | {"text": str(place), "match_type": "exact"}
        folder.decisions.write(account(1), [Decision.on("negative", row, "rejected", "")])
        rows = pl.DataFrame([row | {"action": "block", "campaign": c, "ad_group": g} for c, g in asked])
        return folder.memory(account(1)).rejects(rows).to_list()

    places = [(None, None), ("Tents", None), ("Tents", "Dome"), ("Tents", "Tunnel"), ("Stoves", None)]
    assert rejects(places[0], places) == [True] * 5
    assert rejects(places[2], places) == [True, True, True, False, False]


def test_rows_sent_without_the_downloads_find_their_account(tmp_path):
    folder, nothing = ReviewFolder(tmp_path), Accounts(Tables())
    folder.record(nothing, ROWS, platform="google")
    folder.record(nothing, ROWS.with_columns(campaign=pl.lit("Another client's")), platform="google")
    assert folder.uploads(nothing)["upload"].to_list() == [1] * 4 + [2] * 4
    assert folder.uploads(account(1))["upload"].to_list() == [1] * 4
    folder.undo(nothing, 2)
    assert folder.memory(account(1)).decided.is_empty()


def test_a_renamed_place_keeps_its_uploads_and_decisions(folder):
    row = HERE | {"keyword": "tent pegs", "match_type": "exact"}
    folder.decisions.write(account(1), [Decision.on("keyword", row, "rejected", "")])
    now, tables = {"campaign": "Camping", "ad_group": "Round"}, account(1).tables
    named = {name: pl.lit(value) for name, value in now.items()}
    renamed = Accounts(
        Tables(
            searches=tables.searches.with_columns(**named),
            renames=pl.DataFrame([now | {"former": "Dome"}, now | {"ad_group": None, "former": "Tents"}]),
        )
    )
    assert folder.uploads(renamed)["campaign", "ad_group"].rows()[:2] == [("Camping", "Round"), ("Camping", None)]
    assert rejected_in(folder, renamed)["campaign", "keyword"].rows() == [("Camping", "tent pegs")]
    (decision,) = folder.decisions.of(renamed).values()
    assert (decision.row["campaign"], decision.campaign, decision.ad_group) == ("Camping", "Camping", "Round")
    with folder.decisions.changing(renamed) as change:
        change.put("keyword", decision.row, None)
    assert folder.decisions.of(renamed) == {}
