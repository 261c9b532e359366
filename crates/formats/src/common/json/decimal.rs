//! Parses decimals straight to integers. An `f64` is only accurate to 256 ns at epoch times.

/// The number times 1000, rounded half away from zero. This turns microseconds into nanoseconds.
/// Returns `None` if the text is not a number or the result does not fit.
pub(crate) fn thousandths(text: &[u8]) -> Option<i64> {
    let mut padded = [0; 40];
    let plain = padded.get_mut(..text.len()).map(|start| start.copy_from_slice(text));
    let plain = plain.and_then(|()| leading_thousandths(&padded)).filter(|it| it.1 == text.len());
    plain.map(|(value, _)| value).or_else(|| any_thousandths(text))
}

/// Like [`thousandths`], for the usual case of up to 16 digits with no sign, and up to 15 decimals.
/// Returns the number that `text` starts with, and its length.
#[inline(always)]
pub(crate) fn leading_thousandths(text: &[u8; 40]) -> Option<(i64, usize)> {
    const POWERS: [u64; 9] =
        [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let word = |at: usize| u64::from_le_bytes(*text[at..].first_chunk().unwrap_or(&[0; 8])) ^ ZEROS;
    let mut length = digit_count(word(0));
    if length == 0 {
        return None;
    }
    let mut whole = value_of(word(0) << (64 - 8 * length));
    if length == 8 && text[8].is_ascii_digit() {
        let more = digit_count(word(8)).max(1);
        (whole, length) = (whole * POWERS[more] + value_of(word(8) << (64 - 8 * more)), 8 + more);
    }
    let mut value = whole * 1000;
    if text[length] == b'.' {
        let (fraction, mut decimals) = (word(length + 1), digit_count(word(length + 1)));
        let [a, b, c, d, ..] = (fraction & (u64::MAX >> (64 - 8 * decimals.max(1)))).to_le_bytes();
        value += 100 * u64::from(a) + 10 * u64::from(b) + u64::from(c) + u64::from(d >= 5);
        match decimals {
            0 => return None,
            8 => decimals += digit_count(word(length + 9)),
            _ => {}
        }
        length += 1 + decimals;
    }
    Some((value.try_into().ok()?, length))
}

// The functions below work on eight characters at once, held in a `u64` and XORed with `ZEROS`.
const EACH: u64 = u64::MAX / 0xff;
const ZEROS: u64 = EACH * b'0' as u64;

/// How many of the characters are digits, up to the first that is not.
#[inline(always)]
fn digit_count(digits: u64) -> usize {
    ((digits | digits.wrapping_add(EACH * 6)) & (EACH * 0xf0)).trailing_zeros() as usize / 8
}

/// Combines the digits into pairs, and then into fours.
#[inline(always)]
fn value_of(digits: u64) -> u64 {
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    (fours & 0xffff) * 10_000 + (fours >> 32)
}

fn any_thousandths(text: &[u8]) -> Option<i64> {
    let text = str::from_utf8(text).ok()?.trim();
    let (mantissa, exponent) = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, exponent.parse::<i16>().ok()?),
        None => (text, 0),
    };
    let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let mut digits =
        whole.bytes().chain(fraction.bytes()).map(|byte| i64::from(byte) - i64::from(b'0'));
    if whole.len() + fraction.len() == 0 || !digits.clone().all(|digit| (0..10).contains(&digit)) {
        return None;
    }

    // How many digits come before the decimal point after scaling.
    let Ok(kept) = usize::try_from(whole.len() as i64 + i64::from(exponent) + 3) else {
        return Some(0);
    };
    let mut value: i64 = 0;
    for _ in 0..kept {
        match digits.next() {
            None if value == 0 => break,
            digit => value = value.checked_mul(10)?.checked_add(digit.unwrap_or(0))?,
        }
    }
    value = value.checked_add(digits.next().is_some_and(|digit| digit >= 5).into())?;
    Some(if mantissa.starts_with('-') { -value } else { value })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn by_example() {
        for (text, expected) in [
            ("1798198191468107.123", Some(1_798_198_191_468_107_123)),
            ("66812.74799999967", Some(66_812_748)),
            ("9.9999999999999995e-07", Some(0)),
            ("0.0005", Some(1)),
            ("-0.0005", Some(-1)),
            ("0.00049", Some(0)),
            ("2.5001505E6", Some(2_500_150_500)),
            ("0e9999", Some(0)),
            ("1e-9999", Some(0)),
            ("9223372036854776", None),
            ("1e300", None),
            ("NaN", None),
            ("1.2.3", None),
            ("1234:678.5", None),
            (".", None),
            ("", None),
        ] {
            assert_eq!(thousandths(text.as_bytes()), expected, "{text}");
        }
    }

    #[test]
    fn agrees_with_wide_arithmetic() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let digits = rng.u128(..) % 10u128.pow(rng.u32(1..24));
            let (decimals, exponent) = (rng.u32(0..7), rng.choice([0, 0, 0, -4, -1, 2]).unwrap());
            let (unit, sign) = (10u128.pow(decimals), rng.choice(["", "", "-"]).unwrap());
            let mut text = format!("{sign}{}", digits / unit);
            if decimals > 0 {
                text += &format!(".{:01$}", digits % unit, decimals as usize);
            }
            if exponent != 0 {
                text += &format!("e{exponent}");
            }

            let divisor = 10u128.pow((decimals as i32 - exponent + 2) as u32);
            let magnitude = i64::try_from((digits * 100_000 + divisor / 2) / divisor).ok();
            let expected = magnitude.map(|value| if sign == "-" { -value } else { value });
            assert_eq!(thousandths(text.as_bytes()), expected, "{text}");
        }
    }
}
