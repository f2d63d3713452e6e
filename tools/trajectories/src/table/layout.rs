//! Finds how a text table is laid out: its separator, its header and where its rows start.

use super::cells::{
    NumberedLine, SEPARATORS, Separator, cells_of, each_row, is_comment, is_empty, owned,
};
use super::columns::Columns;
use super::comments;
use super::numbers::is_number;
use crate::TrajectoryFormat;
use crate::gather::no_rows;
use crate::pace::PROJECT_DEGREES;
use crate::text::listed;
use std::collections::HashSet;
use std::ops::ControlFlow::{self, Break, Continue};
use throng_asset::{Error, Result};

/// How many lines that are not comments may stand above the rows.
const MOST_TITLES: usize = 200;
/// Rows of numbers among them can only be a small table of settings.
const MOST_NUMERIC_TITLES: usize = 8;
/// The fewest cells in a row: an id, a time, x and y.
const FEWEST_CELLS: usize = 4;
/// The fewest of them that are numbers, since the id may be a name.
const FEWEST_NUMBERS: usize = 3;
/// How many comments that mention an x are tried as lists of columns, which is slow.
pub(super) const MOST_COLUMN_LISTS: usize = 1000;
/// First cells of the rows that people add under a table.
const SUMMARIES: [&str; 5] = ["total", "totals", "sum", "mean", "average"];

pub(super) struct TableLayout<'a> {
    pub separator: Separator,
    pub columns: Columns,
    /// The cells of the header row. PeTrack text has none, or has them in a comment.
    pub header: Option<Vec<String>>,
    /// The cells of a row of units under the header.
    units: Option<Vec<String>>,
    /// Whether each row starts with a name that has no cell in the header, as R writes it.
    pub has_row_names: bool,
    /// Comments and titles above the rows.
    pub preamble: Vec<NumberedLine<'a>>,
    /// The number of the first line of rows, and the text from there on.
    pub body: NumberedLine<'a>,
}

impl<'a> TableLayout<'a> {
    /// `ordered` stands in for columns that the file does not name.
    pub fn find(text: &'a str, ordered: Option<&Columns>) -> Result<Self> {
        let mut layout = Self::find_start(text, ordered)?;
        layout.take_row_names();
        layout.take_units();
        let width = layout.rows(|_, cells| Break(cells.len())).ok_or_else(no_rows)?;
        let width = width.max(layout.header.as_ref().map_or(0, Vec::len));
        if let Some(count) =
            ordered.map(|ordered| ordered.names.len()).filter(|&count| count > width)
        {
            let problem = format!("--order lists {count} columns, but the rows have {width}");
            return Err(Error::new(problem, "list only the columns that the file has"));
        }
        Ok(layout)
    }

    fn new(
        separator: Separator,
        columns: Columns,
        preamble: Vec<NumberedLine<'a>>,
        body: NumberedLine<'a>,
    ) -> Self {
        Self { separator, columns, header: None, units: None, has_row_names: false, preamble, body }
    }

    fn find_start(text: &'a str, ordered: Option<&Columns>) -> Result<Self> {
        let mut offset = 0;
        let mut titles = 0;
        let mut numeric = Vec::new();
        let mut preamble: Vec<NumberedLine> = Vec::new();
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let rest = &text[offset..];
            offset += line.len();
            if is_empty(line) {
                continue;
            }
            if !is_remark(line) {
                if let Some((separator, columns)) = as_header(line) {
                    let header = Some(columns.names.clone());
                    let body = (number + 1, &text[offset..]);
                    return Ok(Self { header, ..Self::new(separator, columns, preamble, body) });
                }
                let row = ordered
                    .and_then(|ordered| as_ordered_row(line, ordered))
                    .or_else(|| as_row(line));
                numeric.extend(row.map(|row| (preamble.len(), (number, rest), row)));
                titles += 1;
                if titles > MOST_TITLES || numeric.len() > MOST_NUMERIC_TITLES {
                    break;
                }
            }
            preamble.push((number, line.trim()));
        }
        let Some((above, body, (separator, width))) = numeric.into_iter().next() else {
            return Err(unreadable(&preamble));
        };
        preamble.truncate(above);
        Self::without_header(preamble, body, separator, width, ordered)
    }

    /// A table whose columns a comment or `--order` names, or that has PeTrack's order.
    fn without_header(
        preamble: Vec<NumberedLine<'a>>,
        body: NumberedLine<'a>,
        separator: Separator,
        width: usize,
        ordered: Option<&Columns>,
    ) -> Result<Self> {
        let is_blank = matches!(separator, Separator::Blank | Separator::Byte(b'\t'));
        let lists = preamble.iter().rev().filter(|(_, line)| line.contains(['x', 'X']));
        let named =
            lists.take(MOST_COLUMN_LISTS).find_map(|(_, line)| listed_in_comment(line, width));
        let last = preamble.last().filter(|(_, line)| !is_remark(line));
        let unknown_header = last.map(|(_, line)| cells_of(line, separator)).filter(|cells| {
            cells.len() >= width.min(FEWEST_CELLS) && (!is_blank || cells.len() <= width + 1)
        });
        let has_rate = || matches!(comments::frame_rate(&preamble), Ok(Some(_)));
        let columns = match (named, ordered, unknown_header) {
            (Some(columns), _, _) => columns,
            (None, Some(ordered), names) => {
                let mut columns = ordered.clone();
                columns.names = names.filter(|names| names.len() == width).unwrap_or_default();
                columns.is_named = false;
                columns
            }
            (None, None, Some(_)) => return Err(unreadable(&preamble)),
            (None, None, None) if is_blank || has_rate() => Columns::by_position(width),
            (None, None, None) => {
                let first = (body.0, body.1.lines().next().unwrap_or_default());
                return Err(unreadable(&[&[first], &preamble[..]].concat()));
            }
        };
        // PeTrack text mixes tabs and spaces. Ordered columns may be dates, which have a space.
        let separator = if is_blank && ordered.is_none() { Separator::Blank } else { separator };
        Ok(Self::new(separator, columns, preamble, body))
    }

    /// Moves the header along by a cell if every row has one more, and starts with a name of its
    /// own. An id would repeat, and a time or a position would have a fraction.
    fn take_row_names(&mut self) {
        let Some(header) = &self.header else { return };
        let mut seen = HashSet::new();
        let exception = self.rows(|_, cells| {
            let has_one_more = cells.len() == header.len() + 1 && !cells[header.len()].is_empty();
            let is_name = |cell: &str| !is_number(cell) || cell.parse::<u64>().is_ok();
            if has_one_more && is_name(cells[0]) && seen.insert(cells[0].to_owned()) {
                Continue(())
            } else {
                Break(())
            }
        });
        if exception.is_none()
            && seen.len() > 1
            && let Ok(columns) = Columns::by_name(&[&[String::new()], &header[..]].concat())
        {
            (self.columns, self.has_row_names) = (columns, true);
        }
    }

    /// Gives the columns the units of the first row, if that is what it holds, or of Viswalk's legend.
    fn take_units(&mut self) {
        let first = self.rows(|_, cells| Break(owned(cells)));
        self.units = first.filter(|cells| self.columns.take_units(cells));
        if self.columns.format == TrajectoryFormat::Viswalk {
            let names = self.columns.names.clone();
            for column in self.columns.measures().filter(|column| column.unit.is_none()) {
                column.unit = comments::unit_in_legend(&self.preamble, &names[column.index]);
            }
        }
    }

    /// Calls `visit` with the line number and the trimmed cells of each row, until it breaks. It
    /// passes over summaries, and over the header and units that joined files have several times.
    pub fn rows<T>(&self, mut visit: impl FnMut(usize, &[&str]) -> ControlFlow<T>) -> Option<T> {
        each_row(self.body, self.separator, |line, cells| {
            let is_summary =
                |lead: &&str| SUMMARIES.iter().any(|word| lead.eq_ignore_ascii_case(word));
            let is_heading = self.header.iter().chain(&self.units).any(|heading| heading == cells);
            if is_heading || cells.first().is_none_or(is_summary) {
                Continue(())
            } else {
                visit(line, cells)
            }
        })
    }
}

/// Whether a line above the rows is a comment. Those of Viswalk start with a star, and one of them
/// would pass for its header.
fn is_remark(line: &str) -> bool {
    let starred = line.trim_start_matches('"').strip_prefix('*');
    is_comment(line)
        || starred.is_some_and(|rest| {
            !rest.starts_with(|letter: char| letter.is_alphanumeric() || letter == '*')
        })
}

/// The columns that a comment lists for rows of this width.
pub(super) fn listed_in_comment(line: &str, width: usize) -> Option<Columns> {
    let (_, mut columns) = as_header(line.trim_start_matches(['#', '%', '/', '*', '"', ' ']))?;
    if columns.format == TrajectoryFormat::Csv {
        columns.format = TrajectoryFormat::PeTrack;
    }
    // Prose can mention all four names too, but then not as a list of the row's length.
    let is_list =
        columns.names.len() == width || columns.id.index == 0 && columns.position[1].index == 3;
    is_list.then_some(columns)
}

fn names_of(line: &str, separator: Separator) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for cell in cells_of(line, separator) {
        // Splitting `x [m]` on blanks parts a name from its unit.
        match names.last_mut() {
            Some(name) if separator == Separator::Blank && cell.starts_with(['(', '[']) => {
                name.push_str(&cell);
            }
            _ => names.push(cell),
        }
    }
    names
}

fn as_header(line: &str) -> Option<(Separator, Columns)> {
    let columns = |separator| Columns::by_name(&names_of(line, separator)).ok();
    SEPARATORS.into_iter().find_map(|separator| Some((separator, columns(separator)?)))
}

fn is_value(cell: &str) -> bool {
    !cell.contains(' ') && (is_number(cell) || cell.parse::<f64>().is_ok())
}

/// The separator and the width with which a line is a row of numbers.
fn as_row(line: &str) -> Option<(Separator, usize)> {
    SEPARATORS.into_iter().find_map(|separator| {
        let cells = cells_of(line, separator);
        let width = cells.iter().rposition(|cell| !cell.is_empty())? + 1;
        let values = cells.iter().filter(|cell| is_value(cell)).count();
        (width >= FEWEST_CELLS && values >= FEWEST_NUMBERS && 2 * values > width)
            .then_some((separator, width))
    })
}

/// The same for a line that need have numbers only where `--order` puts the position.
fn as_ordered_row(line: &str, ordered: &Columns) -> Option<(Separator, usize)> {
    SEPARATORS.into_iter().find_map(|separator| {
        let cells = cells_of(line, separator);
        let is_row = cells.len() >= ordered.names.len()
            && ordered.position.iter().all(|column| is_value(&cells[column.index]));
        is_row.then_some((separator, cells.len()))
    })
}

/// The error for lines of which none is a whole header.
fn unreadable(lines: &[NumberedLine]) -> Error {
    let titles = lines.iter().filter(|(_, line)| !is_remark(line));
    let splits = titles.flat_map(|(_, line)| SEPARATORS.map(|separator| names_of(line, separator)));
    let lacks = splits.filter_map(|names| Some((Columns::by_name(&names).err()?, names)));
    // The line with the most known names is likely meant as the header, or else the first wide one.
    let likeliest = lacks.min_by_key(|(lack, names)| {
        (lack.missing_count(), std::cmp::Reverse(names.len().min(FEWEST_CELLS)))
    });
    let Some((lack, names)) = likeliest else { return no_rows() };
    let found = listed(names.iter().map(String::as_str));
    if lack.has_degrees {
        let problem = format!("its positions are latitudes and longitudes; found: {found}");
        return Error::new(problem, PROJECT_DEGREES);
    }
    Error::new(
        format!("cannot tell which columns are id, time, x, y; found: {found}; {lack}"),
        "name them once each in a header row, with \"frame\" for a time that counts frames, \
         or list them as in --order frame,id,x,y",
    )
}
