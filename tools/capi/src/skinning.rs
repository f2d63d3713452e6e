//! Skinning on the CPU.

use crate::arguments::{Growing, array, array_mut, create, ends_with, free, need, read};
use crate::crowd::builder::simd_of;
use crate::crowd::layout::{FORMAT_DEFAULT, format};
use crate::status::{Status, guard};
use throng::SkinnedMesh;

/// A mesh as it is bound, and how it is to be skinned. Its arrays have no gaps.
#[repr(C)]
pub struct Vertices {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// How many vertices there are.
    pub count: usize,
    /// Three floats for each vertex.
    pub positions: *const f32,
    /// Three floats for each vertex, or null.
    pub normals: *const f32,
    /// How many joints and weights each vertex has. Four is usual.
    pub influences: usize,
    /// Indices into the palette. One whose weight is zero is ignored.
    pub joints: *const u16,
    /// Each vertex's are divided by their sum, which must be over zero.
    pub weights: *const f32,
    /// The `THRONG_FORMAT_` constant of the palettes, which must be matrices of floats.
    pub format: u32,
    /// A `THRONG_SIMD_` constant.
    pub simd: u32,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growing for Vertices {}
ends_with!(Vertices, simd);

/// Copies a mesh's vertices, for any number of characters and threads to be skinned from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_skinned_mesh_new(
    vertices: *const Vertices,
    mesh: Option<&mut *mut SkinnedMesh>,
) -> Status {
    create(mesh, || {
        // SAFETY: the crate's contract.
        let given = unsafe { read(vertices) }?;
        let influences = given.count.saturating_mul(given.influences);
        // SAFETY: the crate's contract.
        let (positions, joints, weights) = unsafe {
            (
                array(given.positions.cast(), given.count)?,
                array(given.joints, influences)?,
                array(given.weights, influences)?,
            )
        };
        let mut mesh =
            SkinnedMesh::new(positions, joints, weights)?.with_simd(simd_of(given.simd)?)?;
        if !given.normals.is_null() {
            // SAFETY: the crate's contract.
            mesh = mesh.with_normals(unsafe { array(given.normals.cast(), given.count) }?)?;
        }
        if given.format != FORMAT_DEFAULT {
            mesh = mesh.with_format(format(given.format)?)?;
        }
        Ok(mesh)
    })
}

/// Frees a mesh.
#[unsafe(no_mangle)]
pub extern "C" fn throng_skinned_mesh_free(mesh: Option<Box<SkinnedMesh>>) {
    free(mesh);
}

/// Writes where one character's row of a palette takes each of the mesh's `count` vertices, as three
/// floats each and in the palette's space. `normals` may be null; they come out of unit length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_skinned_mesh_skin(
    mesh: Option<&SkinnedMesh>,
    palette: *const f32,
    palette_floats: usize,
    positions: *mut f32,
    normals: *mut f32,
    count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract.
        let (palette, positions, normals) = unsafe {
            (
                array(palette, palette_floats)?,
                array_mut(positions.cast(), count)?,
                if normals.is_null() { None } else { Some(array_mut(normals.cast(), count)?) },
            )
        };
        Ok(need(mesh)?.skin(palette, positions, normals)?)
    })
}
