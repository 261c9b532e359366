//! The `--fail-…` options. A gate that could not have failed is an error, never a pass.

use anyhow::{Context, Result, bail, ensure};
use flamewalk_engine::diff::Report;
use flamewalk_protocol::{Change, Verdict, counted, percent_change};

use crate::terminal;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Gates {
    /// Exit with 1 if there is such a change that is not accepted
    #[arg(long, value_name = "CHANGE", value_delimiter = ',')]
    fail_on: Vec<Gate>,
    /// Exit with 1 if the wall time grew by more than this. With --runs, exit with 3 if the runs do not settle it
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub(super) fail_if_slower: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Gate {
    /// What was applied is now declined
    Regressed,
    /// What was applied is now declined, absent, or applied fewer times
    Lost,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number
        .filter(|it: &f64| it.is_finite() && *it >= 0.0)
        .ok_or("write a number from 0 up, such as 10")
}

impl Gates {
    pub(super) fn is_any_set(&self) -> bool {
        !self.fail_on.is_empty() || self.fail_if_slower.is_some()
    }

    /// A message for each gate that fails. `allows_empty` accepts a baseline with no frames.
    pub(super) fn failures(&self, report: &Report, allows_empty: bool) -> Result<Vec<String>> {
        if let Some(loss) = report.evidence.data_loss.first().filter(|_| self.is_any_set()) {
            bail!(
                "a run that is cut short or partly unread cannot pass a gate: {loss}. Record or copy it again"
            );
        }
        let mut failures = Vec::new();
        if !self.fail_on.is_empty() && (report.evidence.has_baseline_frames || !allows_empty) {
            failures = self.decision_failures(report)?;
        }
        if let Some(allowed) = self.fail_if_slower {
            failures.extend(time_failure(report, allowed)?);
        }
        Ok(failures)
    }

    fn decision_failures(&self, report: &Report) -> Result<Vec<String>> {
        ensure!(
            report.evidence.baseline_decisions > 0,
            "the baseline, {}, has no decisions to compare, so --fail-on could never fail. \
             Check that it is the right run, and that no filter hides its decisions. To gate on time, use --fail-if-slower",
            report.names[0]
        );
        ensure!(
            report.evidence.shows_declined || self.fail_on.contains(&Gate::Lost),
            "these runs do not show what was declined, so --fail-on regressed could never fail. Use --fail-on lost"
        );
        let unaccepted =
            report.decisions.iter().map(|entry| &entry.it).filter(|it| it.accepted.is_none());
        let regressed = unaccepted.clone().filter(|it| it.change == Change::Regressed).count();
        let lost = unaccepted.filter(|it| it.is_lost).count();
        let gates = [
            (Gate::Regressed, regressed, "decision regressed", "decisions regressed"),
            (Gate::Lost, lost, "optimization was lost", "optimizations were lost"),
        ];
        let failed =
            gates.into_iter().filter(|(gate, count, ..)| *count > 0 && self.fail_on.contains(gate));
        let failures: Vec<String> =
            failed.map(|(_, count, one, many)| counted(count as u64, one, many)).collect();
        if failures.is_empty() && lost > 0 {
            let lost = counted(lost as u64, "optimization is", "optimizations are");
            terminal::report(
                "warning",
                &format!(
                    "{lost} lost without being seen to decline. To fail on that, use --fail-on lost"
                ),
            );
        }
        Ok(failures)
    }
}

fn time_failure(report: &Report, allowed: f64) -> Result<Option<String>> {
    let (title, times) = report.gated_times(str::to_owned).context(
        "--fail-if-slower needs times on both sides: of two files, or of a file that both folders have. For decisions, use --fail-on",
    )?;
    if let Some(empty) = times.sides.iter().position(|&time| time == 0) {
        bail!(
            "{} has no frame that took any time, so --fail-if-slower has nothing to compare. \
             Check that it is the right run, and that no filter hides its frames",
            report.names[empty]
        );
    }
    let (title, [before, after]) = (title[..1].to_lowercase() + &title[1..], times.sides);
    let change = match report.time_estimate() {
        Some(time) => {
            let [change, interval] = time.texts();
            (time.verdict(allowed) == Verdict::Slower).then(|| format!("{change} ({interval})"))
        }
        None => percent_change(times.sides)
            .filter(|_| (after - before) as f64 * 100.0 > before as f64 * allowed),
    };
    Ok(change.map(|change| format!("the {title} is {change}, over the {allowed}% allowed")))
}
