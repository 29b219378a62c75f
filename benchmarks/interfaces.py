"""Time the account commands through the command, Python and HTTP, on made-up reports of several sizes.

    python benchmarks/interfaces.py [ROWS...] [--calls advise ...] [--through command python http]

It makes 300, 30,000 and 300,000 rows by default.
The command and Python start from the file, in a new process each. HTTP is the second request to a running server, whose
first has paid for reading and fitting; that time is printed too.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen

import numpy as np
import polars as pl
from clients import search_terms
from commands import COBID, measure
from serve import serving

CALLS = ("advise", "terms", "suggest", "negatives", "report", "gap")
INTERFACES = ("command", "python", "http")


def request(port, call, body):
    start = time.perf_counter()
    asking = Request(f"http://127.0.0.1:{port}/api/{call}", json.dumps(body).encode())
    asking.add_header("Content-Type", "application/json")
    with urlopen(asking) as answer:
        answer.read()
    return time.perf_counter() - start


def time_all(rows, folder, calls, through):
    report, rival = folder / "search_terms.csv", folder / "rival.csv"
    table = search_terms(np.random.default_rng(0), rows, "USD")
    table.write_csv(report)
    theirs = table.sample(fraction=0.1, seed=0).select(Keyword="best " + pl.col("Search term"))
    theirs.with_columns(Position=3, **{"Search Volume": 100}, CPC=1.5, URL=pl.lit("https://rival.example/")).write_csv(
        rival
    )
    print(f"{table.height:,} rows")
    for call in calls:
        output = folder / ("out.html" if call == "report" else "out.csv")
        if "command" in through:
            measure(f"  {call}, command", *COBID, call, report, "-o", output, *["--rival", rival] * (call == "gap"))
        if "python" in through:
            given = f"rival={str(rival)!r}" * (call == "gap")
            script = f"import cobid; cobid.build({str(report)!r}).{call}({given})"
            measure(f"  {call}, Python", sys.executable, "-c", script)
    if "http" not in through:
        return
    with serving(str(report)) as port:
        for call in calls:
            body = {"rival": [{"name": rival.name, "text": rival.read_text()}]} if call == "gap" else {}
            first, second = (request(port, call, body) for _ in range(2))
            print(f"{f'  {call}, HTTP':40}{second:7.1f} s, after {first:.1f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", type=int, nargs="*", default=[300, 30_000, 300_000])
    parser.add_argument("--calls", nargs="+", choices=CALLS, default=CALLS)
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES)
    options = parser.parse_args()
    for size in options.rows:
        with TemporaryDirectory() as scratch:
            time_all(size, Path(scratch), options.calls, options.through)
