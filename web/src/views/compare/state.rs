//! The comparison of two runs, and what the user has chosen to see of it.

use flamewalk_protocol::{Answer, Change, Compared, Measure, Question, Tab};
use leptos::prelude::*;

use crate::client::inquiry::Inquiry;
use crate::viewer::Viewer;

#[derive(Clone, Copy)]
pub(crate) struct Comparing {
    pub(super) inquiry: Inquiry,
    pub(super) is_differential: RwSignal<bool>,
    /// Whether it lists names rather than changes. With `None`, it lists whichever has more to say.
    pub(super) lists_names: RwSignal<Option<bool>>,
    pub(super) only: RwSignal<Option<Change>>,
    pub(super) order: RwSignal<Measure>,
}

impl Comparing {
    pub(super) fn new(viewer: Viewer) -> Comparing {
        let question = move || (viewer.tab.get() == Tab::Compare).then_some(Question::Compare);
        Comparing {
            inquiry: Inquiry::new(viewer.line, viewer.scope, question),
            is_differential: RwSignal::default(),
            lists_names: RwSignal::default(),
            only: RwSignal::default(),
            order: RwSignal::default(),
        }
    }

    pub(super) fn compared(self) -> Option<Compared> {
        match &*self.inquiry.last.read() {
            Some((_, Answer::Compared(compared))) => Some(compared.clone()),
            _ => None,
        }
    }
}
