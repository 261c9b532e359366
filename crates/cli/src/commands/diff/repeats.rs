//! `--runs`: each side is a folder or a zip of repeated runs, which are read one at a time.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};
use flamewalk_engine::Database;
use flamewalk_engine::diff::{RepeatedRuns, Report};

use super::Options;
use crate::args::input;
use crate::files::paths::{self, display_name};

pub(super) fn compare(options: &Options, stacks: Option<usize>) -> Result<Report> {
    let (sides, reading) = ([&options.before, &options.after], options.reading()?);
    let (names, mut repeated) =
        (sides.map(|it| display_name(it)), RepeatedRuns::new(options.timed(), stacks));
    let listed = [runs_in(sides[0], &options.suffix)?, runs_in(sides[1], &options.suffix)?];
    for (name, runs) in names.iter().zip(&listed) {
        runs.iter()
            .try_for_each(|it| RepeatedRuns::check_count(name, it.len()))
            .map_err(Error::msg)?;
    }
    for (side, runs) in listed.iter().enumerate() {
        let Some(runs) = runs else {
            let all =
                options.filters.open_repeat(input::load(&[sides[side].clone()], &reading)?)?;
            repeated.add_all(side, &names[side], &all).map_err(Error::msg)?;
            continue;
        };
        for (path, files) in runs {
            let run = input::load(files, &reading)
                .context("every file in the folders must be a run, or be left out with --suffix")?;
            repeated
                .add(side, &display_name(path), &options.filters.open_repeat(run)?)
                .map_err(Error::msg)?;
        }
    }
    if options.gates.fail_if_slower.is_some() || options.on.is_some() {
        repeated.check_times().map_err(Error::msg)?;
    }
    let pair = repeated.has_decisions().then(|| {
        let first = |side: usize| {
            let files =
                listed[side].as_ref().map_or(vec![sides[side].clone()], |it| it[0].1.clone());
            input::read(&files, &reading).map(|run| (names[side].clone(), run))
        };
        let pair = options.filters.open_pair(Database::beside([first(0)?, first(1)?])?)?;
        Ok::<_, Error>(pair.first_runs(listed.each_ref().map(Option::is_none)))
    });
    let mut report = repeated.finish(pair.transpose()?.as_ref(), options.exact);
    report.names = names;
    Ok(report)
}

/// A run's file or folder, and what to read for it.
type RunFiles = (PathBuf, Vec<PathBuf>);

/// The runs in a folder: each file in it, and each folder in it. `None` for a file, such as a zip.
fn runs_in(folder: &Path, suffix: &str) -> Result<Option<Vec<RunFiles>>> {
    if !paths::is_folder(folder) {
        ensure!(
            !paths::is_stdin(folder),
            "--runs takes two folders or zips, and not standard input"
        );
        ensure!(
            suffix.is_empty(),
            "--suffix chooses among the files of a folder, and {} is none. Unpack it first",
            folder.display()
        );
        return Ok(None);
    }
    let mut runs = Vec::<RunFiles>::new();
    for file in
        paths::files_in(folder)?.into_iter().filter(|it| it.to_string_lossy().ends_with(suffix))
    {
        let run = folder.join(file.strip_prefix(folder)?.iter().next().unwrap_or_default());
        match runs.iter_mut().rfind(|it| it.0 == run) {
            // A whole folder may be a build, or hold other files beside its traces.
            Some(_) if suffix.is_empty() => {}
            Some((_, files)) => files.push(file),
            None => runs.push((run.clone(), vec![if suffix.is_empty() { run } else { file }])),
        }
    }
    Ok(Some(runs))
}
