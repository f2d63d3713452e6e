//! People who follow a simulation while it runs.
//!
//! Unlike a file, a running simulation does not tell where anyone goes next. So paths are not smoothed,
//! and people stand in their first step.

mod crowd;
mod film;
mod step;

pub use step::Whereabouts;

use super::cast::Cast;
use crate::recording::{Soles, Table, bone_labels};
use crowd::{LiveCrowd, LivePerson};
use film::Film;
use rayon::prelude::*;
use std::path::Path;
use step::ticks_in;
use throng::{Format, Layout};
use throng_asset::math::narrow;
use throng_asset::{Error, Report, Result};
use throng_viewer::{Page, Panel};

/// Fewer people than this are copied out sooner than another thread would wake.
const PEOPLE_IN_A_JOB: usize = 512;

/// How a live crowd is set up.
#[derive(Clone, Debug)]
pub struct LiveSettings {
    /// The most people at one time.
    pub capacity: usize,
    /// Picks each person's body and step.
    pub seed: u64,
    /// The bones to give, from [`choose_bones`](crate::recording::choose_bones).
    pub bones: Vec<usize>,
    /// Whether the steps are kept for [`LiveWalkers::write`].
    pub records: bool,
}

/// A crowd that is told everyone's position, step by step.
pub struct LiveWalkers {
    cast: Cast,
    settings: LiveSettings,
    live: LiveCrowd,
    /// Those of each look.
    soles: Vec<Soles>,
    time: f64,
    film: Option<Film>,
}

impl LiveWalkers {
    /// A crowd with nobody in it yet.
    pub fn new(cast: Cast, settings: LiveSettings) -> Result<Self> {
        let layout = Layout::bones().in_world_space().format(Format::PositionRotation);
        Ok(Self {
            live: LiveCrowd::new(&cast, settings.capacity, layout, settings.seed)?,
            soles: cast.looks().iter().map(|look| Soles::of(&look.rig)).collect(),
            time: 0.0,
            film: settings.records.then(Film::default),
            cast,
            settings,
        })
    }

    /// Moves everyone to where they are after `seconds`. If it fails, nothing has changed.
    pub fn step(&mut self, seconds: f64, whereabouts: Whereabouts) -> Result<()> {
        whereabouts.check(seconds, self.settings.capacity, &self.live.ids)?;
        self.live.begin_step(&self.cast, seconds, whereabouts)?;
        let ticks = ticks_in(seconds);
        for tick in 1..=ticks {
            self.live.tick(seconds / ticks as f64, tick as f64 / ticks as f64)?;
        }
        self.time += seconds;
        self.film.iter_mut().for_each(|film| film.add(self.time, seconds, whereabouts));
        Ok(())
    }

    /// The seconds of all steps so far.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The ids of the last step. Everything about people is given in their order.
    pub fn ids(&self) -> &[i64] {
        &self.live.ids
    }

    /// The role, or else the name, of each chosen bone.
    pub fn bone_labels(&self) -> Vec<String> {
        let labels = bone_labels(self.cast.rig());
        self.settings.bones.iter().map(|&bone| labels[bone].clone()).collect()
    }

    /// Each person's chosen bones, in world space.
    pub fn positions(&self) -> Vec<[f32; 3]> {
        self.each_bone(|person, &[x, y, z, ..]| {
            let origin = narrow(person.origin);
            [origin[0] + x, y, origin[2] + z]
        })
    }

    /// The rotations of those bones in world space, as x, y, z, w.
    pub fn rotations(&self) -> Vec<[f32; 4]> {
        self.each_bone(|_, &[.., x, y, z, w]| [x, y, z, w])
    }

    /// The yaw that each person faces, in radians from +Z towards +X.
    pub fn headings(&self) -> Result<Vec<f32>> {
        let heading = |person: &LivePerson| self.cast.heading(&self.live.crowd, person.character);
        Ok(self.live.people.iter().map(heading).collect::<throng::Result<_>>()?)
    }

    /// Whether each person's left and right foot touch the ground.
    pub fn contacts(&self) -> Vec<[bool; 2]> {
        let contacts = |person: &LivePerson| {
            self.soles[person.look].contacts(person.size, |bone| self.pose(person)[bone][1].into())
        };
        self.live.people.iter().map(contacts).collect()
    }

    /// Writes all steps so far as a page, a GLB file or a table, with 25 frames a second.
    pub fn write(&self, path: &Path, page: Page, panel: Panel, report: &dyn Report) -> Result<()> {
        let no_film = || Error::new("the walkers keep no steps", "make them with record=True");
        let table = Table {
            bones: vec![self.settings.bones.clone(); self.cast.look_count()],
            ..Table::default()
        };
        self.film.as_ref().ok_or_else(no_film)?.write(
            path,
            &self.cast,
            self.settings.seed,
            (page, panel, table),
            report,
        )
    }

    fn pose(&self, person: &LivePerson) -> &[[f32; 8]] {
        self.live.bones.row(person.row).as_chunks().0
    }

    fn each_bone<const N: usize>(
        &self,
        part: impl Fn(&LivePerson, &[f32; 8]) -> [f32; N] + Sync,
    ) -> Vec<[f32; N]> {
        let bones = &self.settings.bones;
        let mut all = vec![[0.0; N]; self.live.people.len() * bones.len()];
        let people = all.par_chunks_mut(bones.len()).zip(&self.live.people);
        people.with_min_len(PEOPLE_IN_A_JOB).for_each(|(out, person)| {
            let pose = self.pose(person);
            out.iter_mut().zip(bones).for_each(|(out, &bone)| *out = part(person, &pose[bone]));
        });
        all
    }
}
