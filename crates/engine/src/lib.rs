//! Holds an open trace and answers questions about it.
//!
//! The worker and the command line are both thin shells around [`Engine`], so they cannot disagree.

mod args;
mod axis;
mod compare;
mod composer;
mod export;
mod figures;
mod files;
mod filtering;
mod inspect;
mod layout;
mod listing;
mod lists;
mod looks;
mod merged;
mod pace;
mod record;
mod scene;
mod search;
mod selection;
mod spots;
mod studies;
mod summary;
mod table;
mod vocabulary;

use std::cell::OnceCell;
use std::sync::Arc;

pub use axis::{Bounds, SharedAxes};
pub use compare::{Acceptance, CompareError, Entry, Evidence, Report};
pub use files::{Files, FilesError};
pub use filtering::Bookmark;
use flamewalk_core::{self as core, Layer, Resolution, Spot, Trace, View, Window};
use flamewalk_formats::Describer;
pub use flamewalk_formats::{
    Archive, Aside, Crew, FORMATS, Format, Loader, MAX_HELPERS, Member, Piece, ReadError, Step,
    Threads, Wishes, read, read_with,
};
use flamewalk_protocol::{Activity, ChartId, Filters, ListId, Look, Portion, Query, Reply, Scene};
pub use listing::{FrameQuery, Listed};
pub use pace::{Pace, Pacer};
pub use record::Record;
pub use table::write_csv;

use self::files::Skipped;
use self::lists::Folds;
use self::studies::Studies;

const MARKDOWN_ROWS: usize = 20;

pub struct Engine {
    /// By source.
    formats: Vec<&'static Format>,
    skipped: Option<Skipped>,
    runs: Option<compare::Runs>,
    filters: Filters,
    view: Arc<View>,
    /// By label.
    looks: Vec<Look>,
    /// Of `view`.
    overview: OnceCell<Vec<Activity>>,
    selected: Option<Spot>,
    studies: Studies,
    /// By [`ListId`].
    folds: [Folds; ListId::ALL.len()],
    is_preview: bool,
}

impl Engine {
    /// Reads one whole file. `format` overrides detection. For several, see [`Files`].
    pub fn read(
        source: impl std::io::Read,
        format: Option<&'static Format>,
    ) -> Result<Engine, ReadError> {
        read(source, format).map(|(trace, format)| Engine::new(trace, vec![format]))
    }

    /// For a loader that has reached [`Step::Ended`].
    pub fn from_loader(loader: Loader) -> Result<Engine, ReadError> {
        loader.finish().map(|(trace, format)| Engine::new(trace, vec![format]))
    }

    /// Over what the loader has read so far, once it has recognised the format.
    pub fn preview(loader: &Loader) -> Option<Engine> {
        loader
            .preview()
            .map(|(trace, format)| Engine { is_preview: true, ..Engine::new(trace, vec![format]) })
    }

    fn new(trace: Trace, formats: Vec<&'static Format>) -> Engine {
        Engine {
            formats,
            skipped: None,
            runs: None,
            filters: Filters::default(),
            looks: looks::of(trace.labels()),
            view: Arc::new(View::new(Arc::new(trace), Resolution::WithAttempts)),
            overview: OnceCell::new(),
            selected: None,
            studies: Studies::default(),
            folds: Default::default(),
            is_preview: false,
        }
    }

    /// A spot, row or graph that does not exist gets an empty answer: the page may be a step behind.
    pub fn answer(&mut self, query: Query) -> Reply {
        let (unit, labels) = (self.unit(), self.view.trace().labels());
        match query {
            Query::Filter { filters, spans } => Reply::Filtered(self.filter(filters, &spans)),
            Query::Scene(request) if request.chart == ChartId::Timeline => {
                Reply::Scene(self.scene(&request))
            }
            Query::Scene(request) => {
                Reply::Scene(match &mut self.studies.graphs[request.chart as usize] {
                    Some(graph) => {
                        graph.scene(request, labels, unit, self.studies.search.as_deref())
                    }
                    None => Scene { request, ..Scene::default() },
                })
            }
            Query::Glance(chart @ ChartId::Timeline, spot) => Reply::Glance(
                chart,
                spots::resolve(&self.view, spot).map(|spot| self.glance(spot).0),
            ),
            Query::Glance(chart, spot) => Reply::Glance(
                chart,
                self.studies.graphs[chart as usize]
                    .as_mut()
                    .and_then(|graph| graph.glance(spot, labels)),
            ),
            Query::Select(chart @ ChartId::Timeline, goal) => {
                Reply::Selected(chart, self.select(goal))
            }
            Query::Select(chart, goal) => Reply::Selected(
                chart,
                self.studies.graphs[chart as usize]
                    .as_mut()
                    .and_then(|graph| graph.select(goal, labels, self.studies.search.as_deref())),
            ),
            Query::TableRows(range) => {
                let rows =
                    self.studies.table.iter().take(range.end as usize).skip(range.start as usize);
                Reply::TableRows(range.start, rows.cloned().collect())
            }
            Query::Locate(function) => {
                let row =
                    (0..).zip(&self.studies.table).find(|(_, row)| row.total.function == function);
                Reply::Located(row.map(|(number, row)| (number, row.total.clone())))
            }
            Query::List(id, action, rows) => Reply::List(id, self.list_page(id, action, rows)),
            Query::Markdown => Reply::Markdown(
                self.studies
                    .comparison
                    .as_ref()
                    .map(|it| self.report(it).to_markdown(MARKDOWN_ROWS))
                    .unwrap_or_default(),
            ),
            Query::Csv => Reply::Csv(table::csv_text(&self.studies.table, unit)),
        }
    }

    fn trace(&self) -> &Trace {
        self.view.trace()
    }

    fn describer(&self) -> Describer<'_> {
        Describer::new(self.trace(), &self.formats)
    }

    fn portion(&self, Portion { range, hidden_tracks }: &Portion) -> core::Portion {
        let origin = self.view.extent().start;
        let tracks = 0..self.trace().tracks().len() as u32;
        core::Portion {
            view: self.view.clone(),
            window: range.map_or(Window::ALL, |(start, end)| Window {
                start: origin + start,
                end: origin + end.max(start),
            }),
            min_duration: self.filters.min_duration,
            by_stem: false,
            only: None,
            tracks: tracks.filter(|track| hidden_tracks.binary_search(track).is_err()).collect(),
        }
    }

    /// Marks have no duration to fall short of.
    fn min_duration(&self, layer: Layer) -> i64 {
        if layer == Layer::Marks { 0 } else { self.filters.min_duration }
    }

    fn shows(&self, spot: Spot) -> bool {
        self.view[spot].duration() >= self.min_duration(spot.layer)
    }
}
