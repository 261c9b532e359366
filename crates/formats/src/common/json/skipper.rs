//! Skips one JSON value of any size without buffering it. The value may span many chunks.

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Skipper {
    depth: u64,
    in_string: bool,
    after_backslash: bool,
}

impl Skipper {
    /// Moves `at` to the comma or bracket that follows the value and returns true,
    /// or to the end of `text` if the value goes on.
    pub(crate) fn skip(&mut self, text: &[u8], at: &mut usize) -> bool {
        while let Some(&byte) = text.get(*at) {
            if self.after_backslash {
                self.after_backslash = false;
            } else if self.in_string {
                let Some(plain) = memchr::memchr2(b'"', b'\\', &text[*at..]) else { break };
                *at += plain;
                self.after_backslash = text[*at] == b'\\';
                self.in_string = self.after_backslash;
            } else {
                match byte {
                    b',' | b'}' | b']' if self.depth == 0 => return true,
                    b'{' | b'[' => self.depth += 1,
                    b'}' | b']' => self.depth -= 1,
                    b'"' => self.in_string = true,
                    _ => {}
                }
            }
            *at += 1;
        }
        *at = text.len();
        false
    }
}
