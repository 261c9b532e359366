//! A trace's files as they travel: named in a link, inside one, or inside a page.

use flamewalk_protocol::{Link, Place, Side, Source, bundle, grouped};
use js_sys::Array;
use wasm_bindgen::JsValue;
use web_sys::Blob;

use super::Made;
use crate::browser::{export, host};
use crate::state::sources::{File, Sources};
use crate::wording;

/// Neither its content nor where that can be had.
pub(super) fn by_name_only(file: &File) -> Source {
    match file.source.place {
        Place::File => file.source.clone(),
        _ => moved(file, Place::File, "elsewhere".to_owned()),
    }
}

/// Its address is whole, so that it does not depend on the viewer's.
pub(super) fn for_anywhere(file: &File) -> Source {
    Source { value: file.url.clone().unwrap_or(file.source.value.clone()), ..file.source.clone() }
}

pub(super) fn moved(file: &File, place: Place, value: String) -> Source {
    Source { side: file.source.side, ..Source::new(place, value, Some(&file.name)) }
}

pub(super) async fn packed(file: &File) -> Result<Blob, String> {
    let content = match &file.blob {
        Some(blob) => blob.clone(),
        None => {
            host::request(("GET", file.url.as_deref().unwrap_or_default()), "", None, |_| true)
                .await?
        }
    };
    host::packed(&content).await.map_err(|_| {
        format!(
            "the browser could not read {} again. It may have changed since it was opened",
            file.name
        )
    })
}

pub(super) async fn inside(sources: &Sources) -> Result<Vec<Source>, String> {
    let (mut length, mut inline) = (0, Vec::new());
    for file in &sources.files {
        let content = packed(file).await?;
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

pub(super) async fn save_html(
    sources: &Sources,
    link: impl Fn(Vec<Source>) -> Link,
) -> Result<Made, String> {
    let (index, mut files, mut listed) =
        (host::text(&host::site_file(bundle::INDEX).await?).await?, Vec::new(), Vec::new());
    for name in bundle::site_files(&index) {
        files.push((name.to_owned(), host::packed(&host::site_file(name).await?).await?));
    }
    for (number, file) in sources.files.iter().enumerate() {
        let content = packed(file).await?;
        let id = bundle::trace_id(number, content.size() as u64);
        files.push((bundle::trace_file(&id), content));
        listed.push(moved(file, Place::File, id));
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
    parts.push(&bundle::tail(&host::text(&host::site_file(bundle::BOOT).await?).await?).into());
    let page =
        Blob::new_with_blob_sequence(&parts).map_err(|_| "the browser has no room for the file")?;
    let name = wording::file_name(&sources.name_of(Side::After), "flamewalk.html");
    export::download(&name, &page);
    Ok(Made::Done(format!("Saved {name}, of {}.", wording::bytes(page.size() as u64))))
}
