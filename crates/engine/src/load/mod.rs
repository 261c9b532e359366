//! Reads files, zips and pairs of runs into a database, from any source of bytes.

mod error;
mod host;
mod monitor;
mod reader;
mod state;

use std::thread;

use flamewalk_core::parallel;

use flamewalk_protocol::Open;

pub use self::error::LoadError;
pub use self::host::{ByteSource, Host};
use self::reader::InputReader;
use self::state::Load;
use crate::{Database, block_on};

/// Each file that is being read holds several buffers, and a descriptor.
const MAX_FILES_AT_ONCE: usize = 16;

/// Reads the inputs one after another. If any is marked
/// [`Side::Before`](flamewalk_protocol::Side::Before), the result is two runs side by side.
pub async fn load<H: Host>(host: &mut H, open: &Open) -> Result<Database, LoadError> {
    let load = Load::new(host, open)?;
    let mut reader = InputReader::new(host, &load);
    reader.read_build_logs().await;
    reader.read_all().await;
    load.finish(host)
}

/// Gives the same result as [`load`], but reads an input on each core. The host must never wait.
pub fn load_on_threads<H: Host + Clone + Send>(
    host: &H,
    open: &Open,
) -> Result<Database, LoadError> {
    let load = Load::new(host, open)?;
    block_on(InputReader::new(&mut host.clone(), &load).read_build_logs());
    let read_all = |mut host: H| block_on(InputReader::new(&mut host, &load).read_all());
    thread::scope(|scope| {
        for _ in 1..open.inputs.len().min(MAX_FILES_AT_ONCE).min(parallel::threads()) {
            let host = host.clone();
            scope.spawn(|| read_all(host));
        }
        read_all(host.clone());
    });
    load.finish(host)
}
