//! Eight threads of nested slices as Perfetto's SDK writes them: a sequence for each, with interned
//! names, an incremental clock and some debug annotations.

use std::io::{self, Write};

use fastrand::Rng;

use crate::calls::{CallEvent, Calls};
use crate::protobuf::{Message, new};

const THREADS: u64 = 8;
const NAMES: usize = 3000;
const BURST: usize = 512;
const OWN_CLOCK: u64 = 64;

struct Thread {
    id: u64,
    calls: Calls,
    now: u64,
    is_interned: Vec<bool>,
}

pub(crate) fn write(out: &mut dyn Write, slices: u64) -> io::Result<()> {
    let thread = |id| Thread {
        id,
        calls: Calls::new(id, slices / THREADS, NAMES, 30),
        now: 0,
        is_interned: vec![false; NAMES],
    };
    let mut threads: Vec<Thread> = (1..=THREADS).map(thread).collect();
    let mut put = |packet: Message| out.write_all(&new().inner(1, packet).0);
    threads.iter().flat_map(Thread::preamble).try_for_each(&mut put)?;
    let (mut rng, mut is_busy) = (Rng::with_seed(1), true);
    while std::mem::take(&mut is_busy) {
        for thread in &mut threads {
            for turn in Vec::from_iter(thread.calls.by_ref().take(BURST)) {
                is_busy = true;
                put(thread.packet(&turn, &mut rng))?;
            }
        }
    }
    Ok(())
}

impl Thread {
    fn preamble(&self) -> [Message; 2] {
        let thread =
            new().number(1, 100).number(2, 100 + self.id).text(5, format!("worker {}", self.id));
        let clocks = new()
            .inner(1, new().number(1, 6).number(2, 0))
            .inner(1, new().number(1, OWN_CLOCK).number(2, 0).number(3, 1));
        let defaults = new().number(58, OWN_CLOCK).inner(11, new().number(11, self.id));
        let interned = new().inner(3, new().number(1, 1).text(2, "rows".to_owned()));
        [
            new().number(10, self.id).inner(60, new().number(1, self.id).inner(4, thread)),
            new()
                .number(10, self.id)
                .number(13, 1)
                .inner(6, clocks)
                .inner(59, defaults)
                .inner(12, interned),
        ]
    }

    fn packet(&mut self, turn: &CallEvent, rng: &mut Rng) -> Message {
        let packet = new().number(10, self.id).number(13, 2);
        let (time, packet) = match *turn {
            CallEvent::Exit(_, end) => (end, packet.inner(11, new().number(9, 2))),
            CallEvent::Enter(call) => {
                let id = call.name as u64 + 1;
                let mut event = new().number(9, 1).number(10, id);
                if rng.f64() < 0.6 {
                    event = event.inner(4, new().number(1, 1).number(3, rng.u64(..1_000_000)));
                }
                let name = || {
                    new().inner(
                        2,
                        new().number(1, id).text(2, format!("module_{}::step_{id}", id % 8)),
                    )
                };
                let is_known = std::mem::replace(&mut self.is_interned[call.name], true);
                (
                    call.start,
                    if is_known { packet } else { packet.inner(12, name()) }.inner(11, event),
                )
            }
        };
        packet.number(8, time - std::mem::replace(&mut self.now, time))
    }
}
