//! Runs some agents through one crowd. Each starts at its own first tick, so that the work follows
//! the agents' own frames, however far apart in time they are.

use super::cast::{Cast, CastPart};
use super::clock::TickClock;
use super::path::{PathPoint, Stretch};
use crate::ground::{Footing, Vicinity};
use crate::playback::runtime::{abandon, matrices, world_bones};
use crate::recording::{Moment, NewTake, PersonTrack, Recorder};
use rayon::prelude::*;
use std::io;
use throng::{AlignedBuffer, Buffer, Character, Crowd, GroundPoint, Intent, Waypoint};
use throng_asset::math::{Vec3, narrow, widen};
use throng_formats::Affine;

/// Agents that are animated together: enough to fill the lanes for several bodies.
pub(super) const BATCH: usize = 256;
/// The ticks whose poses are gathered before all cores encode them.
const WINDOW: usize = 16;

/// The ground at (x, z), where it is the same for everyone.
pub type Terrain = fn(f64, f64) -> Footing;

/// What one person stands on at one tick.
#[derive(Clone, Copy, Default)]
struct Underfoot<'a> {
    /// What their positions are measured from.
    origin: Vec3,
    terrain: Option<Terrain>,
    /// The ground of their own path, which counts where there is no terrain.
    vicinity: Option<Vicinity<'a>>,
}

impl Underfoot<'_> {
    /// The ground under a point in world space, unless it is the plane y = 0.
    fn footing(&self, point: Vec3) -> Option<Footing> {
        let shared = self.terrain.map(|terrain| terrain(point.x, point.z));
        shared.or_else(|| Some(self.vicinity?.footing(point)))
    }
}

/// An agent, ready to be animated.
pub(super) struct Walker<'a> {
    pub part: CastPart,
    /// In order, and each with at least one frame to write.
    pub stretches: Vec<Stretch<'a>>,
}

pub(super) struct Batch<'a> {
    crowd: Crowd,
    bones: AlignedBuffer,
    /// For each row, its origin and its ground at the present tick.
    rows: Vec<Underfoot<'a>>,
    clock: &'a TickClock,
    terrain: Option<Terrain>,
    cast: &'a Cast,
}

/// What is known of one pose besides its bones.
struct Posed<'a> {
    frame: i64,
    underfoot: Underfoot<'a>,
    heading: f64,
    new_take: Option<NewTake>,
}

/// One agent on its way.
struct Journey<'a, 'b> {
    walker: &'a Walker<'a>,
    /// The present stretch, and those after it.
    stretches: &'a [Stretch<'a>],
    /// Its character and tick, once the present stretch has begun.
    present: Option<(Character, i64)>,
    /// Whether the output has the take that it plays.
    is_take_known: bool,
    /// One for each pose in the window.
    moments: Vec<Posed<'a>>,
    poses: Vec<Affine>,
    track: PersonTrack<'b>,
}

impl Journey<'_, '_> {
    fn encode_window(&mut self) -> io::Result<()> {
        let bones = (self.poses.len() / self.moments.len().max(1)).max(1);
        for (Posed { frame, underfoot, heading, new_take }, bones) in
            self.moments.drain(..).zip(self.poses.chunks(bones))
        {
            let ground = &|point| underfoot.footing(point).map_or(0.0, |footing| footing.height);
            let (origin, new_take) = (underfoot.origin, new_take.as_ref());
            self.track.push(Moment { frame, bones, origin, heading, ground, new_take })?;
        }
        self.poses.clear();
        Ok(())
    }
}

impl<'a> Batch<'a> {
    pub fn new(
        cast: &'a Cast,
        capacity: usize,
        clock: &'a TickClock,
        terrain: Option<Terrain>,
    ) -> throng::Result<Self> {
        let crowd = cast.crowd(capacity).output(world_bones()).build()?;
        let rows = vec![Underfoot::default(); capacity];
        Ok(Self { bones: crowd.new_buffer(0)?, crowd, rows, clock, terrain, cast })
    }

    /// Animates and writes some agents. `progress` hears how many more poses are done.
    pub fn record(
        &mut self,
        walkers: &'a [Walker<'a>],
        recorder: &mut Recorder,
        progress: &mut dyn FnMut(usize),
    ) -> io::Result<()> {
        let mut all = Vec::from_iter(walkers.iter().map(|walker| Journey {
            walker,
            stretches: &walker.stretches,
            present: None,
            is_take_known: false,
            moments: Vec::new(),
            poses: Vec::new(),
            track: recorder.track(&walker.part.person),
        }));
        let mut journeys = Vec::from_iter(&mut all);
        while !journeys.is_empty() {
            let poses =
                (0..WINDOW).map(|_| self.tick(&mut journeys)).sum::<throng::Result<usize>>();
            progress(poses.map_err(abandon)?);
            journeys
                .par_iter_mut()
                .with_min_len(8)
                .try_for_each(|journey| journey.encode_window())?;
            journeys.retain(|journey| !journey.stretches.is_empty());
        }
        recorder.append(all.into_iter().map(|journey| journey.track))
    }

    /// Poses everyone who is still on their way, and counts them.
    fn tick(&mut self, journeys: &mut [&mut Journey<'a, '_>]) -> throng::Result<usize> {
        journeys.iter_mut().try_for_each(|journey| self.steer(journey))?;
        let count = self.crowd.len();
        let ground = |points: &mut [GroundPoint]| probe(&self.rows, points);
        let seconds = self.clock.seconds(1) as f32;
        self.crowd.frame(seconds, [Buffer::new(&mut self.bones)])?.ground(&ground).run();
        journeys.iter_mut().try_for_each(|journey| self.collect(journey))?;
        Ok(count)
    }

    fn steer(&mut self, journey: &mut Journey<'a, '_>) -> throng::Result<()> {
        let Some(stretch) = journey.stretches.first() else { return Ok(()) };
        let tick = journey.present.map_or(stretch.ticks.start, |(_, tick)| tick + 1);
        let time = self.clock.seconds(tick);
        let PathPoint { position, heading } = stretch.place(time);
        let waypoint = Waypoint::at(narrow(position));
        let character = match journey.present {
            Some((character, _)) => {
                let waypoint = heading.map_or(waypoint, |yaw| waypoint.heading(yaw as f32));
                self.crowd.walk_to(character, waypoint).map(|()| character)?
            }
            None => {
                let (velocity, heading) = stretch.entry();
                journey.walker.part.enter(
                    &mut self.crowd,
                    waypoint.heading(heading as f32),
                    narrow(velocity),
                )?
            }
        };
        // A motion search is told the path ahead.
        if self.cast.searches() {
            let ahead = |seconds: f32| narrow(stretch.ahead(time + f64::from(seconds)));
            self.crowd.set_intent(character, Intent::path(Intent::PATH_SECONDS.map(ahead)))?;
        }
        let origin = stretch.origin();
        let vicinity = stretch.vicinity(time, origin.y + position.y);
        self.rows[self.crowd.row(character)?] =
            Underfoot { origin, terrain: self.terrain, vicinity };
        journey.present = Some((character, tick));
        Ok(())
    }

    /// Keeps an agent's pose if it is of a wanted frame, and lets it leave at the end of its stretch.
    fn collect(&mut self, journey: &mut Journey<'a, '_>) -> throng::Result<()> {
        let Some((character, tick)) = journey.present else { return Ok(()) };
        let take = self.cast.searches().then(|| self.crowd.current_take(character)).transpose()?;
        journey.is_take_known &= take.is_some_and(|take| take.since_jump() > 0.0);
        if let Some(frame) = self.clock.frame(tick) {
            let (row, heading) =
                (self.crowd.row(character)?, self.cast.heading(&self.crowd, character)?);
            let is_new = !std::mem::replace(&mut journey.is_take_known, true);
            let new_take = take.filter(|_| is_new).map(NewTake::from);
            journey.moments.push(Posed {
                frame,
                underfoot: self.rows[row],
                heading: heading.into(),
                new_take,
            });
            journey.poses.extend_from_slice(matrices(self.bones.row(row)));
        }
        if tick + 1 == journey.stretches[0].ticks.end {
            (journey.present, journey.stretches) = (None, &journey.stretches[1..]);
            journey.is_take_known = false;
            self.crowd.remove(character)?;
        }
        Ok(())
    }
}

/// Sets the height and slope under points that are measured from their row's origin.
fn probe(rows: &[Underfoot], points: &mut [GroundPoint]) {
    for point in points {
        let row = &rows[point.row as usize];
        if let Some(footing) = row.footing(row.origin + widen(point.position)) {
            point.position[1] = (footing.height - row.origin.y) as f32;
            point.normal = narrow(footing.normal);
        }
    }
}
