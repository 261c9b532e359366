//! How much more memory this process can take before the system would kill it.

use anyhow::{Context, Result};
use flamewalk_engine::Memory;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// A limit of the user's own, such as `8GB`.
const LIMIT: &str = "FLAMEWALK_MEMORY";

pub(crate) const MEMORY: Memory = Memory::Native(free_bytes);

/// Fails if the variable is set to something that is not a size.
pub(crate) fn user_limit() -> Result<Option<u64>> {
    let text = std::env::var(LIMIT).ok().filter(|text| !text.is_empty());
    text.map(parse_size::parse_size)
        .transpose()
        .with_context(|| format!("{LIMIT} must be a size, such as 8GB"))
}

/// The least of what the machine, the container, `ulimit -v` and the user allow.
fn free_bytes() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    let own = Vec::from_iter(sysinfo::get_current_pid());
    system.refresh_memory();
    let details = ProcessRefreshKind::nothing().with_memory().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&own), false, details);
    let process = own.first().and_then(|&pid| system.process(pid));
    let (resident, mapped) = process.map_or((0, 0), |it| (it.memory(), it.virtual_memory()));
    // A container's own figure for free memory counts cached files as used.
    let container = process.and_then(|it| it.cgroup_limits()).or_else(|| system.cgroup_limits());
    let limits = [
        Some(system.available_memory()).filter(|&bytes| bytes > 0),
        container.map(|it| it.total_memory.saturating_sub(it.rss)),
        // Threads and the allocator reserve addresses that they never use.
        address_space().map(|limit| limit.saturating_sub(mapped) / 3 * 2),
        user_limit().ok().flatten().map(|limit| limit.saturating_sub(resident)),
    ];
    limits.into_iter().flatten().min().unwrap_or(u64::MAX)
}

#[cfg(unix)]
fn address_space() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}
