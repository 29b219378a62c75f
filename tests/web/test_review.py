import ctypes
import gzip
import os
import re
import signal
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest

from cobid.web import Workspace, limits
from cobid.web.dropped import safe_name

from .conftest import PATIENCE, http, until

NO_LIST = "import cobid.web; cobid.web.Workspace.prepare = lambda _: None"  # for a test that asks for no advice


def test_files_and_settings_survive_a_restart(connect, shop, data):
    client, content = connect(), gzip.compress(shop().read_bytes())
    assert client.upload("../../terms.csv.gz", content).json() == {"new": True}
    assert client.upload("again.csv.gz", content).json() == {"new": False}
    assert client.put("/review/profile", json={"exclude": ["brass"]}).status_code == 204
    [file] = client.settled()["files"]
    assert (file["name"], file["tables"][0]["kind"]) == ("terms.csv.gz", "Google search terms")
    assert [path.relative_to(data).parts[0] for path in data.parent.rglob("*.gz")] == ["uploads"]
    rows = client.rows()
    assert rows
    assert not any("brass" in row["keyword"] for row in rows)

    assert connect().rows() == rows
    assert connect(shop()).settled()["files"] == []
    client.delete(f"/review/files/{file['id']}")
    assert client.settled()["snapshot"] is None


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"foo,bar\n1,2\n", 'searches "Search term"'), (b"\x89PNG\0\0\0", "a.csv")]
)
def test_a_file_that_cannot_be_read_is_not_kept(connect, data, content, cause):
    answer = connect().upload("a.csv", content)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
    assert data.name not in answer.json()["detail"]
    assert list(data.glob("*/*")) == []


def test_uploads_have_limits(connect, index_folder, data, monkeypatch):
    monkeypatch.setattr(limits, "UPLOADS", 1)
    client = connect()
    too_large = {"Content-Length": str(limits.UPLOAD_BYTES + 1)}
    assert client.post("/review/files?name=a.csv", content=b"query\nlamp\n", headers=too_large).status_code == 413
    assert (
        client.post("/review/gap/files?name=a.csv", content=iter([b" " * limits.RIVALS_BYTES, b" "])).status_code == 413
    )
    assert list(data.rglob("*.csv")) == []
    assert client.upload("a.csv", b"query\nlamp\n").status_code == 200
    assert "Remove some" in client.upload("b.csv", b"query\ndesk\n").json()["detail"]
    assert connect(index_folder).upload("a.csv", b"query\nlamp\n").status_code == 409


def test_a_damaged_upload_can_be_removed_on_the_page(connect, data):
    client = connect()
    client.upload("a.csv", b"query\nlamp\n")
    client.settled()
    next(data.rglob("a.csv")).write_bytes(b"")
    client = connect()
    status = client.settled()
    assert status["error"].startswith("a.csv")
    client.delete(f"/review/files/{status['files'][0]['id']}")
    assert client.settled()["error"] is None


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("C:\\a\\b (1).csv", "b (1).csv"),
        ("..", "_"),
        (".x.csv", "x.csv"),
        ("nul.csv", "_nul.csv"),
        ("語:\0.txt", "語__.txt"),
    ],
)
def test_safe_names(name, safe):
    assert safe_name(name) == safe
    assert len(safe_name("語" * 500 + name).encode()) <= 201


def test_a_kill_during_writes_loses_no_confirmed_decision(serve, connect, shop):
    confirmed, size = set(), 40

    def write(url, name, enough):
        with suppress(httpx.TransportError):
            for number in range(10_000):
                rows = [{"keyword": f"{name}x{number} n{i}"} for i in range(size)]
                http.post(f"{url}/review/keywords", json={"rows": rows}).raise_for_status()
                confirmed.add(f"{name}x{number}")
                if number == 5:
                    enough.set()

    for life in "ab":
        server, enough = serve(shop(), first=NO_LIST), threading.Event()
        # The first request loads much, and a writer waits for its turn only so long.
        http.post(f"{server.url}/review/keywords/states", json={"rows": [{"keyword": "a"}]}).raise_for_status()
        with ThreadPoolExecutor(4) as pool:
            writers = [pool.submit(write, server.url, f"{life}{writer}", enough) for writer in range(4)]
            try:
                until(lambda enough=enough, writers=writers: enough.is_set() or any(one.done() for one in writers))
            finally:
                server.kill()
            assert enough.is_set(), [writer.exception() for writer in writers]
            for writer in writers:
                writer.result()
    kept = [row["keyword"].split()[0] for row in connect(shop()).rows() if row["decision"]]
    assert confirmed <= set(kept)
    assert len(kept) == size * len(set(kept))  # no request was half written


def test_a_removed_file_can_be_put_back(connect, shop):
    client = connect()
    client.upload("terms.csv", shop().read_bytes())
    [file] = client.settled()["files"]
    client.delete(f"/review/files/{file['id']}")
    client = connect()
    assert client.settled()["removed"] == [{"id": file["id"], "name": "terms.csv"}]
    assert client.post(f"/review/files/{file['id']}/restore").is_success
    assert (client.settled()["files"], client.settled()["removed"]) == ([file], [])
    assert client.post("/review/files/0123/restore").status_code == 409


def test_each_file_says_what_it_holds_and_its_warning(connect, shop):
    whole = shop()
    (cut := whole.with_name("cut.csv")).write_bytes(whole.read_bytes().split(b"Total")[0])
    connect().upload("cut.csv", cut.read_bytes())
    [dropped] = connect().settled()["files"]
    [given] = connect(cut).get("/review/sources").json()
    for file in (dropped, given):
        assert (file["name"], file["tables"][0]["kind"]) == ("cut.csv", "Google search terms")
        assert "cut off" in " ".join(file["notes"])
        assert str(cut.parent) not in " ".join(file["notes"])


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("ideas", {"keywords": ["qqqq"]}),
        ("ideas", {"keywords": []}),
        ("ideas", {"keywords": ["a" * 600]}),
        ("ideas", {"text": "x" * 30_000}),
        ("ideas", {"ad_group": "nowhere"}),
        ("rivals", {"seed": "qqqq"}),
        ("rivals", {"seed": "!"}),
        ("rivals", {}),
        ("download", {"to": "amazon"}),
        ("preview", {"to": "google", "bid": 0}),
        ("files?name=a.csv", "Search term,Clicks\n\x81\x8d\x90,1\n".encode("latin-1")),
        ("files?name=a.csv", b"foo,bar\n1,2\n"),
    ],
)
def test_messages_are_in_the_pages_words(connect, shop, path, body):
    answer = connect(shop()).post(f"/review/{path}", **{"content" if isinstance(body, bytes) else "json": body}).json()
    said = answer.get("detail") or " ".join(answer["notes"])
    assert said
    assert not re.search(r"--\w|[a-z]_[a-z]|\w=|should|`", said)


def refusals(url):
    """The status of each kind of write, none of which may succeed."""
    with httpx.Client(base_url=f"{url}/review", timeout=PATIENCE, headers={"Connection": "close"}) as client:
        rows = client.get("rows/keyword").json()["rows"]
        answers = [
            client.put("decisions/keyword", json={"decisions": {rows[-1]["id"]: {"verdict": "rejected"}}}),
            client.post("keywords", json={"rows": [{"keyword": "tall lamp"}]}),
            client.post("download", json={"to": "google"}),
            client.put("profile", json={"brand": ["acme"]}),
            client.post("files?name=more.csv", content="query\nlamp shade\n"),
        ]
        assert client.get("rows/keyword").json()["rows"] == rows
    assert all("free space" in answer.json()["detail"] for answer in answers)
    return {answer.status_code for answer in answers}


@pytest.fixture
def reviewed(connect, shop):
    """A report with one accepted keyword that has not been sent."""
    client = connect(report := shop())
    client.decide(client.rows()[:1], "accepted")
    return report


@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process's file size.")
def test_a_full_folder_loses_nothing(serve, reviewed):
    import resource

    server = serve(reviewed, first=NO_LIST)
    http.post(f"{server.url}/review/preview", json={"to": "google"}).raise_for_status()
    http.get(f"{server.url}/review/rows/keyword").raise_for_status()
    before = resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (4, resource.RLIM_INFINITY))  # it binds root too
    assert refusals(server.url) == {507}
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, before)
    assert http.post(f"{server.url}/review/download", json={"to": "google"}).json()["upload"] == 1
    server.terminate()
    assert "Traceback" not in server.communicate(timeout=PATIENCE)[1]


@pytest.mark.skipif(sys.platform != "linux", reason="It takes a capability from the server.")
def test_an_unwritable_folder_is_still_read(serve, reviewed, data):
    def obeying_permissions():
        drop_capability, override_permissions = 24, 1
        assert os.geteuid() or ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0) == 0

    for path in (*data.iterdir(), data):
        path.chmod(0o555)
    try:
        assert refusals(serve(reviewed, first=NO_LIST, preexec_fn=obeying_permissions).url) == {507}
    finally:
        data.chmod(0o755)


def test_a_damaged_decision_is_named(connect, reviewed, data):
    client = connect(reviewed)
    client.rows()
    with closing(sqlite3.connect(data / "decisions.sqlite")) as database, database:
        database.execute("UPDATE decisions SET row = '{\"keyw'")
    for answer in (client.get("/review/rows/keyword"), client.post("/review/download", json={"to": "google"})):
        assert answer.status_code == 422
        assert "decisions.sqlite is damaged" in answer.json()["detail"]


@pytest.mark.skipif(sys.platform == "win32", reason="It sends a signal.")
def test_ctrl_c_during_a_build_stops_cleanly(serve):
    endless = "import threading, cobid.web.workspace as w; w.build = lambda *_, **__: threading.Event().wait()"
    server = serve(first=endless)
    http.post(f"{server.url}/review/files?name=terms.csv", content="query\nlamp\n")
    until(lambda: http.get(f"{server.url}/review/status").json()["steps"])
    server.send_signal(signal.SIGINT)
    assert server.wait(PATIENCE) == 0
    assert "Traceback" not in server.stderr.read()


def test_a_change_while_the_files_are_being_looked_at_is_not_forgotten(data, monkeypatch):
    workspace, renewed = Workspace([], data), []
    inputs, changes = workspace._inputs(), [workspace.rebuild]

    def looking():
        while changes:
            changes.pop()()
        return inputs

    monkeypatch.setattr(workspace, "_inputs", looking)
    monkeypatch.setattr(workspace, "_renew", renewed.append)
    with workspace.kept_current():
        until(lambda: renewed)
