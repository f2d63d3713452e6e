//! The `throng` program: arguments, reports and the viewer page.

#![deny(unsafe_code)]

mod commands;
mod console;
mod destination;

use clap::Parser;
use std::process::ExitCode;

/// Imports, retargets, measures and animates characters for crowds.
///
/// Space is right-handed, Y up, in metres. Results go to standard output, progress and warnings to
/// standard error. The exit status is 0 on success, 1 for a bad input or a failed gate, and 2 for
/// a wrong call.
#[derive(Parser)]
#[command(name = "throng", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let console = console::Console::default();
    match Cli::parse().command.run(&console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console.error(&error);
            ExitCode::FAILURE
        }
    }
}
