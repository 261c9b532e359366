//! For a key that has been asked about, each event's value. Finding those takes a pass over all the
//! arguments, so the last few columns are kept for every session to share.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use flamewalk_core::coop::{join_all, pause};
use flamewalk_core::{Column, EventId};
use flamewalk_formats::{ArgKey, ArgsDecoder};

use super::Database;
use super::arg_text::compact_json;

/// Older columns are dropped beyond this size, or this number.
const MAX_KEPT_BYTES: u64 = 400 << 20;
const MAX_KEPT: usize = 16;
const EVENTS_AT_ONCE: usize = 1 << 11;

/// The most recently used comes first.
pub(super) type Columns = Arc<Mutex<VecDeque<(ArgKey, Arc<Column>)>>>;

impl Database {
    /// For [`ArgKey::Exact`], equal values have equal texts, and `null` counts as no value.
    pub(crate) async fn column(&self, key: &ArgKey) -> Arc<Column> {
        let kept = || self.columns.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept().iter().find(|it| it.0 == *key).map(|it| it.1.clone());
        let column = match known {
            Some(column) => column,
            None => Arc::new(self.read_column(key).await),
        };
        let (mut kept, mut bytes) = (kept(), column.footprint());
        kept.truncate(MAX_KEPT - 1);
        kept.retain(|(other, older)| {
            bytes += if other == key { 0 } else { older.footprint() };
            other != key && bytes <= MAX_KEPT_BYTES
        });
        kept.push_front((key.clone(), column.clone()));
        column
    }

    async fn read_column(&self, key: &ArgKey) -> Column {
        let column = self.new_column(|decoder, event, text| decoder.values(event, key, text)).await;
        match key {
            ArgKey::Exact(_) => column.rewritten(compact_json).await.unwrap_or(column),
            _ => column,
        }
    }

    /// `write` replaces the buffer's content with the text of one event of a source. The events go in
    /// file order, which decompresses each block once.
    pub(crate) async fn new_column(
        &self,
        write: impl Fn(&mut ArgsDecoder, (usize, EventId), &mut Vec<u8>) + Sync,
    ) -> Column {
        let of_part = |runs: Vec<(usize, _)>| async {
            let (mut decoder, mut column, mut text) =
                (self.decoder(), Column::default(), Vec::new());
            for (source, events) in runs {
                for (count, event) in (1..).zip(events) {
                    write(&mut decoder, (source, event), &mut text);
                    column.set(event, &text);
                    if count % EVENTS_AT_ONCE == 0 {
                        pause().await;
                    }
                }
            }
            column
        };
        let mut whole = Column::default();
        for part in join_all(self.trace.event_parts().into_iter().map(of_part)).await {
            whole.append(part);
            pause().await;
        }
        whole
    }
}
