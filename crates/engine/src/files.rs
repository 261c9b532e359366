//! The files that go on one timeline, gathered as they are read.

use flamewalk_core::{MAX_EVENTS, Trace};
use flamewalk_formats::Format;

use crate::{Engine, vocabulary};

#[derive(Default)]
pub struct Files {
    traces: Vec<(String, Trace)>,
    formats: Vec<&'static Format>,
    events: u64,
    skipped: Option<Skipped>,
}

/// Members of archives that could not be read.
#[derive(Clone, Debug)]
pub(crate) struct Skipped {
    pub(crate) count: u64,
    pub(crate) first: String,
    pub(crate) cause: String,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FilesError {
    #[error(
        "these cannot share a timeline: {first} counts {first_unit}, but {other} counts {other_unit}. \
         Open them separately"
    )]
    MixedUnits { first: String, first_unit: &'static str, other: String, other_unit: &'static str },

    #[error("with {0}, the files are over the limit of {MAX_EVENTS} events. Open fewer of them")]
    TooManyEvents(String),

    #[error("the archive holds no files. Check how it was made")]
    Nothing,

    #[error("nothing in the archive is a trace that can be read. In {first}: {cause}")]
    NothingReadable { first: String, cause: String },
}

impl Files {
    /// Takes what [`read`](crate::read) or [`Loader::finish`](crate::Loader::finish) gave.
    pub fn add(
        &mut self,
        name: &str,
        (trace, format): (Trace, &'static Format),
    ) -> Result<(), FilesError> {
        if let Some((first, other)) =
            self.traces.first().filter(|(_, it)| it.unit() != trace.unit())
        {
            let [first_unit, other_unit] =
                [other, &trace].map(|it| vocabulary::unit(it.unit()).noun());
            return Err(FilesError::MixedUnits {
                first: first.clone(),
                first_unit,
                other: name.to_owned(),
                other_unit,
            });
        }
        self.events += u64::from(trace.event_count());
        if self.events > MAX_EVENTS.into() {
            return Err(FilesError::TooManyEvents(name.to_owned()));
        }
        self.traces.push((name.to_owned(), trace));
        self.formats.push(format);
        Ok(())
    }

    /// An archive often holds other files beside its traces. They make a warning, not an error.
    pub fn skip(&mut self, name: &str, cause: String) {
        let first = || Skipped { count: 0, first: name.to_owned(), cause };
        self.skipped.get_or_insert_with(first).count += 1;
    }

    pub fn open(self) -> Result<Engine, FilesError> {
        match (Trace::join(self.traces), self.skipped) {
            (Some(trace), skipped) => Ok(Engine { skipped, ..Engine::new(trace, self.formats) }),
            (None, Some(Skipped { first, cause, .. })) => {
                Err(FilesError::NothingReadable { first, cause })
            }
            (None, None) => Err(FilesError::Nothing),
        }
    }
}
