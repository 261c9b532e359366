//! A report as `flamewalk gpu --json` prints it. No field may be renamed or removed.

use flamewalk_protocol::{Collective, Gap, GapCause, GpuDevice, GpuFigures, GpuReport, GpuStep};
use serde_json::{Value, json};

pub fn gpu_json(GpuReport { devices, collectives }: &GpuReport) -> Value {
    let collective = |it: &Collective| {
        json!({
            "name": it.kernel.name, "step": it.step, "last_rank": it.last_rank, "last_device": it.last_device,
            "ranks": it.ranks, "wait": it.wait, "total_wait": it.total_wait,
        })
    };
    // A process that is alone does not say which rank it is.
    let lone_rank = devices.iter().all(|it| it.file == devices[0].file).then_some(0);
    json!({"devices": Value::from_iter(devices.iter().map(|it| device(it, it.rank.or(lone_rank)))), "collectives": Value::from_iter(collectives.iter().map(collective))})
}

fn device(device: &GpuDevice, rank: Option<i64>) -> Value {
    let step = |it: &GpuStep| {
        with_figures(json!({"name": it.name, "cpu_length": it.cpu_length}), &it.figures)
    };
    let gap = |it: &Gap| {
        json!({
            "start": it.start, "offset": it.offset, "length": it.length, "cause": it.cause.word(),
            "next_kernel": it.next_kernel.name, "next_operator": it.next_operator.name,
            "meanwhile": Value::from_iter(it.meanwhile.iter().map(|frame| &*frame.name)),
        })
    };
    let mut object = with_figures(
        json!({"file": device.file, "rank": rank, "device": device.device}),
        &device.figures,
    );
    object["idle_by_cause"] =
        GapCause::ALL.map(GapCause::word).into_iter().zip(device.idle_by_cause).collect();
    object["steps"] = device.steps.iter().map(step).collect();
    object["operators"] = device
        .operators
        .iter()
        .map(|it| json!({"operator": it.operator, "count": it.count, "total": it.total}))
        .collect();
    object["gaps"] = device.gaps.iter().map(gap).collect();
    object
}

fn with_figures(mut object: Value, figures: &GpuFigures) -> Value {
    if let (Value::Object(object), Value::Object(figures)) = (&mut object, json!(figures)) {
        object.extend(figures);
    }
    object
}
