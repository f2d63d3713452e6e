//! The calls that set one character's parameters.

use super::{Character, Crowd, control};
use crate::arguments::{Growing, Name, array, ends_with, need, read};
use crate::library::parts::Sliders;
use crate::program::{BoneWeights, GoalSlot, LayerSlot, Parameter, Slot};
use crate::status::{Result, Status};
use std::mem::MaybeUninit;
use throng::{Clip, Layer, Play};

/// Where a character is in the world.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Placement {
    /// The origin of its model space, in metres.
    pub position: [f32; 3],
    /// A unit quaternion, xyzw. All zeros read as no rotation.
    pub rotation: [f32; 4],
}

impl From<Placement> for throng::Placement {
    fn from(Placement { position, rotation }: Placement) -> Self {
        Self { position, rotation }
    }
}

impl From<throng::Placement> for Placement {
    fn from(throng::Placement { position, rotation }: throng::Placement) -> Self {
        Self { position, rotation }
    }
}

/// Where a limb reaches or a chain aims: in world space for a crowd, and in model space for a
/// batch of poses.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Goal {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// In metres.
    pub position: [f32; 3],
    /// From the input pose (0) to the solved one (1).
    pub weight: f32,
    /// The direction in which the elbow or knee points; zeros keep its animated side.
    pub pole: [f32; 3],
    /// The rotation that the end of the limb takes, xyzw; zeros leave it.
    pub rotation: [f32; 4],
    /// Never read. It fills the struct up, so that a later field changes its size.
    pub reserved: MaybeUninit<u32>,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growing for Goal {}
ends_with!(Goal, reserved);

impl From<Goal> for throng::Goal {
    fn from(given: Goal) -> Self {
        let mut goal = Self::at(given.position).weight(given.weight);
        if given.pole != [0.0; 3] {
            goal = goal.pole(given.pole);
        }
        if given.rotation != [0.0; 4] {
            goal = goal.rotation(given.rotation);
        }
        goal
    }
}

impl From<throng::Goal> for Goal {
    fn from(goal: throng::Goal) -> Self {
        Self {
            size: size_of::<Self>(),
            position: goal.point(),
            weight: goal.given_weight(),
            pole: goal.given_pole().unwrap_or_default(),
            rotation: goal.given_rotation().unwrap_or_default(),
            reserved: MaybeUninit::zeroed(),
        }
    }
}

/// Upright at a point, turned by `yaw` radians from +Z towards +X.
#[unsafe(no_mangle)]
pub extern "C" fn throng_placement(x: f32, y: f32, z: f32, yaw: f32) -> Placement {
    throng::Placement::new([x, y, z], yaw).into()
}

/// Starts a clip of a slot's set, `seconds` in. A negative speed plays backwards.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_play(
    crowd: Option<&mut Crowd>,
    character: Character,
    slot: Slot,
    clip: Option<&Clip>,
    looping: bool,
    seconds: f32,
    speed: f32,
    weight: f32,
) -> Status {
    control(crowd, character, |crowd, character| -> Result<()> {
        let play = if looping { Play::looping(need(clip)?) } else { Play::once(need(clip)?) };
        let play = play.time(seconds).speed(speed).weight(weight);
        Ok(crowd.play(character, throng::Slot::from_bits(slot), play)?)
    })
}

/// Jumps to a time, with no events and no root motion.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_seek(
    crowd: Option<&mut Crowd>,
    character: Character,
    slot: Slot,
    seconds: f32,
) -> Status {
    let slot = throng::Slot::from_bits(slot);
    control(crowd, character, |crowd, character| crowd.seek(character, slot, seconds))
}

/// Changes a slot's speed.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_speed(
    crowd: Option<&mut Crowd>,
    character: Character,
    slot: Slot,
    speed: f32,
) -> Status {
    let slot = throng::Slot::from_bits(slot);
    control(crowd, character, |crowd, character| crowd.set_speed(character, slot, speed))
}

/// Changes a slot's weight.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_weight(
    crowd: Option<&mut Crowd>,
    character: Character,
    slot: Slot,
    weight: f32,
) -> Status {
    let slot = throng::Slot::from_bits(slot);
    control(crowd, character, |crowd, character| crowd.set_weight(character, slot, weight))
}

/// Changes a parameter.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_parameter(
    crowd: Option<&mut Crowd>,
    character: Character,
    parameter: Parameter,
    value: f32,
) -> Status {
    let parameter = throng::Parameter::from_bits(parameter);
    control(crowd, character, |crowd, character| crowd.set_parameter(character, parameter, value))
}

/// Changes a list of bone weights, all of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_bone_weights(
    crowd: Option<&mut Crowd>,
    character: Character,
    list: BoneWeights,
    weights: *const f32,
    count: usize,
) -> Status {
    control(crowd, character, |crowd, character| -> Result<()> {
        // SAFETY: the crate's contract.
        let weights = unsafe { array(weights, count) }?;
        Ok(crowd.set_bone_weights(character, throng::BoneWeights::from_bits(list), weights)?)
    })
}

/// Fades a layer, over `seconds`, to a setting or with null to none.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_layer(
    crowd: Option<&mut Crowd>,
    character: Character,
    layer: LayerSlot,
    setting: Option<&Layer>,
    seconds: f32,
) -> Status {
    let layer = throng::LayerSlot::from_bits(layer);
    control(crowd, character, |crowd, character| {
        crowd.set_layer(character, layer, setting, seconds)
    })
}

/// Changes one chain of the setting that a layer was last given, at once.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_sliders(
    crowd: Option<&mut Crowd>,
    character: Character,
    layer: LayerSlot,
    chain: Name,
    sliders: Option<&Sliders>,
) -> Status {
    let layer = throng::LayerSlot::from_bits(layer);
    control(crowd, character, |crowd, character| -> Result<()> {
        Ok(crowd.set_sliders(character, layer, chain.text()?, need(sliders)?.into())?)
    })
}

/// Sets where a limb reaches or a chain aims. A weight of 0 leaves the pose as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_goal(
    crowd: Option<&mut Crowd>,
    character: Character,
    slot: GoalSlot,
    goal: *const Goal,
) -> Status {
    control(crowd, character, |crowd, character| -> Result<()> {
        // SAFETY: the crate's contract.
        let goal = unsafe { read(goal) }?.into();
        Ok(crowd.set_goal(character, throng::GoalSlot::from_bits(slot), goal)?)
    })
}

/// Moves a character as if it had walked there: planted feet stay where they are. This and
/// `throng_crowd_teleport` fail if a number is not finite.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_place(
    crowd: Option<&mut Crowd>,
    character: Character,
    placement: Placement,
) -> Status {
    control(crowd, character, |crowd, character| crowd.place(character, placement.into()))
}

/// Moves a character in a jump, which frees its feet and shows among the jumped rows.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_teleport(
    crowd: Option<&mut Crowd>,
    character: Character,
    placement: Placement,
) -> Status {
    control(crowd, character, |crowd, character| crowd.teleport(character, placement.into()))
}

/// Scales a whole character, and its travel.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_size(
    crowd: Option<&mut Crowd>,
    character: Character,
    size: f32,
) -> Status {
    control(crowd, character, |crowd, character| crowd.set_size(character, size))
}

/// Gives a character one of the crowd's bodies, or with 0 the skeleton's own.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_body(
    crowd: Option<&mut Crowd>,
    character: Character,
    body: usize,
) -> Status {
    control(crowd, character, |crowd, character| crowd.set_body(character, body))
}

/// Gives a character one of the crowd's levels of detail, or with 0 every bone.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_detail(
    crowd: Option<&mut Crowd>,
    character: Character,
    level: usize,
) -> Status {
    control(crowd, character, |crowd, character| crowd.set_detail(character, level))
}

/// Poses a character only once in this many frames. Its time, events and root motion go on,
/// unless it may lag: see `throng_crowd_set_advance_interval`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_interval(
    crowd: Option<&mut Crowd>,
    character: Character,
    frames: u8,
) -> Status {
    control(crowd, character, |crowd, character| crowd.set_interval(character, frames))
}

/// Lets a character take a step only once in this many frames while it is not posed, or with 0 not
/// at all. A step covers all the time since the last, with its events and root motion; until then,
/// time, state, heading and a placement that root motion moves read as they were. It catches up
/// before it is posed or given something else to play. The crowd's builder must have allowed this
/// with `throng_crowd_builder_set_advance_interval`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_advance_interval(
    crowd: Option<&mut Crowd>,
    character: Character,
    frames: u8,
) -> Status {
    control(crowd, character, |crowd, character| crowd.set_advance_interval(character, frames))
}

/// Stops or resumes posing a character. Its time, events and root motion go on, unless it may lag.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_culled(
    crowd: Option<&mut Crowd>,
    character: Character,
    culled: bool,
) -> Status {
    control(crowd, character, |crowd, character| crowd.set_culled(character, culled))
}
