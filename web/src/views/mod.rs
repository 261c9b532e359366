//! The view behind each tab. Each has one folder, with its state, controls, keys and link keys.

mod compare;
mod decisions;
mod functions;
mod gpu;
mod merged;
mod outline;
mod runs;
mod timeline;

use std::rc::Rc;

use flamewalk_protocol::Tab;

use crate::viewer::Viewer;
use crate::viewer::tab_view::TabView;

pub(crate) fn new_view(tab: Tab, viewer: Viewer) -> Rc<dyn TabView> {
    match tab {
        Tab::Timeline => Rc::new(timeline::Timeline::new(viewer)),
        Tab::Merged => Rc::new(merged::Merged::new(viewer)),
        Tab::Functions => Rc::new(functions::Functions::new(viewer)),
        Tab::Outline => Rc::new(outline::Outline::new(viewer)),
        Tab::Decisions => Rc::new(decisions::Decisions::new(viewer)),
        Tab::Compare => Rc::new(compare::Compare::new(viewer)),
        Tab::Runs => Rc::new(runs::Runs::new(viewer)),
        Tab::Gpu => Rc::new(gpu::Gpu::new(viewer)),
    }
}
