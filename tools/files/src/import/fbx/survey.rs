//! Finds what the curves of one FBX animation stack animate, and when.

use super::wraps::Wraps;
use crate::import::scene::Keyed;
use std::collections::{BTreeMap, BTreeSet};
use ufbx::{AnimCurve, AnimProp, Element, ElementType, Interpolation, PropFlags};

/// A curve that changes by less than this share of its size is constant but for rounding.
const FLAT: f64 = 1e-6;

/// One number of an animated property.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Float {
    pub element: usize,
    pub property: String,
    pub component: usize,
    /// Whether 100 stands for 1, as it does in the weight of a blend shape.
    pub is_percent: bool,
}

#[derive(Default)]
pub(super) struct Survey {
    /// By the scene's index of each node.
    pub keyed: BTreeMap<usize, [Keyed; 3]>,
    /// Likewise.
    pub wraps: BTreeMap<usize, Wraps>,
    pub floats: BTreeMap<Float, (String, Keyed)>,
    /// The key times of the curves that move, as bits.
    pub keys: BTreeSet<u64>,
    pub range: Option<(f64, f64)>,
}

impl Survey {
    /// `places` gives the scene's index of each of ufbx's nodes, and `rate` the file's frame rate.
    pub fn add(&mut self, property: &AnimProp, places: &[usize], rate: Option<f64>) {
        let element = &*property.element;
        let name = &*property.prop_name;
        let own = ufbx::find_prop(&element.props, name);
        let is_users = own.is_some_and(|own| own.flags.has_any(PropFlags::USER_DEFINED));
        let morph = morph_name(element, name);
        let part = part_of(name).filter(|_| element.type_ == ElementType::Node);
        let curves = &property.anim_value.curves;
        let is_vector = curves[1..].iter().any(Option::is_some);
        // Exporters leave curve nodes on many user properties that nobody animated.
        let may_hold = part.is_some() || morph.is_some();
        for (component, curve) in curves.iter().enumerate() {
            let curve = curve.as_deref().filter(|curve| !curve.keyframes.is_empty());
            let kind = match curve {
                Some(curve) => keyed(curve),
                None if may_hold && holds_other(property, component) => Keyed::Constant,
                None => continue,
            };
            if let Some(part) = part {
                let node = places[element.typed_id as usize];
                let parts = self.keyed.entry(node).or_default();
                parts[part] = parts[part].max(kind);
                if let Some(curve) = curve.filter(|_| part == 1) {
                    self.wraps.entry(node).or_default().add(curve, rate);
                }
            } else if is_users || morph.is_some() {
                let label = morph.unwrap_or(name);
                let axis = if is_vector { [".x", ".y", ".z"][component] } else { "" };
                let element = element.element_id as usize;
                let property = name.to_owned();
                let float = self.floats.entry(Float {
                    element,
                    property,
                    component,
                    is_percent: morph.is_some(),
                });
                let (_, known) = float.or_insert((format!("{label}{axis}"), kind));
                *known = kind.max(*known);
            } else {
                continue;
            }
            let Some(curve) = curve else { continue };
            let (first, last) = self.range.unwrap_or((curve.min_time, curve.max_time));
            self.range = Some((first.min(curve.min_time), last.max(curve.max_time)));
            if kind > Keyed::Constant {
                self.keys.extend(curve.keyframes.iter().map(|key| key.time.to_bits()));
            }
        }
    }
}

/// Whether a curve node has no keys at all, but holds one number of its property at another value
/// than the element's own. Exporters write a constant track so.
fn holds_other(property: &AnimProp, component: usize) -> bool {
    let node = &property.anim_value;
    let held = [node.default_value.x, node.default_value.y, node.default_value.z][component];
    let stated = &node.element.props;
    // A single number is called after its property, and the formats before 7 name none.
    let is_stated = held != 0.0
        || ufbx::find_prop(stated, ["d|X", "d|Y", "d|Z"][component]).is_some()
        || component == 0 && !stated.props.is_empty();
    let has_keys = node.curves.iter().flatten().any(|curve| !curve.keyframes.is_empty());
    let own = ufbx::find_prop(&property.element.props, &property.prop_name);
    let own =
        own.map_or(0.0, |own| [own.value_vec4.x, own.value_vec4.y, own.value_vec4.z][component]);
    is_stated && !has_keys && (held - own).abs() > FLAT * own.abs().max(1.0)
}

/// The name of the blend shape whose weight a property is, if any.
fn morph_name<'a>(element: &'a Element, property: &str) -> Option<&'a str> {
    let mut links = element.connections_src.iter();
    if element.type_ == ElementType::BlendChannel && property == "DeformPercent" {
        // Maya puts the name of the deformer before the channel's own.
        let owners = links.map(|link| &*link.dst);
        let mut deformers = owners.filter(|owner| owner.type_ == ElementType::BlendDeformer);
        let short =
            deformers.find_map(|own| element.name.strip_prefix(&*own.name)?.strip_prefix('.'));
        return Some(short.unwrap_or(&element.name));
    }
    // Up to version 7.1, a weight is a property of the mesh, which drives the channel.
    let link = links
        .find(|link| &*link.src_prop == property && link.dst.type_ == ElementType::BlendChannel);
    link.map(|link| &*link.dst.name)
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
