//! Maps between skeletons that share their names, which need no roles.

use super::retarget_form::{Carry, PairEntry, PelvisEntry, RetargetForm, namesakes};
use crate::math::{Posture, Quat, Transform, Vec3, across, degrees};
use throng_formats::{Skeleton, TranslationMode};

/// The bones of two skeletons that have one name and hang from namesakes.
pub(super) struct Kin<'a> {
    source: &'a Skeleton,
    target: &'a Skeleton,
    /// Target and source, parents first.
    pub pairs: Vec<(usize, usize)>,
    /// For each target bone, its namesake wherever it hangs.
    namesakes: Vec<Option<usize>>,
}

impl<'a> Kin<'a> {
    pub fn new(source: &'a Skeleton, target: &'a Skeleton) -> Self {
        let namesakes = namesakes(source, target);
        let mut shared = vec![false; source.bones.len()];
        namesakes.iter().flatten().for_each(|&bone| shared[bone] = true);
        let pairs =
            namesakes.iter().enumerate().filter_map(|(bone, namesake)| Some((bone, (*namesake)?)));
        let pairs = pairs.filter(|&(bone, namesake)| {
            let above = target.lineage(bone).skip(1).find_map(|up| namesakes[up]);
            above == source.lineage(namesake).skip(1).find(|&up| shared[up])
        });
        Self { source, target, pairs: pairs.collect(), namesakes }
    }

    /// Whether most bones of both are shared.
    pub fn is_close(&self) -> bool {
        self.pairs.len() * 5 >= self.source.bones.len().max(self.target.bones.len()) * 3
    }

    /// The map that changes nothing, if the target is the source or a part of it.
    pub fn identity(&self) -> Option<RetargetForm> {
        let same = |&(bone, namesake): &(usize, usize)| {
            let [own, other] = [self.target.bones[bone].rest, self.source.bones[namesake].rest]
                .map(Transform::from);
            self.has_same_parent(bone, namesake)
                && (own.translation - other.translation).mag()
                    <= 1e-5 * own.translation.mag() + 1e-7
                && (own.scale - other.scale).mag() <= 1e-5 * own.scale.mag()
                && own.rotation.angle_to(other.rotation) < 1e-4
        };
        let carry =
            Carry { translation: TranslationMode::Absolute, scale: true, ..Carry::ROTATION };
        (self.pairs.len() == self.target.bones.len() && self.pairs.iter().all(same)).then(|| {
            RetargetForm {
                pairs: self
                    .pairs
                    .iter()
                    .map(|&(target, source)| PairEntry { target, source, carry })
                    .collect(),
                ..RetargetForm::empty(self.source, self.target)
            }
        })
    }

    /// The map between close skeletons that are no humanoids.
    pub fn by_name(&self) -> RetargetForm {
        let mut form = RetargetForm::empty(self.source, self.target);
        let mut from = Posture::stored(self.source, &form.source_reference);
        let onto = Posture::stored(self.target, &form.target_reference);
        let yaw = self.yaw(&from, &onto);
        let turned = from.turned(Quat::yaw(yaw.to_radians()));
        let differs = |(bone, namesake)| {
            degrees(self.offset(&onto, bone), self.offset(&turned, namesake)) > 10.0
        };
        if self.shares_axes() && self.links().any(differs) {
            // One skeleton in two poses: the same local rotations are the same pose.
            from = borrowed(&from, &onto, self.links().map(|(bone, namesake)| (namesake, bone)));
            form.source_reference = from.to_stored();
        }
        form.source_yaw = self.yaw(&from, &onto) as f32;
        let raised = |&&(bone, namesake): &&(usize, usize)| {
            onto.at(bone).y > 1e-3 && from.at(namesake).y > 1e-3
        };
        let branches = |&&(bone, _): &&(usize, usize)| {
            self.pairs.iter().filter(|&&(child, _)| self.target.parent(child) == Some(bone)).count()
                > 1
        };
        let pelvis = self.pairs.iter().filter(raised).take(16).find(branches).copied();
        form.pelvis = pelvis.map(|(target, source)| PelvisEntry::upright(source, target, 1.0));
        let scale = self.shares_axes();
        let pair = |&(target, source): &(usize, usize)| PairEntry {
            target,
            source,
            carry: Carry { scale, ..moving(&from, source, &onto, target) },
        };
        form.pairs = self.pairs.iter().filter(|&&pair| Some(pair) != pelvis).map(pair).collect();
        form
    }

    /// Whether namesakes have their children the same way along their own axes.
    pub fn shares_axes(&self) -> bool {
        let offset = |skeleton: &Skeleton, bone: usize| {
            Transform::from(skeleton.bones[bone].rest).translation
        };
        let agrees = |&(bone, namesake): &(usize, usize)| {
            degrees(offset(self.target, bone), offset(self.source, namesake)) < 15.0
        };
        self.is_close() && self.links().filter(agrees).count() * 4 >= self.links().count() * 3
    }

    /// The pairs whose parents are a pair too.
    pub fn links(&self) -> impl Iterator<Item = (usize, usize)> {
        let linked = |&(bone, namesake): &(usize, usize)| {
            self.target.parent(bone).is_some() && self.has_same_parent(bone, namesake)
        };
        self.pairs.iter().copied().filter(linked)
    }

    fn has_same_parent(&self, bone: usize, namesake: usize) -> bool {
        self.target.parent(bone).map(|parent| self.namesakes[parent])
            == self.source.parent(namesake).map(Some)
    }

    fn offset(&self, posture: &Posture, bone: usize) -> Vec3 {
        posture.skeleton.parent(bone).map_or(Vec3::zero(), |parent| posture.span(parent, bone))
    }

    /// The degrees about +Y that best lay the source's bones on the target's, if they are many.
    fn yaw(&self, from: &Posture, onto: &Posture) -> f64 {
        let mut sine = 0.0;
        let mut cosine = 0.0;
        let mut size = 0.0;
        for (bone, namesake) in self.links() {
            let (own, other) = (self.offset(from, namesake), self.offset(onto, bone));
            sine += own.cross(other).y;
            cosine += across(own, Vec3::unit_y()).dot(other);
            size += own.mag() * other.mag();
        }
        let yaw = sine.atan2(cosine).to_degrees();
        if yaw.abs() > 10.0 && sine.hypot(cosine) > 0.1 * size { yaw.round() } else { 0.0 }
    }
}

/// `posture` with the local rotations of `model`, for pairs of its own bone and the model's.
pub(super) fn borrowed<'a>(
    posture: &Posture<'a>,
    model: &Posture,
    pairs: impl Iterator<Item = (usize, usize)>,
) -> Posture<'a> {
    let mut locals = posture.locals().to_vec();
    for (own, other) in pairs {
        locals[own].rotation = model.locals()[other].rotation;
    }
    Posture::new(posture.skeleton, locals)
}

/// Carries a bone's translation too, if the two parents measure it in one unit.
pub(super) fn moving(from: &Posture, source: usize, onto: &Posture, target: usize) -> Carry {
    let one_unit = (from.unit(source) / onto.unit(target) - 1.0).abs() < 0.01;
    Carry {
        translation: if one_unit { TranslationMode::Scaled } else { TranslationMode::Own },
        ..Carry::ROTATION
    }
}
