//! The formats that a scope can be written in.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::summary::Summary;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
pub enum ExportFormat {
    TraceEvent,
    Vortex,
    Folded,
    Speedscope,
    Parquet,
}

variants!(ExportFormat);

/// How an export format is named to users.
pub struct ExportNames {
    /// The value of the `--as` flag that selects this format.
    pub id: &'static str,
    pub title: &'static str,
    pub purpose: &'static str,
    pub extension: &'static str,
}

impl ExportFormat {
    pub fn names(self) -> ExportNames {
        let (id, title, extension, purpose) = match self {
            Self::TraceEvent => (
                "trace-event",
                "Trace Event JSON",
                "json",
                "Frames, arguments, flows and counters, for flamewalk or Perfetto",
            ),
            Self::Vortex => {
                ("vortex", "Vortex text", "txt", "The text that Vortex prints, for a snapshot test")
            }
            Self::Folded => {
                ("folded", "Folded stacks", "folded", "A line for each stack, with its self time")
            }
            Self::Speedscope => (
                "speedscope",
                "speedscope JSON",
                "speedscope.json",
                "Names and times, with a profile for each track",
            ),
            Self::Parquet => (
                "parquet",
                "Parquet",
                "parquet",
                "A row for each frame, for DuckDB, Spark or ClickHouse",
            ),
        };
        ExportNames { id, title, purpose, extension }
    }

    /// Whether a trace can be written in this format.
    pub fn suits(self, summary: &Summary, files: u64) -> bool {
        match self {
            Self::TraceEvent => true,
            Self::Vortex => summary.format == "vortex" && files == 1,
            Self::Folded | Self::Speedscope | Self::Parquet => summary.frames.total() > 0,
        }
    }
}
