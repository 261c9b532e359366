//! Where shares are kept: `v1/kept/ID` and `v1/expiring/ID`, each the compressed file itself.
//! Stores outlive releases, so this layout must always be read.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use axum::body::Bytes;
use futures_util::{Stream, TryStreamExt};
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt};
use url::Url;

use super::bucket::Bucket;
use super::id::{ShareId, now};

/// The smallest part that S3 accepts in a multipart upload. An upload buffers about three parts.
const PART_BYTES: usize = 5 << 20;
const CHECK_TIMEOUT: Duration = Duration::from_secs(10);
/// A partial file that has not grown for this long was abandoned, whichever replica wrote it.
const STALE_PART_AGE: Duration = Duration::from_secs(3600);
const FOLDERS: [&str; 2] = ["kept", "expiring"];

pub(super) struct Store {
    objects: Arc<dyn ObjectStore>,
    downloads: Arc<dyn ObjectStore>,
    root: Path,
    /// Set if the store is a folder.
    folder: Option<PathBuf>,
    max_age: Option<Duration>,
    pub(super) description: String,
}

impl Store {
    pub(super) async fn open(place: Option<&str>, max_age: Option<Duration>) -> Result<Store> {
        let url =
            place.filter(|it| it.contains("://")).map(Url::parse).transpose().context("--store")?;
        let store = match url {
            Some(url) if url.scheme() == "file" => {
                Store::in_folder(url.to_file_path().map_err(|()| anyhow!("{url} is no folder"))?)?
            }
            Some(url) => {
                let Bucket { objects, downloads, prefix } = Bucket::open(&url)?;
                let description = format!(
                    "{}://{}{}",
                    url.scheme(),
                    url.host_str().unwrap_or_default(),
                    url.path()
                );
                let root = prefix.join("v1");
                Store { objects, downloads, root, folder: None, max_age: None, description }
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
            format!("cannot reach {}; check its address and credentials, and set AWS_ALLOW_HTTP=true if it is S3 without TLS", store.description)
        })?;
        Ok(Store { max_age, ..store })
    }

    fn in_folder(folder: PathBuf) -> Result<Store> {
        let description = folder.display().to_string();
        std::fs::create_dir_all(&folder)
            .with_context(|| format!("cannot make the folder {description}"))?;
        let objects = Arc::new(LocalFileSystem::new_with_prefix(&folder)?.with_fsync(true));
        Ok(Store {
            downloads: objects.clone(),
            objects,
            root: "v1".into(),
            folder: Some(folder),
            max_age: None,
            description,
        })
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

    /// `None` if the share is older than the server allows.
    pub(super) async fn size(&self, id: &ShareId) -> object_store::Result<Option<u64>> {
        let object = self.objects.head(&self.path(id)).await?;
        Ok((!self.is_too_old(&object)).then_some(object.size))
    }

    /// A bucket drops a connection that a slow client keeps waiting, and the library resumes only
    /// in a request's first minutes. So this asks again for the rest, for as long as bytes come.
    pub(super) async fn read(
        &self,
        id: &ShareId,
        range: Range<u64>,
    ) -> object_store::Result<impl Stream<Item = object_store::Result<Bytes>> + Send + use<>> {
        let (objects, path, end) = (self.downloads.clone(), self.path(id), range.end);
        let request = move |start: u64| {
            let (objects, path) = (objects.clone(), path.clone());
            let options = GetOptions { range: Some((start..end).into()), ..Default::default() };
            async move { objects.get_opts(&path, options).await.map(|it| it.into_stream()) }
        };
        let first = request(range.start).await?;
        Ok(futures_util::stream::try_unfold((first, range.start), move |(mut chunks, offset)| {
            let retry = request(offset);
            async move {
                let chunk = match chunks.try_next().await {
                    Err(_) if offset < end => {
                        chunks = retry.await?;
                        chunks.try_next().await?
                    }
                    other => other?,
                };
                let next = offset + chunk.as_ref().map_or(0, |it| it.len() as u64);
                Ok(chunk.map(|chunk| (chunk, (chunks, next))))
            }
        }))
    }

    /// Fails if the share does not exist. Some stores would report success, so this checks first.
    pub(super) async fn delete(&self, id: &ShareId) -> object_store::Result<()> {
        self.objects.head(&self.path(id)).await?;
        self.objects.delete(&self.path(id)).await
    }

    /// Deletes expired shares, and the partial files that a crash left in a folder. If one share
    /// cannot be deleted, the rest are still tried.
    pub(super) async fn sweep(&self) -> object_store::Result<()> {
        if let Some(folder) = self.folder.clone() {
            let _ = tokio::task::spawn_blocking(move || delete_stale_parts(&folder)).await;
        }
        let mut outcome = Ok(());
        for folder in FOLDERS.into_iter().filter(|&it| it == "expiring" || self.max_age.is_some()) {
            let mut listing = self.objects.list(Some(&self.root.clone().join(folder)));
            while let Some(object) = listing.try_next().await? {
                let id = object.location.filename().and_then(ShareId::parse);
                if id.is_some_and(|id| id.has_expired() || self.is_too_old(&object)) {
                    match self.objects.delete(&object.location).await {
                        // Another replica was quicker.
                        Err(object_store::Error::NotFound { .. }) => {}
                        other => outcome = outcome.and(other),
                    }
                }
            }
        }
        outcome
    }

    /// Applies the current `--max-age`, which may be lower than the limit recorded in the id.
    fn is_too_old(&self, object: &ObjectMeta) -> bool {
        // The library gives 1970 for an object whose store states no time.
        let stored = u64::try_from(object.last_modified.timestamp()).ok().filter(|&it| it > 0);
        stored.zip(self.max_age).is_some_and(|(at, age)| at.saturating_add(age.as_secs()) < now())
    }

    fn path(&self, id: &ShareId) -> Path {
        self.root.clone().join(FOLDERS[usize::from(id.expires.is_some())]).join(id.to_string())
    }
}

/// The library writes `ID#N` and then renames it, and leaves such names out of its listings.
fn delete_stale_parts(store: &std::path::Path) {
    let is_part = |name: &str| {
        let parts = name.split_once('#');
        parts
            .is_some_and(|(id, count)| ShareId::parse(id).is_some() && count.parse::<u64>().is_ok())
    };
    let folders = FOLDERS.iter().flat_map(|it| std::fs::read_dir(store.join("v1").join(it)));
    for entry in folders.flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_str().is_some_and(is_part) && age() > Some(STALE_PART_AGE) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

/// The error's text for the log, with share ids redacted: anyone who has an id can read the share.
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
