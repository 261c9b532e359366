//! What the page asks about GPU traces. The command line's tests check the figures.

use flamewalk_protocol::*;

use crate::support::*;

fn ranks() -> Client {
    open_together(&[1, 0].map(|it| fixtures().join(format!("kineto/rank-{it}.json")))).unwrap()
}

fn track(client: &Client, name: &str) -> u32 {
    client.layout().tracks.iter().position(|it| it.name == name).unwrap() as u32
}

fn step(number: u8) -> Part {
    let name = format!("ProfilerStep#{number}");
    Part::Frame(FrameAddress { track: "9:9".into(), path: name.clone(), name })
}

#[test]
fn a_kernel_names_its_operator_shapes_and_delay_without_flow_events() {
    let mut client = fixture("kineto/rank-0.json");
    let target = SelectTarget::Frame { track: "0:7".into(), path: "relu".into() };
    let details = select(&mut client, target).unwrap();
    let Some(GpuDetails::Work { operator, shapes, launch_delay, step }) = details.gpu else {
        panic!()
    };
    assert_eq!(
        (&*operator.name, shapes.as_deref(), launch_delay, &*step.unwrap().name),
        ("aten::mm", Some("[[4, 4]]"), Some(20_000), "ProfilerStep#2")
    );
    assert_eq!(details.flows[0].name, "cudaGraphLaunch");
}

#[test]
fn a_graph_weighed_by_gpu_time_is_as_wide_as_all_the_work() {
    let mut client = fixture("kineto/rank-0.json");
    for kind in [GraphKind::GpuTopDown, GraphKind::GpuBottomUp] {
        let result = run_job(&mut client, Scope::default(), JobRequest::Graph(kind));
        assert!(matches!(result, JobResult::Graph(size) if size.width == 98_000));
    }
}

#[test]
fn a_click_between_kernels_selects_the_gap() {
    let mut client = fixture("kineto/rank-0.json");
    let target = SelectTarget::Within { track: track(&client, "GPU 0"), span: (130_000, 131_000) };
    let Some(GpuDetails::Gap(gap)) = select(&mut client, target).unwrap().gpu else { panic!() };
    assert_eq!((gap.offset, gap.length, gap.cause), (120_000, 40_000, GapCause::Host));
}

#[test]
fn the_peak_of_memory_leads_past_the_allocator_to_its_caller() {
    let mut client = fixture("kineto/rank-0.json");
    let track = track(&client, "GPU 0 memory, allocated");
    let details = select(&mut client, SelectTarget::Within { track, span: (0, i64::MAX) }).unwrap();
    assert_eq!(details.path.as_deref(), Some("ProfilerStep#2/aten::mm"));
}

#[test]
fn tracks_are_labelled_and_placed_by_rank() {
    let Layout { mut tracks, groups, .. } = ranks().layout();
    tracks.sort_by_key(|it| it.place);
    assert!(tracks.is_sorted_by_key(|it| it.rank));
    assert!(groups[tracks[0].group as usize].starts_with("Rank 0 · "), "{groups:?}");
}

#[test]
fn two_steps_compare_with_the_work_that_each_launched() {
    let pair = Client::new(
        fixture("kineto/rank-0.json").database().compare_parts(&[1, 2].map(step)).unwrap(),
    );
    let mut work = frames(&pair);
    work.retain(|it| it["args"]["stream"] == 7);
    assert_eq!(
        columns(&work, &["track", "name"]),
        "before#0:7 gemm, before#0:7 Memcpy HtoD, after#0:7 gemm, after#0:7 relu"
    );
}

#[test]
fn two_ranks_compare_and_one_that_is_not_there_is_named() {
    let compared = |numbers: [i64; 2]| ranks().database().compare_parts(&numbers.map(Part::Rank));
    let mut calls = frames(&Client::new(compared([0, 1]).unwrap()));
    calls.retain(|it| it["name"] == "ncclKernel_AllReduce");
    assert_eq!(columns(&calls, &["duration"]), "40000, 20000");
    assert!(compared([0, 5]).err().unwrap().to_string().contains("Rank 5"));
}
