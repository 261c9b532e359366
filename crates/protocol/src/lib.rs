//! What the page and the worker say to each other, and what a link holds: plain serde types.
//!
//! Times here are offsets from the start of the trace, in its [`Unit`].

mod bulk;
pub mod bundle;
mod checksum;
mod compare;
mod decisions;
mod export;
mod frame;
mod inert;
mod layout;
mod link;
mod list;
mod message;
mod quantity;
mod scene;
mod scope;
mod shares;
mod study;
mod summary;
mod tab;

pub use checksum::{Checksum, ChecksumBuilder, FILE_CHANGED, InputRead, MAX_COPY_BYTES};
pub use compare::{
    Change, ChangeLine, Compared, Contrast, Counterpart, Figures, Measure, Movement, NameChange,
    RunTimes, Side, Tint, percent_change,
};
pub use decisions::{DecisionGroup, DecisionQuery, GroupOrder, Grouping};
pub use export::{ExportFormat, ExportNames};
pub use flamewalk_compression::Compression;
pub use frame::{
    Ancestor, Arg, ArgValue, Details, FlowEnd, Function, Glance, Kind, Origin, Outcome, Spot,
    shown_name,
};
pub use inert::Inert;
pub use layout::{Activity, CounterRange, Layout, Role, Track};
pub use link::{Chosen, Edge, Link, LinkError, Place, Source, Tracks, View, is_loopback};
pub use list::{FrameLine, ListAction, ListId, ListKind, ListPage, ListRow, RowContent};
pub use message::{
    Direction, FirstView, Goal, Input, Open, Opened, Progress, Query, Reading, Reply, Request,
    Reshaped, WAY_OUT, WorkerRequest, decode, encode,
};
pub use quantity::{Amount, AmountError, Unit, counted, grouped};
pub use scene::{Bar, ChartId, Level, Look, Rows, Scene, SceneRequest, Strip};
pub use scope::{Alignment, Filters, Reshaping, Scope, Search, TrackFilter};
pub use shares::{NO_SUCH_SHARE, SHARES, explain_refusal};
pub use study::{
    Answer, Bin, Calls, Column, Digest, Found, GraphKind, GraphSize, LongFrame, Question, Sort,
    Study, Table, TableRow, Total,
};
pub use summary::{Decisions, FrameCounts, Summary, Warning};
pub use tab::Tab;
