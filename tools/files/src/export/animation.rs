//! Writes clips as glTF animations.

use super::Glb;
use super::format::{key_times, on_one_side};
use crate::import::gltf::animation::{FLOAT_TRACKS, PATHS};
use serde_json::{Value, json};
use std::collections::HashMap;
use throng_asset::math::{Transform, narrow};
use throng_asset::{Clip, Error, FloatTrack, Result};
use throng_formats::{Cue, Local, Skeleton};

/// The share of a value by which `f32` may round it, with room for a few operations.
const ROUNDING: f64 = 3e-7;

/// The glTF animation of a clip, while it is being made.
pub(super) struct Animation<'a> {
    glb: &'a mut Glb,
    clip: &'a Clip,
    channels: Vec<Value>,
    samplers: Vec<Value>,
    extras: serde_json::Map<String, Value>,
    /// The accessors of key times, by their count.
    timelines: HashMap<usize, usize>,
}

impl<'a> Animation<'a> {
    /// Starts an animation, which [`Self::finish`] adds to `glb`.
    pub fn new(glb: &'a mut Glb, clip: &'a Clip) -> Self {
        Self {
            glb,
            clip,
            channels: Vec::new(),
            samplers: Vec::new(),
            extras: serde_json::Map::new(),
            timelines: HashMap::new(),
        }
    }

    /// Adds a sampler of `values`, which hold `width` numbers for each frame. Its accessor groups
    /// them in elements of `element` numbers. If all keys are the same, only the two ends are
    /// written.
    fn sampler(
        &mut self,
        element: usize,
        width: usize,
        values: &[f32],
        stepped: bool,
    ) -> Result<usize> {
        if !values.iter().all(|value| value.is_finite()) {
            let problem = format!("clip {:?} has a key that is not a number", self.clip.info.name);
            return Err(Error::new(problem, "import or build it again"));
        }
        let duration = f64::from(self.clip.info.duration);
        let first = &values[..width];
        let ends = first.repeat(if duration > 0.0 { 2 } else { 1 });
        let still = ends.len() == width || values.chunks(width).all(|key| key == first);
        let values = if still { &ends } else { values };
        let count = values.len() / width;
        let input = *self.timelines.entry(count).or_insert_with(|| {
            let seconds = (0..count).map(|key| duration * key as f64 / (count - 1).max(1) as f64);
            self.glb.add_bounded(1, &key_times(seconds))
        });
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
        width: usize,
        values: &[f32],
        stepped: bool,
    ) -> Result<()> {
        let element = if path == "weights" { 1 } else { width };
        let sampler = self.sampler(element, width, values, stepped)?;
        self.channels.push(json!({"sampler": sampler, "target": {"node": node, "path": path}}));
        Ok(())
    }

    /// As [`Self::add_channel`], in place of any earlier channel with the same target.
    pub fn replace_channel(
        &mut self,
        node: usize,
        path: &str,
        width: usize,
        values: &[f32],
        stepped: bool,
    ) -> Result<()> {
        self.channels.retain(|channel| channel["target"] != json!({"node": node, "path": path}));
        self.add_channel(node, path, width, values, stepped)
    }

    /// Plays the clip's poses on the bones' `nodes`. A part of a bone that stays at rest gets no
    /// channel.
    pub fn add_poses(&mut self, skeleton: &Skeleton, nodes: &[usize]) -> Result<()> {
        let clip = self.clip;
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
                    let width = if part == 1 { 4 } else { 3 };
                    let keys = keys(&locals, part);
                    self.add_channel(nodes[bone], path, width, &keys, clip.stepped[bone][part])?;
                }
            }
        }
        Ok(())
    }

    /// Keeps what glTF has no channel for in the animation's `extras`: these float tracks, and the
    /// clip's loop flag, events and markers.
    pub fn add_extras(&mut self, floats: &[&FloatTrack]) -> Result<()> {
        let clip = self.clip;
        let mut track = |float: &&FloatTrack| {
            let sampler = self.sampler(1, 1, &float.values, float.stepped)?;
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
        let Self { glb, clip, channels, samplers, extras, .. } = self;
        if !channels.is_empty() {
            let mut animation =
                json!({"name": clip.info.name, "channels": channels, "samplers": samplers});
            if !extras.is_empty() {
                animation["extras"] = extras.into();
            }
            glb.add("animations", animation);
        }
    }
}

/// Whether one part of two locals differs by more than the rounding of `f32`.
pub(super) fn differs(local: &Transform, rest: &Transform, part: usize) -> bool {
    let (distance, size) = match part {
        0 => ((local.translation - rest.translation).mag(), rest.translation.mag()),
        1 => (local.rotation.angle_to(rest.rotation), 1.0),
        _ => ((local.scale - rest.scale).mag(), rest.scale.mag()),
    };
    distance.is_nan() || distance > ROUNDING * size + 1e-12
}

/// One part of every local.
fn keys(locals: &[Transform], part: usize) -> Vec<f32> {
    let rotation = |local: &Transform| local.rotation.normalized().to_array().map(|n| n as f32);
    match part {
        0 => locals.iter().flat_map(|local| narrow(local.translation)).collect(),
        1 => on_one_side(locals.iter().map(rotation), Local::IDENTITY.rotation).into_flattened(),
        _ => locals.iter().flat_map(|local| narrow(local.scale)).collect(),
    }
}
