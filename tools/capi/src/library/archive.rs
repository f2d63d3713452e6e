//! Opens archives, and describes their skeletons.

use crate::arguments::{
    Growing, Name, Text, answer, array, create, ends_with, free, need, nth, write,
};
use crate::status::{Status, guard};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use throng::Archive;

/// What an archive holds.
#[repr(C)]
pub struct ArchiveInfo {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// A hash of the skeleton's names, tree and rest pose.
    pub fingerprint: u64,
    /// How many bones it has. They are numbered from 0, parents first.
    pub bones: usize,
    /// How many clips it has.
    pub clips: usize,
    /// How many skins it has.
    pub skins: usize,
    /// How many bodies it has besides the skeleton's own.
    pub bodies: usize,
    /// How many mirror maps it has.
    pub mirror_maps: usize,
    /// How many retarget maps it has.
    pub retarget_maps: usize,
    /// How many settings of root-space layers it has.
    pub layers: usize,
    /// The yaw that a humanoid faces in model space, in radians from +Z towards +X; 0 for other
    /// rigs. A character faces this plus its placement's yaw.
    pub facing: f32,
    /// Never read. It fills the struct up, so that a later field changes its size.
    pub reserved: MaybeUninit<u32>,
    /// How many motion databases it has.
    pub databases: usize,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growing for ArchiveInfo {}
ends_with!(ArchiveInfo, databases);

/// One bone of a skeleton.
#[repr(C)]
pub struct BoneInfo {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// Its name.
    pub name: Text,
    /// Its VRM humanoid role, or empty.
    pub role: Text,
    /// Its parent, or -1.
    pub parent: isize,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growing for BoneInfo {}
ends_with!(BoneInfo, parent);

/// Reads a `.throng` file into memory, and checks its header and metadata.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_read(path: Name, archive: Option<&mut *mut Archive>) -> Status {
    create(archive, || Ok(Archive::read(path.path()?)?))
}

/// Maps a file and uses it in place. Nothing may change or shorten the file while anything from
/// the archive lives. Windows may refuse to replace it until then; read it to reload it there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_map(
    path: Name,
    archive: Option<&mut *mut Archive>,
) -> Status {
    // SAFETY: the caller promises that the file stays as it is.
    create(archive, || Ok(unsafe { Archive::map(path.path()?) }?))
}

/// Copies an archive from memory of any alignment, which may be freed afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_from_memory(
    bytes: *const c_void,
    length: usize,
    archive: Option<&mut *mut Archive>,
) -> Status {
    // SAFETY: the crate's contract.
    create(archive, || Ok(Archive::from_bytes(unsafe { array(bytes.cast(), length) }?)?))
}

/// Frees the handle. What was made from the archive keeps it open.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_free(archive: Option<Box<Archive>>) {
    free(archive);
}

/// Checks every byte. Opening leaves the keys unread: damaged ones are safe, but give wrong poses.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_verify(archive: Option<&Archive>) -> Status {
    guard(|| Ok(need(archive)?.verify()?))
}

/// Describes an archive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_info(
    archive: Option<&Archive>,
    info: *mut ArchiveInfo,
) -> Status {
    guard(|| {
        let archive = need(archive)?;
        let skeleton = archive.skeleton();
        let found = ArchiveInfo {
            size: 0,
            fingerprint: skeleton.fingerprint(),
            bones: skeleton.bone_count(),
            clips: archive.clips().len(),
            skins: skeleton.skins().len(),
            bodies: archive.bodies().len(),
            mirror_maps: archive.mirror_maps().len(),
            retarget_maps: archive.retarget_maps().len(),
            layers: archive.layers()?.len(),
            facing: skeleton.facing(),
            reserved: MaybeUninit::zeroed(),
            databases: archive.database_names().len(),
        };
        // SAFETY: the crate's contract.
        unsafe { write(info, found) }
    })
}

/// Finds the bone that has a name, or else that humanoid role, such as `leftHand`. Wherever this
/// API takes a bone's name, it takes a role too.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_find_bone(
    archive: Option<&Archive>,
    name: Name,
    bone: Option<&mut usize>,
) -> Status {
    answer(bone, || Ok(need(archive)?.skeleton().bone(name.text()?)?))
}

/// Describes a bone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_bone_info(
    archive: Option<&Archive>,
    bone: usize,
    info: *mut BoneInfo,
) -> Status {
    guard(|| {
        let skeleton = need(archive)?.skeleton();
        nth("bone", 0..skeleton.bone_count(), bone)?;
        let found = BoneInfo {
            size: 0,
            name: skeleton.bone_name(bone).unwrap_or_default().into(),
            role: skeleton.role(bone).unwrap_or_default().into(),
            parent: skeleton.parent(bone).map_or(-1, |parent| parent as isize),
        };
        // SAFETY: the crate's contract.
        unsafe { write(info, found) }
    })
}
