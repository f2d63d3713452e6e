//! The calls that mix batches.

use super::handle::{Poses, target};
use crate::arguments::{array, need};
use crate::library::parts::Sliders;
use crate::status::{Status, guard, invalid};
use throng::{Mask, Profile};

// Arrays of sliders are used in place, as those of the Rust API, which has the same fields.
const _: () = assert!(size_of::<Sliders>() == size_of::<throng::Sliders>());

/// The most batches that one blend may read.
pub const MAX_BLEND_BATCHES: usize = 15;

/// One batch of a blend.
#[repr(C)]
pub struct BlendBatch<'a> {
    /// Its poses.
    pub poses: Option<&'a Poses>,
    /// A weight for each pose.
    pub weights: *const f32,
    /// Multiplies the weight for each bone; may be null.
    pub mask: Option<&'a Mask>,
}

/// Replaces the poses by the blend of other batches, each of which has `count` weights. Each bone's
/// weights are normalised on their own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_blend(
    poses: *mut Poses,
    inputs: *const BlendBatch,
    input_count: usize,
    count: usize,
) -> Status {
    guard(|| {
        if !(1..=MAX_BLEND_BATCHES).contains(&input_count) {
            return Err(invalid(format!(
                "a blend takes 1 to {MAX_BLEND_BATCHES} batches, not {input_count}; \
                 blend more in steps"
            )));
        }
        // SAFETY: the crate's contract.
        let given = unsafe { array(inputs, input_count) }?;
        // SAFETY: the crate's contract.
        let poses = unsafe { target(poses, given.iter().map(|input| input.poses)) }?;
        let mut inputs = [(&need(given[0].poses)?.batch, &[][..], None); MAX_BLEND_BATCHES];
        for (input, given) in inputs.iter_mut().zip(given) {
            // SAFETY: the crate's contract.
            let weights = unsafe { array(given.weights, count) }?;
            *input = (&need(given.poses)?.batch, weights, given.mask);
        }
        Ok(poses.batch.blend(&inputs[..input_count])?)
    })
}

/// Lays each of `top`'s poses over this batch's, by its weight (0 to 1) times the mask, in local
/// space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_overlay(
    poses: *mut Poses,
    top: Option<&Poses>,
    weights: *const f32,
    count: usize,
    mask: Option<&Mask>,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract.
        let (poses, weights) = unsafe { (target(poses, [top])?, array(weights, count)?) };
        Ok(poses.batch.overlay(&need(top)?.batch, weights, need(mask)?)?)
    })
}

/// Fades each pose into `incoming`'s as its progress goes from 0 to 1. The profile may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_transition(
    poses: *mut Poses,
    incoming: Option<&Poses>,
    progress: *const f32,
    count: usize,
    profile: Option<&Profile>,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract.
        let (poses, progress) = unsafe { (target(poses, [incoming])?, array(progress, count)?) };
        Ok(poses.batch.transition(&need(incoming)?.batch, progress, profile)?)
    })
}

/// Multiplies every number of each pose by its scale, to start an accumulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_overwrite(
    poses: Option<&mut Poses>,
    scales: *const f32,
    count: usize,
) -> Status {
    // SAFETY: the crate's contract.
    guard(|| Ok(need(poses)?.batch.overwrite(unsafe { array(scales, count) }?)?))
}

/// Adds each of `other`'s poses times its scale. Rotations take the short arc and are not
/// normalised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_add(
    poses: *mut Poses,
    other: Option<&Poses>,
    scales: *const f32,
    count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract.
        let (poses, scales) = unsafe { (target(poses, [other])?, array(scales, count)?) };
        Ok(poses.batch.add(&need(other)?.batch, scales)?)
    })
}

/// As `throng_poses_add`, but `bone_weights`, which has a weight for each bone of each pose in
/// turn, replaces the scales for all but float tracks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_add_per_bone(
    poses: *mut Poses,
    other: Option<&Poses>,
    scales: *const f32,
    count: usize,
    bone_weights: *const f32,
    bone_weight_count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract.
        let (poses, scales, bone_weights) = unsafe {
            (
                target(poses, [other])?,
                array(scales, count)?,
                array(bone_weights, bone_weight_count)?,
            )
        };
        Ok(poses.batch.add_per_bone(&need(other)?.batch, scales, bone_weights)?)
    })
}

/// Scales every rotation to unit length, to end an accumulation.
#[unsafe(no_mangle)]
pub extern "C" fn throng_poses_normalize(poses: Option<&mut Poses>) -> Status {
    guard(|| Ok(need(poses)?.batch.normalize()?))
}

/// Applies poses that were sampled from additive clips, each by its weight times the mask, which
/// may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_additive(
    poses: *mut Poses,
    deltas: Option<&Poses>,
    weights: *const f32,
    count: usize,
    mask: Option<&Mask>,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract.
        let (poses, weights) = unsafe { (target(poses, [deltas])?, array(weights, count)?) };
        Ok(poses.batch.additive(&need(deltas)?.batch, weights, mask)?)
    })
}

/// Lays `overlay` on the poses in root space; their difference is measured from `base`. A chain is
/// the bones to which a mask gives any weight, and `sliders` has an item for each chain of each
/// pose in turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_layer(
    poses: *mut Poses,
    base: Option<&Poses>,
    overlay: Option<&Poses>,
    chains: *const Option<&Mask>,
    chain_count: usize,
    sliders: *const Sliders,
    slider_count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract; both kinds of sliders are `repr(C)` with the same fields.
        let (poses, chains, sliders) = unsafe {
            (
                target(poses, [base, overlay])?,
                array(chains, chain_count)?,
                array(sliders.cast::<throng::Sliders>(), slider_count)?,
            )
        };
        let chains = poses.descriptions.chains(chains)?;
        Ok(poses.batch.layer(&need(base)?.batch, &need(overlay)?.batch, chains, sliders)?)
    })
}
