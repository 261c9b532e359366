//! Tells which step of a build wrote a trace, from the paths of the log and of the trace.

use std::collections::HashMap;

use flamewalk_core::{FrameRef, Layer, Trace};
use flamewalk_formats::Format;

pub(crate) struct BuildSteps {
    /// The log's folder, which ends with a slash unless it is empty.
    folder: String,
    /// For each file name: the paths with that name that a step may have written, and that step.
    traces: HashMap<String, Vec<(String, FrameRef)>>,
}

/// A path with forward slashes, and without the ending that compression adds.
fn plain(path: &str) -> String {
    let path = path.trim_start_matches("./");
    [".gz", ".zst"].iter().find_map(|it| path.strip_suffix(it)).unwrap_or(path).replace('\\', "/")
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn ends_with_path(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

impl BuildSteps {
    /// `None` unless the file is a build's log.
    pub(super) fn of(name: &str, log: &Trace, format: &Format) -> Option<BuildSteps> {
        let (trace_of_step, name, mut traces) =
            (format.trace_of_step?, plain(name), HashMap::<_, Vec<_>>::new());
        for (track, steps) in (0..).zip(log.tracks().iter().map(|it| &it.frames)) {
            for frame in steps.ids() {
                if let Some(path) =
                    trace_of_step(log.labels().name(steps[frame].label())).map(|it| plain(&it))
                {
                    let step = FrameRef { track, layer: Layer::Frames, frame };
                    traces.entry(file_name(&path).to_owned()).or_default().push((path, step));
                }
            }
        }
        Some(BuildSteps { folder: name[..name.len() - file_name(&name).len()].to_owned(), traces })
    }

    pub(super) fn is_in_folder(&self, name: &str) -> bool {
        plain(name).starts_with(&self.folder)
    }

    /// A trace that was copied out of its build often lies right beside the log.
    pub(super) fn may_have_written(&self, name: &str) -> bool {
        let is_beside_log =
            plain(name).strip_prefix(&self.folder).is_some_and(|it| !it.contains('/'));
        self.by_path(name).is_some() || is_beside_log && self.by_file_name(name).is_some()
    }

    /// The step whose trace would have this path.
    pub(super) fn by_path(&self, name: &str) -> Option<FrameRef> {
        let name = plain(name);
        let (relative, candidates) =
            (name.strip_prefix(&self.folder), self.traces.get(file_name(&name))?);
        let is_it = |path: &str| match path.starts_with('/') || path.contains(":/") {
            true => ends_with_path(path, relative.unwrap_or(&name)),
            // With `builddir`, paths do not start from the log's folder.
            false => Some(path) == relative || path.contains('/') && ends_with_path(&name, path),
        };
        candidates
            .iter()
            .filter(|it| is_it(&it.0))
            .max_by_key(|it| (Some(&*it.0) == relative, it.0.len()))
            .map(|it| it.1)
    }

    /// The only step whose trace would have this file name. A dropped file has lost its folder.
    pub(super) fn by_file_name(&self, name: &str) -> Option<FrameRef> {
        let [(_, only)] = **self.traces.get(file_name(&plain(name)))? else { return None };
        Some(only)
    }
}
