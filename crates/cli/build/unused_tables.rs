//! Blanks the tables of legacy encodings in the worker's module, which saves 110 kB of its download.
//!
//! `encoding_rs` chooses its decoder at run time, so the linker keeps the tables of them all. We use
//! only the encodings that a byte order mark can name, UTF-8 and UTF-16, and those have no table there.

use anyhow::{Context, Result};
use wasmparser::{KnownCustom, Linking, Parser, Payload, SymbolInfo};

/// The mangled path `encoding_rs::data`.
const TABLES: &str = "11encoding_rs4data";

pub(crate) fn blank(module: &mut [u8]) -> Result<()> {
    let (mut segment_starts, mut tables) = (Vec::new(), Vec::new());
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::DataSection(segments) => {
                for segment in segments {
                    let segment = segment?;
                    segment_starts.push(segment.range.end as usize - segment.data.len());
                }
            }
            Payload::CustomSection(section) => {
                let KnownCustom::Linking(parts) = section.as_known() else { continue };
                for part in parts {
                    let Linking::SymbolTable(symbols) = part? else { continue };
                    for symbol in symbols {
                        if let SymbolInfo::Data { name, symbol, .. } = symbol? {
                            tables.extend(symbol.filter(|_| name.contains(TABLES)));
                        }
                    }
                }
            }
            _ => {}
        }
    }
    for table in tables {
        let segment = segment_starts.get(table.index as usize).context("a table has no segment")?;
        module[segment + table.offset as usize..][..table.size as usize].fill(0);
    }
    Ok(())
}
