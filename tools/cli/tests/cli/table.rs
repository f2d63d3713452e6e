//! Reads the CSV that `pair`, `animate` and `demo` write, as their users would.

use crate::support::Scratch;
use std::collections::BTreeMap;
use throng_asset::math::Vec3;

/// One person's frames.
#[derive(Default)]
pub struct Person {
    pub times: Vec<f64>,
    bones: BTreeMap<String, Vec<Vec3>>,
    /// The further columns.
    pub further: Vec<Vec<f64>>,
}

impl std::ops::Index<&str> for Person {
    type Output = [Vec3];
    fn index(&self, bone: &str) -> &[Vec3] {
        &self.bones[bone]
    }
}

/// Everyone in a table, by id.
pub fn read(scratch: &Scratch, file: &str) -> BTreeMap<String, Person> {
    let mut reader = csv::Reader::from_path(scratch.path(file)).unwrap();
    assert!(reader.headers().unwrap().iter().take(6).eq(["time", "id", "bone", "x", "y", "z"]));
    let mut people = BTreeMap::<String, Person>::new();
    for row in reader.records().map(Result::unwrap) {
        let number = |column: usize| row[column].parse::<f64>().unwrap();
        let person = people.entry(row[1].to_owned()).or_default();
        if person.times.last() != Some(&number(0)) {
            person.times.push(number(0));
            person.further.push((6..row.len()).map(number).collect());
        }
        let place = Vec3::from([3, 4, 5].map(number));
        assert!(place.mag().is_finite(), "{row:?}");
        person.bones.entry(row[2].to_owned()).or_default().push(place);
    }
    people
}

/// The value that this share of the values are under.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

/// A distance over the ground.
pub fn flat(vector: Vec3) -> f64 {
    vector.x.hypot(vector.z)
}
