import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import cobid
from cobid.web import Access, Workspace, create_app


@pytest.fixture(scope="session")
def examples():
    folder = Path(__file__).parents[2] / "examples"
    return [folder / f"{name}.csv" for name in ("search_terms", "keywords", "negatives", "queries")]


@pytest.fixture(scope="session")
def index_folder(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("index") / "example.cobid"
    cobid.build(examples).save(folder)
    return folder


class Client(TestClient):
    def settled(self):
        """The status, once the server has finished with the latest files."""
        deadline = time.monotonic() + 120
        while (status := self.get("/review/status").json())["working"]:
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return status

    def upload(self, name, content):
        return self.post("/review/files", params={"name": name}, content=content)

    def rows(self, kind="keyword"):
        return self.get(f"/review/rows/{kind}").json()["rows"]

    def decide(self, rows, verdict, kind="keyword", **change):
        fields = "match_type", "campaign", "ad_group"
        decisions = {row["id"]: {name: row[name] for name in fields} | {"verdict": verdict} | change for row in rows}
        return self.put(f"/review/decisions/{kind}", json={"decisions": decisions})


@pytest.fixture
def data(tmp_path):
    return tmp_path / "review"


@pytest.fixture
def connect(data):
    """Start the application in this process."""
    with ExitStack() as stack:

        def start(*sources, **access):
            app = create_app(Workspace(sources, data), Access(**access))
            return stack.enter_context(Client(app, base_url="http://127.0.0.1:8000"))

        yield start


@pytest.fixture
def serve(data):
    """Start the real command on a free loopback port. The process has the server's address as `url`."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "cobid", "serve", "--port", "0", "--data", data, *arguments]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            said = ""
            for line in process.stderr:
                said += line
                if found := re.search(r"(http://\S+)/$", line):
                    process.url = found[1]
                    return process
            pytest.fail(f"The server did not start: {said}")

        yield start
