//! Two-bone and aim IK as operations.

use crate::library::Bones;
use crate::pose::ik::{EndRotation, Reach, if_finite};
use crate::pose::{Model, Pose, World};
use crate::state::{Field, Finish, Host, StateLayout, fields};
use crate::{Error, Limb, Result, Skeleton};
use throng_kernels::{Quat, Scalar, Vector};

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
}

impl GoalInLanes {
    /// The point in model space, and the weight from 0 to 1.
    fn target(&self, world: &World) -> (Vector, Scalar) {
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
        let model = Model::of(pose);
        let (target, weight) = goal.target(world);
        let given = world.rotation.inverse() * goal.rotation;
        let own = model.rotation(bones.end);
        // Two overlapping triples of its numbers test all four.
        let given =
            if_finite(given.slice(0), if_finite(given.slice(1), given.unit_or(own), own), own);
        let end = if self.keep_local { EndRotation::KeepLocal } else { EndRotation::Take(given) };
        pose.reach(
            &model,
            &bones,
            Reach {
                target,
                pole: Some(world.model_vector(goal.pole)),
                soften: self.soften,
                end,
                weight,
            },
        );
        Ok((Model::of(pose).position(bones.end) - target).length() * world.size)
    }
}

fn unit(what: &str, vector: [f32; 3]) -> Result<[f32; 3]> {
    let length = crate::affine::distance(vector, [0.0; 3]);
    let problem =
        || Error::invalid(format!("{what} {vector:?} has no direction; give a unit vector"));
    length.is_normal().then(|| vector.map(|part| part / length)).ok_or_else(problem)
}

/// A chain of bones, such as chest, neck and head, that turns its last bone towards a goal.
#[derive(Clone, Debug, PartialEq)]
pub struct Aim {
    chain: Vec<(String, f32)>,
    forward: Option<[f32; 3]>,
}

impl Aim {
    /// Bones from the top down, each with the share that it takes of the turn still to be made.
    /// The aim is exact if the last share is 1.
    pub fn new(chain: &[(&str, f32)]) -> Self {
        Self {
            chain: chain.iter().map(|&(bone, share)| (bone.to_owned(), share)).collect(),
            forward: None,
        }
    }

    /// The axis, in the last bone's frame, that points at the goal. By default it is the one that
    /// points ahead when a humanoid stands, or along +Z in another rig's rest pose.
    pub fn forward(self, axis: [f32; 3]) -> Self {
        Self { forward: Some(axis), ..self }
    }

    pub(crate) fn solve(&self, pose: &mut Pose, world: &World, goal: GoalInLanes) -> Result<()> {
        let skeleton = pose.skeleton.clone();
        let link = |(name, share): &(String, f32)| {
            Ok((skeleton.bone(name)?, if *share > 0.0 { share.min(1.0) } else { 0.0 }))
        };
        let chain = self.chain.iter().map(link).collect::<Result<Vec<_>>>()?;
        let descends = chain.is_sorted_by(|above, below| {
            above.0 != below.0 && skeleton.tree().is_under(below.0, above.0)
        });
        let Some(&(last, _)) = chain.last().filter(|_| descends) else {
            return Err(Error::invalid(
                "its bones are not one path; give at least one, from the top down",
            ));
        };
        let forward = match self.forward {
            Some(axis) => unit("the forward axis", axis)?.into(),
            None => {
                let (reference, facing) =
                    skeleton.standing().map_or((skeleton.rest(), 0.0), |standing| {
                        (standing.pose.clone(), standing.facing)
                    });
                let rotation = Model::of(&Pose::constant(&skeleton, &reference)).rotation(last);
                (rotation.inverse() * Quat::yaw(facing.into())).rotate([0.0, 0.0, 1.0])
            }
        };
        let (target, weight) = goal.target(world);
        pose.aim(&chain, forward, target, weight);
        Ok(())
    }
}
