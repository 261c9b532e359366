//! The options that select a part of a trace.

use anyhow::{Context, Result, ensure};
use flamewalk_engine::FrameQuery;
use flamewalk_protocol::{Amount, Unit};

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "A TIME is a number with ns, us, ms or s, from the start of the trace. \
    A bare number is in the trace's own unit.")]
pub(crate) struct Narrowing {
    /// Leave out frames that end before this
    #[arg(long, value_name = "TIME")]
    from: Option<Amount>,

    /// Leave out frames that start after this
    #[arg(long, value_name = "TIME")]
    to: Option<Amount>,

    /// Leave out frames that are shorter than this
    #[arg(long, value_name = "TIME")]
    min_duration: Option<Amount>,

    /// Leave out frames of this name; their children move up. May be repeated
    #[arg(long, value_name = "NAME")]
    hide: Vec<String>,

    /// Keep only frames of this name. May be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,

    /// Leave out attempts that led nowhere, bookkeeping, and passes that changed nothing
    #[arg(long)]
    executed_only: bool,
    /// Include the figures that LLVM's back end reports as remarks
    #[arg(long, conflicts_with = "executed_only")]
    statistics: bool,
}

impl Narrowing {
    pub(crate) fn is_empty(&self) -> bool {
        let has_limit = self.from.or(self.to).or(self.min_duration).is_some();
        !(has_limit || self.executed_only) && self.hide.is_empty() && self.only.is_empty()
    }
    pub(crate) fn query(&self, unit: Unit) -> Result<FrameQuery> {
        let ticks = |amount: Option<Amount>, flag: &'static str| {
            amount.map(|amount| amount.in_unit(unit).context(flag)).transpose()
        };
        let mut query = FrameQuery::default();
        (query.from, query.to) = (ticks(self.from, "--from")?, ticks(self.to, "--to")?);
        ensure!(
            query.from.zip(query.to).is_none_or(|(from, to)| from <= to),
            "--from is later than --to"
        );
        query.min_duration = ticks(self.min_duration, "--min-duration")?.unwrap_or(0);
        (query.hide, query.only) = (self.hide.clone(), self.only.clone());
        (query.executed_only, query.statistics) = (self.executed_only, self.statistics);
        Ok(query)
    }
}
