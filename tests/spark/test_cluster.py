"""The engine against the local one, on two executors."""

import gzip
import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

import cobid
from cobid.account.log import query_log
from cobid.cli.app import main
from cobid.output import unguard


@pytest.fixture
def command(spark, monkeypatch, capsys):
    """Run the command line, which finds the running cluster. Returns the exit status and the messages."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["cobid", *map(str, arguments), "--engine", "spark"])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().err

    return run


@pytest.fixture(scope="module")
def log():
    random = np.random.default_rng(1)
    queries = pl.Series(
        ["Red Shoes", "red  shoes", '40" tv', "-", "www.shop.example", "", "theme 1 word 2", "blue hat"]
    )
    columns = {name: random.integers(0, most, 3000) for name, most in (("AnonID", 40), ("Query", 8), ("QueryTime", 9))}
    return pl.DataFrame(columns).with_columns(Query=queries.gather(columns["Query"]))


def test_untidy_files_give_the_local_engines_file(command, network, assert_same, tmp_path):
    folder = tmp_path / "ads [all]"
    folder.mkdir()
    text = network[:1500].select(Keyword="keyword", Ad="ad").write_csv(separator=";", line_terminator="\r\n")
    (folder / "saved.csv").write_bytes(f"Our ads\r\n\r\n{text};\r\n".encode("cp1252"))
    (folder / "packed.csv.gz").write_bytes(gzip.compress(network[1500:3000].write_csv(include_bom=True).encode()))
    network[3000:].write_parquet(folder / "rest.parquet")

    assert command("similar", f"file://{folder}", "-o", tmp_path / "out.parquet")[0] == 0
    got, wanted = pl.read_parquet(tmp_path / "out.parquet"), cobid.build(network).similar()
    assert_same(got, wanted)
    assert got["keyword"].equals(wanted["keyword"].cast(pl.String))
    assert {"größe", "hub", "twin 69"} <= set(got["keyword"])


def test_a_killed_executor_changes_nothing(spark, network, assert_same, tmp_path, monkeypatch):
    from cobid.spark import neighbours, similar

    lists = network.group_by("ad").agg("keyword")
    ads, settings = spark.createDataFrame(lists.to_arrow()), {"top": 7, "threshold": 0.25, "pmi_floor": 0.5}
    calm = pl.DataFrame(similar(ads, **settings).toArrow())
    assert_same(calm, cobid.build(network).similar(**settings))

    killed, ours = str(tmp_path / "killed"), spark.sparkContext.applicationId

    def fatal(plan, chosen, task, inputs):
        from cobid.spark.neighbours import _best

        if task == 3 and not Path(killed).exists():
            # This process's parent is PySpark's daemon, and that one's the executor.
            executor = psutil.Process().parent().parent()
            assert ours in executor.cmdline()
            Path(killed).write_text(str(executor.pid))
            executor.kill()
            os._exit(1)
        return _best(plan, chosen, task, inputs)

    monkeypatch.setattr(neighbours, "_best", fatal)
    assert_frame_equal(pl.DataFrame(similar(ads, **settings).toArrow()), calm, check_exact=True)
    assert not psutil.pid_exists(int(Path(killed).read_text()))


def test_a_catch_all_is_left_out_and_a_folder_is_written_whole(command, assert_same, tmp_path, monkeypatch):
    rows = [(f"pair {n}", f"={n + step}") for n in range(5100) for step in (0, 1)]
    ads = pl.DataFrame(rows + [("all", f"={n}") for n in range(5100)], schema=["ad", "keyword"], orient="row")
    ads.write_csv(source := tmp_path / "ads.csv")
    output = tmp_path / "out.csv"
    output.mkdir()
    (output / "_COBID").touch()
    (output / "part-old.csv").write_text("keyword,similar,cosine\nold,older,1\n")

    def failing(top, guarded, inputs):
        raise OSError("The disk is full")

    with monkeypatch.context() as patch:
        patch.setattr("cobid.spark.neighbours._rows", failing)
        status, said = command("similar", source, "-o", output.as_uri())
    assert status == 2 and "The disk is full" in said and "Traceback" not in said
    assert {path.name for path in tmp_path.rglob("*")} == {"ads.csv", "out.csv", "_COBID", "part-old.csv"}

    status, said = command("similar", source, "-o", output.as_uri())
    assert status == 0 and "1 catch-all" in said
    assert {path.name for path in tmp_path.iterdir()} == {"ads.csv", "out.csv"}
    got = pl.read_csv(output / "part-*.csv")
    assert got["keyword"].str.starts_with("'=").all()
    assert_same(got.with_columns(unguard(got["keyword"]), unguard(got["similar"])), cobid.build(ads).similar())


def test_an_index_built_on_spark_answers_like_any_other(command, spark, network, log, assert_same, tmp_path):
    network.write_parquet(tmp_path / "ads.parquet")
    log.write_csv(tmp_path / "log.tsv", separator="\t", quote_style="never")
    (tmp_path / "counts.csv").write_text('query,count\nRed shoes,"1,200"\ngreen scarf,7\n')
    (tmp_path / "cobid.toml").write_text('brand = ["acme"]')
    assert command("build", tmp_path, "-o", "viewfs://store/data/index")[0] == 0

    store = spark.conf.get("spark.hadoop.fs.viewfs.mounttable.store.link./data").removeprefix("file://")
    got, wanted = cobid.load(Path(store, "index")), cobid.build(tmp_path)
    assert got.profile == wanted.profile and got.profile.brand == ("acme",)
    assert_same(got.similar(), wanted.similar())
    assert_frame_equal(query_log(got.tables), query_log(wanted.tables))
    ours, theirs = (index.suggest(["theme 1 word 1", "twin 3"], method="idbs") for index in (got, wanted))
    assert theirs.height
    assert_frame_equal(ours["keyword", "score"], theirs["keyword", "score"], abs_tol=1e-4)


def test_a_build_keeps_states_figures_and_one_account(spark, tmp_path):
    from cobid.spark import build

    (ads := tmp_path / "ads.csv").write_text(
        "campaign,campaign status,ad,keyword,bid,clicks\nC,paused,1,tent,0.5,3\nC,paused,1,tent,0.5,4\nD,,2,tarp,,1\n"
    )
    got, wanted = build(ads, spark=spark, one_account=True).tables, cobid.build(ads).tables
    assert got.states["campaign", "state"].rows() == [("C", "paused")]
    assert_frame_equal(got.keywords, wanted.keywords, check_row_order=False)
    assert got.keywords.sort("keyword")["bid", "clicks"].rows() == [(None, 1), (0.5, 7)]


def test_a_build_keeps_the_nearest_of_a_crowd_as_on_one_machine(spark, tmp_path, monkeypatch):
    from cobid.spark import build

    monkeypatch.setattr("cobid.cobidding.similarity.SPARE_PAIRS", 0)
    ads = tmp_path / "ads.csv"
    ads.write_text("ad,keyword\n" + "".join(f"{ad},tent\n{ad},tent {ad}\n" for ad in range(500)))
    got, wanted = build(ads, spark=spark), cobid.build(ads)
    assert got._parts.idbs.most == 64
    assert_frame_equal(got.suggest(method="idbs"), wanted.suggest(method="idbs"), check_exact=True)


def test_a_session_in_another_thread_leaves_this_one_running(spark):
    from cobid.spark import session

    def count():
        with session() as borrowed:
            return borrowed.range(3).count()

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(count).result() == 3
    assert spark.range(2).count() == 2


def test_an_index_of_a_log_alone(command, log, tmp_path):
    log.write_parquet(tmp_path / "log.parquet")
    assert command("build", tmp_path / "log.parquet", "-o", (tmp_path / "index").as_uri())[0] == 0
    assert_frame_equal(query_log(cobid.load(tmp_path / "index").tables), query_log(cobid.build(log).tables))


def test_a_log_is_counted_by_search(spark, log):
    from cobid.spark import aggregate_log

    events = spark.createDataFrame(log.rename({"AnonID": "who"}).to_arrow())
    searches = Counter(" ".join(query.lower().split()) for _, query, _ in set(log.rows()))
    wanted = {query: searches[query] for query in ("red shoes", '40" tv', "theme 1 word 2", "blue hat")}
    assert dict(aggregate_log(events, columns={"user": "who"}).collect()) == wanted


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "does not exist or is empty"),
        (b"red shoes\nblue hat\n", "has no header"),
        (b"left,right\na,b\n", "--column ROLE=NAME"),
        (b"Search term,Match type,Cost\na,Exact,1\n", "Leave out --engine spark"),
        ("ad,keyword\n1,a\n".encode("utf-16"), "UTF-16"),
        (b'{"ad": 1, "keyword": "a"}\n', "JSON"),
        (b"PAR1 and no more", "Spark failed"),
        (b"query,count\na,1\n", "no ads"),
        (b'ad,keyword\n1,"two\nlines"\n', "ends inside quotes"),
    ],
)
def test_what_spark_cannot_read_is_refused(command, tmp_path, content, message):
    (tmp_path / "ads.csv").write_bytes(content)
    status, said = command("similar", tmp_path / "ads.csv", "-o", tmp_path / "out.csv")
    assert status == 2 and message in said and said.count("\n") <= 2
    assert [path.name for path in tmp_path.iterdir()] == ["ads.csv"]


def test_no_output_replaces_the_users_files(command, tmp_path):
    (folder := tmp_path / "mine.csv").mkdir()
    for path in (folder / "ads.csv", tmp_path / "ads.csv"):
        path.write_text("ad,keyword\n1,a\n1,b\n")
    for source, output, message in [
        (folder / "ads.csv", folder.as_uri(), "part of the input"),
        (tmp_path / "a*.csv", tmp_path / "ads.csv", "part of the input"),
        (tmp_path / "ads.csv", folder.as_uri(), "left alone"),
        (tmp_path / "ads.csv", (tmp_path / "out.xlsx").as_uri(), ".parquet"),
    ]:
        status, said = command("similar", source, "-o", output)
        assert status == 2 and message in said
    assert [path.read_text() for path in tmp_path.rglob("ads.csv")] == ["ad,keyword\n1,a\n1,b\n"] * 2


def test_suggestions_from_a_shared_index_equal_the_local_ones(command, spark, network, tmp_path):
    store = Path(spark.conf.get("spark.hadoop.fs.viewfs.mounttable.store.link./data").removeprefix("file://"))
    index = cobid.build(network)
    index.save(store / "shared")
    wanted = index.suggest(min_score=0)
    assert command("suggest", store / "shared", "--min-score", 0, "-o", tmp_path / "file.parquet")[0] == 0
    assert wanted.height > 5_000
    assert_frame_equal(pl.read_parquet(tmp_path / "file.parquet"), wanted, check_exact=True)

    remote = "viewfs://store/data/shared"
    assert command("suggest", remote, "--min-score", 0, "-o", f"file://{tmp_path}/parts.parquet")[0] == 0
    parts = pl.read_parquet(tmp_path / "parts.parquet" / "*.parquet")
    assert_frame_equal(parts.sort("ad_group", "rank"), wanted, check_exact=True)


def test_suggestions_for_a_report_equal_the_local_ones(command, tmp_path):
    index = cobid.build(Path(__file__).parents[2] / "examples")
    index.save(tmp_path / "index")
    assert command("suggest", tmp_path / "index", "-o", tmp_path / "file.parquet")[0] == 0
    assert_frame_equal(pl.read_parquet(tmp_path / "file.parquet"), index.suggest(), check_exact=True)
    assert command("suggest", tmp_path / "index", "-o", f"file://{tmp_path}/parts.parquet")[0] == 0
    assert_frame_equal(pl.read_parquet(tmp_path / "parts.parquet" / "*.parquet"), index.suggest(), check_exact=True)
    assert "Leave out --engine spark" in command("suggest", tmp_path / "index", "-k", "tent")[1]
    assert "takes one index" in command("suggest", tmp_path / "file.parquet")[1]
