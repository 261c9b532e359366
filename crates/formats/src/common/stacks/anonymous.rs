//! Names for anonymous functions, which would otherwise all be totalled as one.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

/// A function as a profile describes it. Lines and columns count from 1.
#[derive(Clone, Copy)]
pub(crate) struct Definition<'a> {
    pub(crate) name: &'a str,
    pub(crate) file: &'a str,
    pub(crate) line: Option<i64>,
    pub(crate) column: Option<i64>,
}

impl Definition<'_> {
    fn is_anonymous(&self) -> bool {
        matches!(self.name, "" | "(anonymous)" | "(anonymous function)" | "<anonymous>")
    }
}

/// Gives names such as `(anonymous server.js:12)`. A name holds folders or a column only if it
/// needs them to be unique, so that it stays the same when the program is run from another folder.
#[derive(Default)]
pub(crate) struct AnonymousNames<'a> {
    /// How many files have each path suffix, such as `b/c.js`.
    endings: HashMap<&'a str, usize>,
    columns: HashMap<(&'a str, Option<i64>), HashSet<Option<i64>>>,
}

impl<'a> AnonymousNames<'a> {
    /// `functions` must be all the functions in the profile.
    pub(crate) fn new(functions: impl Iterator<Item = Definition<'a>>) -> Self {
        let (mut names, mut files) = (AnonymousNames::default(), HashSet::default());
        for Definition { file, line, column, .. } in functions.filter(Definition::is_anonymous) {
            names.columns.entry((file, line)).or_default().insert(column);
            if files.insert(file) {
                endings(file).for_each(|ending| *names.endings.entry(ending).or_default() += 1);
            }
        }
        names
    }

    /// A function that has a name keeps it.
    pub(crate) fn name(&self, function: Definition<'a>) -> Cow<'a, str> {
        let Definition { name, file, line, column } = function;
        if !function.is_anonymous() {
            return name.into();
        } else if file.is_empty() {
            return if name.is_empty() { "(anonymous)" } else { name }.into();
        }
        let short = endings(file).find(|ending| self.endings.get(ending) == Some(&1));
        let shares_line = self.columns.get(&(file, line)).is_some_and(|all| all.len() > 1);
        let numbers = [line, column.filter(|_| shares_line)].into_iter().flatten();
        let place: String = numbers.filter(|&it| it > 0).map(|it| format!(":{it}")).collect();
        format!("(anonymous {}{place})", short.unwrap_or(file)).into()
    }
}

/// The suffixes of a path. For `a/b/c.js`, they are `c.js`, `b/c.js` and `a/b/c.js`.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    const MAX_FOLDERS: usize = 8;
    let parts = path.rmatch_indices(['/', '\\']).map(|(at, _)| &path[at + 1..]);
    parts.filter(|ending| !ending.is_empty()).take(MAX_FOLDERS).chain([path])
}
