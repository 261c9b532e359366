//! Cuts a dump into functions, so that a dump of the module can be compared with one of a function.

use foldhash::{HashMap, HashSet};

/// The name of the section that has the module's types, globals and declarations.
pub(super) const MODULE: &str = "[module]";

pub(super) enum Section {
    Module(String),
    /// The next two have a function's name and its text.
    Function(String, String),
    MachineCode(String, String),
    /// The blocks of a loop, with the block before it and its exits.
    Loop(String),
}

impl Section {
    pub(super) fn name(&self) -> Option<&str> {
        match self {
            Section::Function(name, _) | Section::MachineCode(name, _) => Some(name),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Sections {
    done: Vec<Section>,
    open: Option<Section>,
    module: Option<String>,
    /// The comment that lists the attributes of the function that follows it.
    attributes: String,
    bytes: usize,
}

impl Sections {
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn is_inside_function(&self) -> bool {
        self.open.as_ref().is_some_and(|it| it.name().is_some())
    }

    pub(super) fn add(&mut self, line: &str) {
        match &mut self.open {
            _ if line.is_empty() => {}
            Some(Section::MachineCode(..)) if line.starts_with("# End machine code") => {
                self.done.extend(self.open.take())
            }
            Some(Section::Loop(_)) if line.starts_with(';') => {}
            Some(
                Section::Function(_, text)
                | Section::MachineCode(_, text)
                | Section::Loop(text)
                | Section::Module(text),
            ) => {
                self.bytes += line.len();
                append(line, text);
                self.done.extend(
                    self.open.take_if(|it| line == "}" && matches!(it, Section::Function(..))),
                );
            }
            None => self.begin(line),
        }
    }

    fn begin(&mut self, line: &str) {
        let mut text = std::mem::take(&mut self.attributes);
        if line.starts_with("; Function Attrs:") {
            append(line, &mut self.attributes);
        } else if let Some(name) = line.strip_prefix("define ").and_then(function_name) {
            append(line, &mut text);
            self.open = Some(Section::Function(name.to_owned(), text));
        } else if let Some((name, _)) =
            line.strip_prefix("# Machine code for function ").and_then(|it| it.rsplit_once(':'))
        {
            self.open = Some(Section::MachineCode(name.to_owned(), text));
        } else if matches!(line, "; Preheader:" | "; Loop:") {
            self.open = Some(Section::Loop(text));
        } else if line.starts_with("; ModuleID") {
            self.module.get_or_insert_default();
        } else if let Some(module) = self
            .module
            .as_mut()
            .filter(|_| line.starts_with(['@', '%', '$']) || line.starts_with("declare "))
        {
            self.bytes += line.len();
            append(line, module);
        }
    }

    pub(super) fn finish(mut self) -> Vec<Section> {
        // A module that was cut short does not show which functions were deleted.
        let module = self.module.take().filter(|_| !self.is_inside_function());
        self.done.extend(
            self.open
                .filter(|it| it.name().is_none())
                .into_iter()
                .chain(module.map(Section::Module)),
        );
        self.done
    }
}

fn function_name(definition: &str) -> Option<&str> {
    let rest = definition.split_once('@')?.1;
    match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => rest.split('(').next(),
    }
}

/// Appends a line without the numbers of its metadata and attribute groups, as in `!dbg !12` and
/// `#3`. LLVM numbers those anew in each dump.
fn append(line: &str, text: &mut String) {
    let mut copied = 0;
    for at in memchr::memchr2_iter(b'!', b'#', line.as_bytes()) {
        let digits = line[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
        if digits > 0 && line[..at].ends_with([' ', '(']) {
            text.extend([&line[copied..=at], "_"]);
            copied = at + 1 + digits;
        }
    }
    text.extend([&line[copied..], "\n"]);
}

/// The label and the text of each basic block.
fn blocks(text: &str) -> Vec<(&str, &str)> {
    let (mut blocks, mut start, mut at) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n').chain(["}"]) {
        if !line.starts_with(' ') {
            let block = &text[start..at];
            blocks.extend(block.lines().next().map(|first| match first.strip_prefix("define ") {
                // An entry block may have no label.
                Some(_) => ("", &block[first.len() + 1..]),
                None if first.starts_with(' ') => ("", block),
                None => (first.split(':').next().unwrap_or(first), block),
            }));
            start = at;
        }
        at += line.len();
    }
    blocks
}

/// The blocks of a loop as they were in the last of the `earlier` texts that has them.
pub(super) fn same_blocks(of_loop: &str, earlier: &[&str]) -> String {
    let known: HashMap<&str, &str> = earlier.iter().flat_map(|it| blocks(it)).collect();
    let mut seen = HashSet::default();
    // An exit is printed once for each edge that leads to it.
    let block =
        |(label, own)| if seen.insert(label) { known.get(label).copied() } else { Some(own) };
    blocks(of_loop).into_iter().filter_map(block).collect()
}
