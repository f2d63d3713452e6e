//! Draws a rig with humanoid roles as a person. Bones without a role are not drawn.
//!
//! Lengths are metres on a person of 1.75 m, and are multiplied by the rig's scale. The bare
//! numbers are the radii and places of the drawing, and change nothing but its look.

use super::shape::{Detail, FigureShape, Tone, Widening};
use super::sketch::{Sketch, direction};
use throng_asset::math::{Quat, Vec3};
use throng_formats::{Humanoid, Rig};

const HEIGHT: f64 = 1.75;
/// From ankle to hip joint to shoulder joint.
const LEG_AND_TRUNK: f64 = 1.35;
const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Little"];
const PHALANGES: [&str; 4] = ["Metacarpal", "Proximal", "Intermediate", "Distal"];
/// The half width of the hips beyond which the pelvis, which widens only so far, would leave the
/// legs floating. Capsules then join them to it.
const WIDE_HIPS: f64 = 0.15;
/// Toes nearer than this to the ankle, along the ground, do not show which way the foot points.
const SHORTEST_FOOT: f64 = 0.03;

/// The bones of one side, from the trunk outwards.
#[derive(Clone, Copy)]
struct SideBones {
    name: &'static str,
    tone: Tone,
    arm: [usize; 3],
    leg: [usize; 3],
}

impl SideBones {
    fn find(roles: &Humanoid, name: &'static str, tone: Tone) -> Option<Self> {
        let bone = |part: &str| roles.bone(&format!("{name}{part}"));
        let arm = [bone("UpperArm")?, bone("LowerArm")?, bone("Hand").or(bone("LowerArm"))?];
        let leg = [bone("UpperLeg")?, bone("LowerLeg")?, bone("Foot")?];
        Some(Self { name, tone, arm, leg })
    }
}

struct PersonSketch<'a> {
    sketch: Sketch<'a>,
    roles: &'a Humanoid,
    sides: [SideBones; 2],
    hips: usize,
    full: bool,
    scale: f64,
    up: Vec3,
    forward: Vec3,
}

/// Returns nothing if the rig lacks the roles of a person.
pub(super) fn draw(rig: &Rig, detail: Detail) -> Option<FigureShape> {
    let mut person = PersonSketch::measure(rig, detail)?;
    person.draw_trunk();
    for side in person.sides {
        person.draw_limb(side.arm, [0.05, 0.038, 0.026], side.tone);
        person.draw_hand(side);
        person.draw_limb(side.leg, [0.078, 0.053, 0.034], side.tone);
        person.draw_foot(side);
    }
    Some(person.sketch.finish(HEIGHT * person.scale, detail))
}

impl<'a> PersonSketch<'a> {
    fn measure(rig: &'a Rig, detail: Detail) -> Option<Self> {
        let roles = &rig.humanoid;
        let skeleton = &rig.skeleton;
        let left = SideBones::find(roles, "left", Tone::Left)?;
        let right = SideBones::find(roles, "right", Tone::Right)?;
        let sketch = match &roles.standing {
            Some(standing) => Sketch::new(skeleton, standing.pose.iter().copied()),
            None => Sketch::new(skeleton, skeleton.bones.iter().map(|bone| bone.rest)),
        };
        let span = |from: usize, to: usize| sketch.place(to) - sketch.place(from);
        let trunk = (span(left.leg[0], left.arm[0]) + span(right.leg[0], right.arm[0])) / 2.0;
        let leg = span(left.leg[0], left.leg[1]).mag() + span(left.leg[1], left.leg[2]).mag();
        let scale = (leg + trunk.mag()) / LEG_AND_TRUNK;
        let (up, forward) = match &roles.standing {
            Some(standing) => (Vec3::unit_y(), Quat::yaw(standing.facing.into()) * Vec3::unit_z()),
            None => {
                let up = direction(trunk, Vec3::unit_y());
                (up, direction(span(right.arm[0], left.arm[0]).cross(up), Vec3::unit_z()))
            }
        };
        let hips = roles.bone("hips")?;
        let full = detail == Detail::Full;
        let person = Self { sketch, roles, sides: [left, right], hips, full, scale, up, forward };
        (scale.is_finite() && scale > 1e-6).then_some(person)
    }

    fn capsule(&mut self, ends: [usize; 2], radii: [f64; 2], tone: Tone, wide: Option<Widening>) {
        self.sketch.capsule(ends, radii.map(|radius| radius * self.scale), tone).stretch = wide;
    }

    /// The middle of a left and a right bone, and half the distance between them at our scale.
    fn between(&self, bones: [usize; 2]) -> (Vec3, f64) {
        let [left, right] = bones.map(|bone| self.sketch.place(bone));
        ((left + right) / 2.0, (left - right).mag() / 2.0 / self.scale)
    }

    /// A point on the highest bone of the spine that starts below it.
    fn pin_to_spine(&mut self, place: Vec3) -> usize {
        let mut spine =
            ["upperChest", "chest", "spine"].iter().filter_map(|role| self.roles.bone(role));
        let bone = spine.find(|&bone| (place - self.sketch.place(bone)).dot(self.up) > 0.0);
        self.sketch.pin(bone.unwrap_or(self.hips), place)
    }

    fn draw_trunk(&mut self) {
        let (legs, arms) = (self.sides.map(|side| side.leg[0]), self.sides.map(|side| side.arm[0]));
        let (seat, hip_width) = self.between(legs);
        let (top, shoulder_width) = self.between(arms);
        let along = |share: f64| seat + (top - seat) * share;
        let pelvis = self.sketch.pin(self.hips, along(0.06));
        let waist = self.pin_to_spine(along(0.4));
        let chest = self.pin_to_spine(top + (self.forward * 0.012 - self.up * 0.06) * self.scale);
        let collar = self.pin_to_spine(top + self.up * 0.012 * self.scale);
        let [legs, arms] = [legs, arms].map(|pair| pair.map(|bone| self.sketch.joint(bone)));
        let stretch =
            |across, factor: f64| Widening { across, factor: factor.clamp(1.1, 2.0) as f32 };
        let lower = stretch(legs, (hip_width + 0.062) / 0.105);
        let upper = stretch(arms, 0.88 * shoulder_width / 0.108);
        self.capsule([pelvis, waist], [0.105, 0.088], Tone::Trunk, Some(lower));
        self.capsule([chest, waist], [0.108, 0.086], Tone::Trunk, Some(upper));
        if hip_width > WIDE_HIPS {
            for hip in legs {
                self.capsule([pelvis, hip], [0.08, 0.07], Tone::Trunk, None);
            }
        }
        for shoulder in arms {
            self.capsule([collar, shoulder], [0.062, 0.047], Tone::Trunk, None);
        }
        self.draw_head(collar, top);
    }

    fn draw_head(&mut self, collar: usize, shoulders: Vec3) {
        let bone = self.roles.bone("head").or(self.roles.bone("neck"));
        let bone = bone.unwrap_or(self.sketch.points[collar].bone);
        // A head bone that starts low, or a neck standing in for one, still gets a head that clears
        // the shoulders.
        let rise = (self.sketch.place(bone) - shoulders).dot(self.up);
        let base = self.sketch.place(bone) + self.up * (0.11 * self.scale - rise).max(0.0);
        let up = self.up;
        let forward = self.forward;
        let left = self.up.cross(self.forward);
        let scale = self.scale;
        let at = |x: f64, y: f64, z: f64| base + (left * x + up * y + forward * z) * scale;
        let skull = self.sketch.pin(bone, at(0.0, 0.09, 0.01));
        let jaw = self.sketch.pin(bone, at(0.0, 0.02, 0.035));
        let nose = self.sketch.pin(bone, at(0.0, 0.05, 0.105));
        let bridge = if self.full { self.sketch.pin(bone, at(0.0, 0.08, 0.088)) } else { nose };
        self.capsule([collar, skull], [0.05, 0.042], Tone::Head, None);
        self.capsule([skull, jaw], [0.088, 0.062], Tone::Head, None);
        self.capsule([bridge, nose], [0.01, 0.017], Tone::Head, None);
        if self.full {
            for x in [0.033, -0.033] {
                let eye = self.sketch.pin(bone, at(x, 0.092, 0.086));
                self.capsule([eye, eye], [0.012, 0.012], Tone::Dark, None);
            }
        }
    }

    fn draw_limb(&mut self, bones: [usize; 3], radii: [f64; 3], tone: Tone) {
        let [upper, middle, end] = bones.map(|bone| self.sketch.joint(bone));
        self.capsule([upper, middle], [radii[0], radii[1]], tone, None);
        self.capsule([middle, end], [radii[1], radii[2]], tone, None);
    }

    fn finger(&self, side: SideBones, finger: &str) -> Vec<usize> {
        let bone = |part: &&str| self.roles.bone(&format!("{}{finger}{part}", side.name));
        PHALANGES.iter().filter_map(bone).collect()
    }

    fn draw_hand(&mut self, side: SideBones) {
        let [shoulder, elbow, start] = side.arm.map(|bone| self.sketch.place(bone));
        let hand = side.arm[2];
        let wrist = self.sketch.joint(side.arm[2]);
        let fingers = FINGERS.map(|finger| self.finger(side, finger));
        let forearm = direction(start - elbow, direction(elbow - shoulder, -self.up));
        // The middle finger shows best where the hand points, and then its two neighbours.
        let knuckle = [2, 1, 3].iter().find_map(|&finger| fingers[finger].first());
        let palm = knuckle.map(|&bone| self.sketch.place(bone) - start);
        let along = direction(palm.unwrap_or(forearm), forearm);
        let has_fingers = self.full && fingers[1..].iter().all(|bones| !bones.is_empty());
        let reach =
            palm.filter(|_| has_fingers).map_or(along * 0.13 * self.scale, |palm| palm * 0.85);
        let tip = self.sketch.pin(hand, start + reach);
        if !self.full {
            return self.capsule([wrist, tip], [0.03, 0.022], side.tone, None);
        }
        // Thumbs point forward in a T-pose, in an A-pose and with the arms hanging.
        let thumb = fingers[0].last().map(|&bone| self.sketch.place(bone) - start);
        let width = fingers[1].first().zip(fingers[4].first());
        let width =
            width.map(|(&index, &little)| self.sketch.place(index) - self.sketch.place(little));
        let across = width.or(thumb).unwrap_or(self.forward);
        let across = direction(across - along * across.dot(along), self.forward);
        let edge = self.sketch.pin(hand, start + (along * 0.065 + across * 0.07) * self.scale);
        let flat = Widening { across: [wrist, edge], factor: 2.1 };
        self.capsule([wrist, tip], [0.018, 0.019], side.tone, Some(flat));
        if fingers[0].is_empty() {
            self.capsule([wrist, edge], [0.019, 0.011], side.tone, None);
        } else {
            self.draw_finger(hand, &fingers[0], 0.013, side.tone);
        }
        for bones in fingers[1..].iter().filter(|_| has_fingers) {
            self.draw_finger(hand, bones, 0.0095, side.tone);
        }
    }

    fn draw_finger(&mut self, hand: usize, bones: &[usize], radius: f64, tone: Tone) {
        let chain: Vec<usize> = std::iter::once(hand).chain(bones.iter().copied()).collect();
        let [.., before, last] = chain[..] else { return };
        let mut points: Vec<usize> = chain.iter().map(|&bone| self.sketch.joint(bone)).collect();
        let end = self.sketch.place(last);
        let child = (last + 1..self.sketch.pose.len())
            .find(|&bone| self.sketch.skeleton.parent(bone) == Some(last));
        let onward = direction(end - self.sketch.place(before), self.forward);
        let onward =
            child.map_or(onward, |child| direction(self.sketch.place(child) - end, onward));
        points.push(self.sketch.pin(last, end + onward * 0.02 * self.scale));
        for pair in points.windows(2) {
            self.capsule([pair[0], pair[1]], [radius, 0.9 * radius], tone, None);
        }
    }

    /// The sole is drawn on the floor of the standing reference, so that one can see when a foot
    /// floats or sinks.
    fn draw_foot(&mut self, side: SideBones) {
        let foot = side.leg[2];
        let up = self.up;
        let scale = self.scale;
        let toes = self.roles.bone(&format!("{}Toes", side.name));
        let start = self.sketch.place(foot);
        let height = if self.roles.standing.is_some() { start.y } else { 0.08 * scale };
        let reach = toes.map(|toes| self.sketch.place(toes) - start).map(|to| to - up * to.dot(up));
        let reach = reach.filter(|reach| reach.mag() > SHORTEST_FOOT * scale);
        let reach = reach.unwrap_or(self.forward * 0.13 * scale);
        let under = start - up * height;
        let along = reach.normalized();
        let ankle = self.sketch.joint(foot);
        let heel = self.sketch.pin(foot, under + (up * 0.035 - along * 0.018) * scale);
        let ball_place = under + reach + up * 0.025 * scale;
        let ball = self.sketch.pin(foot, ball_place);
        let flat = self.full.then(|| {
            let edge = self.sketch.pin(foot, ball_place + up.cross(along) * 0.1 * scale);
            Widening { across: [ball, edge], factor: 1.5 }
        });
        let toes = toes.unwrap_or(foot);
        let tip = self.sketch.pin(toes, under + reach + (along * 0.05 + up * 0.02) * scale);
        self.capsule([ankle, heel], [0.034, 0.035], side.tone, None);
        self.capsule([ankle, ball], [0.036, 0.025], side.tone, None);
        self.capsule(
            [heel, ball],
            [0.035, 0.025],
            side.tone,
            flat.map(|flat| Widening { factor: 1.2, ..flat }),
        );
        self.capsule([tip, ball], [0.02, 0.025], side.tone, flat);
    }
}
