//! The pose of stride 0: how the database's actor stands.

use crate::entries::is_recorded;
use crate::gait::{is_still, is_upright, is_walk};
use crate::played::PlayedClip;
use throng_asset::math::{Transform, quantile, widen_pose};
use throng_asset::motion::stand_on_floor;
use throng_asset::{Error, Result};
use throng_formats::Rig;
use throng_formats::database::Entry;
use throng_rigging::maps::Reflector;

/// The most frames that are averaged. More would not change the mean by a millimetre.
const MOST_FRAMES: usize = 2000;
/// The fewest still frames that show how the actor stands. Fewer may be the turning point of a step.
const FEWEST_STILL: usize = 10;
/// A walker's hips are about as high as in standing when they pass over a foot, and under that for
/// this share of the time.
const UNDER_STANDING: f64 = 0.95;

/// The mean of the still and upright frames, or else of the walks, or else of all frames. It is made
/// the same on both sides, and set on the floor.
pub(crate) fn standing_pose(
    rig: &Rig,
    entries: &[(Entry, &PlayedClip)],
    reflector: Option<&Reflector>,
) -> Result<Vec<Transform>> {
    let recorded = || entries.iter().filter(|(entry, _)| is_recorded(entry) && !entry.mirrored);
    let hips_of = |pose: &Vec<Transform>| entries[0].1.hips_height(pose);
    let mut poses = poses_of(recorded(), is_still);
    poses.retain(|pose| is_upright(rig, hips_of(pose)));
    let stands = poses.len() >= FEWEST_STILL;
    if !stands {
        poses = poses_of(recorded().filter(|(entry, clip)| is_walk(entry, clip)), |_, _, _| true);
    }
    if poses.is_empty() {
        poses = poses_of(recorded(), |_, _, _| true);
    }
    let height = quantile(poses.iter().map(hips_of), if stands { 0.5 } else { UNDER_STANDING });
    let even = |pose: Vec<Transform>| match reflector {
        Some(reflector) => blended(&pose, &reflector.pose(&pose), 0.5),
        None => pose,
    };
    // A running mean gives the nth pose a share of 1/n.
    let mean = poses.into_iter().zip(1_u32..).reduce(|(mean, _), (pose, count)| {
        (blended(&mean, &pose, f64::from(count).recip()), count)
    });
    let stood =
        mean.zip(height).and_then(|((mean, _), hips)| stand_on_floor(rig, even(mean), hips));
    let stood = stood.ok_or_else(|| {
        Error::new("the rig has no known hips and legs", "name them under \"roles\" in the pack")
    })?;
    // The reference's feet may differ a little, so the pose is evened once more. Features are
    // measured with the pose as it will be stored.
    Ok(widen_pose(&Vec::from_iter(even(stood).into_iter().map(Into::into))))
}

/// The pose that is a share of the way to another, bone by bone, as the run time blends.
pub(crate) fn blended(from: &[Transform], to: &[Transform], share: f64) -> Vec<Transform> {
    from.iter().zip(to).map(|(from, &to)| from.lerp(to, share)).collect()
}

/// The poses of the frames that pass a test, evenly thinned out if there are many.
fn poses_of<'a>(
    entries: impl Iterator<Item = &'a (Entry, &'a PlayedClip<'a>)>,
    test: impl Fn(&Entry, &PlayedClip, u32) -> bool,
) -> Vec<Vec<Transform>> {
    let mut chosen = Vec::new();
    for (entry, clip) in entries {
        let frames = (0..entry.frames()).filter(|&frame| test(entry, clip, frame));
        chosen.extend(frames.map(|frame| (clip, entry.time(frame))));
    }
    let thinned = chosen.iter().step_by(chosen.len().div_ceil(MOST_FRAMES).max(1));
    thinned.map(|&(clip, time)| clip.pose(time.into())).collect()
}
