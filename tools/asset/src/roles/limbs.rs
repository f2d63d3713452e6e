//! Finds the arms and legs, and tells left from right.

use super::evidence::Figure;
use super::label::{Label, Part, Side};
use super::{named, shapes};
use crate::Report;
use crate::math::{Posture, UP, Vec3, across, best, degrees, direction, fork};
use throng_formats::Humanoid;

/// The upper bone, the lower bone and the hand or foot.
pub(crate) type Limb = [usize; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Arm,
    Leg,
}

impl Kind {
    pub const BOTH: [Self; 2] = [Self::Arm, Self::Leg];

    pub fn roles(self, side: Side) -> [String; 3] {
        let parts = [["UpperArm", "LowerArm", "Hand"], ["UpperLeg", "LowerLeg", "Foot"]];
        parts[self as usize].map(|part| side.role(part))
    }

    /// How well a name fits each of the three places in such a limb.
    pub(super) fn fit(self, label: &Label) -> [f64; 3] {
        use Part::*;
        let fit = match (self, label.part) {
            (_, None) => [0.0; 3],
            (Self::Arm, Some(UpperArm)) | (Self::Leg, Some(UpperLeg)) => [4.0, -4.0, -4.0],
            (Self::Arm, Some(LowerArm)) | (Self::Leg, Some(LowerLeg)) => [-4.0, 4.0, -4.0],
            (Self::Arm, Some(Elbow)) | (Self::Leg, Some(Knee)) => [-4.0, 3.5, -4.0],
            (Self::Arm, Some(Arm)) | (Self::Leg, Some(Leg)) => [3.0, 2.5, 0.0],
            (Self::Arm, Some(Shoulder)) | (Self::Leg, Some(Hip)) => [1.5, -4.0, -4.0],
            (Self::Arm, Some(Hand)) | (Self::Leg, Some(Foot)) => [-4.0, -4.0, 4.0],
            (Self::Arm, Some(Wrist)) | (Self::Leg, Some(Ankle)) => [-4.0, -4.0, 3.0],
            (Self::Arm, Some(Palm)) => [-4.0, -4.0, 1.0],
            _ => [-4.0; 3],
        };
        if label.is_helper { fit.map(|fit: f64| fit.min(2.0) - 3.0) } else { fit }
    }

    /// Whether the names put the last two bones one place higher. A limb without a hand or foot
    /// still has the shape of a whole one if its collarbone or hip is counted.
    fn stops_short(self, figure: &Figure, [_, lower, end]: Limb) -> bool {
        let [lower, end] = [lower, end].map(|bone| self.fit(&figure.labels[bone]));
        // `arm_2` and `arm_3` fit any place, so one of the two names must rule its place out.
        lower[0] > lower[1] && end[1] > end[2] && lower[1].min(end[2]) <= -4.0
    }

    fn known(self, humanoid: &Humanoid, side: Side) -> Option<Limb> {
        let [upper, lower, end] = self.roles(side).map(|role| humanoid.bone(&role));
        Some([upper?, lower?, end?])
    }
}

/// The left and right of each.
#[derive(Clone, Copy)]
pub(crate) struct Limbs {
    pub arms: [Limb; 2],
    pub legs: [Limb; 2],
}

impl Limbs {
    pub fn of(humanoid: &Humanoid) -> Option<Self> {
        let pair = |kind: Kind| {
            Some([kind.known(humanoid, Side::Left)?, kind.known(humanoid, Side::Right)?])
        };
        Some(Self { arms: pair(Kind::Arm)?, legs: pair(Kind::Leg)? })
    }

    /// The left arm, right arm, left leg and right leg.
    pub fn all(&self) -> [Limb; 4] {
        [self.arms[0], self.arms[1], self.legs[0], self.legs[1]]
    }

    /// From between the hip joints to between the shoulder joints.
    pub fn torso(&self, posture: &Posture) -> Vec3 {
        (posture.span(self.legs[0][0], self.arms[0][0])
            + posture.span(self.legs[1][0], self.arms[1][0]))
            / 2.0
    }

    /// Towards the figure's left, by its hip and shoulder joints.
    pub fn leftward(&self, posture: &Posture) -> Vec3 {
        let line = |[left, right]: [Limb; 2]| direction(posture.span(right[0], left[0]));
        direction(line(self.legs) + line(self.arms))
    }

    /// The mean length of thigh and shin together.
    pub fn leg_length(&self, posture: &Posture) -> f64 {
        self.legs.iter().map(|&leg| length(posture, leg)).sum::<f64>() / 2.0
    }

    /// The angle between the torso and the legs in degrees: 0 standing, 90 on all fours.
    pub fn stoop(&self, posture: &Posture) -> f64 {
        let rise = |[hip, _, ankle]: Limb| posture.span(ankle, hip);
        degrees(self.torso(posture), rise(self.legs[0]) + rise(self.legs[1]))
    }

    /// Whether a body could be like this. Some BVH files lay every bone along one axis, and leave
    /// even standing to their frames.
    pub fn is_pose(&self, posture: &Posture) -> bool {
        let [shoulders, hips] =
            [self.arms, self.legs].map(|[left, right]| posture.span(right[0], left[0]));
        let hangs = |&[hip, _, ankle]: &Limb| {
            degrees(self.torso(posture), posture.span(ankle, hip)) < 135.0
        };
        self.legs.iter().all(hangs) && degrees(shoulders, hips) < 80.0
    }

    pub(super) fn find(figure: &Figure, known: &Humanoid, report: &dyn Report) -> Option<Self> {
        if let Some(given) = Self::of(known) {
            return Some(given);
        }
        let (named_arms, named_legs) =
            (named::pair(figure, Kind::Arm), named::pair(figure, Kind::Leg));
        let legs = named_legs.or_else(|| shapes::legs(figure))?;
        let arms = named_arms.or_else(|| shapes::arms(figure, legs))?;
        if arms.iter().any(|&arm| Kind::Arm.stops_short(figure, arm))
            || legs.iter().any(|&leg| Kind::Leg.stops_short(figure, leg))
        {
            return None;
        }
        // A beast's foreleg can pass for an arm and for a leg, and a bird's wing for an arm.
        let is_no_arm = |bone: &usize| {
            legs.as_flattened().contains(bone) || figure.labels[*bone].has_word("wing")
        };
        if arms.as_flattened().iter().any(is_no_arm) {
            return None;
        }
        let (limbs, named) = (Self { arms, legs }, named_arms.is_some() && named_legs.is_some());
        let upright = |posture: &Posture| {
            let torso = limbs.torso(posture);
            torso.mag() > 0.1 * limbs.leg_length(posture)
                && (limbs.stoop(posture) < 50.0 || degrees(torso, Vec3::unit_y()) < 25.0)
        };
        // Beasts have arms and legs by name too, and may rear up in a few frames.
        let mostly = figure.motion.iter().filter(|posture| upright(posture)).count() * 2
            > figure.motion.len();
        let human = upright(&figure.posture) || named && (mostly || !known.roles.is_empty());
        human
            .then(|| limbs.left_first(figure, report))
            .filter(|limbs| limbs.is_pose(&figure.posture))
    }

    fn left_first(mut self, figure: &Figure, report: &dyn Report) -> Self {
        let posture = &figure.posture;
        let vote = |[first, second]: [Limb; 2]| leftness(figure, first) - leftness(figure, second);
        let line = |[first, second]: [Limb; 2]| posture.span(second[0], first[0]);
        let by_name = vote(self.arms) * vote(self.legs);
        if by_name < 0 || by_name == 0 && line(self.arms).dot(line(self.legs)) < 0.0 {
            self.arms.reverse();
        }
        let forward = direction(self.leftward(posture).cross(self.torso(posture)));
        let toes = |only_named: bool| -> f64 {
            let ahead = |leg: &Limb| {
                let under = figure.under(leg[2]).into_iter();
                let tips = under.filter(|&bone| !only_named || figure.labels[bone].is(Part::Toe));
                let offsets = tips.map(|bone| posture.span(leg[2], bone).dot(forward));
                best(offsets, |offset| offset.abs()).unwrap_or(0.0) / length(posture, *leg)
            };
            self.legs.iter().map(ahead).sum()
        };
        let named = vote(self.arms) + vote(self.legs);
        let knees = self.knees_ahead(figure, forward);
        let ahead = if toes(true) == 0.0 { knees } else { toes(true) };
        let first_is_left = if named == 0 {
            toes(false) + knees + 0.002 * (forward.z + 0.5 * forward.x) > 0.0
        } else if ahead * f64::from(named.signum()) < -0.15 && self.is_pose(posture) {
            report.warn(
                "the bones named left are on the figure's right, by its toes or knees; roles follow \
                 the body",
            );
            named < 0
        } else {
            named > 0
        };
        if !first_is_left {
            self.arms.reverse();
            self.legs.reverse();
        }
        self
    }

    /// How far the knees bend towards `forward`, in leg lengths.
    fn knees_ahead(&self, figure: &Figure, forward: Vec3) -> f64 {
        let ahead = |posture: &Posture, forward: Vec3| -> f64 {
            let knee = |&[hip, knee, ankle]: &Limb| {
                across(posture.span(hip, knee), posture.span(hip, ankle))
            };
            self.legs.iter().map(|leg| knee(leg).dot(forward) / length(posture, *leg)).sum()
        };
        let moving = figure.motion.iter().map(|posture| {
            ahead(posture, direction(self.leftward(posture).cross(self.torso(posture))))
        });
        ahead(&figure.posture, forward) + moving.sum::<f64>() / figure.motion.len().max(1) as f64
    }
}

pub(super) fn length(posture: &Posture, [upper, lower, end]: Limb) -> f64 {
    posture.span(upper, lower).mag() + posture.span(lower, end).mag()
}

/// How many of a limb's names say left, less how many say right.
pub(super) fn leftness(figure: &Figure, limb: Limb) -> i32 {
    limb.iter().filter_map(|&bone| figure.labels[bone].side).map(|side| 1 - 2 * side as i32).sum()
}

/// How well names and proportions fit a limb; `None` if it cannot be one.
pub(super) fn merit(figure: &Figure, kind: Kind, limb: Limb) -> Option<f64> {
    let ratio = figure.distance(limb[0], limb[1]) / figure.distance(limb[1], limb[2]);
    if !(0.2..=5.0).contains(&ratio) {
        return None;
    }
    let labels = limb.map(|bone| &figure.labels[bone]);
    let names: f64 = (0..3).map(|place| kind.fit(labels[place])[place]).sum();
    // Where bones are named after joints, `hand` and `foot` lie beyond the wrist and ankle.
    let joints = [labels[1].part, labels[2].part];
    let by_joint =
        matches!(joints, [Some(Part::Elbow | Part::Knee), Some(Part::Wrist | Part::Ankle)]);
    let imbalance = ((ratio / 1.08).ln() / 0.3).powi(2) / 2.0;
    Some(names + 2.0 * f64::from(by_joint) - imbalance.min(2.0 + imbalance / 10.0))
}

/// The best two limbs that are apart, of about one length and not named for the same side.
pub(super) fn best_pair(
    figure: &Figure,
    limbs: &[(f64, Limb)],
    fits: impl Fn([Limb; 2]) -> bool,
) -> Option<(f64, [Limb; 2])> {
    let pairs =
        limbs.iter().enumerate().flat_map(|(at, a)| limbs[at + 1..].iter().map(move |b| (a, b)));
    let scored = pairs.filter_map(|(&(first, a), &(second, b))| {
        let top = fork(figure.skeleton, a[0], b[0]);
        let apart = top != Some(a[0]) && top != Some(b[0]) && a[2] != b[2];
        let mismatch = (length(&figure.posture, a) / length(&figure.posture, b)).ln().abs();
        let sided = leftness(figure, a) * leftness(figure, b) <= 0;
        // In a file with two figures, a limb's nearest relative is its own figure's.
        let steps = [a[0], b[0]]
            .map(|bone| figure.skeleton.lineage(bone).take_while(|&up| Some(up) != top).count());
        let score = first + second - 5.0 * mismatch - 0.05 * (steps[0] + steps[1]) as f64;
        (apart && mismatch < 0.3 && sided && fits([a, b])).then_some((score, [a, b]))
    });
    best(scored, |pair| (pair.0 * 1e3).round())
}

/// The axis of a limb's middle joint in its own frame: as the clips bend it, else as it is bent
/// when standing, else so that the lower bone swings towards `bends_to`.
pub(super) fn hinge(
    standing: &Posture,
    motion: &[Posture],
    [upper, lower, end]: Limb,
    bends_to: Vec3,
) -> Vec3 {
    let bend = |posture: &Posture| {
        direction(posture.span(upper, lower)).cross(direction(posture.span(lower, end)))
    };
    // The upper bone's frame is the steady one, since a forearm also twists.
    let bent = motion
        .iter()
        .map(|frame| frame.rotation(upper).inverse() * bend(frame))
        .filter(|axis| axis.mag() > 0.25);
    let moving = standing.rotation(upper) * bent.fold(Vec3::zero(), |sum, axis| sum + axis);
    let along = direction(standing.span(lower, end));
    let resting = if bend(standing).mag() > 0.4 { bend(standing) } else { Vec3::zero() };
    let choices = [moving, resting, along.cross(bends_to), along.cross(UP), Vec3::unit_x()];
    let axis = choices.into_iter().map(|axis| across(axis, along)).find(|axis| axis.mag() > 0.2);
    standing.rotation(lower).inverse() * direction(axis.unwrap_or(UP))
}
