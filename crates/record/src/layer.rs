//! The bridge from `tracing`.

use std::cell::RefCell;
use std::fmt;

use tracing_core::field::{Field, Visit};
use tracing_core::span::{Attributes, Id, Record};
use tracing_core::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

use crate::{Kind, Scope, Value, is_capturing};

/// A `tracing` layer that records on threads that are in a capture. Each entry into a span becomes
/// a frame. Each event with an `outcome` field becomes a decision, named by the event's message. A
/// `kind` field gives the [`Kind`].
///
/// A span that was created outside a capture is recorded without its fields.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct RecordLayer;

impl RecordLayer {
    pub fn new() -> RecordLayer {
        RecordLayer
    }
}

thread_local! {
    static ENTERED: RefCell<Vec<(Id, Scope)>> = const { RefCell::new(Vec::new()) };
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for RecordLayer {
    fn on_new_span(&self, attributes: &Attributes, id: &Id, context: Context<S>) {
        if let Some(span) = is_capturing().then(|| context.span(id)).flatten() {
            let fields = Fields::of(|fields| attributes.record(fields));
            span.extensions_mut().replace(fields);
        }
    }

    fn on_record(&self, id: &Id, record: &Record, context: Context<S>) {
        let Some(span) = is_capturing().then(|| context.span(id)).flatten() else { return };
        for (key, value) in Fields::of(|fields| record.record(fields)).0 {
            with_entered(|entered| {
                let own = entered.iter().filter(|(other, _)| other == id);
                own.for_each(|(_, scope)| _ = scope.arg(key, || value.clone()));
            });
            span.extensions_mut()
                .get_mut()
                .into_iter()
                .for_each(|fields: &mut Fields| fields.set(key, value.clone()));
        }
    }

    fn on_enter(&self, id: &Id, context: Context<S>) {
        if let Some(span) = is_capturing().then(|| context.span(id)).flatten() {
            let fields: Fields = span.extensions().get().cloned().unwrap_or_default();
            with_entered(|entered| entered.push((id.clone(), fields.begin(span.name().into()))));
        }
    }

    fn on_exit(&self, id: &Id, _: Context<S>) {
        with_entered(|entered| {
            drop(entered.iter().rposition(|(other, _)| other == id).map(|at| entered.remove(at)))
        });
    }

    fn on_event(&self, event: &Event, _: Context<S>) {
        if is_capturing() && event.metadata().fields().field("outcome").is_some() {
            let mut fields = Fields::of(|fields| event.record(fields));
            let message = fields.take("message", |text| Some(text.to_owned()));
            // The event's own name has a line number, which would differ from run to run.
            drop(fields.begin(message.map_or(event.metadata().target().into(), Into::into)));
        }
    }
}

/// Does nothing if the thread-local is gone: a span may exit while its thread is being torn down.
fn with_entered(work: impl FnOnce(&mut Vec<(Id, Scope)>)) {
    let _ = ENTERED.try_with(|entered| work(&mut entered.borrow_mut()));
}

#[derive(Clone, Default)]
struct Fields(Vec<(&'static str, Value)>);

impl Fields {
    fn of(record: impl FnOnce(&mut Fields)) -> Fields {
        let mut fields = Fields::default();
        record(&mut fields);
        fields
    }

    fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        self.0.retain(|(other, _)| *other != key);
        self.0.push((key, value.into()));
    }

    /// Removes a text field and returns its parsed value. The field stays if `parse` returns
    /// `None`.
    fn take<T>(&mut self, key: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let at = self.0.iter().position(|(other, _)| *other == key)?;
        parse(self.0[at].1.as_text()?).inspect(|_| drop(self.0.remove(at)))
    }

    fn begin(mut self, name: std::borrow::Cow<'static, str>) -> Scope {
        const KINDS: [Kind; 5] =
            [Kind::Optimize, Kind::Rule, Kind::Execute, Kind::Kernel, Kind::Builder];
        let kind = self.take("kind", |word| KINDS.into_iter().find(|kind| kind.word() == word));
        Scope::begin(kind.unwrap_or(Kind::Other), name, self.0)
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.set(field.name(), format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field.name(), value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field.name(), value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field.name(), value);
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.set(field.name(), value);
    }
}
