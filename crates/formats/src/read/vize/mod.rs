//! vize's optimization remarks: the page of one run, a corpus baseline, or JSON.
//!
//! A line that vize itself would reject is an error here too, since these files decide whether a
//! build passes.

mod entry;
mod json;

use flamewalk_core::{Flags, Kind, LabelAttrs, Outcome, Place, TraceBuilder, TrackId};
use serde_json::{Map, Value, json};

use self::entry::{Cursor, Remark};
use crate::api::error::{ReadError, excerpt};
use crate::api::format::{FirstView, Format, Matching};
use crate::api::metadata::{FrameMetadata, Location, object};
use crate::api::on_demand::on_demand;
use crate::common::remarks::{Entry, Remarks};
use crate::common::text::{LineFormat, Lines};

pub(crate) static FORMAT: Format = Format {
    id: "vize",
    name: "vize remarks",
    first_view: FirstView::DecisionsByRule,
    matching: Matching::Aligned { location: &["span"], has_analyses: true },
    detect: |head| {
        let has_version = head.has("schema_version");
        let paths: &[&str] =
            if has_version { &["remarks", "spans.wall_ns"] } else { &["remarks.stage"] };
        head.keys(&[], paths)
            .or_else(|| head.line(|line| matches!(line, "[remarks]" | "[remarks-corpus]")))
    },
    new_reader: on_demand!("vize", Lines::<Vize>::reader()),
    decode_args,
    ..Format::PLAIN
};

const ADVICE: &str = "Correct it there, or have vize write the file again";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Page,
    PageEntries,
    Corpus,
    Files,
    CorpusEntries,
    Explained,
}

/// Each section, its header, and the section that a file containing it must begin with.
const SECTIONS: [(Section, &str, Option<Section>); 6] = [
    (Section::Page, "[remarks]", None),
    (Section::PageEntries, "[remarks.entries]", Some(Section::Page)),
    (Section::Corpus, "[remarks-corpus]", None),
    (Section::Files, "[remarks-corpus.files]", Some(Section::Corpus)),
    (Section::CorpusEntries, "[remarks-corpus.entries]", Some(Section::Corpus)),
    (Section::Explained, "[remarks-corpus.explained]", Some(Section::Corpus)),
];

#[derive(Default)]
struct Vize {
    sections: Vec<Section>,
    /// The text so far, if the first non-blank line started a JSON object.
    json: Option<String>,
    remarks: Remarks,
}

impl LineFormat for Vize {
    const TRACK: (&str, &str) = ("vize", "vize");
    const KEEPS_TEXT: bool = true;

    fn line(&mut self, text: &str, number: u64, out: &mut TraceBuilder) -> Result<(), ReadError> {
        if self.sections.is_empty() && text.trim_start().starts_with('{') {
            self.json.get_or_insert_with(|| "\n".repeat(number as usize - 1));
        }
        if let Some(json) = &mut self.json {
            json.extend([text, "\n"]);
            return Ok(());
        }
        self.text_line(text.trim(), number, out).map_err(|problem| ReadError::Malformed {
            place: Place::Line(number),
            problem,
            advice: ADVICE,
        })
    }

    fn finish(mut self, track: TrackId, out: &mut TraceBuilder) -> Result<(), ReadError> {
        match self.json.take() {
            Some(text) => json::remarks(&text)?.iter().for_each(|remark| self.add(remark, out)),
            None if self.sections.is_empty() => return Err(ReadError::Empty),
            None => {}
        }
        self.remarks.finish(track, out, |path| (!path.is_empty()).then(|| path.into()), |_| None);
        Ok(())
    }

    fn footprint(&self) -> u64 {
        self.remarks.footprint() + self.json.as_ref().map_or(0, |json| 4 * json.len() as u64)
    }
}

impl Vize {
    fn text_line(&mut self, text: &str, line: u64, out: &mut TraceBuilder) -> Result<(), String> {
        let (mut cursor, found) = (Cursor::new(text), || excerpt(text.as_bytes()));
        match self.sections.last().copied() {
            _ if text.is_empty() => {}
            _ if text.starts_with('[') => {
                let known = SECTIONS.into_iter().find(|&(section, header, first)| {
                    header == text
                        && first == self.sections.first().copied()
                        && !self.sections.contains(&section)
                });
                let unknown =
                    || format!("the section {:?} is unknown, repeated or out of place", found());
                self.sections.push(known.ok_or_else(unknown)?.0);
            }
            None | Some(Section::Page | Section::Corpus) => {
                return Err(format!("expected a section's header, found {:?}", found()));
            }
            Some(Section::Files) => _ = self.remarks.unit(&cursor.only_path()?),
            Some(section) => {
                let path = (section != Section::PageEntries).then(|| cursor.path()).transpose()?;
                let is_waiver = section == Section::Explained;
                let remark = Remark { path, line: Some(line), is_waiver, ..cursor.remark()? };
                if is_waiver && !remark.is_fit_to_explain() {
                    return Err(
                        "an explained regression must be `missed`, with only a `reason=\"…\"`"
                            .into(),
                    );
                }
                self.add(&remark, out);
            }
        }
        Ok(())
    }

    fn add(&mut self, remark: &Remark, out: &mut TraceBuilder) {
        let pass = remark.stage_and_pass();
        let (heading, attrs) = match remark.is_waiver {
            true => (
                "explained regressions",
                LabelAttrs { flags: Flags::WAIVER, ..LabelAttrs::default() },
            ),
            false => {
                let outcome = Some(remark.outcome);
                (&*pass, LabelAttrs { kind: Kind::Rule, outcome, flags: Flags::CAPTIONED })
            }
        };
        let entry = Entry {
            label: out.label(remark.name.as_bytes(), pass.as_bytes(), attrs),
            event: out.event(&serde_json::to_vec(remark).unwrap_or_default()),
            is_explanation: false,
        };
        self.remarks.add(
            remark.path.as_deref().unwrap_or_default(),
            (heading, Flags::empty()),
            entry,
        );
    }
}

/// The raw arguments are a [`Remark`] as JSON.
fn decode_args(raw_args: &[u8], into: &mut FrameMetadata) {
    let Ok(remark) = serde_json::from_slice::<Remark>(raw_args) else { return };
    let Remark { path, stage, pass, name, span, args, .. } = &remark;
    let (subject, rest) = split_subject(args);
    if remark.is_waiver {
        into.reason = args.get("reason").and_then(Value::as_str).map(str::to_owned);
    } else if remark.outcome == Outcome::Declined {
        (into.input, into.reason) = (spell(&subject), spell(&rest));
    } else {
        into.input = spell(args);
    }
    into.location = span.map(|(start, end)| Location {
        file: path.clone(),
        start: start.into(),
        is_offset: true,
        within: end.into(),
        text: format!("{} @{start}:{end}", path.as_deref().unwrap_or_default()).trim_start().into(),
    });
    let length = span.map(|(start, end)| format!("{} bytes", end - start));
    into.match_hints = [spell(&subject), length].into_iter().flatten().collect();
    let span = span.map(|(start, end)| json!({"start": start, "end": end}));
    into.key =
        object(json!({"path": path, "stage": stage, "pass": pass, "name": name, "span": span}));
    (into.line, into.pass) = (remark.line, Some(remark.stage_and_pass()));
    into.args = remark.args;
}

/// Splits off the first argument. By convention it is the remark's subject; the rest
/// give the reason.
fn split_subject(args: &Map<String, Value>) -> (Map<String, Value>, Map<String, Value>) {
    let has_subject = args.keys().next().is_some_and(|first| first != "reason");
    let mut args = args.clone().into_iter();
    (args.by_ref().take(has_subject.into()).collect(), args.collect())
}

fn spell(args: &Map<String, Value>) -> Option<String> {
    args.iter().map(|(key, value)| format!("{key}={value}")).reduce(|all, next| all + " " + &next)
}
