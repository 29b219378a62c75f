import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import cobid

settings.register_profile(
    "cobid", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("cobid")

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture(scope="session")
def example_files():
    return sorted(EXAMPLES.glob("*.csv"))


@pytest.fixture(scope="session")
def example_index(example_files):
    return cobid.build(example_files)


@pytest.fixture(scope="session")
def saved_example(example_index, tmp_path_factory):
    """Shared by all tests, so copy it before changing it."""
    folder = tmp_path_factory.mktemp("saved") / "example.cobid"
    example_index.save(folder)
    return folder


@pytest.fixture(scope="session")
def run_cobid():
    def run(*arguments, env=None, **options):
        command = [sys.executable, "-m", "cobid", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | (env or {}), **options)

    return run
