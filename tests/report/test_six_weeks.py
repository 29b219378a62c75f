"""Six weeks of one made-up account, by the command and on the page. The simulation's ledger is the truth."""

import re
import subprocess
import sys
import time
from base64 import b64decode
from contextlib import ExitStack
from pathlib import Path

import httpx
import polars as pl
import pytest

from cobid.reports import read_tables

from ..acceptance.interfaces import Page, command, command_rows
from .simulation import Simulation, rows_of

# `cobid serve`, on the simulation's day.
SERVER = """
import datetime, pathlib, sys, cobid.cli.app, cobid.review.folder
calendar = pathlib.Path(sys.argv.pop())
cobid.review.folder.today = lambda: datetime.date.fromisoformat(calendar.read_text())
cobid.cli.app.main()
"""
PAUSED_WEEK, UNPOSTED_WEEK = 1, 2


class Manager:
    """Keeps the downloads, posts the upload files, and notes what truly went out."""

    def __init__(self, folder):
        self.account, self.folder, self.calendar = Simulation(), folder, folder / "today"
        self.downloads, self.review = folder / "downloads", folder / "review"
        self.sent, self.known = [], set(self.account.keywords)

    def download(self, week):
        self.calendar.write_text(str(self.account.today))
        self.account.search_terms(self.downloads / f"terms-{week}.csv")
        self.account.lists(self.downloads)

    def post(self, upload, week):
        """In one week the new keywords stay paused. In another the platform refuses the last row of each file."""
        rows = list(rows_of(upload))
        for number, (row, cells) in enumerate(rows, 1):
            if row.action == "add" and row[1:] in self.known:
                row = row._replace(action="bid" if cells.get("Max CPC") and not cells.get("Status") else "pause")
            self.known |= {row[1:]} if row.action == "add" else set()
            bid, paused = float(cells.get("Max CPC") or 0), row.action == "add" and week == PAUSED_WEEK
            state = "not live" if week == UNPOSTED_WEEK and number == len(rows) else "paused" if paused else "live"
            self.sent.append((row, bid, self.account.today, state))
            if state != "not live":
                self.account.post(row, not paused, bid)

    def export(self, advice):
        """The upload file for these rows, or None if all are left out."""
        table, upload = self.folder / "advice.csv", self.folder / "upload.csv"
        advice.write_csv(table)
        upload.unlink(missing_ok=True)
        command(
            "export", table, "--to", "google", "--account", self.downloads, "--decisions", self.review, "-o", upload
        )
        return upload.read_bytes() if any(rows_of(upload.read_bytes())) else None

    def advise(self):
        decisions = ["--decisions", self.review] * self.review.exists()
        command("advise", self.downloads, *decisions, "-o", self.folder / "all.csv")
        return pl.read_csv(self.folder / "all.csv", infer_schema=False)

    def follow_up(self):
        return command_rows("follow-up", self.downloads, "--decisions", self.review)

    def check(self):
        sent = [(row, bid if row.action == "bid" else None) for row, bid, _, _ in self.sent]
        assert len(set(sent)) == len(sent)
        assert len({day for _, _, day, _ in self.sent}) == 6
        assert {state for *_, state in self.sent} == {"live", "paused", "not live"}
        self._check_figures(always_exact={"add"})
        self.account.search_terms(self.downloads / "by-day.csv", 42, by_day=True)
        self._check_figures(always_exact={"add", "block", "bid", "pause"})

    def _check_figures(self, always_exact):
        names = "action", "campaign", "ad_group", "text", "match_type", "sent_on"
        found = {tuple(row[name] for name in names): row for row in self.follow_up()}
        assert set(found) == {(*row, str(day)) for row, _, day, _ in self.sent}
        for row, _, day, state in self.sent:
            shown, truth = found[*row, str(day)], self.account.truth(row, day)
            figures = shown["clicks"], shown["cost"], shown["conversions"]
            if row.action in ("add", "block") and self._is_last_word_on(row, day):
                assert shown["state"] == state, row
            if shown["measured"] == "at least":
                assert row.action not in always_exact
                assert all(least <= whole for least, whole in zip(figures, truth, strict=True)), row
            elif shown["measured"] == "exact":
                assert figures == pytest.approx(truth) or self._shares_searches(row), row
            else:
                assert row.action not in always_exact or truth == (0, 0, 0), row
        assert sum(row["cost"] or 0 for row in found.values() if row["action"] == "add") > 100
        assert sum(row["estimated_saving"] or 0 for row in found.values()) > 100

    def _is_last_word_on(self, row, day):
        return not any(other[1:] == row[1:] and later > day for other, _, later, _ in self.sent)

    def _shares_searches(self, row):
        """A search that two negatives block counts for one."""
        others = [other for other, *_ in self.sent if other.action == row.action == "block" and other != row]
        searches = {entry[1:4] for entry in self.account.ledger if self.account.blocks(row, *entry[1:4])}
        return any(self.account.blocks(other, *search) for other in others for search in searches)


@pytest.fixture
def manager(tmp_path, monkeypatch):
    manager = Manager(tmp_path)
    read = {}

    def read_once(sources, **options):
        """Each week's files are read by several commands."""
        files = [file for source in map(Path, sources) for file in (source.iterdir() if source.is_dir() else [source])]
        if (key := (repr(options), *sorted(file.read_bytes() for file in files))) not in read:
            read[key] = read_tables(sources, **options)
        return read[key]

    monkeypatch.setattr("cobid.index.index.read_tables", read_once)
    monkeypatch.setattr("cobid.review.folder.today", lambda: manager.account.today)
    return manager


def test_by_the_command(manager):
    for week in range(6):
        manager.download(week)
        advice = manager.advise()
        # Half of the advice goes out, and then the whole table is exported by mistake.
        for rows in advice.gather_every(2), advice:
            if upload := manager.export(rows):
                manager.post(upload, week)
        if week == 0:
            assert manager.export(first := advice) is None
        manager.account.run(7)
    manager.download(6)
    assert manager.export(first) is None
    manager.check()


class Server:
    def __init__(self, manager):
        self.manager, self.running = manager, ExitStack()

    def restart(self, *, to_be_killed=False):
        """One that is to be killed has a process of its own, and ends by SIGKILL. Any other runs in this process."""
        self.running.close()
        manager = self.manager
        if not to_be_killed:
            self.client = self.running.enter_context(Page.serving([manager.downloads], manager.review)).client
            return
        arguments = "serve", manager.downloads, "--port", "0", "--data", manager.review, manager.calendar
        process = subprocess.Popen([sys.executable, "-c", SERVER, *arguments], stderr=subprocess.PIPE, text=True)
        self.running.enter_context(process)
        self.running.callback(process.kill)
        url = next(found[1] for line in process.stderr if (found := re.search(r"(http://\S+)/$", line)))
        self.client = httpx.Client(base_url=url, timeout=None, headers={"Connection": "close"}, trust_env=False)
        self.running.enter_context(self.client)

    def ask(self, method, path, body=None, **more):
        response = self.client.request(method, f"/review/{path}", json=body, **more)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def rows(self):
        while self.ask("GET", "status")["working"]:
            time.sleep(0.2)
        return self.ask("GET", "rows/advice")["rows"]

    def decide(self, rows, verdict):
        self.ask("PUT", "decisions/advice", {"decisions": {row["id"]: {"verdict": verdict} for row in rows}})

    def drop(self, week):
        """The week's report, after which the server reads all its files again."""
        report = self.manager.downloads / f"terms-{week}.csv"
        self.ask("POST", "files", params={"name": report.name}, content=report.read_bytes())

    def download(self):
        return b64decode(self.ask("POST", "download", {"to": "google"})["content"])


@pytest.fixture
def server(manager):
    server = Server(manager)
    yield server
    server.running.close()


def test_on_the_page(manager, server):
    verdicts, rejected = {}, set()

    def waiting():
        rows = server.rows()
        shown = {row["id"]: (row["decision"] or {}).get("verdict") for row in rows}
        assert all(shown.get(id, verdict) == verdict for id, verdict in verdicts.items())
        return [row for row in rows if not row["decision"] and not row["state"]]

    def decide(rows, verdict):
        server.decide(rows, verdict)
        verdicts.update(dict.fromkeys((row["id"] for row in rows), verdict))

    manager.download(0)
    server.restart()
    for week in range(6):
        if week:
            manager.download(week)
            server.restart(to_be_killed=True) if week == 1 else server.drop(week)
        rows = waiting()
        if week == 0:
            decide(
                unwanted := [next(row for row in rows if row["action"] == one) for one in ("add", "block")], "rejected"
            )
            rejected = {(row["action"], row["text"], row["match_type"]) for row in unwanted}
            rows = waiting()
        advice = manager.advise() if week in (2, 4) else None
        decide(rows[::2], "accepted")
        if week == 1:
            server.restart(to_be_killed=True)  # killed with accepted rows still to download
            assert {row["id"] for row in rows[::2]} <= {row["id"] for row in server.rows() if row["decision"]}
        upload = server.download()
        if week == 1:
            server.restart()  # killed again, as if the file had never arrived: it can be had again
            last = server.ask("GET", "uploads")["uploads"][0]["upload"]
            assert b64decode(server.ask("GET", f"uploads/{last}")["content"]) == upload
        manager.post(upload, week)
        if week == 4:
            server.restart()
        if advice is not None:  # a colleague exports the whole of the morning's advice
            if rest := manager.export(advice):
                manager.post(rest, week)
            assert not waiting()
        elif rows := waiting():
            decide(rows, "accepted")
            manager.post(server.download(), week)
        manager.account.run(7)
    manager.download(6)
    server.drop(6)
    waiting()
    assert not rejected & {(row.action, row.text, row.match_type) for row, *_ in manager.sent}
    shown = [row for upload in server.ask("GET", "uploads")["uploads"] for row in upload["rows"]]
    assert all(row.items() >= same.items() for row, same in zip(shown, manager.follow_up(), strict=True))
    manager.check()
