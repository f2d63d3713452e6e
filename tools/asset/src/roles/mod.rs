//! Finds which bone plays which part in a human figure, and how the figure stands.
//!
//! The four limbs are found first, by their names or else by their shape. They fix the trunk, and
//! the trunk and limbs fix everything else.

mod evidence;
mod extremities;
mod given;
mod hands;
pub(crate) mod label;
pub(crate) mod limbs;
mod named;
mod neutral;
mod sampling;
mod shapes;
pub(crate) mod sides;
mod standing;
pub(crate) mod symmetry;
mod trunk;

pub use given::Given;
pub(crate) use hands::with_hands;

use crate::math::rest_pose;
use crate::{Asset, Error, Report, Result};
use evidence::Figure;
use label::Side;
use limbs::{Kind, Limbs};
use throng_formats::{Humanoid, Rig};

const CENTRAL: [&str; 7] = ["hips", "spine", "chest", "upperChest", "neck", "head", "jaw"];
const SIDED: [&str; 9] =
    ["Eye", "Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"];
pub(crate) const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Little"];

/// Every VRM role.
pub fn all() -> Vec<String> {
    let sided = Side::BOTH.into_iter().flat_map(|side| SIDED.map(|part| side.role(part)));
    let fingers = Side::BOTH
        .into_iter()
        .flat_map(|side| FINGERS.into_iter().flat_map(move |finger| finger_roles(side, finger)));
    CENTRAL.map(str::to_owned).into_iter().chain(sided).chain(fingers).collect()
}

/// The roles of a finger's three joints, from the hand outwards.
pub(crate) fn finger_roles(side: Side, finger: &str) -> [String; 3] {
    let joints = match finger {
        "Thumb" => ["Metacarpal", "Proximal", "Distal"],
        _ => ["Proximal", "Intermediate", "Distal"],
    };
    joints.map(|joint| side.role(&format!("{finger}{joint}")))
}

/// The roles without which a rig is no humanoid, less those that it has.
fn missing(humanoid: &Humanoid) -> Vec<String> {
    let limbs = Kind::BOTH.into_iter().flat_map(|kind| Side::BOTH.map(|side| kind.roles(side)));
    let required = std::iter::once("hips".to_owned()).chain(limbs.flatten());
    required.filter(|role| humanoid.bone(role).is_none()).collect()
}

/// Fills `asset.rig.humanoid`, or leaves it empty if the rig is no human figure.
///
/// Roles that are there already, from the file's own map, are kept.
pub fn identify(asset: &mut Asset, report: &dyn Report) {
    let own = std::mem::take(&mut asset.rig.humanoid);
    hands::lending(asset, &own.clone(), |asset| {
        let humanoid = if missing(&own).is_empty() { own } else { find(asset, &own, report) };
        settle(asset, humanoid, report);
    });
}

/// Gives a rig the roles that a user chose, and finds the rest.
pub fn assign(asset: &mut Asset, given: &Given, report: &dyn Report) -> Result<()> {
    hands::lending(asset, &given.humanoid(), |asset| {
        let mut humanoid = find(asset, &given.humanoid(), report);
        if !missing(&humanoid).is_empty() {
            let named = named::roles(&Figure::new(&asset.rig, &[], &humanoid));
            humanoid = overlay(named, &asset.rig.humanoid);
        }
        let humanoid = given.over(humanoid);
        given.check(&asset.rig.skeleton, &humanoid)?;
        settle(asset, humanoid, report);
        Ok(())
    })
}

/// Fails unless the rig is a humanoid, naming the missing roles and how to give them.
///
/// `how` is the way to pass a roles file where the error will be read, such as `--roles FILE.json`.
pub fn require(rig: &Rig, how: &str) -> Result<()> {
    let lent = with_hands(rig);
    if missing(&lent.as_ref().unwrap_or(rig).humanoid).is_empty() && rig.humanoid.standing.is_some()
    {
        return Ok(());
    }
    let figure = Figure::new(rig, &[], &rig.humanoid);
    let (lacking, why) = match missing(&named::roles(&figure)) {
        lacking if lacking.is_empty() => (missing(&Humanoid::default()), " (it is not upright)"),
        lacking => (lacking, ""),
    };
    Err(Error::new(
        format!(
            "the rig is no humanoid{why}: no bones were found for the roles {}",
            lacking.join(", ")
        ),
        format!(
            "name their bones in a file such as {{\"{}\": \"BONE\"}} and give it by {how}",
            lacking[0]
        ),
    ))
}

/// The roles that can be found, with `known` ones taking precedence.
fn find(asset: &Asset, known: &Humanoid, report: &dyn Report) -> Humanoid {
    let mut figure = Figure::new(&asset.rig, &asset.clips, known);
    let firsts = asset.clips.iter().filter(|clip| clip.info.additive.is_none()).take(3);
    let rest = rest_pose(&asset.rig.skeleton);
    // A rest pose may lie down or be no pose at all, so clips get a say too.
    for pose in std::iter::once(&rest).chain(firsts.map(|clip| &clip.poses[0])) {
        figure.pose(pose);
        let Some(limbs) = Limbs::find(&figure, known, report) else { continue };
        let Some(mut found) = trunk::roles(&figure, &limbs) else { continue };
        extremities::add_roles(&figure, &limbs, &mut found);
        return overlay(found, known);
    }
    known.clone()
}

fn overlay(mut found: Humanoid, known: &Humanoid) -> Humanoid {
    found
        .roles
        .retain(|(role, bone)| known.bone(role).is_none() && known.role(*bone as usize).is_none());
    found.roles.extend(known.roles.iter().cloned());
    found
}

fn settle(asset: &mut Asset, mut humanoid: Humanoid, report: &dyn Report) {
    let order = all();
    humanoid.roles.sort_by_key(|(role, _)| order.iter().position(|known| known == role));
    humanoid.standing = None;
    asset.rig.humanoid = humanoid;
    asset.rig.humanoid.standing = standing::find(asset, report);
}

fn give(humanoid: &mut Humanoid, role: &str, bone: Option<usize>) {
    let free = bone.filter(|&bone| humanoid.role(bone).is_none());
    humanoid.roles.extend(free.map(|bone| (role.to_owned(), bone as u32)));
}
