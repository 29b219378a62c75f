"""Draw random rows of cobid's lists for a judge, and total the judge's labels.

    python benchmarks/judged.py draw TABLE.csv... --sheet SHEET.csv [--rows 60] [--seed 0] [--only action=add]
    python benchmarks/judged.py tally SHEET.csv [--by list match_type]

Each TABLE is the CSV output of one command on one account. The sheet has an empty `label` in each row, and the name of
its table in `list`. Give it, with the account's own files, to a judge who has not seen how the rows were chosen.

A keyword of `suggest` is `good` if the account's manager would add it to that ad group on the evidence shown, `harmful`
if it would waste money there, and otherwise `pointless`. A negative is `good` if it stops unwanted or clearly
overpriced searches and hardly any others, `harmful` if it would turn buyers away, and `pointless` if it stops next to
nothing. A keyword of `plan` is `fits` if the business would surely pay for that search, and otherwise `misfit`.
"""

import argparse
from pathlib import Path

import polars as pl

# Without these the judge goes by the searches and their figures, and not by how sure cobid is.
HIDDEN = ("score", "fit", "rank", "seal")


def draw(tables, rows, seed, only):
    for path in tables:
        table = pl.read_csv(path, infer_schema=False).filter(True, **dict(pair.split("=", 1) for pair in only))
        sample = table.sample(min(rows, table.height), seed=seed, shuffle=True).drop(HIDDEN, strict=False)
        yield sample.select(pl.lit(path.stem).alias("list"), pl.lit(None, pl.String).alias("label"), pl.all())


def tally(sheet, by):
    labels = pl.col("label").str.strip_chars().str.to_lowercase()
    rows = pl.read_csv(sheet, infer_schema=False).with_columns(labels.replace("", None))
    if missing := rows["label"].null_count():
        raise SystemExit(f"{missing} rows of {sheet} have no label.")
    shares = [pl.len().alias("rows"), *((labels == name).mean().alias(name) for name in rows["label"].unique().sort())]
    return pl.concat([rows.group_by(by).agg(shares).sort(by), rows.select(shares)], how="diagonal").fill_null("all")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)
    drawing, tallying = steps.add_parser("draw"), steps.add_parser("tally")
    drawing.add_argument("tables", type=Path, nargs="+")
    drawing.add_argument("--sheet", type=Path, required=True)
    drawing.add_argument("--rows", type=int, default=60)
    drawing.add_argument("--seed", type=int, default=0)
    drawing.add_argument("--only", nargs="+", default=[], metavar="COLUMN=VALUE")
    tallying.add_argument("sheet", type=Path)
    tallying.add_argument("--by", nargs="+", default=["list"])
    options = parser.parse_args()
    if options.step == "draw":
        samples = pl.concat(draw(options.tables, options.rows, options.seed, options.only), how="diagonal")
        with options.sheet.open("xb") as file:  # never over a judge's labels
            samples.write_csv(file)
    else:
        with pl.Config(float_precision=3, tbl_rows=-1):
            print(tally(options.sheet, options.by))
