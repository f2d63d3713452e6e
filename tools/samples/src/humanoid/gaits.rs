//! The figures of each walk and run.
//!
//! The three walks are fitted to the knee of a real walker: about 10° at heel strike, under 20° as
//! it takes the weight, 10° again as the body passes over it, and 60° in the swing. The hips are as
//! high as the legs allow, so a change to a foot's timing or place also bends the knees.

use super::gait::GaitRecipe;
use super::recipe::Arm;
use throng_asset::math::Vec3;
use throng_formats::ClipKind;

pub(super) const WALK: GaitRecipe = GaitRecipe {
    name: "walk",
    kind: ClipKind::Walk,
    velocity: Vec3::new(0.0, 0.0, 1.35),
    frames: (64, 60.0),
    contact: [0.1, 0.283, 0.587],
    pitch: [-20.0, 68.0],
    peel: 3.45,
    footing: [0.048, -0.131],
    lift: [0.065, 0.34],
    softness: 1.35,
    bob: [0.0218, -0.027],
    vault: 0.15,
    sway: 0.021,
    twist: 6.0,
    lean: 2.5,
    nod: 0.0,
    arm: Arm { forward: -4.0, elbow: 24.0, ..Arm::HANGING },
    swing: [17.0, 11.0],
};

const RUN: GaitRecipe = GaitRecipe {
    name: "run",
    kind: ClipKind::Run,
    velocity: Vec3::new(0.0, 0.0, 3.2),
    frames: (84, 120.0),
    contact: [0.04, 0.16, 0.33],
    pitch: [-8.0, 52.0],
    peel: 2.2,
    footing: [0.06, -0.12],
    lift: [0.19, 0.39],
    softness: 1.5,
    bob: [0.035, 0.14],
    vault: 0.0,
    sway: 0.01,
    twist: 7.0,
    lean: 9.0,
    nod: 0.0,
    arm: Arm {
        forward: -10.0,
        outward: 13.0,
        twist: -22.0,
        elbow: 92.0,
        palm: 0.0,
        ..Arm::HANGING
    },
    swing: [30.0, 12.0],
};

pub(super) const WALK_SLOW: GaitRecipe = GaitRecipe {
    name: "walk_slow",
    velocity: Vec3::new(0.0, 0.0, 0.5),
    frames: (90, 60.0),
    contact: [0.08, 0.42, 0.64],
    pitch: [-10.0, 30.0],
    peel: 2.1,
    footing: [0.062, -0.076],
    lift: [0.036, 0.4],
    softness: 1.4,
    bob: [0.0052, 0.0],
    vault: 0.2,
    sway: 0.032,
    twist: 3.0,
    lean: 1.5,
    arm: Arm { elbow: 18.0, ..Arm::HANGING },
    swing: [8.0, 4.0],
    ..WALK
};

pub(super) const WALK_FAST: GaitRecipe = GaitRecipe {
    name: "walk_fast",
    velocity: Vec3::new(0.0, 0.0, 1.85),
    frames: (104, 120.0),
    contact: [0.1, 0.306, 0.565],
    pitch: [-23.0, 68.0],
    peel: 3.27,
    footing: [0.046, -0.129],
    bob: [0.0285, -0.027],
    vault: 0.08,
    sway: 0.018,
    twist: 8.0,
    lean: 4.0,
    arm: Arm { forward: -5.0, elbow: 36.0, ..Arm::HANGING },
    swing: [23.0, 16.0],
    ..WALK
};

/// The feet are far enough apart for the trailing one to close without touching the other.
const STEP_LEFT: GaitRecipe = GaitRecipe {
    name: "step_left",
    velocity: Vec3::new(0.25, 0.0, 0.0),
    frames: (90, 60.0),
    contact: [0.07, 0.52, 0.64],
    pitch: [8.0, 12.0],
    footing: [0.16, -0.03],
    lift: [0.048, 0.5],
    softness: 1.15,
    bob: [0.004, 0.05],
    vault: 0.0,
    sway: 0.04,
    twist: 0.0,
    arm: Arm { outward: 10.0, elbow: 20.0, ..Arm::HANGING },
    swing: [2.0, 2.0],
    ..WALK_SLOW
};

const STEP_RIGHT: GaitRecipe =
    GaitRecipe { name: "step_right", velocity: Vec3::new(-0.25, 0.0, 0.0), ..STEP_LEFT };

/// The toes land first and the heel leaves last, and the arms and pelvis swing the other way.
const STEP_BACK: GaitRecipe = GaitRecipe {
    name: "step_back",
    velocity: Vec3::new(0.0, 0.0, -0.4),
    frames: (88, 60.0),
    contact: [0.13, 0.54, 0.64],
    pitch: [18.0, -6.0],
    footing: [0.08, -0.05],
    lift: [0.045, 0.5],
    softness: 1.15,
    bob: [0.005, 0.08],
    vault: 0.0,
    twist: -2.0,
    swing: [-6.0, -3.0],
    ..WALK_SLOW
};

pub(super) const GAITS: [GaitRecipe; 6] = [WALK, RUN, WALK_SLOW, STEP_LEFT, STEP_RIGHT, STEP_BACK];
