//! Builds programs, and names their parts.

pub(crate) mod aim;
pub(crate) mod ik;
mod stack;

use crate::arguments::{Name, answer, array, create, free, need, nth};
use crate::status::{Result, Status, guard, invalid};
use throng::{Archive, ClipSet, MirrorMap, Program, ProgramBuilder, RetargetMap};

/// A place where each character plays a clip of its own. Two programs that are built by the same
/// calls have the same handles, of this kind and of those below.
pub type Slot = u32;
/// A number that each character has its own value of.
pub type Parameter = u32;
/// A list of weights that each character has its own values of.
pub type BoneWeights = u32;
/// A place where each character has its own goal, which it reaches for or looks at.
pub type GoalSlot = u32;
/// A root-space layer, in which each character has its own setting.
pub type LayerSlot = u32;
/// A place where each character can play a clip once, over whatever else it plays.
pub type OneShotSlot = u32;
/// A place where each character can take on a pose of the host's, such as a ragdoll's.
pub type HostPoseSlot = u32;
/// One of a program's state machines.
pub type MachineSlot = u32;
/// A state of one of a program's machines, which may be a whole nested machine.
pub type State = u32;
/// One of the sets of gaits and idle that a program's locomotion has.
pub type Style = u32;

const FROM_CONSTANT: u32 = 0;
const FROM_PARAMETER: u32 = 1;
const FROM_SLOT: u32 = 2;

/// The weight of an operation. Make one with a `throng_weight_` function.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Weight {
    source: u32,
    handle: u32,
    constant: f32,
}

impl Weight {
    pub(crate) fn get(self) -> Result<throng::Weight> {
        match self.source {
            FROM_CONSTANT => Ok(self.constant.into()),
            FROM_PARAMETER => Ok(throng::Parameter::from_bits(self.handle).into()),
            FROM_SLOT => Ok(throng::Slot::from_bits(self.handle).into()),
            _ => Err(invalid("a weight is malformed; make it with a throng_weight_ function")),
        }
    }
}

/// The same weight for every character.
#[unsafe(no_mangle)]
pub extern "C" fn throng_weight_constant(constant: f32) -> Weight {
    Weight { source: FROM_CONSTANT, handle: 0, constant }
}

/// Each character's value of a parameter, as a weight.
#[unsafe(no_mangle)]
pub extern "C" fn throng_weight_parameter(parameter: Parameter) -> Weight {
    Weight { source: FROM_PARAMETER, handle: parameter, constant: 0.0 }
}

/// Each character's weight of a slot.
#[unsafe(no_mangle)]
pub extern "C" fn throng_weight_slot(slot: Slot) -> Weight {
    Weight { source: FROM_SLOT, handle: slot, constant: 0.0 }
}

/// An archive's mirror map of a name, or with null its first.
pub(crate) fn mirror_map(archive: Option<&Archive>, name: Name) -> Result<MirrorMap> {
    match name.optional()? {
        Some(name) => Ok(need(archive)?.mirror_map(name)?),
        None => nth("mirror map", need(archive)?.mirror_maps(), 0),
    }
}

/// An archive's retarget map of a name, or with null its first.
pub(crate) fn retarget_map(archive: Option<&Archive>, name: Name) -> Result<RetargetMap> {
    match name.optional()? {
        Some(name) => Ok(need(archive)?.retarget_map(name)?),
        None => nth("retarget map", need(archive)?.retarget_maps(), 0),
    }
}

/// Adds an operation that has no result.
pub(crate) fn add(
    builder: Option<&mut ProgramBuilder>,
    body: impl FnOnce(&mut ProgramBuilder) -> Result<&mut ProgramBuilder>,
) -> Status {
    guard(|| body(need(builder)?).map(drop))
}

/// Starts a program that poses an archive's skeleton. Its operations work on a stack of poses, in
/// the order that they are added, and must leave one.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_builder_new(
    archive: Option<&Archive>,
    builder: Option<&mut *mut ProgramBuilder>,
) -> Status {
    create(builder, || Ok(Program::builder(&need(archive)?.skeleton())))
}

/// Frees a builder that was not built.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_builder_free(builder: Option<Box<ProgramBuilder>>) {
    free(builder);
}

/// Checks the operations. Whether or not that succeeds, it frees the builder and sets it to null.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_build(
    builder: Option<&mut Option<Box<ProgramBuilder>>>,
    program: Option<&mut *mut Program>,
) -> Status {
    let builder = builder.and_then(Option::take);
    create(program, || Ok(need(builder)?.build()?))
}

/// Frees a program.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_free(program: Option<Box<Program>>) {
    free(program);
}

/// Declares a slot in which each character may play any clip of a set. It starts empty.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_slot(
    builder: Option<&mut ProgramBuilder>,
    clips: Option<&ClipSet>,
    slot: Option<&mut Slot>,
) -> Status {
    answer(slot, || Ok(need(builder)?.slot(need(clips)?).to_bits()))
}

/// Declares a number for each character. A name stands for one parameter throughout a program, its
/// graphs included.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_parameter(
    builder: Option<&mut ProgramBuilder>,
    name: Name,
    initial: f32,
    parameter: Option<&mut Parameter>,
) -> Status {
    answer(parameter, || Ok(need(builder)?.parameter(name.text()?, initial).to_bits()))
}

/// Declares a list of weights for each character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_program_bone_weights(
    builder: Option<&mut ProgramBuilder>,
    initial: *const f32,
    count: usize,
    list: Option<&mut BoneWeights>,
) -> Status {
    // SAFETY: the crate's contract.
    answer(list, || Ok(need(builder)?.bone_weights(unsafe { array(initial, count) }?).to_bits()))
}

/// Sets how many fades may be under way at once in each layer or graph that is added after this
/// call: from 1 to 4, and 3 by default.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_live_fades(
    builder: Option<&mut ProgramBuilder>,
    count: usize,
) -> Status {
    add(builder, |builder| Ok(builder.live_fades(count)))
}
