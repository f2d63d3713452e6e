//! Plants feet on the host's ground, and keeps them where they were set down.
//!
//! A foot remembers where its ankle and toe were. While it is locked, whichever of the two bears
//! the weight stays there, so the lock passes from heel to toe without a jump. A foot that lets go
//! catches up with the animation in a step, which is lifted the higher the further it has to go.

use super::memory::{FeetState, Memory, Remembered, signature};
use crate::library::Bones;
use crate::pose::ik::{EndRotation, Reach};
use crate::pose::{Family, Model, Pose, World};
use crate::{Limb, Result};
use std::f32::consts::PI;
use throng_kernels::{Quat, Scalar, Vector, io};

/// A foot locks above this stance, and lets go below the next. The gap between them keeps a blend
/// whose stance hovers around a half from flickering.
const LOCK_ABOVE: f32 = 0.6;
const RELEASE_BELOW: f32 = 0.4;
/// A foot takes this long to grip the ground or let go, and at least this long for a step.
const FADE_SECONDS: f32 = 0.1;
/// A shuffling step takes up to this much longer, the further it goes.
const LONG_STEP_SECONDS: f32 = 0.2;
/// A sole follows the ground up to this slope, which is about as far as an ankle bends.
const MAX_TILT: f32 = PI / 6.0;
/// A normal that points up by less than this is a wall's, and reads as level ground.
const STEEPEST_NORMAL: f32 = 0.1;
/// The share of its length to which a leg is stretched, since a knee snaps as it gets straight.
const LONGEST_REACH: f32 = 0.99;
/// Ankles that have moved less than these metres are where they were, but for rounding.
const UNMOVED: f32 = 1e-3;

// The lengths below are shares of the leg's.

/// How far a locked foot may be from the animation before it lets go.
const SLACK: f32 = 0.25;
/// How far the pelvis may sink to let a foot reach the ground.
const MAX_DROP: f32 = 0.3;
/// How high a step is lifted at most.
const MAX_LIFT: f32 = 0.06;
/// How high a shuffling foot stays while it is not locked.
const CLEARANCE: f32 = 0.02;
/// A step starts at most this far from the animation, however far the host jumped.
const LONGEST_STEP: f32 = 0.5;
/// A shuffling foot is set down at least this far to its own side of the other.
const GAP: f32 = 0.08;
/// The drop of the pelvis that is as much strain on a shuffling foot as the whole slack.
const CROUCH: f32 = 0.09;
/// How far a shuffler's pelvis comes back up in a second.
const RECOVERY: f32 = 0.4;

/// A shuffling foot steps at this share of the slack if the other is down.
const EARLY: f32 = 0.4;
/// It steps at this multiple of the slack in any case.
const LATE: f32 = 1.6;
/// The radians that a body may turn over a locked foot, as much strain as the whole slack.
const TWIST: f32 = 1.0;

/// What is known of one leg when the program is built.
struct Leg {
    bones: Bones,
    toe: Option<usize>,
    /// The standing heights of the ankle and the toe.
    heights: [Scalar; 2],
}

/// One foot in one frame, in world space.
struct Foot {
    memory: Memory,
    /// 1 where the memory is of this very frame.
    repeats: Scalar,
    /// The animated ankle.
    ankle: Vector,
    /// From the ankle to the toe, as animated.
    sole: Vector,
    /// How far the lower of the two is above its standing height, as animated.
    height: Scalar,
    heights: [Scalar; 2],
    contact: Scalar,
    /// Positive where the toe bears the weight.
    on_toe: Scalar,
    length: Scalar,
    /// The animated hip joint, and how far from it the ankle can be.
    hip: Vector,
    reach: Scalar,
    /// The level unit vector from the other hip joint towards this one.
    outward: Vector,
}

impl Foot {
    /// How far a step goes, counting its turn.
    fn way(&self, offset: Vector, twist: Scalar) -> Scalar {
        if twist.is(0.0) {
            return offset.length();
        }
        // A turn counts as the distance that is as much strain.
        offset.length().at_least(twist.abs() * self.length * (SLACK / TWIST))
    }

    /// How far the pelvis must sink for the ankle to reach a target.
    fn drop(&self, target: Vector) -> Scalar {
        let [x, y, z] = (self.hip - target).split();
        // By Pythagoras, the hip can be only so far above a target that is this far to its side.
        y - (self.reach * self.reach - x.mul_add(x, z * z)).at_least(0.0).sqrt()
    }
}

/// Where a foot goes.
struct Footfall {
    memory: Memory,
    ankle: Vector,
    /// From the animated rotation.
    turn: Quat,
    /// How much the pelvis sinks for it, from 0 to 1.
    pull: Scalar,
}

/// The host's ground near a foot.
struct Plane {
    point: Vector,
    normal: Vector,
    /// How much it rises for each metre along each axis.
    slope: Vector,
}

/// What a locked foot would have to do to stay.
struct Hold {
    tilt: Quat,
    /// The share of the ground's slope in that.
    tilted: Scalar,
    twist: Scalar,
    offset: Vector,
    /// 1 at the end of the slack.
    strain: Scalar,
}

/// The settings and surroundings of planting.
pub(super) struct Planting<'a> {
    pub bodies: &'a Family,
    pub world: World,
    pub weight: Scalar,
    /// Whether feet hold their heading, step early and one at a time, and clear the ground.
    pub shuffle: bool,
    /// Whether the character may have been posed since time last moved on. Its feet then go just
    /// where they went.
    pub may_repeat: bool,
    pub state: &'a FeetState,
}

impl Planting<'_> {
    pub fn apply(&self, pose: &mut Pose) -> Result<()> {
        let legs = [self.leg(0)?, self.leg(1)?];
        let before = self.state.load();
        let model = Model::of(pose);
        let signature =
            signature(legs.each_ref().map(|leg| self.world.point(model.position(leg.bones.end))));
        let is_posed = if self.may_repeat { before.is_posed } else { 0.0.into() };
        // The host may have moved the character since, or changed what it plays.
        let repeats = is_posed * (signature - before.signature).abs().less(UNMOVED);
        let seconds = is_posed.if_positive(0.0.into(), before.seconds);
        let fresh =
            self.weight.if_positive(is_posed.if_positive(0.0.into(), before.stale), 1.0.into());
        let feet =
            [0, 1].map(|side| self.foot(&legs, side, pose, &model, &before, [fresh, repeats]));
        let planes = self.ground(&feet);
        let holds = [0, 1].map(|side| self.hold(&feet[side], &planes[side]));

        // The left foot may step if the right is down and needs it less; the right, if the left stays.
        let right_waits = feet[1].memory.locked * (1.0 - holds[0].strain.less(holds[1].strain));
        let step =
            |side: usize, other_down| self.step(&feet[side], &holds[side], other_down, seconds);
        let left = step(0, right_waits);
        let right = step(1, left.0.locked);
        let falls = [(0, left), (1, right)].map(|(side, (memory, stays))| {
            self.place(
                &feet[side],
                &feet[1 - side].memory,
                &planes[side],
                &holds[side],
                memory,
                stays,
            )
        });

        let drops = [0, 1].map(|side| feet[side].drop(falls[side].ankle) * falls[side].pull);
        let mut drop = drops[0].at_least(drops[1]).clamp(0.0, feet[0].length * MAX_DROP);
        if self.shuffle {
            let recovered = before.drop - feet[0].length * RECOVERY * seconds;
            drop = fresh.if_positive(drop, recovered.at_least(drop));
        }
        let drop = repeats.if_positive(before.drop, drop);
        let hips = pose.skeleton.role_bone("hips")?;
        let rise = Vector::from([0.0, 1.0, 0.0]).scaled(drop * self.weight);
        pose.shift(
            hips,
            self.world.model_vector([0.0, -1.0, 0.0].into()).scaled(drop * self.weight),
        );

        // The legs are solved as they were, for targets raised by as much: their shapes are known.
        for (side, Footfall { memory, ankle, turn, .. }) in falls.iter().enumerate() {
            let (bones, placed) = (&legs[side].bones, self.world.rotation);
            let end = EndRotation::Take(
                placed.inverse() * (*turn * (placed * model.rotation(bones.end))),
            );
            let sinks = pose.skeleton.tree().is_under(bones.upper, hips);
            let target = self.world.model_point(if sinks { *ankle + rise } else { *ankle });
            pose.reach(
                &model,
                bones,
                Reach { target, pole: None, soften: 1.0, end, weight: self.weight },
            );
            self.state.save_foot(side, memory);
        }
        self.state.save_pose(drop, falls[0].ankle + falls[1].ankle, signature);
        Ok(())
    }

    /// The character's yaw, which only feet that shuffle keep track of.
    fn heading(&self) -> Scalar {
        if self.shuffle { self.world.yaw() } else { 0.0.into() }
    }

    fn leg(&self, side: usize) -> Result<Leg> {
        let skeleton = self.bodies.skeleton();
        let bones = [Limb::LeftLeg, Limb::RightLeg][side].bones(skeleton)?;
        let standing = skeleton.standing()?;
        let toe = skeleton
            .humanoid()
            .bone(["leftToes", "rightToes"][side])
            .filter(|_| standing.toes.is_some());
        let ankle = standing.ankles[side];
        let heights =
            [ankle, standing.toes.filter(|_| toe.is_some()).map_or(ankle, |toes| toes[side])];
        // A body's own ankles and toes stand as much higher as they rest.
        let points = [bones.end, toe.unwrap_or(bones.end)];
        let heights = [0, 1].map(|point| self.bodies.rise(points[point]) + heights[point]);
        Ok(Leg { bones, toe, heights })
    }

    fn foot(
        &self,
        legs: &[Leg; 2],
        side: usize,
        pose: &Pose,
        model: &Model,
        before: &Remembered,
        [fresh, repeats]: [Scalar; 2],
    ) -> Foot {
        let (leg, shape) = (&legs[side], legs[side].bones.measure(model));
        let across = self.world.vector(shape.top - model.position(legs[1 - side].bones.upper));
        let in_model =
            [leg.bones.end, leg.toe.unwrap_or(leg.bones.end)].map(|bone| model.position(bone));
        let (ankle, sole) =
            (self.world.point(in_model[0]), self.world.vector(in_model[1] - in_model[0]));
        let [over_ankle, over_toe] =
            [0, 1].map(|point| in_model[point].slice::<1>(1) - leg.heights[point]);
        let [on_ankle, on_toe]: [Scalar; 2] = pose.stance.slice::<2>(2 * side).split();
        let contact = on_ankle.at_least(on_toe).clamp(0.0, 1.0);
        let blank =
            Memory::blank([ankle, ankle + sole], contact.greater(LOCK_ABOVE), self.heading());
        Foot {
            memory: before.foot(side, fresh, &blank),
            repeats,
            ankle,
            sole,
            height: over_ankle.at_most(over_toe) * self.world.size,
            heights: leg.heights.map(|height| self.world.size * height),
            contact,
            on_toe: on_toe - on_ankle,
            length: shape.length() * self.world.size,
            hip: self.world.point(shape.top),
            reach: (shape.length() * LONGEST_REACH).at_least((shape.end - shape.top).length())
                * self.world.size,
            outward: (across * [1.0, 0.0, 1.0]).unit_or([0.0; 3]),
        }
    }

    /// Asks under the point that bears the weight, or else under the ankle.
    fn ground(&self, feet: &[Foot; 2]) -> [Plane; 2] {
        let level: Scalar = self.world.position.slice(1);
        let places = feet.each_ref().map(|Foot { memory, ankle, on_toe, .. }| {
            let stepping = memory.offset.mul_add(1.0 - memory.step.smooth(), *ankle);
            let [x, _, z] = memory
                .locked
                .if_positive(on_toe.if_positive(memory.points[1], memory.points[0]), stepping)
                .split();
            [x, level, z]
        });
        let answers = io::ask(places.map(|place| Vector::join(place).extend(0.0)));
        [0, 1].map(|side| {
            let [x, _, z] = places[side];
            let height = answers[side].slice::<1>(3);
            let up = Vector::from([0.0, 1.0, 0.0]);
            let normal = answers[side].slice::<3>(0).unit_or(up);
            let normal = Scalar::from(STEEPEST_NORMAL).if_less(normal.slice::<1>(1), normal, up);
            Plane {
                point: Vector::join([x, height.abs().if_less(f32::INFINITY, height, level), z]),
                slope: (normal * [-1.0, 0.0, -1.0]).scaled(1.0 / normal.slice::<1>(1)),
                normal,
            }
        })
    }

    fn hold(&self, foot: &Foot, plane: &Plane) -> Hold {
        let memory = &foot.memory;
        let tilted = foot.repeats.if_positive(memory.tilt, foot.contact.at_least(memory.grip));
        let tilt = Quat::tilt(plane.normal, MAX_TILT, tilted);
        let turned = memory.heading - self.world.yaw();
        let twist = if self.shuffle { turned.short_way() } else { 0.0.into() };
        let toe = foot.ankle + (tilt * Quat::yaw(twist)).rotate(foot.sole);
        let offset = foot.on_toe.if_positive(memory.points[1] - toe, memory.points[0] - foot.ankle)
            * [1.0, 0.0, 1.0];
        let mut strain = offset.length() / (foot.length * SLACK);
        if self.shuffle {
            let [held, free] =
                [foot.ankle + offset, foot.ankle].map(|at| foot.drop(at).at_least(0.0));
            strain = strain
                .at_least(twist.abs() / TWIST)
                .at_least((held - free) / (foot.length * CROUCH));
        }
        Hold { tilt, tilted, twist, offset, strain: strain * memory.locked }
    }

    /// The foot's new memory but for its points, and 1 where it stays locked.
    fn step(
        &self,
        foot: &Foot,
        hold: &Hold,
        other_down: Scalar,
        seconds: Scalar,
    ) -> (Memory, Scalar) {
        let before = &foot.memory;
        let limit = match self.shuffle {
            true => other_down.if_positive(EARLY.into(), LATE.into()),
            false => Scalar::from(1.0),
        };
        let stays =
            before.locked * (1.0 - foot.contact.less(RELEASE_BELOW)) * hold.strain.less(limit);
        let leaves = before.locked - stays;
        let shortened = (foot.length * LONGEST_STEP / hold.offset.length()).at_most(1.0);
        let offset = leaves.if_positive(hold.offset.scaled(shortened), before.offset);
        let twist =
            if self.shuffle { leaves.if_positive(hold.twist, before.twist) } else { hold.twist };
        let duration = match self.shuffle {
            true => {
                (foot.way(offset, twist) / (foot.length * SLACK)).at_most(1.0) * LONG_STEP_SECONDS
            }
            false => 0.0.into(),
        } + FADE_SECONDS;
        let step = (leaves.if_positive(0.0.into(), before.step) + seconds / duration).at_most(1.0);
        let lands =
            (1.0 - before.locked) * foot.contact.greater(LOCK_ABOVE) * (1.0 - step.less(1.0));
        let locked = stays + lands;
        // The grip rises while the foot is locked, and falls at the same rate while it is not.
        let grip =
            locked.mul_add(2.0, -1.0).mul_add(seconds / FADE_SECONDS, before.grip).clamp(0.0, 1.0);
        let heading = if self.shuffle {
            stays.if_positive(before.heading, self.heading())
        } else {
            self.heading()
        };
        let after = Memory {
            points: before.points,
            offset,
            step,
            grip,
            locked,
            heading,
            twist,
            tilt: hold.tilted,
        };
        (after.switched(foot.repeats, before), foot.repeats.if_positive(before.locked, stays))
    }

    fn place(
        &self,
        foot: &Foot,
        other: &Memory,
        plane: &Plane,
        hold: &Hold,
        mut memory: Memory,
        stays: Scalar,
    ) -> Footfall {
        let Memory { offset, step, grip, twist, .. } = memory;
        let behind = 1.0 - step.smooth();
        let turn = hold.tilt * Quat::yaw(stays.if_positive(hold.twist, twist * behind));
        let (mut free, mut floor) = (offset.mul_add(behind, foot.ankle), Scalar::from(0.0));
        if self.shuffle {
            let overlap = foot.length * GAP - (free - other.points[0]).dot(foot.outward);
            let aside = overlap.clamp(0.0, foot.length * SLACK) * (1.0 - behind) * other.grip;
            (free, floor) = (foot.outward.mul_add(aside, free), foot.length * CLEARANCE);
        }
        let (ankle, sole) =
            (stays.if_positive(foot.ankle + hold.offset, free), turn.rotate(foot.sole));
        let ankle = foot.repeats.if_positive(memory.points[0], ankle);
        let highest = foot.length * MAX_LIFT;
        // The step is a parabola that peaks halfway, half as high as the step is long.
        let lift = (step * (1.0 - step) * 4.0) * (foot.way(offset, twist) * 0.5).at_most(highest);
        let height = foot.height.at_least(floor).mul_add(1.0 - grip, lift);
        // The ankle goes as high as it must for neither it nor the toe to be under that height.
        let ground = plane.point.slice::<1>(1) + (ankle - plane.point).dot(plane.slope);
        let for_toe = foot.heights[1] + sole.dot(plane.slope - [0.0, 1.0, 0.0]);
        let lowest = ground + foot.heights[0].at_least(for_toe);

        // The bearing point is kept as stored, so that rounding cannot walk it away.
        let keeps = [stays * (1.0 - foot.on_toe.greater(0.0)), stays * foot.on_toe.greater(0.0)];
        memory.points = [
            keeps[0].if_positive(memory.points[0], ankle),
            keeps[1].if_positive(memory.points[1], ankle + sole),
        ];
        // Stance flags switch within a frame, which would jolt a pelvis that has far to go.
        let pull = if self.shuffle { 1.0 - foot.height / highest } else { foot.contact };
        let ankle = Vector::join([ankle.slice(0), lowest + height, ankle.slice(2)]);
        Footfall { memory, ankle, turn, pull: pull.clamp(grip, 1.0) }
    }
}
