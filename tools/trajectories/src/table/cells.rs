//! Splits the lines of a table into cells.

use std::ops::ControlFlow;

/// Cells that look like comments, but stand for a number that is lost.
const SPREADSHEET_ERRORS: [&str; 6] = ["#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"];

/// What stands between cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Blank,
}

/// In the order of trial. Commas and blanks come last, since they also occur inside cells.
pub(super) const SEPARATORS: [Separator; 5] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b';'),
    Separator::Byte(b'|'),
    Separator::Byte(b','),
    Separator::Blank,
];

/// A line with its number.
pub(super) type NumberedLine<'a> = (usize, &'a str);

/// Calls `visit` with the line number and the trimmed cells of each row, until it breaks.
pub(super) fn each_row<T>(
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

pub(super) fn owned(cells: &[&str]) -> Vec<String> {
    cells.iter().map(|&cell| cell.to_owned()).collect()
}

pub(super) fn cells_of(line: &str, separator: Separator) -> Vec<String> {
    each_row((1, line), separator, |_, cells| ControlFlow::Break(owned(cells))).unwrap_or_default()
}

pub(super) fn is_comment(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '"']);
    let is_marked = ["#", "%", "//", "```"].iter().any(|mark| line.starts_with(mark));
    is_marked && !SPREADSHEET_ERRORS.iter().any(|error| line.starts_with(error))
}

pub(super) fn is_empty(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || ",;|\"".contains(letter))
}
