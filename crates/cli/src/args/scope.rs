//! The options that choose frames: the command line's spelling of a [`Scope`].

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use flamewalk_engine::{Database, ScopedTrace};
use flamewalk_protocol::{Amount, Field, Grouping, Link, Scope, Side, Transform, Unit};

use super::grouping::argument_key;
use super::input;
use super::input::{Inputs, ReadArgs};
use crate::terminal;

/// The options that also make sense for a comparison of two runs.
#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
pub(crate) struct FilterArgs {
    /// Take the filters, tracks, search and range from a link of the viewer. Other filters add to the link's; a track, search or time replaces its own
    #[arg(long, value_name = "URL", value_parser = parse_link)]
    link: Option<Box<Link>>,

    /// Keep only the tracks with this id, or with this in their name or their process's; * is any text. May be repeated
    #[arg(long, value_name = "PATTERN")]
    track: Vec<String>,

    /// Keep only frames of this category. May be repeated
    #[arg(long, value_name = "NAME")]
    category: Vec<String>,

    /// Leave out frames of this name; their children move up. May be repeated
    #[arg(long, value_name = "NAME")]
    hide: Vec<String>,

    /// Keep only the decisions of this pass
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,

    /// Keep only the decisions about this source file. The end of its path is enough
    #[arg(long = "file", value_name = "PATH")]
    source_file: Option<String>,

    /// Keep only the decisions about this function. Its namespace and parameters may be left out
    #[arg(long, value_name = "NAME")]
    function: Option<String>,

    /// Leave out the decisions about system headers and installed packages
    #[arg(long)]
    hide_libraries: bool,

    /// Leave out attempts that led nowhere, bookkeeping, and passes that changed nothing
    #[arg(long)]
    executed_only: bool,

    /// Put the value of this argument after each name; `name` turns a link's labels off
    #[arg(long, value_name = "args.KEY", value_parser = label_field)]
    label_by: Option<Field>,

    /// Give one name to those that differ only in their numbers, such as Step#*
    #[arg(long)]
    fold_numbers: bool,

    /// Give one name to those that differ only in their template arguments, such as vector<…>
    #[arg(long)]
    fold_templates: bool,
}

#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
#[command(after_help = "A TIME is a number with ns, us, ms or s, from the start of the trace. \
    A bare number is in the trace's own unit.")]
pub(crate) struct ScopeArgs {
    #[command(flatten)]
    filters: FilterArgs,

    /// Keep only frames of this name. May be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,

    /// Leave out frames that end before this
    #[arg(long, value_name = "TIME")]
    from: Option<Amount>,

    /// Leave out frames that start after this
    #[arg(long, value_name = "TIME")]
    to: Option<Amount>,

    /// Leave out frames that are shorter than this
    #[arg(long, value_name = "TIME")]
    min_duration: Option<Amount>,

    /// Keep only frames that the viewer's search finds: by a part of the name, by KEY:VALUE or KEY>NUMBER, or by a path
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    search: Option<String>,

    /// Take the search as a regular expression
    #[arg(long, requires = "search")]
    regex: bool,

    /// Search the values of all arguments too
    #[arg(long, requires = "search")]
    search_args: bool,

    /// Include the figures that LLVM's back end reports as remarks
    #[arg(long, conflicts_with = "executed_only")]
    statistics: bool,
}

fn label_field(text: &str) -> Result<Field> {
    if text == "name" { Ok(Field::Name) } else { argument_key(text).map(Field::Arg) }
}

fn parse_link(url: &str) -> Result<Box<Link>> {
    let (_, fragment) = url
        .trim()
        .split_once('#')
        .context("it has no #. Copy the whole address from the viewer, and put it in quotes")?;
    Ok(Link::parse(fragment)?.into())
}

impl FilterArgs {
    pub(crate) fn link(&self) -> Option<&Link> {
        self.link.as_deref()
    }

    pub(crate) fn reading(&self, flags: &ReadArgs) -> Result<ReadArgs> {
        flags.or_link(self.link.as_deref())
    }

    /// The scope of a comparison, which is always of both runs.
    pub(crate) fn open_pair(&self, both: Database) -> Result<ScopedTrace> {
        let mut scope = self.link.as_deref().map(scope_of_pair).unwrap_or_default();
        (scope.tracks.only, scope.tracks.side) = (None, None);
        open(both, &self.add_to(scope.without_search()))
    }

    /// The same for one of repeated runs.
    pub(crate) fn open_repeat(&self, run: Database) -> Result<ScopedTrace> {
        let mut scope = self.link.as_deref().map(scope_of_one_run).unwrap_or_default();
        // A link's ids are of the tracks of all the runs together.
        (scope.tracks.only, scope.tracks.hidden) = Default::default();
        open(run, &self.add_to(scope.without_search()))
    }

    fn add_to(&self, mut scope: Scope) -> Scope {
        let transforms = &mut scope.filters.transforms;
        transforms.extend(self.hide.iter().cloned().map(Transform::Hide));
        transforms.extend(
            (!self.category.is_empty()).then(|| Transform::OnlyCategories(self.category.clone())),
        );
        let groups = [
            (Grouping::Pass, &self.pass),
            (Grouping::File, &self.source_file),
            (Grouping::Function, &self.function),
        ];
        transforms.extend(
            groups
                .into_iter()
                .filter_map(|(by, name)| Some(Transform::OnlyDecisions(by, name.clone()?))),
        );
        transforms.extend(self.hide_libraries.then_some(Transform::HideLibraries));
        scope.filters.executed_only |= self.executed_only;
        let labelling = &mut scope.filters.labelling;
        labelling.by = self.label_by.clone().or(labelling.by.take());
        labelling.folds_numbers |= self.fold_numbers;
        labelling.folds_templates |= self.fold_templates;
        // The files were aligned when they were read.
        scope.filters.alignment = None;
        if !self.track.is_empty() {
            (scope.tracks.only, scope.tracks.patterns) = (None, self.track.clone());
            scope.tracks.exceptions.clear();
        }
        scope
    }
}

impl ScopeArgs {
    pub(crate) fn link(&self) -> Option<&Link> {
        self.filters.link()
    }

    pub(crate) fn is_of_one_file(&self) -> bool {
        self.filters.source_file.is_some()
    }

    /// Whether the options keep every frame that the viewer would show.
    pub(crate) fn is_empty(&self) -> bool {
        *self == ScopeArgs { statistics: self.statistics, ..ScopeArgs::default() }
    }

    pub(crate) fn reading(&self, inputs: &Inputs) -> Result<ReadArgs> {
        self.filters.reading(&inputs.reading)
    }

    /// Reads the files, and narrows them to the scope.
    pub(crate) fn load(&self, inputs: &Inputs) -> Result<ScopedTrace> {
        self.open(input::load(&inputs.files, &self.reading(inputs)?)?)
    }

    pub(crate) fn open(&self, database: impl Into<Arc<Database>>) -> Result<ScopedTrace> {
        let database = database.into();
        let scope = self.scope(database.unit())?;
        open(database, &scope)
    }

    fn scope(&self, unit: Unit) -> Result<Scope> {
        let linked = self.filters.link.as_deref().map(scope_of_one_run);
        let mut scope = self.filters.add_to(linked.unwrap_or_default());
        let ticks = |amount: Option<Amount>, flag: &'static str| {
            amount.map(|amount| amount.in_unit(unit).context(flag)).transpose()
        };
        let (from, to) = (ticks(self.from, "--from")?, ticks(self.to, "--to")?);
        if from.or(to).is_some() {
            let (start, end) = scope.range.unwrap_or((i64::MIN, i64::MAX));
            let (start, end) = (from.unwrap_or(start), to.unwrap_or(end));
            ensure!(start <= end, "--from is later than --to");
            scope.range = Some((start, end));
        }
        let filters = &mut scope.filters;
        filters.min_duration =
            ticks(self.min_duration, "--min-duration")?.unwrap_or(filters.min_duration);
        filters.statistics |= self.statistics;
        filters
            .transforms
            .extend((!self.only.is_empty()).then(|| Transform::OnlyNames(self.only.clone())));
        if let Some(text) = self.search.clone() {
            scope.search = flamewalk_protocol::Search {
                text,
                is_regex: self.regex,
                in_arguments: self.search_args,
            };
        }
        Ok(scope)
    }
}

/// The link's scope, for use on a single run. In a link to two runs, each track id starts with its
/// run, as in `after#7:7`, so that prefix is removed.
fn scope_of_one_run(link: &Link) -> Scope {
    let own = |id: &String| id.split_once('#').map_or(&**id, |(_, own)| own).to_owned();
    if is_pair(link) { with_track_ids(link, own) } else { link.view.scope() }
}

/// A link to one run is taken to be of the later run. Its filters apply to the partners too.
fn scope_of_pair(link: &Link) -> Scope {
    if is_pair(link) { link.view.scope() } else { with_track_ids(link, |id| format!("after#{id}")) }
}

fn is_pair(link: &Link) -> bool {
    link.sources.iter().any(|source| source.side == Side::Before)
}

fn with_track_ids(link: &Link, new_id: impl Fn(&String) -> String) -> Scope {
    let mut view = link.view.clone();
    view.change_tracks(&|id| *id = new_id(id));
    view.scope()
}

fn open(database: impl Into<Arc<Database>>, scope: &Scope) -> Result<ScopedTrace> {
    let scoped = ScopedTrace::new(database, scope).map_err(|cause| anyhow!(cause))?;
    if !scoped.has_tracks() && !scope.tracks.patterns.is_empty() {
        terminal::report(
            "warning",
            "no track matches. `flamewalk frames` prints the name and id of each",
        );
    }
    Ok(scoped)
}
