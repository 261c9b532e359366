//! The fields of a protocol buffer, borrowed and one at a time.
//!
//! A Perfetto trace has millions of small messages, and generated types would allocate for each.

use prost::encoding::decode_varint;

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Varint(u64),
    Fixed(u64),
    Bytes(&'a [u8]),
}

impl<'a> Value<'a> {
    /// Returns 0 if the value is not a number.
    #[inline]
    pub(crate) fn number(self) -> u64 {
        if let Value::Varint(number) | Value::Fixed(number) = self { number } else { 0 }
    }

    /// Returns an empty slice if the value is a number.
    #[inline]
    pub(crate) fn bytes(self) -> &'a [u8] {
        if let Value::Bytes(bytes) = self { bytes } else { &[] }
    }

    pub(crate) fn text(self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }

    /// Calls `take` with each number in a repeated field's value, whether or not it is packed.
    #[inline]
    pub(crate) fn each_number(self, is_fixed: bool, mut take: impl FnMut(u64)) {
        match self {
            Value::Bytes(packed) if is_fixed => {
                packed.as_chunks().0.iter().for_each(|it| take(u64::from_le_bytes(*it)))
            }
            Value::Bytes(mut packed) => std::iter::from_fn(|| varint(&mut packed)).for_each(take),
            single => take(single.number()),
        }
    }
}

/// Iterates over a message's fields. It stops at a truncated or invalid field, which
/// stays in `rest`.
#[derive(Clone)]
pub(crate) struct Fields<'a> {
    pub(crate) rest: &'a [u8],
}

#[inline]
pub(crate) fn fields(message: &[u8]) -> Fields<'_> {
    Fields { rest: message }
}

/// The value of field number `wanted`. If the field occurs twice, the last wins, as
/// protobuf specifies.
pub(crate) fn field(message: &[u8], wanted: u32) -> Option<Value<'_>> {
    fields(message).filter(|&(number, _)| number == wanted).last().map(|(_, value)| value)
}

impl<'a> Iterator for Fields<'a> {
    type Item = (u32, Value<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let mut rest = self.rest;
        let key = u32::try_from(varint(&mut rest)?).ok().filter(|&key| key >= 8)?;
        let value = match key & 7 {
            0 => Value::Varint(varint(&mut rest)?),
            1 => Value::Fixed(u64::from_le_bytes(*rest.split_off(..8)?.first_chunk()?)),
            2 => {
                let length = usize::try_from(varint(&mut rest)?).ok()?;
                Value::Bytes(rest.split_off(..length)?)
            }
            5 => Value::Fixed(u32::from_le_bytes(*rest.split_off(..4)?.first_chunk()?).into()),
            _ => return None,
        };
        self.rest = rest;
        Some((key >> 3, value))
    }
}

#[inline(always)]
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    match **bytes {
        [] => None,
        [small @ ..0x80, ref rest @ ..] => {
            *bytes = rest;
            Some(small.into())
        }
        _ => {
            // Passing a copy keeps the caller's cursor in registers.
            let mut rest = *bytes;
            let number = decode_varint(&mut rest).ok()?;
            *bytes = rest;
            Some(number)
        }
    }
}

/// Whether `head` has a control byte that does not occur in text.
pub(crate) fn is_binary(head: &[u8]) -> bool {
    head.iter().any(|byte| matches!(byte, 0..=8 | 0x0e..=0x1a))
}
