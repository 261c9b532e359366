//! Traces that imitate the output of real producers, at any size.

use std::io::{self, Write};

use fastrand::Rng;

use crate::Micros;
use crate::calls::{Call, CallEvent, Calls};

fn finished(calls: Calls) -> impl Iterator<Item = (Call, Micros)> {
    calls.filter_map(|turn| match turn {
        CallEvent::Exit(call, end) => Some((call, Micros(end - call.start))),
        CallEvent::Enter(_) => None,
    })
}

/// Imitates the PyTorch profiler: pretty-printed, with large arguments.
pub(crate) fn pytorch(out: &mut dyn Write, events: u64) -> io::Result<()> {
    let mut rng = Rng::with_seed(2);
    write!(out, " {{\n  \"schemaVersion\": 1,\n  \"deviceProperties\": [],\n  \"traceEvents\": [")?;
    for (id, (call, duration)) in finished(Calls::new(2, events, 400, 24)).enumerate() {
        let [batch, channels, side] = [(); 3].map(|()| 1 << rng.u32(2..9));
        let (name, start, plane) =
            (call.name, Micros(call.start + 7_341_281_226_000_000), side * side);
        write!(
            out,
            r#"
  {{
    "ph": "X",
    "cat": "cpu_op",
    "name": "aten::native_op_{name}",
    "pid": 19013,
    "tid": 19013,
    "ts": {start},
    "dur": {duration},
    "args": {{
      "External id": {id},
      "Record function id": 0,
      "Concrete Inputs": ["", "", "[1, 1]", "False"],
      "Input type": ["float", "float", "ScalarList", "Scalar"],
      "Input Strides": [[{}, {plane}, {side}, 1], [27, 9, 3, 1], [], []],
      "Input Dims": [[{batch}, {channels}, {side}, {side}], [16, 3, 3, 3], [], []],
      "Ev Idx": {id}
    }}
  }},"#,
            channels * plane
        )?;
    }
    write!(
        out,
        "\n  {{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": 19013, \"args\": {{\"name\": \"python\"}}}}\n  ]\n}}"
    )
}

/// Imitates VizTracer: one line, deep stacks, long names, and source text at the end.
pub(crate) fn viztracer(out: &mut dyn Write, events: u64) -> io::Result<()> {
    write!(
        out,
        r#"{{"traceEvents": [{{"ph": "M", "pid": 1, "tid": 1, "name": "thread_name", "args": {{"name": "MainThread"}}}}"#
    )?;
    for (call, duration) in finished(Calls::new(3, events, 5000, 300)) {
        let name = format_args!(
            "Visitor.visit_{} (/opt/python/lib/python3.11/package/module_{}.py:{})",
            call.name,
            call.name % 90,
            call.name % 700
        );
        write!(
            out,
            r#", {{"pid": 1, "tid": 1, "ts": {}, "ph": "X", "cat": "fee", "dur": {duration}, "name": "{name}"}}"#,
            Micros(call.start)
        )?;
    }
    let source =
        r#"event = {\"ph\": \"X\", \"ts\": 0}, {'ph': 'X'}\n"#.repeat(events as usize / 50);
    write!(out, r#"], "file_info": {{"files": {{"tracer.py": ["{source}", 1]}}}}}}"#)
}

/// Imitates Vortex: an executor that descends into a slot for each chunk, with rule attempts.
pub(crate) fn vortex(out: &mut dyn Write, lines: u64) -> io::Result<()> {
    let mut rng = Rng::with_seed(4);
    writeln!(out, "execute_until target=AnyCanonical root=vortex.chunked(i32, len=1000000)")?;
    for chunk in 0..lines / 20 {
        let len = rng.u32(1..65_536);
        let [parent, child] =
            ["filter", "runend"].map(|encoding| format!("vortex.{encoding}(i32, len={len})"));
        let pair = format!("slot=0 parent={parent} child={child}");
        writeln!(out, "  iter {} current={parent} builder_active=false", 2 * chunk)?;
        writeln!(out, "    done_check target=false canonical=false\n    ExecuteSlot {pair}")?;
        writeln!(
            out,
            "  iter {} current={child} stack_parent={parent} slot=0 builder_active=false",
            2 * chunk + 1
        )?;
        writeln!(out, "optimize root={parent} session=true\n  loop input={parent}")?;
        writeln!(
            out,
            "    reduce attempt array={parent} source=static rule=TrivialFilterRule outcome=declined"
        )?;
        for rule in 0..10 {
            writeln!(
                out,
                "    reduce_parent attempt {pair} source=static rule=ReduceAdaptor(Rule{rule}) outcome=no-match"
            )?;
        }
        writeln!(
            out,
            "    reduce_parent none array={parent}\n  done output={parent} changed=false"
        )?;
        writeln!(
            out,
            "    stack_execute_parent applied {pair} source=session[0] kernel=execute_parent_fn output={child}"
        )?;
    }
    write!(out, "  return output=vortex.primitive(i32, len=1000000)")
}
