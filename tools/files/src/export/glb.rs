//! Builds a binary glTF file: a JSON document and one buffer.

use super::authored::authored_rest;
use super::format::{self, Component};
use super::surfaces::{GltfLists, add_mesh};
use serde_json::{Map, Value, json};
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;
use throng_asset::math::{Mat4, from_affine, skin_of_all_bones, widen};
use throng_asset::mesh::FittedMesh;
use throng_asset::output::write_atomically;
use throng_asset::{Error, Result};
use throng_formats::{Skeleton, Skin};

/// A GLB file that is being made. Every `add` gives the index of what it added.
#[derive(Clone, Debug)]
pub struct Glb {
    pub(super) document: Map<String, Value>,
    /// The bytes of buffer 0.
    pub(super) binary: Vec<u8>,
}

impl Default for Glb {
    fn default() -> Self {
        let document = Map::from_iter([("asset".to_owned(), format::asset())]);
        Self { document, binary: Vec::new() }
    }
}

impl Glb {
    /// One of the document's lists, such as `nodes` or `meshes`.
    pub fn list(&mut self, kind: &str) -> &mut Vec<Value> {
        let list = self.document.entry(kind).or_insert(Value::Null);
        if !list.is_array() {
            *list = json!([]);
        }
        list.as_array_mut().expect("it was just made a list")
    }

    /// Adds an item to one of the document's lists.
    pub fn add(&mut self, kind: &str, item: Value) -> usize {
        let list = self.list(kind);
        list.push(item);
        list.len() - 1
    }

    /// Sets a member of the document, such as `extensions`.
    pub fn set(&mut self, key: &str, value: Value) {
        self.document.insert(key.to_owned(), value);
    }

    /// Appends bytes to the buffer, and gives their offset.
    pub(super) fn append(&mut self, bytes: &[u8]) -> usize {
        let offset = self.binary.len().next_multiple_of(4);
        self.binary.resize(offset, 0);
        self.binary.extend_from_slice(bytes);
        offset
    }

    /// Adds a buffer view of `bytes`.
    pub fn add_view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.append(bytes);
        self.add(
            "bufferViews",
            json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}),
        )
    }

    /// Adds an accessor of elements of `width` numbers: 1 to 4, or 16 for matrices by columns.
    pub fn add_accessor<T: Component>(&mut self, width: usize, numbers: &[T]) -> usize {
        let view = self.add_view(bytemuck::cast_slice(numbers));
        self.add("accessors", format::accessor(view, width, numbers))
    }

    /// Adds an accessor with its `min` and `max`, which key times must have.
    pub fn add_bounded(&mut self, width: usize, numbers: &[f32]) -> usize {
        let view = self.add_view(bytemuck::cast_slice(numbers));
        self.add("accessors", format::bounded_accessor(view, width, numbers))
    }

    /// A file whose scene is a skeleton, with reflections as they were authored. Each bone is the
    /// node of its own index, and several top bones get one node above them.
    pub(super) fn of_skeleton(skeleton: &Skeleton) -> Self {
        let mut glb = Self::default();
        let rest = authored_rest(skeleton);
        let (nodes, tops) = format::bone_nodes(skeleton, 0, |bone| rest[bone].into());
        glb.set("nodes", nodes.into());
        let top = match tops[..] {
            [top] => top,
            _ => glb.add("nodes", json!({"name": "skeleton", "children": tops})),
        };
        glb.set("scenes", json!([{"nodes": [top]}]));
        glb.set("scene", 0.into());
        glb
    }

    /// A file whose scene is a skeleton with a mesh on it.
    pub(super) fn of_character(skeleton: &Skeleton, fitted: &FittedMesh) -> io::Result<Self> {
        let mut glb = Self::of_skeleton(skeleton);
        glb.add_skins(skeleton, &fitted.skins);
        for (skin, mesh) in add_mesh(&mut glb, &fitted.mesh)?.into_iter().enumerate() {
            let name = format!("{} mesh", fitted.skins[skin].name);
            let node = glb.add("nodes", json!({"name": name, "mesh": mesh, "skin": skin}));
            let tops = glb.document["scenes"][0]["nodes"].as_array_mut();
            tops.into_iter().for_each(|tops| tops.push(node.into()));
        }
        Ok(glb)
    }

    /// Adds skins to a file from [`Self::of_skeleton`].
    pub(super) fn add_skins(&mut self, skeleton: &Skeleton, skins: &[Skin]) {
        let mut is_joint = vec![false; skeleton.bones.len()];
        for skin in skins.iter().filter(|skin| !skin.joints.is_empty()) {
            skin.joints.iter().for_each(|&bone| is_joint[bone as usize] = true);
            self.add_skin(skeleton, skin);
        }
        // Readers tell bones from other nodes by the skins that list them.
        if is_joint.contains(&false) {
            self.add_skin(skeleton, &skin_of_all_bones(skeleton));
        }
    }

    /// glTF allows no joint twice, so a repeated one is left out.
    fn add_skin(&mut self, skeleton: &Skeleton, skin: &Skin) {
        let parent_signs = skeleton.parent_signs();
        let mut seen = HashSet::new();
        let (mut joints, mut matrices) = (Vec::new(), Vec::new());
        for (&bone, inverse_bind) in skin.joints.iter().zip(&skin.inverse_binds) {
            let bone = bone as usize;
            if seen.insert(bone) {
                let signs = widen(parent_signs[bone]) * widen(skeleton.bones[bone].signs());
                let authored = Mat4::from_nonuniform_scale(signs) * from_affine(inverse_bind);
                matrices.extend(authored.as_slice().iter().map(|&number| number as f32));
                joints.push(bone);
            }
        }
        let matrices = self.add_accessor(16, &matrices);
        self.add(
            "skins",
            json!({"name": skin.name, "joints": joints, "inverseBindMatrices": matrices}),
        );
    }

    /// Writes the file, whole or not at all.
    pub fn write(self, path: &Path) -> Result<()> {
        write_atomically(path, |out| self.write_to(out))
    }

    /// The bytes of the file.
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes).map_err(|cause| Error::new(cause, ""))?;
        Ok(bytes)
    }

    fn write_to(mut self, out: &mut impl Write) -> io::Result<()> {
        let length = self.binary.len();
        match self.list("buffers").first_mut() {
            Some(Value::Object(buffer)) => {
                drop(buffer.insert("byteLength".to_owned(), length.into()))
            }
            _ if length > 0 => self.list("buffers").insert(0, json!({"byteLength": length})),
            _ => {}
        }
        // glTF forbids empty lists.
        self.document.retain(|_, value| !value.as_array().is_some_and(Vec::is_empty));
        let mut text = serde_json::to_vec(&self.document)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        self.binary.resize(length.next_multiple_of(4), 0);
        let chunks = [text, self.binary];
        out.write_all(&format::file_header(chunks.each_ref().map(|bytes| bytes.len() as u64))?)?;
        for (kind, bytes) in format::CHUNKS.into_iter().zip(chunks) {
            if !bytes.is_empty() {
                out.write_all(&format::chunk_header(kind, bytes.len() as u64))?;
                out.write_all(&bytes)?;
            }
        }
        Ok(())
    }
}

impl GltfLists for Glb {
    fn count(&self, kind: &str) -> usize {
        self.document.get(kind).and_then(Value::as_array).map_or(0, Vec::len)
    }

    fn push(&mut self, kind: &'static str, item: Value) -> io::Result<usize> {
        Ok(self.add(kind, item))
    }

    fn push_view(&mut self, bytes: &[u8], target: Option<u32>) -> io::Result<usize> {
        let view = self.add_view(bytes);
        target
            .into_iter()
            .for_each(|target| self.list("bufferViews")[view]["target"] = target.into());
        Ok(view)
    }
}
