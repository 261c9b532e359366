//! What the page asks.

use std::fs;

use flamewalk_protocol::{
    Direction, FilterResult, Filters, FrameHandle, Query, Reply, Request, Rows, Scene,
    SceneRequest, SelectTarget,
};

use crate::support::*;

fn scene(client: &mut Client, start: i64, end: i64, rows: &[(u32, u32)]) -> Scene {
    let rows = rows.iter().map(|&(track, rows)| Rows { track, range: 0..rows }).collect();
    match client.answer(Query::Scene(SceneRequest {
        start,
        end,
        pixels: 1000,
        rows,
        ..Default::default()
    })) {
        Reply::Scene(scene) => scene,
        other => panic!("{other:?}"),
    }
}

fn filter(client: &mut Client, executed_only: bool, min_duration: i64) -> FilterResult {
    let filters = Filters { executed_only, min_duration, ..Filters::default() };
    match client.answer(Query::Filter { filters, spans: vec![(2, 8)] }) {
        Reply::Filtered(Ok(result)) => result,
        other => panic!("{other:?}"),
    }
}

fn fixture(file: &str) -> Client {
    open(fs::read(fixtures().join(file)).unwrap())
}

#[test]
fn a_scene_is_exact_at_a_nanosecond_of_an_epoch_time() {
    let scene = scene(&mut fixture("reported/epoch-nanoseconds.json"), 3_200, 3_210, &[(0, 2)]);
    let bars = scene
        .bars_in(0, 1)
        .iter()
        .map(|bar| (&*scene.texts[bar.name as usize], bar.start, bar.end));
    assert_eq!(bars.collect::<Vec<_>>(), [("answer", -5.6, 0.4), ("log", 0.9, 16.0)]);
    assert_eq!(scene.texts[scene.bars_in(0, 1)[0].caption as usize], "60 ns");
}

#[test]
fn marks_take_the_first_row_and_counters_give_levels() {
    let mut client = open(
        r#"[{"ph":"X","name":"run","ts":0,"dur":10}, {"ph":"i","name":"tick","ts":5},
            {"ph":"C","name":"n","ts":0,"args":{"value":3}}, {"ph":"C","name":"n","ts":5,"args":{"value":-1}}]"#,
    );
    let scene = scene(&mut client, 0, 10_000, &[(0, 99), (1, 1), (7, 1)]);
    assert_eq!(
        (scene.bars_in(0, 0)[0].start, scene.bars_in(0, 1)[0].end, scene.scene_rows.len()),
        (0.5, 1.0, 3)
    );
    assert_eq!(
        scene.levels_in(1).iter().map(|level| (level.start, level.last)).collect::<Vec<_>>(),
        [(0.0, 3.0), (0.5, -1.0)]
    );

    let mark =
        select(&mut client, SelectTarget::Handle(FrameHandle { track: 0, row: 0, index: 0 }))
            .unwrap();
    assert_eq!(
        (&*mark.hover_info.function.name, mark.hover_info.duration, mark.path.as_ref()),
        ("tick", None, None)
    );
    assert_eq!(
        select(&mut client, SelectTarget::Handle(FrameHandle { track: 0, row: 1, index: 1 })),
        None
    );
    let first_key =
        SelectTarget::Neighbour { direction: Direction::Next, start: Some(mark.hover_info.handle) };
    assert_eq!(select(&mut client, first_key).unwrap().hover_info.function.name, "run");
}

#[test]
fn a_selection_keeps_its_path_through_filters_that_show_it() {
    let mut client = fixture("vortex/odd-rule-labels.attempts.txt");

    let (declined, applied) =
        (FrameHandle { track: 0, row: 2, index: 0 }, FrameHandle { track: 0, row: 2, index: 6 });

    select(&mut client, SelectTarget::Handle(applied));
    let FilterResult { selected: Some(moved), spans, .. } = filter(&mut client, true, 0) else {
        panic!()
    };
    assert_eq!(moved.path.as_deref(), Some("optimize/loop/filter over primitive"));
    assert_eq!(
        (moved.hover_info.handle, moved.hover_info.start),
        (FrameHandle { track: 0, row: 1, index: 2 }, 3)
    );
    assert_eq!(spans, Some(vec![(1, 3)]), "the two applied rules that were on screen");
    assert_eq!(filter(&mut client, false, 0).selected.unwrap().hover_info.handle, applied);
    assert_eq!(filter(&mut client, false, 2).selected, None);
    assert_eq!(client.layout().tracks[0].rows, 2);
    select(&mut client, SelectTarget::Handle(declined));
    assert_eq!(filter(&mut client, true, 0).selected, None);
}

#[test]
fn arrows_move_through_the_tree_and_stop_at_its_edges() {
    let mut client = fixture("reported/begin-end-ties.json");
    let start = Some(FrameHandle { track: 0, row: 0, index: 0 });
    for (direction, path) in [
        (Direction::Next, "query"),
        (Direction::Parent, "query"),
        (Direction::FirstChild, "query/scan"),
        (Direction::FirstChild, "query/scan/decode"),
        (Direction::Next, "query/scan[1]/filter"),
        (Direction::Next, "query/scan[1]/filter"),
        (Direction::Parent, "query/scan[1]"),
        (Direction::Previous, "query/scan"),
    ] {
        let details = select(&mut client, SelectTarget::Neighbour { direction, start }).unwrap();
        assert_eq!(details.path.as_deref(), Some(path));
    }
}

#[test]
fn listing_narrows_and_never_changes_a_path() {
    let client = fixture("reported/begin-end-ties.json");
    let hidden = frames_with(&client, |query| query.filters.transforms = hiding("scan"));
    let expected = "query 0 5000, query/scan/decode 1 12000, query/scan[1]/filter 1 9000";
    assert_eq!(columns(&hidden, &["path", "depth", "self"]), expected);
    let late = frames_with(&client, |query| {
        (query.range, query.filters.min_duration) = (Some((12_001, i64::MAX)), 10_000)
    });
    assert_eq!(
        columns(&late, &["path", "scope", "offset"]),
        "query query 0, query/scan[1] query[1].scan 12000"
    );
    let overflow = frames(&fixture("reported/overlap-partial.json"));
    assert_eq!(
        columns(&overflow[3..], &["track", "origin", "name", "self"]),
        "1:1/overflow sync softmax null"
    );
}

#[test]
fn a_slow_filter_lets_scenes_pass_and_holds_other_requests() {
    let text = flamewalk_tracegen::Shape::by_name("siblings").unwrap().to_vec(400_000);
    let session = &mut open(text).session;
    let filters = Filters { transforms: hiding("scan"), ..Filters::default() };
    let rows = vec![Rows { track: 0, range: 0..2 }];
    let scene = Query::Scene(SceneRequest {
        end: 4_000_000_000,
        pixels: 100,
        rows,
        ..SceneRequest::default()
    });
    let rows_drawn = |reply| match reply {
        Some(Reply::Scene(scene)) => {
            (0..2).filter(|&row| !scene.bars_in(0, row).is_empty()).count()
        }
        other => panic!("{other:?}"),
    };
    assert!(session.handle(Request::Query(Query::Filter { filters, spans: Vec::new() })).is_none());
    assert!(session.handle(Request::Query(Query::Csv)).is_none());
    assert_eq!(rows_drawn(session.handle(Request::Query(scene.clone()))), 2);
    let replies = Vec::from_iter(std::iter::repeat_with(|| session.poll()).flatten().take(2));
    assert!(matches!(replies[..], [Reply::Filtered(Ok(_)), Reply::Csv(_)]));
    assert_eq!(rows_drawn(session.handle(Request::Query(scene))), 1);
}
