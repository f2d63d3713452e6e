//! The calls by which a host moves walking characters, and reads what they do.

use super::WalkPlan;
use super::steering::{HEADING, INITIAL, RECENT, VELOCITY};
use crate::error::check_size;
use crate::program::Plan;
use crate::program::state::PLACE;
use crate::{Character, Crowd, Error, Placement, Result};
use throng_kernels::Quad;
use xxhash_rust::xxh3::xxh3_64;

/// Where a walking character is at the end of the next frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    position: [f32; 3],
    heading: Option<f32>,
}

impl Waypoint {
    /// A point on the ground, in world space and metres. The character turns to where it goes.
    pub fn at(position: [f32; 3]) -> Self {
        Self { position, heading: None }
    }

    /// The character turns to face this yaw instead, in radians from +Z towards +X, at up to one
    /// turn a second. It steps sideways or backwards as it must.
    pub fn heading(self, yaw: f32) -> Self {
        Self { heading: Some(yaw), ..self }
    }

    fn check(&self) -> Result<()> {
        if self.position.iter().chain(&self.heading).all(|number| number.is_finite()) {
            return Ok(());
        }
        Err(Error::invalid(format!("a character cannot walk to {self:?}; give finite numbers")))
    }

    fn write(&self, state: &mut [Quad], walk: WalkPlan) {
        state[PLACE][..3].copy_from_slice(&self.position);
        let heading = [self.heading.unwrap_or(0.0), self.heading.is_some().into()];
        state[walk.quad..].as_flattened_mut()[HEADING..][..2].copy_from_slice(&heading);
    }
}

fn walk_plan(plan: &Plan) -> Result<WalkPlan> {
    plan.locomotion
        .ok_or_else(|| Error::invalid("the program has no locomotion; add it with `locomotion`"))
}

impl Crowd {
    /// Teleports a character and sets it going at `velocity`, in world space and m/s, which it
    /// keeps through the next frame. It faces the waypoint's heading, or else where it goes; with
    /// neither it keeps its rotation. `seed`, such as its id, picks where in its step it is.
    ///
    /// # Errors
    ///
    /// This and the calls below fail if the program has no locomotion, or a number is not finite.
    pub fn start_walking(
        &mut self,
        character: Character,
        waypoint: Waypoint,
        velocity: [f32; 3],
        seed: u64,
    ) -> Result<()> {
        let (walk, [x, _, z]) = (walk_plan(self.plan())?, velocity);
        waypoint.check()?;
        if !(x * x + z * z).is_finite() {
            return Err(Error::invalid(format!("the velocity is {velocity:?}; give a finite one")));
        }
        let placement = match waypoint.heading.or((x != 0.0 || z != 0.0).then(|| x.atan2(z))) {
            Some(heading) => Placement::new(waypoint.position, heading - walk.ahead),
            None => Placement { position: waypoint.position, ..self.placement(character)? },
        };
        self.teleport(character, placement)?;
        let (state, _) = self.quads_mut(character)?;
        state[walk.quad..walk.phases()].copy_from_slice(&INITIAL);
        for index in [VELOCITY, RECENT] {
            state[walk.quad..].as_flattened_mut()[index..][..2].copy_from_slice(&[x, z]);
        }
        waypoint.write(state, walk);
        let bits = xxh3_64(&seed.to_le_bytes());
        let [gait, idle] = [bits, bits >> 16].map(|bits| f32::from(bits as u16) / 65_536.0);
        state[walk.phases()] = [gait * walk.segments as f32, idle, 0.0, 0.0];
        Ok(())
    }

    /// Says where a character is at the end of the next frame. Call it before every frame: a
    /// character that is not moved stands still.
    pub fn walk_to(&mut self, character: Character, waypoint: Waypoint) -> Result<()> {
        let (state, plan) = self.quads_mut(character)?;
        waypoint.check()?;
        waypoint.write(state, walk_plan(plan)?);
        Ok(())
    }

    /// As [`Crowd::walk_to`], with a waypoint for each of [`Crowd::row_count`] rows. Those of free
    /// rows are ignored. The host's own type serves if it converts, so that nothing need be copied.
    pub fn walk_all(&mut self, waypoints: &[impl Copy + Into<Waypoint>]) -> Result<()> {
        let walk = walk_plan(self.plan())?;
        check_size("the number of waypoints", waypoints.len(), self.row_count())?;
        let waypoints = waypoints.iter().copied().map(Into::<Waypoint>::into);
        for (row, waypoint) in waypoints.clone().enumerate() {
            waypoint.check().or_else(|fault| self.character(row).map_or(Ok(()), |_| Err(fault)))?;
        }
        self.rows_mut().zip(waypoints).for_each(|(state, waypoint)| waypoint.write(state, walk));
        Ok(())
    }

    /// The yaw that a walking character faces, in radians from +Z towards +X, from −π to π. It
    /// differs from its placement's if its clips do not walk along +Z.
    pub fn heading(&self, character: Character) -> Result<f32> {
        let yaw = self.placement(character)?.yaw() + walk_plan(self.plan())?.ahead;
        Ok(Placement::new([0.0; 3], yaw).yaw())
    }

    /// A walking character's smoothed velocity, in world space and m/s. It is level.
    pub fn velocity(&self, character: Character) -> Result<[f32; 3]> {
        let numbers = self.quads(character)?[walk_plan(self.plan())?.quad..].as_flattened();
        Ok([numbers[VELOCITY], 0.0, numbers[VELOCITY + 1]])
    }

    /// Whether the left and the right foot were locked to the ground when a character was last
    /// posed.
    ///
    /// # Errors
    ///
    /// Fails if the program does not plant feet.
    pub fn foot_contacts(&self, character: Character) -> Result<[bool; 2]> {
        let missing = || Error::invalid("the program plants no feet; add `plant_feet`");
        let quad = self.plan().feet.ok_or_else(missing)?;
        Ok(crate::pose::feet::locks(&self.quads(character)?[quad..]))
    }
}
