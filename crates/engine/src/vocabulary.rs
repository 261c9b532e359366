//! Core's words in the protocol's. They are separate types so that core is free to change.

use flamewalk_core as core;
use flamewalk_protocol::{Kind, Outcome, Unit};

pub(crate) fn unit(unit: core::Unit) -> Unit {
    match unit {
        core::Unit::Nanoseconds => Unit::Nanoseconds,
        core::Unit::Steps => Unit::Steps,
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
