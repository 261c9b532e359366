//! The report as plain text.

use std::io::{self, Write};

use flamewalk_engine::diff::Report;
use flamewalk_protocol::{ChangeLine, Escaped, counted, shown_name};
use serde_json::json;

pub(super) fn write(out: &mut impl Write, report: &Report, rows: usize) -> io::Result<()> {
    writeln!(out, "{} → {}", Escaped(&report.names[0]), Escaped(&report.names[1]))?;
    report
        .headlines(|it| Escaped(it).to_string())
        .iter()
        .try_for_each(|line| writeln!(out, "{line}"))?;
    report
        .divergence(|it| Escaped(it).to_string())
        .iter()
        .try_for_each(|it| writeln!(out, "{it}"))?;
    for (file, change) in &report.files {
        writeln!(out, "file {}: {}", change.word(), Escaped(file))?;
    }
    remarks(report)
        .try_for_each(|(severity, remark)| writeln!(out, "{severity}: {}", Escaped(&remark)))?;

    let changes = report.worst_first();
    for entry in changes.iter().take(rows) {
        let ChangeLine { change, name, subject, place, what, accepted, .. } = &entry.it;
        let title = subject
            .iter()
            .fold(shown_name(name).to_owned(), |title, subject| title + "  " + subject);
        writeln!(out, "\n{:<10} {}", change.word(), Escaped(&title))?;
        let accepted = accepted.as_ref().map(|reason| format!("accepted: {reason}"));
        let place =
            Some(entry.in_file(place)).filter(|it| !it.is_empty()).map(|it| format!("at {it}"));
        for line in [Some(what.clone()), place, accepted].into_iter().flatten() {
            writeln!(out, "{:10} {}", "", Escaped(&line))?;
        }
    }
    write_rest(out, changes.len().saturating_sub(rows), "more change", "more changes")?;

    let (names, unlisted) = report.moved_names();
    if !names.is_empty() {
        let third = if report.repeats.is_some() { "95% interval" } else { "total" };
        writeln!(out, "\n{:>10} {:>20} {third:>20} {:>16}  name", "change", "self", "count")?;
    }
    for entry in names.iter().take(rows) {
        let [change, own, total, count] = entry.cells();
        let cause = entry.it.cause().map(|cause| format!("  [{cause}]")).unwrap_or_default();
        let name = entry.in_file(shown_name(&entry.it.function.name)) + &entry.it.sums_text();
        writeln!(out, "{change:>10} {own:>20} {total:>20} {count:>16}  {}{cause}", Escaped(&name))?;
    }
    write_rest(out, names.len().saturating_sub(rows), "more name", "more names")?;
    unlisted.iter().try_for_each(|words| writeln!(out, "\n{words}"))
}

fn write_rest(out: &mut impl Write, count: usize, one: &str, many: &str) -> io::Result<()> {
    if count > 0 {
        writeln!(out, "\nand {}; see --limit", counted(count as u64, one, many))
    } else {
        Ok(())
    }
}

/// The report's notes and stale acceptances, each with its label: `note` or `stale`.
pub(super) fn remarks(report: &Report) -> impl Iterator<Item = (&'static str, String)> {
    let stale = report
        .stale
        .iter()
        .map(|it| ("stale", format!("{} ({}) accepts no loss here", json!(it.key), it.reason)));
    report.brief.notes.iter().map(|note| ("note", note.clone())).chain(stale)
}
