//! One thread's calls and returns, with stacks that repeat as a real program's do.

use fastrand::Rng;

#[derive(Clone, Copy)]
pub(crate) struct Call {
    /// The name's index, which is less than the number of names.
    pub(crate) name: usize,
    /// In nanoseconds.
    pub(crate) start: u64,
    /// The call returns when `Calls::left` has dropped to this number.
    floor: u64,
}

pub(crate) enum CallEvent {
    Enter(Call),
    Exit(Call, u64),
}

pub(crate) struct Calls {
    rng: Rng,
    names: usize,
    max_depth: usize,
    /// The most calls that one root may make.
    root_size: u64,
    left: u64,
    now: u64,
    stack: Vec<Call>,
}

impl Calls {
    pub(crate) fn new(seed: u64, calls: u64, names: usize, max_depth: usize) -> Calls {
        let mut rng = Rng::with_seed(seed);
        let now = 86_400_000_000 + rng.u64(..50_000);
        Calls {
            rng,
            names,
            max_depth,
            root_size: calls / 12 + 1,
            left: calls,
            now,
            stack: Vec::new(),
        }
    }
}

impl Iterator for Calls {
    type Item = CallEvent;

    fn next(&mut self) -> Option<CallEvent> {
        let pause = if self.rng.f64() < 2e-4 { 2_000_000 } else { 0 };
        self.now += 40 + (self.rng.f64().powi(6) * 20_000.0) as u64 + pause;
        if let Some(call) = self.stack.pop_if(|call| self.left <= call.floor) {
            return Some(CallEvent::Exit(call, self.now));
        }
        let outermost = (0, self.left.saturating_sub(self.root_size));
        let (parent, floor) = self.stack.last().map_or(outermost, |call| (call.name, call.floor));
        self.left = self.left.checked_sub(1)?;
        let favourite = (self.rng.f64().powi(3) * 6.0) as usize;
        // With a higher depth limit, a call takes a larger share of its parent's remaining calls.
        let share = if self.stack.len() + 1 < self.max_depth {
            self.rng.f64().powf(6.6 / self.max_depth as f64)
        } else {
            0.0
        };
        let descendants = ((self.left - floor) as f64 * share) as u64;
        let call = Call {
            name: (parent * 31 + 7 + favourite * 577) % self.names,
            start: self.now,
            floor: self.left - descendants,
        };
        self.stack.push(call);
        Some(CallEvent::Enter(call))
    }
}
