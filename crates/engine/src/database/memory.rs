//! How much memory the engine may use, and the refusals that keep it within that.

use flamewalk_protocol::{TOO_LARGE_ADVICE, grouped};

const MIB: u64 = 1 << 20;
/// A wasm module can address 4 GiB. The rest is for a preview, buffers and the allocator's waste.
const BROWSER_BYTES: u64 = 3456 * MIB;
/// The most frames for which a browser has room for a second copy, and for a graph or table.
const BROWSER_COPIED_FRAMES: u64 = 40_000_000;
const BROWSER_JOB_FRAMES: u64 = 50_000_000;

/// The bytes that each frame takes in a filtered copy, and at most in a graph or table.
const COPY_BYTES: u64 = 42;
const JOB_BYTES: u64 = 24;

#[derive(Clone, Copy)]
pub enum Memory {
    Browser,
    /// The function returns how many bytes the process can still allocate.
    Native(fn() -> u64),
}

impl Memory {
    pub const UNLIMITED: Memory = Memory::Native(|| u64::MAX);

    /// The largest [footprint](crate::Loader::footprint) that a load which starts now may reach.
    pub(crate) fn max_footprint(self) -> u64 {
        match self {
            Memory::Browser => BROWSER_BYTES,
            // A footprint is an estimate, and leaves out the loader's buffers.
            Memory::Native(free) => free() / 8 * 7,
        }
    }

    /// `projected` is the footprint that the whole trace would have, if that is known.
    pub(crate) fn explain_too_large(self, max_footprint: u64, projected: Option<u64>) -> String {
        let need = projected.map_or("more".to_owned(), |it| format!("about {}", size(it)));
        let most = size(max_footprint);
        match self {
            Memory::Browser => format!(
                "a browser gives a trace {most} of memory at most, and this one needs {need}. {TOO_LARGE_ADVICE}"
            ),
            Memory::Native(_) => format!(
                "there is {most} of memory free for a trace, and this one needs {need}. \
                Free some memory, use a larger machine, or record a shorter run"
            ),
        }
    }

    /// Fails if there is no room for a filtered copy of this many frames.
    pub(crate) fn check_copy(self, frames: u64) -> Result<(), String> {
        match self {
            Memory::Browser if frames > BROWSER_COPIED_FRAMES => Err(format!(
                "that takes a copy of the frames. A browser has room to copy {}, and this needs {}. {TOO_LARGE_ADVICE}",
                grouped(BROWSER_COPIED_FRAMES),
                grouped(frames)
            )),
            _ => self.check_free(frames * COPY_BYTES).map_err(|lack| {
                format!("that takes a copy of the frames, which {lack}. Free some memory")
            }),
        }
    }

    /// Fails if there is no room for a graph or table of this many frames.
    pub(crate) fn check_job(self, frames: u64) -> Result<(), String> {
        const ADVICE: &str = "Select a range or one thread";
        match self {
            Memory::Browser if frames > BROWSER_JOB_FRAMES => Err(format!(
                "in a browser, this view has room for {} frames. {ADVICE}, or open the file with `flamewalk FILE`",
                grouped(BROWSER_JOB_FRAMES)
            )),
            _ => self
                .check_free(frames * JOB_BYTES)
                .map_err(|lack| format!("this view {lack}. {ADVICE}")),
        }
    }

    fn check_free(self, needed: u64) -> Result<(), String> {
        /// Asking the system takes longer than a job that is this small.
        const HARMLESS: u64 = 16 * MIB;
        match self {
            Memory::Native(free)
                if needed > HARMLESS
                    && let free = free()
                    && free < needed =>
            {
                Err(format!("needs {} of memory, and {} is free", size(needed), size(free)))
            }
            _ => Ok(()),
        }
    }
}

fn size(bytes: u64) -> String {
    match bytes as f64 / 1e6 {
        megabytes @ ..1000.0 => format!("{megabytes:.0} MB"),
        megabytes => format!("{:.1} GB", megabytes / 1000.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_browser_is_limited_by_frames_and_a_process_by_what_is_free() {
        let (large, small) = (Memory::Native(|| 20_000_000_000), Memory::Native(|| 900_000_000));
        assert!(Memory::Browser.check_copy(40_000_000).and(large.check_copy(100_000_000)).is_ok());
        assert!(Memory::Browser.check_job(50_000_000).and(large.check_job(100_000_000)).is_ok());
        assert!(Memory::Browser.check_copy(40_000_001).unwrap_err().contains("`flamewalk FILE`"));
        assert!(Memory::Browser.check_job(50_000_001).unwrap_err().contains("50,000,000 frames"));
        let refusal = small.check_copy(100_000_000).unwrap_err();
        assert!(refusal.contains("needs 4.2 GB of memory, and 900 MB is free"), "{refusal}");
    }
}
