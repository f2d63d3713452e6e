//! Reads the occupant history that Pathfinder writes as JSON: `{id: {seconds: {"position": …}}}`.

use super::gather::{Gatherer, InputRow, RowId};
use super::text::{excerpt, json_fault};
use super::units::unit_in_words;
use super::vertical::{self, ZColumn, ZMeaning};
use super::{Sample, Trajectories, TrajectoryFormat, TrajectoryOptions, pace};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use throng_asset::math::Up;
use throng_asset::{Error, Report, Result};

#[derive(Deserialize)]
#[serde(expecting = "an occupant's state")]
struct OccupantState {
    position: Option<OccupantPosition>,
}

#[derive(Deserialize)]
#[serde(expecting = "a position with x and y")]
struct OccupantPosition {
    x: f64,
    y: f64,
    z: Option<f64>,
}

/// The members of a JSON object. A map would keep only the last of two with one key.
struct JsonMembers<T>(Vec<(String, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for JsonMembers<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> std::result::Result<Self, D::Error> {
        json.deserialize_map(Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for JsonMembers<T> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(
        mut self,
        mut object: A,
    ) -> std::result::Result<Self, A::Error> {
        while let Some(member) = object.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

pub(super) fn parse(
    text: &str,
    options: &TrajectoryOptions,
    report: &dyn Report,
) -> Result<Trajectories> {
    let format = TrajectoryFormat::Pathfinder;
    let JsonMembers::<JsonMembers<OccupantState>>(occupants) =
        serde_json::from_str(text).map_err(|cause| {
            Error::new(
                format!(
                    "it is a JSON file, but no occupant history of Pathfinder: {}",
                    json_fault(&cause)
                ),
                "give the whole of such a file, or a table with an id, a time, x and y on each row",
            )
        })?;
    options.require_own_columns(format)?;
    let mut gatherer = Gatherer::new("entry", None);
    let mut column = ZColumn::Absent;
    let mut skipped = 0;
    let entries =
        occupants.iter().flat_map(|(id, states)| states.0.iter().map(move |state| (id, state)));
    for (place, (id, (time, state))) in (1..).zip(entries) {
        let Some(position) = &state.position else {
            skipped += 1;
            continue;
        };
        let start = sample(time, position, options).map_err(|error| {
            error.within(format_args!("occupant {} at {}", excerpt(id), excerpt(time)))
        })?;
        if position.z.is_some() {
            column = ZColumn::Other;
        }
        let id = id.parse().map_or(RowId::Label(id), RowId::Number);
        gatherer.add(id, InputRow { place, start, end: None, height: None });
    }
    let mut agents = gatherer.finish(report)?;
    if skipped > 0 {
        report.warn(&format!("skipped {skipped} entries with no position"));
    }
    let unit = unit_in_words(options.unit);
    report.note(&format!("keys: id, then time in s; \"position\" in {unit}; z is up"));
    pace::check(&agents, options, options.unit.is_none(), "--unit", report)?;
    let has_elevations = vertical::settle(&mut agents, column, options.z, Up::Z, report);
    Ok(Trajectories {
        format,
        fps: options.fps,
        up: Up::Z,
        agents,
        has_elevations,
        has_unused_frames: false,
        walls: Vec::new(),
    })
}

fn sample(time: &str, position: &OccupantPosition, options: &TrajectoryOptions) -> Result<Sample> {
    let unit = options.unit.unwrap_or(1.0);
    let time = time.trim().parse().ok().filter(|time: &f64| time.is_finite());
    let time =
        time.ok_or_else(|| Error::new("the key is no time", "make it a number of seconds"))?;
    let elevation = match (position.z, options.z) {
        (Some(z), Some(ZMeaning::Elevation)) => vertical::checked(z * unit)?,
        (None, Some(ZMeaning::Elevation)) => {
            return Err(Error::new("the position has no z", "give it one, or leave --z out"));
        }
        (z, _) => z.unwrap_or(f64::NAN) * unit,
    };
    Ok(Sample {
        time,
        position: [position.x * unit, position.y * unit],
        elevation,
        orientation: None,
    })
}
