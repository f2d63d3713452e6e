//! `throng animate`.

use super::filming::{BonesFlag, describe, parse_rate, people};
use super::meshes::MeshFlags;
use crate::console::Console;
use crate::destination::Destination;
use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;
use throng_asset::{Error, Report, Result};
use throng_files::import::{Up, parse_unit, stem};
use throng_viewer::{Colouring, Page, Panel};
use throng_walkers::playback::walkers::{Cast, WalkSettings, animate, input_rate};
use throng_walkers::recording::{Axes, ExtraColumn, OutputFormat, Table, choose_bones};
use throng_walkers::trajectory::{self, Trajectories, ZMeaning};

/// Turns pedestrian trajectories into walking people.
///
/// It reads PeTrack and PedPy text, HDF5 of the Jülich archive, CSV, and the files of JuPedSim,
/// Vadere, Viswalk, Pathfinder and SUMO. OUT is a page to watch (.html), skinned people (.glb),
/// or a table of bone positions (.csv). The poses are synthesised from the positions; they are not
/// measured.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  throng animate bottleneck.txt -o bottleneck.html --walls geometry.wkt
  throng animate corridor.txt --fps 16 --unit cm --trim 10..30 -o corridor.glb
  throng animate eth.txt --order frame,id,x,y --fps 25 -o eth.html
  throng animate bottleneck.txt --mesh hero.glb -o hero.html
  throng animate station.csv --z elevation -o station.html
  throng animate bottleneck.txt --archive hero.throng --database people -o hero.html
  throng animate run.sqlite --ids 0..500 --bones hips,leftFoot,rightFoot \\
      --axes input --columns frame,heading,contacts -o part-0.csv")]
pub struct Args {
    /// The trajectory file, which may be compressed with gzip.
    #[arg(value_name = "TRAJECTORIES")]
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// The input's frames a second, where it does not say. It may be a fraction, such as 30000/1001.
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = parse_fps)]
    fps: Option<f64>,
    /// The input's unit, where it does not say: m, cm, mm, in, or a number of metres.
    #[arg(long, value_name = "U", value_parser = parse_unit)]
    unit: Option<f64>,
    /// The columns of a table without a header, such as frame,id,x,y. The name _ skips one.
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    order: Vec<String>,
    /// The input's vertical axis: y or z. By default it is z, unless y is absent, or stays level
    /// while z moves.
    #[arg(long, value_name = "AXIS")]
    up: Option<Up>,
    /// What the input's vertical coordinate means. By default it is body height in a file that
    /// counts frames, if it looks like one, and is otherwise ignored.
    #[arg(long, value_enum, value_name = "MEANING")]
    z: Option<ZFlag>,
    /// Use the rig, bodies and gaits of this archive, in place of the built-in humanoid.
    #[arg(long, value_name = "A")]
    archive: Option<PathBuf>,
    /// Use this clip of the archive as a gait or the idle, in place of those that are found. It may
    /// be given several times.
    #[arg(long = "clip", value_name = "NAME", requires = "archive")]
    clips: Vec<String>,
    /// Move people by motion matching in this database of the archive, in place of its gaits.
    #[arg(long, value_name = "NAME", requires = "archive", conflicts_with = "clips")]
    database: Option<String>,
    /// An archive with clips that the database retargets as they play. It may be given several times.
    #[arg(long, value_name = "ARCHIVE", requires = "database")]
    clips_from: Vec<PathBuf>,
    #[command(flatten)]
    meshes: MeshFlags,
    /// Only the agents with ids from FROM up to, but without, TO. Either may be left out.
    #[arg(long, value_name = "FROM..TO", allow_hyphen_values = true, value_parser = parse_ids)]
    ids: Option<Range<i64>>,
    /// Only the seconds from FROM up to, but without, TO, on the input's clock.
    #[arg(long, value_name = "FROM..TO", allow_hyphen_values = true, value_parser = parse_trim)]
    trim: Option<Range<f64>>,
    /// Frames a second in the output. By default it is 25 to 60, and fits the input's frames.
    #[arg(long, value_name = "N", value_parser = parse_rate)]
    rate: Option<f64>,
    /// Picks each agent's body and where in its step it starts.
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Walk across gaps in an agent's samples of up to this long, and hide it in longer ones. By
    /// default it is 2 s, or four of its usual steps if that is more.
    #[arg(long, value_name = "SECONDS", value_parser = parse_gap)]
    max_gap: Option<f64>,
    /// Draw these walls on a page, in place of the file's own: WKT in metres, or a Vadere
    /// .scenario.
    #[arg(long, value_name = "FILE.wkt")]
    walls: Option<PathBuf>,
    #[command(flatten)]
    bones: BonesFlag,
    /// The axes of a .csv.
    #[arg(long, value_enum, default_value_t = AxesFlag::YUp)]
    axes: AxesFlag,
    /// Further columns of a .csv.
    #[arg(long, value_enum, value_name = "COLUMN,…", value_delimiter = ',')]
    columns: Vec<ColumnFlag>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ZFlag {
    /// People stand at it, on floors, ramps and stairs that are made from their paths.
    Elevation,
    /// It is how tall each person is.
    Height,
    /// It is ignored.
    None,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum AxesFlag {
    /// The ground point (x, y) is at (x, 0, −y).
    YUp,
    /// Those of the input, in metres. With z up, the ground point (x, y) is at (x, y, 0).
    Input,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ColumnFlag {
    /// The input's frame number, which is fractional between its frames.
    Frame,
    /// The way that the person faces, in radians.
    Heading,
    /// `left_contact` and `right_contact`: 1 while that foot touches the ground.
    Contacts,
}

/// Reads `FROM..TO`, where an end that is left out is that of `all`.
fn parse_range<T: FromStr + PartialOrd>(text: &str, all: Range<T>) -> Option<Range<T>> {
    let end = |text: &str, open: T| {
        if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() }
    };
    let (from, to) = text.split_once("..")?;
    Some(end(from, all.start)?..end(to, all.end)?).filter(|range| range.start <= range.end)
}

fn parse_ids(text: &str) -> std::result::Result<Range<i64>, &'static str> {
    parse_range(text, WalkSettings::default().ids)
        .ok_or("expected whole numbers in rising order, such as 0..500 or 500..")
}

fn parse_trim(text: &str) -> std::result::Result<Range<f64>, &'static str> {
    parse_range(text, WalkSettings::default().time)
        .ok_or("expected seconds in rising order, such as 10..30.5 or ..60")
}

fn parse_fps(text: &str) -> std::result::Result<f64, &'static str> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let rate = frames.parse::<f64>().and_then(|frames| Ok(frames / seconds.parse::<f64>()?));
    rate.map_err(|_| "expected frames a second, such as 25 or 30000/1001")
}

fn parse_gap(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|&seconds| seconds > 0.0).ok_or("expected seconds above 0")
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let output = args.destination.apart_from(
        [&args.file].into_iter().chain(&args.archive).chain(&args.clips_from).chain(&args.walls),
    )?;
    let format = OutputFormat::of(output)?;
    let z = args.z.map(|flag| match flag {
        ZFlag::Elevation => ZMeaning::Elevation,
        ZFlag::Height => ZMeaning::BodyHeight,
        ZFlag::None => ZMeaning::Nothing,
    });
    let Args { fps, unit, up, .. } = args;
    let options = trajectory::TrajectoryOptions { fps, unit, up, z, order: args.order.clone() };
    let trajectories = trajectory::read(&args.file, &options, console)?;
    console.note(&format!("{}: {}", args.file.display(), contents(&trajectories)));
    let meshes = args.meshes.read(&args.destination, format != OutputFormat::Table, console)?;
    let cast = match (&args.archive, &args.database) {
        (Some(archive), Some(name)) => {
            Cast::read_searching(archive, name, &args.clips_from, console)?
        }
        (Some(archive), None) => Cast::read(archive, &args.clips, console)?,
        (None, _) => match meshes.first() {
            Some(first) => Cast::built_in_on(first, console)?,
            None => Cast::built_in()?,
        },
    };
    let cast = cast.with_meshes(&meshes, console)?;
    let all = WalkSettings::default();
    let mut page = Page::new(stem(&args.file));
    page.note = "Positions are the file's; poses are synthesised".to_owned();
    page.colouring = Colouring::Actor;
    let settings = WalkSettings {
        ids: args.ids.clone().unwrap_or(all.ids),
        time: args.trim.clone().unwrap_or(all.time),
        rate: args.rate,
        seed: args.seed,
        max_gap: args.max_gap,
        table: args.table(&trajectories, &cast, format, console)?,
        page,
        panel: Panel { walls: args.walls(&trajectories, format, console)?, ..all.panel },
        ..all
    };
    let summary = animate(&trajectories, &cast, &settings, output, console)
        .map_err(|error| error.in_file(&args.file))?;
    console.result(|out| describe(out, output, &summary))
}

/// What was read, in the terms that `--ids` and `--trim` take.
fn contents(trajectories: &Trajectories) -> String {
    let Trajectories { format, fps, agents, .. } = trajectories;
    let [first, last] = trajectories.ids();
    let [start, end] = trajectories.span();
    let rate = fps.map(|fps| format!(" at {} fps", (fps * 1e4).round() / 1e4)).unwrap_or_default();
    let people = people(agents.len());
    format!("{format}, {people}, ids {first} to {last}, from {start:.2} s to {end:.2} s{rate}")
}

impl Args {
    fn table(
        &self,
        trajectories: &Trajectories,
        cast: &Cast,
        format: OutputFormat,
        console: &Console,
    ) -> Result<Table> {
        // The looks are bodies of one rig, so they have the same bones.
        let bones = choose_bones(cast.rig(), &self.bones.for_format(format, console), console)
            .map_err(|error| Error { file: self.archive.clone(), ..error })?;
        let mut table = Table { bones: vec![bones; cast.look_count()], ..Table::default() };
        if format != OutputFormat::Table && (self.axes != AxesFlag::YUp || !self.columns.is_empty())
        {
            console.warn("--axes and --columns apply to .csv only");
            return Ok(table);
        }
        let is_z_up = self.axes == AxesFlag::Input && trajectories.up == Up::Z;
        table.axes = if is_z_up { Axes::ZUp } else { Axes::YUp };
        let no_frames = || {
            Error::new(
                "its times are uneven, so it has no frame numbers",
                "pass --fps, or join on time and leave frame out of --columns",
            )
            .in_file(&self.file)
        };
        for column in &self.columns {
            let column = match column {
                ColumnFlag::Frame => {
                    ExtraColumn::Frame(input_rate(trajectories).ok_or_else(no_frames)?)
                }
                ColumnFlag::Heading => ExtraColumn::Heading,
                ColumnFlag::Contacts => ExtraColumn::Contacts,
            };
            if !table.columns.contains(&column) {
                table.columns.push(column);
            }
        }
        Ok(table)
    }

    /// The walls as (x, z) points.
    fn walls(
        &self,
        trajectories: &Trajectories,
        format: OutputFormat,
        console: &Console,
    ) -> Result<Vec<Vec<[f64; 2]>>> {
        if self.walls.is_some() && format != OutputFormat::Page {
            console.warn("--walls applies to .html only");
        }
        let given = self.walls.as_ref().map(|path| trajectory::read_walls(path)).transpose()?;
        let walls = given.as_ref().unwrap_or(&trajectories.walls).iter();
        // Walls are in the input's own coordinates, which with y up are x and z already.
        let sign = if trajectories.up == Up::Y { 1.0 } else { -1.0 };
        Ok(walls.map(|wall| wall.iter().map(|&[x, y]| [x, sign * y]).collect()).collect())
    }
}
