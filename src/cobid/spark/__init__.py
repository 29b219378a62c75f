"""The IDBS join and log aggregation on Apache Spark. Executors run the local engine's readers and kernels on blocks."""

from importlib.util import find_spec

from cobid.core.errors import CobidError

if not (find_spec("pyspark") and find_spec("pandas")):  # PySpark's mapInArrow asks for pandas
    raise CobidError("The Spark engine needs PySpark, pandas and Java 17. Install: pip install 'cobid[spark]'.")

from cobid.spark.cluster import session
from cobid.spark.indexing import build
from cobid.spark.logs import aggregate_log
from cobid.spark.neighbours import similar

__all__ = ["aggregate_log", "build", "session", "similar"]
