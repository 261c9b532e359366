//! A plan drawn as a tree of boxes, as DuckDB and DataFusion print it.
//!
//! A box's first input is right below it. Its other inputs are to the right of that one, on the same row.
//!
//! ```text
//! ┌─────────────┐                  ╭─ Hash Join ─╮
//! │  HASH_JOIN  ├───────┐          ╰──────┬──────╯
//! └──────┬──────┘       │                 ├──────────────╮
//! ┌──────┴──────┐┌──────┴──────┐   ╭─ Scan ┴─────╮ ╭─ Scan ┴─────╮
//! ```

use std::collections::HashMap;

use super::syntax::{Nesting, check_depth};
use crate::api::error::ReadError;

const TOP_LEFT: [char; 2] = ['┌', '╭'];
const BOTTOM_LEFT: [char; 2] = ['└', '╰'];
const SIDES: [char; 3] = ['│', '├', '┤'];

#[derive(Default)]
pub(super) struct Box {
    /// The words in the top edge, if it has any.
    pub(super) title: String,
    /// The lines inside, trimmed.
    pub(super) lines: Vec<String>,
    /// How many characters fit in a line.
    width: usize,
    pub(super) inputs: Vec<Box>,
}

fn is_drawing(character: char) -> bool {
    matches!(character, '\u{2500}'..='\u{257f}')
}

/// Whether an edge has a line that leads to another box.
fn is_connected(edge: &[char]) -> bool {
    edge.iter().any(|&it| is_drawing(it) && it != '─')
}

/// The boxes that are no other's input. Those include headings.
pub(super) fn roots<'a>(
    lines: impl Iterator<Item = (u64, &'a str)>,
) -> Result<Vec<Box>, ReadError> {
    let (numbers, rows): (Vec<u64>, Vec<Vec<char>>) = lines
        .filter(|it| !it.1.trim().is_empty())
        .map(|(number, text)| (number, text.chars().collect()))
        .unzip();
    // Each box, with the index of the box that it is an input of, and its depth.
    let mut boxes: Vec<(Box, Option<usize>, usize)> = Vec::new();
    let mut awaiting_input = HashMap::new();
    for (top, row) in rows.iter().enumerate() {
        let mut left_neighbour = None;
        for left in (0..row.len()).filter(|&at| TOP_LEFT.contains(&row[at])) {
            // A heading is a box inside a box.
            let is_inner = left > 0 && row[left - 1] == '│' && row.ends_with(&['┐', '│']);
            let Some((own, [is_input, has_input])) = read(&rows[top..], left).filter(|_| !is_inner)
            else {
                continue;
            };
            let above = awaiting_input.remove(&left);
            let parent =
                above.or(left_neighbour.and_then(|it: usize| boxes[it].1)).filter(|_| is_input);
            let depth = parent.map_or(0, |it| boxes[it].2 + 1);
            check_depth(depth, numbers[top])?;
            awaiting_input.extend(has_input.then_some((left, boxes.len())));
            left_neighbour = Some(boxes.len());
            boxes.push((own, parent, depth));
        }
    }
    let mut roots = Vec::new();
    while let Some((mut own, parent, _)) = boxes.pop() {
        own.inputs.reverse();
        parent.map_or(&mut roots, |it| &mut boxes[it].0.inputs).push(own);
    }
    roots.reverse();
    Ok(roots)
}

/// Reads the box whose corner is in this column of the first row, and says whether lines lead up
/// and down from it. A table is no such box.
fn read(rows: &[Vec<char>], left: usize) -> Option<(Box, [bool; 2])> {
    let inside = |row: &'_ [char], from: usize| {
        let rest = row.get(from + 1..).unwrap_or_default();
        let is_end = |it: &char| {
            SIDES.contains(it) || TOP_LEFT.contains(it) || matches!(it, '┐' | '╮' | '┘' | '╯')
        };
        rest[..rest.iter().position(is_end).unwrap_or(rest.len())].to_vec()
    };
    let top = Some(inside(&rows[0], left)).filter(|it| !it.contains(&'┬'))?;
    let title: String = top.iter().filter(|&&it| !is_drawing(it)).collect();
    let mut own = Box { title: title.trim().to_owned(), width: top.len(), ..Box::default() };
    for row in &rows[1..] {
        // A wide character further left takes two columns, and so moves the edge.
        let near = row.iter().enumerate().take(left + 1).rev().take(top.len());
        let mut edges = near.filter(|it| {
            SIDES.contains(it.1) || BOTTOM_LEFT.contains(it.1) || TOP_LEFT.contains(it.1)
        });
        let (mut edge, corner) = edges.next().filter(|it| !TOP_LEFT.contains(it.1))?;
        if BOTTOM_LEFT.contains(corner) {
            return Some((own, [is_connected(&top), is_connected(&inside(row, edge))]));
        }
        edge += usize::from(row.get(edge + 1) == Some(&'│'));
        own.lines.push(String::from_iter(inside(row, edge)).trim().to_owned());
    }
    Some((own, [is_connected(&top), false]))
}

impl Box {
    /// The operator's name, and the lines that are not part of it.
    pub(super) fn name(&self) -> (String, &[String]) {
        if !self.title.is_empty() {
            return (self.title.clone(), &self.lines);
        }
        let is_rule = |line: &str| line.chars().all(|it| it == '-' || is_drawing(it));
        let count = self.lines.iter().position(|it| is_rule(it)).unwrap_or(self.lines.len());
        (self.lines[..count].concat(), self.lines.get(count + 1..).unwrap_or_default())
    }

    /// Each key and its value. Text that follows no key has the empty key.
    pub(super) fn fields(
        &self,
        lines: &[String],
        is_key: fn(&str) -> bool,
    ) -> Vec<(String, String)> {
        let (mut fields, mut previous) = (Vec::<(String, String)>::new(), "");
        let mut nesting = Nesting::default();
        for line in lines {
            let pair = line.split_once(": ").or(line.strip_suffix(':').map(|key| (key, "")));
            match (pair.filter(|it| is_key(it.0) && !nesting.is_open()), fields.last_mut()) {
                _ if line.is_empty() => nesting = Nesting::default(),
                (Some((key, value)), _) => fields.push((key.to_owned(), value.trim().to_owned())),
                (None, Some((_, value))) if !previous.is_empty() => {
                    let separator =
                        if value.is_empty() { "" } else { self.separator(previous, line, nesting) };
                    value.extend([separator, line]);
                }
                (None, _) => fields.push((String::new(), line.clone())),
            }
            (nesting, previous) = (nesting.after(line), line);
        }
        fields
    }

    /// What stood between two lines of one value. They are two items of a list, unless the box broke them.
    fn separator(&self, previous: &str, line: &str, nesting: Nesting) -> &'static str {
        const CONNECTIVES: [&str; 9] =
            ["AND", "OR", "IS", "NOT", "NULL", "IN", "AS", "ASC", "DESC"];
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let (length, next_word) = (
            previous.chars().count(),
            line.chars().skip(1).take_while(|&it| is_word(it)).count() + 1,
        );
        let is_unfinished = previous.ends_with([':', '=', '<', '>', ','])
            || previous.rsplit(' ').next().is_some_and(|it| CONNECTIVES[..4].contains(&it))
            || line.split(' ').next().is_some_and(|it| CONNECTIVES.contains(&it));
        match line.starts_with(is_word) {
            _ if !self.title.is_empty() => " ",
            _ if length >= self.width && !is_unfinished => "",
            true if is_unfinished || nesting.is_open() => " ",
            false if is_unfinished || nesting.is_open() || length + next_word >= self.width => "",
            _ => ", ",
        }
    }
}
