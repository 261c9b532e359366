//! The site's `config.json`, which says where links open and where uploads go.

use serde::{Deserialize, Deserializer};

use crate::browser::host;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Config {
    pub(super) viewer: Option<String>,
    pub(super) server: Option<String>,
    /// The longest that a share is kept, in seconds. It is `Some(None)` for a share server with no
    /// limit, and `None` for a static host.
    #[serde(deserialize_with = "present")]
    pub(super) max_age: Option<Option<u64>>,
}

fn present<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Option<u64>>, D::Error> {
    Option::deserialize(value).map(Some)
}

impl Config {
    /// A site with no `config.json` gets the defaults.
    pub(super) async fn fetch() -> Config {
        host::config().await.ok().and_then(|text| host::parse_json(&text)).unwrap_or_default()
    }
}
