import gzip
import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import pytest
from support import COMMAND, EXAMPLES, FIXTURES, PROGRAM, columns, encoded, frame, printed

import flamewalk

needs_unix = pytest.mark.skipif(os.name != "posix", reason="needs named pipes, signals and fork")


@pytest.mark.parametrize(
    "content", [bytearray(PROGRAM), memoryview(PROGRAM), gzip.compress(PROGRAM), PROGRAM.decode().encode("utf-16")]
)
def test_bytes_are_read_as_a_file_is(program, content):
    assert flamewalk.read(content).frames().to_pylist() == program.frames().to_pylist()


def test_several_sources_go_on_one_timeline(ranks):
    named = flamewalk.read({"a": PROGRAM, "b": PROGRAM})
    assert {it for (it,) in columns(named.frames(), "file")} == {"a", "b"}
    zipped = flamewalk.read((EXAMPLES / "synthetic-ranks.zip").read_bytes())
    assert zipped.summary() == flamewalk.read(ranks[0].parent).summary() == flamewalk.read(iter(ranks)).summary()


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda _: flamewalk.read("absent.json"), flamewalk.Error, "cannot open absent.json"),
        (lambda _: flamewalk.read(b"hello"), flamewalk.Error, "bytes: line 1"),
        (lambda _: flamewalk.read([]), flamewalk.Error, "no file to read"),
        (lambda _: flamewalk.read(3), TypeError, "not from int"),
        (lambda _: flamewalk.read(PROGRAM, format="xml"), flamewalk.Error, "possible values: .*pprof"),
        (lambda it: it.frames(min_durations=1), TypeError, "The keywords are .*min_duration"),
        (lambda it: it.frames(min_duration="soon"), flamewalk.Error, "'soon' for 'min_duration"),
        (lambda it: it.frames(executed_only="no"), flamewalk.Error, "is True or False"),
        (lambda it: it.frames(columns="nam"), flamewalk.Error, 'no column "nam". It has file, '),
        (lambda it: it.frames(search="(", regex=True), flamewalk.Error, "the search is"),
        (lambda it: it.table("frame"), flamewalk.Error, "The tables are frames, "),
    ],
)
def test_an_error_names_its_cause(program, call, kind, message):
    with pytest.raises(kind, match=message):
        call(program)


def test_each_typed_keyword_is_a_flag_and_each_flag_is_typed(program):
    from flamewalk import _options as typed

    for options, call in [
        (typed.ReadOptions, lambda **it: flamewalk.read(PROGRAM, **it)),
        (typed.DiffOptions, lambda **it: flamewalk.diff(program, program, **it)),
        (typed.FrameOptions, program.frames),
        (typed.DecisionOptions, program.decisions),
        (typed.TopOptions, program.top),
        (typed.GpuOptions, program.gpu),
    ]:
        with pytest.raises(TypeError) as error:
            call(unknown=1)
        assert set(str(error.value).split(" are ")[1].split(", ")) == options.__optional_keys__


def test_a_damaged_file_warns_at_the_callers_line():
    with pytest.warns(flamewalk.TraceWarning) as caught:
        trace = flamewalk.read(PROGRAM[:-30])
    assert caught[0].filename == __file__
    assert trace.summary()["warnings"][0]["message"] in str(caught[0].message)


def test_diff_is_the_json_of_the_command():
    paths = [FIXTURES / f"vortex/diff-declined.{side}.attempts.txt" for side in ("before", "after")]
    [expected] = printed("diff", *paths)
    assert expected["decisions"]
    assert flamewalk.diff(*paths) == flamewalk.diff(flamewalk.read(paths[0]), paths[1].read_bytes()) == expected
    with pytest.warns(flamewalk.TraceWarning, match="failed: .* lost"):
        assert len(flamewalk.diff(*paths, fail_on="lost").failures) == 1
    runs = [FIXTURES / f"runs/{side}.zip" for side in ("before", "after")]
    assert (
        flamewalk.diff(*runs, runs=True, fail_if_slower=500)
        == printed("diff", "--runs", *runs, "--fail-if-slower=500")[0]
    )


def test_a_profile_can_be_read_and_saved_again():
    class Profile:
        """Like PyTorch's, it refuses a second export."""

        is_saved = False

        def export_chrome_trace(self, path):
            if self.is_saved:
                raise RuntimeError("Trace is already saved.")
            self.is_saved = True
            with open(path, "wb") as file:
                file.write(PROGRAM)

    profile, saved = Profile(), Profile()
    assert len(flamewalk.read(profile).frames()) == len(flamewalk.read(profile).frames()) == 5
    saved.is_saved = True
    with pytest.raises(flamewalk.Error, match=r"already saved.*read that file"):
        flamewalk.read(saved)


@pytest.mark.filterwarnings("ignore::flamewalk.TraceWarning")
def test_a_real_torch_profile(tmp_path):
    torch = pytest.importorskip("torch")
    with torch.profiler.profile() as profile:
        torch.ones(8, 8).mm(torch.ones(8, 8))
    assert columns(flamewalk.read(profile).top(only="aten::mm"), "name", "count") == [("aten::mm", 1)]
    profile.export_chrome_trace(str(tmp_path / "saved.json"))
    assert flamewalk.read(tmp_path / "saved.json").summary() == flamewalk.read(profile).summary()

    counts = []
    schedule = torch.profiler.schedule(wait=0, warmup=1, active=1, repeat=2)

    def count(profile):
        counts.append(len(flamewalk.read(profile).frames(only="aten::ones")))

    with torch.profiler.profile(schedule=schedule, on_trace_ready=count) as profile:
        for step in range(4):
            for _ in range(step):
                torch.ones(1)
            profile.step()
    assert counts == [1, 3]


@needs_unix
def test_other_threads_run_while_a_trace_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    # This thread can write only once the reader has opened the pipe, and has let go of the GIL.
    threading.Thread(target=pipe.write_bytes, args=[PROGRAM]).start()
    assert len(flamewalk.read(pipe).frames()) == 5


@needs_unix
def test_ctrl_c_ends_a_read_and_its_work(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    script = (
        "import flamewalk, sys\ntry: flamewalk.read(sys.argv[1])\nexcept KeyboardInterrupt: print('stopped'); input()"
    )
    reader = subprocess.Popen([sys.executable, "-uc", script, pipe], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    events = encoded(frame("f", 0, 1))[1:-1] + b","
    with pipe.open("wb", buffering=0) as endless:
        endless.write(b"[" + events * 10_000)
        reader.send_signal(signal.SIGINT)
        assert reader.stdout.readline() == b"stopped\n"
        with pytest.raises(BrokenPipeError):
            for _ in range(2000):
                endless.write(events * 10_000)
    reader.communicate(b"\n")
    assert reader.returncode == 0


def frame_count(_):
    return len(flamewalk.read(PROGRAM).frames())


@needs_unix
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_can_read_too():
    assert frame_count(0) == 5
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(frame_count, range(2)).get(timeout=60) == [5, 5]


@needs_unix
def test_the_command_has_its_exit_codes_and_stops_on_ctrl_c():
    assert subprocess.run([COMMAND, "top", "absent.json"], capture_output=True, check=False).returncode == 2
    with subprocess.Popen([COMMAND, "frames", "-"], stdin=subprocess.PIPE, bufsize=0) as waiting:
        waiting.stdin.write(b" " * 1_000_000)
        waiting.send_signal(signal.SIGINT)
        assert waiting.wait(timeout=60) == -signal.SIGINT
