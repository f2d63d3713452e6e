//! The evidence about a rig: its tree, its names, a pose and some of its motion.

use super::label::Label;
use super::sampling;
use throng_asset::Clip;
use throng_asset::math::{Posture, Transform, Vec3, best, children, degrees};
use throng_formats::{Humanoid, Rig, Skeleton};

/// About how many frames of the clips are looked at. They need only show which joints bend, and
/// every candidate limb is measured in each of them.
const SAMPLED_FRAMES: usize = 40;
/// Two bones start at one place if they are within this share of the limb's length. Real hip and
/// shoulder joints are a tenth of it or more apart, so this allows for little but rounding.
pub(super) const SAME_PLACE: f64 = 0.01;
/// The radians between two sampled frames above which a bone is animated. It is about 0.3°: above
/// the rounding of stored keys, and below any nod of a head that can be seen.
const LEAST_TURN: f64 = 0.005;

pub(super) struct Evidence<'a> {
    pub skeleton: &'a Skeleton,
    pub children: Vec<Vec<usize>>,
    pub labels: Vec<Label>,
    /// Whether a skin uses the bone.
    pub deforms: Vec<bool>,
    pub posture: Posture<'a>,
    pub motion: Vec<Posture<'a>>,
    /// For each bone, the length of the longest way down from its parent through it.
    reach: Vec<f64>,
}

impl<'a> Evidence<'a> {
    /// A bone with a `known` role is read as if the role were its name.
    pub fn new(rig: &'a Rig, clips: &[Clip], known: &Humanoid) -> Self {
        let skeleton = &rig.skeleton;
        let mut deforms = vec![false; skeleton.bones.len()];
        for &joint in rig.skins.iter().flat_map(|skin| &skin.joints) {
            deforms[joint as usize] = true;
        }
        let mut evidence = Self {
            skeleton,
            children: children(skeleton),
            labels: Label::of_bones(skeleton, known),
            deforms,
            posture: Posture::rest(skeleton),
            motion: sampling::postures(skeleton, clips, SAMPLED_FRAMES),
            reach: vec![0.0; skeleton.bones.len()],
        };
        for (bone, own) in skeleton.bones.iter().enumerate() {
            // A BVH joint has one offset for all its children, so exporters reach `Index1` through a
            // joint such as `__Index1`.
            if let [child] = evidence.children[bone][..] {
                let named = &skeleton.bones[child].name;
                let prefix = own.name.strip_suffix(named.as_str()).unwrap_or_default();
                let is_dummy = !prefix.is_empty() && !prefix.contains(char::is_alphanumeric);
                evidence.labels[bone].is_helper |= is_dummy;
            }
        }
        for bone in evidence.bones().rev() {
            let below = evidence.children[bone].iter().map(|&child| evidence.reach[child]);
            let own = skeleton.parent(bone).map_or(0.0, |parent| evidence.distance(parent, bone));
            evidence.reach[bone] = own + below.fold(0.0, f64::max);
        }
        evidence
    }

    pub fn pose(&mut self, locals: &[Transform]) {
        self.posture = Posture::new(self.skeleton, locals.to_vec());
    }

    pub fn bones(&self) -> std::ops::Range<usize> {
        0..self.skeleton.bones.len()
    }

    pub fn at(&self, bone: usize) -> Vec3 {
        self.posture.at(bone)
    }

    pub fn distance(&self, from: usize, to: usize) -> f64 {
        self.posture.span(from, to).mag()
    }

    /// The length of the longest way down from a bone.
    pub fn reach_below(&self, bone: usize) -> f64 {
        self.children[bone].iter().map(|&child| self.reach[child]).fold(0.0, f64::max)
    }

    /// A bone and the longest way down from it.
    pub fn main_path(&self, bone: usize) -> impl Iterator<Item = usize> {
        let next =
            |&bone: &usize| best(self.children[bone].iter().copied(), |&child| self.reach[child]);
        std::iter::successors(Some(bone), next)
    }

    /// How many of a bone's children have children, as fingers do and props do not.
    pub fn long_branches(&self, bone: usize) -> usize {
        self.children[bone].iter().filter(|&&child| !self.children[child].is_empty()).count()
    }

    /// Everything under a bone, the nearest first.
    pub fn under(&self, bone: usize) -> Vec<usize> {
        let mut found = self.children[bone].clone();
        let mut next = 0;
        while let Some(&bone) = found.get(next) {
            found.extend(&self.children[bone]);
            next += 1;
        }
        found
    }

    /// The most that the way from `from` to `to` is ever seen to bend at `bone`, in degrees.
    pub fn bend(&self, from: usize, bone: usize, to: usize) -> f64 {
        let bend = |posture: &Posture| degrees(posture.span(from, bone), posture.span(bone, to));
        self.motion.iter().map(bend).fold(bend(&self.posture), f64::max)
    }

    /// Whether a bone only joins a limb to the trunk, and so starts where its twin on the other
    /// side does. Some exporters add one, under the name of the limb.
    pub fn is_connector(&self, bone: usize) -> bool {
        let own = &self.labels[bone];
        let size = self.reach_below(bone);
        let siblings = self.skeleton.parent(bone).map_or(&[][..], |parent| &self.children[parent]);
        siblings.iter().any(|&twin| {
            let other = &self.labels[twin];
            other.side != own.side
                && other.words == own.words
                && self.distance(bone, twin) < SAME_PLACE * size
        })
    }

    /// How surely a bone carries the mesh, for choosing among copies of it. A skin may list all of
    /// them, and then only Rigify's prefixes tell.
    pub fn carries(&self, bone: usize) -> f64 {
        let has = |word| f64::from(self.labels[bone].has_word(word));
        f64::from(self.deforms[bone]) + has("def") - has("org")
    }

    /// Whether the clips turn a bone against its parent.
    pub fn moves(&self, bone: usize) -> bool {
        let rotation = |posture: &Posture| posture.locals()[bone].rotation;
        self.motion.windows(2).any(|two| rotation(&two[0]).angle_to(rotation(&two[1])) > LEAST_TURN)
    }
}
