//! One sampled profile, in each format of profile. `samples` is the number of samples.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, Write};

use crate::calls::{CallEvent, Calls};
use crate::protobuf::new;

const FUNCTIONS: usize = 3000;
/// How many calls and returns happen between two samples.
const EVENTS_IN_A_SAMPLE: usize = 4;

struct Profile {
    /// Each distinct stack's parent and innermost function. A parent comes before its children.
    stacks: Vec<(Option<usize>, usize)>,
    samples: Vec<usize>,
}

impl Profile {
    fn new(samples: u64) -> Profile {
        let (mut profile, mut known) =
            (Profile { stacks: Vec::new(), samples: Vec::new() }, HashMap::new());
        // The program repeats itself, so most stacks are seen several times.
        let round = || Calls::new(6, samples / 4 + 12, FUNCTIONS, 30);
        let (mut events, mut current) = (std::iter::repeat_with(round).flatten(), None);
        while profile.samples.len() < samples as usize {
            for event in events.by_ref().take(EVENTS_IN_A_SAMPLE) {
                current = match event {
                    CallEvent::Exit(..) => current.and_then(|it: usize| profile.stacks[it].0),
                    CallEvent::Enter(call) => {
                        Some(*known.entry((current, call.name)).or_insert_with_key(|&stack| {
                            profile.stacks.push(stack);
                            profile.stacks.len() - 1
                        }))
                    }
                };
            }
            profile.samples.extend(current);
        }
        profile
    }

    /// The functions of a stack, innermost first.
    fn functions(&self, stack: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(stack), |&it| self.stacks[it].0).map(|it| self.stacks[it].1)
    }
}

fn name(function: usize) -> String {
    format!("engine::module_{}::step_{function}", function % 40)
}

fn file(function: usize) -> String {
    format!("/srv/app/src/module_{}.js", function % 40)
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", Vec::from_iter(items.into_iter().map(|it| it.to_string())).join(","))
}

pub(crate) fn folded(out: &mut dyn Write, samples: u64) -> io::Result<()> {
    let profile = Profile::new(samples);
    profile.samples.iter().try_for_each(|&stack| {
        let mut names = Vec::from_iter(profile.functions(stack).map(name));
        names.reverse();
        writeln!(out, "{} {}", names.join(";"), 1 + stack % 9)
    })
}

pub(crate) fn perf_script(out: &mut dyn Write, samples: u64) -> io::Result<()> {
    let profile = Profile::new(samples);
    for (at, &stack) in profile.samples.iter().enumerate() {
        let (seconds, microseconds) = (5000 + at / 1000, at % 1000 * 1000);
        writeln!(out, "engine   41872 {seconds}.{microseconds:06}:    1000000 cpu-clock:pppH: ")?;
        for function in profile.functions(stack) {
            let (address, offset) = (0x55d0_c100_0000 + 512 * function, 4 * (function % 50));
            writeln!(
                out,
                "\t{address:16x} {}+{offset:#x} (/opt/engine/bin/engine)",
                name(function)
            )?;
        }
        writeln!(out)?;
    }
    Ok(())
}

pub(crate) fn v8(out: &mut dyn Write, samples: u64) -> io::Result<()> {
    let Profile { stacks, samples } = Profile::new(samples);
    let mut children = vec![Vec::new(); stacks.len() + 1];
    for (id, (parent, _)) in (2..).zip(&stacks) {
        children[parent.map_or(0, |it| it + 1)].push(id);
    }
    let functions = stacks.iter().map(|&(_, it)| (name(it), format!("file://{}", file(it)), it));
    let functions = [("(root)".to_owned(), String::new(), 0)].into_iter().chain(functions);
    let nodes = (1..).zip(functions).zip(children).map(|((id, (name, url, line)), children)| {
        format!(
            r#"{{"id":{id},"callFrame":{{"functionName":"{name}","scriptId":"{}","url":"{url}","lineNumber":{line},"columnNumber":2}},"hitCount":1,"children":{}}}"#,
            line % 40,
            list(children)
        )
    });
    write!(
        out,
        r#"{{"nodes":{},"startTime":5000000,"endTime":{},"samples":{},"timeDeltas":{}}}"#,
        list(nodes),
        5_000_000 + 1100 * samples.len(),
        list(samples.iter().map(|it| it + 2)),
        list(samples.iter().map(|it| 1000 + it % 90))
    )
}

/// The processed form, as samply writes it.
pub(crate) fn firefox(out: &mut dyn Write, samples: u64) -> io::Result<()> {
    let Profile { stacks, samples } = Profile::new(samples);
    let (functions, zeros) = (list(0..FUNCTIONS), |count| list((0..count).map(|_| 0)));
    let prefixes = stacks.iter().map(|it| it.0.map_or("null".to_owned(), |it| it.to_string()));
    write!(
        out,
        r#"{{"meta":{{"preprocessedProfileVersion":49,"interval":1.0}},"libs":[],"threads":[{{"name":"engine","pid":"41872","tid":"41872",
"stackTable":{{"length":{},"prefix":{},"frame":{},"category":{categories},"subcategory":{categories}}},
"frameTable":{{"length":{FUNCTIONS},"func":{functions}}},"funcTable":{{"length":{FUNCTIONS},"name":{functions}}},"stringArray":{},
"samples":{{"length":{},"stack":{},"time":{},"weight":{},"weightType":"samples","threadCPUDelta":{}}}}}]}}"#,
        stacks.len(),
        list(prefixes),
        list(stacks.iter().map(|it| it.1)),
        list((0..FUNCTIONS).map(|it| format!("\"{}\"", name(it)))),
        samples.len(),
        list(&samples),
        list(samples.iter().enumerate().map(|(at, stack)| format!("{at}.{:06}", stack % 90_000))),
        list(samples.iter().map(|_| 1)),
        list(samples.iter().map(|it| 900 + it % 99)),
        categories = zeros(stacks.len()),
    )
}

pub(crate) fn pprof(out: &mut dyn Write, samples: u64) -> io::Result<()> {
    const STRINGS: [&str; 5] = ["", "samples", "count", "cpu", "nanoseconds"];
    let profile = Profile::new(samples);
    let sample_type = |name| new().inner(1, new().number(1, name).number(2, name + 1));
    [1, 3].into_iter().try_for_each(|name| out.write_all(&sample_type(name).0))?;
    for &stack in &profile.samples {
        let locations = Vec::from_iter(profile.functions(stack).map(|it| it as u64 + 1));
        let sample = new().numbers(1, &locations).numbers(2, &[1, 10_000_000]);
        out.write_all(&new().inner(2, sample).0)?;
    }
    for id in 1..=FUNCTIONS as u64 {
        let (name, line) = (STRINGS.len() as u64 + 2 * (id - 1), new().number(1, id).number(2, id));
        let location = new().number(1, id).number(3, 0x40_0000 + 512 * id).inner(4, line);
        let function = new().number(1, id).number(2, name).number(4, name + 1).number(5, id);
        out.write_all(&new().inner(4, location).inner(5, function).0)?;
    }
    let mut strings = STRINGS
        .map(String::from)
        .into_iter()
        .chain((0..FUNCTIONS).flat_map(|it| [name(it), file(it)]));
    strings.try_for_each(|text| out.write_all(&new().text(6, text).0))
}
