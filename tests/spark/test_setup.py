"""What the command says when the engine cannot run."""

import os
import subprocess
import sys

import pytest


def said(tmp_path, *arguments, before="", **environment):
    script = f"import sys; {before}\nfrom cobid.cli.app import main; main()"
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    return done.stderr


def test_without_the_extra(tmp_path):
    hidden = "sys.modules['pyspark'] = None"
    assert "cobid[spark]" in said(tmp_path, "build", "ads.csv", "-o", "index", "--engine", "spark", before=hidden)


def test_without_java(installed, tmp_path):
    assert "Java 17" in said(tmp_path, "similar", "ads.csv", "--engine", "spark", JAVA_HOME=str(tmp_path))


def test_a_mistyped_master(installed, tmp_path):
    assert "local[4]" in said(tmp_path, "similar", "ads.csv", "--engine", "spark", "--master", "local(2)")


@pytest.mark.parametrize("arguments", [("ads.csv", "--master", "local[2]"), ("file:///ads.csv",)])
def test_the_local_engine_points_to_spark(tmp_path, arguments):
    assert "--engine spark" in said(tmp_path, "similar", *arguments)
