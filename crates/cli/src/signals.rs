//! Ctrl+C and SIGTERM, for the commands that have something to clean up first.

use std::ffi::c_int;
use std::io;

use signal_hook::consts::SIGINT;

/// From this call on, neither signal ends the process. The future gives the first that arrives.
#[cfg(unix)]
pub(crate) fn stop() -> io::Result<impl Future<Output = c_int> + Send> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => SIGINT,
            _ = terminate.recv() => signal_hook::consts::SIGTERM,
        }
    })
}

#[cfg(not(unix))]
pub(crate) fn stop() -> io::Result<impl Future<Output = c_int> + Send> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        SIGINT
    })
}

/// Ends the process as the signal would have, so that a shell also stops its loop or script.
pub(crate) fn exit_by(signal: c_int) -> ! {
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal)
}
