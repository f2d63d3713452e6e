//! The loops in which the person stands on both feet.

use super::recipe::{Arm, FootPose, PoseRecipe, looping_clip, raised_loop, turn};
use super::skeleton::{ANKLE_HEIGHT, SIDES};
use std::f64::consts::TAU;
use throng_asset::{Clip, math::Vec3};
use throng_formats::ClipKind;

/// Four seconds: one breath, and one shift of weight to each side.
const FRAMES: (usize, f64) = (120, 30.0);

/// A sine that repeats `times` in the loop and is `late` by a share of its own period.
pub(super) fn swell(phase: f64, times: f64, late: f64) -> f64 {
    (TAU * (phase * times - late)).sin()
}

pub(super) fn at_ease(phase: f64) -> PoseRecipe {
    let weight = swell(phase, 1.0, 0.0);
    let breath = swell(phase, 1.0, 0.3);
    let foot = |sign: f64| FootPose {
        ankle: Vec3::new(0.1 * sign, ANKLE_HEIGHT, -0.03),
        pitch: 0.0,
        toes: 0.0,
        planted: [true; 2],
    };
    let arm = |sign: f64| Arm {
        forward: Arm::HANGING.forward + 1.2 * sign * swell(phase, 1.0, 0.15),
        elbow: Arm::HANGING.elbow + 1.5 * breath,
        ..Arm::HANGING
    };
    PoseRecipe {
        shift: Vec3::new(0.014 * weight, 0.0, 0.004 * swell(phase, 2.0, 0.1)),
        pelvis: turn(weight, 0.0, 0.8 * weight),
        chest: turn(-weight, 1.0 - 0.9 * breath, -0.5 * weight),
        head: turn(5.0 * swell(phase, 1.0, 0.6), 1.0 + swell(phase, 2.0, 0.4), 0.0),
        arms: SIDES.map(arm),
        feet: SIDES.map(foot),
    }
}

pub(super) fn idle() -> Clip {
    looping_clip("idle", ClipKind::Idle, FRAMES, Vec3::zero(), at_ease)
}

/// The first frame of the idle.
pub(super) fn idle_start() -> PoseRecipe {
    raised_loop(FRAMES.0, at_ease)[0]
}

/// Waves the right hand beside the head.
pub(super) fn wave() -> Clip {
    looping_clip("wave", ClipKind::Other, FRAMES, Vec3::zero(), |phase| {
        let mut recipe = at_ease(phase);
        let outward = 82.0 + 4.0 * swell(phase, 6.0, 0.9);
        let elbow = 88.0 + 22.0 * swell(phase, 6.0, 0.0);
        recipe.arms[1] =
            Arm { forward: 12.0, outward, twist: 68.0, elbow, palm: 10.0, ..Arm::HANGING };
        recipe.chest = recipe.chest * turn(-3.0, 0.0, -2.5);
        recipe
    })
}

/// Holds both forearms out, as if around a box.
pub(super) fn carry() -> Clip {
    looping_clip("carry", ClipKind::Other, FRAMES, Vec3::zero(), |phase| {
        let recipe = at_ease(phase);
        let arm = Arm {
            forward: 14.0,
            outward: 9.0,
            twist: -10.0,
            elbow: 76.0,
            palm: 20.0,
            ..Arm::HANGING
        };
        PoseRecipe { arms: [arm; 2], chest: recipe.chest * turn(0.0, -3.0, 0.0), ..recipe }
    })
}
