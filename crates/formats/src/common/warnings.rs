//! Warnings that several readers give.

use flamewalk_core::WarningKind;

pub(crate) static OTHER_OUTPUT: WarningKind = WarningKind {
    id: "unknown-line",
    is_data_loss: false,
    one: "line is not part of the trace",
    many: "lines are not part of the trace",
    explanation: "Text outside the trace is left out. It may be a prompt, or other output in the same file.",
};
