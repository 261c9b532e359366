//! `flamewalk diff`, and its gates.

use super::*;

#[test]
fn a_gate_fails_on_a_loss_that_nothing_accepts() {
    let gate = |options: &[&str]| run(&[&["diff"], &KERNEL[..], options].concat(), b"");
    assert_eq!([gate(&[]).0, gate(&["--fail-on", "regressed"]).0], [0, 0]);
    assert!(gate(&["--fail-on", "regressed"]).2.contains("To fail on that, use --fail-on lost"));
    let (code, out, err) = gate(&["--fail-on", "lost"]);
    assert_eq!((code, &*err), (1, "failed: 2 optimizations were lost\n"));
    assert!(out.contains("removed    filter over runend"), "{out}");

    let folder = tempfile::tempdir().unwrap();
    let accept = |text: &str| {
        let path = folder.path().join("accept.toml");
        std::fs::write(&path, text).unwrap();
        gate(&["--fail-on", "lost", "--accept", path.to_str().unwrap()])
    };
    assert_eq!(accept("[[accept]]\nchild = 'vortex.runend'\nreason = 'moved'").0, 1);
    let (code, out, _) = accept(
        "[[accept]]\narray = 'vortex.filter'\nreason = 'moved'\n[[accept]]\nlabel = 'Old'\nreason = 'x'",
    );
    assert_eq!(code, 0);
    assert!(out.contains("accepted: moved") && out.contains("stale: {\"label\":\"Old\"}"), "{out}");
    for (text, cause) in [
        ("\n[[accept]]\nlabel = 'a'", "line 2: this [[accept]] has no reason"),
        ("[[accept]]\nreason = 'all'", "everything"),
        ("[[acept]]", "line 1"),
    ] {
        let (code, _, err) = accept(text);
        assert!(code == 2 && err.contains(cause), "{err}");
    }
}

#[test]
fn a_baseline_explains_its_own_regressions() {
    let pair =
        ["diff", "vize/classes.before.folio", "vize/classes.after.folio", "--json", "--exact"];
    let decisions = json_lines(&pair)[0]["decisions"].as_array().unwrap().clone();
    let regressed = decisions.iter().filter(|it| it["change"] == "regressed");
    let open = regressed.clone().filter(|it| it["accepted"].is_null()).count();
    assert_eq!(regressed.count(), open + 1);
    let (code, _, err) = run(&[&pair[..], &["--fail-on", "regressed"]].concat(), b"");
    assert!(code == 1 && err.contains(&format!("{open} decisions regressed")), "{err}");
}

#[test]
fn a_gate_on_time_needs_times_and_bad_input_never_passes() {
    let folder = tempfile::tempdir().unwrap();
    let before = folder.path().join("before.json");
    std::fs::write(&before, r#"[{"ph":"X","name":"a","ts":0,"dur":100}]"#).unwrap();
    let gate = |percent, after: &str| {
        run(&["diff", before.to_str().unwrap(), "-", "--fail-if-slower", percent], after.as_bytes())
            .0
    };
    let slower = r#"[{"ph":"X","name":"a","ts":5,"dur":110}]"#;
    assert_eq!(
        [gate("10", slower), gate("9.9%", slower), gate("10", "oops"), gate("10", "")],
        [0, 1, 2, 2]
    );
    assert_eq!(run(&["diff", KERNEL[0], KERNEL[1], "--fail-if-slower", "5"], b"").0, 2);
}

#[test]
fn folders_compare_file_by_file_and_a_missing_file_is_a_change() {
    let root = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        std::fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(root.path().join(path), text).unwrap();
    };
    let page = "[remarks]\n[remarks.entries]\ns.p applied r @0:1\n";
    ["a/same.folio", "b/same.folio", "a/deep/gone.folio"]
        .into_iter()
        .for_each(|path| write(path, page));
    let [a, b] = ["a", "b"].map(|name| root.path().join(name).to_str().unwrap().to_owned());
    let found = &json_lines(&["diff", &a, &b, "--json"])[0];
    assert_eq!(found["files"], json!([{"file": "deep/gone.folio", "change": "removed"}]));
    assert_eq!(
        (&found["decisions"][0]["file"], &found["unchanged"]),
        (&json!("deep/gone.folio"), &json!(1))
    );
    write("b/notes.txt", "no trace");
    assert_eq!(run(&["diff", &a, &b], b"").0, 2);
    assert_eq!(run(&["diff", &a, &b, "--suffix", ".folio", "--fail-on", "lost"], b"").0, 1);
}

#[test]
fn a_gate_that_could_not_fail_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).to_str().unwrap().to_owned()
    };
    let jay = "source:\n  1\n\nsentence 1  |  1\n  const 1  → scalar integer\n";
    let (no_kernel, cut) =
        (write("plain", jay), write("cut", &jay.replacen("  1\n", "  1\n  2\n", 1)));
    let (empty, untimed) = (write("empty", ""), write("untimed", r#"[{"ph":"i","ts":1}]"#));
    let open_list = write("open", r#"[{"ph":"X","ts":0,"dur":9},{"ph":"B","ts":1},"#);
    let no_files = tempfile::tempdir().unwrap();
    let (whole, plan) = ("jay/pair-overflow.before.txt", "plans/postgres-15-cte.json.gz");
    let (lost, slower) = ("--fail-on=lost", "--fail-if-slower=10");
    let cases: [(&[&str], &str); 11] = [
        (&[&no_kernel, whole, lost], "has no decisions"),
        (&[TIES, TIES, lost], "has no decisions"),
        (&[&empty, KERNEL[0], lost], "empty"),
        (&[no_files.path().to_str().unwrap(), "jay", lost], "has no file"),
        (
            &[&cut, whole, lost],
            "cut short or partly unread cannot pass a gate: 1 sentence is missing",
        ),
        (&[whole, &cut, lost], "cut short"),
        (&[TIES, &open_list, slower], "never ended"),
        (&[TIES, &untimed, slower], "no frame that took any time"),
        (&[plan, plan, "--fail-on=regressed"], "Use --fail-on lost"),
        (&[KERNEL[0], KERNEL[1], "--executed-only", "--fail-on=regressed"], "Use --fail-on lost"),
        (&[plan, "plans/duckdb-2.0.1-joins-standard.json.gz"], "one producer"),
    ];
    for (args, cause) in cases {
        let (code, _, err) = run(&[&["diff"], args].concat(), b"");
        assert!(code == 2 && err.contains(cause), "{args:?}: {err}");
    }
    let prompt = write(
        "prompt",
        &format!(
            "$ libjay --explain a.ijs\n{}$\n",
            include_str!("../../../../tests/fixtures/jay/pair-overflow.before.txt")
        ),
    );
    for args in [
        &[&*empty, KERNEL[0], lost, "--format=vortex"][..],
        &[&prompt, whole, lost],
        &[&cut, whole],
    ] {
        assert_eq!(run(&[&["diff"], args].concat(), b"").0, 0, "{args:?}");
    }
}
