//! Demangles Rust and C++ symbols.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

/// A name that is not mangled, as in C, stays as it is.
pub(crate) fn demangled(symbol: &str) -> String {
    rust(symbol).or_else(|| cpp(symbol)).unwrap_or_else(|| symbol.to_owned())
}

/// Demangles each symbol in a text, such as `loop in function _Z1fv`.
pub fn with_symbols_demangled(text: &str) -> Cow<'_, str> {
    if !text.contains("_Z") && !text.contains("_R") {
        return text.into();
    }
    let is_separator = |it: char| !(it.is_alphanumeric() || matches!(it, '_' | '$' | '.'));
    let demangle = |piece: &str| {
        let (word, separator) = piece.split_at(piece.trim_end_matches(is_separator).len());
        (if word.starts_with('_') { demangled(word) } else { word.to_owned() }) + separator
    };
    text.split_inclusive(is_separator).map(demangle).collect::<String>().into()
}

fn rust(symbol: &str) -> Option<String> {
    // Rust's legacy mangling is valid C++ mangling too. Its hash (`17h…`) tells them apart.
    let is_rust = symbol.starts_with("_R") || symbol.contains("17h");
    Some(format!("{:#}", rustc_demangle::try_demangle(symbol).ok().filter(|_| is_rust)?))
}

/// The library accepts only ASCII. Mangled names give lengths in bytes, so each non-ASCII character
/// is temporarily replaced by an ASCII placeholder of the same length.
fn cpp(symbol: &str) -> Option<String> {
    if !(symbol.starts_with("_Z") || symbol.starts_with("__Z")) {
        return None;
    }
    let non_ascii: BTreeSet<char> = symbol.chars().filter(|it| !it.is_ascii()).collect();
    let stand_in =
        |(it, letter): (char, char)| (it.to_string(), format!("{letter:$>0$}", it.len_utf8()));
    let swaps: Vec<_> =
        non_ascii.into_iter().zip(('a'..='z').chain('A'..='Z')).map(stand_in).collect();
    if swaps.iter().any(|(_, ascii)| symbol.contains(ascii)) {
        return None;
    }
    let ascii =
        swaps.iter().fold(symbol.to_owned(), |text, (real, ascii)| text.replace(real, ascii));
    let mut name = Bounded(String::new());
    cpp_demangle::Symbol::new(&ascii)
        .ok()?
        .structured_demangle(&mut name, &Default::default())
        .ok()?;
    Some(swaps.iter().fold(name.0, |text, (real, ascii)| text.replace(ascii, real)))
}

/// A string with a size limit. A symbol can refer back to its own parts, so a few hundred bytes can
/// demangle to gigabytes.
struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        const MAX_BYTES: usize = 1 << 16;
        self.0.push_str(text);
        if self.0.len() > MAX_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_symbol_that_would_fill_memory_stays_mangled() {
        let tenfold = |level| format!("S0_I{}E", format!("S{level}_").repeat(10));
        let symbol = |levels| {
            format!(
                "_Z1f1A1BI{}E{}",
                "S_".repeat(10),
                (1..=levels).map(tenfold).collect::<String>()
            )
        };
        assert!(super::demangled(&symbol(1)).starts_with("f(A, B<A, A"));
        assert_eq!(super::demangled(&symbol(9)), symbol(9));
    }

    #[test]
    fn symbols_of_cpp_and_rust_are_demangled_and_others_kept() {
        for (symbol, name) in [
            ("_Z8checksumPKii", "checksum(int const*, int)"),
            ("_Z7größePKii", "größe(int const*, int)"),
            ("_ZN6日本1fEv", "日本::f()"),
            ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
            ("_RNvC5crate4main", "crate::main"),
            ("i", "i"),
            ("_Zebra", "_Zebra"),
        ] {
            assert_eq!(super::demangled(symbol), name);
            let text = |it| format!("loop %a in ({it}, {it})");
            assert_eq!(super::with_symbols_demangled(&text(symbol)), text(name));
        }
    }
}
