//! The inside of strings: finding where they end, and undoing escapes.

use wide::i8x16;

/// The first index from `at` on that holds a quote, a backslash or anything but printable ASCII.
/// `text.len()` if there is none.
#[inline(always)]
pub(super) fn end_of_plain_run(text: &[u8], mut at: usize) -> usize {
    while let Some(bytes) = text.get(at..).and_then(<[u8]>::first_chunk::<16>) {
        let bytes = i8x16::from_array(bytes.map(|byte| byte as i8));
        let equals = |byte: u8| bytes.simd_eq(i8x16::splat(byte as i8));
        // The comparison is signed, so it also finds every byte from 0x80 up.
        let stops = (equals(b'"') | equals(b'\\') | bytes.simd_lt(i8x16::splat(0x20))).to_bitmask();
        if stops != 0 {
            return at + stops.trailing_zeros() as usize;
        }
        at += 16;
    }
    while text.get(at).is_some_and(|&byte| is_plain(byte)) {
        at += 1;
    }
    at
}

fn is_plain(byte: u8) -> bool {
    (0x20..0x80).contains(&byte) && byte != b'"' && byte != b'\\'
}

/// One escape sequence.
pub(super) struct Escape {
    character: char,
    pub(super) len: usize,
    pub(super) valid: bool,
}

impl Escape {
    /// `text` starts with a backslash. An unknown escape, as in `C:\dir`, is just that backslash.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_scan_agrees_with_a_byte_scan() {
        for byte in 0..=u8::MAX {
            for position in 0..40 {
                let mut text = [b'x'; 40];
                text[position] = byte;
                let expected = text.iter().position(|&byte| !is_plain(byte)).unwrap_or(40);
                assert_eq!(end_of_plain_run(&text, 0), expected);
            }
        }
    }
}
