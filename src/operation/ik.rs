//! Two-bone and aim IK as operations.

use super::evaluation::Entry;
use super::{Evaluation, GoalSlot, Pass, ProgramBuilder};
use crate::library::Bones;
use crate::pose::ik::{EndRotation, Reach, if_finite};
use crate::pose::{Model, Pose, World};
use crate::{Error, Limb, Result, Skeleton};
use throng_kernels::{Quad, Quat, Scalar, Value, Vector, io};

/// Where one character reaches or looks: in world space for a crowd, in model space for poses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal([Quad; 3]);

impl Goal {
    /// Leaves the pose as it is.
    pub const NONE: Self = Self([[0.0; 4]; 3]);

    /// A point in metres, at full weight. One that is not finite leaves the pose as it is.
    pub fn at([x, y, z]: [f32; 3]) -> Self {
        Self([[x, y, z, 1.0], [0.0; 4], [0.0; 4]])
    }

    /// Blends from the input pose (0) to the solved one (1).
    pub fn weight(mut self, weight: f32) -> Self {
        self.0[0][3] = weight;
        self
    }

    /// The direction in which the elbow or knee points. Without one it keeps its animated side.
    pub fn pole(mut self, direction: [f32; 3]) -> Self {
        self.0[1][..3].copy_from_slice(&direction);
        self
    }

    /// The rotation that the end of the limb takes, `xyzw`.
    pub fn rotation(mut self, rotation: [f32; 4]) -> Self {
        self.0[2] = rotation;
        self
    }

    pub(crate) fn quads(&self) -> &[Quad; 3] {
        &self.0
    }

    /// The distance that a solve left between the end and the point, from the goal's quads.
    pub(crate) fn distance_left(quads: &[Quad]) -> f32 {
        quads[1][3]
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

    /// Solves for the goal that starts at a quad of the state, and stores the distance left there.
    pub(crate) fn solve(&self, pose: &mut Pose, world: &World, quad: usize) -> Result<Value<4>> {
        let (bones, model) = (self.bones(&pose.skeleton)?, Model::of(pose));
        let ((target, weight), pole) = (load_goal(world, quad), io::load(quad + 1).slice::<3>(0));
        let (given, own) =
            (world.rotation.inverse() * io::load(quad + 2), model.rotation(bones.end));
        let given =
            if_finite(given.slice(0), if_finite(given.slice(1), given.unit_or(own), own), own);
        let end = if self.keep_local { EndRotation::KeepLocal } else { EndRotation::Take(given) };
        pose.reach(
            &model,
            &bones,
            Reach {
                target,
                pole: Some(world.model_vector(pole)),
                soften: self.soften,
                end,
                weight,
            },
        );
        Ok(pole.extend((Model::of(pose).position(bones.end) - target).length() * world.size))
    }
}

fn unit(what: &str, vector: [f32; 3]) -> Result<[f32; 3]> {
    let length = crate::affine::distance(vector, [0.0; 3]);
    let problem =
        || Error::invalid(format!("{what} {vector:?} has no direction; give a unit vector"));
    length.is_normal().then(|| vector.map(|part| part / length)).ok_or_else(problem)
}

fn load_goal(world: &World, quad: usize) -> (Vector, Scalar) {
    (world.model_point(io::load(quad).slice(0)), io::load(quad).slice::<1>(3).clamp(0.0, 1.0))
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

    pub(crate) fn solve(&self, pose: &mut Pose, world: &World, quad: usize) -> Result<()> {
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
        let (target, weight) = load_goal(world, quad);
        pose.aim(&chain, forward, target, weight);
        Ok(())
    }
}

impl ProgramBuilder {
    /// Makes a limb of the top pose reach for each character's goal, which is none at first.
    pub fn two_bone_ik(&mut self, ik: &TwoBoneIk) -> GoalSlot {
        let ik = ik.clone();
        self.solver("two_bone_ik", move |pose, evaluation, quad| {
            let report = ik.solve(pose, &evaluation.world, quad)?;
            if matches!(evaluation.pass, Pass::Finish { .. }) {
                io::save(quad + 1, report);
            }
            Ok(())
        })
    }

    /// Turns a chain of the top pose towards each character's goal, which is none at first.
    pub fn aim(&mut self, aim: &Aim) -> GoalSlot {
        let aim = aim.clone();
        self.solver("aim", move |pose, evaluation, quad| aim.solve(pose, &evaluation.world, quad))
    }

    fn solver(
        &mut self,
        name: &'static str,
        solve: impl Fn(&mut Pose, &Evaluation, usize) -> Result<()> + Send + Sync + 'static,
    ) -> GoalSlot {
        let quad = self.plan.state.add_quads(Goal::NONE.0);
        self.plan.goals.push(quad);
        self.push(name, move |evaluation| {
            // The authoring rig plays its clips as they are, so a later matching still needs it.
            let source = evaluation.top_source();
            let mut entry = Entry { source, ..evaluation.pop_fitted()? };
            solve(&mut entry.pose, evaluation, quad)?;
            evaluation.push(entry);
            Ok(())
        });
        GoalSlot(self.plan.goals.len() - 1)
    }
}
