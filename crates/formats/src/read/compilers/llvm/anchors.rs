//! Finds, for each remark, the frame of its pass and function in clang's `-ftime-trace`.

use std::collections::HashMap;

use flamewalk_core::{FrameRef, Layer, Place, Role, Trace, Warning, WarningKind};

use crate::api::format::{ArgsDecoder, RemarkAnchors};
use crate::read::compilers::remark::{Remark, StoredArgs};

static UNANCHORED: WarningKind = WarningKind {
    id: "unpinned",
    is_data_loss: false,
    one: "remark has no frame of its pass",
    many: "remarks have no frame of their pass",
    explanation: "Such a remark is put under a pass manager of its function, or else under the \
        whole compile. clang leaves out short passes unless it is given `-ftime-trace-granularity=0`, \
        and clang 14 does not say which function the inliner ran on.",
};

/// A remark's pass, its name (empty for any) and the frame's name, for passes whose frames are not
/// simply named after them. The last row that matches is tried first.
const ALIASES: [(&str, &str, &str); 5] = [
    ("inline", "", "InlinerPass"),
    ("inline", "AlwaysInline", "AlwaysInlinerPass"),
    ("loop-unroll", "FullyUnrolled", "LoopFullUnrollPass"),
    ("transform-warning", "", "WarnMissedTransformationsPass"),
    ("loop-idiom", "", "LoopIdiomRecognizePass"),
];

/// The names of the frames that contain a function's passes, in the middle end and the back end.
const MANAGER: &str = "PassManager<";
const BACK_END: &str = "OptFunction";

pub(super) fn find_anchors(
    remarks: &Trace,
    timed: &Trace,
    of_timed: &mut ArgsDecoder,
) -> RemarkAnchors {
    let (pass_frames, mut raw_args) = (PassFrames::of(timed, of_timed), remarks.raw_args());
    let mut anchored = RemarkAnchors { anchors: Vec::new(), evidence: 0, warning: None };
    for forest in remarks.tracks().iter().map(|track| &track.frames) {
        // Remarks are at depth 2, below their function and pass and above their explanations.
        for frame in forest.ids().filter(|&id| forest.depth(id) == 2) {
            let raw_args =
                forest[frame].events().next().and_then(|it| StoredArgs::parse(raw_args.get(it)));
            let Some(StoredArgs::Remark(remark)) = raw_args else { continue };
            let own = pass_frames.of_pass(&remark);
            let near = own.or_else(|| pass_frames.find(&remark.function, MANAGER));
            if own.is_none() && !remark.is_statistic() {
                let first = Place::Line(remark.line);
                anchored
                    .warning
                    .get_or_insert(Warning { kind: &UNANCHORED, count: 0, first })
                    .count += 1;
            }
            anchored.evidence += usize::from(near.is_some());
            let frame_ref = FrameRef { track: 0, layer: Layer::Frames, frame };
            anchored.anchors.extend(
                near.or(pass_frames.whole.map(|(_, whole)| whole))
                    .map(|pass_frame| (frame_ref, pass_frame)),
            );
        }
    }
    anchored
}

/// An index of the pass frames in a timed trace. A pass runs on a function several times and a
/// remark does not say which run made it, so the longest run is used.
#[derive(Default)]
struct PassFrames {
    /// The longest frame and its duration, keyed by function and [`simplified`] pass name.
    longest: HashMap<(String, String), (i64, FrameRef)>,
    whole: Option<(i64, FrameRef)>,
}

impl PassFrames {
    fn of(timed: &Trace, decoder: &mut ArgsDecoder) -> PassFrames {
        let mut pass_frames = PassFrames::default();
        for (track, source) in (0..).zip(timed.tracks()).filter(|(_, it)| it.role == Role::Thread) {
            for id in source.frames.ids() {
                let frame = &source.frames[id];
                let pass_frame =
                    (frame.duration(), FrameRef { track, layer: Layer::Frames, frame: id });
                pass_frames.whole =
                    pass_frames.whole.filter(|whole| whole.0 >= pass_frame.0).or(Some(pass_frame));
                let name = timed.labels().name(frame.label());
                let name = simplified(if name.starts_with(MANAGER) { MANAGER } else { name });
                let detail = decoder.frame(frame).text("detail").unwrap_or_default();
                for function in functions(&detail) {
                    let key = (function.to_owned(), name.clone());
                    let longest = pass_frames.longest.entry(key).or_insert(pass_frame);
                    *longest = pass_frame.max(*longest);
                }
            }
        }
        pass_frames
    }

    fn of_pass(&self, remark: &Remark) -> Option<FrameRef> {
        let aliases = ALIASES.into_iter().rev().filter(|&(pass, name, _)| {
            pass == remark.pass && (name.is_empty() || name == remark.name)
        });
        let own = if remark.is_statistic() { BACK_END } else { &remark.pass };
        let mut names = aliases.map(|(.., alias)| alias).chain([own]);
        names.find_map(|name| self.find(&remark.function, name))
    }

    fn find(&self, function: &str, pass: &str) -> Option<FrameRef> {
        self.longest.get(&(function.to_owned(), simplified(pass))).map(|&(_, frame_ref)| frame_ref)
    }
}

/// `loop-vectorize` and `LoopVectorizePass` alike give `loopvectorize`.
fn simplified(pass: &str) -> String {
    pass.strip_suffix("Pass").unwrap_or(pass).replace('-', "").to_lowercase()
}

/// The functions named in a frame's `detail` argument. A detail is `f`, `(f, g)` for functions that
/// call each other, or `loop %l in function f`.
fn functions(detail: &str) -> impl Iterator<Item = &str> {
    let list = detail.rsplit(" in function ").next().unwrap_or(detail);
    list.trim_matches(['(', ')']).split(", ").filter(|function| !function.is_empty())
}
