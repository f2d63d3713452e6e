//! A crowd: many characters that run one program, each with its own state and output row.

mod board;
mod builder;
mod catching_up;
mod contacts;
mod controls;
mod events;
mod frame;
mod ground;
mod groups;
mod job;
mod kind;
mod lag;
mod link;
mod machines;
mod memory;
mod one_shots;
mod pool;
mod poses;
mod reader;
mod readings;
mod roster;
mod saved;
mod searching;
mod shared;
mod stage;
mod stepping;
mod tapes;
mod walking;
mod whole;
mod workspace;

pub use builder::{CrowdBuilder, RootMotion};
pub use contacts::Contact;
pub use controls::Play;
pub use events::Event;
pub use frame::Frame;
pub use ground::{Ground, GroundPoint};
pub use job::Job;
pub use link::Partner;
pub use roster::Character;
pub use stage::Stage;

use crate::error::pick;
use crate::program::ProgramParts;
use crate::{AlignedBuffer, Program, Result, Simd};
use memory::zeroed;
use roster::{Roster, flag};
use shared::Shared;
use throng_kernels::Quad;

/// Characters of one skeleton that run one [`Program`], each with its own parameters.
///
/// A character's output depends only on its own parameters and those of its partners, bit for
/// bit: not on its row, its neighbours or the number of threads. Once the crowd is built, a frame
/// allocates nothing.
///
/// Every method that takes a [`Character`] fails with [`crate::Error::StaleCharacter`] if it was removed,
/// and one that takes a handle of a program fails if the crowd's program has no such handle.
///
/// ```
/// use throng::{ClipSet, Crowd, Play, Program};
///
/// # let archive = throng_bake::humanoid().to_archive()?;
/// let (walk, mut program) = (archive.clip("walk")?, Program::builder(&archive.skeleton()));
/// let legs = program.slot(&ClipSet::new([walk.clone()])?);
/// program.sample(legs);
///
/// let mut crowd = Crowd::builder(&program.build()?, 2).build()?;
/// let (near, unseen) = (crowd.spawn()?, crowd.spawn()?);
/// crowd.play(near, legs, Play::looping(&walk))?;
/// crowd.play(unseen, legs, Play::looping(&walk))?;
/// crowd.set_culled(unseen, true)?;
///
/// let mut palettes = crowd.new_buffer(0)?;
/// crowd.update(0.25, &mut palettes)?;
/// // Only the visible one is posed, but time passes for both.
/// assert!(crowd.written_rows().eq([crowd.row(near)?]));
/// assert_eq!(crowd.time(unseen, legs)?, 0.25);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Crowd {
    shared: Shared,
    roster: Roster,
    /// A row of quads for each character.
    state: Vec<Quad>,
    /// This frame's step of each character, if root motion is on.
    motion: Vec<Quad>,
    events: events::Log,
    lags: lag::Lags,
    pool: pool::PosePool,
    reader: reader::PoseReader,
    /// For each character, a contact for each rule of the program's matching.
    links: Vec<Option<link::Link>>,
    /// For each job, how many stages of the open frame it has been through.
    stages_done: Vec<u8>,
    frames: u64,
    /// Whether the last frame that took any time went backwards.
    goes_backwards: bool,
    /// Empty unless an output is packed.
    packed_rows: Vec<u32>,
}

impl CrowdBuilder {
    /// Compiles the program for each level of detail, and reserves all memory.
    ///
    /// # Errors
    ///
    /// Fails if a body, mask or socket is another skeleton's, if an output cannot hold the poses,
    /// if the CPU lacks the chosen instructions, or past 16,777,216 characters, 1,024 bodies or 8
    /// levels of detail.
    pub fn build(mut self) -> Result<Crowd> {
        self.complete()?;
        let shared = Shared::new(self)?;
        let CrowdBuilder { capacity, root_motion, events_per_character, .. } = shared.settings;
        let events = if shared.tapes.events.names.is_empty() { 0 } else { events_per_character };
        let (skeleton, lags) =
            (shared.settings.program.skeleton(), shared.settings.advance_interval.is_some());
        Ok(Crowd {
            lags: lag::Lags::new(if lags { capacity } else { 0 }, events)?,
            pool: pool::PosePool::new(shared.settings.host_poses, skeleton.bone_count())?,
            reader: reader::PoseReader::new(skeleton, shared.stride()),
            state: zeroed(capacity.saturating_mul(shared.stride()))?,
            roster: Roster::new(capacity)?,
            motion: zeroed(if root_motion == RootMotion::Ignore { 0 } else { capacity })?,
            events: events::Log::new(capacity, events, shared.rows_per_job)?,
            links: (0..capacity * shared.rules()).map(|_| None).collect(),
            stages_done: vec![0; capacity.div_ceil(shared.rows_per_job)],
            frames: 0,
            goes_backwards: false,
            packed_rows: Vec::with_capacity(if shared.packs() { capacity } else { 0 }),
            shared,
        })
    }
}

impl Crowd {
    /// Starts an empty crowd with room for `capacity` characters.
    pub fn builder(program: &Program, capacity: usize) -> CrowdBuilder {
        CrowdBuilder::new(program, capacity)
    }

    /// Adds a character in the lowest free row, at the origin, with its program's initial parameters.
    ///
    /// # Errors
    ///
    /// Fails if the crowd is full.
    pub fn spawn(&mut self) -> Result<Character> {
        let (character, row) = self.roster.add()?;
        let stride = self.shared.stride();
        self.state[row * stride..][..stride]
            .copy_from_slice(&self.shared.parts().declared.state.initial);
        if let Some(interval) = self.shared.settings.advance_interval {
            self.lags.rows[row] = lag::Lag::new(interval, character.seat);
        }
        self.shared.board.iter().for_each(|board| board.seat(character));
        Ok(character)
    }

    /// Removes a character. No other moves, and its row of the outputs is left as it is.
    pub fn remove(&mut self, character: Character) -> Result<()> {
        let row = self.roster.remove(character)?;
        let (state, rules) = (&self.state[row * self.shared.stride()..], self.shared.rules());
        let pooled = self
            .shared
            .parts()
            .host_poses
            .iter()
            .filter_map(|slot| slot.setting.read(state).pooled());
        pooled.for_each(|place| self.pool.give_back(place));
        self.links[row * rules..][..rules].fill_with(|| None);
        self.shared.board.iter().for_each(|board| board.vacate(character));
        Ok(())
    }

    /// The row of the outputs that a character is written to.
    pub fn row(&self, character: Character) -> Result<usize> {
        self.roster.row(character)
    }

    /// The character in a row, if there is one.
    pub fn character(&self, row: usize) -> Option<Character> {
        self.roster.character(row)
    }

    /// Moves a character to a free row, as when a host closes gaps.
    ///
    /// # Errors
    ///
    /// Fails if the row is taken, or is not under the capacity.
    pub fn move_to_row(&mut self, character: Character, row: usize) -> Result<()> {
        let from = self.roster.relocate(character, row)?;
        let (stride, rules) = (self.shared.stride(), self.shared.rules());
        self.state.copy_within(from * stride..(from + 1) * stride, row * stride);
        self.lags.relocate(from, row);
        (0..rules).for_each(|rule| self.links.swap(from * rules + rule, row * rules + rule));
        Ok(())
    }

    /// How many characters there are.
    pub fn len(&self) -> usize {
        self.roster.len()
    }

    /// Whether there is no character.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many characters there is room for.
    pub fn capacity(&self) -> usize {
        self.shared.settings.capacity
    }

    /// One more than the highest row that is taken: the rows that a buffer must hold.
    pub fn row_count(&self) -> usize {
        self.roster.row_count()
    }

    /// The size in bytes of one character's row of an output.
    ///
    /// # Errors
    ///
    /// Fails if the crowd has no such output.
    pub fn row_bytes(&self, output: usize) -> Result<usize> {
        pick("output", &self.shared.tapes.row_bytes, output).copied()
    }

    /// A buffer that holds an output for a full crowd.
    ///
    /// # Errors
    ///
    /// Fails if the crowd has no such output.
    pub fn new_buffer(&self, output: usize) -> Result<AlignedBuffer> {
        AlignedBuffer::new(self.capacity(), self.row_bytes(output)?)
    }

    /// The program that its characters run.
    pub fn program(&self) -> &Program {
        &self.shared.settings.program
    }

    /// The vector instructions that it uses.
    pub fn simd(&self) -> Simd {
        self.shared.settings.simd
    }

    /// The bytes of memory that it takes for each character of its capacity, outputs aside.
    pub fn state_bytes_per_character(&self) -> usize {
        let board = self.shared.board.as_ref().map_or(0, |board| board.bytes());
        let lists = size_of_val(&self.state[..])
            + size_of_val(&self.motion[..])
            + size_of_val(&self.links[..])
            + self.lags.bytes();
        (lists + self.roster.bytes() + self.events.bytes() + board).div_ceil(self.capacity().max(1))
    }

    /// The rows that the last frame posed and wrote, in order, but for those whose character has since
    /// left. It left all others untouched, except in outputs of [`crate::Layout::every_frame`].
    pub fn written_rows(&self) -> impl Iterator<Item = usize> + '_ {
        self.roster.flagged(flag::WRITTEN)
    }

    /// For each row that the last frame wrote to its packed outputs, the row of the crowd that it is
    /// for. They rise, and stay as they are until the next frame. Without such an output it is empty.
    pub fn packed_rows(&self) -> &[u32] {
        &self.packed_rows
    }

    /// The written rows whose earlier contents are no guide to motion, because their character
    /// was spawned, teleported, moved to the row, given another body, or hidden until now.
    pub fn jumped_rows(&self) -> impl Iterator<Item = usize> + '_ {
        self.roster.flagged(flag::JUMPED)
    }

    /// For each row, the last frame's root motion: x and z in the character's frame before the
    /// step, the yaw, and a zero. It is empty unless the crowd was built with root motion.
    pub fn root_motion(&self) -> &[[f32; 4]] {
        &self.motion[..self.row_count().min(self.motion.len())]
    }

    /// The last frame's events: by row, then by blend, then in playing order. In each blend only
    /// the heaviest clip fires, and in locomotion the heaviest gait.
    pub fn events(&self) -> &[Event] {
        self.events.fired()
    }

    /// How many of the last frame's events did not fit [`CrowdBuilder::events_per_character`].
    pub fn dropped_events(&self) -> u64 {
        self.events.dropped()
    }

    /// Every name that an event of this crowd can have; [`Event::name_index`] indexes it.
    pub fn event_names(&self) -> &[String] {
        &self.shared.tapes.events.names
    }

    fn parts(&self) -> &ProgramParts {
        self.shared.parts()
    }

    /// The state of each of [`Crowd::row_count`] rows, taken or free.
    fn rows(&self) -> impl ExactSizeIterator<Item = &[Quad]> {
        self.state[..self.row_count() * self.shared.stride()].chunks_exact(self.shared.stride())
    }

    /// The state of every row, taken or free.
    fn rows_mut(&mut self) -> impl Iterator<Item = &mut [Quad]> {
        self.state.chunks_exact_mut(self.shared.stride())
    }

    /// A character's state.
    fn quads(&self, character: Character) -> Result<&[Quad]> {
        let stride = self.shared.stride();
        Ok(&self.state[self.row(character)? * stride..][..stride])
    }

    /// A character's state, with the parts of the program, which say what is where in it.
    fn quads_mut(&mut self, character: Character) -> Result<(&mut [Quad], &ProgramParts)> {
        let (row, stride) = (self.row(character)?, self.shared.stride());
        Ok((&mut self.state[row * stride..][..stride], self.shared.parts()))
    }
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Crowd")
            .field("len", &self.len())
            .field("capacity", &self.capacity())
            .finish_non_exhaustive()
    }
}
