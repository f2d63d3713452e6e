//! A table as numbers in memory, for a host that would only have to parse its text.

use super::cells::{LENGTH_DECIMALS, OTHER_DECIMALS, Soles, TIME_DECIMALS, rounded};
use super::person::{Moment, Person, PersonId};
use super::setup::{ExtraColumn, RecordingSetup};
use throng_asset::{Error, Result};

/// The poses of a table, by person and then by time, with the numbers that its text would have.
#[derive(Debug, Default)]
pub struct PoseArrays {
    /// Each person, with how many poses they have.
    pub people: Vec<(PersonId, usize)>,
    /// The seconds of each pose.
    pub times: Vec<f64>,
    /// The input's frame of each pose, if the table has that column.
    pub frames: Vec<f64>,
    /// The way that the person faces in each pose, in radians.
    pub headings: Vec<f64>,
    /// Whether the left and the right foot touch the ground in each pose.
    pub contacts: Vec<[bool; 2]>,
    /// Each chosen bone of each pose.
    pub positions: Vec<[f64; 3]>,
}

impl PoseArrays {
    /// Arrays with room for every position of a recording, unless the system has no such memory.
    pub(super) fn for_all(setup: &RecordingSetup) -> Result<Self> {
        let counts = setup.census.iter().enumerate();
        let rows: f64 =
            counts.map(|(look, count)| count.frames as f64 * setup.bones(look).len() as f64).sum();
        let mut arrays = Self::default();
        arrays.positions.try_reserve_exact(rows as usize).map_err(|_| {
            let problem = format!("its {rows} rows do not fit in memory");
            Error::new(
                problem,
                format!("read them in chunks, or thin them with {}", setup.thinning),
            )
        })?;
        Ok(arrays)
    }

    pub(super) fn append(&mut self, ArrayTrack { id, own, .. }: ArrayTrack) {
        self.people.push((id, own.times.len()));
        self.times.extend(own.times);
        self.frames.extend(own.frames);
        self.headings.extend(own.headings);
        self.contacts.extend(own.contacts);
        self.positions.extend(own.positions);
    }
}

/// One person's poses.
pub(super) struct ArrayTrack<'a> {
    setup: &'a RecordingSetup,
    id: PersonId,
    bones: Vec<usize>,
    soles: Soles,
    size: f64,
    own: PoseArrays,
}

impl<'a> ArrayTrack<'a> {
    pub fn new(setup: &'a RecordingSetup, person: &Person) -> Self {
        Self {
            setup,
            id: person.id.clone(),
            bones: setup.bones(person.look),
            soles: Soles::of(&setup.looks[person.look].rig),
            size: person.size,
            own: PoseArrays::default(),
        }
    }

    pub fn push(&mut self, moment: Moment) {
        let (table, own) = (&self.setup.table, &mut self.own);
        let time = moment.frame as f64 / self.setup.rate;
        own.times.push(rounded::<TIME_DECIMALS>(time));
        for column in &table.columns {
            if let ExtraColumn::Frame(fps) = column {
                own.frames.push(rounded::<OTHER_DECIMALS>(time * fps));
            }
        }
        own.headings.push(rounded::<OTHER_DECIMALS>(table.axes.heading(moment.heading)));
        own.contacts.push(self.soles.contacts_at(self.size, moment));
        let places = self.bones.iter().map(|&bone| table.axes.place(moment.position(bone)));
        own.positions.extend(places.map(|place| place.map(rounded::<LENGTH_DECIMALS>)));
    }
}
