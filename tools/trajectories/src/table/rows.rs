//! Reads the rows of a text table.

use super::cells::{Separator, owned};
use super::columns::{Column, Columns};
use super::layout::TableLayout;
use super::numbers::{Decimal, is_number};
use super::scales::{SPLIT_THERE, Scales};
use super::times::TableClock;
use crate::gather::{Gatherer, InputRow, RowId, no_rows};
use crate::text::excerpt;
use crate::units::length_unit;
use crate::vertical::{self, axis_names};
use crate::{Agent, Sample, ZMeaning};
use std::ops::ControlFlow::{Break, Continue};
use throng_asset::math::Up;
use throng_asset::{Error, Report, Result};

/// Up to about this, which is 2⁵³, an `f64` holds every whole number exactly.
const LARGEST_EXACT_ID: f64 = 9e15;

/// The file's decimal mark, from the first number that can be read one way only.
pub(super) fn decimal_mark(layout: &TableLayout) -> Result<Decimal> {
    let mut has_point = false;
    let mut comma = None;
    let shown = layout.rows(|line, cells| {
        let numbers = || layout.columns.numeric().filter_map(|column| column.cell(cells));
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
        layout.rows(|_, cells| Break(Self { all: cells.len(), filled: filled(cells) }))
    }

    /// Refuses a row whose cells may have slid into other columns.
    fn check(&self, layout: &TableLayout, cells: &[&str]) -> Result<()> {
        let count = filled(cells);
        let names = layout.header.as_ref().map(|_| layout.columns.names.len());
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

pub(super) struct RowReader<'a> {
    pub layout: &'a TableLayout<'a>,
    pub decimal: Decimal,
    pub scales: &'a Scales,
    pub clock: &'a TableClock,
    pub z: Option<ZMeaning>,
}

impl RowReader<'_> {
    pub fn read_all(&self, report: &dyn Report) -> Result<Vec<Agent>> {
        let layout = self.layout;
        let widths = Widths::of(layout).ok_or_else(no_rows)?;
        let mut rows =
            Gatherer::new("line", self.scales.fps.filter(|_| layout.columns.counts_frames));
        let mut skipped = Vec::new();
        let mut vehicles = 0;
        let fault = layout.rows(|line, cells| {
            let lane = layout.columns.lane.as_ref().and_then(|lane| lane.cell(cells));
            if lane.is_some_and(|lane| !lane.is_empty()) {
                vehicles += 1;
                return Continue(());
            }
            match widths.check(layout, cells).and_then(|()| self.read(line, cells)) {
                Ok(Some((id, row))) => rows.add(id, row),
                Ok(None) => skipped.push(line),
                Err(_) if Columns::by_name(&owned(cells)).is_ok() => {
                    let problem = format!("line {line}: a second header differs from the first");
                    return Break(Error::new(problem, SPLIT_THERE));
                }
                Err(error) => return Break(error.within(format_args!("line {line}"))),
            }
            Continue(())
        });
        fault.map_or(Ok(()), Err)?;
        if let Some(line) = skipped.first() {
            let count = skipped.len();
            report.warn(&format!("skipped {count} rows with no position, first on line {line}"));
        }
        if vehicles > 0 {
            let vehicles = format!("skipped {vehicles} rows with a lane, which are of vehicles");
            report.warn(&vehicles);
            return rows.finish(report).map_err(|error| error.within(vehicles));
        }
        rows.finish(report)
    }

    /// A row, or none if it says that the agent has no position.
    fn read<'c>(&self, line: usize, cells: &[&'c str]) -> Result<Option<(RowId<'c>, InputRow)>> {
        let columns = &self.layout.columns;
        let Columns { id, time, position: [x, y], vertical, end, end_z, .. } = columns;
        let [y_name, z_name] = axis_names(columns.up);
        let cell = |column: &Column, what: &str| {
            column.cell(cells).ok_or_else(|| {
                Error::new(format!("the row ends before its {what}"), "complete it or remove it")
            })
        };
        if cell(x, "x")?.is_empty() && cell(y, y_name)?.is_empty() {
            return Ok(None);
        }
        let optional = |column: &Column| self.decimal.read(column.cell(cells)?);
        let unit = |column: &Column| {
            column.unit.as_deref().and_then(length_unit).unwrap_or(self.scales.length())
        };
        let length = |column, what| {
            self.number(cell(column, what)?, what).map(|number| number * unit(column))
        };
        let optional_length = |column: &Column| Some(optional(column)? * unit(column));
        // Seen from above with y up, z points the other way than y does with z up.
        let on_ground = |[x, y]: [f64; 2]| if columns.up == Up::Y { [x, 0.0 - y] } else { [x, y] };
        let sample = |time, x, y, z: &Option<Column>| -> Result<Sample> {
            let position = on_ground([length(x, "x")?, length(y, y_name)?]);
            let elevation = match z {
                Some(z) if self.z == Some(ZMeaning::Elevation) => {
                    vertical::checked(self.number(cell(z, z_name)?, z_name)? * unit(z))?
                }
                _ => z.as_ref().and_then(optional_length).unwrap_or(f64::NAN),
            };
            let time = self.time(cell(time, "time")?)?;
            Ok(Sample { time, position, elevation, orientation: None })
        };
        let height = columns.height.as_ref().and_then(optional_length);
        let direction = columns
            .orientation
            .as_ref()
            .and_then(|[x, y]| Some(on_ground([optional(x)?, optional(y)?])));
        let bearing = || Some(optional(columns.bearing.as_ref()?)?.to_radians().sin_cos().into());
        let end =
            end.as_ref().map(|[time, x, y]| sample(time, x, y, end_z).map(Box::new)).transpose()?;
        let start =
            Sample { orientation: direction.or_else(bearing), ..sample(time, x, y, vertical)? };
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
        let columns = &self.layout.columns;
        if columns.counts_frames {
            return self.number(cell, "frame");
        }
        self.clock.read(cell, self.decimal).ok_or_else(|| {
            if is_number(cell) && matches!(self.clock, TableClock::Counted(_)) {
                return self.no_number(cell, "time");
            }
            let frames =
                if columns.frame.is_some() { ", or pass --fps to go by the frames" } else { "" };
            Error::new(
                format!("time is {}, which is not read as a time here", excerpt(cell)),
                format!(
                    "give all times in one form: seconds, hh:mm:ss, 2024-05-01 10:00:00 \
                     or 2024-05-01T10:00:00+02:00{frames}"
                ),
            )
        })
    }

    fn number(&self, cell: &str, what: &str) -> Result<f64> {
        self.decimal.read(cell).ok_or_else(|| self.no_number(cell, what))
    }

    fn no_number(&self, cell: &str, what: &str) -> Error {
        let (mark, _) = self.decimal.marks();
        let remedy = match is_number(cell) {
            true => format!("write it with {mark:?} like the numbers before it"),
            false => "correct it or remove the row".to_owned(),
        };
        Error::new(format!("{what} is {}, which is not a finite number", excerpt(cell)), remedy)
    }
}
