"""Decisions and uploads through the page's routes: from week to week, and from two tabs."""

import csv
import io
import zipfile
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from cobid.review.lists import LISTS

from .conftest import CASES

FEBRUARY = {"name": "february.csv", "days": "February 1, 2026 - February 28, 2026"}


def named(client, text, kind="keyword"):
    return [row for row in client.rows(kind) if row["text"] == text]


@pytest.fixture
def proposing(monkeypatch):
    """Make the negative `repair`, for one campaign or for the whole account, the only proposal."""

    def propose(campaign):
        row = {"action": "block", "negative": "repair", "match_type": "phrase", "campaign": campaign, "ad_group": None}
        table = pl.DataFrame([row | {"campaigns": None if campaign else "Desks; Lamps"}])
        monkeypatch.setitem(LISTS, "negative", lambda _snapshot: table)

    return propose


def texts(lines):
    return [line[2] for line in lines]


def test_the_download_has_what_was_accepted_as_it_was_changed(connect, shop):
    client = connect(shop())
    assert client.post("/review/download", json={"to": "google"}).status_code == 422
    client.decide(named(client, "red lamp"), "accepted", match_type="phrase", campaign="Desks", ad_group="All desks")
    client.decide(named(client, "blue lamp"), "rejected")
    client.decide(named(client, "oak lamp"), match_type="broad")
    client.decide(named(client, "repair", "negative"), "accepted", "negative", match_type="broad", campaign="Brand")
    client.post("/review/keywords", json={"rows": [{"keyword": "Tall Lamp"}]})
    assert [row["text"] for row in client.preview()["held_back"]] == ["tall lamp"]
    assert set(client.download(campaign="Lamps", ad_group="All lamps")) == {
        ("Desks", "All desks", "red lamp", "Phrase"),
        ("Lamps", "All lamps", "tall lamp", "Exact"),
        *((campaign, "", "repair", "Campaign Negative Phrase") for campaign in ("Desks", "Lamps")),
    }
    assert (client.preview()["held_back"], client.preview()["sent_before"]) == ([], 3)
    assert client.decide([{"id": "gone"}], "accepted").status_code == 409


def test_the_preview_is_the_file(connect, shop):
    client = connect(shop())
    client.decide(client.rows()[:3], "accepted", bid=1.5)
    stale = client.preview()["previewed"]
    client.decide(client.rows("negative"), "accepted", "negative")
    assert client.post("/review/download", json={"to": "google", "previewed": stale}).status_code == 409
    preview = client.preview()
    file = client.post("/review/download", json={"to": "google", "previewed": preview["previewed"]}).json()
    [sheet] = preview["sheets"]
    written = list(csv.reader(io.StringIO(b64decode(file["content"]).decode("utf-8-sig"))))
    assert written == [sheet["columns"], *([cell or "" for cell in line] for line in sheet["rows"])]
    assert "1.50" in written[1]
    assert client.get("/review/uploads/1").json()["content"] == file["content"]


def test_only_what_is_new_is_sent(connect, shop):
    client = connect(shop())
    client.decide(named(client, "red lamp"), "accepted")
    assert texts(client.download()) == ["red lamp"]
    client.decide(named(client, "blue lamp"), "accepted")
    client.decide(named(client, "red lamp"), match_type="phrase")
    assert texts(client.download()) == ["blue lamp"]
    client = connect(shop(**FEBRUARY))  # other days, with the same totals
    client.decide(named(client, "oak lamp"), "accepted")
    assert [row["state"] for text in ("red lamp", "oak lamp") for row in named(client, text)] == ["sent", None]
    assert texts(client.download()) == ["oak lamp"]
    assert sorted(texts(client.download(again=True))) == ["blue lamp", "oak lamp", "red lamp"]


def test_two_servers_send_a_row_once(connect, shop):
    clients = [connect(report) for report in [shop()] * 2]
    clients[0].decide(clients[0].rows(), "accepted")
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda client: client.post("/review/download", json={"to": "google"}), clients)
    assert sorted(answer.status_code for answer in answers) == [200, 422]


def test_a_negative_that_converts_in_a_later_report_is_held_back(connect, shop):
    client = connect(shop())
    client.decide(named(client, "repair", "negative"), "accepted", "negative")
    later = shop("later.csv", "January 15, 2026 - February 14, 2026", more=[("lamp repair set", "Lamps", 9, 3)])
    client.upload(later.name, later.read_bytes())
    client.settled()
    assert "lapsed" in [row["state"] for row in named(client, "repair", "negative")]
    assert [row["text"] for row in client.preview()["held_back"]] == ["repair"]
    assert client.preview()["rows"] == 0 or "Lamps" not in [line[0] for line in client.download()]


@pytest.mark.parametrize("verdict", ["accepted", "rejected"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_decision_follows_a_negative_whose_scope_changes(connect, shop, proposing, order, verdict):
    first, second = [None, "Lamps"][::order]
    proposing(first)
    client = connect(shop())
    [row] = named(client, "repair", "negative")
    client.decide([row], verdict, "negative")
    sent = client.download() if verdict == "accepted" else []
    proposing(second)
    client = connect(shop(**FEBRUARY))
    waiting = [row for row in named(client, "repair", "negative") if not row["decision"]]
    assert [row["applies_to"] for row in waiting] == (
        [["Desks", "Lamps"]] if (order, verdict) == (-1, "accepted") else []
    )
    client.decide(waiting, "accepted", "negative")
    sent += client.download() if client.preview()["rows"] else []
    assert sorted(line[0] for line in sent) == (["Desks", "Lamps"] if verdict == "accepted" else [])


def test_an_unsent_acceptance_reaches_a_narrower_place(connect, shop, proposing):
    proposing(None)
    client = connect(shop())
    client.decide(named(client, "repair", "negative"), "accepted", "negative")
    proposing("Lamps")
    client = connect(shop(**FEBRUARY))
    [row] = named(client, "repair", "negative")
    assert (row["campaign"], row["decision"]["verdict"]) == ("Lamps", "accepted")
    assert client.download() == [("Lamps", "", "repair", "Campaign Negative Phrase")]


@pytest.mark.parametrize("again", [False, True])
def test_what_last_weeks_negative_blocks_stays_out(connect, shop, again):
    client = connect(shop())
    client.decide(named(client, "repair", "negative"), "accepted", "negative")
    idea = {"keyword": "lamp repair course", "campaign": "Lamps", "ad_group": "All lamps"}
    client.post("/review/keywords", json={"rows": [idea]})
    assert len(client.preview()["held_back"]) == 1
    client.decide(named(client, idea["keyword"]), "open")
    client.download()
    client.decide(named(client, idea["keyword"]), "accepted")
    client = connect(shop(**FEBRUARY))
    assert [row["state"] for row in named(client, idea["keyword"])] == ["blocked"]
    assert idea["keyword"] in [row["text"] for row in client.preview(again=again)["held_back"]]


def test_a_download_has_one_platforms_rows(connect):
    client = connect(*sorted((CASES / "two-platforms").iterdir()))
    client.decide(client.rows(), "accepted")
    assert (client.preview()["held_back"], len(client.download())) == ([], 1)
    assert {row["platform"]: row["state"] for row in client.rows()} == {"google": "sent", "microsoft": None}
    assert client.preview(to="microsoft")["rows"] == 1


def test_a_download_has_one_advertisers_rows(connect):
    client = connect(CASES / "two-advertisers" / "mcc.csv")
    client.decide(client.rows(), "accepted")
    assert client.preview()["advertisers"] == ["Acme", "Zenith"]
    client.download(advertiser="Zenith")
    assert {(row["advertiser"], row["state"]) for row in client.rows()} == {("Acme", None), ("Zenith", "sent")}


def test_several_files_come_as_one_zip_with_the_destinations_ids(connect, tmp_path):
    rows = {"query": ["red lamp", "free lamp"], "keyword": "lamp", "clicks": [40, 900], "cost": [40, 900]}
    places = {"campaign": "Lamps", "campaign_id": "1234567", "ad_group": "Red", "ad_group_id": "7654321"}
    pl.DataFrame(rows | places | {"impressions": 9000, "conversions": [9, 0]}).write_csv(file := tmp_path / "terms.csv")
    client = connect(file)
    client.decide(client.rows(), "accepted", match_type="exact", bid=None)
    client.decide(client.rows("negative"), "accepted", "negative")
    answer = client.post("/review/download", json={"to": "apple", "bid": 1}).json()
    with zipfile.ZipFile(io.BytesIO(b64decode(answer["content"]))) as archive:
        keywords, negatives = (archive.read(name).decode() for name in archive.namelist())
    assert "red lamp,EXACT,PAUSED,1.00,1234567,7654321" in keywords
    assert "free" in negatives


def test_an_undo_file_reverses_an_upload_and_its_rows_stay_out(connect, shop):
    client = connect(shop())
    client.decide(named(client, "red lamp"), "accepted")
    client.decide(named(client, "repair", "negative"), "accepted", "negative")
    client.download()
    [upload] = client.get("/review/uploads").json()["uploads"]
    lines = [row["line"] for row in upload["rows"] if row["action"] == "block"]
    file = client.post("/review/uploads/1/undo", json={"lines": lines}).json()
    assert b64decode(file["content"]).decode().count("repair") == file["rows"] == 2
    [upload] = client.get("/review/uploads").json()["uploads"]
    assert {(row["text"], row["undone"]) for row in upload["rows"]} == {("red lamp", False), ("repair", True)}
    assert client.get("/review/uploads/1", params={"name": upload["files"][1]}).json()["content"] == file["content"]
    assert {row["decision"]["verdict"] for row in named(client, "repair", "negative")} == {"rejected"}
    assert client.preview()["rows"] == 0
    assert client.post("/review/uploads/1/undo", json={"lines": lines}).status_code == 409


def test_a_finished_list_stays_finished_until_new_data_come(connect, shop):
    unclicked = [(f"lamp model {letter * 3}", "Lamps", 3, 0) for letter in "abcdefghijklmnopqrst"]
    client = connect(report := shop(more=unclicked))
    client.put("/review/profile", json={"top": 2})
    client.settled()
    rows = client.rows()
    change = client.decide(rows, "rejected").json()["change"]
    client = connect(report)
    assert [(row["id"], row["decision"]["verdict"]) for row in client.rows()] == [
        (row["id"], "rejected") for row in rows
    ]
    assert client.settled()["last_change"]["change"] == change
    later = connect(shop(more=[*unclicked, ("red lamps", "Lamps", 60, 9)], **FEBRUARY)).rows()
    assert not {row["text"] for row in later if not row["decision"]} & {"red lamps", *(row["text"] for row in rows)}
    assert client.delete(f"/review/changes/{change}").is_success
    assert not any(row["decision"] for row in client.rows())


def test_two_tabs_change_only_their_own_fields(connect, shop):
    one, other = (connect(report) for report in [shop()] * 2)
    rows = named(one, "red lamp")
    accepted = one.decide(rows, "accepted", was={"verdict": "open"}).json()["change"]
    other.decide(rows, match_type="broad", was={"match_type": rows[0]["match_type"]})
    clash = other.decide([*named(one, "blue lamp"), *rows], "rejected", was={"verdict": "open"})
    assert (clash.status_code, named(one, "blue lamp")[0]["decision"]) == (409, None)
    assert "its verdict is now accepted" in clash.json()["detail"]

    def decision():
        return tuple(named(other, "red lamp")[0]["decision"][name] for name in ("verdict", "match_type"))

    assert decision() == ("accepted", "broad")
    one.delete(f"/review/changes/{accepted}")
    assert decision() == ("open", "broad")

    one.put("/review/profile", json={"brand": ["acme"], "was": {"brand": None}})
    other.put("/review/profile", json={"exclude": ["oak"], "was": {"exclude": None}})
    assert other.put("/review/profile", json={"brand": ["zenith"], "was": {"brand": None}}).status_code == 409
    assert one.settled()["profile"] == other.settled()["profile"] == {"brand": ["acme"], "exclude": ["oak"]}


def test_adding_a_keyword_keeps_its_state(connect, shop):
    client = connect(shop())
    client.decide(named(client, "green lamp"), "accepted")
    client.download()
    client.decide(named(client, "red lamp"), "rejected")
    client.decide(named(client, "blue lamp"), match_type="broad")
    rows = [
        {"keyword": f"{word} lamp", "campaign": "Lamps", "ad_group": "All lamps"}
        for word in ("green", "red", "blue", "")
    ]
    added = client.post("/review/keywords", json={"rows": rows}).json()["rows"]
    assert [(row["state"], row["decision"] and row["decision"]["verdict"]) for row in added] == [
        ("sent", "accepted"),
        (None, "rejected"),
        (None, "accepted"),
        ("live", None),
    ]
    assert added[2]["decision"]["match_type"] == "broad"
    ideas = {row["keyword"]: row for row in client.post("/review/ideas", json={"ad_group": "All lamps"}).json()["rows"]}
    assert "lamp" not in ideas
    assert ideas["red lamp"]["decision"]["verdict"] == "rejected"


def test_a_negative_counts_every_term_that_it_would_block(connect, shop):
    client = connect(shop())
    [row] = named(client, "repair", "negative")
    terms = client.get(f"/review/rows/negative/{row['id']}/blocked").json()["rows"]
    assert row["blocks"] == len(terms) == 8
    assert named(client, "repair", "advice")[0]["samples"] == [term["text"] for term in terms[:3]]
    assert "lamp repair nearby" in [term["text"] for term in terms]


def test_advice_and_the_other_lists_share_decisions(connect, shop):
    client = connect(shop())
    advice = client.rows("advice")
    assert {"add", "block"} <= {row["action"] for row in advice}
    client.decide(advice, "accepted", "advice")
    shared = [row for kind in ("keyword", "negative") for row in client.rows(kind) if row["decision"]]
    assert {row["id"] for row in shared} >= {row["id"] for row in advice if row["action"] in ("add", "block")}
    keyword = next(row for row in shared if row["action"] == "add")
    client.decide([keyword], "rejected")
    assert next(row for row in client.rows("advice") if row["id"] == keyword["id"])["decision"]["verdict"] == "rejected"
    assert set(texts(client.download())) == {row["text"] for row in advice} - {keyword["text"]}
