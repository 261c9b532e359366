//! The figures of `flamewalk gpu` as tables. Each row is about one device, so the tables of many
//! files can be made apart and then put together.

use std::io;

use flamewalk_protocol::{GpuDevice, GpuFigures};

use super::builder::{TableBuilder, columns};
use super::rows::RowSource;
use crate::queries::GpuExcerpt;

/// How many of each device's longest gaps are listed.
pub(super) const MAX_GAPS: usize = 100;

/// Defines a module with one table. `$rows` gives the rows of one device and its communication.
macro_rules! table {
    ($module:ident, |$device:ident, $calls:pat_param| $rows:expr, |$row:ident: $row_type:ty| $($columns:tt)*) => {
        pub(super) mod $module {
            use super::*;

            columns! { |source: &RowSource, $device: &GpuDevice, $row: $row_type|
                "file": Text = source.file(&$device.file),
                "rank": Integer = $device.rank,
                "device": Integer = $device.device,
                $($columns)*
            }

            pub(in crate::tables) fn write(
                source: &RowSource,
                excerpt: &GpuExcerpt,
                table: &mut TableBuilder,
            ) -> io::Result<()> {
                for ($device, $calls) in &excerpt.0 {
                    for row in $rows {
                        push(table, source, $device, row);
                        table.end_row()?;
                    }
                }
                Ok(())
            }
        }
    };
}

table! { devices, |device, _| [&device.figures], |it: &GpuFigures|
    "events": Integer = it.events,
    "span": Integer = it.span,
    "idle": Integer = it.idle,
    "compute": Integer = it.compute,
    "comm": Integer = it.comm,
    "overlap": Integer = it.overlap,
    "exposed_comm": Integer = it.exposed_comm,
    "memory": Integer = it.memory,
    "idle_host": Integer = device.idle_by_cause[0],
    "idle_stream": Integer = device.idle_by_cause[1],
    "idle_launch": Integer = device.idle_by_cause[2],
}

table! { steps, |device, _| &device.steps, |it: &flamewalk_protocol::GpuStep|
    "step": Text = &*it.name,
    "cpu_length": Integer = it.cpu_length,
    "events": Integer = it.figures.events,
    "span": Integer = it.figures.span,
    "idle": Integer = it.figures.idle,
    "compute": Integer = it.figures.compute,
    "comm": Integer = it.figures.comm,
    "overlap": Integer = it.figures.overlap,
    "exposed_comm": Integer = it.figures.exposed_comm,
    "memory": Integer = it.figures.memory,
}

table! { operators, |device, _| &device.operators, |it: &flamewalk_protocol::OperatorTime|
    "operator": Text = &*it.operator,
    "count": Integer = it.count,
    "total": Integer = it.total,
}

table! { gaps, |device, _| &device.gaps, |it: &flamewalk_protocol::Gap|
    "start": Integer = it.start,
    "offset": Integer = it.offset,
    "length": Integer = it.length,
    "cause": Text = it.cause.word(),
    "next_kernel": Text = &*it.next_kernel.name,
    "next_operator": Text = &*it.next_operator.name,
}

table! { collectives, |device, calls| calls.calls(), |it: crate::queries::gpu::collectives::Call|
    "process_group": Text = Some(it.group).filter(|it| !it.is_empty()),
    "name": Text = &*it.collective.kernel.name,
    "number": Integer = it.number,
    "step": Text = it.collective.step.as_deref(),
    "clock_start": Integer = it.clock_start.ticks(),
}
