//! The host's ground, as a C function.

use std::ffi::c_void;
use std::mem::offset_of;

/// A place where a foot needs to know the ground.
#[repr(C)]
pub struct GroundPoint {
    /// In world space. It comes with the character's own height; set the ground's as its Y.
    pub position: [f32; 3],
    /// The character's row.
    pub row: u32,
    /// It comes as +Y; set the ground's normal, which need not be of unit length.
    pub normal: [f32; 3],
}

// The runtime's points are handed to C in place.
const _: () = assert!(
    size_of::<GroundPoint>() == size_of::<throng::GroundPoint>()
        && offset_of!(GroundPoint, row) == offset_of!(throng::GroundPoint, row)
        && offset_of!(GroundPoint, normal) == offset_of!(throng::GroundPoint, normal)
);

/// Sets the ground under each point. It is called on several threads at once, and must not call
/// the crowd, throw or jump out.
pub type Ground =
    Option<unsafe extern "C" fn(context: *mut c_void, points: *mut GroundPoint, count: usize)>;

#[derive(Default)]
pub(super) struct HostGround(pub Ground, pub *mut c_void);

// SAFETY: the header tells the host that its function is called on several threads at once.
unsafe impl Sync for HostGround {}

impl throng::Ground for HostGround {
    fn probe(&self, points: &mut [throng::GroundPoint]) {
        if let Some(probe) = self.0 {
            // SAFETY: the host gave the function and its context for this frame or call, and the two
            // kinds of point have one layout.
            unsafe { probe(self.1, points.as_mut_ptr().cast(), points.len()) }
        }
    }
}
