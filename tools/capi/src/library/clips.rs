//! Clips and clip sets.

use crate::arguments::{Growing, Name, Text, create, ends_with, free, handles, need, nth, write};
use crate::status::{Status, guard};
use std::mem::MaybeUninit;
use throng::{AdditiveSpace, Archive, Clip, ClipSet};

/// An ordinary clip.
pub const ADDITIVE_NONE: u32 = 0;
/// A clip of differences in each bone's own space.
pub const ADDITIVE_LOCAL: u32 = 1;
/// A clip of differences in root space.
pub const ADDITIVE_ROOT: u32 = 2;

/// One clip.
#[repr(C)]
pub struct ClipInfo {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// Its name.
    pub name: Text,
    /// How many uniform frames it has.
    pub frames: usize,
    /// Seconds from its first frame to its last.
    pub duration: f32,
    /// A `THRONG_ADDITIVE_` constant.
    pub additive: u32,
    /// The lowest and highest corner of a model-space box around its bones in every frame.
    pub bounds: [[f32; 3]; 2],
    /// The (x, z) velocity in m/s at which its stance feet keep still; zero if it is unknown.
    pub ground_velocity: [f32; 2],
    /// Whether it was baked as a loop.
    pub is_loop: bool,
    /// Never read. It fills the struct up, so that a later field changes its size.
    pub reserved: [MaybeUninit<u8>; 7],
}

// SAFETY: it starts with its size, and holds only numbers, flags and raw pointers.
unsafe impl Growing for ClipInfo {}
ends_with!(ClipInfo, reserved);

/// Takes the clip of a name.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_clip(
    archive: Option<&Archive>,
    name: Name,
    clip: Option<&mut *mut Clip>,
) -> Status {
    create(clip, || Ok(need(archive)?.clip(name.text()?)?))
}

/// Takes the clip at an index.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_clip_at(
    archive: Option<&Archive>,
    index: usize,
    clip: Option<&mut *mut Clip>,
) -> Status {
    create(clip, || nth("clip", need(archive)?.clips(), index))
}

/// Frees a clip.
#[unsafe(no_mangle)]
pub extern "C" fn throng_clip_free(clip: Option<Box<Clip>>) {
    free(clip);
}

/// Whether two handles stand for the same clip of archives with the same bytes. Either may be null,
/// which is the same only as null.
#[unsafe(no_mangle)]
pub extern "C" fn throng_clip_is_same(clip: Option<&Clip>, other: Option<&Clip>) -> bool {
    clip == other
}

/// Describes a clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_clip_info(clip: Option<&Clip>, info: *mut ClipInfo) -> Status {
    guard(|| {
        let clip = need(clip)?;
        let found = ClipInfo {
            size: 0,
            name: clip.name().into(),
            frames: clip.frame_count(),
            duration: clip.duration(),
            additive: match clip.additive() {
                None => ADDITIVE_NONE,
                Some(AdditiveSpace::Root) => ADDITIVE_ROOT,
                Some(_) => ADDITIVE_LOCAL,
            },
            bounds: clip.bounds(),
            ground_velocity: clip.ground_velocity().unwrap_or_default(),
            is_loop: clip.is_loop(),
            reserved: [MaybeUninit::zeroed(); _],
        };
        // SAFETY: the crate's contract.
        unsafe { write(info, found) }
    })
}

/// Makes a set of one or more clips of one skeleton, from any archives. They must all be ordinary,
/// or all additive in one space. Tracks that no clip of a set moves cost nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_clip_set_new(
    clips: *const Option<&Clip>,
    count: usize,
    set: Option<&mut *mut ClipSet>,
) -> Status {
    // SAFETY: the crate's contract.
    create(set, || Ok(ClipSet::new(unsafe { handles(clips, count) }?)?))
}

/// Frees a clip set.
#[unsafe(no_mangle)]
pub extern "C" fn throng_clip_set_free(set: Option<Box<ClipSet>>) {
    free(set);
}
