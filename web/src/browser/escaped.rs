//! Escapes control characters in all of the page's text, before it is painted. A right-to-left
//! override in a name would reverse the text, and no CSS can switch that off.

use flamewalk_protocol::Escaped;
use leptos::prelude::document;
use wasm_bindgen::prelude::*;
use web_sys::{Element, MutationObserver, MutationObserverInit, MutationRecord, Node, NodeList};

/// Escapes all text and titles that are added or changed, for as long as the page lives.
pub(crate) fn keep_text_escaped() {
    let on_change = Closure::<dyn Fn(js_sys::Array)>::new(|records: js_sys::Array| {
        for record in records.iter().map(MutationRecord::unchecked_from_js) {
            if let Some(target) = record.target() {
                spell_out(&target);
                spell_out_title(&target);
            }
            let added = record.added_nodes();
            spell_out_under(&added);
            each(&added).for_each(spell_out_titles);
        }
    });
    let changes = MutationObserverInit::new();
    changes.set_subtree(true);
    changes.set_child_list(true);
    changes.set_character_data(true);
    changes.set_attribute_filter(&js_sys::Array::of1(&"title".into()));
    MutationObserver::new(on_change.into_js_value().unchecked_ref())
        .and_then(|observer| observer.observe_with_options(&document(), &changes))
        .unwrap_throw();
}

fn spell_out_under(nodes: &NodeList) {
    for node in each(nodes) {
        if node.text_content().is_some_and(|text| text.contains(acts)) {
            spell_out(&node);
            spell_out_under(&node.child_nodes());
        }
    }
}

fn spell_out_titles(node: Node) {
    spell_out_title(&node);
    let titled = node.dyn_ref::<Element>().and_then(|it| it.query_selector_all("[title]").ok());
    titled.iter().flat_map(each).for_each(|node| spell_out_title(&node));
}

fn spell_out_title(node: &Node) {
    node.dyn_ref::<Element>()
        .and_then(|it| it.get_attribute_node("title"))
        .inspect(|it| spell_out(it));
}

fn each(nodes: &NodeList) -> impl Iterator<Item = Node> {
    (0..nodes.length()).filter_map(|at| nodes.item(at))
}

/// Only text nodes and attributes have values.
fn spell_out(node: &Node) {
    if let Some(text) = node.node_value().filter(|text| text.contains(acts)) {
        let piece = |it: char| if acts(it) { it.escape_default().to_string() } else { it.into() };
        node.set_node_value(Some(&text.chars().map(piece).collect::<String>()));
    }
}

/// Whether a character must be escaped. Unlike in a terminal, tabs and line breaks are safe.
fn acts(character: char) -> bool {
    Escaped::escapes(character) && !character.is_ascii_whitespace()
}
