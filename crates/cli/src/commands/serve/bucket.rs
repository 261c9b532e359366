//! The clients for a bucket, and the part of the environment that configures them.

use std::sync::Arc;

use anyhow::Result;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreScheme, parse_url_opts};
use url::Url;

pub(super) struct Bucket {
    pub(super) objects: Arc<dyn ObjectStore>,
    /// For reading shares, which takes as long as the slowest client needs.
    pub(super) downloads: Arc<dyn ObjectStore>,
    pub(super) prefix: Path,
}

impl Bucket {
    pub(super) fn open(url: &Url) -> Result<Bucket> {
        let (scheme, _) = ObjectStoreScheme::parse(url)?;
        let settings = settings(&scheme);
        let (objects, prefix) = parse_url_opts(url, settings.clone())?;
        let objects: Arc<dyn ObjectStore> = objects.into();
        // The library's timeout covers the whole body, and cannot be turned off by a setting.
        let timeouts = [("timeout", "1year"), ("read_timeout", "60s")];
        let timeouts = timeouts.map(|(key, value)| (key.to_owned(), value.to_owned()));
        let downloads = match scheme {
            ObjectStoreScheme::Memory => objects.clone(),
            _ => parse_url_opts(url, settings.into_iter().chain(timeouts))?.0.into(),
        };
        Ok(Bucket { objects, downloads, prefix })
    }
}

/// The variables that the library's `from_env` reads for this kind of store. If it were given every
/// variable, it would mistake another program's `TOKEN` or `ENDPOINT` for its own.
fn settings(scheme: &ObjectStoreScheme) -> Vec<(String, String)> {
    let is_own = |name: &str| match scheme {
        ObjectStoreScheme::AmazonS3 => name.starts_with("AWS_"),
        ObjectStoreScheme::GoogleCloudStorage => {
            name.starts_with("GOOGLE_") || name == "SERVICE_ACCOUNT"
        }
        ObjectStoreScheme::MicrosoftAzure => {
            name.starts_with("AZURE_") || name == "IDENTITY_ENDPOINT"
        }
        _ => false,
    };
    let texts = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    texts.filter(|(name, _)| is_own(name)).collect()
}
