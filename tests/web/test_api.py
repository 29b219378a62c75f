import json
import shutil
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import polars as pl
import pytest
from typer.testing import CliRunner

import cobid
from cobid.cli.app import app
from cobid.web import limits

from .conftest import http, until


def command(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--format", "json"], catch_exceptions=False)
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("name", "body", "options"),
    [
        ("suggest", {}, []),
        ("suggest", {"keywords": ["[Steam Mop]", "mop"], "top": 4}, ["-k", "[Steam Mop]", "-k", "mop", "--top", 4]),
        ("suggest", {"text": "Quiet burr coffee grinder"}, ["--text", "Quiet burr coffee grinder"]),
        ("suggest", {"ad_group": "Pillows", "exclude": ["foam"]}, ["--ad-group", "Pillows", "--exclude", "foam"]),
        ("suggest", {"campaign": "Sleep", "method": "combined"}, ["--campaign", "Sleep", "--method", "combined"]),
        ("competitors", {"keywords": ["copper finch"]}, ["--keyword", "copper finch"]),
        ("competitors", {"keywords": ["dustrel"], "phrases": True}, ["--keyword", "dustrel", "--phrases"]),
        ("competitors", {}, []),
        ("negatives", {"target_cpa": 20, "brand": ["diy"]}, ["--target-cpa", 20, "--brand", "diy"]),
        ("negatives", {"report": "conflicts"}, ["--report", "conflicts"]),
        ("advise", {"top": 5}, ["--top", 5]),
        ("terms", {"by": "intent"}, ["--by", "intent"]),
    ],
)
def test_same_answers_as_the_command(connect, index_folder, name, body, options):
    rows, _notes = connect(index_folder).post(f"/api/{name}", json=body).json().values()
    assert rows
    assert rows == command(name, index_folder, *options)


def test_a_rivals_file_comes_in_the_request(connect, index_folder, tmp_path):
    (file := tmp_path / "acme.csv").write_text("Keyword,Position,Search Volume\nconical burr coffee mill,3,900\n")
    expected = command("gap", index_folder, "--rival", file)
    assert expected
    for content in ({"text": file.read_text()}, {"base64": b64encode(file.read_bytes()).decode()}):
        answer = connect(index_folder).post("/api/gap", json={"rival": [{"name": "acme.csv"} | content]})
        assert answer.json()["gap"] == expected


def test_the_follow_up_and_the_report_know_the_pages_uploads(connect, shop, data):
    client = connect(report := shop())
    client.decide(client.rows()[:2], "accepted")
    client.download()
    rows = client.post("/api/follow-up", json={}).json()["follow_up"]
    assert len(rows) == 2
    assert rows == command("follow-up", report, "--decisions", data)
    assert client.post("/api/follow-up", json={"decisions": False}).json()["follow_up"] == []
    page = client.post("/api/report", json={"title": "<b>Acme"})
    assert page.headers["content-type"].startswith("text/html")
    assert "&lt;b&gt;Acme" in page.text


def test_a_batch_and_requests_at_once_get_what_each_would_alone(connect, index_folder):
    client = connect(index_folder)
    ads = [["espresso machine"], ["qqqq"], ["robot vacuum", "robot mop"], ["pillow"], ["[]"], ["pillow"]]

    def ask(keywords, top=3):
        return client.post("/api/suggest", json={"keywords": keywords, "top": top}).json()

    alone = [ask(keywords) for keywords in ads]
    assert alone[1]["suggestions"] == []
    assert "No suggestions" in alone[1]["notes"][0]
    batch = client.post("/api/suggest/batch", json={"ads": ads, "top": 3}).json()["suggestions"]
    assert batch == [{"ad": ad} | row for ad, answer in enumerate(alone) for row in answer["suggestions"]]
    longer = [ask(keywords, 20) for keywords in ads]
    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(ask, ads * 8, ([3] * 6 + [20] * 6) * 4)) == (alone + longer) * 4


def test_rejections_hold_in_the_api_and_the_command(connect, index_folder, data):
    client = connect(index_folder)

    def suggested(**body):
        return client.post("/api/suggest", json={"ad_group": "Pillows", **body}).json()["suggestions"]

    before = suggested()
    row = next(row for row in client.rows() if row["keyword"] == before[0]["keyword"])
    client.decide([row], "rejected")
    assert row["keyword"] not in [kept["keyword"] for kept in suggested()]
    assert suggested() == command("suggest", index_folder, "--ad-group", "Pillows", "--decisions", data)
    assert suggested(decisions=False) == before
    client.decide([row], "open")
    assert suggested() == before


def test_a_rejection_without_a_destination_holds_for_new_ads(connect, index_folder):
    client = connect(index_folder)

    def suggested():
        rows = client.post("/api/suggest", json={"keywords": ["pillow"]}).json()["suggestions"]
        return [row["keyword"] for row in rows]

    first, second, *_ = suggested()
    client.post("/review/keywords", json={"rows": [{"keyword": first}, {"keyword": second, "campaign": "Coffee"}]})
    client.decide([row for row in client.rows() if row["decision"]], "rejected")
    assert first not in suggested()
    assert second in suggested()


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("suggest", {"keywords": ["a"], "top": 1000 + 1}, "top"),
        ("suggest", {"keywords": ["a"] * (limits.KEYWORDS + 1)}, "at most 1000"),
        ("suggest", {"keywords": ["a" * (limits.PHRASE_CHARACTERS + 1)]}, "keywords.0"),
        ("suggest", {"keywords": []}, "at least 1"),
        ("suggest", {"keyword": ["a"]}, "keyword: Extra"),
        ("suggest", {"keywords": ["\ud800"]}, "keywords.0"),
        ("suggest", {"keywords": ["a"], "min_score": float("nan")}, "min_score"),
        ("suggest", {"keywords": ["a"], "min_score": 2}, "between 0 and 1"),
        ("suggest", {"candidates": "examples/queries.csv"}, "candidates"),
        ("suggest", {"decisions": "decisions.sqlite"}, "decisions"),
        ("gap", {"rival": ["examples/queries.csv"]}, "rival.0"),
        ("gap", {"rival": [{"name": "../examples/queries.csv"}]}, "queries.csv is empty"),
        ("report", {"output": "page.html"}, "output: Extra"),
        ("follow-up", {"decisions": ".cobid-review"}, "decisions"),
        ("suggest", {"ad_group": "Pilows"}, "Pillows"),
        ("suggest/batch", {"ads": [["a"]] * (1000 + 1)}, "at most 1000"),
        ("suggest/batch", {"ads": [["a"]] * 1000, "top": 101}, "Split the batch"),
        ("suggest/batch", {"ads": [["a"] * 1000] * 101}, "Split the batch"),
        ("competitors", {"keywords": ["a"] * (50 + 1)}, "at most 50"),
        ("negatives", {"target_cpa": 1, "target_roas": 1}, "not both"),
    ],
)
def test_bad_requests_name_their_cause(connect, index_folder, path, body, cause):
    headers = {"Content-Type": "application/json"}
    answer = connect(index_folder).post(f"/api/{path}", content=json.dumps(body), headers=headers)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
    assert len(answer.content) < 1000


def test_large_bodies_are_refused_even_without_a_length(connect):
    client, headers = connect(), {"Content-Type": "application/json"}
    for content in (b" " * (limits.BODY_BYTES + 1), iter([b" " * limits.BODY_BYTES, b" "])):
        assert client.post("/api/suggest", content=content, headers=headers).status_code == 413
    assert client.post("/api/suggest", content="[" * 100_000, headers=headers).status_code in (400, 422)


def test_a_whole_network_is_too_much_to_ask_for(connect, index_folder, monkeypatch):
    monkeypatch.setattr("cobid.review.snapshot.MOST_AD_GROUPS", 13)
    client = connect(index_folder)
    assert "14 ad groups" in client.post("/api/suggest", json={}).json()["detail"]
    assert "14 ad groups" in client.get("/review/rows/keyword").json()["notes"][0]
    assert client.post("/api/suggest", json={"keywords": ["pillow"]}).json()["suggestions"]


def test_health_and_metrics_without_data(connect, data):
    client = connect()
    assert client.get("/healthz").json() == {"status": "ok", "ready": False, "generation": None}
    assert client.post("/api/suggest", json={"keywords": ["a"]}).status_code == 409
    client.get("/private-words")
    client.delete("/review/files/private-words")
    metrics = client.get("/metrics").text
    assert 'cobid_requests_total{route="/api/suggest",status="409"} 1.0' in metrics
    assert 'cobid_request_seconds_count{route="/healthz"} 1.0' in metrics
    assert "private" not in metrics
    assert not data.exists()


def network(word):
    rows = [(ad, f"{word} {kind} lamp") for ad in range(9) for kind in ("desk", "floor", "wall", f"no{ad}")]
    return cobid.build(pl.DataFrame(rows, schema=["ad", "keyword"], orient="row"))


def test_a_rebuilt_index_is_swapped_in_with_no_failed_request(host, tmp_path):
    network("red").save(folder := tmp_path / "lamps.cobid")
    url, stop, seen = host(folder), Event(), set()

    def ask():
        while not stop.wait(0.02):
            answer = http.post(f"{url}/api/suggest", json={"keywords": ["desk lamp"], "min_score": 0})
            [word] = {row["keyword"].split()[0] for row in answer.raise_for_status().json()["suggestions"]}
            seen.add(word)

    with ThreadPoolExecutor(3) as pool:
        asking = [pool.submit(ask) for _ in range(3)]
        try:
            until(lambda: "red" in seen or any(future.done() for future in asking))
            for word in ("green", "blue"):
                network(word).save(folder)
                until(lambda word=word: word in seen or any(future.done() for future in asking))
        finally:
            stop.set()
        for future in asking:
            future.result()
    assert seen == {"red", "green", "blue"}
    assert http.get(f"{url}/healthz").json()["generation"] == cobid.load(folder).generation


def test_a_lost_index_leaves_the_old_one_in_use(connect, tmp_path):
    network("red").save(folder := tmp_path / "lamps.cobid")
    client = connect(folder)
    shutil.rmtree(folder)
    until(lambda: "cobid_index_failing 1.0" in client.get("/metrics").text)
    assert client.post("/api/suggest", json={"keywords": ["desk lamp"], "min_score": 0}).json()["suggestions"]
    network("green").save(folder)
    until(lambda: "cobid_index_failing 0.0" in client.get("/metrics").text)
