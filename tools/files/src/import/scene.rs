//! What every format is read into: nodes as authored, and takes that can be evaluated at any time.

use super::limits::{MAX_BONES, MAX_DEPTH, MAX_MAGNITUDE, MAX_SKIN_JOINTS, at_most};
use std::collections::{BTreeMap, BTreeSet};
use throng_asset::math::{Mat4, Transform, to_affine, widen};
use throng_asset::{Error, Result};
use throng_formats::{Bone, Skeleton, Skin};

/// One file. Lengths are in the file's unit, and up is +Y.
pub(crate) struct Scene {
    /// Parents first.
    pub nodes: Vec<SceneNode>,
    pub skins: Vec<SceneSkin>,
    pub takes: Vec<Take>,
    /// VRM roles, each with its node.
    pub roles: Vec<(String, usize)>,
    /// Metres for each unit of length.
    pub unit: f64,
    /// Whether neither the file nor the user gave the unit.
    pub unit_is_guess: bool,
    /// Whether neither the file nor the user said which way is up.
    pub up_is_guess: bool,
    /// Nodes that stand for a number or a direction, and are no part of the body: those of a VRMA's
    /// expressions and gaze.
    pub controls: BTreeSet<usize>,
    /// The frames × bones that its takes may come to, which depends on the size of the file.
    pub work_allowed: usize,
}

pub struct SceneNode {
    pub name: String,
    pub parent: Option<usize>,
    pub rest: Transform,
    /// Whether the file itself calls this a joint.
    pub is_joint: bool,
}

#[derive(Clone)]
pub(crate) struct SceneSkin {
    pub name: String,
    /// Nodes, each with its inverse bind matrix.
    pub joints: Vec<(usize, Mat4)>,
}

/// How a take treats a node's translation, rotation or scale. Later kinds outweigh earlier ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keyed {
    #[default]
    No,
    Constant,
    Stepped,
    Smooth,
}

/// When a take has keys.
pub(crate) enum KeyTiming {
    /// So many rows at equal steps, with nothing said about the times between them.
    Rows(usize),
    /// Curves, with the times of all keys that matter, and the frame rate if the file has one.
    Curves { keys: Vec<f64>, rate: Option<f64> },
}

pub(crate) struct Take {
    /// Empty if the file gives none.
    pub name: String,
    pub duration: f64,
    pub timing: KeyTiming,
    /// The nodes that have tracks.
    pub keyed: BTreeMap<usize, [Keyed; 3]>,
    /// The names of the float tracks, and whether each is stepped.
    pub floats: Vec<(String, bool)>,
    pub motion: Box<dyn TakeValues>,
}

/// A take's values, at times counted from its start.
pub(crate) trait TakeValues: Send + Sync {
    /// Overwrites what the take animates in `locals`, which hold the rest or an earlier result.
    fn pose(&self, time: f64, locals: &mut [Transform]);

    /// Appends the value of every float track.
    fn floats(&self, _time: f64, _values: &mut Vec<f32>) {}

    /// The model matrix of every node, if the locals of [`Self::pose`] may only come near to them.
    fn exact_models(&self, _time: f64) -> Option<Vec<Mat4>> {
        None
    }

    /// What one pose costs, counted in transforms, beyond one for each node that has tracks.
    fn extra_work(&self) -> usize {
        0
    }
}

impl Scene {
    /// A scene in metres with nothing but its nodes.
    pub fn new(nodes: Vec<SceneNode>) -> Self {
        Self {
            nodes,
            skins: Vec::new(),
            takes: Vec::new(),
            roles: Vec::new(),
            unit: 1.0,
            unit_is_guess: false,
            up_is_guess: false,
            controls: BTreeSet::new(),
            work_allowed: usize::MAX,
        }
    }

    pub fn rest(&self) -> Vec<Transform> {
        self.nodes.iter().map(|node| node.rest).collect()
    }

    /// Checks the limits that all formats share, so that their readers need not.
    pub fn check(&self) -> Result<()> {
        let mut depths: Vec<usize> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let depth = node.parent.map_or(1, |parent| depths[parent] + 1);
            at_most(depth, MAX_DEPTH, "levels of nested nodes")?;
            depths.push(depth);
        }
        let joints = self.skins.iter().map(|skin| skin.joints.len()).sum();
        at_most(joints, MAX_SKIN_JOINTS, "joints in its skins")
    }

    /// Marks the nodes above the marked ones too.
    pub fn with_ancestors(&self, mut marked: Vec<bool>) -> Vec<bool> {
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let (true, Some(parent)) = (marked[index], node.parent) {
                marked[parent] = true;
            }
        }
        marked
    }

    /// Whether it has float tracks, such as a face's morph weights, but no joint or animated node.
    pub fn has_only_floats(&self) -> bool {
        !self.nodes.iter().any(|node| node.is_joint)
            && self.takes.iter().all(|take| take.keyed.is_empty())
            && self.takes.iter().any(|take| !take.floats.is_empty())
    }

    /// The nodes that become bones: the joints, or else the animated nodes, and the nodes above
    /// them that cannot be folded into the bone below.
    pub fn bone_nodes(&self) -> Vec<usize> {
        if self.has_only_floats() {
            // An archive needs a bone, even if nothing moves it.
            return (0..self.nodes.len()).take(1).collect();
        }
        let mut kept: Vec<bool> = self.nodes.iter().map(|node| node.is_joint).collect();
        let keyed = || self.takes.iter().flat_map(|take| &take.keyed);
        if !kept.contains(&true) {
            keyed().for_each(|(&node, _)| kept[node] = true);
        }
        let above = self.with_ancestors(kept.clone());
        for (&node, parts) in keyed() {
            kept[node] |= above[node] && parts.iter().any(|&part| part > Keyed::Constant);
        }
        let mut locals = self.rest();
        let mut keep_shearing = |locals: &[Transform], node: usize| {
            kept[node] |= above[node] && !locals[node].scales_evenly();
        };
        (0..locals.len()).for_each(|node| keep_shearing(&locals, node));
        for take in &self.takes {
            // A take may hold a node at another scale than its rest.
            let scaled = take.keyed.iter().filter(|(_, parts)| parts[2] == Keyed::Constant);
            let scaled: Vec<usize> = scaled.map(|(&node, _)| node).collect();
            if scaled.iter().any(|&node| above[node] && !self.nodes[node].is_joint) {
                take.motion.pose(0.0, &mut locals);
                scaled.into_iter().for_each(|node| keep_shearing(&locals, node));
            }
        }
        (0..kept.len()).filter(|&node| kept[node]).collect()
    }

    /// For every node, the nearest `marked` node above it, and its rest relative to that one.
    pub fn rest_under(&self, marked: &[bool]) -> Vec<(Option<usize>, Transform)> {
        let mut placed: Vec<(Option<usize>, Transform)> = Vec::with_capacity(marked.len());
        for node in &self.nodes {
            let rest = Transform { translation: node.rest.translation * self.unit, ..node.rest };
            placed.push(match node.parent {
                Some(parent) if !marked[parent] => (placed[parent].0, placed[parent].1.then(rest)),
                parent => (parent, rest),
            });
        }
        placed
    }

    /// The folded skeleton of the nodes that [`Self::bone_nodes`] gave.
    pub fn skeleton(&self, bone_nodes: &[usize]) -> Result<Skeleton> {
        if bone_nodes.is_empty() {
            let remedy =
                "export it with its armature, or with an animation of nodes or morph targets";
            return Err(Error::new("it has no joints and no animated nodes", remedy));
        }
        at_most(bone_nodes.len(), MAX_BONES, "bones")?;
        let bones = self.bones_of_nodes(bone_nodes);
        let placed = self.rest_under(&bones.iter().map(Option::is_some).collect::<Vec<_>>());
        let bone = |&node: &usize| {
            let name = self.nodes[node].name.clone();
            let (parent, rest) = placed[node];
            check_local(rest, || format!("the rest pose of bone {name:?}"))?;
            let flips = <[f64; 3]>::from(rest.scale).map(|scale| scale < 0.0);
            let parent = parent.and_then(|parent| bones[parent]).map(|bone| bone as u32);
            Ok(Bone { name, parent, rest: rest.into(), flips })
        };
        let mut skeleton = Skeleton { bones: bone_nodes.iter().map(bone).collect::<Result<_>>()? };
        let signs = skeleton.parent_signs();
        for (bone, signs) in skeleton.bones.iter_mut().zip(signs) {
            bone.rest = Transform::from(bone.rest).flipped(&bone.folding(signs)).into();
        }
        Ok(skeleton)
    }

    /// The inverse of a list that gives each bone's node.
    pub fn bones_of_nodes(&self, bone_nodes: &[usize]) -> Vec<Option<usize>> {
        let mut bones = vec![None; self.nodes.len()];
        bone_nodes.iter().enumerate().for_each(|(bone, &node)| bones[node] = Some(bone));
        bones
    }

    /// Some skins of its nodes, on `skeleton`. `place` gives a node's bone, and the matrix that
    /// takes that bone's frame to the node's.
    pub fn skins_on(
        &self,
        skins: &[SceneSkin],
        skeleton: &Skeleton,
        unit: f64,
        place: impl Fn(usize) -> Option<(usize, Mat4)>,
    ) -> Result<Vec<Skin>> {
        let parent_signs = skeleton.parent_signs();
        let joint = |skin: &str, &(node, mut inverse_bind): &(usize, Mat4)| {
            let fault = |problem: &str, remedy: &str| {
                let joint = &self.nodes[node].name;
                Error::new(format!("joint {joint:?} of skin {skin:?} {problem}"), remedy)
            };
            let (bone, frame) = place(node).ok_or_else(|| {
                fault("is not in the skeleton", "rename it, or import this file by itself")
            })?;
            let signs = widen(parent_signs[bone]) * widen(skeleton.bones[bone].signs());
            inverse_bind.cols[3] = (inverse_bind.cols[3].xyz() * unit).into_homogeneous_point();
            let rows =
                to_affine(Mat4::from_nonuniform_scale(signs) * frame.inversed() * inverse_bind);
            if !rows.as_flattened().iter().all(|number| number.is_finite()) {
                return Err(fault("has a bind matrix that is not finite", "bind the mesh again"));
            }
            Ok((bone as u32, rows))
        };
        let skin = |SceneSkin { name, joints }: &SceneSkin| {
            let (joints, inverse_binds) =
                joints.iter().map(|entry| joint(name, entry)).collect::<Result<_>>()?;
            Ok(Skin { name: name.clone(), joints, inverse_binds })
        };
        skins.iter().map(skin).collect()
    }
}

/// Refuses a local that `f32` arithmetic could not play.
pub(super) fn check_local(local: Transform, place: impl FnOnce() -> String) -> Result<()> {
    let sizes = [local.translation.mag(), local.scale.mag(), local.rotation.dot(local.rotation)];
    if sizes.iter().all(|&size| size <= MAX_MAGNITUDE) {
        return Ok(());
    }
    Err(Error::new(
        format!("{} has a value that is not a number or is over {MAX_MAGNITUDE:e}", place()),
        "correct it in the source, or check --unit",
    ))
}
