//! A skeleton, skins and clips that a host has loaded by itself.

mod clips;
mod track;

pub use track::Track;

use super::limits::{MAX_BONES, MAX_TAKES, at_most};
use super::scene::{Scene, SceneNode, SceneSkin};
use clips::GivenClip;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use throng::Transform;
use throng_asset::math::{self, Quat, Up, widen};
use throng_asset::{Error, Result};

/// A node above all bones that turns them to Y up. As it is no joint, the import folds it into them.
const TOP_NODE: usize = 0;

/// A skeleton with its skins and clips as plain arrays, for engines with loaders of their own.
///
/// It is imported as a glTF file of the same contents would be. Space is right-handed. Y is up and
/// lengths are metres, unless the import is given another axis or unit. Everything is checked by
/// the import, so nothing here fails.
#[derive(Clone, Debug)]
pub struct Arrays {
    name: PathBuf,
    bones: Vec<GivenBone>,
    skins: Vec<GivenSkin>,
    clips: Vec<GivenClip>,
}

#[derive(Clone, Debug)]
struct GivenBone {
    name: String,
    parent: Option<usize>,
    rest: Transform,
}

#[derive(Clone, Debug)]
struct GivenSkin {
    name: String,
    joints: Vec<usize>,
    inverse_binds: Vec<[f32; 16]>,
}

impl Arrays {
    /// Starts with no bones. Messages use the name as they would a file's.
    pub fn new(name: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), bones: Vec::new(), skins: Vec::new(), clips: Vec::new() }
    }

    /// Adds a bone with its rest pose in local space, and gives its index, which counts from 0.
    ///
    /// The archive keeps the order of the bones if every parent comes before its children.
    /// Otherwise it moves parents forwards. A skin's palette keeps its own order either way.
    pub fn add_bone(&mut self, name: &str, parent: Option<usize>, rest: Transform) -> usize {
        self.bones.push(GivenBone { name: name.to_owned(), parent, rest });
        self.bones.len() - 1
    }

    /// Adds a skin. `joints` has the bone of each entry of its palette, and `inverse_binds` that
    /// entry's matrix from the mesh's space to the bone's, column by column as in glTF.
    pub fn add_skin(&mut self, name: &str, joints: &[usize], inverse_binds: &[[f32; 16]]) {
        let (joints, inverse_binds) = (joints.to_vec(), inverse_binds.to_vec());
        self.skins.push(GivenSkin { name: name.to_owned(), joints, inverse_binds });
    }

    /// Adds a clip of keyed tracks. It runs from time 0 to its last key, and what has no track
    /// stays at rest.
    ///
    /// Clips need different names. One that an exporter made up, such as `Take 001`, is treated as
    /// in a file: the clip is called after the arrays, or dropped if nothing moves in it.
    pub fn add_clip(&mut self, name: &str, tracks: impl IntoIterator<Item = Track>) {
        self.clips.push(GivenClip::keyed(name, tracks.into_iter().collect()));
    }

    /// Adds a clip of whole frames at a rate in frames a second. `poses` has every bone's local
    /// transform in the first frame, then every bone's in the second, and so on. All bones must
    /// have been added first.
    pub fn add_frames(&mut self, name: &str, rate: f32, poses: &[Transform]) {
        self.clips.push(GivenClip::framed(name, rate, self.bones.len(), poses.to_vec()));
    }

    /// The name that it was given.
    pub fn name(&self) -> &Path {
        &self.name
    }

    pub(super) fn scene(&self, up: Up) -> Result<Scene> {
        if self.bones.is_empty() {
            return Err(Error::new("it has no bones", "add those that its clips animate"));
        }
        at_most(self.bones.len(), MAX_BONES, "bones")?;
        at_most(self.clips.len(), MAX_TAKES, "clips")?;
        let order = self.parents_first()?;
        let mut nodes_of_bones = vec![TOP_NODE; order.len()];
        order.iter().zip(TOP_NODE + 1..).for_each(|(&bone, node)| nodes_of_bones[bone] = node);
        let rest = math::Transform { rotation: math::turn_to_y(up), ..math::Transform::IDENTITY };
        let top = SceneNode { name: String::new(), parent: None, rest, is_joint: false };
        let nodes = order.iter().map(|&bone| self.bones[bone].node(bone, &nodes_of_bones));
        let mut scene = Scene::new([Ok(top)].into_iter().chain(nodes).collect::<Result<_>>()?);
        for skin in &self.skins {
            let within = |error: Error| error.within(format!("skin {:?}", skin.name));
            scene.skins.push(skin.scene_skin(&nodes_of_bones).map_err(within)?);
        }
        let mut names = HashSet::new();
        for clip in &self.clips {
            if !names.insert(&clip.name) {
                let problem = format!("two clips are called {:?}", clip.name);
                return Err(Error::new(problem, "rename one"));
            }
            scene.takes.push(clip.take(&nodes_of_bones)?);
        }
        Ok(scene)
    }

    /// The bones in their own order, but with each parent moved ahead of its first child.
    fn parents_first(&self) -> Result<Vec<usize>> {
        let count = self.bones.len();
        let mut order = Vec::with_capacity(count);
        let mut is_placed = vec![false; count];
        for first in 0..count {
            let start = order.len();
            let mut next = Some(first);
            while let Some(bone) = next.filter(|&bone| !is_placed[bone]) {
                order.push(bone);
                let GivenBone { name, parent, .. } = &self.bones[bone];
                let refuse = |problem: String| {
                    Err(Error::new(problem, "correct its parent").within(format!("bone {name:?}")))
                };
                if let Some(parent) = parent.filter(|&parent| parent >= count) {
                    return refuse(format!("its parent is {parent}, but there are {count} bones"));
                }
                // A chain of more bones than there are has come round again.
                if order.len() > count {
                    return refuse("its parents form a loop".to_owned());
                }
                next = *parent;
            }
            order[start..].reverse();
            order[start..].iter().for_each(|&bone| is_placed[bone] = true);
        }
        Ok(order)
    }
}

impl GivenBone {
    fn node(&self, index: usize, nodes_of_bones: &[usize]) -> Result<SceneNode> {
        if self.name.is_empty() {
            let remedy = "name it, since clips and roles find bones by name";
            return Err(Error::new(format!("bone {index} has no name"), remedy));
        }
        let Transform { translation, rotation, scale } = self.rest;
        if !track::is_rotation(&rotation) {
            let problem = format!("the rest rotation of bone {:?} is {rotation:?}", self.name);
            return Err(Error::new(problem, "give a unit quaternion, as x, y, z, w"));
        }
        let rest = math::Transform {
            translation: widen(translation),
            rotation: Quat::from_array(rotation.map(f64::from)).normalized(),
            scale: widen(scale),
        };
        let parent = Some(self.parent.map_or(TOP_NODE, |parent| nodes_of_bones[parent]));
        Ok(SceneNode { name: self.name.clone(), parent, rest, is_joint: true })
    }
}

impl GivenSkin {
    fn scene_skin(&self, nodes_of_bones: &[usize]) -> Result<SceneSkin> {
        /// How far a matrix's last row may be from 0, 0, 0, 1. Inverting in `f32` leaves less.
        const AFFINE_SLACK: f32 = 1e-3;
        if self.joints.len() != self.inverse_binds.len() {
            let (joints, matrices) = (self.joints.len(), self.inverse_binds.len());
            let problem = format!("it has {joints} joints but {matrices} inverse bind matrices");
            return Err(Error::new(problem, "give one for each"));
        }
        let joint = |(index, (&bone, matrix)): (usize, (&usize, &[f32; 16]))| {
            let last_row = [matrix[3], matrix[7], matrix[11], matrix[15] - 1.0];
            if last_row.iter().any(|number| number.abs() > AFFINE_SLACK) {
                let problem = format!("the last row of matrix {index} is not 0, 0, 0, 1");
                return Err(Error::new(problem, "give its numbers column by column"));
            }
            Ok((track::node_of(bone, nodes_of_bones)?, matrix.map(f64::from).into()))
        };
        let joints = self.joints.iter().zip(&self.inverse_binds).enumerate().map(joint);
        Ok(SceneSkin { name: self.name.clone(), joints: joints.collect::<Result<_>>()? })
    }
}
