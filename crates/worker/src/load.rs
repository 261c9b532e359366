//! Runs a loader for each file, waiting for its bytes and the helpers, and keeping the page informed.

use std::io::{Cursor, Read};
use std::mem::take;

use flamewalk_engine::{
    Archive, Bookmark, Engine, Files, Format, Loader, Pacer, ReadError, Step, Wishes,
};
use flamewalk_protocol::{
    Alignment, Compression, FILE_CHANGED, Input, InputRead, MAX_COPY_BYTES, Open, Progress, Reply,
    Side,
};
use js_sys::Date;
use web_sys::Blob;

use crate::crew::Helpers;
use crate::inflow::Inflow;
use crate::seekable::Seekable;
use crate::{ENGINE, page};

const LISTEN_EVERY_MS: f64 = 30.0;

/// Each report makes the page paint, which takes processor time from the load.
const REPORT_EVERY_MS: f64 = 200.0;

/// The most that one load copies, of all its files together.
const MAX_COPIED_BYTES: u64 = 5 * MAX_COPY_BYTES;

const UNREADABLE: &str =
    "the browser could not read it. It may be a folder, or have changed since it was chosen";
const ADDRESS_CHANGED: &str = "the file at that address has changed since it was opened. \
    To open it as it is now, use a link that has no `checksum`";

/// `blobs` are those of the inputs, for each that has no address.
pub(crate) async fn load(
    Open { inputs, reading, alignment }: Open,
    blobs: Vec<Option<Blob>>,
) -> Result<(), Failure> {
    let is_of_two_runs = inputs.iter().any(|input| input.side == Side::Before);
    let find = |id: String| {
        Format::find(&id).ok_or(Failure::OfAll(format!("the link names an unknown format, {id:?}")))
    };
    let wishes = Wishes {
        format: reading.format.map(find).transpose()?,
        sample_type: reading.sample_type,
        room: None,
    };
    let total = blobs.iter().map(|blob| Some(blob.as_ref()?.size() as u64)).sum();
    let now = Date::now();
    let mut load = Load {
        wishes,
        is_alone: inputs.len() == 1,
        files: Files::default(),
        bookmark: Bookmark::default(),
        pacer: Pacer::new(total),
        bytes: 0,
        footprint: 0,
        copied: 0,
        started: now,
        reported: now,
        listened: now,
    };
    let mut run = async |side| {
        let own =
            inputs.iter().zip(&blobs).enumerate().filter(|(_, (input, _))| input.side == side);
        load.run(own, alignment).await.map(|engine| (Input::title(&inputs, side), engine))
    };
    let engine = match is_of_two_runs {
        true => Engine::beside([run(Side::Before).await?, run(Side::After).await?])
            .map_err(|error| Failure::OfAll(error.to_string()))?,
        false => run(Side::After).await?.1,
    };
    announce(engine, load.bookmark);
    Ok(())
}

struct Load {
    wishes: Wishes,
    is_alone: bool,
    files: Files,
    bookmark: Bookmark,
    pacer: Pacer,
    /// Of the files that are done.
    bytes: u64,
    footprint: u64,
    copied: u64,
    started: f64,
    reported: f64,
    listened: f64,
}

pub(crate) enum Failure {
    OfFile(String),
    OfAll(String),
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Failure {
        Failure::OfFile(error.to_string())
    }
}

impl Load {
    async fn run(
        &mut self,
        inputs: impl Iterator<Item = (usize, (&Input, &Option<Blob>))>,
        alignment: Option<Alignment>,
    ) -> Result<Engine, Failure> {
        for (index, (input, blob)) in inputs {
            self.input(index, input, blob.as_ref()).await.map_err(|failure| match failure {
                Failure::OfFile(message) if !self.is_alone => {
                    Failure::OfFile(format!("in {}: {message}", input.name))
                }
                other => other,
            })?;
        }
        let mut engine =
            take(&mut self.files).open().map_err(|error| Failure::OfAll(error.to_string()))?;
        match alignment {
            Some(alignment) => engine.align(alignment),
            None => engine.align_to_be_seen(),
        }
        Ok(engine)
    }

    async fn input(
        &mut self,
        index: usize,
        input: &Input,
        blob: Option<&Blob>,
    ) -> Result<(), Failure> {
        let inflow = match blob {
            Some(blob) if input.checksum.is_some() => Inflow::from_blob(blob, FILE_CHANGED),
            Some(blob) => Inflow::from_blob(blob, UNREADABLE),
            None => Inflow::from_url(input.url.as_deref().unwrap_or_default())
                .await
                .map_err(Failure::OfFile)?,
        };
        if self.is_alone {
            self.pacer = Pacer::new(inflow.total);
        }
        let first = inflow.first_bytes().await.map_err(Failure::OfFile)?;
        if blob.is_none() {
            crate::fetching::refuse_a_page(&first).map_err(Failure::OfFile)?;
        }
        let is_zip = Compression::detect(&first) == Some(Compression::Zip);
        inflow.limit_copy(match blob {
            // A zip is read from its end, so a download must be kept whatever its size.
            None if is_zip => u64::MAX,
            _ if input.needs_copy => {
                MAX_COPY_BYTES.min(MAX_COPIED_BYTES.saturating_sub(self.copied))
            }
            _ => 0,
        });
        if is_zip {
            let copy = self.finish_input(index, input, &inflow, blob.is_some()).await?;
            let no_room = || {
                Failure::OfFile(
                    "the browser has no room for it. Download it, and drop it here".to_owned(),
                )
            };
            return self.archive(&input.name, copy.or(blob.cloned()).ok_or_else(no_room)?).await;
        }
        let source = Cursor::new(first).chain(&inflow);
        let outcome = self.file(&input.name, source, Some(&inflow), 1.0, None).await;
        // If a file that was read before no longer parses, the cause to tell is that it has changed.
        if outcome.is_ok() || input.checksum.is_some() && matches!(outcome, Err(Failure::OfFile(_)))
        {
            self.finish_input(index, input, &inflow, blob.is_some()).await?;
        }
        outcome
    }

    /// Refuses other bytes than those expected, and tells the page what they were. Returns their copy.
    async fn finish_input(
        &mut self,
        index: usize,
        input: &Input,
        inflow: &Inflow,
        is_local: bool,
    ) -> Result<Option<Blob>, Failure> {
        let (checksum, copy) = inflow.finish().await.map_err(Failure::OfFile)?;
        if input.checksum.is_some_and(|expected| expected != checksum) {
            let cause = if is_local { FILE_CHANGED } else { ADDRESS_CHANGED };
            return Err(Failure::OfFile(cause.to_owned()));
        }
        self.copied += if copy.is_some() { checksum.size } else { 0 };
        page::post_input(
            &InputRead { index, checksum, location: inflow.location.clone() },
            copy.clone(),
        );
        Ok(copy)
    }

    async fn archive(&mut self, name: &str, blob: Blob) -> Result<(), Failure> {
        let archive = Archive::open(Seekable::new(blob.clone()), (!self.is_alone).then_some(name))?;
        let unpacked: u64 = archive.members().iter().map(|member| member.size).sum();
        for member in archive.members() {
            let read = async {
                self.file(
                    &member.name,
                    archive.read(member)?,
                    None,
                    blob.size() / unpacked.max(1) as f64,
                    Some(member.room),
                )
                .await
            };
            match read.await {
                Err(Failure::OfFile(cause)) => self.files.skip(&member.name, cause),
                other => other?,
            }
        }
        Ok(())
    }

    /// Only a source with an `inflow` ever runs dry. One of its bytes is `scale` of those stored.
    async fn file(
        &mut self,
        name: &str,
        source: impl Read,
        inflow: Option<&Inflow>,
        scale: f64,
        room: Option<u64>,
    ) -> Result<(), Failure> {
        let helpers = Helpers::default();
        let wishes = Wishes { room, ..self.wishes.clone() };
        let mut loader = Loader::new(source, wishes, &helpers)?;
        let (earlier, is_whole_trace) = (self.bytes, self.is_alone && inflow.is_some());
        loop {
            match (loader.step()?, inflow) {
                (Step::Ended, _) => break,
                (Step::Waiting, _) => helpers.wait().await,
                (Step::Starved, Some(inflow)) => inflow.refill().await.map_err(Failure::OfFile)?,
                (Step::Starved | Step::Advanced, _) => {}
            }
            self.bytes = earlier + (loader.bytes_read() as f64 * scale) as u64;
            self.keep_in_touch(&loader, is_whole_trace).await?;
        }
        helpers.dismiss();
        self.footprint += loader.footprint();
        if is_whole_trace {
            let done = self.bytes;
            page::post(&Reply::Progress(Progress { done, total: Some(done), seconds_left: None }));
        }
        self.put_away_preview();
        self.files.add(name, loader.finish()?).map_err(|error| Failure::OfAll(error.to_string()))
    }

    /// One file of several makes no preview: it would pass for the trace.
    async fn keep_in_touch(
        &mut self,
        loader: &Loader<'_>,
        may_preview: bool,
    ) -> Result<(), Failure> {
        let now = Date::now();
        if now - self.reported >= REPORT_EVERY_MS {
            self.reported = now;
            let (seconds, footprint) =
                ((now - self.started) / 1000.0, self.footprint + loader.footprint());
            let pace = self.pacer.assess(seconds, self.bytes, footprint).map_err(Failure::OfAll)?;
            page::post(&Reply::Progress(pace.progress));
            if pace.preview_is_due && may_preview {
                let is_first = !self.put_away_preview();
                Engine::preview(loader)
                    .into_iter()
                    .for_each(|engine| announce(engine, take(&mut self.bookmark)));
                if is_first {
                    page::stand_back().await;
                }
            }
        }
        if now - self.listened >= LISTEN_EVERY_MS {
            self.listened = now;
            page::let_speak().await;
        }
        Ok(())
    }

    /// So that the next engine can have its memory. Returns whether there was one.
    fn put_away_preview(&mut self) -> bool {
        ENGINE.take().map(|preview| self.bookmark = preview.into_bookmark()).is_some()
    }
}

fn announce(mut engine: Engine, bookmark: Bookmark) {
    page::post(&engine.announce(bookmark));
    ENGINE.set(Some(engine));
}
