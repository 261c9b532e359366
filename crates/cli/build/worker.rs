//! Builds the worker's module, with each reader that is loaded on demand in a file of its own.
//! `cargo xtask` uses this too, as Trunk cannot split a module.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

use anyhow::{Result, anyhow};
use wasm_bindgen_cli_support::Bindgen;
use wasm_split_cli_support::{Options, transform};

use crate::{unused_tables, wasm};

const PACKAGE: &str = "flamewalk-worker";

pub(crate) fn build(workspace: &Path, target_dir: &Path, site: &Path) -> Result<()> {
    let mut whole = fs::read(wasm::compile(workspace, PACKAGE, target_dir)?)?;
    unused_tables::blank(&mut whole)?;
    let folder = tempfile::tempdir()?;
    let (mut options, main) = (Options::new(&whole), folder.path().join("main.wasm"));
    (options.output_dir, options.main_out_path) = (folder.path(), &main);
    let split =
        transform(options).map_err(|error| anyhow!("cannot split the worker: {error:#}"))?;
    let mut bindgen = Bindgen::new();
    // The readers import the memory, the table and the stack pointer.
    bindgen.input_path(&main).out_name(PACKAGE).keep_lld_exports(true);
    bindgen.no_modules(true)?.remove_name_section(true).generate(site)?;

    // A reader fits only the module that it was cut from, so its name changes with each build.
    let mut build = DefaultHasher::new();
    build.write(&whole);
    let bindings = site.join(format!("{PACKAGE}.js"));
    let mut script = fs::read_to_string(&bindings)? + "\nconst READER_FILES = {\n";
    fs::create_dir_all(site.join("readers"))?;
    for (id, modules) in BTreeMap::from_iter(split.prefetch_map) {
        // The code that a reader shares with others is copied into its file, to make one request.
        let (file, mut bytes) = (format!("readers/{id}-{:016x}.bin", build.finish()), Vec::new());
        write!(script, "  {id:?}: [{file:?}")?;
        for module in modules {
            let code = fs::read(folder.path().join(format!("{module}.wasm")))?;
            write!(script, ", [{module:?}, {}]", code.len())?;
            bytes.extend(code);
        }
        script.push_str("],\n");
        fs::write(site.join(file), bytes)?;
    }
    Ok(fs::write(bindings, script + "};\n")?)
}
