//! Finds the JSON in what a database client printed.
//!
//! psql and other clients draw a table around a plan, pgAdmin and CSV double its quotes, and psql
//! or a terminal may break its lines anywhere. The first line of a plan is a lone `[`, so whatever
//! else is on that line shows how the other lines are decorated:
//!
//! ```text
//! | QUERY PLAN | [                    +|
//! |            |     "Filter": "(name .|
//! |            |.<> 'a')",            +|
//! ^^^ margin ^^^^               marker^^border
//! ```

const BARS: [char; 3] = ['|', '│', '║'];
/// At the end of a line: the value has a line break here.
const NEWLINE_MARKERS: [char; 3] = ['+', '↵', '¶'];
/// At the end of a line and the start of the next: the client broke a long line here.
const WRAP_MARKERS: [char; 2] = ['.', '…'];

/// Extracts the JSON values from the text. Line numbers are preserved for error messages.
pub(super) fn extract_json(text: &str) -> String {
    let (mut json, mut rest) = (Json::default(), text);
    while !rest.is_empty() {
        let line = first_line(rest);
        rest = match start_of_json(line, rest) {
            Some(start) => {
                json.copy_value(&rest[start..], &Decoration::of(&rest[..start], &rest[start..]))
            }
            None => {
                json.skipped_lines += 1;
                &rest[line.len()..]
            }
        };
    }
    json.finish()
}

/// The first line, including its line break.
fn first_line(text: &str) -> &str {
    text.split_inclusive('\n').next().unwrap_or_default()
}

fn is_decoration(character: char) -> bool {
    character.is_whitespace()
        || BARS.contains(&character)
        || NEWLINE_MARKERS.contains(&character)
        || WRAP_MARKERS.contains(&character)
        // psql's `old-ascii` style continues a cell with these.
        || matches!(character, ':' | ';')
}

/// The offset at which JSON starts in `line`. The bracket must start the line or a table cell,
/// which rules out brackets in an echoed query.
fn start_of_json(line: &str, text: &str) -> Option<usize> {
    let start = line.find(['[', '{'])?;
    let before =
        line[..start].trim_end_matches(|it: char| it.is_whitespace() || "\",".contains(it));
    let starts_cell = before.is_empty() || before.ends_with(BARS) || before.ends_with("QUERY PLAN");
    let next = text[start + 1..].trim_start_matches(is_decoration);
    (starts_cell && (next.is_empty() || next.starts_with(['{', '"']))).then_some(start)
}

/// The table decoration that a client has added around each line of one value.
#[derive(Default)]
struct Decoration {
    /// The width of the left margin, in characters.
    margin: usize,
    border: Option<char>,
    /// The last character before the border is a marker, or a space in place of one.
    has_markers: bool,
    has_doubled_quotes: bool,
}

impl Decoration {
    /// `value` starts with its bracket, and `before` is the start of that line.
    fn of(before: &str, value: &str) -> Decoration {
        let punctuation = value.split(|it: char| it.is_alphanumeric() || "]}".contains(it)).next();
        let has_doubled_quotes = punctuation.is_some_and(|it| it.contains("\"\""));
        let padding = value[1..].split(|it| !(is_decoration(it) || it == '"') || it == '\n').next();
        let (padding, below) = value[1..].split_at(padding.map_or(0, str::len));
        let padding = padding.trim_end_matches('\r');
        // If a terminal has wrapped the marker onto the next line, the columns cannot be trusted.
        let is_rewrapped = below.trim_start().starts_with(NEWLINE_MARKERS);
        if !below.starts_with('\n') || is_rewrapped {
            return Decoration { has_doubled_quotes, ..Decoration::default() };
        }
        // pgAdmin III quotes each line.
        let is_border = |it: &char| BARS.contains(it) || *it == '"' && before.ends_with('"');
        Decoration {
            margin: before.chars().count(),
            border: padding.trim_end().chars().last().filter(is_border),
            has_markers: !padding.is_empty(),
            has_doubled_quotes,
        }
    }

    fn without_margin<'a>(&self, line: &'a str) -> &'a str {
        let end = line.char_indices().nth(self.margin).map_or(line.len(), |(at, _)| at);
        let is_margin = line[..end].chars().all(|it| is_decoration(it) || Some(it) == self.border);
        if is_margin { &line[end..] } else { line }
    }

    fn without_border<'a>(&self, line: &'a str) -> &'a str {
        let line = line.trim_end_matches(['\r', '\n']);
        let line = self.border.and_then(|it| line.trim_end().strip_suffix(it)).unwrap_or(line);
        let is_marker =
            |it| it == ' ' || NEWLINE_MARKERS.contains(&it) || WRAP_MARKERS.contains(&it);
        line.strip_suffix(is_marker).filter(|_| self.has_markers).unwrap_or(line)
    }
}

/// The JSON that has been found so far.
#[derive(Default)]
struct Json {
    text: String,
    /// Line breaks that are yet to be put back, at a point where they cannot split a
    /// string or number.
    skipped_lines: usize,
    /// For each undecorated line that ended inside a string: its end in `text`, and its length.
    breaks: Vec<(usize, usize)>,
}

impl Json {
    /// Copies the value that `text` starts with, and returns the text after it.
    fn copy_value<'a>(&mut self, text: &'a str, frame: &Decoration) -> &'a str {
        let (mut lexer, mut rest, mut is_second_quote) = (Lexer::default(), text, false);
        while !rest.is_empty() {
            let line = first_line(rest);
            let own = if lexer.depth == 0 { line } else { frame.without_margin(line) };
            let (margin, own) = (line.len() - own.len(), frame.without_border(own));
            for (at, character) in own.char_indices() {
                if character == '"' && frame.has_doubled_quotes {
                    is_second_quote ^= true;
                    if !is_second_quote {
                        continue;
                    }
                }
                self.push(character, lexer.is_in_string);
                if lexer.ends_value(character) {
                    // The rest of the line is of interest only if it is another value.
                    return &rest[margin + at + 1..];
                }
            }
            if lexer.is_in_string && !frame.has_markers && frame.margin == 0 && own.is_ascii() {
                self.breaks.push((self.text.len(), own.len()));
            }
            self.skipped_lines += 1;
            rest = &rest[line.len()..];
        }
        rest
    }

    fn push(&mut self, character: char, is_in_string: bool) {
        let is_in_exponent = || matches!(self.text.as_bytes(), [.., b'0'..=b'9', b'e' | b'E']);
        match character {
            _ if is_in_string => {}
            '"' | '[' | ']' | '{' | '}' | ',' => {
                self.text
                    .extend(std::iter::repeat_n('\n', std::mem::take(&mut self.skipped_lines)));
            }
            '+' if is_in_exponent() => {}
            '\u{a0}' => return,
            _ if BARS.contains(&character) || NEWLINE_MARKERS.contains(&character) => return,
            _ => {}
        }
        self.text.push(character);
    }

    /// Restores the spaces that a terminal drops from the ends of wrapped lines when they are
    /// copied. The signs are a line one character shorter than the others, or two words of a key
    /// run together.
    fn finish(self) -> String {
        let width = self.breaks.iter().map(|&(_, length)| length).max().unwrap_or(0);
        let (mut text, mut copied) = (String::with_capacity(self.text.len()), 0);
        for (at, length) in self.breaks {
            let (before, after) = self.text.as_bytes().split_at(at);
            let is_in_key = after.iter().take(MAX_KEY_BYTES).skip_while(|&&it| it != b'"').nth(1)
                == Some(&b':');
            let has_lost_space = match (before, after) {
                ([.., b' ' | b'\\'], _) | (_, [b' ' | 0x80.., ..]) => false,
                ([.., last], [b'A'..=b'Z', b'a'..=b'z', ..]) if is_in_key => {
                    last.is_ascii_alphabetic()
                }
                _ => length + 1 == width,
            };
            text.push_str(&self.text[copied..at]);
            text.extend(has_lost_space.then_some(' '));
            copied = at;
        }
        text + &self.text[copied..]
    }
}

/// No key of a plan is longer.
const MAX_KEY_BYTES: usize = 40;

/// Follows the strings and brackets of one JSON value.
#[derive(Default)]
struct Lexer {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Lexer {
    fn ends_value(&mut self, character: char) -> bool {
        match character {
            _ if self.is_escaped => self.is_escaped = false,
            '"' => self.is_in_string ^= true,
            _ if self.is_in_string => self.is_escaped = character == '\\',
            '[' | '{' => self.depth += 1,
            ']' | '}' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.depth == 0
    }
}
