//! Packs a trace's files for sharing: named in a link, inside a link, or inside an HTML file.

use flamewalk_protocol::{FILE_CHANGED, Link, Place, Side, Source, bundle, grouped};
use js_sys::Array;
use wasm_bindgen::JsValue;
use web_sys::{AbortSignal, Blob};

use crate::browser::{export, host};
use crate::files::source_file::SourceFile;
use crate::files::sources::Sources;
use crate::wording;

/// A source that gives only the file's name and checksum, not its content or address.
pub(super) fn by_name_only(file: &SourceFile) -> Source {
    let id = file.checksum().map_or("elsewhere".to_owned(), |checksum| checksum.to_string());
    moved(file, Place::File, id)
}

/// A source with an absolute address, so that it works from any viewer.
pub(super) fn for_anywhere(file: &SourceFile) -> Source {
    let mut file = file.clone();
    file.pin();
    Source { value: file.address().unwrap_or_default(), ..file.source }
}

pub(super) fn moved(file: &SourceFile, place: Place, value: String) -> Source {
    Source {
        side: file.source.side,
        is_code: file.source.is_code,
        ..Source::new(place, value, Some(&file.name))
    }
}

/// The file's bytes as they were when read, compressed. Fails if they are no longer available.
pub(super) async fn packed(file: &SourceFile, signal: &AbortSignal) -> Result<Blob, String> {
    let refusal = |cause: &str| {
        format!("nothing was shared, because {} cannot be read again: {cause}", file.name)
    };
    let content = file.read(signal).await;
    match host::packed(&content.map_err(|cause| refusal(&cause))?, signal).await {
        Ok((blob, checksum)) if Some(checksum) == file.checksum() => Ok(blob),
        _ => Err(refusal(FILE_CHANGED)),
    }
}

pub(super) async fn inside(sources: &Sources, signal: &AbortSignal) -> Result<Vec<Source>, String> {
    let (mut length, mut inline) = (0, Vec::new());
    for file in sources.with_code() {
        let content = packed(file, signal).await?;
        length += content.size() as u64 * 4 / 3;
        if length > Link::MAX_CHARS as u64 {
            let [length, most] = [length, Link::MAX_CHARS as u64].map(grouped);
            return Err(format!(
                "the link would have {length} characters, and browsers open up to {most}. Upload the trace, or save the HTML file"
            ));
        }
        let text = String::from(host::base64(&content).await?);
        inline.push(moved(
            file,
            Place::Data,
            text.trim_end_matches('=').replace('+', "-").replace('/', "_"),
        ));
    }
    Ok(inline)
}

/// Saves the files that are on screen. Returns what to tell the user.
pub(super) async fn save_html(
    sources: &Sources,
    link: impl Fn(Vec<Source>) -> Link,
    signal: &AbortSignal,
) -> Result<String, String> {
    let mut traces = Vec::new();
    for file in sources.with_code() {
        traces.push((moved(file, Place::File, String::new()), packed(file, signal).await?));
    }
    save_page(&sources.name_of(Side::After), traces, link, signal).await
}

/// Saves the viewer with these compressed traces inside, assigning each trace an id.
pub(super) async fn save_page(
    title: &str,
    traces: Vec<(Source, Blob)>,
    link: impl Fn(Vec<Source>) -> Link,
    signal: &AbortSignal,
) -> Result<String, String> {
    let text = async |name| host::text(&host::site_file(name).await?).await;
    let (index, worker) = (text(bundle::INDEX).await?, text(bundle::WORKER_SCRIPT).await?);
    let (mut files, mut listed) = (Vec::new(), Vec::new());
    for name in bundle::site_files(&index, &worker) {
        files.push((name.to_owned(), host::packed(&host::site_file(name).await?, signal).await?.0));
    }
    for (number, (source, content)) in traces.into_iter().enumerate() {
        let id = bundle::trace_id(number, content.size() as u64);
        files.push((bundle::trace_file(&id), content));
        listed.push(Source { value: id, ..source });
    }
    if files.iter().map(|(_, content)| content.size() as u64).sum::<u64>()
        > bundle::MAX_PACKED_BYTES
    {
        return Err(format!(
            "compressed, the trace is over the {} that an HTML file holds. Upload it instead",
            wording::bytes(bundle::MAX_PACKED_BYTES)
        ));
    }
    let mut parts = Array::of1(&bundle::head(&link(listed)).into());
    for (name, content) in files {
        parts.extend([
            bundle::file_start(&name).into(),
            JsValue::from(host::base64(&content).await?),
            bundle::FILE_END.into(),
        ]);
    }
    parts.push(&bundle::tail(&text(bundle::BOOT).await?).into());
    let page =
        Blob::new_with_blob_sequence(&parts).map_err(|_| "the browser has no room for the file")?;
    let name = wording::file_name(title, "flamewalk.html");
    if signal.aborted() {
        return Err("it was cancelled".to_owned());
    }
    export::download(&name, &page);
    Ok(format!("Saved {name}, of {}.", wording::bytes(page.size() as u64)))
}
