//! `flamewalk gpu`, and GPU time in `top`.

use flamewalk_tracegen::gpu::Job;
use serde_json::{Value, json};

use crate::{columns, corpus, json_lines, read_json, run};

const RANKS: [&str; 2] = ["kineto/rank-0.json", "kineto/rank-1.json"];
const FIGURES: [&str; 7] = ["events", "span", "idle", "compute", "comm", "overlap", "exposed_comm"];

fn gpu(args: &[&str]) -> Value {
    json_lines(&[&["gpu", "--json"], args].concat()).remove(0)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[test]
fn figures_are_unions_and_a_step_has_the_work_that_it_launched() {
    let device = &gpu(&[RANKS[0]])["devices"][0];
    assert_eq!(columns([device], &["file", "rank", "device"]), "kineto/rank-0.json 0 0");
    assert_eq!(columns([device], &FIGURES), "6 165000 77000 48000 40000 10000 30000");
    assert_eq!(
        columns(list(&device["steps"]), &["name", "cpu_length", "events", "span", "idle"]),
        "ProfilerStep#1 100000 3 100000 30000, ProfilerStep#2 100000 2 15000 2000"
    );
    assert_eq!(
        columns(list(&device["operators"]), &["operator", "count", "total"]),
        "aten::mm 3 43000, all_reduce 1 40000, (no operator) 1 10000, (no launch) 1 5000"
    );
}

#[test]
fn a_gap_has_its_cause_and_what_the_cpu_did() {
    let device = &gpu(&[RANKS[0], "--gaps", "3"])["devices"][0];
    assert_eq!(
        columns(
            list(&device["gaps"]),
            &["start", "length", "cause", "next_kernel", "next_operator"]
        ),
        "120000 40000 host gemm aten::mm, 80000 30000 host Memcpy HtoD (no operator), 175000 5000 launch orphan (no launch)"
    );
    assert_eq!(device["gaps"][0]["meanwhile"], json!(["load batch"]));
    assert_eq!(device["idle_by_cause"], json!({"host": 70000, "stream": 0, "launch": 7000}));
}

#[test]
fn a_range_clips_the_work() {
    let device = &gpu(&[RANKS[0], "--from", "45us", "--to", "115us"])["devices"][0];
    assert_eq!(columns([device], &FIGURES), "3 70000 30000 5000 35000 5000 30000");
}

#[test]
fn ranks_come_in_their_own_order_and_a_collective_names_the_last() {
    let report = gpu(&[RANKS[1], RANKS[0]]);
    assert_eq!(columns(list(&report["devices"]), &["rank"]), "0, 1");
    assert_eq!(
        columns(list(&report["collectives"]), &["name", "step", "last_rank", "wait"]),
        "ncclKernel_AllReduce ProfilerStep#1 1 20000"
    );
}

#[test]
fn the_straggler_of_a_generated_job_is_found() {
    let (folder, job) = (tempfile::tempdir().unwrap(), Job { ranks: 12, events: 1000 });
    job.write_folder(folder.path()).unwrap();
    let (report, (rank, step)) = (gpu(&[folder.path().to_str().unwrap()]), job.straggler());
    let longest = list(&report["collectives"]).iter().max_by_key(|it| it["wait"].as_i64());
    assert_eq!(
        columns(longest, &["last_rank", "step", "ranks"]),
        format!("{rank} ProfilerStep#{step} 12")
    );
}

#[test]
fn top_has_gpu_time_by_shape_rank_and_step() {
    let top = |field| {
        let args = ["top", "--json", "--only", "aten::mm", "--sort", "gpu", "--group-by", field];
        columns(&json_lines(&[&args[..], &RANKS].concat()), &["group", "gpu"])
    };
    assert_eq!(
        top("args.Input Dims"),
        r#"{"args.Input Dims":[[2,2]]} 60000, {"args.Input Dims":[[4,4]]} 26000"#
    );
    assert_eq!(top("rank"), r#"{"rank":0} 43000, {"rank":1} 43000"#);
    assert_eq!(top("step"), r#"{"step":"ProfilerStep#1"} 60000, {"step":"ProfilerStep#2"} 26000"#);
}

#[test]
fn a_kernel_belongs_to_the_step_that_launched_it() {
    let found = json_lines(&[
        "frames",
        "--json",
        RANKS[0],
        "--search",
        "step=ProfilerStep#1 category:gpu_memcpy",
    ]);
    assert_eq!(columns(&found, &["name", "start"]), "Memcpy HtoD 110000");
}

#[test]
fn the_streams_of_jax_count_and_the_tracks_that_repeat_them_do_not() {
    let name = |kind, pid, tid, name| json!({"ph": "M", "name": kind, "pid": pid, "tid": tid, "args": {"name": name}});
    let frame = |name, pid, tid, ts, dur, args| json!({"ph": "X", "name": name, "pid": pid, "tid": tid, "ts": ts, "dur": dur, "args": args});
    let trace = json!([
        name("process_name", 1, 0, "/device:GPU:3"),
        name("thread_name", 1, 13, "Stream #13(Compute)"),
        name("thread_name", 1, 99, "XLA Ops"),
        name("process_name", 701, 0, "/host:CPU"),
        frame("train", 701, 1, 0, 50, json!({"step_num": "4"})),
        frame("cuLaunchKernel", 701, 1, 5, 2, json!({"correlation_id": "8"})),
        frame("fusion_1", 1, 13, 60, 10, json!({"correlation_id": "8", "hlo_op": "fusion.1"})),
        frame("fusion.1", 1, 99, 60, 12, json!({})),
    ]);
    let (_, out, errors) = run(&["gpu", "--json", "-"], trace.to_string().as_bytes());
    let device = &serde_json::from_str::<Value>(&out).expect(&errors)["devices"][0];
    assert_eq!(columns([device], &["device", "events", "compute"]), "3 1 10000");
    assert_eq!(columns(list(&device["steps"]), &["name", "compute"]), "train 4 10000");
    assert_eq!(device["operators"][0]["operator"], "fusion.1");
}

#[test]
fn the_kernels_of_a_query_engine_are_no_gpu_work() {
    let (code, _, errors) = run(&["gpu", "../../web/static/examples/query.json"], b"");
    assert!(code == 2 && errors.contains("there is no GPU work"), "{code} {errors}");
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn real_traces_have_the_expected_figures() {
    let all = read_json(&corpus("public/kineto/expected.json"));
    for (name, expected) in all.as_object().unwrap() {
        let path = corpus(&format!("public/kineto/{name}"));
        let device = &gpu(&[&path])["devices"][0];
        assert_eq!(device["rank"], expected["rank"], "{name}");
        assert_eq!(
            columns([device], &FIGURES),
            columns([&expected["breakdown"]], &FIGURES),
            "{name}"
        );
        let of_steps = [&["name", "cpu_length"][..], &FIGURES].concat();
        for (own, theirs, fields) in [
            ("steps", "steps", &of_steps[..]),
            ("operators", "gpu_time_by_operator", &["operator", "count", "total"]),
            ("gaps", "longest_gaps", &["start", "length", "next_operator"]),
        ] {
            let theirs = list(&expected[theirs]);
            let own = list(&device[own]).iter().take(theirs.len());
            // The corpus gives no figures for a step that launched nothing.
            assert_eq!(
                columns(own, fields),
                columns(theirs, fields).replace(" null", " 0"),
                "{name}"
            );
        }
        for (own, theirs) in list(&device["gaps"]).iter().zip(list(&expected["longest_gaps"])) {
            assert_eq!(
                own["cause"] == "host",
                theirs["launched_after_gap_began"] == true,
                "{name}"
            );
        }
        let rows = json_lines(&[
            "top",
            "--json",
            &path,
            "--group-by",
            "name",
            "--group-by",
            "args.Input Dims",
        ]);
        for entry in list(&expected["gpu_time_by_operator_and_shape"]) {
            let dims: Value =
                serde_json::from_str(entry["input_dims"].as_str().unwrap_or("null")).unwrap();
            let group = json!({"name": entry["operator"], "args.Input Dims": dims});
            let own = rows.iter().filter(|it| it["group"] == group);
            assert_eq!(columns(own, &["gpu"]), entry["total"].to_string(), "{name} {entry}");
        }
    }
}
