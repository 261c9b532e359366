//! The parsers and helpers that several readers share.

pub(crate) mod arg_values;
pub(crate) mod buffering;
pub(crate) mod cpu_profile;
pub(crate) mod gpu;
pub(crate) mod json;
pub(crate) mod json_args;
pub(crate) mod protobuf;
pub(crate) mod remarks;
pub(crate) mod stacks;
pub(crate) mod symbols;
pub(crate) mod text;
pub(crate) mod track_ids;
pub(crate) mod vocabulary;
pub(crate) mod warnings;
