//! Masks, blend profiles, bodies, sockets and layer settings: stored ones, and those made here.

use crate::arguments::{Name, array, change, create, free, need, nth, unknown};
use crate::status::Status;
use throng::{Archive, Body, Clip, Layer, Mask, Profile, Socket};

/// At progress a, a bone with factor f gives the incoming pose the weight fa / (fa + 1 - a).
pub const PROFILE_BY_WEIGHT: u32 = 0;
/// A bone with factor f, from 0 to 1, is done at progress f.
pub const PROFILE_BY_TIME: u32 = 1;

/// A bone's transform: scale first, then rotate, then translate.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Transform {
    /// In the parent's units, which are metres unless a bone above is scaled.
    pub translation: [f32; 3],
    /// A unit quaternion, xyzw.
    pub rotation: [f32; 4],
    /// Per axis.
    pub scale: [f32; 3],
}

/// How one chain of a root-space layer mixes the overlay with the locomotion. Each is from 0 to 1.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sliders {
    /// From the locomotion's rotation in root space to the overlay's.
    pub base: f32,
    /// How much of the locomotion's difference from the base pose is put on the overlay.
    pub additive: f32,
    /// From mixing in root space to mixing in each bone's own.
    pub local: f32,
    /// From leaving the locomotion as it is to the whole result.
    pub global: f32,
}

impl From<&Sliders> for throng::Sliders {
    fn from(&Sliders { base, additive, local, global }: &Sliders) -> Self {
        Self { base, additive, local, global }
    }
}

impl From<throng::Sliders> for Sliders {
    fn from(throng::Sliders { base, additive, local, global }: throng::Sliders) -> Self {
        Self { base, additive, local, global }
    }
}

/// Takes the stored mask of a name.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_mask(
    archive: Option<&Archive>,
    name: Name,
    mask: Option<&mut *mut Mask>,
) -> Status {
    create(mask, || Ok(need(archive)?.mask(name.text()?)?))
}

/// Makes a mask from a weight for each bone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_from_weights(
    archive: Option<&Archive>,
    weights: *const f32,
    count: usize,
    mask: Option<&mut *mut Mask>,
) -> Status {
    create(mask, || {
        // SAFETY: the crate's contract.
        let weights = unsafe { array(weights, count) }?;
        Ok(Mask::from_weights(&need(archive)?.skeleton(), weights)?)
    })
}

/// Makes a mask of a bone and all under it. The weight rises over the first `feather` levels.
#[unsafe(no_mangle)]
pub extern "C" fn throng_mask_subtree(
    archive: Option<&Archive>,
    bone: Name,
    feather: usize,
    mask: Option<&mut *mut Mask>,
) -> Status {
    create(mask, || Ok(Mask::subtree(&need(archive)?.skeleton(), bone.text()?, feather)?))
}

/// Makes a mask of a humanoid's spine and all under it, but never its legs.
#[unsafe(no_mangle)]
pub extern "C" fn throng_mask_upper_body(
    archive: Option<&Archive>,
    feather: usize,
    mask: Option<&mut *mut Mask>,
) -> Status {
    create(mask, || Ok(Mask::upper_body(&need(archive)?.skeleton(), feather)?))
}

/// Adds a bone and all under it to a mask.
#[unsafe(no_mangle)]
pub extern "C" fn throng_mask_add(mask: Option<&mut Mask>, bone: Name, feather: usize) -> Status {
    change(mask, |mask| Ok(mask.with(bone.text()?, feather)?))
}

/// Takes a bone and all under it out of a mask.
#[unsafe(no_mangle)]
pub extern "C" fn throng_mask_remove(
    mask: Option<&mut Mask>,
    bone: Name,
    feather: usize,
) -> Status {
    change(mask, |mask| Ok(mask.without(bone.text()?, feather)?))
}

/// Frees a mask.
#[unsafe(no_mangle)]
pub extern "C" fn throng_mask_free(mask: Option<Box<Mask>>) {
    free(mask);
}

/// Takes the stored blend profile of a name.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_profile(
    archive: Option<&Archive>,
    name: Name,
    profile: Option<&mut *mut Profile>,
) -> Status {
    create(profile, || Ok(need(archive)?.profile(name.text()?)?))
}

/// Makes an empty blend profile. `mode` is a `THRONG_PROFILE_` constant.
#[unsafe(no_mangle)]
pub extern "C" fn throng_profile_new(
    archive: Option<&Archive>,
    mode: u32,
    profile: Option<&mut *mut Profile>,
) -> Status {
    create(profile, || match mode {
        PROFILE_BY_WEIGHT => Ok(Profile::by_weight(&need(archive)?.skeleton())),
        PROFILE_BY_TIME => Ok(Profile::by_time(&need(archive)?.skeleton())),
        _ => Err(unknown("PROFILE", mode)),
    })
}

/// Gives the bones that a mask covers a factor.
#[unsafe(no_mangle)]
pub extern "C" fn throng_profile_add(
    profile: Option<&mut Profile>,
    bones: Option<&Mask>,
    factor: f32,
) -> Status {
    change(profile, |profile| Ok(profile.with(need(bones)?, factor)?))
}

/// Frees a blend profile.
#[unsafe(no_mangle)]
pub extern "C" fn throng_profile_free(profile: Option<Box<Profile>>) {
    free(profile);
}

/// Takes the stored body of a name.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_body(
    archive: Option<&Archive>,
    name: Name,
    body: Option<&mut *mut Body>,
) -> Status {
    create(body, || Ok(need(archive)?.body(name.text()?)?))
}

/// Takes the stored body at an index.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_body_at(
    archive: Option<&Archive>,
    index: usize,
    body: Option<&mut *mut Body>,
) -> Status {
    create(body, || nth("body", need(archive)?.bodies(), index))
}

/// Makes a body whose bones are `factors` times as far from their parents as the skeleton's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_body_stretched(
    archive: Option<&Archive>,
    name: Name,
    factors: *const f32,
    count: usize,
    body: Option<&mut *mut Body>,
) -> Status {
    create(body, || {
        // SAFETY: the crate's contract.
        let factors = unsafe { array(factors, count) }?;
        Ok(Body::stretched(name.text()?, &need(archive)?.skeleton(), factors)?)
    })
}

/// Frees a body.
#[unsafe(no_mangle)]
pub extern "C" fn throng_body_free(body: Option<Box<Body>>) {
    free(body);
}

/// Takes the stored socket of a name.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_socket(
    archive: Option<&Archive>,
    name: Name,
    socket: Option<&mut *mut Socket>,
) -> Status {
    create(socket, || Ok(need(archive)?.socket(name.text()?)?))
}

/// Makes a socket at `offset` in the frame of a bone, or with null at the bone itself.
#[unsafe(no_mangle)]
pub extern "C" fn throng_socket_new(
    archive: Option<&Archive>,
    name: Name,
    bone: Name,
    offset: Option<&Transform>,
    socket: Option<&mut *mut Socket>,
) -> Status {
    create(socket, || {
        let offset = offset.map_or(throng::Transform::IDENTITY, |&offset| {
            let Transform { translation, rotation, scale } = offset;
            throng::Transform { translation, rotation, scale }
        });
        Ok(Socket::new(name.text()?, &need(archive)?.skeleton(), bone.text()?, offset)?)
    })
}

/// Frees a socket.
#[unsafe(no_mangle)]
pub extern "C" fn throng_socket_free(socket: Option<Box<Socket>>) {
    free(socket);
}

/// Takes the stored setting of a root-space layer.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_layer(
    archive: Option<&Archive>,
    name: Name,
    layer: Option<&mut *mut Layer>,
) -> Status {
    create(layer, || Ok(need(archive)?.layer(name.text()?)?))
}

/// Takes the stored setting at an index.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_layer_at(
    archive: Option<&Archive>,
    index: usize,
    layer: Option<&mut *mut Layer>,
) -> Status {
    create(layer, || nth("layer", need(archive)?.layers()?.into_iter(), index))
}

/// Makes a setting of a root-space layer that loops `overlay`, with no chains. The locomotion's
/// difference is measured from the first frame of `base`, or with null from the rest pose.
#[unsafe(no_mangle)]
pub extern "C" fn throng_layer_new(
    overlay: Option<&Clip>,
    base: Option<&Clip>,
    layer: Option<&mut *mut Layer>,
) -> Status {
    create(layer, || Ok(base.into_iter().fold(Layer::new(need(overlay)?), Layer::base)))
}

/// Gives a setting a chain: the bones to which a mask gives any weight.
#[unsafe(no_mangle)]
pub extern "C" fn throng_layer_add_chain(
    layer: Option<&mut Layer>,
    name: Name,
    bones: Option<&Mask>,
    sliders: Option<&Sliders>,
) -> Status {
    change(layer, |layer| Ok(layer.chain(name.text()?, need(bones)?, need(sliders)?.into())))
}

/// Frees a layer's setting.
#[unsafe(no_mangle)]
pub extern "C" fn throng_layer_free(layer: Option<Box<Layer>>) {
    free(layer);
}
