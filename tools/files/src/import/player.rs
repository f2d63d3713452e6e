//! Plays one take on a skeleton, and holds the poses against the source's own nodes.

use super::bind::Links;
use super::scene::{Keyed, Take};
use throng_asset::encode::{Deviation, deviation};
use throng_asset::math::{Mat4, Transform, Vec3, model_pose, widen};

/// Two offsets that differ by less than this share of their length are one, rounded to `f32`.
const SAME_OFFSET: f64 = 1e-6;

/// How far poses are from their source, before any resampling or encoding.
#[derive(Clone, Copy, Default)]
pub(super) struct SourceMiss {
    /// At the joints.
    pub joints: Deviation,
    /// At points 3 cm from them, which also shows a shear that a bone could not hold.
    pub points: Deviation,
}

/// One take, evaluated on the skeleton.
pub(crate) struct Player<'a> {
    links: &'a Links<'a>,
    take: &'a Take,
    locals: Vec<Transform>,
    scratch: Vec<Transform>,
    /// The bones that keep the skeleton's length, each with the offset at which the source rests.
    own_lengths: Vec<(usize, Vec3)>,
    /// The bones that should be where their nodes are, since no length above them is replaced. Each
    /// comes with its node, and the matrix that takes its folded frame to the node's.
    compared: Vec<(usize, usize, Mat4)>,
    /// For each bone, whether its translation, rotation and scale are stepped.
    pub stepped: Vec<[bool; 3]>,
}

impl<'a> Player<'a> {
    pub fn new(links: &'a Links<'a>, take: &'a Take) -> Self {
        let locals = links.scene.rest();
        let keyed = links.keyed(take);
        let stepped = keyed.iter().map(|parts| parts.map(|part| part == Keyed::Stepped)).collect();
        let rest = links.rest_pose();
        let own_lengths = links.own_lengths(&keyed).into_iter();
        let own_lengths: Vec<_> = own_lengths.map(|bone| (bone, rest[bone].translation)).collect();
        let compared = bones_to_compare(links, &own_lengths);
        Self { links, take, scratch: locals.clone(), locals, own_lengths, compared, stepped }
    }

    /// The folded pose at a time in the take.
    pub fn pose(&mut self, time: f64) -> Vec<Transform> {
        self.take.motion.pose(time, &mut self.locals);
        let mut pose = self.links.pose(&self.locals, &mut self.scratch);
        for &(bone, resting) in &self.own_lengths {
            // A node with no track may still be moved, by a scale above it that FBX hands down.
            let moved = pose[bone].translation - resting;
            pose[bone].translation =
                widen(self.links.skeleton.bones[bone].rest.translation) + moved;
        }
        pose
    }

    /// As [`Self::pose`], and raises `worst` to what that pose misses the source by.
    pub(super) fn measured_pose(&mut self, time: f64, worst: &mut SourceMiss) -> Vec<Transform> {
        let pose = self.pose(time);
        let nodes = match self.take.motion.exact_models(time) {
            Some(models) => self.links.in_skeletons_space(models),
            None => self.links.node_models(&self.locals),
        };
        let placed = model_pose(self.links.skeleton, &pose);
        let mut source = placed.clone();
        for &(bone, node, frame) in &self.compared {
            source[bone].matrix = nodes[node] * frame;
            let metres = (source[bone].position() - placed[bone].position()).mag();
            worst.joints = worst.joints.max(Deviation { metres, bone });
        }
        worst.points = worst.points.max(deviation(&source, &placed));
        pose
    }
}

fn bones_to_compare(links: &Links, own_lengths: &[(usize, Vec3)]) -> Vec<(usize, usize, Mat4)> {
    let skeleton = links.skeleton;
    let mut is_shifted = vec![false; skeleton.bones.len()];
    for &(bone, resting) in own_lengths {
        let own = widen(skeleton.bones[bone].rest.translation);
        is_shifted[bone] = (own - resting).mag() > SAME_OFFSET * own.mag();
    }
    let mut compared = Vec::new();
    for (bone, above) in skeleton.parent_signs().into_iter().enumerate() {
        is_shifted[bone] |= skeleton.parent(bone).is_some_and(|parent| is_shifted[parent]);
        let Some(node) = links.node(bone).filter(|_| !is_shifted[bone]) else { continue };
        let signs = Mat4::from_nonuniform_scale(widen(above) * widen(skeleton.bones[bone].signs()));
        compared.extend(links.place(node).map(|(_, frame)| (bone, node, frame * signs)));
    }
    compared
}
