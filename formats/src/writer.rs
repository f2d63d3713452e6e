//! Writes an archive. The same input gives the same bytes.

use crate::container::{self, ALIGNMENT, BULK, CLIPS, REQUIRED, SKELETON, Section, rig_sections};
use crate::database::{Database, EncodedDatabase};
use crate::{ClipEntry, Rig};
use rkyv::rancor::Error;
use std::io::{self, Write};
use xxhash_rust::xxh3::Xxh3;

const ZEROS: [u8; ALIGNMENT] = [0; ALIGNMENT];

/// A clip that is ready to be stored.
#[derive(Clone, Debug, PartialEq)]
pub struct EncodedClip {
    /// Its description. The writer sets the offset and the size.
    pub entry: ClipEntry,
    /// Its keys, in the entry's codec.
    pub words: Vec<u32>,
}

/// The parts of a section that is used in place.
#[derive(Default)]
struct Bulk<'a> {
    parts: Vec<&'a [u8]>,
    bytes: u64,
}

impl<'a> Bulk<'a> {
    /// Appends some words with their padding, and gives their offset and size in bytes.
    fn append(&mut self, words: &'a [u32]) -> (u64, u64) {
        let (offset, bytes) = (self.bytes, bytemuck::cast_slice::<_, u8>(words));
        let padding = &ZEROS[..bytes.len().next_multiple_of(ALIGNMENT) - bytes.len()];
        self.bytes += (bytes.len() + padding.len()) as u64;
        self.parts.extend([bytes, padding]);
        (offset, bytes.len() as u64)
    }
}

/// Writes a whole archive to `out`.
///
/// # Errors
///
/// Fails with [`io::ErrorKind::InvalidData`], before writing, if a reader would refuse the result.
pub fn write(out: &mut impl Write, rig: &Rig, clips: &[EncodedClip]) -> io::Result<()> {
    write_with_databases(out, rig, clips, &[])
}

/// As [`write()`], with motion databases.
pub fn write_with_databases(
    out: &mut impl Write,
    rig: &Rig,
    clips: &[EncodedClip],
    databases: &[EncodedDatabase],
) -> io::Result<()> {
    let (mut bulk, mut indices) = (Bulk::default(), Bulk::default());
    let entries = Vec::from_iter(clips.iter().map(|clip| {
        let (offset, bytes) = bulk.append(&clip.words);
        ClipEntry { offset, bytes, ..clip.entry.clone() }
    }));
    let databases = Vec::from_iter(databases.iter().map(|database| {
        let (offset, bytes) = indices.append(&database.words);
        Database { offset, bytes, ..database.record.clone() }
    }));
    crate::check::check(rig, &entries, bulk.bytes)
        .and_then(|()| crate::check::check_databases(rig, &databases, indices.bytes))
        .map_err(|fault| io::Error::new(io::ErrorKind::InvalidData, fault))?;

    let mut records = Vec::new();
    macro_rules! store {
        ($tag:expr, $field:ident) => {
            records.push(($tag, rkyv::to_bytes::<Error>(&rig.$field).map_err(io::Error::other)?))
        };
    }
    rig_sections!(store);
    let helpers = Vec::from_iter(rig.retargets.iter().map(|map| map.helpers.clone()));
    if helpers.iter().any(|own| *own != Default::default()) {
        let bytes = rkyv::to_bytes::<Error>(&helpers).map_err(io::Error::other)?;
        records.push((container::HELPERS, bytes));
    }
    if !databases.is_empty() {
        let bytes = rkyv::to_bytes::<Error>(&databases).map_err(io::Error::other)?;
        records.push((container::DATABASES, bytes));
    }
    records.push((CLIPS, rkyv::to_bytes::<Error>(&entries).map_err(io::Error::other)?));
    let mut contents: Vec<_> =
        records.iter().map(|(tag, bytes)| (*tag, vec![&bytes[..]])).collect();
    if !databases.is_empty() {
        contents.push((container::INDICES, indices.parts));
    }
    contents.push((BULK, bulk.parts));

    let mut sections: Vec<_> = contents.iter().map(|(tag, parts)| describe(*tag, parts)).collect();
    let table = container::write_table(&mut sections);
    out.write_all(&table)?;
    let mut written = table.len() as u64;
    for (section, (_, parts)) in sections.iter().zip(&contents) {
        out.write_all(&ZEROS[..(section.offset - written) as usize])?;
        parts.iter().try_for_each(|part| out.write_all(part))?;
        written = section.offset + section.length;
    }
    Ok(())
}

fn describe(tag: container::Tag, parts: &[&[u8]]) -> Section {
    let mut hash = Xxh3::new();
    parts.iter().for_each(|part| hash.update(part));
    let flags = if [SKELETON, CLIPS, BULK].contains(&tag) { REQUIRED } else { 0 };
    let length = parts.iter().map(|part| part.len() as u64).sum();
    Section { tag, flags, offset: 0, length, checksum: hash.digest() }
}
