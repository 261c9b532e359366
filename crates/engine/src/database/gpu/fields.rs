//! Each event's rank and step, as columns like those of arguments.

use std::sync::Arc;

use flamewalk_core::{Column, Frame, Trace};
use flamewalk_protocol::Field;
use serde_json::Value;

use super::{GpuIndex, Rank};
use crate::Database;

impl Database {
    /// The values of [`Field::Rank`] or [`Field::Step`] as JSON. `None` if no frame has the field.
    pub(crate) fn gpu_column(&self, field: &Field) -> Option<Arc<Column>> {
        let (index, is_step) = (self.gpu(), *field == Field::Step);
        let has_any = if is_step {
            index.info().has_steps
        } else {
            *field == Field::Rank && index.info().ranks > 0
        };
        has_any.then(|| {
            index.columns[usize::from(is_step)]
                .get_or_init(|| column(index, &self.trace, is_step).into())
                .clone()
        })
    }
}

fn column(index: &GpuIndex, trace: &Trace, is_step: bool) -> Column {
    let (mut texts, mut choices) = (vec![String::new()], vec![0; trace.event_count() as usize]);
    for rank @ Rank { number, steps, work, .. } in &index.ranks {
        let first = texts.len();
        match is_step {
            true => texts.extend(steps.iter().map(|it| Value::from(&*it.name).to_string())),
            false => texts.push(number.map(|it| it.to_string()).unwrap_or_default()),
        }
        let mut set = |frame: &Frame, choice: Option<usize>| {
            frame
                .events()
                .for_each(|it| choices[it.index()] = choice.map_or(0, |at| (first + at) as u32));
        };
        for &track in rank.tracks.iter().filter(|&&it| !is_step || rank.stream(it).is_none()) {
            let track = &trace.tracks()[track as usize];
            for frame in track.frames.frames().chain(track.marks.frames()) {
                set(
                    frame,
                    if is_step { rank.step_at(trace, frame.window().start) } else { Some(0) },
                );
            }
        }
        work.iter()
            .filter(|_| is_step)
            .for_each(|it| set(&trace[it.frame], rank.step_of(trace, it)));
    }
    Column::of_choices(&texts, choices)
}
