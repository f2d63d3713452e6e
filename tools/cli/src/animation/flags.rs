//! The flags of `throng animate`, but for its input and its output.

use crate::casting::CastFlags;
use crate::console::Console;
use crate::filming::{BonesFlag, parse_rate};
use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;
use throng_asset::Report;
use throng_asset::math::Up;
use throng_files::import::parse_unit;
use throng_trajectories::{TrajectoryOptions, ZMeaning};
use throng_walkers::playback::walkers::WalkSettings;
use throng_walkers::recording::OutputFormat;

/// How trajectories are read, who walks them, and what is written.
#[derive(clap::Args)]
pub struct AnimateFlags {
    /// The input's frames a second, where it does not say. It may be a fraction, such as 30000/1001.
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = parse_fps)]
    pub(super) fps: Option<f64>,
    /// The input's unit, where it does not say: m, cm, mm, in, or a number of metres.
    #[arg(long, value_name = "U", value_parser = parse_unit)]
    pub(super) unit: Option<f64>,
    /// The columns of a table without a header, such as frame,id,x,y. The name _ skips one.
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    pub(super) order: Vec<String>,
    /// The input's vertical axis: y or z. By default it is z, unless y is absent, or stays level
    /// while z moves.
    #[arg(long, value_name = "AXIS")]
    pub(super) up: Option<Up>,
    /// What the input's vertical coordinate means. By default it is body height in a file that
    /// counts frames, if it looks like one, and is otherwise ignored.
    #[arg(long, value_enum, value_name = "MEANING")]
    pub(super) z: Option<ZFlag>,
    #[command(flatten)]
    pub(super) cast: CastFlags,
    /// Only the agents with ids from FROM up to, but without, TO. Either may be left out.
    #[arg(long, value_name = "FROM..TO", allow_hyphen_values = true, value_parser = parse_ids)]
    pub(super) ids: Option<Range<i64>>,
    /// Only the seconds from FROM up to, but without, TO, on the input's clock.
    #[arg(long, value_name = "FROM..TO", allow_hyphen_values = true, value_parser = parse_trim)]
    pub(super) trim: Option<Range<f64>>,
    /// Frames a second in the output. By default it is 25 to 60, and fits the input's frames.
    #[arg(long, value_name = "N", value_parser = parse_rate)]
    pub(super) rate: Option<f64>,
    /// Picks each agent's body and where in its step it starts.
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(super) seed: u64,
    /// Walk across gaps in an agent's samples of up to this long, and hide it in longer ones. By
    /// default it is 2 s, or four of its usual steps if that is more.
    #[arg(long, value_name = "SECONDS", value_parser = parse_gap)]
    pub(super) max_gap: Option<f64>,
    /// Draw these walls on a page, in place of the file's own: WKT in metres, or a Vadere
    /// .scenario.
    #[arg(long, value_name = "FILE.wkt")]
    pub(super) walls: Option<PathBuf>,
    #[command(flatten)]
    pub(super) bones: BonesFlag,
    /// The axes of a .csv.
    #[arg(long, value_enum, default_value_t = AxesFlag::YUp)]
    pub(super) axes: AxesFlag,
    /// Further columns of a .csv.
    #[arg(long, value_enum, value_name = "COLUMN,…", value_delimiter = ',')]
    pub(super) columns: Vec<ColumnFlag>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum ZFlag {
    /// People stand at it, on floors, ramps and stairs that are made from their paths.
    Elevation,
    /// It is how tall each person is.
    Height,
    /// It is ignored.
    None,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum AxesFlag {
    /// The ground point (x, y) is at (x, 0, −y).
    YUp,
    /// Those of the input, in metres. With z up, the ground point (x, y) is at (x, y, 0).
    Input,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum ColumnFlag {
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

fn parse_ids(text: &str) -> Result<Range<i64>, &'static str> {
    parse_range(text, WalkSettings::default().ids)
        .ok_or("expected whole numbers in rising order, such as 0..500 or 500..")
}

fn parse_trim(text: &str) -> Result<Range<f64>, &'static str> {
    parse_range(text, WalkSettings::default().time)
        .ok_or("expected seconds in rising order, such as 10..30.5 or ..60")
}

fn parse_fps(text: &str) -> Result<f64, &'static str> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let rate = frames.parse::<f64>().and_then(|frames| Ok(frames / seconds.parse::<f64>()?));
    rate.map_err(|_| "expected frames a second, such as 25 or 30000/1001")
}

fn parse_gap(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&seconds| seconds > 0.0).ok_or("expected seconds above 0")
}

impl AnimateFlags {
    /// The files that the flags name.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.cast.inputs().chain(&self.walls)
    }

    /// Drops what an output of this format cannot hold, with a warning.
    pub(crate) fn for_format(mut self, format: OutputFormat, console: &Console) -> Self {
        self.bones.drop_unless_table(format, console);
        if format != OutputFormat::Table && (self.axes != AxesFlag::YUp || !self.columns.is_empty())
        {
            console.warn("--axes and --columns apply to .csv only");
            self.columns.clear();
        }
        if self.walls.is_some() && format != OutputFormat::Page {
            console.warn("--walls applies to .html only");
        }
        self
    }

    pub(super) fn trajectory_options(&self) -> TrajectoryOptions {
        let z = self.z.map(|flag| match flag {
            ZFlag::Elevation => ZMeaning::Elevation,
            ZFlag::Height => ZMeaning::BodyHeight,
            ZFlag::None => ZMeaning::Nothing,
        });
        TrajectoryOptions {
            fps: self.fps,
            unit: self.unit,
            up: self.up,
            z,
            order: self.order.clone(),
        }
    }
}
