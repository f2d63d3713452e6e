//! CSV as an output: a row for each bone of each person in each frame.

use super::cells::{
    LENGTH_DECIMALS, OTHER_DECIMALS, Soles, TIME_DECIMALS, bone_labels, in_decimals,
};
use super::person::{Moment, Person, PersonId};
use super::setup::{ExtraColumn, RecordingSetup, Table};
use super::spill::Queue;
use std::io::{self, Write};

/// The format has no limit; a table beyond this one comes from a wrong clock or rate.
pub(super) const MAX_BYTES: f64 = 1e12;
/// About how many bytes a row has.
const ROW_BYTES: f64 = 50.0;

impl Table {
    /// The names of the columns.
    pub fn header(&self) -> Vec<&'static str> {
        let further = self.columns.iter().flat_map(|column| match column {
            ExtraColumn::Frame(_) => &["frame"][..],
            ExtraColumn::Heading => &["heading"],
            ExtraColumn::Contacts => &["left_contact", "right_contact"],
        });
        ["time", "id", "bone", "x", "y", "z"].into_iter().chain(further.copied()).collect()
    }
}

pub(super) fn estimate(setup: &RecordingSetup, look: usize) -> f64 {
    ROW_BYTES * setup.bones(look).len() as f64 * setup.census[look].frames as f64
}

/// One person's rows.
pub(super) struct TableTrack<'a> {
    setup: &'a RecordingSetup,
    /// Each bone to write, with the cells `,id,bone` of its rows.
    bones: Vec<(usize, String)>,
    soles: Soles,
    size: f64,
    /// The cells that all rows of a frame share, before and after the others.
    shared: [Vec<u8>; 2],
    queue: Queue<'a>,
}

impl<'a> TableTrack<'a> {
    pub fn new(setup: &'a RecordingSetup, person: &Person, queue: Queue<'a>) -> Self {
        let rig = &setup.looks[person.look].rig;
        let labels = bone_labels(rig);
        let id = match &person.id {
            PersonId::Number(number) => number.to_string(),
            PersonId::Label(label) => text_cell(label),
        };
        let bones = setup.bones(person.look).into_iter();
        let bones = bones.map(|bone| (bone, format!(",{id},{}", text_cell(&labels[bone]))));
        let soles = Soles::of(rig);
        Self {
            setup,
            bones: bones.collect(),
            soles,
            size: person.size,
            shared: Default::default(),
            queue,
        }
    }

    pub fn push(&mut self, moment: Moment) -> io::Result<()> {
        self.fill_shared(moment);
        let [before, after] = &self.shared;
        self.queue.add(|text| {
            for (bone, names) in &self.bones {
                text.extend_from_slice(before);
                text.extend_from_slice(names.as_bytes());
                for number in self.setup.table.axes.place(moment.position(*bone)) {
                    text.push(b',');
                    write_number::<LENGTH_DECIMALS>(text, number);
                }
                text.extend_from_slice(after);
            }
        })
    }

    fn fill_shared(&mut self, moment: Moment) {
        let Moment { frame, heading, .. } = moment;
        let table = &self.setup.table;
        let time = frame as f64 / self.setup.rate;
        self.shared.iter_mut().for_each(Vec::clear);
        let [before, after] = &mut self.shared;
        write_number::<TIME_DECIMALS>(before, time);
        for column in &table.columns {
            after.push(b',');
            match *column {
                ExtraColumn::Frame(fps) => write_number::<OTHER_DECIMALS>(after, time * fps),
                ExtraColumn::Heading => {
                    write_number::<OTHER_DECIMALS>(after, table.axes.heading(heading))
                }
                ExtraColumn::Contacts => {
                    let [left, right] = self
                        .soles
                        .contacts_at(self.size, moment)
                        .map(|is_down| b'0' + u8::from(is_down));
                    after.extend([left, b',', right]);
                }
            }
        }
        after.push(b'\n');
    }

    pub fn write_to(self, out: &mut dyn Write) -> io::Result<()> {
        self.queue.write_to(out)
    }
}

/// A cell that a spreadsheet shows, and never runs as a formula.
fn text_cell(text: &str) -> String {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = !is_number && text.trim_start().starts_with(['=', '+', '-', '@']);
    let text = if is_formula { format!("'{text}") } else { text.to_owned() };
    match text.contains([',', ';', '"', '\t', '\r', '\n']) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text,
    }
}

/// At most `DECIMALS` decimals, without zeros at the end. Formatting is most of a table's cost, and
/// this is several times as fast as `write!`.
fn write_number<const DECIMALS: u32>(text: &mut Vec<u8>, number: f64) {
    if !number.is_finite() {
        return text.extend_from_slice(b"NaN");
    }
    let (mut whole, mut fraction) = in_decimals::<DECIMALS>(number);
    if number < 0.0 && (whole, fraction) != (0, 0) {
        text.push(b'-');
    }
    let mut digits = [b'.'; 32];
    let point = 31 - DECIMALS as usize;
    for digit in digits[point + 1..].iter_mut().rev() {
        (*digit, fraction) = (b'0' + (fraction % 10) as u8, fraction / 10);
    }
    let mut start = point;
    while start == point || whole > 0 {
        start -= 1;
        (digits[start], whole) = (b'0' + (whole % 10) as u8, whole / 10);
    }
    let last = digits[point + 1..].iter().rposition(|&digit| digit != b'0');
    text.extend_from_slice(&digits[start..last.map_or(point, |last| point + last + 2)]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_rounded_and_lose_their_trailing_zeros() {
        let cases = [
            (0.0, "0"),
            (-0.000_004, "0"),
            (-0.999_996, "-1"),
            (12.5, "12.5"),
            (100.0, "100"),
            (5_432_109.876_543, "5432109.87654"),
            (0.000_01, "0.00001"),
        ];
        for (number, expected) in cases {
            let mut text = Vec::new();
            write_number::<5>(&mut text, number);
            assert_eq!(String::from_utf8(text).unwrap(), expected);
            assert_eq!(Ok(crate::recording::cells::rounded::<5>(number)), expected.parse());
        }
    }

    #[test]
    fn text_is_never_a_formula_or_two_cells() {
        assert_eq!(text_cell("=1+1"), "'=1+1");
        assert_eq!(text_cell("\t@SUM(A1,\"x\")"), "\"'\t@SUM(A1,\"\"x\"\")\"");
        assert_eq!(text_cell("-7"), "-7");
        assert_eq!(text_cell("Bip01 L Hand"), "Bip01 L Hand");
    }
}
