//! The header and the section table.

use crate::error::{FormatError, damaged};
use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::Xxh3;

/// The version of the container that this release writes.
pub const VERSION: u32 = 1;
/// Every section, and every clip in the bulk section, starts at a multiple of this.
pub(crate) const ALIGNMENT: usize = 64;
/// The high byte and the line ends show damage by a transfer in text mode.
const MAGIC: [u8; 8] = *b"\x89THRNG\r\n";
/// A reader that does not know a section with this flag must refuse the file.
pub(crate) const REQUIRED: u32 = 1;

pub(crate) type Tag = [u8; 4];
pub(crate) const SKELETON: Tag = *b"SKEL";
pub(crate) const CLIPS: Tag = *b"CLIP";
pub(crate) const HELPERS: Tag = *b"RHLP";
pub(crate) const DATABASES: Tag = *b"MDBS";
pub(crate) const INDICES: Tag = *b"MIDX";
pub(crate) const BULK: Tag = *b"BULK";

/// Calls `$each!(tag, field)` for every section that holds a field of a rig.
macro_rules! rig_sections {
    ($each:ident) => {
        $each!(crate::container::SKELETON, skeleton);
        $each!(*b"SKIN", skins);
        $each!(*b"HUMN", humanoid);
        $each!(*b"BODY", bodies);
        $each!(*b"MASK", masks);
        $each!(*b"PROF", profiles);
        $each!(*b"SOCK", sockets);
        $each!(*b"LAYR", layers);
        $each!(*b"RTGT", retargets);
        $each!(*b"MIRR", mirrors);
        $each!(*b"GRPH", graphs);
    };
}
pub(crate) use rig_sections;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    sections: u32,
    length: u64,
    /// Of the header before this field, and of the section table.
    checksum: u64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Section {
    pub tag: Tag,
    pub flags: u32,
    pub offset: u64,
    pub length: u64,
    pub checksum: u64,
}

impl Section {
    pub fn range(&self) -> std::ops::Range<usize> {
        self.offset as usize..(self.offset + self.length) as usize
    }

    pub fn name(&self) -> String {
        format!("section {}", self.tag.escape_ascii())
    }
}

fn checksum(header: &Header, table: &[u8]) -> u64 {
    let mut hash = Xxh3::new();
    hash.update(&bytemuck::bytes_of(header)[..std::mem::offset_of!(Header, checksum)]);
    hash.update(table);
    hash.digest()
}

/// The bytes that the header and a table of `sections` rows take.
pub(crate) fn table_end(sections: usize) -> usize {
    size_of::<Header>() + sections * size_of::<Section>()
}

/// Places the sections one after another, and gives the header and the table.
pub(crate) fn write_table(sections: &mut [Section]) -> Vec<u8> {
    let mut length = table_end(sections.len()) as u64;
    for section in sections.iter_mut() {
        section.offset = length.next_multiple_of(ALIGNMENT as u64);
        length = section.offset + section.length;
    }
    let (count, table) = (sections.len() as u32, bytemuck::cast_slice(sections));
    let mut header =
        Header { magic: MAGIC, version: VERSION, sections: count, length, checksum: 0 };
    header.checksum = checksum(&header, table);
    [bytemuck::bytes_of(&header), table].concat()
}

/// Checks the header, and gives sections that lie in order inside `bytes`.
pub(crate) fn read_table(bytes: &[u8]) -> Result<Vec<Section>, FormatError> {
    if !bytes.starts_with(&MAGIC) {
        return Err(FormatError::NotAnArchive);
    }
    let cut = || damaged(format!("the file is cut off after {} bytes", bytes.len()));
    let (header, rest) = bytes.split_at_checked(size_of::<Header>()).ok_or_else(cut)?;
    let header: Header = bytemuck::pod_read_unaligned(header);
    if header.version > VERSION {
        return Err(FormatError::TooNew(format!("format version {}", header.version)));
    }
    let size = (header.sections as usize).checked_mul(size_of::<Section>());
    let table = size.and_then(|size| rest.get(..size)).ok_or_else(cut)?;
    if checksum(&header, table) != header.checksum {
        return Err(damaged("the header does not match its checksum"));
    }
    if header.length != bytes.len() as u64 {
        let (has, needs) = (bytes.len(), header.length);
        return Err(damaged(format!("the file has {has} bytes, but was written with {needs}")));
    }
    let sections: Vec<Section> = bytemuck::pod_collect_to_vec(table);
    let mut end = table_end(sections.len()) as u64;
    for section in &sections {
        let placed = section.offset == end.next_multiple_of(ALIGNMENT as u64);
        end = section.offset.saturating_add(section.length);
        if !placed || end > header.length {
            return Err(damaged(format!("{} is misplaced", section.name())));
        }
    }
    if end != header.length {
        return Err(damaged("bytes follow the last section"));
    }
    Ok(sections)
}
