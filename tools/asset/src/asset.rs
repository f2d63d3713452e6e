//! A rig with its clips, in a form that can be edited.

use crate::encode::encode_as;
use crate::json::Names;
use crate::output::write_archive;
use crate::{Clip, Codec, DEFAULT_TOLERANCE, Error, Quiet, Report, Result};
use rayon::prelude::*;
use std::path::Path;
use throng_formats::database::EncodedDatabase;
use throng_formats::{Archive, EncodedClip, Rig, Storage};

/// The contents of an archive, with the clips as plain frames.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Asset {
    /// Everything but the clips.
    pub rig: Rig,
    /// The clips, in order.
    pub clips: Vec<Clip>,
}

impl Asset {
    /// Reads an archive and checks every byte, without decoding its clips.
    pub fn open_archive(path: &Path) -> Result<Archive> {
        Self::checked(Storage::read(path), path)
    }

    /// As [`Self::open_archive`], for one in memory. `path` is named in messages.
    pub fn open_archive_bytes(bytes: &[u8], path: &Path) -> Result<Archive> {
        Self::checked(Storage::copy(bytes), path)
    }

    fn checked(storage: std::io::Result<Storage>, path: &Path) -> Result<Archive> {
        let storage = storage.map_err(|cause| Error::reading(path, cause))?;
        let archive = Archive::open(storage).and_then(|archive| archive.verify().map(|()| archive));
        archive.map_err(|fault| Error::from(fault).in_file(path))
    }

    /// Reads an archive and decodes all its clips.
    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(&Self::open_archive(path)?).map_err(|error| error.in_file(path))
    }

    /// Decodes all clips of an archive.
    pub fn decode(archive: &Archive) -> Result<Self> {
        Self::decode_chosen(archive, &[], &Quiet)
    }

    /// Decodes the clips of some names, in that order. No names choose all clips.
    pub fn decode_chosen(archive: &Archive, names: &[String], report: &dyn Report) -> Result<Self> {
        let known = Names::new("clip", archive.clips().iter().map(|clip| clip.info.name.as_str()));
        let mut chosen = Vec::new();
        for name in names {
            let index = known.find(name, report)?;
            if !chosen.contains(&index) {
                chosen.push(index);
            }
        }
        if names.is_empty() {
            chosen.extend(0..archive.clips().len());
        }
        let clips = chosen.into_iter().map(|index| Ok(Clip::decode(archive, index)?));
        Ok(Self { rig: archive.rig().clone(), clips: clips.collect::<Result<_>>()? })
    }

    /// Encodes every clip with the fast codec, within the default tolerance.
    pub fn encode_clips(&self) -> Vec<EncodedClip> {
        self.encode_clips_as(Codec::Fast, DEFAULT_TOLERANCE)
    }

    /// Encodes every clip within a tolerance in metres.
    pub fn encode_clips_as(&self, codec: Codec, tolerance: f64) -> Vec<EncodedClip> {
        self.clips
            .par_iter()
            .map(|clip| encode_as(&self.rig.skeleton, clip, codec, [tolerance, 0.0]))
            .collect()
    }

    /// The bytes of an archive, within the default tolerance.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        archive_bytes(&self.rig, &self.encode_clips())
    }

    /// Writes an archive, whole or not at all.
    pub fn write(&self, path: &Path) -> Result<()> {
        write_archive(path, &self.rig, &self.encode_clips())
    }
}

/// The bytes of an archive of clips that are encoded already.
pub fn archive_bytes(rig: &Rig, clips: &[EncodedClip]) -> Result<Vec<u8>> {
    archive_with_databases(rig, clips, &[])
}

/// As [`archive_bytes`], with motion databases.
pub fn archive_with_databases(
    rig: &Rig,
    clips: &[EncodedClip],
    databases: &[EncodedDatabase],
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    throng_formats::write_with_databases(&mut bytes, rig, clips, databases)
        .map_err(|cause| Error::new(cause, "correct that item in the input"))?;
    Ok(bytes)
}
