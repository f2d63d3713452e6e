//! Trajectories and a cast that have been read, and can be written or posed any number of times.

mod flags;

pub use flags::AnimateFlags;

use crate::casting::{panel_walls, walkers_page};
use crate::console::Console;
use crate::destination::{Destination, anchored};
use flags::{AxesFlag, ColumnFlag};
use std::ops::Range;
use std::path::{Path, PathBuf};
use throng_asset::math::Up;
use throng_asset::words::counted;
use throng_asset::{Error, Report, Result};
use throng_trajectories::{Trajectories, Wall, read_walls};
use throng_viewer::Panel;
use throng_walkers::playback::walkers::{
    Cast, Summary, WalkSettings, animate, id_ranges, input_rate, pose_arrays,
};
use throng_walkers::recording::{Axes, ExtraColumn, PoseArrays, Table, bone_labels};

/// What a host has in memory, in place of files.
#[derive(Default)]
pub struct InMemory {
    /// The bytes of the trajectories. Their path is then only what messages call them.
    pub trajectories: Option<Vec<u8>>,
    /// Walls in the input's coordinates, in metres.
    pub walls: Option<Vec<Wall>>,
}

/// All that `throng animate` needs but its output.
pub struct AnimateJob {
    file: PathBuf,
    /// Every file that was read.
    inputs: Vec<PathBuf>,
    trajectories: Trajectories,
    cast: Cast,
    settings: WalkSettings,
}

impl AnimateJob {
    /// Reads the trajectories, the cast and the walls.
    pub fn read(
        file: &Path,
        flags: AnimateFlags,
        given: InMemory,
        console: &Console,
    ) -> Result<Self> {
        let options = flags.trajectory_options();
        let trajectories = match &given.trajectories {
            Some(bytes) => throng_trajectories::parse(bytes, &options, console)
                .map_err(|error| error.in_file(file))?,
            None => throng_trajectories::read(file, &options, console)?,
        };
        console.note(&format!("{}: {}", file.display(), contents(&trajectories)));
        let (cast, mut inputs) = flags.cast.read(console)?;
        inputs.extend(flags.walls.iter().map(PathBuf::as_path).chain([file]).map(anchored));
        let table =
            table(&flags, &trajectories, &cast, console).map_err(|error| error.in_file(file))?;
        let walls =
            given.walls.map(Ok).or_else(|| flags.walls.as_deref().map(read_walls)).transpose()?;
        let walls = panel_walls(walls.as_ref().unwrap_or(&trajectories.walls), trajectories.up);
        let all = WalkSettings::default();
        let settings = WalkSettings {
            ids: flags.ids.unwrap_or(all.ids),
            time: flags.trim.unwrap_or(all.time),
            rate: flags.rate,
            seed: flags.seed,
            max_gap: flags.max_gap,
            table,
            page: walkers_page(file),
            panel: Panel { walls, ..all.panel },
            ..all
        };
        Ok(Self { file: file.to_owned(), inputs, trajectories, cast, settings })
    }

    /// Writes a page, a GLB file or a table, unless that would replace a file that was read.
    pub fn write(&self, destination: &Destination, console: &Console) -> Result<Summary> {
        let output = destination.apart_from(&self.inputs)?;
        animate(&self.trajectories, &self.cast, &self.settings, output, console)
            .map_err(|error| error.in_file(&self.file))
    }

    /// The numbers of the table, for all the chosen people or for one of [`Self::chunks`].
    pub fn arrays(&self, chunk: Option<Range<i64>>, console: &Console) -> Result<PoseArrays> {
        let settings = WalkSettings {
            ids: chunk.unwrap_or(self.settings.ids.clone()),
            ..self.settings.clone()
        };
        pose_arrays(&self.trajectories, &self.cast, &settings, console)
            .map_err(|error| error.in_file(&self.file))
    }

    /// Ranges of ids with at most `most_poses` each, or else one person.
    pub fn chunks(&self, most_poses: u64) -> Vec<Range<i64>> {
        id_ranges(&self.trajectories, &self.settings, most_poses)
    }

    /// The names of the table's columns.
    pub fn header(&self) -> Vec<&'static str> {
        self.settings.table.header()
    }

    /// The role, or else the name, of each bone in the table.
    pub fn bone_labels(&self) -> Vec<String> {
        let labels = bone_labels(self.cast.rig());
        self.settings.table.bones[0].iter().map(|&bone| labels[bone].clone()).collect()
    }

    /// What was read, in a line.
    pub fn contents(&self) -> String {
        format!("{}: {}", self.file.display(), contents(&self.trajectories))
    }
}

/// What was read, in the terms that `--ids` and `--trim` take.
fn contents(trajectories: &Trajectories) -> String {
    let Trajectories { format, fps, agents, .. } = trajectories;
    let [first, last] = trajectories.ids();
    let [start, end] = trajectories.span();
    let rate = fps.map(|fps| format!(" at {} fps", (fps * 1e4).round() / 1e4)).unwrap_or_default();
    let people = counted(agents.len(), "person", "people");
    format!("{format}, {people}, ids {first} to {last}, from {start:.2} s to {end:.2} s{rate}")
}

fn table(
    flags: &AnimateFlags,
    trajectories: &Trajectories,
    cast: &Cast,
    console: &Console,
) -> Result<Table> {
    // The looks are bodies of one rig, so they have the same bones.
    let bones = flags.cast.choose_bones(cast, &flags.bones.names(), console)?;
    let is_z_up = flags.axes == AxesFlag::Input && trajectories.up == Up::Z;
    let no_frames = || {
        Error::new(
            "its times are uneven, so it has no frame numbers",
            "pass --fps, or join on time and leave frame out of --columns",
        )
    };
    let mut columns = Vec::new();
    for column in &flags.columns {
        let column = match column {
            ColumnFlag::Frame => {
                ExtraColumn::Frame(input_rate(trajectories).ok_or_else(no_frames)?)
            }
            ColumnFlag::Heading => ExtraColumn::Heading,
            ColumnFlag::Contacts => ExtraColumn::Contacts,
        };
        if !columns.contains(&column) {
            columns.push(column);
        }
    }
    if trajectories.has_unused_frames && flags.columns.contains(&ColumnFlag::Frame) {
        console.warn(
            "the frames of --columns are counted from the times, and may differ from the table's own; join on time, or leave the time column out",
        );
    }
    let axes = if is_z_up { Axes::ZUp } else { Axes::YUp };
    Ok(Table { bones: vec![bones; cast.look_count()], axes, columns })
}
