import json

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
from support import EXAMPLES, FIXTURES, PROGRAM, columns, command, encoded, frame, printed

import flamewalk

FIELDS = "track origin name path depth start offset duration self unfinished kind outcome reason category".split()  # noqa: SIM905
SAMPLES = [
    EXAMPLES / "query.json",
    EXAMPLES / "pytorch-cnn.json.gz",
    EXAMPLES / "vortex-query.txt",
    FIXTURES / "profiles/otlp-checkout.json.gz",
    FIXTURES / "profiles/node-http.cpuprofile.gz",
    FIXTURES / "llvm/before.opt.yaml.gz",
]
SCOPES = [
    ({}, []),
    ({"executed_only": True, "min_duration": 1}, ["--executed-only", "--min-duration=1"]),
    ({"search": "e", "from_": 3}, ["--search=e", "--from=3"]),
]


@pytest.mark.filterwarnings("ignore::flamewalk.TraceWarning")
@pytest.mark.parametrize("path", SAMPLES, ids=lambda it: it.name)
@pytest.mark.parametrize(("keywords", "flags"), SCOPES)
def test_tables_hold_what_the_commands_print(path, keywords, flags):
    trace = flamewalk.read(path)
    expected = printed("frames", path, *flags)
    rows = trace.frames(columns=[*FIELDS, "args"], **keywords).to_pylist()
    assert len(rows) == len(expected) > 0
    for row, line in zip(rows, expected, strict=True):
        assert json.loads(row.pop("args") or "null") == line["args"]
        assert row == {name: line[name] for name in FIELDS}

    decisions = [(it["path"], it["times"], it["key"]) for it in printed("decisions", path, *flags)]
    listed = columns(trace.decisions(**keywords), "path", "times", "key")
    assert [(path, times, json.loads(key)) for path, times, key in listed] == decisions

    figures = ["name", "origin", "count", "total", "self", "median", "p95", "max"]
    top = [tuple(it[name] for name in figures) for it in printed("top", path, *flags)]
    assert columns(trace.top(**keywords), *figures) == top
    assert trace.summary() == printed("summary", path)[0]


def test_a_frame_names_its_parent_and_no_filter_changes_an_id(program):
    ids = [it for (it,) in columns(program.frames(), "id")]
    main, first, evaluation, second, job = ids
    assert len(set(ids + [it for (it,) in columns(program.instants(), "id")])) == 6
    assert columns(program.frames(), "parent") == [(None,), (main,), (main,), (evaluation,), (None,)]
    hidden = [(main, None), (first, main), (second, main), (job, None)]
    assert columns(program.frames(hide="eval"), "id", "parent") == hidden
    assert columns(program.frames(search="rows:420"), "id", "parent") == [(second, evaluation)]
    assert columns(program.flows(), "from_id", "to_id", "from_offset", "to_offset") == [(first, job, 50_000, 500_000)]
    assert len(program.flows(hide="job")) == len(program.flows(to="200us")) == 0


def test_tracks_instants_and_counters(program):
    assert columns(program.tracks(track="worker"), "track", "process", "role", "frames") == [
        ("1:2", "engine 1", "thread", 1)
    ]
    assert columns(program.instants(args="bytes"), "name", "start", "offset", "args.bytes") == [
        ("flush", 1_950_000, 950_000, 7)
    ]
    assert columns(program.counters(), "offset", "value") == [(100_000, 1.5), (600_000, 4.0)]
    assert columns(program.counters(from_="200us"), "start") == [(1_600_000,)]


@pytest.mark.parametrize(
    ("key", "values", "kind", "expected"),
    [
        ("x", [1, None, -(2**63)], "int64", [1, None, -(2**63)]),
        ("x", [1, 2.5], "double", [1.0, 2.5]),
        ("x", [True, False], "bool", [True, False]),
        ("x", ["007", 'a "b"', ""], "string", ["007", 'a "b"', ""]),
        ("x", [1, "a", [2, 3]], "string", ["1", "a", "[2,3]"]),
        ("x", [1, 2**64 - 1], "string", ["1", "18446744073709551615"]),
        ("x:int", ["12", "many", 3], "int64", [12, None, 3]),
        ("args.x.0", [[4, 5], [6]], "int64", [4, 6]),
    ],
)
def test_an_argument_gets_the_type_that_holds_its_values(key, values, kind, expected):
    trace = flamewalk.read(encoded(*(frame("f", at, 1, x=value) for at, value in enumerate(values))))
    column = trace.frames(args=[key]).to_arrow().columns[-1]
    assert (str(column.type), column.to_pylist()) == (kind, expected)


def test_an_argument_that_no_frame_has_is_a_warning(program):
    with pytest.warns(flamewalk.TraceWarning, match='no frame has an argument "row"'):
        program.frames(args="row")


def test_groups_and_sums_are_columns(program):
    top = program.top(group_by=["name", "args.rows"], sum="args.rows", search="parse", sort="args.rows")
    assert columns(top, "name", "args.rows", "total", "sum(args.rows)") == [
        ("parse", 420, 200_000, 420),
        ("parse", 42, 100_000, 42),
    ]
    path = EXAMPLES / "query.json"
    groups = [(it["name"], it["decisions"]["declined"], it["wasted"]) for it in printed("decisions", path, "--by=rule")]
    assert columns(flamewalk.read(path).decisions(by="rule"), "name", "declined", "wasted") == groups != []


def test_each_library_takes_a_table_as_it_is(program):
    frames = program.frames(args="rows")
    assert duckdb.sql('SELECT sum("args.rows") FROM frames').fetchall() == [(462,)]
    query = "SELECT p.name FROM frames c JOIN frames p ON c.parent = p.id WHERE c.name = 'parse' ORDER BY c.start"
    assert duckdb.sql(query).fetchall() == [("main",), ("eval",)]
    assert polars.DataFrame(frames).filter(polars.col("name").str.contains("ar"))["duration"].sum() == 300_000
    assert pandas.DataFrame.from_arrow(frames)["duration"].max() == 1_000_000
    assert str(frames.to_pandas()["parent"].dtype) == "Int64"
    assert program.frames(only="absent").to_arrow().schema == program.frames().to_arrow().schema


def test_a_table_of_many_batches_is_whole():
    count = 100_000
    table = flamewalk.read(encoded(*(frame(f"f{at}", at, 1, tid=at % 3) for at in range(count)))).frames().to_arrow()
    table.validate(full=True)
    assert table["name"].num_chunks > 2
    assert sorted(zip(table["start"].to_pylist(), table["name"].to_pylist(), strict=True)) == [
        (1000 * at, f"f{at}") for at in range(count)
    ]


def test_a_shown_table_keeps_text_as_text():
    table = flamewalk.read(encoded(frame("<b>\x1b[2J", 0, 1))).frames(columns="name")
    assert repr(table) == "name\n<b>\\x1b[2J\n1 row"
    assert "&lt;b&gt;" in table._repr_html_()


def test_gpu_figures_are_those_of_the_command(ranks):
    trace, [report] = flamewalk.read(ranks), printed("gpu", *ranks)
    assert trace.gpu() == report
    assert flamewalk.read(ranks[2]).gpu(gaps=2) == printed("gpu", ranks[2], "--gaps=2")[0]
    steps = [(it["file"], step["name"], step["idle"]) for it in report["devices"] for step in it["steps"]]
    assert columns(trace.table("gpu_steps"), "file", "step", "idle") == steps != []


def test_parquet_holds_the_same_tables(tmp_path, ranks):
    files = [tmp_path / "a.json", tmp_path / "b.json", ranks[0]]
    files[0].write_bytes(PROGRAM)
    files[1].write_bytes(PROGRAM.replace(b"420", b"4.5"))
    command("export", *files, "--as=parquet", "--table=all", "--args=rows", "-o", tmp_path / "out")
    trace, written = flamewalk.read(files), sorted((tmp_path / "out").iterdir())
    assert len(written) == 11
    for path in written:
        table = pyarrow.parquet.read_table(path)
        # Only on a shared timeline do a track's id and names say which file it is of.
        table = table.select([it for it in table.column_names if it not in ("track", "track_name", "process")])
        names = [it for it in table.column_names if it != "args.rows"]
        args = ["rows"] if "args.rows" in table.column_names else []
        assert table.equals(trace.table(path.stem, columns=names, args=args).to_arrow()), path.name
