//! What is particular to the events of Kineto, which is PyTorch's profiler.

use flamewalk_core::{Flags, Source};

use crate::api::gpu::{GpuArgs, GpuDialect, GpuRole};
use crate::common::gpu::{integer, work_class};
use crate::common::json;

pub(crate) static DIALECT: GpuDialect = GpuDialect {
    has_category: |category| category == "user_annotation" || role(category, "[memory]").is_some(),
    device_of_title: |_| None,
    role: |category, name, _| role(category, name),
    read_arg,
    rank,
    shapes_key: "Input Dims",
};

/// The categories with a capital are those of PyTorch 1.
fn role(category: &str, name: &str) -> Option<GpuRole> {
    Some(match category {
        "kernel" | "gpu_memcpy" | "gpu_memset" | "Kernel" | "Memcpy" | "Memset" => {
            GpuRole::Work(work_class(name))
        }
        "cuda_runtime" | "cuda_driver" | "Runtime" if name.contains("Synchronize") => {
            GpuRole::BlockingCall
        }
        "cuda_runtime" | "cuda_driver" | "Runtime" => GpuRole::Call,
        "user_annotation" | "cpu_op" | "Operator" if name.starts_with("ProfilerStep#") => {
            GpuRole::Step
        }
        "cpu_op" | "Operator" if name.starts_with("autograd::engine::") => {
            GpuRole::BackwardOperator
        }
        "cpu_op" | "Operator" if name.starts_with("aten::empty") || name == "aten::resize_" => {
            GpuRole::AllocatingOperator
        }
        "cpu_op" | "Operator" => GpuRole::Operator,
        "cuda_sync" => GpuRole::Wait,
        "cpu_instant_event" if name == "[memory]" => GpuRole::Allocation,
        _ => return None,
    })
}

fn read_arg(key: &[u8], value: &[u8], args: &mut GpuArgs) {
    // A stream or a call that is not known is -1. Some versions write that as an unsigned number.
    let known = || integer(value).filter(|&it| it >= 0 && it != i64::from(u32::MAX));
    match key {
        b"correlation" => args.correlation = integer(value),
        b"device" | b"Device Id" => args.device = integer(value),
        b"stream" => args.stream = known(),
        b"wait_on_stream" => args.awaited_stream = known(),
        b"wait_on_cuda_event_record_corr_id" => args.awaited_call = integer(value),
        b"cuda_sync_kind" => args.holds_up_stream = value == b"Stream Wait Event",
        b"Process Group Name" | b"Process Group Ranks" => {
            args.process_group += &String::from_utf8_lossy(value)
        }
        b"Total Allocated" => args.allocated = integer(value),
        b"Total Reserved" => args.reserved = integer(value),
        _ => {}
    }
}

fn rank(source: &Source, member: Option<usize>) -> Option<i64> {
    let metadata =
        |key: &str| source.file_metadata.iter().find(|it| it.0 == key).map(|it| json::parse(&it.1));
    let of_member = || Some(metadata("files")?[member?]["metadata"]["distributedInfo"].clone());
    metadata("distributedInfo").or_else(of_member)?["rank"].as_i64()
}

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
