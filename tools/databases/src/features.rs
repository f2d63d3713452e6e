//! Measures the frames of an entry, as they will be played.

use crate::played::PlayedClip;
use crate::stand::blended;
use rayon::prelude::*;
use throng_asset::math::{Quat, Transform, Vec3};
use throng_asset::{Error, Result, RootKey};
use throng_formats::database::{Entry, FEATURES, FUTURE_SECONDS, RATE};
use throng_rigging::maps::Reflector;

/// The features of a frame in metres and seconds, before they are normalised.
pub(crate) type RawFeatures = [f64; FEATURES];

/// Past the end of an entry, the root goes on with its mean velocity over these last seconds.
const LAST_SECONDS: f64 = 0.2;
/// No number of a person's motion comes near this, and its square is still far within an `f32`.
const LARGEST: f64 = 1e9;

/// An entry on its own clock, which counts seconds of playing from its start.
struct EntryPlayer<'a> {
    entry: &'a Entry,
    clip: &'a PlayedClip<'a>,
    reflector: Option<&'a Reflector>,
    stand: &'a [Transform],
    /// The seconds that the entry, or a lap of it, plays for.
    length: f64,
}

/// The ankles and the hips over the ground at one time.
struct TimedPoints {
    seconds: f64,
    points: [Vec3; 3],
}

/// The features of each of an entry's frames.
pub(crate) fn measure(
    entry: &Entry,
    clip: &PlayedClip,
    reflector: Option<&Reflector>,
    stand: &[Transform],
) -> Result<Vec<RawFeatures>> {
    let length = f64::from(entry.end - entry.start) / f64::from(entry.pace);
    let reflector = reflector.filter(|_| entry.mirrored);
    let player = EntryPlayer { entry, clip, reflector, stand, length };
    // A velocity is taken from the frame before to the frame after.
    let frames = (-1..=i64::from(entry.frames())).into_par_iter();
    let moments: Vec<_> =
        frames.map(|frame| player.moment(frame as f64 / f64::from(RATE))).collect();
    let measured =
        Vec::from_iter(moments.windows(3).map(|own| player.features(&own[0], &own[1], &own[2])));
    if measured.as_flattened().iter().all(|number| number.abs() < LARGEST) {
        return Ok(measured);
    }
    let problem = format!("the motion of clip {:?} is too large to measure", entry.clip);
    Err(Error::new(problem, "check its \"unit\""))
}

impl EntryPlayer<'_> {
    fn clip_time(&self, seconds: f64) -> f64 {
        f64::from(self.entry.start) + seconds * f64::from(self.entry.pace)
    }

    /// The root at a time within the entry. A stride scales each step and leaves each turn, so it
    /// scales the whole path.
    fn root_within(&self, seconds: f64) -> RootKey {
        let key = self.clip.root(self.clip_time(seconds));
        let key = self.reflector.map_or(key, |reflector| reflector.root(key));
        RootKey::new(key.position() * f64::from(self.entry.stride), key.yaw)
    }

    /// The root at any time. Only a loop is asked for one before its start.
    fn root(&self, seconds: f64) -> RootKey {
        if self.entry.looping {
            let laps = (seconds / self.length).floor();
            let lap = self.root_within(self.length).after(self.root_within(0.0).undone());
            let lap = if laps < 0.0 { lap.undone() } else { lap };
            let within = self.root_within(seconds - laps * self.length);
            return (0..laps.abs() as usize).fold(within, |key, _| lap.after(key));
        }
        if seconds <= self.length {
            return self.root_within(seconds);
        }
        let (end, before) = (self.root_within(self.length), self.root(self.length - LAST_SECONDS));
        let velocity = (end.position() - before.position()) / LAST_SECONDS;
        RootKey::new(end.position() + velocity * (seconds - self.length), end.yaw)
    }

    /// An entry that does not loop has no poses beyond its ends, so the time is clamped to them.
    fn moment(&self, seconds: f64) -> TimedPoints {
        let looping = self.entry.looping;
        let seconds = if looping { seconds } else { seconds.clamp(0.0, self.length) };
        let within =
            if looping { seconds - (seconds / self.length).floor() * self.length } else { seconds };
        let mut pose = self.clip.pose(self.clip_time(within));
        if let Some(reflector) = self.reflector {
            pose = reflector.pose(&pose);
        }
        if self.entry.stride != 1.0 {
            pose = blended(self.stand, &pose, self.entry.stride.into());
        }
        let root = self.root(seconds);
        TimedPoints { seconds, points: self.clip.points(&pose).map(|point| root.carry(point)) }
    }

    fn features(
        &self,
        before: &TimedPoints,
        now: &TimedPoints,
        after: &TimedPoints,
    ) -> RawFeatures {
        let back = self.root(now.seconds).undone();
        let velocity = |point: usize| {
            let moved = after.points[point] - before.points[point];
            Quat::yaw(back.yaw) * moved / (after.seconds - before.seconds)
        };
        let [left, right, _] = now.points.map(|point| back.carry(point));
        let pose = [left, right, velocity(0), velocity(1), velocity(2)].map(<[f64; 3]>::from);
        let future =
            FUTURE_SECONDS.map(|ahead| back.after(self.root(now.seconds + f64::from(ahead))));
        let places = future.map(|key| [key.x, key.z]);
        let turns = future.map(|key| [key.yaw.sin(), key.yaw.cos()]);
        let all = [pose.as_flattened(), places.as_flattened(), turns.as_flattened()].concat();
        std::array::from_fn(|index| all[index])
    }
}
