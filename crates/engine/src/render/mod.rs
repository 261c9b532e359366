//! Turns frames and graphs into scenes, which hold no more bars than a screen has pixels.

mod builder;
mod derived;
mod graphs;
mod merged;
mod timeline;

pub(crate) use self::graphs::graph;
pub(crate) use self::merged::Merged;
pub(crate) use self::timeline::timeline_scene;
