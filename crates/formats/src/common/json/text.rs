//! Escape sequences in strings.

/// One escape sequence.
pub(super) struct Escape {
    character: char,
    pub(super) len: usize,
    pub(super) valid: bool,
}

impl Escape {
    /// `text` starts with a backslash. In an unknown escape, as in `C:\dir`, the
    /// backslash is literal.
    pub(super) fn read(text: &[u8]) -> Escape {
        let character = match text.get(1) {
            Some(&same @ (b'"' | b'\\' | b'/')) => same.into(),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => {
                return Escape::unicode(text).unwrap_or(Escape {
                    character: '\\',
                    len: 1,
                    valid: false,
                });
            }
        };
        Escape { character, len: 2, valid: true }
    }

    fn unicode(text: &[u8]) -> Option<Escape> {
        let first = code_unit(text)?;
        let units = [first].into_iter().chain(code_unit(&text[6..]));
        Some(match char::decode_utf16(units).next()? {
            Ok(character) => Escape { character, len: 6 * character.len_utf16(), valid: true },
            Err(_) => Escape { character: char::REPLACEMENT_CHARACTER, len: 6, valid: false },
        })
    }
}

/// The value of a leading `\uXXXX`.
fn code_unit(text: &[u8]) -> Option<u16> {
    let digits = text.strip_prefix(b"\\u")?.get(..4)?;
    digits
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

pub(super) fn unescape(mut raw: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(raw.len());
    while let Some(at) = memchr::memchr(b'\\', raw) {
        let escape = Escape::read(&raw[at..]);
        text.extend_from_slice(&raw[..at]);
        text.extend_from_slice(escape.character.encode_utf8(&mut [0; 4]).as_bytes());
        raw = &raw[at + escape.len..];
    }
    text.extend_from_slice(raw);
    text
}
