//! Tells from a header's names which column is which.

use super::names::{
    ANGLE, DEGREES, FRAME, HEIGHT, ID, ORIENTATION, OTHER_TIMES, POSITION, SECONDS, SUMO_TIME,
    VISWALK_MARK, name_and_unit,
};
use crate::TrajectoryFormat;
use crate::text::excerpt;
use std::fmt::{self, Display};
use throng_asset::math::Up;

/// A column, with the unit that its name or the row under it gives.
#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    pub index: usize,
    /// Which number of the cell it is, where a cell holds a whole point as `x y z`.
    part: Option<usize>,
    pub unit: Option<String>,
}

impl Column {
    /// Its text in a row, unless the row ends before it.
    pub fn cell<'a>(&self, cells: &[&'a str]) -> Option<&'a str> {
        let cell = cells.get(self.index)?;
        Some(self.part.map_or(cell, |part| cell.split_whitespace().nth(part).unwrap_or_default()))
    }
}

/// The columns of a table of trajectories.
#[derive(Clone, Debug)]
pub(super) struct Columns {
    pub format: TrajectoryFormat,
    /// What the file calls each column, if it calls them anything.
    pub names: Vec<String>,
    /// Whether the columns were told by those names.
    pub is_named: bool,
    /// Whether nothing says which is which, so that PeTrack's order is assumed.
    pub is_assumed: bool,
    pub id: Column,
    pub time: Column,
    /// Whether `time` counts frames.
    pub counts_frames: bool,
    pub up: Up,
    /// The two axes that are not up.
    pub position: [Column; 2],
    pub vertical: Option<Column>,
    pub height: Option<Column>,
    /// A direction along the axes of `position`.
    pub orientation: Option<[Column; 2]>,
    /// The same if y were up.
    orientation_with_y_up: Option<[Column; 2]>,
    /// SUMO's orientation: degrees clockwise from +y.
    pub bearing: Option<Column>,
    /// SUMO's lane, which only a vehicle has.
    pub lane: Option<Column>,
    /// The time, x and y at which a step ends.
    pub end: Option<[Column; 3]>,
    pub end_z: Option<Column>,
    /// Frames beside the times, a date beside them, and an angle of unknown kind. None is read.
    pub frame: Option<Column>,
    pub date: Option<Column>,
    pub angle: Option<Column>,
}

/// Why some names are no header.
pub(super) struct HeaderLack {
    missing: Vec<&'static str>,
    repeated: Vec<&'static str>,
    /// Whether latitude and longitude stand in for x and y.
    pub has_degrees: bool,
}

impl HeaderLack {
    pub fn missing_count(&self) -> usize {
        self.missing.len()
    }
}

impl Display for HeaderLack {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let missing = self.missing.iter().map(|role| format!("{role} is missing"));
        let repeated = self.repeated.iter().map(|role| format!("{role} is repeated"));
        out.write_str(&Vec::from_iter(missing.chain(repeated)).join(", "))
    }
}

/// The bare names and the units of a header.
struct BareNames(Vec<(String, Option<String>)>);

impl BareNames {
    fn of(header: &[String]) -> Self {
        let mut names = Vec::from_iter(header.iter().map(|cell| name_and_unit(cell)));
        let has = |wanted: &str| names.iter().any(|(name, _)| name == wanted);
        // SUMO itself writes people and vehicles into one set of columns, named after the first.
        if [SUMO_TIME, "vehicleedge", "vehiclelane"].into_iter().all(has) && !has("personid") {
            names.iter_mut().for_each(|(name, _)| *name = name.replacen("vehicle", "person", 1));
        }
        Self(names)
    }

    /// The columns with the first of the wanted names that any has.
    fn bearers(&self, wanted: &[&str], axis: &str) -> Vec<Column> {
        let named = |wanted: String| {
            let found = self.0.iter().enumerate().filter(|(_, (name, _))| *name == wanted);
            Vec::from_iter(found.map(|(index, (_, unit))| Column {
                index,
                part: None,
                unit: unit.clone(),
            }))
        };
        let mut all = wanted.iter().map(|name| named(name.replace('_', axis)));
        all.find(|bearers| !bearers.is_empty()).unwrap_or_default()
    }

    fn find(&self, wanted: &[&str], axis: &str) -> Option<Column> {
        sole(&self.bearers(wanted, axis))
    }

    /// The columns of x, y and z.
    fn axes(&self) -> [Vec<Column>; 3] {
        let axes = ["x", "y", "z"].map(|axis| self.bearers(POSITION, axis));
        match self.find(&["coordcent"], "").filter(|_| axes[0].is_empty()) {
            Some(point) => [0, 1, 2].map(|part| vec![Column { part: Some(part), ..point.clone() }]),
            None => axes,
        }
    }
}

fn sole(bearers: &[Column]) -> Option<Column> {
    bearers.first().filter(|_| bearers.len() == 1).cloned()
}

impl Columns {
    fn plain([id, time, x, y]: [Column; 4]) -> Self {
        Self {
            format: TrajectoryFormat::Csv,
            names: Vec::new(),
            is_named: false,
            is_assumed: false,
            id,
            time,
            counts_frames: true,
            up: Up::Z,
            position: [x, y],
            vertical: None,
            height: None,
            orientation: None,
            orientation_with_y_up: None,
            bearing: None,
            lane: None,
            end: None,
            end_z: None,
            frame: None,
            date: None,
            angle: None,
        }
    }

    /// PeTrack's order: `id frame x y [z]`.
    pub fn by_position(count: usize) -> Self {
        let column = |index| Column { index, ..Column::default() };
        Self {
            format: TrajectoryFormat::PeTrack,
            is_assumed: true,
            vertical: (count > 4).then(|| column(4)),
            ..Self::plain([0, 1, 2, 3].map(column))
        }
    }

    /// The columns of a header, if it names an id, a time, an x, and a y or z, each once.
    pub fn by_name(header: &[String]) -> Result<Self, HeaderLack> {
        let names = BareNames::of(header);
        let find = |name: &str| names.find(&[name], "");
        let is_viswalk = header.iter().any(|cell| cell.to_lowercase().starts_with(VISWALK_MARK));
        // Elsewhere a column "No" is as likely to number the rows.
        let ids = names.bearers(&[ID, if is_viswalk { &["no"] } else { &[] }].concat(), "");
        let seconds = names.find(SECONDS, "");
        let frame = names.find(FRAME, "");
        let times = match seconds.as_ref().or(frame.as_ref()) {
            Some(time) => vec![time.clone()],
            None => names.bearers(&[SECONDS, FRAME, OTHER_TIMES].concat(), ""),
        };
        let [xs, ys, zs] = names.axes();
        let (up, across, vertical) = match (&ys[..], &zs[..]) {
            ([], [_]) => (Up::Y, zs, None),
            _ => (Up::Z, ys, sole(&zs)),
        };
        let required = [("id", ids), ("time", times), ("x", xs), ("y", across)];
        let [Some(id), Some(time), Some(x), Some(y)] =
            required.each_ref().map(|(_, found)| sole(found))
        else {
            let roles = |test: fn(usize) -> bool| {
                required
                    .iter()
                    .filter(|(_, found)| test(found.len()))
                    .map(|&(role, _)| role)
                    .collect()
            };
            let has_degrees = required[2].1.is_empty() && !names.bearers(DEGREES, "").is_empty();
            return Err(HeaderLack {
                missing: roles(|count| count == 0),
                repeated: roles(|count| count > 1),
                has_degrees,
            });
        };
        let counts_frames = frame.as_ref().is_some_and(|frame| frame.index == time.index)
            || time.unit.as_ref().is_some_and(|unit| unit.starts_with("frame"));
        let end = || Some([find("endtime")?, find("endx")?, find("endy")?]);
        let end = end().filter(|_| seconds.is_some());
        let format = match &names.0[time.index].0 {
            _ if end.is_some() => TrajectoryFormat::Vadere,
            _ if is_viswalk => TrajectoryFormat::Viswalk,
            name if name == SUMO_TIME => TrajectoryFormat::Sumo,
            _ => TrajectoryFormat::Csv,
        };
        let direction =
            |across| Some([names.find(ORIENTATION, "x")?, names.find(ORIENTATION, across)?]);
        Ok(Self {
            format,
            names: header.to_vec(),
            is_named: true,
            counts_frames,
            up,
            vertical,
            height: names.find(HEIGHT, ""),
            orientation: direction(if up == Up::Y { "z" } else { "y" }),
            orientation_with_y_up: direction("z"),
            bearing: find("personangle").filter(|_| format == TrajectoryFormat::Sumo),
            lane: find("personlane").filter(|_| format == TrajectoryFormat::Sumo),
            end,
            end_z: find("endz").filter(|_| format == TrajectoryFormat::Vadere),
            frame: frame.filter(|_| !counts_frames),
            date: find("date").filter(|date| date.index != time.index),
            angle: names.find(ANGLE, ""),
            ..Self::plain([id, time, x, y])
        })
    }

    /// Makes z the second axis on the ground, and y the vertical one. There must be a z.
    pub fn turn_y_up(&mut self) {
        if let Some(vertical) = &mut self.vertical {
            std::mem::swap(vertical, &mut self.position[1]);
            (self.up, self.orientation) = (Up::Y, self.orientation_with_y_up.take());
        }
    }

    /// Takes the names that the file gives its columns, and their units where these have none.
    pub fn rename(&mut self, own: &Self) {
        for column in self.measures().filter(|column| column.unit.is_none()) {
            let known =
                own.used().find(|own| own.index == column.index).and_then(|own| own.unit.clone());
            column.unit = known.or_else(|| name_and_unit(own.names.get(column.index)?).1);
        }
        (self.names, self.is_named) = (own.names.clone(), false);
    }

    /// Takes units from a row under the header, if that is what the row holds.
    pub fn take_units(&mut self, row: &[String]) -> bool {
        let is_word = |column: &Column| {
            row.get(column.index).is_some_and(|cell| !cell.contains(char::is_numeric))
        };
        let is_units = is_word(&self.id) && self.numeric().all(is_word);
        for column in self.measures().filter(|_| is_units) {
            let cell =
                row.get(column.index).map(|cell| cell.trim_matches(['(', ')', '[', ']', ' ']));
            let unit =
                cell.filter(|cell| cell.contains(char::is_alphabetic)).map(str::to_lowercase);
            column.unit = unit.or(column.unit.take());
        }
        is_units
    }

    /// The columns that may have a unit.
    pub fn measures(&mut self) -> impl Iterator<Item = &mut Column> {
        let others = self.vertical.iter_mut().chain(&mut self.end_z).chain(&mut self.height);
        self.position.iter_mut().chain([&mut self.time]).chain(others)
    }

    /// The id, the time and the position.
    pub fn required(&self) -> [&Column; 4] {
        [&self.id, &self.time, &self.position[0], &self.position[1]]
    }

    /// The columns that every row must fill with numbers.
    pub fn numeric(&self) -> impl Iterator<Item = &Column> {
        self.position.iter().chain([&self.time]).chain(self.end.iter().flatten())
    }

    fn used(&self) -> impl Iterator<Item = &Column> {
        let single = [&self.vertical, &self.height, &self.bearing, &self.lane, &self.end_z]
            .into_iter()
            .flatten();
        self.numeric().chain([&self.id]).chain(single).chain(self.orientation.iter().flatten())
    }

    /// The indices of the columns that have a name and are not read.
    pub fn unused(&self) -> impl Iterator<Item = usize> {
        let is_unused = |&index: &usize| self.used().all(|column| column.index != index);
        (0..self.names.len()).filter(|&index| !self.names[index].is_empty()).filter(is_unused)
    }

    /// What a message calls a column.
    pub fn label(&self, column: &Column) -> String {
        let name = self.names.get(column.index).filter(|name| !name.is_empty());
        name.map_or_else(|| format!("column {}", column.index + 1), |name| excerpt(name))
    }
}
