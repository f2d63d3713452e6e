//! Finds how a text table is laid out: its separator, its header and where its rows start.

use super::columns::Columns;
use super::gather::no_rows;
use super::numbers::is_number;
use super::text::excerpt;
use std::ops::ControlFlow;
use throng_asset::{Error, Result};

/// How many lines that are not comments may stand above the rows.
const MOST_TITLES: usize = 200;
/// Rows of numbers among them can only be a small table of settings.
const MOST_NUMERIC_TITLES: usize = 8;

/// Cells that look like comments, but stand for a number that is lost.
const SPREADSHEET_ERRORS: [&str; 6] = ["#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"];
/// The fewest cells in a row: an id, a time, x and y.
const FEWEST_CELLS: usize = 4;
/// The fewest of them that are numbers, since the id may be a name.
const FEWEST_NUMBERS: usize = 3;
/// The most cells of an unknown header that a message lists.
const MOST_LISTED: usize = 16;

/// What stands between cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Blank,
}

/// In the order of trial. Commas and blanks come last, since they also occur inside cells.
const SEPARATORS: [Separator; 5] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b';'),
    Separator::Byte(b'|'),
    Separator::Byte(b','),
    Separator::Blank,
];

/// A line with its number.
type NumberedLine<'a> = (usize, &'a str);

pub(super) struct TableLayout<'a> {
    pub separator: Separator,
    pub columns: Columns,
    /// The cells of the header row. PeTrack text has none, or has them in a comment.
    pub header: Option<Vec<String>>,
    /// The cells of a row of units under the header.
    units: Option<Vec<String>>,
    /// Comments and titles above the rows.
    pub preamble: Vec<NumberedLine<'a>>,
    /// The number of the first line of rows, and the text from there on.
    body: NumberedLine<'a>,
}

impl<'a> TableLayout<'a> {
    pub fn find(text: &'a str) -> Result<Self> {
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
            if !is_comment(line) {
                if let Some((separator, header, columns)) = as_header(line) {
                    let body = (number + 1, &text[offset..]);
                    return Ok(Self {
                        separator,
                        columns,
                        header: Some(header),
                        units: None,
                        preamble,
                        body,
                    });
                }
                let found = as_row(line).map(|row| (preamble.len(), (number, rest), row));
                numeric.extend(found);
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
        Self::without_header(preamble, body, separator, width)
    }

    /// A table whose columns a comment names, or that has PeTrack's order.
    fn without_header(
        preamble: Vec<NumberedLine<'a>>,
        body: NumberedLine<'a>,
        separator: Separator,
        width: usize,
    ) -> Result<Self> {
        let is_blank = matches!(separator, Separator::Blank | Separator::Byte(b'\t'));
        let named = preamble.iter().rev().find_map(|(_, line)| {
            let (_, names, columns) =
                as_header(line.trim_start_matches(['#', '%', '/', '"', ' ']))?;
            // Prose can mention all four names too, but then not as a list of the row's length.
            (names.len() == width || columns.id.index == 0 && columns.position[1].index == 3)
                .then_some(columns)
        });
        let last = preamble.last().filter(|(_, line)| !is_comment(line));
        let is_unknown_header = |(_, line): &&NumberedLine| {
            let cells = cells_of(line, separator);
            cells.len() >= width.min(FEWEST_CELLS) && (!is_blank || cells.len() <= width + 1)
        };
        let has_rate = || matches!(super::comments::frame_rate(&preamble), Ok(Some(_)));
        let columns = match (named, last.filter(is_unknown_header)) {
            (Some(columns), _) => columns,
            (None, Some((_, line))) => return Err(unknown_columns(&cells_of(line, separator))),
            (None, None) if is_blank || has_rate() => Columns::by_position(width),
            (None, None) => {
                let first = body.1.lines().next().unwrap_or_default();
                return Err(unknown_columns(&cells_of(first, separator)));
            }
        };
        let separator = if is_blank { Separator::Blank } else { separator };
        Ok(Self { separator, columns, header: None, units: None, preamble, body })
    }

    /// Gives the columns the units of the first row, if that is what it holds.
    pub fn take_units_row(&mut self) {
        let first = self.rows(|_, cells| ControlFlow::Break(owned(cells)));
        self.units = first.filter(|cells| self.columns.take_units(cells));
    }

    /// Whether a row is the header or the units. Files that were joined have both several times.
    pub fn is_heading(&self, cells: &[&str]) -> bool {
        self.header.iter().chain(&self.units).any(|heading| heading == cells)
    }

    /// Calls `visit` with the line number and the trimmed cells of each row, until it breaks.
    pub fn rows<T>(&self, visit: impl FnMut(usize, &[&str]) -> ControlFlow<T>) -> Option<T> {
        each_row(self.body, self.separator, visit)
    }
}

fn each_row<T>(
    (first, text): NumberedLine,
    separator: Separator,
    mut visit: impl FnMut(usize, &[&str]) -> ControlFlow<T>,
) -> Option<T> {
    let Separator::Byte(delimiter) = separator else {
        let mut cells = Vec::new();
        let mut rows =
            (first..).zip(text.lines()).filter(|(_, row)| !is_empty(row) && !is_comment(row));
        return rows.find_map(|(line, row)| {
            split_on_blanks(row, &mut cells);
            visit(line, &cells).break_value()
        });
    };
    let mut builder = csv::ReaderBuilder::new();
    let builder = builder.delimiter(delimiter).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    // Reading valid text of any row length from memory cannot fail.
    while reader.read_record(&mut record).unwrap_or(false) {
        let cells: Vec<&str> = record.iter().map(unwrapped).collect();
        // A record's position is that of the empty lines before it.
        let (line, byte) = record.position().map_or((1, 0), |at| (at.line(), at.byte() as usize));
        let skipped = text.as_bytes()[byte..].iter().take_while(|&&byte| byte == b'\n').count();
        if cells.iter().any(|cell| !cell.is_empty())
            && !is_comment(cells[0])
            && let ControlFlow::Break(found) = visit(first + line as usize - 1 + skipped, &cells)
        {
            return Some(found);
        }
    }
    None
}

/// Splits on blanks, but not inside quotes, and up to any comment.
fn split_on_blanks<'a>(row: &'a str, cells: &mut Vec<&'a str>) {
    let mut is_quoted = false;
    let words = row.split(|letter: char| {
        is_quoted ^= letter == '"';
        !is_quoted && letter.is_ascii_whitespace()
    });
    cells.clear();
    let words = words.filter(|word| !word.is_empty()).take_while(|word| !is_comment(word));
    cells.extend(words.map(unwrapped));
}

/// A cell without its padding, or the quotes that spreadsheets use to keep it as text.
fn unwrapped(cell: &str) -> &str {
    let cell = cell.trim();
    let cell = cell.strip_prefix('=').filter(|rest| rest.starts_with('"')).unwrap_or(cell);
    cell.trim_matches(['"', '\'', '\u{feff}']).trim()
}

fn owned(cells: &[&str]) -> Vec<String> {
    cells.iter().map(|&cell| cell.to_owned()).collect()
}

fn cells_of(line: &str, separator: Separator) -> Vec<String> {
    each_row((1, line), separator, |_, cells| ControlFlow::Break(owned(cells))).unwrap_or_default()
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '"']);
    let is_marked = ["#", "%", "//", "```"].iter().any(|mark| line.starts_with(mark));
    is_marked && !SPREADSHEET_ERRORS.iter().any(|error| line.starts_with(error))
}

fn is_empty(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || ",;|\"".contains(letter))
}

fn as_header(line: &str) -> Option<(Separator, Vec<String>, Columns)> {
    SEPARATORS.into_iter().find_map(|separator| {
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
        Columns::by_name(&names).map(|columns| (separator, names, columns))
    })
}

/// The separator and the width with which a line is a row of numbers.
fn as_row(line: &str) -> Option<(Separator, usize)> {
    SEPARATORS.into_iter().find_map(|separator| {
        let cells = cells_of(line, separator);
        let is_value = |cell: &&String| {
            !cell.contains(' ') && (is_number(cell) || cell.parse::<f64>().is_ok())
        };
        let width = cells.iter().rposition(|cell| !cell.is_empty())? + 1;
        let values = cells.iter().filter(is_value).count();
        (width >= FEWEST_CELLS && values >= FEWEST_NUMBERS && 2 * values > width)
            .then_some((separator, width))
    })
}

fn unknown_columns(cells: &[String]) -> Error {
    let found: Vec<_> = cells.iter().take(MOST_LISTED).map(|cell| excerpt(cell)).collect();
    Error::new(
        format!("cannot tell which columns are id, time, x, y; found: {}", found.join(", ")),
        "name them once each in a header row, with \"frame\" for a time that counts frames",
    )
}

/// The error for text with neither a known header nor a row of numbers.
fn unreadable(lines: &[NumberedLine]) -> Error {
    let titles = lines.iter().filter(|(_, line)| !is_comment(line));
    let splits = titles.flat_map(|(_, line)| SEPARATORS.map(|separator| cells_of(line, separator)));
    // The earliest of the widest lines is most likely meant as the header.
    match splits.min_by_key(|cells| std::cmp::Reverse(cells.len().min(FEWEST_CELLS))) {
        Some(cells) => unknown_columns(&cells),
        None => no_rows(),
    }
}
