//! Detects the format of one file, and drives its reader on several cores.

pub(crate) mod crew;
pub(crate) mod feeder;
pub(crate) mod foreign;
pub(crate) mod loader;
pub(crate) mod repertoire;
