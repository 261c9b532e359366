//! Feeds chunks that come by promise to a loader that pulls.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};

use flamewalk_engine::{Engine, Loader, ReadError, Step};
use flamewalk_protocol::Progress;
use js_sys::{Date, Uint8Array};

use crate::inflow::Inflow;

/// Enough for a gzip header and a byte order mark, which must come without waiting.
const FIRST_BYTES: u64 = 64 << 10;
const REPORT_EVERY_MS: f64 = 50.0;

pub(crate) async fn load(mut inflow: Inflow, report: impl Fn(Progress)) -> Result<Engine, String> {
    let pipe = Pipe::default();
    let mut received = 0;
    while received < FIRST_BYTES && !pipe.0.borrow().ended {
        received += pipe.push(inflow.next_chunk().await?);
    }
    let explain = |error: ReadError| error.to_string();
    let mut loader = Loader::new(&pipe, None).map_err(explain)?;
    let mut reported_at = Date::now();
    loop {
        match loader.step().map_err(explain)? {
            Step::Advanced => {}
            Step::Starved => _ = pipe.push(inflow.next_chunk().await?),
            Step::Ended => break,
        }
        if Date::now() - reported_at >= REPORT_EVERY_MS {
            reported_at = Date::now();
            report(Progress { done: pipe.0.borrow().taken, total: inflow.total });
        }
    }
    let done = pipe.0.borrow().taken;
    report(Progress { done, total: Some(done) });
    Engine::from_loader(loader).map_err(explain)
}

/// Chunks stay outside wasm memory until the loader copies them straight into its own buffer.
#[derive(Default)]
struct Pipe(RefCell<Queue>);

#[derive(Default)]
struct Queue {
    chunks: VecDeque<Uint8Array>,
    taken: u64,
    ended: bool,
}

impl Pipe {
    /// `None` ends the pipe. Returns the chunk's length.
    fn push(&self, chunk: Option<Uint8Array>) -> u64 {
        let mut queue = self.0.borrow_mut();
        queue.ended = chunk.is_none();
        let len = chunk.as_ref().map_or(0, Uint8Array::length);
        queue.chunks.extend(chunk.filter(|_| len > 0));
        len.into()
    }
}

impl Read for &Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut queue = self.0.borrow_mut();
        let Some(chunk) = queue.chunks.pop_front() else {
            return if queue.ended { Ok(0) } else { Err(ErrorKind::WouldBlock.into()) };
        };
        let count = chunk.length().min(buffer.len() as u32);
        chunk.subarray(0, count).copy_to(&mut buffer[..count as usize]);
        if count < chunk.length() {
            queue.chunks.push_front(chunk.subarray(count, chunk.length()));
        }
        queue.taken += u64::from(count);
        Ok(count as usize)
    }
}
