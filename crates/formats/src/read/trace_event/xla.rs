//! What is particular to the events of XLA's profiler, which JAX uses. They have no categories.

use crate::api::gpu::{GpuDialect, GpuRole};
use crate::common::gpu::{integer, work_class};

pub(crate) static DIALECT: GpuDialect = GpuDialect {
    has_category: |_| false,
    // A device's other tracks, such as `XLA Ops`, show the same work again.
    device_of_title: |title| {
        let (_, rest) = title.split_once("/device:GPU:").filter(|it| it.1.contains("Stream #"))?;
        rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
    },
    role: |_, name, is_on_stream| {
        Some(match is_on_stream {
            true => GpuRole::Work(work_class(name)),
            false if name.contains("Synchronize") => GpuRole::BlockingCall,
            false => GpuRole::Call,
        })
    },
    read_arg: |key, value, args| match key {
        b"correlation_id" => args.correlation = integer(value),
        b"hlo_op" => args.operator = String::from_utf8_lossy(value).into_owned(),
        b"step_num" => args.step = integer(value),
        _ => {}
    },
    rank: |_, _| None,
    shapes_key: "",
};
