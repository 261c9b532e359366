//! DuckDB's tree of operators, and what its scans have had pushed down into them.

use flamewalk_core::{Flags, Kind};

use super::SECOND;
use crate::api::metadata::FrameMetadata;
use crate::api::plan::PlanFigures;
use crate::common::json::Json;
use crate::read::plans::scan::source_of_path;
use crate::read::plans::{DecisionKind, Scan, Step, StoredArgs, merged, number, rows, scaled};

/// What an operator's parent does with its rows.
#[derive(Clone, Copy)]
struct Consumer<'a> {
    reads_to_end: bool,
    /// The condition of a `FILTER` directly above it.
    filter: Option<&'a str>,
}

#[derive(Clone, Copy)]
struct Operator<'a>(&'a Json<'a>);

pub(super) fn read(root: &Json) -> Step {
    Operator(root).step(Consumer { reads_to_end: true, filter: None })
}

pub(super) fn figures(node: &FrameMetadata) -> Option<PlanFigures> {
    let name = ["name", "operator_name", "type", "operator_type"]
        .into_iter()
        .find_map(|it| node.text(it))?;
    let figure = |key| number(&node.args, key);
    let rows = figure("intermediate_rows").or(figure("operator_cardinality"));
    // The `operator_rows_scanned` of version 1 is counted once for each thread.
    let scanned = figure("rows_scanned").filter(|_| node.args.contains_key("Filters"));
    Some(PlanFigures {
        rows,
        // An operator with no estimate of its own has 0.
        estimated_rows: figure("Estimated Cardinality").filter(|&it| it > 0.0),
        removed_rows: scanned.zip(rows).map(|(scanned, rows)| (scanned - rows).max(0.0)),
        is_filter: name.trim() == "FILTER",
        may_stop_early: node.may_stop_early || node.args.contains_key("Dynamic Filters"),
        ..PlanFigures::default()
    })
}

impl<'a> Operator<'a> {
    fn step(self, consumer: Consumer) -> Step {
        let (name, extra) = (self.name(), &self.0["extra_info"]);
        let filter = extra["Expression"].as_str().filter(|_| name == "FILTER");
        let children = self.children().enumerate().map(|(at, child)| {
            let reads_to_end = self.reads_child_to_end(at, consumer.reads_to_end);
            child.step(Consumer { reads_to_end, filter })
        });
        let own = self.first(&["timing", "operator_timing"]).map_or(0, |it| scaled(it, SECOND));
        let mut step = Step::new(name, Kind::Execute, own, children.collect());
        step.width = own.saturating_add(step.children_width());
        if matches!(name, "RESULT_COLLECTOR" | "EXPLAIN_ANALYZE") {
            step.flags = Flags::WRAPPER;
        }

        let condition = ["Filters", "Expression", "Conditions"]
            .into_iter()
            .find_map(|key| Some((key, self.text(key)?)));
        let scan = self.scan(consumer);
        let subject = scan.as_ref().and_then(|scan| scan.source.clone()).or(self.table());
        let args = merged(extra, self.0, &["children", "extra_info"]);
        step.raw_args = StoredArgs {
            input: subject
                .into_iter()
                .chain(condition.clone().map(|it| it.1))
                .reduce(|table, filters| format!("{table} where {filters}")),
            output: rows(self.row_count(), extra.get("Estimated Cardinality")),
            state: condition.into_iter().map(|(key, text)| (key.to_owned(), text.into())).collect(),
            args,
            may_stop_early: !consumer.reads_to_end,
            ..StoredArgs::default()
        };
        step.choice = match scan {
            Some(scan) => {
                step.children.extend(self.optimizations(&scan));
                // This tells apart two scans of one table that have no pushed-down filter.
                let above = consumer.filter.filter(|_| !scan.is_optimized);
                step.raw_args.state.extend(above.map(|it| ("Filter above".to_owned(), it.into())));
                Some(DecisionKind::Scan(scan))
            }
            None if name == "FILTER" => Some(DecisionKind::Filter),
            None => self.is_join().then_some(DecisionKind::Join),
        };
        step
    }

    fn scan(self, consumer: Consumer) -> Option<Scan> {
        let relation = self.table().or_else(|| self.function())?;
        let files = self.entries("Filename(s)").next().and_then(|list| list.split(", ").next());
        let pushed = self.pushed_filters().next();
        let skips_rows = ["Filters", "File Filters", "Dynamic Filters", "Sample Method"]
            .iter()
            .any(|&key| self.0["extra_info"].get(key).is_some_and(|it| *it != ""));
        Some(Scan {
            relation,
            source: files.map(source_of_path),
            condition: pushed.or(consumer.filter).map(str::to_owned),
            is_optimized: pushed.is_some() || self.uses_index(),
            // The operators of a query that failed have no rows.
            reads_every_row: consumer.reads_to_end
                && !(skips_rows || self.uses_index())
                && self.row_count().is_none_or(|rows| rows.as_f64() != Some(0.0)),
        })
    }

    fn optimizations(self, scan: &Scan) -> Vec<Step> {
        let mut steps = Vec::new();
        steps.extend(self.uses_index().then(|| scan.optimization("Index", None)));
        let file_filters = self.text("File Filters");
        steps.extend(file_filters.map(|it| scan.optimization("File filter", Some(&it))));
        let further = self.pushed_filters().skip(1);
        steps.extend(further.map(|it| scan.optimization("Additional filter", Some(it))));
        let of_top_n = self.entries("Filters").filter(|it| it.contains("Dynamic Filter"));
        let dynamic = of_top_n.chain(self.entries("Dynamic Filters"));
        steps.extend(dynamic.map(|it| scan.dynamic_filter(it)));
        steps
    }

    /// The pushed-down filters, one per column. A top-N sort's dynamic filter is listed among them,
    /// and is skipped here.
    fn pushed_filters(self) -> impl Iterator<Item = &'a str> {
        let is_dynamic =
            |it: &str| it.trim_start_matches("optional: ").starts_with("Dynamic Filter");
        self.entries("Filters").filter(move |it| !is_dynamic(it))
    }

    fn uses_index(self) -> bool {
        self.name() == "INDEX_SCAN" || self.0["extra_info"]["Type"] == "Index Scan"
    }

    /// Whether this operator reads all of the child's rows. `is_read_to_end` is whether this
    /// operator's parent reads all of its rows.
    fn reads_child_to_end(self, child: usize, is_read_to_end: bool) -> bool {
        match self.name() {
            "ORDER_BY" | "TOP_N" | "WINDOW" | "UNGROUPED_AGGREGATE" => true,
            name if name.ends_with("GROUP_BY") => true,
            name if name.contains("LIMIT") => false,
            // The first child is the probe side, which is skipped if the build side is empty.
            _ if self.is_join() && child == 0 => {
                let built = self.children().nth(1).and_then(Operator::row_count);
                // Version 1.1, which has no names, does not print its dynamic filters.
                let shows_filters = self.first(&["name", "operator_name"]).is_some();
                is_read_to_end
                    && shows_filters
                    && built.is_some_and(|rows| rows.as_f64() != Some(0.0))
            }
            _ => is_read_to_end,
        }
    }

    fn table(self) -> Option<String> {
        let qualified = self.text("Table").or_else(|| self.text("Text"))?;
        let is_scan = self.name().contains("SCAN") || self.is_table_scan();
        qualified.rsplit('.').next().filter(|_| is_scan).map(str::to_owned)
    }

    /// The table function of a scan. The aliases of one function get the same name.
    fn function(self) -> Option<String> {
        let own_name = || self.is_table_scan().then(|| self.name().to_owned());
        let name = self.text("Function").or_else(own_name)?.to_lowercase();
        Some(name.replace("parquet_scan", "read_parquet").trim_end_matches("_auto").to_owned())
    }

    fn is_table_scan(self) -> bool {
        self.first(&["type", "operator_type"]).is_some_and(|it| *it == "TABLE_SCAN")
    }

    fn is_join(self) -> bool {
        self.name().ends_with("_JOIN") || self.name() == "CROSS_PRODUCT"
    }

    fn name(self) -> &'a str {
        let name = self.first(&["name", "operator_name", "type", "operator_type"]);
        name.and_then(Json::as_str).unwrap_or_default().trim()
    }

    fn row_count(self) -> Option<&'a Json<'a>> {
        self.first(&["intermediate_rows", "operator_cardinality"])
    }

    fn children(self) -> impl Iterator<Item = Operator<'a>> {
        self.0["children"].items().iter().map(Operator)
    }

    /// The value of the first of `keys` that is present. Versions use different keys for one thing.
    fn first(self, keys: &[&str]) -> Option<&'a Json<'a>> {
        keys.iter().find_map(|&key| self.0.get(key))
    }

    /// A value in `extra_info` is one string or a list of them.
    fn entries(self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let value = &self.0["extra_info"][key];
        let items = value.as_array().unwrap_or(std::slice::from_ref(value));
        items.iter().filter_map(Json::as_str).filter(|it| !it.is_empty())
    }

    fn text(self, key: &str) -> Option<String> {
        Some(Vec::from_iter(self.entries(key)).join(", ")).filter(|it| !it.is_empty())
    }
}
