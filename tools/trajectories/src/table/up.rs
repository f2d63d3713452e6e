//! Decides which axis of a table points up: z, as in most simulators, or y, as in game engines.

use super::columns::Columns;
use crate::gather::LARGEST;
use crate::vertical::spread;
use crate::{Agent, Sample, TrajectoryFormat, TrajectoryOptions, ZMeaning};
use throng_asset::math::Up;
use throng_asset::{Error, Report, Result};

/// A coordinate that keeps within these metres is level. A head bobs, and a tracker errs, by less.
const LEVEL: f64 = 0.5;
/// If more than this share of the agents move along z, it is no slip of a tracker.
const FEW: f64 = 0.1;
/// The share of the agents who may step up or down while y is still the level of their floors.
const MOST_CLIMBING: f64 = 0.1;
/// The metres by which the z of two people may differ as body heights do.
const WIDEST_HEIGHTS: f64 = 1.5;

/// Takes the axis that `--up` states, or that the columns leave as the only one.
pub(super) fn take_stated(
    columns: &mut Columns,
    options: &TrajectoryOptions,
    report: &dyn Report,
) -> Result<()> {
    if !is_open(columns) {
        return options.require_z_up(columns.format);
    }
    let lacks = |up: &str, across: &str| {
        Err(Error::new(
            format!("with --up {up} the ground is x and {across}, but there is no {across} column"),
            "leave --up out, or add that column",
        ))
    };
    match (options.up, columns.up) {
        (Some(Up::Z), Up::Y) => return lacks("z", "y"),
        (Some(Up::Y), Up::Z) if columns.vertical.is_none() => return lacks("y", "z"),
        (Some(Up::Y), Up::Z) => columns.turn_y_up(),
        (None, Up::Y) => report.note("y is taken for up, since the columns are x and z"),
        _ => {}
    }
    Ok(())
}

/// Whether the format leaves the axis open.
fn is_open(columns: &Columns) -> bool {
    matches!(columns.format, TrajectoryFormat::Csv | TrajectoryFormat::PeTrack)
}

/// Takes y for up if agents that were read with z up show that, and says whether it did.
pub(super) fn take_shown(
    columns: &mut Columns,
    agents: &[Agent],
    options: &TrajectoryOptions,
    report: &dyn Report,
) -> bool {
    if options.up.is_some()
        || columns.up == Up::Y
        || columns.vertical.is_none()
        || !is_open(columns)
    {
        return false;
    }
    let own = Vec::from_iter(agents.iter().map(|agent| extents(agent.samples.iter())));
    let share = |test: fn(&[f64; 3]) -> bool| {
        own.iter().filter(|extents| test(extents)).count() as f64 / own.len() as f64
    };
    let [_, crowd_y, crowd_z] = extents(agents.iter().flat_map(|agent| &agent.samples));
    let is_one_floor = crowd_y <= LEVEL && share(|&[_, _, z]| z > LEVEL) > FEW;
    // Where people differ in y, it may be their lanes on a flight of stairs. But no stairs rise by
    // more than they run.
    let are_floors = share(|&[_, y, _]| y > LEVEL) <= MOST_CLIMBING
        && share(|&[x, y, z]| z > LEVEL.max(x.hypot(y))) > FEW;
    // A walk that is shorter than `LEVEL` still shows the axes, if z is all that moves.
    let only_z_moves = crowd_y == 0.0 && share(|&[x, _, z]| x == 0.0 && z > 0.0) == 1.0;
    let is_shown = is_one_floor || are_floors || only_z_moves;
    let climbers = agents.iter().zip(&own).filter(|(_, [_, _, z])| *z > LEVEL);
    let are_stairs = climbers
        .map(|(agent, &own)| has_profile_of_stairs(agent, own))
        .reduce(|all, one| all && one);
    // Someone who gives z a meaning may well have a lift, or one straight ramp.
    if is_shown && are_stairs != Some(true) && matches!(options.z, None | Some(ZMeaning::Nothing)) {
        report.note(
            "y is taken for up, since it stays level while z moves; --up z chooses otherwise",
        );
        columns.turn_y_up();
        return true;
    }
    if is_shown || (crowd_y == 0.0 && crowd_z > WIDEST_HEIGHTS) {
        report.warn(
            "z is taken for up, though y stays level and z does not; pass --up y if y is up, or --up z",
        );
    }
    false
}

/// Whether z along x has exactly level stretches, and rises between them no more than it runs.
fn has_profile_of_stairs(agent: &Agent, [run, _, rise]: [f64; 3]) -> bool {
    let (mut level, mut upright) = (0.0, 0.0);
    for step in agent.samples.windows(2) {
        let along = (step[1].position[0] - step[0].position[0]).abs();
        let up = (step[1].elevation - step[0].elevation).abs();
        level += if up == 0.0 { along } else { 0.0 };
        upright += if along == 0.0 { up } else { 0.0 };
    }
    rise <= run && level > LEVEL && upright <= LEVEL
}

/// How far apart some samples lie along the file's x, y and z, but for a tracker's slips.
fn extents<'a>(samples: impl Iterator<Item = &'a Sample> + Clone) -> [f64; 3] {
    let point = |sample: &Sample| [sample.position[0], sample.position[1], sample.elevation];
    [0, 1, 2].map(|axis| {
        let values = samples.clone().map(|sample| point(sample)[axis]);
        let [low, _, high] =
            spread(values.filter(|value| value.abs() <= LARGEST)).unwrap_or_default();
        high - low
    })
}
