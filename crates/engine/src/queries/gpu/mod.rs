//! What the GPUs did, as the GPU view and `flamewalk gpu` show it.

pub(crate) mod collectives;
pub(crate) mod details;
mod devices;
mod gaps;
mod json;
pub(crate) mod time;

use flamewalk_core::CompactSort;
use flamewalk_core::coop::join_all;
use flamewalk_protocol::{Collective, GpuDevice, GpuReport};

use self::collectives::{Collectives, Participant};
pub(crate) use self::devices::busy_parts;
pub use self::json::gpu_json;
use crate::ScopedTrace;

/// What a report needs of one trace. It is small, so the trace can be dropped.
pub struct GpuExcerpt(pub(crate) Vec<(GpuDevice, Participant)>);

/// Work is clipped to the scope's range. Each device lists at most `max_gaps` gaps.
pub async fn gpu_excerpt(scoped: &ScopedTrace, max_gaps: usize) -> GpuExcerpt {
    let (gpu, selection) = (scoped.database().gpu(), scoped.selection());
    let all =
        gpu.ranks.iter().flat_map(|rank| (0..rank.devices.len()).map(move |device| (rank, device)));
    let describe = |(rank, device)| async move {
        let figures = devices::describe(selection, gpu, rank, device, max_gaps).await?;
        Some((figures, Participant::of(selection, rank, device)))
    };
    GpuExcerpt(join_all(all.map(describe)).await.into_iter().flatten().collect())
}

impl GpuExcerpt {
    /// Measures each gap's offset from the start of its own file, as if that had been read alone.
    pub fn with_offsets_in_files(mut self, scoped: &ScopedTrace) -> GpuExcerpt {
        let sources = scoped.database().trace.sources();
        for (device, _) in &mut self.0 {
            let Some(source) = sources.iter().find(|it| it.name == device.file) else { continue };
            let start = source.extent.start.ticks();
            device.gaps.iter_mut().for_each(|gap| gap.offset = gap.start - start);
        }
        self
    }
}

/// Makes one report of the excerpts of any number of traces.
#[derive(Default)]
pub struct GpuReportBuilder {
    devices: Vec<GpuDevice>,
    collectives: Collectives<Option<Collective>>,
}

impl GpuReportBuilder {
    /// `file_name` is given the name of a device's file in its trace, which may be empty.
    pub fn add(&mut self, excerpt: GpuExcerpt, file_name: &dyn Fn(&str) -> String) {
        for (device, participant) in excerpt.0 {
            self.devices.push(GpuDevice { file: file_name(&device.file), ..device });
            participant.add_to(&mut self.collectives);
        }
    }

    pub fn finish(mut self) -> GpuReport {
        self.devices.sort_compactly_by_key(|it| it.rank.unwrap_or(i64::MAX));
        GpuReport { devices: self.devices, collectives: self.collectives.into_report() }
    }
}
