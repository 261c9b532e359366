//! What is compared: two files, or two folders file by file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, bail, ensure};
use flamewalk_engine::Database;
use flamewalk_engine::diff::Report;
use flamewalk_protocol::Change;

use super::Options;
use crate::args::input;
use crate::files::paths::{self, display_name};
use crate::terminal::ProgressLine;

pub(super) fn compare(
    options: &Options,
    compare: impl Fn(Database) -> Result<Report>,
) -> Result<Report> {
    let paths = [&options.before, &options.after];
    let reading = options.reading()?;
    let open = |path: &Path| {
        input::load(&[path.to_owned()], &reading).map(|run| (display_name(path), run))
    };
    // A build is one run, however many files it has.
    let is_build = |path: &Path| options.suffix.is_empty() && paths::is_build_folder(path);
    if options.loaded.iter().any(Option::is_some) {
        let run = |side: usize| match options.loaded[side].as_deref().cloned() {
            Some(run) => run
                .check_room_for_copy()
                .map(|()| (display_name(paths[side]), run))
                .map_err(Error::msg),
            None => open(paths[side]),
        };
        return compare(Database::beside([run(0)?, run(1)?])?);
    }
    match paths.map(|path| path.is_dir() && !is_build(path)) {
        [false, false] => {
            ensure!(
                !paths.iter().all(|path| paths::is_stdin(path)),
                "only one run can come from standard input"
            );
            return compare(Database::beside([open(paths[0])?, open(paths[1])?])?);
        }
        [true, true] => {}
        _ if paths.iter().all(|path| path.is_dir()) => {
            bail!(
                "only one of the folders has a .ninja_log. Name two builds, or choose files with --suffix"
            )
        }
        [is_before, _] => {
            let (folder, other) = (paths[usize::from(!is_before)], paths[usize::from(is_before)]);
            paths::open(other)?;
            bail!(
                "{} is a folder, but {} is not. Name two files or two folders",
                folder.display(),
                other.display()
            )
        }
    }
    let [before, after] =
        [files_in(paths[0], &options.suffix)?, files_in(paths[1], &options.suffix)?];
    ensure!(!before.is_empty() || !after.is_empty(), "neither folder has a file to compare");
    ensure!(
        !before.is_empty() || !options.gates.is_any_set(),
        "the baseline, {}, has no file to compare, so no gate could fail. Check its path, and --suffix",
        paths[0].display()
    );
    let mut report = Report::default();
    report.names = paths.map(|path| display_name(path));
    let (progress, total) = (ProgressLine::of_files("Comparing"), before.union(&after).count());
    for (done, file) in (0..).zip(before.union(&after)) {
        progress.show(done, Some(total as u64));
        let open = |side: usize| {
            open(&paths[side].join(file))
                .context("every file in the folders must be a trace, or be left out with --suffix")
        };
        let blank = |(_, other): &(String, Database)| (String::new(), other.blank());
        let (change, runs) = match (before.contains(file), after.contains(file)) {
            (true, true) => (None, [open(0)?, open(1)?]),
            (true, false) => open(0)
                .map(|run| (blank(&run), run))
                .map(|(blank, run)| (Some(Change::Removed), [run, blank]))?,
            (false, _) => open(1).map(|run| (Some(Change::Added), [blank(&run), run]))?,
        };
        report.add_file(
            &file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            change,
            compare(Database::beside(runs)?)?,
        );
    }
    Ok(report)
}

/// The folder's files whose names have the suffix, as relative paths.
fn files_in(folder: &Path, suffix: &str) -> Result<BTreeSet<PathBuf>> {
    let files = paths::files_in(folder)?.into_iter();
    let wanted = files
        .filter(|path| path.file_name().is_some_and(|it| it.to_string_lossy().ends_with(suffix)));
    wanted.map(|path| Ok(path.strip_prefix(folder)?.to_owned())).collect()
}
