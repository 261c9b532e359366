//! speedscope's own JSON. A profile is a list of samples, or of frames that open and close.

use flamewalk_core::{Place, Role, TraceBuilder, TrackId, Unit, WarningKind};
use serde::Deserialize;
use serde_json::Value;

use crate::api::error::ReadError;
use crate::api::format::Format;
use crate::api::on_demand::on_demand;
use crate::common::buffering::{BufferingReader, malformed};
use crate::common::stacks::{
    AnonymousNames, Definition, Function, OTHER_TYPE, SAMPLES, Stacks, TIME, bad_sample,
    choose_type, sampled_track, time_of,
};
use crate::common::track_ids::process;
use crate::common::{buffering, json_args, stacks};

pub(crate) static FORMAT: Format = json_args::format(
    "speedscope",
    "speedscope JSON",
    |head| head.keys(&[], &["shared.frames", "profiles.unit"]),
    on_demand!("speedscope", BufferingReader::reader(read)),
);

static OUT_OF_ORDER: WarningKind = WarningKind {
    id: "out-of-order",
    is_data_loss: false,
    one: "event is out of order",
    many: "events are out of order",
    explanation: "Events must go forwards in time, and close the innermost frame first. They were sorted and paired by \
        name, so a frame that outlives its parent is on an overflow track.",
};

#[derive(Deserialize)]
struct File {
    shared: Shared,
    profiles: Vec<Profile>,
}

#[derive(Deserialize)]
struct Shared {
    frames: Vec<Frame>,
}

#[derive(Deserialize)]
struct Frame {
    name: String,
    file: Option<String>,
    line: Option<i64>,
    col: Option<i64>,
}

impl Frame {
    fn definition(&self) -> Definition<'_> {
        let file = self.file.as_deref().unwrap_or_default();
        Definition { name: &self.name, file, line: self.line, column: self.col }
    }
}

/// Older versions of PerfView and dotnet-trace put numbers in quotes.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "Value")]
struct Number(f64);

impl TryFrom<Value> for Number {
    type Error = String;

    fn try_from(value: Value) -> Result<Number, String> {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        number
            .filter(|it| it.is_finite())
            .map(Number)
            .ok_or_else(|| format!("{value} is not a number"))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Profile {
    name: Option<String>,
    unit: String,
    end_value: Number,
    events: Vec<Event>,
    /// Each sample is a list of frame indexes, outermost first.
    samples: Vec<Vec<usize>>,
    weights: Vec<Number>,
}

#[derive(Deserialize)]
struct Event {
    r#type: EventType,
    at: Number,
    frame: usize,
}

#[derive(PartialEq, Deserialize)]
enum EventType {
    #[serde(rename = "O")]
    Open,
    #[serde(rename = "C")]
    Close,
}

fn read(bytes: &[u8], wanted: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let (File { shared, profiles }, mut stacks) = (buffering::value(bytes)?, Stacks::default());
    if profiles.is_empty() {
        return Err(malformed("the file", "it has no profiles"));
    }
    let names = AnonymousNames::new(shared.frames.iter().map(Frame::definition));
    let function = |frame: &Frame| {
        let definition = frame.definition();
        stacks.function(&names.name(definition), definition.file, definition.line, out)
    };
    let functions: Vec<Function> = shared.frames.iter().map(function).collect();
    let type_of = |profile: &Profile| match stacks::unit(&profile.unit).0 {
        Unit::Nanoseconds => TIME,
        Unit::Bytes => "bytes",
        _ => "weight",
    };
    let mut types = Vec::new();
    for name in profiles
        .iter()
        .map(type_of)
        .chain(profiles.iter().all(|it| it.events.is_empty()).then_some(SAMPLES))
    {
        types.extend((!types.contains(&name)).then_some(name));
    }
    let chosen = types[choose_type(&types, 0, wanted, out)];
    for (number, profile) in profiles.iter().enumerate() {
        let name = profile.name.clone().unwrap_or_else(|| format!("Profile {}", number + 1));
        if chosen != SAMPLES && chosen != type_of(profile) {
            out.warn(&OTHER_TYPE, || Place::Part(name));
            continue;
        }
        let (unit, scale) = stacks::unit(if chosen == SAMPLES { "" } else { &profile.unit });
        out.set_unit(unit);
        let group = process(out, b"0");
        let track = out.track(
            format!("0:{number}").as_bytes(),
            group,
            Role::Thread,
            name.clone(),
            number as u64,
        );
        read_events(profile, (&name, track, scale), &stacks, &functions, out)?;
        let mut weighed = Vec::new();
        for (at, frames) in profile.samples.iter().enumerate() {
            let stack: Option<Vec<Function>> =
                frames.iter().map(|&frame| functions.get(frame).copied()).collect();
            match stack.zip(profile.weights.get(at).filter(|weight| weight.0 >= 0.0)) {
                Some((stack, Number(weight))) => weighed.push((
                    stacks.stack(stack),
                    if chosen == SAMPLES { 1.0 } else { weight * scale },
                )),
                None => bad_sample(&name, at, out),
            }
        }
        stacks.draw_summed(
            sampled_track("0", &number.to_string(), &name, out),
            weighed.into_iter(),
            out,
        )?;
    }
    Ok(())
}

fn read_events(
    profile: &Profile,
    (name, track, scale): (&str, TrackId, f64),
    stacks: &Stacks,
    functions: &[Function],
    out: &mut TraceBuilder,
) -> Result<(), ReadError> {
    let (mut open, mut last) = (Vec::new(), f64::MIN);
    for (number, Event { r#type, at: Number(at), frame }) in profile.events.iter().enumerate() {
        let place = || format!("event {} of {name}", number + 1);
        let (&function, time) = functions
            .get(*frame)
            .zip(time_of(at * scale))
            .ok_or_else(|| malformed(place(), "it has no such frame, or no usable time"))?;
        let (label, event) = stacks.frame(function, out);
        let is_in_turn = if *r#type == EventType::Open {
            out.begin(track, time, label, event);
            open.push(frame);
            true
        } else {
            out.end(track, time, label, event);
            open.pop() == Some(frame)
        };
        if std::mem::replace(&mut last, *at) > *at || !is_in_turn {
            out.warn(&OUT_OF_ORDER, || Place::Part(place()));
        }
    }
    time_of(profile.end_value.0 * scale)
        .filter(|_| !open.is_empty())
        .into_iter()
        .for_each(|end| out.cover(end));
    Ok(())
}
