//! Characters who take their steps only now and then, and what they are owed.

use super::memory::zeroed;
use crate::Result;
use crate::locomotion::StoredWaypoint;
use bytemuck::{Pod, Zeroable};
use throng_kernels::Quad;

/// After the host has changed what a character plays, it takes a step in each of this many frames.
/// A host that keeps changing it then does not pay for a step of its own each time.
const FRAMES_AWAKE: u8 = 8;

/// How far one character is behind its crowd.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Lag {
    /// The seconds since its last step. An `f32` would round each frame that is added.
    pub owed: f64,
    /// The root motion of steps between frames, which the next frame reports: x, z and yaw.
    pub held_motion: [f32; 3],
    /// How many events of such steps are held, and how many did not fit.
    pub held_events: u32,
    pub dropped_events: u32,
    padding: u32,
    /// Where a walker was in the last frame, if the host has since said where it is in the next.
    pub last_waypoint: StoredWaypoint,
    /// It takes a step once in this many frames; never, with 0.
    pub interval: u8,
    /// The frames until its turn.
    wait: u8,
    /// The frames in which it takes a step whatever its interval.
    awake: u8,
    /// 1 if `last_waypoint` holds one, else 0.
    has_moved: u8,
}

impl Lag {
    /// That of a character who has just been spawned.
    pub fn new(interval: u8, seat: u32) -> Self {
        let mut lag = Self { awake: 1, ..Self::zeroed() };
        lag.set_interval(interval, seat);
        lag
    }

    /// Characters take turns by their seats, so that frames cost the same.
    pub fn set_interval(&mut self, interval: u8, seat: u32) {
        if std::mem::replace(&mut self.interval, interval) != interval {
            self.wait = (seat % u32::from(interval.max(1))) as u8;
        }
    }

    /// Adds a frame, and says whether the character takes a step in it even if it is not posed.
    #[inline]
    pub fn add_frame(&mut self, seconds: f32) -> bool {
        (self.owed, self.has_moved) = (self.owed + f64::from(seconds), 0);
        let is_turn = self.wait == 0 && self.interval > 0;
        self.wait = if is_turn { self.interval } else { self.wait }.saturating_sub(1);
        let is_awake = self.awake > 0;
        self.awake -= u8::from(is_awake);
        is_turn || is_awake
    }

    /// The seconds of the step that it takes now.
    #[inline]
    pub fn pay(&mut self) -> f32 {
        std::mem::take(&mut self.owed) as f32
    }

    /// Keeps a walker's waypoint of the last frame before the host replaces it, for a step that
    /// catches up to that frame.
    #[inline]
    pub fn keep_waypoint(&mut self, waypoint: impl FnOnce() -> StoredWaypoint) {
        if std::mem::replace(&mut self.has_moved, 1) == 0 {
            self.last_waypoint = waypoint();
        }
    }

    pub fn has_moved(&self) -> bool {
        self.has_moved != 0
    }

    pub fn wake(&mut self) {
        self.awake = FRAMES_AWAKE;
    }

    /// Makes it take a step in the next frame too.
    pub fn stay_awake(&mut self) {
        self.awake = self.awake.max(1);
    }

    #[inline]
    pub fn holds_anything(&self) -> bool {
        self.held_events | self.dropped_events != 0 || self.held_motion != [0.0; 3]
    }

    /// Its held motion and then a further step, as one. It holds none afterwards.
    pub fn motion_with(&mut self, [x, z, yaw, _]: Quad) -> Quad {
        let [held_x, held_z, held_yaw] = std::mem::take(&mut self.held_motion);
        let (sin, cos) = held_yaw.sin_cos();
        [held_x + x * cos + z * sin, held_z + z * cos - x * sin, held_yaw + yaw, 0.0]
    }
}

/// The lag of each row, or of none if the crowd's characters do not lag.
pub(super) struct Lags {
    pub rows: Vec<Lag>,
    /// For each row, room for the names of as many events as a frame has for it.
    pub held_names: Vec<u32>,
}

impl Lags {
    pub fn new(rows: usize, events_per_character: usize) -> Result<Self> {
        Ok(Self { rows: zeroed(rows)?, held_names: zeroed(rows * events_per_character)? })
    }

    pub fn relocate(&mut self, from: usize, to: usize) {
        if let Some(&lag) = self.rows.get(from) {
            let names = self.held_names.len() / self.rows.len();
            self.held_names.copy_within(from * names..(from + 1) * names, to * names);
            self.rows[to] = lag;
        }
    }

    /// Appends the lags of so many rows, and then the names that each holds.
    pub fn save(&self, rows: usize, bytes: &mut Vec<u8>) {
        let lags = &self.rows[..rows.min(self.rows.len())];
        bytes.extend_from_slice(bytemuck::cast_slice(lags));
        for (row, lag) in lags.iter().enumerate() {
            let names = &self.held_names[row * (self.held_names.len() / self.rows.len())..];
            bytes.extend_from_slice(bytemuck::cast_slice(&names[..lag.held_events as usize]));
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.rows[..]) + size_of_val(&self.held_names[..])
    }
}
