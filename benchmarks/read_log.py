"""Time cobid on a raw query log against a bare Polars scan and group-by.

    python benchmarks/read_log.py LOG.tsv [--rows 36000000] [--repeats 3]

If LOG.tsv does not exist, a made-up log in the AOL layout is written there first. Each run has a process of its own.
"""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl


def write_log(path: Path, rows: int) -> None:
    """Shaped like the AOL log: about 0.3 distinct queries a row, a fifth of rows further clicks, 3% `-`."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = pl.Series(["".join(random.choice(letters, random.integers(3, 9))) for _ in range(50_000)])
    with path.open("wb") as file:
        for start in range(0, rows, 1_000_000):
            size = min(1_000_000, rows - start)
            search = np.cumsum(random.random(size) > 0.2)
            rare = random.random(size + 1) < 0.33
            ids = np.where(rare, random.integers(0, 2**40, size + 1), random.zipf(1.2, size + 1) % rows)[search]
            query = pl.concat_str(
                [words.gather((pl.Series(ids).hash(place) % len(words)).cast(pl.UInt32)) for place in range(3)],
                separator=" ",
            )
            clicked = pl.Series(random.random(size) < 0.54)
            pl.select(
                AnonID=pl.Series((start + search) // 45),
                Query=pl.when(pl.Series(ids % 33 == 0)).then(pl.lit("-")).otherwise(query),
                QueryTime=pl.from_epoch(pl.Series(1_141_171_200 + search * 7)).dt.to_string("%F %T"),
                ItemRank=pl.when(clicked).then(pl.Series(random.integers(1, 11, size))),
                ClickURL=pl.when(clicked).then(pl.format("http://{}.example", words.gather(ids % len(words)))),
            ).write_csv(file, separator="\t", include_header=start == 0)


def run(reader: str, path: Path) -> None:
    from cobid.reports import read_tables

    start = time.perf_counter()
    if reader == "cobid":
        queries = read_tables(path).searches.height
    else:
        rows = pl.scan_csv(path, separator="\t", quote_char=None, infer_schema=False)
        queries = rows.group_by("Query").len().collect().height
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(time.perf_counter() - start, peak / 1e9, queries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--rows", type=int, default=36_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--run", choices=["polars", "cobid"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.run:
        run(options.run, options.log)
        return
    if not options.log.exists():
        write_log(options.log, options.rows)
    results = {"polars": [], "cobid": []}
    for _ in range(options.repeats):
        for reader, runs in results.items():
            printed = subprocess.check_output([sys.executable, __file__, options.log, "--run", reader], text=True)
            runs.append([float(figure) for figure in printed.split()])
    if options.repeats:
        medians = {reader: np.median(runs, axis=0) for reader, runs in results.items()}
        for reader, (seconds, peak, queries) in medians.items():
            print(f"{reader:7} {seconds:5.1f} s  {peak:.2f} GB at peak  {queries:,.0f} queries")
        print(f"ratio   {medians['cobid'][0] / medians['polars'][0]:.2f} on {options.log.stat().st_size / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
