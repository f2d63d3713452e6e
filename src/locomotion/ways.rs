//! Picks the gaits of locomotion from some clips, and sorts them by the way that they go.

use crate::cycle::gaits::GaitSpeed;
use crate::cycle::markers::{Cycle, Markers};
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
    /// Style by style: the gaits, way by way and slowest first, then the idle if there is one.
    pub(super) clips: ClipSet,
    pub(super) styles: Vec<GaitSet>,
    pub(super) cycle: Cycle,
}

/// One style.
#[derive(Clone, Debug)]
pub(super) struct GaitSet {
    picked: PickedClips,
    /// By rising angle, from the one that goes ahead.
    pub ways: Vec<Way>,
    /// The index of its idle among the clips.
    pub idle: Option<usize>,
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
struct Gait {
    clip: Clip,
    angle: f32,
    speed: f32,
}

impl Gait {
    fn of(clip: &Clip) -> Option<Self> {
        let [x, z] = clip.ground_velocity()?;
        let moves = (SLOWEST_GAIT..f32::INFINITY).contains(&x.hypot(z)) && clip.duration() > 0.0;
        moves.then(|| Self { clip: clip.clone(), angle: x.atan2(z), speed: x.hypot(z) })
    }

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
        let all = ordinary(clips);
        let ways = by_direction(gaits(&all)?);
        let idle = all.into_iter().find(|clip| clip.info().kind == ClipKind::Idle);
        Self::of_styles(vec![PickedClips { name: "default".to_owned(), ways, idle }])
    }

    /// Adds a style, such as old, hurried or carrying, for [`crate::Crowd::set_style`]. There may be
    /// 16, with the one that [`Locomotion::new`] has picked, which is called `default`.
    ///
    /// Its clips are picked in the same way, but its idle may also be any loop that does not travel.
    /// Without an idle, or without gaits, it has those of `default`. All styles keep in step by the
    /// markers that all their gaits have.
    ///
    /// # Errors
    ///
    /// Fails if the name is taken, if the clips have neither a gait nor an idle, or as [`ClipSet::new`].
    pub fn style(self, name: &str, clips: impl IntoIterator<Item = Clip>) -> Result<Self> {
        let all = ordinary(clips);
        let stands = |clip: &&Clip| clip.is_loop() && Gait::of(clip).is_none();
        let idle =
            all.iter().find(|clip| clip.info().kind == ClipKind::Idle).or(all.iter().find(stands));
        let ways = gaits(&all).ok().map(by_direction);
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
        let markers = |gait: &Gait| Markers::of(&gait.clip, None);
        let all = styles.iter().flat_map(|style| style.ways.iter().flatten());
        let (cycle, mut clips) = (Cycle::common(&Vec::from_iter(all.map(markers))), Vec::new());
        let arrange = |picked: PickedClips| {
            let way = |gaits: &Vec<Gait>| {
                let timed = |(index, gait): (usize, &Gait)| GaitSpeed {
                    speed: gait.speed,
                    alone_until: gait.alone_until(gaits.get(index + 1)),
                    seconds: cycle.timing(&markers(gait)).seconds(),
                };
                let (first, speeds) = (clips.len(), gaits.iter().enumerate().map(timed).collect());
                clips.extend(gaits.iter().map(|gait| gait.clip.clone()));
                Way { angle: gaits[0].angle, first, speeds }
            };
            let ways = picked.ways.iter().map(way).collect();
            let idle = picked.idle.as_ref().map(|_| clips.len());
            clips.extend(picked.idle.clone());
            GaitSet { picked, ways, idle }
        };
        let styles = styles.into_iter().map(arrange).collect();
        Ok(Self { clips: ClipSet::new(clips)?, styles, cycle })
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

fn gaits(clips: &[Clip]) -> Result<Vec<Gait>> {
    let tests: [fn(&&Clip) -> bool; 2] = [
        |clip| matches!(clip.info().kind, ClipKind::Walk | ClipKind::Run),
        |clip| clip.info().kind == ClipKind::Other && clip.is_loop(),
    ];
    let found = tests.map(|test| Vec::from_iter(clips.iter().filter(test).filter_map(Gait::of)));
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
