//! The operations that solve: IK, planted feet and matching.

use super::{GoalSlot, Weight, add};
use crate::arguments::{
    Growing, Name, answer, change, create, ends_with, free, need, read, unknown,
};
use crate::status::{Result, Status};
use std::mem::MaybeUninit;
use throng::{Feet, Limb, Matching, ProgramBuilder, Socket};

/// A humanoid's left arm, which moves the hand.
pub const LIMB_LEFT_ARM: u32 = 0;
/// Its right arm.
pub const LIMB_RIGHT_ARM: u32 = 1;
/// Its left leg, which moves the foot.
pub const LIMB_LEFT_LEG: u32 = 2;
/// Its right leg.
pub const LIMB_RIGHT_LEG: u32 = 3;
/// Its pelvis, which moves the whole body; for matching only.
pub const LIMB_PELVIS: u32 = 4;

pub(crate) fn limb_of(limb: u32) -> Result<Limb> {
    match limb {
        LIMB_LEFT_ARM => Ok(Limb::LeftArm),
        LIMB_RIGHT_ARM => Ok(Limb::RightArm),
        LIMB_LEFT_LEG => Ok(Limb::LeftLeg),
        LIMB_RIGHT_LEG => Ok(Limb::RightLeg),
        LIMB_PELVIS => Ok(Limb::Pelvis),
        _ => Err(unknown("LIMB", limb)),
    }
}

/// A limb of two bones that reaches for a goal.
#[repr(C)]
pub struct TwoBoneIk {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// The upper, middle and end joints of any limb; or nulls, for `limb`.
    pub joints: [Name; 3],
    /// With `joints`: the axis, in the middle bone's frame, about which bending is a positive turn.
    pub hinge: [f32; 3],
    /// Without `joints`: a `THRONG_LIMB_` constant.
    pub limb: u32,
    /// Beyond this share of its length the limb straightens ever more slowly; 0 turns that off.
    pub soften: f32,
    /// Whether the end keeps its local rotation, rather than its model rotation or the goal's.
    pub keep_local_rotation: bool,
    /// Never read. It fills the struct up, so that a later field changes its size.
    pub reserved: [MaybeUninit<u8>; 3],
}

// SAFETY: it starts with its size, and holds only numbers, flags and names that may be null.
unsafe impl Growing for TwoBoneIk {}
ends_with!(TwoBoneIk, reserved);

impl TwoBoneIk {
    pub(crate) fn get(&self) -> Result<throng::TwoBoneIk> {
        let [upper, middle, end] = &self.joints;
        let mut ik = match upper.optional()? {
            Some(upper) => throng::TwoBoneIk::new([upper, middle.text()?, end.text()?], self.hinge),
            None => throng::TwoBoneIk::limb(limb_of(self.limb)?),
        };
        if self.soften != 0.0 {
            ik = ik.soften(self.soften);
        }
        if self.keep_local_rotation {
            ik = ik.keep_local_rotation();
        }
        Ok(ik)
    }
}

/// Makes a limb of the top pose reach for each character's goal, which is none at first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_program_two_bone_ik(
    builder: Option<&mut ProgramBuilder>,
    ik: *const TwoBoneIk,
    slot: Option<&mut GoalSlot>,
) -> Status {
    answer(slot, || {
        // SAFETY: the crate's contract.
        let ik = unsafe { read(ik) }?.get()?;
        Ok(need(builder)?.two_bone_ik(&ik).to_bits())
    })
}

/// Plants the top pose's feet on the frame's ground. Add it once, after all else but a host's pose.
/// `shuffle` is for characters that the host moves in ways that their clips do not: they take corrective steps.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_plant_feet(
    builder: Option<&mut ProgramBuilder>,
    weight: Weight,
    shuffle: bool,
) -> Status {
    add(builder, |builder| {
        let feet = Feet::default().weight(weight.get()?);
        Ok(builder.plant_feet(if shuffle { feet.shuffle() } else { feet }))
    })
}

/// Starts a list of what characters can match, and of what partners can match them by.
#[unsafe(no_mangle)]
pub extern "C" fn throng_matching_new(matching: Option<&mut *mut Matching>) -> Status {
    create(matching, || Ok(Matching::default()))
}

/// Lets a `THRONG_LIMB_` be matched. `reference` is the bone that is kept true, or null for the
/// hand, foot or hips.
#[unsafe(no_mangle)]
pub extern "C" fn throng_matching_add_limb(
    matching: Option<&mut Matching>,
    limb: u32,
    reference: Name,
) -> Status {
    change(matching, |matching| Ok(matching.limb(limb_of(limb)?, reference.optional()?)))
}

/// Lets partners name a bone as their master.
#[unsafe(no_mangle)]
pub extern "C" fn throng_matching_add_master(
    matching: Option<&mut Matching>,
    bone: Name,
) -> Status {
    change(matching, |matching| Ok(matching.master(bone.text()?)))
}

/// Lets partners name a socket as their master.
#[unsafe(no_mangle)]
pub extern "C" fn throng_matching_add_master_socket(
    matching: Option<&mut Matching>,
    socket: Option<&Socket>,
) -> Status {
    change(matching, |matching| Ok(matching.master_socket(need(socket)?)))
}

/// Frees a matching.
#[unsafe(no_mangle)]
pub extern "C" fn throng_matching_free(matching: Option<Box<Matching>>) {
    free(matching);
}

/// Matches the top pose to each character's partners. Add it once, before the feet are planted.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_match_contacts(
    builder: Option<&mut ProgramBuilder>,
    matching: Option<&Matching>,
) -> Status {
    add(builder, |builder| Ok(builder.match_contacts(need(matching)?)))
}
