//! A tree shown as a list of the rows that are not folded away, with a cursor.

use std::ops::Range;

use flamewalk_core::FrameRef;
use flamewalk_core::coop::{block_on, pause};
use flamewalk_formats::ArgsDecoder;
use flamewalk_protocol::{ListAction, ListFolds, ListPage, ListRow};

use crate::Database;
use crate::queries::tree::{MAX_OPEN_ROWS, Node, Tree};
use crate::scope::SearchMatches;

pub(crate) struct List {
    tree: Box<dyn Tree>,
    rows: Vec<Row>,
    /// The folds that the rows were laid out with, until the first action.
    first_folds: Option<ListFolds>,
    cursor: Option<usize>,
}

#[derive(Clone, Copy)]
struct Row {
    node: Node,
    depth: u32,
    is_open: bool,
}

/// The borrowed parts of a list that an action needs to change it.
struct Editor<'a, 'b> {
    tree: &'a mut dyn Tree,
    rows: &'a mut Vec<Row>,
    cursor: &'a mut Option<usize>,
    folds: &'a mut ListFolds,
    decoder: ArgsDecoder<'b>,
}

impl List {
    pub(crate) async fn new(
        mut tree: Box<dyn Tree>,
        mut folds: ListFolds,
        database: &Database,
    ) -> List {
        let (mut rows, decoder) = (Vec::new(), database.decoder());
        let mut editor = Editor {
            tree: &mut *tree,
            rows: &mut rows,
            cursor: &mut None,
            folds: &mut folds,
            decoder,
        };
        editor.lay_out().await;
        drop(editor);
        List { tree, rows, first_folds: Some(folds), cursor: None }
    }

    /// Applies the action. Returns whether it chose a row; if so, `selected` is that row's frame.
    pub(crate) fn act(
        &mut self,
        action: ListAction,
        folds: &mut ListFolds,
        selected: &mut Option<FrameRef>,
        database: &Database,
    ) -> bool {
        let is_outdated = self.first_folds.take().is_some_and(|first| first != *folds);
        let mut editor = Editor {
            tree: &mut *self.tree,
            rows: &mut self.rows,
            cursor: &mut self.cursor,
            folds,
            decoder: database.decoder(),
        };
        if is_outdated {
            block_on(editor.lay_out());
        }
        let has_chosen = editor.act(action, *selected);
        if has_chosen {
            *selected = editor.current().and_then(|node| self.tree.frame(node));
        }
        has_chosen
    }

    pub(crate) fn page(
        &self,
        wanted: Range<u32>,
        search: Option<&SearchMatches>,
        database: &Database,
    ) -> ListPage {
        let (rows, mut decoder) = (&self.rows, database.decoder());
        let mut show = |&Row { node, depth, is_open }: &Row| ListRow {
            depth,
            is_open: self.tree.has_children(node).then_some(is_open),
            content: self.tree.content(node, search, &mut decoder),
        };
        ListPage {
            len: rows.len() as u32,
            cursor: self.cursor.map(|at| (at as u32, show(&rows[at]))),
            first: wanted.start,
            rows: rows
                .iter()
                .take(wanted.end as usize)
                .skip(wanted.start as usize)
                .map(show)
                .collect(),
            selected: None,
            folds: None,
        }
    }
}

impl Editor<'_, '_> {
    /// Returns whether the cursor has chosen a row.
    fn act(&mut self, action: ListAction, selected: Option<FrameRef>) -> bool {
        let (before, Some(last)) = (self.current(), self.rows.len().checked_sub(1)) else {
            return false;
        };
        match (action, *self.cursor) {
            (ListAction::Refresh, _) | (ListAction::Toggle(None), None) => {}
            (ListAction::FollowSelection, _) => {
                self.follow(selected);
                return false;
            }
            (ListAction::Find(name), _) => {
                let node = self.tree.named(&name);
                *self.cursor = self.descend(node.into_iter(), false);
                return false;
            }
            (ListAction::Leave, _) => *self.cursor = None,
            (ListAction::Choose(row), _) => {
                *self.cursor = Some(last.min(row as usize));
                return true;
            }
            (ListAction::MoveBy(by), from) => {
                let from = from.map_or(-1, |at| at as i64);
                *self.cursor = Some(from.saturating_add(by).clamp(0, last as i64) as usize);
            }
            (ListAction::Expand | ListAction::Collapse, None) => *self.cursor = Some(0),
            (ListAction::Expand, Some(at)) if !self.rows[at].is_open => self.set_open(at, true),
            (ListAction::Expand, Some(at)) => *self.cursor = Some(at + self.under(at).len().min(1)),
            (ListAction::Collapse, Some(at)) if self.rows[at].is_open => self.set_open(at, false),
            (ListAction::Collapse, Some(at)) => *self.cursor = self.parent(at).or(Some(at)),
            (ListAction::Toggle(row), cursor) => {
                let at = last.min(row.map(|row| row as usize).or(cursor).unwrap_or(0));
                self.set_open(at, !self.rows[at].is_open);
            }
            (ListAction::SetAllOpen(is_open), _) => {
                *self.folds = ListFolds {
                    rows: Some(if is_open { MAX_OPEN_ROWS } else { 0 }),
                    ..ListFolds::default()
                };
                let upwards = std::iter::successors(*self.cursor, |&at| self.parent(at));
                let path: Vec<Node> = upwards.map(|at| self.rows[at].node).collect();
                block_on(self.lay_out());
                *self.cursor = self.descend(path.into_iter().rev(), false);
            }
        }
        self.current() != before
    }

    fn current(&self) -> Option<Node> {
        self.cursor.map(|at| self.rows[at].node)
    }

    fn follow(&mut self, selected: Option<FrameRef>) {
        if self.current().and_then(|node| self.tree.frame(node)) != selected {
            let path = selected.map(|frame_ref| self.tree.path_to(frame_ref)).unwrap_or_default();
            *self.cursor = self.descend(path.iter().copied(), true);
            self.cursor.take_if(|at| Some(&self.rows[*at].node) != path.last());
        }
    }

    /// Follows a path of nodes down the tree, opening rows if `may_open`. Returns the last row
    /// reached.
    fn descend(&mut self, path: impl Iterator<Item = Node>, may_open: bool) -> Option<usize> {
        let mut reached: Option<usize> = None;
        for node in path {
            if let Some(at) = reached.filter(|&at| may_open && !self.rows[at].is_open) {
                self.set_open(at, true);
            }
            let from = reached.map_or(0, |at| at + 1);
            let Some(offset) = self.rows[from..].iter().position(|row| row.node == node) else {
                break;
            };
            reached = Some(from + offset);
        }
        reached
    }

    async fn lay_out(&mut self) {
        self.tree.open_up_to(self.folds.rows);
        *self.rows = self.rows_under(None).await;
    }

    fn set_open(&mut self, at: usize, is_open: bool) {
        let (row, old) = (self.rows[at], self.under(at));
        if !self.tree.has_children(row.node) {
            return;
        }
        self.folds.is_open.insert(self.tree.key(row.node), is_open);
        self.rows[at].is_open = is_open;
        let new = if is_open { block_on(self.rows_under(Some(row))) } else { Vec::new() };
        *self.cursor = self.cursor.map(|cursor| match cursor {
            _ if old.contains(&cursor) => at,
            _ if cursor > at => cursor + new.len() - old.len(),
            _ => cursor,
        });
        self.rows.splice(old, new);
    }

    async fn rows_under(&mut self, parent: Option<Row>) -> Vec<Row> {
        const ROWS_AT_ONCE: usize = 1 << 11;
        let (top, mut rows) = (parent.map_or(0, |row| row.depth + 1), Vec::new());
        let mut levels =
            vec![self.tree.children(parent.map(|it| it.node), &mut self.decoder).into_iter()];
        while let Some(siblings) = levels.last_mut() {
            let Some(node) = siblings.next() else {
                levels.pop();
                continue;
            };
            let is_open = self.tree.has_children(node)
                && (self.folds.is_open.get(&self.tree.key(node)).copied())
                    .unwrap_or_else(|| self.tree.starts_open(node, &mut self.decoder));
            rows.push(Row { node, depth: top + levels.len() as u32 - 1, is_open });
            if is_open {
                levels.push(self.tree.children(Some(node), &mut self.decoder).into_iter());
            }
            if rows.len() % ROWS_AT_ONCE == 0 {
                pause().await;
            }
        }
        rows
    }

    /// The rows of the visible descendants of row `at`.
    fn under(&self, at: usize) -> Range<usize> {
        let deeper = self.rows[at + 1..].iter().take_while(|row| row.depth > self.rows[at].depth);
        at + 1..at + 1 + deeper.count()
    }

    fn parent(&self, at: usize) -> Option<usize> {
        self.rows[..at].iter().rposition(|row| row.depth < self.rows[at].depth)
    }
}
