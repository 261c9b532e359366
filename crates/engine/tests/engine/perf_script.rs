//! The text of `perf script`, with any choice of fields and events.

use crate::profiles::{open_weighed, self_totals, sketch};
use crate::support::*;

/// A sample of `function` under `main`, after this first line.
fn sample(header: &str, function: &str) -> String {
    let frame = |name| format!("\t{:>16} {name}+0x1c (/opt/mill)\n", "401000");
    format!("{header}\n{}{}\n", frame(function), frame("main"))
}

/// Each is a time in microseconds, a period, an event and a function.
fn script(samples: &[(u32, u64, &str, &str)]) -> String {
    let text = |&(time, period, event, function): &(u32, u64, &str, &str)| {
        sample(&format!("mill   410 0.{time:06}: {period:>10} {event}: "), function)
    };
    samples.iter().map(text).collect()
}

fn three_samples() -> String {
    let clock = |(time, function)| (time, 1_000_000, "cpu-clock", function);
    script(&[(0, "grind"), (1000, "grind"), (2000, "sift")].map(clock))
}

const THREE_SAMPLES: &str = "ns: grind 2000000, sift 1000000";

fn result(text: &str) -> (String, String) {
    let client = open(text);
    (self_totals(&client), warnings(&client))
}

#[test]
fn a_gap_is_left_where_the_thread_slept() {
    let client = fixture("profiles/two-events.perf.txt");
    assert_eq!(
        columns(&frames(&client), &["path", "offset", "duration"]),
        "main 0 2000000, main/engine::scan 0 1000000, main/\\[libc.so.6] 1000000 1000000, main[1] 99000000 1000000"
    );
    assert_eq!(warnings(&client), "1 other-sample-type");
    let faults = open_weighed(fixture_text("profiles/two-events.perf.txt"), "page-faults");
    assert_eq!(self_totals(&faults), "events: main 1");
}

#[test]
fn a_clock_sample_lasts_for_its_period() {
    let text = script(&[
        (0, 1_000_000, "task-clock:u", "grind"),
        (1020, 1_000_000, "task-clock:u", "grind"),
        (1990, 3_000_000, "task-clock:u", "sift"),
        (7000, 500_000, "task-clock:u", "sift"),
    ]);
    assert_eq!(
        sketch(text),
        "main 0 5000000, main/grind 0 2000000, main/sift 2000000 3000000, \
         main[1] 7000000 500000, main[1]/sift 7000000 500000"
    );
}

#[test]
fn other_events_are_weighed_by_period() {
    for event in ["page-faults", "instructions:u", "cpu/cache-misses/", "sched:sched_stat_sleep"] {
        let text =
            script(&[(0, 1, event, "warm"), (1000, 3, event, "warm"), (2000, 600, event, "grind")]);
        assert_eq!(result(&text).0, "events: grind 600, warm 4", "{event}");
        assert_eq!(self_totals(&open_weighed(&text, "samples")), "samples: grind 1, warm 2");
    }
    let text = sample("mill 410 [001] 5.000000: sched:sched_switch: prev_comm=mill ==> 7", "wait");
    assert_eq!(result(&text).0, "samples: wait 1");
}

#[test]
fn cycles_are_time_or_cycles_on_every_kind_of_core() {
    let (small, big) = ("cpu_atom/cycles/P", "cpu_core/cycles/P");
    let text =
        script(&[(0, 10, small, "grind"), (1000, 200, big, "grind"), (2000, 3000, big, "sift")]);
    assert_eq!(result(&text), (THREE_SAMPLES.to_owned(), String::new()));
    assert_eq!(
        open(&text).info().summary.sample_types,
        ["time", "cycles:P", small, big, "samples"]
    );
    assert_eq!(self_totals(&open_weighed(&text, "cycles:P")), "events: grind 210, sift 3000");
    assert_eq!(self_totals(&open_weighed(&text, small)), "events: grind 10");
}

#[test]
fn the_burst_at_the_start_of_a_thread_does_not_set_the_interval() {
    let burst = [0, 10, 20, 30].map(|time| (time, 1, "cycles", "start"));
    let steady = [1000, 2000].map(|time| (time, 3_000_000, "cycles", "grind"));
    // The gaps before the two full samples are 970 and 1000 microseconds.
    assert_eq!(
        result(&script(&[&burst[..], &steady].concat())).0,
        "ns: grind 1970000, start 1000000"
    );
}

#[test]
fn old_simpleperf_drops_the_leading_zeros_of_microseconds() {
    let text = sample("mill\t410 [003] 5.8374:\t\t700 task-clock:u:", "f");
    assert_eq!(sketch(text), "main 5008374000 700, main/f 5008374000 700");
}

#[test]
fn a_command_may_end_in_a_number_when_no_thread_follows_it() {
    let text =
        ["mill cpu-clock: ", "Worker 2 cpu-clock: ", "mill cpu-clock: "].map(|it| sample(it, "f"));
    assert_eq!(result(&text.concat()), ("samples: f 3".to_owned(), String::new()));
}

#[test]
fn the_default_event_is_not_whichever_came_first() {
    let text = script(&[(0, 1, "page-faults", "warm")]).repeat(5) + &three_samples();
    assert_eq!(result(&text), (THREE_SAMPLES.to_owned(), "5 other-sample-type".to_owned()));
}

#[test]
fn time_off_the_processor_is_summed_though_its_timestamps_are_made_up() {
    let text = sample("mill 410 18446744069.414584:    7000000 offcpu-time: ", "wait");
    assert_eq!(result(&text), ("ns: wait 7000000".to_owned(), String::new()));
}

#[test]
fn each_processor_has_its_own_idle_task() {
    let idle = |at: u32| {
        sample(&format!("swapper 0 [00{}] 1.00{}000: 999 cycles: ", at % 2, at / 2), "halt")
    };
    let client = open((0..4).map(idle).collect::<String>());
    assert_eq!(self_totals(&client), "ns: halt 4000000");
    assert_eq!(frames(&client)[2]["track"], "0:0 cpu1/samples");
}

#[test]
fn any_fields_may_be_left_out_or_added() {
    for (header, track, expected) in [
        ("mill\t410/411 [003] 5.000000:\t\t700 cpu-clock:", "410:411", "ns: f 700"),
        ("my mill 2   410 5.000000001:        700 cpu-clock: ", "0:410", "ns: f 700"),
        ("mill 410/411 K     5.000000:        700 cpu-clock: ", "410:411", "ns: f 700"),
        ("mill 410 2026-01-02 03:04:05.678901 5.000000: 700 cpu-clock: ", "0:410", "ns: f 700"),
        ("#mill 410 5.000000: 700 cpu-clock/freq=99/: ", "0:410", "ns: f 700"),
        ("mill 410 5.000000: 700 cpu-clock:     7f0000001000", "0:410", "ns: f 700"),
        ("mill 5.000000:        700 cpu-clock: ", "0:0", "ns: f 700"),
        ("mill   410        700 cpu-clock: ", "0:410", "ns: f 700"),
        ("mill        700 cpu-clock: ", "0:0", "ns: f 700"),
        ("mill   410        700 cycles: ", "0:410", "events: f 700"),
        ("Worker 2   410 cpu-clock: ", "0:410", "samples: f 1"),
        ("dd 410 [001] cpu-clock: ", "0:410", "samples: f 1"),
        ("mill cpu-clock: ", "0:0", "samples: f 1"),
        ("mill   410/411   ", "410:411", "samples: f 1"),
        ("mill ", "0:0", "samples: f 1"),
        ("", "0:0", "samples: f 1"),
    ] {
        let text = sample(header, "f");
        assert_eq!(result(&text), (expected.to_owned(), String::new()), "{header}");
        let twice = open_weighed(text.repeat(2), "samples");
        assert_eq!(
            (columns(&frames(&twice), &["track", "path", "duration"]), warnings(&twice)),
            (format!("{track}/samples main 2, {track}/samples main/f 2"), String::new()),
            "{header}"
        );
    }
}

#[test]
fn samples_with_no_call_stack() {
    let line =
        |command, time, rest| format!("{command:>16}   410 {time}      700 cpu-clock: {rest}\n");
    for time in ["5.000000:     ", "     "] {
        let text = line("mill", time, "           401000 add+0x1 (/opt/mill)")
            + &line("dd", time, " ffffffff816d92ca [unknown] (/opt/a (2)/b.so (deleted))")
            + &line(
                "cc1",
                time,
                "    7f0000001000 table (//anon)           401000 add+0x1 (/opt/mill)",
            );
        assert_eq!(result(&text), ("ns: [b.so] 700, add 1400".to_owned(), String::new()), "{time}");
    }
}

#[test]
fn other_records_and_fields_are_no_samples() {
    for extra in [
        "mill 410 0.000500: PERF_RECORD_MMAP2 410/410: [0x400000(0x8000) @ 0 fd:00 77 0]: r-xp /opt/mill",
        "mill 410 0.000500: PERF_RECORD_SWITCH OUT preempt",
        "mill 410 PERF_RECORD_COMM exec: mill:410/410",
        "mill 410 0.000500: PERF_RECORD_NAMESPACES 410/410 - nr_namespaces: 7\n\t\t[0/net: 4/0xf0000000]",
        "PERF_RECORD_FINISHED_ROUND",
        "Failed to open /opt/gone.so, continuing without symbols",
    ] {
        let text =
            format!("{extra}\n{}", three_samples().replace("\n\n", &format!("\n\n{extra}\n")));
        assert_eq!(result(&text), (THREE_SAMPLES.to_owned(), String::new()), "{extra}");
    }
    for (old, new) in [
        (")\n", ")\n  mill.c:12\n"),
        (")\n", ")\n  [kernel.kallsyms][ffffffff816da4b2]\n"),
        ("\n\n", "\n\n|12       return 0;\n"),
        ("\n\n", "\n ABI:2    AX:0x1    BX:0x2\n"),
        ("\n\n", "\n\ttracing data:\n\t\tfd : 3\n\n"),
        ("\n", "\n\n"),
        ("\t", "        "),
    ] {
        let text = three_samples().replace(old, new);
        assert_eq!(result(&text), (THREE_SAMPLES.to_owned(), String::new()), "{new}");
    }
}

#[test]
fn only_text_among_the_samples_is_a_loss() {
    let whole = three_samples();
    let above = "me@box:~$ perf script\n[ perf record: Woken up 1 times to write data ]\n";
    for (text, expected) in [
        (format!("{above}{whole}me@box:~$ "), "2 unknown-line"),
        (whole.replacen("\n\n", "\n\nmangled\n", 1), "1 unknown-line"),
        (format!("\t          401000 main+0x1c (/opt/mill)\n\n{whole}"), "1 unknown-line"),
        (format!("{whole}mangled\n    401000 main (/opt/mill)\n"), "2 unknown-line"),
        (format!("{whole}mill 410 0.003000: PERF_RECORD_LOST lost 12\n"), "1 lost-samples"),
    ] {
        assert_eq!(result(&text), (THREE_SAMPLES.to_owned(), expected.to_owned()), "{text}");
    }
}

#[test]
fn a_file_that_is_cut_inside_any_line_says_so_and_invents_nothing() {
    let (whole, last) = (three_samples(), script(&[(3000, 1_000_000, "cpu-clock", "sift")]));
    for length in 1..last.trim_end().len() {
        let text = format!("{whole}{}", &last[..length]);
        assert_eq!(result(&text), (THREE_SAMPLES.to_owned(), "1 cut-short".to_owned()), "{text}");
    }
    for trimmed in [whole.trim_end(), &whole[..whole.len() - 1]] {
        assert_eq!(result(trimmed), (THREE_SAMPLES.to_owned(), String::new()));
    }
    let alone = "mill 9/9 1.000000: cpu-clock: \n\t643 _Z4betav (/opt/mill)\n\t695 _Z5deltav (";
    assert_eq!(result(alone), ("ns: beta() 1000000".to_owned(), "1 cut-short".to_owned()));
}

#[test]
fn logs_with_timestamps_are_not_perf_script() {
    for text in [
        "bash-123 [000] d... 123.456789: sched_switch: prev_comm=bash\n",
        "Step 12 failed:\n\tadd more memory\n",
    ] {
        assert!(refusal(text).contains("no format that flamewalk knows"), "{text}");
    }
}

#[test]
fn runs_that_count_different_events_are_not_compared() {
    let run = |event: &str| (event.to_owned(), open(script(&[(0, 7, event, "grind")])));
    let refusal = Client::beside([run("page-faults"), run("instructions")]).err().unwrap();
    assert!(refusal.to_string().contains("counting instructions) cannot be compared"), "{refusal}");
    assert!(Client::beside([run("page-faults"), run("page-faults")]).is_ok());
}
