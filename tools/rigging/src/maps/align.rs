//! Bends one humanoid's standing pose into another's, so that an A-pose can follow a T-pose.

use crate::roles::label::Side;
use crate::roles::limbs::{LimbJoints, Limbs};
use crate::roles::{FINGERS, finger_roles};
use throng_asset::math::{Posture, Quat, UP, Vec3, across, degrees, direction, twist, widen};
use throng_formats::{Humanoid, Rig, Standing};

/// Rolls that are only estimated must differ by this many degrees to be believed.
const PLAIN_ROLL: f64 = 40.0;
/// A turn of fewer radians, or a move of fewer metres, is rounding and is left out of the map.
const NEGLIGIBLE: f64 = 1e-5;
/// Toes within these degrees of straight below the ankle do not show which way the foot points.
const POINTED_FOOT: f64 = 15.0;

/// A humanoid in its standing pose.
#[derive(Clone)]
pub(super) struct Stander<'a> {
    pub roles: &'a Humanoid,
    pub standing: &'a Standing,
    pub hips: usize,
    pub limbs: Limbs,
    pub posture: Posture<'a>,
}

/// How a hand is held, in its own frame.
struct Grip {
    along: Vec3,
    /// Towards the thumb's side.
    thumbward: Vec3,
    /// Whether a row of knuckles shows the roll, rather than a thumb or a guess.
    is_sure: bool,
}

impl<'a> Stander<'a> {
    pub fn new(rig: &'a Rig) -> Option<Self> {
        let roles = &rig.humanoid;
        let standing = rig.humanoid.standing.as_ref()?;
        let posture = Posture::stored(&rig.skeleton, &standing.pose);
        Some(Self { roles, standing, hips: roles.bone("hips")?, limbs: Limbs::of(roles)?, posture })
    }

    /// The joints of a finger that turn with the hand. A single joint is a marker, not a finger.
    pub fn finger(&self, side: Side, finger: &str) -> [Option<usize>; 3] {
        let hand = self.limbs.arms[side as usize][2];
        let on_hand = |bone: &usize| self.posture.skeleton.is_under(*bone, hand);
        let joints = finger_roles(side, finger).map(|role| self.roles.bone(&role).filter(on_hand));
        if joints.iter().flatten().count() > 1 { joints } else { [None; 3] }
    }

    fn grip(&self, side: Side, knuckles: &[&str]) -> Grip {
        let [upper, lower, hand] = self.limbs.arms[side as usize];
        let offset = |finger: &str, joint: usize| {
            Some(self.posture.span(hand, self.finger(side, finger)[joint]?))
        };
        let forearm = self.posture.span(lower, hand);
        let along = knuckles
            .iter()
            .filter_map(|finger| offset(finger, 0))
            .reduce(|a, b| a + b)
            .unwrap_or(forearm);
        let last = offset("Little", 0).or(offset("Ring", 0));
        let row = offset("Index", 0).zip(last).map(|(first, last)| first - last);
        // With no fingers to tell, a thumb points the way that the elbow bends.
        let hinge = self.posture.rotation(lower) * widen(self.standing.hinges[side as usize]);
        let thumbward =
            row.or(offset("Thumb", 1)).unwrap_or(hinge.cross(self.posture.span(upper, lower)));
        let own = self.posture.rotation(hand).inverse();
        Grip { along: own * along, thumbward: own * thumbward, is_sure: row.is_some() }
    }
}

/// The target's standing pose with its limbs, hands and feet set like the source's.
///
/// `source` has been turned to face the target's way.
pub(super) fn aligned<'a>(source: &Stander, target: &Stander<'a>) -> Posture<'a> {
    let mut bender = Bender { source, target, posture: target.posture.clone() };
    for (index, (theirs, ours)) in
        source.limbs.all().into_iter().zip(target.limbs.all()).enumerate()
    {
        bender.limb(index, theirs, ours);
    }
    for side in Side::BOTH {
        bender.hand(side);
        bender.foot(side);
    }
    let Bender { mut posture, .. } = bender;
    // Legs that were bent or spread would leave the feet in the air.
    let rise =
        target.limbs.legs.map(|[.., ankle]| posture.at(ankle).y - target.posture.at(ankle).y);
    let drop = (rise[0] + rise[1]) / 2.0;
    if drop.abs() > NEGLIGIBLE && drop < posture.at(target.hips).y / 2.0 {
        posture.place(target.hips, posture.at(target.hips) - UP * drop);
    }
    posture
}

struct Bender<'s, 'a> {
    source: &'s Stander<'s>,
    target: &'s Stander<'a>,
    posture: Posture<'a>,
}

impl Bender<'_, '_> {
    /// Turns too small to matter are left out, so that the map lists only real ones.
    fn turn(&mut self, bone: usize, turn: Quat) {
        if turn.angle_to(Quat::IDENTITY) > NEGLIGIBLE {
            self.posture.turn(bone, turn);
        }
    }

    /// A vector of the target's standing pose, carried along by a bone.
    fn carried(&self, bone: usize, vector: Vec3) -> Vec3 {
        self.posture.turn_from(&self.target.posture, bone) * vector
    }

    /// Turns a bone by the shortest arc until its next joint lies the way that the source's does.
    fn aim(&mut self, [bone, next]: [usize; 2], [theirs, their_next]: [usize; 2]) {
        let now = self.carried(bone, self.target.posture.span(bone, next));
        self.turn(bone, Quat::arc(now, self.source.posture.span(theirs, their_next)));
    }

    fn limb(&mut self, index: usize, theirs: LimbJoints, [upper, lower, end]: LimbJoints) {
        self.aim([upper, lower], [theirs[0], theirs[1]]);
        let hinge = |rig: &Stander, lower: usize| {
            rig.posture.rotation(lower) * widen(rig.standing.hinges[index])
        };
        let (ours, wanted) =
            (self.carried(upper, hinge(self.target, lower)), hinge(self.source, theirs[1]));
        let roll = twist(self.source.posture.span(theirs[0], theirs[1]), ours, wanted);
        if roll.angle_to(Quat::IDENTITY).to_degrees() > PLAIN_ROLL {
            self.turn(upper, roll);
        }
        self.aim([lower, end], [theirs[1], theirs[2]]);
    }

    fn hand(&mut self, side: Side) {
        let (source, target) = (self.source, self.target);
        let (hand, their_hand) =
            (target.limbs.arms[side as usize][2], source.limbs.arms[side as usize][2]);
        let has = |rig: &Stander, finger: &str| rig.finger(side, finger)[0].is_some();
        let shared: Vec<&str> = FINGERS[1..]
            .iter()
            .copied()
            .filter(|finger| has(source, finger) && has(target, finger))
            .collect();
        // One finger is the whole of a mitten, but only an edge of a full hand.
        let knuckles = if shared.len() > 1 { &shared[..] } else { &FINGERS[1..] };
        let (ours, theirs) = (target.grip(side, knuckles), source.grip(side, knuckles));
        let held = source.posture.rotation(their_hand);
        self.turn(hand, Quat::arc(self.posture.rotation(hand) * ours.along, held * theirs.along));
        let roll = twist(
            held * theirs.along,
            self.posture.rotation(hand) * ours.thumbward,
            held * theirs.thumbward,
        );
        if ours.is_sure && theirs.is_sure || roll.angle_to(Quat::IDENTITY).to_degrees() > PLAIN_ROLL
        {
            self.turn(hand, roll);
        }
        for finger in FINGERS {
            let joints = target.finger(side, finger).into_iter().zip(source.finger(side, finger));
            let joints: Vec<(usize, usize)> =
                joints.filter_map(|(ours, theirs)| ours.zip(theirs)).collect();
            for link in joints.windows(2) {
                self.aim([link[0].0, link[1].0], [link[0].1, link[1].1]);
            }
        }
    }

    /// Both soles are flat when standing, whatever the slope from ankle to toes, so only the
    /// heading is taken over.
    fn foot(&mut self, side: Side) {
        let heading = |rig: &Stander| {
            let toes = rig
                .posture
                .span(rig.limbs.legs[side as usize][2], rig.roles.bone(&side.role("Toes"))?);
            (degrees(toes, -UP) > POINTED_FOOT).then(|| direction(across(toes, UP)))
        };
        let yaw = heading(self.target)
            .zip(heading(self.source))
            .map_or(Quat::IDENTITY, |(ours, theirs)| twist(UP, ours, theirs));
        let foot = self.target.limbs.legs[side as usize][2];
        self.turn(
            foot,
            yaw * self.target.posture.rotation(foot) * self.posture.rotation(foot).inverse(),
        );
    }
}
