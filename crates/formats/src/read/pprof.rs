//! pprof's `profile.proto`: stacks, each with a value of every sample type, and no times.

use std::collections::{HashMap, HashSet};

use flamewalk_core::{Place, TraceBuilder};
use prost::Message;

use crate::api::error::ReadError;
use crate::api::format::{FirstView, Format};
use crate::api::head::Evidence;
use crate::common::buffering::{BufferingReader, malformed};
use crate::common::json_args;
use crate::common::protobuf::{Value, fields, is_binary};
use crate::common::stacks::{
    AnonymousNames, Definition, Function, MAX_FRAMES, NO_STACK, Stacks, bad_sample, choose_type,
    sampled_track, unit,
};
use crate::common::symbols::demangled;

pub(crate) static FORMAT: Format = Format {
    first_view: FirstView::Merged,
    ..json_args::format(
        "pprof",
        "pprof",
        |head| has_profile_fields(head.bytes).then_some(Evidence::Layout),
        || BufferingReader::reader(read),
    )
};

fn has_profile_fields(head: &[u8]) -> bool {
    let is_fit = |field| matches!(field, (1..=6 | 11 | 13, Value::Bytes(_)) | (7..=10 | 12..=15, Value::Varint(_)));
    is_binary(head)
        && fields(head).all(is_fit)
        && fields(head).any(|it| it.0 > 1)
        && fields(head).count() >= 4
}

/// Every string field is an index into `strings`.
#[derive(Message)]
struct Profile {
    #[prost(message, repeated, tag = "1")]
    sample_types: Vec<SampleType>,
    #[prost(message, repeated, tag = "2")]
    samples: Vec<Sample>,
    #[prost(message, repeated, tag = "4")]
    locations: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    functions: Vec<Symbol>,
    #[prost(bytes = "vec", repeated, tag = "6")]
    strings: Vec<Vec<u8>>,
    /// A single profile has at most one start time. More reveal concatenated profiles.
    #[prost(int64, repeated, tag = "9")]
    start_times: Vec<i64>,
    #[prost(uint64, tag = "14")]
    default_sample_type: u64,
}

#[derive(Message)]
struct SampleType {
    #[prost(uint64, tag = "1")]
    name: u64,
    #[prost(uint64, tag = "2")]
    unit: u64,
}

#[derive(Message)]
struct Sample {
    /// Innermost first.
    #[prost(uint64, repeated, tag = "1")]
    locations: Vec<u64>,
    #[prost(int64, repeated, tag = "2")]
    values: Vec<i64>,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "3")]
    address: u64,
    /// Several if calls were inlined, innermost first.
    #[prost(message, repeated, tag = "4")]
    lines: Vec<Line>,
}

#[derive(Message)]
struct Line {
    #[prost(uint64, tag = "1")]
    function: u64,
}

#[derive(Message)]
struct Symbol {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    name: u64,
    #[prost(uint64, tag = "4")]
    file: u64,
    #[prost(int64, tag = "5")]
    line: i64,
}

impl Profile {
    /// Whether the file is several profiles end to end. Protobuf decodes those as one message, in
    /// which the later profiles' samples would get the first profile's names.
    fn is_concatenated(&self) -> bool {
        let mut ids = HashSet::new();
        self.start_times.len() > 1 || !self.locations.iter().all(|location| ids.insert(location.id))
    }

    /// The sample type that the file names as its default, or else the last. Types whose values are
    /// all zero are skipped.
    fn default_type(&self) -> usize {
        let mut has_values = vec![false; self.sample_types.len()];
        for sample in &self.samples {
            has_values.iter_mut().zip(&sample.values).for_each(|(has, &value)| *has |= value != 0);
        }
        let is_named = |at: usize| self.sample_types[at].name == self.default_sample_type;
        (0..has_values.len()).max_by_key(|&at| (has_values[at], is_named(at))).unwrap_or(0)
    }
}

fn read(bytes: &[u8], wanted: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let profile =
        Profile::decode(bytes).map_err(|error| malformed("the profile", error.to_string()))?;
    if profile.is_concatenated() {
        return Err(ReadError::Malformed {
            place: Place::Part("the file".to_owned()),
            problem: "it holds several concatenated profiles".to_owned(),
            advice: "Write each to a file of its own. `pprof -proto a.pb.gz b.pb.gz > sum.pb.gz` adds them up",
        });
    } else if profile.sample_types.is_empty() || profile.strings.is_empty() {
        let problem = "it has no sample types or no names, so it was probably cut short";
        return Err(malformed("the profile", problem));
    }
    let strings: Vec<_> = profile.strings.iter().map(|it| String::from_utf8_lossy(it)).collect();
    let text = |index: u64| strings.get(index as usize).map_or("", |it| &**it);
    let names: Vec<_> = profile.sample_types.iter().map(|it| text(it.name)).collect();
    let chosen = choose_type(&names, profile.default_type(), wanted, out);
    let (unit, scale) = unit(text(profile.sample_types[chosen].unit));
    out.set_unit(unit);

    let mut stacks = Stacks::default();
    let definition = |it: &Symbol| Definition {
        name: text(it.name),
        file: text(it.file),
        line: Some(it.line),
        column: None,
    };
    let anonymous = AnonymousNames::new(profile.functions.iter().map(definition));
    let symbol = |it: &Symbol| {
        let name = demangled(&anonymous.name(definition(it)));
        (it.id, stacks.function(&name, text(it.file), Some(it.line), out))
    };
    let symbols: HashMap<u64, Function> = profile.functions.iter().map(symbol).collect();
    let mut locations: HashMap<u64, Vec<Function>> = HashMap::new();
    for Location { id, address, lines } in &profile.locations {
        let mut functions: Vec<Function> =
            lines.iter().rev().filter_map(|line| symbols.get(&line.function).copied()).collect();
        functions.extend(
            functions.is_empty().then(|| stacks.function(&format!("{address:#x}"), "", None, out)),
        );
        locations.insert(*id, functions);
    }
    let has_no_stack = profile.samples.iter().any(|sample| sample.locations.is_empty());
    let no_stack = Vec::from_iter(has_no_stack.then(|| stacks.function(NO_STACK, "", None, out)));
    let mut weighed = Vec::new();
    for (number, sample) in profile.samples.iter().enumerate() {
        let path: Option<Vec<&Vec<Function>>> =
            sample.locations.iter().rev().map(|id| locations.get(id)).collect();
        match (path, sample.values.get(chosen)) {
            (_, Some(0)) => {}
            (Some(path), Some(&value @ 1..)) => weighed
                .push((if path.is_empty() { vec![&no_stack] } else { path }, value as f64 * scale)),
            _ => bad_sample("the profile", number, out),
        }
    }
    // One byte can refer to a location, which in a real profile has only a few inlined calls.
    let calls: u64 = weighed.iter().flat_map(|it| &it.0).map(|it| it.len() as u64).sum();
    if calls > MAX_FRAMES.max(8 * bytes.len() as u64) {
        return Err(ReadError::TooManyFrames(MAX_FRAMES));
    }
    // The order of samples means nothing, so sort them to let stacks with a common
    // prefix share frames.
    weighed.sort_by(|a, b| a.0.iter().copied().flatten().cmp(b.0.iter().copied().flatten()));
    let weighed: Vec<_> = weighed
        .into_iter()
        .map(|(path, weight)| (stacks.stack(path.into_iter().flatten().copied()), weight))
        .collect();
    stacks.draw_summed(sampled_track("0", "0", names[chosen], out), weighed.into_iter(), out)
}
