//! The root track of a motion database: the smoothed path of the hips, with the poses centred on it.

use super::landmarks::Landmarks;
use super::probe::probe;
use super::root::{restore_root, root_at};
use super::stance::Stances;
use super::whole_body::move_figure;
use crate::math::{Quat, Transform, Vec3, flat, place, shorter_turn};
use crate::{Clip, RootKey};
use throng_formats::Rig;

/// The seconds over which a quadratic is fitted to the path. That is about a stride, so the root
/// loses the jolts of each step, and still follows a start or a turn without lag.
const WINDOW: f64 = 1.0;
/// The most frames either way that a fit reads. A clip with more in its window has some passed over.
const MOST_REACH: usize = 120;
/// The most times that a loop is repeated either way to fill the window.
const MOST_LAPS: usize = 8;
/// Hips that stay within this many of their standing heights of their start are played in place.
const IN_PLACE: f64 = 0.5;
/// The m/s of the ground under a usual adult from which a clip in place is a gait. The feet of an
/// idle or a gesture drift more slowly.
const SLOWEST_GAIT: f64 = 0.1;
/// How far from the origin centred hips are on average, in their standing heights. They sway by a
/// few hundredths.
const CENTRED: f64 = 0.15;
/// The radians within which centred hips face ahead on average, about 30°. Those of a keyed side
/// step are turned by less.
const AHEAD: f64 = 0.52;

/// Why a clip's root track cannot be that of a motion database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootFault {
    /// The hips are not over the origin.
    OffCentre,
    /// They do not face as the standing reference does.
    Turned,
    /// The feet walk, but there is no root track.
    NoTravel,
}

/// The bones that give the root, on a rig with a standing reference.
struct HipLine<'a> {
    rig: &'a Rig,
    landmarks: Landmarks,
    /// The left and the right hip joint.
    joints: [usize; 2],
    /// The way from the right one to the left one in a pose that faces as the reference does.
    left: Vec3,
}

impl<'a> HipLine<'a> {
    fn of(rig: &'a Rig) -> Option<Self> {
        let humanoid = &rig.humanoid;
        Some(Self {
            rig,
            landmarks: Landmarks::of(rig)?,
            joints: [humanoid.bone("leftUpperLeg")?, humanoid.bone("rightUpperLeg")?],
            left: Quat::yaw(humanoid.standing.as_ref()?.facing.into()) * Vec3::unit_x(),
        })
    }

    /// The hips' place on the ground in each frame, with the unwrapped yaw of the line between the
    /// hip joints.
    fn path(&self, clip: &Clip) -> Vec<RootKey> {
        let mut yaw = 0.0;
        let key = |pose: &Vec<Transform>| {
            let at = |bone: usize| place(&self.rig.skeleton, pose, Some(bone)).position();
            let across = flat(at(self.joints[0]) - at(self.joints[1]));
            // Adding zero turns −0 into 0, for which `atan2` would give a half turn.
            let turn = self.left.cross(across).y.atan2(self.left.dot(across) + 0.0) - yaw;
            yaw += shorter_turn(turn);
            RootKey::new(at(self.landmarks.hips), yaw)
        };
        clip.poses.iter().map(key).collect()
    }

    /// The velocity that keeps the feet still, if the clip is a gait that plays in place.
    fn missing_travel(&self, clip: &Clip, path: &[RootKey]) -> Option<Vec3> {
        let reach = IN_PLACE * self.landmarks.standing_hips;
        if path.iter().any(|key| (key.position() - path[0].position()).mag() > reach) {
            return None;
        }
        let stances = Stances::find(self.rig, clip)?;
        let both_step = (0..2).all(|side| !stances.footfalls(side).is_empty());
        let slowest = SLOWEST_GAIT * self.landmarks.size();
        if !both_step || stances.ground().mag() < slowest {
            return None;
        }
        // The probe's figure is the one that the gates and locomotion go by. It is measured with
        // any drift of the hips taken out, so that drift is not added twice.
        let [x, z] = probe(self.rig, clip)?.ground_velocity?;
        let drift = path[path.len() - 1].position() - path[0].position();
        Some(Vec3::new(x.into(), 0.0, z.into()) - drift / f64::from(clip.info.duration))
    }
}

/// Gives a clip on a level floor the smooth root track, which starts at zero. Its poses are left
/// over the origin and face as the standing reference does. A gait that plays in place gets the
/// velocity of its ground as its travel.
pub(super) fn extract_smooth_root(rig: &Rig, clip: &mut Clip) {
    let Some(hips) = HipLine::of(rig).filter(|_| clip.info.additive.is_none()) else { return };
    restore_root(rig, clip);
    let path = hips.path(clip);
    let velocity = hips.missing_travel(clip, &path).unwrap_or_default();
    let places = smoothed(&path, clip.frame_time(1), clip.info.looping);
    move_figure(rig, &hips.landmarks, clip, |frame| {
        let back = places[frame].undone();
        (Quat::yaw(back.yaw), back.position())
    });
    let start = places[0].undone();
    let key = |(frame, place): (usize, &RootKey)| {
        start.after(RootKey::new(place.position() + velocity * clip.frame_time(frame), place.yaw))
    };
    let mut keys = Vec::from_iter(places.iter().enumerate().map(key));
    keys[0] = RootKey::default();
    clip.root = Some(keys);
}

/// Whether a clip without a root track is a gait that plays in place, over a ground that moves.
pub fn walks_in_place(rig: &Rig, clip: &Clip) -> bool {
    HipLine::of(rig).is_some_and(|hips| hips.missing_travel(clip, &hips.path(clip)).is_some())
}

/// Says what keeps a clip from being played as it is stored, with its root track as its travel.
pub fn root_fault(rig: &Rig, clip: &Clip) -> Option<RootFault> {
    let hips = HipLine::of(rig)?;
    let path = hips.path(clip);
    let mean = |of: fn(&RootKey) -> f64| path.iter().map(of).sum::<f64>() / path.len() as f64;
    let stays = root_at(clip, clip.info.duration.into()) == RootKey::default();
    if mean(|key| key.position().mag()) > CENTRED * hips.landmarks.standing_hips {
        Some(RootFault::OffCentre)
    } else if mean(|key| key.yaw.sin()).atan2(mean(|key| key.yaw.cos())).abs() > AHEAD {
        Some(RootFault::Turned)
    } else if stays && hips.missing_travel(clip, &path).is_some() {
        Some(RootFault::NoTravel)
    } else {
        None
    }
}

/// Each key replaced by the value of the quadratic that fits the keys around it best.
///
/// A loop goes on past its ends as it would be played, so it stays closed. Near an end of any other
/// clip the window is cut short. Keeping its length would read the quadratic far from its middle,
/// where it swings nearly twice as wide as the hips do.
fn smoothed(path: &[RootKey], frame_seconds: f64, looping: bool) -> Vec<RootKey> {
    let steps = path.len() - 1;
    if steps == 0 {
        return path.to_vec();
    }
    let reach = ((WINDOW / 2.0 / frame_seconds).round() as usize).min(MOST_LAPS * steps);
    let skip = reach.div_ceil(MOST_REACH).max(1);
    let margin = if looping { reach } else { 0 };
    let keys = repeated(path, margin);
    let last = keys.len() - 1;
    let fit = |frame: usize| {
        let at = frame + margin;
        let [before, after] = [at, last - at].map(|keys| keys.min(reach) / skip);
        // A quadratic passes through any three keys.
        if before + after < 3 {
            return keys[at];
        }
        let window = keys[at - before * skip..].iter().step_by(skip);
        let weights = fit_weights(before + after, before as f64);
        window.zip(weights).fold(RootKey::default(), |sum, (key, weight)| {
            RootKey::new(sum.position() + key.position() * weight, sum.yaw + key.yaw * weight)
        })
    };
    (0..=steps).map(fit).collect()
}

/// A loop's path with `margin` more keys before and after it, from the laps on either side.
fn repeated(path: &[RootKey], margin: usize) -> Vec<RootKey> {
    let steps = path.len() - 1;
    let lap = path[steps].after(path[0].undone());
    let mut keys = [&vec![RootKey::default(); margin][..], path].concat();
    for at in (0..margin).rev() {
        keys[at] = lap.undone().after(keys[at + steps]);
    }
    for _ in 0..margin {
        keys.push(lap.after(keys[keys.len() - steps]));
    }
    keys
}

/// The weights of `steps + 1` evenly spaced values in their least-squares quadratic at a place among
/// them, which is a Savitzky–Golay filter.
fn fit_weights(steps: usize, place: f64) -> impl Iterator<Item = f64> {
    let count = steps as f64 + 1.0;
    // Counted from the middle, 1, u and u² − mean(u²) are orthogonal, so each is fitted by itself.
    // These are the mean of u², and the sum of the squares of the third.
    let variance = (count * count - 1.0) / 12.0;
    let bends = count * (count * count - 1.0) * (count * count - 4.0) / 180.0;
    let middle = steps as f64 / 2.0;
    let at = place - middle;
    (0..=steps).map(move |index| {
        let own = index as f64 - middle;
        1.0 / count
            + own * at / (count * variance)
            + (own * own - variance) * (at * at - variance) / bends
    })
}
