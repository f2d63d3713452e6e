//! Goals, and two-bone IK as an operation.

use crate::library::Bones;
use crate::pose::ik::{EndRotation, Reach, if_finite};
use crate::pose::{Model, Pose, World};
use crate::state::{Field, Finish, Host, StateLayout, fields};
use crate::{Error, Limb, Result, Skeleton};
use throng_kernels::{Scalar, Vector};

fields! {
    /// A [`Goal`] as it is stored. A pole or a rotation that is all zeros is none.
    pub(crate) struct GoalNumbers / GoalInLanes {
        point: [f32; 3],
        weight: f32,
        rotation: [f32; 4],
        pole: [f32; 3],
    }
}

/// Where a solver's goal is in the state.
#[derive(Clone, Copy)]
pub(crate) struct GoalState {
    pub goal: Field<GoalNumbers, Host>,
    /// The metres that the last solve left between a limb's end and the point. An aim has none.
    pub distance_left: Option<Field<f32, Finish>>,
}

impl GoalState {
    pub fn for_limb(layout: &mut StateLayout) -> Self {
        Self { distance_left: Some(layout.finish(0.0)), ..Self::for_aim(layout) }
    }

    pub fn for_aim(layout: &mut StateLayout) -> Self {
        Self { goal: layout.host(Goal::NONE.0), distance_left: None }
    }
}

/// Where one character reaches or looks: in world space for a crowd, in model space for poses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal(pub(crate) GoalNumbers);

impl Goal {
    /// Leaves the pose as it is.
    pub const NONE: Self =
        Self(GoalNumbers { point: [0.0; 3], weight: 0.0, rotation: [0.0; 4], pole: [0.0; 3] });

    /// A point in metres, at full weight. One that is not finite leaves the pose as it is.
    pub fn at([x, y, z]: [f32; 3]) -> Self {
        Self(GoalNumbers { point: [x, y, z], weight: 1.0, ..Self::NONE.0 })
    }

    /// Blends from the input pose (0) to the solved one (1).
    pub fn weight(self, weight: f32) -> Self {
        Self(GoalNumbers { weight, ..self.0 })
    }

    /// The direction in which the elbow or knee points. Without one it keeps its animated side.
    pub fn pole(self, direction: [f32; 3]) -> Self {
        Self(GoalNumbers { pole: direction, ..self.0 })
    }

    /// The rotation that the end of the limb takes, `xyzw`.
    pub fn rotation(self, rotation: [f32; 4]) -> Self {
        Self(GoalNumbers { rotation, ..self.0 })
    }

    /// The point that it was made with.
    pub fn point(&self) -> [f32; 3] {
        self.0.point
    }

    /// What [`Goal::weight`] has set.
    pub fn given_weight(&self) -> f32 {
        self.0.weight
    }

    /// What [`Goal::pole`] has set, if anything.
    pub fn given_pole(&self) -> Option<[f32; 3]> {
        Some(self.0.pole).filter(|&pole| pole != [0.0; 3])
    }

    /// What [`Goal::rotation`] has set, if anything.
    pub fn given_rotation(&self) -> Option<[f32; 4]> {
        Some(self.0.rotation).filter(|&rotation| rotation != [0.0; 4])
    }
}

impl GoalInLanes {
    /// The point in model space, and the weight from 0 to 1.
    pub(super) fn target(&self, world: &World) -> (Vector, Scalar) {
        (world.model_point(self.point), self.weight.clamp(0.0, 1.0))
    }
}

/// A limb of two bones that reaches for a goal. Its scale must be uniform.
#[derive(Clone, Debug, PartialEq)]
pub struct TwoBoneIk {
    joints: Joints,
    soften: f32,
    keep_local: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Joints {
    Humanoid(Limb),
    Named([String; 3], [f32; 3]),
}

impl TwoBoneIk {
    /// A humanoid's arm or leg.
    pub fn limb(limb: Limb) -> Self {
        Self { joints: Joints::Humanoid(limb), soften: 1.0, keep_local: false }
    }

    /// The upper, middle and end joints of any limb; twist bones may lie between them. `hinge` is
    /// the axis, in the middle bone's frame, about which bending is a positive turn.
    pub fn new(joints: [&str; 3], hinge: [f32; 3]) -> Self {
        Self {
            joints: Joints::Named(joints.map(str::to_owned), hinge),
            soften: 1.0,
            keep_local: false,
        }
    }

    /// Beyond this share of its length the limb straightens ever more slowly, and so does not
    /// snap straight. The default, 1, turns that off.
    pub fn soften(self, share: f32) -> Self {
        Self { soften: share, ..self }
    }

    /// The end keeps its local rotation, rather than its model rotation or the goal's.
    pub fn keep_local_rotation(self) -> Self {
        Self { keep_local: true, ..self }
    }

    fn bones(&self, skeleton: &Skeleton) -> Result<Bones> {
        if !(self.soften > 0.0 && self.soften <= 1.0) {
            return Err(Error::invalid(format!(
                "the softening share is {}; give one above 0 and at most 1",
                self.soften
            )));
        }
        match &self.joints {
            Joints::Humanoid(limb) => limb.bones(skeleton),
            Joints::Named(names, hinge) => {
                let [upper, middle, end] = names.each_ref().map(|name| skeleton.bone(name));
                Bones::new(skeleton, [upper?, middle?, end?], unit("the hinge", *hinge)?)
            }
        }
    }

    /// Solves for a goal, and gives the metres that are left between it and the limb's end.
    pub(crate) fn solve(
        &self,
        pose: &mut Pose,
        world: &World,
        goal: GoalInLanes,
    ) -> Result<Scalar> {
        let bones = self.bones(&pose.skeleton)?;
        let (target, weight) = goal.target(world);
        pose.revise(weight, |mut pose| {
            self.reach(&mut pose, &bones, world, goal);
            Ok(pose)
        })?;
        Ok((Model::of(pose).position(bones.end) - target).length() * world.size)
    }

    fn reach(&self, pose: &mut Pose, bones: &Bones, world: &World, goal: GoalInLanes) {
        let (model, (target, weight)) = (Model::of(pose), goal.target(world));
        let given = world.rotation.inverse() * goal.rotation;
        let own = model.rotation(bones.end);
        // Two overlapping triples of its numbers test all four.
        let given =
            if_finite(given.slice(0), if_finite(given.slice(1), given.unit_or(own), own), own);
        let end = if self.keep_local { EndRotation::KeepLocal } else { EndRotation::Take(given) };
        pose.reach(
            &model,
            bones,
            Reach {
                target,
                pole: Some(world.model_vector(goal.pole)),
                soften: self.soften,
                end,
                weight,
            },
        );
    }
}

pub(super) fn unit(what: &str, vector: [f32; 3]) -> Result<[f32; 3]> {
    let length = crate::affine::distance(vector, [0.0; 3]);
    let problem =
        || Error::invalid(format!("{what} {vector:?} has no direction; give a unit vector"));
    length.is_normal().then(|| vector.map(|part| part / length)).ok_or_else(problem)
}
