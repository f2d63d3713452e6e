//! One figure's motion, packed as its frames arrive.

use super::Figure;
use super::codec::{LIMIT, RUN_FRAMES, RunEncoder, SparseRun};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Serialize, Serializer};
use throng_asset::math::{Mat4, Vec3, from_affine, model_pose};
use throng_asset::{Clip, motion};
use throng_formats::{Affine, Rig};

/// A figure with its frames. It is on stage in the frames that were pushed, and absent in others.
#[derive(Clone, Debug, Serialize)]
pub struct Actor {
    /// What users call it when they follow it.
    pub id: String,
    /// Picks its colour from a repeating list; by default its place in the panel does.
    pub tint: Option<u32>,
    /// Multiplies the thickness of its limbs, for a placement that scales it.
    pub girth: f32,
    #[serde(skip)]
    pub(super) figure: Figure,
    /// The corners of a box around all its points in all frames.
    bounds: Option<[[f64; 3]; 2]>,
    runs: Vec<FrameRun>,
    /// The frame from which it plays each take of a database, with the clip and how that is played.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    takes: Vec<(usize, String, String)>,
}

/// Consecutive frames.
#[derive(Clone, Debug, Serialize)]
struct FrameRun {
    first: usize,
    count: usize,
    /// What the first point is measured from, which keeps map coordinates exact.
    origin: [f64; 3],
    #[serde(serialize_with = "as_base64")]
    data: RunEncoder,
    /// The locals of the bones that move a mesh.
    #[serde(serialize_with = "bones_as_base64", skip_serializing_if = "SparseRun::is_empty")]
    bones: SparseRun,
}

fn as_base64<S: Serializer>(data: &RunEncoder, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&STANDARD.encode(data.to_bytes()))
}

fn bones_as_base64<S: Serializer>(data: &SparseRun, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&STANDARD.encode(data.to_bytes()))
}

impl Actor {
    /// An actor with no frames yet.
    pub fn new(id: impl ToString, figure: &Figure) -> Self {
        let id = id.to_string();
        let figure = figure.clone();
        Self {
            id,
            tint: None,
            girth: 1.0,
            figure,
            bounds: None,
            runs: Vec::new(),
            takes: Vec::new(),
        }
    }

    /// Notes that from a frame on it plays a clip of a motion database. `manner` says in a few words how
    /// that differs from the clip as it was made, if it does.
    pub fn jump(&mut self, frame: usize, clip: &str, manner: &str) {
        self.takes.push((frame, clip.to_owned(), manner.to_owned()));
    }

    /// Adds a frame of the panel's clock. `world` gives a bone's matrix in world space (not a
    /// skinning matrix), and is asked only about bones that are drawn.
    ///
    /// A frame that is not finite, or not later than the last, is left out.
    pub fn push(&mut self, frame: usize, world: impl Fn(usize) -> Mat4) {
        let points = &self.figure.shape().points;
        let places: Vec<Vec3> =
            points.iter().map(|point| world(point.bone).transform_point3(point.offset)).collect();
        let finite = places.iter().all(|place| place.mag_sq().is_finite());
        if places.is_empty() || !finite || frame < self.end() {
            return;
        }
        self.grow_bounds(&places);
        if !self.continues_run(frame, places[0]) {
            if let Some(run) = self.runs.last_mut() {
                run.data.close();
                run.bones.close();
            }
            let origin = places[0].map(f64::round).into();
            self.runs.push(FrameRun {
                first: frame,
                count: 0,
                origin,
                data: RunEncoder::default(),
                bones: SparseRun::default(),
            });
        }
        if let Some(run) = self.runs.last_mut() {
            run.data.push(&quantise(&self.figure, &places, run.origin.into()));
            if let Some(skinning) = &self.figure.shape().skinning {
                let counts = skinning.quantise(&world, run.origin.into(), run.bones.last());
                run.bones.push(counts);
            }
            run.count += 1;
        }
    }

    /// Adds a frame from a 3×4 matrix for every bone, as the runtime writes them for a skin whose
    /// inverse binds are the identity. `origin` is added to every position.
    pub fn push_affines(&mut self, frame: usize, bones: &[Affine], origin: Vec3) {
        self.push(frame, |bone| from_affine(&bones[bone]).translated(&origin));
    }

    /// Adds the first `frames` frames of a clip, with its root track. An additive clip is shown on
    /// the rest pose.
    pub(super) fn push_clip(&mut self, rig: &Rig, clip: &Clip, frame_rate: f64, frames: usize) {
        let mut clip = clip.clone();
        motion::add_to_rest(rig, &mut clip);
        motion::restore_root(rig, &mut clip);
        for frame in 0..frames {
            let model = model_pose(&rig.skeleton, &clip.sample(frame as f64 / frame_rate));
            self.push(frame, |bone| model[bone].matrix);
        }
    }

    /// The frame after the last.
    fn end(&self) -> usize {
        self.runs.last().map_or(0, |run| run.first + run.count)
    }

    fn continues_run(&self, frame: usize, place: Vec3) -> bool {
        self.runs.last().is_some_and(|run| {
            let quanta = (place - run.origin.into()).mag() / self.figure.shape().quantum;
            // The bones of a mesh count in quarters of a quantum, which must fit too.
            frame == self.end() && run.count < RUN_FRAMES && quanta < LIMIT / 8.0
        })
    }

    fn grow_bounds(&mut self, places: &[Vec3]) {
        let [mut low, mut high] = self.bounds.map_or([places[0]; 2], |box_| box_.map(Vec3::from));
        for &place in places {
            (low, high) = (low.min_by_component(place), high.max_by_component(place));
        }
        self.bounds = Some([low.into(), high.into()]);
    }
}

/// Rounds before subtracting the anchor, so that errors do not add up along a limb.
fn quantise(figure: &Figure, places: &[Vec3], origin: Vec3) -> Vec<i32> {
    let shape = figure.shape();
    let whole = |index: usize| ((places[index] - origin) / shape.quantum).map(f64::round);
    let from_anchor = |index: usize| {
        let anchor = shape.points[index].anchor.map_or(Vec3::zero(), whole);
        <[f64; 3]>::from(whole(index) - anchor).map(|quanta| quanta.clamp(-LIMIT, LIMIT) as i32)
    };
    (0..places.len()).flat_map(from_anchor).collect()
}
