//! Picks the gaits of locomotion from some clips, and sorts them by the way that they go.

use super::cadence::USUAL_LEG;
use super::footfalls::Footfalls;
use crate::cycle::gaits::GaitSpeed;
use crate::{Clip, ClipSet, Error, Result};
use std::f32::consts::{PI, TAU};
use throng_formats::ClipKind;

/// A clip that is slower than this, in m/s, is no gait.
const SLOWEST_GAIT: f32 = 0.05;
/// Gaits whose directions are within this many radians go the same way.
const SAME_WAY: f32 = PI / 7.0;
/// Of two gaits that go the same way, the faster is used only if it is this many times as fast.
const DISTINCT_SPEED: f32 = 1.02;
/// People with usual legs walk up to this many m/s, and then run. It goes with the leg's root.
const FASTEST_WALK: f32 = 2.05;
/// A run that is slower than that takes over at this share of its own speed.
const EARLIEST_RUN: f32 = 0.85;
/// A run plays alone from this many times the fastest walk.
const SLOWEST_RUN: f32 = 1.25;
/// Gaits that would need more steps than this to line up jump once in so many.
const MAX_STEPS: usize = 240;
/// A tape picks what a style has by one shuffle.
const MAX_STYLES: usize = throng_kernels::MAX_LANES;

/// An idle and gaits, in one style or several, for [`crate::ProgramBuilder::locomotion`] or
/// [`crate::Motion::locomotion`].
///
/// ```no_run
/// # use throng::*;
/// # fn main() -> Result<()> {
/// let archive = Archive::read("person.throng")?;
/// let mut program = Program::builder(&archive.skeleton());
/// program.locomotion(&Locomotion::new(archive.clips())?).plant_feet(Feet::default());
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
    /// Style by style: the gaits, way by way and slowest first, then the idle if there is one.
    pub(super) clips: ClipSet,
    pub(super) styles: Vec<GaitSet>,
    /// For each of the clips, its gait, or `None` for an idle.
    pub(super) gaits: Vec<Option<Gait>>,
    /// The steps of a cycle that holds a whole number of each gait.
    pub(super) steps: usize,
    /// The length of the skeleton's leg, in metres.
    pub(super) leg: f32,
}

/// One style.
#[derive(Clone, Debug)]
pub(super) struct GaitSet {
    picked: PickedClips,
    /// By rising angle, from the one that goes ahead.
    pub ways: Vec<Way>,
    /// The index of its idle among the clips.
    pub idle: Option<usize>,
    /// Up to this speed a foot is always on the ground.
    pub fastest_walk: f32,
}

#[derive(Clone, Debug)]
struct PickedClips {
    name: String,
    ways: Vec<Vec<Gait>>,
    idle: Option<Clip>,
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

#[derive(Clone, Debug)]
pub(super) struct Gait {
    pub clip: Clip,
    pub angle: f32,
    pub speed: f32,
    pub footfalls: Footfalls,
}

impl Gait {
    fn of(clip: &Clip) -> Option<Self> {
        let [x, z] = clip.ground_velocity()?;
        let (angle, speed) = (x.atan2(z), x.hypot(z));
        let moves = (SLOWEST_GAIT..f32::INFINITY).contains(&speed) && clip.duration() > 0.0;
        moves.then(|| Self { clip: clip.clone(), angle, speed, footfalls: Footfalls::of(clip) })
    }

    /// The length of its own step.
    pub fn step(&self) -> f32 {
        self.speed * self.footfalls.step_seconds()
    }

    /// People hurry before they run, so a walk is not mixed with a run until they have to.
    fn alone_until(&self, next: Option<&Self>, fastest_walk: f32) -> f32 {
        let run = next.filter(|next| next.footfalls.is_run && !self.footfalls.is_run);
        run.map_or(self.speed, |run| fastest_walk.min(run.speed * EARLIEST_RUN).max(self.speed))
    }

    /// Nor do they linger between the two.
    fn alone_from(&self, last: Option<&Self>, fastest_walk: f32) -> f32 {
        let walk = last.filter(|last| self.footfalls.is_run && !last.footfalls.is_run);
        let until = walk.map(|walk| walk.alone_until(Some(self), fastest_walk));
        until.map_or(self.speed, |until| self.speed.min(until * SLOWEST_RUN))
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
        let all = ordinary(clips);
        let ways = by_direction(gaits(&all)?);
        let idle = all.into_iter().find(|clip| clip.info().kind == ClipKind::Idle);
        Self::of_styles(vec![PickedClips { name: "default".to_owned(), ways, idle }])
    }

    /// Adds a style, such as old, hurried or carrying, for [`crate::Crowd::set_style`]. There may be
    /// 16, with the one that [`Locomotion::new`] has picked, which is called `default`.
    ///
    /// Every walk, run or loop among its clips that travels is a gait, and its idle may be any loop
    /// that does not. Without an idle, or without gaits, it has those of `default`.
    ///
    /// # Errors
    ///
    /// Fails if the name is taken, if the clips have neither a gait nor an idle, or as [`ClipSet::new`].
    pub fn style(self, name: &str, clips: impl IntoIterator<Item = Clip>) -> Result<Self> {
        let all = ordinary(clips);
        let stands = |clip: &&Clip| clip.is_loop() && Gait::of(clip).is_none();
        let idle =
            all.iter().find(|clip| clip.info().kind == ClipKind::Idle).or(all.iter().find(stands));
        let gaits = all.iter().filter(|clip| is_listed_gait(clip) || is_other_loop(clip));
        let gaits = Vec::from_iter(gaits.filter_map(Gait::of));
        let ways = (!gaits.is_empty()).then(|| by_direction(gaits));
        let problem = if self.style_names().any(|known| known == name) {
            "there is another of this name; rename one"
        } else if self.styles.len() == MAX_STYLES {
            "there are 16 styles already; use another crowd for more"
        } else if ways.is_none() && idle.is_none() {
            "it has neither a gait with a measured ground speed nor an idle; give it a loop of either kind"
        } else {
            let mut styles = Vec::from_iter(self.styles.into_iter().map(|style| style.picked));
            let ways = ways.unwrap_or_else(|| styles[0].ways.clone());
            let idle = idle.or(styles[0].idle.as_ref()).cloned();
            styles.push(PickedClips { name: name.to_owned(), ways, idle });
            return Self::of_styles(styles);
        };
        Err(Error::invalid(format!("style {name:?}: {problem}")))
    }

    fn of_styles(styles: Vec<PickedClips>) -> Result<Self> {
        let all = || styles.iter().flat_map(|style| style.ways.iter().flatten());
        let steps = all().fold(2, |steps, gait| {
            let mut multiples = (steps..=MAX_STEPS).step_by(steps);
            multiples.find(|count| count.is_multiple_of(gait.footfalls.count())).unwrap_or(steps)
        });
        let leg = styles[0].ways[0][0].clip.skeleton().leg_length().unwrap_or(USUAL_LEG);
        let (mut clips, mut listed) = (Vec::new(), Vec::new());
        let arrange = |picked: PickedClips| {
            let runs = picked.ways[0].iter().filter(|gait| gait.footfalls.is_run);
            let fastest_walk = runs
                .map(|run| run.speed * EARLIEST_RUN)
                .fold(FASTEST_WALK * (leg / USUAL_LEG).sqrt(), f32::min);
            let way = |gaits: &Vec<Gait>| {
                let timed = |(index, gait): (usize, &Gait)| GaitSpeed {
                    speed: gait.speed,
                    alone_until: gait.alone_until(gaits.get(index + 1), fastest_walk),
                    alone_from: gait.alone_from(gaits[..index].last(), fastest_walk),
                    seconds: 2.0 * gait.footfalls.step_seconds(),
                };
                let (first, speeds) = (clips.len(), gaits.iter().enumerate().map(timed).collect());
                clips.extend(gaits.iter().map(|gait| gait.clip.clone()));
                listed.extend(gaits.iter().cloned().map(Some));
                Way { angle: gaits[0].angle, first, speeds }
            };
            let ways = picked.ways.iter().map(way).collect();
            let idle = picked.idle.as_ref().map(|_| clips.len());
            clips.extend(picked.idle.clone());
            listed.resize(clips.len(), None);
            GaitSet { picked, ways, idle, fastest_walk }
        };
        let styles = styles.into_iter().map(arrange).collect();
        Ok(Self { clips: ClipSet::new(clips)?, styles, gaits: listed, steps, leg })
    }

    /// The yaw in model space that the character faces.
    pub(super) fn ahead(&self) -> f32 {
        self.styles[0].ways[0].angle
    }

    pub(crate) fn style_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.styles.iter().map(|style| style.picked.name.as_str())
    }

    /// Whether another has the same styles and clips.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.clips() == other.clips() && self.style_names().eq(other.style_names())
    }

    /// The clips that it picked, style by style.
    pub fn clips(&self) -> &[Clip] {
        self.clips.clips()
    }
}

fn ordinary(clips: impl IntoIterator<Item = Clip>) -> Vec<Clip> {
    clips.into_iter().filter(|clip| clip.additive().is_none()).collect()
}

fn is_listed_gait(clip: &Clip) -> bool {
    matches!(clip.info().kind, ClipKind::Walk | ClipKind::Run)
}

fn is_other_loop(clip: &Clip) -> bool {
    clip.info().kind == ClipKind::Other && clip.is_loop()
}

fn gaits(clips: &[Clip]) -> Result<Vec<Gait>> {
    let found = [is_listed_gait, is_other_loop]
        .map(|test| Vec::from_iter(clips.iter().filter(|clip| test(clip)).filter_map(Gait::of)));
    found.into_iter().find(|gaits| !gaits.is_empty()).ok_or_else(|| {
        Error::invalid(
            "no clip is a gait with a measured ground speed; build the archive from a pack that \
             lists a clip of kind `walk` or `run`",
        )
    })
}

/// Groups gaits into ways, starting with the one nearest to where the rig faces.
fn by_direction(mut gaits: Vec<Gait>) -> Vec<Vec<Gait>> {
    let facing = gaits[0].clip.skeleton().facing();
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
