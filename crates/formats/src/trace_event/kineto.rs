//! What is particular to the events of Kineto, which is PyTorch's profiler.

use flamewalk_core::Flags;

/// Marks the frames that PyTorch keeps out of its own totals.
#[inline]
pub(super) fn flags(category: &[u8], name: &[u8]) -> Flags {
    match category {
        // A CPU range, drawn again from its first kernel to its last, gaps included.
        b"gpu_user_annotation" => Flags::NOT_WORK | Flags::ANNOTATION,
        // A wait for a stream, an event or a device.
        b"cuda_sync" => Flags::NOT_WORK,
        // The extent of the recording.
        b"Trace" if name.starts_with(b"PyTorch Profiler") => Flags::NOT_WORK,
        _ => Flags::NONE,
    }
}
