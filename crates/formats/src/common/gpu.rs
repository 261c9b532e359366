//! What the producers of GPU traces have in common.

use flamewalk_core::Frame;

use super::json::Scanner;
use crate::api::format::ArgsDecoder;
use crate::api::gpu::{GpuArgs, GpuDialect, WorkClass};

/// These are the rules of Holistic Trace Analysis. AMD's RCCL uses NCCL's names.
pub(crate) fn work_class(name: &str) -> WorkClass {
    if name.starts_with("nccl") && name.contains("Kernel") {
        WorkClass::Communication
    } else if ["Memcpy", "Memset", "dma"].iter().any(|it| name.starts_with(it)) {
        WorkClass::Memory
    } else if ["Memcpy", "Memset", "Sync"].iter().any(|it| name.contains(it)) {
        WorkClass::Other
    } else {
        WorkClass::Compute
    }
}

pub(crate) fn integer(text: &[u8]) -> Option<i64> {
    str::from_utf8(text).ok()?.parse().ok()
}

impl ArgsDecoder<'_> {
    /// `source` is the index of the frame's source.
    pub fn gpu_args(&mut self, dialect: &GpuDialect, source: usize, frame: &Frame) -> GpuArgs {
        let mut args = GpuArgs::default();
        for event in frame.events() {
            let Some(json) = self.json((source, event)) else { continue };
            let scanned = Scanner::new(&json, 0).members(|scanner, key| {
                (dialect.read_arg)(key.raw, scanner.value()?.raw, &mut args);
                Ok(())
            });
            debug_assert!(scanned.is_ok(), "the reader has checked these arguments");
        }
        args
    }
}
