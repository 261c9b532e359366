//! Turns the text of a search into a test of frames.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::sync::Arc;

use flamewalk_core::coop::pause;
use flamewalk_core::{Addresses, Flags, FrameKey, FrameTest, Number};
use flamewalk_formats::{ArgKey, any_scalar};
use flamewalk_protocol::{Amount, Field, Search};

use super::pattern::Pattern;
use super::syntax::{Condition, Operator, conditions, terms, unquoted};
use crate::database::arg_text;
use crate::scope::fields::{FieldValues, Folding};
use crate::{Database, convert};

/// How many names or values are searched between two pauses.
const TEXTS_AT_ONCE: usize = 1 << 10;
const MAX_TERMS: usize = 32;

/// The whole text is one term if anything in the trace can match it so, as with `Seq Scan`.
pub(crate) async fn compile(search: &Search, database: &Database) -> Result<FrameTest, String> {
    let (compiler, text) = (Compiler { search, database }, search.text.trim());
    if search.is_regex {
        return Ok(compiler.term(&search.text, true).await?.unwrap_or(FrameTest::NEVER));
    }
    let mut parts = terms(text, |_| false);
    if (parts.len() > 1 || text.starts_with('-'))
        && let Ok(Some(whole)) = compiler.term(text, false).await
    {
        return Ok(whole);
    }
    if parts.len() > 1 && conditions(text).next().is_some() {
        let keys = &database.all_keys().await.with_spaces;
        parts = terms(text, |key| keys.contains(&last_key(key)));
    }
    if parts.len() > MAX_TERMS {
        return Err(format!("over the limit of {MAX_TERMS} terms. Put a long name in quotes"));
    }
    let mut tests = Vec::new();
    for part in parts {
        let negated = part.strip_prefix('-').filter(|rest| !rest.is_empty());
        let test = compiler.term(negated.unwrap_or(part), true).await?.unwrap_or(FrameTest::NEVER);
        tests.push(if negated.is_some() { FrameTest::Not(test.into()) } else { test });
    }
    Ok(if tests.len() == 1 { tests.remove(0) } else { FrameTest::All(tests) })
}

/// Whether the text is a file and a line, such as `k.cpp:19`.
fn is_place(text: &str) -> bool {
    text.rsplit_once(':')
        .is_some_and(|(file, line)| file.contains('.') && line.parse::<u32>().is_ok())
}

fn has_word(text: &str, word: &str) -> bool {
    let (text, word) = (text.to_lowercase(), word.to_lowercase());
    let is_inside = |it: char| it.is_alphanumeric() || it == '_';
    text.match_indices(&word).any(|(at, _)| {
        !(word.starts_with(is_inside) && text[..at].ends_with(is_inside)
            || text[at + word.len()..].starts_with(is_inside))
    })
}

fn last_key(key: &str) -> String {
    key.strip_prefix("args.").unwrap_or(key).to_lowercase()
}

struct Compiler<'a> {
    search: &'a Search,
    database: &'a Database,
}

impl Compiler<'_> {
    /// Returns `None` if nothing can match. `is_sure` says that the text is known to be one term.
    async fn term(&self, text: &str, is_sure: bool) -> Result<Option<FrameTest>, String> {
        let (is_regex, mut tests) = (self.search.is_regex, Vec::new());
        for condition @ Condition { key, operator, value } in conditions(text) {
            let is_plausible = match operator {
                _ if is_regex => {
                    operator == Operator::Contains && Pattern::new(value, true).is_ok()
                }
                _ if is_sure => true,
                Operator::Differs => false,
                _ if key.contains(' ') => {
                    self.database.all_keys().await.with_spaces.contains(&last_key(key))
                }
                _ => !key.starts_with('-'),
            };
            if is_plausible {
                tests.extend(self.condition(condition).await?);
            }
        }
        let pattern = match Pattern::new(if is_regex { text } else { unquoted(text) }, is_regex) {
            // In `key:value`, only the value has to be a valid regular expression.
            Err(_) if !tests.is_empty() => Pattern::new(text, false)?,
            whole => whole?,
        };
        tests.push(self.in_labels(&pattern).await);
        let place = Some(text).filter(|it| !is_regex && is_place(it));
        let in_rows = self.in_row_texts(&pattern, place).await;
        // `k.cpp:19` is also a scope path, but not where remarks have that place.
        if place.is_none() || in_rows.is_none() {
            tests.push(self.addressed(text.trim()).await);
        }
        tests.extend(in_rows);
        if self.search.in_arguments {
            tests.push(self.under_any_key(&pattern).await);
        }
        Ok(FrameTest::any_possible(tests))
    }

    /// Matches a part of a name, or the whole word for an outcome.
    async fn in_labels(&self, pattern: &Pattern) -> FrameTest {
        let labels = self.database.trace.labels();
        let by_name =
            verdicts(labels.names().map(|it| labels.text(it)), &|name| pattern.is_in_name(name))
                .await;
        FrameTest::of_labels(labels, |label| {
            let attrs = labels.attrs(label);
            let unfinished = attrs.flags.contains(Flags::UNFINISHED).then_some("unfinished");
            let words =
                attrs.outcome.map(|it| convert::outcome(it).word()).into_iter().chain(unfinished);
            [label, labels.original(label)].iter().any(|&it| by_name[labels.name_id(it).index()])
                || matches!(pattern, Pattern::Text(_))
                    && words.into_iter().any(|it| pattern.equals(it))
        })
    }

    /// Matches a caption, a reason, a location, or any other text in a frame's row. A `place` must not
    /// be a part of a longer name or number.
    async fn in_row_texts(&self, pattern: &Pattern, place: Option<&str>) -> Option<FrameTest> {
        let decoder = self.database.decoder();
        let has_text =
            FrameTest::of_labels(self.database.trace.labels(), |it| decoder.may_have_row_text(it));
        let has_text = FrameTest::any_possible(vec![has_text])?;
        let column = self.database.column(&ArgKey::RowText).await;
        let passes = verdicts(column.texts(), &|json| {
            any_scalar(json.as_bytes(), &mut |it| {
                pattern.is_in(it) && place.is_none_or(|place| has_word(it, place))
            })
        })
        .await;
        Some(FrameTest::All(vec![
            has_text,
            FrameTest::any_possible(vec![FrameTest::Text(column, passes)])?,
        ]))
    }

    /// Matches the frames that `text` names, as a path or as a scope path.
    async fn addressed(&self, text: &str) -> FrameTest {
        let (trace, mut events) = (&self.database.trace, HashSet::new());
        // Skip text with no separator: the search by name already finds those frames.
        for track in trace.tracks().iter().filter(|_| text.contains(['.', '/', '[', ':'])) {
            let addresses = Addresses::new(&track.frames, trace.labels());
            let frames = addresses.find_scope_path(text).into_iter().chain(addresses.find(text));
            events
                .extend(frames.flat_map(|id| track.frames[id].events()).map(|event| event.index()));
            pause().await;
        }
        FrameTest::Event(events)
    }

    /// Few events have the same values under all their keys, so this column holds only the verdicts.
    async fn under_any_key(&self, pattern: &Pattern) -> FrameTest {
        let column = self.database.new_column(|decoder, event, text| {
            decoder.values(event, &ArgKey::Any, text);
            let is_match =
                !text.is_empty() && pattern.is_in_values(&String::from_utf8_lossy(text), false);
            text.clear();
            text.extend(is_match.then_some(b'1'));
        });
        let column = Arc::new(column.await);
        let passes = column.texts().map(|it| !it.is_empty()).collect();
        FrameTest::Text(column, passes)
    }

    /// The tests of which any one fulfils the condition. A built-in field's word is also a key.
    async fn condition(
        &self,
        Condition { key, operator, value }: Condition<'_>,
    ) -> Result<Vec<FrameTest>, String> {
        if operator != Operator::Contains && value.is_empty() {
            return Ok(Vec::new());
        } else if operator != Operator::Contains && key.eq_ignore_ascii_case("duration") {
            let ticks = value.parse().and_then(|it: Amount| it.in_unit(self.database.unit()));
            return Ok(vec![duration_test(
                operator,
                ticks.map_err(|it| format!("not a valid duration: {it}"))?,
            )]);
        }
        let (pattern, bound) =
            (Pattern::new(value, self.search.is_regex)?, arg_text::number(value));
        let is_whole = operator != Operator::Contains;
        let mut tests = Vec::new();
        let field = key.to_lowercase().parse::<Field>();
        let built_in = field.as_ref().ok().and_then(|it| self.database.gpu_column(it));
        match (operator, field) {
            (Operator::Compares(..), _) if bound.is_none() => return Ok(tests),
            (Operator::Compares(..), _)
            | (_, Ok(Field::Arg(_) | Field::Rank | Field::Step) | Err(_)) => {}
            (_, Ok(field)) => {
                let is_it = |text: &str| {
                    if is_whole { pattern.equals(text) } else { pattern.is_in_name(text) }
                };
                tests.push(self.of_field(&field, operator == Operator::Differs, &is_it).await);
                if is_whole {
                    return Ok(tests);
                }
            }
        }
        let key = key
            .strip_prefix("args.")
            .map_or_else(|| ArgKey::Nested(key.to_lowercase()), |it| ArgKey::Exact(it.to_owned()));
        let passes = |json: &str| match operator {
            Operator::Compares(order, or_equal) => any_scalar(json.as_bytes(), &mut |scalar| {
                let found =
                    arg_text::number(scalar).zip(bound).and_then(|(it, bound)| compare(it, bound));
                found == Some(order) || or_equal && found == Some(Ordering::Equal)
            }),
            Operator::Differs => !json.is_empty() && !pattern.is_in_values(json, true),
            _ => pattern.is_in_values(json, is_whole),
        };
        let column = match built_in {
            Some(column) => column,
            None => self.database.column(&key).await,
        };
        let passes = verdicts(column.texts(), &passes).await;
        tests.push(match key {
            ArgKey::Exact(_) => FrameTest::Key(FrameKey::Argument(column), passes),
            _ => FrameTest::Text(column, passes),
        });
        Ok(tests)
    }

    /// A track goes by its id, its name and its full title, and a category may be a list with commas.
    async fn of_field(
        &self,
        field: &Field,
        is_negated: bool,
        is_it: &dyn Fn(&str) -> bool,
    ) -> FrameTest {
        let values = FieldValues::of(self.database, field, Folding::default()).await;
        values.test(|number| {
            values.raw(number).is_some_and(|text| {
                let has_other_form = match field {
                    Field::Track => {
                        is_it(&self.database.trace.tracks()[number as usize].name)
                            || is_it(&values.shown(number))
                    }
                    Field::Category => text.split(',').any(|one| is_it(one.trim())),
                    _ => false,
                };
                (has_other_form || is_it(text)) != is_negated
            })
        })
    }
}

async fn verdicts(texts: impl Iterator<Item = &str>, test: &dyn Fn(&str) -> bool) -> Vec<bool> {
    let mut verdicts = Vec::new();
    for text in texts {
        verdicts.push(test(text));
        if verdicts.len() % TEXTS_AT_ONCE == 0 {
            pause().await;
        }
    }
    verdicts
}

fn duration_test(operator: Operator, ticks: i64) -> FrameTest {
    match operator {
        Operator::Compares(Ordering::Less, or_equal) => {
            FrameTest::Duration(0..=ticks - i64::from(!or_equal))
        }
        Operator::Compares(_, or_equal) => {
            FrameTest::Duration(ticks.saturating_add((!or_equal).into())..=i64::MAX)
        }
        Operator::Differs => FrameTest::Not(FrameTest::Duration(ticks..=ticks).into()),
        _ => FrameTest::Duration(ticks..=ticks),
    }
}

fn compare(one: Number, other: Number) -> Option<Ordering> {
    match (one, other) {
        (Number::Whole(one), Number::Whole(other)) => Some(one.cmp(&other)),
        _ => one.to_f64().partial_cmp(&other.to_f64()),
    }
}
