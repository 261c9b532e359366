//! pprof's `profile.proto`: stacks, each with a value of every sample type, and no times.

use flamewalk_core::{Place, TraceBuilder};
use foldhash::{HashMap, HashSet};
use prost::Message;

use crate::api::error::ReadError;
use crate::api::format::{FirstView, Format};
use crate::api::head::Evidence;
use crate::api::on_demand::on_demand;
use crate::common::buffering::{BufferingReader, malformed};
use crate::common::json_args;
use crate::common::protobuf::{Value, fields, is_binary};
use crate::common::stacks::{
    AnonymousNames, Definition, Function, LineWeights, MAX_FRAMES, NO_STACK, Stacks, bad_sample,
    choose_type, sampled_track, unit,
};
use crate::common::symbols::demangled;

pub(crate) static FORMAT: Format = Format {
    first_view: FirstView::Merged,
    ..json_args::format(
        "pprof",
        "pprof",
        |head| has_profile_fields(head.bytes).then_some(Evidence::Layout),
        on_demand!("pprof", BufferingReader::reader(read)),
    )
};

fn has_profile_fields(head: &[u8]) -> bool {
    let is_fit = |field| matches!(field, (1..=6 | 11 | 13, Value::Bytes(_)) | (7..=10 | 12..=15, Value::Varint(_)));
    is_binary(head)
        && fields(head).all(is_fit)
        && fields(head).any(|it| it.0 > 1)
        && fields(head).count() >= 4
}

/// A profile without its samples, which are read one at a time. Every string field is an index into
/// `strings`.
#[derive(Message)]
struct Profile {
    #[prost(message, repeated, tag = "1")]
    sample_types: Vec<SampleType>,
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

#[derive(Default)]
struct Sample {
    /// Innermost first.
    locations: Vec<u64>,
    /// Empty if the sample is damaged.
    values: Vec<i64>,
}

fn each_sample(profile: &[u8], mut take: impl FnMut(&Sample)) {
    let mut sample = Sample::default();
    for (_, message) in fields(profile).filter(|it| it.0 == 2) {
        let (Sample { locations, values }, mut own) = (&mut sample, fields(message.bytes()));
        let _ = (locations.clear(), values.clear());
        for (number, value) in own.by_ref() {
            match number {
                1 => value.each_number(false, |id| locations.push(id)),
                2 => value.each_number(false, |it| values.push(it as i64)),
                _ => {}
            }
        }
        values.truncate(if own.rest.is_empty() { usize::MAX } else { 0 });
        take(&sample);
    }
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
    #[prost(int64, tag = "2")]
    line: i64,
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
        let mut ids = HashSet::default();
        self.start_times.len() > 1 || !self.locations.iter().all(|location| ids.insert(location.id))
    }

    /// The sample type that the file names as its default, or else the last. Types whose values are
    /// all zero are skipped.
    fn default_type(&self, has_values: &[bool]) -> usize {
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
    let inlined = profile.locations.iter().filter(|it| it.lines.len() > 1);
    let inlined: HashMap<u64, u64> = inlined.map(|it| (it.id, it.lines.len() as u64)).collect();
    let (mut has_values, mut calls) = (vec![false; names.len()], 0);
    each_sample(bytes, |Sample { locations, values }| {
        has_values.iter_mut().zip(values).for_each(|(has, &value)| *has |= value != 0);
        calls += locations.iter().map(|id| inlined.get(id).unwrap_or(&1)).sum::<u64>();
    });
    // One byte can refer to a location, which in a real profile has only a few inlined calls.
    if calls > MAX_FRAMES.max(8 * bytes.len() as u64) {
        return Err(ReadError::TooManyFrames(MAX_FRAMES));
    }
    let chosen = choose_type(&names, profile.default_type(&has_values), wanted, out);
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
    let mut locations: HashMap<u64, Vec<Function>> = HashMap::default();
    for Location { id, address, lines } in &profile.locations {
        let mut functions: Vec<Function> =
            lines.iter().rev().filter_map(|line| symbols.get(&line.function).copied()).collect();
        functions.extend(
            functions.is_empty().then(|| stacks.function(&format!("{address:#x}"), "", None, out)),
        );
        locations.insert(*id, functions);
    }
    let innermost = |it: &Location| {
        let Line { function, line } = it.lines.first()?;
        Some((it.id, (*symbols.get(function)?, *line)))
    };
    let places: HashMap<u64, (Function, i64)> =
        profile.locations.iter().filter_map(innermost).collect();
    let (mut weights, mut lines, mut number) = (HashMap::default(), LineWeights::default(), 0);
    each_sample(bytes, |sample| {
        let no_stack =
            sample.locations.is_empty().then(|| stacks.function(NO_STACK, "", None, out));
        let root = stacks.stack(no_stack);
        let call = |caller, id| {
            Some(locations.get(id)?.iter().fold(caller, |caller, &it| stacks.call(caller, it)))
        };
        match sample.values.get(chosen) {
            Some(0) => {}
            Some(&value @ 1..)
                if let Some(stack) = sample.locations.iter().rev().try_fold(root, call) =>
            {
                lines.add(
                    sample.locations.first().and_then(|id| places.get(id).copied()),
                    value as f64,
                );
                *weights.entry(stack).or_default() += value as f64 * scale
            }
            _ => bad_sample("the profile", number, out),
        }
        number += 1;
    });
    lines.finish(&stacks, out);
    stacks.draw_merged(sampled_track("0", "0", names[chosen], out), &weights, out)
}
