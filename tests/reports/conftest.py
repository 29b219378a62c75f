from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def exports():
    return Path(__file__).parents[1] / "fixtures" / "exports"


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
