//! Tells the user what an import bound loosely, left out or finds unlikely.

use super::bind::Links;
use super::names::listed;
use super::scene::{Keyed, Scene};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use throng_asset::math::{Posture, Vec3, within};
use throng_asset::{Clip, Error, Report, Result};
use throng_formats::{Rig, Skeleton};

/// The sizes, against the skeleton's, at which a file's clips still suit it. Adults differ about
/// so.
const SIMILAR_SIZES: RangeInclusive<f64> = 0.8..=1.25;
/// The heights in metres that pass without a warning, from a small child's to a giant's.
const LIKELY_HEIGHTS: RangeInclusive<f64> = 0.5..=2.5;
/// The degrees within which a torso is nearer to Z than to any other axis.
const ALONG_Z: f64 = 45.0;
/// About how many frames are looked at to tell whether a figure mostly lies.
const SAMPLED_FRAMES: usize = 32;

/// Refuses a file of another rig, and reports every name that was not an exact match.
pub(super) fn names(links: &Links, bone_nodes: &[usize], report: &dyn Report) -> Result<()> {
    if links.scene.has_only_floats() {
        return Ok(());
    }
    let name = |node: usize| links.scene.nodes[node].name.as_str();
    let bone_name = |bone: usize| links.skeleton.bones[bone].name.as_str();
    let spare = bone_nodes.iter().copied().filter(|&node| links.place(node).is_none());
    let spare = spare.filter(|node| !links.scene.controls.contains(node));
    let (carried, lost): (Vec<usize>, Vec<usize>) = spare.partition(|&node| links.needs(node));
    let bones = 0..links.skeleton.bones.len();
    let mut undriven = Vec::from_iter(bones.clone().filter(|&bone| links.node(bone).is_none()));
    let matched = bones.len() - undriven.len();
    if !links.scene.roles.is_empty() {
        // The skeleton may be that of another VRMA, with other expressions.
        let is_lone = lone_bones(links.skeleton);
        undriven.retain(|&bone| !is_lone[bone]);
    }
    let spare = carried.len() + lost.len();
    if matched == 0 || matched < spare.min(undriven.len()) {
        let spare = listed(carried.into_iter().chain(lost).map(name));
        return Err(Error::new(
            format!("only {matched} of its bones are in the skeleton, which lacks {spare}"),
            "import it by itself, and move its clips over with `throng retarget`",
        ));
    }
    let pairs = bones.filter_map(|bone| Some((name(links.node(bone)?), bone_name(bone))));
    let loose: Vec<_> = pairs.filter(|(node, bone)| node != bone).collect();
    if let Some((node, bone)) = loose.first() {
        let more = if loose.len() > 1 {
            format!(", and {} more likewise", loose.len() - 1)
        } else {
            String::new()
        };
        report.note(&format!("bound {node:?} to {bone:?} in spite of its spelling{more}"));
    }
    if !carried.is_empty() {
        let names = listed(carried.into_iter().map(name));
        report.note(&format!(
            "the skeleton lacks these bones, whose motion goes to those below: {names}"
        ));
    }
    if !lost.is_empty() {
        report.warn(&format!(
            "the skeleton lacks these bones: {}",
            listed(lost.into_iter().map(name))
        ));
    }
    if !undriven.is_empty() {
        report.warn(&format!(
            "it lacks these bones, which stay at rest: {}",
            listed(undriven.into_iter().map(bone_name))
        ));
    }
    Ok(())
}

/// For each bone, whether it has neither parent nor child, as the controls of a VRMA have not.
pub(crate) fn lone_bones(skeleton: &Skeleton) -> Vec<bool> {
    let mut is_lone = vec![true; skeleton.bones.len()];
    for bone in 0..is_lone.len() {
        if let Some(parent) = skeleton.parent(bone) {
            (is_lone[bone], is_lone[parent]) = (false, false);
        }
    }
    is_lone
}

/// Warns of a file whose clips will not suit the skeleton as they are.
pub(super) fn build(links: &Links, report: &dyn Report) {
    let remedy = "import it by itself and use `throng retarget`";
    let size = links.proportions().size();
    if links.twists_skins() {
        report.warn(&format!(
            "its bones have other axes than the skeleton's, which twists a skin; {remedy}"
        ));
    } else if !SIMILAR_SIZES.contains(&size) {
        let size = 1.0 / size;
        report.warn(&format!(
            "its bones are {size:.2} times as long as the skeleton's; check --unit, or {remedy}"
        ));
    }
}

/// Says which nodes move but have no bearing on any bone.
pub(super) fn spare_motion(
    scene: &Scene,
    links: &Links,
    bone_nodes: &[usize],
    report: &dyn Report,
) {
    let keyed = scene.takes.iter().flat_map(|take| &take.keyed);
    let moving = keyed.filter(|(_, parts)| parts.iter().any(|&part| part > Keyed::Constant));
    let is_spare = |&node: &usize| !links.needs(node) && bone_nodes.binary_search(&node).is_err();
    let spare: BTreeSet<usize> = moving.map(|(&node, _)| node).filter(is_spare).collect();
    if !spare.is_empty() {
        let names = listed(spare.into_iter().map(|node| &scene.nodes[node].name));
        report.note(&format!("skipped the motion of nodes that are not joints: {names}"));
    }
}

/// The end of the warning that a humanoid has an unlikely size.
pub const GIVE_THE_UNIT: &str = "give the file's unit with --unit, or \"unit\" in a pack";

/// Warns of a humanoid whose size suggests a wrong unit.
pub(super) fn height(rig: &Rig, report: &dyn Report) {
    /// A person's height divided by the length from the ankle to the head bone.
    const WHOLE: f64 = 1.17;
    let rest = Posture::rest(&rig.skeleton);
    let roles = ["leftFoot", "leftLowerLeg", "leftUpperLeg", "rightUpperLeg", "head"];
    let place = |role| Some(rest.at(rig.humanoid.bone(role)?));
    let places: Vec<Vec3> = roles.into_iter().filter_map(place).collect();
    let [ankle, knee, left, right, head] = places[..] else { return };
    let height =
        WHOLE * ((knee - ankle).mag() + (left - knee).mag() + (head - (left + right) / 2.0).mag());
    if !LIKELY_HEIGHTS.contains(&height) {
        report.warn(&format!(
            "the figure is about {height:.3} m tall; if that is wrong, {GIVE_THE_UNIT}"
        ));
    }
}

/// Warns of a humanoid that lies along Z for most of a clip, as it does if Z is the file's up.
pub(super) fn up_axis(rig: &Rig, clip: &Clip, report: &dyn Report) {
    let roles = ["leftUpperLeg", "leftUpperArm", "rightUpperLeg", "rightUpperArm"];
    let bones: Vec<usize> = roles.into_iter().filter_map(|role| rig.humanoid.bone(role)).collect();
    let [left_hip, left_arm, right_hip, right_arm] = bones[..] else { return };
    let lies = |pose: &&Vec<_>| {
        let posture = Posture::new(&rig.skeleton, pose.to_vec());
        let torso = posture.span(left_hip, left_arm) + posture.span(right_hip, right_arm);
        within(torso, Vec3::unit_z(), ALONG_Z)
    };
    let frames = || clip.poses.iter().step_by(clip.poses.len().div_ceil(SAMPLED_FRAMES));
    if 2 * frames().filter(lies).count() > frames().count() {
        report.warn(
            "the figure lies along Z; if it should stand, give the file's up axis with --up z",
        );
    }
}
