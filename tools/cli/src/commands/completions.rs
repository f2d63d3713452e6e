//! `throng completions`.

use crate::console::Console;
use throng_asset::Result;

/// Prints a script that makes a shell complete throng's commands and flags.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  throng completions bash > ~/.local/share/bash-completion/completions/throng"
)]
pub struct Args {
    /// The shell.
    shell: clap_complete::Shell,
}

pub fn run(args: Args, mut program: clap::Command, console: &Console) -> Result<()> {
    // The generator panics when a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "throng", &mut script);
    console.result(|out| out.write_all(&script))
}
