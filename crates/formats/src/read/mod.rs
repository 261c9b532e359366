//! One module for each format. They do not import each other, except that the MegEngine and
//! Perfetto readers build on the Trace Event reader, since their files contain such events.

pub(crate) mod compilers;
pub(crate) mod firefox;
pub(crate) mod folded;
pub(crate) mod jay;
pub(crate) mod megengine;
pub(crate) mod ninja;
pub(crate) mod perf_script;
pub(crate) mod perfetto;
pub(crate) mod plans;
pub(crate) mod pprof;
pub(crate) mod spans;
pub(crate) mod speedscope;
pub(crate) mod trace_event;
pub(crate) mod v8;
pub(crate) mod vize;
pub(crate) mod vortex;
