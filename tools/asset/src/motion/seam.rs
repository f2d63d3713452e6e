//! The seam of a loop: how far its last frame is from its first, and closing that gap.

use super::landmarks::size_of;
use super::root::{RootMode, Travel, move_in_pose};
use crate::Clip;
use crate::math::{Quat, Transform, model_pose, rest_pose, smoothstep};
use throng_formats::Rig;

/// The widest seam of a usual adult that still makes a clip a cycle, in metres.
const CLOSED: f64 = 0.03;
/// Seconds between the frames of a coarsely keyed clip.
const USUAL_STEP: f64 = 1.0 / 24.0;

/// The jump from a clip's last frame to its first, not counting its travel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Seam {
    /// The farthest that any bone jumps, in metres.
    pub distance: f64,
    /// That bone.
    pub bone: usize,
    /// The most that any bone turns in model space, in radians.
    pub angle: f64,
}

/// Measures the seam. An additive clip is measured on top of the rest pose.
pub fn seam(rig: &Rig, clip: &Clip) -> Seam {
    let [mut first, mut last] = [0, clip.poses.len() - 1].map(|frame| clip.poses[frame].clone());
    if let Some(travel) = Travel::find(rig, clip) {
        let (net, bones) = travel.net();
        move_in_pose(&rig.skeleton, &mut last, bones, net.undone());
    }
    if let Some(space) = clip.info.additive {
        let rest = rest_pose(&rig.skeleton);
        [first, last] = [first, last].map(|pose| super::added(rig, &rest, &pose, space));
    }
    let [first, last] = [first, last].map(|pose| model_pose(&rig.skeleton, &pose));
    let mut seam = Seam::default();
    for (bone, (first, last)) in first.iter().zip(&last).enumerate() {
        let distance = (first.position() - last.position()).mag();
        if distance > seam.distance {
            (seam.distance, seam.bone) = (distance, bone);
        }
        seam.angle = seam.angle.max(first.rotation.angle_to(last.rotation));
    }
    seam
}

/// Whether the last frame is the first again, or nearly, whatever the clip's loop flag says.
pub fn is_closed(rig: &Rig, clip: &Clip) -> bool {
    let step = |time: f64| {
        let poses = vec![clip.sample(time), clip.sample(time + USUAL_STEP)];
        seam(rig, &Clip::new("", USUAL_STEP as f32, poses)).distance
    };
    // Many exporters leave out the repeated frame, which opens the seam by one step.
    let one_step = step(0.0).min(step(f64::from(clip.info.duration) - USUAL_STEP));
    seam(rig, clip).distance <= one_step.max(CLOSED * size_of(rig))
}

/// Makes the last frame repeat the first, except for its travel. The difference is eased in over
/// the last `seconds`, or else spread evenly over the whole clip.
pub fn close_seam(rig: &Rig, clip: &mut Clip, seconds: Option<f64>) {
    let last = clip.poses.len() - 1;
    let duration = f64::from(clip.info.duration);
    if last == 0 || duration <= 0.0 {
        return;
    }
    let travel = Travel::find(rig, clip);
    if let Some(travel) = &travel {
        travel.extract(rig, clip, RootMode::Linear);
    }
    let share = |frame: usize| {
        let along = frame as f64 / last as f64;
        seconds.map_or(along, |seconds| {
            // This runs from 0 to 1 over the last `seconds`, and a smoothstep then eases both ends.
            let along = (1.0 - (1.0 - along) * duration / seconds.min(duration)).max(0.0);
            smoothstep(along)
        })
    };
    let ends: Vec<_> = clip.poses[0].iter().copied().zip(clip.poses[last].clone()).collect();
    for (frame, pose) in clip.poses.iter_mut().enumerate().skip(1) {
        for (local, (first, end)) in pose.iter_mut().zip(&ends).filter(|(_, (a, b))| a != b) {
            *local = if frame == last { *first } else { shifted(*local, end, first, share(frame)) };
        }
    }
    for track in clip.floats.iter_mut().filter(|track| !track.stepped) {
        let gap = track.values[0] - track.values[last];
        for (frame, value) in track.values.iter_mut().enumerate() {
            *value += gap * share(frame) as f32;
        }
    }
    if let Some(travel) = &travel {
        travel.restore(rig, clip);
    }
}

/// `local`, changed by a share of what takes `from` to `to`.
fn shifted(local: Transform, from: &Transform, to: &Transform, share: f64) -> Transform {
    let turn = Quat::IDENTITY.slerp(from.rotation.inverse() * to.rotation, share);
    Transform {
        translation: local.translation + (to.translation - from.translation) * share,
        rotation: (local.rotation * turn).normalized(),
        scale: local.scale + (to.scale - from.scale) * share,
    }
}
