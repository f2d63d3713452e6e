//! Reads numbers out of a glTF's buffers. No size that the file claims is trusted.

use super::document::{Accessor, BufferView, Document, Sparse, item, malformed};
use super::packed::unpack;
use crate::import::files::{self, Folder};
use crate::import::limits::{MAX_NUMBERS, at_most};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use throng_asset::{Error, Result};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
/// How many times a number counts against the limit if no bytes stand behind it. A tiny file could
/// otherwise claim the whole limit.
const UNBACKED_WEIGHT: usize = 8;
/// How many numbers a file may unpack to for each transform that it may be sampled to, which has ten.
const NUMBERS_PER_TRANSFORM: usize = 8;

/// The bytes that a `data:` URI holds, or that another names.
pub(crate) fn load_uri(uri: &str, folder: Option<&Folder>) -> Result<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (kind, data) = data.split_once(',').ok_or_else(|| malformed("a data URI is empty"))?;
        let data: Vec<u8> = percent_encoding::percent_decode_str(data).collect();
        if !kind.ends_with(";base64") {
            return Ok(data);
        }
        return BASE64.decode(data).map_err(|fault| malformed(format!("bad base64: {fault}")));
    }
    let alone =
        || Error::new(format!("it needs the file {uri:?}"), "embed that, or read from disk");
    files::read(&folder.ok_or_else(alone)?.resolve(uri)?).map_err(|error| {
        Error::new(format!("it needs {uri:?}: {}", error.problem), "put that file beside it")
    })
}

/// Loads buffers as they are needed, and unpacks each accessor once.
pub(crate) struct Accessors<'a> {
    document: &'a Document,
    binary: Option<&'a [u8]>,
    folder: Option<Folder>,
    /// By the file or the data that they come from, which several buffers may share.
    loaded: HashMap<PathBuf, Vec<u8>>,
    buffers: HashMap<usize, PathBuf>,
    unpacked_views: HashMap<usize, Vec<u8>>,
    /// By accessor, and by whether its integers were taken as fractions.
    unpacked: HashMap<(usize, bool), Arc<[f32]>>,
    spent: usize,
    allowed: usize,
}

impl<'a> Accessors<'a> {
    pub fn new(
        document: &'a Document,
        binary: Option<&'a [u8]>,
        folder: Option<Folder>,
        work_allowed: usize,
    ) -> Self {
        Self {
            document,
            binary,
            folder,
            loaded: HashMap::new(),
            buffers: HashMap::new(),
            unpacked_views: HashMap::new(),
            unpacked: HashMap::new(),
            spent: 0,
            allowed: work_allowed.saturating_mul(NUMBERS_PER_TRANSFORM).min(MAX_NUMBERS),
        }
    }

    /// Counts numbers that are about to be made or gone through.
    pub fn spend(&mut self, numbers: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(numbers);
        at_most(self.spent, self.allowed, "or more numbers in its accessors")
    }

    /// All numbers of an accessor whose elements have `width` each. Every one is finite.
    pub fn read(&mut self, index: usize, width: usize) -> Result<Arc<[f32]>> {
        // Rotations and weights are fractions even where an exporter forgot to say so.
        let is_fraction = item(&self.document.accessors, index, "accessor")?.normalized;
        self.read_as(index, width, is_fraction || width == 4)
    }

    /// As [`Self::read`], for an accessor of indices.
    pub fn read_whole(&mut self, index: usize, width: usize) -> Result<Arc<[f32]>> {
        self.read_as(index, width, false)
    }

    fn read_as(&mut self, index: usize, width: usize, is_fraction: bool) -> Result<Arc<[f32]>> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let shape = match width {
            1 => "SCALAR",
            2 => "VEC2",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        if accessor.shape != shape {
            return Err(malformed(format!(
                "accessor {index} is {:?}, not {shape}",
                accessor.shape
            )));
        }
        if !self.unpacked.contains_key(&(index, is_fraction)) {
            let numbers = self
                .unpack(accessor, width, is_fraction)
                .map_err(|error| error.within(format!("accessor {index}")))?;
            self.unpacked.insert((index, is_fraction), numbers.into());
        }
        Ok(self.unpacked[&(index, is_fraction)].clone())
    }

    fn unpack(&mut self, accessor: &Accessor, width: usize, is_fraction: bool) -> Result<Vec<f32>> {
        let Accessor { count, byte_offset, .. } = *accessor;
        let component = ComponentType::new(accessor.component_type, is_fraction)?;
        let mut numbers = match accessor.buffer_view {
            Some(view) => self.elements(view, byte_offset, count, width, component)?,
            None => {
                self.spend(count.saturating_mul(width * UNBACKED_WEIGHT))?;
                vec![0.0; count * width]
            }
        };
        if let Some(Sparse { count, indices, values }) = &accessor.sparse {
            let kind = ComponentType::new(indices.component_type, false)?;
            let places =
                self.elements(indices.buffer_view, indices.byte_offset, *count, 1, kind)?;
            let values =
                self.elements(values.buffer_view, values.byte_offset, *count, width, component)?;
            for (place, value) in places.iter().zip(values.chunks_exact(width)) {
                let element = numbers.chunks_exact_mut(width).nth(*place as usize);
                let past = || malformed(format!("sparse index {place} is past its end"));
                element.ok_or_else(past)?.copy_from_slice(value);
            }
        }
        match numbers.iter().position(|number| !number.is_finite()) {
            Some(at) => Err(malformed(format!("element {} is {}", at / width, numbers[at]))),
            None => Ok(numbers),
        }
    }

    fn elements(
        &mut self,
        view: usize,
        offset: usize,
        count: usize,
        width: usize,
        component: ComponentType,
    ) -> Result<Vec<f32>> {
        at_most(count.saturating_mul(width), MAX_NUMBERS, "numbers")?;
        let size = width * component.size;
        let stated = item(&self.document.buffer_views, view, "buffer view")?.byte_stride;
        let stride = stated.filter(|&stride| stride != 0).unwrap_or(size);
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        if stride < size || part(self.view(view)?, offset, length).is_none() {
            return Err(malformed(format!(
                "its {count} elements do not fit in buffer view {view}"
            )));
        }
        self.spend(count * width)?;
        let bytes = &self.view(view)?[offset..][..length];
        let numbers =
            bytes.chunks(stride).flat_map(|element| element[..size].chunks(component.size));
        Ok(numbers.map(|bytes| (component.read)(bytes)).map(|raw| component.scale(raw)).collect())
    }

    /// The bytes of a buffer view.
    pub fn view(&mut self, index: usize) -> Result<&[u8]> {
        let BufferView { buffer, byte_offset, byte_length, extensions, .. } =
            item(&self.document.buffer_views, index, "buffer view")?;
        let Some(packed) = &extensions.meshopt else {
            return self.range(*buffer, *byte_offset, *byte_length);
        };
        if !self.unpacked_views.contains_key(&index) {
            self.spend(packed.count.saturating_mul(packed.byte_stride) / 4).map_err(|error| {
                error.within(format!("the meshopt data of buffer view {index}"))
            })?;
            let bytes = self.range(packed.buffer, packed.byte_offset, packed.byte_length)?;
            let unpacked = unpack(index, packed, bytes)?;
            self.unpacked_views.insert(index, unpacked);
        }
        Ok(&self.unpacked_views[&index])
    }

    fn range(&mut self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let bytes = self.buffer(buffer)?;
        part(bytes, offset, length).ok_or_else(|| {
            let (has, needs) = (bytes.len(), offset.saturating_add(length));
            malformed(format!("buffer {buffer} has {has} bytes, but {needs} are needed"))
        })
    }

    fn buffer(&mut self, index: usize) -> Result<&[u8]> {
        let Some(uri) = &item(&self.document.buffers, index, "buffer")?.uri else {
            let binary = self.binary.filter(|_| index == 0);
            return binary.ok_or_else(|| malformed(format!("buffer {index} has no data")));
        };
        if !self.buffers.contains_key(&index) {
            let file = self.folder.as_ref().filter(|_| !uri.starts_with("data:"));
            let file = file.and_then(|folder| folder.resolve(uri).ok()?.canonicalize().ok());
            let key = file.unwrap_or_else(|| index.to_string().into());
            if !self.loaded.contains_key(&key) {
                self.loaded.insert(key.clone(), load_uri(uri, self.folder.as_ref())?);
            }
            self.buffers.insert(index, key);
        }
        Ok(&self.loaded[&self.buffers[&index]])
    }
}

fn part(bytes: &[u8], offset: usize, length: usize) -> Option<&[u8]> {
    bytes.get(offset..)?.get(..length)
}

/// How one number is stored.
#[derive(Clone, Copy)]
struct ComponentType {
    size: usize,
    read: fn(&[u8]) -> f32,
    /// The integer that stands for 1, if they are fractions.
    one: Option<f32>,
}

impl ComponentType {
    fn new(code: u32, normalized: bool) -> Result<Self> {
        use bytemuck::pod_read_unaligned as load;
        let (size, read, one): (_, fn(&[u8]) -> f32, _) = match code {
            5120 => (1, |bytes| load::<i8>(bytes).into(), Some(127.0)),
            5121 => (1, |bytes| load::<u8>(bytes).into(), Some(255.0)),
            5122 => (2, |bytes| load::<i16>(bytes).into(), Some(32767.0)),
            5123 => (2, |bytes| load::<u16>(bytes).into(), Some(65535.0)),
            5125 => (4, |bytes| load::<u32>(bytes) as f32, None),
            5126 => (4, load::<f32>, None),
            _ => return Err(malformed(format!("component type {code} is unknown"))),
        };
        Ok(Self { size, read, one: one.filter(|_| normalized) })
    }

    fn scale(&self, raw: f32) -> f32 {
        self.one.map_or(raw, |one| (raw / one).max(-1.0))
    }
}
