//! Builds a binary glTF file: a JSON document and one buffer.

use crate::math::{Mat4, Transform, from_affine, widen};
use crate::output::write_atomically;
use crate::{Error, Result};
use serde_json::{Map, Value, json};
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;
use throng_formats::{Local, Skeleton, Skin};

/// A GLB file that is being made. Every `add` gives the index of what it added.
#[derive(Clone, Debug)]
pub struct Glb {
    pub(super) document: Map<String, Value>,
    /// The bytes of buffer 0.
    pub(super) binary: Vec<u8>,
}

/// A number that an accessor can hold.
pub trait Component: bytemuck::Pod {
    /// Its `componentType`.
    const CODE: u32;
}

macro_rules! components {
    ($($type:ty = $code:literal),*) => {$(
        impl Component for $type {
            const CODE: u32 = $code;
        }
    )*};
}
components!(i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126);

impl Default for Glb {
    fn default() -> Self {
        let generator = concat!("throng ", env!("CARGO_PKG_VERSION"));
        let asset = json!({"version": "2.0", "generator": generator});
        Self { document: Map::from_iter([("asset".to_owned(), asset)]), binary: Vec::new() }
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

    /// Makes these top nodes the scene that is shown.
    pub fn set_scene(&mut self, nodes: &[usize]) {
        let scene = self.add("scenes", json!({"nodes": nodes}));
        self.set("scene", scene.into());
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
        let shape = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let (view, count) = (self.add_view(bytemuck::cast_slice(numbers)), numbers.len() / width);
        let accessor =
            json!({"bufferView": view, "componentType": T::CODE, "count": count, "type": shape});
        self.add("accessors", accessor)
    }

    /// Adds an accessor with its `min` and `max`, which key times and vertex positions must have.
    pub fn add_bounded(&mut self, width: usize, numbers: &[f32]) -> usize {
        let accessor = self.add_accessor(width, numbers);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let bound = |axis| numbers.iter().copied().skip(axis).step_by(width).reduce(pick);
            self.list("accessors")[accessor][key] = (0..width).map(bound).collect();
        }
        accessor
    }

    /// Adds a node for every bone, with reflections as they were authored, and one node above them
    /// all if there are several top bones. Gives the bones' nodes, and the top node.
    pub fn add_skeleton(&mut self, skeleton: &Skeleton) -> (Vec<usize>, usize) {
        let first = self.list("nodes").len();
        let (mut children, mut tops) = (vec![Vec::new(); skeleton.bones.len()], Vec::new());
        for bone in 0..skeleton.bones.len() {
            skeleton
                .parent(bone)
                .map_or(&mut tops, |parent| &mut children[parent])
                .push(first + bone);
        }
        for ((bone, signs), children) in
            skeleton.bones.iter().zip(skeleton.parent_signs()).zip(children)
        {
            let mut node = Map::from_iter([("name".to_owned(), bone.name.as_str().into())]);
            set_local(&mut node, Transform::from(bone.rest).flipped(&bone.folding(signs)));
            if !children.is_empty() {
                node.insert("children".to_owned(), children.into());
            }
            self.add("nodes", node.into());
        }
        let top = match tops[..] {
            [top] => top,
            _ => self.add("nodes", json!({"name": "skeleton", "children": tops})),
        };
        ((first..first + skeleton.bones.len()).collect(), top)
    }

    /// Adds a skin on the `nodes` of [`Self::add_skeleton`]. glTF allows no joint twice, so a
    /// repeated one is left out.
    pub fn add_skin(&mut self, skeleton: &Skeleton, skin: &Skin, nodes: &[usize]) -> usize {
        let (parent_signs, mut seen) = (skeleton.parent_signs(), HashSet::new());
        let (mut joints, mut matrices) = (Vec::new(), Vec::new());
        for (&bone, inverse_bind) in skin.joints.iter().zip(&skin.inverse_binds) {
            let bone = bone as usize;
            if seen.insert(bone) {
                let signs = widen(parent_signs[bone]) * widen(skeleton.bones[bone].signs());
                let authored = Mat4::from_nonuniform_scale(signs) * from_affine(inverse_bind);
                matrices.extend(authored.as_slice().iter().map(|&number| number as f32));
                joints.push(nodes[bone]);
            }
        }
        let matrices = self.add_accessor(16, &matrices);
        self.add(
            "skins",
            json!({"name": skin.name, "joints": joints, "inverseBindMatrices": matrices}),
        )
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
        let chunks = [(b"JSON", text), (b"BIN\0", self.binary)];
        let chunks = || chunks.iter().filter(|(_, bytes)| !bytes.is_empty());
        let total = 12 + chunks().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
        let total = u32::try_from(total).map_err(|_| {
            io::Error::other(Error::new("a GLB file holds 4 GB at most", "export it in parts"))
        })?;
        out.write_all(&[*b"glTF", 2_u32.to_le_bytes(), total.to_le_bytes()].concat())?;
        for (kind, bytes) in chunks() {
            out.write_all(&[(bytes.len() as u32).to_le_bytes(), **kind].concat())?;
            out.write_all(bytes)?;
        }
        Ok(())
    }
}

/// Gives a node a translation, a rotation and a scale, without which it cannot be animated.
pub(super) fn set_local(node: &mut Map<String, Value>, local: Transform) {
    let Local { translation, rotation, scale } = local.into();
    node.shift_remove("matrix");
    for (key, numbers) in
        [("translation", &translation[..]), ("rotation", &rotation), ("scale", &scale)]
    {
        node.insert(key.to_owned(), numbers.into());
    }
}
