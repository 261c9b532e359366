//! Eight threads of nested frames. Even threads write X events on exit, so children come first. Odd
//! threads write B and E events. An event takes about 142 bytes.

use std::io::{self, Write};

use fastrand::Rng;

use crate::Micros;
use crate::calls::{CallEvent, Calls};

const THREADS: u64 = 8;
/// How many events a thread writes before the next thread does, as when a tracer flushes buffers.
const BURST: usize = 512;
const MODULES: &str = "optimizer planner executor storage codegen runtime catalog parser";
const TYPES: &str = "HashJoin Aggregate TableScan Filter Projection Sort Exchange Window SortMergeJoin \
    Limit Union IndexLookup Subquery Materialize Spill RuleSet";
const VERBS: &str = "optimize execute rewrite estimate_cost push_down prune_columns next_batch open close \
    build probe merge flush decode encode allocate resolve bind simplify partition compile visit \
    fold_constants collect_stats";

pub(crate) fn write(out: &mut dyn Write, events: u64) -> io::Result<()> {
    let mut names = Vec::new();
    for module in MODULES.split(' ') {
        for kind in TYPES.split(' ') {
            names.extend(
                VERBS
                    .split(' ')
                    .map(|verb| format!(r#""name":"{module}::{kind}::{verb}","cat":"{module}""#)),
            );
        }
    }
    out.write_all(b"{\"traceEvents\":[\n")?;
    write!(
        out,
        r#"{{"name":"process_name","ph":"M","pid":41872,"args":{{"name":"query-engine"}}}}"#
    )?;
    let mut threads: Vec<_> = (0..THREADS)
        .map(|index| Calls::new(index, events / THREADS / (1 + index % 2), names.len(), 30))
        .collect();
    let (mut rng, mut is_busy) = (Rng::with_seed(1), true);
    while std::mem::take(&mut is_busy) {
        for (tid, calls) in (41872..).zip(&mut threads) {
            for turn in calls.take(BURST * (2 - tid % 2)) {
                is_busy = true;
                let (call, phase, time, share_with_args) = match (&turn, tid % 2 == 0) {
                    (CallEvent::Enter(_), true) => continue,
                    (&CallEvent::Exit(call, _), true) => (call, 'X', call.start, 0.6),
                    (&CallEvent::Enter(call), false) => (call, 'B', call.start, 0.8),
                    (&CallEvent::Exit(call, end), false) => (call, 'E', end, 0.1),
                };
                write!(
                    out,
                    ",\n{{{},\"ph\":\"{phase}\",\"ts\":{}",
                    names[call.name],
                    Micros(time)
                )?;
                if let (CallEvent::Exit(_, end), 'X') = (turn, phase) {
                    write!(out, ",\"dur\":{}", Micros(end - time))?;
                }
                write!(out, ",\"pid\":41872,\"tid\":{tid}")?;
                if rng.f64() < share_with_args {
                    let (rows, node) = ((rng.f64().powi(4) * 1e6) as u64, rng.u32(..4096));
                    write!(
                        out,
                        r#","args":{{"rows":{rows},"node":"plan/{node}","cached":{}}}"#,
                        rows % 3 > 0
                    )?;
                }
                out.write_all(b"}")?;
            }
        }
    }
    out.write_all(b"\n]}\n")
}
