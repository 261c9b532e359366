//! The bar at the top.

use leptos::prelude::*;

use super::help::Help;
use crate::state::Session;

#[component]
pub(super) fn Masthead(session: Session, pick: Callback<()>) -> impl IntoView {
    view! {
        <header class="masthead">
            <div class="brand">
                <img src="static/icon.svg" alt="" width="20" height="20" />
                "flamewalk"
            </div>
            <bdi class="muted one-line">{move || session.name()}</bdi>
            <div class="actions">
                <button class="button" on:click=move |_| pick.run(())>"Open"</button>
                <Help />
            </div>
        </header>
    }
}
