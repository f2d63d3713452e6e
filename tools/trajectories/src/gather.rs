//! Sorts rows, in whatever order they come, into agents.

use super::text::excerpt;
use super::{Agent, Sample};
use std::collections::HashMap;
use throng_asset::math::quantile;
use throng_asset::{Error, Report, Result};

/// Seconds within which the end of a step is the start of the next.
const SAME_TIME: f64 = 1e-6;
/// Larger times and positions leave no precision for a step.
pub(super) const LARGEST: f64 = 1e13;

pub(super) enum RowId<'a> {
    Number(i64),
    Label(&'a str),
}

/// One row of a file, in metres. Its times are in frames if the gatherer has a rate, and its
/// elevations are the file's z, or NaN where that is not known.
pub(super) struct InputRow {
    /// Its line or row number.
    pub place: usize,
    pub start: Sample,
    /// Where the step that starts here ends, in files of steps.
    pub end: Option<Box<Sample>>,
    pub height: Option<f64>,
}

pub(super) struct Gatherer {
    /// What messages call a row's place.
    noun: &'static str,
    fps: Option<f64>,
    numbered: HashMap<i64, Vec<InputRow>>,
    labelled: HashMap<String, Vec<InputRow>>,
}

impl Gatherer {
    pub fn new(noun: &'static str, fps: Option<f64>) -> Self {
        Self { noun, fps, numbered: HashMap::new(), labelled: HashMap::new() }
    }

    pub fn add(&mut self, id: RowId, row: InputRow) {
        match id {
            RowId::Number(id) => self.numbered.entry(id).or_default().push(row),
            RowId::Label(label) => self.labelled.entry(label.to_owned()).or_default().push(row),
        }
    }

    pub fn finish(mut self, report: &dyn Report) -> Result<Vec<Agent>> {
        let mut numbered: Vec<_> = self.numbered.drain().collect();
        numbered.sort_by_key(|&(id, _)| id);
        let mut labelled: Vec<_> = self.labelled.drain().collect();
        labelled.sort_by(|(a, _), (b, _)| natural_order(a).cmp(&natural_order(b)));
        let Some((example, _)) = labelled.first() else {
            let agents = numbered.into_iter().map(|(id, rows)| self.agent(id, None, rows));
            return Some(agents.collect::<Result<Vec<_>>>()?)
                .filter(|all| !all.is_empty())
                .ok_or_else(no_rows);
        };
        let example = excerpt(example);
        report
            .warn(&format!("ids such as {example} are not numbers, so agents are numbered from 0"));
        let all = numbered.into_iter().map(|(id, rows)| (id.to_string(), rows)).chain(labelled);
        (0..).zip(all).map(|(id, (label, rows))| self.agent(id, Some(label), rows)).collect()
    }

    fn agent(&self, id: i64, label: Option<String>, mut rows: Vec<InputRow>) -> Result<Agent> {
        // This sort is stable, and linear on rows that are in order. Adding zero turns −0 into 0.
        rows.sort_by(|a, b| (a.start.time + 0.0).total_cmp(&(b.start.time + 0.0)));
        let mut samples: Vec<Sample> = Vec::with_capacity(rows.len());
        for (index, row) in rows.iter().enumerate() {
            let start = self.checked(row, row.start)?;
            let next = rows.get(index + 1);
            let end = row.end.as_deref().filter(|end| end.time > row.start.time + SAME_TIME);
            let next_time = next.map_or(f64::INFINITY, |next| self.seconds(next.start.time));
            if let Some(next) = next.filter(|_| next_time <= start.time) {
                // A step that takes no time is replaced by the one after it.
                if row.end.is_some() && end.is_none() {
                    continue;
                }
                return Err(self.repeated(&label.unwrap_or(id.to_string()), row, next));
            }
            samples.push(start);
            if let Some(&end) = end.filter(|end| end.time + SAME_TIME < next_time) {
                // A step with no z for its end leads to where the next one starts.
                let known = Some(end.elevation).filter(|elevation| !elevation.is_nan());
                let elevation = known.unwrap_or(next.unwrap_or(row).start.elevation);
                samples.push(self.checked(row, Sample { elevation, ..end })?);
            }
        }
        let height = quantile(rows.iter().filter_map(|row| row.height), 0.5);
        Ok(Agent { id, label, height, samples })
    }

    fn seconds(&self, time: f64) -> f64 {
        time / self.fps.unwrap_or(1.0)
    }

    fn checked(&self, row: &InputRow, sample: Sample) -> Result<Sample> {
        let time = self.seconds(sample.time);
        let [x, y] = sample.position;
        if let Some(value) =
            [time, x, y].into_iter().find(|value| value.is_nan() || value.abs() > LARGEST)
        {
            let problem = format!(
                "{} {}: {value:e} is too large for seconds or metres",
                self.noun, row.place
            );
            return Err(Error::new(problem, "correct it or remove the row"));
        }
        let direction = |[x, y]: [f64; 2]| {
            let length = x.hypot(y);
            (length > 1e-9 && length.is_finite()).then(|| [x / length, y / length])
        };
        Ok(Sample { time, orientation: sample.orientation.and_then(direction), ..sample })
    }

    fn repeated(&self, person: &str, first: &InputRow, second: &InputRow) -> Error {
        let noun = self.noun;
        let time = second.start.time;
        let when = if self.fps.is_some() { "frame" } else { "time" };
        Error::new(
            format!(
                "{noun} {}: person {} already has {when} {time}",
                second.place,
                person.escape_debug()
            ),
            format!("remove it or {noun} {}, or give each person an id of their own", first.place),
        )
    }
}

/// Puts `p2` before `p10`.
fn natural_order(label: &str) -> (&str, usize, &str) {
    let stem = label.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (stem, label.len(), label)
}

pub(super) fn no_rows() -> Error {
    Error::new("it has no rows", "give a file with an id, a time, x and y on each row")
}
