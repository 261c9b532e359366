//! A client that drives the engine as the page and the command line do.

use std::io::{self, Read};
use std::sync::Arc;

use flamewalk_engine::diff::{self, Report};
use flamewalk_engine::{
    CompareError, Database, Format, ReadError, ScopedTrace, Session, block_on, export, queries,
};
use flamewalk_protocol::*;

pub(crate) struct Client {
    pub(crate) session: Session,
    /// The filters and the search that it has set, which the page sends with every job.
    scope: Scope,
}

impl Client {
    pub(crate) fn new(database: Database) -> Client {
        Client { session: Session::new(database), scope: Scope::default() }
    }

    pub(crate) fn read(
        source: impl Read,
        format: Option<&'static Format>,
    ) -> Result<Client, ReadError> {
        flamewalk_engine::read(source, format).map(Database::of_file).map(Client::new)
    }

    pub(crate) fn beside(runs: [(String, Client); 2]) -> Result<Client, CompareError> {
        Database::beside(runs.map(|(name, run)| (name, Database::clone(run.database()))))
            .map(Client::new)
    }

    pub(crate) fn database(&self) -> &Arc<Database> {
        self.session.source()
    }

    pub(crate) fn info(&self) -> TraceInfo {
        self.database().info()
    }

    pub(crate) fn warnings(&self) -> Vec<Warning> {
        self.database().warnings()
    }

    pub(crate) fn unit(&self) -> Unit {
        self.database().unit()
    }

    pub(crate) fn layout(&self) -> Layout {
        let filter = Query::Filter { filters: self.scope.filters.clone(), spans: Vec::new() };
        match Client::new(Database::clone(self.database())).answer(filter) {
            Reply::Filtered(Ok(result)) => result.layout,
            other => panic!("{other:?}"),
        }
    }

    pub(crate) fn answer(&mut self, query: Query) -> Reply {
        let at_once = self.session.handle(Request::Query(query));
        let reply = at_once
            .or_else(|| std::iter::repeat_with(|| self.session.poll()).flatten().next())
            .unwrap();
        if let Reply::Filtered(Ok(result)) = &reply {
            self.scope = Scope { filters: result.filters.clone(), ..Scope::default() };
        }
        reply
    }

    /// The job has the range and tracks of `scope`.
    pub(crate) fn begin(
        &mut self,
        id: u32,
        Scope { range, tracks, .. }: Scope,
        request: JobRequest,
    ) {
        let scope = Scope { range, tracks, ..self.scope.clone() };
        assert!(self.session.handle(Request::Job(Job { id, scope, request }.into())).is_none());
    }

    pub(crate) fn search(&mut self, search: Search) -> JobResult {
        self.scope.search = search;
        run_job(self, Scope::default(), JobRequest::Search)
    }

    pub(crate) fn scoped(&self, scope: &Scope) -> ScopedTrace {
        ScopedTrace::new(self.database().clone(), scope).unwrap()
    }

    pub(crate) fn top(&self, scope: &Scope, sort: Sort) -> Vec<TableRow> {
        self.table(scope, &TableQuery { sort, ..TableQuery::default() })
    }

    pub(crate) fn table(&self, scope: &Scope, query: &TableQuery) -> Vec<TableRow> {
        block_on(queries::table(&self.scoped(scope), query)).unwrap().rows().collect()
    }

    pub(crate) fn export(
        &self,
        format: ExportFormat,
        scope: &Scope,
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        export::write(&self.scoped(scope), format, out, flamewalk_parquet::writer)
    }

    pub(crate) fn compare(&self, scope: &Scope, is_exact: bool, stacks: Option<usize>) -> Report {
        diff::compare(&self.scoped(scope), is_exact, stacks)
    }
}

pub(crate) fn run_job(client: &mut Client, scope: Scope, request: JobRequest) -> JobResult {
    client.begin(7, scope, request);
    match std::iter::repeat_with(|| client.session.poll()).flatten().next() {
        Some(Reply::JobDone(7, answer)) => answer,
        other => panic!("{other:?}"),
    }
}

pub(crate) fn hiding(name: &str) -> Vec<Transform> {
    vec![Transform::Hide(name.to_owned())]
}

pub(crate) fn hiding_track(client: &Client, index: usize) -> TrackFilter {
    TrackFilter {
        hidden: [client.layout().tracks[index].id.clone()].into(),
        ..TrackFilter::default()
    }
}
