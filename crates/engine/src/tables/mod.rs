//! A scope as tables of typed columns, for Parquet and Arrow. No column may be renamed or removed,
//! and new ones go last.

mod arguments;
mod builder;
mod counters;
mod flows;
mod frames;
mod gpu;
mod groups;
mod ids;
mod links;
mod rows;
mod tracks;

use std::io;

use flamewalk_core::{FrameKey, Layer, parallel};
use flamewalk_formats::ArgKey;
use flamewalk_protocol::{ColumnType, TableKind, TableWriter};

pub use self::arguments::ArgColumn;
use self::builder::TableBuilder;
use self::frames::Listing;
pub use self::groups::{write_decision_groups, write_top};
pub use self::links::{select_id, selected_id};
pub use self::rows::Placement;
use self::rows::RowSource;
use crate::queries::gpu_excerpt;
use crate::{Database, ScopedTrace, block_on};

/// Which table to write, and which of its columns.
#[derive(Clone, Debug)]
pub struct TableRequest {
    table: TableKind,
    /// Indexes into the table's columns.
    columns: Vec<usize>,
    /// These go after the other columns, each named `args.KEY`.
    pub args: Vec<ArgColumn>,
    /// For the table of decisions: which outcomes it lists, indexed by outcome.
    pub outcomes: [bool; 4],
}

fn columns_of(table: TableKind) -> &'static [(&'static str, ColumnType)] {
    match table {
        TableKind::Frames | TableKind::Instants | TableKind::Decisions => frames::COLUMNS,
        TableKind::Tracks => tracks::COLUMNS,
        TableKind::Counters => counters::COLUMNS,
        TableKind::Flows => flows::COLUMNS,
        TableKind::Gpu => gpu::devices::COLUMNS,
        TableKind::GpuSteps => gpu::steps::COLUMNS,
        TableKind::GpuOperators => gpu::operators::COLUMNS,
        TableKind::GpuGaps => gpu::gaps::COLUMNS,
        TableKind::GpuCollectives => gpu::collectives::COLUMNS,
    }
}

impl TableRequest {
    /// Asks for every column.
    pub fn new(table: TableKind) -> TableRequest {
        let offered = columns_of(table);
        let suits =
            |&at: &usize| table != TableKind::Instants || frames::suits_instants(offered[at].0);
        let columns = (0..offered.len()).filter(suits).collect();
        TableRequest { table, columns, args: Vec::new(), outcomes: [true; 4] }
    }

    /// Leaves out the columns that would take most of the time and memory of a large table of frames.
    pub fn without_costly_columns(mut self) -> TableRequest {
        self.columns.retain(|&at| {
            self.table != TableKind::Frames || !frames::is_costly(frames::COLUMNS[at].0)
        });
        self
    }

    /// Keeps only these columns, in this order.
    pub fn with_columns(self, names: &[String]) -> Result<TableRequest, String> {
        let (name_of, mut columns) = (|&at: &usize| columns_of(self.table)[at].0, Vec::new());
        for name in names {
            let found = self.columns.iter().find(|at| name_of(at) == name).ok_or_else(|| {
                let (table, all) =
                    (self.table.word(), Vec::from_iter(self.columns.iter().map(name_of)));
                format!("the table of {table} has no column {name:?}. It has {}", all.join(", "))
            })?;
            columns.extend(Some(*found).filter(|it| !columns.contains(it)));
        }
        Ok(TableRequest { columns, ..self })
    }

    /// Writes the table's rows, but leaves the writer open for those of other traces.
    pub fn write(
        &self,
        scoped: &ScopedTrace,
        placement: Placement,
        writer: &mut dyn TableWriter,
    ) -> io::Result<()> {
        let source = &self.source(scoped, placement);
        let (mut table, gpu) =
            (self.builder(source, writer), || block_on(gpu_excerpt(scoped, gpu::MAX_GAPS)));
        match self.table {
            TableKind::Frames | TableKind::Instants | TableKind::Decisions => {
                frames::write(source, self.listing(), &mut table)
            }
            TableKind::Tracks => tracks::write(source, &mut table),
            TableKind::Counters => counters::write(source, &mut table),
            TableKind::Flows => flows::write(source, &mut table),
            TableKind::Gpu => gpu::devices::write(source, &gpu(), &mut table),
            TableKind::GpuSteps => gpu::steps::write(source, &gpu(), &mut table),
            TableKind::GpuOperators => gpu::operators::write(source, &gpu(), &mut table),
            TableKind::GpuGaps => gpu::gaps::write(source, &gpu(), &mut table),
            TableKind::GpuCollectives => gpu::collectives::write(source, &gpu(), &mut table),
        }?;
        table.finish()
    }

    /// Gives the same rows as [`Self::write`], with a consecutive part of them for each writer. The
    /// parts are written on all cores.
    pub fn write_parts<W: TableWriter + Send>(
        &self,
        scoped: &ScopedTrace,
        placement: Placement,
        writers: &mut [W],
    ) -> io::Result<()> {
        if !self.table.has_arguments() {
            return self.write(scoped, placement, &mut writers[0]);
        }
        let (source, listing) = (self.source(scoped, placement), self.listing());
        let (filtered, tracks) = (&source.resolved().filtered, &source.resolved().tracks);
        let frames: usize = tracks.iter().map(|&it| filtered.layer(it, listing.layer).len()).sum();
        let share = frames.div_ceil(writers.len());
        let parts = parallel::map(writers.iter_mut().enumerate(), |(at, writer)| {
            let mut table = self.builder(&source, writer);
            let listing = Listing { part: at * share..(at + 1) * share, ..listing.clone() };
            frames::write(&source, listing, &mut table).and_then(|()| table.finish())
        });
        parts.into_iter().collect()
    }

    fn listing(&self) -> Listing {
        let layer = if self.table == TableKind::Instants { Layer::Marks } else { Layer::Frames };
        let outcomes = (self.table == TableKind::Decisions).then_some(self.outcomes);
        Listing { outcomes, ..Listing::all(layer) }
    }

    fn source<'a>(&self, scoped: &'a ScopedTrace, placement: Placement<'a>) -> RowSource<'a> {
        let (mut source, database) = (RowSource::new(scoped, placement), scoped.database());
        for arg in self.args.iter().filter(|_| self.table.has_arguments()) {
            let values = block_on(database.column(&ArgKey::Exact(arg.key.clone())));
            let kind = arg.kind.or_else(|| arguments::common_type(values.texts()));
            source.args.push((FrameKey::Argument(values), kind.unwrap_or(ColumnType::Text)));
        }
        source
    }

    fn builder<'a>(&self, source: &RowSource, writer: &'a mut dyn TableWriter) -> TableBuilder<'a> {
        let own = columns_of(self.table).iter().map(|&(name, kind)| (name.to_owned(), kind));
        let (mut offered, mut wanted) = (Vec::from_iter(own), self.columns.clone());
        for (arg, (_, kind)) in self.args.iter().zip(&source.args) {
            let name = format!("args.{}", arg.key);
            wanted.extend(offered.iter().all(|it| it.0 != name).then_some(offered.len()));
            offered.push((name, *kind));
        }
        TableBuilder::new(writer, &offered, &wanted)
    }
}

/// Does what a request for the whole table of frames does. The page uses only this, and so
/// downloads no other table.
pub(crate) fn write_frames(scoped: &ScopedTrace, writer: &mut dyn TableWriter) -> io::Result<()> {
    let all = Vec::from_iter(0..frames::COLUMNS.len());
    let mut table = TableBuilder::new(writer, frames::COLUMNS, &all);
    let source = RowSource::new(scoped, Placement::default());
    frames::write(&source, Listing::all(Layer::Frames), &mut table)?;
    table.finish()
}

/// How many ids the frames and instants of a trace take.
pub fn id_count(database: &Database) -> i64 {
    ids::FrameIds::new(&database.trace, 0).end()
}
