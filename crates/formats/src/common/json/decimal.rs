//! Parses decimals straight to integers. An `f64` is only accurate to 256 ns at epoch times.

/// The number times 1000, rounded half away from zero. This turns microseconds into nanoseconds.
/// Returns `None` if the text is not a number or the result does not fit.
#[inline]
pub(crate) fn thousandths(text: &[u8]) -> Option<i64> {
    plain_thousandths(text).or_else(|| any_thousandths(text))
}

/// The usual case: digits, and at most three decimals.
#[inline]
fn plain_thousandths(text: &[u8]) -> Option<i64> {
    let (whole, thousandths) = match *text {
        [ref whole @ .., b'.', a, b, c] => (whole, [a, b, c]),
        [ref whole @ .., b'.', a, b] => (whole, [a, b, b'0']),
        [ref whole @ .., b'.', a] => (whole, [a, b'0', b'0']),
        _ => (text, *b"000"),
    };
    // Nineteen digits in all cannot overflow a `u64`.
    if !(1..=16).contains(&whole.len()) {
        return None;
    }
    let (eights, rest) = whole.as_chunks();
    let value = eights
        .iter()
        .try_fold(0, |value, &eight| Some(value * 100_000_000 + eight_digits(eight)?))?;
    let push =
        |value: u64, byte: &u8| byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'));
    thousandths.iter().try_fold(rest.iter().try_fold(value, push)?, push)?.try_into().ok()
}

/// Parses eight digits at once in a `u64` (SWAR): it combines them into pairs, then into fours.
#[inline(always)]
fn eight_digits(text: [u8; 8]) -> Option<u64> {
    const EACH: u64 = u64::MAX / 0xff;
    let digits = u64::from_le_bytes(text) ^ (EACH * u64::from(b'0'));
    if (digits | digits.wrapping_add(EACH * 6)) & (EACH * 0xf0) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours & 0xffff) * 10_000 + (fours >> 32))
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
