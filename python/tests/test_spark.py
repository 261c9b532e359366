import os
import re
import shutil
import sys

import pytest
from pyspark.sql import SparkSession
from support import ROOT, printed

from flamewalk.spark import TraceSource

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="needs Java")
FIGURES = ["events", "span", "idle", "compute", "comm", "overlap", "exposed_comm", "memory"]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """A cluster of two executor processes."""
    import pyspark

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_HOME=pyspark.__path__[0], SPARK_LOCAL_IP="127.0.0.1")
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.enabled", "false")
    builder = builder.config("spark.sql.shuffle.partitions", "2").config("spark.task.maxFailures", "1")
    builder = builder.config("spark.scheduler.minRegisteredResourcesRatio", "1")
    session = builder.config("spark.sql.warehouse.dir", tmp_path_factory.mktemp("warehouse").as_uri()).getOrCreate()
    session.dataSource.register(TraceSource)
    yield session
    session.stop()


def load(spark, path, **options):
    return spark.read.format("flamewalk").options(**options).load(path)


def test_frames_are_those_of_the_command(spark, ranks):
    frames = load(spark, f"{ranks[0].parent}/*.json", args='["correlation:int", "stream"]', executed_only=True)
    assert frames.rdd.getNumPartitions() == 4
    assert [kind for _, kind in frames.dtypes[-2:]] == ["bigint", "string"]
    rows = frames.select("file", "name", "start", "self", "`args.correlation`").collect()
    assert [tuple(row) for row in rows] == [
        (str(path), it["name"], it["start"], it["self"], (it["args"] or {}).get("correlation"))
        for path in ranks
        for it in printed("frames", path)
    ]
    assert len(spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()) == 3  # and the driver


def test_the_manuals_query_finds_the_straggler(spark, ranks):
    [report] = printed("gpu", *ranks)
    devices = load(spark, ranks[0].parent.as_uri() + "/*rank*", table="gpu").select("rank", *FIGURES).collect()
    assert [tuple(it) for it in devices] == [(it["rank"], *(it[name] for name in FIGURES)) for it in report["devices"]]

    load(spark, [str(it) for it in ranks], table="gpu_collectives").createOrReplaceTempView("calls")
    query = re.search(r'spark\.sql\("""(.*?)"""', (ROOT / "docs/python.md").read_text(), re.DOTALL)[1]
    waits = {}
    for it in report["collectives"]:
        waits[it["last_rank"]] = waits.get(it["last_rank"], 0) + it["wait"]
    assert dict(spark.sql(query).collect()) == waits != {}


def test_a_bad_file_is_named_and_fails_the_job_unless_it_is_skipped(spark, ranks):
    folder = ranks[0].parent
    (folder / "notes.txt").write_text("not a trace")
    (folder / "_SUCCESS").touch()
    with pytest.raises(Exception, match=r"notes\.txt: line 1.*bad_files"):
        load(spark, str(folder), table="gpu").collect()
    assert load(spark, str(folder), table="gpu", bad_files="skip").count() == 4
    [bad] = load(spark, str(folder), table="files").where("error IS NOT NULL").collect()
    assert bad.file == str(folder / "notes.txt")
    with pytest.raises(Exception, match="no file matches"):
        load(spark, f"{folder}/*.gz").collect()
