//! What programs and people call the columns of a table.

use crate::units::{length_unit, time_unit};

/// The names of each column, in lower case and without punctuation, the likeliest first.
pub(super) const ID: &[&str] = &[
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
    "actorid",
    "entityid",
    "characterid",
    "subjectid",
    "participantid",
    "instanceid",
    "tagid",
    "userid",
    "walkerid",
    "actor",
    "entity",
    "character",
    "subject",
    "participant",
    "walker",
    "actorname",
    "agentname",
    "objectname",
    "object",
];
pub(super) const SECONDS: &[&str] = &[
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
pub(super) const FRAME: &[&str] = &[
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
/// Times that count only where there are no frames.
pub(super) const OTHER_TIMES: &[&str] = &[
    SUMO_TIME,
    "simsec",
    "datetime",
    "timeofday",
    "gametime",
    "worldtime",
    "elapsedseconds",
    "timeseconds",
    "utc",
    "date",
];
pub(super) const SUMO_TIME: &str = "timesteptime";
/// With `_` standing for the axis.
pub(super) const POSITION: &[&str] = &[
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
    "coordcent_",
    "person_",
    "pedestrian_",
    "ped_",
    "agent_",
    "actor_",
    "translation_",
    "transformposition_",
    "_location",
    "utm_",
];
pub(super) const ORIENTATION: &[&str] =
    &["ori_", "orientation_", "dir_", "direction_", "heading_", "forward_"];
pub(super) const HEIGHT: &[&str] = &["height", "bodyheight"];
/// An orientation as an angle.
pub(super) const ANGLE: &[&str] = &[
    "heading",
    "yaw",
    "angle",
    "orientation",
    "direction",
    "bearing",
    "azimuth",
    "course",
    "theta",
    "phi",
    "psi",
    "rotation",
    "facing",
    "rotationy",
    "roty",
    "rotationz",
    "rotz",
];
pub(super) const DEGREES: &[&str] = &["lat", "latitude", "lon", "lng", "long", "longitude"];
/// What Viswalk puts before the first name of its header.
pub(super) const VISWALK_MARK: &str = "$pedestrian:";

/// Splits `x/m`, `Pos X [cm]`, `time_ms` or `startX-PID1` into a bare name and a unit.
pub(super) fn name_and_unit(cell: &str) -> (String, Option<String>) {
    let cell = cell.to_lowercase();
    let cell = match cell.rsplit_once("-pid") {
        Some((name, number)) if number.parse::<u32>().is_ok() => name,
        _ => &cell,
    };
    let cell = cell.strip_prefix(VISWALK_MARK).unwrap_or(cell);
    // Some units end the names of other things too, as in `x_d` or `x_rad`.
    let is_unit = |&(name, word): &(&str, &str)| match word {
        "deg" | "rad" => ANGLE.contains(&name),
        "us" | "ns" | "h" | "d" => SECONDS.contains(&name),
        _ => length_unit(word).or(time_unit(word)).is_some(),
    };
    let suffix = || cell.rsplit_once(['_', ' ', '.']).filter(is_unit);
    let (name, unit) = cell.split_once(['/', '(', '[']).or_else(suffix).unwrap_or((cell, ""));
    let name = name.trim_end().trim_end_matches(" in").trim_end_matches("_in");
    let unit = unit.trim_matches([')', ']', ' ']).trim_start_matches("in ");
    let name = name.chars().filter(|letter| letter.is_alphanumeric()).collect();
    (name, (!unit.is_empty()).then(|| unit.to_owned()))
}
