//! Holds the result of an automatic map between humanoids against its source, and says where it is off.
//!
//! A map is only as right as the roles and standing references that it was made from. So what is
//! measured here rests on them as little as it can: the places of joints, and the floor itself.

use super::Retargeter;
use super::align::Stander;
use super::carrying::Carrying;
use crate::roles::label::Side;
use crate::roles::sampling;
use throng_asset::Clip;
use throng_asset::math::{Posture, Quat, UP, best, degrees, direction, quantile};
use throng_formats::{RetargetMap, Rig};

/// About how many frames are compared. A wrong reference shows in all of them.
const SAMPLED_FRAMES: usize = 300;
/// The degrees by which a limb or the line of the hips may differ. Sound maps stay within 3, and
/// joints that slide in a capture add a few.
const MOST_LIMB_ERROR: f64 = 10.0;
/// The same for a palm or the line of the eyes, which are measured across a few centimetres.
const MOST_FEATURE_ERROR: f64 = 25.0;
/// The degrees that a wrist, an ankle and a neck cannot stay twisted by. Turning a palm from down to
/// up comes to 180° at the wrist of a rig without twist bones, but not for most of a clip.
const MOST_LASTING_TWISTS: [f64; 3] = [135.0, 70.0, 55.0];
/// The degrees that a sole may tilt when the source's foot is at its lowest.
const MOST_SOLE_TILT: f64 = 20.0;
/// A shin that leans by more degrees than this kneels, lies or swings.
const MOST_STANCE_LEAN: f64 = 30.0;
/// How far the feet may be from the source's height over the floor, in the target's leg lengths. It is
/// about 5 cm on an adult, where other proportions alone make 2 or 3.
const MOST_FLOOR_ERROR: f64 = 0.06;
/// The share of the frames in which a foot is taken to be down. A runner's is in hardly more.
const LOWEST_FRAMES: f64 = 0.1;

const CHECK_ROLES: &str = "check the roles that `inspect` lists for both rigs, and correct them with \
                           `import --roles`";
const GIVE_THE_RIG: &str = "import the source's clips after a file that has its rig standing, or \
                            correct \"sourceReference\" in the map of --write-map";

/// Frames of the source, turned to face the target's way, with the target's.
struct Comparison<'a> {
    from: Stander<'a>,
    onto: Stander<'a>,
    frames: Vec<[Posture<'a>; 2]>,
}

/// A warning for each way in which the clips come out wrong on the target. `plants_feet` says that the
/// height of the feet will be corrected.
pub fn review(
    map: &RetargetMap,
    [source, target]: [&Rig; 2],
    clips: &[Clip],
    plants_feet: bool,
) -> Vec<String> {
    let retargeter = Retargeter::new(map, &source.skeleton, &target.skeleton);
    let (Some(from), Some(onto), Ok(retargeter)) =
        (Stander::new(source), Stander::new(target), retargeter)
    else {
        return Vec::new();
    };
    // Without a pelvis it is the map between a skeleton and itself, which changes nothing.
    if map.pelvis.is_none() {
        return Vec::new();
    }
    let (carrying, yaw) = (Carrying::new(map, target), Quat::yaw(map.source_yaw.into()));
    let frames =
        sampling::postures(&source.skeleton, clips, SAMPLED_FRAMES).into_iter().map(|frame| {
            let mut pose = retargeter.pose(frame.locals());
            carrying.carry(&mut pose);
            [frame.turned(yaw), Posture::new(&target.skeleton, pose)]
        });
    let all = Comparison { from, onto, frames: frames.collect() };
    let floor = if plants_feet { None } else { all.floor() };
    [all.directions(), all.twists(), all.soles(), floor].into_iter().flatten().collect()
}

impl Comparison<'_> {
    fn name(&self, bone: usize) -> &str {
        &self.onto.posture.skeleton.bones[bone].name
    }

    /// The median of a measure over the frames.
    fn usual(&self, measure: impl Fn(&Posture, &Posture) -> f64) -> Option<f64> {
        quantile(self.frames.iter().map(|[theirs, ours]| measure(theirs, ours)), 0.5)
    }

    /// The source's and the target's bones for some roles, if both have them all.
    fn shared<const N: usize>(&self, roles: [String; N]) -> Option<[[usize; N]; 2]> {
        let bones = |rig: &Stander| {
            let all: Option<Vec<usize>> = roles.iter().map(|role| rig.roles.bone(role)).collect();
            all?.try_into().ok()
        };
        Some([bones(&self.from)?, bones(&self.onto)?])
    }

    /// The name and degrees of the bone that is furthest over its limit, among findings of a bone,
    /// degrees and a limit.
    fn worst(&self, findings: impl IntoIterator<Item = (usize, f64, f64)>) -> Option<(&str, f64)> {
        let over = findings.into_iter().filter(|(_, off, limit)| off > limit);
        best(over, |(_, off, limit)| off / limit).map(|(bone, off, _)| (self.name(bone), off))
    }

    fn directions(&self) -> Option<String> {
        let line = |roles: [String; 2], limit: f64| {
            let [[a, b], [c, d]] = self.shared(roles)?;
            Some((
                c,
                self.usual(|theirs, ours| degrees(theirs.span(a, b), ours.span(c, d)))?,
                limit,
            ))
        };
        let across = |part: &str| Side::BOTH.map(|side| side.role(part));
        let mut findings = Vec::new();
        for side in Side::BOTH {
            for limb in [["UpperArm", "LowerArm", "Hand"], ["UpperLeg", "LowerLeg", "Foot"]] {
                let halves = limb.windows(2).map(|half| [side.role(half[0]), side.role(half[1])]);
                findings.extend(halves.filter_map(|half| line(half, MOST_LIMB_ERROR)));
            }
            let palm = self
                .shared(["Hand", "IndexProximal", "LittleProximal"].map(|part| side.role(part)));
            findings.extend(palm.and_then(|[their_bones, our_bones]| {
                let normal = |frame: &Posture, [hand, index, little]: [usize; 3]| {
                    frame.span(hand, index).cross(frame.span(hand, little))
                };
                let off = self.usual(|theirs, ours| {
                    degrees(normal(theirs, their_bones), normal(ours, our_bones))
                })?;
                Some((our_bones[0], off, MOST_FEATURE_ERROR))
            }));
        }
        let borne_by =
            |role: &str, (_, off, limit)| Some((self.onto.roles.bone(role)?, off, limit));
        findings.extend(
            line(across("UpperLeg"), MOST_LIMB_ERROR).and_then(|own| borne_by("hips", own)),
        );
        findings
            .extend(line(across("Eye"), MOST_FEATURE_ERROR).and_then(|own| borne_by("head", own)));
        let (bone, off) = self.worst(findings)?;
        Some(format!(
            "bone {bone:?} faces {off:.0}° away from the source's in most frames; {CHECK_ROLES}"
        ))
    }

    /// A reversed hand, foot or head lies as the source's seems to, but no joint twists so.
    fn twists(&self) -> Option<String> {
        let (roles, limbs) = (self.onto.roles, &self.onto.limbs);
        let chest = ["upperChest", "chest", "spine"].into_iter().find_map(|role| roles.bone(role));
        let [hands, feet, head] = MOST_LASTING_TWISTS;
        let ends = [(limbs.arms, hands), (limbs.legs, feet)].into_iter();
        let joints = ends.flat_map(|(pair, limit)| pair.map(|[_, lower, end]| (lower, end, limit)));
        let neck = chest.zip(roles.bone("head")).map(|(chest, own)| (chest, own, head));
        let lasting = |(above, bone, limit): (usize, usize, f64)| {
            let axis = direction(self.onto.posture.span(above, bone));
            let twist = self.usual(|_, ours| {
                let between = ours.turn_from(&self.onto.posture, above).inverse()
                    * ours.turn_from(&self.onto.posture, bone);
                between.around(axis).angle_to(Quat::IDENTITY).to_degrees()
            });
            Some((bone, twist?, limit))
        };
        let (bone, off) = self.worst(joints.chain(neck).filter_map(lasting))?;
        Some(format!(
            "bone {bone:?} is twisted by {off:.0}° in most frames; if the source's is not, {GIVE_THE_RIG}"
        ))
    }

    /// A foot is flat when its ankle is lowest, if the figure stands at all.
    fn soles(&self) -> Option<String> {
        let tilt = |side: usize| {
            let ([_, knee, theirs], ours) =
                (self.from.limbs.legs[side], self.onto.limbs.legs[side][2]);
            let is_upright =
                |frame: &Posture| degrees(frame.span(theirs, knee), UP) < MOST_STANCE_LEAN;
            let upright = || self.frames.iter().filter(|[frame, _]| is_upright(frame));
            let low = quantile(upright().map(|[frame, _]| frame.at(theirs).y), LOWEST_FRAMES)?;
            let down = upright().filter(|[frame, _]| frame.at(theirs).y <= low);
            let tilts =
                down.map(|[_, frame]| degrees(frame.turn_from(&self.onto.posture, ours) * UP, UP));
            Some((ours, tilts.min_by(f64::total_cmp)?, MOST_SOLE_TILT))
        };
        let (bone, off) = self.worst((0..2).filter_map(tilt))?;
        Some(format!(
            "the sole of {bone:?} tilts by {off:.0}° when the foot is down; if the source's is flat, {GIVE_THE_RIG}"
        ))
    }

    fn floor(&self) -> Option<String> {
        // The height of the lowest ankle or toe over its own when standing, in leg lengths.
        let lowest = |rig: &Stander, frame: &Posture| {
            let ankles = rig.limbs.legs.iter().map(|leg| leg[2]).zip(rig.standing.ankles);
            let toes = Side::BOTH.iter().filter_map(|side| rig.roles.bone(&side.role("Toes")));
            let points = ankles.chain(toes.zip(rig.standing.toes.into_iter().flatten()));
            let heights = points.map(|(bone, height)| frame.at(bone).y - f64::from(height));
            heights.fold(f64::MAX, f64::min) / rig.limbs.leg_length(&rig.posture)
        };
        let off = self.usual(|theirs, ours| lowest(&self.onto, ours) - lowest(&self.from, theirs));
        let off = off.filter(|off| off.abs() > MOST_FLOOR_ERROR)?;
        let [left, right] = self.onto.limbs.legs.map(|leg| self.name(leg[2]));
        let cm = off.abs() * self.onto.limbs.leg_length(&self.onto.posture) * 100.0;
        Some(format!(
            "the feet, {left:?} and {right:?}, are {cm:.1} cm {} than the source's in most frames; \
             plant them with --plant-feet, or with \"plantFeet\" in a pack",
            if off > 0.0 { "higher" } else { "lower" },
        ))
    }
}
