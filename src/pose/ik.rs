//! Two-bone and aim IK, in model space.

use super::{Model, Pose};
use crate::library::Bones;
use throng_kernels::{Quat, Scalar, Value, Vector};

/// Lengths under this, in metres, count as none.
const TINY: f32 = 1e-6;

impl Bones {
    /// Where the limb is in a pose.
    pub fn measure(&self, model: &Model) -> LimbShape {
        let [top, middle, end] =
            [self.upper, self.middle, self.end].map(|bone| model.position(bone));
        let lengths = [(middle - top).length(), (end - middle).length()];
        let unit = |bone: Vector, length: Scalar| bone.scaled(1.0 / length.at_least(TINY));
        let directions = [unit(middle - top, lengths[0]), unit(end - middle, lengths[1])];
        let (stored, bend) =
            (model.rotation(self.middle).rotate(self.hinge), directions[0].cross(directions[1]));
        let bend = bend.dot(stored).if_less(0.0, -bend, bend);
        // A limb that is nearly straight shows no hinge of its own, so the stored one takes over.
        let hinge = stored.mul_add((0.1 - bend.length()).at_least(0.0), bend).unit_or(stored);
        LimbShape { top, end, lengths, directions, hinge }
    }
}

/// A limb in model space.
pub(crate) struct LimbShape {
    pub top: Vector,
    pub end: Vector,
    pub lengths: [Scalar; 2],
    directions: [Vector; 2],
    hinge: Vector,
}

impl LimbShape {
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

fn perpendicular(unit: Vector) -> Vector {
    let other =
        unit.slice::<1>(0).abs().if_less(0.5, [1.0, 0.0, 0.0].into(), [0.0, 1.0, 0.0].into());
    unit.cross(other).unit_or([0.0, 0.0, 1.0])
}

/// The shortest turn from one unit vector to another.
pub(crate) fn arc(from: Vector, to: Vector) -> Quat {
    let cos = from.dot(to);
    let half_turn = perpendicular(from).extend(0.0);
    cos.if_less(-0.999_999, half_turn, from.cross(to).extend(cos + 1.0).unit_or(half_turn))
}

/// `yes` where every component of `value` is finite, else `no`.
pub(crate) fn if_finite<const N: usize>(value: Vector, yes: Value<N>, no: Value<N>) -> Value<N> {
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
        let shape = bones.measure(model);
        let ([upper, lower], length) = (shape.lengths, shape.length());
        let wanted = (reach.target - shape.top).length();
        let line = (reach.target - shape.top).unit_or(shape.directions[0]);
        let distance = soften(wanted, length, reach.soften)
            .clamp((upper - lower).abs().at_least(TINY), length);

        let natural = shape.pole(reach.target);
        let side = reach.pole.map_or(natural, |pole| {
            let pole = pole.unit_or([0.0; 3]);
            let across = line.mul_add(-pole.dot(line), pole);
            // Projecting twice keeps a pole that is nearly in line square to it.
            let across_unit = across.unit_or(natural);
            let square = line.mul_add(-across_unit.dot(line), across_unit).unit_or(natural);
            Scalar::from(1e-9).if_less(across.dot(across), square, natural)
        });
        let [along, out] = distance.apex([upper, lower]);
        let to_middle = line.mul_add(along, side.scaled(out));
        let directions =
            [to_middle, line.scaled(distance) - to_middle].map(|bone| bone.unit_or(line));
        let turns = [0, 1].map(|bone| {
            Quat::align([shape.directions[bone], shape.hinge], [directions[bone], side.cross(line)])
        });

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

fn soften(distance: Scalar, length: Scalar, share: f32) -> Scalar {
    if share >= 1.0 {
        return distance;
    }
    let (start, room) = (length * share, length * (1.0 - share));
    let beyond = (distance - start) / room + 3.0;
    let square = beyond * beyond;
    start.if_less(distance, length - room * 81.0 / (square * square), distance)
}
