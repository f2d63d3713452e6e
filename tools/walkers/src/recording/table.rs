//! CSV as an output: a row for each bone of each person in each frame.

use super::person::{Moment, Person, PersonId};
use super::setup::{Axes, ExtraColumn, RecordingSetup, Table};
use super::spill::Queue;
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::io::{self, Write};
use throng_asset::json::Names;
use throng_asset::math::{Transform, Vec3, model_pose};
use throng_asset::{Report, Result};
use throng_formats::Rig;

/// The format has no limit; a table beyond this one comes from a wrong clock or rate.
pub(super) const MAX_BYTES: f64 = 1e12;
/// A foot is in contact while its ankle or toe is within this many metres of its standing height
/// over the ground under it.
const CONTACT_HEIGHT: f64 = 0.005;
/// About how many bytes a row has.
const ROW_BYTES: f64 = 50.0;

impl Table {
    pub(super) fn write_header(&self, out: &mut impl Write) -> io::Result<()> {
        let further = self.columns.iter().map(|column| match column {
            ExtraColumn::Frame(_) => ",frame",
            ExtraColumn::Heading => ",heading",
            ExtraColumn::Contacts => ",left_contact,right_contact",
        });
        writeln!(out, "time,id,bone,x,y,z{}", String::from_iter(further))
    }
}

/// The bones of these roles or names, in this order, or all bones if none is named.
pub fn choose_bones(rig: &Rig, names: &[String], report: &dyn Report) -> Result<Vec<usize>> {
    let labels = labels(rig);
    if names.is_empty() {
        return Ok((0..labels.len()).collect());
    }
    let by_label = Names::new("bone", labels.iter().map(String::as_str));
    let by_name = Names::bones("bone", &rig.skeleton);
    let mut bones = Vec::new();
    for name in names {
        let bone = match (by_label.exactly(name), by_name.exactly(name)) {
            ([], &[bone]) => bone,
            _ => by_label.find(name, report).map_err(|error| error.within("--bones"))?,
        };
        if !bones.contains(&bone) {
            bones.push(bone);
        }
    }
    Ok(bones)
}

/// Each bone's role or else its name, with `#2` after one that is taken.
fn labels(rig: &Rig) -> Vec<String> {
    let mut uses = std::collections::HashMap::new();
    uses.extend(rig.humanoid.roles.iter().map(|(role, _)| (role.as_str(), 1)));
    let mut labels = Vec::new();
    for (index, bone) in rig.skeleton.bones.iter().enumerate() {
        labels.push(rig.humanoid.role(index).map(str::to_owned).unwrap_or_else(|| {
            match *uses.entry(&bone.name).and_modify(|count| *count += 1).or_insert(1) {
                1 => bone.name.clone(),
                count => format!("{}#{count}", bone.name),
            }
        }));
    }
    labels
}

pub(super) fn estimate(setup: &RecordingSetup, look: usize) -> f64 {
    let all = setup.looks[look].rig.skeleton.bones.len();
    let bones = setup.table.bones.get(look).map_or(all, Vec::len);
    ROW_BYTES * bones as f64 * setup.census[look].frames as f64
}

/// One person's rows.
pub(super) struct TableTrack<'a> {
    setup: &'a RecordingSetup,
    /// Each bone to write, with the cells `,id,bone` of its rows.
    bones: Vec<(usize, String)>,
    /// For each foot, its ankle and toe, with the heights under which they touch the ground.
    soles: [Vec<(usize, f64)>; 2],
    /// The cells that all rows of a frame share, before and after the others.
    shared: [Vec<u8>; 2],
    queue: Queue<'a>,
}

impl<'a> TableTrack<'a> {
    pub fn new(setup: &'a RecordingSetup, person: &Person, queue: Queue<'a>) -> Self {
        let rig = &setup.looks[person.look].rig;
        let labels = labels(rig);
        let chosen = setup.table.bones.get(person.look);
        let id = match &person.id {
            PersonId::Number(number) => number.to_string(),
            PersonId::Label(label) => text_cell(label),
        };
        let bones = chosen.cloned().unwrap_or_else(|| (0..labels.len()).collect()).into_iter();
        let bones = bones.map(|bone| (bone, format!(",{id},{}", text_cell(&labels[bone]))));
        let soles = soles(rig, person.size);
        Self { setup, bones: bones.collect(), soles, shared: Default::default(), queue }
    }

    pub fn push(&mut self, moment: Moment) -> io::Result<()> {
        self.fill_shared(moment);
        let [before, after] = &self.shared;
        self.queue.add(|text| {
            for (bone, names) in &self.bones {
                let Vec3 { x, y, z } = moment.position(*bone);
                text.extend_from_slice(before);
                text.extend_from_slice(names.as_bytes());
                let is_y_up = self.setup.table.axes == Axes::YUp;
                for number in if is_y_up { [x, y, z] } else { [x, -z, y] } {
                    text.push(b',');
                    write_number::<5>(text, number);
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
        write_number::<6>(before, time);
        for column in &table.columns {
            after.push(b',');
            match *column {
                ExtraColumn::Frame(fps) => write_number::<4>(after, time * fps),
                ExtraColumn::Heading => {
                    let angle = heading - if table.axes == Axes::ZUp { FRAC_PI_2 } else { 0.0 };
                    // This wraps the angle to above −π and up to π.
                    write_number::<4>(after, PI - (PI - angle).rem_euclid(TAU));
                }
                ExtraColumn::Contacts => {
                    let is_down = |&(bone, limit): &(usize, f64)| {
                        let place = moment.position(bone);
                        place.y - (moment.ground)(place) <= limit
                    };
                    let [left, right] =
                        self.soles.each_ref().map(|sole| b'0' + u8::from(sole.iter().any(is_down)));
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

fn soles(rig: &Rig, size: f64) -> [Vec<(usize, f64)>; 2] {
    let Some(standing) = &rig.humanoid.standing else { return Default::default() };
    let pose = Vec::from_iter(standing.pose.iter().copied().map(Transform::from));
    let pose = model_pose(&rig.skeleton, &pose);
    [["leftFoot", "leftToes"], ["rightFoot", "rightToes"]].map(|roles| {
        let bones = roles.into_iter().filter_map(|role| rig.humanoid.bone(role));
        bones.map(|bone| (bone, pose[bone].position().y * size + CONTACT_HEIGHT)).collect()
    })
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
    let size = number.abs();
    let scale = 10_u64.pow(DECIMALS);
    // The fraction is rounded apart from the whole, so that a large number cannot overflow.
    let rounded = ((size - size as u64 as f64) * scale as f64 + 0.5) as u64;
    let (mut whole, mut fraction) =
        ((size as u64).saturating_add(rounded / scale), rounded % scale);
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
