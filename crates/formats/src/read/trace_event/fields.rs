//! The members of one event, borrowed from the text and not yet interpreted.

use flamewalk_core::{Flags, Outcome};

use crate::common::json::{Scanner, Stop, Token, TokenKind};
use crate::common::vocabulary::{TRACK_SCOPE, interpret_arg};

#[derive(Default)]
pub(super) struct Fields<'a> {
    pub(super) phase: Token<'a>,
    pub(super) name: Token<'a>,
    pub(super) category: Token<'a>,
    pub(super) time: Token<'a>,
    pub(super) duration: Token<'a>,
    pub(super) pid: Token<'a>,
    pub(super) tid: Token<'a>,
    /// The JSON of `args`. Empty if there are none.
    pub(super) args: &'a [u8],
    /// The outcome and flags that `args` gives the frame.
    pub(super) outcome: Option<Outcome>,
    pub(super) flags: Flags,
    pub(super) id: Token<'a>,
    /// Whether the id is from `id2.local`, and so is unique only within its process.
    pub(super) id_is_local: bool,
    pub(super) id_scope: Token<'a>,
    pub(super) instant_scope: Token<'a>,
    pub(super) binds_to_enclosing: bool,
    pub(super) bind_id: Token<'a>,
    /// In our own exports: the index of the event that a flow event is bound to.
    pub(super) bind_event: Option<u32>,
    pub(super) flow_in: bool,
    pub(super) flow_out: bool,
    /// False for `{}`, which some writers use to close their list.
    pub(super) has_members: bool,
}

impl<'a> Fields<'a> {
    /// Reads one event. The scanner must be at its `{`.
    pub(super) fn scan(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Stop> {
        scanner.with_copy(
            #[inline(always)]
            |scanner| {
                scanner.members_expecting(
                    usual_key,
                    #[inline(always)]
                    |scanner, key| self.member(scanner, key),
                )
            },
        )
    }

    #[inline(always)]
    fn member(&mut self, scanner: &mut Scanner<'a>, key: Token<'a>) -> Result<(), Stop> {
        self.has_members = true;
        if key.raw == b"args" {
            return self.scan_args(scanner);
        }
        let value = scanner.value()?;
        match key.raw {
            b"ph" => self.phase = value,
            b"ts" => self.time = value,
            b"name" => self.name = value,
            b"cat" => self.category = value,
            b"dur" => self.duration = value,
            b"pid" => self.pid = value,
            b"tid" => self.tid = value,
            _ => self.set_rare(key, value)?,
        }
        Ok(())
    }

    /// In our own exports: the id of the async track that the event is on, whatever its category.
    pub(super) fn stated_track(&self) -> Option<Vec<u8>> {
        self.id_scope.text().strip_prefix(TRACK_SCOPE.as_bytes()).map(<[u8]>::to_vec)
    }

    /// Whether the object looks like an event, rather than an object inside an event's arguments.
    pub(super) fn look_like_an_event(&self) -> bool {
        self.phase.is_present() && (self.time.is_present() || self.pid.is_present())
    }

    fn set_rare(&mut self, key: Token<'a>, value: Token<'a>) -> Result<(), Stop> {
        let is_true = matches!(value.raw, b"true" | b"1");
        match key.raw {
            b"id" => self.id = value,
            b"id2" if value.kind == TokenKind::Container && value.raw.starts_with(b"{") => {
                Scanner::new(value.raw, 0).members(|scanner, key| {
                    (self.id, self.id_is_local) = (scanner.value()?, key.raw == b"local");
                    Ok(())
                })?;
            }
            b"scope" => self.id_scope = value,
            b"s" => self.instant_scope = value,
            b"bp" => self.binds_to_enclosing = value.raw == b"e",
            b"bind_id" => self.bind_id = value,
            b"bind_event" => {
                self.bind_event = str::from_utf8(value.raw).ok().and_then(|it| it.parse().ok())
            }
            b"flow_in" => self.flow_in = is_true,
            b"flow_out" => self.flow_out = is_true,
            _ => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn scan_args(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Stop> {
        let is_object = scanner.peek()? == b'{';
        let start = scanner.at;
        if is_object {
            scanner.members(
                #[inline(always)]
                |scanner, key| {
                    let value = scanner.value()?;
                    interpret_arg(key.raw, value.raw, &mut self.outcome, &mut self.flags);
                    Ok(())
                },
            )?;
        } else {
            scanner.with_copy(Scanner::value)?;
        }
        self.args = Some(scanner.since(start)).filter(|&args| args != b"{}").unwrap_or_default();
        Ok(())
    }
}

#[inline(always)]
fn usual_key(text: &[u8; 8]) -> Option<usize> {
    let word = u64::from_le_bytes(*text);
    let is = |key: &[u8; 8], len: usize| {
        word << (40 - 8 * len) == u64::from_le_bytes(*key) << (40 - 8 * len)
    };
    if is(b"\"ph\":   ", 2) || is(b"\"ts\":   ", 2) {
        Some(2)
    } else if is(b"\"pid\":  ", 3)
        || is(b"\"tid\":  ", 3)
        || is(b"\"cat\":  ", 3)
        || is(b"\"dur\":  ", 3)
    {
        Some(3)
    } else {
        (is(b"\"name\": ", 4) || is(b"\"args\": ", 4)).then_some(4)
    }
}
