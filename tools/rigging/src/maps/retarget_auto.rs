//! Finds the retarget map between two rigs.

use super::align::{Stander, aligned};
use super::carrying::Carrying;
use super::namesakes::{Kin, borrowed, moving};
use super::retarget_form::{Carry, PelvisEntry, RetargetForm};
use crate::roles::label::Side;
use crate::roles::sides::Sides;
use crate::roles::{self, FINGERS, carriers, symmetry, twists};
use throng_asset::math::{Posture, Quat, fork, path_below};
use throng_asset::{Error, Report, Result};
use throng_formats::{Rig, Skeleton};

/// Bones within these metres of each other start at one joint.
const SAME_PLACE: f64 = 1e-6;
/// A bone within this share of the hips' height from the floor is on it.
const ON_FLOOR: f64 = 0.05;

impl RetargetForm {
    /// Finds the map by roles between humanoids, and by names between other rigs that share them.
    pub fn automatic(source: &Rig, target: &Rig, report: &dyn Report) -> Result<Self> {
        let kin = Kin::new(&source.skeleton, &target.skeleton);
        if let Some(identity) = kin.identity() {
            return Ok(identity);
        }
        let lent = [source, target].map(roles::with_hands);
        let rigs = [lent[0].as_ref().unwrap_or(source), lent[1].as_ref().unwrap_or(target)];
        match rigs.map(Stander::new) {
            [Some(from), Some(onto)] => {
                let mut form = Self::by_roles(&kin, rigs, from, onto, report);
                form.keep_bones_of(&source.skeleton, &target.skeleton);
                Ok(form)
            }
            _ if kin.is_close() => Ok(kin.by_name()),
            [None, None] => Err(strangers()),
            [None, _] => Err(no_humanoid("source", source)),
            _ => Err(no_humanoid("target", target)),
        }
    }

    fn by_roles(
        kin: &Kin,
        [source, target]: [&Rig; 2],
        mut from: Stander,
        mut onto: Stander,
        report: &dyn Report,
    ) -> Self {
        let turn = f64::from(onto.standing.facing - from.standing.facing).to_degrees();
        // The turn is wrapped to ±180° and rounded to hundredths, so that a written map reads well.
        let source_yaw = ((180.0 - (180.0 - turn).rem_euclid(360.0)) * 100.0).round() / 100.0;
        let yaw = Quat::yaw(source_yaw.to_radians());
        if kin.shares_axes() {
            lend_pose(kin, [source, target], &mut from, &mut onto, yaw);
        }
        let source_reference = from.posture.to_stored();
        from.posture = from.posture.turned(yaw);
        let standing = onto.posture.clone();
        onto.posture = aligned(&from, &onto);
        let mut form = Self {
            source_yaw: source_yaw as f32,
            source_reference,
            ..Self::empty(&source.skeleton, &target.skeleton)
        };
        form.pair_trunk(&from, &onto);
        form.pair_limbs(&from, &onto);
        form.pair_loose(target, report);
        form.pair_others(kin, &from, &onto);
        form.pairs.sort_by_key(|pair| pair.target);
        form.add_helpers(target, &standing, onto.posture);
        form
    }

    /// Lets the twist bones and loose bones that are still free follow the body, and sets the target's
    /// reference to the `aligned` pose with them in their places.
    fn add_helpers(&mut self, target: &Rig, standing: &Posture, mut aligned: Posture) {
        let count = target.skeleton.bones.len();
        let claimed = self.claims(count);
        self.twists = twists::find(target, standing);
        self.twists.retain(|twist| !claimed[twist.bone] && claimed[twist.tip]);
        let rigid = aligned.clone();
        for twist in &self.twists {
            // Aligning may have rolled a hand already, and its forearm shares that too.
            aligned.orient(twist.bone, twist.turn(standing, &rigid) * rigid.rotation(twist.bone));
            if target.skeleton.is_under(twist.tip, twist.bone) {
                aligned.orient(twist.tip, rigid.rotation(twist.tip));
            }
        }
        let rest = Posture::rest(&target.skeleton);
        self.carried = carriers::find(target, &rest, &self.claims(count));
        let mut reference = aligned.locals().to_vec();
        Carrying::as_in(&rest, &self.carried).carry_helpers(&mut reference);
        self.target_reference = reference.into_iter().map(Into::into).collect();
    }

    /// Leaves out the stand-in hands, which come after each skeleton's own bones.
    fn keep_bones_of(&mut self, source: &Skeleton, target: &Skeleton) {
        let (sources, targets) = (source.bones.len(), target.bones.len());
        self.source_reference.truncate(sources);
        self.target_reference.truncate(targets);
        self.pairs.retain(|pair| pair.source < sources && pair.target < targets);
        self.twists.retain(|twist| twist.tip < targets);
        self.carried.retain(|carried| (carried.carrier as usize) < targets);
    }

    fn pair_trunk(&mut self, from: &Stander, onto: &Stander) {
        // A pelvis beside the spine tilts the legs by itself. Without one, the hips must do that.
        let pelvises = side_pelvis(from).zip(side_pelvis(onto));
        let theirs = side_pelvis(from).filter(|_| pelvises.is_none()).unwrap_or(from.hips);
        // Strides and crouches go with the legs, which are not always as long as the hips are high.
        let legs =
            |rig: &Stander, hips| rig.limbs.leg_length(&rig.posture) / rig.posture.at(hips).y;
        let factor = (legs(onto, onto.hips) / legs(from, theirs) * 1e4).round() / 1e4;
        self.pelvis = Some(PelvisEntry::upright(theirs, onto.hips, factor as f32));
        if let Some((theirs, ours)) = pelvises {
            self.pair(Some(theirs), Some(ours), Carry::ROTATION);
        }
        for role in ["head", "jaw", "leftEye", "rightEye"] {
            self.pair(from.roles.bone(role), onto.roles.bone(role), Carry::ROTATION);
        }
        let (mut spine, neck) = column(from);
        let (our_spine, our_neck) = column(onto);
        if let ([only], [_, _, ..]) = (&spine[..], &our_spine[..]) {
            // A chain needs two bones, so a spine of one is spread from its parent on.
            spine.splice(0..0, from.posture.skeleton.parent(*only));
        }
        self.spread(&spine, &our_spine);
        self.spread(&neck, &our_neck);
    }

    fn pair_limbs(&mut self, from: &Stander, onto: &Stander) {
        let skeleton = onto.posture.skeleton;
        for (theirs, ours) in from.limbs.all().into_iter().zip(onto.limbs.all()) {
            let [_, lower, end] = ours;
            // Where the palm is several bones side by side, turning one would tear the hand apart.
            let split = (0..skeleton.bones.len()).any(|bone| {
                let beside = bone != end
                    && skeleton.parent(bone) == Some(lower)
                    && skeleton.parent(end) == Some(lower);
                beside
                    && onto.posture.span(bone, end).mag() < SAME_PLACE
                    && skeleton.bones.iter().any(|child| child.parent == Some(bone as u32))
            });
            for joint in 0..if split { 2 } else { 3 } {
                self.pair(Some(theirs[joint]), Some(ours[joint]), Carry::ROTATION);
            }
        }
        for side in Side::BOTH {
            for role in ["Shoulder", "Toes"].map(|part| side.role(part)) {
                self.pair(from.roles.bone(&role), onto.roles.bone(&role), Carry::ROTATION);
            }
            for finger in FINGERS {
                for (theirs, ours) in
                    from.finger(side, finger).into_iter().zip(onto.finger(side, finger))
                {
                    self.pair(theirs, ours, Carry::ROTATION);
                }
            }
        }
    }

    /// Bones that do not hang from their carriers are reported, and turn with them if unpaired.
    fn pair_loose(&mut self, target: &Rig, report: &dyn Report) {
        let mut problems = Vec::new();
        for (carrier, bone) in target.loose_bones() {
            let paired =
                self.pairs.iter().find(|pair| pair.target == carrier).map(|pair| pair.source);
            let chained = self.chains.iter().find(|chain| chain.target.last() == Some(&carrier));
            self.pair(
                paired.or(chained.and_then(|chain| chain.source.last().copied())),
                Some(bone),
                Carry::ROTATION,
            );
            let [bone, carrier] = [bone, carrier].map(|bone| &target.skeleton.bones[bone].name);
            problems.push(format!("{bone:?} is not under {carrier:?}"));
        }
        if !problems.is_empty() {
            report.warn(&format!("{}; they are carried along", problems.join(", ")));
        }
    }

    /// Pairs the root bones, and between related rigs the twist, face and prop bones too.
    fn pair_others(&mut self, kin: &Kin, from: &Stander, onto: &Stander) {
        if let Some((source, target)) = ground_bone(from).zip(ground_bone(onto)) {
            self.pair(
                Some(source),
                Some(target),
                moving(&from.posture, source, &onto.posture, target),
            );
        }
        let skeleton = onto.posture.skeleton;
        for &(target, source) in kin.pairs.iter().filter(|_| kin.is_close()) {
            if onto.roles.role(target).is_some() || from.roles.role(source).is_some() {
                continue;
            }
            let in_body = skeleton.is_under(target, onto.hips)
                && onto
                    .roles
                    .roles
                    .iter()
                    .any(|&(_, bone)| skeleton.is_under(bone as usize, target));
            let carry = if in_body {
                Carry::ROTATION
            } else {
                moving(&from.posture, source, &onto.posture, target)
            };
            self.pair(Some(source), Some(target), carry);
        }
    }
}

/// Why two rigs, of which neither is a humanoid, have no automatic map.
fn strangers() -> Error {
    Error::new(
        "the two rigs are no humanoids and share too few names of bones",
        "`retarget --write-map MAP.json` writes a starter map from their shapes, to edit and give \
         to --map; or, if they are people, give their roles by `import --roles FILE.json`",
    )
}

/// Why `rig`, which is the source or the target, cannot be mapped by roles.
fn no_humanoid(which: &str, rig: &Rig) -> Error {
    match roles::require(rig, "`import --roles FILE.json`, or write a map") {
        Err(error) => error.within(which),
        Ok(()) => Error::new(format!("the {which} has no standing reference"), "import it again"),
    }
}

/// The bone under the hips that carries both legs but not the spine, as in DAZ's and MMD's rigs.
fn side_pelvis(rig: &Stander) -> Option<usize> {
    let (skeleton, [left, right]) = (rig.posture.skeleton, rig.limbs.legs);
    let upper_body = rig.roles.bone("spine").unwrap_or(rig.limbs.arms[0][0]);
    fork(skeleton, left[0], right[0]).filter(|&bone| {
        skeleton.is_under(bone, rig.hips)
            && !skeleton.is_under(upper_body, bone)
            && rig.posture.at(bone).y > 0.0
    })
}

/// The bones of the spine, and those of the neck below the head.
fn column(rig: &Stander) -> (Vec<usize>, Vec<usize>) {
    let skeleton = rig.posture.skeleton;
    let [spine, neck, head] = ["spine", "neck", "head"].map(|role| rig.roles.bone(role));
    let from = |first: Option<usize>, last: Option<usize>| match first.zip(last) {
        Some((first, last)) if skeleton.is_under(last, first) => {
            [vec![first], path_below(skeleton, first, last)].concat()
        }
        _ => first.into_iter().collect(),
    };
    let named_top = rig.roles.bone("upperChest").or(rig.roles.bone("chest"));
    let arms_fork = fork(skeleton, rig.limbs.arms[0][0], rig.limbs.arms[1][0]);
    let on_spine = |&top: &usize| {
        Some(top) != neck && spine.is_some_and(|spine| skeleton.is_under(top, spine))
    };
    let top = arms_fork.filter(on_spine).or(named_top);
    (from(spine.or(named_top), top), from(neck, head.and_then(|head| skeleton.parent(head))))
}

/// The bone above the hips that stays on the floor, which engines take root motion from.
fn ground_bone(rig: &Stander) -> Option<usize> {
    let height = rig.posture.at(rig.hips).y;
    rig.posture
        .skeleton
        .lineage(rig.hips)
        .find(|&bone| rig.posture.at(bone).y.abs() < ON_FLOOR * height)
}

/// A rig that rests in mid-stride has only an estimated standing pose, so it takes its relative's.
fn lend_pose(kin: &Kin, rigs: [&Rig; 2], from: &mut Stander, onto: &mut Stander, yaw: Quat) {
    let is_posed = |rig: &Rig, stander: &Stander| {
        let rest = Posture::rest(&rig.skeleton);
        symmetry::is_lopsided(
            &rest,
            &Sides::find(rig, &stander.posture).partners,
            stander.limbs.leftward(&rest),
        )
    };
    let take = |taker: &mut Stander, giver: &Stander, links: Vec<(usize, usize)>, yaw: Quat| {
        let skeleton = taker.posture.skeleton;
        let hips = taker.hips;
        let ankles = |posture: &Posture| {
            taker.limbs.legs.iter().map(|leg| posture.at(leg[2]).y).sum::<f64>() / 2.0
        };
        let links =
            links.into_iter().filter(|&(own, _)| own != hips && skeleton.is_under(own, hips));
        let mut posture = borrowed(&taker.posture, &giver.posture, links);
        posture.orient(hips, yaw * giver.posture.rotation(giver.hips));
        let mut position = posture.at(hips);
        position.y += ankles(&taker.posture) - ankles(&posture);
        posture.place(hips, position);
        taker.posture = posture;
    };
    if !kin.pairs.contains(&(onto.hips, from.hips)) {
        return;
    }
    if is_posed(rigs[0], from) {
        take(
            from,
            onto,
            kin.links().map(|(target, source)| (source, target)).collect(),
            yaw.inverse(),
        );
    } else if is_posed(rigs[1], onto) {
        take(onto, from, kin.links().collect(), yaw);
    }
}
