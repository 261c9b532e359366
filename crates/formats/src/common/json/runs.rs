//! Finds the end of a run of bytes of one class, 16 bytes at a time with SIMD. Each function
//! returns `text.len()` if the run reaches the end of the text.

use wide::i8x16;

/// The end of a run of printable ASCII other than quotes and backslashes.
#[inline(always)]
pub(crate) fn end_of_plain_text(text: &[u8], at: usize) -> usize {
    // The comparison is signed, so it also finds every byte from 0x80 up.
    end_of_run(text, at, |bytes| {
        bytes.simd_eq(all(b'"')) | bytes.simd_eq(all(b'\\')) | bytes.simd_lt(all(b' '))
    })
}

/// The end of a run of digits and decimal points.
#[inline(always)]
pub(super) fn end_of_decimal(text: &[u8], at: usize) -> usize {
    end_of_run(text, at, |bytes| {
        (bytes.simd_lt(all(b'0')) | bytes.simd_gt(all(b'9'))) & !bytes.simd_eq(all(b'.'))
    })
}

/// The end of a run of spaces and tabs.
#[inline(always)]
pub(super) fn end_of_indent(text: &[u8], at: usize) -> usize {
    end_of_run(text, at, |bytes| !(bytes.simd_eq(all(b' ')) | bytes.simd_eq(all(b'\t'))))
}

#[inline(always)]
fn all(byte: u8) -> i8x16 {
    i8x16::splat(byte as i8)
}

/// `stops` marks the bytes that end the run. It must mark zero, which pads the end of the text.
#[inline(always)]
fn end_of_run(text: &[u8], mut at: usize, stops: impl Fn(i8x16) -> i8x16) -> usize {
    loop {
        let bytes = text[at..].first_chunk().copied().unwrap_or_else(|| padded(&text[at..]));
        match stops(i8x16::from_array(bytes.map(|byte| byte as i8))).to_bitmask() {
            0 => at += 16,
            found => return at + found.trailing_zeros() as usize,
        }
    }
}

#[cold]
fn padded(tail: &[u8]) -> [u8; 16] {
    std::array::from_fn(|at| tail.get(at).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(end_of: fn(&[u8], usize) -> usize, filler: u8, belongs: fn(u8) -> bool) {
        for byte in 0..=u8::MAX {
            for position in 0..40 {
                let mut text = [filler; 40];
                text[position] = byte;
                assert_eq!(
                    end_of(&text, 0),
                    text.iter().position(|&byte| !belongs(byte)).unwrap_or(40)
                );
            }
        }
    }

    #[test]
    fn each_agrees_with_a_scan_of_single_bytes() {
        check(end_of_plain_text, b'x', |byte| {
            (0x20..0x80).contains(&byte) && !b"\"\\".contains(&byte)
        });
        check(end_of_decimal, b'7', |byte| byte.is_ascii_digit() || byte == b'.');
        check(end_of_indent, b' ', |byte| b" \t".contains(&byte));
    }
}
