//! `throng demo`.

use crate::console::Console;
use crate::filming::describe;
use std::path::PathBuf;
use throng_asset::output::check_writable;
use throng_asset::words::counted;
use throng_asset::{Error, Result};
use throng_samples::humanoid;
use throng_walkers::playback::{demo, walkers::Cast};

/// The size of the crowd that is timed.
const CHARACTERS: usize = 10_000;

/// Animates two streams of built-in people that cross on hills and steps, and times a large crowd.
///
/// It needs no file. Open the page that it writes in a browser.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  throng demo
  throng demo -o crossing.html --write-archive person.throng")]
pub struct Args {
    /// The page to write; or a .glb or .csv.
    #[arg(short, long, value_name = "OUT.html", default_value = "throng-demo.html")]
    output: PathBuf,
    /// Also write the built-in humanoid, with its bodies and clips, as an archive.
    #[arg(long, value_name = "OUT.throng")]
    write_archive: Option<PathBuf>,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let whole = |path: &PathBuf| std::path::absolute(path).ok();
    if args.write_archive.as_ref().is_some_and(|archive| whole(archive) == whole(&args.output)) {
        return Err(Error::new("it is both the page and the archive", "give them two names")
            .in_file(&args.output));
    }
    args.write_archive.iter().chain([&args.output]).try_for_each(|path| check_writable(path))?;
    let cast = Cast::built_in()?;
    let summary = demo::write(&cast, &args.output, console)?;
    args.write_archive.iter().try_for_each(|path| humanoid::asset().write(path))?;
    let seconds = demo::frame_cost(&cast, CHARACTERS)?.as_secs_f64();
    console.result(|out| {
        let each = seconds * 1e9 / CHARACTERS as f64;
        let threads = counted(rayon::current_num_threads(), "thread", "threads");
        let frame = seconds * 1e3;
        writeln!(out, "{CHARACTERS} walking people with planted feet, on {threads}:")?;
        writeln!(out, "  {frame:.2} ms a frame, {each:.0} ns per character")?;
        if let Some(path) = &args.write_archive {
            writeln!(out, "{}: the built-in humanoid", path.display())?;
        }
        describe(out, &args.output, &summary)
    })
}
