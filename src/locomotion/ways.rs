//! Picks the gaits of locomotion from some clips, and sorts them by the way that they go.

use crate::graph::gaits::GaitSpeed;
use crate::graph::markers::{Cycle, Markers};
use crate::{Clip, ClipSet, Error, Result};
use std::f32::consts::{PI, TAU};
use throng_formats::ClipKind;

/// A clip that is slower than this, in m/s, is no gait.
const SLOWEST_GAIT: f32 = 0.05;
/// Gaits whose directions are within this many radians go the same way.
const SAME_WAY: f32 = PI / 7.0;
/// Of two gaits that go the same way, the faster is used only if it is this many times as fast.
const DISTINCT_SPEED: f32 = 1.02;
/// People hurry before they run, so a walk is played up to this many times as fast first.
const BRISK: f32 = 1.3;

/// An idle and gaits, for [`crate::ProgramBuilder::locomotion`].
///
/// ```no_run
/// # use throng::*;
/// # fn main() -> Result<()> {
/// let archive = Archive::read("person.throng")?;
/// let mut program = Program::builder(&archive.skeleton());
/// program.locomotion(&Locomotion::new(archive.clips())?).plant_feet(Feet::default().shuffle());
/// let mut crowd = Crowd::builder(&program.build()?, 1000).build()?;
/// let mut palettes = crowd.new_buffer(0)?;
///
/// let person = crowd.spawn()?;
/// crowd.start_walking(person, Waypoint::at([0.0; 3]), [0.0, 0.0, 1.2], 7)?;
/// for frame in 0..600 {
///     crowd.walk_to(person, Waypoint::at([0.0, 0.0, 0.02 * frame as f32]))?;
///     crowd.update(1.0 / 60.0, &mut palettes)?;
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Locomotion {
    /// The gaits, way by way and slowest first, then the idle if there is one.
    pub(super) clips: ClipSet,
    pub(super) has_idle: bool,
    /// By rising angle, from the one that goes ahead.
    pub(super) ways: Vec<Way>,
    pub(super) cycle: Cycle,
}

/// The gaits that go in one direction.
#[derive(Clone, Debug)]
pub(super) struct Way {
    /// The yaw of that direction in model space.
    pub angle: f32,
    /// The index of its slowest gait among the clips.
    pub first: usize,
    pub speeds: Vec<GaitSpeed>,
}

struct Gait {
    clip: Clip,
    angle: f32,
    speed: f32,
}

impl Gait {
    fn alone_until(&self, next: Option<&Self>) -> f32 {
        let is_run = |gait: &Self| gait.clip.info().kind == ClipKind::Run;
        let run = next.filter(|next| is_run(next) && !is_run(self));
        run.map_or(self.speed, |run| (self.speed * BRISK).min(self.speed.midpoint(run.speed)))
    }
}

impl Locomotion {
    /// Picks the first idle, and the walks and runs in every direction, from `clips`.
    ///
    /// If no clip is of kind walk or run, every loop with a ground velocity counts as a gait. One
    /// forward walk is enough: it is played backwards to back up, and is averaged to stand.
    ///
    /// # Errors
    ///
    /// Fails if no clip is a gait with a stored ground velocity, or as [`ClipSet::new`].
    pub fn new(clips: impl IntoIterator<Item = Clip>) -> Result<Self> {
        let all = Vec::from_iter(clips.into_iter().filter(|clip| clip.additive().is_none()));
        let ways = by_direction(gaits(&all)?);
        let mut clips = Vec::from_iter(ways.iter().flatten().map(|gait| gait.clip.clone()));
        let cycle =
            Cycle::common(&Vec::from_iter(clips.iter().map(|clip| Markers::of(clip, None))));
        let mut count = 0;
        let way = |gaits: &Vec<Gait>| {
            let timed = |(index, gait): (usize, &Gait)| GaitSpeed {
                speed: gait.speed,
                alone_until: gait.alone_until(gaits.get(index + 1)),
                seconds: cycle.timing(&Markers::of(&gait.clip, None)).seconds(),
            };
            count += gaits.len();
            let speeds = gaits.iter().enumerate().map(timed).collect();
            Way { angle: gaits[0].angle, first: count - gaits.len(), speeds }
        };
        let ways = ways.iter().map(way).collect();
        let idle = all.into_iter().find(|clip| clip.info().kind == ClipKind::Idle);
        let has_idle = idle.is_some();
        clips.extend(idle);
        Ok(Self { clips: ClipSet::new(clips)?, has_idle, ways, cycle })
    }

    /// The clips that it picked.
    pub fn clips(&self) -> &[Clip] {
        self.clips.clips()
    }
}

fn gaits(clips: &[Clip]) -> Result<Vec<Gait>> {
    let gait = |clip: &Clip| {
        let [x, z] = clip.ground_velocity()?;
        let moves = (SLOWEST_GAIT..f32::INFINITY).contains(&x.hypot(z)) && clip.duration() > 0.0;
        moves.then(|| Gait { clip: clip.clone(), angle: x.atan2(z), speed: x.hypot(z) })
    };
    let tests: [fn(&&Clip) -> bool; 2] = [
        |clip| matches!(clip.info().kind, ClipKind::Walk | ClipKind::Run),
        |clip| clip.info().kind == ClipKind::Other && clip.is_loop(),
    ];
    let found = tests.map(|test| Vec::from_iter(clips.iter().filter(test).filter_map(gait)));
    found.into_iter().find(|gaits| !gaits.is_empty()).ok_or_else(|| {
        Error::invalid(
            "no clip is a gait with a measured ground speed; build the archive from a pack that \
             lists a clip of kind `walk` or `run`",
        )
    })
}

/// Groups gaits into ways, starting with the one nearest to where the rig faces.
fn by_direction(mut gaits: Vec<Gait>) -> Vec<Vec<Gait>> {
    let facing = gaits[0].clip.skeleton().standing().map_or(0.0, |standing| standing.facing);
    let apart = |a: f32, b: f32| ((a - b + PI).rem_euclid(TAU) - PI).abs();
    gaits.sort_by(|a, b| a.speed.total_cmp(&b.speed));
    let mut ways: Vec<Vec<Gait>> = Vec::new();
    for gait in gaits {
        match ways.iter_mut().find(|way| apart(way[0].angle, gait.angle) < SAME_WAY) {
            Some(way) if gait.speed < way[way.len() - 1].speed * DISTINCT_SPEED => {}
            Some(way) => way.push(gait),
            None => ways.push(vec![gait]),
        }
    }
    let angles = ways.iter().map(|way| way[0].angle);
    let ahead = angles.min_by(|&a, &b| apart(a, facing).total_cmp(&apart(b, facing)));
    let round = |way: &[Gait]| (way[0].angle - ahead.unwrap_or(facing)).rem_euclid(TAU);
    ways.sort_by(|a, b| round(a).total_cmp(&round(b)));
    ways
}
