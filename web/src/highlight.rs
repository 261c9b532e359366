//! Finds the comments, strings, numbers and keywords of source code. One small lexer serves every
//! language, since a grammar for each would be a larger download than the rest of the page.

const KEYWORDS: &str = "and as assert async auto await bool break case catch char class const \
    constexpr continue def default defer delete do double dyn elif else end enum except export \
    extern false final finally float fn for from func function if impl import in inline int \
    interface lambda let long loop match mod mut namespace new not or override package private \
    protected pub public raise restrict return self short signed sizeof static struct switch \
    template this throw trait true try type typedef typename union unsafe unsigned use using var \
    virtual void volatile where while with yield False None True";

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Syntax {
    line_comment: &'static str,
    /// Whether `'` starts a string of any length. If not, it may also start a lifetime.
    has_single_quotes: bool,
}

impl Syntax {
    /// `None` if the name is not that of a source file in a known language.
    pub(crate) fn of(file_name: &str) -> Option<Syntax> {
        let (line_comment, has_single_quotes) = match file_name.rsplit_once('.')?.1 {
            "c" | "cc" | "cpp" | "cxx" | "h" | "hh" | "hpp" | "hxx" | "inc" | "cu" | "cuh"
            | "m" | "mm" | "rs" | "go" | "java" | "kt" | "scala" | "cs" | "swift" | "zig" => {
                ("//", false)
            }
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "tsx" | "vue" | "php" => ("//", true),
            "py" | "pyx" | "rb" | "sh" => ("#", true),
            "jl" => ("#", false),
            "f90" | "F90" => ("!", true),
            _ => return None,
        };
        Some(Syntax { line_comment, has_single_quotes })
    }

    /// The CSS class and the length in bytes of the token at the start of `rest`.
    fn token(self, rest: &str) -> (&'static str, usize) {
        let until = |from: usize, end: &str| {
            rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
        };
        let word = |is_part: fn(char) -> bool| rest.find(|it| !is_part(it)).unwrap_or(rest.len());
        match rest.chars().next() {
            _ if rest.starts_with(self.line_comment) => {
                ("comment", word(|it| !matches!(it, '\r' | '\n')))
            }
            _ if rest.starts_with("/*") && self.line_comment == "//" => ("comment", until(2, "*/")),
            _ if rest.starts_with("\"\"\"") => ("string", until(3, "\"\"\"")),
            Some(quote @ ('"' | '\'')) => {
                let is_string = quote == '"'
                    || self.has_single_quotes
                    || rest[1..].starts_with('\\')
                    || rest.chars().nth(2) == Some(quote);
                if is_string { ("string", quoted_length(rest, quote)) } else { ("", 1) }
            }
            Some('0'..='9') => {
                ("number", word(|it| it.is_alphanumeric() || matches!(it, '_' | '.')))
            }
            Some(first) if first.is_alphabetic() || first == '_' => {
                let length = word(|it| it.is_alphanumeric() || it == '_');
                (
                    if KEYWORDS.split(' ').any(|it| it == &rest[..length]) {
                        "keyword"
                    } else {
                        ""
                    },
                    length,
                )
            }
            other => ("", other.map_or(0, char::len_utf8)),
        }
    }
}

/// A string ends at its closing quote or, if it has none, with its line.
fn quoted_length(rest: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let end = rest[1..].find(|it| {
        let ends = !is_escaped && (it == quote || it == '\n');
        is_escaped = it == '\\' && !is_escaped;
        ends
    });
    end.map_or(rest.len(), |at| at + 2)
}

/// The pieces of the first `count` lines, each with its CSS class. Plain text has the empty class.
pub(crate) fn lines(
    text: &str,
    syntax: Option<Syntax>,
    count: usize,
) -> Vec<Vec<(&'static str, &str)>> {
    let (mut lines, mut line, mut at) = (Vec::new(), Vec::<(&str, &str)>::new(), 0);
    while at < text.len() && lines.len() < count {
        let (class, length) = syntax.map_or(("", text.len()), |it| it.token(&text[at..]));
        for piece in text[at..at + length].split_inclusive('\n') {
            let start = line.pop_if(|last| last.0 == class).map_or(at, |last| at - last.1.len());
            at += piece.len();
            line.push((class, &text[start..at]));
            if piece.ends_with('\n') {
                line.last_mut()
                    .into_iter()
                    .for_each(|it| it.1 = it.1.trim_end_matches(['\r', '\n']));
                line.retain(|it| !it.1.is_empty());
                lines.push(std::mem::take(&mut line));
            }
        }
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines.truncate(count);
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(name: &str, text: &str) -> Vec<String> {
        let mark = |(class, text): (&str, &str)| {
            if class.is_empty() { text.to_owned() } else { format!("<{class} {text}>") }
        };
        lines(text, Syntax::of(name), usize::MAX)
            .into_iter()
            .map(|it| it.into_iter().map(mark).collect())
            .collect()
    }

    #[test]
    fn tokens_are_found_across_lines() {
        assert_eq!(
            marked("a.rs", "fn f<'a>(x1) /* a\r\n\r\nb */ '\"' \"a\\\"//\" 0x1F // é"),
            [
                "<keyword fn> f<'a>(x1) <comment /* a>",
                "",
                "<comment b */> <string '\"'> <string \"a\\\"//\"> <number 0x1F> <comment // é>"
            ]
        );
        assert_eq!(
            marked("a.py", "x = 'a#b' // 2 # c\n"),
            ["x = <string 'a#b'> // <number 2> <comment # c>"]
        );
        assert_eq!(marked("notes", "if 1\n2"), ["if 1", "2"]);
    }

    #[test]
    fn any_text_keeps_its_lines() {
        let mut random = fastrand::Rng::with_seed(7);
        let alphabet = ["/", "*", "\"", "'", "\\", "\n", "\r\n", "é", "1", "if", " ", "#"];
        for _ in 0..2000 {
            let text =
                String::from_iter((0..random.usize(..20)).filter_map(|_| random.choice(alphabet)));
            let joined = lines(&text, Syntax::of(["a.c", "a.py"][random.usize(..2)]), usize::MAX);
            let joined =
                joined.into_iter().map(|line| String::from_iter(line.into_iter().map(|it| it.1)));
            assert_eq!(Vec::from_iter(joined), Vec::from_iter(text.lines()));
        }
    }
}
