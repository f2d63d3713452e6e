//! A first map between rigs that share neither roles nor names, from the shapes of their trees.

use super::namesakes::RAISED;
use super::retarget_form::{PelvisEntry, RetargetForm};
use throng_asset::math::{Posture, Quat, Vec3, best, fork, path_below};
use throng_formats::Skeleton;

/// The shortest branch that is a limb, a neck or a tail, as a share of the longest. Ears and toes
/// are shorter, and too alike to tell by their places.
const SHORTEST_BRANCH: f64 = 0.15;
/// The most branches of a rig that are compared, which is enough for a spider with its feelers.
const MOST_BRANCHES: usize = 24;
/// Branches that are further apart than this, in sizes of the body, are different parts. A branch
/// without a partner costs as much.
const FARTHEST_PARTNER: f64 = 0.9;
/// A body counts as at least this thick along each axis, as a share of its longest side.
const THINNEST: f64 = 0.1;

/// The tip of each long branch of a tree, the longest first.
fn branches(posture: &Posture) -> Vec<usize> {
    let (skeleton, count) = (posture.skeleton, posture.locals().len());
    let (mut taken, mut found, mut longest) = (vec![false; count], Vec::new(), 0.0f64);
    while found.len() < MOST_BRANCHES {
        let mut lengths = vec![0.0; count];
        for bone in (0..count).filter(|&bone| !taken[bone]) {
            let own = |parent: usize| lengths[parent] + posture.span(parent, bone).mag();
            lengths[bone] = skeleton.parent(bone).map_or(0.0, own);
        }
        let Some(tip) = best(0..count, |&bone| lengths[bone]) else { break };
        longest = longest.max(lengths[tip]);
        if lengths[tip] <= SHORTEST_BRANCH * longest {
            break;
        }
        skeleton.lineage(tip).for_each(|bone| taken[bone] = true);
        found.push(tip);
    }
    found
}

/// Where the tips of the branches are in the box around them, from 0 to 1 along each axis.
fn places(posture: &Posture, branches: &[usize]) -> Vec<Vec3> {
    let tips = Vec::from_iter(branches.iter().map(|&tip| posture.at(tip)));
    let low = tips.iter().fold(Vec3::broadcast(f64::MAX), |low, tip| low.min_by_component(*tip));
    let size = tips.iter().fold(Vec3::zero(), |size, tip| size.max_by_component(*tip - low));
    let size = size.max_by_component(Vec3::broadcast(THINNEST * size.component_max()));
    tips.into_iter().map(|tip| (tip - low) / size).collect()
}

/// The tips of the source and the target that lie alike, in the order of the target's branches, and
/// how badly they fit.
fn partners(from: &Posture, onto: &Posture) -> (Vec<[usize; 2]>, f64) {
    let (theirs, ours) = (branches(from), branches(onto));
    let places = [places(from, &theirs), places(onto, &ours)];
    let all = (0..theirs.len()).flat_map(|their| (0..ours.len()).map(move |our| (their, our)));
    let gap = |&(their, our): &(usize, usize)| (places[0][their] - places[1][our]).mag();
    let mut near = Vec::from_iter(all.filter(|pair| gap(pair) < FARTHEST_PARTNER));
    near.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
    let mut chosen: Vec<(usize, usize)> = Vec::new();
    for pair in near {
        if chosen.iter().all(|other| other.0 != pair.0 && other.1 != pair.1) {
            chosen.push(pair);
        }
    }
    let single = theirs.len().min(ours.len()) - chosen.len();
    let cost = chosen.iter().map(gap).sum::<f64>() + single as f64 * FARTHEST_PARTNER;
    chosen.sort_by_key(|&(_, our)| our);
    (chosen.into_iter().map(|(their, our)| [theirs[their], ours[our]]).collect(), cost)
}

impl RetargetForm {
    /// Pairs the limbs, necks and tails that lie alike in the two rest poses. None if fewer than two do.
    pub fn from_shapes(source: &Skeleton, target: &Skeleton) -> Option<Self> {
        let (from, onto) = (Posture::rest(source), Posture::rest(target));
        let tried = [0.0, 180.0, 90.0, -90.0]
            .map(|yaw: f64| (yaw, partners(&from.turned(Quat::yaw(yaw.to_radians())), &onto)));
        let (yaw, (tips, _)) = best(tried, |(_, (_, cost))| -cost)?;
        let skeletons = [source, target];
        let trunk = |side: usize| {
            let mut own = tips.iter().map(|pair| pair[side]);
            let first = own.next().filter(|_| tips.len() > 1)?;
            own.try_fold(first, |above, tip| fork(skeletons[side], above, tip))
        };
        let trunks = [trunk(0)?, trunk(1)?];
        let mut form = Self { source_yaw: yaw as f32, ..Self::empty(source, target) };
        if from.at(trunks[0]).y.min(onto.at(trunks[1]).y) > RAISED {
            form.pelvis = Some(PelvisEntry::upright(trunks[0], trunks[1], 1.0));
        }
        // Each way out from the trunk is paired from one fork to the next, so that shoulders meet
        // shoulders however many bones lead to them.
        let mut used = vec![false; source.bones.len()];
        for pair in &tips {
            let meeting = |other: &[usize; 2]| {
                let [theirs, ours] =
                    [0, 1].map(|side| fork(skeletons[side], pair[side], other[side]));
                Some([theirs?, ours?])
            };
            let mut stops = Vec::from_iter(tips.iter().filter_map(meeting));
            stops.sort_by_key(|&[theirs, ours]| (ours, theirs));
            let mut last = trunks;
            for stop in stops {
                let [theirs, ours] =
                    [0, 1].map(|side| path_below(skeletons[side], last[side], stop[side]));
                if theirs.is_empty() || ours.is_empty() {
                    continue;
                }
                if !used[stop[0]] {
                    form.spread(&theirs, &ours);
                }
                (used[stop[0]], last) = (true, stop);
            }
        }
        Some(form)
    }
}
