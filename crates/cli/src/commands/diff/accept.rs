//! The file of accepted losses.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytes;
use flamewalk_engine::diff::Acceptance;
use serde::Deserialize;
use serde_json::{Map, Value};
use toml::Spanned;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    accept: Vec<Spanned<Map<String, Value>>>,
}

pub(super) fn read(path: &Path) -> Result<Vec<Acceptance>> {
    let mut text = String::new();
    let read =
        File::open(path).and_then(|file| DecodeReaderBytes::new(file).read_to_string(&mut text));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    let place = |offset: usize| {
        format!("{}, line {}", path.display(), text[..offset].matches('\n').count() + 1)
    };
    let document: Document = toml::from_str(&text).map_err(|error| {
        let place = place(error.span().map_or(0, |span| span.start));
        anyhow!("{place}: {}. Write [[accept]] tables of key fields and a reason", error.message())
    })?;
    let acceptance = |table: Spanned<Map<String, Value>>| {
        let (start, mut key) = (table.span().start, table.into_inner());
        let reason = key
            .shift_remove("reason")
            .and_then(|it| Some(it.as_str()?.trim().to_owned()))
            .unwrap_or_default();
        ensure!(
            !reason.is_empty(),
            "{}: this [[accept]] has no reason. Add one: reason = \"…\"",
            place(start)
        );
        ensure!(
            !key.is_empty(),
            "{}: this [[accept]] would accept everything. Add fields of a key, as `flamewalk diff --json` prints them",
            place(start)
        );
        Ok(Acceptance { key, reason })
    };
    document.accept.into_iter().map(acceptance).collect()
}
