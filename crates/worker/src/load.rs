//! Runs a loader, waiting for the file and the helpers, and keeping the page informed.

use std::io::{Cursor, Read};

use flamewalk_engine::{Bookmark, Engine, Format, Loader, Pacer, ReadError, Step};
use flamewalk_protocol::{Progress, Reply};
use js_sys::Date;
use web_sys::Blob;

use crate::crew::Helpers;
use crate::inflow::Inflow;
use crate::{ENGINE, page};

/// Enough for a gzip header and a byte order mark, which the loader must get without waiting.
const FIRST_BYTES: u64 = 64 << 10;
const LISTEN_EVERY_MS: f64 = 30.0;
/// Each report makes the page paint, which takes processor time from the load.
const REPORT_EVERY_MS: f64 = 200.0;

/// Opens the address or, with none, the blob.
pub(crate) async fn load(
    url: Option<String>,
    blob: Blob,
    format: Option<String>,
) -> Result<(), String> {
    let format = format
        .map(|id| Format::by_id(&id).ok_or(format!("the link names an unknown format, {id:?}")))
        .transpose()?;
    let inflow = match url {
        Some(url) => Inflow::from_url(&url).await?,
        None => Inflow::from_blob(&blob),
    };
    let (started, mut first) = (Date::now(), Vec::new());
    while (&inflow).take(FIRST_BYTES - first.len() as u64).read_to_end(&mut first).is_err() {
        inflow.refill().await?;
    }

    let explain = |error: ReadError| error.to_string();
    let helpers = Helpers::default();
    let mut loader =
        Loader::new(Cursor::new(first).chain(&inflow), format, &helpers).map_err(explain)?;
    let (mut pacer, mut listened, mut reported) = (Pacer::new(inflow.total), started, started);
    loop {
        match loader.step().map_err(explain)? {
            Step::Advanced => {}
            Step::Starved => inflow.refill().await?,
            Step::Waiting => helpers.wait().await,
            Step::Ended => break,
        }
        let now = Date::now();
        if now - reported >= REPORT_EVERY_MS {
            reported = now;
            let pace = pacer.assess(
                (reported - started) / 1000.0,
                loader.bytes_read(),
                loader.footprint(),
            )?;
            page::post(&Reply::Progress(pace.progress));
            if pace.preview_is_due {
                let is_first = ENGINE.with_borrow(Option::is_none);
                replace_engine(|| Ok(Engine::preview(&loader)))?;
                if is_first {
                    page::stand_back().await;
                }
            }
        }
        if now - listened >= LISTEN_EVERY_MS {
            listened = now;
            page::let_speak().await;
        }
    }
    helpers.dismiss();
    let done = loader.bytes_read();
    page::post(&Reply::Progress(Progress { done, total: Some(done), seconds_left: None }));
    replace_engine(|| Engine::from_loader(loader).map(Some).map_err(explain))
}

/// The old engine goes first, so that the new one can have its memory.
fn replace_engine(build: impl FnOnce() -> Result<Option<Engine>, String>) -> Result<(), String> {
    let bookmark = ENGINE.take().map_or_else(Bookmark::default, Engine::into_bookmark);
    if let Some(mut engine) = build()? {
        page::post(&engine.announce(bookmark));
        ENGINE.set(Some(engine));
    }
    Ok(())
}
