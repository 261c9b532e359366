//! Files of a known kind that flamewalk does not read, and the way to get one that it does.

use crate::ReadError;

const INSTRUMENTS: ReadError = ReadError::Foreign {
    kind: "an Instruments recording",
    advice: "Record with `samply record` instead, or open it in speedscope and export it from there",
};

impl ReadError {
    /// For a recording that is a folder: the folder itself, or the file in it that gives it away.
    pub fn of_name(path: &str) -> Option<ReadError> {
        (path.ends_with(".trace/") || path.ends_with(".trace/form.template")).then_some(INSTRUMENTS)
    }
}

pub(crate) fn recognise(head: &[u8]) -> Option<ReadError> {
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
        _ if has("  (cost=")
            || has(" (actual time=")
            || has(" (actual rows=")
            || has("Node Type: \"")
            || has("<Node-Type>") =>
        {
            (
                "a PostgreSQL plan as text, YAML or XML",
                "Run `EXPLAIN (ANALYZE, FORMAT JSON)`, and save what that prints",
            )
        }
        _ if has("┌───") && has("┬───") => (
            "a DuckDB plan as text",
            "Run `SET enable_profiling = 'json'`, or `EXPLAIN (ANALYZE, FORMAT JSON)`",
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
    Some(ReadError::Foreign { kind, advice })
}
