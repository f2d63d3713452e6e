//! The bytes of an open archive, mapped or in memory, always aligned for use in place.

use bytemuck::{Pod, Zeroable};
use std::io::{self, Read};
use std::{fs::File, path::Path};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

enum Bytes {
    Mapped(memmap2::Mmap),
    Owned(Vec<Line>, usize),
}

/// Read-only bytes that start at a multiple of 64.
pub struct Storage(Bytes);

impl Storage {
    /// Maps a file.
    ///
    /// # Safety
    ///
    /// Nothing may change or shorten the file while the storage lives.
    pub unsafe fn map(path: &Path) -> io::Result<Self> {
        let (file, _) = open_regular(path)?;
        // SAFETY: the caller promises that the file stays as it is.
        Ok(Self(Bytes::Mapped(unsafe { memmap2::Mmap::map(&file) }?)))
    }

    /// Reads a file into memory.
    pub fn read(path: &Path) -> io::Result<Self> {
        let (file, length) = open_regular(path)?;
        Self::fill(file, length)
    }

    /// Copies bytes of any alignment.
    pub fn copy(bytes: &[u8]) -> io::Result<Self> {
        Self::fill(bytes, bytes.len())
    }

    fn fill(mut source: impl Read, length: usize) -> io::Result<Self> {
        let mut lines = bytemuck::try_zeroed_vec::<Line>(length.div_ceil(size_of::<Line>()))
            .map_err(|()| io::Error::from(io::ErrorKind::OutOfMemory))?;
        source.read_exact(&mut bytemuck::cast_slice_mut(&mut lines)[..length])?;
        Ok(Self(Bytes::Owned(lines, length)))
    }

    /// All the bytes.
    pub fn bytes(&self) -> &[u8] {
        match &self.0 {
            Bytes::Mapped(map) => map,
            Bytes::Owned(lines, length) => &bytemuck::cast_slice(lines)[..*length],
        }
    }
}

/// Opening a pipe would wait for a writer, so the kind of file is checked first.
fn open_regular(path: &Path) -> io::Result<(File, usize)> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    let file = File::open(path)?;
    let length = usize::try_from(file.metadata()?.len()).map_err(io::Error::other)?;
    Ok((file, length))
}
