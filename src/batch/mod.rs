//! A batch of poses that a host operates on directly, without a program.

mod operations;

use crate::error::{check_size, pick};
use crate::output::Recipe;
use crate::pose::{Joint, Pose, World};
use crate::{
    AdditiveSpace, AlignedBuffer, Body, Buffer, Error, Layout, Result, Simd, Skeleton, Transform,
};
use std::any::Any;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use throng_formats::Local;
use throng_kernels::io::{self, RowWriter};
use throng_kernels::{Block, Level, Lines, MAX_LANES, Quad, Scratch, Tape};

/// A bone's translation, rotation and scale.
const BONE_VECTORS: usize = 10;
/// When a batch has compiled this many different calls, it forgets them and starts again.
const MAX_COMPILED: usize = 64;

/// Local poses of one skeleton, stored so that each operation runs on all of them in lanes.
///
/// The operations are those of a [`crate::Program`], with a slice in place of each parameter. Each
/// fails, leaving the poses as they were, unless such a slice has one item for each pose and all
/// skeletons agree. A call is compiled the first time that a batch makes it on poses of one kind
/// (additive or not, with certain float tracks), and allocates nothing after that. For a thread
/// pool, give each job a batch of its own.
///
/// ```
/// use throng::{Buffer, ClipSet, Layout, Poses};
///
/// # let archive = throng_bake::humanoid().to_archive()?;
/// let (skeleton, clips) = (archive.skeleton(), ClipSet::new(archive.clips())?);
/// let (walk, run) = (clips.clip("walk")?, clips.clip("run")?);
/// let (mut poses, mut running) = (Poses::new(&skeleton, 2), Poses::new(&skeleton, 2));
/// poses.sample(&clips, &[(walk, 0.1), (walk, 0.6)])?;
/// running.sample(&clips, &[(run, 0.2), (run, 0.2)])?;
/// // The first stays at a walk, and the second is halfway to a run.
/// poses.transition(&running, &[0.0, 0.5], None)?;
///
/// let mut palettes = poses.new_buffer(&Layout::skin(0))?;
/// poses.write(&Layout::skin(0), Buffer::new(&mut palettes))?;
/// assert_ne!(palettes.row(0), palettes.row(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Poses {
    shape: BatchShape,
    count: usize,
    level: Level,
    /// Blocks of [`MAX_LANES`] poses, each `[bone][component][lane]` and then the float tracks.
    lanes: Lines,
    /// Where an operation writes, since it may read any bone of its input at any time.
    spare: Lines,
    /// A row of an operation's arguments for each pose.
    arguments: Vec<Quad>,
    foldings: Vec<Local>,
    compiled: HashMap<u64, Compiled>,
    scratch: Scratch,
}

/// What a batch's numbers mean.
#[derive(Clone)]
struct BatchShape {
    skeleton: Skeleton,
    floats: Arc<[String]>,
    additive: Option<AdditiveSpace>,
}

struct Compiled {
    tape: Tape,
    result: BatchShape,
    row_bytes: usize,
    /// The handles whose addresses are in the call's key, kept so that no other gets them.
    _handles: Box<dyn Any + Send + Sync>,
}

impl BatchShape {
    /// The numbers of one block. A fetch reads four vectors, so there are three to spare.
    fn block(&self) -> usize {
        (BONE_VECTORS * self.skeleton.bone_count() + self.floats.len() + 3) * MAX_LANES
    }

    fn fetch(&self, input: usize) -> Pose {
        let bones = self.skeleton.bone_count();
        let joint = |first| Joint {
            translation: io::fetch(input, first).slice(0),
            rotation: io::fetch(input, first + 3),
            scale: io::fetch(input, first + 7).slice(0),
        };
        let floats = self
            .floats
            .iter()
            .zip(BONE_VECTORS * bones..)
            .map(|(name, vector)| (name.clone(), io::fetch(input, vector).slice(0)));
        let joints = (0..bones).map(|bone| joint(BONE_VECTORS * bone)).collect();
        Pose {
            floats: floats.collect(),
            additive: self.additive,
            ..Pose::new(&self.skeleton, joints)
        }
    }

    fn put(pose: &Pose) -> Self {
        for (joint, first) in pose.joints.iter().zip((0..).step_by(BONE_VECTORS)) {
            io::put(first, joint.translation);
            io::put(first + 3, joint.rotation);
            io::put(first + 7, joint.scale);
        }
        pose.floats
            .values()
            .zip(BONE_VECTORS * pose.joints.len()..)
            .for_each(|(&float, vector)| io::put(vector, float));
        Self {
            skeleton: pose.skeleton.clone(),
            floats: pose.floats.keys().cloned().collect(),
            additive: pose.additive,
        }
    }
}

impl Hash for BatchShape {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.skeleton.fingerprint(), &self.floats, self.additive).hash(hasher);
    }
}

/// Hashes a value's debug form, without allocating it.
struct Described<T>(T);

impl<T: std::fmt::Debug> Hash for Described<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        struct Sink<'a, H>(&'a mut H);
        impl<H: Hasher> std::fmt::Write for Sink<'_, H> {
            fn write_str(&mut self, text: &str) -> std::fmt::Result {
                self.0.write(text.as_bytes());
                Ok(())
            }
        }
        // The sink never fails.
        let _ = std::fmt::Write::write_fmt(&mut Sink(hasher), format_args!("{:?}", self.0));
    }
}

/// The most batches that one operation reads, its own included.
const MAX_INPUTS: usize = 16;

impl Poses {
    /// `count` rest poses.
    pub fn new(skeleton: &Skeleton, count: usize) -> Self {
        let mut poses = Self {
            shape: BatchShape { skeleton: skeleton.clone(), floats: Arc::new([]), additive: None },
            count,
            level: Simd::best().level().unwrap_or(Level::PORTABLE),
            lanes: Lines::default(),
            spare: Lines::default(),
            arguments: Vec::new(),
            foldings: skeleton.foldings(),
            compiled: HashMap::new(),
            scratch: Scratch::default(),
        };
        poses.lanes.reserve_bytes(4 * poses.shape.block() * count.div_ceil(MAX_LANES));
        let rest = skeleton.rest_pose();
        (0..count).for_each(|pose| poses.store(pose, &rest));
        poses
    }

    /// Uses other vector instructions than the best that the CPU has.
    ///
    /// # Errors
    ///
    /// Fails if the CPU lacks them.
    pub fn with_simd(self, simd: Simd) -> Result<Self> {
        Ok(Self { level: simd.level()?, ..self })
    }

    /// How many poses there are.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there is no pose.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The skeleton of the poses.
    pub fn skeleton(&self) -> &Skeleton {
        &self.shape.skeleton
    }

    /// Where a pose's first number is; its others follow at steps of [`MAX_LANES`].
    fn start(&self, pose: usize) -> usize {
        pose / MAX_LANES * self.shape.block() + pose % MAX_LANES
    }

    fn check_pose(&self, pose: usize, bones: usize) -> Result<()> {
        check_size("the number of transforms", bones, self.skeleton().bone_count())?;
        let count = self.count;
        (pose < count).then_some(()).ok_or_else(|| {
            Error::invalid(format!("there is no pose {pose}; there are {count}, counted from 0"))
        })
    }

    /// Replaces one pose by a local transform for each bone, such as a ragdoll's.
    ///
    /// # Errors
    ///
    /// Fails if there is no such pose, or the count is not the skeleton's.
    pub fn set_local(&mut self, pose: usize, bones: &[Transform]) -> Result<()> {
        self.check_pose(pose, bones.len()).map(|()| self.store(pose, bones))
    }

    fn store(&mut self, pose: usize, bones: &[Transform]) {
        let folded = bones.iter().zip(&self.foldings).map(|(bone, signs)| bone.flipped(signs));
        let numbers = folded
            .flat_map(|bone| bone.translation.into_iter().chain(bone.rotation).chain(bone.scale));
        let start = self.start(pose);
        self.lanes.as_mut_slice()[start..]
            .iter_mut()
            .step_by(MAX_LANES)
            .zip(numbers)
            .for_each(|(place, number)| *place = number);
    }

    /// Reads one pose as a local transform for each bone.
    ///
    /// # Errors
    ///
    /// As [`Poses::set_local`].
    pub fn local(&self, pose: usize, bones: &mut [Transform]) -> Result<()> {
        self.check_pose(pose, bones.len())?;
        let numbers: &[f32] = &self.lanes.as_slice()[self.start(pose)..];
        for (index, (bone, signs)) in bones.iter_mut().zip(&self.foldings).enumerate() {
            let [a, b, c, x, y, z, w, d, e, f] =
                std::array::from_fn(|part| numbers[(BONE_VECTORS * index + part) * MAX_LANES]);
            *bone = Transform { translation: [a, b, c], rotation: [x, y, z, w], scale: [d, e, f] }
                .flipped(signs);
        }
        Ok(())
    }

    /// The size in bytes of one pose's row of an output.
    ///
    /// # Errors
    ///
    /// Fails if the layout does not fit the skeleton.
    pub fn row_bytes(&self, layout: &Layout) -> Result<usize> {
        layout.row_bytes(&[Body::own(self.skeleton())])
    }

    /// A buffer that holds an output for every pose.
    ///
    /// # Errors
    ///
    /// As [`Poses::row_bytes`].
    pub fn new_buffer(&self, layout: &Layout) -> Result<AlignedBuffer> {
        AlignedBuffer::new(self.count, self.row_bytes(layout)?)
    }

    /// Writes a row for each pose: a palette, model-space bones, float tracks or any other layout.
    ///
    /// # Errors
    ///
    /// Fails if the layout does not fit the poses, or the buffer is too small. A batch's scale is
    /// never known to be fixed, so it cannot be written as dual quaternions.
    pub fn write(&mut self, layout: &Layout, buffer: Buffer) -> Result<()> {
        let key = self.compile(
            ("write", Described(layout)),
            &[],
            || layout.clone(),
            |poses| {
                let bodies = [Body::own(&poses[0].skeleton)];
                let row_bytes = layout.row_bytes(&bodies)?;
                let row = RowWriter::new(0, row_bytes);
                Recipe::new(layout, &bodies)?.record(&poses[0], &World::origin(), row)?;
                Ok(Outcome::Rows(row_bytes))
            },
        )?;
        let mut buffer = buffer.holding(self.count, self.compiled[&key].row_bytes)?;
        self.play(key, &[], 0, |count| Some(buffer.take_rows(count)));
        Ok(())
    }

    /// Replaces the poses by the result of an operation on them and on `others`, in that order.
    /// `fill` writes `quads` quads of arguments for each pose.
    fn apply<T: Any + Send + Sync>(
        &mut self,
        call: impl Hash,
        others: &[&Self],
        (quads, fill): (usize, impl Fn(usize, &mut [Quad])),
        handles: impl FnOnce() -> T,
        describe: impl FnOnce(&[Pose]) -> Result<Pose>,
    ) -> Result<()> {
        let key =
            self.compile(call, others, handles, |poses| describe(poses).map(Outcome::Poses))?;
        self.arguments.resize(self.count * quads, [0.0; 4]);
        self.arguments.chunks_mut(quads.max(1)).enumerate().for_each(|(pose, row)| fill(pose, row));
        let result = self.compiled[&key].result.clone();
        self.spare.reserve_bytes(4 * result.block() * self.count.div_ceil(MAX_LANES));
        self.play(key, others, quads, |_| None);
        std::mem::swap(&mut self.lanes, &mut self.spare);
        self.shape = result;
        Ok(())
    }

    fn compile<T: Any + Send + Sync>(
        &mut self,
        call: impl Hash,
        others: &[&Self],
        handles: impl FnOnce() -> T,
        describe: impl FnOnce(&[Pose]) -> Result<Outcome>,
    ) -> Result<u64> {
        pick("input", &[(); MAX_INPUTS], others.len())?;
        others
            .iter()
            .try_for_each(|other| check_size("the number of poses", other.count, self.count))?;
        let (shapes, mut hasher) = (
            || [&self.shape].into_iter().chain(others.iter().map(|other| &other.shape)),
            DefaultHasher::new(),
        );
        call.hash(&mut hasher);
        shapes().for_each(|shape| shape.hash(&mut hasher));
        if self.compiled.contains_key(&hasher.finish()) {
            return Ok(hasher.finish());
        }
        let (mut result, mut row_bytes) = (self.shape.clone(), 0);
        let tape = Tape::try_record(|| {
            match describe(&Vec::from_iter(
                shapes().enumerate().map(|(input, shape)| shape.fetch(input)),
            ))? {
                Outcome::Rows(bytes) => row_bytes = bytes,
                Outcome::Poses(pose) => result = BatchShape::put(&pose),
            }
            self.shape.skeleton.accept(&result.skeleton, || "the result".to_owned())
        })?;
        if self.compiled.len() == MAX_COMPILED {
            self.compiled.clear();
        }
        self.compiled.insert(
            hasher.finish(),
            Compiled { tape, result, row_bytes, _handles: Box::new(handles()) },
        );
        Ok(hasher.finish())
    }

    /// Runs a compiled call. `rows_for` gives the output for each next few poses, if there is one.
    fn play<'a>(
        &mut self,
        key: u64,
        others: &[&Self],
        quads: usize,
        mut rows_for: impl FnMut(usize) -> Option<Buffer<'a>>,
    ) {
        const LANES: [u32; MAX_LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        let Compiled { tape, result, .. } = &self.compiled[&key];
        for first in (0..self.count).step_by(self.level.lanes()) {
            let (count, mut inputs) =
                (self.level.lanes().min(self.count - first), [&[][..]; MAX_INPUTS]);
            inputs[0] = &self.lanes.as_slice()[self.start(first)..];
            inputs[1..]
                .iter_mut()
                .zip(others)
                .for_each(|(input, other)| *input = &other.lanes.as_slice()[other.start(first)..]);
            let start = first / MAX_LANES * result.block() + first % MAX_LANES;
            let mut output = rows_for(count).map(Buffer::into_rows);
            let mut block = Block {
                state: self.arguments.get_mut(first * quads..).unwrap_or_default(),
                stride: quads,
                inputs: &inputs,
                lanes_out: self.spare.as_mut_slice().get_mut(start..).unwrap_or_default(),
                outputs: output.as_mut_slice(),
                ..Block::default()
            };
            tape.run(self.level, &LANES[..count], &mut block, &mut self.scratch);
        }
    }
}

enum Outcome {
    Poses(Pose),
    /// The size of an output's row.
    Rows(usize),
}

impl std::fmt::Debug for Poses {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Poses").field("len", &self.count).finish_non_exhaustive()
    }
}
