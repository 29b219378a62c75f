"""An Index whose rows were read, and whose join was run, on the executors. The driver fits the rest."""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from pyspark.sql import SparkSession

from cobid.account.network import Network
from cobid.account.profile import profile_beside, read_profile
from cobid.cobidding.classes import Classes
from cobid.cobidding.join import TooManyPairs, both_ways
from cobid.cobidding.similarity import Similarity, most_pairs
from cobid.core.errors import CobidError
from cobid.core.progress import task
from cobid.index import Index
from cobid.index.parts import Parts
from cobid.options.similar import SimilarOptions
from cobid.reports.merge import merge
from cobid.reports.periods import spanning
from cobid.reports.report import Report
from cobid.reports.rows import read_report
from cobid.reports.searches import add_searches
from cobid.reports.sheet import Sheet
from cobid.spark import join
from cobid.spark.classes import ROWS_IN_A_TASK
from cobid.spark.cluster import explained
from cobid.spark.join import Plan
from cobid.spark.logs import volumes
from cobid.spark.shuffle import Inputs, Packet, collect, from_driver, split, step, task_count
from cobid.spark.sources import EVENTS, Shape, Table, open_tables
from cobid.spark.storage import local_path

_USUAL = SimilarOptions()
_UNEVEN = 4  # a task with this many times its share of the pairs that an index may hold has met a crowd
_TABLES = ("keywords", "negatives", "searches", "places", "states")


def build(
    sources: Any,
    *,
    spark: SparkSession | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    one_account: bool = False,
) -> Index:
    """The Index of DataFrames or paths. It is held by the driver, and has no further need of Spark.

    Its profile is the `cobid.toml` beside the sources that lie on the driver's own disk.
    """
    listed = sources if isinstance(sources, list | tuple) else [sources]
    paths = (local_path(os.fspath(source)) for source in listed if isinstance(source, str | os.PathLike))
    profile = read_profile(profile_beside(filter(None, paths)))
    with explained():
        found = open_tables(sources, spark, columns, encoding)
        with task("Reading on Spark"):
            reports = [_report(table) for table in found]
        if not any(any(report.counts.values()) for report in reports):
            raise CobidError(f"There are no keywords, negatives or searches in {reports[0].file}.")
        tables = merge(reports, one_account or profile.one_account)
        network = Network.fit(tables)
        classes = Classes.fit(network.sets, len(network.terms))
        with task("Finding similar keywords on Spark"):
            idbs = _similarity(found[0].rows.sparkSession, classes)
    return Index(Parts(profile=profile, tables=tables, network=network, classes=classes, idbs=idbs))


def _report(table: Table) -> Report:
    report = Report(table.shape.name, None, table.shape.layout)
    if report.layout.kind == EVENTS:
        add_searches(report, pl.DataFrame(volumes([table]).toArrow()))
        return report
    report.tables = collect(table.read(_read), *_TABLES, "period")
    if (periods := report.tables.pop("period", None)) is not None:
        report.period = spanning(periods.rows())
    report.counts = {name: rows.height for name, rows in report.tables.items() if name not in ("places", "states")}
    if "volume" in (searches := report.tables.get("searches", pl.DataFrame())):
        report.volume = float(searches["volume"].sum())
    return report


def _read(sheet: Sheet, shape: Shape) -> Iterator[Packet]:
    report = read_report(sheet, shape.layout, shape.roles)
    yield from (Packet([0], name, rows) for name, rows in report.tables.items())
    if report.period:
        yield Packet([0], "period", pl.DataFrame([report.period], orient="row"))


def _similarity(spark: SparkSession, classes: Classes) -> Similarity:
    sets = classes.in_set
    if not len(sets.items):  # logs alone: there is nothing to send
        return Similarity.idbs(classes)
    size = pl.col("size")
    rows = pl.DataFrame(
        {"set": sets.rows(), "id": sets.items.astype(np.uint32), "size": classes.members.sizes()[sets.items]}
    )
    rows = rows.with_columns(cost=sets.sizes()[sets.rows()], total=(size.sum().over("set") - 1).cast(pl.Float64))
    plan = Plan.of(spark, *rows.select(pl.sum("cost"), pl.col("total").dot(size)).row(0))
    rows = rows.with_columns(pl.col("cost", "total").sum().over("id"))
    tasks = task_count(spark, rows.height, ROWS_IN_A_TASK)

    packets = from_driver(spark, split(rows, pl.col("set") % tasks, "sets"))
    packets = step(packets, tasks, partial(_scatter, plan), "sets")
    packets = step(packets, plan.slots, partial(_vectors, plan), "sets of slot", "counts of hubs")
    room = most_pairs(len(classes))
    packets = step(packets, plan.joins, partial(_pairs, plan, _UNEVEN * room // plan.joins), "vectors")
    found = collect(packets, "pairs", "within", "crowd")
    if "crowd" in found or len(found.get("pairs", ())) > room:
        return Similarity.idbs(classes)  # it keeps only each one's nearest, at a cost that one machine can bear

    within = np.zeros(len(classes), np.float32)
    if "within" in found:
        within[found["within"]["id"].to_numpy()] = found["within"]["within"].to_numpy()
    blocks = []
    if "pairs" in found:
        row, other, cosine = (column.to_numpy(writable=True) for column in found.pop("pairs"))
        blocks.append((row, other, cosine))
    return Similarity.of_pairs(both_ways(blocks, within, _USUAL.threshold), within, _USUAL.threshold)


def _scatter(plan: Plan, _task: int, inputs: Inputs) -> Iterator[Packet]:
    return join.scatter(plan, inputs["sets"])


def _vectors(plan: Plan, slot: int, inputs: Inputs) -> Iterator[Packet]:
    yield join.to_joins(plan, slot, join.vectors(plan, slot, inputs, _USUAL))


def _pairs(plan: Plan, most: int, task: int, inputs: Inputs) -> Iterator[Packet]:
    blocks = join.Blocks.of(plan, task, inputs)
    try:
        classes, pairs = blocks.classes, blocks.pairs(_USUAL.threshold, most)
    except TooManyPairs:
        yield Packet([0], "crowd", pl.DataFrame({"task": [task]}))
        return
    ids = classes["id"].to_numpy().astype(np.int32)
    yield Packet([0], "within", classes.filter(pl.col("within") > 0))
    for row, other, cosine in pairs:
        yield Packet([0], "pairs", pl.DataFrame({"row": ids[row], "other": ids[other], "cosine": cosine}))
