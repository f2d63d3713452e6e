//! Finds where a captured take keeps one speed, one direction and one facing.

use std::ops::Range;
use throng_asset::Clip;
use throng_asset::math::{Vec3, flat, model_pose};
use throng_formats::Rig;

/// The seconds over which the hips are followed, about a stride, which evens out their sway.
const STRIDE_SECONDS: f64 = 1.0;
/// Two velocities are one if they differ by under this share of the faster, as they do 20° apart.
const SAME_VELOCITY: f64 = 0.35;
/// Velocities that differ by under this many hip heights a second are one too, however slow.
const SWAY: f64 = 0.1;
/// The cosine within which two facings are one, about 26°.
const SAME_FACING: f64 = 0.9;

/// How the hips move during one stride.
struct StrideMotion {
    velocity: Vec3,
    /// A unit vector that turns with them.
    facing: Vec3,
}

/// The seconds of the longest steady stretch of a take in which the hips travel, or none if all of
/// it is steady. The travel must be in the poses. `hips` is their standing height.
pub(super) fn steady_part(rig: &Rig, take: &Clip, hips: f64) -> Option<Range<f64>> {
    let steps = take.poses.len() - 1;
    // A short take is still judged by its two halves.
    let stride = ((STRIDE_SECONDS / take.frame_time(1)).round() as usize).min(steps / 2);
    let motions = stride_motions(rig, take, stride)?;
    let is_like = |first: &StrideMotion, later: &StrideMotion| {
        let faster = first.velocity.mag().max(later.velocity.mag());
        (later.velocity - first.velocity).mag() <= (SAME_VELOCITY * faster).max(SWAY * hips)
            && later.facing.dot(first.facing) >= SAME_FACING
    };
    let mut stretches = Vec::new();
    let mut start = 0;
    while let Some(first) = motions.get(start) {
        let count =
            1 + motions[start + 1..].iter().take_while(|later| is_like(first, later)).count();
        stretches.push(start..start + count);
        start += count;
    }
    let travels = |stretch: &Range<usize>| motions[stretch.start].velocity.mag() > SWAY * hips;
    let best = stretches.iter().max_by_key(|stretch| (travels(stretch), stretch.len()))?;
    (stretches.len() > 1)
        .then(|| take.frame_time(best.start)..take.frame_time(best.end - 1 + stride))
}

/// Whether the hips end within their own standing height, `hips`, of where they start.
pub(super) fn stays(rig: &Rig, take: &Clip, hips: f64) -> bool {
    let Some(bone) = rig.humanoid.bone("hips") else { return true };
    let [first, last] = [0, take.poses.len() - 1]
        .map(|frame| model_pose(&rig.skeleton, &take.poses[frame])[bone].position());
    flat(last - first).mag() < hips
}

/// The motion during the `stride` frames from each frame on.
fn stride_motions(rig: &Rig, take: &Clip, stride: usize) -> Option<Vec<StrideMotion>> {
    let bone = rig.humanoid.bone("hips").filter(|_| stride > 0)?;
    let placed = Vec::from_iter(take.poses.iter().map(|pose| {
        let model = model_pose(&rig.skeleton, pose);
        (flat(model[bone].position()), model[bone].rotation)
    }));
    let undo = placed[0].1.inverse();
    let facings = Vec::from_iter(placed.iter().map(|&(_, rotation)| {
        let (sin, cos) = (rotation * undo).heading().sin_cos();
        Vec3::new(sin, 0.0, cos)
    }));
    let motion = |from: usize| StrideMotion {
        velocity: (placed[from + stride].0 - placed[from].0) / take.frame_time(stride),
        facing: facings[from..from + stride].iter().copied().sum::<Vec3>().normalized(),
    };
    Some((0..placed.len() - stride).map(motion).collect())
}
