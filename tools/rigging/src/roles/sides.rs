//! Pairs the bones of the left side with those of the right, on any rig.

use super::label::{Label, Side};
use super::vrm::FINGERS;
use std::collections::BTreeMap;
use throng_asset::math::{Posture, Vec3, best, children, direction};
use throng_formats::Rig;

/// The most children of one bone that are paired by shape, since every two are compared. Any
/// further ones are paired by name alone.
const MOST_SIBLINGS: usize = 256;
/// How many children of each bone may suggest the plane between the sides. Limbs fork in small
/// numbers, and the strands of hair or cloth would only repeat the same suggestions.
const MOST_SUGGESTING_SIBLINGS: usize = 8;
/// The sine of the most that the line between two twins may slope, about 3°. Left and right are
/// level, so a steeper line joins branches that only happen to have as many bones.
const MOST_TWIN_SLOPE: f64 = 0.05;
/// The most suggested planes that are tried, since each takes a pairing of the whole skeleton.
const MOST_NORMALS: usize = 16;
/// What is taken off the mismatch of two bones whose names differ only in side and number. No
/// mismatch is over 2, so such a pair goes before any that is found by shape.
const NAMESAKE_BONUS: f64 = 4.0;
/// The most mismatch, as a share of their size, between branches with equally many bones. Their
/// likeness is evidence already, so they may be posed somewhat differently.
const MOST_ALIKE_MISMATCH: f64 = 0.3;
/// The same for other branches, as when one hand holds a prop. Only their places speak for them.
const MOST_UNLIKE_MISMATCH: f64 = 0.1;
/// How far apart across the plane two partners must be, as a share of their size. Two bones that
/// lie together on the plane are mirror images too, but both are central.
const LEAST_SEPARATION: f64 = 0.02;
/// The share by which the only children of two partners may differ in length. They pair however
/// they are posed, so only their lengths can show that they are different things.
const MOST_LENGTH_DIFFERENCE: f64 = 0.1;
/// A smaller size counts as these metres, so that bones of no length are not divided by zero.
const LEAST_SIZE: f64 = 1e-12;

#[derive(Clone)]
pub(crate) struct Sides {
    /// For every bone, the bone on the other side, or itself.
    pub partners: Vec<usize>,
    /// A unit normal of the plane between the sides.
    pub normal: Vec3,
}

impl Sides {
    /// Pairs bones by role, then by name, then by their place in the tree and in the pose.
    pub fn find(rig: &Rig, posture: &Posture) -> Self {
        let pairing = Pairing::new(rig, posture);
        let named = pairing.by_role_and_name(rig);
        let normals = pairing.normals(&named);
        let tried = normals
            .into_iter()
            .map(|normal| Self { partners: pairing.by_shape(named.clone(), normal), normal });
        let paired = |sides: &Self| sides.pairs().count() as f64;
        best(tried, paired).unwrap_or(Self { partners: named, normal: Vec3::unit_x() })
    }

    /// Each pair once, the earlier bone first.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.partners.iter().copied().enumerate().filter(|(bone, partner)| bone < partner)
    }
}

struct Pairing<'a> {
    posture: &'a Posture<'a>,
    labels: Vec<Label>,
    /// The children of each bone. One further entry at the end lists the bones without a parent.
    children: Vec<Vec<usize>>,
    /// For each bone, the number of bones in its branch and their centre.
    branches: Vec<(usize, Vec3)>,
}

impl<'a> Pairing<'a> {
    fn new(rig: &Rig, posture: &'a Posture<'a>) -> Self {
        let skeleton = &rig.skeleton;
        let count = rig.skeleton.bones.len();
        let mut sums: Vec<(usize, Vec3)> = (0..count).map(|bone| (1, posture.at(bone))).collect();
        for bone in (0..count).rev() {
            if let Some(parent) = skeleton.parent(bone) {
                sums[parent] = (sums[parent].0 + sums[bone].0, sums[parent].1 + sums[bone].1);
            }
        }
        let mut children = children(skeleton);
        children.push((0..count).filter(|&bone| skeleton.parent(bone).is_none()).collect());
        Self {
            posture,
            labels: skeleton.bones.iter().map(|bone| Label::of(&bone.name)).collect(),
            children,
            branches: sums.into_iter().map(|(size, sum)| (size, sum / size as f64)).collect(),
        }
    }

    fn by_role_and_name(&self, rig: &Rig) -> Vec<usize> {
        let mut partners: Vec<usize> = (0..self.labels.len()).collect();
        let mut namesakes: BTreeMap<String, [Vec<usize>; 2]> = BTreeMap::new();
        for (bone, label) in self.labels.iter().enumerate() {
            if let Some(side) = label.side {
                namesakes.entry(label.words.concat()).or_default()[side as usize].push(bone);
            }
        }
        // Where each side has a number that the other lacks, as `leg1` to `leg4` against `leg2` to
        // `leg5`, equal numbers mean nothing.
        let mut alone: BTreeMap<String, [bool; 2]> = BTreeMap::new();
        for sides in namesakes.values().filter(|sides| sides.iter().any(Vec::is_empty)) {
            let side = usize::from(sides[0].is_empty());
            alone.entry(self.labels[sides[side][0]].letters()).or_default()[side] = true;
        }
        let is_shifted = |bone: usize| alone.get(&self.labels[bone].letters()) == Some(&[true; 2]);
        let by_name =
            namesakes.values().filter_map(|sides| match sides.each_ref().map(Vec::as_slice) {
                [&[left], &[right]] if !is_shifted(left) => Some((left, right)),
                _ => None,
            });
        let by_role = rig.humanoid.roles.iter().filter_map(|(role, left)| {
            let right = rig.humanoid.bone(&Side::Right.role(role.strip_prefix("left")?))?;
            Some((*left as usize, right))
        });
        // Fingers told by their shape alone are less sure than names.
        let (fingers, body): (Vec<_>, Vec<_>) = by_role.partition(|&(left, _)| {
            rig.humanoid
                .role(left)
                .is_some_and(|role| FINGERS.iter().any(|finger| role.contains(finger)))
        });
        for (left, right) in body.into_iter().chain(by_name).chain(fingers) {
            if partners[left] == left && partners[right] == right {
                partners.swap(left, right);
            }
        }
        partners
    }

    /// The normal that the named pairs show, or else some that are worth trying.
    fn normals(&self, partners: &[usize]) -> Vec<Vec3> {
        let lines = (0..partners.len()).map(|bone| self.posture.span(bone, partners[bone]));
        let mut lines: Vec<Vec3> = lines.filter(|line| line.mag_sq() > 0.0).collect();
        if let Some(&widest) = best(&lines, |line| line.mag()) {
            // Each pair gives its line both ways, so all are turned to agree with the widest.
            let sum = lines
                .drain(..)
                .fold(Vec3::zero(), |sum, line| sum + line * line.dot(widest).signum());
            return vec![direction(sum)];
        }
        let siblings = self.children.iter().flat_map(|all| {
            let all = &all[..all.len().min(MOST_SUGGESTING_SIBLINGS)];
            all.iter()
                .flat_map(move |&a| all.iter().map(move |&b| (self.branches[a], self.branches[b])))
        });
        let twins =
            siblings.filter(|(a, b)| a.0 == b.0 && a.0 > 1).map(|(a, b)| direction(a.1 - b.1));
        let level =
            twins.filter(|line| line.y.abs() < MOST_TWIN_SLOPE && line.x > 0.0).take(MOST_NORMALS);
        [Vec3::unit_x(), Vec3::unit_z()].into_iter().chain(level).collect()
    }

    /// Pairs the children of paired or central bones, from the top down.
    fn by_shape(&self, mut partners: Vec<usize>, normal: Vec3) -> Vec<usize> {
        let top = partners.len();
        for parent in std::iter::once(top).chain(0..top) {
            let opposite = partners.get(parent).copied().unwrap_or(top);
            let free = |bone: usize| -> Vec<usize> {
                let single = self.children[bone].iter().filter(|&&child| partners[child] == child);
                single.copied().take(MOST_SIBLINGS).collect()
            };
            let (here, there) = (free(parent), free(opposite));
            let sole = parent != opposite && here.len() == 1 && there.len() == 1;
            let pairs = here.iter().flat_map(|&a| there.iter().map(move |&b| (a, b)));
            let mut costs: Vec<_> = pairs
                .filter_map(|(a, b)| Some((self.mismatch(a, b, normal, sole)?, a, b)))
                .collect();
            costs.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (_, a, b) in costs {
                if partners[a] == a && partners[b] == b {
                    partners.swap(a, b);
                }
            }
        }
        partners
    }

    /// How unlike mirror images two bones are, the lower the better; `None` if they are no pair.
    fn mismatch(&self, a: usize, b: usize, normal: Vec3, sole: bool) -> Option<f64> {
        let sides = self.labels[a].side.zip(self.labels[b].side);
        if a == b || sides.is_some_and(|(a, b)| a == b) {
            return None;
        }
        let skeleton = self.posture.skeleton;
        let offsets = |bone: usize| {
            let from = skeleton.parent(bone).map_or(Vec3::zero(), |parent| self.posture.at(parent));
            [self.posture.at(bone) - from, self.branches[bone].1 - from]
        };
        let (own, other) = (offsets(a), offsets(b));
        let size = own.iter().chain(&other).map(|offset| offset.mag()).sum::<f64>() / 2.0;
        let gap: f64 = (0..2).map(|at| (own[at].reflected(normal) - other[at]).mag()).sum();
        let cost = gap / size.max(LEAST_SIZE);
        if sides.is_some() && self.labels[a].letters() == self.labels[b].letters() {
            return Some(cost - NAMESAKE_BONUS);
        }
        let apart = (self.branches[a].1 - self.branches[b].1).dot(normal).abs();
        let alike = self.branches[a].0 == self.branches[b].0;
        let one_length =
            (own[0].mag() - other[0].mag()).abs() <= MOST_LENGTH_DIFFERENCE * own[0].mag();
        let most = if alike { MOST_ALIKE_MISMATCH } else { MOST_UNLIKE_MISMATCH };
        let reflects = cost < most && apart > gap.max(LEAST_SEPARATION * size);
        (reflects || sole && one_length).then_some(cost)
    }
}
