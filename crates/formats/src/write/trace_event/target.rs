//! The process, thread and scope that a track's events are written under.

use flamewalk_core::{Labels, Role, Track};
use serde_json::json;

use crate::common::track_ids::decompose;
use crate::common::vocabulary::TRACK_SCOPE;

/// Made-up thread ids for sampled tracks start here, above any real thread id.
const SAMPLED_TIDS: u32 = 1 << 30;

/// Where one track's events go. A trace read from Trace Event JSON keeps its original ids.
pub(super) struct Target {
    pub(super) role: Role,
    pub(super) pid: String,
    /// JSON members, such as `"pid":1,"tid":2`.
    pub(super) ids: String,
    /// `,"scope":…` for a counter, or an async track that its category does not
    /// identify. Otherwise empty.
    pub(super) scope: String,
    pub(super) is_whole_trace: bool,
    /// What follows the role in the track's id: a category, or a counter's name, id and key.
    pub(super) parts: Vec<String>,
}

impl Target {
    pub(super) fn of(index: u32, track: &Track, labels: &Labels) -> Target {
        let parts = decompose(&track.id);
        let identifier = |text: &str| {
            text.parse::<i128>()
                .ok()
                .filter(|number| number.to_string() == text)
                .map_or(json!(text), |number| json!(number))
        };
        let tid = parts.get(1).and_then(|part| part.strip_prefix(':')).unwrap_or("0");
        let made_up = (SAMPLED_TIDS + index).to_string();
        let tid = if track.role == Role::Sampled { &made_up } else { tid };
        let needs_scope = match track.role {
            Role::Async => !is_told_by_category(track, &parts, labels),
            role => role == Role::Counter,
        };
        let scope = json!(format!("{TRACK_SCOPE}{}", track.id));
        Target {
            role: track.role,
            pid: parts[0].clone(),
            ids: format!(r#""pid":{},"tid":{}"#, identifier(&parts[0]), identifier(tid)),
            scope: if needs_scope { format!(r#","scope":{scope}"#) } else { String::new() },
            is_whole_trace: parts.len() == 1 && track.role == Role::Marks,
            parts: parts.iter().skip(2).map(|part| part[1..].to_owned()).collect(),
        }
    }
}

/// Whether reading the export would give the track this id and name from its events'
/// category alone.
fn is_told_by_category(track: &Track, id_parts: &[String], labels: &Labels) -> bool {
    let mut frames = track.frames.frames().chain(track.marks.frames());
    matches!(id_parts, [_, tag, category] if tag == "/async" && category[1..] == track.name)
        && frames.all(|frame| labels.category(frame.label()) == track.name)
}
