//! A node makes rows only while its parent asks for them, so a scan may stop long before the end of
//! its table. The plan does not say whether it did, but the nodes above it say whether it could.

use crate::common::json::Json;
use crate::read::plans::explain;

/// Whether `parent` is sure to ask `child` for all its rows. `is_read_to_end` is whether all of
/// `parent`'s own rows are read.
pub(super) fn reads_child_to_end(parent: &Json, child: &Json, is_read_to_end: bool) -> bool {
    let text = |key: &str| parent[key].as_str().unwrap_or_default();
    let relationship = child["Parent Relationship"].as_str().unwrap_or_default();
    let (is_inner, join) = (relationship == "Inner", text("Join Type"));
    // An outer or anti join returns the rows of one side even if they have no match.
    let keeps_this_side = match is_inner {
        true => matches!(join, "Right" | "Right Anti" | "Full"),
        false => matches!(join, "Left" | "Anti" | "Full"),
    };
    match text("Node Type") {
        // `EXISTS` and `ANY` stop at the first match, and a CTE goes only as far as its scans do.
        _ if matches!(relationship, "InitPlan" | "SubPlan") => false,
        "Limit" => false,
        "Sort" | "Hash" | "ModifyTable" => true,
        "Aggregate" | "SetOp" if matches!(text("Strategy"), "Plain" | "Hashed") => true,
        _ if !is_read_to_end => false,
        "WindowAgg" => parent["Run Condition"].is_null(),
        // The inner side of a sorted `INTERSECT` or `EXCEPT` is dropped when the outer side ends.
        "SetOp" => !is_inner,
        "Nested Loop" if is_inner => {
            // A text plan may not say whether the inner side is unique.
            !matches!(join, "Semi" | "Anti") && matches!(parent["Inner Unique"], Json::Bool(false))
        }
        "Merge Join" => keeps_this_side,
        "Hash Join" => keeps_this_side || !has_empty_hash_table(parent),
        _ => true,
    }
}

fn has_empty_hash_table(join: &Json) -> bool {
    let mut hashes = explain::children(join).filter(|it| it["Node Type"] == "Hash");
    hashes.next().is_some_and(|hash| hash["Actual Rows"].as_f64() == Some(0.0))
}
