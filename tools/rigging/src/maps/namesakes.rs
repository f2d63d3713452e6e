//! Maps between skeletons that share their names, which need no roles.

use super::retarget_form::{Carry, PairEntry, PelvisEntry, RetargetForm, namesakes};
use throng_asset::math::{Posture, Quat, Transform, Vec3, across, degrees};
use throng_formats::{Skeleton, TranslationMode};

/// Skeletons are close if they share this many fifths of their bones. That leaves room for one of
/// them to lack fingers or a face, but not for a few common names such as `Hips` and `Head`.
const CLOSE_FIFTHS: usize = 3;
/// Two rests are the same if their translations and scales differ by less than this share, which
/// allows for exporters that round through `f32`.
const SAME_LENGTH: f64 = 1e-5;
/// What is allowed on top of that, in the bone's own units, for a translation of almost nothing.
const SAME_ORIGIN: f64 = 1e-7;
/// The same for their rotations, in radians.
const SAME_ROTATION: f64 = 1e-4;
/// Namesakes that point more degrees apart than this rest in different poses, not just builds.
const POSED: f64 = 10.0;
/// The metres over the floor from which a bone may be the pelvis, whose height scales the motion.
pub(super) const RAISED: f64 = 1e-3;
/// How many raised bones from the top may be the pelvis. A later fork is a chest or a hand.
const PELVIS_CANDIDATES: usize = 16;
/// The degrees within which a child lies the same way in two rigs. Builds differ by a few degrees,
/// and conventions for bone axes by 90.
const SAME_AXES: f64 = 15.0;
/// The quarters of all links that must agree so. The rest may be helpers that were placed freely.
const AGREEING_QUARTERS: usize = 3;
/// The fewest degrees of yaw that are corrected. A smaller one comes from the builds.
const LEAST_YAW: f64 = 10.0;
/// The share of the bones' lengths that must speak for a yaw. Upright bones say nothing about it.
const LEAST_YAW_SUPPORT: f64 = 0.1;
/// Two parents have one unit if their scales differ by less than this share.
const SAME_UNIT: f64 = 0.01;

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
        self.pairs.len() * 5 >= self.source.bones.len().max(self.target.bones.len()) * CLOSE_FIFTHS
    }

    /// The map that changes nothing, if the target is the source or a part of it.
    pub fn identity(&self) -> Option<RetargetForm> {
        let same = |&(bone, namesake): &(usize, usize)| {
            let [own, other] = [self.target.bones[bone].rest, self.source.bones[namesake].rest]
                .map(Transform::from);
            self.has_same_parent(bone, namesake)
                && (own.translation - other.translation).mag()
                    <= SAME_LENGTH * own.translation.mag() + SAME_ORIGIN
                && (own.scale - other.scale).mag() <= SAME_LENGTH * own.scale.mag()
                && own.rotation.angle_to(other.rotation) < SAME_ROTATION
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
            degrees(self.offset(&onto, bone), self.offset(&turned, namesake)) > POSED
        };
        if self.shares_axes() && self.links().any(differs) {
            // This is one skeleton in two poses, so the target's local rotations give its pose.
            from = borrowed(&from, &onto, self.links().map(|(bone, namesake)| (namesake, bone)));
            form.source_reference = from.to_stored();
        }
        form.source_yaw = self.yaw(&from, &onto) as f32;
        let raised = |&&(bone, namesake): &&(usize, usize)| {
            onto.at(bone).y > RAISED && from.at(namesake).y > RAISED
        };
        let branches = |&&(bone, _): &&(usize, usize)| {
            self.pairs.iter().filter(|&&(child, _)| self.target.parent(child) == Some(bone)).count()
                > 1
        };
        let pelvis =
            self.pairs.iter().filter(raised).take(PELVIS_CANDIDATES).find(branches).copied();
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

    /// Whether the two rigs give their bones the same axes, as the offsets of the children show.
    pub fn shares_axes(&self) -> bool {
        let offset = |skeleton: &Skeleton, bone: usize| {
            Transform::from(skeleton.bones[bone].rest).translation
        };
        let agrees = |&(bone, namesake): &(usize, usize)| {
            degrees(offset(self.target, bone), offset(self.source, namesake)) < SAME_AXES
        };
        self.is_close()
            && self.links().filter(agrees).count() * 4 >= self.links().count() * AGREEING_QUARTERS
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

    /// The degrees about +Y that best lay the source's bones on the target's, or 0 if that is
    /// unclear.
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
        // The summed cross and dot products give the least-squares turn.
        let yaw = sine.atan2(cosine).to_degrees();
        if yaw.abs() > LEAST_YAW && sine.hypot(cosine) > LEAST_YAW_SUPPORT * size {
            yaw.round()
        } else {
            0.0
        }
    }
}

/// `posture` with some local rotations taken from `model`. Each pair is a bone of `posture` and the
/// bone of `model` that it takes its rotation from.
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
    let one_unit = (from.unit(source) / onto.unit(target) - 1.0).abs() < SAME_UNIT;
    Carry {
        translation: if one_unit { TranslationMode::Scaled } else { TranslationMode::Own },
        ..Carry::ROTATION
    }
}
