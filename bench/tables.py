"""Times the table of frames, and Spark with one and with two executors.

python bench/tables.py TRACE FOLDER_OF_RANKS
"""

import os
import statistics
import sys
import time
from collections.abc import Callable

import duckdb
import pyspark
from pyspark.sql import SparkSession

import flamewalk
from flamewalk.spark import TraceSource


def median_seconds(work: Callable[[], object], runs: int = 3) -> float:
    def seconds() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(seconds() for _ in range(runs))


def time_table(path: str) -> None:
    start = time.perf_counter()
    trace = flamewalk.read(path)
    read, table = time.perf_counter() - start, median_seconds(trace.frames)
    print(f"{len(trace.frames()):,} frames: read in {read:.2f} s, and a table in {table:.2f} s")
    query = """CREATE OR REPLACE TABLE events AS SELECT unnest(traceEvents, recursive := true)
               FROM read_json(?, maximum_object_size = 2000000000)"""
    try:
        peer = median_seconds(lambda: duckdb.execute(query, [path]), runs=1)
        print(f"DuckDB's read_json: {peer:.1f} s, which is {peer / (read + table):.1f} times both together")
    except duckdb.Error as error:
        print(f"DuckDB's read_json failed: {error}")


def time_spark(folder: str, executors: int) -> None:
    # Each executor gets one core, as on a cluster that is full.
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_HOME=pyspark.__path__[0], SPARK_LOCAL_IP="127.0.0.1")
    builder = SparkSession.builder.master(f"local-cluster[{executors},1,1024]").config("spark.ui.enabled", "false")
    builder = builder.config("spark.ui.showConsoleProgress", "false")
    spark = builder.config("spark.executorEnv.RAYON_NUM_THREADS", "1").getOrCreate()
    spark.dataSource.register(TraceSource)
    files = sorted(os.path.join(folder, name) for name in os.listdir(folder))
    for some in (files[: len(files) // 4], files):
        devices = spark.read.format("flamewalk").option("table", "gpu").load(some)
        print(f"{len(some)} ranks on {executors} executors: {median_seconds(devices.collect):.1f} s")
    spark.stop()


if __name__ == "__main__":
    time_table(sys.argv[1])
    for count in (1, 2):
        time_spark(sys.argv[2], count)
