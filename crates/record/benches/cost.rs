//! What one scope with two arguments costs. Run it also with `--features off`.

use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use flamewalk_record::{capture, scope};
use tracing_subscriber::prelude::*;

const SCOPES: u64 = 100_000;

fn main() {
    divan::main();
}

fn measure<T>(bencher: Bencher, work: impl Fn() -> T) {
    bencher.counter(ItemsCount::new(SCOPES)).bench_local(work);
}

fn scopes() {
    for rows in 0..SCOPES {
        let _scope = scope!(Kernel, "add", rows = rows, encoding = "dict");
        black_box(rows);
    }
}

/// The loop alone, to take off the others.
#[divan::bench]
fn no_scope(bencher: Bencher) {
    measure(bencher, || (0..SCOPES).for_each(|rows| _ = black_box(rows)));
}

#[divan::bench]
fn outside_a_capture(bencher: Bencher) {
    measure(bencher, scopes);
}

#[divan::bench(sample_count = 20)]
fn capturing(bencher: Bencher) {
    measure(bencher, || capture(scopes));
}

#[divan::bench(sample_count = 20)]
fn capturing_and_writing(bencher: Bencher) {
    measure(bencher, || capture(scopes).map(|((), trace)| trace.write_json(std::io::sink())));
}

/// It writes on a thread of its own meanwhile, and this waits for that to finish.
#[divan::bench(sample_count = 20)]
fn tracing_chrome_and_writing(bencher: Bencher) {
    measure(bencher, || {
        let (layer, _flush) = tracing_chrome::ChromeLayerBuilder::new()
            .writer(std::io::sink())
            .include_args(true)
            .include_locations(false)
            .build();
        tracing::subscriber::with_default(tracing_subscriber::registry().with(layer), || {
            for rows in 0..SCOPES {
                let _span = tracing::info_span!("add", rows, encoding = "dict").entered();
                black_box(rows);
            }
        });
    });
}
