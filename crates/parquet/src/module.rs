//! What the worker calls, through JavaScript. Each call returns the next bytes of the file.

use std::mem::take;

use flamewalk_protocol::{TableColumn, TableWriter, decode};
use wasm_bindgen::prelude::*;

use crate::Writer;

#[wasm_bindgen]
pub struct ParquetFile(Writer<Vec<u8>>);

#[wasm_bindgen]
impl ParquetFile {
    #[wasm_bindgen(constructor)]
    #[allow(clippy::new_without_default, reason = "only JavaScript calls it")]
    pub fn new() -> ParquetFile {
        ParquetFile(Writer { out: Some(Vec::new()), file: None })
    }

    /// Takes the encoded columns of a group of rows.
    pub fn write(&mut self, group: &[u8]) -> Result<Vec<u8>, String> {
        let mut columns: Vec<TableColumn> =
            decode(group).ok_or("the viewer's parts are of different builds. Reload the page")?;
        self.0.write(&mut columns).map_err(|error| error.to_string())?;
        Ok(self.0.file.as_mut().map(|file| take(file.inner_mut())).unwrap_or_default())
    }

    pub fn finish(self) -> Result<Vec<u8>, String> {
        let rest = self.0.file.map(|file| file.into_inner()).transpose();
        rest.map(Option::unwrap_or_default).map_err(|error| error.to_string())
    }
}
