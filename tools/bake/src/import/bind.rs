//! Plays a scene's nodes on a skeleton, so that each bone is where its node is in model space,
//! whatever units and top nodes the two have.

use super::names::{listed, match_bones};
use super::scene::{Keyed, Scene, Take};
use crate::math::{Mat4, Quat, Transform, Vec3, model_pose, rest_pose, widen};
use crate::{Error, Report, Result};
use throng_formats::{Local, Skeleton};

/// Which node drives which bone, and how.
pub(crate) struct Links<'a> {
    pub scene: &'a Scene,
    pub skeleton: &'a Skeleton,
    bones: Vec<Option<Link>>,
    /// For each node, the bone that it drives.
    driven: Vec<Option<usize>>,
    /// The nodes that drive bones and those above them, parents first.
    needed: Vec<usize>,
    /// For each bone, its authored rest and the signs that fold it.
    rest: Vec<(Transform, Local)>,
}

#[derive(Clone, Copy)]
struct Link {
    node: usize,
    /// Whether the nearest driving node above is the one that drives the bone's parent.
    direct: bool,
    /// How many times the node's model scale the bone's is: one file may have its unit in a scale
    /// at the top, where the other has it in its lengths.
    size: f64,
    /// Signs for the scale, where the files spell one reflection on different axes.
    respelling: Option<Vec3>,
    /// Whether the node lies in the bone's direction from its parent, so that both files give
    /// that parent the same axes.
    aligned: bool,
}

impl<'a> Links<'a> {
    pub fn new(scene: &'a Scene, bone_nodes: &[usize], skeleton: &'a Skeleton) -> Self {
        let matches = match_bones(skeleton, scene, bone_nodes);
        let mut driven = vec![None; scene.nodes.len()];
        for (bone, node) in matches.iter().enumerate() {
            node.iter().for_each(|&node| driven[node] = Some(bone));
        }
        let marked: Vec<bool> = driven.iter().map(Option::is_some).collect();
        let (under, node_sizes) = (scene.rest_under(&marked), node_sizes(scene));
        let placed = model_pose(skeleton, &rest_pose(skeleton));
        let unfold = |(bone, signs): (&throng_formats::Bone, _)| {
            let folding = bone.folding(signs);
            (Transform::from(bone.rest).flipped(&folding), folding)
        };
        let rest: Vec<_> = skeleton.bones.iter().zip(skeleton.parent_signs()).map(unfold).collect();
        let link = |(bone, node): (usize, &Option<usize>)| {
            let node = (*node)?;
            let ((anchor, own), wanted) = (under[node], rest[bone].0);
            let ratio = placed[bone].matrix.determinant().abs().cbrt() / node_sizes[node];
            let signs = (own.scale * wanted.scale).map(f64::signum);
            let (offset, wanted_offset) = (own.translation, wanted.translation);
            Some(Link {
                node,
                direct: anchor.and_then(|anchor| driven[anchor]) == skeleton.parent(bone),
                // A smaller difference is the pose that the file was saved in.
                size: if ratio.is_normal() && !(0.5..=2.0).contains(&ratio) { ratio } else { 1.0 },
                respelling: (signs.dot(Vec3::one()) == -1.0).then_some(signs),
                aligned: offset.dot(wanted_offset) >= 0.7 * offset.mag() * wanted_offset.mag(),
            })
        };
        let bones = matches.iter().enumerate().map(link).collect();
        let needed = scene.with_ancestors(marked);
        let needed = (0..needed.len()).filter(|&node| needed[node]).collect();
        Self { scene, skeleton, bones, driven, needed, rest }
    }

    /// A node's bone, and how many times the node's size that bone is.
    pub fn place(&self, node: usize) -> Option<(usize, f64)> {
        let bone = self.driven[node]?;
        Some((bone, self.bones[bone]?.size))
    }

    /// How many transforms one frame of `take` costs.
    pub fn width(&self, take: &Take) -> usize {
        self.bones.len().max(self.needed.len()).max(take.keyed.len()) + take.floats.len() / 8
    }

    /// The bones that no node drives.
    pub fn undriven(&self) -> Vec<&'a str> {
        let bones = self.skeleton.bones.iter().zip(&self.bones);
        bones.filter(|(_, link)| link.is_none()).map(|(bone, _)| bone.name.as_str()).collect()
    }

    /// Refuses a file of another rig, and reports every name that was not an exact match.
    pub fn review(&self, bone_nodes: &[usize], report: &dyn Report) -> Result<()> {
        let name = |node: usize| self.scene.nodes[node].name.as_str();
        let spare = bone_nodes.iter().filter(|&&node| self.driven[node].is_none());
        let (spare, undriven): (Vec<_>, _) = (spare.map(|&n| name(n)).collect(), self.undriven());
        let matched = self.bones.len() - undriven.len();
        if matched == 0 || matched < spare.len().min(undriven.len()) {
            return Err(Error::new(
                format!(
                    "only {matched} of its bones are in the skeleton, which lacks {}",
                    listed(&spare)
                ),
                "import it by itself, and move its clips over with `throng retarget`",
            ));
        }
        let links =
            || self.skeleton.bones.iter().zip(&self.bones).filter_map(|(b, l)| Some((b, (*l)?)));
        let loose = links().filter(|(bone, link)| bone.name != name(link.node));
        let loose =
            listed(loose.map(|(bone, link)| format!("{} as {}", name(link.node), bone.name)));
        if !loose.is_empty() {
            report.note(&format!("bound by a looser spelling: {loose}"));
        }
        if !spare.is_empty() {
            report.warn(&format!("the skeleton lacks these bones: {}", listed(spare)));
        }
        if !undriven.is_empty() {
            report.warn(&format!("it lacks these bones, which stay at rest: {}", listed(undriven)));
        }
        if 3 * links().filter(|(_, link)| link.direct && !link.aligned).count() > matched {
            report.warn(
                "its bones have other axes than the skeleton's, which twists a skin; \
                 import it by itself and use `throng retarget`",
            );
        }
        Ok(())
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
        let of_link = |link: Link| if link.direct { nodes[link.node] } else { [all; 3] };
        self.bones.iter().map(|link| link.map(of_link).unwrap_or_default()).collect()
    }

    fn folded_parent(&self, node: usize) -> Option<usize> {
        self.scene.nodes[node].parent.filter(|&parent| self.driven[parent].is_none())
    }

    /// The folded pose of the skeleton for the scene's `locals`.
    pub fn pose(&self, locals: &[Transform], under: &mut [Transform]) -> Vec<Transform> {
        for &node in &self.needed {
            let local = self.scene.in_metres(locals[node]);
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
                    let model = node_models[link.node] * Mat4::from_scale(link.size);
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

    fn node_models(&self, locals: &[Transform]) -> Vec<Mat4> {
        let mut models = vec![Mat4::identity(); locals.len()];
        for &node in &self.needed {
            let local = self.scene.in_metres(locals[node]).to_matrix();
            models[node] =
                self.scene.nodes[node].parent.map_or(local, |above| models[above] * local);
        }
        models
    }

    /// The bones that keep the skeleton's length, since the take has no track for it.
    fn own_lengths(&self, keyed: &[[Keyed; 3]]) -> Vec<usize> {
        let keeps = |bone: usize, link: Link| {
            let inner = self.skeleton.parent(bone).is_some();
            inner && link.direct && link.aligned && keyed[bone][0] == Keyed::No
        };
        (0..keyed.len()).filter(|&bone| self.bones[bone].is_some_and(|l| keeps(bone, l))).collect()
    }
}

impl Link {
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

/// One take, evaluated on the skeleton.
pub(crate) struct Player<'a> {
    links: &'a Links<'a>,
    take: &'a Take,
    locals: Vec<Transform>,
    scratch: Vec<Transform>,
    own_lengths: Vec<usize>,
    /// For each bone, whether its translation, rotation and scale are stepped.
    pub stepped: Vec<[bool; 3]>,
}

impl<'a> Player<'a> {
    pub fn new(links: &'a Links<'a>, take: &'a Take) -> Self {
        let (locals, keyed) = (links.scene.rest(), links.keyed(take));
        let stepped = keyed.iter().map(|parts| parts.map(|part| part == Keyed::Stepped)).collect();
        let own_lengths = links.own_lengths(&keyed);
        Self { links, take, scratch: locals.clone(), locals, own_lengths, stepped }
    }

    /// The folded pose at a time in the take.
    pub fn pose(&mut self, time: f64) -> Vec<Transform> {
        self.take.motion.pose(time, &mut self.locals);
        let mut pose = self.links.pose(&self.locals, &mut self.scratch);
        for &bone in &self.own_lengths {
            pose[bone].translation = widen(self.links.skeleton.bones[bone].rest.translation);
        }
        pose
    }
}
