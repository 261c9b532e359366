//! Writes the traces of a synthetic training job, one for each rank:
//! `cargo run --release -p flamewalk-tracegen --example ranks -- FOLDER RANKS EVENTS`

use std::error::Error;

use flamewalk_tracegen::gpu::Job;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, folder, ranks, events] = &*Vec::from_iter(std::env::args()) else {
        return Err("name a folder, the number of ranks, and the number of events of each".into());
    };
    let job = Job { ranks: ranks.parse()?, events: events.parse()? };
    Ok(job.write_folder(folder.as_ref())?)
}
