//! The grammar of a BVH file: a hierarchy of joints, then one row of numbers for each frame.

use crate::import::limits::{MAX_BONES, MAX_DEPTH, at_most};
use std::fmt::Display;
use throng_asset::math::Vec3;
use throng_asset::{Error, Report, Result};

pub(super) struct BvhJoint {
    pub name: String,
    pub parent: Option<usize>,
    pub offset: Vec3,
    /// The offsets of its end sites.
    pub ends: Vec<Vec3>,
    pub channels: Vec<BvhChannel>,
}

/// What one column animates.
#[derive(Clone, Copy)]
pub(super) struct BvhChannel {
    /// 0 for position, 1 for rotation, 2 for scale.
    pub part: usize,
    pub axis: usize,
}

#[derive(Default)]
pub(super) struct MotionRows {
    /// Whole rows, one after another.
    pub numbers: Vec<f64>,
    pub count: usize,
    pub frame_time: f64,
}

/// The words of a text, with the number of the line that they are on.
pub(super) struct WordReader<'a> {
    /// What is left of the current line.
    line: &'a str,
    /// The lines after it.
    later: &'a str,
    number: usize,
}

/// Files from DOS end in Ctrl-Z, and some writers pad with zeros.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control()
}

impl<'a> WordReader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { line: "", later: text, number: 0 }
    }

    /// Moves to the next word that is not in a comment, and says if there is one.
    fn seek(&mut self) -> bool {
        loop {
            self.line = self.line.trim_start_matches(is_blank);
            if !(self.line.is_empty() || self.line.starts_with('#') || self.line.starts_with("//"))
            {
                return true;
            }
            if self.later.is_empty() {
                return false;
            }
            let end = self.later.find(['\r', '\n']).unwrap_or(self.later.len());
            let (line, later) = self.later.split_at(end);
            let later = later.strip_prefix("\r\n").or(later.get(1..)).unwrap_or_default();
            *self = Self { line, later, number: self.number + 1 };
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.line) = self.line.split_at(length);
        taken
    }

    /// The next word, or an empty one at the end. Braces and colons are words by themselves.
    fn next(&mut self) -> &'a str {
        if !self.seek() {
            return "";
        }
        let end = self.line.find(|letter| is_blank(letter) || "{}:".contains(letter));
        self.take(end.unwrap_or(self.line.len()).max(1))
    }

    /// The rest of the line before any brace, since names may hold spaces.
    fn name(&mut self) -> &'a str {
        self.take(self.line.find('{').unwrap_or(self.line.len())).trim_matches(is_blank)
    }

    fn fault(&self, problem: impl Display) -> Error {
        Error::new(
            format!("line {}: {problem}", self.number),
            "correct it, or export the file again",
        )
    }

    fn unexpected(&self, found: &str, wanted: &str) -> Error {
        match found {
            "" => self.fault(format!("the file ends where {wanted} should be")),
            _ => self.fault(format!(
                "expected {wanted}, found \"{:.40}\"",
                found.escape_debug().to_string()
            )),
        }
    }

    fn expect(&mut self, keyword: &str) -> Result<()> {
        let word = self.next();
        if word.eq_ignore_ascii_case(keyword) {
            Ok(())
        } else {
            Err(self.unexpected(word, keyword))
        }
    }

    fn number(&mut self) -> Result<f64> {
        let word = self.next();
        to_number(word).ok_or_else(|| self.unexpected(word, "a number"))
    }

    /// The number after a label such as `Frame Time:`.
    fn labelled(&mut self, label: &[&str]) -> Result<f64> {
        label.iter().try_for_each(|word| self.expect(word))?;
        self.seek();
        self.line = self.line.strip_prefix(':').unwrap_or(self.line);
        self.number()
    }

    fn vector(&mut self) -> Result<Vec3> {
        Ok(Vec3::new(self.number()?, self.number()?, self.number()?))
    }
}

/// Exporters that follow the system's language write decimal commas.
fn to_number(word: &str) -> Option<f64> {
    let number = word.parse().or_else(|_| word.replace(',', ".").parse());
    number.ok().filter(|number: &f64| number.is_finite())
}

/// Reads up to the word `MOTION`, or to the end of a file that has none.
pub(super) fn hierarchy(words: &mut WordReader) -> Result<Vec<BvhJoint>> {
    words.expect("HIERARCHY")?;
    let mut joints: Vec<BvhJoint> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    loop {
        let word = words.next();
        match (word.to_ascii_uppercase().as_str(), open.last().copied()) {
            ("ROOT", parent @ None) | ("JOINT", parent @ Some(_)) => {
                at_most(joints.len() + 1, MAX_BONES, "or more joints")?;
                at_most(open.len() + 1, MAX_DEPTH, "or more levels of nested joints")?;
                let name = match words.name() {
                    "" => format!("node_{}", joints.len()),
                    name => name.to_owned(),
                };
                words.expect("{")?;
                open.push(joints.len());
                joints.push(BvhJoint {
                    name,
                    parent,
                    offset: Vec3::zero(),
                    ends: Vec::new(),
                    channels: Vec::new(),
                });
            }
            ("OFFSET", Some(joint)) => joints[joint].offset = words.vector()?,
            // Columns follow the order of the joints, which a late or second list would upset.
            ("CHANNELS", Some(joint))
                if joint + 1 == joints.len() && joints[joint].channels.is_empty() =>
            {
                joints[joint].channels = channels(words)?;
            }
            ("END", Some(joint)) => {
                words.name();
                words.expect("{")?;
                words.expect("OFFSET")?;
                joints[joint].ends.push(words.vector()?);
                words.expect("}")?;
            }
            ("}", Some(_)) => drop(open.pop()),
            ("MOTION" | "", None) if !joints.is_empty() => return Ok(joints),
            (_, None) if joints.is_empty() => return Err(words.unexpected(word, "ROOT")),
            (_, None) => return Err(words.unexpected(word, "MOTION")),
            (_, Some(_)) => return Err(words.unexpected(word, "OFFSET, JOINT, End Site or }")),
        }
    }
}

fn channels(words: &mut WordReader) -> Result<Vec<BvhChannel>> {
    let word = words.next();
    let count = word.parse().ok().filter(|&count: &usize| count <= 9);
    let count = count.ok_or_else(|| words.unexpected(word, "a count of 0 to 9 channels"))?;
    let channel = |name: &str| {
        let (axis, part) = name.split_at_checked(1)?;
        let part = ["position", "rotation", "scale"].iter().position(|&known| known == part)?;
        Some(BvhChannel { part, axis: "xyz".find(axis)? })
    };
    let read = |_| {
        let word = words.next();
        let wanted = "a channel such as Xposition or Zrotation";
        channel(&word.to_ascii_lowercase()).ok_or_else(|| words.unexpected(word, wanted))
    };
    (0..count).map(read).collect()
}

/// Reads the rows that there are, whatever number the file claims.
pub(super) fn rows(
    words: &mut WordReader,
    width: usize,
    report: &dyn Report,
) -> Result<MotionRows> {
    if !words.seek() {
        report.warn("it ends after its hierarchy, so it gives a skeleton and no clip");
        return Ok(MotionRows::default());
    }
    let claimed = words.labelled(&["Frames"])?;
    let frame_time = words.labelled(&["Frame", "Time"])?;
    let is_one_pose = frame_time == 0.0 && claimed <= 1.0;
    if !is_one_pose && !(1e-4..=3600.0).contains(&frame_time) {
        return Err(words.fault(format!("the frame time {frame_time} is not 0.0001 to 3600 s")));
    }
    let mut numbers = Vec::new();
    let mut count = 0;
    let mut first_line = 0;
    while words.seek() {
        if numbers.len() == count * width {
            first_line = words.number;
        }
        let line = words.take(words.line.len());
        let mut cells = line.split(is_blank).filter(|cell| !cell.is_empty()).peekable();
        while let Some(cell) = cells.next() {
            match to_number(cell) {
                Some(number) => numbers.push(number),
                // A file that is cut off may end inside a number.
                None if cells.peek().is_none() && "-+.".contains(cell) && !words.seek() => {}
                None => return Err(words.unexpected(cell, "a number")),
            }
        }
        // A row may be wrapped over several lines, but it ends with one.
        let held = numbers.len() - count * width;
        if held > width {
            words.number = first_line;
            return Err(
                words.fault(format!("the row does not have {width} numbers, one for each channel"))
            );
        }
        count += usize::from(held == width);
    }
    if count == 0 && !numbers.is_empty() || count > 1 && frame_time == 0.0 {
        return Err(
            words.fault(format!("expected rows of {width} numbers and a time between them"))
        );
    }
    numbers.truncate(count * width);
    if claimed != count as f64 {
        report.warn(&format!(
            "it says Frames: {claimed}, but has {count} whole rows, which are used"
        ));
    }
    Ok(MotionRows { numbers, count, frame_time })
}
