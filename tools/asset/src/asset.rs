//! A rig with its clips, in a form that can be edited.

use crate::{Clip, DEFAULT_TOLERANCE, Error, Result, encode, output::write_archive};
use rayon::prelude::*;
use std::path::Path;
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
        let storage = Storage::read(path).map_err(|cause| Error::reading(path, cause))?;
        let archive = Archive::open(storage).and_then(|archive| archive.verify().map(|()| archive));
        archive.map_err(|fault| Error::from(fault).in_file(path))
    }

    /// Reads an archive and decodes all its clips.
    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(&Self::open_archive(path)?).map_err(|error| error.in_file(path))
    }

    /// Decodes all clips of an archive.
    pub fn decode(archive: &Archive) -> Result<Self> {
        let clips = (0..archive.clips().len()).map(|index| Ok(Clip::decode(archive, index)?));
        Ok(Self { rig: archive.rig().clone(), clips: clips.collect::<Result<_>>()? })
    }

    /// Encodes every clip within the default tolerance.
    pub fn encode_clips(&self) -> Vec<EncodedClip> {
        let skeleton = &self.rig.skeleton;
        self.clips.par_iter().map(|clip| encode(skeleton, clip, DEFAULT_TOLERANCE)).collect()
    }

    /// The bytes of an archive.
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
    let mut bytes = Vec::new();
    throng_formats::write(&mut bytes, rig, clips)
        .map_err(|cause| Error::new(cause, "correct that item in the input"))?;
    Ok(bytes)
}
