//! The probe: how high a clip carries its hips and feet, and how fast its ground goes by.

use super::landmarks::Landmarks;
use super::lower_body::lower_body;
use super::root::{in_place, root_speed};
use super::seam::{Seam, seam};
use super::trace::{Trace, TraceSpace, ground_median, lowest_height};
use crate::Clip;
use crate::encode::deviation;
use crate::math::{flat, model_pose};
use throng_formats::{Probe, Rig};

/// With fewer steps in stance than this, a median says nothing.
const FEWEST_STEPS: usize = 4;
/// A clip in which no bone moves by these metres only shows the noise of its export.
const LEAST_MOTION: f64 = 0.001;

/// Everything that is measured on a clip.
#[derive(Clone, Copy, Debug)]
pub struct Figures {
    /// Absent for an additive clip, and on a rig without a standing reference.
    pub probe: Option<Probe>,
    /// The speed of the root track, or of the travel left in the poses, if the clip goes anywhere.
    pub root_speed: Option<f64>,
    /// How far the last frame is from the first.
    pub seam: Seam,
    /// Whether it holds one pose throughout, whatever its travel.
    pub is_motionless: bool,
}

impl Figures {
    /// The speed in m/s that keeps stance feet still, if there were enough stances to tell.
    pub fn ground_speed(&self) -> Option<f64> {
        self.probe?.ground_velocity.map(|[x, z]| f64::from(x).hypot(z.into()))
    }
}

/// Measures a clip, whether its travel is in a root track or still in its poses.
pub fn measure(rig: &Rig, clip: &Clip) -> Figures {
    let still = in_place(rig, clip);
    Figures {
        probe: probe_in_place(rig, &still),
        root_speed: root_speed(rig, &still),
        seam: seam(rig, clip),
        is_motionless: is_motionless(rig, &still),
    }
}

fn is_motionless(rig: &Rig, clip: &Clip) -> bool {
    let first = model_pose(&rig.skeleton, &clip.poses[0]);
    let mut poses = clip.poses.iter().map(|pose| model_pose(&rig.skeleton, pose));
    poses.all(|pose| deviation(&first, &pose).metres < LEAST_MOTION)
}

/// The figures that an archive stores for a clip; see [`Figures::probe`].
pub fn probe(rig: &Rig, clip: &Clip) -> Option<Probe> {
    // Taking the travel out copies the clip, which for a long capture is better done on few bones.
    let (rig, clip) = lower_body(rig, clip)?;
    probe_in_place(&rig, &in_place(&rig, &clip))
}

fn probe_in_place(rig: &Rig, clip: &Clip) -> Option<Probe> {
    let landmarks = Landmarks::of(rig).filter(|_| clip.info.additive.is_none())?;
    let trace = Trace::new(rig, &landmarks, clip, TraceSpace::Model);
    let mut lowest_foot = f64::INFINITY;
    let mut velocities = Vec::new();
    for path in &trace.points {
        let lowest = lowest_height(path);
        let ceiling = lowest + landmarks.stance_band();
        let steps = path.windows(2).filter(|step| step[0].y <= ceiling && step[1].y <= ceiling);
        velocities.extend(steps.map(|step| flat(step[0] - step[1]) / trace.step));
        lowest_foot = lowest_foot.min(lowest);
    }
    let highest = trace.hips.iter().map(|hips| hips.y).fold(f64::NEG_INFINITY, f64::max);
    let velocity = ground_median(&velocities);
    // A single pose has no steps, and plainly goes nowhere.
    let is_known = velocities.len() >= FEWEST_STEPS || trace.hips.len() == 1;
    Some(Probe {
        hips: [lowest_height(&trace.hips), highest].map(|y| (y - landmarks.standing_hips) as f32),
        lowest_foot: lowest_foot as f32,
        ground_velocity: is_known.then_some([velocity.x as f32, velocity.z as f32]),
    })
}
