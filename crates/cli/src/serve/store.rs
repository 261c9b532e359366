//! Where shares are kept: `v1/kept/ID` and `v1/expiring/ID`, each the compressed file itself.
//! Stores outlive releases, so this layout must always be read.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use futures_util::TryStreamExt;
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{GetResult, ObjectStore, ObjectStoreExt};
use url::Url;

use super::ShareId;

/// The least that S3 takes in a part. An upload holds about three of them.
const PART_BYTES: usize = 5 << 20;
const CHECK_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Store {
    objects: Arc<dyn ObjectStore>,
    root: Path,
    pub(super) description: String,
}

impl Store {
    pub(super) async fn open(place: Option<&str>) -> Result<Store> {
        let url =
            place.filter(|it| it.contains("://")).map(Url::parse).transpose().context("--store")?;
        let store = match url {
            Some(url) if url.scheme() == "file" => {
                Store::in_folder(url.to_file_path().map_err(|()| anyhow!("{url} is no folder"))?)?
            }
            Some(url) => {
                let (objects, prefix) = object_store::parse_url_opts(&url, std::env::vars())?;
                let description = format!(
                    "{}://{}{}",
                    url.scheme(),
                    url.host_str().unwrap_or_default(),
                    url.path()
                );
                Store { objects: objects.into(), root: prefix.join("v1"), description }
            }
            None => {
                let default = || Some(dirs::data_dir()?.join("flamewalk").join("shares"));
                Store::in_folder(
                    place
                        .map(PathBuf::from)
                        .or_else(default)
                        .context("this user has no data folder; give --store")?,
                )?
            }
        };
        store.check().await.with_context(|| {
            format!("cannot reach {}; check its address and credentials", store.description)
        })?;
        Ok(store)
    }

    fn in_folder(folder: PathBuf) -> Result<Store> {
        let description = folder.display().to_string();
        std::fs::create_dir_all(&folder)
            .with_context(|| format!("cannot make the folder {description}"))?;
        let objects = LocalFileSystem::new_with_prefix(folder)?.with_fsync(true);
        Ok(Store { objects: Arc::new(objects), root: "v1".into(), description })
    }

    pub(super) async fn check(&self) -> Result<()> {
        let nothing = self.root.clone().join("health");
        tokio::time::timeout(CHECK_TIMEOUT, self.objects.list_with_delimiter(Some(&nothing)))
            .await
            .context("it does not answer")??;
        Ok(())
    }

    /// Nothing shows under the id until the writer has been shut down.
    pub(super) fn writer(&self, id: &ShareId) -> BufWriter {
        BufWriter::with_capacity(self.objects.clone(), self.path(id), PART_BYTES)
            .with_max_concurrency(2)
    }

    pub(super) async fn get(&self, id: &ShareId) -> object_store::Result<GetResult> {
        self.objects.get(&self.path(id)).await
    }

    /// Some stores delete what is not there without a word.
    pub(super) async fn delete(&self, id: &ShareId) -> object_store::Result<()> {
        self.objects.head(&self.path(id)).await?;
        self.objects.delete(&self.path(id)).await
    }

    /// One share that cannot be deleted does not save those after it.
    pub(super) async fn sweep(&self) -> object_store::Result<()> {
        let mut outcome = Ok(());
        let mut listing = self.objects.list(Some(&self.root.clone().join("expiring")));
        while let Some(object) = listing.try_next().await? {
            if object
                .location
                .filename()
                .and_then(ShareId::parse)
                .is_some_and(|id| id.has_expired())
            {
                match self.objects.delete(&object.location).await {
                    // Another replica was quicker.
                    Err(object_store::Error::NotFound { .. }) => {}
                    other => outcome = outcome.and(other),
                }
            }
        }
        outcome
    }

    fn path(&self, id: &ShareId) -> Path {
        self.root
            .clone()
            .join(if id.expires.is_some() { "expiring" } else { "kept" })
            .join(id.to_string())
    }
}

/// For the log. An error names its object, and an id is as good as the link.
pub(super) fn cause(error: &dyn std::error::Error) -> String {
    let text = error.to_string();
    let words = text.split_inclusive(|it: char| !it.is_ascii_hexdigit());
    words
        .map(|word| {
            if word.len() >= 32 && word.is_char_boundary(32) {
                ["ID", &word[32..]].concat()
            } else {
                word.to_owned()
            }
        })
        .collect()
}
