//! Bodies that share tapes. What differs between them is a constant with a value for each.

use super::{Joint, Pose};
use crate::affine::{Affine, distance};
use crate::{Body, Skeleton};
use throng_formats::Local;
use throng_kernels::{Scalar, Varied, Vector};

/// How many times a bone's animated translation may grow. A bone of next to no length in the
/// shared skeleton would otherwise magnify its motion without bound.
const MOST_GROWTH: f32 = 10.0;

/// Some bodies of one skeleton, each of which is a variant of the tapes that are recorded for them.
pub(crate) struct Family {
    skeleton: Skeleton,
    bones: Vec<BoneSizes>,
    stride: Varied<1>,
}

/// One bone, in each body.
struct BoneSizes {
    translation: Varied<3>,
    rotation: Varied<4>,
    scale: Varied<3>,
    /// How much its animated translation grows.
    growth: Varied<1>,
    /// How much higher it rests than in the skeleton's own body.
    rise: Varied<1>,
}

impl Family {
    /// The skeleton's own body alone.
    pub fn own(skeleton: &Skeleton) -> Self {
        Self::new(&[Body::own(skeleton)])
    }

    /// There must be at least one body.
    pub fn new(bodies: &[Body]) -> Self {
        let skeleton = bodies[0].skeleton().clone();
        let heights = |rest: &[Local]| {
            Vec::from_iter(Affine::of_pose(skeleton.tree(), rest).iter().map(|own| own.origin()[1]))
        };
        let shared = heights(&skeleton.rest());
        let heights = Vec::from_iter(bodies.iter().map(|body| heights(body.rest())));
        let growths = Vec::from_iter(bodies.iter().map(growths));
        let sizes = |bone: usize| {
            let rests = || bodies.iter().map(|body| body.rest()[bone]);
            BoneSizes {
                translation: Varied::new(rests().map(|rest| rest.translation)),
                rotation: Varied::new(rests().map(|rest| rest.rotation)),
                scale: Varied::new(rests().map(|rest| rest.scale)),
                growth: Varied::new(growths.iter().map(|own| [own[bone]])),
                rise: Varied::new(heights.iter().map(|own| [own[bone] - shared[bone]])),
            }
        };
        let bones = (0..skeleton.bone_count()).map(sizes).collect();
        Self { bones, stride: Varied::new(bodies.iter().map(|body| [body.stride()])), skeleton }
    }

    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// A bone's folded rest transform.
    pub fn rest(&self, bone: usize) -> Joint {
        let BoneSizes { translation, rotation, scale, .. } = &self.bones[bone];
        Joint { translation: translation.into(), rotation: rotation.into(), scale: scale.into() }
    }

    pub fn rest_pose(&self) -> Pose {
        let joints = (0..self.bones.len()).map(|bone| self.rest(bone)).collect();
        Pose { fitted: true, ..Pose::new(&self.skeleton, joints) }
    }

    /// How much higher a bone rests than in the skeleton's own body.
    pub fn rise(&self, bone: usize) -> Scalar {
        (&self.bones[bone].rise).into()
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

impl Joint {
    /// Moves the joint from one rest local onto another, with its animated translation grown.
    fn rebuild(&mut self, from: &Self, onto: &Self, growth: Scalar) {
        if self.translation == from.translation {
            self.translation = onto.translation;
        } else {
            // onto + (now − from)·growth, arranged so that all but one multiply-add is constant.
            let offset = from.translation.mul_add(-growth, onto.translation);
            self.translation = self.translation.mul_add(growth, offset);
        }
        if from.scale != onto.scale {
            let [from, onto] = [from, onto].map(|joint| joint.scale.split());
            let ratio =
                |axis: usize| from[axis].abs().if_positive(onto[axis] / from[axis], 1.0.into());
            self.scale = self.scale * Vector::join(std::array::from_fn(ratio));
        }
    }
}

impl Pose {
    /// Gives the bones the lengths of each character's body.
    pub fn fit(mut self, bodies: &Family) -> Self {
        if self.fitted || self.additive.is_some() || bodies.skeleton != self.skeleton {
            return self;
        }
        for (bone, shared) in self.skeleton.rest().into_iter().enumerate() {
            let growth = Scalar::from(&bodies.bones[bone].growth);
            self.joints[bone].rebuild(&shared.into(), &bodies.rest(bone), growth);
        }
        // Longer legs cover more ground, but turn no further.
        let stride = Scalar::from(&bodies.stride);
        Self {
            motion: self.motion * Vector::join([stride, stride, 1.0.into()]),
            fitted: true,
            ..self
        }
    }

    /// Takes the bones of a pose that has a body's lengths back to the skeleton's own.
    pub fn unfit(mut self, bodies: &Family) -> Self {
        for (bone, shared) in self.skeleton.rest().into_iter().enumerate().filter(|_| self.fitted) {
            let growth = Scalar::from(&bodies.bones[bone].growth);
            let shrinking = growth.if_positive(1.0 / growth, 0.0.into());
            self.joints[bone].rebuild(&bodies.rest(bone), &shared.into(), shrinking);
        }
        Self { fitted: false, ..self }
    }
}
