//! Moves the root that is shown by the takes' root motion, and holds it near the host's, in lanes.

use super::state::ShownRootInLanes;
use crate::pose::{Joint, Pose, World};
use crate::state::STRIDE;
use std::f32::consts::{FRAC_PI_2, LN_2};
use throng_formats::Local;
use throng_kernels::{Quat, Scalar, Vector};

/// The seconds in which the pull would halve the distance to the host's position, and to its heading.
const HALF_LIVES: [f32; 2] = [0.1, 0.2];
/// The most that a step is pulled, as a share of its travel. Nobody sees that in a moving body, and a
/// standing one is not pulled at all.
const PULL_OF_TRAVEL: f32 = 0.2;
/// The most that a step is turned: a share of its own turn, and radians for each metre.
const PULL_OF_TURN: f32 = 0.5;
const TURN_PER_METRE: f32 = 0.4;
/// The radians by which the body may face away from the heading.
const WIDEST_ANGLE: f32 = FRAC_PI_2;

/// What the takes do in one step.
pub(super) struct RootStep {
    /// Level, and in world space.
    pub travel: Vector,
    pub turn: Scalar,
    pub seconds: Scalar,
}

impl RootStep {
    /// The share of a distance that a pull with a half-life takes off.
    fn pull(&self, half_life: f32) -> Scalar {
        1.0 - (self.seconds * (LN_2 / half_life)).decay()
    }
}

impl ShownRootInLanes {
    pub fn offset(&self) -> Vector {
        Vector::level(self.x, self.z)
    }

    /// After a step in which the host has `moved`, on a leash of some metres.
    pub fn moved(self, step: &RootStep, moved: Vector, leash: Scalar) -> Self {
        let offset = self.offset() + step.travel - moved;
        let distance = offset.length();
        let pull =
            (distance * step.pull(HALF_LIVES[0])).at_most(step.travel.length() * PULL_OF_TRAVEL);
        let share = ((distance - pull).at_most(leash) / distance).at_most(1.0);
        let kept = distance.if_less(f32::INFINITY, offset.scaled(share), Vector::splat(0.0));
        Self { x: kept.slice(0), z: kept.slice(2), ..self }
    }

    /// After a step in which the heading has turned, together with how far the body has.
    pub fn turned(self, step: &RootStep, heading_turn: Scalar) -> (Self, Scalar) {
        let yaw = (self.yaw + step.turn - heading_turn).short_way();
        let most = step.turn.abs().mul_add(PULL_OF_TURN, step.travel.length() * TURN_PER_METRE);
        let pulled = yaw - (yaw * step.pull(HALF_LIVES[1])).clamp(-most, most);
        let held = pulled.clamp(-WIDEST_ANGLE, WIDEST_ANGLE);
        let slip = (self.slip + (held - yaw)).short_way();
        (Self { yaw: held, slip, ..self }, step.turn + (held - yaw))
    }

    /// Moves a pose that has yet to get its body's lengths from the placement to this root.
    pub fn carry(&self, pose: &mut Pose, world: &World) {
        // The body will scale this translation as it does travel.
        let translation = world.model_vector(self.offset()).scaled(1.0 / STRIDE.load());
        let root = Joint { translation, rotation: Quat::yaw(self.yaw), ..Local::IDENTITY.into() };
        for (bone, joint) in pose.joints.iter_mut().enumerate() {
            if pose.skeleton.parent(bone).is_none() {
                *joint = root.then(joint);
            }
        }
    }
}
