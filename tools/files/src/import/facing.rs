//! Finds a clip that faces another way than the character that it was bound to.

use throng_asset::math::{Posture, Transform};
use throng_asset::{Clip, Report};
use throng_formats::Rig;
use throng_rigging::roles::upright_leftward;

/// The degrees beyond which a figure faces another way. Exports differ by 90 or 180, and a fighter
/// or a rifleman stands at up to about 50.
const TURNED_AWAY: f64 = 60.0;
/// About how many frames are looked at.
const SAMPLED_FRAMES: usize = 32;

/// What a clip's own file says about which way is forward.
pub struct FacingClues {
    /// The pose of the skeleton in which that file rests.
    pub(super) rest: Vec<Transform>,
    /// Whether it is a capture, whose actor may face anywhere in the room.
    pub(super) is_capture: bool,
}

impl FacingClues {
    /// Warns of a humanoid's clip that starts turned away, if its file rests that way too or it
    /// never turns back.
    pub fn review(&self, rig: &Rig, clip: &Clip, name: &str, report: &dyn Report) {
        let standing = rig.humanoid.standing.as_ref();
        let standing = standing.map(|standing| Posture::stored(&rig.skeleton, &standing.pose));
        let Some(own) = standing.and_then(|standing| upright_leftward(&rig.humanoid, &standing))
        else {
            return;
        };
        let turn = |pose: &Vec<Transform>| {
            let left = upright_leftward(&rig.humanoid, &Posture::new(&rig.skeleton, pose.clone()))?;
            Some(own.cross(left).y.atan2(own.dot(left)).to_degrees().abs())
        };
        let frames = clip.poses.iter().step_by(clip.poses.len().div_ceil(SAMPLED_FRAMES));
        let mut turns = frames.filter_map(turn);
        let Some(first) = turns.next().filter(|&first| first > TURNED_AWAY) else { return };
        let rests_away = turn(&self.rest).is_some_and(|turn| turn > TURNED_AWAY);
        if rests_away || !self.is_capture && turns.all(|turn| turn > TURNED_AWAY) {
            report.warn(&format!(
                "clip {name:?} faces {first:.0}° away from the character; export both with one \
                 forward axis, or turn it with \"fixYaw\" in a pack"
            ));
        }
    }
}
