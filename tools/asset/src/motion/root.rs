//! The post-pass: moves a clip's travel and yaw out of its poses into a root track.

use super::landmarks::size_of;
use crate::math::{
    Quat, Transform, Vec3, flat, into_frame, model_pose, place, rest_pose, shorter_turn, widen_pose,
};
use crate::{Clip, RootKey};
use std::borrow::Cow;
use std::f64::consts::TAU;
use throng_formats::{Rig, Skeleton};

/// A clip is in place if its net travel is under this many m/s, which is the drift of an idle.
pub const IN_PLACE_SPEED: f64 = 0.05;
/// It must also end within these radians of the way that it first faced.
const IN_PLACE_YAW: f64 = 5.0 * TAU / 360.0;
/// The metres that a usual adult may stray from a steady straight line for that to be its path.
const STRAIGHT_ENOUGH: f64 = 0.5;
/// A channel that changes by fewer units of length, or fewer radians, is constant but for rounding.
const STILL_TRANSLATION: f64 = 1e-6;
const STILL_ROTATION: f64 = 1e-4;

/// What goes into the root track.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootMode {
    /// Nothing: the poses keep their travel.
    None,
    /// The net travel and yaw at a steady rate, which leaves the sway in the poses.
    Linear,
    /// All ground travel and yaw of the motion bone.
    Full,
    /// The smoothed place and facing of the hips, with the poses centred on it, as a motion database
    /// needs. It is for a humanoid on a [level floor](super::level_floor).
    Smooth,
}

impl RootKey {
    /// The place under a point.
    pub fn new(position: Vec3, yaw: f64) -> Self {
        Self { x: position.x, z: position.z, yaw }
    }

    /// Its point of the ground.
    pub fn position(self) -> Vec3 {
        Vec3::new(self.x, 0.0, self.z)
    }

    /// Where a point of a pose gets to, when the pose is put here.
    pub fn carry(self, point: Vec3) -> Vec3 {
        Quat::yaw(self.yaw) * point + self.position()
    }

    /// `inner` first, then this.
    pub fn after(self, inner: Self) -> Self {
        Self::new(self.carry(inner.position()), self.yaw + inner.yaw)
    }

    /// The move that leads back from here.
    pub fn undone(self) -> Self {
        Self::new(Quat::yaw(-self.yaw) * -self.position(), -self.yaw)
    }

    fn towards(self, to: Self, share: f64) -> Self {
        let position = self.position() + (to.position() - self.position()) * share;
        Self::new(position, self.yaw + (to.yaw - self.yaw) * share)
    }
}

/// The root track at a time; the origin if there is none.
pub fn root_at(clip: &Clip, time: f64) -> RootKey {
    let (before, after, share, _) = clip.locate(time);
    clip.root
        .as_ref()
        .map_or_else(RootKey::default, |keys| keys[before].towards(keys[after], share))
}

/// Puts a clip's root track back into its poses.
pub fn restore_root(rig: &Rig, clip: &mut Clip) {
    if let Some(keys) = clip.root.take() {
        move_bones(&rig.skeleton, clip, &highest(&rig.skeleton, |_| true), |frame| keys[frame]);
    }
}

/// A clip as it plays on the spot. Travel in its poses is taken out at a steady rate, or in full if
/// its path is far from a steady straight line.
pub fn in_place<'a>(rig: &Rig, clip: &'a Clip) -> Cow<'a, Clip> {
    let Some(travel) = Travel::find(rig, clip) else { return Cow::Borrowed(clip) };
    let limit = STRAIGHT_ENOUGH * size_of(rig);
    let mut places = travel.path.iter().zip(travel.line());
    let strays = places.any(|(place, line)| (place.position() - line.position()).mag() > limit);
    let mut clip = clip.clone();
    travel.extract(rig, &mut clip, if strays { RootMode::Full } else { RootMode::Linear });
    Cow::Owned(clip)
}

/// Travel that is still in a clip's poses.
pub(super) struct Travel {
    /// The ground position and unwrapped yaw of the motion bone in each frame.
    path: Vec<RootKey>,
    /// The highest bones that travel: the motion bone, and helpers beside it that go along.
    carriers: Vec<usize>,
}

impl Travel {
    pub fn find(rig: &Rig, clip: &Clip) -> Option<Self> {
        let duration = f64::from(clip.info.duration);
        if clip.root.is_some() || clip.info.additive.is_some() || duration <= 0.0 {
            return None;
        }
        let skeleton = &rig.skeleton;
        let trunk = trunk(rig);
        let mut paths = ground_paths(rig, clip, &trunk);
        let leaves = |path: &Vec<RootKey>| {
            let (first, last) = (path[0], path[path.len() - 1]);
            (last.position() - first.position()).mag() >= IN_PLACE_SPEED * duration
                || (last.yaw - first.yaw).abs() >= IN_PLACE_YAW
        };
        let found = paths.iter().position(leaves)?;
        let [first, last] =
            [0, clip.poses.len() - 1].map(|at| model_pose(skeleton, &clip.poses[at]));
        let moves = |bone: usize| {
            (last[bone].position() - first[bone].position()).mag() >= IN_PLACE_SPEED * duration
                || last[bone].rotation.angle_to(first[bone].rotation) >= IN_PLACE_YAW
        };
        // Still bones above the motion bone stay at the origin, so they follow the root track.
        let travels = |bone| bone == trunk[found] || (!trunk.contains(&bone) && moves(bone));
        Some(Self { carriers: highest(skeleton, travels), path: paths.swap_remove(found) })
    }

    fn line(&self) -> impl Iterator<Item = RootKey> {
        let steps = self.path.len() - 1;
        let (first, last) = (self.path[0], self.path[steps]);
        (0..=steps).map(move |frame| first.towards(last, frame as f64 / steps as f64))
    }

    pub fn extract(&self, rig: &Rig, clip: &mut Clip, mode: RootMode) {
        let places = match mode {
            RootMode::None | RootMode::Smooth => return,
            RootMode::Linear => self.line().collect(),
            RootMode::Full => self.path.clone(),
        };
        let start = self.path[0].undone();
        let mut keys: Vec<_> = places.into_iter().map(|place| place.after(start)).collect();
        keys[0] = RootKey::default();
        move_bones(&rig.skeleton, clip, &self.carriers, |frame| keys[frame].undone());
        clip.root = Some(keys);
    }

    /// Undoes [`Travel::extract`].
    pub fn restore(&self, rig: &Rig, clip: &mut Clip) {
        if let Some(keys) = clip.root.take() {
            move_bones(&rig.skeleton, clip, &self.carriers, |frame| keys[frame]);
        }
    }

    /// The move from the first frame to the last, and the bones that make it.
    pub fn net(&self) -> (RootKey, &[usize]) {
        (self.path[self.path.len() - 1].after(self.path[0].undone()), &self.carriers)
    }
}

/// The bones from the top down to the hips. Without roles, the hips are the lowest bone that
/// carries over two thirds of the skeleton.
fn trunk(rig: &Rig) -> Vec<usize> {
    let skeleton = &rig.skeleton;
    let hips = rig.humanoid.bone("hips").unwrap_or_else(|| {
        let mut sizes = vec![1; skeleton.bones.len()];
        for bone in (0..sizes.len()).rev() {
            if let Some(parent) = skeleton.parent(bone) {
                sizes[parent] += sizes[bone];
            }
        }
        let largest = sizes.iter().copied().max().unwrap_or(1);
        sizes.iter().rposition(|&size| 3 * size > 2 * largest).unwrap_or(0)
    });
    let mut bones: Vec<_> = skeleton.lineage(hips).collect();
    bones.reverse();
    bones
}

/// The bones that pass a test while nothing above them does.
pub(super) fn highest(skeleton: &Skeleton, test: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut covered = Vec::<bool>::new();
    let mut found = Vec::new();
    for bone in 0..skeleton.bones.len() {
        let above = skeleton.parent(bone).is_some_and(|parent| covered[parent]);
        covered.push(above || test(bone));
        if covered[bone] && !above {
            found.push(bone);
        }
    }
    found
}

/// For each of `bones`, its ground position and unwrapped yaw in every frame.
fn ground_paths(rig: &Rig, clip: &Clip, bones: &[usize]) -> Vec<Vec<RootKey>> {
    let skeleton = &rig.skeleton;
    let reference = rig
        .humanoid
        .standing
        .as_ref()
        .map_or_else(|| rest_pose(skeleton), |standing| widen_pose(&standing.pose));
    let path = |&bone: &usize| {
        let undo = place(skeleton, &reference, Some(bone)).rotation.inverse();
        let mut yaw = 0.0;
        let key = |pose: &Vec<Transform>| {
            let placed = place(skeleton, pose, Some(bone));
            let turn = (placed.rotation * undo).heading() - yaw;
            // Taking the shorter way from the last frame keeps the yaw from wrapping round.
            yaw += shorter_turn(turn);
            RootKey::new(placed.position(), yaw)
        };
        clip.poses.iter().map(key).collect()
    };
    bones.iter().map(path).collect()
}

/// Moves bones, of which none is under another, over the ground in model space.
fn move_bones(
    skeleton: &Skeleton,
    clip: &mut Clip,
    bones: &[usize],
    by: impl Fn(usize) -> RootKey,
) {
    bones.iter().for_each(|&bone| release(clip, bone));
    for (frame, pose) in clip.poses.iter_mut().enumerate() {
        move_in_pose(skeleton, pose, bones, by(frame));
    }
}

/// Exporters often mark a constant channel as stepped. This clears that mark on a bone's
/// translation and rotation, so that they move smoothly once an edit makes them move.
pub(super) fn release(clip: &mut Clip, bone: usize) {
    let first = clip.poses[0][bone];
    let locals = || clip.poses.iter().map(|pose| pose[bone]);
    let moves =
        locals().any(|local| (local.translation - first.translation).mag() > STILL_TRANSLATION);
    let turns = locals().any(|local| local.rotation.angle_to(first.rotation) > STILL_ROTATION);
    clip.stepped[bone][0] &= moves;
    clip.stepped[bone][1] &= turns;
}

pub(super) fn move_in_pose(
    skeleton: &Skeleton,
    pose: &mut [Transform],
    bones: &[usize],
    by: RootKey,
) {
    for &bone in bones {
        let parent = place(skeleton, pose, skeleton.parent(bone));
        let local = &mut pose[bone];
        let position = by.carry(parent.matrix.transform_point3(local.translation));
        local.translation = into_frame(&parent, position).unwrap_or(local.translation);
        let turn = parent.rotation.inverse() * Quat::yaw(by.yaw) * parent.rotation;
        local.rotation = (turn * local.rotation).normalized();
    }
}

/// The hips' path, with a loop's repeated frame left out.
fn hips_path(rig: &Rig, clip: &Clip) -> Vec<RootKey> {
    let trunk = trunk(rig);
    let mut path = ground_paths(rig, clip, &trunk[trunk.len() - 1..]).swap_remove(0);
    path.truncate((path.len() - usize::from(clip.info.looping)).max(1));
    path
}

/// The circular mean of the hips' yaw against the standing reference, in radians.
pub fn mean_yaw(rig: &Rig, clip: &Clip) -> f64 {
    let sum = |(sin, cos): (f64, f64), key: &RootKey| (sin + key.yaw.sin(), cos + key.yaw.cos());
    let (sin, cos) = hips_path(rig, clip).iter().fold((0.0, 0.0), sum);
    sin.atan2(cos)
}

/// Turns the poses and the root track so that the mean yaw is 0.
pub fn remove_mean_yaw(rig: &Rig, clip: &mut Clip) {
    relocate(rig, clip, RootKey { yaw: -mean_yaw(rig, clip), ..RootKey::default() });
}

/// Where on the ground the hips are on average.
pub fn offset_from_origin(rig: &Rig, clip: &Clip) -> Vec3 {
    let path = hips_path(rig, clip);
    path.iter().map(|key| key.position()).sum::<Vec3>() / path.len() as f64
}

/// Shifts the poses and the root track so that the hips are over the origin on average.
pub fn center(rig: &Rig, clip: &mut Clip) {
    relocate(rig, clip, RootKey::new(-offset_from_origin(rig, clip), 0.0));
}

/// Moves the whole motion, but leaves the bones above the hips where they are.
fn relocate(rig: &Rig, clip: &mut Clip, by: RootKey) {
    let trunk = trunk(rig);
    let bones = highest(&rig.skeleton, |bone| !trunk[..trunk.len() - 1].contains(&bone));
    move_bones(&rig.skeleton, clip, &bones, |_| by);
    for key in clip.root.iter_mut().flatten().skip(1) {
        *key = by.after(*key).after(by.undone());
    }
}

/// The mean speed at which the root track carries the hips, if that is not in place.
pub(super) fn root_speed(rig: &Rig, clip: &Clip) -> Option<f64> {
    let keys = clip.root.as_ref()?;
    let hips = offset_from_origin(rig, clip);
    // Each step is taken in the character's own frame, as the feet feel it.
    let step = |pair: &[RootKey]| flat(pair[0].undone().after(pair[1]).carry(hips) - hips);
    let speed = keys.windows(2).map(step).sum::<Vec3>().mag() / f64::from(clip.info.duration);
    (speed.is_finite() && speed >= IN_PLACE_SPEED).then_some(speed)
}
