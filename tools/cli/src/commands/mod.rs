//! One module for each command.

mod completions;
mod verify;

use crate::console::Console;
use throng_bake::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Verify(verify::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Verify(args) => verify::run(args, console),
            Self::Completions(args) => completions::run(args, console),
        }
    }
}
