//! Draws any rig as a stick from each bone to its parent.

use super::shape::{Detail, FigureShape, Tone};
use super::sketch::Sketch;
use throng_asset::math::Vec3;
use throng_asset::words::words;
use throng_formats::Rig;

/// Words in the names of bones that steer a rig and are no part of its body.
const HELPER_WORDS: [&str; 8] =
    ["ik", "pole", "target", "ctrl", "control", "mch", "socket", "helper"];
/// A stick under this share of the figure's size cannot be seen, so its bone is drawn as axes.
const SHORTEST_STICK: f64 = 1e-4;
/// In a rig of up to this many bones the sticks alone would hide most turns, so all get axes.
const FEW_BONES: usize = 3;
/// The fewest bones that leaving out helpers and unskinned ones may leave. Two make one stick.
const FEWEST_DRAWN: usize = 2;
/// The fewest that leaving out a root may leave. In a smaller rig the root is a part of the body.
const FEWEST_WITHOUT_ROOT: usize = 8;
/// A root within this share of the figure's size from the origin is on the floor.
const AT_ORIGIN: f64 = 0.01;
/// A figure that reaches this share of its size under the origin does not stand on the floor.
const UNDER_FLOOR: f64 = 0.1;

pub(super) fn draw(rig: &Rig, detail: Detail) -> FigureShape {
    let skeleton = &rig.skeleton;
    let mut sketch = Sketch::new(skeleton, skeleton.bones.iter().map(|bone| bone.rest));
    let drawn = body_bones(rig, &sketch);
    let bones = || (0..drawn.len()).filter(|&bone| drawn[bone]);
    let size = longest_side(bones().map(|bone| sketch.place(bone))).unwrap_or(1.0);
    let mut linked = vec![false; drawn.len()];
    for bone in bones() {
        sketch.joint(bone);
        let Some(parent) = skeleton.lineage(bone).skip(1).find(|&link| drawn[link]) else {
            continue;
        };
        let length = (sketch.place(bone) - sketch.place(parent)).mag();
        let radius = (0.2 * length).clamp(0.004 * size, 0.028 * size);
        let ends = [sketch.joint(parent), sketch.joint(bone)];
        sketch.capsule(ends, [radius, 0.65 * radius], tone(&skeleton.bones[bone].name));
        if length > SHORTEST_STICK * size {
            (linked[bone], linked[parent]) = (true, true);
        }
    }
    let few = bones().count() <= FEW_BONES;
    for bone in bones().filter(|&bone| few || !linked[bone]) {
        draw_axes(&mut sketch, bone, if few { 0.25 * size } else { 0.04 * size });
    }
    sketch.finish(size, detail)
}

/// Which bones are drawn. Unskinned bones, helpers and roots on the floor are left out in turn,
/// each only if enough bones remain.
fn body_bones(rig: &Rig, sketch: &Sketch) -> Vec<bool> {
    let skeleton = &rig.skeleton;
    let mut drawn = vec![true; skeleton.bones.len()];
    let mut keep = |least: usize, wanted: &dyn Fn(usize) -> bool| {
        let fewer: Vec<bool> = (0..drawn.len()).map(|bone| drawn[bone] && wanted(bone)).collect();
        if fewer.iter().filter(|&&kept| kept).count() >= least {
            drawn = fewer;
        }
    };
    let mut skinned = vec![false; skeleton.bones.len()];
    rig.skins.iter().flat_map(|skin| &skin.joints).for_each(|&bone| skinned[bone as usize] = true);
    keep(FEWEST_DRAWN, &|bone| skinned[bone]);
    let is_helper = |word: &String| HELPER_WORDS.contains(&word.as_str());
    keep(FEWEST_DRAWN, &|bone| !words(&skeleton.bones[bone].name).iter().any(is_helper));
    let size = longest_side(sketch.pose.iter().map(|bone| bone.position())).unwrap_or(1.0);
    let is_floor_root = |bone: usize| {
        let name = skeleton.bones[bone].name.to_lowercase();
        (name.contains("root") || name.contains("armature") || skeleton.parent(bone).is_none())
            && sketch.place(bone).mag() < AT_ORIGIN * size
    };
    // A rig that rests with its hips at the origin has no root on the floor.
    if sketch.pose.iter().all(|bone| bone.position().y > -UNDER_FLOOR * size) {
        keep(FEWEST_WITHOUT_ROOT, &|bone| !is_floor_root(bone));
    }
    drawn
}

fn draw_axes(sketch: &mut Sketch, bone: usize, length: f64) {
    let joint = sketch.joint(bone);
    let placed = sketch.pose[bone];
    let axes = placed.rotation.to_matrix().cols;
    for (axis, tone) in axes.into_iter().zip([Tone::Left, Tone::Trunk, Tone::Right]) {
        let tip = sketch.pin(bone, placed.position() + axis * length);
        sketch.capsule([joint, tip], [0.16 * length, 0.06 * length], tone);
    }
}

/// The longest side of the box around some places, if it has any size.
fn longest_side(places: impl Iterator<Item = Vec3>) -> Option<f64> {
    let (low, high) = places
        .map(|place| (place, place))
        .reduce(|a, b| (a.0.min_by_component(b.0), a.1.max_by_component(b.1)))?;
    Some((high - low).component_max()).filter(|side| side.is_finite() && *side > 1e-6)
}

fn tone(name: &str) -> Tone {
    let side = |word: &String| match word.as_str() {
        "l" | "left" => Some(Tone::Left),
        "r" | "right" => Some(Tone::Right),
        _ => None,
    };
    words(name).iter().find_map(side).unwrap_or(Tone::Trunk)
}
