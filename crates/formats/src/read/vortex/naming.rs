//! The name, kind and outcome of the frame that a line opens.

use std::borrow::Cow;

use flamewalk_core::{Flags, Kind, LabelAttrs};

use super::grammar::{Line, Verb, split_array};

pub(super) fn name<'a>(line: &Line<'a>) -> Cow<'a, str> {
    match line.get("rule").or(line.get("kernel")) {
        // All session rules and kernels share these two labels, so name them by their encodings.
        Some("reduce_parent_fn" | "execute_parent_fn") => {
            let encoding = |field| {
                let (encoding, _) = split_array(line.get(field).unwrap_or_default());
                encoding.strip_prefix("vortex.").unwrap_or(encoding)
            };
            format!("{} over {}", encoding("parent"), encoding("child")).into()
        }
        Some(label) => label.into(),
        None => keyword(line).into(),
    }
}

/// The words that a line starts with: `iter`, `builder start`, `reduce none`.
pub(super) fn keyword<'a>(line: &Line<'a>) -> &'a str {
    let has_two = matches!(
        line.verb,
        Verb::BuilderStart | Verb::BuilderAppend | Verb::BuilderFinish | Verb::Nothing
    );
    let end = line.text.match_indices(' ').nth(has_two.into());
    &line.text[..end.map_or(line.text.len(), |(at, _)| at)]
}

pub(super) fn attrs(line: &Line) -> LabelAttrs {
    let kind = match line.verb {
        Verb::Optimize
        | Verb::Loop
        | Verb::Optimized
        | Verb::OptimizeRecursive
        | Verb::ChildChanged => Kind::Optimize,
        Verb::Reduce | Verb::ReduceParent => Kind::Rule,
        Verb::Kernel => Kind::Kernel,
        Verb::AppendChild | Verb::BuilderStart | Verb::BuilderAppend | Verb::BuilderFinish => {
            Kind::Builder
        }
        _ => Kind::Execute,
    };

    let flags = if line.is_bookkeeping() {
        Flags::CAPTIONED | Flags::BOOKKEEPING
    } else if line.outcome() == Some(flamewalk_core::Outcome::Applied) {
        Flags::CAPTIONED | Flags::REWRITES
    } else {
        Flags::CAPTIONED
    };
    LabelAttrs { kind, outcome: line.outcome(), flags }
}
