//! Reads one FBX animation stack as a take.

use super::file::{FbxFile, to_transform};
use super::inherit;
use super::survey::{Float, Survey};
use super::wraps::Wraps;
use crate::import::limits::{MAX_FLOATS, at_most};
use crate::import::names::UniqueNames;
use crate::import::scene::{KeyTiming, Keyed, Take, TakeValues};
use std::ops::RangeInclusive;
use std::sync::Arc;
use throng_asset::Result;
use throng_asset::math::{Mat4, Transform};

/// Added to every time, so that rounding never leaves it just before a stepped key.
const NUDGE: f64 = 1e-9;
/// The frames a second that a file may believably state. Any other rate is taken from its keys.
const STATED_RATES: RangeInclusive<f64> = 1.0..=1000.0;

struct AnimationStack {
    file: Arc<FbxFile>,
    index: usize,
    start: f64,
    /// The scene's nodes that have tracks.
    nodes: Vec<(usize, Wraps)>,
    floats: Vec<Float>,
    /// Whether a node may need a shear at some time.
    may_shear: bool,
}

impl AnimationStack {
    /// Overwrites the locals of the nodes that have tracks, before inheritance is accounted for.
    fn evaluate(&self, time: f64, locals: &mut [Transform]) {
        let FbxFile { scene, ids, .. } = &*self.file;
        let anim = &scene.anim_stacks[self.index].anim;
        let time = self.start + time + NUDGE;
        for (node, wraps) in &self.nodes {
            let at =
                |time| to_transform(ufbx::evaluate_transform(anim, &scene.nodes[ids[*node]], time));
            locals[*node] = match wraps.around(time) {
                None => at(time),
                Some([from, to]) => {
                    let (before, after, share) = (at(from), at(to), (time - from) / (to - from));
                    let rotation = before.rotation.slerp(after.rotation, share);
                    Transform { rotation, ..before.lerp(after, share) }
                }
            };
        }
    }

    fn authored(&self, time: f64) -> Vec<Transform> {
        let mut locals = self.file.rest.clone();
        self.evaluate(time, &mut locals);
        locals
    }
}

impl TakeValues for AnimationStack {
    fn pose(&self, time: f64, locals: &mut [Transform]) {
        let Some(inheritance) = &self.file.inheritance else { return self.evaluate(time, locals) };
        locals.copy_from_slice(&self.file.rest);
        self.evaluate(time, locals);
        inherit::flatten(inheritance, locals);
    }

    fn floats(&self, time: f64, values: &mut Vec<f32>) {
        let scene = &self.file.scene;
        let anim = &scene.anim_stacks[self.index].anim;
        let time = self.start + time + NUDGE;
        values.extend(self.floats.iter().map(|float| {
            let element = &scene.elements[float.element];
            let value = ufbx::evaluate_prop(anim, element, &float.property, time).value_vec4;
            let whole = if float.is_percent { 100.0 } else { 1.0 };
            ([value.x, value.y, value.z][float.component] / whole) as f32
        }));
    }

    fn exact_models(&self, time: f64) -> Option<Vec<Mat4>> {
        let inheritance = self.file.inheritance.as_ref().filter(|_| self.may_shear)?;
        Some(inherit::models(inheritance, &self.authored(time)))
    }

    /// Every track is looked for in every layer, and inheritance goes through every node.
    fn extra_work(&self) -> usize {
        let layers = self.file.scene.anim_stacks[self.index].layers.len();
        let inheriting = self.file.inheritance.as_ref().map_or(0, Vec::len);
        (self.nodes.len() + self.floats.len()) * layers.saturating_sub(1) + inheriting
    }
}

/// Turning or scaling about a pivot moves a node, so its translation goes as they do.
fn follow_pivots(node: &ufbx::Node, parts: &mut [Keyed; 3]) {
    let is_set = |name: &str| {
        let value = ufbx::find_prop(&node.element.props, name).map(|prop| prop.value_vec4);
        value.is_some_and(|value| [value.x, value.y, value.z] != [0.0; 3])
    };
    if ["RotationPivot", "ScalingPivot", "ScalingOffset"].into_iter().any(is_set) {
        parts[0] = parts[0].max(parts[1]).max(parts[2]);
    }
}

/// `places` gives the scene's index of each of ufbx's nodes.
pub(super) fn read(file: &Arc<FbxFile>, index: usize, places: &[usize]) -> Result<Take> {
    let source = &file.scene.anim_stacks[index];
    let rate =
        Some(file.scene.settings.frames_per_second).filter(|rate| STATED_RATES.contains(rate));
    let mut survey = Survey::default();
    for property in source.layers.iter().flat_map(|layer| &layer.anim_props) {
        survey.add(property, places, rate);
    }
    let Survey { mut keyed, mut wraps, floats, keys, range } = survey;
    at_most(floats.len(), MAX_FLOATS, "float tracks in one take")?;
    keyed.remove(&0);
    for (&node, parts) in &mut keyed {
        follow_pivots(&file.scene.nodes[file.ids[node]], parts);
    }
    let stated = (source.time_begin, source.time_end);
    let (start, end) = if stated.0 < stated.1 { stated } else { range.unwrap_or_default() };
    let duration = if (end - start).is_finite() { end - start } else { 0.0 };
    let mut keys: Vec<f64> = keys.into_iter().map(|bits| f64::from_bits(bits) - start).collect();
    keys.retain(|key| (0.0..=duration).contains(key));
    keys.sort_by(f64::total_cmp);

    let mut unique = UniqueNames::default();
    let names = floats.values().map(|(name, kind)| (unique.claim(name), *kind == Keyed::Stepped));
    let names = names.collect();
    let nodes = keyed.keys().map(|&node| (node, wraps.remove(&node).unwrap_or_default())).collect();
    let floats = floats.into_keys().collect();
    let may_shear = keyed.values().any(|parts| parts[2] > Keyed::Constant);
    let mut stack = AnimationStack { file: file.clone(), index, start, nodes, floats, may_shear };
    if let Some(inheritance) = &file.inheritance {
        stack.may_shear |= inherit::flatten(inheritance, &mut stack.authored(0.0)).is_some();
    }
    let name = source.element.name.to_string();
    let timing = KeyTiming::Curves { keys, rate };
    Ok(Take { name, duration, timing, keyed, floats: names, motion: Box::new(stack) })
}
