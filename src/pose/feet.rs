//! Plants feet on the host's ground, and keeps them where they were set down.
//!
//! A foot remembers where its ankle and toe were. While it is locked, whichever of the two bears
//! the weight stays there, so the lock passes from heel to toe without a jump. A foot that lets go
//! catches up with the animation in a step, which is lifted the higher the further it has to go.

use super::ik::{Bones, EndRotation, Reach, if_finite};
use super::{Model, Pose, World};
use crate::constant::Affine;
use crate::{Body, Result};
use std::f32::consts::PI;
use throng_kernels::{Quad, Quat, Scalar, Value, Vector, io};

/// Quads of state: a clock, then three for each foot.
pub(crate) const STATE_QUADS: usize = 7;

const LOCK_ABOVE: f32 = 0.6;
const RELEASE_BELOW: f32 = 0.4;
const FADE_SECONDS: f32 = 0.1;
const MAX_TILT: f32 = PI / 6.0;
/// These four are shares of the leg's length.
const SLACK: f32 = 0.25;
const MAX_DROP: f32 = 0.3;
const MAX_LIFT: f32 = 0.06;
const CLEARANCE: f32 = 0.02;
/// A shuffling foot steps at this share of the slack if the other is down, and at this multiple
/// of it in any case.
const EARLY: f32 = 0.6;
const LATE: f32 = 1.6;
/// The radians that a body may turn over a locked foot, as much strain as the whole slack.
const TWIST: f32 = 1.0;

/// Whether each foot is locked, from the feet's quads of state.
pub(crate) fn locks(state: &[Quad]) -> [bool; 2] {
    [0, 1].map(|side| state[3 + 3 * side][0] > 0.0)
}

/// What is known of one leg when the program is built.
struct Leg {
    bones: Bones,
    toe: Option<usize>,
    /// The standing heights of the ankle and the toe.
    heights: [f32; 2],
}

/// What a foot carries from frame to frame.
struct Memory {
    /// Where the ankle and the toe were, in the world and at height zero.
    points: [Vector; 2],
    /// How far the foot was from the animation when its step began.
    offset: Vector,
    /// The progress of the step, which is 1 once it is over.
    step: Scalar,
    /// How far the foot is pulled onto the ground, from 0 to 1.
    grip: Scalar,
    /// 1 or 0.
    locked: Scalar,
    /// The character's yaw when the foot was locked.
    heading: Scalar,
    /// How far the foot was turned from the animation when its step began.
    twist: Scalar,
}

impl Memory {
    /// The stored memory, or where `fresh` is positive that of a foot which is just where the
    /// animation has it.
    fn load(quad: usize, fresh: Scalar, points: [Vector; 2], planted: Scalar, yaw: Scalar) -> Self {
        let (zero, one) = (Scalar::from(0.0), Scalar::from(1.0));
        let blank = Self {
            points,
            offset: Vector::splat(0.0),
            step: one,
            grip: planted,
            locked: planted,
            heading: yaw,
            twist: zero,
        };
        let blank = blank.quads();
        let [[ax, az, tx, tz], [x, z, step, grip], [locked, heading, twist, _]] =
            [0, 1, 2].map(|index| fresh.if_positive(blank[index], io::load(quad + index)).split());
        let flat = |x, z| Vector::join([x, zero, z]);
        Self {
            points: [flat(ax, az), flat(tx, tz)],
            offset: flat(x, z),
            step,
            grip,
            locked,
            heading,
            twist,
        }
    }

    fn quads(&self) -> [Value<4>; 3] {
        let ([[ax, _, az], [tx, _, tz]], [x, _, z]) =
            (self.points.map(Vector::split), self.offset.split());
        [
            [ax, az, tx, tz],
            [x, z, self.step, self.grip],
            [self.locked, self.heading, self.twist, 0.0.into()],
        ]
        .map(Value::join)
    }
}

/// One foot in one frame, in world space.
struct Foot {
    memory: Memory,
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
}

/// The host's ground near a foot.
struct Plane {
    point: Vector,
    normal: Vector,
}

/// What a locked foot would have to do to stay.
struct Hold {
    tilt: Quat,
    twist: Scalar,
    offset: Vector,
    /// 1 at the end of the slack.
    strain: Scalar,
}

/// The settings and surroundings of planting.
pub(crate) struct Planting<'a> {
    pub body: &'a Body,
    pub world: World,
    pub weight: Scalar,
    /// Whether feet hold their heading, step early and one at a time, and clear the ground.
    pub shuffle: bool,
    /// The first of [`STATE_QUADS`]; the clock is the seconds since the last pose, and a number
    /// that is positive after a teleport.
    pub state: usize,
}

impl Planting<'_> {
    pub fn apply(&self, pose: &mut Pose) -> Result<()> {
        let legs = [self.leg(0)?, self.leg(1)?];
        let [seconds, teleported, ..] = io::load(self.state).split();
        let fresh = self.weight.if_positive(teleported, 1.0.into());
        let model = Model::of(pose);
        let feet = [0, 1].map(|side| self.foot(&legs[side], side, pose, &model, fresh));
        let planes = self.ground(&feet);
        let holds = [0, 1].map(|side| self.hold(&feet[side], &planes[side]));

        // The left foot may step if the right is down and needs it less; the right, if the left stays.
        let right_waits = feet[1].memory.locked * (1.0 - holds[0].strain.less(holds[1].strain));
        let (left, left_target, left_turn) =
            self.place(&feet[0], &planes[0], &holds[0], right_waits, seconds);
        let (right, right_target, right_turn) =
            self.place(&feet[1], &planes[1], &holds[1], left.locked, seconds);
        let (targets, memories) = ([left_target, right_target], [left, right]);

        let drops = [0, 1].map(|side| {
            let down = feet[side].contact.at_least(memories[side].grip);
            self.drop(&legs[side], &model, targets[side]) * down
        });
        let drop = drops[0].at_least(drops[1]).clamp(0.0, feet[0].length * MAX_DROP) * self.weight;
        pose.shift(
            pose.skeleton.role_bone("hips")?,
            self.world.model_vector(Vector::from([0.0, -1.0, 0.0]).scaled(drop)),
        );

        let lowered = Model::of(pose);
        for (side, turn) in [left_turn, right_turn].into_iter().enumerate() {
            let (bones, placed) = (&legs[side].bones, self.world.rotation);
            let end =
                EndRotation::Take(placed.inverse() * (turn * (placed * model.rotation(bones.end))));
            let target = self.world.model_point(targets[side]);
            pose.reach(
                &lowered,
                bones,
                Reach { target, pole: None, soften: 1.0, end, weight: self.weight },
            );
            for (index, quad) in memories[side].quads().into_iter().enumerate() {
                io::save(self.state + 1 + 3 * side + index, quad);
            }
        }
        // A place that is not finite must not be remembered.
        let lost = if_finite(targets[0] + targets[1], 0.0.into(), 1.0.into());
        io::save(self.state, Value::join([0.0.into(), lost, 0.0.into(), 0.0.into()]));
        Ok(())
    }

    fn leg(&self, side: usize) -> Result<Leg> {
        let skeleton = self.body.skeleton();
        let (bones, standing) = (Bones::of_humanoid(skeleton, 2 + side)?, skeleton.standing()?);
        let toe = skeleton
            .humanoid()
            .bone(["leftToes", "rightToes"][side])
            .filter(|_| standing.toes.is_some());
        let ankle = standing.ankles[side];
        let mut heights =
            [ankle, standing.toes.filter(|_| toe.is_some()).map_or(ankle, |toes| toes[side])];
        // A body's own ankles and toes stand as much higher as they rest.
        let [own, shared] =
            [self.body.rest(), &skeleton.rest()].map(|rest| Affine::of_pose(skeleton.tree(), rest));
        for (height, bone) in heights.iter_mut().zip([bones.end, toe.unwrap_or(bones.end)]) {
            *height += own[bone].origin()[1] - shared[bone].origin()[1];
        }
        Ok(Leg { bones, toe, heights })
    }

    fn foot(&self, leg: &Leg, side: usize, pose: &Pose, model: &Model, fresh: Scalar) -> Foot {
        let in_model =
            [leg.bones.end, leg.toe.unwrap_or(leg.bones.end)].map(|bone| model.position(bone));
        let (ankle, sole) =
            (self.world.point(in_model[0]), self.world.vector(in_model[1] - in_model[0]));
        let [over_ankle, over_toe] =
            [0, 1].map(|point| in_model[point].slice::<1>(1) - leg.heights[point]);
        let [on_ankle, on_toe]: [Scalar; 2] = pose.stance.slice::<2>(2 * side).split();
        let contact = on_ankle.at_least(on_toe).clamp(0.0, 1.0);
        Foot {
            memory: Memory::load(
                self.state + 1 + 3 * side,
                fresh,
                [ankle, ankle + sole],
                contact.greater(LOCK_ABOVE),
                self.world.yaw(),
            ),
            ankle,
            sole,
            height: over_ankle.at_most(over_toe) * self.world.size,
            heights: leg.heights.map(|height| self.world.size * height),
            contact,
            on_toe: on_toe - on_ankle,
            length: leg.bones.measure(model).length() * self.world.size,
        }
    }

    /// Asks under the point that bears the weight, or else under the ankle.
    fn ground(&self, feet: &[Foot; 2]) -> [Plane; 2] {
        let level: Scalar = self.world.position.slice(1);
        let places = feet.each_ref().map(|Foot { memory, ankle, on_toe, .. }| {
            let stepping = memory.offset.mul_add(1.0 - smooth(memory.step), *ankle);
            let [x, _, z] = memory
                .locked
                .if_positive(on_toe.if_positive(memory.points[1], memory.points[0]), stepping)
                .split();
            [x, level, z]
        });
        let answers = io::ask(places.map(|place| Vector::join(place).extend(0.0)));
        [0, 1].map(|side| {
            let ([x, _, z], height, up) =
                (places[side], answers[side].slice::<1>(3), Vector::from([0.0, 1.0, 0.0]));
            let normal = answers[side].slice::<3>(0).unit_or(up);
            Plane {
                point: Vector::join([x, height.abs().if_less(f32::INFINITY, height, level), z]),
                normal: Scalar::from(0.1).if_less(normal.slice::<1>(1), normal, up),
            }
        })
    }

    fn hold(&self, foot: &Foot, plane: &Plane) -> Hold {
        let ([x, y, z], memory) = (plane.normal.split(), &foot.memory);
        let slope = x.mul_add(x, z * z).sqrt();
        let angle = slope.atan2(y).at_most(MAX_TILT) * foot.contact.at_least(memory.grip);
        let [sin, cos] = (angle * 0.5).sin_cos();
        let per_slope = sin / slope.at_least(1e-12);
        let tilt = Quat::join([z * per_slope, 0.0.into(), -(x * per_slope), cos]);

        let turned = memory.heading - self.world.yaw();
        let twist = if self.shuffle { super::short_way(turned) } else { 0.0.into() };
        let toe = foot.ankle + (tilt * Quat::yaw(twist)).rotate(foot.sole);
        let offset = foot.on_toe.if_positive(memory.points[1] - toe, memory.points[0] - foot.ankle)
            * [1.0, 0.0, 1.0];
        let strain = (offset.length() / (foot.length * SLACK)).at_least(twist.abs() / TWIST);
        Hold { tilt, twist, offset, strain: strain * memory.locked }
    }

    /// The foot's new memory, its ankle's target, and its turn from the animation.
    fn place(
        &self,
        foot: &Foot,
        plane: &Plane,
        hold: &Hold,
        other_down: Scalar,
        seconds: Scalar,
    ) -> (Memory, Vector, Quat) {
        let (before, zero) = (&foot.memory, Scalar::from(0.0));
        let limit = if self.shuffle {
            other_down.if_positive(EARLY.into(), LATE.into())
        } else {
            Scalar::from(1.0)
        };
        let stays =
            before.locked * (1.0 - foot.contact.less(RELEASE_BELOW)) * hold.strain.less(limit);
        let leaves = before.locked - stays;
        let (offset, twist) = (
            leaves.if_positive(hold.offset, before.offset),
            leaves.if_positive(hold.twist, before.twist),
        );
        let distance = offset.length().at_least(twist.abs() * foot.length * (SLACK / TWIST));
        let duration = if self.shuffle {
            (distance / (foot.length * SLACK)).at_most(1.0).mul_add(0.2, FADE_SECONDS)
        } else {
            FADE_SECONDS.into()
        };
        let step = (leaves.if_positive(zero, before.step) + seconds / duration).at_most(1.0);
        let lands =
            (1.0 - before.locked) * foot.contact.greater(LOCK_ABOVE) * (1.0 - step.less(1.0));
        let locked = stays + lands;
        let grip =
            locked.mul_add(2.0, -1.0).mul_add(seconds / FADE_SECONDS, before.grip).clamp(0.0, 1.0);

        let behind = 1.0 - smooth(step);
        let turn = hold.tilt * Quat::yaw(stays.if_positive(hold.twist, twist * behind));
        let (ankle, sole) = (
            foot.ankle + stays.if_positive(hold.offset, offset.scaled(behind)),
            turn.rotate(foot.sole),
        );
        let lift = (step * (1.0 - step) * 4.0) * (distance * 0.5).at_most(foot.length * MAX_LIFT);
        let floor = if self.shuffle { foot.length * CLEARANCE } else { zero };
        let height = foot.height.at_least(floor).mul_add(1.0 - grip, lift);
        // The ankle goes as high as it must for neither it nor the toe to be under that height.
        let lowest = (plane.height(ankle) + foot.heights[0])
            .at_least(plane.height(ankle + sole) + foot.heights[1] - sole.slice::<1>(1));
        let target = Vector::join([ankle.slice(0), lowest + height, ankle.slice(2)]);

        // The bearing point is kept as stored, so that rounding cannot walk it away.
        let keeps = [stays * (1.0 - foot.on_toe.greater(0.0)), stays * foot.on_toe.greater(0.0)];
        let points = [
            keeps[0].if_positive(before.points[0], ankle),
            keeps[1].if_positive(before.points[1], ankle + sole),
        ];
        let heading = stays.if_positive(before.heading, self.world.yaw());
        (Memory { points, offset, step, grip, locked, heading, twist }, target, turn)
    }

    /// How far the pelvis must sink for the leg to reach its target.
    fn drop(&self, leg: &Leg, model: &Model, target: Vector) -> Scalar {
        let shape = leg.bones.measure(model);
        let reach =
            (shape.length() * 0.99).at_least((shape.end - shape.top).length()) * self.world.size;
        let [x, y, z] = (self.world.point(shape.top) - target).split();
        y - (reach * reach - x.mul_add(x, z * z)).at_least(0.0).sqrt()
    }
}

impl Plane {
    fn height(&self, at: Vector) -> Scalar {
        let rise =
            ((at - self.point) * [1.0, 0.0, 1.0]).dot(self.normal) / self.normal.slice::<1>(1);
        self.point.slice::<1>(1) - rise
    }
}

/// `3u² − 2u³`.
pub(crate) fn smooth(share: Scalar) -> Scalar {
    share * share * share.mul_add(-2.0, 3.0)
}
