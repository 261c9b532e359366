//! Generates seeded traces of any size, for tests and benchmarks. One shape is typical, and each of
//! the others stresses the viewer in some way.

mod calls;
mod extremes;
pub mod gpu;
mod perfetto;
mod producers;
mod profiles;
mod protobuf;
mod query_engine;
mod reports;

use std::fmt;
use std::io::{self, Write};

pub struct Shape {
    pub name: &'static str,
    /// Writes a trace of about this many events, lines, samples or nodes.
    pub write: fn(out: &mut dyn Write, events: u64) -> io::Result<()>,
}

/// Every text shape. The first is the typical one.
pub static SHAPES: &[Shape] = &[
    Shape { name: "query-engine", write: query_engine::write },
    Shape { name: "pytorch", write: producers::pytorch },
    Shape { name: "gpu", write: gpu::write },
    Shape { name: "viztracer", write: producers::viztracer },
    Shape { name: "threads", write: extremes::threads },
    Shape { name: "siblings", write: extremes::siblings },
    Shape { name: "nesting", write: extremes::nesting },
    Shape { name: "distinct-names", write: extremes::distinct_names },
    Shape { name: "overlapping", write: extremes::overlapping },
    Shape { name: "async", write: extremes::async_spans },
    Shape { name: "vortex", write: producers::vortex },
];

/// A typical file of each other format, named by the format's id, with a count that makes it large.
pub static FORMATS: &[(Shape, u64)] = &[
    (Shape { name: "llvm", write: reports::llvm }, 200_000),
    (Shape { name: "otlp", write: reports::otlp }, 200_000),
    (Shape { name: "cpuprofile", write: profiles::v8 }, 1_000_000),
    (Shape { name: "firefox", write: profiles::firefox }, 1_000_000),
    (Shape { name: "pprof", write: profiles::pprof }, 1_000_000),
    (Shape { name: "jay", write: reports::jay }, 300_000),
    (Shape { name: "postgres", write: reports::postgres }, 50_000),
    (Shape { name: "perf-script", write: profiles::perf_script }, 100_000),
    (Shape { name: "folded", write: profiles::folded }, 200_000),
    (Shape { name: "vortex", write: producers::vortex }, 1_000_000),
    (Shape { name: "perfetto", write: perfetto::write }, 1_000_000),
];

impl Shape {
    pub fn by_name(name: &str) -> Option<&'static Shape> {
        SHAPES.iter().chain(FORMATS.iter().map(|(shape, _)| shape)).find(|shape| shape.name == name)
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
