//! The value of an argument.

use std::borrow::Cow;
use std::fmt;

/// A number, a boolean or text. Create one with `into`.
#[derive(Clone, Debug, PartialEq)]
pub struct Value(Plain);

#[derive(Clone, Debug, PartialEq)]
enum Plain {
    Boolean(bool),
    Integer(i128),
    Float(f64),
    Text(Cow<'static, str>),
}

macro_rules! from {
    ($($source:ty),* => $convert:expr) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Value {
                Value($convert(value))
            }
        }
    )*};
}

from!(bool => Plain::Boolean);
from!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |number| Plain::Integer(number as i128));
from!(f32 => |number| Plain::Float(f64::from(number)));
from!(f64 => Plain::Float);
from!(String => |text| Plain::Text(Cow::Owned(text)));
from!(Cow<'static, str> => Plain::Text);
from!(&str, &String => |text: &str| Plain::Text(text.to_owned().into()));
from!(fmt::Arguments<'_> => |text| Plain::Text(fmt::format(text).into()));

impl Value {
    pub(crate) const fn word(word: &'static str) -> Value {
        Value(Plain::Text(Cow::Borrowed(word)))
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        if let Plain::Text(text) = &self.0 { Some(text) } else { None }
    }
}

/// Displays as JSON. NaN and infinities are written as strings, since JSON has no such numbers.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Plain::Boolean(value) => value.fmt(f),
            Plain::Integer(number) => number.fmt(f),
            Plain::Float(number) if number.is_finite() => write!(f, "{number:?}"),
            Plain::Float(number) => write!(f, "\"{number}\""),
            Plain::Text(text) => Quoted(text).fmt(f),
        }
    }
}

/// A JSON string.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&serde_json::to_string(self.0).map_err(|_| fmt::Error)?)
    }
}
