//! One module for each format. None imports another, except that MegEngine's and Perfetto's
//! readers extend the reader of Trace Event JSON, whose events they hold.

pub(crate) mod firefox;
pub(crate) mod folded;
pub(crate) mod jay;
pub(crate) mod llvm;
pub(crate) mod megengine;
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
