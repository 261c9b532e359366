//! Outline and Decisions, as the page drives them.

use std::collections::HashSet;

use flamewalk_protocol::*;

use crate::support::*;

const PLAN: &str = r#"[
    {"ph":"X","name":"simplify","ts":0,"dur":50},
    {"ph":"X","name":"Fuse","ts":0,"dur":20,"args":{"outcome":"declined","reason":"too wide"}},
    {"ph":"X","name":"Fuse","ts":5,"dur":10,"args":{"outcome":"declined","reason":"too wide"}},
    {"ph":"X","name":"Fuse","ts":20,"dur":3,"args":{"outcome":"no-match"}},
    {"ph":"X","name":"Fold","ts":30,"dur":4,"args":{"outcome":"no-match"}},
    {"ph":"X","name":"lower","ts":50,"dur":50},
    {"ph":"X","name":"Fuse","ts":50,"dur":9,"args":{"outcome":"applied"}},
    {"ph":"X","name":"Fuse","ts":60,"dur":1,"args":{"outcome":"declined","reason":"aliased"}}]"#;

fn act(client: &mut Client, id: ListId, action: ListAction) -> ListPage {
    match client.answer(Query::List(id, action, 0..9999)) {
        Reply::List(_, page) => page,
        other => panic!("{other:?}"),
    }
}

/// A dot for each level, and a star at the cursor.
fn sketch(page: &ListPage) -> String {
    let row = |(at, row): (u32, &ListRow)| {
        let text = match &row.content {
            RowContent::Frame(line) => line.name.clone(),
            RowContent::Group(group) => format!("<{}>", group.name),
            RowContent::AttachedText { text, .. } => format!("|{text}"),
            other => format!("{other:?}"),
        };
        let star = if page.cursor.as_ref().is_some_and(|it| it.0 == at) { "*" } else { "" };
        format!("{}{text}{star}", ".".repeat(row.depth as usize))
    };
    (0..).zip(&page.rows).map(row).collect::<Vec<_>>().join(" ")
}

fn list(client: &mut Client, kind: ListKind) -> String {
    run_job(client, Scope::default(), JobRequest::List(kind.clone()));
    sketch(&act(client, kind.id(), ListAction::FollowSelection))
}

#[test]
fn groups_count_wasted_time_once_and_fold_what_never_matched() {
    let mut client = open(PLAN);
    let groups = |grouping| {
        flamewalk_engine::block_on(flamewalk_engine::queries::decision_groups(
            &client.scoped(&Scope::default()),
            DecisionQuery { grouping, ..Default::default() },
        ))
    };
    let expected = DecisionGroup {
        name: "Fuse".into(),
        counts: Decisions { applied: 1, declined: 3, no_match: 1, analysis: 0 },
        wasted: 24_000,
        reasons: vec![("too wide".into(), 2), ("aliased".into(), 1)],
    };
    assert_eq!(groups(Grouping::Rule), [expected]);
    let passes: Vec<_> =
        groups(Grouping::Pass).into_iter().map(|it| (it.name, it.wasted)).collect();
    assert_eq!(passes, [("simplify".into(), 27_000), ("lower".into(), 1000)]);

    let only = |outcome| DecisionQuery {
        listed: Outcome::ALL.map(|it| it == outcome),
        ..Default::default()
    };
    assert_eq!(
        list(&mut client, ListKind::Decisions(only(Outcome::NoMatch))),
        "<Fuse> .Fuse <Fold> .Fold"
    );
    count_matches(&mut client, "reason:alias");
    assert_eq!(list(&mut client, ListKind::Decisions(only(Outcome::Declined))), "<Fuse> .Fuse");
}

#[test]
fn the_outline_shares_its_selection_and_keeps_its_folds_under_filters() {
    let mut client = open(PLAN);
    list(&mut client, ListKind::Outline);
    act(&mut client, ListId::Outline, ListAction::Choose(2));
    assert_eq!(
        select(&mut client, SelectTarget::Same).unwrap().path.unwrap(),
        "simplify/Fuse/Fuse"
    );
    assert_eq!(
        sketch(&act(&mut client, ListId::Outline, ListAction::SetAllOpen(false))),
        "simplify* lower"
    );

    count_matches(&mut client, "reason:alias");
    select(&mut client, SelectTarget::Match { forwards: true });
    assert_eq!(
        sketch(&act(&mut client, ListId::Outline, ListAction::FollowSelection)),
        "simplify lower .Fuse .Fuse*"
    );
    client.answer(Query::Filter {
        filters: Filters { executed_only: true, ..Filters::default() },
        spans: vec![],
    });
    assert_eq!(list(&mut client, ListKind::Outline), "simplify lower .Fuse");
}

#[test]
fn a_fallback_is_open_only_where_it_ran() {
    let outline = list(&mut fixture("jay/pair-overflow.after.txt"), ListKind::Outline);
    assert_eq!(
        (outline.matches("|falls back to").count(), outline.matches("|monad +/").count()),
        (3, 1)
    );
}

#[test]
fn rows_are_the_frames_that_no_closed_row_hides() {
    let mut client = fixture("vortex/recursive.attempts.txt");
    let (frames, mut closed, mut rng) =
        (frames(&client), HashSet::new(), fastrand::Rng::with_seed(5));
    let path = |at: usize| frames[at]["path"].as_str().unwrap();
    list(&mut client, ListKind::Outline);
    for _ in 0..300 {
        let shown = |closed: &HashSet<String>| {
            (0..frames.len())
                .filter(|&at| !closed.iter().any(|it| path(at).starts_with(it)))
                .collect::<Vec<_>>()
        };
        let row = rng.usize(..shown(&closed).len());
        let page = match rng.bool() {
            true => act(&mut client, ListId::Outline, ListAction::Choose(row as u32)),
            false => {
                let prefix = format!("{}/", path(shown(&closed)[row]));
                _ = closed.remove(&prefix) || closed.insert(prefix);
                act(&mut client, ListId::Outline, ListAction::Toggle(Some(row as u32)))
            }
        };
        let expected = shown(&closed).into_iter().map(|at| {
            ".".repeat(frames[at]["depth"].as_u64().unwrap() as usize)
                + frames[at]["name"].as_str().unwrap()
        });
        assert_eq!(sketch(&page).replace('*', ""), expected.collect::<Vec<_>>().join(" "));
        let at_cursor = page.cursor.map(|(row, _)| path(shown(&closed)[row as usize]).to_owned());
        assert_eq!(select(&mut client, SelectTarget::Same).and_then(|it| it.path), at_cursor);
    }
}
