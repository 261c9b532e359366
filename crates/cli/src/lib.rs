//! The `flamewalk` command. Results go to standard output; warnings and errors to standard error.
//!
//! It is a library so that the Python package can hold the command, and call its code.

mod args;
mod caller;
mod commands;
mod files;
pub mod library;
mod secrets;
mod signals;
mod terminal;
mod viewer;

use std::ffi::OsString;
use std::io::{self, ErrorKind};

use clap::{CommandFactory, Parser, Subcommand};

use self::commands::{
    critical_path, decisions, diff, export, frames, gpu, link, open, outline, plan, serve, share,
    summary, top,
};
use self::viewer::site;

/// A timeline viewer for optimizer and executor traces.
///
/// With no command, opens the files in the browser.
#[derive(Parser)]
#[command(name = "flamewalk", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    open: open::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the viewer on this computer only, and open the files in it
    Open(open::Options),
    /// Print a trace's counts, extent and warnings
    Summary(summary::Options),
    /// List a trace's frames, parents first, track by track
    Frames(frames::Options),
    /// Print count, total, self time and percentiles for each name, with frames clipped to --from and --to
    Top(top::Options),
    /// Print the tree of frames, each with what it produced and how it was decided
    Outline(outline::Options),
    /// List the rules, kernels and remarks that applied or declined
    Decisions(decisions::Options),
    /// Print a query plan's nodes with their times, rows and estimates, and what to look at first
    Plan(plan::Options),
    /// Print where each GPU's time went: by step, by operator, in idle gaps and in collectives
    Gpu(gpu::Options),
    /// Print the chain of frames that decided how long a trace or a step took
    CriticalPath(critical_path::Options),
    /// Compare two runs, and fail a build on a lost optimization
    Diff(diff::Options),
    /// Write a trace, or a piece of one that is too large for a browser, as another file
    Export(export::Options),
    /// Print a link that holds the trace itself, and needs no server
    Link(link::Options),
    /// Run a share server: the viewer, and storage for the traces that its links name
    Serve(serve::Options),
    /// Upload a trace to a share server, and print its link
    Share(share::Options),
    /// Delete what was uploaded to a share server
    Unshare(share::Removal),
    /// Write the viewer into a folder, for any static host
    Site { folder: std::path::PathBuf },
    /// Print a script that completes these commands in your shell
    Completions { shell: clap_complete::Shell },
}

/// The exit code for errors, which clap also uses for bad usage. Code 1 means a failed gate.
const BAD_INPUT: u8 = 2;

/// Runs a command line, whose first word is the program. Returns the exit code.
pub fn run_command(args: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = Cli::parse_from(args);
    match run(cli.command.unwrap_or(Command::Open(cli.open))) {
        Ok(code) => code,
        // The reader of our output, such as `head`, has closed the pipe.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe) => 0,
        Err(error) => {
            terminal::report("error", &format!("{error:#}"));
            BAD_INPUT
        }
    }
}

fn run(command: Command) -> anyhow::Result<u8> {
    files::memory::user_limit()?;
    match command {
        Command::Open(options) => open::run(&options)?,
        Command::Summary(options) => summary::run(&options)?,
        Command::Frames(options) => frames::run(&options)?,
        Command::Top(options) => top::run(&options)?,
        Command::Outline(options) => outline::run(&options)?,
        Command::Decisions(options) => decisions::run(&options)?,
        Command::Plan(options) => plan::run(&options)?,
        Command::Gpu(options) => gpu::run(&options)?,
        Command::CriticalPath(options) => critical_path::run(&options)?,
        Command::Diff(options) => return diff::run(&options),
        Command::Export(options) => export::run(&options)?,
        Command::Link(options) => link::run(&options)?,
        Command::Serve(options) => serve::run(&options)?,
        Command::Share(options) => share::run(&options)?,
        Command::Unshare(options) => share::remove(&options)?,
        Command::Site { folder } => site::write(&folder)?,
        Command::Completions { shell } => {
            // Buffer the script, because `generate` would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "flamewalk", &mut script);
            io::Write::write_all(&mut io::stdout(), &script)?;
        }
    }
    Ok(0)
}
