//! The points of a standing rig that are measured.

use crate::Clip;
use crate::math::{Placed, model_pose};
use throng_formats::Rig;

/// The standing hips height, in metres, for which lengths are stated.
const USUAL_HIPS: f64 = 0.981;
/// How far over its lowest height a point still counts as down, for the usual hips height.
const STANCE_BAND: f64 = 0.02;

/// An ankle or a toe.
#[derive(Clone, Copy)]
pub(super) struct FootPoint {
    /// Its place among a frame's stance flags.
    pub slot: usize,
    pub bone: usize,
    pub standing: f64,
}

impl FootPoint {
    /// 0 for the left foot, 1 for the right.
    pub fn side(&self) -> usize {
        self.slot / 2
    }
}

/// The hips and feet of a rig with a standing reference.
pub(super) struct Landmarks {
    pub hips: usize,
    pub standing_hips: f64,
    /// Each foot's ankle, then its toe if it has one.
    pub points: Vec<FootPoint>,
}

impl Landmarks {
    pub fn of(rig: &Rig) -> Option<Self> {
        let humanoid = &rig.humanoid;
        let standing = humanoid.standing.as_ref().filter(|standing| standing.hips > 0.0)?;
        let mut points = Vec::new();
        let roles = [["leftFoot", "leftToes"], ["rightFoot", "rightToes"]];
        for (side, [ankle, toe]) in roles.into_iter().enumerate() {
            let bone = humanoid.bone(ankle)?;
            let height = standing.ankles[side];
            points.push(FootPoint { slot: 2 * side, bone, standing: height.into() });
            if let (Some(bone), Some(heights)) = (humanoid.bone(toe), standing.toes) {
                points.push(FootPoint { slot: 2 * side + 1, bone, standing: heights[side].into() });
            }
        }
        Some(Self { hips: humanoid.bone("hips")?, standing_hips: standing.hips.into(), points })
    }

    /// The factor on lengths that are stated for a usual adult.
    pub fn size(&self) -> f64 {
        self.standing_hips / USUAL_HIPS
    }

    pub fn stance_band(&self) -> f64 {
        STANCE_BAND * self.size()
    }

    /// The lower of a foot's points, with its height over its standing height.
    pub fn lowest(&self, side: usize, placed: &[Placed]) -> (FootPoint, f64) {
        let height = |point: &FootPoint| (*point, placed[point.bone].position().y - point.standing);
        let foot = self.points.iter().filter(|point| point.side() == side);
        foot.map(height).min_by(|a, b| a.1.total_cmp(&b.1)).expect("a foot has an ankle")
    }
}

/// The factor on lengths that are stated for a usual adult; 1 without a standing reference.
pub fn size_of(rig: &Rig) -> f64 {
    Landmarks::of(rig).map_or(1.0, |landmarks| landmarks.size())
}

/// For the left and right foot, the lower of ankle and toe over its standing height, in metres.
pub fn foot_heights(rig: &Rig, clip: &Clip, time: f64) -> Option<[f64; 2]> {
    let landmarks = Landmarks::of(rig)?;
    let placed = model_pose(&rig.skeleton, &clip.sample(time));
    Some([0, 1].map(|side| landmarks.lowest(side, &placed).1))
}
