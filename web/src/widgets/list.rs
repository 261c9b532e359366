//! A list whose rows fold, driven by keys and clicks. Each view gives the cells of its rows.

use flamewalk_protocol::{ListAction, ListId, ListRow};
use leptos::attr::custom::custom_attribute;
use leptos::html;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent};

use super::controls::px;
use super::focus::use_focus_request;
use super::scrolling::{DRAWN_MARGIN, LOADED_MARGIN, Scrolling, menu_point, use_scrolling};
use crate::browser::input::{asks_for_menu, client, is_within};
use crate::chart::list::{LIST_ROW_HEIGHT, ListWindow};
use crate::viewer::Viewer;
use crate::viewer::commands::{Command, MenuSubject};
use crate::viewer::drawing::Screen;
use crate::viewer::list::List;
use crate::wording;

/// Renders a row's cells. The first cell must start with `twisty`, the expand arrow.
pub(crate) type Cells = fn(Viewer, Screen, ListRow, twisty: AnyView) -> AnyView;

#[component]
pub(crate) fn FoldingList(
    viewer: Viewer,
    screen: Screen,
    id: ListId,
    /// The list's accessible name. In lower case, it is also a CSS class.
    label: &'static str,
    cells: Cells,
    /// The message to show if the list has no rows.
    empty_message: Signal<&'static str>,
    #[prop(optional)] headings: Option<AnyView>,
) -> impl IntoView {
    let (list, element, has_headings) =
        (viewer.list(id), NodeRef::<html::Div>::new(), headings.is_some());
    let window = use_scrolling(Scrolling {
        element,
        has_headings,
        rows: Signal::derive(move || list.len()),
        cursor: Signal::derive(move || list.cursor()),
        sought_row: list.sought_row,
        kept_scroll: list.scroll,
    });
    list.use_rows(Memo::new(move |_| window.get().around(LOADED_MARGIN)));
    use_focus_request(viewer, element, || true);
    let selected = Memo::new(move |_| {
        viewer.timeline().selected.read().as_ref().map(|it| it.hover_info.handle)
    });
    Effect::new(move || {
        // Read the memo: one that is only tracked is never computed.
        let _ = selected.get();
        list.act(ListAction::FollowSelection);
    });

    let press_key = move |event: KeyboardEvent| {
        let window = window.get_untracked();
        if event.ctrl_key() || event.meta_key() || event.alt_key() || is_within(&event, "button") {
            return;
        }
        let menu = || {
            Command::OpenMenu(
                MenuSubject::Selection,
                menu_point(&event, window, untrack(|| list.cursor())),
            )
        };
        let Some(command) =
            command_for(viewer, &event.key(), window).or_else(|| asks_for_menu(&event).then(menu))
        else {
            return;
        };
        event.prevent_default();
        viewer.run(command);
    };
    let drawn = Memo::new(move |_| window.get().visible(DRAWN_MARGIN));
    let active =
        move || list.cursor().filter(|row| drawn.read().contains(row)).map(|row| row_id(list, row));
    let nothing = move || match list.resource.refusal() {
        Some(cause) => Some(wording::sentence(&cause)),
        None if list.len() > 0 => None,
        None => Some(if list.is_pending() { "Working…" } else { empty_message.get() }.to_owned()),
    };
    let row = move |row| view! { <Row viewer screen list row window cells has_headings /> };
    view! {
        <div class="list-frame">
            <div
                class=format!("table {}", label.to_lowercase())
                role="treegrid"
                tabindex="0"
                node_ref=element
                aria-label=label
                aria-rowcount=move || list.len() + u32::from(has_headings)
                aria-activedescendant=active
                aria-busy=move || list.resource.is_pending().to_string()
                on:keydown=press_key
            >
                {headings.map(|it| view! { <div class="row headings" role="row" aria-rowindex="1" style:height=px(LIST_ROW_HEIGHT)>{it}</div> })}
                <div class="rows" role="rowgroup" style:height=move || px(window.get().height())>
                    <For each=move || drawn.get() key=|&row| row children=row />
                </div>
            </div>
            {move || nothing().map(|words| view! { <p class="nothing muted">{words}</p> })}
        </div>
    }
}

#[component]
fn Row(
    viewer: Viewer,
    screen: Screen,
    list: List,
    row: u32,
    window: Memo<ListWindow>,
    cells: Cells,
    has_headings: bool,
) -> impl IntoView {
    let content = Memo::new(move |_| list.row(row));
    let click = move |event: MouseEvent| match event.detail() {
        _ if is_within(&event, ".twisty.folds") => list.act(ListAction::Toggle(Some(row))),
        2 => {
            _ = untrack(|| viewer.current_view())
                .list_key("Enter")
                .map(|command| viewer.run(command))
        }
        _ => list.act(ListAction::Choose(row)),
    };
    let open_menu = move |event: MouseEvent| {
        event.prevent_default();
        list.act(ListAction::Choose(row));
        viewer.run(Command::OpenMenu(MenuSubject::Selection, client(&event)));
    };
    let show = move |content: ListRow| {
        let twisty = view! { <span class="twisty" class:folds=content.is_open.is_some() style=("--depth", content.depth.to_string())></span> };
        cells(viewer, screen, content, twisty.into_any())
    };
    view! {
        <div
            class="row"
            role="row"
            id=row_id(list, row)
            aria-rowindex=row + 1 + u32::from(has_headings)
            {..custom_attribute("aria-level", move || content.read().as_ref().map(|it| it.depth + 1))}
            aria-expanded=move || content.read().as_ref().and_then(|it| it.is_open).map(|it| it.to_string())
            aria-selected=move || (list.cursor() == Some(row)).to_string()
            style:top=move || px(window.get().top(row))
            style:height=px(LIST_ROW_HEIGHT)
            on:click=click
            on:contextmenu=open_menu
        >
            {move || content.get().map(show)}
        </div>
    }
}

fn row_id(list: List, row: u32) -> String {
    format!("row-{}-{row}", list.id as u8)
}

fn command_for(viewer: Viewer, key: &str, window: ListWindow) -> Option<Command> {
    let movement = window.rows_moved_by(key).map(|by| Command::List(ListAction::MoveBy(by)));
    movement.or_else(|| untrack(|| viewer.current_view()).list_key(key))
}
