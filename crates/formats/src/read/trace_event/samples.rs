//! The sampled stacks that a trace may hold beside its events. They are collected while reading,
//! and turned into frames at the end.

use std::collections::{BTreeMap, HashMap};

use flamewalk_core::{CompactSort, Place, Time, TraceBuilder};
use serde::{Deserialize, Serialize};

use super::fields::Fields;
use super::ids::identifier;
use crate::api::error::ReadError;
use crate::common::buffering;
use crate::common::cpu_profile::Profile;
use crate::common::json::{Scanner, Stop, Token, thousandths};
use crate::common::stacks::{
    AnonymousNames, BAD_SAMPLE, Sample, SampleTiming, Stacks, ThreadIds, Tree, bad_sample,
    sampled_track,
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Samples {
    v8: Vec<Part>,
    /// The JSON of the top-level `stackFrames` and `samples`, as Hermes writes them.
    pub(super) members: [Vec<u8>; 2],
}

/// An event of V8's profiler.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Part {
    kind: PartKind,
    pid: String,
    id: String,
    /// For a chunk, this is usually the sampler's thread, not the sampled thread.
    tid: String,
    time: Time,
    #[serde(with = "serde_bytes")]
    args: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum PartKind {
    /// A `Profile` event. Chunks with the same id continue it.
    Start,
    /// `ProfileChunk`
    Chunk,
    /// `CpuProfile`
    Whole,
}

/// A profile that has been put together from its parts.
struct ThreadProfile {
    pid: String,
    id: String,
    /// `None` if the profile's `Profile` event is missing.
    tid: Option<String>,
    profile: Profile,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Args {
    data: Data,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    start_time: Option<f64>,
    end_time: Option<f64>,
    cpu_profile: Profile,
    time_deltas: Vec<f64>,
}

impl Samples {
    /// Keeps the event if it comes from V8's profiler, and returns whether it does.
    pub(super) fn take(&mut self, event: &Fields, time: Time) -> bool {
        let kind = match event.name.raw {
            b"Profile" => PartKind::Start,
            b"ProfileChunk" => PartKind::Chunk,
            b"CpuProfile" => PartKind::Whole,
            _ => return false,
        };
        let id = match kind {
            PartKind::Whole if !event.id.is_present() => time.ticks().to_string(),
            _ => event.id.to_text_lossy(),
        };
        let (pid, tid) = (text(event.pid), text(event.tid));
        self.v8.push(Part { kind, pid, id, tid, time, args: event.args.to_vec() });
        true
    }

    pub(super) fn append(&mut self, later: Samples) {
        self.v8.extend(later.v8);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.v8.is_empty() && self.members[1].is_empty()
    }

    pub(super) fn footprint(&self) -> u64 {
        4 * self
            .v8
            .iter()
            .map(|part| &part.args)
            .chain(&self.members)
            .map(|json| json.len() as u64)
            .sum::<u64>()
    }

    pub(super) fn draw(self, out: &mut TraceBuilder) -> Result<(), ReadError> {
        let (mut stacks, mut thread_ids) = (Stacks::default(), ThreadIds::default());
        let profiles = join_parts(self.v8, out);
        let names = AnonymousNames::new(profiles.iter().flat_map(|it| it.profile.functions()));
        for ThreadProfile { pid, id, tid, profile } in &profiles {
            let tid = tid.as_ref().unwrap_or(id);
            let name = format!("{} · JavaScript", thread_name(pid, tid, out));
            let track = sampled_track(pid, &thread_ids.unique(pid, tid, id), &name, out);
            profile.draw(track, false, &names, &mut stacks, out)?;
        }
        draw_members(&self.members, &mut stacks, out)
    }
}

/// Assembles profiles from their parts. Ids are reused, both across threads and within one. So a
/// chunk continues the latest profile with its id on its own thread, or else in its process.
fn join_parts(mut parts: Vec<Part>, out: &mut TraceBuilder) -> Vec<ThreadProfile> {
    let (mut profiles, mut latest) = (Vec::<ThreadProfile>::new(), HashMap::<_, usize>::new());
    parts.sort_compactly_by_key(|part| part.time);
    for Part { kind, pid, id, tid, time, args } in parts {
        let Ok(Args { data }) =
            (if args.is_empty() { Ok(Args::default()) } else { buffering::value(&args) })
        else {
            out.warn(&BAD_SAMPLE, || Place::Part(format!("a piece of the V8 profile {id}")));
            continue;
        };
        let [of_thread, of_process] =
            [Some(tid.clone()), None].map(|tid| (pid.clone(), id.clone(), tid));
        let continued = match kind {
            PartKind::Chunk => latest.get(&of_thread).or(latest.get(&of_process)),
            PartKind::Start => latest.get(&of_process).filter(|&&at| profiles[at].tid.is_none()),
            PartKind::Whole => None,
        };
        let index = continued.copied().unwrap_or_else(|| {
            profiles.push(ThreadProfile { pid, id, tid: None, profile: Profile::default() });
            profiles.len() - 1
        });
        if kind == PartKind::Start {
            latest.extend([(of_thread, index), (of_process, index)]);
        } else if kind == PartKind::Chunk {
            latest.entry(of_process).or_insert(index);
        }
        let ThreadProfile { tid: thread, profile, .. } = &mut profiles[index];
        if kind != PartKind::Chunk || profile.start_time.is_none() {
            let start = data.start_time.or(data.cpu_profile.start_time);
            profile.start_time = start.or(Some(time.ticks() as f64 / 1e3));
            *thread = Some(tid).filter(|_| kind != PartKind::Chunk);
        }
        profile.end_time = data.end_time.or(data.cpu_profile.end_time).or(profile.end_time);
        profile.nodes.extend(data.cpu_profile.nodes);
        profile.samples.extend(data.cpu_profile.samples);
        profile
            .time_deltas
            .extend(data.time_deltas.into_iter().chain(data.cpu_profile.time_deltas));
    }
    profiles.retain(|it| !it.profile.samples.is_empty());
    profiles.sort_compactly(|a, b| (&a.pid, &a.id).cmp(&(&b.pid, &b.id)));
    profiles
}

fn text(id: Token) -> String {
    String::from_utf8_lossy(&identifier(id)).into_owned()
}

fn thread_name(pid: &str, tid: &str, out: &TraceBuilder) -> String {
    let mut id = Vec::new();
    crate::common::track_ids::compose(&mut id, pid.as_bytes(), "", &[tid.as_bytes()]);
    out.find_track(&id).map_or_else(|| format!("Thread {tid}"), |track| out.track_name(track))
}

/// The values of `keys` in the object at the scanner. A missing key gives an absent token.
fn members<'a, const N: usize>(
    scanner: &mut Scanner<'a>,
    keys: [&str; N],
) -> Result<[Token<'a>; N], Stop> {
    let mut found = [Token::default(); N];
    if scanner.peek()? != b'{' {
        return scanner.value().map(|_| found);
    }
    scanner.members(|scanner, key| {
        let value = scanner.value()?;
        keys.iter()
            .position(|it| it.as_bytes() == key.raw)
            .into_iter()
            .for_each(|at| found[at] = value);
        Ok(())
    })?;
    Ok(found)
}

fn draw_members(
    members: &[Vec<u8>; 2],
    stacks: &mut Stacks,
    out: &mut TraceBuilder,
) -> Result<(), ReadError> {
    // Concatenated files each have their own `stackFrames` and `samples`.
    let [mut frames, mut samples] = members.each_ref().map(|text| Scanner::new(text, 0));
    while samples.peek() == Ok(b'[') && draw_pair(&mut frames, &mut samples, stacks, out)? {}
    Ok(())
}

/// Draws one `samples` array, using its `stackFrames`. Returns whether the array was complete.
fn draw_pair(
    frames: &mut Scanner,
    samples: &mut Scanner,
    stacks: &mut Stacks,
    out: &mut TraceBuilder,
) -> Result<bool, ReadError> {
    let (mut tree, mut threads, mut count) =
        (Tree::default(), BTreeMap::<_, Vec<Sample>>::new(), 0);
    let mut ids = HashMap::new();
    let mut number = |id: Token| {
        let next = ids.len() as i64;
        *ids.entry(id.raw.to_vec()).or_insert(next)
    };
    // Ignore damage here: samples that refer to the unread frames are counted as bad below.
    let _ = (frames.peek() == Ok(b'{')).then(|| {
        frames.members(|scanner, id| {
            let [name, parent] = members(scanner, ["name", "parent"])?;
            let function = stacks.function(&name.to_text_lossy(), "", None, out);
            tree.insert(number(id), (parent.is_present().then(|| number(parent)), Some(function)));
            Ok(())
        })
    });
    let of_frame = stacks.of_tree(&tree);
    let scanned = samples.items(|scanner| {
        let [frame, time, pid, tid] = members(scanner, ["sf", "ts", "pid", "tid"])?;
        match thousandths(time.raw).and_then(Time::new).zip(of_frame.get(number(frame))) {
            Some((time, stack)) => threads
                .entry((text(pid), text(tid)))
                .or_default()
                .push(Sample { time, stack, weight: 1.0 }),
            None => bad_sample("`samples`", count, out),
        }
        count += 1;
        Ok(())
    });
    if scanned.is_err() {
        bad_sample("`samples`", count, out);
    }
    threads.into_iter().try_for_each(|((pid, tid), samples)| {
        let name = thread_name(&pid, &tid, out);
        stacks.draw(
            sampled_track(&pid, &tid, &name, out),
            samples,
            SampleTiming::Continuous { end: None },
            out,
        )
    })?;
    Ok(scanned.is_ok())
}
