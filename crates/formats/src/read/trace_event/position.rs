//! The line and byte offset at which a piece of text starts in the file, for use in messages.

use flamewalk_core::Place;

#[derive(Clone, Copy, Default)]
pub(super) struct TextPosition {
    pub(super) line: u64,
    pub(super) offset: u64,
}

impl TextPosition {
    pub(super) fn after(self, text: &[u8]) -> TextPosition {
        let newlines = memchr::memchr_iter(b'\n', text).count();
        TextPosition { line: self.line + newlines as u64, offset: self.offset + text.len() as u64 }
    }

    pub(super) fn place(self, before: &[u8]) -> Place {
        let TextPosition { line, offset } = self.after(before);
        Place::Byte { line, offset }
    }
}
