//! A motion search's part of a character's state, and the calls by which a crowd sets and reads it.

use super::Intent;
use crate::locomotion::{Heading, StoredWaypoint};
use crate::state::{Advance, Field, Host, POSITION, StateLayout, fields};
use crate::{Clip, Database, Placement, Tags, Waypoint};
use throng_formats::database::Entry;
use throng_kernels::Quad;
use xxhash_rust::xxh3::xxh3_64;

/// A character searches once in so many seconds, which is less than half a step.
pub(super) const SEARCH_SECONDS: f32 = 0.2;
/// A jump is faded over this long. Together with its search, it fits into the 0.6 s that a
/// candidate has left.
pub(super) const FADE_SECONDS: f32 = 0.3;
/// The value of [`Heading::is_given`] for an intent's, which waypoints leave as it is.
const BY_INTENT: f32 = 2.0;

/// Why a character must search, whatever its turn.
pub(super) mod need {
    pub const NONE: f32 = 0.0;
    /// Its entry is about to end, or its tags no longer fit.
    pub const LEAVE: f32 = 1.0;
    /// It plays nothing yet.
    pub const FIRST: f32 = 2.0;
}

fields! {
    /// A place in the database.
    pub(super) struct EntryTime / EntryTimeInLanes {
        entry: f32,
        /// Seconds of the entry's clip.
        time: f32,
    }

    /// What a character plays, and what it is fading out of.
    pub(super) struct Playheads / PlayheadsInLanes {
        newer: EntryTime,
        older: EntryTime,
    }

    /// When a character searches.
    pub(super) struct Timers / TimersInLanes {
        /// The seconds since its last jump, which are infinite before the first.
        since_jump: f32,
        /// The seconds since its last turn to search. They are NaN until it has been given a phase.
        since_turn: f32,
        /// One of [`need`].
        need: f32,
        /// 1 while its heading follows its velocity.
        following: f32,
    }

    /// Where the root that is shown is, from the character's placement.
    pub(super) struct ShownRoot / ShownRootInLanes {
        /// In world space.
        x: f32,
        z: f32,
        /// How far it is turned from the heading that the character wants.
        yaw: f32,
        /// How far it has been turned in all by anything but the takes.
        slip: f32,
    }

    /// What tracking has made of a character's positions so far, each as x and z in world space.
    pub(super) struct Tracked / TrackedInLanes {
        /// Where it was at the last step; NaN after a jump.
        last: [f32; 2],
        /// The velocity, smoothed as for a heading.
        smooth: [f32; 2],
        /// The velocity with little smoothing, and its change in a second.
        velocity: [f32; 2],
        acceleration: [f32; 2],
    }

    /// What the host has said of where a character faces and goes.
    pub(super) struct Wishes / WishesInLanes {
        heading: Heading,
        /// The points of its intent.
        first: [f32; 2],
        second: [f32; 2],
        third: [f32; 2],
    }
}

/// Where a program keeps its motion search.
#[derive(Clone, Copy)]
pub(crate) struct SearchState {
    pub(super) playheads: Field<Playheads, Advance>,
    pub(super) timers: Field<Timers, Advance>,
    pub(super) root: Field<ShownRoot, Advance>,
    pub(super) tracked: Field<Tracked, Advance>,
    pub(super) wishes: Field<Wishes, Host>,
    pub(super) intent_kind: Field<f32, Host>,
    /// The bits of the required and the excluded tags, which no tape works on.
    tags: [Field<f32, Host>; 2],
    /// The yaw in model space that the character faces.
    pub ahead: f32,
}

impl Timers {
    const UNSTARTED: Self =
        Self { since_jump: f32::INFINITY, since_turn: f32::NAN, need: need::FIRST, following: 0.0 };
}

impl Tracked {
    fn starting(velocity: [f32; 2]) -> Self {
        Self { last: [f32::NAN; 2], smooth: velocity, velocity, acceleration: [0.0; 2] }
    }
}

/// The seconds since its turn to search of a character with some bytes for a seed.
pub(super) fn phase_of(seed: &[u8]) -> f32 {
    f32::from(xxh3_64(seed) as u16) / 65_536.0 * SEARCH_SECONDS
}

impl SearchState {
    pub(super) fn new(layout: &mut StateLayout, ahead: f32) -> Self {
        Self {
            playheads: layout.advance(Playheads::default()),
            timers: layout.advance(Timers::UNSTARTED),
            root: layout.advance(ShownRoot::default()),
            tracked: layout.advance(Tracked::starting([0.0; 2])),
            wishes: layout.host(Wishes::default()),
            intent_kind: layout.host(0.0),
            tags: [(); 2].map(|()| layout.host(0.0)),
            ahead,
        }
    }

    /// Sets a character going at a velocity of x and z, with the turns to search that `seed` picks.
    pub fn start(&self, state: &mut [Quad], velocity: [f32; 2], seed: u64) {
        *self.tracked.reset(state) = Tracked::starting(velocity);
        self.timers.reset(state).since_turn = phase_of(&seed.to_le_bytes());
        self.forget_takes(state);
    }

    /// Makes a character search afresh in its next step, with no fade.
    pub fn forget_takes(&self, state: &mut [Quad]) {
        let timers = self.timers.reset(state);
        (timers.since_jump, timers.need) = (f32::INFINITY, need::FIRST);
        *self.playheads.reset(state) = Playheads::default();
    }

    /// Keeps a jump of the placement out of the velocity, and brings the shown root along.
    pub fn jump(&self, state: &mut [Quad]) {
        self.tracked.reset(state).last = [f32::NAN; 2];
        *self.root.reset(state) = ShownRoot::default();
    }

    #[inline]
    pub fn head_for(&self, state: &mut [Quad], waypoint: Waypoint) {
        *POSITION.reset(state) = waypoint.position;
        let heading = &mut self.wishes.write(Host, state).heading;
        if heading.is_given < BY_INTENT {
            *heading = Heading::of(waypoint.heading);
        }
    }

    #[inline]
    pub fn waypoint(&self, state: &[Quad]) -> StoredWaypoint {
        StoredWaypoint { position: *POSITION.read(state), heading: self.wishes.read(state).heading }
    }

    pub fn swap_waypoint(&self, state: &mut [Quad], other: &mut StoredWaypoint) {
        std::mem::swap(POSITION.reset(state), &mut other.position);
        std::mem::swap(&mut self.wishes.write(Host, state).heading, &mut other.heading);
    }

    /// A character's smoothed velocity in world space.
    pub fn velocity(&self, state: &[Quad]) -> [f32; 3] {
        let [x, z] = self.tracked.read(state).smooth;
        [x, 0.0, z]
    }

    #[inline]
    pub fn set_intent(&self, state: &mut [Quad], intent: &Intent) {
        *self.intent_kind.write(Host, state) = intent.kind;
        let (wishes, [first, second, third]) = (self.wishes.write(Host, state), intent.points);
        let heading = match intent.heading {
            Some(yaw) => Heading { yaw, is_given: BY_INTENT },
            None if wishes.heading.is_given < BY_INTENT => wishes.heading,
            None => Heading::default(),
        };
        *wishes = Wishes { heading, first, second, third };
    }

    #[inline]
    pub fn tags(&self, state: &[Quad]) -> Tags {
        let [required, excluded] = self.tags.map(|field| field.read(state).to_bits());
        Tags { required, excluded }
    }

    /// Gives a character its tags, and has it leave an entry that they do not allow.
    pub fn set_tags(&self, state: &mut [Quad], tags: Tags, database: &Database) {
        for (field, bits) in self.tags.iter().zip([tags.required, tags.excluded]) {
            *field.write(Host, state) = f32::from_bits(bits);
        }
        let fits = tags.allow(database.record().entries[self.entry(state, database)].tags);
        let timers = self.timers.reset(state);
        if timers.need != need::FIRST {
            timers.need = if fits { need::NONE } else { need::LEAVE };
        }
    }

    /// The index of the entry that a character plays. A free row may hold any number.
    #[inline]
    pub(super) fn entry(&self, state: &[Quad], database: &Database) -> usize {
        (self.playheads.read(state).newer.entry as usize).min(database.places().len() - 1)
    }

    /// What a character plays. `shown` makes the root of its offset in x, z and yaw.
    pub(super) fn current_take<'a>(
        &self,
        state: &[Quad],
        database: &'a Database,
        shown: impl FnOnce([f32; 3]) -> Placement,
    ) -> CurrentTake<'a> {
        let ShownRoot { x, z, yaw, .. } = *self.root.read(state);
        CurrentTake {
            database,
            entry: self.entry(state, database),
            time: self.playheads.read(state).newer.time,
            since_jump: self.timers.read(state).since_jump,
            root: shown([x, z, yaw]),
        }
    }
}

/// What a character of a [`crate::MotionSearch`] plays, or is fading into.
#[derive(Clone, Copy, Debug)]
pub struct CurrentTake<'a> {
    database: &'a Database,
    entry: usize,
    time: f32,
    since_jump: f32,
    root: Placement,
}

impl<'a> CurrentTake<'a> {
    fn record(&self) -> &Entry {
        &self.database.record().entries[self.entry]
    }

    /// The clip, which is another rig's if the database retargets it as it plays.
    pub fn clip(&self) -> &'a Clip {
        self.database.clip(self.entry)
    }

    /// Seconds from the start of the clip.
    pub fn time(&self) -> f32 {
        self.time
    }

    /// Whether the clip plays with its sides swapped.
    pub fn is_mirrored(&self) -> bool {
        self.record().mirrored
    }

    /// Seconds of the clip for each second of the crowd.
    pub fn pace(&self) -> f32 {
        self.record().pace
    }

    /// The factor on the length of the clip's steps.
    pub fn stride(&self) -> f32 {
        self.record().stride
    }

    /// The seconds since the character jumped to this take: 0 in the frame of the jump, and infinite
    /// if it started in it. The fade lasts 0.3 s.
    pub fn since_jump(&self) -> f32 {
        self.since_jump
    }

    /// Where the takes have carried the body, within the leash of the character's placement. Poses
    /// hold this offset already.
    pub fn root(&self) -> Placement {
        self.root
    }
}
