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

/// The end of a run of white space.
pub(crate) fn end_of_blanks(text: &[u8], at: usize) -> usize {
    end_of_run(text, at, |bytes| !any_of(bytes, *b" \t\r\n"))
}

/// The offset of the first bracket that is nested more than `limit` deep.
pub(crate) fn too_deep_at(text: &[u8], limit: usize) -> Option<usize> {
    let (mut depth, mut is_in_string, mut escaped) = (0_usize, false, usize::MAX);
    for start in (0..text.len()).step_by(16) {
        let mut marks = any_of(load(text, start), *b"\"\\[]{}").to_bitmask();
        while marks != 0 {
            let at = start + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            match text[at] {
                _ if at == escaped => {}
                b'"' => is_in_string ^= true,
                b'\\' => escaped = at + 1,
                _ if is_in_string => {}
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ if depth == limit => return Some(at),
                _ => depth += 1,
            }
        }
    }
    None
}

#[inline(always)]
fn any_of<const N: usize>(bytes: i8x16, sought: [u8; N]) -> i8x16 {
    sought.into_iter().fold(all(0), |found, byte| found | bytes.simd_eq(all(byte)))
}

#[inline(always)]
fn load(text: &[u8], at: usize) -> i8x16 {
    bytemuck::cast(text[at..].first_chunk().copied().unwrap_or_else(|| padded(&text[at..])))
}

#[inline(always)]
fn all(byte: u8) -> i8x16 {
    i8x16::splat(byte as i8)
}

/// `stops` marks the bytes that end the run. It must mark zero, which pads the end of the text.
#[inline(always)]
fn end_of_run(text: &[u8], mut at: usize, stops: impl Fn(i8x16) -> i8x16) -> usize {
    loop {
        match stops(load(text, at)).to_bitmask() {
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
        check(end_of_blanks, b'\n', |byte| b" \t\r\n".contains(&byte));
    }

    #[test]
    fn depth_agrees_with_a_scan_of_single_bytes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text =
                Vec::from_iter((0..rng.usize(..70)).map(|_| *rng.choice(b"[[{]}\"\\x").unwrap()));
            let (mut depth, mut is_in_string, mut is_escaped) = (0_usize, false, false);
            let expected = text.iter().position(|byte| {
                match byte {
                    _ if std::mem::take(&mut is_escaped) => {}
                    b'"' => is_in_string ^= true,
                    b'\\' => is_escaped = true,
                    b'[' | b'{' if !is_in_string => depth += 1,
                    b']' | b'}' if !is_in_string => depth = depth.saturating_sub(1),
                    _ => {}
                }
                depth > 3
            });
            assert_eq!(too_deep_at(&text, 3), expected);
        }
    }
}
