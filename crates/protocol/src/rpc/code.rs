//! The text of a plan or a program as a rule changed it, and what is known of a source file's lines.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::frame::{FrameHandle, FrameLink, Outcome};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray, IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum TextView {
    Diff,
    Before,
    /// Each line names the rule that introduced it.
    After,
}

variants!(TextView, word);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub lines: Vec<CodeLine>,
    /// Lines are left out at the end, to keep the list short.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeLine {
    pub kind: LineKind,
    pub text: String,
    /// The bytes that differ from the line that this one replaces, or that replaces it.
    pub changed: Option<Range<usize>>,
    /// The rule that introduced the line. `None` if it was there from the start.
    pub origin: Option<FrameLink>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LineKind {
    /// The name of what follows, such as a function.
    Heading,
    Same,
    Added,
    Removed,
    /// It stands for unchanged lines that are left out.
    Gap,
}

impl CodeLine {
    pub fn new(kind: LineKind, text: impl Into<String>) -> CodeLine {
        CodeLine { kind, text: text.into(), changed: None, origin: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourcePlace {
    /// The path as the trace has it.
    pub file: String,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Position {
    /// It counts from 1, and is 0 if only the file is known.
    Line(u32),
    Byte(u32),
}

/// What the trace says of one source file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceNotes {
    /// In the order of their positions.
    pub remarks: Vec<SourceRemark>,
    /// Each line that has self time, and that time.
    pub times: Vec<(u32, i64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceRemark {
    pub position: Position,
    pub handle: FrameHandle,
    pub outcome: Outcome,
    pub name: String,
    /// The reason, or else what the remark is about.
    pub text: Option<String>,
    pub times: u64,
}
