//! One page's session with the native engine. It runs on a thread of its own, because a query may
//! take seconds.

use std::future::ready;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::Arc;
use std::time::Duration;

use flamewalk_engine::{Database, Session};
use flamewalk_protocol::{EngineRequest, ExportFormat, Open, Reply, Scope, SocketReply, encode};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use tokio::runtime::Handle;
use tokio::sync::mpsc::{Receiver, Sender, WeakSender};
use tokio::task::spawn_blocking;

use super::loads::{LoadState, Loads, SharedLoad};
use super::versions::Target;

/// How often the files are checked for a change.
const CHECK_EVERY: Duration = Duration::from_secs(1);
pub(crate) const ATTACHMENT_PART_BYTES: usize = 256 << 10;

const OTHER_VERSION: &str = "the file at that address is not the one that the link was made for. \
    To open it as it is now, use a link that has no `checksum`";
pub(crate) const OUT_OF_ORDER: &str =
    "the page sent a message that this engine does not understand. Reload it";
pub(crate) const CRASHED: &str =
    "flamewalk itself failed, which is a bug worth reporting. Its terminal has the details";

/// The bytes of one message on the socket.
pub(crate) fn message(reply: &SocketReply) -> Vec<u8> {
    /// Inflating costs the page a millisecond, however short the message is.
    const LEAST_DEFLATED_BYTES: usize = 1000;
    let bytes = encode(reply);
    if bytes.len() < LEAST_DEFLATED_BYTES {
        return [&[0], &*bytes].concat();
    }
    let mut encoder = DeflateEncoder::new(vec![1], Compression::new(3));
    encoder.write_all(&bytes).and_then(|()| encoder.finish()).expect("memory can be written to")
}

/// Returns when the page has gone, or has been told of a failure. A request is `None` if it could
/// not be decoded.
pub(super) fn run(
    loads: &Loads,
    runtime: &Handle,
    requests: Receiver<Option<EngineRequest>>,
    replies: Sender<Vec<u8>>,
) {
    let mut page = Page { requests, replies, session: None };
    if let Err(cause) = page.serve(loads, runtime) {
        page.send(Reply::Failed(cause));
    }
}

struct Page {
    requests: Receiver<Option<EngineRequest>>,
    replies: Sender<Vec<u8>>,
    /// Of the trace, or of a preview while the trace loads.
    session: Option<Session>,
}

enum Event {
    Request(Option<EngineRequest>),
    Load(LoadState),
    LoadCrashed,
    TimeForJobs,
    PageHasGone,
}

impl Page {
    fn serve(&mut self, loads: &Loads, runtime: &Handle) -> Result<(), String> {
        let Some(Some(EngineRequest::Open(open))) = self.requests.blocking_recv() else {
            return Err(OUT_OF_ORDER.to_owned());
        };
        let load = loads.get(&open)?;
        let (mut state, mut is_loading) = (load.state.clone(), true);
        let mut event = Event::Load(state.borrow_and_update().clone());
        loop {
            match event {
                Event::Request(Some(EngineRequest::Session(request))) => {
                    let reply = self.session.as_mut().and_then(|it| it.handle(request));
                    reply.into_iter().for_each(|reply| self.send(reply));
                }
                Event::Request(Some(EngineRequest::Export(format, scope))) => {
                    self.export(format, &scope)
                }
                Event::Request(_) => return Err(OUT_OF_ORDER.to_owned()),
                Event::Load(LoadState { outcome: Some(outcome), .. }) => {
                    let database = outcome?;
                    self.report_inputs(&open, &load)?;
                    self.show(database);
                    runtime.spawn(watch_files(&load, self.replies.downgrade()));
                    is_loading = false;
                }
                Event::Load(LoadState { progress, preview, .. }) => {
                    self.send(Reply::Progress(progress));
                    let shown = self.session.as_ref().map(|it| Arc::as_ptr(it.source()));
                    preview
                        .filter(|it| Some(Arc::as_ptr(it)) != shown)
                        .into_iter()
                        .for_each(|it| self.show(it));
                }
                Event::LoadCrashed => return Err(CRASHED.to_owned()),
                Event::TimeForJobs => self
                    .session
                    .as_mut()
                    .and_then(Session::poll)
                    .into_iter()
                    .for_each(|it| self.send(it)),
                Event::PageHasGone => return Ok(()),
            }
            let is_busy = self.session.as_ref().is_some_and(Session::is_busy);
            event = runtime.block_on(async {
                tokio::select! {
                    biased;
                    request = self.requests.recv() => request.map_or(Event::PageHasGone, Event::Request),
                    changed = state.changed(), if is_loading => {
                        changed.map_or(Event::LoadCrashed, |()| Event::Load(state.borrow_and_update().clone()))
                    }
                    () = ready(()), if is_busy => Event::TimeForJobs,
                }
            });
        }
    }

    /// A page that has gone is noticed when its next request is awaited.
    fn send(&self, reply: Reply) {
        let _ = self.replies.blocking_send(message(&reply.into()));
    }

    fn export(&self, format: ExportFormat, scope: &Scope) {
        let mut attachment =
            BufWriter::with_capacity(ATTACHMENT_PART_BYTES, Attachment(&self.replies));
        let export =
            |it: &Session| it.export(format, scope, &mut attachment, flamewalk_parquet::writer);
        let reply = self.session.as_ref().map(export).map(Reply::Exported);
        drop(attachment);
        reply.into_iter().for_each(|reply| self.send(reply));
    }

    /// Replaces the session, and keeps the filters and selection that it had.
    fn show(&mut self, database: Arc<Database>) {
        let (snapshot, owed) = self.session.take().map(Session::into_snapshot).unwrap_or_default();
        owed.into_iter().for_each(|reply| self.send(reply));
        let opened = self.session.insert(Session::new(database)).opened_reply(snapshot);
        self.send(opened);
    }

    /// Fails if the page expects another checksum than an input has.
    fn report_inputs(&self, open: &Open, load: &SharedLoad) -> Result<(), String> {
        for (index, (input, (_, target))) in open.inputs.iter().zip(&load.key.inputs).enumerate() {
            let Some(read) = target.as_read(index) else { continue };
            if input.checksum.is_some_and(|expected| expected != read.checksum) {
                return Err(OTHER_VERSION.to_owned());
            }
            self.send(Reply::InputRead(read));
        }
        Ok(())
    }
}

/// Sends what is written to it. It blocks while the connection is behind.
struct Attachment<'a>(&'a Sender<Vec<u8>>);

impl Write for Attachment<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let part = &bytes[..bytes.len().min(ATTACHMENT_PART_BYTES)];
        let sent = self.0.blocking_send(message(&SocketReply::AttachmentPart(part.to_vec())));
        sent.map(|()| part.len()).map_err(|_| ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Tells the page each time that the files have changed, and then stayed as they are for a while.
fn watch_files(
    load: &SharedLoad,
    replies: WeakSender<Vec<u8>>,
) -> impl Future<Output = ()> + use<> {
    let all = || load.key.inputs.iter().map(|(_, target)| target);
    let is_watched =
        |it: &&Target| !it.named.is_pipe() && !all().any(|other| it.is_older_than(other));
    let mut watched: Vec<Target> = all().filter(is_watched).cloned().collect();
    watched.dedup_by(|a, b| Arc::ptr_eq(&a.named, &b.named));
    let watched = Arc::new(watched);
    async move {
        let (mut last, mut reported) = (Vec::new(), Vec::new());
        loop {
            tokio::time::sleep(CHECK_EVERY).await;
            let watched = watched.clone();
            let changes =
                spawn_blocking(move || Vec::from_iter(watched.iter().filter_map(Target::change)));
            let (Ok(changes), Some(replies)) = (changes.await, replies.upgrade()) else { return };
            if let Some((name, _)) =
                changes.first().filter(|_| changes == last && changes != reported)
            {
                let _ = replies.send(message(&SocketReply::FileChanged(name.clone()))).await;
                reported.clone_from(&changes);
            }
            last = changes;
        }
    }
}
