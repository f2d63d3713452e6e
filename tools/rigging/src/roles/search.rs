//! Finds the arms and legs, and tells left from right.

use super::evidence::Evidence;
use super::label::BodyPart;
use super::limbs::{LimbJoints, LimbKind, Limbs, length};
use super::merit::{WRONG_NAME, leftness};
use super::{named, shapes};
use throng_asset::Report;
use throng_asset::math::{Posture, Vec3, across, best, degrees, direction};
use throng_formats::Humanoid;

/// The shortest torso, in leg lengths. Those of the corpus are over 0.4, so arms that start much
/// nearer to the hips are another pair of legs.
const SHORTEST_TORSO: f64 = 0.1;
/// The most degrees between the torso and the legs of an upright figure. It is about halfway from
/// standing to being on all fours, so a hunched person passes and a dog does not.
const MOST_STOOP: f64 = 50.0;
/// A torso within these degrees of vertical is upright whatever the legs do, as when a person sits
/// or crouches. A wider limit would let in beasts whose backs slope.
const MOST_LEAN: f64 = 25.0;
/// How far toes or knees must point backwards to overrule the names of the sides, in leg lengths
/// summed over both legs. Two feet give about twice this, and knees that lock backwards far less.
const LEAST_CONTRADICTION: f64 = 0.15;
/// Where neither toes nor knees tell, a figure is taken to face +Z. This is what that guess weighs,
/// in leg lengths, which is so little that any real bend outweighs it.
const FACING_GUESS: f64 = 0.002;
/// The share of that weight that goes to +X, which settles a figure that stands side-on to +Z.
const SIDEWAYS_GUESS: f64 = 0.5;

/// The `known` limbs if they are complete, or else those that names and shapes show. A figure that
/// is not upright has none.
pub(super) fn find_limbs(
    evidence: &Evidence,
    known: &Humanoid,
    report: &dyn Report,
) -> Option<Limbs> {
    if let Some(given) = Limbs::of(known) {
        return Some(given);
    }
    let (named_arms, named_legs) =
        (named::pair(evidence, LimbKind::Arm), named::pair(evidence, LimbKind::Leg));
    let legs = named_legs.or_else(|| shapes::legs(evidence))?;
    let arms = named_arms.or_else(|| shapes::arms(evidence, legs))?;
    if arms.iter().any(|&arm| stops_short(evidence, LimbKind::Arm, arm))
        || legs.iter().any(|&leg| stops_short(evidence, LimbKind::Leg, leg))
    {
        return None;
    }
    // A beast's foreleg can pass for an arm and for a leg, and a bird's wing for an arm.
    let is_no_arm = |bone: &usize| {
        legs.as_flattened().contains(bone) || evidence.labels[*bone].has_word("wing")
    };
    if arms.as_flattened().iter().any(is_no_arm) {
        return None;
    }
    let limbs = Limbs { arms, legs };
    let named = named_arms.is_some() && named_legs.is_some();
    let upright = |posture: &Posture| {
        let torso = limbs.torso(posture);
        torso.mag() > SHORTEST_TORSO * limbs.leg_length(posture)
            && (limbs.stoop(posture) < MOST_STOOP || degrees(torso, Vec3::unit_y()) < MOST_LEAN)
    };
    // Beasts have arms and legs by name too, and may rear up in a few frames.
    let mostly = evidence.motion.iter().filter(|posture| upright(posture)).count() * 2
        > evidence.motion.len();
    let human = upright(&evidence.posture) || named && (mostly || !known.roles.is_empty());
    human
        .then(|| left_first(limbs, evidence, report))
        .filter(|limbs| limbs.is_pose(&evidence.posture))
}

/// Puts the left limb of each pair first, by the names unless the toes or knees contradict them.
fn left_first(mut limbs: Limbs, evidence: &Evidence, report: &dyn Report) -> Limbs {
    let posture = &evidence.posture;
    let vote =
        |[first, second]: [LimbJoints; 2]| leftness(evidence, first) - leftness(evidence, second);
    let line = |[first, second]: [LimbJoints; 2]| posture.span(second[0], first[0]);
    // First the arms are put in the same order as the legs, and then both pairs are turned
    // together.
    let by_name = vote(limbs.arms) * vote(limbs.legs);
    if by_name < 0 || by_name == 0 && line(limbs.arms).dot(line(limbs.legs)) < 0.0 {
        limbs.arms.reverse();
    }
    let forward = direction(limbs.leftward(posture).cross(limbs.torso(posture)));
    let toes = |only_named: bool| -> f64 {
        let ahead = |leg: &LimbJoints| {
            let under = evidence.under(leg[2]).into_iter();
            let tips = under.filter(|&bone| !only_named || evidence.labels[bone].is(BodyPart::Toe));
            let offsets = tips.map(|bone| posture.span(leg[2], bone).dot(forward));
            best(offsets, |offset| offset.abs()).unwrap_or(0.0) / length(posture, *leg)
        };
        limbs.legs.iter().map(ahead).sum()
    };
    let named = vote(limbs.arms) + vote(limbs.legs);
    let knees = knees_ahead(&limbs, evidence, forward);
    // Toes point backwards in a jump too, so knees that plainly agree with the names outweigh them.
    let knees_agree = knees * f64::from(named.signum()) > LEAST_CONTRADICTION;
    let ahead = if toes(true) == 0.0 || knees_agree { knees } else { toes(true) };
    let first_is_left = if named == 0 {
        toes(false) + knees + FACING_GUESS * (forward.z + SIDEWAYS_GUESS * forward.x) > 0.0
    } else if ahead * f64::from(named.signum()) < -LEAST_CONTRADICTION && limbs.is_pose(posture) {
        report.warn(
            "the bones named left are on the figure's right, by its toes or knees; roles follow \
             the body",
        );
        named < 0
    } else {
        named > 0
    };
    if !first_is_left {
        limbs.arms.reverse();
        limbs.legs.reverse();
    }
    limbs
}

/// How far the knees bend towards `forward`, in leg lengths.
fn knees_ahead(limbs: &Limbs, evidence: &Evidence, forward: Vec3) -> f64 {
    let ahead = |posture: &Posture, forward: Vec3| -> f64 {
        let knee = |&[hip, knee, ankle]: &LimbJoints| {
            across(posture.span(hip, knee), posture.span(hip, ankle))
        };
        limbs.legs.iter().map(|leg| knee(leg).dot(forward) / length(posture, *leg)).sum()
    };
    let moving = evidence.motion.iter().map(|posture| {
        ahead(posture, direction(limbs.leftward(posture).cross(limbs.torso(posture))))
    });
    ahead(&evidence.posture, forward) + moving.sum::<f64>() / evidence.motion.len().max(1) as f64
}

/// Whether the names say that the supposed lower bone and end are really the upper and lower bones.
/// A limb without a hand or foot has the shape of a whole one if its collarbone or hip is counted.
fn stops_short(evidence: &Evidence, kind: LimbKind, [_, lower, end]: LimbJoints) -> bool {
    let [lower, end] = [lower, end].map(|bone| kind.fit(&evidence.labels[bone]));
    // `arm_2` and `arm_3` fit any place, so one of the two names must rule its place out.
    lower[0] > lower[1] && end[1] > end[2] && lower[1].min(end[2]) <= WRONG_NAME
}
