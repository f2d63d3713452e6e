//! `throng verify`.

use crate::console::Console;
use std::path::PathBuf;
use throng_asset::{Asset, Result};

/// Checks every byte of an archive.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  throng verify hero.throng")]
pub struct Args {
    /// The archive to check.
    archive: PathBuf,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let archive = Asset::open_archive(&args.archive)?;
    for (index, database) in archive.databases().iter().enumerate() {
        throng_databases::checked_index(database, archive.index_words(index))
            .map_err(|error| error.in_file(&args.archive))?;
    }
    let file = args.archive.display();
    let bytes = archive.size();
    console.result(|out| writeln!(out, "{file}: all {bytes} bytes are sound"))
}
