//! Parses lenient JSON into a `serde_json` value, for the few values that a user inspects.

use serde_json::{Map, Value};

use super::scanner::{Scanner, Stop, TokenKind};

/// Anything nested deeper is kept as a string of its JSON, so that nothing recurses without bound.
const MAX_DEPTH: u32 = 64;

/// `raw` is a value that the scanner has accepted. `NaN` and infinities become strings.
pub(crate) fn parse(raw: &[u8]) -> Value {
    // A number is not known to have ended until something follows it.
    let text = [raw, b" "].concat();
    let whole = || Value::String(String::from_utf8_lossy(raw).into_owned());
    value(&mut Scanner::new(&text, 0), 0).unwrap_or_else(|_| whole())
}

fn value(scanner: &mut Scanner, depth: u32) -> Result<Value, Stop> {
    match scanner.peek()? {
        b'{' if depth < MAX_DEPTH => {
            let mut members = Map::new();
            scanner.members(|scanner, key| {
                members.insert(key.to_text_lossy(), value(scanner, depth + 1)?);
                Ok(())
            })?;
            Ok(Value::Object(members))
        }
        b'[' if depth < MAX_DEPTH => {
            let mut items = Vec::new();
            scanner.items(|scanner| value(scanner, depth + 1).map(|item| items.push(item)))?;
            Ok(Value::Array(items))
        }
        _ => {
            let token = scanner.value()?;
            let text = token.to_text_lossy();
            Ok(match (token.kind, token.raw) {
                (TokenKind::Absent, _) => Value::Null,
                (TokenKind::Bare, b"true" | b"false") => Value::Bool(token.raw == b"true"),
                (TokenKind::Bare, _) => text.parse().map_or(Value::String(text), Value::Number),
                _ => Value::String(text),
            })
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use fastrand::Rng;
    use serde_json::json;

    use super::*;
    use crate::common::json::scanner::Anomalies;
    use crate::common::json::{Json, Skipper};

    pub(crate) fn random_value(rng: &mut Rng, depth: u32) -> Value {
        let text = |rng: &mut Rng| -> String {
            let alphabet =
                ['a', ' ', '"', '\\', '/', '\n', '\u{1}', '}', ']', ',', 'é', '索', '🔥'];
            (0..rng.usize(0..24)).map(|_| rng.choice(alphabet).unwrap()).collect()
        };
        match rng.u8(0..if depth < 4 { 8 } else { 6 }) {
            0 => Value::Null,
            1 => json!(rng.bool()),
            2 => json!(rng.i64(..) >> rng.u32(..64)),
            3 => json!(rng.f64() * 10f64.powi(rng.i32(-30..30))),
            4 | 5 => json!(text(rng)),
            6 => (0..rng.usize(0..4)).map(|_| random_value(rng, depth + 1)).collect(),
            _ => (0..rng.usize(0..4)).map(|_| (text(rng), random_value(rng, depth + 1))).collect(),
        }
    }

    #[test]
    fn valid_json_reads_as_in_serde_json_and_no_prefix_passes_for_it() {
        let mut rng = Rng::with_seed(2);
        for _ in 0..2000 {
            let expected = random_value(&mut rng, 0);
            let mut text = if rng.bool() { format!("{expected}") } else { format!("{expected:#}") };
            if rng.bool() {
                text = text.replace('🔥', r"\ud83d\uDD25").replace('é', r"\u00e9");
            }
            assert_eq!(
                parse(text.as_bytes()),
                serde_json::from_str::<Value>(&text).unwrap(),
                "{text}"
            );

            let (listed, mut written) = (format!("[{text}]"), Vec::new());
            Json::parse(&listed).items()[0].write(&mut written);
            assert_eq!(String::from_utf8(written).unwrap(), expected.to_string());

            let followed = format!("{text},").into_bytes();
            let mut scanner = Scanner::new(&followed, 0);
            scanner.value().unwrap();
            assert_eq!(
                (scanner.at, scanner.anomalies),
                (text.len(), Anomalies::default()),
                "{text}"
            );

            let cut = rng.usize(..text.len());
            assert_eq!(
                Scanner::new(&followed[..cut], 0).value().err(),
                Some(Stop::Incomplete),
                "{text}"
            );
            let (mut skipper, mut at) = (Skipper::default(), 0);
            assert!(!skipper.skip(&followed[..cut], &mut at) && skipper.skip(&followed, &mut at));
            assert_eq!(at, text.len());
        }
    }

    #[test]
    fn anomalies_are_forgiven_and_noted() {
        let cases: [(&[u8], _, _, _); 7] = [
            (b"[NaN, -inf, Infinity]", json!(["NaN", "-inf", "Infinity"]), true, false),
            (br#""C:\dir\users""#, json!(r"C:\dir\users"), false, true),
            (br#""caf\udce9 \ud83d\u0041""#, json!("caf\u{fffd} \u{fffd}A"), false, true),
            (b"\"caf\xe9\"", json!("caf\u{fffd}"), false, true),
            (b"\"two\nlines\"", json!("two\nlines"), false, true),
            (br#"{"a": [1,], }"#, json!({"a": [1]}), false, false),
            (b"[18446744073709551615]", json!([u64::MAX]), false, false),
        ];
        for (text, expected, non_finite, bad_text) in cases {
            let mut scanner = Scanner::new(text, 0);
            scanner.value().unwrap();
            assert_eq!(
                (parse(text), scanner.anomalies),
                (expected, Anomalies { non_finite, bad_text })
            );
        }
    }

    #[test]
    fn faults_are_not() {
        for text in ["{a: 1}", "[1 2]", r#"{"a" 1}"#, "[1}", r#"{"a": None}"#, "[,]", "[12px]"] {
            let stop = Scanner::new(text.as_bytes(), 0).value().err();
            assert!(matches!(stop, Some(Stop::Expected(_))), "{text}");
        }
    }

    #[test]
    fn depth_overflows_no_stack() {
        let text = r#"[{"a":"#.repeat(100_000) + "1" + &"}]".repeat(100_000);
        assert_eq!(Scanner::new(text.as_bytes(), 0).value().unwrap().raw.len(), text.len());
        assert!(parse(text.as_bytes()).is_array());
    }
}
