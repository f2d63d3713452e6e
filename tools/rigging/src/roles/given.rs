//! Roles that a user gives by hand.

use super::limbs::Limbs;
use super::vrm;
use std::path::{Path, PathBuf};
use throng_asset::json::{Document, JsonNode, Names};
use throng_asset::math::Posture;
use throng_asset::{Error, Report, Result};
use throng_formats::{Humanoid, Skeleton};

/// Joints nearer than these metres are at one place, so the bone between them has no direction.
/// It allows only for rounding, since a rig in a wrong unit may be tiny.
const LEAST_BONE_LENGTH: f64 = 1e-9;

/// Roles with their bones, or with none where a role is to be left empty.
#[derive(Clone, Debug, Default)]
pub struct Given {
    roles: Vec<(String, Option<u32>)>,
    file: Option<PathBuf>,
}

impl Given {
    /// Reads a file of `{"ROLE": "BONE"}`, or the output of `inspect --json`, which holds one.
    pub fn read(path: &Path, skeleton: &Skeleton, report: &dyn Report) -> Result<Self> {
        Self::from_document(&Document::read(path)?, skeleton, report)
    }

    /// As [`Self::read`], for a parsed file.
    pub fn from_document(
        document: &Document,
        skeleton: &Skeleton,
        report: &dyn Report,
    ) -> Result<Self> {
        let (root, file) = (document.root(), Some(document.path().to_owned()));
        let given = Self::from_json(root.peek("roles").unwrap_or(root), skeleton);
        document.finish(given.map(|given| Self { file, ..given }), report)
    }

    /// Reads an object of `{"ROLE": "BONE"}`, in which `null` leaves a role empty.
    pub fn from_json(node: JsonNode, skeleton: &Skeleton) -> Option<Self> {
        let all = vrm::all();
        let names = Names::bones("bone", skeleton);
        let object = node.object(&all.iter().map(String::as_str).collect::<Vec<_>>())?;
        let mut given = Self::default();
        for (role, value) in all.iter().filter_map(|role| Some((role, object.get(role)?))) {
            let bone = if value.is_null() { None } else { value.name_in(&names) };
            if let Some(earlier) =
                bone.and_then(|bone| given.humanoid().role(bone).map(str::to_owned))
            {
                value.mistake(format!("the bone is {earlier:?} already; give it one role"));
            }
            given.roles.push((role.clone(), bone.map(|bone| bone as u32)));
        }
        Some(given)
    }

    /// These roles, and those that a file states for the other roles and bones.
    pub fn with_stated(&self, stated: &Humanoid) -> Self {
        let kept =
            self.over(stated.clone()).roles.into_iter().map(|(role, bone)| (role, Some(bone)));
        let emptied = self.roles.iter().filter(|(_, bone)| bone.is_none()).cloned();
        Self { roles: kept.chain(emptied).collect(), file: self.file.clone() }
    }

    pub(super) fn humanoid(&self) -> Humanoid {
        let roles = self.roles.iter().filter_map(|(role, bone)| Some((role.clone(), (*bone)?)));
        Humanoid { roles: roles.collect(), standing: None }
    }

    /// `found`, changed as the user asked.
    pub(super) fn over(&self, mut found: Humanoid) -> Humanoid {
        found.roles.retain(|(role, _)| self.roles.iter().all(|(given, _)| given != role));
        vrm::overlay(found, &self.humanoid())
    }

    /// Refuses roles that are too few, or whose limbs do not hang together.
    pub(super) fn check(&self, skeleton: &Skeleton, humanoid: &Humanoid) -> Result<()> {
        let refuse = |problem: String, remedy| {
            Err(Error { file: self.file.clone(), ..Error::new(problem, remedy) })
        };
        let missing = vrm::missing(humanoid);
        let Some((limbs, hips)) = Limbs::of(humanoid).zip(humanoid.bone("hips")) else {
            return refuse(
                format!("no bones were found for the roles {}", missing.join(", ")),
                "give those too",
            );
        };
        let spine = humanoid.bone("spine").filter(|&spine| skeleton.is_under(hips, spine));
        if spine.is_some() {
            return refuse("the hips are under the spine".to_owned(), "correct one of them");
        }
        let rest = Posture::rest(skeleton);
        let named = |bone: usize| {
            format!("{} ({:?})", humanoid.role(bone).unwrap_or_default(), skeleton.bones[bone].name)
        };
        for [upper, lower, end] in limbs.all() {
            for (above, below) in [(hips, upper), (upper, lower), (lower, end)] {
                // A limb or its end may hang elsewhere, as in rigs that were driven by constraints.
                let misplaced = if below == lower {
                    !skeleton.is_under(lower, upper)
                } else {
                    skeleton.is_under(above, below)
                };
                if misplaced {
                    return refuse(
                        format!("{} is not under {}", named(below), named(above)),
                        "correct one of them",
                    );
                }
                if above != hips && rest.span(above, below).mag() < LEAST_BONE_LENGTH {
                    let problem = format!("{} and {} are at one place", named(above), named(below));
                    return refuse(problem, "give the bones at the limb's three joints");
                }
            }
        }
        Ok(())
    }
}
