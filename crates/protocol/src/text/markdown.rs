//! Keeps text from becoming markup, a link or a mention in Markdown.

use super::escaped::Escaped;

/// The text as one line of code.
pub fn code_span(text: &str) -> String {
    let text = Escaped(text).to_string();
    let longest_run = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) =
        ("`".repeat(longest_run + 1), if longest_run > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// One line of prose. GitHub finds mentions and addresses even after escapes, so a word that could be
/// one is written as code.
pub fn markdown_prose(line: &str) -> String {
    let word = |word: &str| {
        let is_live = ["@", "://", "www.", "#", "$"].iter().any(|it| word.contains(it))
            || word.matches(':').count() > 1;
        let mut escaped = String::new();
        for mark in Escaped(word).to_string().chars() {
            escaped.extend("\\`*_[]<>&~|".contains(mark).then_some('\\'));
            escaped.push(mark);
        }
        if is_live { code_span(word) } else { escaped }
    };
    let mut text = Vec::from_iter(line.split_whitespace().map(word)).join(" ");
    // At the start of a line, these would begin a list or underline a heading.
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let rest = &text[digits..];
    let ends_number =
        rest.starts_with(['.', ')']) && rest[1..].chars().next().is_none_or(|it| it == ' ');
    if digits == 0 && rest.starts_with(['-', '+', '=']) || digits > 0 && ends_number {
        text.insert(digits, '\\');
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn prose_stays_prose() {
        for (typed, written) in [
            ("2.5 ms here, not 1 (why?)", "2.5 ms here, not 1 (why?)"),
            ("<b>a_b</b> ![x](y) `z`", "\\<b\\>a\\_b\\</b\\> !\\[x\\](y) \\`z\\`"),
            ("ask @all, see http://a.b #1 :x:", "ask `@all,` see `http://a.b` `#1` `:x:`"),
            ("    - item", "\\- item"),
            ("12. item", "12\\. item"),
        ] {
            assert_eq!(super::markdown_prose(typed), written);
        }
    }
}
