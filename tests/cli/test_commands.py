import io
import json
import shutil
import subprocess
import sys
from functools import partial

import polars as pl
import pytest


def test_help_imports_nothing_heavy():
    code = "import sys, cobid.cli.app; print(*{'polars', 'numba', 'numpy', 'fastapi'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


def test_files_an_index_and_python_give_one_answer(run_cobid, example_files, example_index, tmp_path):
    assert run_cobid("build", *example_files, "-o", tmp_path / "index").returncode == 0
    from_files = run_cobid("suggest", *example_files, "--format", "json").stdout
    assert from_files == run_cobid("suggest", tmp_path / "index", "--format", "json").stdout
    assert json.loads(from_files) == example_index.suggest().to_dicts()


def test_candidates_from_a_plain_list(run_cobid, saved_example, tmp_path):
    (tmp_path / "ideas.txt").write_text("garden hose\nquiet coffee grinder\n")
    options = "--keyword", "coffee grinder", "--candidates", tmp_path / "ideas.txt", "--format", "csv"
    table = pl.read_csv(io.StringIO(run_cobid("suggest", saved_example, *options).stdout))
    assert table["keyword"].to_list() == ["quiet coffee grinder", "garden hose"]


def test_similar_writes_parquet(run_cobid, saved_example, example_index, tmp_path):
    assert run_cobid("similar", saved_example, "--top", 3, "-o", tmp_path / "similar.parquet").returncode == 0
    assert pl.read_parquet(tmp_path / "similar.parquet").equals(example_index.similar(top=3))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["suggest", "missing.csv"], "missing.csv"),
        (["suggest", "report.csv", "-o", "report.csv"], "overwritten"),
        (["build", "report.csv", "-o", "report.csv"], "not an index"),
        (["build", "report.csv", "-o", "."], "not an index"),
        (["suggest", "report.csv", "--top", "0"], "top must be between"),
        (["suggest", "report.csv", "--text", "tent", "--method", "idbs"], "--method best"),
        (["similar", "report.csv", "--threshold", "0"], "threshold must be between"),
    ],
)
def test_a_mistake_gets_one_message_and_harms_nothing(run_cobid, example_files, tmp_path, arguments, message):
    report = shutil.copyfile(example_files[-1], tmp_path / "report.csv")
    result = run_cobid(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert list(tmp_path.iterdir()) == [report]
    assert report.read_bytes() == example_files[-1].read_bytes()


def test_a_closed_pipe_is_quiet(saved_example):
    command = [sys.executable, "-m", "cobid", "similar", saved_example, "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"keyword,similar,cosine\n"
        process.stdout.close()
        assert b"Error" not in process.stderr.read()


@pytest.mark.parametrize("name", ["old.csv", "old.json", "old.xlsx", "old.parquet"])
def test_a_full_disk_gets_one_message_and_keeps_the_old_file(run_cobid, saved_example, example_index, tmp_path, name):
    resource = pytest.importorskip("resource")
    example_index.similar()  # so that the command has no kernels to cache
    (tmp_path / name).write_text("old")
    cap = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (20_000, 20_000))
    # Under the cap Python would cache half of a module that it is the first to import, and break every later import.
    no_bytecode = {"PYTHONDONTWRITEBYTECODE": "1"}
    result = run_cobid("similar", saved_example, "-o", tmp_path / name, env=no_bytecode, preexec_fn=cap)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    assert "too large" in result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
