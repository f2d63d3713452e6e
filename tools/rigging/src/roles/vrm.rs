//! The roles that VRM defines, and the ways to fill a humanoid with them.

use super::label::Side;
use super::limbs::LimbKind;
use throng_formats::Humanoid;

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
pub(super) fn missing(humanoid: &Humanoid) -> Vec<String> {
    let limbs = LimbKind::BOTH.into_iter().flat_map(|kind| Side::BOTH.map(|side| kind.roles(side)));
    let required = std::iter::once("hips".to_owned()).chain(limbs.flatten());
    required.filter(|role| humanoid.bone(role).is_none()).collect()
}

/// The `known` roles, and those of `found` whose role and bone are both still free.
pub(super) fn overlay(mut found: Humanoid, known: &Humanoid) -> Humanoid {
    found
        .roles
        .retain(|(role, bone)| known.bone(role).is_none() && known.role(*bone as usize).is_none());
    found.roles.extend(known.roles.iter().cloned());
    found
}

/// Gives a bone a role, unless it has one already.
pub(super) fn give(humanoid: &mut Humanoid, role: &str, bone: Option<usize>) {
    let free = bone.filter(|&bone| humanoid.role(bone).is_none());
    humanoid.roles.extend(free.map(|bone| (role.to_owned(), bone as u32)));
}
