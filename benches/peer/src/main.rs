//! The `blend2` scenario on ozz-animation-rs: `throng-peer FOLDER [CHARACTERS]`.
//!
//! Each character keeps a sampling context for each of its clips, so that its keys stay cached
//! from frame to frame. Everything else is scratch that all share, and a frame allocates nothing.

use glam::{Mat4, Vec4};
use ozz_animation_rs::{
    Animation, BlendingJob, BlendingLayer, LocalToModelJobRef, OzzError, SamplingContext,
    SamplingJobRef, Skeleton, SoaTransform,
};
use std::{error::Error, hint::black_box, path::Path, process::ExitCode, time::Instant};

const CLIPS: [&str; 3] = ["pab_walk.ozz", "pab_jog.ozz", "pab_run.ozz"];
const CHARACTERS: usize = 10_000;
const FRAME_SECONDS: f32 = 1.0 / 60.0;
const WARM_UP_FRAMES: usize = 5;
const TIMED_FRAMES: usize = 30;

/// The top three rows of a skinning matrix.
type Rows = [Vec4; 3];

struct Slot<'a> {
    clip: &'a Animation,
    context: SamplingContext,
    ratio: f32,
    ratio_per_frame: f32,
    weight: f32,
}

/// Two different clips, each with its own phase, speed and weight.
fn random_character<'a>(clips: &'a [Animation], random: &mut fastrand::Rng) -> [Slot<'a>; 2] {
    let first = random.usize(..clips.len());
    let second = (first + random.usize(1..clips.len())) % clips.len();
    let weight = 0.1 + 0.8 * random.f32();
    [(&clips[first], weight), (&clips[second], 1.0 - weight)].map(|(clip, weight)| Slot {
        clip,
        context: SamplingContext::from_animation(clip),
        ratio: random.f32(),
        ratio_per_frame: (0.8 + 0.4 * random.f32()) * FRAME_SECONDS / clip.duration(),
        weight,
    })
}

struct Evaluator<'a> {
    skeleton: &'a Skeleton,
    inverse_rest: Vec<Mat4>,
    /// Its layers and its output are the scratch for local poses.
    blending: BlendingJob<&'a Skeleton, Vec<SoaTransform>, Vec<SoaTransform>>,
    model: Vec<Mat4>,
}

impl<'a> Evaluator<'a> {
    fn new(skeleton: &'a Skeleton) -> Result<Self, OzzError> {
        let rest = skeleton.joint_rest_poses();
        let mut model = vec![Mat4::IDENTITY; skeleton.num_joints()];
        local_to_model(skeleton, rest, &mut model)?;
        let mut blending = BlendingJob::default();
        blending.set_skeleton(skeleton);
        blending.layers_mut().resize_with(2, || BlendingLayer::new(rest.to_vec()));
        blending.set_output(rest.to_vec());
        Ok(Self {
            skeleton,
            inverse_rest: model.iter().map(Mat4::inverse).collect(),
            blending,
            model,
        })
    }

    fn advance(&mut self, character: &mut [Slot; 2], palette: &mut [Rows]) -> Result<(), OzzError> {
        for (slot, layer) in character.iter_mut().zip(self.blending.layers_mut()) {
            slot.ratio = (slot.ratio + slot.ratio_per_frame).fract();
            layer.weight = slot.weight;
            let mut sampling = SamplingJobRef::default();
            sampling.set_animation(slot.clip);
            sampling.set_context(&mut slot.context);
            sampling.set_ratio(slot.ratio);
            sampling.set_output(&mut layer.transform);
            sampling.run()?;
        }
        self.blending.run()?;
        let blended = self.blending.output().ok_or(OzzError::InvalidJob)?;
        local_to_model(self.skeleton, blended, &mut self.model)?;
        for ((rows, model), inverse) in palette.iter_mut().zip(&self.model).zip(&self.inverse_rest)
        {
            let matrix = (*model * *inverse).transpose();
            *rows = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        }
        Ok(())
    }
}

fn local_to_model(
    skeleton: &Skeleton,
    local: &[SoaTransform],
    model: &mut [Mat4],
) -> Result<(), OzzError> {
    let mut job = LocalToModelJobRef::default();
    job.set_skeleton(skeleton);
    job.set_input(local);
    job.set_output(model);
    job.run()
}

/// The median frame's nanoseconds for each character.
fn measure(folder: &Path, characters: usize) -> Result<f64, Box<dyn Error>> {
    let skeleton = Skeleton::from_path(folder.join("pab_skeleton.ozz"))?;
    let clips = CLIPS.iter().map(|name| Animation::from_path(folder.join(name)));
    let clips = clips.collect::<Result<Vec<_>, _>>()?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut crowd: Vec<_> =
        (0..characters).map(|_| random_character(&clips, &mut random)).collect();
    let mut evaluator = Evaluator::new(&skeleton)?;
    let bones = skeleton.num_joints();
    let mut palettes = vec![[Vec4::NAN; 3]; characters * bones];
    let mut frames = Vec::with_capacity(WARM_UP_FRAMES + TIMED_FRAMES);
    for _ in 0..WARM_UP_FRAMES + TIMED_FRAMES {
        let start = Instant::now();
        for (character, palette) in crowd.iter_mut().zip(palettes.chunks_exact_mut(bones)) {
            evaluator.advance(character, palette)?;
        }
        black_box(&mut palettes);
        frames.push(start.elapsed());
    }
    if !palettes.as_flattened().iter().all(|row| row.is_finite()) {
        return Err("a palette was not written".into());
    }
    let timed = &mut frames[WARM_UP_FRAMES..];
    timed.sort();
    Ok(timed[TIMED_FRAMES / 2].as_nanos() as f64 / characters as f64)
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next();
    let characters = arguments.next().map_or(Ok(CHARACTERS), |text| text.parse());
    let (Some(folder), Ok(characters @ 1..)) = (folder, characters) else {
        eprintln!("usage: throng-peer FOLDER [CHARACTERS]");
        return ExitCode::from(2);
    };
    match measure(folder.as_ref(), characters) {
        Ok(cost) => {
            println!("{{\"ns_per_character\": {cost:.1}}}");
            ExitCode::SUCCESS
        }
        Err(cause) => {
            eprintln!(
                "{folder}: {cause}; it should hold pab_skeleton.ozz and {}",
                CLIPS.join(", ")
            );
            ExitCode::FAILURE
        }
    }
}
