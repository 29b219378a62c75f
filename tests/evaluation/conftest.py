import subprocess
import sys

import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def network():
    """A made-up network: 90 ads, each with six of its market's nine keywords."""
    random = np.random.default_rng(0)
    rows = [(f"ad{ad}", f"market{ad % 5} item{k}") for ad in range(90) for k in random.permutation(9)[:6]]
    return pl.DataFrame(rows, schema=["ad", "keyword"], orient="row")


@pytest.fixture
def command(tmp_path):
    def run(*arguments):
        line = [sys.executable, "-m", "cobid", "evaluate", *map(str, arguments)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)

    return run
