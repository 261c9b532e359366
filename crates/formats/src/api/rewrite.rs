//! The text of a plan or a program before and after a rule or a pass.

use std::ops::Range;

use flamewalk_core::{EventId, RawArgsReader};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rewrite {
    /// What was rewritten, such as a function. It is empty if the trace has only one such thing.
    pub subject: String,
    /// `None` if the file does not have the earlier text.
    pub before: Option<Text>,
    pub after: Text,
    /// The text is a piece of another subject's, as a loop is of its function.
    pub is_excerpt: bool,
}

/// [`ArgsDecoder::text`](crate::ArgsDecoder::text) gives its content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Text {
    Inline(String),
    /// A [`StoredText`], this many events before the first event of the frame.
    Stored {
        distance: u32,
        hash: u64,
    },
}

impl Rewrite {
    pub(crate) fn of(before: Option<String>, after: String) -> Rewrite {
        Rewrite {
            subject: String::new(),
            before: before.map(Text::Inline),
            after: Text::Inline(after),
            is_excerpt: false,
        }
    }
}

impl Text {
    /// Equal texts have equal hashes, however they are stored.
    pub fn hash(&self) -> u64 {
        match self {
            Text::Inline(text) => hash(text),
            Text::Stored { hash, .. } => *hash,
        }
    }
}

pub(crate) fn hash(text: &str) -> u64 {
    XxHash64::oneshot(0, text.as_bytes())
}

/// The raw arguments of an event that has no frame: one version of a text, made of new text and
/// ranges of an earlier version.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredText<'a> {
    /// How many events back the earlier version is.
    pub(crate) base: Option<u32>,
    #[serde(borrow)]
    pub(crate) pieces: Vec<Piece<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Piece<'a> {
    New(&'a str),
    Kept(Range<usize>),
}

impl StoredText<'_> {
    /// The first byte of its raw arguments, which tells them from a frame's.
    pub(crate) const TAG: u8 = 0xff;

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![Self::TAG]).unwrap_or_default()
    }

    pub(crate) fn read(event: EventId, raw_args: &mut RawArgsReader) -> Option<String> {
        let bytes = raw_args.get(event).to_vec();
        let StoredText { base, pieces } = postcard::from_bytes(bytes.get(1..)?).ok()?;
        let base = base.and_then(|it| StoredText::read(event.before(it), raw_args));
        let text = |piece| match piece {
            Piece::New(text) => Some(text),
            Piece::Kept(range) => base.as_ref()?.get(range),
        };
        pieces.into_iter().map(text).collect()
    }
}
