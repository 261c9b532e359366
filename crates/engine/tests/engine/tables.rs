//! The tables of Parquet and Arrow. `python/tests` compares their values with the commands' JSON.

use std::io;

use flamewalk_engine::tables::{Placement, TableRequest, id_count, select_id, selected_id};
use flamewalk_engine::{Database, ScopedTrace, read};
use flamewalk_protocol::{Scope, TableColumn, TableKind, TableValues, TableWriter, ViewState};
use serde_json::json;

/// The rows, with each value as text.
#[derive(Default)]
struct Rows(Vec<Vec<Option<String>>>);

impl TableWriter for Rows {
    fn write(&mut self, columns: &mut [TableColumn]) -> io::Result<()> {
        let first = self.0.len();
        self.0.resize(first + columns[0].is_present.len(), Vec::new());
        for column in columns {
            let mut values = 0..;
            let text = |at: usize| match &column.values {
                TableValues::Texts(all, ends) => {
                    let start = at.checked_sub(1).map_or(0, |it| ends[it]);
                    String::from_utf8(all[start..ends[at]].to_vec()).unwrap()
                }
                TableValues::Integers(all) => all[at].to_string(),
                TableValues::Reals(all) => all[at].to_string(),
                TableValues::Flags(all) => all[at].to_string(),
            };
            for (row, &is_present) in self.0[first..].iter_mut().zip(&column.is_present) {
                row.push((is_present == 1).then(|| text(values.next().unwrap())));
            }
            column.clear();
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        Ok(())
    }
}

fn random_database(rng: &mut fastrand::Rng) -> Database {
    let event = |at: usize| {
        let is_instant = rng.u8(..5) == 0;
        json!({
            "ph": if is_instant { "i" } else { "X" }, "pid": 1, "tid": rng.u8(..3),
            "name": if is_instant { format!("mark {at}") } else { format!("f{}", rng.u8(..4)) },
            "ts": rng.u8(..100), "dur": rng.u8(..40), "args": {"rows": rng.u8(..3)},
        })
    };
    let events = serde_json::Value::from_iter((0..40).map(event));
    Database::of_file(read(events.to_string().as_bytes(), None).unwrap())
}

#[test]
fn a_table_that_is_written_in_parts_has_the_rows_of_one_that_is_written_whole() {
    let (mut rng, mut total) = (fastrand::Rng::with_seed(22), 0);
    for _ in 0..100 {
        let range = rng.bool().then_some((rng.i64(0..50_000), 70_000));
        let mut scope = Scope { range, ..Scope::default() };
        scope.filters.min_duration = rng.i64(0..10_000);
        scope.search.text = rng.choice(["", "f1", "rows:2"]).unwrap().to_owned();
        let scoped = ScopedTrace::new(random_database(&mut rng), &scope).unwrap();
        let mut request =
            TableRequest::new(rng.choice([TableKind::Frames, TableKind::Instants]).unwrap());
        request.args = vec!["rows".parse().unwrap()];
        let (mut whole, mut parts) =
            (Rows::default(), Vec::from_iter((0..rng.usize(1..9)).map(|_| Rows::default())));
        request.write(&scoped, Placement::default(), &mut whole).unwrap();
        request.write_parts(&scoped, Placement::default(), &mut parts).unwrap();
        total += whole.0.len();
        assert_eq!(Vec::from_iter(parts.into_iter().flat_map(|it| it.0)), whole.0);
    }
    assert!(total > 500);
}

#[test]
fn each_id_selects_a_frame_that_gives_the_id_back() {
    let mut rng = fastrand::Rng::with_seed(23);
    for _ in 0..50 {
        let (database, mut view) = (random_database(&mut rng), ViewState::default());
        assert_eq!(id_count(&database), 40);
        for id in -1..=40 {
            let found =
                select_id(&database, &mut view, id).and_then(|()| selected_id(&database, &view));
            assert_eq!(found, (0..40).contains(&id).then_some(id));
        }
    }
}
