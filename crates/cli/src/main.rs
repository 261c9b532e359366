//! The `flamewalk` command.

/// Each stage of a load frees blocks that another thread allocated. The system's allocator keeps
/// those for that thread, which costs half as much memory again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    flamewalk::run_command(std::env::args_os()).into()
}
