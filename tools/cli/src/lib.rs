//! The `throng` program: arguments and reports.
//!
//! It is a library so that the Python package can offer the same work, under the same flags and in the
//! same words. Only the program's flags are promised, and nothing of this API.

#![deny(unsafe_code)]

mod animation;
mod casting;
mod commands;
mod console;
mod destination;
mod escape;
mod filming;
mod flags;
mod meshes;
mod poser;
#[cfg(unix)]
mod signals;

pub use animation::{AnimateFlags, AnimateJob, InMemory};
pub use casting::{CastFlags, panel_walls, walkers_page};
pub use console::Console;
pub use destination::{Destination, anchored};
pub use flags::parse_flags;
pub use poser::Poser;

use clap::Parser;
use commands::Cli;
use std::ffi::OsString;
use throng_asset::Result;

/// Runs the program on a command line that starts with its own name, and gives its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    #[cfg(unix)]
    signals::clean_up_on_interrupt();
    let console = Console::default();
    match Cli::try_parse_from(arguments).map(|command| command.run(&console)) {
        Ok(Ok(())) => 0,
        Ok(Err(error)) => {
            console.error(&error);
            1
        }
        // This is also how `--help` and `--version` end.
        Err(wrong_call) => {
            let _ = wrong_call.print();
            if wrong_call.use_stderr() { 2 } else { 0 }
        }
    }
}

/// Runs one command, given by its name and its arguments.
pub fn run(words: &[OsString], console: &Console) -> Result<()> {
    parse_flags::<Cli>(words)?.run(console)
}
