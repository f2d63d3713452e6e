//! The choices that are fixed when a crowd is built.

use crate::{Body, Error, Layout, Mask, Program, Result, Simd};

pub(super) const MAX_OUTPUTS: usize = 8;
/// With 32-bit sizes there are fewer rows, so that no list of rows can overflow its length.
const MAX_CAPACITY: usize = if usize::BITS > 32 { 1 << 24 } else { 1 << 20 };
const MAX_BODIES: usize = 1024;
const MAX_DETAILS: usize = 8;
const MAX_EVENTS: usize = 1024;
/// More ragdolls than most games simulate at once.
const HOST_POSES: usize = 64;
/// A tape finds a pooled bone by an `f32`, which counts exactly only so far.
const MAX_POOLED_BONES: usize = 1 << 22;

/// What a crowd does with the travel in its clips' root tracks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootMotion {
    /// Nothing: characters play in place.
    #[default]
    Ignore,
    /// It works out each step, for the host to read from [`crate::Crowd::root_motion`].
    Report,
    /// It also moves each character's placement by the step.
    Apply,
}

/// Builds a [`crate::Crowd`].
#[derive(Clone, Debug)]
pub struct CrowdBuilder {
    pub(super) program: Program,
    pub(super) capacity: usize,
    pub(super) simd: Simd,
    pub(super) outputs: Vec<Layout>,
    pub(super) bodies: Vec<Body>,
    pub(super) details: Vec<Option<Mask>>,
    pub(super) root_motion: RootMotion,
    pub(super) events_per_character: usize,
    pub(super) footfall_events: bool,
    pub(super) advance_interval: Option<u8>,
    pub(super) host_poses: usize,
    threads: Option<usize>,
}

impl CrowdBuilder {
    pub(super) fn new(program: &Program, capacity: usize) -> Self {
        Self {
            program: program.clone(),
            capacity,
            simd: Simd::best(),
            outputs: Vec::new(),
            bodies: vec![Body::own(program.skeleton())],
            details: vec![None],
            root_motion: RootMotion::default(),
            events_per_character: 4,
            footfall_events: false,
            advance_interval: None,
            host_poses: HOST_POSES,
            threads: None,
        }
    }

    /// Adds an output, of at most 8, counted from 0. Without any there is one [`Layout::palette`].
    pub fn output(mut self, layout: Layout) -> Self {
        self.outputs.push(layout);
        self
    }

    /// Adds bodies for [`crate::Crowd::set_body`], counted from 1; body 0 is the skeleton's own. Bodies
    /// share their compiled code unless their skins have different joints, so there may be many.
    pub fn bodies(mut self, bodies: impl IntoIterator<Item = Body>) -> Self {
        self.bodies.extend(bodies);
        self
    }

    /// Adds a level of detail for [`crate::Crowd::set_detail`], counted from 1; level 0 has every bone.
    /// Bones to which `kept` gives no weight stay at rest, and so follow the bone above them.
    pub fn detail(mut self, kept: &Mask) -> Self {
        self.details.push(Some(kept.clone()));
        self
    }

    /// Chooses what happens to root motion. Unless it is ignored, building reads the clips' root
    /// tracks: all their frames in a clip set of up to 8 MiB, and only each clip's last in a larger one.
    pub fn root_motion(self, root_motion: RootMotion) -> Self {
        Self { root_motion, ..self }
    }

    /// How many events one character may fire in one frame: 4 by default, and at most 1,024. Later
    /// ones are counted by [`crate::Crowd::dropped_events`].
    pub fn events_per_character(self, count: usize) -> Self {
        Self { events_per_character: count, ..self }
    }

    /// Fires the sync markers of the clips as events too. Baking finds one where each foot lands,
    /// named `left_foot_down` or `right_foot_down`. Clips that are laid over the pose fire none.
    pub fn footfall_events(self) -> Self {
        Self { footfall_events: true, ..self }
    }

    /// Lets characters lag: one that is not posed takes a step only once in this many frames, or
    /// with 0 not at all, and then catches up. [`crate::Crowd::set_advance_interval`] changes that for
    /// one character, and says what stays exact.
    pub fn advance_interval(self, frames: u8) -> Self {
        Self { advance_interval: Some(frames), ..self }
    }

    /// How many poses of the host's the characters may have at once; 64 by default. Each takes 32
    /// bytes for a bone, if the program has [`crate::ProgramBuilder::host_pose`].
    pub fn host_poses(self, count: usize) -> Self {
        Self { host_poses: count, ..self }
    }

    /// Uses other vector instructions than the best that the CPU has.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// How many of its jobs may run at once; further ones wait. By default it is the number of
    /// threads in the rayon pool that the crowd is built in, or else `RAYON_NUM_THREADS`, or else
    /// the number of cores.
    ///
    /// Building a crowd starts no threads, so a host may set up rayon's global pool afterwards.
    ///
    /// ```
    /// # // Baking would start the global pool itself.
    /// # let pool = rayon::ThreadPoolBuilder::new().build()?;
    /// # let archive = pool.install(throng_bake::humanoid).to_archive()?;
    /// # let mut program = throng::Program::builder(&archive.skeleton());
    /// # program.rest();
    /// # let program = program.build()?;
    /// let crowd = throng::Crowd::builder(&program, 10_000).build()?;
    /// rayon::ThreadPoolBuilder::new().num_threads(2).build_global()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn threads(self, count: usize) -> Self {
        Self { threads: Some(count.clamp(1, 1024)), ..self }
    }

    pub(super) fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(default_threads)
    }

    /// Adds the default output if there is none, and checks the limits and the skeletons.
    pub(super) fn complete(&mut self) -> Result<()> {
        if self.outputs.is_empty() {
            self.outputs.push(Layout::palette());
        }
        // No more can be in use.
        self.host_poses =
            self.host_poses.min(self.capacity.saturating_mul(self.program.0.host_poses.len()));
        let limits = [
            (
                "poses of the host's",
                self.host_poses,
                MAX_POOLED_BONES / self.program.skeleton().bone_count().max(1),
            ),
            ("characters", self.capacity, MAX_CAPACITY),
            ("outputs", self.outputs.len(), MAX_OUTPUTS),
            ("bodies", self.bodies.len(), MAX_BODIES),
            ("levels of detail", self.details.len(), MAX_DETAILS),
            ("events per character", self.events_per_character, MAX_EVENTS),
        ];
        if let Some((what, count, limit)) =
            limits.into_iter().find(|(_, count, limit)| count > limit)
        {
            return Err(Error::invalid(format!(
                "a crowd cannot have {count} {what}; the limit is {limit}"
            )));
        }
        let skeleton = self.program.skeleton();
        self.bodies.iter().try_for_each(|body| {
            skeleton.accept(body.skeleton(), || format!("body {:?}", body.name()))
        })?;
        self.details.iter().flatten().try_for_each(|mask| {
            skeleton.accept(&mask.skeleton, || "the mask of a level of detail".to_owned())
        })
    }
}

/// Outside a pool, asking rayon would start its global one, which the host may yet want to set up.
fn default_threads() -> usize {
    #[cfg(feature = "rayon")]
    if rayon::current_thread_index().is_some() {
        return rayon::current_num_threads();
    } else if let Ok(count @ 1..=1024) =
        std::env::var("RAYON_NUM_THREADS").unwrap_or_default().parse()
    {
        return count;
    }
    std::thread::available_parallelism().map_or(1, usize::from)
}
