//! The table of functions, of which only the rows on screen are drawn.

use flamewalk_protocol::{Column, Field, ListAction, Sum, TableRow, Unit, grouped, shown_name};
use leptos::attr::custom::custom_attribute;
use leptos::html;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent};

use super::grouping::shown_fields;
use super::state::FunctionTable;
use crate::browser::input::{asks_for_menu, client, is_within};
use crate::chart::list::{LIST_ROW_HEIGHT, ListWindow};
use crate::viewer::Viewer;
use crate::viewer::commands::{Command, MenuSubject};
use crate::viewer::drawing::Screen;
use crate::widgets::controls::{Name, px};
use crate::widgets::focus::use_focus_request;
use crate::widgets::scrolling::{
    DRAWN_MARGIN, LOADED_MARGIN, Scrolling, menu_point, use_scrolling,
};
use crate::wording;

#[component]
pub(crate) fn Table(
    viewer: Viewer,
    functions: FunctionTable,
    screen: Screen,
    on_focus: Callback<()>,
) -> impl IntoView {
    let grid = NodeRef::<html::Div>::new();
    let window = use_scrolling(Scrolling {
        element: grid,
        has_headings: true,
        rows: Signal::derive(move || functions.len()),
        cursor: functions.cursor.into(),
        sought_row: functions.sought_row,
        kept_scroll: viewer.table_scroll,
    });
    functions.use_rows(Memo::new(move |_| window.get().visible(LOADED_MARGIN)));
    use_focus_request(viewer, grid, move || viewer.chart_in_use().is_none());
    let shown = Memo::new(move |_| {
        let query = functions.shown_query();
        (shown_fields(viewer, &query), query.sums)
    });
    let is_tree = move || shown.read().0.len() > 1;
    let press_key = move |event: KeyboardEvent| {
        let window = window.get_untracked();
        match &*event.key() {
            key if let Some(by) = window.rows_moved_by(key) => {
                untrack(|| functions.move_cursor(by))
            }
            "Enter" if !is_within(&event, "button") => viewer.run(Command::SlowestCall),
            key if untrack(is_tree)
                && !is_within(&event, "button")
                && !event.ctrl_key()
                && !event.meta_key()
                && !event.alt_key()
                && let Some(command) = Command::for_tree_key(key) =>
            {
                viewer.run(command)
            }
            _ if asks_for_menu(&event) => {
                let at = menu_point(&event, window, functions.cursor.get_untracked());
                viewer.run(Command::OpenMenu(MenuSubject::Selection, at));
            }
            _ => return,
        }
        event.prevent_default();
    };
    let drawn = Memo::new(move |_| window.get().visible(DRAWN_MARGIN));
    let active = move || {
        functions
            .cursor
            .get()
            .filter(|row| drawn.read().contains(row))
            .map(|row| format!("function-{row}"))
    };
    let empty_message = move || match &*functions.table.read() {
        None => Some(
            functions
                .resource
                .refusal()
                .map_or("Working…".to_owned(), |it| wording::sentence(&it)),
        ),
        Some(table) if table.rows > 0 => None,
        Some(_) if viewer.found().is_some() => Some("No frame here matches the search.".to_owned()),
        Some(_) => Some("There are no frames in this range and these tracks.".to_owned()),
    };
    view! {
        <div class="list-frame">
            <div
                class="table functions"
                style=("--figures", move || (columns(viewer).count() + shown.read().1.len()).to_string())
                role=move || if is_tree() { "treegrid" } else { "grid" }
                tabindex="0"
                node_ref=grid
                aria-label="Functions"
                aria-rowcount=move || functions.len() + 1
                aria-activedescendant=active
                aria-busy=move || functions.resource.is_pending().to_string()
                on:focusin=move |_| on_focus.run(())
                on:keydown=press_key
            >
                <div class="row headings" role="row" aria-rowindex="1" style:height=px(LIST_ROW_HEIGHT)>
                    {move || headings(viewer, functions, shown.get())}
                </div>
                <div class="rows" role="rowgroup" style:height=move || px(window.get().height())>
                    <For each=move || drawn.get() key=|&row| row children=move |row| view! { <Row viewer functions screen row window /> } />
                </div>
            </div>
            {move || empty_message().map(|words| view! { <p class="nothing muted">{words}</p> })}
        </div>
    }
}

fn headings(
    viewer: Viewer,
    functions: FunctionTable,
    (fields, sums): (Vec<Field>, Vec<String>),
) -> impl IntoView {
    let heading = move |column: Column, sum: Option<usize>, title: String, explanation: String| {
        let direction = move || {
            let sort = Some(functions.query.read().sort)
                .filter(|it| it.sum == sum && (sum.is_some() || it.column == column))?;
            Some(if sort.reversed == (column == Column::Name) { "descending" } else { "ascending" })
        };
        view! {
            <div role="columnheader" aria-sort=direction>
                <button class="one-line" title=explanation on:click=move |_| functions.sort_by(column, sum)>{title}</button>
            </div>
        }
    };
    let ((name, explanation), unit) = (wording::column(Column::Name), viewer.unit());
    let mut title = match &*fields {
        [Field::Name] => name.to_owned(),
        [Field::Label] => "Label".to_owned(),
        _ => Vec::from_iter(fields.iter().map(Field::title)).join(" › "),
    };
    title.extend(is_bare(unit).then(|| format!(", with figures in {}", unit.noun())));
    let mut all = vec![heading(Column::Name, None, title, explanation.to_owned())];
    for (column, (title, explanation)) in columns(viewer).map(|it| (it, wording::column(it))) {
        all.push(heading(column, None, title.to_owned(), explanation.to_owned()));
    }
    for (at, key) in sums.iter().enumerate() {
        all.push(heading(
            Column::SelfTime,
            Some(at),
            format!("Σ {key}"),
            format!("The sum of {key} over all the row's frames"),
        ));
    }
    all
}

#[component]
fn Row(
    viewer: Viewer,
    functions: FunctionTable,
    screen: Screen,
    row: u32,
    window: Memo<ListWindow>,
) -> impl IntoView {
    let content = Memo::new(move |_| functions.row(row));
    let choose = move || untrack(|| functions.choose_row(row));
    let click = move |event: MouseEvent| {
        if is_within(&event, ".twisty.folds") {
            choose();
            viewer.run(Command::List(ListAction::Toggle(None)));
        } else if event.detail() < 2 {
            choose();
        }
    };
    let open_menu = move |event: MouseEvent| {
        event.prevent_default();
        choose();
        viewer.run(Command::OpenMenu(MenuSubject::Selection, client(&event)));
    };
    view! {
        <div
            class="row"
            role="row"
            id=format!("function-{row}")
            aria-rowindex=row + 2
            aria-selected=move || (functions.cursor.get() == Some(row)).to_string()
            style:top=move || px(window.get().top(row))
            style:height=px(LIST_ROW_HEIGHT)
            {..custom_attribute("aria-level", move || content.read().as_ref().filter(|it| is_in_tree(it)).map(|it| it.depth + 1))}
            aria-expanded=move || content.read().as_ref().and_then(|it| it.is_open).map(|it| it.to_string())
            on:click=click
            on:dblclick=move |event| _ = (!is_within(&event, ".twisty.folds")).then(|| viewer.run(Command::SlowestCall))
            on:contextmenu=open_menu
        >
            {move || content.get().map(|content| cells(viewer, functions, screen, &content))}
        </div>
    }
}

fn cells(
    viewer: Viewer,
    functions: FunctionTable,
    screen: Screen,
    row: &TableRow,
) -> impl IntoView + use<> {
    let (total, table, sort) = (&row.total, functions.table.get(), functions.query.read().sort);
    let (maxima, sum_maxima) = table.map(|it| (it.maxima, it.sum_maxima)).unwrap_or_default();
    let colour = screen.palette.get().fill(total.style, viewer.colouring.get()).css();
    let figure = |column: Column| {
        let share =
            row.shown_figure(column).unwrap_or(0) as f64 / maxima[column as usize].max(1) as f64;
        let is_guess =
            total.unfinished && matches!(column, Column::Total | Column::SelfTime | Column::Max);
        let exact = row
            .shown_figure(column)
            .filter(|_| column != Column::Count)
            .map(|ticks| viewer.unit().exact(ticks));
        // "1,024 samples" is too wide for a cell. The heading of the names gives the unit.
        let text = match row.shown_figure(column) {
            Some(ticks) if is_bare(viewer.unit()) => grouped(ticks.unsigned_abs()),
            _ => row.text(column, viewer.unit()),
        };
        view! {
            <div role="gridcell" class="figure" class:sorted=sort.sum.is_none() && sort.column == column title=exact style=("--share", format!("{share:.3}"))>
                {wording::marked(text, is_guess)}
            </div>
        }
    };

    let sum = |(at, most): (usize, f64)| {
        let sum = row.sums.get(at).copied().unwrap_or(Sum::Nothing);
        let share = format!("{:.3}", sum.to_f64().abs() / most.max(f64::MIN_POSITIVE));
        view! { <div role="gridcell" class="figure" class:sorted=sort.sum == Some(at) title=sum.to_string() style=("--share", share)>{sum.brief()}</div> }
    };
    let twisty = is_in_tree(row).then(|| view! { <span class="twisty" class:folds=row.is_open.is_some() style=("--depth", row.depth.to_string())></span> });
    let origin = total.function.origin;
    // Without a label, a screen reader would read the name's two spans as two words.
    let spoken = total
        .remarks()
        .fold(shown_name(&total.function.name).to_owned(), |words, remark| words + ", " + remark);
    view! {
        <div role="gridcell" class="function" aria-label=spoken>
            {twisty}
            <span class="swatch" style:background=colour></span>
            <Name name=total.function.name.clone() />
            {wording::marks_origin(origin, &viewer.info.read()).then(|| view! { <span class="pill">{origin.word()}</span> })}
            {total.unfinished.then(|| view! { <span class="pill unfinished" title="Some of its frames never ended, and are counted to the end of the trace">"unfinished"</span> })}
        </div>
        {columns(viewer).map(figure).collect_view()}
        {sum_maxima.into_iter().enumerate().map(sum).collect_view()}
    }
}

fn is_in_tree(row: &TableRow) -> bool {
    row.depth > 0 || row.is_open.is_some()
}

fn columns(viewer: Viewer) -> impl Iterator<Item = Column> {
    Column::figures(!viewer.info.read().is_all_sampled(), viewer.info.read().gpu.has_launches)
}

fn is_bare(unit: Unit) -> bool {
    unit.is_measure() && !unit.is_time()
}
