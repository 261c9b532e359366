//! Makes a remark of a message that is only text, by finding the names in it.

use super::remark::{DebugLoc, Fields, Remark};
use crate::common::symbols::{demangled, with_symbols_demangled};

/// What a compiler says besides the message itself.
pub(super) struct Source<'a> {
    /// As in LLVM's record: `Passed`, `Missed` or `Analysis`.
    pub(super) tag: &'a str,
    pub(super) pass: &'a str,
    pub(super) function: Option<&'a str>,
    pub(super) place: Option<DebugLoc>,
    pub(super) line: u64,
}

pub(super) fn remark(message: &str, source: Source) -> Option<Remark> {
    let message = without_node_numbers(Some(message.trim()).filter(|it| !it.is_empty())?);
    let (message, call_site) =
        message.split_at(message.find(" at callsite ").unwrap_or(message.len()));
    let mut args = match call(message).filter(|_| source.pass.contains("inlin")) {
        Some(pieces) => pieces.map(|(key, text)| (key, demangled(text))).to_vec(),
        None => vec![("String", with_symbols_demangled(message).into_owned())],
    };
    let words = args.iter().filter(|it| it.0 == "String").map(|it| &*it.1);
    let name = name(&Vec::from_iter(words).join(" ")).unwrap_or_else(|| source.pass.to_owned());
    let caller = args.iter().find(|it| it.0 == "Caller").map(|it| it.1.clone());
    args.extend(
        (!call_site.is_empty())
            .then(|| ("Inlined at", with_symbols_demangled(call_site).into_owned())),
    );
    let fields = Fields {
        tag: source.tag.to_owned(),
        pass: Some(source.pass.to_owned()),
        name: Some(name),
        function: Some(source.function.map(str::to_owned).or(caller).unwrap_or_default()),
        place: source.place,
        hotness: None,
        args: Some(args.into_iter().map(|(key, text)| (key.to_owned(), text, None)).collect()),
    };
    Remark::new(fields, source.line).ok()
}

/// GCC writes a function as `scale/13`, with a number that changes whenever a function is added.
fn without_node_numbers(message: &str) -> String {
    let mut pieces = message.split('/');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let rest = piece.trim_start_matches(|it: char| it.is_ascii_digit());
        let is_number = rest.len() < piece.len()
            && message.contains("nlin")
            && !rest.starts_with(char::is_alphabetic);
        text + if is_number { "" } else { "/" } + if is_number { rest } else { piece }
    })
}

/// Cuts a message about inlining into its words and the two functions.
fn call(message: &str) -> Option<[(&'static str, &str); 5]> {
    // What comes before each function and what may follow the second, and whether the callee is first.
    const SHAPES: [(&str, &str, &[&str], bool); 9] = [
        ("'", "' inlined into '", &["'"], true),
        ("'", "' not inlined into '", &["'"], true),
        ("'", "' is not inlined into '", &["'"], true),
        ("'", "' will not be inlined into '", &["'"], true),
        ("", " will not be inlined into ", &[" "], true),
        ("Inlining ", " into ", &[" (always_inline)", "."], true),
        ("Inlined ", " into ", &[" which now has"], true),
        ("not inlinable: ", " -> ", &[", "], false),
        ("will not early inline: ", "->", &[", "], false),
    ];
    SHAPES.into_iter().find_map(|(start, middle, ends, is_callee_first)| {
        let (first, rest) = message.strip_prefix(start)?.split_once(middle)?;
        // A C++ name from GCC has commas and dots of its own.
        let find =
            |end: &&str| if matches!(*end, "." | ", ") { rest.rfind(end) } else { rest.find(end) };
        let (second, end) = rest.split_at(ends.iter().find_map(find).unwrap_or(rest.len()));
        let [one, other] =
            if is_callee_first { ["Callee", "Caller"] } else { ["Caller", "Callee"] };
        Some([
            ("String", start),
            (one, first),
            ("String", middle),
            (other, second),
            ("String", end),
        ])
    })
}

/// The first words of a message, such as `loop not vectorized`. Numbers become `N`.
fn name(message: &str) -> Option<String> {
    const MAX_WORDS: usize = 8;
    let start = message.split([':', ';', '(', ',', '\n']).next()?;
    let words =
        start.split_whitespace().map(|it| it.trim_matches(['\'', '.'])).filter(|it| !it.is_empty());
    let words = words
        .take_while(|&it| it != "because" && (it != "into" || !message.contains("nlin")))
        .take(MAX_WORDS);
    let words = words.map(|it| if it.contains(|it: char| it.is_ascii_digit()) { "N" } else { it });
    Some(Vec::from_iter(words).join(" ")).filter(|it| !it.is_empty())
}
