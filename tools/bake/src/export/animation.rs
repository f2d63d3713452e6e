//! Writes clips as glTF animations.

use super::Glb;
use crate::import::gltf::animation::{FLOAT_TRACKS, PATHS};
use crate::math::{Quat, Transform};
use crate::{Clip, Error, FloatTrack, Result};
use serde_json::{Value, json};
use std::collections::HashMap;
use throng_formats::{Cue, Local, Skeleton};

/// One glTF animation that is being made. It may move the nodes of many characters.
pub struct Animation<'a> {
    glb: &'a mut Glb,
    name: String,
    channels: Vec<Value>,
    samplers: Vec<Value>,
    extras: serde_json::Map<String, Value>,
    /// The accessors of key times, by their start, end and count.
    timelines: HashMap<(u64, u64, usize), usize>,
}

/// Uniform frames from one time to another, in seconds.
pub type Span = std::ops::RangeInclusive<f64>;

impl<'a> Animation<'a> {
    /// Starts an animation, which [`Self::finish`] adds to `glb`.
    pub fn new(glb: &'a mut Glb, name: &str) -> Self {
        let (channels, samplers, extras, timelines) = Default::default();
        Self { glb, name: name.to_owned(), channels, samplers, extras, timelines }
    }

    /// Adds a sampler of `values`, which are `width` numbers for each of some uniform frames. Keys
    /// that are all the same are written once at each end.
    fn sampler(
        &mut self,
        span: &Span,
        element: usize,
        width: usize,
        values: &[f32],
        stepped: bool,
    ) -> Result<usize> {
        if !values.iter().all(|value| value.is_finite()) {
            let problem = format!("clip {:?} has a key that is not a number", self.name);
            return Err(Error::new(problem, "import or build it again"));
        }
        let (start, end, first) = (*span.start(), *span.end(), &values[..width]);
        let ends = first.repeat(if end as f32 > start as f32 { 2 } else { 1 });
        let still = ends.len() == width || values.chunks(width).all(|key| key == first);
        let values = if still { &ends } else { values };
        let count = values.len() / width;
        let timeline = self.timelines.entry((start.to_bits(), end.to_bits(), count));
        let input =
            *timeline.or_insert_with(|| self.glb.add_bounded(1, &key_times(start, end, count)));
        let output = self.glb.add_accessor(element, values);
        let interpolation = if stepped { "STEP" } else { "LINEAR" };
        self.samplers
            .push(json!({"input": input, "output": output, "interpolation": interpolation}));
        Ok(self.samplers.len() - 1)
    }

    /// Animates a node's `translation`, `rotation`, `scale` or `weights` by `width` numbers a frame.
    pub fn add_channel(
        &mut self,
        node: usize,
        path: &str,
        span: &Span,
        (width, values): (usize, &[f32]),
        stepped: bool,
    ) -> Result<()> {
        let element = if path == "weights" { 1 } else { width };
        let sampler = self.sampler(span, element, width, values, stepped)?;
        self.channels.push(json!({"sampler": sampler, "target": {"node": node, "path": path}}));
        Ok(())
    }

    /// Plays the poses of `clip` from `start` seconds on the bones' `nodes`. A part of a bone that
    /// stays at rest gets no channel.
    pub fn add_poses(
        &mut self,
        skeleton: &Skeleton,
        nodes: &[usize],
        clip: &Clip,
        start: f64,
    ) -> Result<()> {
        let span = start..=start + f64::from(clip.info.duration);
        for (bone, signs) in skeleton.parent_signs().into_iter().enumerate() {
            let folding = skeleton.bones[bone].folding(signs);
            let rest = Transform::from(skeleton.bones[bone].rest).flipped(&folding);
            let locals: Vec<Transform> =
                clip.poses.iter().map(|pose| pose[bone].flipped(&folding)).collect();
            for (part, path) in PATHS.into_iter().enumerate() {
                // An animation must have a channel, and only a channel can give it its length.
                let is_last_chance =
                    self.channels.is_empty() && (bone + 1, part) == (nodes.len(), 2);
                if is_last_chance || locals.iter().any(|local| differs(local, &rest, part)) {
                    let keys = (if part == 1 { 4 } else { 3 }, &keys(&locals, part)[..]);
                    self.add_channel(nodes[bone], path, &span, keys, clip.stepped[bone][part])?;
                }
            }
        }
        Ok(())
    }

    /// Keeps what glTF has no channel for in the animation's `extras`: these float tracks, and the
    /// clip's loop flag, events and markers.
    pub(super) fn add_extras(&mut self, clip: &Clip, floats: &[&FloatTrack]) -> Result<()> {
        let span = 0.0..=f64::from(clip.info.duration);
        let mut track = |float: &&FloatTrack| {
            let sampler = self.sampler(&span, 1, 1, &float.values, float.stepped)?;
            Ok(json!({"name": float.name, "sampler": sampler}))
        };
        let tracks = floats.iter().map(&mut track).collect::<Result<Vec<_>>>()?;
        let cues = |cues: &[Cue]| {
            cues.iter().map(|cue| json!({"name": cue.name, "time": cue.time})).collect()
        };
        let lists = [
            (FLOAT_TRACKS, tracks),
            ("events", cues(&clip.info.events)),
            ("markers", cues(&clip.info.markers)),
        ];
        for (key, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            self.extras.insert(key.to_owned(), list.into());
        }
        if clip.info.looping {
            self.extras.insert("loop".to_owned(), true.into());
        }
        Ok(())
    }

    /// Adds the animation to the file, unless it has no channel.
    pub fn finish(self) {
        let Self { glb, name, channels, samplers, extras, .. } = self;
        if !channels.is_empty() {
            let mut animation = json!({"name": name, "channels": channels, "samplers": samplers});
            if !extras.is_empty() {
                animation["extras"] = extras.into();
            }
            glb.add("animations", animation);
        }
    }
}

/// Times that rise strictly, even where `f32` is too coarse to tell the frames apart.
fn key_times(start: f64, end: f64, count: usize) -> Vec<f32> {
    let mut last = f32::NEG_INFINITY;
    let time = |key: usize| {
        let exact = start + (end - start) * key as f64 / (count - 1).max(1) as f64;
        last = (exact as f32).max(last.next_up());
        last
    };
    (0..count).map(time).collect()
}

/// Whether one part of two locals differs by more than the rounding of `f32`.
pub(super) fn differs(local: &Transform, rest: &Transform, part: usize) -> bool {
    let (distance, size) = match part {
        0 => ((local.translation - rest.translation).mag(), rest.translation.mag()),
        1 => (local.rotation.angle_to(rest.rotation), 1.0),
        _ => ((local.scale - rest.scale).mag(), rest.scale.mag()),
    };
    distance.is_nan() || distance > 3e-7 * size + 1e-12
}

/// One part of every local. Some players do not take the short arc, so rotations keep their side.
fn keys(locals: &[Transform], part: usize) -> Vec<f32> {
    let (mut keys, mut last) = (Vec::with_capacity(locals.len() * 4), Quat::IDENTITY);
    for &local in locals {
        let side = 1.0_f64.copysign(local.rotation.dot(last));
        last = Quat::from_array(local.rotation.normalized().to_array().map(|number| number * side));
        let Local { translation, rotation, scale } = Transform { rotation: last, ..local }.into();
        keys.extend_from_slice([&translation[..], &rotation, &scale][part]);
    }
    keys
}
