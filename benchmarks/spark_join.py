"""Time the Spark engine against Spark's own ways to the same table, on one cluster.

    python benchmarks/spark_join.py ADS.csv [MORE.csv ...] [--peers self-join columnSimilarities DIMSUM] [--limit 120]

Each goes from an `ad,keyword` CSV to Parquet files of each keyword's 50 nearest from 0.4 up, after a warm-up on 300
ads. The peers stay in the JVM throughout. Give files from the smallest up, as memory is a high-water mark (Linux only).
"""

import argparse
import json
import threading
import time
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import psutil
from pyspark.mllib.common import callMLlibFunc
from pyspark.mllib.linalg.distributed import CoordinateMatrix
from pyspark.sql import Window
from pyspark.sql import functions as sql

from cobid.spark import session, similar

TOP, THRESHOLD, PARTITIONS = 50, 0.4, 16


def pmi(spark, path):
    """Numbered keywords, and the positive PMI of `b` with feature `f`."""
    ads = spark.read.csv(str(path), header=True)
    ads = ads.select("ad", sql.lower(sql.trim("keyword")).alias("keyword")).distinct()
    names = ads.select("keyword").distinct().withColumn("b", sql.row_number().over(Window.orderBy("keyword")) - 1)
    names = names.withColumn("b", sql.col("b").cast("long")).cache()
    ads = ads.join(names, "keyword").select("ad", "b")
    counts = ads.join(ads.toDF("ad", "f"), "ad").where("b != f").groupBy("b", "f").count().cache()
    totals = counts.groupBy("b").agg(sql.sum("count").alias("sb"))
    everything = float(counts.agg(sql.sum("count")).first()[0])
    rows = counts.join(totals, "b").join(totals.toDF("f", "sf"), "f")
    rows = rows.select("b", "f", sql.log(sql.col("count") * everything / (sql.col("sb") * sql.col("sf"))).alias("x"))
    return names, rows.where("x > 0")


def best(names, pairs):
    pairs = pairs.toDF("b", "other", "cosine").where(sql.col("cosine") >= THRESHOLD - 1e-6)
    both = pairs.selectExpr("inline(array(struct(b, other, cosine), struct(other as b, b as other, cosine)))")
    order = Window.partitionBy("b").orderBy(sql.round("cosine", 5).desc(), "other")
    both = both.withColumn("rank", sql.row_number().over(order)).where(sql.col("rank") <= TOP)
    return both.join(names, "b").join(names.toDF("similar", "other"), "other").select("keyword", "similar", "cosine")


def self_join(spark, path):
    names, rows = pmi(spark, path)
    x = sql.col("x")
    rows = rows.withColumn("x", x / sql.sqrt(sql.sum(x * x).over(Window.partitionBy("b")))).cache()
    products = rows.join(rows.toDF("other", "f", "y"), "f").where("b < other")
    return best(names, products.groupBy("b", "other").agg(sql.sum(x * sql.col("y"))))


def column_similarities(spark, path, sampling=0.0):
    """With a `sampling` threshold this is DIMSUM, which estimates. Python's wrappers would pickle every entry."""
    names, rows = pmi(spark, path)
    size = names.count()
    entries = rows.select("f", "b", "x").repartition(PARTITIONS).cache()
    matrix = CoordinateMatrix(callMLlibFunc("createCoordinateMatrix", entries, size, size)).toRowMatrix()
    found = matrix.columnSimilarities(sampling)._java_matrix_wrapper._java_model
    return best(names, callMLlibFunc("getMatrixEntries", found))


ENGINES = {
    "cobid": lambda spark, path: similar(path, spark=spark, top=TOP, threshold=THRESHOLD),
    "self-join": self_join,
    "columnSimilarities": column_similarities,
    "DIMSUM": partial(column_similarities, sampling=THRESHOLD),
}


def timed(spark, engine, path, output, limit):
    """Seconds, or None if the limit was reached."""
    spark.sparkContext.setJobGroup(output.name, engine, interruptOnCancel=True)
    alarm = threading.Timer(limit, spark.sparkContext.cancelAllJobs)
    start = time.perf_counter()
    alarm.start()
    try:
        ENGINES[engine](spark, path).write.parquet(str(output))
        return time.perf_counter() - start
    except Exception:
        if time.perf_counter() - start < limit:
            raise
        return None
    finally:
        alarm.cancel()
        spark.catalog.clearCache()


def python_peak():
    """The most memory that any Python worker of this cluster has had, in bytes."""
    workers = [child for child in psutil.Process().children(recursive=True) if "pyspark.daemon" in child.cmdline()]
    status = [Path(f"/proc/{worker.pid}/status").read_text() for worker in workers]
    return max((int(text.partition("VmHWM:")[2].split()[0]) * 1024 for text in status), default=0)


def shuffles(log):
    """For each run, the shuffle bytes written in all, and the most that one task read."""
    run_of, written, most = {}, Counter(), Counter()
    for event in map(json.loads, log.read_text().splitlines()):
        if event["Event"] == "SparkListenerJobStart":
            run_of |= dict.fromkeys(event["Stage IDs"], event["Properties"].get("spark.jobGroup.id"))
        elif event["Event"] == "SparkListenerTaskEnd" and (metrics := event.get("Task Metrics")):
            run, read = run_of[event["Stage ID"]], metrics["Shuffle Read Metrics"]
            written[run] += metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"]
            most[run] = max(most[run], read["Remote Bytes Read"] + read["Local Bytes Read"])
    return written, most


def agreement(ours, theirs):
    """The share of cobid's rows that the peer has too, with a cosine within 1e-4."""
    ours, theirs = (pl.read_parquet(folder / "*.parquet") for folder in (ours, theirs))
    both = ours.join(theirs, on=["keyword", "similar"])
    return ((both["cosine"] - both["cosine_right"]).abs() < 1e-4).sum() / ours.height


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("ads", type=Path, nargs="+")
    parser.add_argument("--peers", nargs="*", choices=list(ENGINES)[1:], default=list(ENGINES)[1:])
    parser.add_argument("--limit", type=float, default=120, help="seconds after which a run is stopped")
    parser.add_argument("--master", default="local-cluster[2,1,2048]")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder, runs = Path(scratch), []
        (events := folder / "events").mkdir()
        rows = pl.read_csv(options.ads[0], infer_schema=False)
        rows.filter(pl.col("ad").rank("dense") <= 300).write_csv(small := folder / "small.csv")
        conf = {
            "spark.eventLog.enabled": "true",
            "spark.eventLog.dir": str(events),
            "spark.eventLog.compress": "false",
            "spark.eventLog.rolling.enabled": "false",
            "spark.executor.memory": "2g",
            "spark.sql.shuffle.partitions": str(PARTITIONS),  # the default of 200 slows the peers on few cores
        }
        with session(options.master, conf) as spark:
            for engine in ["cobid", *options.peers]:
                timed(spark, engine, small, folder / f"warm-{engine}", 600)
                for number, path in enumerate(options.ads):
                    output = folder / f"{engine}-{number}"
                    seconds = timed(spark, engine, path, output, options.limit)
                    line = f"{path.name} {engine}: " + (f"{seconds:.1f} s" if seconds else "not finished")
                    if engine == "cobid":
                        line += f", {python_peak() / 1e6:,.0f} MB in a Python worker"
                    elif seconds and (ours := runs[number][1]):
                        same = agreement(folder / f"cobid-{number}", output)
                        line += f", {seconds / ours:.1f} times cobid's, {same:.2%} of rows the same"
                    print(line, flush=True)
                    runs.append((output.name, seconds, f"{path.name} {engine}"))
        written, most = shuffles(next(events.glob("[!.]*")))
        for run, _, label in runs:
            print(f"{label}: {written[run] / 1e6:,.0f} MB shuffled, at most {most[run] / 1e6:,.0f} MB to a task")


if __name__ == "__main__":
    main()
