import os
import shutil
from importlib.util import find_spec

import numpy as np
import polars as pl
import pytest


def pytest_collection_modifyitems(items):
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("spark"))


@pytest.fixture(scope="session")
def installed():
    if not (shutil.which("java") and find_spec("pyspark")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The Spark tests need Java 17 and the spark extra.")


@pytest.fixture(scope="package")
def spark(installed, tmp_path_factory):
    """Two executors, each a process of its own. `viewfs://store/data` stands for a remote file system."""
    from cobid.spark import session

    mount = {"spark.hadoop.fs.viewfs.mounttable.store.link./data": tmp_path_factory.mktemp("store").as_uri()}
    # The jobs are so small that Java's optimising compiler and Spark's generated code would never pay.
    java = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    quick = {f"spark.{part}.extraJavaOptions": java for part in ("driver", "executor")}
    quick |= {"spark.sql.codegen.wholeStage": "false"}
    with session("local-cluster[2,1,2048]", mount | quick) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def network():
    """Made-up ads with two hubs, a huge ad, twin keywords, an ad of one keyword, and untidy spellings."""
    random = np.random.default_rng(0)
    rows = [
        (f"ad {ad}", f"theme {ad % 30} word {word}")
        for ad in range(600)
        for word in random.zipf(1.3, random.integers(2, 12)) % 40
    ]
    rows += [(f"ad {ad}", "hub") for ad in range(600)] + [(f"ad {ad}", "other hub") for ad in range(0, 600, 2)]
    rows += [("huge", f"theme {theme} word {word}") for theme in range(30) for word in range(1, 9)]
    rows += [(f"ad {ad}", f"twin {twin}") for ad in (3, 33) for twin in range(70)]
    rows += [("ad 1", "Größe"), ("ad 31", "GRÖSSE"), ("ad 61", "[grösse]"), ("ad 2", " +Hub "), ("ad 2", '=1, 40" tv')]
    rows += [("alone", "lonely"), ("ad 5", ""), ("ad 5", "--"), (None, "homeless"), *rows[:50]]
    return pl.DataFrame(rows, schema=["ad", "keyword"], orient="row").sample(fraction=1, shuffle=True, seed=0)


@pytest.fixture(scope="session")
def assert_same():
    def check(got, wanted):
        """The same cosines in each keyword's list, and the same neighbours but for ties that rounding may cut."""
        got, wanted = (table.cast({"keyword": pl.String, "similar": pl.String}) for table in (got, wanted))
        got, wanted = (table.sort("keyword", maintain_order=True) for table in (got, wanted))
        assert wanted.height and got["keyword"].equals(wanted["keyword"])
        assert (got["cosine"] - wanted["cosine"]).abs().max() < 1e-4
        both = got.join(wanted, on=["keyword", "similar"])
        assert (both["cosine"] - both["cosine_right"]).abs().max() < 1e-4
        assert (got["similar"] == wanted["similar"]).mean() > 0.995

    return check
