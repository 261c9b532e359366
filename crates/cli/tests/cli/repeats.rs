//! `flamewalk diff --runs` and `--on`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::{columns, corpus, run};

/// A run of five steps, of which the first takes a second longer. `jitter` is in percent.
fn write_runs(folder: &Path, step: i64, jitter: &[i64]) -> String {
    fs::create_dir_all(folder).unwrap();
    for (number, jitter) in jitter.iter().enumerate() {
        let length = step * (100 + jitter) / 100;
        let event = |at: i64| {
            let (ts, dur) =
                if at == 0 { (0, 1_000_000) } else { (1_000_000 + (at - 1) * length, length) };
            json!({"ph": "X", "name": format!("Step#{at}"), "ts": ts, "dur": dur})
        };
        fs::write(
            folder.join(format!("run{number}.json")),
            Value::from_iter((0..5).map(event)).to_string(),
        )
        .unwrap();
    }
    folder.to_str().unwrap().to_owned()
}

const QUIET: [i64; 6] = [0, 1, -1, 0, 2, -2];

fn diff(args: &[&str]) -> (i32, Value) {
    let (code, out, err) = run(&[&["diff", "--json"], args].concat(), b"");
    (code, serde_json::from_str(&out).unwrap_or(err.into()))
}

#[test]
fn the_verdict_is_the_exit_code() {
    let folder = tempfile::tempdir().unwrap();
    let side =
        |name: &str, step, jitter: &[i64]| write_runs(&folder.path().join(name), step, jitter);
    let (base, slow, noisy) = (
        side("base", 1_000_000, &QUIET),
        side("slow", 1_250_000, &QUIET),
        side("noisy", 1_200_000, &[-20, 0, 20, -15, 30, 5]),
    );
    let gate = |after: &str| diff(&["--runs", &base, after, "--fail-if-slower", "5"]);
    let verdicts = [&base, &slow, &noisy]
        .map(|it| gate(it))
        .map(|(code, it)| format!("{code} {}", it["time"]["verdict"].as_str().unwrap()));
    assert_eq!(verdicts, ["0 ok", "1 slower", "3 inconclusive"]);
    let time = &gate(&slow).1["time"];
    assert_eq!(
        columns([time], &["before", "after", "runs", "threshold_percent", "runs_needed"]),
        "5000000000 6000000000 [6,6] 5.0 null"
    );
    let [change, low, high] = [&time["change_percent"], &time["interval"][0], &time["interval"][1]]
        .map(|it| it.as_f64().unwrap());
    assert!((change - 20.0).abs() < 0.1 && low < change && change < high, "{time}");
    assert!(gate(&noisy).1["time"]["runs_needed"].as_u64().unwrap() > 6);
    assert_eq!(diff(&["--runs", &base, &slow]).0, 0);

    let (_, markdown, err) =
        run(&["diff", "--runs", &base, &noisy, "--markdown", "--fail-if-slower", "5"], b"");
    assert!(
        markdown.contains("Verdict: inconclusive.") && err.contains("runs a side would settle it"),
        "{markdown}{err}"
    );
}

#[test]
fn too_few_runs_and_other_files_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (base, few) = (
        write_runs(&folder.path().join("base"), 1000, &QUIET),
        write_runs(&folder.path().join("few"), 1000, &QUIET[..3]),
    );
    let refusal = |args: &[&str]| Some(diff(args)).filter(|it| it.0 == 2).unwrap().1.to_string();
    assert!(
        refusal(&["--runs", &base, &few])
            .contains("few has 3 runs, and a 95% interval needs at least 4")
    );
    assert!(
        refusal(&["--runs", &base, &base, "--on", "Stop"])
            .contains("run0.json has no frame named Stop")
    );
    assert!(
        refusal(&["--runs", "runs/before.zip", &base, "--suffix", ".json"])
            .contains("Unpack it first")
    );
    let copies = |name: &str, fixture: &str| {
        fs::create_dir(folder.path().join(name)).unwrap();
        let fixture = format!("{}/../../tests/fixtures/{fixture}", env!("CARGO_MANIFEST_DIR"));
        (0..4).for_each(|it| {
            _ = fs::copy(&fixture, folder.path().join(format!("{name}/{it}"))).unwrap()
        });
        format!("{}/{name}", folder.path().display())
    };
    assert!(
        refusal(&["--runs", &copies("v8", "profiles/node-http.cpuprofile.gz"), &base])
            .contains("Choose two of one producer")
    );
    let remarks = copies("gcc", "compilers/gcc.log");
    assert!(refusal(&["--runs", &remarks, &remarks, "--on", "inline"]).contains("took any time"));
    assert_eq!(diff(&["--runs", &remarks, &remarks, "--fail-on", "lost"]).0, 0);
    fs::write(folder.path().join("base/notes.txt"), "ten runs, on Monday").unwrap();
    assert!(refusal(&["--runs", &base, &base]).contains("notes.txt"));
    assert_eq!(
        diff(&["--runs", &base, &base, "--suffix", ".json"]).1["time"]["runs"],
        json!([6, 6])
    );
}

#[test]
fn a_folder_in_a_side_is_one_run_and_a_zip_is_a_side() {
    let folder = tempfile::tempdir().unwrap();
    (0..4)
        .for_each(|it| _ = write_runs(&folder.path().join(format!("run{it}")), 1000, &QUIET[..2]));
    let path = folder.path().to_str().unwrap();
    assert_eq!(diff(&["--runs", path, path]).1["time"]["runs"], json!([4, 4]));
    let (_, report) = diff(&["--runs", "runs/before.zip", "runs/after.zip"]);
    assert_eq!(columns([&report["time"]], &["runs", "verdict"]), "[8,8] slower");
    assert_eq!(columns(report["names"].as_array().unwrap(), &["name"]), "sort");
    assert_eq!(columns(report["decisions"].as_array().unwrap(), &["change"]), "unstable");
}

#[test]
fn one_family_can_be_timed_without_its_warm_up() {
    let folder = tempfile::tempdir().unwrap();
    let [base, slow] = [("base", 1000), ("slow", 1500)]
        .map(|(name, step)| write_runs(&folder.path().join(name), step, &QUIET));
    assert_eq!(diff(&["--runs", &base, &slow, "--fail-if-slower", "5"]).0, 0);
    let (code, report) = diff(&["--runs", &base, &slow, "--fail-if-slower", "5", "--on", "Step#*"]);
    assert_eq!(
        (code, &*columns([&report["time"]], &["on", "before", "after"])),
        (1, "Step#* 1000000 1500000")
    );

    let [base, slow] = [base, slow].map(|it| it + "/run0.json");
    let (code, report) =
        diff(&[&base, &slow, "--fail-if-slower", "5", "--on", "Step#*", "--warm-up", "1"]);
    assert_eq!(
        (code, &*columns([&report["time"]], &["before", "after", "occurrences"])),
        (1, "4000000 6000000 [4,4]")
    );
    assert!(report["notes"][0].as_str().unwrap().contains("cannot see the noise between runs"));
    assert_eq!(diff(&[&base, &slow, "--on", "Step#*"]).1["time"]["before"], 1_004_000_000);
}

#[test]
fn with_two_folders_and_one_run_a_side_each_file_has_its_own_median() {
    let folder = tempfile::tempdir().unwrap();
    let [base, slow] = [("base", [0, 0, 0]), ("slow", [0, 0, 200])]
        .map(|(name, jitter)| write_runs(&folder.path().join(name), 1000, &jitter));
    let (code, report) = diff(&[&base, &slow, "--on", "Step#*", "--fail-if-slower", "5"]);
    assert_eq!(
        (code, &report["time"]["medians"]),
        (1, &json!({"before": 3_000_000, "after": 5_000_000}))
    );
}

#[test]
fn a_loop_that_varies_does_not_hide_the_loss_of_another_in_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let remark = |line, is_vectorized| match is_vectorized {
        true => format!(
            "k.c:{line}:3: remark: vectorized loop (vectorization width: 4, interleaved count: 1) [-Rpass=loop-vectorize]\n"
        ),
        false => {
            format!("k.c:{line}:3: remark: loop not vectorized [-Rpass-missed=loop-vectorize]\n")
        }
    };
    let [before, after] = ["before", "after"].map(|side| {
        let path = folder.path().join(side);
        fs::create_dir(&path).unwrap();
        (0..4).for_each(|it| {
            fs::write(
                path.join(it.to_string()),
                remark(10, side == "before") + &remark(30, it % 2 == 0),
            )
            .unwrap()
        });
        path.to_str().unwrap().to_owned()
    });
    let (code, report) = diff(&["--runs", &before, &after, "--fail-on", "lost"]);
    assert_eq!(
        (code, &*columns(report["decisions"].as_array().unwrap(), &["change"])),
        (1, "regressed, unstable")
    );
}

/// `same` did the work of `base`, and `slow` had 8% more rows.
#[test]
#[ignore = "needs the corpus"]
fn on_a_very_noisy_machine_it_is_almost_never_confidently_wrong() {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        Command::new("tar")
            .args(["-xzf", &corpus("repeated-runs/duckdb.tgz"), "-C"])
            .arg(folder.path())
            .status()
            .unwrap()
            .success()
    );
    let (mut wrong, mut names) = (0, 0);
    for (trial, (after, wrong_code)) in
        (0..10).flat_map(|it| [(it, ("same", 1)), (it, ("slow", 0))])
    {
        let [before, path] =
            ["base", after].map(|it| format!("{}/t{trial}/{it}", folder.path().display()));
        let (code, report) = diff(&["--runs", &before, &path, "--fail-if-slower", "5"]);
        assert!([0, 1, 3].contains(&code), "{report}");
        wrong += usize::from(code == wrong_code);
        names += if after == "same" { report["names"].as_array().unwrap().len() } else { 0 };
    }
    assert!(wrong <= 1 && names <= 1, "{wrong} verdicts and {names} names were wrong");
}
