//! Finds a table's frame rate and unit of length, and checks that they hold for all of its rows.

use super::cells::{NumberedLine, is_comment};
use super::columns::Columns;
use super::comments;
use super::layout::{MOST_COLUMN_LISTS, TableLayout, listed_in_comment};
use crate::options::agree;
use crate::text::excerpt;
use crate::units::{length_unit, unit_name};
use crate::{Agent, TrajectoryFormat, TrajectoryOptions, pace};
use std::ops::ControlFlow::Break;
use throng_asset::{Error, Report, Result};

/// With this many agents, one row for each is more likely a misread id than a crowd of glimpses.
const MANY_AGENTS: usize = 5;

/// The way out for files that were joined though their headers differ.
pub(super) const SPLIT_THERE: &str = "split the file there, and animate each part by itself";

/// What takes a table's frames to seconds, and its lengths to metres.
pub(super) struct Scales {
    pub fps: Option<f64>,
    /// Metres in a unit of length, where the file or the user says.
    pub unit: Option<f64>,
}

impl Scales {
    pub fn find(layout: &TableLayout, options: &TrajectoryOptions) -> Result<Self> {
        let Columns { format, counts_frames, position: [x, y], .. } = &layout.columns;
        let fps = options.fps_given(comments::frame_rate(&layout.preamble)?)?;
        if x.unit.is_some() && y.unit.is_some() && x.unit != y.unit {
            return Err(Error::new("x and y have different units", "give both in one unit"));
        }
        let stated = match x.unit.as_deref().or(y.unit.as_deref()) {
            Some(unit) if options.unit.is_none() && (unit.starts_with("deg") || unit == "°") => {
                return Err(Error::new("x and y are in degrees", pace::PROJECT_DEGREES));
            }
            Some(unit) if length_unit(unit).or(options.unit).is_none() => {
                let problem = format!("x has the unknown unit {}", excerpt(unit));
                return Err(Error::new(problem, "pass --unit with its length in metres"));
            }
            Some(unit) => length_unit(unit),
            None if matches!(format, TrajectoryFormat::Vadere | TrajectoryFormat::Sumo) => {
                Some(1.0)
            }
            None => comments::position_unit(&layout.preamble),
        };
        let unit = options.unit_given(stated)?;
        let lacks_unit = unit.is_none() && *format == TrajectoryFormat::PeTrack && *counts_frames;
        let lack = match (*counts_frames && fps.is_none(), lacks_unit) {
            (true, true) => {
                Some(("no frame rate and no unit in the file", "pass --fps and --unit"))
            }
            (true, false) => Some(("no frame rate in the file", "pass --fps")),
            (false, true) => Some(("no unit in the file", "pass --unit m or cm")),
            (false, false) => None,
        };
        lack.map_or(Ok(Self { fps, unit }), |(problem, remedy)| Err(Error::new(problem, remedy)))
    }

    /// Metres in a unit of length.
    pub fn length(&self) -> f64 {
        self.unit.unwrap_or(1.0)
    }

    /// Refuses comments among the rows that state another rate, unit or order of columns.
    pub fn check_later_comments(&self, layout: &TableLayout) -> Result<()> {
        let (first, text) = layout.body;
        let later: Vec<NumberedLine> =
            (first..).zip(text.lines()).filter(|(_, line)| is_comment(line)).collect();
        let refuse = |line: usize, stated: String, earlier: String| {
            let problem = format!(
                "line {line}: a second header says {stated}, but the rows above have {earlier}"
            );
            Err(Error::new(problem, SPLIT_THERE))
        };
        let unit_above = comments::position_unit(&layout.preamble);
        for header in later.chunk_by(|above, below| above.0 + 1 == below.0) {
            for &line in header.iter().filter(|_| layout.columns.counts_frames) {
                if let Some((rate, fps)) = comments::frame_rate(&[line])?.zip(self.fps)
                    && !agree(rate, fps)
                {
                    return refuse(line.0, format!("{rate} fps"), format!("{fps} fps"));
                }
            }
            if let Some(unit) = comments::position_unit(header)
                && Some(unit) != unit_above
                && !agree(unit, self.length())
            {
                let line =
                    header.iter().find(|&&line| comments::position_unit(&[line]) == Some(unit));
                return refuse(
                    line.unwrap_or(&header[0]).0,
                    unit_name(unit),
                    unit_name(self.length()),
                );
            }
        }
        let width = layout.rows(|_, cells| Break(cells.len())).unwrap_or(0);
        let lists = later.iter().filter(|(_, line)| line.contains(['x', 'X']));
        for &(line, text) in lists.take(MOST_COLUMN_LISTS) {
            // The second axis on the ground is left out, since `--up` may have changed it.
            let places = |columns: &Columns| {
                [&columns.id, &columns.time, &columns.position[0]].map(|column| column.index)
            };
            if listed_in_comment(text, width)
                .is_some_and(|listed| places(&listed) != places(&layout.columns))
            {
                return refuse(line, excerpt(text), "another order".to_owned());
            }
        }
        Ok(())
    }

    /// Catches a wrong unit, rate or column by the paths that it gives.
    pub fn check(
        &self,
        agents: &[Agent],
        columns: &Columns,
        options: &TrajectoryOptions,
        report: &dyn Report,
    ) -> Result<()> {
        let suspects = match (columns.counts_frames, columns.is_named) {
            (true, false) => "--unit, --fps and --order",
            (true, true) => "--unit and --fps",
            (false, _) => "--unit, and that times are seconds or have their unit in the header",
        };
        pace::check(agents, options, self.unit.is_none(), suspects, report)?;
        let mut samples = agents.iter().flat_map(|agent| &agent.samples);
        let is_rate_unused = !columns.counts_frames && self.fps.is_some_and(|fps| fps > 1.0);
        if is_rate_unused && samples.all(|sample| sample.time.fract() == 0.0) {
            report.warn(
                "the times are read as seconds, whatever the frame rate; \
                 if they count frames, call their column \"frame\"",
            );
        }
        if agents.len() >= MANY_AGENTS && agents.iter().all(|agent| agent.samples.len() == 1) {
            report.warn(&format!(
                "each id has only one row, so nobody moves; if {} numbers the rows, choose another id with --order",
                columns.label(&columns.id)
            ));
        }
        Ok(())
    }
}
