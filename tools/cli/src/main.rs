//! The `throng` program: arguments and reports.

#![deny(unsafe_code)]

mod commands;
mod console;
mod destination;
mod escape;
#[cfg(unix)]
mod signals;

use clap::Parser;
use commands::Cli;
use std::process::ExitCode;

fn main() -> ExitCode {
    #[cfg(unix)]
    signals::clean_up_on_interrupt();
    let console = console::Console::default();
    match Cli::parse().run(&console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console.error(&error);
            ExitCode::FAILURE
        }
    }
}
