//! The calls by which a host moves walking characters, and reads what they do.

use super::readings::placement_in;
use super::{Character, Crowd};
use crate::error::{check_size, pick};
use crate::locomotion::WalkState;
use crate::mover::{Mover, MoverState};
use crate::program::ProgramParts;
use crate::{Error, Placement, Result, Style, Waypoint};
use std::f32::consts::{PI, TAU};

fn no_locomotion() -> Error {
    Error::invalid("the program has no locomotion; add it with `locomotion`")
}

#[inline]
fn walk_state(parts: &ProgramParts) -> Result<MoverState> {
    parts.mover.as_deref().map(Mover::state).ok_or_else(no_locomotion)
}

fn styled_state(parts: &ProgramParts) -> Result<WalkState> {
    parts.locomotion().map(|walk| walk.state).ok_or_else(no_locomotion)
}

fn heading_of(placement: Placement, walk: MoverState) -> f32 {
    let yaw = placement.yaw() + walk.ahead();
    if yaw.abs() > PI { yaw - TAU.copysign(yaw) } else { yaw }
}

impl Crowd {
    /// Teleports a character and sets it going at `velocity`, in world space and m/s, which it
    /// keeps through the next frame. It faces the waypoint's heading, or else where it goes; with
    /// neither it keeps its rotation. `seed`, such as its id, picks where in its step it is.
    ///
    /// # Errors
    ///
    /// This and the calls below fail if the program has neither locomotion nor a motion search, or
    /// if a number is not finite. Only locomotion has styles.
    pub fn start_walking(
        &mut self,
        character: Character,
        waypoint: Waypoint,
        velocity: [f32; 3],
        seed: u64,
    ) -> Result<()> {
        let (walk, [x, _, z]) = (walk_state(self.parts())?, velocity);
        waypoint.check()?;
        if !(x * x + z * z).is_finite() {
            return Err(Error::invalid(format!("the velocity is {velocity:?}; give a finite one")));
        }
        self.wake(self.row(character)?);
        let placement = match waypoint.heading.or((x != 0.0 || z != 0.0).then(|| x.atan2(z))) {
            Some(heading) => Placement::new(waypoint.position, heading - walk.ahead()),
            None => Placement { position: waypoint.position, ..self.placement(character)? },
        };
        self.teleport(character, placement)?;
        let (state, parts) = self.quads_mut(character)?;
        // No later waypoint comes to one that its takes carry, so this heading would hold for good.
        let is_carried = parts.search().is_some_and(|search| !search.is_leashed());
        let waypoint = if is_carried { Waypoint::at(waypoint.position) } else { waypoint };
        walk.start(state, [x, z], seed);
        walk.head_for([(state, waypoint)]);
        Ok(())
    }

    /// Says where a character is at the end of the next frame. Call it before every frame: a
    /// character that is not moved stands still.
    pub fn walk_to(&mut self, character: Character, waypoint: Waypoint) -> Result<()> {
        let (row, stride) = (self.row(character)?, self.shared.stride());
        waypoint.check()?;
        self.prepare_move(row..row + 1);
        walk_state(self.shared.parts())?.head_for([(&mut self.state[row * stride..], waypoint)]);
        Ok(())
    }

    /// As [`Crowd::walk_to`], with a waypoint for each of [`Crowd::row_count`] rows. Those of free
    /// rows are ignored. The host's own type serves if it converts, so that nothing need be copied.
    pub fn walk_all(&mut self, waypoints: &[impl Copy + Into<Waypoint>]) -> Result<()> {
        let walk = walk_state(self.parts())?;
        check_size("the number of waypoints", waypoints.len(), self.row_count())?;
        let waypoints = waypoints.iter().copied().map(Into::<Waypoint>::into);
        for (row, waypoint) in waypoints.clone().enumerate() {
            waypoint.check().or_else(|fault| self.character(row).map_or(Ok(()), |_| Err(fault)))?;
        }
        self.prepare_move(0..self.row_count());
        walk.head_for(self.rows_mut().zip(waypoints));
        Ok(())
    }

    /// The yaw that a walking character faces, in radians from +Z towards +X, from −π to π. It
    /// differs from its placement's if its clips do not walk along +Z: a rig that rests facing −Z has
    /// heading 0 at a placement's yaw of π. See [`crate::Skeleton::facing`].
    pub fn heading(&self, character: Character) -> Result<f32> {
        Ok(heading_of(self.placement(character)?, walk_state(self.parts())?))
    }

    /// As [`Crowd::heading`], for each of [`Crowd::row_count`] rows. That of a free row means nothing.
    pub fn headings(&self) -> Result<impl ExactSizeIterator<Item = f32> + '_> {
        let walk = walk_state(self.parts())?;
        Ok(self.rows().map(move |state| heading_of(placement_in(state), walk)))
    }

    /// Fades a walking character to a style over `seconds`, with its feet in step. If it is in such a
    /// fade already, that is hurried to its end within 0.1 s first.
    pub fn set_style(&mut self, character: Character, style: Style, seconds: f32) -> Result<()> {
        let walk = styled_state(self.parts())?;
        // A list of nothing takes no memory, and gives the usual error.
        pick("style", &vec![(); walk.style_count], style.0)?;
        if self.style(character)? != style || seconds <= 0.0 {
            walk.set_style(self.present_quads_mut(character)?.0, style.0, seconds);
        }
        Ok(())
    }

    /// The style that a walking character has, or is fading into.
    pub fn style(&self, character: Character) -> Result<Style> {
        Ok(Style(styled_state(self.parts())?.style(self.quads(character)?)))
    }

    /// A walking character's smoothed velocity, in world space and m/s. It is level.
    pub fn velocity(&self, character: Character) -> Result<[f32; 3]> {
        let state = self.quads(character)?;
        Ok(walk_state(self.parts())?.velocity(state))
    }
}
