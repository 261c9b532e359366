//! What each kind of Trace Event means. Events are written with `'` for `"`.

use flamewalk_protocol::Role;
use serde_json::json;

use crate::support::*;

fn events(list: &str) -> Client {
    let text = format!("[{}]", list.replace('\'', "\""));
    assert_chunks_do_not_matter(text.as_bytes(), list);
    open(text)
}

fn tracks(client: &Client) -> Vec<String> {
    let layout = client.layout();
    let tracks = layout.tracks.iter();
    tracks
        .map(|track| {
            format!("{} | {} | {}", track.id, layout.groups[track.group as usize], track.name)
        })
        .collect()
}

#[test]
fn what_is_skipped_or_repaired_is_counted() {
    const GOOD: &str = "{'ph':'X','name':'a','ts':1,'dur':9}";
    for (other, names, expected) in [
        ("{}", "a", ""),
        ("{'ph':'X','name':'b','ts':'-2.5','dur':'1','.file':[{}]},", "b, a", ""),
        (
            "{'ph':'X','name':'b','ts':2},{'ph':'X','name':'c','ts':3,'dur':-1}",
            "a, b, c",
            "2 bad-duration",
        ),
        ("{'ph':'X','name':'b','dur':1},{'ph':'i','ts':'soon'}", "a", "2 bad-time"),
        ("{'ph':'v','ts':2},{'name':'b'}", "a", "2 unknown-phase"),
        (r"{'ph':'X','name':'C:\dir \udce9','ts':2,'dur':1}", "a, C:\\dir \u{fffd}", "1 bad-text"),
        (r"{'ph':'X','name':'\ud83d\udd25 索','ts':2,'dur':1}", "a, 🔥 索", ""),
        (
            "{'ph':'C','name':'n','ts':2,'args':{'x':NaN,'y':'many','z':'3'}}",
            "a",
            "1 non-finite, 1 bad-counter",
        ),
        ("{'ph':'P','name':'ProfileChunk','ts':2,'args':{'data':1}}", "a", "1 bad-sample"),
        ("{'ph':'s','id':1,'ts':2}", "a", "1 dangling-flow"),
        ("INFO starting {pool}\n{'ph':'X','name':'b','ts':2,'dur':1}", "a, b", "1 damaged"),
        (
            "{'ph':'X','args':{'n':1},'name':'lo\n{'ph':'X','name':'b','ts':2,'dur':1}",
            "a, b",
            "1 damaged",
        ),
        ("],[{'ph':'X','name':'b','ts':2,'dur':1}", "a, b", ""),
        ("]\n{'ph':'X','name':'b','ts':2,'dur':1}\n{'note':1}[", "a, b", "1 unknown-phase"),
        (
            "{'ph':'X','args':{'shape':[\n{'ph':'X','name':'b','ts':2,'dur':1},{'ph':'X','name':'c','ts':2,'dur':1}",
            "a, b, c",
            "1 damaged",
        ),
        ("{'name':oops,'args':{'ph':'X','name':'inner','ts':2,'dur':1}}", "a", "1 damaged"),
        ("]\n[{'ph':'X','name':'b','ts':2,'dur':1}", "a, b", ""),
    ] {
        let client = events(&format!("{GOOD},\n{other}"));
        assert_eq!(
            (&*columns(&frames(&client), &["name"]), &*warnings(&client)),
            (names, expected),
            "{other}"
        );
    }
}

#[test]
fn events_with_no_list_around_them_open() {
    let text = "{\"ph\":\"B\",\"name\":\"a\",\"ts\":1}\n{\"ph\":\"E\",\"ts\":3}\n";
    assert_chunks_do_not_matter(text.as_bytes(), text);
    assert_eq!(
        (&*columns(&frames(&open(text)), &["name", "duration"]), &*warnings(&open(text))),
        ("a 2000", "")
    );
}

#[test]
fn a_warning_gives_its_first_position() {
    let client = events(
        "{'ph':'M'},\n{'ph':'X','ts':1},\n{'ph':'X','ts':2},{'ph':'B','name':'open','ts':3}",
    );
    let places: Vec<_> = client
        .warnings()
        .into_iter()
        .map(|warning| format!("{} {}", warning.title, warning.first))
        .collect();
    assert_eq!(
        places,
        [
            "2 frames have no usable duration first at line 2, byte 13",
            "1 frame never ended at event 4, “open”"
        ]
    );
}

#[test]
fn other_members_are_passed_over_and_those_with_data_reported() {
    let event = r#""traceEvents": [{"ph": "X", "ts": 1, "dur": 1}]"#;
    for (text, expected) in [
        (format!(r#"{{"samples": [], "systemTraceEvents": "", "note": "\\", {event}}}"#), ""),
        (
            format!(r#"{{{event}, "samples": [{{}}], "systemTraceEvents": "cpu \"]"}}"#),
            "1 system-trace, 1 bad-sample",
        ),
        (format!(r#"{{{event}, "metadata": {{"cut"#), "1 cut-short"),
        (format!("{{{event}"), "1 cut-short"),
    ] {
        assert_chunks_do_not_matter(text.as_bytes(), &text);
        assert_eq!(warnings(&open(&text)), expected, "{text}");
    }
}

#[test]
fn an_event_larger_than_many_chunks_is_read_whole() {
    let image = "A".repeat(3 << 20);
    let client =
        open(json!([{"ph": "X", "ts": 1, "dur": 1, "args": {"image": image}}]).to_string());
    assert!(frames(&client)[0]["args"]["image"] == image);
}

#[test]
fn tracks_take_their_ids_from_the_file_and_their_names_and_order_from_metadata() {
    let client = events(
        "{'ph':'X','ts':5,'dur':1,'pid':7.0,'tid':10}, {'ph':'X','ts':5,'dur':1,'pid':'7','tid':9},
         {'ph':'X','ts':5,'dur':1,'pid':7,'tid':11}, {'ph':'X','ts':5.5,'dur':1,'pid':7,'tid':11},
         {'ph':'X','ts':5,'dur':1,'pid':'a:b','tid':''}, {'ph':'i','ts':6,'s':'g'}, {'ph':'i','ts':6,'s':'p','pid':7},
         {'ph':'C','ts':6,'pid':7,'name':'heap','args':{'used':1,'value':2}}, {'ph':'n','ts':6,'pid':7,'cat':'io'},
         {'ph':'M','name':'thread_name','pid':7,'tid':9,'ts':0,'args':{'name':'first'}},
         {'ph':'M','name':'thread_name','pid':7,'tid':9,'args':{'name':'last'}},
         {'ph':'M','name':'thread_name','pid':8,'tid':1,'args':{'name':'idle'}},
         {'ph':'M','name':'thread_sort_index','pid':7,'tid':11,'args':{'sort_index':-1}},
         {'ph':'M','name':'process_sort_index','pid':7,'args':{'sort_index':3}},
         {'ph':'M','name':'process_labels','pid':7,'args':{'labels':'CPU'}},
         {'ph':'M','name':'process_name','pid':7,'args':{'name':'db'}}",
    );
    let expected = [
        r"a\:b: | a:b | Thread",
        "7:11 | db 7 · CPU | Thread 11",
        "7:11/overflow | db 7 · CPU | Thread 11",
        "7:9 | db 7 · CPU | last",
        "7:10 | db 7 · CPU | Thread 10",
        "7/async:io | db 7 · CPU | io",
        "7/counter:heap::used | db 7 · CPU | heap · used",
        "7/counter:heap::value | db 7 · CPU | heap",
        "7/instants | db 7 · CPU | Process instants",
        "instants |  | Global instants",
    ];
    assert_eq!(tracks(&client), expected);
    assert_eq!(client.layout().tracks[2].role, Role::Overflow);
    assert_eq!((client.info().summary.start, client.info().summary.end), (5000, 6500));
}

#[test]
fn async_spans_pair_by_category_scope_and_id() {
    let client = events(
        "{'ph':'b','cat':'io','id':'0xffffffffffffffff','name':'get','ts':0,'pid':1},
         {'ph':'b','cat':'io','id':'0xfffffffffffffffe','name':'get','ts':1,'pid':1},
         {'ph':'b','cat':'io','id':'0xffffffffffffffff','name':'dns','ts':2,'pid':1},
         {'ph':'b','cat':'io','id':'0xffffffffffffffff','name':'get','ts':3,'pid':1,'scope':'other'},
         {'ph':'e','cat':'io','id2':{'global':'0xffffffffffffffff'},'name':'dns','ts':4,'pid':2},
         {'ph':'e','cat':'io','id':'0xffffffffffffffff','name':'get','ts':5,'pid':1},
         {'ph':'e','cat':'io','id':'0xfffffffffffffffe','name':'get','ts':6,'pid':1},
         {'ph':'e','cat':'io','id':'0xffffffffffffffff','name':'get','ts':7,'pid':1,'scope':'other'},
         {'ph':'S','cat':'old','id':1,'name':'a','ts':0}, {'ph':'S','cat':'old','id':1,'name':'b','ts':1},
         {'ph':'T','cat':'old','id':1,'name':'a','ts':2},
         {'ph':'F','cat':'old','id':1,'name':'b','ts':3}, {'ph':'F','cat':'old','id':1,'name':'a','ts':4}",
    );
    let expected = "0/async:old a 4000, 0/async:old b 2000, 1/async:io get 5000, 1/async:io get/dns 2000, \
        1/async:io get[1] 5000, 1/async:io get[2] 4000";
    assert_eq!(columns(&frames(&client), &["track", "path", "duration"]), expected);
    assert_eq!(
        (client.info().summary.instants, client.layout().tracks[0].marks, &*warnings(&client)),
        (0, 1, "")
    );
}

#[test]
fn decisions_come_from_arguments_on_either_end_and_on_instants() {
    let client = events(
        "{'ph':'B','name':'pass','cat':'db,optimize','ts':0},
         {'ph':'X','name':'loop','ts':1,'dur':8,'args':{'bookkeeping':true}},
         {'ph':'B','name':'Fuse','cat':'rule','ts':2,'args':{'rows':1,'id':18446744073709551615}},
         {'ph':'E','ts':3,'args':{'rows':2,'outcome':'declined','reason':'too wide'}},
         {'ph':'i','name':'Fold','cat':'rule','ts':4,'args':{'outcome':'applied'}},
         {'ph':'X','name':'http','ts':5,'dur':1,'args':{'outcome':'ok','reason':'x','a':{'outcome':'applied'}}},
         {'ph':'E','ts':10,'args':{'changed':true}},
         {'ph':'B','name':'idle','cat':'optimize','ts':10}, {'ph':'X','name':'inner','ts':11,'dur':1},
         {'ph':'E','ts':13,'args':{'changed':false}}",
    );
    let all = frames(&client);
    let expected = "Fuse rule declined too wide, Fold rule applied null, http other null null";
    assert_eq!(columns(&all[2..5], &["name", "kind", "outcome", "reason"]), expected);
    assert_eq!(
        all[2]["args"],
        json!({"rows": 2, "id": u64::MAX, "outcome": "declined", "reason": "too wide"})
    );

    let executed = frames_with(&client, |query| query.filters.executed_only = true);
    let expected = "pass 0 9000, pass/loop/Fold 1 0, pass/loop/http 1 1000";
    assert_eq!(columns(&executed, &["path", "depth", "self"]), expected);
}

#[test]
fn flows_bind_to_frames_and_instants() {
    let text = "[{'ph':'X','name':'send','ts':0,'dur':10,'tid':1}, {'ph':'X','name':'inner','ts':1,'dur':2,'tid':1},
         {'ph':'i','name':'post','ts':5,'tid':1}, {'ph':'X','name':'wait','ts':0,'dur':21,'tid':2},
         {'ph':'X','name':'run','ts':30,'dur':5,'tid':2},
         {'ph':'s','id':0,'ts':2,'tid':1}, {'ph':'t','id':0,'ts':8,'tid':1}, {'ph':'f','id':0,'ts':20,'tid':2},
         {'ph':'f','id':1,'ts':5,'tid':2,'bp':'e'}, {'ph':'s','id':1,'ts':5,'tid':1},
         {'ph':'s','id':0,'ts':20,'tid':2}, {'ph':'f','id':0,'ts':40,'tid':1},
         {'ph':'X','name':'out','ts':40,'dur':2,'tid':1,'bind_id':'0x1','flow_out':true},
         {'ph':'X','name':'child','ts':40,'dur':1,'tid':1},
         {'ph':'X','name':'in1','ts':50,'dur':1,'tid':2,'bind_id':'0x1','flow_in':true},
         {'ph':'B','name':'in2','ts':60,'tid':2,'bind_id':'0x1','flow_in':true}, {'ph':'E','ts':61,'tid':2}]";
    let (trace, _) = flamewalk_formats::read(text.replace('\'', "\"").as_bytes(), None).unwrap();
    let name = |handle: flamewalk_core::FrameRef| {
        trace
            .labels()
            .name(trace.tracks()[handle.track as usize].layer(handle.layer)[handle.frame].label())
    };
    let arrows: Vec<_> =
        trace.flows().iter().map(|flow| (name(flow.from), name(flow.to))).collect();
    assert_eq!(
        arrows,
        [
            ("inner", "send"),
            ("send", "run"),
            ("wait", "out"),
            ("post", "wait"),
            ("out", "in1"),
            ("out", "in2")
        ]
    );
    assert_eq!(trace.sources()[0].warnings, []);
}

#[test]
fn the_totals_that_clang_adds_are_no_frames() {
    let client = open(
        r#"[{"ph":"X","name":"Frontend","ts":3,"dur":9,"tid":1}, {"ph":"X","name":"Total cost","ts":0,"dur":1,"tid":1},
            {"ph":"X","name":"Total Frontend","ts":0,"dur":9,"tid":2,"args":{"count":1,"avg ms":0}}]"#,
    );
    assert_eq!(
        (&*columns(&frames(&client), &["name"]), &*warnings(&client)),
        ("Total cost, Frontend", "1 clang-total")
    );
}
