//! Tells from a header's names which column is which.

use super::units::{length_unit, time_unit};

/// The names of each column, in lower case and without punctuation, the likeliest first.
const ID: &[&str] = &[
    "pedestrianid",
    "pedid",
    "persid",
    "personid",
    "agentid",
    "trackid",
    "occupantid",
    "id",
    "trajectoryid",
    "trajid",
    "objectid",
    "pid",
    "uid",
    "pedestrian",
    "ped",
    "person",
    "agent",
    "track",
    "occupant",
    "particle",
    "name",
];
const SECONDS: &[&str] = &[
    "time",
    "simtime",
    "t",
    "simulationtime",
    "starttime",
    "timestamp",
    "seconds",
    "sec",
    "elapsed",
    "elapsedtime",
    "zeit",
];
const FRAME: &[&str] = &[
    "frame",
    "fr",
    "frameid",
    "framenumber",
    "framenum",
    "frameno",
    "frameindex",
    "frameidx",
    "frames",
    "timestep",
    "step",
    "tick",
];
/// With `_` standing for the axis.
const POSITION: &[&str] = &[
    "_",
    "pos_",
    "_pos",
    "position_",
    "_position",
    "start_",
    "_coord",
    "coord_",
    "_coordinate",
    "coordinate_",
    "location_",
    "loc_",
    "world_",
    "_world",
    "p_",
    "_est",
    "_center",
    "center_",
];
const ORIENTATION: &[&str] = &["ori_", "orientation_", "dir_", "direction_", "heading_"];
const HEIGHT: &[&str] = &["height", "bodyheight"];

/// A column, with the unit that its name or the row under it gives.
#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    pub index: usize,
    pub unit: Option<String>,
}

/// The columns of a table of trajectories.
#[derive(Clone, Debug, Default)]
pub(super) struct Columns {
    pub id: Column,
    pub time: Column,
    /// Whether `time` counts frames.
    pub counts_frames: bool,
    pub position: [Column; 2],
    pub z: Option<Column>,
    pub height: Option<Column>,
    pub orientation: Option<[Column; 2]>,
    /// The time, x and y at which a step ends.
    pub end: Option<[Column; 3]>,
    pub end_z: Option<Column>,
}

impl Columns {
    /// PeTrack's order: `id frame x y [z]`.
    pub fn by_position(count: usize) -> Self {
        let [id, time, x, y, z] = [0, 1, 2, 3, 4].map(|index| Column { index, unit: None });
        let z = (count > 4).then_some(z);
        Self { id, time, counts_frames: true, position: [x, y], z, ..Self::default() }
    }

    /// The columns of a header, if it names an id, a time, an x and a y, each once.
    pub fn by_name(header: &[String]) -> Option<Self> {
        let names: Vec<_> = header.iter().map(|cell| name_and_unit(cell)).collect();
        let find = |wanted: &[&str], axis: &str| {
            let bearers = wanted.iter().map(|name| name.replace('_', axis)).map(|wanted| {
                (0..names.len()).filter(|&index| names[index].0 == wanted).collect::<Vec<_>>()
            });
            match bearers.into_iter().find(|bearers| !bearers.is_empty())?[..] {
                [index] => Some(Column { index, unit: names[index].1.clone() }),
                _ => None,
            }
        };
        let pair = |wanted| Some([find(wanted, "x")?, find(wanted, "y")?]);
        let end = || Some([find(&["endtime"], "")?, find(&["endx"], "")?, find(&["endy"], "")?]);
        let seconds = find(SECONDS, "");
        let is_frames =
            |time: &Column| time.unit.as_ref().is_some_and(|unit| unit.starts_with("frame"));
        Some(Self {
            id: find(ID, "")?,
            counts_frames: seconds.as_ref().is_none_or(is_frames),
            end: end().filter(|_| seconds.is_some()),
            time: seconds.or_else(|| find(FRAME, ""))?,
            position: pair(POSITION)?,
            z: find(POSITION, "z"),
            end_z: find(&["endz"], ""),
            height: find(HEIGHT, ""),
            orientation: pair(ORIENTATION),
        })
    }

    /// Takes units from a row under the header, if that is what the row holds.
    pub fn take_units(&mut self, row: &[String]) -> bool {
        let unit = |column: &Column| {
            let cell = row.get(column.index)?.trim_matches(['(', ')', '[', ']', ' ']);
            cell.contains(char::is_alphabetic).then(|| cell.to_lowercase())
        };
        let is_word =
            |index: usize| row.get(index).is_some_and(|cell| !cell.contains(char::is_numeric));
        let is_units = is_word(self.id.index) && self.numeric().all(is_word);
        if is_units {
            let others = self.z.iter_mut().chain(&mut self.end_z).chain(&mut self.height);
            let others = others.chain([&mut self.time]);
            for column in self.position.iter_mut().chain(others) {
                column.unit = unit(column).or(column.unit.take());
            }
        }
        is_units
    }

    /// The columns that every row must fill with numbers.
    pub fn numeric(&self) -> impl Iterator<Item = usize> {
        let columns = self.position.iter().chain([&self.time]).chain(self.end.iter().flatten());
        columns.map(|column| column.index)
    }
}

/// Splits `x/m`, `Pos X [cm]`, `time_ms` or `startX-PID1` into a bare name and a unit.
fn name_and_unit(cell: &str) -> (String, Option<String>) {
    let cell = cell.to_lowercase();
    let cell = match cell.rsplit_once("-pid") {
        Some((name, number)) if number.parse::<u32>().is_ok() => name,
        _ => &cell,
    };
    let is_unit = |word: &str| length_unit(word).or(time_unit(word)).is_some();
    let suffix = || cell.rsplit_once(['_', ' ', '.']).filter(|(_, word)| is_unit(word));
    let (name, unit) = cell.split_once(['/', '(', '[']).or_else(suffix).unwrap_or((cell, ""));
    let name = name.trim_end().trim_end_matches(" in").trim_end_matches("_in");
    let unit = unit.trim_matches([')', ']', ' ']).trim_start_matches("in ");
    let name = name.chars().filter(|letter| letter.is_alphanumeric()).collect();
    (name, (!unit.is_empty()).then(|| unit.to_owned()))
}
