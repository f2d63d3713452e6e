//! Numbers as programs and spreadsheets of any country write them.

/// Marks that only ever group thousands.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// What a file puts before a fraction. The other of the two may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    /// The decimal mark, then the grouping mark.
    pub fn marks(self) -> (char, char) {
        if self == Self::Point { ('.', ',') } else { (',', '.') }
    }

    /// The only mark with which a cell is a number. `1,234` is one with either.
    pub fn shown_by(cell: &str) -> Option<Self> {
        match [Self::Point, Self::Comma].map(|mark| mark.read(cell).is_some()) {
            [true, false] => Some(Self::Point),
            [false, true] => Some(Self::Comma),
            _ => None,
        }
    }

    /// A finite number.
    pub fn read(self, cell: &str) -> Option<f64> {
        let is_plain = self == Self::Point || !cell.contains('.');
        let plain = cell.parse::<f64>().ok().filter(|_| is_plain);
        plain.or_else(|| self.read_formatted(cell)).filter(|number| number.is_finite())
    }

    fn read_formatted(self, cell: &str) -> Option<f64> {
        let (mark, grouping) = self.marks();
        let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
        let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, ""));
        let is_spacer = |letter: char| letter == grouping || SPACERS.contains(&letter);
        let mut groups = whole.split(is_spacer);
        if whole.contains(is_spacer) {
            let first = groups.next()?;
            let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
            if !leads || !groups.all(|group| group.len() == 3) {
                return None;
            }
        }
        let digits: String = whole.chars().filter(|&letter| !is_spacer(letter)).collect();
        let size: f64 = format!("{digits}.{fraction}").parse().ok()?;
        let is_negative = cell.starts_with(['-', '−']);
        (!digits.starts_with(['-', '+'])).then_some(if is_negative { -size } else { size })
    }
}

/// The seconds in `mm:ss` or `hh:mm:ss`, which may have a fraction after either mark.
pub(super) fn read_clock(cell: &str) -> Option<f64> {
    let (larger, seconds) = cell.rsplit_once(':')?;
    let add = |sum: f64, part: &str| Some((sum + f64::from(part.parse::<u32>().ok()?)) * 60.0);
    let mark = if seconds.contains(',') { Decimal::Comma } else { Decimal::Point };
    let seconds = mark.read(seconds).filter(|seconds| (0.0..=60.0).contains(seconds))?;
    let larger = Some(larger).filter(|larger| larger.matches(':').count() < 2)?;
    Some(larger.split(':').try_fold(0.0, add)? + seconds)
}

/// Whether a cell is a number with either decimal mark.
pub(super) fn is_number(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].iter().any(|mark| mark.read(cell).is_some())
}
