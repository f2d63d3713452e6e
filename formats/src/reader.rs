//! Opens an archive: checks its header and metadata, and leaves its bulk data untouched.

use crate::container::{self, BULK, CLIPS, REQUIRED, Section, rig_sections};
use crate::database::{Database, EncodedDatabase};
use crate::error::{FormatError, damaged};
use crate::frames::{CODEC, Frames};
use crate::{ClipEntry, EncodedClip, Rig, Storage};
use rkyv::rancor::Error;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64;

/// An open archive whose metadata is known to be consistent.
pub struct Archive {
    storage: Storage,
    sections: Vec<Section>,
    bulk: Range<usize>,
    rig: Rig,
    clips: Vec<ClipEntry>,
    databases: Vec<Database>,
    indices: Range<usize>,
}

impl Archive {
    /// Checks everything but the keys and the databases' indices.
    pub fn open(storage: Storage) -> Result<Self, FormatError> {
        let bytes = storage.bytes();
        let sections = container::read_table(bytes)?;
        let (mut rig, mut clips, mut bulk) = (Rig::default(), Vec::new(), 0..0);
        let (mut databases, mut indices) = (Vec::new(), 0..0);
        let mut helpers: Vec<crate::Helpers> = Vec::new();
        for section in &sections {
            macro_rules! decode {
                () => {
                    rkyv::from_bytes::<_, Error>(checked(bytes, section)?)
                        .map_err(|_| damaged(format!("{} is malformed", section.name())))?
                };
            }
            macro_rules! load {
                ($tag:expr, $field:ident) => {
                    if section.tag == $tag {
                        rig.$field = decode!();
                        continue;
                    }
                };
            }
            rig_sections!(load);
            match section.tag {
                container::HELPERS => helpers = decode!(),
                CLIPS => clips = decode!(),
                container::DATABASES => databases = decode!(),
                container::INDICES => indices = section.range(),
                BULK => bulk = section.range(),
                _ if section.flags & REQUIRED != 0 => {
                    return Err(FormatError::TooNew(section.name()));
                }
                _ => {}
            }
        }
        rig.retargets.iter_mut().zip(helpers).for_each(|(map, own)| map.helpers = own);
        crate::check::check(&rig, &clips, bulk.len() as u64).map_err(FormatError::Damaged)?;
        crate::check::check_databases(&rig, &databases, indices.len() as u64)
            .map_err(FormatError::Damaged)?;
        Ok(Self { storage, sections, bulk, rig, clips, databases, indices })
    }

    /// Checks every byte that opening did not.
    pub fn verify(&self) -> Result<(), FormatError> {
        let bytes = self.storage.bytes();
        let mut end = container::table_end(self.sections.len());
        for section in &self.sections {
            if bytes[end..section.range().start].iter().any(|&byte| byte != 0) {
                return Err(damaged(format!("the padding before {} is changed", section.name())));
            }
            checked(bytes, section)?;
            end = section.range().end;
        }
        (0..self.clips.len()).try_for_each(|clip| self.frames(clip).map(drop))
    }

    /// Everything but the clips.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// The clips, in order.
    pub fn clips(&self) -> &[ClipEntry] {
        &self.clips
    }

    /// The motion databases, in order.
    pub fn databases(&self) -> &[Database] {
        &self.databases
    }

    /// A database's features and their index, in place.
    pub fn index_words(&self, database: usize) -> &[u32] {
        let record = &self.databases[database];
        let start = self.indices.start + record.offset as usize;
        bytemuck::cast_slice(&self.storage.bytes()[start..start + record.bytes as usize])
    }

    /// A copy of a database that can be written to another archive bit for bit.
    pub fn encoded_database(&self, database: usize) -> EncodedDatabase {
        let record = Database { offset: 0, bytes: 0, ..self.databases[database].clone() };
        EncodedDatabase { record, words: self.index_words(database).to_vec() }
    }

    /// A hash of the header and the section table, which hold the checksums of all the rest.
    pub fn digest(&self) -> u64 {
        xxh3_64(&self.storage.bytes()[..container::table_end(self.sections.len())])
    }

    /// The size of the file in bytes.
    pub fn size(&self) -> usize {
        self.storage.bytes().len()
    }

    /// A clip's bulk data, in place.
    pub fn words(&self, clip: usize) -> &[u32] {
        let entry = &self.clips[clip];
        let start = self.bulk.start + entry.offset as usize;
        bytemuck::cast_slice(&self.storage.bytes()[start..start + entry.bytes as usize])
    }

    /// A clip's keys. This reads its track table, and no frame.
    pub fn frames(&self, clip: usize) -> Result<Frames<'_>, FormatError> {
        let ClipEntry { info, floats, codec, frames, .. } = &self.clips[clip];
        if ![CODEC, crate::packed::CODEC].contains(codec) {
            return Err(FormatError::TooNew(format!("clip {:?} in codec {codec}", info.name)));
        }
        let bones = self.rig.skeleton.bones.len();
        Frames::read(*codec, self.words(clip), [*frames as usize, bones, floats.len()])
            .ok_or_else(|| damaged(format!("the tracks of clip {:?} are malformed", info.name)))
    }

    /// A copy of a clip that can be written to another archive bit for bit.
    pub fn encoded(&self, clip: usize) -> EncodedClip {
        EncodedClip { entry: self.clips[clip].clone(), words: self.words(clip).to_vec() }
    }
}

fn checked<'a>(bytes: &'a [u8], section: &Section) -> Result<&'a [u8], FormatError> {
    let contents = &bytes[section.range()];
    if xxh3_64(contents) != section.checksum {
        return Err(damaged(format!("{} does not match its checksum", section.name())));
    }
    Ok(contents)
}
