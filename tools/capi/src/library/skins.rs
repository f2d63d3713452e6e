//! The joints of skins, and their inverse bind matrices.

use crate::arguments::{array_mut, list, need, nth};
use crate::status::{Status, guard};
use throng::{Archive, Body};

/// A 3x4 matrix.
#[repr(C)]
pub struct Matrix {
    /// Row after row; the translation is at 3, 7 and 11.
    pub by_rows: [f32; 12],
}

/// Lists the bone of each joint of a skin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_skin_joints(
    archive: Option<&Archive>,
    skin: usize,
    bones: *mut usize,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    guard(|| {
        let skeleton = need(archive)?.skeleton();
        let (_, joints) = nth("skin", skeleton.skins(), skin)?;
        // SAFETY: the crate's contract.
        list(joints.into_iter(), unsafe { array_mut(bones, capacity) }?, count)
    })
}

/// Lists the inverse bind matrix of each joint of a skin. A joint's entry of `THRONG_CONTENT_SKIN`
/// is its bone's of `THRONG_CONTENT_BONES` times this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_inverse_binds(
    archive: Option<&Archive>,
    skin: usize,
    matrices: *mut Matrix,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    guard(|| {
        let skeleton = need(archive)?.skeleton();
        let all = skeleton.inverse_binds(skin)?.iter().map(|&by_rows| Matrix { by_rows });
        // SAFETY: the crate's contract.
        list(all, unsafe { array_mut(matrices, capacity) }?, count)
    })
}

/// As `throng_archive_inverse_binds`, for a body's own skins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_body_inverse_binds(
    body: Option<&Body>,
    skin: usize,
    matrices: *mut Matrix,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    guard(|| {
        let all = need(body)?.inverse_binds(skin)?.iter().map(|&by_rows| Matrix { by_rows });
        // SAFETY: the crate's contract.
        list(all, unsafe { array_mut(matrices, capacity) }?, count)
    })
}
