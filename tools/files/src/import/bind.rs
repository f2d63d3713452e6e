//! Plays a scene's nodes on a skeleton, so that each bone is where its node is in model space,
//! whatever units and top nodes the two have.

use super::names::match_bones;
use super::proportions::Proportions;
use super::scene::{Keyed, Scene, Take};
use std::ops::RangeInclusive;
use throng_asset::math::{Mat4, Placed, Quat, Transform, Vec3, model_pose, rest_pose, within};
use throng_formats::{Local, Skeleton};

/// The ratios of a bone's scale to its node's that come from the pose that a file was saved in. Two
/// units differ by more, since even inches and centimetres are 2.54 apart.
const POSED_SCALES: RangeInclusive<f64> = 0.5..=2.0;
/// The degrees between a bone's offsets in two files beyond which their axes may differ.
const TURNED_AXES: f64 = 10.0;
/// The degrees beyond which they surely do: the offset is then nearer to another axis than its own.
const OTHER_AXES: f64 = 45.0;
/// An offset shorter than this, in the skeleton's units, has no direction to compare.
const LEAST_OFFSET: f64 = 1e-6;
/// How many float tracks count as one transform against the limits. A transform has ten numbers.
const FLOATS_PER_TRANSFORM: usize = 8;
/// The transforms that a frame costs however few bones it has, in lists and in measuring it.
const FRAME_OVERHEAD: usize = 4;
/// How many nodes that drive nothing count as one transform. They are only copied.
const IDLE_NODES_PER_TRANSFORM: usize = 16;

/// Which node drives which bone, and how.
pub(crate) struct Links<'a> {
    pub scene: &'a Scene,
    pub skeleton: &'a Skeleton,
    /// Metres for each of the scene's units, which a caller may correct.
    pub unit: f64,
    /// The degrees about +Y by which the scene is turned to face as the skeleton does.
    pub yaw: f64,
    bones: Vec<Option<BoneLink>>,
    /// For each node, the bone that it drives.
    driven: Vec<Option<usize>>,
    /// The nodes that drive bones and those above them, parents first.
    needed: Vec<usize>,
    /// For each bone, its authored rest and the signs that fold it.
    rest: Vec<(Transform, Local)>,
}

#[derive(Clone, Copy)]
struct BoneLink {
    node: usize,
    /// Whether the nearest driving node above is the one that drives the bone's parent.
    direct: bool,
    /// The bone's model scale divided by the node's. One file may have its unit in a scale at the
    /// top, where the other has it in its lengths.
    size: f64,
    /// Signs for the scale, where the files spell one reflection on different axes.
    respelling: Option<Vec3>,
    /// The steps from the parent, in the node's file and in the skeleton. They point the same way
    /// if both give that parent the same axes.
    offsets: [Vec3; 2],
    /// Takes the bone's frame to the node's.
    frame: Mat4,
}

impl<'a> Links<'a> {
    pub fn new(scene: &'a Scene, bone_nodes: &[usize], skeleton: &'a Skeleton) -> Self {
        let matches = match scene.has_only_floats() {
            // A mesh that is called after a bone must not move it.
            true => vec![None; skeleton.bones.len()],
            false => match_bones(skeleton, scene, bone_nodes),
        };
        let mut driven = vec![None; scene.nodes.len()];
        for (bone, node) in matches.iter().enumerate() {
            node.iter().for_each(|&node| driven[node] = Some(bone));
        }
        let marked: Vec<bool> = driven.iter().map(Option::is_some).collect();
        let under = scene.rest_under(&marked);
        let node_sizes = node_sizes(scene);
        let placed = model_pose(skeleton, &rest_pose(skeleton));
        let unfold = |(bone, signs): (&throng_formats::Bone, _)| {
            let folding = bone.folding(signs);
            (Transform::from(bone.rest).flipped(&folding), folding)
        };
        let rest: Vec<_> = skeleton.bones.iter().zip(skeleton.parent_signs()).map(unfold).collect();
        let link = |(bone, node): (usize, &Option<usize>)| {
            let node = (*node)?;
            let (anchor, own) = under[node];
            let wanted = rest[bone].0;
            let ratio = placed[bone].matrix.determinant().abs().cbrt() / node_sizes[node];
            let signs = (own.scale * wanted.scale).map(f64::signum);
            let size =
                if ratio.is_normal() && !POSED_SCALES.contains(&ratio) { ratio } else { 1.0 };
            Some(BoneLink {
                node,
                direct: anchor.and_then(|anchor| driven[anchor]) == skeleton.parent(bone),
                size,
                // The signs sum to −1 when exactly two of them are negative.
                respelling: (signs.dot(Vec3::one()) == -1.0).then_some(signs),
                offsets: [own.translation, wanted.translation],
                frame: Mat4::from_scale(size),
            })
        };
        let bones = matches.iter().enumerate().map(link).collect();
        let needed = scene.with_ancestors(marked);
        let needed = (0..needed.len()).filter(|&node| needed[node]).collect();
        let mut links =
            Self { scene, skeleton, unit: scene.unit, yaw: 0.0, bones, driven, needed, rest };
        links.yaw = links.proportions().yaw_to_one_pose().unwrap_or(0.0);
        if !links.offsets_apart(TURNED_AXES).is_empty() && links.proportions().have_one_pose() {
            links.turn_axes(&placed);
        }
        links
    }

    /// The bones whose offset from their parent is over `degrees` from their node's.
    fn offsets_apart(&self, degrees: f64) -> Vec<usize> {
        let is_apart = |bone: &usize| {
            let link = self.bones[*bone]
                .filter(|link| link.direct && self.skeleton.parent(*bone).is_some());
            link.is_some_and(|BoneLink { offsets: [from, to], .. }| {
                to.mag() > LEAST_OFFSET && !within(from, to, degrees)
            })
        };
        (0..self.bones.len()).filter(is_apart).collect()
    }

    /// Where two files rest in one pose with different bone axes, as a BVH export of a rig does,
    /// that pose tells how each bone's axes differ.
    fn turn_axes(&mut self, placed: &[Placed]) {
        let models = self.node_models(&self.scene.rest());
        for (link, placed) in self.bones.iter_mut().zip(placed) {
            let Some(link) = link else { continue };
            let frame = models[link.node].truncate().inversed() * placed.matrix.truncate();
            if frame.determinant().is_normal() {
                link.frame = frame.into_homogeneous();
            }
            link.direct = false;
        }
    }

    /// The bones that have other axes than their nodes, and could not be turned.
    pub fn with_other_axes(&self) -> Vec<usize> {
        self.offsets_apart(OTHER_AXES)
    }

    /// Whether over a third of the bones are such.
    pub fn twists_skins(&self) -> bool {
        3 * self.with_other_axes().len() > self.bones.iter().flatten().count()
    }

    /// The scene's rest pose against the skeleton's.
    pub fn proportions(&self) -> Proportions {
        let nodes = self.node_models(&self.scene.rest());
        let bones = model_pose(self.skeleton, &rest_pose(self.skeleton));
        let steps = |bone: usize| {
            let parent = self.skeleton.parent(bone)?;
            let step = nodes[self.node(bone)?].cols[3] - nodes[self.node(parent)?].cols[3];
            Some([step.xyz(), bones[bone].position() - bones[parent].position()])
        };
        Proportions((0..bones.len()).filter_map(steps).collect())
    }

    /// The node that drives a bone.
    pub fn node(&self, bone: usize) -> Option<usize> {
        Some(self.bones[bone]?.node)
    }

    /// Whether a node drives a bone, or is above one that does.
    pub fn needs(&self, node: usize) -> bool {
        self.needed.binary_search(&node).is_ok()
    }

    fn turn(&self) -> Transform {
        Transform { rotation: Quat::yaw(self.yaw.to_radians()), ..Transform::IDENTITY }
    }

    /// A node's local in metres. The turn goes on the top nodes.
    fn local(&self, node: usize, locals: &[Transform]) -> Transform {
        let local = Transform { translation: locals[node].translation * self.unit, ..locals[node] };
        let turns = self.yaw != 0.0 && self.scene.nodes[node].parent.is_none();
        if turns { self.turn().then(local) } else { local }
    }

    /// The scene's own model matrices, in metres and turned.
    pub fn in_skeletons_space(&self, mut models: Vec<Mat4>) -> Vec<Mat4> {
        let turn = self.turn().to_matrix();
        for model in &mut models {
            model.cols[3] = (model.cols[3].xyz() * self.unit).into_homogeneous_point();
            *model = turn * *model;
        }
        models
    }

    /// The folded pose of the skeleton in which the scene rests.
    pub fn rest_pose(&self) -> Vec<Transform> {
        self.pose(&self.scene.rest(), &mut self.scene.rest())
    }

    /// A node's bone, and the matrix that takes the bone's frame to the node's.
    pub fn place(&self, node: usize) -> Option<(usize, Mat4)> {
        let bone = self.driven[node]?;
        Some((bone, self.bones[bone]?.frame))
    }

    /// How many transforms one frame of `take` costs.
    pub fn width(&self, take: &Take) -> usize {
        self.bones.len().max(self.needed.len()).max(take.keyed.len())
            + take.floats.len() / FLOATS_PER_TRANSFORM
    }

    /// As [`Self::width`], with the work that leaves nothing in the clip.
    pub fn frame_work(&self, take: &Take) -> usize {
        let idle = (self.scene.nodes.len() - self.needed.len()) / IDLE_NODES_PER_TRANSFORM;
        self.width(take) + FRAME_OVERHEAD + idle + take.motion.extra_work()
    }

    /// For each bone, how `take` moves its translation, rotation and scale.
    pub fn keyed(&self, take: &Take) -> Vec<[Keyed; 3]> {
        let mut nodes = vec![[Keyed::No; 3]; self.scene.nodes.len()];
        for &node in &self.needed {
            let own = take.keyed.get(&node).copied().unwrap_or_default();
            let above = self.folded_parent(node).and_then(|parent| nodes[parent].into_iter().max());
            nodes[node] = own.map(|part| part.max(above.unwrap_or_default()));
        }
        let all = nodes.iter().flatten().copied().max().unwrap_or_default();
        let of_link = |link: BoneLink| if link.direct { nodes[link.node] } else { [all; 3] };
        self.bones.iter().map(|link| link.map(of_link).unwrap_or_default()).collect()
    }

    fn folded_parent(&self, node: usize) -> Option<usize> {
        self.scene.nodes[node].parent.filter(|&parent| self.driven[parent].is_none())
    }

    /// The folded pose of the skeleton for the scene's `locals`.
    pub fn pose(&self, locals: &[Transform], under: &mut [Transform]) -> Vec<Transform> {
        for &node in &self.needed {
            let local = self.local(node, locals);
            under[node] = self.folded_parent(node).map_or(local, |above| under[above].then(local));
        }
        let regrafted = self.bones.iter().flatten().any(|link| !link.direct);
        let node_models = if regrafted { self.node_models(locals) } else { Vec::new() };
        let mut models: Vec<Mat4> = Vec::new();
        let mut pose = Vec::with_capacity(self.bones.len());
        for (bone, (link, (rest, folding))) in self.bones.iter().zip(&self.rest).enumerate() {
            let parent = self.skeleton.parent(bone);
            let above = || parent.map_or(Mat4::identity(), |parent| models[parent]);
            let local = match link {
                None => *rest,
                Some(link) if link.direct => {
                    let parent = parent.and_then(|parent| self.bones[parent]);
                    link.fit(under[link.node], parent.map_or(1.0, |parent| parent.size))
                }
                Some(link) => {
                    let model = node_models[link.node] * link.frame;
                    let local = above().inversed() * model;
                    let solved = local.determinant().is_finite();
                    if solved { Transform::decompose(local, rest.scale) } else { *rest }
                }
            };
            if regrafted {
                models.push(above() * local.to_matrix());
            }
            pose.push(local.flipped(folding));
        }
        pose
    }

    /// The model matrix in metres of each node that is needed.
    pub fn node_models(&self, locals: &[Transform]) -> Vec<Mat4> {
        let mut models = vec![Mat4::identity(); locals.len()];
        for &node in &self.needed {
            let local = self.local(node, locals).to_matrix();
            models[node] =
                self.scene.nodes[node].parent.map_or(local, |above| models[above] * local);
        }
        models
    }

    /// The bones that keep the skeleton's length, since the take has no track for it.
    pub fn own_lengths(&self, keyed: &[[Keyed; 3]]) -> Vec<usize> {
        let keeps = |bone: usize, link: BoneLink| {
            let inner = self.skeleton.parent(bone).is_some();
            inner
                && link.direct
                && within(link.offsets[0], link.offsets[1], OTHER_AXES)
                && keyed[bone][0] == Keyed::No
        };
        (0..keyed.len()).filter(|&bone| self.bones[bone].is_some_and(|l| keeps(bone, l))).collect()
    }
}

impl BoneLink {
    fn fit(&self, local: Transform, parent_size: f64) -> Transform {
        let mut local = Transform {
            translation: local.translation / parent_size,
            rotation: local.rotation,
            scale: local.scale * (self.size / parent_size),
        };
        if let Some(signs) = self.respelling {
            // Two negative signs are a half turn about the third axis.
            local.rotation = local.rotation * Quat { xyz: signs.map(|sign| sign.max(0.0)), w: 0.0 };
            local.scale *= signs;
        }
        local
    }
}

/// The mean model scale of every node at rest.
fn node_sizes(scene: &Scene) -> Vec<f64> {
    let mut sizes: Vec<f64> = Vec::with_capacity(scene.nodes.len());
    for node in &scene.nodes {
        let Vec3 { x, y, z } = node.rest.scale;
        sizes.push((x * y * z).abs().cbrt() * node.parent.map_or(1.0, |parent| sizes[parent]));
    }
    sizes
}
