//! `flamewalk gpu`

use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::{slice, thread};

use anyhow::{Result, ensure};
use flamewalk_engine::block_on;
use flamewalk_engine::queries::{GpuExcerpt, GpuReportBuilder, gpu_excerpt, gpu_json};
use flamewalk_protocol::{
    Collective, Escaped, GapCause, GpuDevice, GpuFigures, GpuReport, Unit, counted, device_title,
};

use crate::args::input::{self, Inputs};
use crate::args::scope::ScopeArgs;
use crate::files::paths::{InputFile, display_name, expand};
use crate::terminal::{self, ProgressLine};

/// A compressed file is read on one core, so a few are read at once.
const MAX_FILES_AT_ONCE: usize = 4;
/// How many operators, gaps and collectives the text lists.
const ROWS: usize = 5;
pub(crate) const JSON_GAPS: usize = 100;
const UNIT: Unit = Unit::Nanoseconds;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    scope: ScopeArgs,
    /// List this many of each device's longest gaps [default: 5, or 100 in JSON]
    #[arg(long, value_name = "N")]
    gaps: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let report = report(options)?;
    let mut out = BufWriter::new(io::stdout().lock());
    if options.json {
        if report.devices.is_empty() {
            terminal::report("warning", NO_WORK);
        }
        terminal::write_json(&mut out, &gpu_json(&report))?;
    } else {
        ensure!(!report.devices.is_empty(), NO_WORK);
        report.devices.iter().try_for_each(|device| write_device(&mut out, device))?;
        write_collectives(&mut out, report.collectives)?;
    }
    Ok(out.flush()?)
}

pub(crate) const NO_WORK: &str = "there is no GPU work in the files, or the filters hide it. In PyTorch, record with ProfilerActivity.CUDA";

fn report(Options { inputs, scope, gaps, json }: &Options) -> Result<GpuReport> {
    let (reading, mut builder) = (scope.reading(inputs)?, GpuReportBuilder::default());
    let max_gaps = gaps.unwrap_or(if *json { JSON_GAPS } else { ROWS });
    let excerpt = |paths: &[PathBuf]| -> Result<GpuExcerpt> {
        Ok(block_on(gpu_excerpt(&scope.open(input::load(paths, &reading)?)?, max_gaps)))
    };
    // A link's range and tracks are those of all its files on one timeline.
    if scope.link().is_some() {
        let name = |member: &str| {
            if member.is_empty() { display_name(&inputs.files[0]) } else { member.to_owned() }
        };
        builder.add(excerpt(&inputs.files)?, &name);
        return Ok(builder.finish());
    }
    let (files, progress, mut read) =
        (expand(&inputs.files)?, ProgressLine::of_files("Reading"), 0);
    let at_once = thread::available_parallelism().map_or(1, usize::from).min(MAX_FILES_AT_ONCE);
    for (done, some) in (0..).step_by(at_once).zip(files.chunks(at_once)) {
        progress.show(done, Some(files.len() as u64));
        let excerpts = thread::scope(|threads| {
            let started = Vec::from_iter(
                some.iter().map(|it| threads.spawn(|| excerpt(slice::from_ref(&it.path)))),
            );
            Vec::from_iter(
                started
                    .into_iter()
                    .map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            )
        });
        for (InputFile { path, is_in_folder, .. }, excerpt) in some.iter().zip(excerpts) {
            let file = display_name(path);
            match excerpt {
                Err(error) if *is_in_folder => terminal::report("left out", &format!("{error:#}")),
                other => {
                    builder.add(other?, &|member| {
                        if member.is_empty() { file.clone() } else { format!("{file}/{member}") }
                    });
                    read += 1;
                }
            }
        }
    }
    ensure!(read > 0, "nothing in {} could be read", display_name(&inputs.files[0]));
    Ok(builder.finish())
}

fn write_device(out: &mut impl Write, device: &GpuDevice) -> io::Result<()> {
    writeln!(out, "{} ({})", device_title(device.rank, device.device), Escaped(&device.file))?;
    let headings = ["span"].into_iter().chain(GpuFigures::PARTS).chain(["overlap"]);
    writeln!(out, "{}  step", String::from_iter(headings.map(|it| format!("{it:>13}"))))?;
    let steps = device.steps.iter().map(|it| (&*it.name, &it.figures));
    for (name, figures) in [("(all)", &device.figures)].into_iter().chain(steps) {
        let times = [figures.span].into_iter().chain(figures.parts()).chain([figures.overlap]);
        writeln!(
            out,
            "{}  {}",
            String::from_iter(times.map(|it| format!("{:>13}", UNIT.brief(it)))),
            Escaped(name)
        )?;
    }
    writeln!(out, "\n{:>13}{:>13}  operator", "GPU time", "count")?;
    for time in device.operators.iter().take(ROWS) {
        writeln!(
            out,
            "{:>13}{:>13}  {}",
            UNIT.brief(time.total),
            time.count,
            Escaped(&time.operator)
        )?;
    }
    if !device.gaps.is_empty() {
        let by_cause = GapCause::ALL
            .map(|it| format!("{} {}", it.word(), UNIT.brief(device.idle_by_cause[it as usize])));
        writeln!(
            out,
            "\nIdle by cause: {}\n{:>13}{:>13}{:>8}  next operator (and the CPU meanwhile)",
            by_cause.join(", "),
            "gap",
            "at",
            "cause"
        )?;
    }
    for gap in &device.gaps {
        write!(
            out,
            "{:>13}{:>13}{:>8}  {}",
            UNIT.brief(gap.length),
            UNIT.brief(gap.offset),
            gap.cause.word(),
            Escaped(&gap.next_operator.name)
        )?;
        gap.meanwhile
            .iter()
            .take(1)
            .try_for_each(|frame| write!(out, " ({})", Escaped(&frame.name)))?;
        writeln!(out)?;
    }
    writeln!(out)
}

fn write_collectives(out: &mut impl Write, mut collectives: Vec<Collective>) -> io::Result<()> {
    if collectives.is_empty() {
        return Ok(());
    }
    collectives.sort_by_key(|it| Reverse(it.wait));
    writeln!(
        out,
        "The longest waits in {}",
        counted(collectives.len() as u64, "collective", "collectives")
    )?;
    writeln!(out, "{:>13}  {:<20}{:<20}collective", "wait", "came last", "step")?;
    for Collective { kernel, step, last_rank, last_device, wait, .. } in
        collectives.iter().take(ROWS)
    {
        let step = Escaped(step.as_deref().unwrap_or("-")).to_string();
        writeln!(
            out,
            "{:>13}  {:<19} {step:<19} {}",
            UNIT.brief(*wait),
            device_title(*last_rank, *last_device),
            Escaped(&kernel.name)
        )?;
    }
    Ok(())
}
