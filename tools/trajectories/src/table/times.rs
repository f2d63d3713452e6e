//! Turns a table's times into seconds: numbers, times of day and dates.

use super::comments;
use super::layout::TableLayout;
use super::numbers::{Decimal, is_number, read_clock};
use crate::TrajectoryOptions;
use crate::text::excerpt;
use crate::units::time_unit;
use jiff::civil::{Date, Time};
use jiff::fmt::temporal::Pieces;
use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};
use throng_asset::{Error, Report, Result};

const HOUR: f64 = 3600.0;
const DAY: f64 = 24.0 * HOUR;
/// The parts into which the face of a clock is cut, to see which are in use: a day's minutes.
const PARTS: usize = 24 * 60;
/// A pause of this many parts, 20 hours of a day, is more likely the time outside the recording.
const LONG_PAUSE: usize = PARTS * 20 / 24;
/// So is one of this many, an hour, if someone is there just before and just after midnight.
const SHORT_PAUSE: usize = PARTS / 24;

/// How the cells of a table's times become seconds.
pub(super) enum TableClock {
    /// Numbers with a unit of this many seconds, or `hh:mm:ss`.
    Counted(f64),
    /// Times that start anew after `period` seconds. Those under `start` are in the second round.
    Wrapping { period: f64, start: f64 },
    /// Dates, counted from the midnight before the earliest.
    Dated(DatedTime),
}

/// A date and time as it was written.
#[derive(Clone, Copy)]
pub(super) struct DatedTime {
    date: Date,
    time: Time,
    /// Seconds ahead of UTC, where that is stated.
    offset: Option<i32>,
}

impl DatedTime {
    fn parse(cell: &str) -> Option<Self> {
        let pieces = Pieces::parse(cell).ok()?;
        let offset = pieces.to_numeric_offset().map(|offset| offset.seconds());
        Some(Self { date: pieces.date(), time: pieces.time().unwrap_or(Time::midnight()), offset })
    }

    /// The seconds since the midnight before `origin`; none if only one of the two has an offset.
    fn since_midnight_of(self, origin: Self) -> Option<f64> {
        let ahead = match (self.offset, origin.offset) {
            (Some(own), Some(origin)) => own - origin,
            (None, None) => 0,
            _ => return None,
        };
        let since =
            self.date.duration_since(origin.date) + self.time.duration_since(Time::midnight());
        Some(since.as_secs_f64() - f64::from(ahead))
    }
}

/// Takes the frames of a table that has both those and dates, if their rate is known. Dates are
/// often only whole seconds, or in a form that is not read.
pub(super) fn prefer_frames_to_dates(
    layout: &mut TableLayout,
    options: &TrajectoryOptions,
) -> Result<()> {
    let has_rate = options.fps.or(comments::frame_rate(&layout.preamble)?).is_some();
    let first = first_time(layout);
    let is_date = !is_number(&first) && read_clock(&first).is_none();
    let columns = &mut layout.columns;
    if let Some(frame) = columns.frame.take_if(|_| has_rate && is_date) {
        (columns.time, columns.counts_frames) = (frame, true);
    }
    Ok(())
}

fn first_time(layout: &TableLayout) -> String {
    let first = layout.rows(|_, cells| match layout.columns.time.cell(cells) {
        None | Some("") => Continue(()),
        Some(cell) => Break(cell.to_owned()),
    });
    first.unwrap_or_default()
}

impl TableClock {
    /// The first time shows the form. Rows may come in any order, so the rest show the start.
    pub fn find(layout: &TableLayout, report: &dyn Report) -> Result<Self> {
        let time = &layout.columns.time;
        let first = first_time(layout);
        if layout.columns.counts_frames {
            return Ok(Self::Counted(1.0));
        }
        if let Some(first) = DatedTime::parse(&first).filter(|_| !is_number(&first)) {
            return Ok(Self::Dated(earliest(layout, first)));
        }
        if read_clock(&first).is_some() {
            warn_of_changing_dates(layout, report);
            // Spreadsheets show a time with a fraction as `mm:ss.0`, which starts anew each hour.
            let period = if first.matches(':').count() == 2 { DAY } else { HOUR };
            if let Some(start) = start_before_wrap(layout, period) {
                return Ok(Self::Wrapping { period, start });
            }
        }
        match time.unit.as_deref().map(|unit| (unit, time_unit(unit))) {
            Some((unit, None)) if is_number(&first) && !unit.contains(':') => Err(Error::new(
                format!("time has the unknown unit {}", excerpt(unit)),
                "use s, ms, us, ns, min, h or d",
            )),
            stated => Ok(Self::Counted(stated.and_then(|(_, unit)| unit).unwrap_or(1.0))),
        }
    }

    pub fn read(&self, cell: &str, decimal: Decimal) -> Option<f64> {
        match *self {
            Self::Counted(unit) => read_clock(cell).or_else(|| Some(decimal.read(cell)? * unit)),
            Self::Wrapping { period, start } => {
                read_clock(cell).map(|time| if time < start { time + period } else { time })
            }
            Self::Dated(origin) => DatedTime::parse(cell)?.since_midnight_of(origin),
        }
    }

    pub fn in_words(&self) -> String {
        match *self {
            Self::Counted(1.0) => "in s".to_owned(),
            Self::Counted(unit) => format!("in units of {unit} s"),
            Self::Wrapping { period, .. } => {
                let turn = if period == DAY { "midnight" } else { "the full hour" };
                format!("in s, counting on from {period} after {turn}")
            }
            Self::Dated(origin) => format!("in s since {} 00:00", origin.date),
        }
    }
}

fn earliest(layout: &TableLayout, first: DatedTime) -> DatedTime {
    let mut earliest = (f64::INFINITY, first);
    layout.rows(|_, cells| {
        let dated = layout.columns.time.cell(cells).and_then(DatedTime::parse);
        let timed = dated.and_then(|dated| Some((dated.since_midnight_of(first)?, dated)));
        earliest = timed.filter(|(seconds, _)| *seconds < earliest.0).unwrap_or(earliest);
        Continue::<()>(())
    });
    earliest.1
}

/// If the recording runs over the end of a clock's period, a time in the pause before its start.
fn start_before_wrap(layout: &TableLayout, period: f64) -> Option<f64> {
    let mut is_used = [false; PARTS];
    // For each id, whether it is in the first part and whether it is in the last.
    let mut at_ends = HashMap::<String, [bool; 2]>::new();
    let overrun = layout.rows(|_, cells| {
        let Some(cell) = layout.columns.time.cell(cells).filter(|cell| !cell.is_empty()) else {
            return Continue(());
        };
        // A clock that counts on, as in 25:00:00, does not wrap.
        let Some(time) = read_clock(cell).filter(|&time| time < period) else {
            return Break(());
        };
        let part = ((time / period * PARTS as f64) as usize).min(PARTS - 1);
        is_used[part] = true;
        if let Some(id) = layout.columns.id.cell(cells).filter(|_| [0, PARTS - 1].contains(&part)) {
            at_ends.entry(id.to_owned()).or_default()[usize::from(part > 0)] = true;
        }
        Continue(())
    });
    let used = Vec::from_iter((0..PARTS).filter(|&part| is_used[part]));
    let pause = used.windows(2).max_by_key(|pair| pair[1] - pair[0])?;
    let someone_crosses = at_ends.values().any(|ends| *ends == [true; 2]);
    let shortest = if someone_crosses { SHORT_PAUSE } else { LONG_PAUSE };
    let middle = (pause[0] + pause[1]) as f64 / 2.0 * period / PARTS as f64;
    (overrun.is_none() && pause[1] - pause[0] > shortest).then_some(middle)
}

/// Warns of dates in a column of their own, without which several days would be laid over another.
fn warn_of_changing_dates(layout: &TableLayout, report: &dyn Report) {
    let Some(column) = &layout.columns.date else { return };
    let mut first = None;
    let change = layout.rows(|line, cells| match column.cell(cells) {
        Some(date) if date != *first.get_or_insert_with(|| date.to_owned()) => Break(line),
        _ => Continue(()),
    });
    if let Some(line) = change {
        report.warn(&format!(
            "the column {} changes on line {line} but is unused, so all times are taken to lie \
             within 24 hours; if they do not, write them as 2024-05-01 10:00:00",
            layout.columns.label(column)
        ));
    }
}
