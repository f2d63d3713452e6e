//! Swaps the sides of a pose.

use super::{Joint, Model, Pose};
use crate::{Error, MirrorMap, Result};
use std::array::from_fn;
use throng_kernels::{Quat, Scalar, Value, Vector};

/// Constants that mirroring moves by less than this share stay, so that they remain constants.
const SYMMETRIC: f32 = 2e-6;

impl Pose {
    /// The mirrored pose where `switch` is positive, else this one.
    pub fn mirror(&self, map: &MirrorMap, switch: Scalar) -> Result<Self> {
        let record = map.record();
        if record.skeleton != self.skeleton.fingerprint()
            || record.partners.len() != self.joints.len()
        {
            return Err(Error::WrongSkeleton { item: format!("mirror map {:?}", record.name) });
        }
        if self.additive.is_some() {
            return Err(Error::invalid("an additive pose cannot be mirrored; apply it first"));
        }
        let axis = usize::from(record.axis);
        let reflect: [f32; 3] = from_fn(|index| if index == axis { -1.0 } else { 1.0 });
        // In a mirror a rotation's axis is reflected and its sense is reversed.
        let flip = |rotation: Quat| rotation.signed([-reflect[0], -reflect[1], -reflect[2], 1.0]);
        let reference = Model::of(&Self::constant(&self.skeleton, &record.reference));

        let mut mirrored = self.clone();
        for (bone, joint) in mirrored.joints.iter_mut().enumerate() {
            let partner = record.partners[bone] as usize;
            // Partners may have any axes. These two constants change from the partner's flipped
            // axes to this bone's, above it and below it, so that the reference mirrors to itself.
            let before =
                reference.above(bone).rotation.inverse() * flip(reference.above(partner).rotation);
            let after = flip(reference.rotation(partner)).inverse() * reference.rotation(bone);
            let other = self.joints[partner];
            let rotation = before * flip(other.rotation) * after;
            let swapped = Joint {
                translation: unless_near(
                    before.rotate(other.translation * reflect),
                    joint.translation,
                ),
                // q and −q are one rotation, so a constant stays if it is near either.
                rotation: if rotation.known().is_some()
                    && unless_near(-rotation, joint.rotation) == joint.rotation
                {
                    joint.rotation
                } else {
                    unless_near(rotation, joint.rotation)
                },
                scale: unless_near(swap_scale(other.scale, after), joint.scale),
            };
            *joint = joint.switched(switch, swapped);
        }

        let renamed =
            Vec::from_iter(self.floats.iter().map(|(name, &float)| (record.rename(name), float)));
        for name in
            self.floats.keys().map(String::as_str).chain(renamed.iter().map(|(name, _)| *name))
        {
            let swapped = renamed
                .iter()
                .find(|(other, _)| *other == name)
                .map_or(0.0.into(), |&(_, float)| float);
            mirrored.floats.insert(name.to_owned(), switch.if_positive(swapped, self.float(name)));
        }
        let [left_ankle, left_toe, right_ankle, right_toe] = self.stance.split();
        mirrored.walking = switch.if_positive(-self.walking, self.walking);
        mirrored.stance = switch
            .if_positive(Value::join([right_ankle, right_toe, left_ankle, left_toe]), self.stance);
        // Motion is x, z and yaw. An upright mirror reverses the yaw, and a level one does not.
        mirrored.motion =
            switch.if_positive(self.motion * [reflect[0], reflect[2], -reflect[1]], self.motion);
        Ok(mirrored)
    }
}

/// `value`, or `original` if both are constants that differ only by rounding.
fn unless_near<const N: usize>(value: Value<N>, original: Value<N>) -> Value<N> {
    let near = |(a, b): ([f32; N], [f32; N])| {
        let size = b.iter().fold(0.0, |size: f32, part| size.max(part.abs()));
        (0..N).all(|index| (a[index] - b[index]).abs() <= SYMMETRIC * size)
    };
    if value.known().zip(original.known()).is_some_and(near) { original } else { value }
}

/// The partner's scale on this bone's axes, which `after` takes to the partner's.
fn swap_scale(scale: Vector, after: Quat) -> Vector {
    if scale.known().is_some_and(|[x, y, z]| x == y && y == z) {
        return scale;
    }
    // The diagonal of Rᵀ·S·R. It is exact where `after` only permutes the axes.
    Vector::join(from_fn(|axis| {
        let column = after.rotate(from_fn::<f32, 3, _>(|index| f32::from(index == axis)));
        (column * column).dot(scale)
    }))
}
