//! What the Trace Event reader skips or repairs.

use flamewalk_core::WarningKind;

/// The warnings that a single whole event can cause, and so that a parsed chunk can carry.
pub(super) static OF_EVENTS: [&WarningKind; 8] = [
    &CLANG_TOTAL,
    &NON_FINITE,
    &BAD_TEXT,
    &BAD_TIME,
    &BAD_DURATION,
    &UNKNOWN_PHASE,
    &BAD_COUNTER,
    &SAMPLES,
];

pub(super) static CUT_SHORT: WarningKind = WarningKind {
    id: "cut-short",
    is_data_loss: true,
    one: "file stops early",
    many: "files stop early",
    explanation: "The file ends inside an event or an object. Every whole event before that is shown. \
        The program that wrote it probably exited without flushing its trace.",
};

pub(super) static DAMAGED: WarningKind = WarningKind {
    id: "damaged",
    is_data_loss: true,
    one: "stretch of the file is not JSON",
    many: "stretches of the file are not JSON",
    explanation: "The text there was skipped, with any event in it, up to the next whole event. \
        Two threads writing at once, or log lines in the same file, can cause this.",
};

pub(super) static NON_FINITE: WarningKind = WarningKind {
    id: "non-finite",
    is_data_loss: false,
    one: "event holds NaN or infinity",
    many: "events hold NaN or infinity",
    explanation: "These are not JSON, though Python and C write them. In arguments they are kept as \
        text; in a counter they make no sample.",
};

pub(super) static BAD_TEXT: WarningKind = WarningKind {
    id: "bad-text",
    is_data_loss: false,
    one: "event holds malformed text",
    many: "events hold malformed text",
    explanation: "Unknown escapes and control characters are kept as they are. Invalid UTF-8 and \
        lone surrogates are shown as U+FFFD. Times are not affected.",
};

pub(super) static BAD_TIME: WarningKind = WarningKind {
    id: "bad-time",
    is_data_loss: true,
    one: "event has no usable time",
    many: "events have no usable time",
    explanation: "An event is left out if its `ts` is missing, is no number, or is more than 146 years \
        from zero. `ts` must be in microseconds.",
};

pub(super) static BAD_DURATION: WarningKind = WarningKind {
    id: "bad-duration",
    is_data_loss: true,
    one: "frame has no usable duration",
    many: "frames have no usable duration",
    explanation: "An X event whose `dur` is missing, negative or no number is shown as an empty frame. \
        Chromium writes these for work that was still running when recording stopped.",
};

pub(super) static UNKNOWN_PHASE: WarningKind = WarningKind {
    id: "unknown-phase",
    is_data_loss: true,
    one: "event is of an unknown phase",
    many: "events are of an unknown phase",
    explanation: "An event is left out if its `ph` is missing, or is one that flamewalk does not draw, \
        such as a memory dump or a clock sync.",
};

pub(super) static BAD_COUNTER: WarningKind = WarningKind {
    id: "bad-counter",
    is_data_loss: false,
    one: "counter value is not a number",
    many: "counter values are not numbers",
    explanation: "Each value in the `args` of a C event must be a finite number, or a string that \
        holds one. Others make no sample, so the value before them holds.",
};

pub(super) static SAMPLES: WarningKind = WarningKind {
    id: "samples",
    is_data_loss: false,
    one: "sample event is not drawn",
    many: "sample events are not drawn",
    explanation: "Of the events of phase P, flamewalk draws those of V8's profiler only.",
};

pub(super) static SYSTEM_TRACE: WarningKind = WarningKind {
    id: "system-trace",
    is_data_loss: false,
    one: "system trace is not drawn",
    many: "system traces are not drawn",
    explanation: "The file also holds `systemTraceEvents`, the kernel's own trace, which flamewalk \
        does not read.",
};

pub(super) static CLANG_TOTAL: WarningKind = WarningKind {
    id: "clang-total",
    is_data_loss: false,
    one: "total that clang added is not drawn",
    many: "totals that clang added are not drawn",
    explanation: "clang writes a `Total …` event for each name, on a thread that it makes up. They sum \
        the real frames, so counting them would count everything twice.",
};

pub(super) static BAD_CLOCK: WarningKind = WarningKind {
    id: "bad-clock",
    is_data_loss: false,
    one: "clock is no number",
    many: "clocks are no numbers",
    explanation: "`baseTimeNanoseconds` or `beginningOfTime` cannot be read, so the file cannot be \
        aligned with others by its clock. Its own times are not affected.",
};

pub(super) static NEWER_VERSION: WarningKind = WarningKind {
    id: "newer-version",
    is_data_loss: false,
    one: "file is from a newer flamewalk",
    many: "files are from a newer flamewalk",
    explanation: "It was read as version 1, so its unit or decisions may be shown wrongly. Open it in a newer flamewalk.",
};
