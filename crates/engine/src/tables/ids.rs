//! A number for each frame and instant of a trace, by which tables are joined. No filter changes it.

use flamewalk_core::{FrameId, FrameRef, Layer, Trace};

const LAYERS: [Layer; 2] = [Layer::Frames, Layer::Marks];

pub(crate) struct FrameIds {
    /// The first id of each row of each layer of each track, and then the end of the ids.
    starts: Vec<i64>,
    /// For each layer of each track, the place of its first row in `starts`.
    first_rows: Vec<usize>,
}

impl FrameIds {
    pub(crate) fn new(trace: &Trace, first: i64) -> FrameIds {
        let (mut starts, mut first_rows, mut next) = (vec![first], Vec::new(), first);
        for forest in trace.tracks().iter().flat_map(|track| LAYERS.map(|it| track.layer(it))) {
            first_rows.push(starts.len() - 1);
            for row in 0..forest.row_count() {
                next += forest.row_len(row) as i64;
                starts.push(next);
            }
        }
        FrameIds { starts, first_rows }
    }

    /// Takes a frame of the unfiltered trace.
    #[inline]
    pub(crate) fn of(&self, FrameRef { track, layer, frame }: FrameRef) -> i64 {
        let first_row = self.first_rows[2 * track as usize + layer as usize];
        self.starts[first_row + frame.row as usize] + i64::from(frame.index)
    }

    pub(crate) fn find(&self, id: i64) -> Option<FrameRef> {
        let row = self.starts.partition_point(|&it| it <= id).checked_sub(1);
        let row = row.filter(|_| id < self.end())?;
        let forest = self.first_rows.partition_point(|&it| it <= row) - 1;
        let (row, index) = (row - self.first_rows[forest], id - self.starts[row]);
        let frame = FrameId { row: row as u32, index: index as u32 };
        Some(FrameRef { track: forest as u32 / 2, layer: LAYERS[forest % 2], frame })
    }

    pub(crate) fn end(&self) -> i64 {
        self.starts[self.starts.len() - 1]
    }
}
