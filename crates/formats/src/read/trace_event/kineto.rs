//! What is particular to the events of Kineto, which is PyTorch's profiler.

use flamewalk_core::Flags;

/// Marks the frames that PyTorch keeps out of its own totals.
#[inline]
pub(crate) fn flags(category: &[u8], name: &[u8]) -> Flags {
    match category {
        // A CPU range, drawn again from its first kernel to its last, gaps included.
        b"gpu_user_annotation" => Flags::NOT_WORK | Flags::ANNOTATION,
        // A wait for a stream, an event or a device.
        b"cuda_sync" => Flags::NOT_WORK,
        // The extent of the recording.
        b"Trace" if name.starts_with(b"PyTorch Profiler") => Flags::NOT_WORK,
        _ => Flags::empty(),
    }
}

/// Whether flows of this category link a launch to its GPU work, or an operator to its
/// backward pass. Such a flow may have only one end: the call launched nothing, or the
/// other end was not recorded.
pub(crate) fn has_correlation_ids(category: &[u8]) -> bool {
    matches!(category, b"ac2g" | b"async_cpu_to_gpu" | b"fwdbwd" | b"forward_backward")
}
