//! A trace that stays in memory between queries.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Error, Result, ensure};
use flamewalk_engine::queries::{GpuReportBuilder, decision_groups, gpu_excerpt, gpu_json, table};
use flamewalk_engine::tables::{Placement, write_decision_groups, write_top};
use flamewalk_engine::{Database, block_on};
use flamewalk_protocol::{DecisionQuery, Input, Side, TableKind, TableWriter};

use super::keywords::{Keywords, parse};
use crate::args::input::{self, ReadArgs};
use crate::args::scope::ScopeArgs;
use crate::args::tables::ColumnArgs;
use crate::commands::decisions::ListArgs;
use crate::commands::top::RowArgs;
use crate::commands::{diff, gpu};
use crate::files::paths::{self, InputFile, display_name};
use crate::terminal;
use crate::viewer::served_file::Stamp;

pub enum Source {
    /// A file or a folder.
    Path(PathBuf),
    Bytes {
        name: String,
        content: Arc<[u8]>,
    },
}

pub struct Trace {
    pub(super) database: Arc<Database>,
    /// Such as `a.json and 2 more`.
    pub(super) title: String,
    reading: ReadArgs,
    /// Kept only if there is another way to read them. Each has its stamp from before it was read.
    files: Vec<(InputFile, Option<Stamp>)>,
}

/// Each query takes the scope's flags, and `T`.
#[derive(clap::Args)]
struct Scoped<T: clap::Args> {
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    own: T,
}

#[derive(clap::Args)]
#[group(skip)]
struct DecisionArgs {
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    list: ListArgs,
}

#[derive(clap::Args)]
#[group(skip)]
struct GpuArgs {
    #[arg(long)]
    gaps: Option<usize>,
}

impl Trace {
    pub fn read(sources: Vec<Source>, keywords: &Keywords) -> Result<Trace> {
        let (reading, mut files, mut named) = (parse(keywords, &[])?, Vec::new(), Vec::new());
        ensure!(
            !sources.is_empty(),
            "there is no file to read. If a pattern made the list, check it"
        );
        for source in sources {
            match source {
                Source::Path(path) => {
                    files.extend(paths::expand(std::slice::from_ref(named.push_mut(path)))?)
                }
                Source::Bytes { name, content } => {
                    named.push(name.clone().into());
                    files.push(InputFile::in_memory(name, content));
                }
            }
        }
        let stamps = Vec::from_iter(files.iter().map(stamp));
        let database = input::read_files(&files, &named, &reading)?;
        input::report_warnings(&named, &database);
        let input = |path: &PathBuf| Input { name: display_name(path), ..Input::default() };
        let title = Input::title(&Vec::from_iter(named.iter().map(input)), Side::After);
        if database.info().summary.sample_types.len() < 2 {
            files.clear();
        }
        let files = files.into_iter().zip(stamps).collect();
        Ok(Trace { database: database.into(), title, reading, files })
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// The same files, weighed by another sample type.
    pub(super) fn weighed_by(&self, sample_type: Option<&String>) -> Result<Arc<Database>> {
        let own = self.database.info().summary.sample_types;
        if sample_type.is_none_or(|it| own.first() == Some(it)) {
            return Ok(self.database.clone());
        }
        ensure!(!self.files.is_empty(), "{} has no other sample type", self.title);
        for (file, old) in &self.files {
            let name = display_name(&file.path);
            ensure!(stamp(file) == *old, "{name} has changed since it was read. Read it again");
        }
        let reading = ReadArgs { sample_type: sample_type.cloned(), ..self.reading.clone() };
        let files = Vec::from_iter(self.files.iter().map(|it| it.0.clone()));
        input::read_files(&files, &[], &reading).map(Arc::new)
    }

    fn scoped(&self, scope: &ScopeArgs) -> Result<flamewalk_engine::ScopedTrace> {
        let Some(link) = scope.link() else { return scope.open(self.database.clone()) };
        ensure!(
            link.reading.parts.is_none(),
            "the link compares two parts of the trace, and a query is of one. Take a link to the whole trace"
        );
        let mut database = self.weighed_by(link.reading.sample_type.as_ref())?;
        if let Some(alignment) = link.view.filters.alignment.filter(|&it| database.would_move(it)) {
            Arc::make_mut(&mut database).align(alignment);
        }
        scope.open(database)
    }

    /// Gives a consecutive part of the rows to each writer. At least one gets a group, which may be empty.
    pub fn table<W: TableWriter + Send>(
        &self,
        name: &str,
        keywords: &Keywords,
        writers: &mut [W],
    ) -> Result<()> {
        let (scope, request) = match TableKind::ALL.into_iter().find(|it| it.word() == name) {
            Some(TableKind::Decisions) => {
                let Scoped::<DecisionArgs> { scope, own } = parse(keywords, &[])?;
                if let Some(grouping) = own.list.by {
                    ensure!(
                        own.columns == ColumnArgs::default(),
                        "by goes with neither columns nor args"
                    );
                    let (scoped, listed) = (self.scoped(&scope)?, own.list.listed());
                    let query = DecisionQuery { grouping, listed, ..DecisionQuery::default() };
                    let groups = block_on(decision_groups(&scoped, query));
                    return Ok(write_decision_groups(
                        &groups,
                        scoped.database().unit(),
                        &mut writers[0],
                    )?);
                }
                let mut request = own.columns.request(TableKind::Decisions)?;
                request.outcomes = own.list.listed();
                (scope, request)
            }
            Some(table) => {
                let Scoped::<ColumnArgs> { scope, own } = parse(keywords, &[])?;
                let request = own.request(table)?;
                (
                    scope,
                    if own.columns.is_empty() { request.without_costly_columns() } else { request },
                )
            }
            None if name == "top" => return self.top(keywords, &mut writers[0]),
            None => {
                let known = TableKind::ALL.map(TableKind::word).join(", ");
                anyhow::bail!("there is no table {name:?}. The tables are {known} and top")
            }
        };
        for arg in request.args.iter().filter(|it| it.kind.is_none()) {
            if arg.type_in(&self.database).is_none() {
                terminal::report("warning", &format!("no frame has an argument {:?}", arg.key));
            }
        }
        let placement = Placement { unnamed_file: Some(&self.title), ..Placement::default() };
        Ok(request.write_parts(&self.scoped(&scope)?, placement, writers)?)
    }

    fn top(&self, keywords: &Keywords, writer: &mut dyn TableWriter) -> Result<()> {
        let Scoped::<RowArgs> { scope, own } = parse(keywords, &[])?;
        let query = own.query(scope.link())?;
        let top = block_on(table(&self.scoped(&scope)?, &query)).map_err(Error::msg)?;
        top.unused_keys().for_each(|it| terminal::report("warning", &it));
        Ok(write_top(&top, (&query, own.limit.unwrap_or(usize::MAX)), writer)?)
    }

    pub fn summary_json(&self) -> Result<String> {
        Ok(serde_json::to_string(&self.database.info().summary)?)
    }

    pub fn gpu_json(&self, keywords: &Keywords) -> Result<String> {
        let Scoped::<GpuArgs> { scope, own } = parse(keywords, &[])?;
        let (scoped, mut builder) = (self.scoped(&scope)?, GpuReportBuilder::default());
        let mut excerpt = block_on(gpu_excerpt(&scoped, own.gaps.unwrap_or(gpu::JSON_GAPS)));
        if scope.link().is_none() {
            excerpt = excerpt.with_offsets_in_files(&scoped);
        }
        builder.add(excerpt, &|own| if own.is_empty() { &self.title } else { own }.to_owned());
        let report = builder.finish();
        if report.devices.is_empty() {
            terminal::report("warning", gpu::NO_WORK);
        }
        Ok(gpu_json(&report).to_string())
    }
}

fn stamp(file: &InputFile) -> Option<Stamp> {
    file.path.metadata().ok().filter(|_| file.content.is_none()).map(|it| Stamp::of(&it))
}

pub enum DiffSide {
    Path(PathBuf),
    Trace(Arc<Trace>),
}

/// Returns the JSON of `flamewalk diff`, and a message for each gate that fails.
pub fn diff(sides: &[DiffSide; 2], keywords: &Keywords) -> Result<(String, Vec<String>)> {
    let paths = sides.each_ref().map(|side| match side {
        DiffSide::Path(path) => path,
        DiffSide::Trace(trace) => Path::new(&trace.title),
    });
    let mut options: diff::Options = parse(keywords, &paths)?;
    options.json = true;
    options.loaded = sides.each_ref().map(|side| match side {
        DiffSide::Path(_) => None,
        DiffSide::Trace(trace) => Some(trace.database.clone()),
    });
    let (report, failures) = diff::report(&options)?;
    diff::report_remarks(&report);
    Ok((serde_json::to_string(&report)?, failures))
}
