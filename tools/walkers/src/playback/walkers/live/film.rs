//! Records a live crowd by keeping what it was told, and playing that again into an output.
//!
//! A person's poses depend on their own steps alone, so the replay gives the very poses of the run,
//! and a position takes a small fraction of the memory of a pose.

use super::super::batch::BATCH;
use super::super::cast::Cast;
use super::super::clock::LOWEST_RATE;
use super::super::path::{on_ground, origin_near};
use super::crowd::LiveCrowd;
use super::step::{Whereabouts, ticks_in};
use crate::playback::runtime::{abandon, matrices, world_bones};
use crate::recording::{Count, Moment, PersonTrack, Recorder, RecordingSetup, Table};
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::Path;
use throng_asset::math::shorter_turn;
use throng_asset::{Error, Report, Result};
use throng_formats::Affine;
use throng_viewer::{Page, Panel};

/// The seconds within which a tick is at a frame, though steps have been rounded and summed.
const SAME_TIME: f64 = 1e-5;

/// What one person was told in one step.
#[derive(Clone, Copy)]
struct Sighting {
    step: usize,
    position: [f64; 2],
    orientation: [f64; 2],
}

/// Every step of a run.
#[derive(Default)]
pub(super) struct Film {
    /// When each step ended, and how many seconds it took.
    steps: Vec<(f64, f64)>,
    ways: BTreeMap<i64, Vec<Sighting>>,
    /// Everyone's height when they first entered, where it was known.
    heights: BTreeMap<i64, f64>,
}

/// One person in a replay.
struct Replayed<'a, 'b> {
    id: i64,
    /// What they have yet to be told.
    sightings: &'a [Sighting],
    /// Their pose and their heading at the last tick.
    bones: Vec<Affine>,
    heading: f64,
    /// It starts with their first frame, which someone who stays for less than a frame never has.
    track: Option<PersonTrack<'b>>,
}

/// The frames after one time, and up to another.
fn frames_in(seconds: Range<f64>) -> Range<i64> {
    let [start, end] = [seconds.start, seconds.end]
        .map(|time| ((time + SAME_TIME) * LOWEST_RATE).floor() as i64 + 1);
    start..end
}

impl Film {
    /// Adds a step that took `seconds` and ended at `time`.
    pub fn add(&mut self, time: f64, seconds: f64, whereabouts: Whereabouts) {
        for (index, (&id, &position)) in
            whereabouts.ids.iter().zip(whereabouts.positions).enumerate()
        {
            let orientation = whereabouts.orientations.map_or([0.0; 2], |ways| ways[index]);
            if !self.ways.contains_key(&id) {
                self.heights.extend(whereabouts.height(index).map(|height| (id, height)));
            }
            self.ways.entry(id).or_default().push(Sighting {
                step: self.steps.len(),
                position,
                orientation,
            });
        }
        self.steps.push((time, seconds));
    }

    /// Writes the run as a page, a GLB file or a table.
    pub fn write(
        &self,
        path: &Path,
        cast: &Cast,
        seed: u64,
        (page, panel, table): (Page, Panel, Table),
        report: &dyn Report,
    ) -> Result<()> {
        let span = |way: &[Sighting]| {
            frames_in(
                self.steps[way[0].step].0 - 2.0 * SAME_TIME..self.steps[way[way.len() - 1].step].0,
            )
        };
        let spans = || self.ways.values().map(|way| span(way)).filter(|frames| !frames.is_empty());
        let (Some(frames), Some(anyone)) = (
            spans().reduce(|all, own| all.start.min(own.start)..all.end.max(own.end)),
            self.ways.values().next(),
        ) else {
            return Err(Error::new(
                "no frame has been recorded",
                "take steps with people in them first",
            )
            .in_file(path));
        };
        let mut census = vec![Count::default(); cast.look_count()];
        for (&id, way) in &self.ways {
            let count = &mut census[LiveCrowd::part(cast, id, None, seed).person.look];
            count.people += 1;
            count.frames +=
                (way.iter().map(|seen| self.steps[seen.step].1).sum::<f64>() * LOWEST_RATE) as u64;
        }
        let setup = RecordingSetup {
            looks: cast.looks().to_vec(),
            rate: LOWEST_RATE,
            frames,
            census,
            origin: origin_near(on_ground(anyone[0].position)),
            page,
            panels: vec![panel],
            table,
            thinning: "fewer people or steps",
        };
        let (total, mut done) = (self.ways.values().map(Vec::len).sum(), 0);
        let mut progress = |sightings: usize| {
            done += sightings;
            report.progress("animating poses", done, total);
        };
        let ways = Vec::from_iter(&self.ways);
        setup.write(path, report, |recorder| {
            ways.chunks(BATCH)
                .try_for_each(|ways| self.replay(ways, cast, seed, recorder, &mut progress))
        })
    }

    fn height(&self, id: i64) -> Option<f64> {
        self.heights.get(&id).copied()
    }

    fn replay(
        &self,
        ways: &[(&i64, &Vec<Sighting>)],
        cast: &Cast,
        seed: u64,
        recorder: &mut Recorder,
        progress: &mut dyn FnMut(usize),
    ) -> io::Result<()> {
        let mut live = LiveCrowd::new(cast, ways.len(), world_bones(), seed).map_err(abandon)?;
        let mut all = Vec::from_iter(ways.iter().map(|&(&id, sightings)| Replayed {
            id,
            sightings,
            bones: Vec::new(),
            heading: 0.0,
            track: None,
        }));
        for (step, &(end, seconds)) in self.steps.iter().enumerate() {
            let mut present =
                Vec::from_iter(all.iter_mut().filter(|person| {
                    person.sightings.first().is_some_and(|seen| seen.step == step)
                }));
            if present.is_empty() && live.people.is_empty() {
                continue;
            }
            let ids = Vec::from_iter(present.iter().map(|person| person.id));
            let told = present.iter_mut().filter_map(|person| person.sightings.split_off_first());
            let (positions, orientations): (Vec<_>, Vec<_>) =
                told.map(|seen| (seen.position, seen.orientation)).unzip();
            let heights = Vec::from_iter(ids.iter().map(|&id| self.height(id).unwrap_or(f64::NAN)));
            let (orientations, heights) = (Some(&orientations[..]), Some(&heights[..]));
            let whereabouts =
                Whereabouts { ids: &ids, positions: &positions, orientations, heights };
            live.begin_step(cast, seconds, whereabouts).map_err(abandon)?;
            let ticks = ticks_in(seconds);
            let length = seconds / ticks as f64;
            for tick in 1..=ticks {
                live.tick(length, tick as f64 / ticks as f64).map_err(abandon)?;
                let now = end - length * (ticks - tick) as f64;
                for (replayed, person) in present.iter_mut().zip(&live.people) {
                    let bones = matrices(live.bones.row(person.row));
                    let heading =
                        f64::from(cast.heading(&live.crowd, person.character).map_err(abandon)?);
                    let frames = match person.is_new {
                        true if tick < ticks => continue,
                        true => frames_in(now - 2.0 * SAME_TIME..now),
                        false => frames_in(now - length..now),
                    };
                    for frame in frames {
                        let early = now - frame as f64 / LOWEST_RATE;
                        let share =
                            if person.is_new || early <= SAME_TIME { 0.0 } else { early / length };
                        let (bones, heading) = replayed.back_from(bones, heading, share);
                        let part =
                            || LiveCrowd::part(cast, replayed.id, self.height(replayed.id), seed);
                        let start = || recorder.track(&part().person);
                        let moment = Moment {
                            frame,
                            bones: &bones,
                            origin: person.origin,
                            heading,
                            ground: &|_| 0.0,
                            new_take: None,
                        };
                        replayed.track.get_or_insert_with(start).push(moment)?;
                    }
                    bones.clone_into(&mut replayed.bones);
                    replayed.heading = heading;
                }
            }
            progress(ids.len());
        }
        recorder.append(all.into_iter().filter_map(|person| person.track))
    }
}

impl Replayed<'_, '_> {
    /// A pose and a heading, taken a share of the way back to those of the last tick. Ticks are at most
    /// 0.04 s apart, in which bones turn so little that their matrices can be mixed as they are.
    fn back_from(&self, bones: &[Affine], heading: f64, share: f64) -> (Vec<Affine>, f64) {
        let mut mixed = bones.to_vec();
        let before = self.bones.as_flattened().as_flattened();
        for (own, before) in mixed.as_flattened_mut().as_flattened_mut().iter_mut().zip(before) {
            *own += (before - *own) * share as f32;
        }
        let turn = shorter_turn(self.heading - heading);
        (mixed, heading + turn * share)
    }
}
