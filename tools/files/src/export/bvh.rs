//! Writes one clip as BVH.
//!
//! BVH has no rest rotations, so every joint takes the axes of the world, and the pose in which all
//! angles are zero is the rest pose. It has no scale either: joints are placed where the scale puts them.

use crate::import::names::{UniqueNames, listed};
use std::f64::consts::{PI, TAU};
use std::io::{self, Write};
use throng_asset::math::{Placed, Quat, Vec3, direction, model_pose, rest_pose};
use throng_asset::{Clip, Error, Report, Result};
use throng_formats::Skeleton;

const CENTIMETRES: f64 = 100.0;
/// A joint that leaves its offset by more than these metres gets position channels. Not all programs
/// read those, so they are not spent on the noise of an encoding.
const FIXED_OFFSET: f64 = 5e-5;
/// The share by which a scale may change and still count as constant.
const FIXED_SCALE: f64 = 1e-3;
/// An end site lies this share of its joint's offset further on, since some programs drop a bone
/// without length.
const END_SHARE: f64 = 0.5;
/// The seconds from frame to frame that a single pose is given.
const POSE_FRAME_TIME: f64 = 1.0 / 30.0;

struct WrittenJoint {
    name: String,
    /// Absent for the joint that is put above several top bones.
    bone: Option<usize>,
    depth: usize,
    is_leaf: bool,
    /// Metres.
    offset: Vec3,
    has_positions: bool,
}

pub(super) struct BvhFile<'a> {
    skeleton: &'a Skeleton,
    clip: &'a Clip,
    rest: Vec<Placed>,
    /// Depth first.
    joints: Vec<WrittenJoint>,
}

impl<'a> BvhFile<'a> {
    pub fn new(skeleton: &'a Skeleton, clip: &'a Clip, report: &dyn Report) -> Result<Self> {
        let rest = model_pose(skeleton, &rest_pose(skeleton));
        let mut file = Self { skeleton, clip, joints: hierarchy(skeleton, &rest), rest };
        for pose in &clip.poses {
            let locals = Vec::from_iter(file.locals(&model_pose(skeleton, pose)));
            for (joint, (position, rotation)) in file.joints.iter_mut().zip(locals) {
                if !(position.mag() + rotation.dot(rotation)).is_finite() {
                    let problem =
                        format!("clip {:?} has a key that is not a number", clip.info.name);
                    return Err(Error::new(problem, "import or build it again"));
                }
                joint.has_positions |= (position - joint.offset).mag() > FIXED_OFFSET;
            }
        }
        warn_of_losses(skeleton, clip, report);
        Ok(file)
    }

    /// Each joint's position and rotation in its parent's frame.
    fn locals(&self, pose: &[Placed]) -> impl Iterator<Item = (Vec3, Quat)> {
        let placed = move |bone: Option<usize>| {
            bone.map_or((Vec3::zero(), Quat::IDENTITY), |bone| {
                (pose[bone].position(), pose[bone].rotation * self.rest[bone].rotation.inverse())
            })
        };
        self.joints.iter().map(move |joint| {
            let (position, rotation) = placed(joint.bone);
            let (origin, above) = placed(joint.bone.and_then(|bone| self.skeleton.parent(bone)));
            (above.inverse() * (position - origin), above.inverse() * rotation)
        })
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_hierarchy(out)?;
        let frames = self.clip.poses.len();
        let step = Some(self.clip.frame_time(1)).filter(|&step| frames > 1 && step > 0.0);
        writeln!(
            out,
            "MOTION\nFrames: {frames}\nFrame Time: {:.9}",
            step.unwrap_or(POSE_FRAME_TIME)
        )?;
        let mut angles = vec![[0.0; 3]; self.joints.len()];
        for pose in &self.clip.poses {
            let (pose, mut row) = (model_pose(self.skeleton, pose), Vec::new());
            for ((joint, last), (position, rotation)) in
                self.joints.iter().zip(&mut angles).zip(self.locals(&pose))
            {
                row.extend(joint.has_positions.then(|| in_centimetres(position)));
                *last = euler_angles(rotation, *last);
                row.push(numbers(last.map(f64::to_degrees)));
            }
            writeln!(out, "{}", row.join(" "))?;
        }
        Ok(())
    }

    fn write_hierarchy(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "HIERARCHY")?;
        for (index, joint) in self.joints.iter().enumerate() {
            let (tabs, name) = ("\t".repeat(joint.depth), &joint.name);
            let kind = if joint.depth == 0 { "ROOT" } else { "JOINT" };
            let positions =
                if joint.has_positions { "6 Xposition Yposition Zposition" } else { "3" };
            writeln!(out, "{tabs}{kind} {name}\n{tabs}{{")?;
            writeln!(out, "{tabs}\tOFFSET {}", in_centimetres(joint.offset))?;
            writeln!(out, "{tabs}\tCHANNELS {positions} Zrotation Xrotation Yrotation")?;
            if joint.is_leaf {
                let has_length = direction(joint.offset) != Vec3::zero();
                let end = if has_length {
                    joint.offset * END_SHARE
                } else {
                    Vec3::unit_y() / CENTIMETRES
                };
                let end = in_centimetres(end);
                writeln!(out, "{tabs}\tEnd Site\n{tabs}\t{{\n{tabs}\t\tOFFSET {end}\n{tabs}\t}}")?;
            }
            let next = self.joints.get(index + 1).map_or(0, |next| next.depth);
            (next..=joint.depth)
                .rev()
                .try_for_each(|depth| writeln!(out, "{}}}", "\t".repeat(depth)))?;
        }
        Ok(())
    }
}

fn hierarchy(skeleton: &Skeleton, rest: &[Placed]) -> Vec<WrittenJoint> {
    let (mut children, mut tops) = (vec![Vec::new(); rest.len()], Vec::new());
    for bone in 0..rest.len() {
        skeleton.parent(bone).map_or(&mut tops, |parent| &mut children[parent]).push(bone);
    }
    // A name ends at a brace or with its line, and programs tell joints apart by name alone.
    let mut unique = UniqueNames::default();
    let names = Vec::from_iter(skeleton.bones.iter().map(|bone| {
        let plain = bone.name.trim().replace(|c: char| c.is_control() || "{}".contains(c), "_");
        unique.claim(if plain.is_empty() { "joint" } else { &plain })
    }));
    // Most programs read only one root.
    let root = if let [top] = tops[..] { Some(top) } else { None };
    let (mut joints, mut waiting) = (Vec::new(), vec![(root, 0)]);
    while let Some((bone, depth)) = waiting.pop() {
        let below = bone.map_or(&tops, |bone| &children[bone]);
        waiting.extend(below.iter().rev().map(|&child| (Some(child), depth + 1)));
        let place = |bone: Option<usize>| bone.map_or(Vec3::zero(), |bone| rest[bone].position());
        let step = place(bone) - place(bone.and_then(|bone| skeleton.parent(bone)));
        joints.push(WrittenJoint {
            name: bone.map_or_else(|| unique.claim("skeleton"), |bone| names[bone].clone()),
            bone,
            depth,
            is_leaf: below.is_empty(),
            // Some programs add the root's offset to its positions, and others do not.
            offset: if depth == 0 { Vec3::zero() } else { step },
            has_positions: depth == 0,
        });
    }
    joints
}

fn warn_of_losses(skeleton: &Skeleton, clip: &Clip, report: &dyn Report) {
    let (name, rest) = (&clip.info.name, rest_pose(skeleton));
    let is_scaled = |&bone: &usize| {
        let scale = rest[bone].scale;
        clip.poses.iter().any(|pose| (pose[bone].scale - scale).mag() > FIXED_SCALE * scale.mag())
    };
    let scaled = listed((0..rest.len()).filter(is_scaled).map(|bone| &skeleton.bones[bone].name));
    if !scaled.is_empty() {
        report.warn(&format!(
            "BVH holds no scale, so clip {name:?} keeps only where the scale of these bones puts the joints: {scaled}; export .glb to keep it"
        ));
    }
    if !clip.floats.is_empty() {
        let tracks = listed(clip.floats.iter().map(|track| &track.name));
        report.warn(&format!(
            "BVH holds no float tracks, so clip {name:?} loses {tracks}; export .glb to keep them"
        ));
    }
}

/// The radians about Z, X and Y for which Rz·Rx·Ry is the rotation. Of all that are, it gives
/// those nearest to `last`, so that curves stay smooth for whoever edits or resamples them.
fn euler_angles(rotation: Quat, last: [f64; 3]) -> [f64; 3] {
    let [across, up, _] = rotation.normalized().to_matrix().cols;
    // The Y axis is turned by Z and X alone. Where it points along Z, any angle about Z will do.
    let z = if up.x.hypot(up.y) > 1e-6 { (-up.x).atan2(up.y) } else { last[0] };
    let undo_z = Quat::about(Vec3::unit_z(), -z);
    let x = (undo_z * up).z.atan2((undo_z * up).y);
    let left = Quat::about(Vec3::unit_x(), -x) * (undo_z * across);
    let y = (-left.z).atan2(left.x);
    let [first, second] = [[z, x, y], [z + PI, PI - x, y + PI]].map(|angles| {
        [0, 1, 2].map(|axis| angles[axis] + TAU * ((last[axis] - angles[axis]) / TAU).round())
    });
    let step = |angles: [f64; 3]| (Vec3::from(angles) - Vec3::from(last)).mag_sq();
    if step(first) <= step(second) { first } else { second }
}

fn in_centimetres(metres: Vec3) -> String {
    numbers((metres * CENTIMETRES).into())
}

fn numbers(three: [f64; 3]) -> String {
    // Adding zero turns −0 into 0.
    three.map(|number| format!("{:.5}", (number * 1e5).round() / 1e5 + 0.0)).join(" ")
}
