//! One long question, asked again whenever it, the filters, the range or the tracks change.

use flamewalk_protocol::{Answer, Question, Scope};
use leptos::prelude::*;

use super::line::Line;

#[derive(Clone, Copy)]
pub(crate) struct Inquiry {
    /// The last answer and its question. It stays on show while a newer one is worked out.
    pub(crate) last: RwSignal<Option<(Question, Answer)>>,
    wanted: Memo<Option<Asking>>,
    sent: RwSignal<Option<Asking>>,
    owed: RwSignal<Option<u32>>,
}

/// The number is the line's epoch.
type Asking = (u32, Scope, Question);

impl Inquiry {
    /// `question` gives `None` while nothing on screen needs the answer.
    pub(crate) fn new(
        line: Line,
        scope: Memo<Scope>,
        question: Signal<Option<Question>>,
    ) -> Inquiry {
        let wanted = Memo::new(move |_| {
            question.get().map(|question| (line.epoch.get(), scope.get(), question))
        });
        let inquiry = Inquiry {
            last: RwSignal::new(None),
            wanted,
            sent: RwSignal::new(None),
            owed: RwSignal::new(None),
        };
        Effect::new(move || {
            let Some(asking) = wanted.get().filter(|_| line.is_clear() && !inquiry.is_sent())
            else {
                return;
            };
            inquiry.owed.set(Some(line.study(asking.1.clone(), asking.2.clone())));
            inquiry.sent.set(Some(asking));
        });
        inquiry
    }

    pub(crate) fn is_pending(self) -> bool {
        self.wanted.read().is_some() && (!self.is_sent() || self.owed.get().is_some())
    }

    /// Why the question has no answer.
    pub(crate) fn refusal(self) -> Option<String> {
        match &*self.last.read() {
            Some((_, Answer::Refused(cause))) => Some(cause.clone()),
            _ => None,
        }
    }

    /// Has the same question asked again.
    pub(crate) fn expire(self) {
        self.sent.set(None);
    }

    /// The worker has dropped the study, and the answer's spots are void.
    pub(crate) fn forget(self) {
        self.owed.set(None);
        self.last.set(None);
    }

    /// Returns whether the answer was the one that this waits for.
    pub(crate) fn hear(self, ticket: u32, answer: &Answer) -> bool {
        let is_owed = self.owed.get() == Some(ticket);
        if is_owed {
            self.owed.set(None);
            self.last.set(self.sent.get().map(|(.., question)| (question, answer.clone())));
        }
        is_owed
    }

    fn is_sent(self) -> bool {
        *self.sent.read() == *self.wanted.read()
    }
}
