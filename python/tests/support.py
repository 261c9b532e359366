import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests/fixtures"
EXAMPLES = ROOT / "web/static/examples"
#: The script that the wheel installs.
COMMAND = Path(sys.executable).with_name("flamewalk")


def frame(name, ts, dur, tid=1, **args):
    return {"ph": "X", "name": name, "ts": ts, "dur": dur, "pid": 1, "tid": tid, "args": args}


def encoded(*events):
    return json.dumps(events).encode()


PROGRAM = encoded(
    {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "engine"}},
    {"ph": "M", "name": "thread_name", "pid": 1, "tid": 2, "args": {"name": "worker"}},
    frame("main", 1000, 1000),
    frame("parse", 1000, 100, rows=42),
    frame("eval", 1200, 700),
    frame("parse", 1400, 200, rows=420),
    frame("job", 1500, 300, tid=2),
    {"ph": "i", "name": "flush", "ts": 1950, "pid": 1, "tid": 1, "args": {"bytes": 7}},
    {"ph": "C", "name": "memory", "ts": 1100, "pid": 1, "args": {"used": 1.5}},
    {"ph": "C", "name": "memory", "ts": 1600, "pid": 1, "args": {"used": 4}},
    {"ph": "s", "name": "spawn", "id": 1, "ts": 1050, "pid": 1, "tid": 1},
    {"ph": "f", "name": "spawn", "id": 1, "ts": 1500, "pid": 1, "tid": 2, "bp": "e"},
)


def command(*args):
    return subprocess.run([COMMAND, *args], check=True, capture_output=True, text=True).stdout


def printed(*args):
    """The objects that a command prints with --json."""
    return [json.loads(line) for line in command(*args, "--json").splitlines()]


def columns(table, *names):
    return [tuple(row[name] for name in names) for row in table.to_pylist()]
