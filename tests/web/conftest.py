import csv
import io
import re
import socket
import subprocess
import sys
import time
from base64 import b64decode
from contextlib import ExitStack
from pathlib import Path
from threading import Thread

import httpx
import pytest
import uvicorn
from fastapi.testclient import TestClient

import cobid
from cobid.index import build
from cobid.web import Access, Agency, Workspace, create_app

HEADER = "Search term,Match type,Added/Excluded,Campaign,Ad group,Keyword,Impr.,Clicks,Currency code,Cost,Conversions"
COLOURS = "red", "blue", "green", "brass", "oak", "black", "white"
CASES = Path(__file__).parents[1] / "fixtures" / "cases"
_DOCS = Path(__file__).parents[2] / "docs" / "examples"
IDEAS, GAP = _DOCS / "plan" / "keyword_ideas.csv", _DOCS / "rivals" / "keyword_gap.csv"
SCHOOL = "Spanish classes for adults and kids, online and in Chicago."


PATIENCE = 180  # seconds. It only ends a test that hangs, and no machine is so slow as to need it
# A connection that is kept may be closed by the server just as it is used again.
http = httpx.Client(timeout=PATIENCE, limits=httpx.Limits(max_keepalive_connections=0), trust_env=False, verify=False)


def until(test, pause=0.05):
    deadline = time.monotonic() + PATIENCE
    while not test():
        assert time.monotonic() < deadline
        time.sleep(pause)


@pytest.fixture(scope="session")
def examples():
    folder = Path(__file__).parents[2] / "examples"
    return [folder / f"{name}.csv" for name in ("search_terms", "keywords", "negatives", "queries")]


@pytest.fixture(scope="session")
def index_folder(saved_example):
    return saved_example


@pytest.fixture(scope="session")
def indexes():
    return {}


@pytest.fixture(autouse=True)
def shared_indexes(indexes, monkeypatch):
    """Servers of the same file or index share one Index, and so its forecasts, until a review changes it."""
    reviewed_in = cobid.Index.reviewed_in

    def built_once(sources, **reading):
        source, *others = sources
        files = (list(source.glob("cobid.json")) or list(source.glob("[!.]*"))) if source.is_dir() else [source]
        alone = len(files) == 1 and files[0].is_file() and not source.with_name("cobid.toml").exists()
        if others or any(reading.values()) or not alone:
            return build(sources, **reading)
        if (key := (files[0].name, files[0].read_bytes())) not in indexes:
            indexes[key] = build(sources)
        return indexes[key]

    def shared(index, folder):
        made = reviewed_in(index, folder)
        if index not in indexes.values() or any(rows.height for rows in vars(made.accounts.memory).values()):
            return made
        return indexes.setdefault((index, repr(made.profile)), made)

    for module in ("web.workspace", "clients.folder"):
        monkeypatch.setattr(f"cobid.{module}.build", built_once)
    monkeypatch.setattr(cobid.Index, "reviewed_in", shared)


class Client(TestClient):
    def settled(self):
        """The status, once the server has finished with the latest files."""
        until(lambda: not self.app.state.served.working)
        return self.get("/review/status").json()

    def upload(self, name, content):
        return self.post("/review/files", params={"name": name}, content=content)

    def rows(self, kind="keyword"):
        return self.get(f"/review/rows/{kind}").json()["rows"]

    def decide(self, rows, verdict=None, kind="keyword", **change):
        change |= {"verdict": verdict} if verdict else {}
        return self.put(f"/review/decisions/{kind}", json={"decisions": {row["id"]: change for row in rows}})

    def preview(self, **options):
        return self.post("/review/preview", json={"to": "google", **options}).raise_for_status().json()

    def download(self, **options):
        """The lines of a file for Google."""
        answer = self.post("/review/download", json={"to": "google", **options})
        assert answer.is_success, answer.text
        return lines_of(b64decode(answer.json()["content"]))


def lines_of(content):
    lines = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    return [(line["Campaign"], line["Ad Group"], line["Keyword"], line["Criterion Type"]) for line in lines]


@pytest.fixture
def shop(tmp_path):
    """Write a report of a small made-up shop. In each campaign the colours sell, and `repair` only costs."""

    def write(name="terms.csv", days="January 1, 2026 - January 31, 2026", more=()):
        rows = list(more)
        for campaign, thing in (("Lamps", "lamp"), ("Desks", "desk")):
            rows += [(thing, campaign, 300, 30), *((f"{colour} {thing}", campaign, 60, 9) for colour in COLOURS)]
            clicks = {"shop": 60, "kit": 60, "guide": 60, "nearby": 0}
            rows += [(f"{thing} repair {word}", campaign, number, 0) for word, number in clicks.items()]
        lines = ["Search terms report", f'"{days}"', HEADER]
        for query, campaign, clicks, sales in rows:
            place = f"{campaign},All {campaign.lower()},{campaign[:-1].lower()}"
            lines.append(f"{query},Broad match,None,{place},900,{clicks},USD,{clicks},{sales}")
        clicks, sales = (sum(row[column] for row in rows) for column in (2, 3))
        lines.append(f"Total: Search terms,,,,,,{900 * len(rows)},{clicks},USD,{clicks},{sales}")
        (path := tmp_path / name).write_text("\n".join([*lines, ""]))
        return path

    return write


@pytest.fixture
def clients(shop, tmp_path):
    """A folder of two clients with the shop's report, and one whose file is damaged."""
    for name in ("Acme", "Zénith & Co #1", "Broken"):
        (tmp_path / "clients" / name).mkdir(parents=True)
    shop("clients/Acme/terms.csv")
    shop("clients/Zénith & Co #1/terms.csv")
    (tmp_path / "clients" / "Broken" / "terms.csv.gz").write_bytes(b"\x1f\x8b cut off")
    return tmp_path / "clients"


@pytest.fixture
def data(tmp_path):
    return tmp_path / "review"


@pytest.fixture
def connect(data):
    """Start the application in this process."""
    with ExitStack() as stack:

        def start(*sources, **access):
            app = create_app(Workspace(sources, data), Access(**access))
            return stack.enter_context(Client(app, base_url="http://127.0.0.1:8000"))

        yield start


@pytest.fixture
def host(data):
    """Serve some sources from a thread, which spares each test the start of a process. Gives the address."""
    with ExitStack() as stack:

        def start(*sources, clients=None, **access):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            app = create_app(Agency(clients) if clients else Workspace(sources, data), Access(**access))
            server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none", timeout_graceful_shutdown=1))
            (thread := Thread(target=server.run, args=([listener],))).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return f"http://127.0.0.1:{listener.getsockname()[1]}"

        yield start


@pytest.fixture
def serve(data):
    """Start the real command on a free loopback port. The process has the server's address as `url`."""
    with ExitStack() as stack:

        def start(*arguments, first="", **popen):
            """`first` is Python to run before the command."""
            program = f"{first}\nimport cobid.__main__"
            command = [sys.executable, "-c", program, "serve", "--port", "0", "--data", data, *arguments]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **popen))
            stack.callback(process.kill)
            said = ""
            for line in process.stderr:
                said += line
                if found := re.search(r"(http://\S+)/$", line):
                    process.url = found[1]
                    return process
            pytest.fail(f"The server did not start: {said}")

        yield start
