//! Reads the rows of a text table.

use super::columns::{Column, Columns};
use super::gather::{Gatherer, InputRow, RowId, no_rows};
use super::layout::{Separator, TableLayout};
use super::numbers::{Decimal, is_number};
use super::scales::Scales;
use super::text::excerpt;
use super::units::length_unit;
use super::vertical::{self, ZColumn, ZMeaning};
use super::{Sample, Trajectories, TrajectoryFormat, TrajectoryOptions};
use std::ops::ControlFlow::{Break, Continue};
use throng_asset::{Error, Report, Result};

/// First cells of the rows that people add under a table.
const SUMMARIES: [&str; 5] = ["total", "totals", "sum", "mean", "average"];
/// Up to about this, which is 2⁵³, an `f64` holds every whole number exactly.
const LARGEST_EXACT_ID: f64 = 9e15;

pub(super) fn parse(
    text: &str,
    options: &TrajectoryOptions,
    z: Option<ZMeaning>,
    report: &dyn Report,
) -> Result<Trajectories> {
    let mut layout = TableLayout::find(text)?;
    layout.take_units_row();
    let format = match (&layout.columns.end, &layout.header) {
        (Some(_), _) => TrajectoryFormat::Vadere,
        (None, Some(_)) => TrajectoryFormat::Csv,
        (None, None) => TrajectoryFormat::PeTrack,
    };
    let widths = Widths::of(&layout).ok_or_else(no_rows)?;
    let scales = Scales::find(&layout, format, options)?;
    let column = match &layout.columns {
        Columns { z: None, .. } => ZColumn::Absent,
        Columns { height: None, counts_frames, .. }
            if *counts_frames || format == TrajectoryFormat::PeTrack =>
        {
            ZColumn::OfTracker
        }
        _ => ZColumn::Other,
    };
    column.require(z)?;
    let reader = RowReader {
        columns: &layout.columns,
        decimal: decimal_mark(&layout)?,
        needs_z: z == Some(ZMeaning::Elevation),
        scales: &scales,
    };
    let mut agents = gather(&layout, &widths, &reader, report)?.finish(report)?;
    scales.check_pace(&agents, &layout, report)?;
    scales.check_clock(&agents, &layout, report);
    let has_elevations = vertical::settle(&mut agents, column, z, report);
    Ok(Trajectories { format, fps: scales.fps, agents, has_elevations, walls: Vec::new() })
}

/// Reads every row but for repeated headers and summaries.
fn gather(
    layout: &TableLayout,
    widths: &Widths,
    reader: &RowReader,
    report: &dyn Report,
) -> Result<Gatherer> {
    let fps = reader.scales.fps.filter(|_| layout.columns.counts_frames);
    let mut rows = Gatherer::new("line", fps);
    let mut skipped = Vec::new();
    let fault = layout.rows(|line, cells| {
        let is_summary = |lead: &&str| SUMMARIES.iter().any(|word| lead.eq_ignore_ascii_case(word));
        if layout.is_heading(cells) || cells.first().is_none_or(is_summary) {
            return Continue(());
        }
        match widths.check(layout, cells).and_then(|()| reader.read(line, cells)) {
            Ok(Some((id, row))) => rows.add(id, row),
            Ok(None) => skipped.push(line),
            Err(error) => return Break(error.within(format_args!("line {line}"))),
        }
        Continue(())
    });
    fault.map_or(Ok(()), Err)?;
    if let Some(line) = skipped.first() {
        let count = skipped.len();
        report.warn(&format!("skipped {count} rows with no position, first on line {line}"));
    }
    Ok(rows)
}

/// The file's decimal mark, from the first number that can be read one way only.
fn decimal_mark(layout: &TableLayout) -> Result<Decimal> {
    let mut has_point = false;
    let mut comma = None;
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
fn filled(cells: &[&str]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// The cells of the first row: all of them, and those up to the last that is not empty.
struct Widths {
    all: usize,
    filled: usize,
}

impl Widths {
    fn of(layout: &TableLayout) -> Option<Self> {
        layout.rows(|_, cells| match layout.is_heading(cells) {
            true => Continue(()),
            false => Break(Self { all: cells.len(), filled: filled(cells) }),
        })
    }

    /// Refuses a row whose cells may have slid into other columns.
    fn check(&self, layout: &TableLayout, cells: &[&str]) -> Result<()> {
        let count = filled(cells);
        let names = layout.header.as_ref().map(Vec::len);
        let (expected, remedy) = match (layout.separator, names) {
            (Separator::Blank, _) if count != self.filled => {
                (self.filled, "give it as many as the first row")
            }
            (Separator::Blank, Some(names)) if count > names => {
                (names, "give each column one name")
            }
            (Separator::Byte(_), _) if count > names.unwrap_or(self.all) => {
                (names.unwrap_or(self.all), "quote decimal commas, or name every column")
            }
            _ => return Ok(()),
        };
        Err(Error::new(format!("the row has {count} cells, not {expected}"), remedy))
    }
}

struct RowReader<'a> {
    columns: &'a Columns,
    decimal: Decimal,
    scales: &'a Scales,
    /// Whether a row without a z is a mistake.
    needs_z: bool,
}

impl RowReader<'_> {
    /// A row, or none if it says that the agent has no position.
    fn read<'c>(&self, line: usize, cells: &[&'c str]) -> Result<Option<(RowId<'c>, InputRow)>> {
        let Columns { id, time, position: [x, y], z, height, orientation, end, end_z, .. } =
            self.columns;
        let cell = |column: &Column, what: &str| {
            cells.get(column.index).copied().ok_or_else(|| {
                Error::new(format!("the row ends before its {what}"), "complete it or remove it")
            })
        };
        if cell(x, "x")?.is_empty() && cell(y, "y")?.is_empty() {
            return Ok(None);
        }
        let length = |column, what| self.number(cell(column, what)?, what, self.scales.length);
        let optional = |column: &Column| self.decimal.read(cells.get(column.index)?);
        let unit = |column: &Column| {
            column.unit.as_deref().and_then(length_unit).unwrap_or(self.scales.length)
        };
        let optional_length = |column: &Column| Some(optional(column)? * unit(column));
        let sample = |time, x, y, z: &Option<Column>| -> Result<Sample> {
            let position = [length(x, "x")?, length(y, "y")?];
            let elevation = match z {
                Some(z) if self.needs_z => {
                    vertical::checked(self.number(cell(z, "z")?, "z", unit(z))?)?
                }
                _ => z.as_ref().and_then(optional_length).unwrap_or(f64::NAN),
            };
            let time = self.time(cell(time, "time")?)?;
            Ok(Sample { time, position, elevation, orientation: None })
        };
        let height = height.as_ref().and_then(optional_length);
        let facing = orientation.as_ref().and_then(|[x, y]| Some([optional(x)?, optional(y)?]));
        let end =
            end.as_ref().map(|[time, x, y]| sample(time, x, y, end_z).map(Box::new)).transpose()?;
        let start = Sample { orientation: facing, ..sample(time, x, y, z)? };
        Ok(Some((self.id(cell(id, "id")?)?, InputRow { place: line, start, end, height })))
    }

    fn id<'c>(&self, cell: &'c str) -> Result<RowId<'c>> {
        if cell.is_empty() || cell.eq_ignore_ascii_case("nan") {
            return Err(Error::new("the row has no id", "give it one or remove it"));
        }
        // A table that has been through floating point writes 7 as 7.0.
        let whole = || {
            self.decimal.read(cell).filter(|id| id.fract() == 0.0 && id.abs() < LARGEST_EXACT_ID)
        };
        let number = cell.parse().ok().or_else(|| whole().map(|id| id as i64));
        Ok(number.map_or(RowId::Label(cell), RowId::Number))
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
