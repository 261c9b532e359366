//! What decides a frame's colour and pattern, worked out once for each label.

use flamewalk_core::{Flags, LabelAttrs, LabelId, Labels};
use flamewalk_protocol::BarStyle;

use crate::convert;

pub(crate) fn of(labels: &Labels) -> Vec<BarStyle> {
    labels.iter().map(|label| of_label(labels, label)).collect()
}

pub(crate) fn of_label(labels: &Labels, label: LabelId) -> BarStyle {
    style(labels.name(label), labels.attrs(label))
}

pub(crate) fn style(name: &str, attrs: LabelAttrs) -> BarStyle {
    let (kind, outcome) = (convert::kind(attrs.kind), attrs.outcome.map(convert::outcome));
    BarStyle::new(kind, outcome, hue(name), attrs.flags.contains(Flags::UNFINISHED))
        .with_work(!attrs.flags.contains(Flags::NOT_WORK))
}

/// FNV-1a, spelled out because a colour must stay the same from one release to the next.
/// Digits are left out, so that `Step#2` and `Step#3` look alike.
fn hue(name: &str) -> u8 {
    let bytes = module(name).bytes().filter(|byte| !byte.is_ascii_digit());
    let hash = bytes
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (hash >> 16 ^ hash >> 24) as u8
}

/// The file, class or namespace in a name, or else the name.
fn module(name: &str) -> &str {
    let location =
        name.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")?.1.rsplit_once(':'));
    if let Some((file, _line)) = location {
        return file;
    }
    let qualified = name.split(['(', '<']).next().filter(|head| !head.is_empty()).unwrap_or(name);
    qualified
        .rsplit_once("::")
        .or(qualified.rsplit_once('.'))
        .map_or(qualified, |(module, _)| module)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_of_real_names() {
        for (name, expected) in [
            ("optimizer::HashJoin::probe", "optimizer::HashJoin"),
            ("Vec<a::B>::push", "Vec"),
            ("Thread.run (/lib/threading.py:971)", "/lib/threading.py"),
            ("torch/nn/module.py(1782): _call_impl", "torch/nn/module"),
            ("<module>", "<module>"),
            ("RunTask", "RunTask"),
        ] {
            assert_eq!(module(name), expected);
        }
        assert_eq!(hue("ProfilerStep#2"), hue("ProfilerStep#13"));
        assert_ne!(hue("aten::mm"), hue("autograd::mm"));
    }
}
