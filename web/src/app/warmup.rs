//! Warms up the wasm code by opening a synthetic trace off screen while the page waits for a file.
//!
//! A browser compiles wasm one function at a time, and optimizes a function only after it has run
//! for a while. Without a warm-up, that is a third of a million-event load, and most of its longest
//! stall.

use std::time::Duration;

use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Blob;

use super::state::{Activity, AppState};
use super::workspace::Workspace;
use crate::browser::export::text_blob;
use crate::files::sources::Sources;
use crate::viewer::drawing::Screen;

/// Starts the warm-up, which stops early if the real app gets something to do.
pub(crate) fn warm_up(real: AppState, screen: Screen) {
    let is_over = RwSignal::new(false);
    Effect::new(move |_| {
        if is_over.get() || real.activity() != Activity::Idle {
            return is_over.maybe_update(|is_over| !std::mem::replace(is_over, true));
        }
        let (Ok(stage), Some(trace)) = (document().create_element("div"), made_up_trace()) else {
            return;
        };
        let mounted = leptos::mount::mount_to(stage.unchecked_into(), move || {
            let app = AppState::new();
            app.open(Sources::of_blob("warmup", trace));
            Effect::new(move |_| {
                let is_done = app.loading.read().is_none();
                is_done.then(|| set_timeout(move || is_over.set(true), Duration::ZERO))
            });
            move || {
                app.shown
                    .get()
                    .map(|trace| view! { <Workspace app screen pick=Callback::new(drop) trace /> })
            }
        });
        // Dropped, with its workers, when this effect runs again.
        StoredValue::new_local(mounted);
    });
}

/// A synthetic trace, large enough that helper workers are used.
fn made_up_trace() -> Option<Blob> {
    const CALLS: u32 = 400;
    const COPIES: usize = 70;
    let call = |call: u32| {
        let (name, time) =
            (format!(r#""name":"module::Type::method_{call}","cat":"c","pid":1"#), call * 10);
        format!(
            r#"{{{name},"tid":1,"ph":"X","ts":{time}.125,"dur":7.5,"args":{{"rows":{call},"of":[1]}}}},
               {{{name},"tid":2,"ph":"B","ts":{time}.250}},{{{name},"tid":2,"ph":"E","ts":{time}.750}},"#
        )
    };
    let calls = text_blob(&(0..CALLS).map(call).collect::<String>())?;
    let parts = Array::of1(&"[".into());
    (0..COPIES).for_each(|_| _ = parts.push(&calls));
    Blob::new_with_blob_sequence(&parts).ok()
}
