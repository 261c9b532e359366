//! Generates seeded traces of any size, for tests and benchmarks. One shape is typical, and each of
//! the others stresses the viewer in some way.

mod calls;
mod extremes;
mod perfetto;
mod producers;
mod query_engine;

use std::fmt;
use std::io::{self, Write};

pub struct Shape {
    pub name: &'static str,
    /// Writes a trace of about this many events, or lines.
    pub write: fn(out: &mut dyn Write, events: u64) -> io::Result<()>,
}

/// Every text shape. The first is the typical one.
pub static SHAPES: &[Shape] = &[
    Shape { name: "query-engine", write: query_engine::write },
    Shape { name: "pytorch", write: producers::pytorch },
    Shape { name: "viztracer", write: producers::viztracer },
    Shape { name: "threads", write: extremes::threads },
    Shape { name: "siblings", write: extremes::siblings },
    Shape { name: "nesting", write: extremes::nesting },
    Shape { name: "distinct-names", write: extremes::distinct_names },
    Shape { name: "overlapping", write: extremes::overlapping },
    Shape { name: "async", write: extremes::async_spans },
    Shape { name: "vortex", write: producers::vortex },
];

/// A binary Perfetto trace, kept apart because [`SHAPES`] are all text. `events` counts slices.
pub static PERFETTO: Shape = Shape { name: "perfetto", write: perfetto::write };

impl Shape {
    pub fn by_name(name: &str) -> Option<&'static Shape> {
        SHAPES.iter().find(|shape| shape.name == name)
    }

    pub fn to_vec(&self, events: u64) -> Vec<u8> {
        let mut text = Vec::new();
        (self.write)(&mut text, events).expect("writing to memory cannot fail");
        text
    }
}

/// Nanoseconds, written as microseconds.
#[derive(Clone, Copy)]
struct Micros(u64);

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}
