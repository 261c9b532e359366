//! Gathers remarks into a tree. Analyses go under the remark that they explain, and identical remarks
//! share a frame.

use std::borrow::Cow;

use flamewalk_core::{
    CompactSort, EventId, Flags, Kind, LabelAttrs, Outcome, TraceBuilder, TrackId,
};
use foldhash::HashMap;
use twox_hash::XxHash64;

use super::remark::{Remark, StoredArgs};
use crate::common::remarks::{Entry, Remarks};
use crate::common::symbols::demangled;

#[derive(Default)]
pub(super) struct Collector {
    /// The analyses just read, which may turn out to explain the next remark.
    analyses: Vec<Remark>,
    /// The events of each distinct remark and its explanations, keyed by a hash of their content.
    seen: HashMap<[u64; 2], Vec<EventId>>,
    /// How many times each remark was repeated, keyed by the index of its event.
    repeats: HashMap<usize, u64>,
    remarks: Remarks,
}

impl Collector {
    pub(super) fn is_empty(&self) -> bool {
        self.remarks.is_empty() && self.analyses.is_empty()
    }

    pub(super) fn footprint(&self) -> u64 {
        self.remarks.footprint() + 100 * self.seen.len() as u64
    }

    pub(super) fn finish(mut self, track: TrackId, out: &mut TraceBuilder) {
        self.add_lone_analyses(out);
        let mut counts: Vec<_> = self.repeats.into_iter().collect();
        counts.sort_compactly(Ord::cmp);
        let tally = |(first, count)| (first, out.event(&StoredArgs::Repeats(count).to_bytes()));
        let tallies: HashMap<usize, EventId> = counts.into_iter().map(tally).collect();
        let name = |unit: &str| Some(demangled(unit));
        self.remarks.finish(track, out, name, |event| tallies.get(&event.index()).copied());
    }

    pub(super) fn take(&mut self, mut remark: Remark, out: &mut TraceBuilder) {
        if remark.outcome == Outcome::Analysis && !remark.is_statistic() {
            return self.analyses.push(remark);
        }
        let explaining = self.analyses.iter().rev().take_while(|it| it.explains(&remark)).count();
        let explanations = self.analyses.split_off(self.analyses.len() - explaining);
        self.add_lone_analyses(out);
        remark.explanations.extend(explanations.iter().map(Remark::message));
        self.add(&Vec::from_iter([remark].into_iter().chain(explanations)), out);
    }

    fn add_lone_analyses(&mut self, out: &mut TraceBuilder) {
        std::mem::take(&mut self.analyses).into_iter().for_each(|it| self.add(&[it], out));
    }

    /// `remarks` is one remark followed by its explanations.
    fn add(&mut self, remarks: &[Remark], out: &mut TraceBuilder) {
        let first = &remarks[0];
        let hidden = if first.is_statistic() { Flags::STATISTIC } else { Flags::empty() };
        let attrs = |remark: &Remark| LabelAttrs {
            kind: Kind::Rule,
            outcome: Some(remark.outcome),
            flags: hidden | Flags::CAPTIONED | Flags::UNSCOPED,
        };
        let content: Vec<_> = remarks.iter().map(Remark::content).collect();
        let content = postcard::to_extend(&content, Vec::with_capacity(512)).unwrap_or_default();
        let hash = [0, 1].map(|seed| XxHash64::oneshot(seed, &content));
        if let Some(events) = self.seen.get(&hash) {
            events.iter().for_each(|event| *self.repeats.entry(event.index()).or_default() += 1);
            return remarks.iter().for_each(|remark| out.count_repeat(attrs(remark)));
        }
        let events = self.seen.entry(hash).or_default();
        for (at, remark) in remarks.iter().enumerate() {
            let label = out.label(remark.name.as_bytes(), remark.pass.as_bytes(), attrs(remark));
            let event =
                *events.push_mut(out.event(&StoredArgs::Remark(Cow::Borrowed(remark)).to_bytes()));
            let entry = Entry { label, event, is_explanation: at > 0 };
            self.remarks.add(first.unit(), (&first.pass, hidden), entry);
        }
    }
}
