//! Two-bone and aim IK, in model space.

use super::{Model, Pose};
use crate::library::Bones;
use throng_kernels::{Quat, Scalar, Value, Vector};

/// Lengths under this, in metres, count as none.
const TINY: f32 = 1e-6;

/// The sine of the bend, about 6°, under which a limb is too straight to show its own hinge.
const STRAIGHT_SINE: f32 = 0.1;

/// The sine of the bend, about 15°, from which a planted knee shows its own hinge. Captured knees lean
/// sideways by up to about half of that.
const BENT_KNEE_SINE: f32 = 0.25;

/// The cosine of a turn within 0.1° of a half turn, where a cross product is mostly rounding.
const OPPOSITE_COSINE: f32 = -0.999_999;

/// The squared sine of an angle of 0.002°. A pole that near to the limb's line names no side.
const IN_LINE_SQUARED_SINE: f32 = 1e-9;

impl Bones {
    /// Where the limb is in a pose.
    pub fn measure(&self, model: &Model) -> LimbShape {
        let [top, middle, end] =
            [self.upper, self.middle, self.end].map(|bone| model.position(bone));
        let lengths = [(middle - top).length(), (end - middle).length()];
        let unit = |bone: Vector, length: Scalar| bone.scaled(1.0 / length.at_least(TINY));
        let directions = [unit(middle - top, lengths[0]), unit(end - middle, lengths[1])];
        let stored = model.rotation(self.middle).rotate(self.hinge);
        let bend = directions[0].cross(directions[1]);
        let own_share = bend.dot(stored).ramp(0.0, BENT_KNEE_SINE);
        let knee_hinge = stored.scaled(BENT_KNEE_SINE).lerp(bend, own_share).unit_or(stored);
        // A joint that is bent a little backwards still has its hinge the usual way round.
        let bend = bend.dot(stored).if_less(0.0, -bend, bend);
        // A limb that is nearly straight shows no hinge of its own, so the stored one takes over.
        let stored_share = (STRAIGHT_SINE - bend.length()).at_least(0.0);
        let hinge = stored.mul_add(stored_share, bend).unit_or(stored);
        LimbShape { top, end, lengths, directions, hinge, knee_hinge }
    }
}

/// A limb in model space.
pub(crate) struct LimbShape {
    pub top: Vector,
    pub end: Vector,
    pub lengths: [Scalar; 2],
    directions: [Vector; 2],
    hinge: Vector,
    /// A leg that is nearly straight is bent more to the side than forwards, so `hinge` swings right
    /// round as the knee passes straight. This one goes over to the stored hinge smoothly instead.
    knee_hinge: Vector,
}

impl LimbShape {
    /// For a leg that may be bent far more than it is animated, as on a planted foot.
    pub fn with_steady_knee(self) -> Self {
        Self { hinge: self.knee_hinge, ..self }
    }

    pub fn length(&self) -> Scalar {
        self.lengths[0] + self.lengths[1]
    }

    /// The side to which the middle joint bends when the limb points at `target`.
    pub fn pole(&self, target: Vector) -> Vector {
        let line = (target - self.top).unit_or(self.directions[0]);
        line.cross(self.hinge).unit_or(perpendicular(line))
    }

    /// The limb's own pole, swung along with the limb onto another line. A pole that stayed as it
    /// was would flip the joint whenever that line passed it.
    pub fn pole_carried_to(&self, line: Vector) -> Vector {
        let own = (self.end - self.top).unit_or(self.directions[0]);
        arc(own, line.unit_or(own)).rotate(self.pole(self.end))
    }
}

/// Some unit vector that is square to another.
fn perpendicular(unit: Vector) -> Vector {
    // The axis that it is crossed with is at least 30° from it, so the product is never short.
    let other =
        unit.slice::<1>(0).abs().if_less(0.5, [1.0, 0.0, 0.0].into(), [0.0, 1.0, 0.0].into());
    unit.cross(other).unit_or([0.0, 0.0, 1.0])
}

/// The shortest turn from one unit vector to another.
pub(crate) fn arc(from: Vector, to: Vector) -> Quat {
    let cos = from.dot(to);
    let half_turn = perpendicular(from).extend(0.0);
    // (from × to, 1 + cos) is the quaternion times 2·cos(angle / 2), so no sine is needed.
    cos.if_less(OPPOSITE_COSINE, half_turn, from.cross(to).extend(cos + 1.0).unit_or(half_turn))
}

/// `yes` where every component of `value` is finite, else `no`.
pub(crate) fn if_finite<const N: usize>(value: Vector, yes: Value<N>, no: Value<N>) -> Value<N> {
    // A NaN is less than nothing, so one comparison finds it and an infinity alike.
    value.dot(value).if_less(f32::INFINITY, yes, no)
}

/// What the end of a limb does.
#[derive(Clone, Copy)]
pub(crate) enum EndRotation {
    KeepModel,
    KeepLocal,
    Take(Quat),
}

/// What a limb reaches for.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    pub target: Vector,
    /// A direction; ignored where it is zero or in line with the target.
    pub pole: Option<Vector>,
    /// The share of the limb's length beyond which it straightens ever more slowly.
    pub soften: f32,
    pub end: EndRotation,
    /// From 0 to 1.
    pub weight: Scalar,
}

impl Pose {
    /// Solves a limb of this pose, whose model space is `model`.
    pub fn reach(&mut self, model: &Model, bones: &Bones, reach: Reach) {
        self.reach_from(model, bones, bones.measure(model), reach);
    }

    /// As [`Self::reach`], for a limb that has been measured.
    pub fn reach_from(&mut self, model: &Model, bones: &Bones, shape: LimbShape, reach: Reach) {
        let ([upper, lower], length) = (shape.lengths, shape.length());
        let wanted = (reach.target - shape.top).length();
        let line = (reach.target - shape.top).unit_or(shape.directions[0]);
        // The limb can fold no shorter than the difference of its bones.
        let distance = soften(wanted, length, reach.soften)
            .clamp((upper - lower).abs().at_least(TINY), length);

        let natural = shape.pole(reach.target);
        let side = reach.pole.map_or(natural, |pole| {
            let pole = pole.unit_or([0.0; 3]);
            let across = line.mul_add(-pole.dot(line), pole);
            // Projecting twice keeps a pole that is nearly in line square to it.
            let across_unit = across.unit_or(natural);
            let square = line.mul_add(-across_unit.dot(line), across_unit).unit_or(natural);
            Scalar::from(IN_LINE_SQUARED_SINE).if_less(across.dot(across), square, natural)
        });
        // The middle joint is the apex of a triangle whose base runs along the line.
        let [along, out] = distance.apex([upper, lower]);
        let to_middle = line.mul_add(along, side.scaled(out));
        let directions =
            [to_middle, line.scaled(distance) - to_middle].map(|bone| bone.unit_or(line));
        // Each bone turns so that its hinge is square to the limb's new plane, and so never twists.
        let turns = [0, 1].map(|bone| {
            Quat::align([shape.directions[bone], shape.hinge], [directions[bone], side.cross(line)])
        });

        // A bone of no length, or a target at the top or not finite, leaves the limb as it was.
        let usable =
            upper.at_most(lower).at_most(wanted).greater(TINY) * wanted.less(f32::INFINITY);

        let end = match reach.end {
            EndRotation::KeepModel => Some(model.rotation(bones.end)),
            EndRotation::KeepLocal => None,
            EndRotation::Take(rotation) => Some(rotation),
        };
        let solved = [
            (bones.upper, Quat::identity(), Some(turns[0] * model.rotation(bones.upper))),
            (bones.middle, turns[0], Some(turns[1] * model.rotation(bones.middle))),
            (bones.end, turns[1], end),
        ];
        for (bone, parent_turn, rotation) in solved {
            if let Some(rotation) = rotation {
                self.turn_local(
                    bone,
                    (parent_turn * model.above(bone).rotation).inverse() * rotation,
                    reach.weight,
                    usable,
                );
            }
        }
    }

    /// Turns a chain, parents first and each bone by its share of what is left, until `forward`
    /// in the last bone's frame points from that bone at the target.
    pub fn aim(&mut self, chain: &[(usize, f32)], forward: Vector, target: Vector, weight: Scalar) {
        let (mut solved, Some(&(last, _))) = (self.clone(), chain.last()) else { return };
        for &(bone, share) in chain {
            let model = Model::of(&solved);
            let facing = model.rotation(last).rotate(forward);
            let turn =
                arc(facing, (target - model.position(last)).unit_or(facing)).part(share.into());
            solved.joints[bone].rotation =
                model.above(bone).rotation.inverse() * (turn * model.rotation(bone));
        }
        let usable = if_finite(target, 1.0.into(), 0.0.into());
        chain.iter().for_each(|&(bone, _)| {
            self.turn_local(bone, solved.joints[bone].rotation, weight, usable)
        });
    }

    fn turn_local(&mut self, bone: usize, solved: Quat, weight: Scalar, usable: Scalar) {
        let rotation = &mut self.joints[bone].rotation;
        *rotation = (weight * usable).if_positive(rotation.nlerp(solved, weight), *rotation);
    }
}

/// Shortens a distance that is beyond a share of the limb's length, so that the joint does not
/// snap straight.
fn soften(distance: Scalar, length: Scalar, share: f32) -> Scalar {
    if share >= 1.0 {
        return distance;
    }
    let (start, room) = (length * share, length * (1.0 - share));
    let beyond = (distance - start) / room + 3.0;
    let square = beyond * beyond;
    // With x for the excess in units of the room, 1 − (3 / (3 + x))⁴ eases from 0 to 1 much as
    // 1 − e^−x does, but needs no exponential. It is modelled on ozz-animation's.
    start.if_less(distance, length - room * 3_f32.powi(4) / (square * square), distance)
}
