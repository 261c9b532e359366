//! A finished trace: its tracks, their frames, and the labels and times that frames have.

pub(crate) mod ancestry;
pub(crate) mod detail;
pub(crate) mod forest;
pub(crate) mod frame_key;
pub(crate) mod frame_test;
pub(crate) mod label;
pub(crate) mod lookup;
pub(crate) mod resolution;
pub(crate) mod series;
pub(crate) mod time;
pub(crate) mod trace;
pub(crate) mod walk;
pub(crate) mod warning;
