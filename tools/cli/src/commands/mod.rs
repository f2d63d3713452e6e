//! One module for each command.

mod animate;
mod baking;
mod bench;
mod board;
mod build;
mod completions;
mod demo;
mod export;
mod filming;
mod import;
mod inspect;
mod mirror;
mod pair;
mod pose;
mod probe;
mod retarget;
mod verify;

use crate::console::Console;
use throng_asset::Result;

#[derive(clap::Subcommand)]
pub enum Command {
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

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Demo(args) => demo::run(args, console),
            Self::Animate(args) => animate::run(args, console),
            Self::Import(args) => import::run(args, console),
            Self::Inspect(args) => inspect::run(args, console),
            Self::Pose(args) => pose::run(args, console),
            Self::Retarget(args) => retarget::run(args, console),
            Self::Mirror(args) => mirror::run(args, console),
            Self::Pair(args) => pair::run(args, console),
            Self::Build(args) => build::run(args, console),
            Self::Probe(args) => probe::run(args, console),
            Self::Board(args) => board::run(args, console),
            Self::Verify(args) => verify::run(args, console),
            Self::Export(args) => export::run(args, console),
            Self::Bench(args) => bench::run(args, console),
            Self::Completions(args) => completions::run(args, console),
        }
    }
}
