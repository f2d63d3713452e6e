//! Catches a wrong unit or rate by the speeds that it gives.

use super::{Agent, Sample, TrajectoryOptions};
use throng_asset::{Error, Report, Result};

/// No crowd keeps up more than these m/s, so a file in which one does has another unit or rate.
const FASTEST: f64 = 10.0;
/// Even a jam moves at more than these m/s at times, so the same goes for a slower file.
const SLOWEST: f64 = 0.03;
/// The metres in a degree of latitude. A degree of longitude has at most as many.
const METRES_PER_DEGREE: f64 = 111_000.0;

/// The way out for positions that are latitudes and longitudes.
pub(super) const PROJECT_DEGREES: &str =
    "project the degrees to metres, such as those of UTM, in columns called x and y";

/// Refuses or warns if people move at no human speed. `suspects` is what the user should check.
pub(super) fn check(
    agents: &[Agent],
    options: &TrajectoryOptions,
    is_unit_assumed: bool,
    suspects: &str,
    report: &dyn Report,
) -> Result<()> {
    let Some(brisk) = brisk_speed(agents) else { return Ok(()) };
    if are_spreadsheet_days(agents, brisk) {
        return Err(Error::new(
            "the times seem to be dates that a spreadsheet saved as numbers of days",
            "save them as 2024-05-01 10:00:00, or call their column \"time (d)\"",
        ));
    }
    if brisk > FASTEST && is_unit_assumed {
        let problem =
            format!("no unit in the file, and in metres people would move at {brisk:.0} m/s");
        return Err(Error::new(problem, "pass --unit cm or mm, or --unit m if they do"));
    }
    if options.unit.is_none() && are_degrees(agents, brisk) {
        return Err(Error::new(
            "x and y seem to be longitude and latitude, since in metres nobody would move",
            format!("{PROJECT_DEGREES}, or pass --unit m"),
        ));
    }
    if brisk > FASTEST {
        report.warn(&format!("people move at {brisk:.0} m/s; check {suspects}"));
    } else if brisk < SLOWEST {
        let speed = brisk * 1000.0;
        report.warn(&format!("people move at only {speed:.1} mm/s; check {suspects}"));
    }
    Ok(())
}

/// Whether the times would be those of walkers if they counted days from 1900.
fn are_spreadsheet_days(agents: &[Agent], brisk: f64) -> bool {
    let is_brief_and_recent = |agent: &Agent| {
        let start = agent.samples[0].time;
        // These are the years 1982 to 2091.
        (30_000.0..70_000.0).contains(&start)
            && agent.samples.iter().all(|sample| sample.time < start + 1.0)
    };
    brisk / 86_400.0 > SLOWEST && agents.iter().all(is_brief_and_recent)
}

/// Whether the positions would be those of walkers if they were degrees.
fn are_degrees(agents: &[Agent], brisk: f64) -> bool {
    // This is 11 km. Someone in metres whose times are misread gets further than this in a step.
    const LONGEST_WALK: f64 = 0.1;
    let stays_near = |agent: &Agent| {
        let is_near = |sample: &Sample| distance(&agent.samples[0], sample) < LONGEST_WALK;
        agent.samples[0].position.iter().all(|degrees| degrees.abs() <= 180.0)
            && agent.samples.iter().all(is_near)
    };
    (SLOWEST..FASTEST).contains(&(brisk * METRES_PER_DEGREE)) && agents.iter().all(stays_near)
}

/// The distance over the ground between two samples.
pub(super) fn distance(from: &Sample, to: &Sample) -> f64 {
    (to.position[0] - from.position[0]).hypot(to.position[1] - from.position[1])
}

/// The m/s that a fifth of the moving steps exceed. Unlike a mean, it is hardly changed by a jam or
/// by a few jumps of a tracker.
pub(super) fn brisk_speed(agents: &[Agent]) -> Option<f64> {
    let steps = agents.iter().flat_map(|agent| agent.samples.windows(2));
    let speed = |step: &[Sample]| distance(&step[0], &step[1]) / (step[1].time - step[0].time);
    let mut speeds: Vec<f64> = steps.map(speed).filter(|&speed| speed > 0.0).collect();
    let rank = speeds.len().checked_sub(1)? * 4 / 5;
    Some(*speeds.select_nth_unstable_by(rank, f64::total_cmp).1)
}
