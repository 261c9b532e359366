//! One long question, asked again whenever it, the filters, the range or the tracks change.

use flamewalk_protocol::{Answer, Question, Reply, Scope};
use leptos::prelude::*;

use super::line::Line;

#[derive(Clone, Copy)]
pub(crate) struct Inquiry {
    /// The last answer and its question. It stays on show while a newer one is worked out.
    pub(crate) last: RwSignal<Option<(Question, Answer)>>,
    wanted: Memo<Option<Asking>>,
    sent: RwSignal<Option<Asking>>,
    owed: RwSignal<Option<u32>>,
    on_answer: StoredValue<Option<Callback<()>>>,
}

/// The number is the line's epoch.
type Asking = (u32, Scope, Question);

impl Inquiry {
    /// `question` gives `None` while nothing on screen needs the answer.
    pub(crate) fn new(
        line: Line,
        scope: Memo<Scope>,
        question: impl Fn() -> Option<Question> + Send + Sync + 'static,
    ) -> Inquiry {
        let wanted = Memo::new(move |_| {
            question().map(|question| (line.epoch.get(), scope.get(), question))
        });
        let inquiry = Inquiry {
            last: RwSignal::new(None),
            wanted,
            sent: RwSignal::new(None),
            owed: RwSignal::new(None),
            on_answer: StoredValue::new(None),
        };
        line.listen(move |reply| inquiry.hear(reply));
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

    /// `react` is called after each answer has been stored in [`Self::last`].
    pub(crate) fn on_answer(self, react: impl Fn() + Send + Sync + 'static) {
        self.on_answer.set_value(Some(Callback::new(move |()| react())));
    }

    fn hear(self, reply: &Reply) {
        match reply {
            Reply::Studied(ticket, answer) if self.owed.get() == Some(*ticket) => {
                self.owed.set(None);
                self.last.set(self.sent.get().map(|(.., question)| (question, answer.clone())));
                self.on_answer.get_value().inspect(|react| react.run(()));
            }
            // The worker has dropped the study, and the frames in the last answer are void.
            Reply::Opened(..) | Reply::Filtered(Ok(_)) => {
                self.owed.set(None);
                self.last.set(None);
            }
            _ => {}
        }
    }

    fn is_sent(self) -> bool {
        *self.sent.read() == *self.wanted.read()
    }
}
