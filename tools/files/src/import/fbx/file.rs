//! An FBX file as ufbx has loaded it, with its nodes in the order of a scene.

use super::inherit::Inheritance;
use throng_asset::math::{Quat, Transform, Vec3};
use throng_asset::{Error, Result};

/// What the takes of one file share. Nodes are in the scene's order.
pub(crate) struct FbxFile {
    pub scene: ufbx::SceneRoot,
    /// For each node, its index in ufbx's list.
    pub ids: Vec<usize>,
    /// The rest locals, before inheritance is accounted for.
    pub rest: Vec<Transform>,
    /// Absent where every node inherits plainly.
    pub(super) inheritance: Option<Vec<Inheritance>>,
}

impl FbxFile {
    /// Orders the nodes depth first, and also gives where each of ufbx's went.
    pub fn new(scene: ufbx::SceneRoot) -> Result<(Self, Vec<usize>)> {
        let mut ids = Vec::new();
        let mut places = vec![usize::MAX; scene.nodes.len()];
        let mut rest = Vec::new();
        let mut inheritance = Vec::new();
        let mut waiting: Vec<(&ufbx::Node, Option<usize>)> = vec![(&scene.root_node, None)];
        while let Some((node, parent)) = waiting.pop() {
            let id = node.element.typed_id as usize;
            let place = ids.len();
            if places[id] != usize::MAX {
                continue;
            }
            let scaled_by = node.inherit_scale_node.as_ref();
            let scaled_by = scaled_by.map(|other| places[other.element.typed_id as usize]);
            let scaled_by = scaled_by.filter(|&other| other < place);
            // The root's scale is a change of handedness, which applies to everything alike.
            let plain =
                node.inherit_mode == ufbx::InheritMode::Normal || parent.is_none_or(|p| p == 0);
            inheritance.push(Inheritance { parent, plain, scaled_by });
            rest.push(to_transform(node.local_transform));
            ids.push(id);
            places[id] = place;
            waiting.extend(node.children.iter().rev().map(|child| (&**child, Some(place))));
        }
        if ids.len() != places.len() {
            return Err(Error::new("some nodes are outside its scene", "export the file again"));
        }
        let inheritance = inheritance.iter().any(|node| !node.plain).then_some(inheritance);
        Ok((Self { scene, ids, rest, inheritance }, places))
    }
}

pub(super) fn to_transform(
    ufbx::Transform { translation, rotation, scale }: ufbx::Transform,
) -> Transform {
    let vector = |ufbx::Vec3 { x, y, z }| Vec3::new(x, y, z);
    let rotation = Quat::from_array([rotation.x, rotation.y, rotation.z, rotation.w]);
    Transform { translation: vector(translation), rotation, scale: vector(scale) }
}
