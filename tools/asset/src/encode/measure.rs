//! Measures error in model space, and how far a change of each track would carry there.

use crate::Clip;
use crate::math::{Placed, Quat, Transform, Vec3, model_pose, rest_pose};
use throng_formats::Skeleton;

/// Error is measured at points this far from each bone, in metres.
const SHELL: f64 = 0.03;

/// How far one pose is from another, and at which bone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deviation {
    /// The largest distance.
    pub metres: f64,
    /// The bone at which it was found.
    pub bone: usize,
}

impl Deviation {
    /// The larger of two.
    pub fn max(self, other: Self) -> Self {
        if other.metres > self.metres { other } else { self }
    }
}

/// The furthest that a point 3 cm from a bone of `source` is from its place in `other`.
pub fn deviation(source: &[Placed], other: &[Placed]) -> Deviation {
    let of_bone = |(bone, (source, other)): (usize, (&Placed, &Placed))| {
        let (from, to) = (&source.matrix.cols, &other.matrix.cols);
        // An axis's change over its length is how far a point at distance 1 along it moves.
        let turn = |axis: usize| (to[axis] - from[axis]).mag_sq() / from[axis].mag_sq().max(1e-12);
        let turn = turn(0).max(turn(1)).max(turn(2)).sqrt();
        Deviation { metres: (to[3] - from[3]).mag() + SHELL * turn, bone }
    };
    source.iter().zip(other).enumerate().map(of_bone).fold(Deviation::default(), Deviation::max)
}

/// The factors by which a change of one bone's local can grow in model space.
#[derive(Clone, Copy, Default)]
pub(super) struct Lever {
    /// The model scale of its parent.
    pub parent_scale: f64,
    /// The length along the bones to the furthest point that it carries.
    pub reach: f64,
}

impl Lever {
    /// How far a point could move when a bone turns from one rotation to another.
    pub fn turn(&self, from: Quat, to: Quat) -> f64 {
        // The vector part is the sine of half the angle, so twice it is the chord at radius 1.
        2.0 * (from.inverse() * to).xyz.mag() * self.reach
    }

    /// The same for its translation, its rotation and its scale, each by itself.
    pub fn distances(&self, from: &Transform, to: &Transform) -> [f64; 3] {
        let stretch = (to.scale - from.scale) / from.scale.map(|scale| scale.abs().max(1e-9));
        [
            (to.translation - from.translation).mag() * self.parent_scale,
            self.turn(from.rotation, to.rotation),
            stretch.abs().component_max() * self.reach,
        ]
    }
}

/// A clip, with what every codec needs to know of it.
pub(super) struct ClipSurvey<'a> {
    pub skeleton: &'a Skeleton,
    pub clip: &'a Clip,
    /// What its channels hold without a track.
    pub default: Vec<Transform>,
    rest: Vec<Transform>,
    pub levers: Vec<Lever>,
    /// The corners of a box around all bones.
    pub bounds: [Vec3; 2],
}

impl<'a> ClipSurvey<'a> {
    pub fn new(skeleton: &'a Skeleton, clip: &'a Clip) -> Self {
        let (default, rest) = (Clip::default_pose(&clip.info, skeleton), rest_pose(skeleton));
        let mut survey =
            Self { skeleton, clip, default, rest, levers: Vec::new(), bounds: [Vec3::zero(); 2] };
        (survey.levers, survey.bounds) = survey.levers_and_bounds();
        survey
    }

    /// The metres between two poses of the clip.
    pub fn distance(&self, source: &[Transform], stored: &[Transform]) -> f64 {
        deviation(&self.place(source), &self.place(stored)).metres
    }

    /// A frame in model space. The differences of an additive clip are put on the rest pose.
    fn place(&self, pose: &[Transform]) -> Vec<Placed> {
        if self.clip.info.additive.is_none() {
            return model_pose(self.skeleton, pose);
        }
        let add = |(rest, difference): (&Transform, &Transform)| Transform {
            translation: rest.translation + difference.translation,
            rotation: rest.rotation * difference.rotation,
            scale: rest.scale * difference.scale,
        };
        model_pose(self.skeleton, &self.rest.iter().zip(pose).map(add).collect::<Vec<_>>())
    }

    fn levers_and_bounds(&self) -> (Vec<Lever>, [Vec3; 2]) {
        let count = self.rest.len();
        let mut levers = vec![Lever { parent_scale: 0.0, reach: SHELL }; count];
        let mut lengths = vec![0.0_f64; count];
        let (mut low, mut high) = (Vec3::broadcast(f64::MAX), Vec3::broadcast(f64::MIN));
        for placed in self.clip.poses.iter().map(|pose| self.place(pose)) {
            for (bone, position) in placed.iter().map(Placed::position).enumerate() {
                (low, high) = (low.min_by_component(position), high.max_by_component(position));
                let scale = self.skeleton.parent(bone).map_or(1.0, |parent| {
                    lengths[bone] = lengths[bone].max((position - placed[parent].position()).mag());
                    let axes = placed[parent].matrix.cols[..3].iter();
                    axes.map(|axis| axis.mag_sq()).fold(0.0, f64::max).sqrt()
                });
                levers[bone].parent_scale = levers[bone].parent_scale.max(scale);
            }
        }
        for bone in (0..count).rev() {
            if let Some(parent) = self.skeleton.parent(bone) {
                levers[parent].reach = levers[parent].reach.max(lengths[bone] + levers[bone].reach);
            }
        }
        (levers, [low, high])
    }
}
