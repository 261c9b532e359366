//! The viewer in a notebook. Its messages go over the notebook's own channel, on which the kernel
//! only ever answers: the page sends its requests, and asks again for as long as jobs are running.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use flamewalk_engine::tables::{select_id, selected_id};
use flamewalk_engine::{Database, Session};
use flamewalk_protocol::{
    EngineRequest, Input, Link, Open, Place, Reply, SERVED_FILES, Side, SocketReply, Source, decode,
};

use super::trace::Trace;
use crate::commands::export::html;
use crate::files::spool::lock;
use crate::viewer::session::{ATTACHMENT_PART_BYTES, CRASHED, OUT_OF_ORDER, message};

/// How long jobs run before the kernel is free for the next request, or the next cell.
const TIME_SLICE: Duration = Duration::from_millis(40);

/// The viewer as one HTML document, with no trace inside.
pub fn notebook_page() -> Result<Vec<u8>> {
    let mut page = Vec::new();
    html::write_for_notebook(&mut page)?;
    Ok(page)
}

/// One trace, or a later and an earlier run. The state of the view is a link to them.
pub struct NotebookView {
    /// The address of a run holds its index in this list.
    runs: Vec<Arc<Trace>>,
}

impl NotebookView {
    pub fn new(after: Arc<Trace>, before: Option<Arc<Trace>>) -> NotebookView {
        NotebookView { runs: [after].into_iter().chain(before).collect() }
    }

    /// A link to these runs, with the view of `text`: any link, or some of a link's keys.
    pub fn link(&self, text: &str) -> Result<String> {
        let mut link = Link::parse(text.split_once('#').map_or(text, |it| it.1))?;
        let source = |(at, (run, side)): (usize, (&Arc<Trace>, Side))| Source {
            side,
            ..Source::new(Place::Url, format!("{SERVED_FILES}{at}"), Some(&run.title))
        };
        let own = Vec::from_iter(
            self.runs.iter().zip([Side::After, Side::Before]).enumerate().map(source),
        );
        // The page may have swapped the sides.
        let is_own =
            |it: &Source| own.iter().any(|own| (&own.value, &own.name) == (&it.value, &it.name));
        if link.sources.len() != own.len() || !link.sources.iter().all(is_own) {
            link.sources = own;
        }
        link.reading.format = None;
        Ok(link.to_string())
    }

    pub fn range(link: &str) -> Result<Option<(i64, i64)>> {
        Ok(Link::parse(link)?.view.range)
    }

    pub fn with_range(link: &str, range: Option<(i64, i64)>) -> Result<String> {
        ensure!(range.is_none_or(|it| it.0 <= it.1), "the range starts after it ends");
        let mut link = Link::parse(link)?;
        let view = &mut link.view;
        view.range = range;
        view.window
            .take_if(|[start, end]| range.is_some_and(|it| it.0 < start.ticks || it.1 > end.ticks));
        Ok(link.to_string())
    }

    /// The id of the selected frame or instant, if it is of the first run.
    pub fn selection(&self, link: &str) -> Result<Option<i64>> {
        let mut link = Link::parse(link)?;
        let Some(prefix) = self.track_prefix(&link) else { return Ok(None) };
        let track = link.view.chosen.track.take();
        link.view.chosen.track = track.and_then(|it| it.strip_prefix(&prefix).map(str::to_owned));
        Ok(selected_id(&self.runs[0].database, &link.view))
    }

    pub fn with_selection(&self, link: &str, id: Option<i64>) -> Result<String> {
        let (mut link, run) = (Link::parse(link)?, &self.runs[0]);
        link.view.chosen = Default::default();
        if let Some(id) = id {
            let prefix = self
                .track_prefix(&link)
                .context("the viewer shows parts of the trace, or other weights")?;
            select_id(&run.database, &mut link.view, id).with_context(|| {
                format!("{} has no frame or instant with the id {id}", run.title)
            })?;
            link.view.chosen.track.iter_mut().for_each(|track| track.insert_str(0, &prefix));
            link.view.side = self.side_of_first(&link).filter(|&it| it == Side::Before);
        }
        Ok(link.to_string())
    }

    fn side_of_first(&self, link: &Link) -> Option<Side> {
        Some(link.sources.iter().find(|it| self.index(&it.value) == Some(0))?.side)
    }

    /// What the page puts before the ids of the first run's tracks. It is `None` if the page has
    /// other frames than that run's tables.
    fn track_prefix(&self, link: &Link) -> Option<String> {
        let own_type = || self.runs[0].database.info().summary.sample_types.into_iter().next();
        let is_reweighed =
            link.reading.sample_type.is_some() && link.reading.sample_type != own_type();
        let side =
            self.side_of_first(link).filter(|_| link.reading.parts.is_none() && !is_reweighed)?;
        Some(if self.runs.len() > 1 { format!("{}#", side.word()) } else { String::new() })
    }

    fn index(&self, address: &str) -> Option<usize> {
        address.strip_prefix(SERVED_FILES)?.parse().ok().filter(|&it| it < self.runs.len())
    }

    fn open(&self, Open { inputs, reading, alignment }: &Open) -> Result<Arc<Database>> {
        let run = |side| {
            let input: Option<&Input> = inputs.iter().find(|it| it.side == side);
            let run = &self.runs[self.index(input?.url.as_ref()?)?];
            Some(run.weighed_by(reading.sample_type.as_ref()).map(|mut database| {
                if let Some(alignment) = alignment.filter(|&it| database.would_move(it)) {
                    Arc::make_mut(&mut database).align(alignment);
                }
                (run.title.clone(), database)
            }))
        };
        let after = run(Side::After).context(OUT_OF_ORDER)??;
        let owned = |(name, run): (String, Arc<Database>)| {
            run.check_room_for_copy().map_err(|cause| anyhow!(cause))?;
            Ok::<_, anyhow::Error>((name, Arc::unwrap_or_clone(run)))
        };
        Ok(match (run(Side::Before).transpose()?, &reading.parts) {
            (Some(before), _) => Database::beside([owned(before)?, owned(after)?])?.into(),
            (None, Some(parts)) => owned(after)?.1.compare_parts(parts)?.into(),
            (None, None) => after.1,
        })
    }
}

type Messages = Vec<Vec<u8>>;
/// The messages for the page, and whether it should ask again.
type Answer = (Messages, bool);

/// One page's session. It lives on a thread of its own, which ends when this is dropped.
pub struct NotebookSession(Mutex<(Sender<Messages>, Receiver<Answer>)>);

impl NotebookSession {
    pub fn new(view: Arc<NotebookView>) -> NotebookSession {
        let ((to_session, batches), (answers, from_session)) = (channel(), channel());
        thread::spawn(move || {
            let mut page =
                Page { view, session: None, replies: vec![message(&SocketReply::Heartbeat)] };
            for requests in batches {
                let _ = answers.send(page.answer(requests));
            }
        });
        NotebookSession(Mutex::new((to_session, from_session)))
    }

    /// Handles the page's requests, and then runs its jobs for a moment.
    pub fn exchange(&self, requests: Vec<Vec<u8>>) -> Answer {
        let (to_session, from_session) = &*lock(&self.0);
        let answer = to_session.send(requests).ok().and_then(|()| from_session.recv().ok());
        answer.unwrap_or_else(|| (vec![message(&Reply::Failed(CRASHED.to_owned()).into())], false))
    }
}

struct Page {
    view: Arc<NotebookView>,
    session: Option<Session>,
    replies: Vec<Vec<u8>>,
}

impl Page {
    fn answer(&mut self, requests: Vec<Vec<u8>>) -> Answer {
        for request in requests {
            let reply =
                self.handle(&request).unwrap_or_else(|it| Some(Reply::Failed(format!("{it:#}"))));
            self.replies.extend(reply.map(|it| message(&it.into())));
        }
        let (started, mut is_busy) = (Instant::now(), false);
        if let Some(session) = &mut self.session {
            // A reply that is ready goes out at once.
            while session.is_busy() && self.replies.is_empty() && started.elapsed() < TIME_SLICE {
                self.replies.extend(session.poll().map(|it| message(&it.into())));
            }
            is_busy = session.is_busy();
        }
        (std::mem::take(&mut self.replies), is_busy)
    }

    fn handle(&mut self, request: &[u8]) -> Result<Option<Reply>> {
        Ok(match (decode(request).context(OUT_OF_ORDER)?, &mut self.session) {
            (EngineRequest::Open(open), session @ None) => {
                let session = session.insert(Session::new(self.view.open(&open)?));
                Some(session.opened_reply(Default::default()))
            }
            (EngineRequest::Session(request), Some(session)) => session.handle(request),
            (EngineRequest::Export(format, scope), Some(session)) => {
                let mut file = Attachment(Vec::new());
                let result = session.export(format, &scope, &mut file, flamewalk_parquet::writer);
                let parts = file.0.chunks(ATTACHMENT_PART_BYTES).filter(|_| result.is_ok());
                self.replies
                    .extend(parts.map(|it| message(&SocketReply::AttachmentPart(it.to_vec()))));
                Some(Reply::Exported(result))
            }
            _ => return Err(anyhow!(OUT_OF_ORDER)),
        })
    }
}

/// An export, which must fit in one message of the notebook.
struct Attachment(Vec<u8>);

impl Write for Attachment {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const MAX_MB: usize = 200;
        if self.0.len() + bytes.len() > MAX_MB * 1_000_000 {
            return Err(io::Error::other(format!(
                "the file is over the {MAX_MB} MB that a notebook can pass on. Select a range first, or run `flamewalk export`"
            )));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
