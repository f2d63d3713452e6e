//! Handles of the retarget and mirror maps that an archive stores.

use super::Skeleton;
use super::file::ArchiveFile;

/// Carries poses from another skeleton onto the one of the archive that stores it.
///
/// `throng retarget` and `throng build` make these.
#[derive(Clone, Debug)]
pub struct RetargetMap {
    pub(super) archive: ArchiveFile,
    pub(super) index: usize,
}

impl RetargetMap {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.record().name
    }

    /// Whether it takes poses of this skeleton.
    pub fn takes(&self, source: &Skeleton) -> bool {
        let record = self.record();
        record.source == source.fingerprint()
            && record.source_reference.len() == source.bone_count()
    }

    /// The skeleton that it poses.
    pub fn target(&self) -> Skeleton {
        Skeleton(self.archive.clone())
    }

    pub(crate) fn record(&self) -> &throng_formats::RetargetMap {
        &self.archive.rig().retargets[self.index]
    }

    pub(crate) fn identity(&self) -> (u64, usize) {
        (self.archive.identity(), self.index)
    }
}

/// Swaps the left and right of poses of one skeleton.
///
/// `throng mirror` and `throng build` make these.
#[derive(Clone, Debug)]
pub struct MirrorMap {
    pub(super) archive: ArchiveFile,
    pub(super) index: usize,
}

impl MirrorMap {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.record().name
    }

    pub(crate) fn record(&self) -> &throng_formats::MirrorMap {
        &self.archive.rig().mirrors[self.index]
    }

    pub(crate) fn identity(&self) -> (u64, usize) {
        (self.archive.identity(), self.index)
    }
}
