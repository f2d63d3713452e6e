//! The pack's rig, and the way onto it from each source.

use super::entries::Route;
use super::library::{InputFile, Library};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use throng_asset::json::JsonNode;
use throng_asset::math::{Transform, model_pose, rest_pose};
use throng_asset::{Quiet, Report, Result};
use throng_files::import::{SourceFile, identified_rig};
use throng_formats::{RetargetMap, Rig};
use throng_rigging::maps;
use throng_rigging::roles::{self, Given};

/// How roles are given where a pack's errors are read.
pub(super) const HOW_TO_GIVE_ROLES: &str = "\"roles\" in the pack";
/// Limbs that differ by less than this share of their length are those of one rig.
const SAME_BUILD: f64 = 0.02;

/// The roles that a pack gives for a file. Their mistakes are noted.
pub(super) fn given_roles(roles: Option<JsonNode>, source: &SourceFile) -> Option<Given> {
    Given::from_json(roles?, &source.rig().ok()?.skeleton)
}

/// Holds back the warnings that a capture is off the floor, which levelling may make needless.
pub(super) struct FloorWarnings<'a> {
    report: &'a dyn Report,
    held: Mutex<Vec<(PathBuf, String)>>,
}

impl<'a> FloorWarnings<'a> {
    pub fn new(report: &'a dyn Report) -> Self {
        Self { report, held: Mutex::default() }
    }

    /// Stands the rig that they are about on the floor if all its clips are levelled, and otherwise
    /// passes them on.
    pub fn settle(self, rig: &mut Rig, is_levelled: bool) {
        if is_levelled {
            return roles::stand_at_zero(rig);
        }
        for (file, text) in self.held.into_inner().iter().flatten() {
            self.report.warn_about(file, text);
        }
    }
}

impl Report for FloorWarnings<'_> {
    fn warn(&self, text: &str) {
        self.report.warn(text);
    }

    fn warn_about(&self, file: &Path, text: &str) {
        match self.held.lock() {
            Ok(mut held) if text.ends_with(roles::MOVE_TO_THE_FLOOR) => {
                held.push((file.to_owned(), text.to_owned()));
            }
            _ => self.report.warn_about(file, text),
        }
    }

    fn progress(&self, task: &str, done: usize, total: usize) {
        self.report.progress(task, done, total);
    }
}

/// A [`Route`] with its roles read, which can be followed on any thread.
pub(super) struct Itinerary<'a> {
    /// The file that has the clips' own rig.
    rig: &'a SourceFile,
    given: Option<Given>,
    retarget: Option<bool>,
    map: Option<PathBuf>,
}

/// Another rig, with the map from it onto the pack's.
pub(super) struct ForeignRig {
    pub rig: Rig,
    pub map: RetargetMap,
    pub is_automatic: bool,
}

impl<'a> Itinerary<'a> {
    pub fn new(file: &InputFile, route: &Route, library: &'a Library) -> Result<Self> {
        let rig = library.source(route.rig.as_ref().unwrap_or(file))?;
        let retarget = route.retarget.or(route.map.as_ref().map(|_| true));
        Ok(Self { rig, given: given_roles(route.roles, rig), retarget, map: route.map.clone() })
    }

    /// The clips' own rig with its map onto `target`, unless they can be bound to that by name.
    /// `is_levelled` says whether the clips' floor will be levelled.
    pub fn follow(
        &self,
        target: &Rig,
        is_levelled: bool,
        report: &dyn Report,
    ) -> Result<Option<ForeignRig>> {
        if !self.retarget.unwrap_or_else(|| !is_same_rig(self.rig, target)) {
            return Ok(None);
        }
        let floor = FloorWarnings::new(report);
        let mut rig = identified_rig(self.rig, self.given.as_ref(), &floor)?;
        // A map from a file has its own reference, which is on the capture's own floor.
        floor.settle(&mut rig, is_levelled && self.map.is_none());
        match maps::retarget_map(&rig, target, self.map.as_deref(), report) {
            Ok(map) => Ok(Some(ForeignRig { rig, map, is_automatic: self.map.is_none() })),
            Err(error) if self.map.is_some() => Err(error),
            Err(error) => {
                // The map's own remedy names flags that a pack does not have.
                roles::require(&rig, HOW_TO_GIVE_ROLES).map_err(|e| e.in_file(self.rig.path()))?;
                roles::require(target, HOW_TO_GIVE_ROLES)?;
                Err(error.in_file(self.rig.path()))
            }
        }
    }
}

/// Whether a file has the rig's bones, at their lengths and along their axes. Names alone do not
/// tell: `Hips` and `LeftUpLeg` are in rigs of every build.
fn is_same_rig(source: &SourceFile, rig: &Rig) -> bool {
    let skeleton = &rig.skeleton;
    let (Ok(binding), Ok(body)) =
        (source.bind(skeleton, &Quiet), source.body("", skeleton, &Quiet))
    else {
        return false;
    };
    let parts = ["UpperLeg", "LowerLeg", "Foot", "LowerArm", "Hand"];
    let roles =
        ["left", "right"].into_iter().flat_map(|side| parts.map(|part| format!("{side}{part}")));
    let mut bones: Vec<usize> = roles.filter_map(|role| rig.humanoid.bone(&role)).collect();
    if bones.is_empty() {
        // A rig that is no humanoid can only be matched by its names anyway.
        return true;
    }
    if bones.iter().any(|&bone| !binding.drives(bone)) {
        return false;
    }
    // A foot outside the hips' tree rests wherever it was when the file was saved, so it is left
    // out.
    let hips = rig.humanoid.bone("hips");
    bones.retain(|&bone| hips.is_some_and(|hips| skeleton.is_under(bone, hips)));
    let placed = model_pose(skeleton, &rest_pose(skeleton));
    let mut length = 0.0;
    let mut difference = 0.0;
    for (bone, parent) in bones.into_iter().filter_map(|bone| Some((bone, skeleton.parent(bone)?)))
    {
        let [own, other] = [skeleton.bones[bone].rest, body.rest[bone]]
            .map(|local| placed[parent].matrix.transform_vec3(Transform::from(local).translation));
        length += own.mag();
        difference += (own - other).mag();
    }
    difference <= SAME_BUILD * length
}
