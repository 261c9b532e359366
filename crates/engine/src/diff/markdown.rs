//! The report as Markdown, for a pull request. All text from a trace goes in code spans, so it
//! cannot become markup, a link or a mention.

use flamewalk_protocol::{ChangeLine, NameChange, code_span, counted, shown_name};

use super::difference::text;
use super::{Entry, Report};

/// GitHub takes 65,536 characters in a comment.
const MAX_CELL_CHARS: usize = 300;

impl Report {
    /// Renders the report with at most `rows` rows in each table.
    pub fn to_markdown(&self, rows: usize) -> String {
        let mut blocks = vec![format!("### {} → {}", code(&self.names[0]), code(&self.names[1]))];
        blocks.push(self.headlines(code).join(" "));
        blocks.extend(self.divergence(code));
        blocks.extend(table(
            "| Change | Decision | Where | What |\n|---|---|---|---|",
            self.worst_first(),
            rows,
            change_row,
        ));
        let (names, unlisted) = self.moved_names();
        let headings = match self.repeats {
            Some(_) => {
                "| Name | Self | Change | 95% interval | Count | Why |\n|---|--:|--:|--:|--:|---|"
            }
            None => "| Name | Self | Change | Total | Count | Why |\n|---|--:|--:|--:|--:|---|",
        };
        blocks.extend(table(headings, names, rows, name_row).into_iter().chain(unlisted));
        let files = self
            .files
            .iter()
            .map(|(file, change)| format!("File {}: {}", change.word(), code(file)));
        let stale = self
            .stale
            .iter()
            .map(|it| format!("Stale acceptance: {} {}", code(&text(&it.key)), code(&it.reason)));
        let notes = self.brief.notes.iter().map(|note| format!("Note: {}", code(note)));
        blocks.extend(table("", files.chain(stale).chain(notes).collect(), rows, |remark| {
            format!("- {remark}")
        }));
        blocks.join("\n\n") + "\n"
    }
}

fn table<T>(
    headings: &str,
    entries: Vec<T>,
    rows: usize,
    row: impl Fn(T) -> String,
) -> Option<String> {
    let (count, shown) = (entries.len(), entries.into_iter().take(rows).map(row));
    let mut table = shown.fold(headings.to_owned(), |table, row| table + "\n" + &row);
    if count > rows {
        table += &format!("\n\nAnd {}.", counted((count - rows) as u64, "more", "more"));
    }
    (count > 0).then(|| table.trim_start().to_owned())
}

fn change_row(entry: &Entry<ChangeLine>) -> String {
    let ChangeLine { change, is_lost, name, subject, place, what, accepted } = &entry.it;
    let class = match accepted {
        Some(_) => format!("{}, accepted", change.word()),
        None if *is_lost => format!("**{}**", change.word()),
        None => change.word().to_owned(),
    };
    let spans = |first: &str, second: &Option<String>| {
        second.iter().fold(cell(first), |all, it| all + " " + &cell(it))
    };
    format!(
        "| {class} | {} | {} | {} |",
        spans(name, subject),
        Some(entry.in_file(place))
            .filter(|it| !it.is_empty())
            .map(|it| cell(&it))
            .unwrap_or_default(),
        spans(what, accepted)
    )
}

fn name_row(entry: &Entry<NameChange>) -> String {
    let ([change, own, total, count], function) = (entry.cells(), &entry.it.function);
    let cause = entry.it.cause().unwrap_or_default();
    format!(
        "| {} | {own} | {change} | {total} | {count} | {cause} |",
        cell(&entry.in_file(&(shown_name(&function.name).to_owned() + &entry.it.sums_text())))
    )
}

fn code(text: &str) -> String {
    let ellipsis = if text.chars().nth(MAX_CELL_CHARS).is_some() { "…" } else { "" };
    code_span(&format!("{text:.MAX_CELL_CHARS$}{ellipsis}"))
}

/// Escapes `|`, which ends a cell even inside code unless an odd number of backslashes precede it.
fn cell(text: &str) -> String {
    let escape = |piece: &str| match piece.strip_suffix('|') {
        Some(before) => format!("{before}{}\\|", &before[before.trim_end_matches('\\').len()..]),
        None => piece.to_owned(),
    };
    code(text).split_inclusive('|').map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_gets_out_of_a_cell() {
        assert_eq!(cell("<b>@all</b>"), "`<b>@all</b>`");
        assert_eq!(cell("a|b\\|c\n``"), "``` a\\|b\\\\\\|c\\n`` ```");
    }
}
