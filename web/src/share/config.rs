//! The site's `config.json`, which says where links open and where uploads go.

use serde::{Deserialize, Deserializer};

use crate::browser::host;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Config {
    pub(super) viewer: Option<String>,
    pub(super) server: Option<String>,
    /// A share server gives it, in seconds, or as `null` if it has no limit. A static host leaves it out.
    #[serde(deserialize_with = "present")]
    pub(super) max_age: Option<Option<u64>>,
}

fn present<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Option<u64>>, D::Error> {
    Option::deserialize(value).map(Some)
}

impl Config {
    /// A site with no such file has an empty one.
    pub(super) async fn fetch() -> Config {
        host::config().await.ok().and_then(|text| host::parse_json(&text)).unwrap_or_default()
    }
}
