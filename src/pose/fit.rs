//! Gives a pose the bone lengths of a body.

use super::{Joint, Pose};
use crate::Body;
use crate::affine::distance;
use throng_formats::Local;
use throng_kernels::Vector;

/// How many times a bone's animated translation may grow. A bone of next to no length in the
/// shared skeleton would otherwise magnify its motion without bound.
const MOST_GROWTH: f32 = 10.0;

impl Joint {
    /// Moves the joint from one rest local onto another, with its animated translation grown.
    fn rebuild(&mut self, from: &Local, onto: &Local, growth: f32) {
        // onto + (now − from)·growth, arranged so that all but one multiply-add is constant.
        let offset = Vector::from(from.translation).mul_add(-growth, onto.translation);
        self.translation = self.translation.mul_add(growth, offset);
        let ratio = |axis: usize| {
            if from.scale[axis] == 0.0 { 1.0 } else { onto.scale[axis] / from.scale[axis] }
        };
        self.scale = self.scale * std::array::from_fn(ratio);
    }
}

impl Pose {
    /// Gives the bones a body's lengths.
    pub fn fit(mut self, body: &Body) -> Self {
        if self.fitted || self.additive.is_some() || *body.skeleton() != self.skeleton {
            return self;
        }
        let bones = self.skeleton.rest().into_iter().zip(body.rest()).zip(growths(body));
        for (joint, ((shared, own), growth)) in self.joints.iter_mut().zip(bones) {
            joint.rebuild(&shared, own, growth);
        }
        // Longer legs cover more ground, but turn no further.
        Self { motion: self.motion * [body.stride(), body.stride(), 1.0], fitted: true, ..self }
    }

    /// Takes the bones of a pose that has a body's lengths back to the skeleton's own.
    pub fn unfit(mut self, body: &Body) -> Self {
        if self.fitted {
            let bones = self.skeleton.rest().into_iter().zip(body.rest()).zip(growths(body));
            for (joint, ((shared, own), growth)) in self.joints.iter_mut().zip(bones) {
                joint.rebuild(own, &shared, if growth > 0.0 { growth.recip() } else { 0.0 });
            }
        }
        Self { fitted: false, ..self }
    }
}

/// How much each bone's animated translation grows on a body: with the bone, and for the hips and
/// above with the legs.
fn growths(body: &Body) -> Vec<f32> {
    let (tree, hips) = (body.skeleton().tree(), body.skeleton().humanoid().bone("hips"));
    let trunk = Vec::from_iter(hips.into_iter().flat_map(|hips| tree.lineage(hips)));
    let growth = |(bone, own): (usize, &Local)| {
        let shared = tree.bones[bone].rest.translation;
        let lengths = distance(own.translation, [0.0; 3]) / distance(shared, [0.0; 3]);
        match trunk.contains(&bone) {
            true => body.stride(),
            false if lengths.is_finite() => lengths.min(MOST_GROWTH),
            false => 1.0,
        }
    };
    body.rest().iter().enumerate().map(growth).collect()
}
