import re
from copy import deepcopy
from datetime import timedelta

import polars as pl
import pytest

import cobid
from cobid.core.progress import Notes, listening
from cobid.review.folder import ReviewFolder

from .simulation import FIRST_MONDAY, Row, Simulation

FAMILY = Row("add", "Camping", "Tents", "family tent", "exact")
MUSEUM = Row("block", "Camping", None, "museum", "phrase")
BID = Row("bid", "Water", "Kayaks", "kayak", "broad")
PAUSE = Row("pause", "Camping", "Stoves", "stove", "broad")
FIGURES = "clicks", "cost", "conversions"


class Weeks:
    def __init__(self, account, folder):
        self.account, self.folder, self.review = account, folder / "downloads", ReviewFolder(folder / "review")

    def download(self, *arguments, lists=True, **options):
        self.account.search_terms(self.folder / f"{len(list(self.folder.glob('*')))}.csv", *arguments, **options)
        if lists:
            self.account.lists(self.folder)

    def send(self, *rows, posted=True, enabled=True, bid=None):
        table = pl.DataFrame([row._asdict() | {"bid": bid, "previous_bid": 1.25} for row in rows])
        self.review.record(cobid.build(self.folder).accounts, table, platform="google", sent_on=self.account.today)
        for row in rows if posted else ():
            self.account.post(row, enabled, bid)

    def play(self, *rows, weeks=3, weekly=False, download=None, **sending):
        """Download, send, and download again after some weeks. Returns the follow-up's rows by their text."""
        download = download or {}
        self.download(**download)
        self.send(*rows, **sending)
        for days in [7] * weeks if weekly else [7 * weeks]:
            self.account.run(days)
            self.download(**download)
        return self.found()

    def found(self, **options):
        with listening(notes := Notes()):
            table = cobid.build(self.folder).follow_up(decisions=self.review.path, **options)
        self.notes = " ".join(notes.worded())
        return {row["text"]: row for row in table.iter_rows(named=True)}

    def truth(self, row):
        return self.account.truth(row, FIRST_MONDAY)


@pytest.fixture(scope="module")
def account():
    return Simulation()


@pytest.fixture
def weeks(account, tmp_path):
    return Weeks(deepcopy(account), tmp_path)


def figures(row):
    return tuple(row[name] for name in FIGURES)


def test_a_new_keyword_is_measured_exactly_from_overlapping_totals(weeks):
    row = weeks.play(FAMILY, weekly=True)["family tent"]
    assert (row["state"], row["verdict"], row["measured"], row["days"]) == ("live", "keep", "exact", 21)
    assert figures(row) == weeks.truth(FAMILY)
    assert row["estimated_cost"] is row["estimated_saving"] is None


def test_a_keyword_that_outlives_the_reports_is_not_called_exact(weeks):
    row = weeks.play(FAMILY, weeks=6, weekly=True, download={"days": 30, "lists": False})["family tent"]
    assert row["measured"] == "at least"
    assert 0.8 * weeks.truth(FAMILY)[0] < row["clicks"] < weeks.truth(FAMILY)[0]


@pytest.mark.parametrize(
    ("sending", "lists", "state", "verdict"),
    [
        ({"enabled": False}, True, "paused", "enable"),
        ({"posted": False}, True, "not live", "check"),
        ({"enabled": False}, False, "probably not live", "check"),
    ],
)
def test_a_keyword_that_is_not_live_has_no_figures(weeks, sending, lists, state, verdict):
    row = weeks.play(FAMILY, weeks=2, download={"lists": lists}, **sending)["family tent"]
    assert (row["state"], row["verdict"], row["measured"], row["cost"]) == (state, verdict, None, None)


def test_a_keyword_that_loses_money_is_to_undo(weeks):
    assert weeks.play(FAMILY._replace(text="tent museum"), weeks=4)["tent museum"]["verdict"] == "undo"


def test_without_a_later_report_nothing_is_claimed(weeks):
    for row in weeks.play(FAMILY, MUSEUM, BID, PAUSE, weeks=0, weekly=True, bid=2.0).values():
        assert (row["state"], row["verdict"]) == ("not seen", "wait")
        assert row["measured"] is row["cost"] is row["estimated_cost"] is row["estimated_saving"] is None


def test_from_overlapping_totals_a_negative_is_only_estimated(weeks, account):
    row = weeks.play(MUSEUM)["museum"]
    assert (row["state"], row["verdict"], row["measured"], row["cost"]) == ("live", "keep", None, None)
    (unblocked := deepcopy(account)).run(21)
    assert row["estimated_saving"] == pytest.approx(unblocked.truth(MUSEUM, FIRST_MONDAY)[1], rel=0.25)
    assert "report that begins on 2026-06-01" in weeks.notes
    weeks.download(21)
    row = weeks.found()["museum"]
    assert (row["measured"], figures(row), row["estimated_cost"]) == ("exact", (0, 0, 0), None)


@pytest.mark.parametrize(
    ("posted", "by_day", "state"),
    [(True, False, "probably live"), (False, False, "probably not live"), (False, True, "not live")],
)
def test_without_the_list_of_negatives_the_searches_tell(weeks, posted, by_day, state):
    row = weeks.play(MUSEUM, posted=posted, download={"lists": False, "by_day": by_day})["museum"]
    assert (row["state"], row["estimated_saving"] is not None) == (state, posted)
    assert not by_day or figures(row) == weeks.truth(MUSEUM)


def test_a_negative_whose_searches_have_only_thinned_is_not_called_live(weeks):
    found = weeks.play(MUSEUM, download={"lists": False, "by_day": True}, weeks=1)
    report = weeks.folder / "1.csv"
    lines = report.read_text(encoding="utf-8").splitlines()
    earlier = next(line for line in reversed(lines) if "museum" in line and "Camping" in line)
    late = re.sub(r"\d{4}-\d\d-\d\d", str(weeks.account.today - timedelta(1)), earlier)
    report.write_text("\n".join([*lines, late]), encoding="utf-8")
    assert (found["museum"]["state"], weeks.found()["museum"]["state"]) == ("probably live", "probably not live")


def test_a_negative_gets_no_credit_for_an_ad_group_that_stopped(weeks):
    weeks.account.post(PAUSE)
    negative = Row("block", "Camping", "Stoves", "museum", "phrase")
    row = weeks.play(negative, weeks=1, posted=False, download={"lists": False, "by_day": True})["museum"]
    assert (row["state"], row["estimated_saving"]) == ("not seen", None)


def test_a_search_that_two_negatives_block_is_saved_once(weeks):
    found = weeks.play(MUSEUM, Row("block", "Camping", "Tents", "tent museum", "exact"))
    assert found["museum"]["estimated_saving"] > 0
    assert found["tent museum"]["estimated_saving"] is None


def test_a_negative_whose_search_converted_late_is_to_undo(weeks):
    weeks.download()
    weeks.send(MUSEUM)
    ledger = weeks.account.ledger
    at = max(at for at, entry in enumerate(ledger) if entry.search == "tent museum")
    ledger[at] = ledger[at]._replace(conversions=1)
    weeks.account.run(7)
    weeks.download()
    row = weeks.found()["museum"]
    assert (row["verdict"], row["estimated_saving"]) == ("undo", None)


def test_a_negative_that_moves_a_search_saves_nothing_and_is_not_to_undo(weeks):
    weeks.play(FAMILY._replace(ad_group="Stoves"), FAMILY._replace(action="block"))
    row = cobid.build(weeks.folder).follow_up(decisions=weeks.review.path).filter(action="block").row(0, named=True)
    assert (row["state"], row["verdict"], row["estimated_saving"]) == ("live", "keep", None)


@pytest.mark.parametrize("download", [{"by_day": True}, {"days": 7}])
def test_a_bid_is_judged_where_the_days_since_are_measured(weeks, download):
    row = weeks.play(BID, bid=4.0, weekly=True, download=download)["kayak"]
    assert (row["state"], row["verdict"], row["measured"]) == ("live", "undo", "exact")
    assert figures(row) == weeks.truth(BID)


def test_a_bid_is_never_judged_by_an_estimate(weeks):
    row = weeks.play(BID, bid=4.0)["kayak"]
    assert (row["state"], row["verdict"], row["measured"]) == ("live", "wait", "at least")
    assert row["cost"] < weeks.truth(BID)[1] == pytest.approx(row["estimated_cost"], rel=0.05)


def test_a_pause(weeks):
    loser = Row("add", "Camping", "Tents", "tent museum", "exact")
    weeks.account.post(loser)
    weeks.account.run(60)
    row = weeks.play(loser._replace(action="pause"), download={"by_day": True})["tent museum"]
    assert (row["state"], row["verdict"], row["measured"], row["cost"]) == ("live", "keep", "exact", 0)
    assert row["estimated_saving"] > 0


def test_a_report_of_one_campaign_says_nothing_of_another(weeks):
    weeks.download(lists=False)
    weeks.send(MUSEUM, posted=False)
    weeks.account.run(14)
    weeks.download(14, lists=False, campaign="Water")
    row = weeks.found()["museum"]
    assert (row["state"], row["measured"], row["estimated_saving"]) == ("not seen", None, None)


@pytest.mark.parametrize("download", [{"dated": False}, {"keywords": False}])
def test_without_dates_or_keywords_the_keyword_report_tells(weeks, download):
    row = weeks.play(FAMILY, weeks=2, weekly=True, download=download)["family tent"]
    assert (row["state"], figures(row)) == ("live", weeks.truth(FAMILY))


def test_uploads_are_numbered_and_undone(weeks):
    weeks.play(FAMILY, weeks=1)
    weeks.send(MUSEUM)
    weeks.review.undo(cobid.build(weeks.folder).accounts, 1)
    assert [(row["upload"], row["state"]) for row in weeks.found().values()] == [(2, "not seen"), (1, "undone")]
    assert weeks.found(upload=2)["museum"]["sent_on"] == FIRST_MONDAY + timedelta(7)
    with pytest.raises(cobid.CobidError, match="no upload 3"):
        weeks.found(upload=3)


@pytest.mark.parametrize(("posted", "verdict"), [(True, "check"), (False, None)])
def test_an_undone_row_that_the_downloads_still_show_is_to_be_checked(weeks, posted, verdict):
    weeks.play(MUSEUM, FAMILY, weeks=1, posted=posted)
    weeks.review.undo(cobid.build(weeks.folder).accounts, 1)
    assert [(row["state"], row["verdict"]) for row in weeks.found().values()] == [("undone", verdict)] * 2
