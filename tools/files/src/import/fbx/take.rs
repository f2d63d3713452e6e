//! Reads one FBX animation stack as a take.

use super::file::{FbxFile, to_transform};
use super::inherit;
use crate::import::limits::{MAX_FLOATS, at_most};
use crate::import::names::UniqueNames;
use crate::import::scene::{KeyTiming, Keyed, Take, TakeValues};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;
use throng_asset::Result;
use throng_asset::math::Transform;
use ufbx::{AnimCurve, AnimProp, ElementType, Interpolation, PropFlags};

/// Added to every time, so that rounding never leaves it just before a stepped key.
const NUDGE: f64 = 1e-9;
/// A curve that changes by less than this share of its size is constant but for rounding.
const FLAT: f64 = 1e-6;
/// The frames a second that a file may believably state. Any other rate is taken from its keys.
const STATED_RATES: RangeInclusive<f64> = 1.0..=1000.0;
/// Into how many steps a take is cut to look for shear. That only decides a warning, so few will
/// do.
const SHEAR_PROBES: u32 = 8;

/// One number of an animated property.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Float {
    element: usize,
    property: String,
    component: usize,
}

struct AnimationStack {
    file: Arc<FbxFile>,
    index: usize,
    start: f64,
    /// The scene's nodes that have curves.
    nodes: Vec<usize>,
    floats: Vec<Float>,
}

impl AnimationStack {
    /// Writes the plain locals, and gives a node whose shear they lose.
    fn evaluate(&self, time: f64, locals: &mut [Transform]) -> Option<usize> {
        let FbxFile { scene, ids, rest, inheritance } = &*self.file;
        if inheritance.is_some() {
            locals.copy_from_slice(rest);
        }
        let anim = &scene.anim_stacks[self.index].anim;
        let time = self.start + time + NUDGE;
        for &node in &self.nodes {
            locals[node] =
                to_transform(ufbx::evaluate_transform(anim, &scene.nodes[ids[node]], time));
        }
        inherit::flatten(inheritance.as_ref()?, locals)
    }
}

impl TakeValues for AnimationStack {
    fn pose(&self, time: f64, locals: &mut [Transform]) {
        self.evaluate(time, locals);
    }

    fn floats(&self, time: f64, values: &mut Vec<f32>) {
        let scene = &self.file.scene;
        let anim = &scene.anim_stacks[self.index].anim;
        let time = self.start + time + NUDGE;
        values.extend(self.floats.iter().map(|float| {
            let element = &scene.elements[float.element];
            let value = ufbx::evaluate_prop(anim, element, &float.property, time).value_vec4;
            // FBX gives the weight of a blend shape in percent.
            let whole = if element.type_ == ElementType::BlendChannel { 100.0 } else { 1.0 };
            ([value.x, value.y, value.z][float.component] / whole) as f32
        }));
    }
}

/// What the curves of a stack animate, and when.
#[derive(Default)]
struct Survey {
    keyed: BTreeMap<usize, [Keyed; 3]>,
    floats: BTreeMap<Float, (String, Keyed)>,
    /// The key times of the curves that move, as bits.
    keys: BTreeSet<u64>,
    range: Option<(f64, f64)>,
}

impl Survey {
    fn add(&mut self, property: &AnimProp, places: &[usize]) {
        let element = &*property.element;
        let name = &*property.prop_name;
        let own = ufbx::find_prop(&element.props, name);
        let is_users = own.is_some_and(|own| own.flags.has_any(PropFlags::USER_DEFINED));
        let is_morph = element.type_ == ElementType::BlendChannel && name == "DeformPercent";
        let part = part_of(name).filter(|_| element.type_ == ElementType::Node);
        let curves = &property.anim_value.curves;
        let is_vector = curves[1..].iter().any(Option::is_some);
        for (component, curve) in curves.iter().enumerate() {
            let Some(curve) = curve.as_deref().filter(|curve| !curve.keyframes.is_empty()) else {
                continue;
            };
            let kind = keyed(curve);
            if let Some(part) = part {
                let parts = self.keyed.entry(places[element.typed_id as usize]).or_default();
                parts[part] = parts[part].max(kind);
            } else if is_users || is_morph {
                let label =
                    if is_morph { element.name.rsplit('.').next().unwrap_or("") } else { name };
                let axis = if is_vector { [".x", ".y", ".z"][component] } else { "" };
                let element = element.element_id as usize;
                let property = name.to_owned();
                let float = self.floats.entry(Float { element, property, component });
                let (_, known) = float.or_insert((format!("{label}{axis}"), kind));
                *known = kind.max(*known);
            } else {
                continue;
            }
            let (first, last) = self.range.unwrap_or((curve.min_time, curve.max_time));
            self.range = Some((first.min(curve.min_time), last.max(curve.max_time)));
            if kind > Keyed::Constant {
                self.keys.extend(curve.keyframes.iter().map(|key| key.time.to_bits()));
            }
        }
    }
}

/// The part of a local that a node's property changes most.
fn part_of(property: &str) -> Option<usize> {
    match property {
        "Lcl Translation" | "RotationOffset" | "RotationPivot" | "ScalingOffset"
        | "ScalingPivot" => Some(0),
        "Lcl Rotation" | "PreRotation" | "PostRotation" => Some(1),
        "Lcl Scaling" => Some(2),
        _ => None,
    }
}

fn keyed(curve: &AnimCurve) -> Keyed {
    let keys = &*curve.keyframes;
    let size = curve.max_value.abs().max(1.0);
    let is_flat = |pair: &[ufbx::Keyframe]| {
        pair[0].interpolation != Interpolation::Cubic
            || f64::from(pair[0].right.dy.abs() + pair[1].left.dy.abs()) <= FLAT * size
    };
    let holds = |pair: &[ufbx::Keyframe]| pair[0].interpolation == Interpolation::ConstantPrev;
    if curve.max_value - curve.min_value <= FLAT * size && keys.windows(2).all(is_flat) {
        Keyed::Constant
    } else if keys.windows(2).all(holds) {
        Keyed::Stepped
    } else {
        Keyed::Smooth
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

/// The take, and a node whose shear is lost in it. `places` gives the scene's index of each of
/// ufbx's nodes.
pub(super) fn read(
    file: &Arc<FbxFile>,
    index: usize,
    places: &[usize],
) -> Result<(Take, Option<usize>)> {
    let source = &file.scene.anim_stacks[index];
    let mut survey = Survey::default();
    for property in source.layers.iter().flat_map(|layer| &layer.anim_props) {
        survey.add(property, places);
    }
    let Survey { mut keyed, floats, keys, range } = survey;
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
    let rate =
        Some(file.scene.settings.frames_per_second).filter(|rate| STATED_RATES.contains(rate));

    let mut unique = UniqueNames::default();
    let names = floats.values().map(|(name, kind)| (unique.claim(name), *kind == Keyed::Stepped));
    let names = names.collect();
    let nodes = keyed.keys().copied().collect();
    let floats = floats.into_keys().collect();
    let stack = AnimationStack { file: file.clone(), index, start, nodes, floats };
    let scales = keyed.values().any(|parts| parts[2] > Keyed::No);
    let probes = (0..=SHEAR_PROBES)
        .filter(|_| scales)
        .map(|step| duration * f64::from(step) / f64::from(SHEAR_PROBES));
    let sheared = probes.into_iter().find_map(|time| stack.evaluate(time, &mut file.rest.clone()));
    let name = source.element.name.to_string();
    let timing = KeyTiming::Curves { keys, rate };
    Ok((Take { name, duration, timing, keyed, floats: names, motion: Box::new(stack) }, sheared))
}
