//! Files in, answers out: the readers and the engine together, as the page and command line use them.

mod answers;
mod compare;
mod containers;
mod damage;
mod detection;
mod export;
mod figures;
mod jay;
mod lists;
mod megengine;
mod perfetto;
mod plan_decisions;
mod plan_text;
mod plans;
mod postgres;
mod profiles;
mod queries;
mod remarks;
mod several;
mod slices;
mod support;
mod trace_event;
mod vortex;
