//! The rules of binary glTF, for the writer that holds a file in memory and the one that streams it.

use serde_json::{Map, Value, json};
use std::io;
use throng_asset::Error;
use throng_formats::{Local, Skeleton};

/// The kinds of a file's two chunks, in order.
pub const CHUNKS: [[u8; 4]; 2] = [*b"JSON", *b"BIN\0"];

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

/// The start of a file whose chunks have these padded lengths. An empty chunk is left out.
pub fn file_header(lengths: [u64; 2]) -> io::Result<Vec<u8>> {
    // The file's header has 12 bytes, and each chunk's has 8.
    let chunks: u64 = lengths.iter().filter(|&&length| length > 0).map(|length| 8 + length).sum();
    let total = u32::try_from(12 + chunks).map_err(|_| {
        io::Error::other(Error::new("a GLB file holds 4 GB at most", "write it in parts"))
    })?;
    Ok([*b"glTF", 2_u32.to_le_bytes(), total.to_le_bytes()].concat())
}

/// The start of a chunk whose length [`file_header`] has accepted.
pub fn chunk_header(kind: [u8; 4], length: u64) -> Vec<u8> {
    [(length as u32).to_le_bytes(), kind].concat()
}

/// The document's `asset` member.
pub fn asset() -> Value {
    json!({"version": "2.0", "generator": concat!("throng ", env!("CARGO_PKG_VERSION"))})
}

/// The accessor of a view that holds elements of `width` numbers: 1 to 4, or 16 for matrices by
/// columns.
pub fn accessor<T: Component>(view: usize, width: usize, numbers: &[T]) -> Value {
    let shape = match width {
        1 => "SCALAR".to_owned(),
        16 => "MAT4".to_owned(),
        _ => format!("VEC{width}"),
    };
    let count = numbers.len() / width;
    json!({"bufferView": view, "componentType": T::CODE, "count": count, "type": shape})
}

/// An accessor with its `min` and `max`, which key times and vertex positions must have.
pub fn bounded_accessor(view: usize, width: usize, numbers: &[f32]) -> Value {
    let mut accessor = accessor(view, width, numbers);
    for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
        let bound = |axis| numbers.iter().copied().skip(axis).step_by(width).reduce(pick);
        accessor[key] = (0..width).map(bound).collect();
    }
    accessor
}

/// A node for each bone, to be numbered from `first`, and the numbers of those without a parent.
pub fn bone_nodes(
    skeleton: &Skeleton,
    first: usize,
    local: impl Fn(usize) -> Local,
) -> (Vec<Value>, Vec<usize>) {
    let mut children = vec![Vec::new(); skeleton.bones.len()];
    let mut tops = Vec::new();
    for bone in 0..skeleton.bones.len() {
        skeleton.parent(bone).map_or(&mut tops, |parent| &mut children[parent]).push(first + bone);
    }
    let node = |(bone, children): (usize, Vec<usize>)| {
        let name = skeleton.bones[bone].name.as_str();
        let mut node = Map::from_iter([("name".to_owned(), name.into())]);
        set_local(&mut node, local(bone));
        if !children.is_empty() {
            node.insert("children".to_owned(), children.into());
        }
        Value::Object(node)
    };
    (children.into_iter().enumerate().map(node).collect(), tops)
}

/// Gives a node a translation, a rotation and a scale, without which it cannot be animated.
pub(super) fn set_local(node: &mut Map<String, Value>, local: Local) {
    let Local { translation, rotation, scale } = local;
    node.shift_remove("matrix");
    for (key, numbers) in
        [("translation", &translation[..]), ("rotation", &rotation), ("scale", &scale)]
    {
        node.insert(key.to_owned(), numbers.into());
    }
}

/// Times that rise strictly, even where single precision cannot tell two frames apart.
pub fn key_times(seconds: impl Iterator<Item = f64>) -> Vec<f32> {
    let mut last = f32::NEG_INFINITY;
    let later = |time: f64| {
        last = (time as f32).max(last.next_up());
        last
    };
    seconds.map(later).collect()
}

/// Some players do not take the short arc, so each rotation takes the sign nearer to the last.
pub fn on_one_side(
    rotations: impl IntoIterator<Item = [f32; 4]>,
    mut last: [f32; 4],
) -> Vec<[f32; 4]> {
    let nearer = |rotation: [f32; 4]| {
        let dot: f32 = rotation.iter().zip(last).map(|(own, other)| own * other).sum();
        last = if dot < 0.0 { rotation.map(|number| -number) } else { rotation };
        last
    };
    rotations.into_iter().map(nearer).collect()
}
