//! Where two limbs that reach for each other can meet.

use crate::library::Bones;
use crate::pose::{Model, World};
use crate::state::fields;
use throng_kernels::Vector;

/// The share of its length to which a limb stretches to meet another, so that it stays a little bent.
const EASY_REACH: f32 = 0.95;

fields! {
    /// The sphere in world space within which a limb can put a point of its end.
    pub(crate) struct LimbRange / LimbRangeInLanes {
        centre: [f32; 3],
        radius: f32,
    }
}

impl LimbRangeInLanes {
    /// That of a point in model space. The end keeps its rotation, and so the point its offset.
    pub(super) fn of(bones: &Bones, model: &Model, world: &World, point: Vector) -> Self {
        let shape = bones.measure(model);
        Self {
            centre: world.point(shape.top + (point - shape.end)),
            radius: shape.length() * EASY_REACH * world.size,
        }
    }

    fn nearest(&self, point: Vector) -> Vector {
        let offset = point - self.centre;
        offset.mul_add((self.radius / offset.length()).at_most(1.0), self.centre)
    }

    /// The nearest point that is in both ranges, or one between them if there is none.
    pub(super) fn nearest_in_both(&self, other: &Self, point: Vector) -> Vector {
        // Unless the nearest point of one lies in the other, it is on the circle where they cut.
        let between = other.centre - self.centre;
        let (axis, offset) = (between.unit_or([0.0; 3]), point - self.centre);
        let [along, out] = between.length().apex([self.radius, other.radius]);
        let outwards = axis.mul_add(-offset.dot(axis), offset).unit_or([0.0; 3]);
        let on_circle = outwards.mul_add(out, axis.mul_add(along, self.centre));
        [(self, other), (other, self)].into_iter().fold(on_circle, |found, (one, second)| {
            let nearest = one.nearest(point);
            (nearest - second.centre).length().if_less(second.radius, nearest, found)
        })
    }
}
