//! Recognizes kinds of file that flamewalk does not read, and says how to get a file that it does.

use crate::api::error::ReadError;
use crate::api::head::Head;

const INSTRUMENTS: ReadError = ReadError::Unsupported {
    kind: "an Instruments recording",
    advice: "Record with `samply record` instead, or open it in speedscope and export it from there",
};

impl ReadError {
    /// Recognizes an unsupported recording that is a folder. `path` is the folder itself, or the
    /// file in it that identifies the recording.
    pub fn of_name(path: &str) -> Option<ReadError> {
        (path.ends_with(".trace/") || path.ends_with(".trace/form.template")).then_some(INSTRUMENTS)
    }
}

pub(crate) fn recognise(start: &Head) -> Option<ReadError> {
    let head = start.bytes;
    let has = |text: &str| memchr::memmem::find(head, text.as_bytes()).is_some();
    let (kind, advice) = match head {
        _ if head.starts_with(b"PERFILE2") => {
            ("a `perf.data` recording", "Run `perf script > run.perf`, and open that")
        }
        _ if head.starts_with(b"FLR\0") => (
            "a Java Flight Recorder file",
            "Turn it into folded stacks with async-profiler's `jfrconv -o collapsed run.jfr run.folded`",
        ),
        _ if head.starts_with(b"\xdc\xdfJSLB") => (
            "a Firefox profile in its binary form",
            "Save it as JSON: `samply record -o profile.json.gz`",
        ),
        _ if is_legacy_pprof(start) => (
            "a pprof profile in a legacy form",
            "Convert it with `pprof -proto PROGRAM PROFILE > profile.pb.gz`, or fetch it from Go without `debug=1`",
        ),
        _ if start.has("snapshot.meta.node_fields") => (
            "a V8 heap snapshot",
            "Open it in the Memory panel of Chrome's DevTools. For a CPU profile, run `node --cpu-prof`",
        ),
        _ if head.starts_with(b"SIMPLEPERF") => (
            "simpleperf's protobuf report",
            "Run simpleperf's `report_sample.py > run.perf` on the recording, and open that",
        ),
        _ if head.starts_with(b"RMRK") => (
            "LLVM's remarks as a bitstream",
            "Run `llvm-remarkutil bitstream2yaml`, or compile with `-fsave-optimization-record=yaml`",
        ),
        _ if has("Self Weight\t") && has("Symbol Name")
            || head.starts_with(b"bplist") && has("com.apple.xray")
            || has("<trace-query-result") =>
        {
            return Some(INSTRUMENTS);
        }
        _ if has("shape: (") && has("┆") => (
            "a table that Polars printed",
            "Write each row's node, start and end as a Trace Event, such as {\"ph\": \"X\", \"name\": \"sort\", \"ts\": 0, \"dur\": 5}",
        ),
        _ if has("Node Type: \"") || has("<Node-Type>") => (
            "a PostgreSQL plan as YAML or XML",
            "Run `EXPLAIN ANALYZE`, as text or with `FORMAT JSON`, and save what that prints",
        ),
        [0xfd, b'7', b'z', b'X', b'Z', ..]
        | [b'B', b'Z', b'h', b'1'..=b'9', b'1', ..]
        | [b'7', b'z', 0xbc, 0xaf, ..] => ("packed with xz, bzip2 or 7-Zip", "Unpack it first"),
        _ if head.get(257..262) == Some(b"ustar") => {
            ("a tar archive", "Unpack it first, or pack the files with zip")
        }
        _ if has("<meta name=\"flamewalk-link\"") => {
            ("a viewer with a trace inside", "Open the file itself in a browser")
        }
        _ => return None,
    };
    Some(ReadError::Unsupported { kind, advice })
}

/// The text forms of Go, gperftools and jemalloc, and gperftools' binary CPU profile.
fn is_legacy_pprof(start: &Head) -> bool {
    const STARTS: [&str; 7] = [
        "heap profile: ",
        "heap_v2/",
        "--- heapz ",
        "--- threadz ",
        "--- contentionz ",
        "--- contention:",
        "--- mutex:",
    ];
    let is_heading = |line: &str| {
        let count = line.split_once(" profile: total ").map(|(_, count)| count.parse::<u64>());
        STARTS.iter().any(|start| line.starts_with(start)) || matches!(count, Some(Ok(_)))
    };
    let head = start.bytes;
    // The binary form starts with the machine words 0, 3 and 0.
    head.starts_with([0_u64, 3, 0].map(u64::to_le_bytes).as_flattened())
        || head.starts_with([0_u32, 3, 0].map(u32::to_le_bytes).as_flattened())
        || start.line(is_heading).is_some()
}
