//! The choices that are fixed when a crowd is built.

use super::layout::Layout;
use crate::arguments::{change, create, free, need, read, unknown};
use crate::status::{Result, Status};
use throng::{Body, CrowdBuilder, Mask, Program, RootMotion, Simd};

/// Characters play in place.
pub const ROOT_MOTION_IGNORE: u32 = 0;
/// Each step is worked out for `throng_crowd_root_motion`.
pub const ROOT_MOTION_REPORT: u32 = 1;
/// Each step also moves its character.
pub const ROOT_MOTION_APPLY: u32 = 2;

/// The widest vector instructions that the CPU has.
pub const SIMD_BEST: u32 = 0;
/// SSE2 or NEON.
pub const SIMD_PORTABLE: u32 = 1;
/// AVX2 with FMA and F16C.
pub const SIMD_AVX2: u32 = 2;
/// AVX-512 F, BW and DQ.
pub const SIMD_AVX512: u32 = 3;

pub(crate) fn simd_of(simd: u32) -> Result<Simd> {
    match simd {
        SIMD_BEST => Ok(Simd::best()),
        SIMD_PORTABLE => Ok(Simd::Portable),
        SIMD_AVX2 => Ok(Simd::Avx2),
        SIMD_AVX512 => Ok(Simd::Avx512),
        _ => Err(unknown("SIMD", simd)),
    }
}

/// Starts a crowd with room for `capacity` characters.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_builder_new(
    program: Option<&Program>,
    capacity: usize,
    builder: Option<&mut *mut CrowdBuilder>,
) -> Status {
    create(builder, || Ok(throng::Crowd::builder(need(program)?, capacity)))
}

/// Frees a crowd's builder.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_builder_free(builder: Option<Box<CrowdBuilder>>) {
    free(builder);
}

/// Adds an output, counted from 0. Without any there is one default palette.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_builder_add_output(
    builder: Option<&mut CrowdBuilder>,
    layout: *const Layout,
) -> Status {
    // SAFETY: the crate's contract.
    change(builder, |builder| Ok(builder.output(unsafe { read(layout)?.get() }?)))
}

/// Adds a body, counted from 1; body 0 is the skeleton's own.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_builder_add_body(
    builder: Option<&mut CrowdBuilder>,
    body: Option<&Body>,
) -> Status {
    change(builder, |builder| Ok(builder.bodies([need(body)?.clone()])))
}

/// Adds a level of detail, counted from 1. Bones to which `kept` gives no weight stay at rest.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_builder_add_detail(
    builder: Option<&mut CrowdBuilder>,
    kept: Option<&Mask>,
) -> Status {
    change(builder, |builder| Ok(builder.detail(need(kept)?)))
}

/// Chooses what happens to root motion, by a `THRONG_ROOT_MOTION_` constant.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_builder_set_root_motion(
    builder: Option<&mut CrowdBuilder>,
    mode: u32,
) -> Status {
    change(builder, |builder| {
        Ok(builder.root_motion(match mode {
            ROOT_MOTION_IGNORE => RootMotion::Ignore,
            ROOT_MOTION_REPORT => RootMotion::Report,
            ROOT_MOTION_APPLY => RootMotion::Apply,
            _ => return Err(unknown("ROOT_MOTION", mode)),
        }))
    })
}

/// Sets how many events one character may fire in one frame: 4 by default.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_builder_set_events_per_character(
    builder: Option<&mut CrowdBuilder>,
    count: usize,
) -> Status {
    change(builder, |builder| Ok(builder.events_per_character(count)))
}

/// Fires the clips' sync markers as events too. Baking finds one where each foot lands, named
/// `left_foot_down` or `right_foot_down`. Clips that are laid over the pose fire none.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_builder_add_footfall_events(
    builder: Option<&mut CrowdBuilder>,
) -> Status {
    change(builder, |builder| Ok(builder.footfall_events()))
}

/// Lets characters lag, and gives each this interval at first. See
/// `throng_crowd_set_advance_interval`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_builder_set_advance_interval(
    builder: Option<&mut CrowdBuilder>,
    frames: u8,
) -> Status {
    change(builder, |builder| Ok(builder.advance_interval(frames)))
}

/// Sets how many poses of the host's the characters may have at once; 64 by default. Each
/// takes 32 bytes for a bone, if the program has a slot for them.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_builder_set_host_poses(
    builder: Option<&mut CrowdBuilder>,
    count: usize,
) -> Status {
    change(builder, |builder| Ok(builder.host_poses(count)))
}

/// Chooses the vector instructions, by a `THRONG_SIMD_` constant.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_builder_set_simd(
    builder: Option<&mut CrowdBuilder>,
    simd: u32,
) -> Status {
    change(builder, |builder| Ok(builder.simd(simd_of(simd)?)))
}

/// Sets how many of the crowd's jobs may run at once; by default, one for each core. The library
/// starts no thread if this is set and either is 1 or the host runs the jobs.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_builder_set_threads(
    builder: Option<&mut CrowdBuilder>,
    count: usize,
) -> Status {
    change(builder, |builder| Ok(builder.threads(count)))
}
