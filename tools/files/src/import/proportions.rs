//! Compares the rest poses of two rigs that share their bones' names.

use throng_asset::math::{Quat, Vec3, within};

/// A bone under this share of all bones' length is too short for its direction to matter.
const SHORTEST_BONE: f64 = 1e-3;
/// The degrees within which a bone points the same way in two exports of one pose.
const SAME_DIRECTION: f64 = 3.0;
/// The most that the logarithm of a size may miss a unit's factor, which is about 1.5 times. That
/// allows for another build, and is under half the way from centimetres to inches.
const MOST_UNIT_MISS: f64 = 0.4;

/// Each bone that both rigs have, as the model-space step from its parent: in the rig that is
/// bound, and in the one that it is bound to.
pub(crate) struct Proportions(pub Vec<[Vec3; 2]>);

impl Proportions {
    fn total(&self, side: usize) -> f64 {
        self.0.iter().map(|steps| steps[side].mag()).sum()
    }

    /// The second rig's size divided by the first's, or 1 if either has no size.
    pub fn size(&self) -> f64 {
        Some(self.total(1) / self.total(0)).filter(|size| size.is_normal()).unwrap_or(1.0)
    }

    /// The share by which bone lengths differ, once the first rig is scaled by `size`.
    pub fn misfit(&self, size: f64) -> f64 {
        let difference = |[from, to]: &[Vec3; 2]| (from.mag() * size - to.mag()).abs();
        self.0.iter().map(difference).sum::<f64>() / self.total(1).max(f64::MIN_POSITIVE)
    }

    /// Whether all bones point the same way in both.
    pub fn have_one_pose(&self) -> bool {
        self.agree_after(Quat::IDENTITY)
    }

    /// The degrees about +Y that give the first rig the second's pose, if the two are exports of one
    /// pose with the same or another axis as forward.
    pub fn yaw_to_one_pose(&self) -> Option<f64> {
        let quarters = [0.0, 180.0, 90.0, -90.0_f64];
        quarters.into_iter().find(|degrees| self.agree_after(Quat::yaw(degrees.to_radians())))
    }

    fn agree_after(&self, turn: Quat) -> bool {
        let shortest = SHORTEST_BONE * self.total(1);
        let agree = |&[from, to]: &[Vec3; 2]| {
            to.mag() <= shortest || within(turn * from, to, SAME_DIRECTION)
        };
        self.0.iter().all(agree)
    }

    /// The one of `factors` that gives the first rig the second's size, if any nearly does.
    pub fn nearest(&self, factors: impl IntoIterator<Item = f64>) -> Option<f64> {
        let size = self.size();
        let miss = |factor: f64| (size / factor).ln().abs();
        let best = factors.into_iter().min_by(|&a, &b| miss(a).total_cmp(&miss(b)));
        best.filter(|&factor| miss(factor) < MOST_UNIT_MISS)
    }
}
