//! A crowd whose people come and go by id.

use super::super::cast::{Cast, CastPart};
use super::super::path::is_jump;
use super::step::Whereabouts;
use crate::recording::PersonId;
use std::collections::HashMap;
use throng::{AlignedBuffer, Character, Crowd, Layout, Waypoint};
use throng_asset::math::{Vec3, narrow};

/// A first move at under this many m/s is a sway, from which locomotion takes no heading either.
const SLOWEST_ENTRY: f64 = 0.2;

/// Someone who is present.
pub(super) struct LivePerson {
    pub character: Character,
    pub row: usize,
    pub look: usize,
    pub size: f64,
    /// The height that they were given as they entered.
    height: Option<f64>,
    /// Whole metres near their entry. The crowd measures from there, so that map coordinates work.
    pub origin: Vec3,
    /// Whether they entered in this step. They are there only at its end.
    pub is_new: bool,
    /// Whether no time has passed since they entered, so that their velocity is still unknown.
    is_unmeasured: bool,
    /// Their places at the start and the end of this step, from `origin`.
    from: Vec3,
    to: Vec3,
    yaw: Option<f32>,
}

impl LivePerson {
    /// Where they are after a share of the step.
    fn waypoint(&self, share: f64) -> Waypoint {
        let waypoint = Waypoint::at(narrow(self.to - (self.to - self.from) * (1.0 - share)));
        self.yaw.map_or(waypoint, |yaw| waypoint.heading(yaw))
    }
}

pub(super) struct LiveCrowd {
    pub crowd: Crowd,
    /// The poses of the last tick.
    pub bones: AlignedBuffer,
    /// Everyone's id, in the order of the last step.
    pub ids: Vec<i64>,
    /// In that order too.
    pub people: Vec<LivePerson>,
    waypoints: Vec<Waypoint>,
    seed: u64,
}

impl LiveCrowd {
    pub fn new(cast: &Cast, capacity: usize, layout: Layout, seed: u64) -> throng::Result<Self> {
        let crowd = cast.crowd(capacity).output(layout).build()?;
        let bones = crowd.new_buffer(0)?;
        Ok(Self { crowd, bones, ids: Vec::new(), people: Vec::new(), waypoints: Vec::new(), seed })
    }

    /// Who plays an id. It is the same as in an animated file.
    pub fn part(cast: &Cast, id: i64, height: Option<f64>, seed: u64) -> CastPart {
        cast.part(PersonId::Number(id), id, height, seed)
    }

    /// Lets people leave and enter, and tells everyone where they are after a step of `seconds`.
    pub fn begin_step(
        &mut self,
        cast: &Cast,
        seconds: f64,
        step: Whereabouts,
    ) -> throng::Result<()> {
        self.people.iter_mut().for_each(|person| person.is_new = false);
        // In most steps nobody comes or goes, and then no id is looked up.
        if step.ids != self.ids {
            self.exchange(cast, step)?;
        }
        for index in 0..self.people.len() {
            let person = &mut self.people[index];
            (person.from, person.to) = (person.to, step.place(index) - person.origin);
            person.yaw = step.yaw(index);
            if is_jump((person.to - person.from).mag(), seconds) {
                let height = person.height;
                self.crowd.remove(person.character)?;
                self.people[index] = self.enter(cast, step, index, height)?;
            } else if !person.is_new && seconds > 0.0 && std::mem::take(&mut person.is_unmeasured) {
                // Someone who came in walking would otherwise turn round from wherever they first faced.
                let velocity = (person.to - person.from) / seconds;
                if velocity.mag() > SLOWEST_ENTRY {
                    let part = Self::part(cast, step.ids[index], person.height, self.seed);
                    part.set_off(
                        &mut self.crowd,
                        person.character,
                        person.waypoint(0.0),
                        narrow(velocity),
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Moves everyone on by `seconds`, to a share of the step, and poses them.
    pub fn tick(&mut self, seconds: f64, share: f64) -> throng::Result<()> {
        self.waypoints.resize(self.crowd.row_count(), Waypoint::at([0.0; 3]));
        for person in &self.people {
            self.waypoints[person.row] = person.waypoint(share);
        }
        self.crowd.walk_all(&self.waypoints)?;
        self.crowd.update(seconds as f32, &mut self.bones)
    }

    /// Makes the people those of a step, in its order. Those who leave make room first.
    fn exchange(&mut self, cast: &Cast, step: Whereabouts) -> throng::Result<()> {
        let mut present: HashMap<_, _> = self.ids.drain(..).zip(self.people.drain(..)).collect();
        let staying = Vec::from_iter(step.ids.iter().map(|id| present.remove(id)));
        present.values().try_for_each(|gone| self.crowd.remove(gone.character))?;
        for (index, person) in staying.into_iter().enumerate() {
            let person =
                person.map_or_else(|| self.enter(cast, step, index, step.height(index)), Ok)?;
            self.people.push(person);
        }
        self.ids.extend(step.ids);
        Ok(())
    }

    fn enter(
        &mut self,
        cast: &Cast,
        step: Whereabouts,
        index: usize,
        height: Option<f64>,
    ) -> throng::Result<LivePerson> {
        let part = Self::part(cast, step.ids[index], height, self.seed);
        let (origin, yaw) = (step.place(index).map(f64::round), step.yaw(index));
        let place = step.place(index) - origin;
        // One position shows no velocity, so people enter standing.
        let waypoint = Waypoint::at(narrow(place)).heading(yaw.unwrap_or(0.0));
        let character = part.enter(&mut self.crowd, waypoint, [0.0; 3])?;
        let (row, look, size) = (self.crowd.row(character)?, part.person.look, part.person.size);
        Ok(LivePerson {
            character,
            row,
            look,
            size,
            height,
            origin,
            is_new: true,
            is_unmeasured: true,
            from: place,
            to: place,
            yaw,
        })
    }
}
