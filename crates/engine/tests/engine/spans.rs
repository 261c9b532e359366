//! Distributed traces: OTLP in each of its spellings, and Jaeger's JSON.

use serde_json::{Value, json};

use crate::support::*;

const EPOCH: u64 = 1_700_000_000_000_000_000;

fn sketch(file: &Value) -> String {
    columns(&frames(&open(file.to_string())), &["track", "path", "offset", "duration", "self"])
}

/// A request as OTLP's specification spells it.
fn request() -> Value {
    let span = |name: &str, id: &str, parent: &str, start: u64, end: u64| {
        json!({
            "traceId": "5b8efff798038103d269b633813fc60c", "spanId": id, "parentSpanId": parent,
            "name": name, "kind": 2,
            "startTimeUnixNano": (EPOCH + start).to_string(), "endTimeUnixNano": (EPOCH + end).to_string(),
        })
    };
    let mut child = span("grind", "fbefbeffffff0001", "eee19b7ec3c1b174", 2001, 7003);
    child["attributes"] = json!([
        {"key": "sacks", "value": {"intValue": "3"}},
        {"key": "sizes", "value": {"arrayValue": {"values": [{"doubleValue": 0.5}]}}},
    ]);
    child["events"] = json!([{"name": "jam", "timeUnixNano": (EPOCH + 3000).to_string()}]);
    json!({"resourceSpans": [{
        "resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "mill"}}]},
        "scopeSpans": [{"scope": {"name": "wheel"}, "spans": [child, span("main", "eee19b7ec3c1b174", "", 0, 10_000)]}],
    }]})
}

fn respelled(changes: &[(&str, &str)]) -> String {
    changes.iter().fold(request().to_string(), |text, (from, to)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    })
}

#[test]
fn otlp_reads_the_same_in_every_spelling() {
    assert_eq!(
        sketch(&request()),
        "0/async:mill main 0 10000 4998, 0/async:mill main/grind 2001 5002 5002"
    );
    let child = &frames(&open(request().to_string()))[1];
    assert_eq!(
        (&child["category"], &child["args"]["sacks"], &child["args"]["sizes"]),
        (&json!("wheel"), &json!(3), &json!([0.5]))
    );
    let snake_case = request().to_string().replace("service.name", "#").chars().fold(
        String::new(),
        |text, it| match it {
            'A'..='Z' => format!("{text}_{}", it.to_ascii_lowercase()),
            '#' => text + "service.name",
            _ => format!("{text}{it}"),
        },
    );
    let base64 = [
        ("5b8efff798038103d269b633813fc60c", "W47/95gDgQPSabYzgT/GDA=="),
        ("eee19b7ec3c1b174", "7uGbfsPBsXQ="),
    ];
    let nulls = r#""kind":null,"status":null,"links":null,"traceState":null"#;
    for (spelling, text) in [
        ("snake_case", snake_case),
        ("base64", respelled(&base64)),
        ("base64 for URLs", respelled(&[("fbefbeffffff0001", "----____AAE")])),
        (
            "upper-case hex",
            respelled(&[(r#"spanId":"eee19b7ec3c1b174"#, r#"spanId":"EEE19B7EC3C1B174"#)]),
        ),
        (
            "enums as words",
            respelled(&[(
                r#""kind":2"#,
                r#""kind":"SPAN_KIND_SERVER","status":{"code":"STATUS_CODE_UNSET","message":""}"#,
            )]),
        ),
        (
            "numbers",
            respelled(&[
                (r#""1700000000000002001""#, "1700000000000002001"),
                (r#""3""#, "3"),
                ("0.5", r#""0.5""#),
            ]),
        ),
        ("exponents", respelled(&[(r#""1700000000000007003""#, "1.700000000000007003e+18")])),
        (
            "halves",
            respelled(&[(r#""1700000000000000000""#, r#"{"low":908722176,"high":395812094}"#)]),
        ),
        (
            "nulls",
            respelled(&[
                (r#""kind":2"#, nulls),
                (
                    r#""parentSpanId":"""#,
                    r#""parentSpanId":null,"attributes":null,"events":[null]"#,
                ),
                (r#"{"intValue""#, r#"{"stringValue":null,"intValue""#),
            ]),
        ),
        (
            "Grafana",
            respelled(&[
                ("resourceSpans", "batches"),
                ("scopeSpans", "instrumentationLibrarySpans"),
                (r#""scope""#, r#""instrumentationLibrary""#),
            ]),
        ),
        ("Tempo's v2 API", json!({"trace": request(), "metrics": {}}).to_string()),
        ("Jaeger's v3 API", json!({"result": request()}).to_string()),
        ("a list of requests", json!([request(), {"resourceSpans": null}]).to_string()),
    ] {
        assert_eq!(
            everything(text.as_bytes()),
            everything(request().to_string().as_bytes()),
            "{spelling}"
        );
    }
}

#[test]
fn a_span_that_only_rounding_pushes_out_of_its_parent_stays_in_it() {
    let span = |id: u32, start: u64, end: u64| {
        let parent = if id == 1 { "" } else { "1" };
        json!({"name": format!("s{id}"), "spanId": id.to_string(), "parentSpanId": parent, "startTimeUnixNano": EPOCH + start, "endTimeUnixNano": EPOCH + end})
    };
    let paths = |spans: [Value; 3]| {
        let file = json!({"batches": [{"scopeSpans": [{"spans": spans}]}]});
        columns(&frames(&open(file.to_string())), &["path", "duration"])
    };
    assert_eq!(
        paths([span(1, 0, 9000), span(2, 0, 4256), span(3, 4000, 9256)]),
        "s1 9000, s1/s2 4256, s1/s3 4744"
    );
    assert_eq!(
        paths([span(1, 0, 9000), span(2, 0, 6000), span(3, 4000, 9000)]),
        "s1 9000, s1/s2 6000, s3 5000"
    );
}

#[test]
fn spans_that_are_each_other_s_parents_are_all_kept() {
    let text = respelled(&[(r#""parentSpanId":"""#, r#""parentSpanId":"fbefbeffffff0001""#)]);
    assert_eq!(columns(&frames(&open(text)), &["path", "duration"]), "main 10000, grind 5002");
}

#[test]
fn jaeger_s_spans_nest_by_their_references() {
    let client = fixture("spans/jaeger-checkout.json");
    let (frames, summary) = (frames(&client), client.info().summary);
    assert_eq!(
        columns(&frames, &["track", "path", "offset", "duration", "self"]),
        "0/async:stock SELECT 5000000 4000000 4000000, 0/async:shop checkout 0 10000000 1000000, \
         0/async:shop checkout/price 1000000 3000000 3000000, 0/async:shop checkout/reserve 4000000 6000000 6000000"
    );
    assert_eq!((summary.flows, summary.instants, &*warnings(&client)), (1, 1, ""));
    assert_eq!(frames[1]["category"], "http");
    assert_eq!(frames[0]["args"]["rows"], 9_007_199_254_740_993_i64);
    assert_eq!(frames[0]["args"]["parent_span_id"], "00000000000000a3");
    assert_eq!(frames[0]["args"]["links"][0]["spanId"], "00000000000000a2");
}

#[test]
fn jaeger_s_trace_may_stand_alone_or_in_a_list() {
    let reply = read_json(&fixtures().join("spans/jaeger-checkout.json"));
    assert_eq!(sketch(&reply["data"]), sketch(&reply));
    assert_eq!(sketch(&reply["data"][0]), sketch(&reply));
}

#[test]
fn jaeger_s_error_is_quoted() {
    let reply = r#"{"data":null,"errors":[{"code":404,"msg":"trace not found"}]}"#;
    let jaeger = flamewalk_engine::FORMATS.iter().copied().find(|it| it.id == "jaeger");
    let error = flamewalk_engine::read(reply.as_bytes(), jaeger).err().unwrap().to_string();
    assert!(error.contains("\"trace not found\""), "{error}");
}
