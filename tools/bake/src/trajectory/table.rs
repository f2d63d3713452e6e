//! Reads the rows of a text table.

use super::columns::{Column, Columns};
use super::comments::{self, length_unit, time_unit};
use super::gather::{Gatherer, Id, Row};
use super::layout::{Layout, Separator};
use super::numbers::{Decimal, is_number};
use super::text::excerpt;
use super::{Agent, Format, Options, Sample, Trajectories};
use crate::{Error, Report, Result};
use std::ops::ControlFlow::{Break, Continue};

/// Nobody keeps up more than this many m/s, so a file in which they do has another unit or rate.
const FASTEST: f64 = 10.0;

/// First cells of the rows that people add under a table.
const SUMMARIES: [&str; 5] = ["total", "totals", "sum", "mean", "average"];

pub(super) fn parse(text: &str, options: &Options, report: &dyn Report) -> Result<Trajectories> {
    let mut layout = Layout::find(text)?;
    let first = layout.rows(|line, cells| Break((line, cells.iter().map(|&c| c.into()).collect())));
    let (first_line, first): (usize, Vec<String>) = first.ok_or_else(super::layout::no_rows)?;
    let units_line = layout.columns.take_units(&first).then_some(first_line);
    let usual =
        layout.rows(
            |line, cells| {
                if Some(line) == units_line { Continue(()) } else { Break(filled(cells)) }
            },
        );
    let format = match (&layout.columns.end, &layout.header) {
        (Some(_), _) => Format::Vadere,
        (None, Some(_)) => Format::Csv,
        (None, None) => Format::PeTrack,
    };
    let scales = Scales::find(&layout, format, options)?;
    let reader = RowReader {
        columns: &layout.columns,
        decimal: decimal_mark(&layout)?,
        has_height_in_z: format == Format::PeTrack || layout.columns.counts_frames,
        scales: &scales,
    };
    let mut rows = Gatherer::new("line", scales.fps.filter(|_| layout.columns.counts_frames));
    let width = filled(layout.header.as_ref().unwrap_or(&first)).max(first.len());
    let mut skipped = Vec::new();
    let fault = layout.rows(|line, cells| {
        let Some(lead) = cells.first() else { return Continue(()) };
        let is_repeat = layout.header.as_ref().is_some_and(|header| header == cells);
        let is_summary = SUMMARIES.iter().any(|word| lead.eq_ignore_ascii_case(word));
        if is_repeat || is_summary || Some(line) == units_line {
            return Continue(());
        }
        match check_width(&layout, cells, width, usual.unwrap_or(0))
            .and_then(|()| reader.read(line, cells))
        {
            Ok(Some((id, row))) => rows.add(id, row),
            Ok(None) => skipped.push(line),
            Err(error) => {
                return Break(Error {
                    problem: format!("line {line}: {}", error.problem),
                    ..error
                });
            }
        }
        Continue(())
    });
    fault.map_or(Ok(()), Err)?;
    if let Some(line) = skipped.first() {
        report.warn(&format!(
            "skipped {} rows with no position, first on line {line}",
            skipped.len()
        ));
    }
    let agents = rows.finish(report)?;
    check_pace(&agents, &scales, &layout, report)?;
    Ok(Trajectories { format, fps: scales.fps, agents, walls: Vec::new() })
}

/// What takes a table's numbers to seconds and metres.
struct Scales {
    fps: Option<f64>,
    /// Seconds in a unit of time; 1 for frames, which are divided by the rate later.
    time: f64,
    length: f64,
    is_length_assumed: bool,
}

impl Scales {
    fn find(layout: &Layout, format: Format, options: &Options) -> Result<Self> {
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
            None if format == Format::Vadere => Some(1.0),
            None => comments::position_unit(&layout.preamble),
        };
        let length = options.unit_given(stated)?;
        let lacks_unit = length.is_none() && format == Format::PeTrack && *counts_frames;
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
}

/// The file's decimal mark, from the first number that can be read one way only.
fn decimal_mark(layout: &Layout) -> Result<Decimal> {
    let (mut has_point, mut comma) = (false, None);
    let shown = layout.rows(|line, cells| {
        let numbers = || layout.columns.numeric().filter_map(|index| cells.get(index).copied());
        for cell in numbers().take(2).filter(|cell| is_number(cell)) {
            has_point |= cell.contains('.');
            comma = comma.take().or_else(|| cell.contains(',').then(|| (line, excerpt(cell))));
        }
        numbers().find_map(Decimal::shown_by).map_or(Continue(()), Break)
    });
    match (shown, comma) {
        (Some(mark), _) => Ok(mark),
        (None, None) => Ok(Decimal::Point),
        (None, Some(_)) if !has_point && layout.separator != Separator::Byte(b',') => {
            Ok(Decimal::Comma)
        }
        (None, Some((line, cell))) => Err(Error::new(
            format!("line {line}: the comma in {cell} may mark a fraction or thousands"),
            "save the numbers with a decimal point and no thousands separator",
        )),
    }
}

/// The number of cells up to the last that is not empty.
fn filled(cells: &[impl AsRef<str>]) -> usize {
    cells.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)
}

/// Refuses a row whose cells may have slid into other columns.
fn check_width(layout: &Layout, cells: &[&str], widest: usize, usual: usize) -> Result<()> {
    let count = filled(cells);
    let names = layout.header.as_ref().map(Vec::len);
    let (expected, remedy) = match (layout.separator, names) {
        (Separator::Blank, _) if count != usual => (usual, "give it as many as the first row"),
        (Separator::Blank, Some(names)) if count > names => (names, "give each column one name"),
        (Separator::Byte(_), _) if count > names.unwrap_or(widest) => {
            (names.unwrap_or(widest), "quote decimal commas, or name every column")
        }
        _ => return Ok(()),
    };
    Err(Error::new(format!("the row has {count} cells, not {expected}"), remedy))
}

struct RowReader<'a> {
    columns: &'a Columns,
    decimal: Decimal,
    scales: &'a Scales,
    /// Trackers give body height as z. Simulators, which count seconds, give the floor's level.
    has_height_in_z: bool,
}

impl RowReader<'_> {
    /// A row, or none if it says that the agent has no position.
    fn read<'c>(&self, line: usize, cells: &[&'c str]) -> Result<Option<(Id<'c>, Row)>> {
        let Columns { id, time, position: [x, y], z, height, orientation, end, .. } = self.columns;
        let cell = |column: &Column, what: &str| {
            cells.get(column.index).copied().ok_or_else(|| {
                Error::new(format!("the row ends before its {what}"), "complete it or remove it")
            })
        };
        if cell(x, "x")?.is_empty() && cell(y, "y")?.is_empty() {
            return Ok(None);
        }
        let length = |column, what| self.number(cell(column, what)?, what, self.scales.length);
        let sample = |time, x, y| -> Result<Sample> {
            let position = [length(x, "x")?, length(y, "y")?];
            Ok(Sample { time: self.time(cell(time, "time")?)?, position, orientation: None })
        };
        let optional = |column: &Column| self.decimal.read(cells.get(column.index)?);
        let height = height.as_ref().or(z.as_ref().filter(|_| self.has_height_in_z));
        let height = height.and_then(|column| {
            let unit = column.unit.as_deref().and_then(length_unit);
            Some(optional(column)? * unit.unwrap_or(self.scales.length))
        });
        let facing = orientation.as_ref().and_then(|[x, y]| Some([optional(x)?, optional(y)?]));
        let end = end.as_ref().map(|[time, x, y]| sample(time, x, y).map(Box::new)).transpose()?;
        let start = Sample { orientation: facing, ..sample(time, x, y)? };
        Ok(Some((self.id(cell(id, "id")?)?, Row { place: line, start, end, height })))
    }

    fn id<'c>(&self, cell: &'c str) -> Result<Id<'c>> {
        if cell.is_empty() || cell.eq_ignore_ascii_case("nan") {
            return Err(Error::new("the row has no id", "give it one or remove it"));
        }
        // A table that has been through floating point writes 7 as 7.0.
        let whole = || self.decimal.read(cell).filter(|id| id.fract() == 0.0 && id.abs() < 9e15);
        let number = cell.parse().ok().or_else(|| whole().map(|id| id as i64));
        Ok(number.map_or(Id::Label(cell), Id::Number))
    }

    fn time(&self, cell: &str) -> Result<f64> {
        if self.columns.counts_frames {
            return self.number(cell, "frame", 1.0);
        }
        self.decimal
            .read_clock(cell)
            .map_or_else(|| self.number(cell, "time", self.scales.time), Ok)
    }

    fn number(&self, cell: &str, what: &str, scale: f64) -> Result<f64> {
        self.decimal.read(cell).map(|number| number * scale).ok_or_else(|| {
            let (mark, _) = self.decimal.marks();
            let remedy = match what {
                _ if is_number(cell) => {
                    format!("write it with {mark:?} like the numbers before it")
                }
                "time" => "give seconds or hh:mm:ss, or remove the row".to_owned(),
                _ => "correct it or remove the row".to_owned(),
            };
            Error::new(format!("{what} is {}, which is not a finite number", excerpt(cell)), remedy)
        })
    }
}

/// Catches a wrong unit or rate by the speeds that it gives.
fn check_pace(
    agents: &[Agent],
    scales: &Scales,
    layout: &Layout,
    report: &dyn Report,
) -> Result<()> {
    let steps = agents.iter().flat_map(|agent| agent.samples.windows(2));
    let speed = |step: &[Sample]| {
        let ([x, y], [to_x, to_y]) = (step[0].position, step[1].position);
        (to_x - x).hypot(to_y - y) / (step[1].time - step[0].time)
    };
    let mut speeds: Vec<f64> = steps.map(speed).filter(|&speed| speed > 0.0).collect();
    if speeds.is_empty() {
        return Ok(());
    }
    // The brisker steps tell even in a jam, and a few jumps of a tracker do not count.
    let rank = (speeds.len() - 1) * 4 / 5;
    let brisk = *speeds.select_nth_unstable_by(rank, f64::total_cmp).1;
    if brisk > FASTEST && scales.is_length_assumed {
        let problem =
            format!("no unit in the file, and in metres people would move at {brisk:.0} m/s");
        return Err(Error::new(problem, "pass --unit cm or mm, or --unit m if they do"));
    }
    if brisk > FASTEST {
        let order =
            if layout.header.is_none() { ", and that rows are id, frame, x, y" } else { "" };
        report.warn(&format!("people move at {brisk:.0} m/s; check --unit and --fps{order}"));
    }
    Ok(())
}
