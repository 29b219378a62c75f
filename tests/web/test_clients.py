"""A server for a folder of clients."""

import gc
import shutil
from urllib.parse import quote

import pytest
from typer.testing import CliRunner

from cobid.cli.app import app
from cobid.review.snapshot import Snapshot
from cobid.web import Access, Agency, Workspace, agency, create_app

from .conftest import Client, until


@pytest.fixture
def server(clients):
    with Client(create_app(Agency(clients), Access()), base_url="http://127.0.0.1:8000") as client:
        yield client


def table(server):
    until(lambda: not any(row["pending"] for row in server.get("/api/clients").json()["clients"]))
    return {row["client"]: row for row in server.get("/api/clients").json()["clients"]}


def test_a_bad_file_stops_only_its_client_until_it_is_replaced(server, clients):
    rows = table(server)
    assert list(rows) == ["Broken", "Acme", "Zénith & Co #1"]
    assert "terms.csv.gz" in rows["Broken"]["error"]
    assert "terms.csv.gz" in server.get("/clients/Broken/review/status").json()["error"]
    advice = server.post("/clients/Acme/api/advise", json={}).json()["advice"]
    assert rows["Acme"]["gain"] == pytest.approx(sum(row["gain"] or 0 for row in advice), abs=0.01)
    (clients / "Broken" / "terms.csv.gz").unlink()
    shutil.copy(clients / "Acme" / "terms.csv", clients / "Broken")
    until(lambda: server.get("/clients/Broken/review/status").json()["snapshot"])
    assert table(server)["Broken"]["gain"] == rows["Acme"]["gain"]


def test_a_decision_stays_with_its_client_and_changes_its_row(server, clients):
    before, other = table(server), f"/clients/{quote('Zénith & Co #1')}"
    rows = server.get("/clients/Acme/review/rows/advice").json()["rows"]
    changes = {row["id"]: {"verdict": "rejected"} for row in rows if row["action"] == "add"}
    server.put("/clients/Acme/review/decisions/advice", json={"decisions": changes}).raise_for_status()
    assert not any(row["decision"] for row in server.get(f"{other}/review/rows/advice").json()["rows"])
    assert [path.parts[-3] for path in clients.rglob("decisions.sqlite")] == ["Acme"]
    assert table(server)["Acme"]["add"] == 0 < before["Acme"]["add"] == table(server)["Zénith & Co #1"]["add"]
    assert server.get(other).url.path == "/clients/Zénith & Co #1/"


def test_a_name_reaches_only_a_client(server, clients):
    for folder in (clients / ".hidden", clients / "Acme" / "inner", clients.parent / "outside"):
        shutil.copytree(clients / "Zénith & Co #1", folder)
    names = "%2e%2e", "%2e", "..%2foutside", "..%5coutside", "%252e%252e", ".hidden", "Acme%2finner", "acme%00"
    for name in (*names, quote(str(clients.parent / "outside"), safe="")):
        assert server.get(f"/clients/{name}/review/status").status_code == 404
        assert server.post(f"/clients/{name}/review/files?name=a.csv", content="query\nlamp\n").status_code == 404
    assert list(clients.parent.rglob(".cobid-review")) == []
    assert "/clients/NAME" in server.post("/api/advise", json={}).json()["detail"]


def test_the_guard_covers_every_client(clients):
    served = Agency(clients)
    server = Client(create_app(served, Access(token="made-up-token-for-tests")), base_url="http://127.0.0.1:8000")
    for path in ("/api/clients", "/clients/Acme/api/clients", "/clients/Acme/review/status", "/clients/static/metrics"):
        assert server.get(path).status_code == 401
        assert server.get(path, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert server.get("/clients/Acme/").text == server.get("/clients/Nobody/").text != server.get("/").text
    assert server.get("/clients/Acme/static/js/main.js").status_code == 200
    assert served.in_memory() == []


def test_idle_clients_are_let_go(server, clients, monkeypatch):
    def in_memory():
        return sum(type(one) is Snapshot and one.folder.path.is_relative_to(clients) for one in gc.get_objects())

    for name in "abc":
        shutil.copytree(clients / "Acme", clients / name)
        assert server.get(f"/clients/{name}/review/places").json()
    collections, collect, slow_request = [], gc.collect, server.app.state.served.in_memory()[0]
    monkeypatch.setattr(gc, "collect", lambda: collections.append(collect()))
    monkeypatch.setattr(agency, "IDLE_SECONDS", 0)
    until(lambda: collections)
    del slow_request
    until(lambda: in_memory() == agency.KEPT_OPEN, pause=0.5)
    assert server.get("/clients/a/review/status").json()["snapshot"]


def test_the_command_tells_clients_by_their_files_or_by_the_option(clients, monkeypatch):
    def served(*options):
        error = CliRunner().invoke(app, ["serve", str(clients), *options]).exception
        return str(error) if error else type(started.pop())

    started = []
    monkeypatch.setattr("cobid.web.run", lambda what, *_: started.append(what))
    shutil.rmtree(clients / "Broken")
    assert (served(), served("--no-clients"), served("--one-account")) == (Agency, Workspace, Workspace)
    assert "neither --data" in served("--clients", "--data", str(clients / "review"))
    shutil.rmtree(clients / "Acme")
    assert (served(), served("--clients")) == (Workspace, Agency)


def test_a_new_client_begins_with_a_profile_and_dropped_files(server, clients):
    (clients / "New").mkdir()
    (clients / "New" / "cobid.toml").write_text('brand = ["acme"]')
    server.post("/clients/New/review/files?name=terms.csv", content=(clients / "Acme" / "terms.csv").read_bytes())
    until(lambda: server.get("/clients/New/review/status").json()["snapshot"])
    assert server.get("/clients/New/review/status").json()["profile"] == {"brand": ["acme"]}
