//! Finds the call that launched each work, and the operator that made that call.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::iter::Peekable;
use std::vec;

use flamewalk_core::{CompactSort, FrameRef, Layer, Role, Time, Trace, Window};
use flamewalk_formats::WorkClass;

use super::scan::in_time_order;
use super::{Rank, Work};

pub(super) struct Unlinked {
    pub(super) work: Work,
    pub(super) correlation: Option<i64>,
    /// Empty unless the work names its operator itself.
    pub(super) operator: String,
    pub(super) process_group: String,
}

/// Each call with its correlation id and its start.
#[derive(Default)]
pub(super) struct Calls(Vec<(i64, Time, FrameRef)>);

impl Calls {
    pub(super) fn add(&mut self, correlation: i64, start: Time, call: FrameRef) {
        self.0.push((correlation, start, call));
    }

    pub(super) fn sort(&mut self) {
        self.0.sort_compactly_by_key(|it| (it.0, it.1));
    }

    /// Ids repeat in a file that another tool has merged from several, so the nearest call is taken.
    pub(super) fn find(&self, correlation: i64, near: Time) -> Option<FrameRef> {
        let later = self.0.partition_point(|it| (it.0, it.1) <= (correlation, near));
        let around =
            self.0[later.saturating_sub(1)..].iter().take(2).filter(|it| it.0 == correlation);
        around.min_by_key(|it| (it.1 - near).unsigned_abs()).map(|it| it.2)
    }
}

/// Fills in the rank's work, its operators' names and its collectives.
pub(super) fn link(rank: &mut Rank, trace: &Trace, calls: &Calls, mut all: Vec<Unlinked>) {
    for Unlinked { work, correlation, .. } in &mut all {
        work.launch = correlation.and_then(|it| calls.find(it, trace[work.frame].window().start));
    }
    let keys = Vec::from_iter(
        all.iter().map(|it| it.work.launch.map(|launch| trace[launch].window().start)),
    );
    let mut order = Vec::from_iter(0..all.len());
    order.sort_compactly_by_key(|&it| keys[it]);
    let (mut threads, mut names) = (HashMap::new(), HashMap::new());
    for Unlinked { work, operator: stated, process_group, .. } in
        order.into_iter().map(|it| &all[it])
    {
        let operator = work.launch.and_then(|launch| {
            let is_overflow = trace.tracks()[launch.track as usize].role == Role::Overflow;
            let thread = launch.track.saturating_sub(is_overflow.into());
            threads
                .entry(thread)
                .or_insert_with(|| Operators::of(rank, trace, thread))
                .around(trace[launch].window())
        });
        let name = match (operator, work.launch) {
            _ if !stated.is_empty() => stated,
            (Some(operator), _) => trace.labels().true_name(trace[operator].label()),
            (None, Some(_)) => "(no operator)",
            (None, None) => "(no launch)",
        };
        let operator_name = *names.entry(name).or_insert_with(|| {
            rank.operator_names.push(name.to_owned());
            rank.operator_names.len() as u32 - 1
        });
        if work.class == WorkClass::Communication {
            rank.collectives.push((rank.work.len() as u32, process_group.clone()));
        }
        rank.work.push(Work { operator, operator_name, ..*work });
    }
}

/// The operators of one thread. Times are rounded in many files, so operators may cross each other,
/// and the tree of frames cannot tell which is innermost.
struct Operators {
    later: Peekable<vec::IntoIter<(Window, FrameRef)>>,
    /// The operators that have started, innermost last.
    started: Vec<(Window, FrameRef)>,
}

impl Operators {
    fn of(rank: &Rank, trace: &Trace, thread: u32) -> Operators {
        let has_overflow =
            trace.tracks().get(thread as usize + 1).is_some_and(|it| it.role == Role::Overflow);
        let (role_of, mut all) = (rank.roles_on(trace, thread), Vec::new());
        for track in thread..=thread + u32::from(has_overflow) {
            let frames =
                in_time_order(track, Layer::Frames, &trace.tracks()[track as usize].frames);
            let operators = frames
                .filter(|&it| role_of(trace[it].label()).is_some_and(|role| role.is_operator()));
            all.extend(operators.map(|it| (trace[it].window(), it)));
        }
        if has_overflow {
            all.sort_compactly_by_key(|&(window, it)| {
                (window.start, Reverse(window.end), trace[it].events().next())
            });
        }
        Operators { later: all.into_iter().peekable(), started: Vec::new() }
    }

    /// The innermost operator that holds the call. Calls must come in the order of their starts.
    fn around(&mut self, call: Window) -> Option<FrameRef> {
        while let Some(operator) = self.later.next_if(|it| it.0.start <= call.start) {
            while self.started.pop_if(|it| it.0.end < operator.0.start).is_some() {}
            self.started.push(operator);
        }
        while self.started.pop_if(|it| it.0.end < call.start).is_some() {}
        self.started.iter().rfind(|it| it.0.end >= call.end).map(|it| it.1)
    }
}
