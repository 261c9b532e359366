//! The recorder as a program uses it, and its files as flamewalk reads them.

use flamewalk_record::{capture, counter, scope};

fn boom() -> &'static str {
    panic!("evaluated")
}

fn lazy_calls() {
    scope!(Rule, boom(), input = boom()).declined(boom).arg("output", boom);
    counter("memory", || boom().len() as f64);
}

#[test]
fn nothing_is_evaluated_outside_a_capture() {
    lazy_calls();
    capture(|| std::thread::spawn(lazy_calls).join().unwrap()).unwrap();
}

#[cfg(feature = "off")]
#[test]
fn nor_inside_one_when_it_is_compiled_away() {
    assert_eq!(capture(lazy_calls).unwrap().1.to_string(), "");
}

#[cfg(not(feature = "off"))]
mod on {
    use std::panic::catch_unwind;
    use std::sync::Barrier;
    use std::thread;

    use flamewalk_engine::queries::list_frames;
    use flamewalk_engine::{Database, ScopedTrace, read};
    use flamewalk_protocol::Scope;
    use flamewalk_record::{Handle, Trace, capture_catching, is_capturing};
    use serde_json::Value;

    use super::*;

    fn text(work: impl FnOnce()) -> String {
        capture(work).unwrap().1.to_string()
    }

    fn open(trace: &Trace) -> Database {
        let mut json = Vec::new();
        trace.write_json(&mut json).unwrap();
        serde_json::from_slice::<Value>(&json).expect("strict JSON");
        Database::of_file(read(&*json, None).unwrap())
    }

    /// Each frame's fields, as `a 0, b 1`.
    fn frames(database: &Database, executed_only: bool, fields: &[&str]) -> String {
        let (mut query, mut rows) = (Scope::default(), Vec::new());
        query.filters.executed_only = executed_only;
        let listed =
            list_frames(&ScopedTrace::new(database.clone(), &query).unwrap(), |mut frame| {
                let frame = serde_json::to_value(frame.record())?;
                rows.push(
                    fields
                        .iter()
                        .map(|&field| frame[field].to_string())
                        .collect::<Vec<_>>()
                        .join(" "),
                );
                Ok::<_, serde_json::Error>(())
            });
        listed.unwrap();
        rows.join(", ").replace('"', "")
    }

    #[test]
    fn a_rule_keeps_its_text_before_and_after() {
        let work =
            || _ = scope!(Rule, "Fuse").before(|| "scan\nsort").applied().after(|| "scan\ntop");
        let scoped = ScopedTrace::new(open(&capture(work).unwrap().1), &Scope::default()).unwrap();
        let mut texts = Vec::new();
        let listed = list_frames(&scoped, |frame| {
            texts.extend(frame.diff().into_iter().map(|it| format!("{:?} {}", it.kind, it.text)));
            Ok::<_, ()>(())
        });
        assert_eq!(
            (listed, texts.join(", ")),
            (Ok(()), "Same scan, Removed sort, Added top".to_owned())
        );
    }

    fn pass() {
        let pass = scope!(Optimize, "optimize", input = "a\n\"b\"", cost = f64::NAN);
        let turn = scope!(Optimize, "loop");
        turn.bookkeeping();
        scope!(Rule, "Fuse").declined(|| "too wide");
        scope!(Rule, "Fold").no_match();
        scope!(Rule, format!("Push{}", 2), rows = u64::MAX).applied();
        drop(turn);
        pass.changed(true);
        counter("memory", || 2.5);
    }

    #[test]
    fn the_text_has_both_resolutions_and_no_times() {
        let ((), trace) = capture(pass).unwrap();
        let expected = r#"optimize [optimize] input="a\n\"b\"" cost="NaN" changed=true
  loop [optimize] bookkeeping=true
    Fuse [rule, declined] reason="too wide"
    Fold [rule, no-match]
    Push2 [rule, applied] rows=18446744073709551615
"#;
        assert_eq!(trace.to_string(), expected);
        assert_eq!(
            trace.executed_only().to_string().lines().skip(1).collect::<Vec<_>>(),
            ["  Push2 [rule, applied] rows=18446744073709551615"]
        );
    }

    #[test]
    fn a_new_recording_reads_as_the_frozen_one_of_version_1_does() {
        let frozen = include_bytes!("../../../tests/fixtures/exports/recording-v1.json");
        let expected = "optimize optimize null null, optimize/loop optimize null null, optimize/loop/Fuse rule declined too wide, \
            optimize/loop/Fold rule no-match null, optimize/loop/Push2 rule applied null";
        for database in
            [Database::of_file(read(&frozen[..], None).unwrap()), open(&capture(pass).unwrap().1)]
        {
            assert_eq!(frames(&database, false, &["path", "kind", "outcome", "reason"]), expected);
            assert_eq!((database.warnings(), database.info().summary.counter_samples), (vec![], 1));
        }
    }

    #[test]
    fn executed_only_is_what_flamewalk_derives() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let ((), trace) = capture(|| {
                let mut open = Vec::new();
                for step in 0..30 {
                    let name = step.to_string();
                    let scope = open.push_mut(if rng.bool() {
                        scope!(Optimize, name)
                    } else {
                        scope!(Rule, name)
                    });
                    match rng.u8(..8) {
                        0 => scope.changed(false),
                        1 => scope.bookkeeping(),
                        2 => scope.no_match(),
                        3 => scope.declined(|| "no"),
                        _ => scope.applied(),
                    };
                    // Not always the innermost.
                    (0..rng.usize(..3).min(open.len()))
                        .for_each(|_| drop(open.remove(rng.usize(..open.len()))));
                }
            })
            .unwrap();
            let fields = ["name", "depth", "start", "duration"];
            assert_eq!(
                frames(&open(&trace.executed_only()), false, &fields),
                frames(&open(&trace), true, &fields),
                "seed {seed}"
            );
        }
    }

    #[test]
    fn workers_join_through_a_handle_and_their_order_is_no_matter() {
        let run = |jobs: [u32; 3]| {
            let work = || {
                let (_query, handle) = (scope!(Execute, "query"), Handle::current());
                for job in jobs {
                    let decode =
                        || handle.join("worker", || drop(scope!(Kernel, "decode", job = job)));
                    thread::scope(|threads| drop(threads.spawn(decode)));
                }
                handle.join("inline", || drop(scope!(Kernel, "merge")));
            };
            capture(work).unwrap().1
        };
        let trace = run([2, 0, 1]);
        assert_eq!(trace.to_string(), run([0, 1, 2]).to_string());
        assert!(
            trace.to_string().starts_with(
                "query [execute]\n  merge [kernel]\n\n# worker\ndecode [kernel] job=0\n"
            )
        );
        assert_eq!(frames(&open(&trace), false, &["track"]), "1:1, 1:1, 1:2, 1:2, 1:2");
    }

    #[test]
    fn joins_of_one_name_that_overlap_get_a_track_each() {
        let (barrier, job) = (&Barrier::new(2), || scope!(Kernel, "job"));
        let ((), trace) = capture(|| {
            let handle = &Handle::current();
            let work = || handle.join("worker", || drop((job(), barrier.wait())));
            thread::scope(|threads| drop([threads.spawn(work), threads.spawn(work)]));
        })
        .unwrap();
        assert_eq!(frames(&open(&trace), false, &["track", "depth"]), "1:2 0, 1:3 0");
    }

    #[test]
    fn a_worker_that_outlasts_the_capture_is_not_lost_in_silence() {
        let barrier = Barrier::new(2);
        thread::scope(|threads| {
            let recorded = text(|| {
                let (handle, barrier) = (Handle::current(), &barrier);
                threads.spawn(move || handle.join("slow", || (barrier.wait(), barrier.wait())));
                barrier.wait();
            });
            barrier.wait();
            assert_eq!(recorded, "\n# slow\nstill running when the capture ended [unfinished]\n");
        });
    }

    #[test]
    fn a_nested_capture_is_an_error_that_leaves_the_outer_one_going() {
        let recorded = text(|| {
            assert!(capture(boom).is_err());
            drop(scope!(Other, "after"));
        });
        assert_eq!(recorded, "after\n");
    }

    #[test]
    fn a_panic_leaves_the_thread_clean_and_the_trace_to_be_had() {
        let fail = || {
            let _outer = scope!(Execute, "outer");
            drop(scope!(Kernel, "fine"));
            boom()
        };
        assert!(catch_unwind(|| capture(fail)).is_err() && !is_capturing());
        let (value, trace) = capture_catching(fail).unwrap();
        assert!(value.is_err() && !is_capturing());
        assert_eq!(trace.to_string(), "outer [execute] panicked=true\n  fine [kernel]\n");
    }

    #[test]
    fn a_scope_that_outlives_its_capture_leaves_the_next_alone() {
        let (leaked, first) = capture(|| scope!(Other, "leaked")).unwrap();
        assert_eq!(first.to_string(), "leaked [unfinished]\n");
        let second = text(|| {
            let own = scope!(Other, "own");
            leaked.applied();
            drop(leaked);
            // An argument may itself record.
            own.arg("size", || {
                drop(scope!(Other, "inner"));
                1
            });
        });
        assert_eq!(second, "own size=1\n  inner\n");
    }

    #[cfg(feature = "tracing")]
    #[test]
    fn the_layer_records_spans_and_events_with_an_outcome() {
        use tracing::field::Empty;
        use tracing_subscriber::prelude::*;

        let _subscriber = tracing::subscriber::set_default(
            tracing_subscriber::registry().with(flamewalk_record::RecordLayer::new()),
        );
        let recorded = text(|| {
            let span = tracing::info_span!("plan", kind = "optimize", tables = 2, cost = Empty);
            span.in_scope(|| {
                tracing::info!("a log line");
                tracing::debug!(kind = "rule", outcome = "declined", reason = %"no index", "UseIndex");
                span.record("cost", 1.5);
                drop(scope!(Kernel, "own"));
            });
            span.in_scope(|| ());
        });
        let expected = r#"plan [optimize] tables=2 cost=1.5
  UseIndex [rule, declined] reason="no index"
  own [kernel]
plan [optimize] tables=2 cost=1.5
"#;
        assert_eq!(recorded, expected);
    }
}
