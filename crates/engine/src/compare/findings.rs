//! What the page asks of a comparison.
//!
//! Only [`Engine::beside`] leads to the one implementation, so a program that never opens two runs
//! links none of this module's parent.

use std::pin::Pin;
use std::sync::Arc;

use flamewalk_core::{Portion, Spot};
use flamewalk_formats::{Describer, Format};
use flamewalk_protocol::{Change, Compared, Contrast, Measure, Tint};

use super::Comparison;
use super::lists::Listing;
use crate::Engine;
use crate::lists::List;
use crate::search::Searched;

const MARKDOWN_ROWS: usize = 20;

pub(crate) type Compare = for<'a> fn(
    &'a Portion,
    &'a [&'static Format],
) -> Pin<Box<dyn Future<Output = Arc<dyn Findings>> + 'a>>;

pub(super) const COMPARE: Compare = |portion, formats| {
    Box::pin(async { Arc::new(Comparison::of(portion, formats, false).await) as Arc<dyn Findings> })
};

pub(crate) trait Findings {
    fn brief(&self) -> Compared;
    fn tint(&self, spot: Spot) -> (Tint, Option<i64>);
    fn contrast(&self, spot: Spot, describer: &mut Describer) -> Contrast;
    fn markdown(&self, engine: &Engine) -> String;
    fn changes(
        self: Arc<Self>,
        only: Option<Change>,
        search: Option<&Searched>,
        describer: &mut Describer,
    ) -> List;
    fn names(self: Arc<Self>, order: Measure, search: Option<&Searched>) -> List;
}

impl Findings for Comparison {
    fn brief(&self) -> Compared {
        Comparison::brief(self)
    }

    fn tint(&self, spot: Spot) -> (Tint, Option<i64>) {
        Comparison::tint(self, spot)
    }

    fn contrast(&self, spot: Spot, describer: &mut Describer) -> Contrast {
        Comparison::contrast(self, spot, describer)
    }

    fn markdown(&self, engine: &Engine) -> String {
        engine.report(self).to_markdown(MARKDOWN_ROWS)
    }

    fn changes(
        self: Arc<Self>,
        only: Option<Change>,
        search: Option<&Searched>,
        describer: &mut Describer,
    ) -> List {
        List::new(Listing::changes(self, only, search, describer))
    }

    fn names(self: Arc<Self>, order: Measure, search: Option<&Searched>) -> List {
        List::new(Listing::names(self, order, search))
    }
}
