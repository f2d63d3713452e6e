//! Pairs the bones of the left side with those of the right, on any rig.

use super::label::{Label, Side};
use super::vrm::FINGERS;
use crate::math::{Posture, Vec3, best, children, direction};
use std::collections::BTreeMap;
use throng_formats::Rig;

/// Bones with more children than this are paired by name alone.
const MOST_SIBLINGS: usize = 256;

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
    /// For each bone its children, and last the top bones.
    children: Vec<Vec<usize>>,
    /// For each bone, the number of bones in its branch and their centre.
    branches: Vec<(usize, Vec3)>,
}

impl<'a> Pairing<'a> {
    fn new(rig: &Rig, posture: &'a Posture<'a>) -> Self {
        let (skeleton, count) = (&rig.skeleton, rig.skeleton.bones.len());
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
        let by_name =
            namesakes.values().filter_map(|sides| match sides.each_ref().map(Vec::as_slice) {
                [&[left], &[right]] => Some((left, right)),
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
            let sum = lines
                .drain(..)
                .fold(Vec3::zero(), |sum, line| sum + line * line.dot(widest).signum());
            return vec![direction(sum)];
        }
        let siblings = self.children.iter().flat_map(|all| {
            let all = &all[..all.len().min(8)];
            all.iter()
                .flat_map(move |&a| all.iter().map(move |&b| (self.branches[a], self.branches[b])))
        });
        let twins =
            siblings.filter(|(a, b)| a.0 == b.0 && a.0 > 1).map(|(a, b)| direction(a.1 - b.1));
        let level = twins.filter(|line| line.y.abs() < 0.05 && line.x > 0.0).take(16);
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
        let cost = gap / size.max(1e-12);
        if sides.is_some() && self.labels[a].letters() == self.labels[b].letters() {
            return Some(cost - 4.0);
        }
        let apart = (self.branches[a].1 - self.branches[b].1).dot(normal).abs();
        let alike = self.branches[a].0 == self.branches[b].0;
        let one_length = (own[0].mag() - other[0].mag()).abs() <= 0.1 * own[0].mag();
        let reflects = cost < if alike { 0.3 } else { 0.1 } && apart > gap.max(0.02 * size);
        (reflects || sole && one_length).then_some(cost)
    }
}
