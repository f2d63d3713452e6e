//! What a stored database can do, and what it cannot, read from its features.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use throng_asset::math::{Quat, Vec3, degrees, quantile, shorter_turn};
use throng_asset::motion::size_of;
use throng_asset::words::counted;
use throng_asset::{Error, Result};
use throng_formats::Rig;
use throng_formats::database::{Database, FUTURE_SECONDS, POSE_FEATURES, RATE};
use throng_kernels::search::{Features, Index};

// Speeds are in m/s for a usual adult, and turning rates in degrees a second.
/// Under this speed a person stands, and may sway.
const STANDING: f64 = 0.12;
/// From this speed a person is plainly under way.
const PLAINLY_MOVING: f64 = 0.5;
/// From this speed a walk is at an ordinary pace, and no longer that of a queue.
const ORDINARY: f64 = 0.8;
/// From this speed nobody still walks.
const PLAINLY_RUNNING: f64 = 2.2;
/// The hips of a person who turns on the spot move at under this speed.
const ON_THE_SPOT: f64 = 0.25;
/// From this rate a person turns. The hips of a straight walk swing by less in a second.
const TURNING: f64 = 30.0;
/// From this rate a person on the spot steps round, rather than twists or settles.
const PIVOTING: f64 = 45.0;
/// A second is steady if its first and last thirds differ by less than this share of its speed.
const STEADY: f64 = 0.5;
/// The most degrees between a frame's travel and the direction that it counts for.
const ALONG: f64 = 35.0;
/// So many frames must show a motion for it to be covered. Fewer are a passing moment of another.
const FEWEST_FRAMES: usize = 5;

/// The directions of travel, each with its name.
const DIRECTIONS: [(&str, Vec3); 4] = [
    ("forwards", Vec3::new(0.0, 0.0, 1.0)),
    ("backwards", Vec3::new(0.0, 0.0, -1.0)),
    ("to the left", Vec3::new(1.0, 0.0, 0.0)),
    ("to the right", Vec3::new(-1.0, 0.0, 0.0)),
];

/// The second after a frame that a search can find. A second is about a stride, so the sway of the
/// steps cancels.
#[derive(Clone, Copy, Debug)]
pub struct CoveredFrame {
    /// The mean velocity in m/s as the figure feels it: Z is ahead, and X to its left.
    pub velocity: Vec3,
    /// Degrees to the left.
    pub turning: f64,
    /// Whether its entry is a mirrored one, or has another pace or stride.
    pub is_copy: bool,
    /// The speeds in its three thirds.
    thirds: [f64; 3],
    /// Whether its travel is scaled and its turn is not.
    has_other_stride: bool,
}

/// What a database covers. As text, it is the report of a build.
#[derive(Clone, Debug)]
pub struct Coverage {
    /// The database's name.
    pub name: String,
    /// Each frame that a search can find.
    pub frames: Vec<CoveredFrame>,
    summary: String,
    size: f64,
}

/// Checks that a database's index fits its entries, and gives it.
pub fn checked_index<'a>(database: &Database, words: &'a [u32]) -> Result<Index<'a>> {
    let index = u32::try_from(database.frames()).ok().and_then(|frames| Index::new(words, frames));
    index.ok_or_else(|| {
        let problem = format!("the index of database {:?} does not fit its entries", database.name);
        Error::new(problem, "build the archive again")
    })
}

impl CoveredFrame {
    /// The velocity, the turning and the speed in each third, from a frame's stored features.
    fn read(database: &Database, stored: &Features) -> (Vec3, f64, [f64; 3]) {
        let feature = |index: usize| {
            let [mean, factor] = [database.means[index], database.factors[index]].map(f64::from);
            if factor > 0.0 { mean + f64::from(stored[index]) / factor } else { mean }
        };
        let (mut place, mut yaw, mut seconds) = (Vec3::zero(), 0.0, 0.0);
        let mut travel = Vec3::zero();
        let speeds = [0, 1, 2].map(|third| {
            let [at, turn_at] = [0, 6].map(|group| POSE_FEATURES + group + 2 * third);
            let step = Vec3::new(feature(at), 0.0, feature(at + 1)) - place;
            let turn = feature(turn_at).atan2(feature(turn_at + 1)) - yaw;
            let turn = shorter_turn(turn);
            // Each third's step is seen from the way that the figure faces in the middle of it.
            travel += Quat::yaw(-(yaw + turn / 2.0 + f64::from(database.facing))) * step;
            let lasts = f64::from(FUTURE_SECONDS[third]) - seconds;
            (place, yaw, seconds) = (place + step, yaw + turn, seconds + lasts);
            step.mag() / lasts
        });
        (travel / seconds, yaw.to_degrees() / seconds, speeds)
    }

    fn speed(&self) -> f64 {
        self.velocity.mag()
    }

    /// Whether it goes steadily in about this direction.
    fn goes(&self, direction: Vec3) -> bool {
        (self.thirds[0] - self.thirds[2]).abs() < STEADY * self.speed()
            && degrees(self.velocity, direction) < ALONG
    }
}

impl Coverage {
    /// Reads a database of a rig from its record and the words of its index.
    pub fn of(rig: &Rig, database: &Database, words: &[u32]) -> Result<Self> {
        let index = checked_index(database, words)?;
        let (mut frames, mut first, mut seconds) = (Vec::new(), 0, 0.0);
        for entry in &database.entries {
            let is_copy = entry.mirrored || !crate::entries::is_recorded(entry);
            frames.extend(entry.candidates().map(|frame| {
                let (velocity, turning, thirds) =
                    CoveredFrame::read(database, index.features(first + frame));
                let has_other_stride = entry.stride != 1.0;
                CoveredFrame { velocity, turning, is_copy, thirds, has_other_stride }
            }));
            first += entry.frames();
            seconds += if is_copy { 0.0 } else { entry.end - entry.start };
        }
        let clips = database.entries.iter().map(|entry| (&entry.clip, &entry.retarget));
        let summary = format!(
            "{seconds:.0} s of {}; with copies, {} and {first} frames at {RATE} a second",
            counted(BTreeSet::from_iter(clips).len(), "clip", "clips"),
            counted(database.entries.len(), "entry", "entries"),
        );
        Ok(Self { name: database.name.clone(), frames, summary, size: size_of(rig) })
    }

    /// The least and the most of some values, less the few at either end that may be glitches.
    fn range(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
        let values = Vec::from_iter(values);
        let spare = (FEWEST_FRAMES / 2) as f64 + 0.5;
        let at = |rank: f64| quantile(values.iter().copied(), rank / values.len() as f64);
        (values.len() >= FEWEST_FRAMES).then_some([at(spare)?, at(values.len() as f64 - spare)?])
    }

    fn has(&self, test: impl Fn(&CoveredFrame) -> bool) -> bool {
        self.frames.iter().filter(|frame| test(frame)).nth(FEWEST_FRAMES - 1).is_some()
    }

    /// The kinds of motion that people need and no entry has, in words.
    pub fn lacks(&self) -> Vec<&'static str> {
        let [standing, under_way, ordinary, running, on_the_spot] =
            [STANDING, PLAINLY_MOVING, ORDINARY, PLAINLY_RUNNING, ON_THE_SPOT]
                .map(|speed| speed * self.size);
        let [ahead, back, left, right] = DIRECTIONS.map(|(_, direction)| direction);
        let goes = |direction: Vec3, speeds: std::ops::Range<f64>| {
            self.has(|frame| frame.goes(direction) && speeds.contains(&frame.speed()))
        };
        let turns =
            |sign: f64| self.has(|own| own.speed() > under_way && sign * own.turning > TURNING);
        // A copy with a short stride turns as far as its walk did, and so on sliding feet.
        let turns_on_the_spot = |own: &CoveredFrame| {
            !own.has_other_stride
                && own.thirds.into_iter().fold(0.0, f64::max) < on_the_spot
                && own.turning.abs() > PIVOTING
        };
        let stands = |own: &CoveredFrame| {
            !own.has_other_stride && own.thirds.into_iter().fold(0.0, f64::max) < standing
        };
        let changes = |from: usize| {
            self.has(|own| own.thirds[from] < 2.0 * standing && own.thirds[2 - from] > under_way)
        };
        let kinds = [
            ("standing", self.has(stands)),
            ("starts", changes(0)),
            ("stops", changes(2)),
            ("slow walks", goes(ahead, standing..under_way)),
            ("walks at an ordinary pace", goes(ahead, ordinary..running)),
            ("runs", goes(ahead, running..f64::INFINITY)),
            ("left turns", turns(1.0)),
            ("right turns", turns(-1.0)),
            ("turning on the spot", self.has(turns_on_the_spot)),
            ("steps back", goes(back, standing..f64::INFINITY)),
            ("steps to the left", goes(left, standing..f64::INFINITY)),
            ("steps to the right", goes(right, standing..f64::INFINITY)),
        ];
        kinds.into_iter().filter(|(_, has)| !has).map(|(kind, _)| kind).collect()
    }

    /// Its size, its speeds, its turning rates and what it lacks, each as a line.
    pub fn lines(&self) -> Vec<String> {
        let moving = || self.frames.iter().filter(|frame| frame.speed() > STANDING * self.size);
        let speeds = DIRECTIONS.into_iter().filter_map(|(name, direction)| {
            let along = moving().filter(|frame| frame.goes(direction));
            let [least, most] = Self::range(along.map(CoveredFrame::speed))?;
            Some(format!("{least:.2} to {most:.2} m/s {name}"))
        });
        let turns = [("left", 1.0), ("right", -1.0)].into_iter().filter_map(|(name, sign)| {
            let rates = self.frames.iter().map(|frame| sign * frame.turning);
            let [_, most] = Self::range(rates.filter(|&rate| rate > TURNING))?;
            Some(format!("up to {most:.0}°/s to the {name}"))
        });
        let listed =
            |items: Vec<String>| if items.is_empty() { "none".into() } else { items.join(", ") };
        let mut lines = vec![
            self.summary.clone(),
            format!("speeds: {}", listed(speeds.collect())),
            format!("turns: {}", listed(turns.collect())),
        ];
        let lacks = self.lacks();
        if !lacks.is_empty() {
            let lacks = lacks.join(", ");
            lines.push(format!(
                "lacks: {lacks}; add takes of what your people must do, or they will slide"
            ));
        }
        lines
    }
}

impl Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "database {:?}: {}", self.name, self.lines().join("\n  "))
    }
}
