//! The Decisions view: counts for each rule, pass, file or function and, under each, its frames.

mod groups;
mod panel;

use flamewalk_protocol::{
    DecisionQuery, ListId, ListKind, Outcome, RowContent, SearchResult, ViewState,
};
use leptos::prelude::*;

use self::groups::Groups;
use self::panel::AboutGroup;
use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::viewer::menu::Item;
use crate::viewer::tab_view::TabView;
use crate::viewer::{Subject, Viewer};
use crate::widgets::actions::expand_and_collapse;

pub(super) struct Decisions {
    viewer: Viewer,
    query: RwSignal<DecisionQuery>,
}

impl Decisions {
    pub(super) fn new(viewer: Viewer) -> Decisions {
        Decisions {
            viewer,
            query: RwSignal::new(DecisionQuery::first(&viewer.info.read_untracked())),
        }
    }

    fn first_query(&self) -> DecisionQuery {
        DecisionQuery::first(&self.viewer.info.read_untracked())
    }
}

impl TabView for Decisions {
    fn content(&self, screen: Screen) -> AnyView {
        view! { <Groups viewer=self.viewer query=self.query screen /> }.into_any()
    }

    fn options(&self) -> AnyView {
        groups::options(self.viewer, self.query)
    }

    fn actions(&self) -> AnyView {
        expand_and_collapse(self.viewer)
    }

    fn save(&self, link: &mut ViewState) {
        let (query, first) = (self.query.get(), self.first_query());
        link.grouping = Some(query.grouping).filter(|&it| it != first.grouping);
        link.group_order = Some(query.order).filter(|&it| it != first.order);
        link.outcomes = (query.listed != first.listed)
            .then(|| Outcome::ALL.into_iter().filter(|&it| query.listed[it as usize]).collect());
        if let Subject::Group(group) = &*self.viewer.subject.read() {
            link.chosen.group = Some(group.name.clone());
        }
    }

    fn restore(&self, link: &ViewState) {
        let (first, outcomes) = (self.first_query(), link.outcomes.as_ref());
        self.query.set(DecisionQuery {
            grouping: link.grouping.unwrap_or(first.grouping),
            listed: outcomes
                .map_or(first.listed, |listed| Outcome::ALL.map(|it| listed.contains(&it))),
            order: link.group_order.unwrap_or(first.order),
        });
    }

    fn list(&self) -> Option<ListKind> {
        Some(ListKind::Decisions(self.query.get()))
    }

    fn unshown_matches(&self, found: &SearchResult) -> (u64, &'static str) {
        let listed = Outcome::ALL.into_iter().filter(|&it| self.query.get().listed[it as usize]);
        let shown: u64 = listed.map(|it| found.decisions.of(it)).sum();
        let why = match shown == found.decisions.total() {
            true => "this list has only decisions",
            false => "this list has only decisions with the outcomes that are chosen above",
        };
        (found.count - shown, why)
    }

    fn list_key(&self, key: &str) -> Option<Command> {
        self.viewer.tree_key(key)
    }

    fn subject(&self) -> Option<Subject> {
        match &self.viewer.list(ListId::Decisions).page.read().as_ref()?.cursor {
            Some((_, row)) if let RowContent::Group(group) = &row.content => {
                Some(Subject::Group(group.clone()))
            }
            _ => None,
        }
    }

    fn group_items(&self, name: &str) -> Vec<Item> {
        let (label, only) = panel::only(self.query.get_untracked().grouping, name);
        vec![(label, "", only), ("Copy the name", "", Command::Copy(name.to_owned()))]
    }

    fn panel(&self, subject: &Subject) -> Option<AnyView> {
        let Subject::Group(group) = subject else { return None };
        let (group, grouping) = (*group.clone(), self.query.get_untracked().grouping);
        Some(view! { <AboutGroup viewer=self.viewer group grouping /> }.into_any())
    }
}
