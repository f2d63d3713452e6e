//! Finds the bones that spread a limb's twist along it, and measures the twist that they leave.

use super::label::Label;
use super::limbs::Limbs;
use super::sampling;
use std::ops::Range;
use throng_asset::Clip;
use throng_asset::math::{Posture, Quat, Vec3, across, best, direction};
use throng_formats::Rig;

/// How far a bone that is named as a twist bone may be from its limb's line, in lengths of that limb.
const NAMED_LEEWAY: f64 = 0.12;
/// The same for any other bone. Those that hold cloth or a muscle lie near the skin instead.
const NAMELESS_LEEWAY: f64 = 0.03;
/// The places along a limb at which a twist bone may lie. Unreal has one at the shoulder itself.
const NAMED_PLACES: Range<f64> = -0.05..1.05;
/// The same without a name. A bone at a joint helps the joint's bend instead.
const NAMELESS_PLACES: Range<f64> = 0.15..0.85;
/// The most twist bones in half a limb. Film rigs have about ten, and each costs a pose to align.
const MOST_TWIST_BONES: usize = 32;
/// About how many frames of a clip are measured. A twist that shows lasts far longer than the gaps.
const MEASURED_FRAMES: usize = 500;

/// A bone along the half of a limb that runs from `limb` to `tip`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TwistBone {
    pub bone: usize,
    pub limb: usize,
    pub tip: usize,
    /// The bone whose twist against the limb it shares.
    pub towards: usize,
    pub share: f32,
}

impl TwistBone {
    /// The line that it turns about. One that the tip hangs from must leave the tip in its place.
    pub fn axis(&self, posture: &Posture) -> Vec3 {
        let own = posture.span(self.bone, self.tip);
        let whole = posture.span(self.limb, self.tip);
        let holds_tip = posture.skeleton.is_under(self.tip, self.bone);
        direction(if holds_tip && own.mag() > NAMED_LEEWAY * whole.mag() { own } else { whole })
    }

    /// Its share of the twist that a posture has beyond that of `base`, as a turn in that posture.
    pub fn turn(&self, base: &Posture, posture: &Posture) -> Quat {
        let [limb, towards] = [self.limb, self.towards].map(|bone| posture.turn_from(base, bone));
        let whole = (towards * limb.inverse()).around(self.axis(posture));
        Quat::IDENTITY.slerp(whole, self.share.into())
    }
}

/// The upper or the lower half of a limb.
struct HalfLimb {
    limb: usize,
    tip: usize,
    /// The bone that the limb hangs from, if its twist bones ease the twist against that one.
    socket: Option<usize>,
    /// Whether they ease the twist of the tip instead.
    is_lower: bool,
    /// Its twist bones with their places along it, in that order.
    bones: Vec<(usize, f64)>,
}

fn halves_of(rig: &Rig, standing: &Posture) -> Vec<HalfLimb> {
    let (skeleton, roles) = (&rig.skeleton, &rig.humanoid);
    let labels = Label::of_bones(skeleton, roles);
    // For each bone, the nearest with a role on its way up.
    let mut holders: Vec<Option<usize>> = Vec::with_capacity(labels.len());
    for bone in 0..labels.len() {
        let above = skeleton.parent(bone).and_then(|parent| holders[parent]);
        holders.push(roles.role(bone).map(|_| bone).or(above));
    }
    let span = |upper: usize, [limb, tip]: [usize; 2]| {
        let line = standing.span(limb, tip);
        let place = |bone: usize| {
            let (offset, is_named) = (standing.span(limb, bone), labels[bone].is_twist());
            let place = offset.dot(line) / line.mag_sq();
            let (leeway, places) = match is_named {
                true => (NAMED_LEEWAY, NAMED_PLACES),
                false => (NAMELESS_LEEWAY, NAMELESS_PLACES),
            };
            // Biped hangs the forearm's twist bones from the upper arm.
            let is_beside = is_named && holders[bone] == Some(upper) && place > -NAMELESS_LEEWAY;
            let belongs = match limb == upper {
                true => holders[bone] == Some(limb) && place < 1.0 - NAMELESS_LEEWAY,
                false => holders[bone] == Some(limb) || is_beside,
            };
            let fits = places.contains(&place) && across(offset, line).mag() < leeway * line.mag();
            (roles.role(bone).is_none() && belongs && fits).then_some((bone, place.clamp(0.0, 1.0)))
        };
        let mut bones = Vec::from_iter((0..labels.len()).filter_map(place).take(MOST_TWIST_BONES));
        bones.sort_by(|a, b| a.1.total_cmp(&b.1));
        // Where the lower bone hangs from a twist bone, the upper one is itself the part that does not
        // twist. It follows the source, so there is nothing to ease.
        let eases = limb == upper && !bones.iter().any(|&(bone, _)| skeleton.is_under(tip, bone));
        let socket = skeleton.parent(upper).filter(|&parent| eases && holders[parent].is_some());
        HalfLimb { limb, tip, socket, is_lower: limb != upper, bones }
    };
    let limbs = Limbs::of(roles).into_iter().flat_map(|limbs| limbs.all());
    let halves = |[upper, lower, end]: [usize; 3]| {
        [[upper, lower], [lower, end]].map(|half| span(upper, half))
    };
    limbs.flat_map(halves).collect()
}

/// The twist bones of a humanoid, parents first. Those of a forearm or a shin follow the hand or foot
/// the more the nearer they are to it, and those of an upper arm or a thigh follow the trunk likewise.
pub(crate) fn find(rig: &Rig, standing: &Posture) -> Vec<TwistBone> {
    let mut found = Vec::new();
    for HalfLimb { limb, tip, socket, is_lower, bones } in halves_of(rig, standing) {
        let Some(towards) = socket.or(is_lower.then_some(tip)) else { continue };
        found.extend(bones.into_iter().map(|(bone, place)| {
            // Hundredths read well in a written map.
            let share = ((if is_lower { place } else { 1.0 - place }) * 100.0).round() / 100.0;
            TwistBone { bone, limb, tip, towards, share: share as f32 }
        }));
    }
    found.sort_by_key(|twist| twist.bone);
    found.dedup_by_key(|twist| twist.bone);
    found
}

/// The most radians by which a bone of a humanoid's limbs twists against its neighbour in a clip,
/// beyond its standing pose, and that bone. The skin is pinched there.
pub fn largest(rig: &Rig, clip: &Clip) -> Option<(usize, f64)> {
    let skeleton = &rig.skeleton;
    let standing = Posture::stored(skeleton, &rig.humanoid.standing.as_ref()?.pose);
    let frames = sampling::postures(skeleton, std::slice::from_ref(clip), MEASURED_FRAMES);
    let mut worst = Vec::new();
    for HalfLimb { limb, tip, socket, is_lower, bones } in halves_of(rig, &standing) {
        let twists = Vec::from_iter(bones.iter().map(|&(bone, _)| bone));
        let above = skeleton.parent(limb).filter(|_| !is_lower);
        // In the order in which the skin passes from one to the next.
        let run = match socket {
            Some(socket) => [&[socket][..], &twists, &[limb, tip]].concat(),
            None => [above.as_slice(), &[limb], &twists, &[tip]].concat(),
        };
        for (frame, pair) in
            frames.iter().flat_map(|frame| run.windows(2).map(move |pair| (frame, pair)))
        {
            let [first, second] = [pair[0], pair[1]].map(|bone| frame.turn_from(&standing, bone));
            let twist = (first.inverse() * second).around(direction(standing.span(limb, tip)));
            worst.push((pair[1], twist.angle_to(Quat::IDENTITY)));
        }
    }
    best(worst, |&(_, radians)| radians)
}
