//! MegEngine's timelines, and scope paths in any trace.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn operators_have_the_scopes_that_megengine_gave_their_tensors() {
    let mut client = fixture("megengine/scope-paths.chrome_timeline.json.gz");
    assert_eq!(client.info().summary.format, "megengine");
    let frames = frames(&client);
    let of = |name: &str| frames.iter().filter(move |it| it["name"] == name).collect::<Vec<_>>();
    let scopes: Vec<_> =
        of("NEGATE").iter().map(|it| format!("{}:0", it["scope"].as_str().unwrap())).collect();
    let tensors: Vec<_> =
        of("TensorWaitProp").iter().map(|it| it["args"]["name"].as_str().unwrap()).collect();
    assert_eq!((scopes.len(), &of("NEGATE")[0]["category"]), (11, &json!("OpDispatch")));
    assert_eq!(scopes, tensors);
    assert_eq!(of("Put")[0]["args"]["id"], 13);

    for (scope, matches) in
        [("a.NEGATE:0", 2), ("x.y.z[1].NEGATE:0", 1), ("a[1].b[1].c.NEGATE", 1), ("a[9].b", 0)]
    {
        assert_eq!(count_matches(&mut client, scope), matches, "{scope}");
    }
}

#[test]
fn any_trace_is_searched_by_path_and_by_scope() {
    let frame = |name, ts, dur| json!({"ph": "X", "name": name, "ts": ts, "dur": dur});
    let events = [
        frame("a", 0, 9),
        frame("b", 1, 1),
        frame("b", 3, 1),
        frame("c", 5, 1),
        frame("a", 10, 9),
        frame("b", 11, 1),
    ];
    let mut client = open(json!(events).to_string());
    for (text, matches) in
        [("a.b", 2), (" a[1].b ", 1), ("a[2].c:3", 1), ("a.c", 0), ("a/b[1]", 1), ("a[1]/b", 1)]
    {
        assert_eq!(count_matches(&mut client, text), matches, "{text}");
    }
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn every_tensor_name_in_the_corpus_finds_a_frame() {
    let corpus = corpus("megengine");
    for path in files_in(&corpus, ".gz") {
        let mut client = open(fs::read(&path).unwrap());
        let frames = frames(&client);
        assert!(!frames.iter().any(|it| it["name"] == "OpDispatch"));
        let tensors: BTreeSet<_> =
            frames.iter().filter_map(|it| it["args"]["name"].as_str()).collect();
        assert!(tensors.len() > 100);
        for tensor in tensors.into_iter().filter(|it| !it.is_empty()) {
            assert!(count_matches(&mut client, tensor) > 0, "{tensor}");
        }
    }
    let mut steps = open(fs::read(corpus.join("mlp-3-steps.chrome_timeline.json.gz")).unwrap());
    assert_eq!(count_matches(&mut steps, "step.data.Put:0"), 3);
}
