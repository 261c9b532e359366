//! In a browser, a reader's code is downloaded when a file first needs it.
//!
//! The build moves whatever only a reader can reach out of the worker's module, and into a file that
//! is named after the format. See `crates/cli/build/worker.rs`.

/// The `new_reader` of the format with this id. Natively it just evaluates `$reader`.
macro_rules! on_demand {
    ($id:literal, $reader:expr) => {
        || {
            #[cfg(not(target_family = "wasm"))]
            return Ok($reader);

            // The splitter pairs this import with this export by their names, and makes the import
            // call the export through the module's table.
            #[cfg(target_family = "wasm")]
            #[allow(unsafe_code, improper_ctypes, improper_ctypes_definitions)]
            {
                type Reader = Box<dyn $crate::api::format::Reader>;
                #[link(wasm_import_module = "__wasm_split_placeholder__")]
                unsafe extern "C" {
                    #[link_name = concat!("__wasm_split_00", $id, "00_import_", $crate::api::on_demand::key!())]
                    safe fn call() -> Reader;
                }
                #[unsafe(export_name = concat!("__wasm_split_00", $id, "00_export_", $crate::api::on_demand::key!()))]
                extern "C" fn new_reader() -> Reader {
                    $reader
                }
                $crate::api::on_demand::load($id).map(|()| call())
            }
        }
    };
}
pub(crate) use on_demand;

/// Tells apart the functions of one file. A reader's file has only one.
#[cfg(target_family = "wasm")]
macro_rules! key {
    () => {
        "ffffffffffffffffffffffffffffffff"
    };
}
#[cfg(target_family = "wasm")]
pub(crate) use key;

/// Blocks until the format's code is in place.
#[cfg(target_family = "wasm")]
pub(crate) fn load(id: &str) -> Result<(), super::error::ReadError> {
    #[wasm_bindgen::prelude::wasm_bindgen]
    extern "C" {
        /// From `ports.js`. It returns the cause of a failure.
        #[wasm_bindgen(js_name = flamewalkLoadReader)]
        fn load_reader(id: &str) -> Option<String>;
    }
    load_reader(id).map_or(Ok(()), |cause| Err(super::error::ReadError::NoReader { cause }))
}
