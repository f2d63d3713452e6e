//! A GLB file that only grows at the ends of its lists, so that neither its JSON nor its buffer
//! need fit in memory.

use crate::export::Component;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use tempfile::SpooledTempFile;

/// A part moves to a temporary file once it is larger than this.
const IN_MEMORY_BYTES: usize = 1 << 20;
/// The lists that belong to the one animation.
const OF_ANIMATION: [&str; 2] = ["channels", "samplers"];

struct Part {
    bytes: BufWriter<SpooledTempFile>,
    length: u64,
    items: usize,
}

impl Part {
    fn new(folder: &Path) -> Self {
        let bytes = BufWriter::new(tempfile::spooled_tempfile_in(IN_MEMORY_BYTES, folder));
        Self { bytes, length: 0, items: 0 }
    }

    fn extend(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.length += bytes.len() as u64;
        self.bytes.write_all(bytes)
    }

    fn pad(&mut self, filler: u8) -> io::Result<()> {
        self.extend(&[filler; 3][..(self.length.next_multiple_of(4) - self.length) as usize])
    }

    fn write_to(self, out: &mut dyn Write) -> io::Result<()> {
        let mut bytes = self.bytes.into_inner()?;
        bytes.rewind()?;
        io::copy(&mut bytes, out).map(drop)
    }
}

pub(super) struct Document {
    folder: PathBuf,
    lists: BTreeMap<&'static str, Part>,
    binary: Part,
}

impl Document {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), lists: BTreeMap::new(), binary: Part::new(folder) }
    }

    /// The index that the next item of a list will have.
    pub fn next(&self, kind: &str) -> usize {
        self.lists.get(kind).map_or(0, |list| list.items)
    }

    /// Adds an item to one of the document's lists, or to `channels` or `samplers`.
    pub fn add(&mut self, kind: &'static str, item: &Value) -> io::Result<usize> {
        let list = self.lists.entry(kind).or_insert_with(|| Part::new(&self.folder));
        list.extend(if list.items == 0 { b"[" } else { b"," })?;
        list.extend(&serde_json::to_vec(item)?)?;
        list.items += 1;
        Ok(list.items - 1)
    }

    /// Adds an accessor of scalars, vectors or matrices, with the further members of `accessor`.
    /// `target` is that of its buffer view.
    pub fn add_accessor<T: Component, const WIDTH: usize>(
        &mut self,
        elements: &[[T; WIDTH]],
        mut accessor: Value,
        target: Option<u32>,
    ) -> io::Result<usize> {
        let bytes: &[u8] = bytemuck::cast_slice(elements.as_flattened());
        let mut view =
            json!({"buffer": 0, "byteOffset": self.binary.length, "byteLength": bytes.len()});
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.binary.extend(bytes)?;
        self.binary.pad(0)?;
        accessor["bufferView"] = self.add("bufferViews", &view)?.into();
        accessor["componentType"] = T::CODE.into();
        accessor["count"] = elements.len().into();
        accessor["type"] = match WIDTH {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{WIDTH}").into(),
        };
        self.add("accessors", &accessor)
    }

    /// Writes the file, with an animation of this name.
    pub fn write_to(mut self, out: &mut dyn Write, animation: &str) -> io::Result<()> {
        self.add("buffers", &json!({"byteLength": self.binary.length}))?;
        let generator = concat!("throng ", env!("CARGO_PKG_VERSION"));
        let asset = json!({"version": "2.0", "generator": generator});
        let mut text = Part::new(&self.folder);
        text.extend(format!("{{\"asset\":{asset},\"scene\":0").as_bytes())?;
        let (animated, others): (Vec<_>, Vec<_>) =
            self.lists.into_iter().partition(|(kind, _)| OF_ANIMATION.contains(kind));
        add_members(&mut text, others)?;
        text.extend(format!(",\"animations\":[{{\"name\":{}", json!(animation)).as_bytes())?;
        add_members(&mut text, animated)?;
        text.extend(b"}]}")?;
        text.pad(b' ')?;

        let total = u32::try_from(28 + text.length + self.binary.length).map_err(|_| {
            io::Error::other(crate::Error::new(
                "a GLB file holds 4 GB at most",
                "write it in parts",
            ))
        })?;
        out.write_all(&[*b"glTF", 2_u32.to_le_bytes(), total.to_le_bytes()].concat())?;
        for (kind, chunk) in [(*b"JSON", text), (*b"BIN\0", self.binary)] {
            out.write_all(&[(chunk.length as u32).to_le_bytes(), kind].concat())?;
            chunk.write_to(out)?;
        }
        Ok(())
    }
}

fn add_members(text: &mut Part, lists: Vec<(&str, Part)>) -> io::Result<()> {
    for (kind, list) in lists {
        text.extend(format!(",\"{kind}\":").as_bytes())?;
        text.length += list.length;
        list.write_to(&mut text.bytes)?;
        text.extend(b"]")?;
    }
    Ok(())
}

/// The `min` and `max` that key times and vertex positions must have.
pub(super) fn bounds<const WIDTH: usize>(elements: &[[f32; WIDTH]]) -> Value {
    let [low, high] = [f32::min, f32::max].map(|pick| {
        let bound = |axis: usize| elements.iter().map(|element| element[axis]).reduce(pick);
        Vec::from_iter((0..WIDTH).map(bound))
    });
    json!({"min": low, "max": high})
}
