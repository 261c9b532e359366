//! The figures of a node of a query plan, whichever database printed it.

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PlanFigures {
    /// Rows are counted for one loop.
    pub rows: Option<f64>,
    pub estimated_rows: Option<f64>,
    pub removed_rows: Option<f64>,
    pub loops: Option<f64>,
    /// The node removes the rows of its input that it does not return.
    pub is_filter: bool,
    /// The node may have been stopped before its last row, so too few rows prove no misestimate.
    pub may_stop_early: bool,
    /// The next three include the node's inputs. The time is in nanoseconds.
    pub cost: Option<f64>,
    pub buffers: Option<f64>,
    pub io_time: Option<f64>,
    /// The faults that the node shows by itself, such as `spilled 12 MB to disk`.
    pub findings: Vec<String>,
}
