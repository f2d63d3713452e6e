//! What a table says of a pose, whether it is written as text or kept as numbers.

use super::person::Moment;
use super::setup::Axes;
use std::collections::HashMap;
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use throng_asset::json::Names;
use throng_asset::math::{Transform, Vec3, model_pose};
use throng_asset::{Report, Result};
use throng_formats::Rig;

/// The decimals of seconds, of metres, and of frames and radians. Single precision gives no more.
pub(super) const TIME_DECIMALS: u32 = 6;
pub(super) const LENGTH_DECIMALS: u32 = 5;
pub(super) const OTHER_DECIMALS: u32 = 4;
/// A foot is in contact while its ankle or toe is within this many metres of its standing height
/// over the ground under it.
const CONTACT_HEIGHT: f64 = 0.005;

/// The bones of these roles or names, in this order, or all bones if none is named.
pub fn choose_bones(rig: &Rig, names: &[String], report: &dyn Report) -> Result<Vec<usize>> {
    let labels = bone_labels(rig);
    if names.is_empty() {
        return Ok((0..labels.len()).collect());
    }
    let by_label = Names::new("bone", labels.iter().map(String::as_str));
    let by_name = Names::bones("bone", &rig.skeleton);
    let mut bones = Vec::new();
    for name in names {
        let bone = match (by_label.exactly(name), by_name.exactly(name)) {
            ([], &[bone]) => bone,
            _ => by_label.find(name, report).map_err(|error| error.within("--bones"))?,
        };
        if !bones.contains(&bone) {
            bones.push(bone);
        }
    }
    Ok(bones)
}

/// Each bone's role or else its name, with `#2` after one that is taken.
pub fn bone_labels(rig: &Rig) -> Vec<String> {
    let mut uses = HashMap::new();
    uses.extend(rig.humanoid.roles.iter().map(|(role, _)| (role.as_str(), 1)));
    let mut labels = Vec::new();
    for (index, bone) in rig.skeleton.bones.iter().enumerate() {
        labels.push(rig.humanoid.role(index).map(str::to_owned).unwrap_or_else(|| {
            match *uses.entry(&bone.name).and_modify(|count| *count += 1).or_insert(1) {
                1 => bone.name.clone(),
                count => format!("{}#{count}", bone.name),
            }
        }));
    }
    labels
}

impl Axes {
    /// A place in world space, along these axes.
    pub(super) fn place(self, Vec3 { x, y, z }: Vec3) -> [f64; 3] {
        if self == Self::YUp { [x, y, z] } else { [x, -z, y] }
    }

    /// A yaw from +Z as a heading among these axes, above −π and up to π.
    pub(super) fn heading(self, yaw: f64) -> f64 {
        let angle = yaw - if self == Self::ZUp { FRAC_PI_2 } else { 0.0 };
        PI - (PI - angle).rem_euclid(TAU)
    }
}

/// For the left and the right foot, the ankle and the toe with the heights at which they stand.
#[derive(Default)]
pub(crate) struct Soles([Vec<(usize, f64)>; 2]);

impl Soles {
    pub fn of(rig: &Rig) -> Self {
        let Some(standing) = &rig.humanoid.standing else { return Self::default() };
        let pose = Vec::from_iter(standing.pose.iter().copied().map(Transform::from));
        let pose = model_pose(&rig.skeleton, &pose);
        Self([["leftFoot", "leftToes"], ["rightFoot", "rightToes"]].map(|roles| {
            let bones = roles.into_iter().filter_map(|role| rig.humanoid.bone(role));
            bones.map(|bone| (bone, pose[bone].position().y)).collect()
        }))
    }

    /// Which feet of someone of this size touch the ground. `height` is a bone's over the ground.
    pub fn contacts(&self, size: f64, height: impl Fn(usize) -> f64) -> [bool; 2] {
        let is_down =
            |&(bone, standing): &(usize, f64)| height(bone) <= standing * size + CONTACT_HEIGHT;
        self.0.each_ref().map(|sole| sole.iter().any(is_down))
    }

    pub(super) fn contacts_at(&self, size: f64, moment: Moment) -> [bool; 2] {
        self.contacts(size, |bone| {
            let place = moment.position(bone);
            place.y - (moment.ground)(place)
        })
    }
}

/// The size of a number as its whole part and its first `DECIMALS` decimals. The fraction is rounded
/// apart from the whole, so that a large number cannot overflow.
pub(super) fn in_decimals<const DECIMALS: u32>(number: f64) -> (u64, u64) {
    let size = number.abs();
    let scale = 10_u64.pow(DECIMALS);
    let rounded = ((size - size as u64 as f64) * scale as f64 + 0.5) as u64;
    ((size as u64).saturating_add(rounded / scale), rounded % scale)
}

/// The number that a reader of the table's text gets.
pub(super) fn rounded<const DECIMALS: u32>(number: f64) -> f64 {
    if !number.is_finite() {
        return f64::NAN;
    }
    let (whole, fraction) = in_decimals::<DECIMALS>(number);
    let scale = 10_u64.pow(DECIMALS) as f64;
    // One division of two exact numbers rounds as parsing does. Adding zero turns −0 into 0.
    ((whole as f64 * scale + fraction as f64) / scale).copysign(number) + 0.0
}
