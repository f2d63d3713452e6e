//! Characters that walk wherever the host puts them.

use super::{Character, Crowd, control, idle, idle_mut, query};
use crate::arguments::{Name, answer, array, array_mut, change, create, free, handles, list, need};
use crate::program::{Style, add};
use crate::status::{Result, Status, guard};
use std::mem::MaybeUninit;
use throng::{Clip, Locomotion, Program, ProgramBuilder};

/// Where a walking character is at the end of the next frame.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Waypoint {
    /// A point on the ground, in world space.
    pub position: [f32; 3],
    /// The yaw to face, in radians from +Z towards +X.
    pub heading: f32,
    /// Whether to face `heading`, rather than where it goes.
    pub has_heading: MaybeUninit<bool>,
}

impl From<Waypoint> for throng::Waypoint {
    fn from(Waypoint { position, heading, has_heading }: Waypoint) -> Self {
        // SAFETY: only C makes a waypoint. The flag is read as a byte, since that of a free row may
        // be neither 0 nor 1.
        let has_heading = unsafe { has_heading.as_ptr().cast::<u8>().read() } != 0;
        if has_heading { Self::at(position).heading(heading) } else { Self::at(position) }
    }
}

/// How a walking character moves.
#[repr(C)]
pub struct Course {
    /// Its smoothed velocity, in world space and m/s.
    pub velocity: [f32; 3],
    /// The yaw that it faces, from -pi to pi.
    pub heading: f32,
}

/// Which feet are locked to the ground.
#[repr(C)]
pub struct FootContacts {
    /// The left.
    pub left: bool,
    /// The right.
    pub right: bool,
}

/// Picks an idle, and the walks and runs in every direction, from clips. One forward walk is enough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_locomotion_new(
    clips: *const Option<&Clip>,
    count: usize,
    locomotion: Option<&mut *mut Locomotion>,
) -> Status {
    // SAFETY: the crate's contract.
    create(locomotion, || Ok(Locomotion::new(unsafe { handles(clips, count) }?)?))
}

/// Adds a style, such as old or hurried. There may be 16, with the first, which is called `default`.
/// Its clips are picked in the same way, but its idle may also be any loop that does not travel.
/// Without an idle, or without gaits, it has those of `default`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_locomotion_add_style(
    locomotion: Option<&mut Locomotion>,
    name: Name,
    clips: *const Option<&Clip>,
    count: usize,
) -> Status {
    change(locomotion, |locomotion| {
        // SAFETY: the crate's contract.
        Ok(locomotion.style(name.text()?, unsafe { handles(clips, count) }?)?)
    })
}

/// Frees a locomotion.
#[unsafe(no_mangle)]
pub extern "C" fn throng_locomotion_free(locomotion: Option<Box<Locomotion>>) {
    free(locomotion);
}

/// Pushes the pose of a character that walks wherever the host puts it. Add it once, and end the
/// program with planted feet that shuffle.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_locomotion(
    builder: Option<&mut ProgramBuilder>,
    locomotion: Option<&Locomotion>,
) -> Status {
    add(builder, |builder| Ok(builder.locomotion(need(locomotion)?)))
}

/// Finds the style of a name in a program's locomotion.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_find_style(
    program: Option<&Program>,
    name: Name,
    style: Option<&mut Style>,
) -> Status {
    answer(style, || Ok(need(program)?.style(name.text()?)?.to_bits()))
}

/// Teleports a character and sets it going. `velocity` is three floats, in world space and m/s.
/// `seed`, such as its id, picks where in its step it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_start_walking(
    crowd: Option<&mut Crowd>,
    character: Character,
    waypoint: Waypoint,
    velocity: *const f32,
    seed: u64,
) -> Status {
    control(crowd, character, |crowd, character| -> Result<()> {
        // SAFETY: the crate's contract.
        let velocity = unsafe { array(velocity, 3) }?;
        let velocity = std::array::from_fn(|axis| velocity[axis]);
        Ok(crowd.start_walking(character, waypoint.into(), velocity, seed)?)
    })
}

/// Says where a character is at the end of the next frame. One that is not moved stands still.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_walk_to(
    crowd: Option<&mut Crowd>,
    character: Character,
    waypoint: Waypoint,
) -> Status {
    control(crowd, character, |crowd, character| crowd.walk_to(character, waypoint.into()))
}

/// As `throng_crowd_walk_to`, with a waypoint for each of the crowd's rows. Those of free rows are
/// ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_walk_all(
    crowd: Option<&mut Crowd>,
    waypoints: *const Waypoint,
    count: usize,
) -> Status {
    // SAFETY: the crate's contract.
    guard(|| Ok(idle_mut(crowd)?.walk_all(unsafe { array(waypoints, count) }?)?))
}

/// Gives a walking character's velocity and heading.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_course(
    crowd: Option<&Crowd>,
    character: Character,
    course: Option<&mut Course>,
) -> Status {
    query(crowd, character, course, |crowd, character| {
        Ok(Course { velocity: crowd.velocity(character)?, heading: crowd.heading(character)? })
    })
}

/// Lists the yaw that the walking character of each row faces. That of a free row means nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_headings(
    crowd: Option<&Crowd>,
    headings: *mut f32,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    // SAFETY: the crate's contract.
    guard(|| list(idle(crowd)?.headings()?, unsafe { array_mut(headings, capacity) }?, count))
}

/// Fades a walking character to a style over `seconds`, with its feet in step.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_style(
    crowd: Option<&mut Crowd>,
    character: Character,
    style: Style,
    seconds: f32,
) -> Status {
    let style = throng::Style::from_bits(style);
    control(crowd, character, |crowd, character| crowd.set_style(character, style, seconds))
}

/// Gives the style that a walking character has, or is fading into.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_style(
    crowd: Option<&Crowd>,
    character: Character,
    style: Option<&mut Style>,
) -> Status {
    query(crowd, character, style, |crowd, character| Ok(crowd.style(character)?.to_bits()))
}

/// Gives which of a character's planted feet were locked when it was last posed.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_foot_contacts(
    crowd: Option<&Crowd>,
    character: Character,
    feet: Option<&mut FootContacts>,
) -> Status {
    query(crowd, character, feet, |crowd, character| {
        crowd.foot_contacts(character).map(|[left, right]| FootContacts { left, right })
    })
}
