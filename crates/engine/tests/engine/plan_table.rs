//! The figures and findings of a plan's nodes.

use std::fs;

use flamewalk_engine::block_on;
use flamewalk_engine::queries::PlanTable;
use flamewalk_protocol::{JobRequest, JobResult, PlanCells, PlanColumn};

use crate::support::*;

pub(crate) fn rows(client: &Client) -> Vec<(String, PlanCells)> {
    let (scoped, mut rows) = (client.scoped(&Scope::default()), Vec::new());
    let push = |frame: flamewalk_engine::queries::Listed, cells: &PlanCells| {
        rows.push((frame.name.to_owned(), cells.clone()));
        Ok::<_, ()>(())
    };
    block_on(PlanTable::of(&scoped)).list(&scoped, None, push).unwrap();
    rows
}

fn findings(client: &Client) -> Vec<String> {
    let of_row = |(name, cells): (String, PlanCells)| {
        cells.findings.into_iter().map(move |it| format!("{name}: {}", it.1))
    };
    rows(client).into_iter().flat_map(of_row).collect()
}

const PLAN: &str = "\
Sort  (cost=9..10 rows=10 width=4) (actual time=9..10 rows=2000 loops=1)
  Sort Key: a
  Sort Method: external merge  Disk: 2048kB
  Buffers: shared hit=700
  ->  Nested Loop  (cost=0..8 rows=10 width=4) (actual time=0..8 rows=2000 loops=1)
        Buffers: shared hit=700
        ->  Sort  (cost=2..3 rows=5 width=4) (actual time=2..3 rows=1000 loops=1)
              Sort Key: b
              Sort Method: quicksort  Memory: 25kB
              Buffers: shared hit=100
              ->  Seq Scan on t  (cost=0..2 rows=5 width=4) (actual time=0..2 rows=1000 loops=1)
                    Filter: (b > 1)
                    Rows Removed by Filter: 99000
                    Buffers: shared hit=100
        ->  Index Scan using i on u  (cost=0..1 rows=2 width=4) (actual time=0.001..0.004 rows=2 loops=1000)
              Buffers: shared hit=600
";

#[test]
fn a_misestimate_is_flagged_only_where_it_starts() {
    assert_eq!(
        findings(&open(PLAN)),
        [
            "Sort: spilled 2.0 MB to disk",
            "Seq Scan on t: 200× more rows than estimated: 1,000, not 5",
            "Seq Scan on t: discarded 99% of 100,000 rows"
        ]
    );
}

#[test]
fn rows_are_summed_over_loops_and_buffers_are_the_nodes_own() {
    let rows = rows(&open(PLAN));
    let figures = |name: &str| {
        let cells = &rows.iter().find(|it| it.0 == name).unwrap().1;
        [PlanColumn::SelfTime, PlanColumn::Rows, PlanColumn::Estimate, PlanColumn::Buffers]
            .map(|it| cells.values[it as usize].unwrap())
    };
    assert_eq!(figures("Index Scan using i on u"), [4e6, 2000.0, 2000.0, 600.0]);
    assert_eq!(figures("Nested Loop"), [1e6, 2000.0, 10.0, 0.0]);
}

#[test]
fn two_nodes_of_one_name_are_ranked_apart() {
    let JobResult::Plan(plan) = run_job(&mut open(PLAN), Scope::default(), JobRequest::Plan) else {
        panic!()
    };
    let sorts = plan.slowest.iter().filter(|it| it.name == "Sort");
    let sorts =
        sorts.map(|it| (it.detail.as_deref(), it.cells.values[PlanColumn::SelfTime as usize]));
    assert_eq!(Vec::from_iter(sorts), [(Some("a"), Some(2e6)), (Some("b"), Some(1e6))]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_figures_are_those_of_pev2() {
    let folder = corpus("plan-text/postgres-misestimate");
    let client = open(fs::read(folder.join("plan.psql.txt")).unwrap());
    let expected = read_json(&folder.join("expected.json"))["plan.psql.txt"]["nodes"].clone();
    let nodes = Vec::from_iter(
        rows(&client).into_iter().filter(|it| it.1.values[PlanColumn::Rows as usize].is_some()),
    );
    assert_eq!(nodes.len(), expected.as_array().unwrap().len());
    for ((name, cells), expected) in nodes.iter().zip(expected.as_array().unwrap()) {
        let own = [PlanColumn::SelfTime, PlanColumn::Rows, PlanColumn::Estimate]
            .map(|it| cells.values[it as usize].unwrap());
        let [self_ms, rows, estimate] =
            ["self_ms", "rows", "estimated"].map(|it| expected[it].as_f64().unwrap());
        assert_eq!(own, [(self_ms * 1e6).round(), rows, estimate], "{name}");
    }
    let found = findings(&client);
    assert!(found.iter().any(|it| it.starts_with("Seq Scan on cust: 102× more rows")), "{found:?}");
    assert_eq!(found.iter().filter(|it| it.contains("than estimated")).count(), 1, "{found:?}");
    assert_eq!(found.iter().filter(|it| it.starts_with("Sort: spilled")).count(), 2, "{found:?}");
}
