//! Writes Parquet through the module of `flamewalk-parquet`, which the page sends before such an export.

use std::io::{self, Write};

use flamewalk_protocol::{TableColumn, TableWriter, encode};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type ParquetFile;

    /// From `ports.js`. It throws if the module has not come.
    #[wasm_bindgen(js_name = flamewalkParquetFile, catch)]
    fn new_file() -> Result<ParquetFile, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn write(this: &ParquetFile, group: &[u8]) -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn finish(this: &ParquetFile) -> Result<Vec<u8>, JsValue>;
}

struct Writer<'a> {
    file: Result<ParquetFile, JsValue>,
    out: &'a mut dyn Write,
}

pub(crate) fn writer<'a>(out: &'a mut (dyn Write + Send)) -> Box<dyn TableWriter + 'a> {
    Box::new(Writer { file: new_file(), out })
}

impl Writer<'_> {
    fn pass_on(
        &mut self,
        call: impl FnOnce(&ParquetFile) -> Result<Vec<u8>, JsValue>,
    ) -> io::Result<()> {
        const NOT_LOADED: &str =
            "the part of the viewer that writes Parquet did not load. Try again";
        let bytes = self.file.as_ref().map_err(JsValue::clone).and_then(call);
        self.out.write_all(
            &bytes.map_err(|it| io::Error::other(it.as_string().unwrap_or(NOT_LOADED.into())))?,
        )
    }
}

impl TableWriter for Writer<'_> {
    fn write(&mut self, columns: &mut [TableColumn]) -> io::Result<()> {
        let group = encode(&&*columns);
        columns.iter_mut().for_each(TableColumn::clear);
        self.pass_on(|file| file.write(&group))
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.pass_on(ParquetFile::finish)
    }
}
