//! What a match means for the runtime, and how well it is kept.

use super::performer::{Performer, Version};
use crate::playback::runtime::require_chain;
use std::fmt::{self, Display};
use std::str::FromStr;
use throng::Limb;
use throng_asset::json::Names;
use throng_asset::math::Vec3;
use throng_asset::{Error, Quiet, Result};
use throng_formats::Rig;

const LIMBS: [(Limb, [&str; 3]); 4] = [
    (Limb::LeftArm, ["leftUpperArm", "leftLowerArm", "leftHand"]),
    (Limb::RightArm, ["rightUpperArm", "rightLowerArm", "rightHand"]),
    (Limb::LeftLeg, ["leftUpperLeg", "leftLowerLeg", "leftFoot"]),
    (Limb::RightLeg, ["rightUpperLeg", "rightLowerLeg", "rightFoot"]),
];

/// The role of a bone of the first performer, and that of the second's bone that it keeps true to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match([String; 2]);

/// Reads `ROLE=PARTNER_ROLE`.
impl FromStr for Match {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let roles = text
            .split_once('=')
            .map(|(own, other)| [own, other].map(|role| role.trim().to_owned()));
        let roles = roles.filter(|roles| roles.iter().all(|role| !role.is_empty()));
        roles.map(Self).ok_or("expected ROLE=PARTNER_ROLE, such as leftHand=rightHand")
    }
}

impl Display for Match {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}={}", self.0[0], self.0[1])
    }
}

/// How far a match is from its authored offset in each frame, in metres.
#[derive(Clone, Debug, Default)]
pub struct Miss {
    /// With retargeting alone.
    pub unmatched: Vec<f64>,
    /// With matching.
    pub matched: Vec<f64>,
    /// With matching, in only those frames where the limb can reach.
    pub in_reach: Vec<f64>,
}

/// A match with its bones found.
pub(super) struct ResolvedMatch {
    pub limb: Limb,
    /// What the runtime finds the two bones by.
    pub names: [String; 2],
    /// The two bones on the authoring rigs.
    authored: [usize; 2],
    /// The two bones on the rigs that play.
    played: [usize; 2],
    /// The joints of the limb, unless it is the pelvis.
    joints: Option<[usize; 3]>,
    pub miss: Miss,
}

impl ResolvedMatch {
    pub fn resolve(matches: &[Match], performers: &[Performer; 2]) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = Vec::new();
        for wanted in matches {
            let resolved = Self::new(wanted, performers)
                .map_err(|error| error.within(format_args!("--match {wanted}")))?;
            if let Some(other) = all.iter().position(|other| other.limb == resolved.limb) {
                let part =
                    if resolved.joints.is_some() { "the same limb" } else { "the whole body" };
                let problem =
                    format!("--match {} and --match {wanted} both move {part}", matches[other]);
                return Err(Error::new(problem, "leave one out"));
            }
            all.push(resolved);
        }
        Ok(all)
    }

    fn new(Match(roles): &Match, performers: &[Performer; 2]) -> Result<Self> {
        let (mut authored, mut played) = ([0; 2], [0; 2]);
        for (who, Performer { source, target, files, .. }) in performers.iter().enumerate() {
            authored[who] =
                bone_of(source, &roles[who]).map_err(|error| error.in_file(&files[0]))?;
            played[who] = bone_of(target, &roles[who]).map_err(|error| error.in_file(&files[1]))?;
        }
        let rig = &performers[0].target;
        let moved_by = LIMBS.into_iter().find_map(|(limb, roles)| {
            let [upper, middle, end] = roles.map(|role| rig.humanoid.bone(role));
            rig.skeleton.is_under(played[0], end?).then_some((limb, [upper?, middle?, end?]))
        });
        if let Some((_, joints)) = &moved_by {
            require_chain(rig, joints).map_err(|error| error.in_file(&performers[0].files[1]))?;
        }
        Ok(Self {
            limb: moved_by.map_or(Limb::Pelvis, |(limb, _)| limb),
            names: [0, 1].map(|who| unique_name(&performers[who].target, played[who])),
            authored,
            played,
            joints: moved_by.map(|(_, joints)| joints),
            miss: Miss::default(),
        })
    }

    /// The bone of the first (0) or second (1) performer, on the rig that plays a version.
    pub fn bone(&self, version: Version, who: usize) -> usize {
        if version == Version::Authored { self.authored[who] } else { self.played[who] }
    }

    /// Adds a frame. `place` says where a bone of the first (0) or second (1) performer is in each
    /// version of it.
    pub fn measure(&mut self, place: impl Fn(Version, usize, usize) -> Vec3) {
        let offset = |version: Version| {
            place(version, 0, self.bone(version, 0)) - place(version, 1, self.bone(version, 1))
        };
        let authored = offset(Version::Authored);
        let [unmatched, matched] =
            [Version::Unmatched, Version::Matched].map(|version| authored - offset(version));
        self.miss.unmatched.push(unmatched.mag());
        self.miss.matched.push(matched.mag());
        let can_reach = self.joints.is_none_or(|joints| {
            let [top, middle, end] = joints.map(|bone| place(Version::Matched, 0, bone));
            let (upper, lower) = ((middle - top).mag(), (end - middle).mag());
            // Two bones reach every distance from their difference to their sum.
            ((upper - lower).abs()..=upper + lower).contains(&(end + matched - top).mag())
        });
        self.miss.in_reach.extend(can_reach.then_some(matched.mag()));
    }
}

fn bone_of(rig: &Rig, role: &str) -> Result<usize> {
    let roles = &rig.humanoid.roles;
    if roles.is_empty() {
        throng_rigging::roles::require(rig, "`import --roles FILE.json`")?;
    }
    let names = Names::new("role", roles.iter().map(|(role, _)| role.as_str()));
    Ok(roles[names.find(role, &Quiet)?].1 as usize)
}

/// A bone's role, unless another bone is called that, which the runtime would take first.
fn unique_name(rig: &Rig, bone: usize) -> String {
    let is_free = |role: &&str| rig.skeleton.bones.iter().all(|bone| bone.name != *role);
    rig.humanoid.role(bone).filter(is_free).unwrap_or(&rig.skeleton.bones[bone].name).to_owned()
}
