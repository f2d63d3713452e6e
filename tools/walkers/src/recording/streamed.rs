//! A GLB file that only grows at the ends of its lists, so that neither its JSON nor its buffer
//! need fit in memory.

use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use tempfile::SpooledTempFile;
use throng_files::export::format;
use throng_files::export::surfaces::GltfLists;

/// A part moves to a temporary file once it is larger than this.
const IN_MEMORY_BYTES: usize = 1 << 20;
/// The animation's list of samplers. That of the document has the same key, which follows the dot.
pub(super) const ANIMATION_SAMPLERS: &str = "animation.samplers";
/// The lists that belong to the one animation.
const OF_ANIMATION: [&str; 2] = ["channels", ANIMATION_SAMPLERS];

struct Spool {
    bytes: BufWriter<SpooledTempFile>,
    length: u64,
    items: usize,
}

impl Spool {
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

pub(super) struct StreamedGlb {
    folder: PathBuf,
    lists: BTreeMap<&'static str, Spool>,
    binary: Spool,
}

impl StreamedGlb {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), lists: BTreeMap::new(), binary: Spool::new(folder) }
    }

    /// Adds an item to one of the document's lists, or of its animation's.
    pub fn add(&mut self, kind: &'static str, item: &Value) -> io::Result<usize> {
        let list = self.lists.entry(kind).or_insert_with(|| Spool::new(&self.folder));
        list.extend(if list.items == 0 { b"[" } else { b"," })?;
        list.extend(&serde_json::to_vec(item)?)?;
        list.items += 1;
        Ok(list.items - 1)
    }

    /// Adds an accessor of keys or matrices.
    pub fn add_accessor<const WIDTH: usize>(
        &mut self,
        elements: &[[f32; WIDTH]],
    ) -> io::Result<usize> {
        let numbers = elements.as_flattened();
        let view = self.push_view(bytemuck::cast_slice(numbers), None)?;
        self.add("accessors", &format::accessor(view, WIDTH, numbers))
    }

    /// Adds an accessor of key times, with its `min` and `max`.
    pub fn add_times(&mut self, times: &[f32]) -> io::Result<usize> {
        let view = self.push_view(bytemuck::cast_slice(times), None)?;
        self.add("accessors", &format::bounded_accessor(view, 1, times))
    }

    /// Writes the file, with an animation of this name.
    pub fn write_to(mut self, out: &mut dyn Write, animation: &str) -> io::Result<()> {
        self.add("buffers", &json!({"byteLength": self.binary.length}))?;
        let mut text = Spool::new(&self.folder);
        text.extend(format!("{{\"asset\":{},\"scene\":0", format::asset()).as_bytes())?;
        let (animated, others): (Vec<_>, Vec<_>) =
            self.lists.into_iter().partition(|(kind, _)| OF_ANIMATION.contains(kind));
        add_members(&mut text, others)?;
        text.extend(format!(",\"animations\":[{{\"name\":{}", json!(animation)).as_bytes())?;
        add_members(&mut text, animated)?;
        text.extend(b"}]}")?;
        text.pad(b' ')?;

        out.write_all(&format::file_header([text.length, self.binary.length])?)?;
        for (kind, chunk) in format::CHUNKS.into_iter().zip([text, self.binary]) {
            out.write_all(&format::chunk_header(kind, chunk.length))?;
            chunk.write_to(out)?;
        }
        Ok(())
    }
}

impl GltfLists for StreamedGlb {
    fn count(&self, kind: &str) -> usize {
        self.lists.get(kind).map_or(0, |list| list.items)
    }

    fn push(&mut self, kind: &'static str, item: Value) -> io::Result<usize> {
        self.add(kind, &item)
    }

    fn push_view(&mut self, bytes: &[u8], target: Option<u32>) -> io::Result<usize> {
        let mut view =
            json!({"buffer": 0, "byteOffset": self.binary.length, "byteLength": bytes.len()});
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.binary.extend(bytes)?;
        self.binary.pad(0)?;
        self.add("bufferViews", &view)
    }
}

fn add_members(text: &mut Spool, lists: Vec<(&str, Spool)>) -> io::Result<()> {
    for (kind, list) in lists {
        let key = kind.rsplit('.').next().unwrap_or(kind);
        text.extend(format!(",\"{key}\":").as_bytes())?;
        text.length += list.length;
        list.write_to(&mut text.bytes)?;
        text.extend(b"]")?;
    }
    Ok(())
}
