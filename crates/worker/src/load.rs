//! The browser's [`Host`] for the engine's load loop, and the session of the loaded trace.

use std::cell::RefCell;
use std::mem::take;
use std::rc::Rc;

use flamewalk_engine::load::Host;
use flamewalk_engine::{Database, Memory, ParserPool, Session, SessionSnapshot};
use flamewalk_protocol::{FILE_CHANGED, Input, InputRead, MAX_COPY_BYTES, Open, Progress, Reply};
use web_sys::Blob;

use crate::blob_reader::BlobReader;
use crate::pool::{HelperPool, Helpers};
use crate::stream::StreamSource;
use crate::{fetching, page};

/// The most that one load copies, of all its files together.
const MAX_COPIED_BYTES: u64 = 5 * MAX_COPY_BYTES;

const UNREADABLE: &str = "the browser could not read it. It may have changed since it was chosen";
const ADDRESS_CHANGED: &str = "the file at that address has changed since it was opened. \
    To open it as it is now, use a link that has no `checksum`";
const NO_ROOM: &str = "the browser has no room for it. Download it, and drop it here";

thread_local! {
    /// The session of the open trace, or of a preview while the trace loads.
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

pub(crate) fn with_session<T>(work: impl FnOnce(&mut Session) -> T) -> Option<T> {
    SESSION.with_borrow_mut(|session| session.as_mut().map(work))
}

/// `blobs` has the `Blob` of each input that has no address.
pub(crate) async fn load(open: Open, blobs: Vec<Option<Blob>>) {
    let mut browser = Browser { inputs: open.inputs.clone(), blobs, ..Browser::default() };
    match flamewalk_engine::load::load(&mut browser, &open).await {
        Ok(database) => {
            browser.drop_preview();
            browser.start_session(database)
        }
        Err(error) => page::post(&Reply::Failed(error.explain(&open))),
    }
}

#[derive(Default)]
struct Browser {
    inputs: Vec<Input>,
    blobs: Vec<Option<Blob>>,
    helpers: Rc<Helpers>,
    snapshot: SessionSnapshot,
    has_shown_preview: bool,
    copied: u64,
}

impl Browser {
    fn start_session(&mut self, database: Database) {
        let mut session = Session::new(database);
        page::post(&session.opened_reply(take(&mut self.snapshot)));
        SESSION.set(Some(session));
    }

    /// Fails if the input's checksum is not the expected one, and otherwise reports it to the page.
    /// Returns the copy of the input, if one was kept.
    async fn check(&mut self, index: usize, stream: &StreamSource) -> Result<Option<Blob>, String> {
        let (checksum, copy) = stream.finish().await?;
        if self.inputs[index].checksum.is_some_and(|expected| expected != checksum) {
            return Err(
                if self.blobs[index].is_some() { FILE_CHANGED } else { ADDRESS_CHANGED }.to_owned()
            );
        }
        self.copied += if copy.is_some() { checksum.size } else { 0 };
        let read =
            InputRead { index, checksum, location: stream.location.clone(), members: Vec::new() };
        page::post_with(&Reply::InputRead(read), copy.clone());
        Ok(copy)
    }
}

impl Host for Browser {
    type Source = StreamSource;
    type Archive = BlobReader;

    const IS_INTERACTIVE: bool = true;

    fn memory(&self) -> Memory {
        Memory::Browser
    }

    async fn open(&mut self, index: usize) -> Result<StreamSource, String> {
        let input = &self.inputs[index];
        match &self.blobs[index] {
            Some(blob) if input.checksum.is_some() => {
                Ok(StreamSource::from_blob(blob, FILE_CHANGED))
            }
            Some(blob) => Ok(StreamSource::from_blob(blob, UNREADABLE)),
            None => StreamSource::from_url(input.url.as_deref().unwrap_or_default()).await,
        }
    }

    fn inspect(
        &mut self,
        index: usize,
        stream: &StreamSource,
        head: &[u8],
        is_archive: bool,
    ) -> Result<(), String> {
        let is_download = self.blobs[index].is_none();
        stream.limit_copy(match self.inputs[index].needs_copy {
            // A zip is read from its end, so a download must be kept whatever its size.
            _ if is_download && is_archive => u64::MAX,
            true => MAX_COPY_BYTES.min(MAX_COPIED_BYTES.saturating_sub(self.copied)),
            false => 0,
        });
        if is_download { fetching::refuse_a_page(head) } else { Ok(()) }
    }

    /// If a file that was read before no longer parses, the cause to report is that it has changed.
    async fn close(
        &mut self,
        index: usize,
        stream: &StreamSource,
        is_parsed: bool,
    ) -> Result<(), String> {
        if is_parsed || self.inputs[index].checksum.is_some() {
            self.check(index, stream).await?;
        }
        Ok(())
    }

    fn skip(&mut self, index: usize) {
        page::post(&Reply::InputSkipped(index));
    }

    async fn open_archive(
        &mut self,
        index: usize,
        stream: StreamSource,
        _: Vec<u8>,
    ) -> Result<BlobReader, String> {
        let copy = self.check(index, &stream).await?;
        Ok(BlobReader::new(copy.or(self.blobs[index].clone()).ok_or(NO_ROOM)?))
    }

    fn new_pool(&mut self) -> impl ParserPool + use<> {
        self.helpers = Rc::default();
        HelperPool(self.helpers.clone())
    }

    async fn wait_for_pool(&self) {
        self.helpers.wait().await
    }

    fn total_size(&self) -> Option<u64> {
        self.blobs.iter().map(|blob| Some(blob.as_ref()?.size() as u64)).sum()
    }

    fn now(&self) -> f64 {
        js_sys::Date::now()
    }

    fn show_progress(&mut self, progress: Progress) {
        page::post(&Reply::Progress(progress));
    }

    async fn show_preview(&mut self, preview: Database) {
        self.start_session(preview);
        if !std::mem::replace(&mut self.has_shown_preview, true) {
            page::pause_for_first_paint().await;
        }
    }

    fn drop_preview(&mut self) {
        if let Some(preview) = SESSION.take() {
            let owed;
            (self.snapshot, owed) = preview.into_snapshot();
            owed.iter().for_each(page::post);
        }
    }

    async fn yield_now(&mut self) {
        page::yield_now().await
    }
}
