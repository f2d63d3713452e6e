//! One module for each command.

mod animate;
mod baking;
mod bench;
mod board;
mod build;
mod completions;
mod demo;
mod export;
mod import;
mod inspect;
mod mirror;
mod pair;
mod pose;
mod probe;
mod retarget;
mod verify;

use crate::console::Console;
use clap::{CommandFactory, Parser};
use throng_asset::Result;

/// Imports, retargets, measures and animates characters for crowds.
///
/// Space is right-handed, Y up, in metres. Results go to standard output, progress and warnings to
/// standard error. The exit status is 0 on success, 1 for a bad input or a failed gate, and 2 for
/// a wrong call.
#[derive(Parser)]
#[command(name = "throng", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Demo(demo::Args),
    Animate(animate::Args),
    Import(import::Args),
    Inspect(inspect::Args),
    Pose(pose::Args),
    Retarget(retarget::Args),
    Mirror(mirror::Args),
    Pair(pair::Args),
    Build(build::Args),
    Probe(probe::Args),
    Board(board::Args),
    Verify(verify::Args),
    Export(export::Args),
    Bench(bench::Args),
    Completions(completions::Args),
}

impl Cli {
    /// Does what the command says.
    pub fn run(self, console: &Console) -> Result<()> {
        match self.command {
            Command::Demo(args) => demo::run(args, console),
            Command::Animate(args) => animate::run(args, console),
            Command::Import(args) => import::run(args, console),
            Command::Inspect(args) => inspect::run(args, console),
            Command::Pose(args) => pose::run(args, console),
            Command::Retarget(args) => retarget::run(args, console),
            Command::Mirror(args) => mirror::run(args, console),
            Command::Pair(args) => pair::run(args, console),
            Command::Build(args) => build::run(args, console),
            Command::Probe(args) => probe::run(args, console),
            Command::Board(args) => board::run(args, console),
            Command::Verify(args) => verify::run(args, console),
            Command::Export(args) => export::run(args, console),
            Command::Bench(args) => bench::run(args, console),
            Command::Completions(args) => completions::run(args, Cli::command(), console),
        }
    }
}
