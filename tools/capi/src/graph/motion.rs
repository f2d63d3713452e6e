//! What one state plays.

use super::Control;
use crate::arguments::{Name, array, change, create, free, need, unknown};
use crate::program::{mirror_map, retarget_map};
use crate::status::{Result, Status, invalid};
use throng::{Archive, Clip, GraphClip, Locomotion, Motion};

/// One clip.
pub const MOTION_CLIP: u32 = 0;
/// No clip: the rest pose.
pub const MOTION_REST: u32 = 1;
/// Clips at places on a line, blended by the parameter `x`.
pub const MOTION_BLEND_1D: u32 = 2;
/// Clips at points of a plane, blended by the parameters `x` and `y`.
pub const MOTION_BLEND_2D: u32 = 3;
/// Gaits, weighted and paced for the ground speed in m/s that the parameter `x` gives.
pub const MOTION_GAITS: u32 = 4;

/// One clip of a motion.
#[repr(C)]
pub struct MotionClip<'a> {
    /// The clip.
    pub clip: Option<&'a Clip>,
    /// Its place in a blend.
    pub at: [f32; 2],
    /// The archive whose retarget map carries it over from another rig, or null.
    pub retarget_archive: Option<&'a Archive>,
    /// That map's name, or null for the first.
    pub retarget_map: Name,
    /// The archive whose mirror map then mirrors it, or null.
    pub mirror_archive: Option<&'a Archive>,
    /// That map's name, or null for the first.
    pub mirror_map: Name,
}

impl MotionClip<'_> {
    fn get(&self) -> Result<(GraphClip, [f32; 2])> {
        let mut clip = GraphClip::from(need(self.clip)?);
        if self.retarget_archive.is_some() {
            clip = clip.retargeted(&retarget_map(self.retarget_archive, self.retarget_map)?);
        }
        if self.mirror_archive.is_some() {
            clip = clip.mirrored(&mirror_map(self.mirror_archive, self.mirror_map)?);
        }
        Ok((clip, self.at))
    }
}

/// Makes a motion of a `THRONG_MOTION_` kind. Parameters that the kind does not read may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_motion_new(
    kind: u32,
    clips: *const MotionClip,
    count: usize,
    x: Name,
    y: Name,
    motion: Option<&mut *mut Motion>,
) -> Status {
    create(motion, || {
        // SAFETY: the crate's contract.
        let clips = unsafe { array(clips, count) }?.iter().map(MotionClip::get);
        let mut clips = clips.collect::<Result<Vec<_>>>()?;
        Ok(match (kind, count) {
            (MOTION_CLIP, 1) => Motion::clip(clips.remove(0).0),
            (MOTION_REST, 0) => Motion::rest(),
            (MOTION_CLIP | MOTION_REST, _) => {
                return Err(invalid(format!("this kind of motion cannot have {count} clips")));
            }
            (MOTION_BLEND_1D, _) => {
                Motion::blend_1d(x.text()?, clips.into_iter().map(|(clip, at)| (clip, at[0])))
            }
            (MOTION_BLEND_2D, _) => Motion::blend_2d([x.text()?, y.text()?], clips),
            (MOTION_GAITS, _) => Motion::gaits(x.text()?, clips.into_iter().map(|(clip, _)| clip)),
            _ => return Err(unknown("MOTION", kind)),
        })
    })
}

/// Makes a motion that walks wherever the host puts the character, as `throng_program_locomotion`
/// does. Steering goes on in every state. Any states of one machine may play it, and a program has
/// one locomotion in all.
#[unsafe(no_mangle)]
pub extern "C" fn throng_motion_from_locomotion(
    locomotion: Option<&Locomotion>,
    motion: Option<&mut *mut Motion>,
) -> Status {
    create(motion, || Ok(Motion::locomotion(need(locomotion)?)))
}

/// Sets whether time wraps. By default blends do, and a clip does if it was baked as a loop.
#[unsafe(no_mangle)]
pub extern "C" fn throng_motion_set_looping(motion: Option<&mut Motion>, looping: bool) -> Status {
    change(motion, |motion| Ok(motion.looping(looping)))
}

/// Sets the seconds of the motion for each second of the crowd.
#[unsafe(no_mangle)]
pub extern "C" fn throng_motion_set_speed(motion: Option<&mut Motion>, speed: Control) -> Status {
    change(motion, |motion| Ok(motion.speed(speed.get()?)))
}

/// Frees a motion.
#[unsafe(no_mangle)]
pub extern "C" fn throng_motion_free(motion: Option<Box<Motion>>) {
    free(motion);
}
