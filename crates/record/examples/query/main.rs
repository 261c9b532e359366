//! A small query engine that records itself: `cargo run --release --example query > query.json`.
//!
//! Each scan optimizes its expression, then shares its chunks with two worker threads.

mod array;
mod executor;
mod expr;
mod optimizer;

use std::error::Error;
use std::sync::OnceLock;
use std::thread;

use flamewalk_record::{Handle, capture, counter, scope};

use self::array::Array;
use self::executor::{Chunk, decode, execute};
use self::expr::Expr::{self, Column, Constant};
use self::expr::Op::{Add, Multiply};

const CHUNKS_EACH: usize = 3;
const THREADS: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    let table = table(1500);
    // Once unrecorded, so that the trace is not of a cold process.
    run(&table);
    let (_, trace) = capture(|| run(&table))?;
    Ok(trace.write_json(std::io::stdout().lock())?)
}

fn queries() -> [Expr; 3] {
    let price = || Column("price").with(Multiply, Constant(2).with(Add, Constant(6)));
    let tax = || Column("tax").with(Add, Constant(3)).with(Add, Constant(-3));
    let days = Column("day")
        .with(Add, Constant(1))
        .with(Multiply, Constant(24).with(Multiply, Constant(60)));
    [
        price().with(Add, tax()).with(Multiply, Column("quantity").with(Multiply, Constant(1))),
        days.with(Add, tax().with(Multiply, Constant(3)).with(Multiply, Constant(5))),
        price()
            .with(Multiply, Column("quantity"))
            .with(Add, Constant(7).with(Multiply, Constant(0))),
    ]
}

fn run(table: &[Chunk]) -> Vec<Vec<i64>> {
    queries().iter().map(|query| scan(query, table)).collect()
}

fn scan(query: &Expr, table: &[Chunk]) -> Vec<i64> {
    let (plan, handle) = (OnceLock::<Expr>::new(), Handle::current());
    let evaluate = |chunks: &[Chunk]| -> Vec<Vec<i64>> {
        let plan = plan.wait();
        let one = |chunk: &Chunk| {
            let _chunk = scope!(Execute, "execute", input = plan.to_string(), rows = chunk.rows);
            decode(execute(plan, chunk))
        };
        chunks.iter().map(one).collect()
    };
    let (own, others) = table.split_at(CHUNKS_EACH);
    thread::scope(|threads| {
        let (handle, evaluate) = (&handle, &evaluate);
        let spawn = |(number, chunks)| {
            threads.spawn(move || handle.join(format_args!("worker-{number}"), || evaluate(chunks)))
        };
        let workers: Vec<_> = (1..).zip(others.chunks(CHUNKS_EACH)).map(spawn).collect();
        // The workers get going while the plan is made.
        let _scan = scope!(Other, "scan", input = query.to_string());
        plan.get_or_init(|| optimizer::optimize(query));
        let mut result = Vec::with_capacity(table.iter().map(|chunk| chunk.rows).sum());
        append(&mut result, evaluate(own));
        for worker in workers {
            let wait = scope!(Other, "wait");
            let pieces = worker.join().expect("evaluation does not panic");
            drop(wait);
            append(&mut result, pieces);
        }
        result
    })
}

fn append(result: &mut Vec<i64>, pieces: Vec<Vec<i64>>) {
    for piece in pieces {
        let _append = scope!(Builder, "append", rows = piece.len());
        result.extend(piece);
        counter("result bytes", || size_of_val(&result[..]) as f64);
    }
}

/// In some chunks the prices are too many for a dictionary.
fn table(rows: usize) -> Vec<Chunk> {
    let mut rng = fastrand::Rng::with_seed(17);
    let chunk = |number: usize| {
        let dict = |rng: &mut fastrand::Rng, size: u8| Array::Dict {
            codes: (0..rows).map(|_| rng.u8(..size)).collect(),
            values: (0..size).map(|_| rng.i64(1..1000)).collect(),
        };
        let plain = |rng: &mut fastrand::Rng| {
            Array::Plain((0..rows).map(|_| rng.i64(1..100_000)).collect())
        };
        let columns = [
            ("price", if number % 3 == 1 { plain(&mut rng) } else { dict(&mut rng, 200) }),
            ("tax", dict(&mut rng, 4)),
            ("quantity", plain(&mut rng)),
            (
                "day",
                Array::Runs((0..10).map(|day| (day + 10 * number as i64, rows / 10)).collect()),
            ),
        ];
        Chunk { rows, columns: columns.into() }
    };
    (0..THREADS * CHUNKS_EACH).map(chunk).collect()
}

#[test]
fn optimizing_and_kernels_change_no_result() {
    fn naive(expr: &Expr, chunk: &Chunk, row: usize) -> i64 {
        match expr {
            Column(name) => chunk.columns[name].clone().into_values()[row],
            Constant(value) => *value,
            Expr::Binary(left, op, right) => {
                op.apply(naive(left, chunk, row), naive(right, chunk, row))
            }
        }
    }
    let table = table(30);
    let rows = || table.iter().flat_map(|chunk| (0..chunk.rows).map(move |row| (chunk, row)));
    let expected = queries()
        .map(|query| rows().map(|(chunk, row)| naive(&query, chunk, row)).collect::<Vec<_>>());
    assert_eq!(capture(|| run(&table)).unwrap().0, expected);
    assert_eq!(optimizer::optimize(&queries()[0]).to_string(), "(((price << 3) + tax) * quantity)");
}
