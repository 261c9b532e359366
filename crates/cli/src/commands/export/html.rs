//! One HTML file with the viewer and the trace inside.

use std::io::{self, Read, Write};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use flamewalk_protocol::{Place, bundle, grouped};

use crate::args::input::ReadArgs;
use crate::args::packing::{Packed, sources};
use crate::viewer::site;

/// Writes the page. `reading` holds the read options, and is `None` for an exported piece.
pub(crate) fn write(
    reading: Option<&ReadArgs>,
    packed: &[Packed],
    out: &mut impl Write,
) -> io::Result<()> {
    let size: u64 = packed.iter().map(|it| it.content.size()).sum();
    if size > bundle::MAX_PACKED_BYTES {
        let (size, most) = (grouped(size), grouped(bundle::MAX_PACKED_BYTES));
        return Err(io::Error::other(format!(
            "compressed, the trace has {size} bytes, and an HTML file holds {most}. Use `flamewalk share`, or cut out a piece with --from and --to"
        )));
    }
    let ids: Vec<String> = packed
        .iter()
        .enumerate()
        .map(|(number, it)| bundle::trace_id(number, it.content.size()))
        .collect();
    let link =
        reading.unwrap_or(&ReadArgs::default()).link(sources(packed, Place::File, ids.clone()));
    out.write_all(bundle::head(&link).as_bytes())?;
    for name in bundle::site_files(&site::text(bundle::INDEX)?, &site::text(bundle::WORKER_SCRIPT)?)
    {
        write_file(name, site::gzipped(name)?, out)?;
    }
    for (id, Packed { content, .. }) in ids.iter().zip(packed) {
        write_file(&bundle::trace_file(id), content.clone(), out)?;
    }
    out.write_all(bundle::tail(&site::text(bundle::BOOT)?).as_bytes())
}

/// Writes the page alone. A notebook's kernel is its engine, so it needs no worker.
pub(crate) fn write_for_notebook(out: &mut impl Write) -> io::Result<()> {
    out.write_all(bundle::notebook_head().as_bytes())?;
    for name in bundle::page_files(&site::text(bundle::INDEX)?) {
        write_file(name, site::gzipped(name)?, out)?;
    }
    out.write_all(bundle::tail(&site::text(bundle::BOOT)?).as_bytes())
}

fn write_file(name: &str, mut content: impl Read, out: &mut impl Write) -> io::Result<()> {
    out.write_all(bundle::file_start(name).as_bytes())?;
    let mut encoder = EncoderWriter::new(out, &STANDARD);
    io::copy(&mut content, &mut encoder)?;
    encoder.finish()?.write_all(bundle::FILE_END.as_bytes())
}
