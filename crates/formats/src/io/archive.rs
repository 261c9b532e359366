//! The files in a zip. A zip has its index at the end, so it cannot be streamed like other inputs.

use std::cell::RefCell;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use flamewalk_core::CompactSort;
use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, ReaderAt, ZipArchive, ZipArchiveEntryWayfinder, ZipLocator};

use super::decoding::{expands_too_much, max_unpacked_bytes};
use crate::api::error::ReadError;

/// Reads are large because each read has a fixed cost in a browser.
const READ_BYTES: usize = 1 << 20;

pub struct Archive<'a> {
    zip: ZipArchive<Box<dyn ReaderAt + 'a>>,
    members: Vec<Member>,
}

#[derive(Debug)]
pub struct Member {
    /// The path in the archive. It is only displayed, never used to open a file.
    pub name: String,
    /// The unpacked size, in bytes.
    pub size: u64,
    /// The most bytes that this member may expand to, since it may itself be a compressed file.
    /// This is its share of the limit for the whole archive.
    pub max_unpacked_bytes: u64,
    place: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    is_encrypted: bool,
}

impl<'a> Archive<'a> {
    /// If `archive_name` is set, each member's name is prefixed with it.
    pub fn open(
        mut file: impl Read + Seek + 'a,
        archive_name: Option<&str>,
    ) -> Result<Self, ReadError> {
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let length = file.seek(SeekFrom::End(0))?;
        let reader: Box<dyn ReaderAt> = Box::new(Seeking(RefCell::new(file)));
        let zip = ZipLocator::new()
            .locate_in_reader(reader, &mut buffer, length)
            .map_err(|(_, error)| error)?;
        let (mut entries, mut members) = (zip.entries(&mut buffer), Vec::new());
        while let Some(entry) = entries.next_entry()? {
            let name = String::from_utf8_lossy(entry.file_path().as_ref()).replace('\\', "/");
            if !(entry.is_dir() || is_macos_metadata(&name)) {
                members.push(Member {
                    name: archive_name.map_or(name.clone(), |it| format!("{it}/{name}")),
                    size: entry.uncompressed_size_hint(),
                    max_unpacked_bytes: 0,
                    place: entry.wayfinder(),
                    method: entry.compression_method(),
                    is_encrypted: entry.flags().is_encrypted(),
                });
            }
        }
        // The declared sizes can be trusted, since no member is read past its declared size.
        let size = members.iter().fold(0, |size: u64, member| size.saturating_add(member.size));
        if expands_too_much(length, size) {
            return Err(ReadError::ExpandsTooMuch);
        }
        let packed = |member: &Member| member.place.compressed_size_hint() as f64;
        let room_per_byte =
            max_unpacked_bytes(length) as f64 / members.iter().map(packed).sum::<f64>();
        for member in &mut members {
            member.max_unpacked_bytes = member.size.max((packed(member) * room_per_byte) as u64);
        }
        members.sort_compactly(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        Ok(Archive { zip, members })
    }

    /// Sorted by name in natural order: `rank2` comes before `rank10`.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn read(&self, member: &Member) -> Result<impl Read + '_, ReadError> {
        let entry = self.zip.get_entry(member.place)?;
        let stored = BufReader::with_capacity(READ_BYTES, entry.reader());
        let unpacked: Box<dyn Read> = match member.method {
            _ if member.is_encrypted => {
                return Err(ReadError::UnsupportedZip("a password".to_owned()));
            }
            CompressionMethod::STORE => Box::new(stored),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(stored)),
            other => return Err(ReadError::UnsupportedZip(format!("compression method {other}"))),
        };
        Ok(entry.verifying_reader(unpacked))
    }
}

struct Seeking<R>(RefCell<R>);

impl<R: Read + Seek> ReaderAt for Seeking<R> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut file = self.0.borrow_mut();
        file.seek(SeekFrom::Start(offset))?;
        file.read(buffer)
    }
}

/// Whether the file is metadata that macOS adds to the archives that it makes.
fn is_macos_metadata(name: &str) -> bool {
    name.starts_with("__MACOSX/") || name.rsplit('/').next() == Some(".DS_Store")
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use flate2::write::GzEncoder;

    use super::*;
    use crate::load::loader::read_with;
    use crate::load::parser::ReadOptions;

    #[test]
    fn compressed_members_share_one_limit() {
        let mut member = GzEncoder::new(Vec::new(), Default::default());
        member.write_all(br#"[{"ph":"X","ts":0,"dur":1}"#).unwrap();
        member.write_all(&[b' '; 1 << 20]).unwrap();
        let member = member.finish().unwrap();
        let read_first_of = |copies| {
            let mut zip = rawzip::ZipArchiveWriter::new(Vec::new());
            for copy in 0..copies {
                let name = format!("{copy}.gz");
                let (mut entry, config) = zip.new_file(&name).start().unwrap();
                let mut content = config.wrap(&mut entry);
                content.write_all(&member).unwrap();
                let (_, descriptor) = content.finish().unwrap();
                entry.finish(descriptor).unwrap();
            }
            let archive = Archive::open(Cursor::new(zip.finish().unwrap()), None).unwrap();
            let first = &archive.members()[0];
            let read_options = ReadOptions {
                max_unpacked_bytes: Some(first.max_unpacked_bytes),
                ..ReadOptions::default()
            };
            read_with(archive.read(first).unwrap(), read_options).map(drop)
        };
        assert!(read_first_of(250).is_ok());
        assert!(matches!(read_first_of(260), Err(ReadError::ExpandsTooMuch)));
    }
}
