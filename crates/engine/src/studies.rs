//! Runs the long questions a slice at a time, and keeps what they find for later queries.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;

use flamewalk_core::slices::advance;
use flamewalk_core::{self as core, CallTree, Graph, Matches, Spread, Totals};
use flamewalk_formats::{Describer, Format};
use flamewalk_protocol::{
    Answer, ChartId, Compared, Function, GraphKind, ListId, ListKind, Portion, Question, Reply,
    Sort, Study, TableRow, grouped,
};

use crate::compare::{Comparison, Listing, Runs, comparable};
use crate::lists::List;
use crate::lists::decisions::Groups;
use crate::lists::outline::Outline;
use crate::merged::Merged;
use crate::search::{self, Searched};
use crate::{Engine, figures, layout, table, vocabulary};

/// A graph or table takes up to 24 bytes a frame, which must fit in a browser beside the trace.
const MAX_STUDIED_FRAMES: usize = 50_000_000;

/// All of it is about one view under one minimum duration.
#[derive(Default)]
pub(crate) struct Studies {
    /// The last runs first. That is the newest, so that a click is not kept waiting by a search.
    jobs: Vec<Job>,
    shared: Rc<Shared>,
    pub(crate) search: Option<Rc<Searched>>,
    pub(crate) calls: Option<(Function, Portion, Matches)>,
    pub(crate) table: Vec<TableRow>,
    pub(crate) comparison: Option<Arc<Comparison>>,
    /// By [`ChartId`].
    pub(crate) graphs: [Option<Merged>; 4],
    /// By [`ListId`].
    pub(crate) lists: [Option<List>; ListId::ALL.len()],
}

struct Job {
    study: Study,
    work: Pin<Box<dyn Future<Output = (Answer, Finding)>>>,
}

/// What is kept of a study besides its answer.
enum Finding {
    Nothing,
    Search(Option<Searched>),
    Calls(Function, Matches),
    Table(Vec<TableRow>),
    Graph(ChartId, Option<Merged>),
    List(ListId, List),
    Comparison(Arc<Comparison>),
}

/// What several questions have in common.
#[derive(Default)]
struct Shared {
    totals: Latest<Portion, Totals>,
    spreads: Latest<Portion, Vec<Spread>>,
    /// By the tracks that are hidden.
    comparison: Latest<Vec<u32>, Comparison>,
    tree_about: Latest<(Portion, Function), CallTree>,
}

/// A cache of one.
struct Latest<K, V>(RefCell<Option<(K, Arc<V>)>>);

impl<K, V> Default for Latest<K, V> {
    fn default() -> Self {
        Latest(RefCell::new(None))
    }
}

impl<K: PartialEq, V> Latest<K, V> {
    async fn get(&self, key: K, make: impl Future<Output = V>) -> Arc<V> {
        let kept = self.0.take().filter(|(kept, _)| *kept == key);
        let value = match kept {
            Some((_, value)) => value,
            None => Arc::new(make.await),
        };
        self.0.replace(Some((key, value.clone())));
        value
    }
}

impl Engine {
    /// [`Engine::work`] gives its answer, unless a later study on its topic or a filter comes first.
    pub fn begin(&mut self, study: Study) {
        let context = Context {
            key: study.portion.clone(),
            portion: self.portion(&study.portion),
            shared: self.studies.shared.clone(),
            search: self.studies.search.clone(),
            formats: self.formats.clone(),
            has_two_runs: self.runs.is_some(),
            notes: self.runs.as_ref().map(Runs::notes).unwrap_or_default(),
        };
        self.studies.jobs.retain(|job| !job.study.question.shares_topic(&study.question));
        // Nobody asked for a digest, so it makes way for everything.
        let place = if study.question == Question::Digest { 0 } else { self.studies.jobs.len() };
        self.studies
            .jobs
            .insert(place, Job { work: Box::pin(context.answer(study.question.clone())), study });
    }

    pub fn is_busy(&self) -> bool {
        !self.studies.jobs.is_empty()
    }

    /// Works for about a millisecond, and gives the answer if that finished a study.
    pub fn work(&mut self) -> Option<Reply> {
        let studies = &mut self.studies;
        let (answer, finding) = advance(studies.jobs.last_mut()?.work.as_mut())?;
        let Study { ticket, portion, .. } = studies.jobs.pop()?.study;
        match finding {
            Finding::Nothing => {}
            Finding::Search(search) => studies.search = search.map(Rc::new),
            Finding::Calls(function, calls) => studies.calls = Some((function, portion, calls)),
            Finding::Table(rows) => studies.table = rows,
            Finding::Comparison(comparison) => studies.comparison = Some(comparison),
            Finding::List(id, list) => studies.lists[id as usize] = Some(list),
            Finding::Graph(chart, graph) => studies.graphs[chart as usize] = graph,
        }
        Some(Reply::Studied(ticket, answer))
    }
}

struct Context {
    key: Portion,
    portion: core::Portion,
    shared: Rc<Shared>,
    search: Option<Rc<Searched>>,
    formats: Vec<&'static Format>,
    has_two_runs: bool,
    notes: Vec<String>,
}

impl Context {
    async fn answer(self, question: Question) -> (Answer, Finding) {
        let portion = &self.portion;
        match question {
            Question::Digest => {
                (Answer::Digest(figures::digest(portion, &*self.totals().await)), Finding::Nothing)
            }
            Question::Overview => (
                Answer::Overview(layout::activity(&portion.view, &portion.tracks)),
                Finding::Nothing,
            ),
            Question::Calls(function) => {
                let calls = figures::find_calls(portion, &function).await;
                (
                    Answer::Calls(figures::describe_calls(portion, &calls).await),
                    Finding::Calls(function, calls),
                )
            }
            Question::MatchingCalls(function) => {
                let matching = self.matching();
                let calls = figures::find_calls(&matching, &function).await;
                (Answer::Calls(figures::describe_calls(&matching, &calls).await), Finding::Nothing)
            }
            Question::Table(_) | Question::Graph(_) | Question::List(_) | Question::Compare
                if portion.frame_count() > MAX_STUDIED_FRAMES =>
            {
                let most = grouped(MAX_STUDIED_FRAMES as u64);
                (
                    Answer::Refused(format!(
                        "this view has room for {most} frames. Select a range or one thread, or use `flamewalk top`"
                    )),
                    Finding::Nothing,
                )
            }
            Question::Table(sort) => {
                let rows = self.table(sort).await;
                (Answer::Table(table::describe(&rows)), Finding::Table(rows))
            }
            Question::Graph(kind) => {
                let graph = self.graph(&kind).await;
                (
                    Answer::Graph(graph.as_ref().map(Merged::size).unwrap_or_default()),
                    Finding::Graph(kind.chart(), graph),
                )
            }
            Question::List(ListKind::Outline) => {
                let list = List::new(Outline::new(self.portion));
                (Answer::List(Default::default()), Finding::List(ListId::Outline, list))
            }
            Question::List(ListKind::Decisions(query)) => {
                let is_sought =
                    |spot| self.search.as_ref().is_none_or(|it| it.matches.contains(spot));
                let groups = Groups::of(self.portion, &self.formats, query, is_sought).await;
                (Answer::List(groups.counts), Finding::List(ListId::Decisions, List::new(groups)))
            }
            Question::Compare | Question::List(ListKind::Changes(_) | ListKind::Names(_)) => {
                match self.has_two_runs {
                    true => self.answer_of_runs(question).await,
                    false => (Answer::Refused("only one run is open".to_owned()), Finding::Nothing),
                }
            }
            Question::Search(search) if search.text.trim().is_empty() => {
                (Answer::Search(None), Finding::Search(None))
            }
            Question::Search(search) => match search::run(&search, portion, &self.formats).await {
                Ok((searched, found)) => {
                    (Answer::Search(Some(found)), Finding::Search(Some(searched)))
                }
                Err(cause) => (Answer::Refused(cause), Finding::Search(None)),
            },
        }
    }

    /// The portion, narrowed to the search's matches if a name alone does not tell them.
    fn matching(&self) -> core::Portion {
        let selective = self.search.as_ref().filter(|search| search.is_selective);
        core::Portion { only: selective.map(|it| it.matches.clone()), ..self.portion.clone() }
    }

    async fn totals(&self) -> Arc<Totals> {
        self.shared.totals.get(self.key.clone(), Totals::of(&self.portion)).await
    }

    async fn answer_of_runs(self, question: Question) -> (Answer, Finding) {
        let comparing = Comparison::of(&self.portion, &self.formats, false);
        let findings = self.shared.comparison.get(self.key.hidden_tracks, comparing).await;
        let (search, mut describer) =
            (self.search.as_deref(), Describer::new(self.portion.view.trace(), &self.formats));
        let listed = |id, list| (Answer::List(Default::default()), Finding::List(id, list));
        match question {
            Question::List(ListKind::Changes(only)) => listed(
                ListId::Changes,
                List::new(Listing::changes(findings, only, search, &mut describer)),
            ),
            Question::List(ListKind::Names(order)) => {
                listed(ListId::Names, List::new(Listing::names(findings, order, search)))
            }
            _ => (
                Answer::Compared(Compared { notes: self.notes, ..findings.brief() }),
                Finding::Comparison(findings),
            ),
        }
    }

    async fn table(&self, sort: Sort) -> Vec<TableRow> {
        let matching = self.matching();
        if matching.only.is_some() {
            let totals = Totals::of(&matching).await;
            return table::rows(&matching, &totals, &totals.spreads(&matching).await, sort, |_| {
                true
            });
        }
        let totals = self.totals().await;
        let spreads =
            self.shared.spreads.get(self.key.clone(), totals.spreads(&self.portion)).await;
        let is_listed = |name| self.search.as_ref().is_none_or(|search| search.has_name(name));
        table::rows(&self.portion, &totals, &spreads, sort, is_listed)
    }

    /// `None` for a function that the trace does not have.
    async fn graph(&self, kind: &GraphKind) -> Option<Merged> {
        let (portion, mut origin) = (&self.matching(), self.portion.main_origin());
        let tree = match kind {
            GraphKind::TopDown => {
                return Some(Merged::new(Graph::top_down(portion, origin).await, origin));
            }
            GraphKind::Differential => {
                return Some(Merged::differential(
                    Graph::top_down(&comparable(portion), origin).await,
                    origin,
                ));
            }
            GraphKind::BottomUp => Arc::new(CallTree::of(portion, origin, None).await),
            GraphKind::Callers(function) | GraphKind::Callees(function) => {
                let name = portion.labels().find_name(&function.name)?;
                origin = vocabulary::core_origin(function.origin);
                let (key, tree) = (
                    (self.key.clone(), function.clone()),
                    CallTree::of(portion, origin, Some(name)),
                );
                match portion.only {
                    Some(_) => Arc::new(tree.await),
                    None => self.shared.tree_about.get(key, tree).await,
                }
            }
        };

        let graph = match kind {
            GraphKind::Callees(_) => Graph::callees(portion, tree).await,
            _ => Graph::callers(portion, tree).await,
        };
        Some(Merged::new(graph, origin))
    }
}
