//! The table of two columns, `plan_type` and `plan`, in which DataFusion prints an `EXPLAIN`.

use flamewalk_core::{Place, TraceBuilder, WarningKind};

use crate::common::text::{dedent, indent, plain_spaces, terminal_text};

static CUT_SHORT: WarningKind = WarningKind {
    id: "cut-short",
    is_data_loss: true,
    one: "table is not whole",
    many: "tables are not whole",
    explanation: "Its end or some of its rows are missing. In `datafusion-cli`, run `\\pset` or pass \
        `--maxrows inf`. In Python, pass a large number to `show`.",
};

pub(super) struct Row {
    pub(super) plan_type: String,
    /// Each line of the plan, with its number in the file.
    pub(super) lines: Vec<(u64, String)>,
}

impl Row {
    pub(super) fn text(&self) -> String {
        Vec::from_iter(self.lines.iter().map(|it| &*it.1)).join("\n")
    }
}

pub(super) fn is_heading(line: &str) -> bool {
    cells(&plain_spaces(line))
        .is_some_and(|(plan_type, plan)| plan_type == "plan_type" && plan == "plan")
}

fn cells(line: &str) -> Option<(&str, &str)> {
    let (plan_type, plan) = line.trim().strip_prefix('|')?.split_once('|')?;
    let plan = plan.strip_suffix('|').unwrap_or(plan).trim_end();
    Some((plan_type.trim(), plan.strip_prefix(' ').unwrap_or(plan)))
}

pub(super) fn tables(bytes: &[u8], out: &mut TraceBuilder) -> Vec<Vec<Row>> {
    let (text, mut tables) = (terminal_text(bytes), Vec::new());
    let mut lines = (1..).zip(text.lines()).peekable();
    while let Some((first, heading)) = lines.find(|it| is_heading(it.1)) {
        let (mut rows, mut is_whole) = (Vec::<Row>::new(), false);
        let is_rule = |line: &str| line.trim_start().starts_with("+-");
        let starts_line = |line: &str| line.trim_start().starts_with("| ") || is_rule(line);
        while let Some((number, line)) = lines.next_if(|it| !is_heading(it.1)) {
            if is_rule(line) && !rows.is_empty() {
                is_whole = rows.iter().all(|it| it.plan_type != ".");
                break;
            }
            // These tables are wider than any terminal, which breaks their lines.
            let mut whole = line.to_owned();
            while let Some((_, rest)) =
                lines.next_if(|it| !whole.trim_end().ends_with(" |") && !starts_line(it.1))
            {
                whole += dedent(rest, indent(heading));
            }
            let Some((plan_type, plan)) = cells(&whole) else { continue };
            if !plan_type.is_empty() {
                rows.push(Row { plan_type: plan_type.to_owned(), lines: Vec::new() });
            }
            if let Some(row) = rows.last_mut().filter(|_| !plan.is_empty()) {
                row.lines.push((number, plan.to_owned()));
            }
        }
        if !is_whole {
            out.warn(&CUT_SHORT, || Place::Line(first));
        }
        tables.push(rows);
    }
    tables
}
