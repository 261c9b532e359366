//! Writes JSON straight into a buffer, for the raw arguments of formats that have none of their own.

use super::runs::end_of_plain_text;

/// Invalid UTF-8 becomes U+FFFD.
#[inline]
pub(crate) fn write_string(text: &[u8], out: &mut Vec<u8>) {
    let is_plain = match text.len() {
        // The scan takes 16 bytes at a time, and is slow on fewer.
        ..16 => {
            text.iter().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\'))
        }
        len => end_of_plain_text(text, 0) == len,
    };
    if is_plain {
        out.push(b'"');
        out.extend_from_slice(text);
        out.push(b'"');
    } else {
        let _ = serde_json::to_writer(out, &String::from_utf8_lossy(text));
    }
}

pub(crate) fn write_list<T>(
    items: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
    mut write: impl FnMut(T, &mut Vec<u8>),
) {
    out.push(b'[');
    for (count, item) in items.into_iter().enumerate() {
        out.extend((count > 0).then_some(b','));
        write(item, out);
    }
    out.push(b']');
}

pub(crate) fn write_object<'a, T>(
    members: impl IntoIterator<Item = (&'a str, T)>,
    out: &mut Vec<u8>,
    mut write: impl FnMut(T, &mut Vec<u8>),
) {
    out.push(b'{');
    for (count, (key, value)) in members.into_iter().enumerate() {
        out.extend((count > 0).then_some(b','));
        write_string(key.as_bytes(), out);
        out.push(b':');
        write(value, out);
    }
    out.push(b'}');
}
