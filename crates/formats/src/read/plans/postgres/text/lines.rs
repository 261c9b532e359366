//! Restores the lines of a plan as the server sent them: without a client's borders and quotes, and
//! joined where psql or a terminal broke them.

use std::borrow::Cow;

use serde_json::Value;

use super::{node, property};
use crate::common::text::{dedent, indent, terminal_text};
use crate::read::plans::syntax::Nesting;

const BARS: [char; 3] = ['|', '│', '║'];
const WRAP_MARKERS: [char; 2] = ['.', '…'];
/// The server writes at most this many spaces in a row inside a line, so a deeper indent starts one.
const MAX_GAP: usize = 2;

pub(super) struct Line {
    pub(super) number: u64,
    pub(super) indent: usize,
    pub(super) text: String,
}

impl Line {
    pub(super) fn parts(&self) -> (u64, usize, &str) {
        (self.number, self.indent, &self.text)
    }

    /// Whether it is a table's heading, or the line with which `auto_explain` starts a plan.
    pub(super) fn introduces_plan(&self) -> bool {
        is_rule(&self.text) || self.text == "QUERY PLAN" || self.text.ends_with(" plan:")
    }
}

pub(super) fn restore(bytes: &[u8]) -> Vec<Line> {
    let text = terminal_text(cells_of_json(bytes).as_ref().map_or(bytes, String::as_bytes));
    let mostly_end_with = |ends: &[char]| {
        let of_nodes = text.lines().filter(|it| node::has_figures(it) || it.contains("->  "));
        let ending = of_nodes.clone().filter(|it| {
            it.trim_end().trim_end_matches(BARS).ends_with(ends) || it.trim_end().ends_with(ends)
        });
        2 * ending.count() >= of_nodes.count().max(1)
    };
    let (has_right_border, has_newline_marks) = (mostly_end_with(&BARS), mostly_end_with(&['+']));
    // In psql's expanded mode, each line is a record with the column's name beside it.
    let is_expanded = text.lines().any(is_record_heading);
    let value = |row: &'_ str| match row.trim_start().trim_start_matches(BARS).trim_start() {
        _ if !is_expanded => row.to_owned(),
        _ if is_record_heading(row) => String::new(),
        rest => {
            let rest = rest.strip_prefix("QUERY PLAN").unwrap_or(rest);
            rest.trim_start().strip_prefix(BARS).unwrap_or(rest).to_owned()
        }
    };
    let rows = text.lines().map(|it| cell(&value(it), has_right_border, has_newline_marks));
    join(&unquote_long_cells(rows.collect()))
}

/// The lines of a result that a client saved as JSON, with an object for each row.
fn cells_of_json(bytes: &[u8]) -> Option<String> {
    let rows: Vec<Value> = serde_json::from_str(&String::from_utf8_lossy(bytes)).ok()?;
    rows.iter().map(|row| Some(row["QUERY PLAN"].as_str()?.to_owned() + "\n")).collect()
}

fn is_rule(text: &str) -> bool {
    let is_drawing = |it: char| matches!(it, '-' | '+' | '=' | '\u{2500}'..='\u{257f}');
    text.len() > 2 && text.chars().all(is_drawing)
}

fn is_record_heading(row: &str) -> bool {
    row.contains("[ RECORD ") || row.trim_start().starts_with("* Record ")
}

/// A row of a table without the borders or quotes around it.
fn cell(row: &str, has_right_border: bool, has_newline_marks: bool) -> String {
    // syslog writes a tab as `#011`, after a prefix of its own.
    let row = row.split_once(" #011").map_or(Cow::from(row), |it| format!("\t{}", it.1).into());
    let mut text = &*row;
    let inside_border = text.trim_start().strip_prefix(BARS).filter(|_| has_right_border);
    text = inside_border.unwrap_or(text);
    if let Some(after) =
        text.trim_start().strip_prefix("QUERY PLAN").filter(|it| it.contains(char::is_alphanumeric))
    {
        text = after.trim_start().strip_prefix(BARS).or(after.strip_prefix(',')).unwrap_or(after);
    }
    text = text.trim_end().strip_suffix(BARS).filter(|_| has_right_border).unwrap_or(text);
    let is_newline_mark = |it| it == '↵' || it == '+' && has_newline_marks;
    text = text.trim_end().strip_suffix(is_newline_mark).map_or(text, str::trim_end);
    let in_quotes = |quote| text.trim().strip_prefix(quote)?.strip_suffix(quote);
    let starts_line = |it: &&str| it.starts_with([' ', '\t']) || it.starts_with(char::is_uppercase);
    match in_quotes('"').or(in_quotes('\'')).filter(starts_line) {
        Some(inner) if !inner.replace("\"\"", "").contains('"') => inner.replace("\"\"", "\""),
        inner => inner.unwrap_or(text).replace('\t', "        "),
    }
}

/// In a CSV log, a plan is one quoted field of many lines, and other fields follow it.
fn unquote_long_cells(mut rows: Vec<String>) -> Vec<String> {
    let mut is_in_cell = false;
    for row in &mut rows {
        if is_in_cell {
            let pieces = Vec::from_iter(row.split("\"\"").map(|it| it.split_once('"').ok_or(it)));
            let own = pieces.iter().position(Result::is_ok).map(|last| &pieces[..=last]);
            is_in_cell = own.is_none();
            let texts = own.unwrap_or(&pieces).iter().map(|it| it.map_or_else(|it| it, |it| it.0));
            *row = Vec::from_iter(texts).join("\"");
        } else {
            is_in_cell = row.contains(",\"duration: ") && row.ends_with(" plan:");
        }
    }
    rows
}

/// The width at which a terminal broke the lines, if it seems to have.
fn terminal_width(rows: &[String]) -> Option<usize> {
    let first = rows.iter().position(|it| node::has_figures(it) || node::is_known(it.trim()))?;
    let of_plan = rows[first..].iter().filter(|it| !is_rule(it.trim()));
    let width = of_plan.clone().map(|it| it.chars().count()).max()?;
    let mut full = rows.iter().filter(|it| it.chars().count() == width);
    let is_cut = |row: &String| Nesting::default().after(row).is_open();
    (full.clone().count() > 1 || full.any(is_cut)).then_some(width)
}

/// Whether a row with little indent is a line of its own, and not the rest of a broken one.
fn starts_line(row: &str, previous: &str) -> bool {
    let (text, is_indented) = (row.trim(), indent(row) >= MAX_GAP);
    // The root's properties come before anything that is indented further.
    let is_property = property::key(text).is_some() && indent(previous) <= MAX_GAP + 1;
    let is_footer = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')?.split_once(' '));
    text.starts_with("->")
        || property::is_of_statement(text)
        || is_indented && (is_property || node::subplan(text).is_some())
        || is_footer.is_some_and(|(count, noun)| {
            count.parse::<u64>().is_ok() && noun.chars().all(char::is_alphabetic)
        })
}

fn join(rows: &[String]) -> Vec<Line> {
    let margin =
        rows.iter().filter(|it| !it.trim().is_empty()).map(|it| indent(it)).min().unwrap_or(0);
    // Pasting adds an even indent. One space more is psql's, and the rest of a broken line lacks it.
    let margin = margin / 2 * 2;
    let width = terminal_width(rows);
    // Each line's number and its pieces.
    let mut lines: Vec<(u64, Vec<&str>)> = Vec::new();
    let (mut nesting, mut last_width, mut is_of_plan) = (Nesting::default(), 0, false);
    for (number, row) in (1..).zip(rows) {
        let (own_width, row, text) = (row.chars().count(), dedent(row, margin), row.trim());
        if text.is_empty() && Some(own_width) != width {
            continue;
        }
        let last = lines.last().map_or(&[][..], |it| &it.1);
        let is_node = text.starts_with("->  ") || node::is_known(text) && node::has_figures(text);
        let is_short_by = |spaces| width == Some(last_width + spaces);
        let continues = match last {
            [] => false,
            _ if is_rule(text) => false,
            // The indent alone was wider than the terminal.
            [.., blank] if blank.trim().is_empty() && last[0].trim().is_empty() => true,
            _ if is_of_plan && nesting.is_open() => !is_node && !property::is_of_statement(text),
            _ if indent(row) > MAX_GAP || is_rule(last[0].trim()) => false,
            _ if starts_line(row, last[0]) => false,
            [only] if only.trim() == "QUERY PLAN" || only.ends_with(" plan:") => false,
            [.., piece] if piece.ends_with(WRAP_MARKERS) && row.starts_with(WRAP_MARKERS) => true,
            _ => {
                node::starts_with_figures(text)
                    || (0..=MAX_GAP).any(is_short_by) && !(is_node && is_of_plan && last.len() > 1)
            }
        };
        match lines.last_mut().filter(|_| continues) {
            Some((_, pieces)) => {
                // Copying from a terminal drops the spaces at the end of a row.
                pieces.extend((1..=MAX_GAP).find(|&it| is_short_by(it)).map(|it| &"  "[..it]));
                pieces.push(row);
            }
            None => {
                lines.push((number, vec![row]));
                nesting = Nesting::default();
                is_of_plan = false;
            }
        }
        is_of_plan |= text.starts_with("->")
            || node::is_known(text)
            || node::has_figures(text)
            || indent(row) >= MAX_GAP && property::key(text).is_some_and(|it| it != "Query Text");
        (nesting, last_width) = (nesting.after(row), own_width);
    }
    let markers = WrapMarkers::of(&lines);
    let line = |(number, pieces): &(u64, Vec<&str>)| {
        let whole = markers.join(pieces);
        Line { number: *number, indent: indent(&whole), text: whole.trim().to_owned() }
    };
    lines.iter().map(line).filter(|it| !it.text.is_empty()).collect()
}

/// Which sides of a break psql has marked, in its format `wrapped`.
struct WrapMarkers {
    at_end: bool,
    at_start: bool,
}

impl WrapMarkers {
    fn of(lines: &[(u64, Vec<&str>)]) -> WrapMarkers {
        let breaks = lines.iter().flat_map(|it| it.1.windows(2));
        // A terminal may break `0.42..8.44` at either of its dots.
        let is_in_number = |pair: &[&str]| {
            let word = pair[0].rsplit(' ').next().unwrap_or_default().to_owned()
                + pair[1].split(' ').next().unwrap_or_default();
            pair[0].ends_with('.')
                && word.matches('.').count() == 4
                && word.contains("..")
                && word.contains('=')
        };
        let at_end = breaks.clone().all(|it| it[0].ends_with(WRAP_MARKERS) && !is_in_number(it));
        WrapMarkers {
            at_end,
            at_start: at_end && breaks.clone().all(|it| it[1].starts_with(WRAP_MARKERS)),
        }
    }

    fn join(&self, pieces: &[&str]) -> String {
        let bare = |(at, mut piece): (usize, &'_ str)| {
            piece = piece
                .strip_prefix(WRAP_MARKERS)
                .filter(|_| self.at_start && at > 0)
                .unwrap_or(piece);
            let is_broken = self.at_end && at + 1 < pieces.len();
            piece.strip_suffix(WRAP_MARKERS).filter(|_| is_broken).unwrap_or(piece).to_owned()
        };
        pieces.iter().copied().enumerate().map(bare).collect()
    }
}
