//! The remarks of vize and LLVM.

use std::fs;

use flamewalk_engine::Format;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn the_three_forms_of_a_vize_page_say_the_same() {
    let read = |name, fields| columns(&decisions(&fixture(name)), fields);
    let all = &["path", "outcome", "reason", "args", "key"];
    assert_eq!(read("vize/page-before.json", all), read("vize/page-before.folio", all));
    assert_eq!(
        read("vize/page-before.display.folio", &all[..4]),
        read("vize/page-before.folio", &all[..4])
    );

    let remarks = decisions(&fixture("vize/page-before.folio"));
    assert_eq!(
        columns(&remarks[..1], &["path", "outcome", "reason", "line", "location"]),
        "s2.hoist-static/static-subtree declined blocker=\"child\" 4 @0:400"
    );
    assert_eq!(remarks[7]["args"], json!({"max": i64::MAX, "min": i64::MIN}));
    assert_eq!(
        remarks[6]["args"]["text"],
        "say \"hi\" \\ a=b\n\ttab\r\u{1}\u{7f} größe 日本 🙂\u{2028}"
    );
}

#[test]
fn a_baseline_has_its_quiet_files_and_its_explained_regressions_which_are_no_decisions() {
    assert!(
        frames(&fixture("vize/classes.before.folio")).iter().any(|it| it["path"] == "quiet.vue")
    );
    let after = fixture("vize/classes.after.folio");
    assert_eq!(after.info().summary.decisions.total(), 23);
    let explained: Vec<_> =
        frames(&after).into_iter().filter(|it| it["args"]["reason"].is_string()).collect();
    assert_eq!(
        columns(&explained, &["path", "outcome"]),
        "dup\\/shrinks.vue/explained regressions/static-subtree null"
    );
    assert_saving_does_not_matter(&fixture_text("vize/classes.after.folio"));
}

#[test]
fn vize_lines_are_refused_where_vize_refuses_them() {
    for case in read_json(&fixtures().join("vize/parse-cases.json")).as_array().unwrap() {
        let input = case["input"].as_str().unwrap();
        let is_display_form = input.contains("applied n k=");
        match Client::read(input.as_bytes(), None) {
            Ok(_) => assert!(case["accepted"] == true || is_display_form, "{input}"),
            Err(error) => assert!(
                case["accepted"] == false && error.to_string().starts_with("line 4: "),
                "{error}"
            ),
        }
    }
    for (text, words) in [
        ("[remarks]\n[remarks.entries]\n[remarks.entries]", "line 3: the section"),
        ("[remarks]\n[remarks-corpus.files]", "line 2: the section"),
        (
            "[remarks-corpus]\n[remarks-corpus.explained]\n\"a\" s.p applied n @0:1 reason=\"\"",
            "must be `missed`",
        ),
        (r#"{"schema_version":2,"remarks":[7]}"#, "schema version 2"),
        (r#"{"schema_version":1,"tool":"vize","spans":[{"wall_ns":{}}]}"#, "--profile-json"),
        ("{\"schema_version\":1,\"remarks\":[\n{\"stage\":\"s\"}]}", "line 2: missing field"),
    ] {
        assert!(refusal(text).contains(words), "{}", refusal(text));
    }
}

#[test]
fn llvm_remarks_get_their_reasons_and_repeats_fold() {
    let client = fixture("llvm/edge.opt.yaml");
    let remarks = decisions(&client);
    let named =
        |name: &str| remarks.iter().filter(|it| it["name"] == name).cloned().collect::<Vec<_>>();
    assert_eq!(
        columns(&named("MissedDetails"), &["path", "reason"]),
        "mix(int const*, int)/loop-vectorize/MissedDetails value that could not be identified as reduction \
        is used outside the loop; instruction cannot be vectorized"
    );
    assert_eq!(columns(&named("CantVectorizeInstruction"), &["depth", "outcome"]), "3 analysis");
    assert_eq!(columns(&named("NotBeneficial"), &["times"]), "4");
    assert_eq!(columns(&named("FailedRequestedVectorization"), &["outcome"]), "declined");
    let inlined = &named("Inlined")[0];
    assert_eq!(
        inlined["key"],
        json!({"function": "_Z5chaini", "pass": "inline", "callee": "_ZL5twicei"})
    );
    assert_eq!(inlined["args"]["Callee"], "twice(int)");
    assert_eq!(
        inlined["location"],
        "a rather long folder name, with 'quotes' and: a colon/edge.cpp:4:66"
    );

    let is_statistic = |it: &Value| it["category"] == "regalloc";
    assert!(!remarks.iter().any(is_statistic));
    assert!(frames_with(&client, |query| query.filters.statistics = true).iter().any(is_statistic));
    assert_saving_does_not_matter(&fixture_text("llvm/edge.opt.yaml"));
}

#[test]
fn a_damaged_llvm_remark_costs_only_itself() {
    let remark = |name| format!("--- !Passed\nPass: p\nName: {name}\nFunction: f\n");
    let text = format!(
        "noise\n{}...\n{}...\n--- !Odd\nPass: p\n...\n{}",
        remark("a"),
        remark("'b"),
        remark("c")
    );
    let client = open(text);
    assert_eq!(columns(&decisions(&client), &["name", "line"]), "a 2, c 15");
    assert_eq!(warnings(&client), "1 unknown-line, 2 damaged, 1 cut-short");
    assert!(refusal("--- !Missed\nPass: p\n...").starts_with("line 1: this remark has no `Name`"));
    assert!(frames(&Client::read(&b""[..], Format::find("llvm")).unwrap()).is_empty());
}

#[test]
fn remarks_opened_with_a_time_trace_become_empty_frames_of_their_pass_and_function() {
    let [remarks, times] = ["before.opt.yaml.gz", "before.time-trace.json.gz"]
        .map(|it| fixtures().join("llvm").join(it));
    let both = open_together(&[remarks.clone(), times.clone()]).unwrap();
    let (all, alone) = (frames(&both), open_together(std::slice::from_ref(&remarks)).unwrap());
    assert_eq!(both.info().summary.decisions, alone.info().summary.decisions);
    assert_eq!(decisions(&both).len(), decisions(&alone).len());

    let vectorized = all.iter().filter(|it| it["name"] == "Vectorized" || it["name"] == "Inlined");
    for remark in vectorized {
        let path = remark["path"].as_str().unwrap().rsplit_once('/').unwrap().0;
        let parent = all.iter().find(|it| it["path"] == path).unwrap();
        assert!(
            ["LoopVectorizePass", "InlinerPass"].contains(&parent["name"].as_str().unwrap()),
            "{path}"
        );
        assert_eq!(
            parent["args"]["detail"].as_str().unwrap().trim_matches(['(', ')']),
            remark["key"]["function"]
        );
        assert_eq!((&remark["start"], &remark["duration"]), (&parent["start"], &json!(0)));
    }
    let timed: Vec<_> = all.into_iter().filter(|it| it["outcome"].is_null()).collect();
    assert_eq!(timed, frames(&open_together(&[times]).unwrap()));

    let other = fixtures().join("reported/begin-end-ties.json");
    assert!(open_together(&[remarks, other]).err().unwrap().contains("not of one compile"));
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn corpus_remarks_have_the_expected_counts() {
    let (llvm, vize) = (corpus("llvm"), corpus("vize"));
    for folder in ["clang14", "clang19"].map(|it| llvm.join(it)) {
        for (name, tags) in read_json(&folder.join("counts.expected.json")).as_object().unwrap() {
            let (remarks, times) = (
                folder.join(format!("{name}.opt.yaml")),
                folder.join(format!("{name}.time-trace.json")),
            );
            let sum =
                |names: [&str; 2]| names.iter().filter_map(|&it| tags[it].as_u64()).sum::<u64>();
            let [passed, missed, analyses] =
                [["Passed", ""], ["Missed", "Failure"], ["Analysis", "AnalysisFPCommute"]].map(sum);
            // The answers count tags, and LLVM tags its advice as passed.
            let advice = fs::read_to_string(&remarks).unwrap().matches("DontUnroll").count() as u64;
            let expected = [passed - advice, missed, analyses + advice];
            for files in
                [vec![remarks.clone()], vec![times, remarks]].iter().filter(|it| it[0].exists())
            {
                let client = open_together(files).unwrap();
                let made = client.info().summary.decisions;
                assert_eq!([made.applied, made.declined, made.analysis], expected, "{files:?}");
                let listed = frames_with(&client, |query| query.filters.statistics = true);
                assert_eq!(
                    listed.iter().filter_map(|it| it["times"].as_u64()).sum::<u64>(),
                    made.total()
                );
            }
        }
    }
    for path in files_in(&vize, ".folio") {
        let text = fs::read_to_string(&path).unwrap();
        let entries = text.split("explained]").next().unwrap();
        let made = open(&text).info().summary.decisions;
        let stated = [" applied ", " missed ", " analysis "]
            .map(|kind| entries.matches(kind).count() as u64);
        assert_eq!([made.applied, made.declined, made.analysis], stated, "{path:?}");
    }
}
