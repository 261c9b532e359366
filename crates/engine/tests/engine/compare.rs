//! Two runs: the answers that the samples come with, and what must hold of any pair.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use flamewalk_engine::FORMATS;
use serde_json::{Value, json};

use crate::support::{
    Client, Scope, columns, corpus, corpus_if_present, files_in, fixture, fixtures, open, read_json,
};

fn diff_with(before: Client, after: Client, is_exact: bool) -> Value {
    let both = Client::beside([("before".into(), before), ("after".into(), after)]).unwrap();
    serde_json::to_value(both.compare(&Scope::default(), is_exact, Some(1000))).unwrap()
}

fn diff(before: impl AsRef<[u8]>, after: impl AsRef<[u8]>) -> Value {
    diff_with(open(before), open(after), false)
}

fn list<'a>(diff: &'a Value, field: &str) -> &'a [Value] {
    diff[field].as_array().unwrap()
}

/// With `.gz`, if that is how it is kept.
fn read(folder: &Path, name: &str) -> Vec<u8> {
    fs::read(folder.join(name)).or_else(|_| fs::read(folder.join(format!("{name}.gz")))).unwrap()
}

fn sorted(values: impl Iterator<Item = Value>) -> Vec<String> {
    let mut texts: Vec<String> = values.map(|value| value.to_string()).collect();
    texts.sort();
    texts
}

fn stem(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap().trim_end_matches(".expected.json")
}

#[test]
fn exactly_what_vize_gives_in_its_order() {
    for folder in [fixtures().join("vize")].into_iter().chain(corpus_if_present("vize")) {
        for expected in files_in(&folder, ".expected.json") {
            let [before, after] = ["before", "after"]
                .map(|side| open(read(&folder, &format!("{}.{side}.folio", stem(&expected)))));
            let found = diff_with(before, after, true);
            let flat = |decision: &Value| {
                let mut flat = decision["key"].clone();
                flat["change"] = decision["change"].clone();
                flat
            };
            assert_eq!(
                Value::from_iter(list(&found, "decisions").iter().map(flat)),
                read_json(&expected)
            );
        }
    }
}

#[test]
fn moved_code_is_no_change() {
    let found =
        diff_with(fixture("vize/shifted.before.folio"), fixture("vize/shifted.after.folio"), false);
    assert_eq!((&found["decisions"], &found["unchanged"]), (&json!([]), &json!(9)));

    let page =
        |entries: &[&str]| format!("[remarks]\n\n[remarks.entries]\n{}\n", entries.join("\n"));
    let before = page(&[
        "s.p applied r @0:9 tag=\"a\"",
        "s.p missed r @10:19 tag=\"b\"",
        "s.p applied r @20:29 tag=\"c\"",
    ]);
    let after = page(&[
        "s.p missed r @0:9 tag=\"b\"",
        "s.p applied r @10:19 tag=\"a\"",
        "s.p missed r @30:39 tag=\"c\"",
    ]);
    assert_eq!(
        columns(list(&diff(before, after), "decisions"), &["change", "lost"]),
        "regressed true"
    );
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn llvm_reports_the_real_changes_wherever_the_code_is() {
    let found = diff_with(
        fixture("llvm/before.opt.yaml.gz"),
        fixture("llvm/after-shifted.opt.yaml.gz"),
        false,
    );
    let passes: Vec<_> = list(&found, "decisions")
        .iter()
        .map(|it| json!({"change": it["change"], "pass": it["key"]["pass"]}))
        .collect();
    assert_eq!(
        columns(&passes, &["change", "pass"]),
        "regressed loop-vectorize, regressed inline, removed loop-unroll, added inline, removed loop-vectorize"
    );
    for folder in ["llvm/clang14", "llvm/clang19"].map(corpus) {
        for expected in files_in(&folder, ".expected.json").iter().filter(|it| stem(it) != "counts")
        {
            let after = stem(expected).trim_start_matches("before-vs-");
            let found =
                diff(read(&folder, "before.opt.yaml"), read(&folder, &format!("{after}.opt.yaml")));
            assert_eq!(list(&found, "decisions").is_empty(), after == "shifted");
            let covered = list(&found, "decisions").iter().filter(|it| {
                ["inline", "loop-vectorize"].map(Value::from).contains(&it["key"]["pass"])
            });
            let found = covered.map(|it| {
                let key = &it["key"];
                json!([
                    it["change"],
                    key["function"],
                    key["pass"],
                    key["callee"],
                    it["before"]["location"],
                    it["after"]["location"]
                ])
            });
            let place = |side: &Value| {
                side.as_object().map(|it| format!("signal.cpp:{}:{}", it["line"], it["column"]))
            };
            let wanted = read_json(expected).as_array().unwrap().clone().into_iter().map(|it| {
                json!([
                    it["change"],
                    it["function"],
                    it["pass"],
                    it["callee"],
                    place(&it["before"]),
                    place(&it["after"])
                ])
            });
            assert_eq!(sorted(found), sorted(wanted), "{}", expected.display());
        }
    }
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn vortex_compares_counts() {
    let found = diff_with(
        fixture("vortex/diff-kernel.before.attempts.txt"),
        fixture("vortex/diff-kernel.after.attempts.txt"),
        false,
    );
    assert_eq!(
        columns(list(&found, "decisions"), &["change", "lost", "after"]),
        r#"removed true {"applied":0,"declined":0}, removed true {"applied":0,"declined":1}"#
    );
    assert_eq!(found["decisions"][0]["key"]["child"], "vortex.runend");

    for folder in ["vortex/0.84", "vortex/0.90"].map(corpus) {
        for expected in files_in(&folder, ".expected.json").iter().filter(|it| stem(it) != "trees")
        {
            let [before, after] = ["before", "after"]
                .map(|side| read(&folder, &format!("{}.{side}.attempts.txt", stem(expected))));
            let found = diff(before, after);
            let flat = |it: &Value| {
                let mut flat = it["key"].clone();
                (flat["before"], flat["after"]) = (it["before"].clone(), it["after"].clone());
                flat
            };
            let wanted = read_json(expected).as_array().unwrap().clone().into_iter();
            let wanted = wanted.filter(|it| it["before"]["applied"] != it["after"]["applied"]);
            assert_eq!(
                sorted(list(&found, "decisions").iter().map(flat)),
                sorted(wanted),
                "{}",
                expected.display()
            );
        }
    }
}

#[test]
fn different_resolutions_are_compared_at_executed_only() {
    let found = diff_with(
        fixture("vortex/work-inside-unchanged-optimize.attempts.txt"),
        {
            let vortex = FORMATS.iter().copied().find(|format| format.id == "vortex");
            Client::read(
                &*read(&fixtures(), "vortex/work-inside-unchanged-optimize.executed.txt"),
                vortex,
            )
            .unwrap()
        },
        false,
    );
    assert_eq!(found["decisions"], json!([]));
    assert!(found["notes"][0].as_str().unwrap().contains("executed-only"));
}

#[test]
fn a_libjay_kernel_regresses_with_its_reason() {
    let folders = ["jay/0.2.1", "jay/0.4.99"].into_iter().filter_map(corpus_if_present);
    for folder in folders.chain([fixtures().join("jay")]) {
        let found = diff(
            read(&folder, "pair-overflow.before.txt"),
            read(&folder, "pair-overflow.after.txt"),
        );
        assert_eq!(columns(list(&found, "decisions"), &["change", "lost"]), "regressed true");
        assert_eq!(found["decisions"][0]["after"]["reason"], "an integer step left 64-bit range");
        assert_eq!(found["decisions"][0]["before"]["track"], "jay");
    }
}

#[test]
fn runs_of_different_producers_are_refused() {
    let runs = ["vize/page-before.folio", "llvm/edge.opt.yaml"]
        .map(|name| (name.to_owned(), fixture(name)));
    assert!(
        Client::beside(runs)
            .err()
            .unwrap()
            .to_string()
            .contains("(LLVM remarks, counting steps) cannot be compared")
    );
}

fn events(tid: u32, frames: &[(&str, u32, u32)]) -> String {
    let event = |&(name, ts, dur): &_| json!({"ph": "X", "name": name, "ts": ts, "dur": dur, "pid": tid, "tid": tid});
    Value::from_iter(frames.iter().map(event)).to_string()
}

#[test]
fn more_calls_differ_from_slower_calls_whatever_the_ids_and_counters() {
    let before =
        events(7, &[("Step#1", 0, 100), ("read", 0, 10), ("sort", 10, 10), ("old", 20, 5)]);
    let after =
        events(9, &[("Step#8", 500, 100), ("read", 500, 10), ("read", 510, 10), ("sort", 520, 40)]);
    let found = diff(before, after);
    assert_eq!(
        columns(list(&found, "names"), &["name", "cause"]),
        "Step#* null, sort too few calls to tell, read called more often, old gone"
    );
    assert_eq!(found["stacks"][1]["stack"], json!(["Step#*", "sort"]));
    assert_eq!(found["stacks"][1]["change"], json!({"self": 30_000, "total": 30_000, "count": 0}));
    assert_eq!(found["time"], json!({"before": 100_000, "after": 100_000}));
}

fn random_remarks(rng: &mut Rng) -> String {
    let entry = |rng: &mut Rng| {
        let (kind, start) = (rng.choice(["applied", "missed", "analysis"]).unwrap(), rng.u8(..40));
        format!(
            "s.p {kind} r{} @{start}:{} tag={} n={}\n",
            rng.u8(..2),
            start + rng.u8(..3),
            rng.u8(..4),
            rng.u8(..2)
        )
    };
    "[remarks]\n[remarks.entries]\n".to_owned()
        + &(0..rng.u8(..30)).map(|_| entry(rng)).collect::<String>()
}

fn random_recording(rng: &mut Rng) -> String {
    let event = |rng: &mut Rng| {
        let name = format!("{}#{}", rng.choice(["a", "b", "c"]).unwrap(), rng.u8(..3));
        let args =
            json!({"outcome": rng.choice(["applied", "declined", "no-match", "none"]).unwrap()});
        json!({"ph": "X", "name": name, "ts": rng.u8(..100), "dur": rng.u8(..30), "tid": rng.u8(..2), "args": args})
    };
    Value::from_iter((0..rng.u8(1..40)).map(|_| event(rng))).to_string()
}

#[test]
fn a_trace_never_differs_from_itself_and_swapping_mirrors() {
    let mirror = |change: &Value| match change.as_str().unwrap() {
        "regressed" => json!("improved"),
        "improved" => json!("regressed"),
        "added" => json!("removed"),
        "removed" => json!("added"),
        _ => change.clone(),
    };
    for seed in 0..300 {
        let (mut rng, is_exact) = (Rng::with_seed(seed), seed % 3 == 0);
        let make = [random_remarks, random_recording][seed as usize % 2];
        let (one, other) = (make(&mut rng), make(&mut rng));
        let diff = |before: &str, after: &str| diff_with(open(before), open(after), is_exact);

        let same = diff(&one, &one);
        assert_eq!([&same["decisions"], &same["stacks"]], [&json!([]); 2], "seed {seed}");
        assert!(list(&same, "names").iter().all(|it| it["before"] == it["after"]), "seed {seed}");

        let (forth, back) = (diff(&one, &other), diff(&other, &one));
        let own = |side: &Value| side.get("path").unwrap_or(side).clone();
        assert_eq!(
            sorted(list(&forth, "decisions").iter().map(|it| json!([
                it["change"],
                own(&it["before"]),
                own(&it["after"])
            ]))),
            sorted(list(&back, "decisions").iter().map(|it| json!([
                mirror(&it["change"]),
                own(&it["after"]),
                own(&it["before"])
            ]))),
            "seed {seed}"
        );
        for (field, name) in [("names", "name"), ("stacks", "stack")] {
            assert_eq!(
                sorted(list(&forth, field).iter().map(|it| json!([
                    it[name],
                    it["before"],
                    it["after"]
                ]))),
                sorted(list(&back, field).iter().map(|it| json!([
                    it[name],
                    it["after"],
                    it["before"]
                ]))),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn threads_of_one_name_pair_by_their_starts_not_their_ids() {
    let run = |tids: [u32; 2]| {
        let thread = |(tid, name, ts): (u32, &str, u32)| {
            [
                json!({"ph": "M", "name": "thread_name", "tid": tid, "args": {"name": "pool"}}),
                json!({"ph": "X", "name": name, "tid": tid, "ts": ts, "dur": 5}),
            ]
        };
        (
            String::new(),
            open(json!([(tids[0], "a", 0), (tids[1], "b", 1)].map(thread).concat()).to_string()),
        )
    };
    let mut both = Client::beside([run([1, 2]), run([9, 8])]).unwrap();
    crate::support::run_job(&mut both, Default::default(), flamewalk_protocol::JobRequest::Compare);
    let track = both.layout().tracks[0].id.clone();
    let selected = crate::support::select(
        &mut both,
        flamewalk_protocol::SelectTarget::Frame { track, path: "a".into() },
    );
    assert!(selected.unwrap().frame_diff.unwrap().frames.iter().all(Option::is_some));
}

#[test]
fn a_counter_in_a_name_is_no_change_whatever_the_arguments() {
    let run = |name: &str| {
        json!([{"ph": "X", "name": name, "ts": 0, "dur": 1, "args": {"outcome": "applied", "input": "a\nb"}}]).to_string()
    };
    assert_eq!(diff(run("Fuse#1"), run("Fuse#2"))["decisions"], json!([]));
}
