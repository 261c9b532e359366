//! One text for each event, such as the value of an argument. Each distinct text is stored once.

use super::{Blocks, EventId, Interner};
use crate::coop::{YIELD_INTERVAL, pause};

#[derive(Clone, Debug)]
pub struct Column {
    /// The first event that `numbers` covers.
    first: u32,
    /// The number of each event's text. It ends at the last event that has any.
    numbers: Blocks<u32>,
    texts: Interner,
    /// The number of each small integer's text. Counts and ids have very many values, and looking
    /// them up by hash would take most of the time.
    of_integer: Vec<u32>,
}

/// The value of a text that is the usual spelling of an integer, if it has a place in a table.
#[inline]
fn small_integer(text: &[u8]) -> Option<usize> {
    const MAX_DIGITS: usize = 7;
    const END: usize = 1 << 22;
    let add = |value: usize, digit: &u8| {
        digit.is_ascii_digit().then(|| 10 * value + usize::from(digit - b'0'))
    };
    let is_usual = text.len() <= MAX_DIGITS && !matches!(text, [] | [b'0', _, ..]);
    is_usual.then(|| text.iter().try_fold(0, add))?.filter(|&value| value < END)
}

impl Default for Column {
    fn default() -> Column {
        let mut texts = Interner::default();
        texts.intern(b"");
        Column { first: 0, numbers: Blocks::default(), texts, of_integer: Vec::new() }
    }
}

impl Column {
    /// The number of the empty text, which every event has until it is set.
    pub const EMPTY: u32 = 0;

    /// `choices` has an index into `texts` for each event of the trace.
    pub fn of_choices(texts: &[String], choices: Vec<u32>) -> Column {
        let mut column = Column::default();
        let numbers = Vec::from_iter(texts.iter().map(|text| column.intern(text.as_bytes())));
        choices.into_iter().for_each(|choice| column.numbers.push(numbers[choice as usize]));
        column
    }

    /// Events must be set in ascending order.
    pub fn set(&mut self, event: EventId, text: &[u8]) {
        if !text.is_empty() {
            let number = self.intern(text);
            self.skip_to(event.0);
            self.numbers.push(number);
        }
    }

    /// Adds the texts of later events.
    pub fn append(&mut self, later: Column) {
        if self.numbers.len() == 0 {
            *self = later;
        } else if later.numbers.len() > 0 {
            let renumbered = Vec::from_iter(later.texts().map(|it| self.intern(it.as_bytes())));
            self.skip_to(later.first);
            later.numbers.drain().for_each(|it| self.numbers.push(renumbered[it as usize]));
        }
    }

    /// The number of the event's text.
    #[inline]
    pub fn get(&self, event: EventId) -> u32 {
        self.numbers.get(event.0.wrapping_sub(self.first) as usize).copied().unwrap_or(Self::EMPTY)
    }

    /// The number of the second event's text or, if that is empty, of the first event's.
    #[inline(always)]
    pub(crate) fn get_later(&self, [first, second]: [EventId; 2]) -> u32 {
        match self.get(second) {
            Self::EMPTY if first != second => self.get(first),
            number => number,
        }
    }

    /// A copy in which each text is replaced, unless `replace` gives `None` for it. Texts that
    /// become equal get one number. Returns `None` if no text changes.
    pub async fn rewritten(&self, replace: impl Fn(&str) -> Option<String>) -> Option<Column> {
        let mut changes = Vec::new();
        for (number, text) in self.texts().enumerate().skip(1) {
            changes.extend(replace(text).filter(|new| new != text).map(|new| (number, new)));
            if number % YIELD_INTERVAL.div_ceil(32) == 0 {
                pause().await;
            }
        }
        changes.first()?;
        let (mut new, mut changes) =
            (Column { first: self.first, ..Column::default() }, changes.into_iter().peekable());
        let mut renumbered = Vec::new();
        for (number, text) in self.texts().enumerate() {
            let change = changes.next_if(|change| change.0 == number);
            renumbered.push(new.intern(change.as_ref().map_or(text, |it| &it.1).as_bytes()));
            if number % YIELD_INTERVAL.div_ceil(4) == 0 {
                pause().await;
            }
        }
        while new.numbers.len() < self.numbers.len() {
            let run = self.numbers.run(new.numbers.len()..self.numbers.len());
            run.iter().for_each(|&number| new.numbers.push(renumbered[number as usize]));
            pause().await;
        }
        Some(new)
    }

    pub fn text(&self, number: u32) -> &str {
        self.texts.get(number)
    }

    /// The distinct texts, in the order of their numbers.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.texts.len()).map(|number| self.text(number))
    }

    /// Estimated memory use, in bytes.
    pub fn footprint(&self) -> u64 {
        4 * (self.numbers.len() + self.of_integer.len()) as u64 + self.texts.footprint()
    }

    #[inline]
    fn intern(&mut self, text: &[u8]) -> u32 {
        let Some(value) = small_integer(text) else { return self.texts.intern(text) };
        if value >= self.of_integer.len() {
            self.of_integer.resize((value + 1).next_power_of_two(), Self::EMPTY);
        }
        if self.of_integer[value] == Self::EMPTY {
            self.of_integer[value] =
                self.texts.push_unlisted(str::from_utf8(text).unwrap_or_default());
        }
        self.of_integer[value]
    }

    #[inline]
    fn skip_to(&mut self, event: u32) {
        if self.numbers.len() == 0 {
            self.first = event;
        }
        (self.numbers.len()..(event - self.first) as usize)
            .for_each(|_| self.numbers.push(Self::EMPTY));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::for_seeds;

    #[test]
    fn a_column_made_of_parts_gives_each_event_its_text() {
        for_seeds(200, |rng| {
            let texts = Vec::from_iter(
                (0..30).filter_map(|_| rng.choice(["", "", "", "a", "0", "7", "07", "9999999"])),
            );
            let mut whole = Column::default();
            for events in Vec::from_iter(0..30).chunks(rng.usize(1..9)) {
                let mut part = Column::default();
                events.iter().for_each(|&it| part.set(EventId(it), texts[it as usize].as_bytes()));
                whole.append(part);
            }
            let fold = |text: &str| text.replace('7', "").replace('a', "0");
            let folded = crate::coop::block_on(whole.rewritten(|text| Some(fold(text))));
            let folded = folded.as_ref().unwrap_or(&whole);
            for (event, text) in (0..).map(EventId).zip(texts) {
                assert_eq!(whole.text(whole.get(event)), text);
                assert_eq!(folded.text(folded.get(event)), fold(text));
            }
            assert!(folded.texts().len() <= 3);
            assert!(whole.texts().len() <= 6);
        });
    }
}
