//! Finds a table's frame rate and units, and checks them by the speeds that they give.

use super::columns::Columns;
use super::layout::TableLayout;
use super::text::excerpt;
use super::units::{length_unit, time_unit};
use super::{Agent, Sample, TrajectoryFormat, TrajectoryOptions, comments};
use throng_asset::{Error, Report, Result};

/// No crowd keeps up more than these m/s, so a file in which one does has another unit or rate.
const FASTEST: f64 = 10.0;
/// Even a jam moves at more than these m/s at times, so the same goes for a slower file.
const SLOWEST: f64 = 0.03;

/// What takes a table's numbers to seconds and metres.
pub(super) struct Scales {
    pub fps: Option<f64>,
    /// Seconds in a unit of time; 1 for frames, which are divided by the rate later.
    pub time: f64,
    /// Metres in a unit of length.
    pub length: f64,
    is_length_assumed: bool,
}

impl Scales {
    pub fn find(
        layout: &TableLayout,
        format: TrajectoryFormat,
        options: &TrajectoryOptions,
    ) -> Result<Self> {
        let Columns { time, counts_frames, position: [x, y], .. } = &layout.columns;
        let fps = options.fps_given(comments::frame_rate(&layout.preamble)?)?;
        if x.unit.is_some() && y.unit.is_some() && x.unit != y.unit {
            return Err(Error::new("x and y have different units", "give both in one unit"));
        }
        let unknown = |what: &str, unit: &str, remedy: &str| {
            Error::new(format!("{what} has the unknown unit {}", excerpt(unit)), remedy)
        };
        let stated = match x.unit.as_deref().or(y.unit.as_deref()) {
            Some(unit) if length_unit(unit).or(options.unit).is_none() => {
                return Err(unknown("x", unit, "pass --unit with its length in metres"));
            }
            Some(unit) => length_unit(unit),
            None if format == TrajectoryFormat::Vadere => Some(1.0),
            None => comments::position_unit(&layout.preamble),
        };
        let length = options.unit_given(stated)?;
        let lacks_unit = length.is_none() && format == TrajectoryFormat::PeTrack && *counts_frames;
        let lack = match (*counts_frames && fps.is_none(), lacks_unit) {
            (true, true) => {
                Some(("no frame rate and no unit in the file", "pass --fps and --unit"))
            }
            (true, false) => Some(("no frame rate in the file", "pass --fps")),
            (false, true) => Some(("no unit in the file", "pass --unit m or cm")),
            (false, false) => None,
        };
        lack.map_or(Ok(()), |(problem, remedy)| Err(Error::new(problem, remedy)))?;
        let time = match time.unit.as_deref().filter(|unit| !counts_frames && !unit.contains(':')) {
            Some(unit) => {
                time_unit(unit).ok_or_else(|| unknown("time", unit, "use s, ms or min"))?
            }
            None => 1.0,
        };
        Ok(Self { fps, time, length: length.unwrap_or(1.0), is_length_assumed: length.is_none() })
    }

    /// Catches a wrong unit or rate by the speeds that it gives.
    pub fn check_pace(
        &self,
        agents: &[Agent],
        layout: &TableLayout,
        report: &dyn Report,
    ) -> Result<()> {
        let Some(brisk) = brisk_speed(agents) else { return Ok(()) };
        if brisk > FASTEST && self.is_length_assumed {
            let problem =
                format!("no unit in the file, and in metres people would move at {brisk:.0} m/s");
            return Err(Error::new(problem, "pass --unit cm or mm, or --unit m if they do"));
        }
        let suspects = match (layout.columns.counts_frames, &layout.header) {
            (true, None) => "--unit and --fps, and that rows are id, frame, x, y",
            (true, Some(_)) => "--unit and --fps",
            (false, _) => "--unit, and that times are seconds or have their unit in the header",
        };
        if brisk > FASTEST {
            report.warn(&format!("people move at {brisk:.0} m/s; check {suspects}"));
        } else if brisk < SLOWEST {
            let speed = brisk * 1000.0;
            report.warn(&format!("people move at only {speed:.1} mm/s; check {suspects}"));
        }
        Ok(())
    }

    /// Warns if a file has a frame rate and only whole times. Those are read as seconds, though
    /// they may have been meant as frames.
    pub fn check_clock(&self, agents: &[Agent], layout: &TableLayout, report: &dyn Report) {
        let mut samples = agents.iter().flat_map(|agent| &agent.samples);
        let is_unused = !layout.columns.counts_frames && self.fps.is_some_and(|fps| fps > 1.0);
        if is_unused && samples.all(|sample| sample.time.fract() == 0.0) {
            report.warn(
                "the times are read as seconds, whatever the frame rate; \
                 if they count frames, call their column \"frame\"",
            );
        }
    }
}

/// The m/s that a fifth of the moving steps exceed. Unlike a mean, it is hardly changed by a jam or
/// by a few jumps of a tracker.
fn brisk_speed(agents: &[Agent]) -> Option<f64> {
    let steps = agents.iter().flat_map(|agent| agent.samples.windows(2));
    let speed = |step: &[Sample]| {
        let ([x, y], [to_x, to_y]) = (step[0].position, step[1].position);
        (to_x - x).hypot(to_y - y) / (step[1].time - step[0].time)
    };
    let mut speeds: Vec<f64> = steps.map(speed).filter(|&speed| speed > 0.0).collect();
    let rank = speeds.len().checked_sub(1)? * 4 / 5;
    Some(*speeds.select_nth_unstable_by(rank, f64::total_cmp).1)
}
