//! `throng bench`.

use crate::console::Console;
use clap::builder::PossibleValuesParser;
use serde_json::json;
use std::path::PathBuf;
use std::time::Instant;
use throng::{Format, Layout, Simd};
use throng_asset::{Error, Result};
use throng_samples::humanoid;
use throng_samples::scenarios::{self, Scenario, ScenarioSettings};

/// Frames that are run before any is timed, to touch the buffer and settle the caches.
const WARM_UP_FRAMES: usize = 3;

/// Times a crowd: the median frame's wall time for each character.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  throng bench --scenario blend2 --archive hero.throng --threads 1 --json"
)]
pub struct Args {
    /// The work that each character does.
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(scenarios::names()))]
    scenario: String,
    /// The rig and clips to use, instead of the built-in humanoid's.
    #[arg(long, value_name = "A")]
    archive: Option<PathBuf>,
    /// The size of the crowd.
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    characters: u32,
    /// How many frames are timed.
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    frames: u32,
    /// How many threads run a frame; by default one for each core.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,
    /// The vector instructions; by default the widest that the CPU has.
    #[arg(long, value_enum)]
    simd: Option<SimdFlag>,
    /// How each matrix of the palette is stored.
    #[arg(long, value_enum, default_value_t = FormatFlag::Rows3x4)]
    format: FormatFlag,
    /// Leave out the padding that makes each character's row a multiple of 64 bytes.
    #[arg(long)]
    unpadded: bool,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SimdFlag {
    Portable,
    Avx2,
    Avx512,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatFlag {
    Rows3x4,
    Columns3x4,
    Rows4x4,
    Columns4x4,
    Half,
    DualQuaternion,
}

impl Args {
    fn settings(&self) -> ScenarioSettings {
        let layout = Layout::palette().format(match self.format {
            FormatFlag::Rows3x4 => Format::Rows3x4,
            FormatFlag::Columns3x4 => Format::Columns3x4,
            FormatFlag::Rows4x4 => Format::Rows4x4,
            FormatFlag::Columns4x4 => Format::Columns4x4,
            FormatFlag::Half => Format::HalfRows3x4,
            FormatFlag::DualQuaternion => Format::DualQuaternion,
        });
        let simd = self.simd.map_or_else(Simd::best, |level| match level {
            SimdFlag::Portable => Simd::Portable,
            SimdFlag::Avx2 => Simd::Avx2,
            SimdFlag::Avx512 => Simd::Avx512,
        });
        ScenarioSettings {
            characters: self.characters as usize,
            simd,
            layout: if self.unpadded { layout.unpadded() } else { layout },
        }
    }

    fn scenario(&self) -> Result<Scenario> {
        let Some(path) = &self.archive else {
            return Scenario::new(&self.scenario, &humanoid::asset().to_bytes()?, &self.settings());
        };
        let bytes = std::fs::read(path).map_err(|cause| Error::reading(path, cause))?;
        Scenario::new(&self.scenario, &bytes, &self.settings()).map_err(|error| error.in_file(path))
    }
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(args.threads.unwrap_or(0) as usize).build();
    let pool = pool.map_err(|cause| {
        Error::new(format!("cannot start the threads: {cause}"), "lower --threads")
    })?;
    let mut scenario = pool.install(|| args.scenario())?;
    let mut frames = Vec::new();
    let floor = pool.install(|| {
        for _ in 0..WARM_UP_FRAMES + args.frames as usize {
            let start = Instant::now();
            scenario.frame()?;
            frames.push(start.elapsed().as_secs_f64());
        }
        Ok::<_, Error>(scenario.write_floor())
    })?;

    let frames = &mut frames[WARM_UP_FRAMES..];
    let crowd = scenario.crowd();
    frames.sort_by(f64::total_cmp);
    // This gives nanoseconds for each character, to one decimal.
    let each = |seconds: f64| (seconds * 1e10 / f64::from(args.characters)).round() / 10.0;
    let [median, slowest, floor] =
        [frames[frames.len() / 2], frames[frames.len() - 1], floor].map(each);
    let bones = scenario.bones();
    let threads = pool.current_num_threads();
    let simd = crowd.simd().name();
    let state = crowd.state_bytes_per_character();
    let row = crowd.row_bytes(0)?;
    let Args { scenario, characters, .. } = &args;
    console.result(|out| {
        if args.json {
            let figures = json!({
                "scenario": scenario, "characters": characters, "bones": bones, "threads": threads, "simd": simd,
                "ns_per_character": median, "slowest_ns_per_character": slowest, "write_floor_ns": floor,
                "state_bytes_per_character": state, "output_bytes_per_character": row,
            });
            return writeln!(out, "{figures:#}");
        }
        writeln!(out, "{scenario}: {characters} characters of {bones} bones, {simd}, threads: {threads}")?;
        writeln!(out, "  {median} ns each in the median frame, {slowest} in the slowest, {floor} only to write")?;
        writeln!(out, "  {state} bytes of state and {row} of output each")
    })
}
