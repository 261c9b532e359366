//! Converts between core's enums and the protocol's. They are separate so that core can change.

use flamewalk_core as core;
use flamewalk_formats as formats;
use flamewalk_protocol::{Alignment, FirstView, Grouping, Kind, Origin, Outcome, Unit};

pub(crate) fn unit(unit: core::Unit) -> Unit {
    match unit {
        core::Unit::Nanoseconds => Unit::Nanoseconds,
        core::Unit::Steps => Unit::Steps,
        core::Unit::Samples => Unit::Samples,
        core::Unit::Bytes => Unit::Bytes,
        core::Unit::Cost => Unit::Cost,
        core::Unit::Events => Unit::Events,
    }
}

pub(crate) fn kind(kind: core::Kind) -> Kind {
    match kind {
        core::Kind::Optimize => Kind::Optimize,
        core::Kind::Rule => Kind::Rule,
        core::Kind::Execute => Kind::Execute,
        core::Kind::Kernel => Kind::Kernel,
        core::Kind::Builder => Kind::Builder,
        core::Kind::Other => Kind::Other,
    }
}

pub(crate) fn outcome(outcome: core::Outcome) -> Outcome {
    match outcome {
        core::Outcome::Applied => Outcome::Applied,
        core::Outcome::Declined => Outcome::Declined,
        core::Outcome::NoMatch => Outcome::NoMatch,
        core::Outcome::Analysis => Outcome::Analysis,
    }
}

pub(crate) fn origin(origin: core::Origin) -> Origin {
    match origin {
        core::Origin::Sync => Origin::Sync,
        core::Origin::Async => Origin::Async,
        core::Origin::Sampled => Origin::Sampled,
        core::Origin::Annotation => Origin::Annotation,
    }
}

pub(crate) fn core_origin(origin: Origin) -> core::Origin {
    match origin {
        Origin::Sync => core::Origin::Sync,
        Origin::Async => core::Origin::Async,
        Origin::Sampled => core::Origin::Sampled,
        Origin::Annotation => core::Origin::Annotation,
    }
}

pub(crate) fn alignment(alignment: core::Alignment) -> Alignment {
    match alignment {
        core::Alignment::Clock => Alignment::Clock,
        core::Alignment::Start => Alignment::Start,
    }
}

pub(crate) fn core_alignment(alignment: Alignment) -> core::Alignment {
    match alignment {
        Alignment::Clock => core::Alignment::Clock,
        Alignment::Start => core::Alignment::Start,
    }
}

pub(crate) fn first_view(view: formats::FirstView) -> FirstView {
    match view {
        formats::FirstView::Timeline => FirstView::Timeline,
        formats::FirstView::Merged => FirstView::Merged,
        formats::FirstView::Outline => FirstView::Outline,
        formats::FirstView::DecisionsByRule => FirstView::Decisions(Grouping::Rule),
        formats::FirstView::DecisionsByPass => FirstView::Decisions(Grouping::Pass),
    }
}
