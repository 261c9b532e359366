//! Opens a made-up trace while the page is idle, and throws it away.
//!
//! A browser optimizes wasm only once it has run for a while, and shares the result among all the
//! workers of one module. Left to the first real file, that takes a third of a million-event load.

use std::fmt::Write;

use flamewalk_engine::{Bookmark, Crew, Engine, Format, Loader, Piece, ReadError, Step};
use flamewalk_protocol::{Query, Rows, SceneRequest};

use crate::crew;

const CALLS: u32 = 20_000;

pub(crate) fn rehearse() -> Result<(), ReadError> {
    let mut text = String::from("[");
    for call in 0..CALLS {
        let (name, time, duration) = (
            format!(r#""name":"module::Type::method_{}","cat":"c""#, call % 500),
            call * 10,
            9 - call % 3,
        );
        let _ = write!(
            text,
            r#"{{{name},"ph":"X","ts":{time}.125,"dur":{duration}.5,"pid":1,"tid":1,"args":{{"rows":{call},"of":[1]}}}},
               {{{name},"ph":"B","ts":{time}.250,"pid":1,"tid":2}},{{{name},"ph":"E","ts":{time}.750,"pid":1,"tid":2}},"#
        );
    }
    let mut loader = Loader::new(text.as_bytes(), None, StandIn(None))?;
    while loader.step()? != Step::Ended {}
    let mut engine = Engine::from_loader(loader)?;
    engine.announce(Bookmark::default());
    let rows = (0..2).map(|track| Rows { track, range: 0..1 }).collect();
    engine.answer(Query::Scene(SceneRequest {
        start: 0,
        end: i64::from(CALLS) * 10_000,
        pixels: 4000,
        rows,
    }));
    Ok(())
}

/// Does a helper's work on the spot.
struct StandIn(Option<(Vec<u8>, Option<Piece>)>);

impl Crew for StandIn {
    fn capacity(&self) -> usize {
        1
    }

    fn slice_bytes(&self) -> usize {
        256 << 10
    }

    fn submit(&mut self, format: &'static Format, slice: Vec<u8>) {
        let piece = crew::decode(&crew::scan(format, &slice));
        self.0 = Some((slice, piece));
    }

    fn collect(&mut self, _must_wait: bool) -> Option<(Vec<u8>, Option<Piece>)> {
        self.0.take()
    }
}
