//! Where in a program's source code a frame is.

use flamewalk_formats::{FirstView, FrameMetadata, Matching};
use flamewalk_protocol::{Position, SourcePlace};

use super::Database;

/// A path with one of these in it is of a compiler, a system or a package manager.
const LIBRARY_FOLDERS: [&str; 14] = [
    "/usr/include/",
    "/usr/lib/",
    "/usr/local/include/",
    "/include/c++/",
    "/lib/clang/",
    "/lib/gcc/",
    "/rustc/",
    "/rust/deps/",
    "/rustlib/",
    "/.cargo/",
    "/site-packages/",
    "/node_modules/",
    "/Microsoft Visual Studio/",
    "/Windows Kits/",
];

pub(crate) fn is_in_library(metadata: &FrameMetadata) -> bool {
    let path = metadata.location.as_ref().and_then(|it| Some(it.file.as_ref()?.replace('\\', "/")));
    path.is_some_and(|path| LIBRARY_FOLDERS.iter().any(|it| path.contains(it)))
}

/// The place that a frame's location, its arguments `file` and `line`, or its name gives.
pub(crate) fn source_place(name: &str, metadata: &FrameMetadata) -> Option<SourcePlace> {
    let of_location = || {
        let location = metadata.location.as_ref()?;
        let position = if location.is_offset { Position::Byte } else { Position::Line };
        Some(SourcePlace {
            file: location.file.clone()?,
            position: position(location.start.try_into().ok()?),
        })
    };
    let of_args = || {
        let line = metadata.args.get("line").map_or(Some(0), |it| it.as_u64()?.try_into().ok());
        let file = metadata.args.get("file")?.as_str()?;
        Some(SourcePlace { file: file.to_owned(), position: Position::Line(line?) })
    };
    let of_name = || {
        place_in_name(name).map(|(file, line)| SourcePlace {
            file: file.to_owned(),
            position: Position::Line(line),
        })
    };
    of_location().or_else(of_name).or_else(of_args)
}

/// Reads `load (data.py:12)`, as py-spy and VizTracer write it, or PyTorch's `data.py(12): load`.
pub(crate) fn place_in_name(name: &str) -> Option<(&str, u32)> {
    let after_name = || name.strip_suffix(')')?.rsplit_once(" (")?.1.rsplit_once(':');
    let (file, line) = after_name().or_else(|| name.split_once("): ")?.0.rsplit_once('('))?;
    Some((file, line.parse().ok()?)).filter(|_| file.contains('.'))
}

impl Database {
    /// Whether a sample of the remarks has any that names a function, and any in a library.
    pub(super) fn has_functions_and_libraries(&self) -> [bool; 2] {
        const SAMPLE: usize = 2000;
        let (mut found, mut decoder) = ([false; 2], self.decoder());
        if self.formats.iter().all(|it| {
            matches!(it.first_view, FirstView::Timeline | FirstView::Merged)
                && it.matching == Matching::Counted
        }) {
            return found;
        }
        let frames = self.trace.tracks().iter().flat_map(|it| it.frames.frames());
        for frame in frames.step_by(self.frame_count() as usize / SAMPLE + 1) {
            let metadata = decoder.frame(frame);
            found = [found[0] || metadata.owner.is_some(), found[1] || is_in_library(&metadata)];
        }
        found
    }
}
