//! Two further ways to stand and to walk, so that a crowd is not a rank of copies.
//!
//! Their clips are of no kind, so that a locomotion that is given all clips leaves them out.

use super::gait::GaitRecipe;
use super::gaits::{WALK, WALK_SLOW};
use super::recipe::{Arm, PoseRecipe, looping_clip, turn};
use super::standing::{at_ease, swell};
use throng_asset::{Clip, math::Vec3};
use throng_formats::ClipKind;

/// Each style beside the default one, with the clips to give to `Locomotion::style`. In a hurry, and
/// sideways or backwards, everybody goes alike.
pub const STYLES: [(&str, [&str; 8]); 2] = [
    ("relaxed", with_shared(["idle_relaxed", "walk_relaxed", "walk_slow_relaxed"])),
    ("reserved", with_shared(["idle_reserved", "walk_reserved", "walk_slow_reserved"])),
];

const fn with_shared([idle, walk, slow]: [&str; 3]) -> [&str; 8] {
    [idle, walk, slow, "walk_fast", "run", "step_left", "step_right", "step_back"]
}

/// What a style makes of the plain idle and walks.
struct Manner {
    /// The idle's frames, and its rate. They differ, so that neighbours never keep time.
    frames: (usize, f64),
    idle: fn(f64) -> PoseRecipe,
    walk: fn(GaitRecipe) -> GaitRecipe,
}

const MANNERS: [Manner; 2] = [
    Manner { frames: (84, 15.0), idle: relaxed_idle, walk: relaxed_walk },
    Manner { frames: (72, 15.0), idle: reserved_idle, walk: reserved_walk },
];

pub(super) fn clips() -> impl Iterator<Item = Clip> {
    STYLES.iter().zip(MANNERS).flat_map(|(&(_, [idle, walk, slow, ..]), manner)| {
        let gait = |name, plain| GaitRecipe { name, kind: ClipKind::Other, ..(manner.walk)(plain) };
        let idle = looping_clip(idle, ClipKind::Other, manner.frames, Vec3::zero(), manner.idle);
        [idle, gait(walk, WALK).clip(), gait(slow, WALK_SLOW).clip()]
    })
}

/// Stands on the right leg, with the left foot ahead, and looks about.
fn relaxed_idle(phase: f64) -> PoseRecipe {
    let mut recipe = at_ease(phase);
    recipe.shift.x = 0.5 * recipe.shift.x - 0.03;
    recipe.pelvis = turn(-5.0, 0.0, -1.2);
    recipe.chest = recipe.chest * turn(1.0, -2.5, 2.0);
    recipe.head = turn(16.0 * swell(phase, 1.0, 0.6), -2.0 + swell(phase, 2.0, 0.4), -2.0);
    recipe.feet[0].ankle += Vec3::new(-0.005, 0.0, 0.07);
    recipe.feet[1].ankle += Vec3::new(0.015, 0.0, -0.01);
    recipe.arms = recipe.arms.map(|arm| Arm { outward: 9.5, forward: arm.forward - 3.0, ..arm });
    recipe
}

/// Leans back, and lets the arms swing wide.
fn relaxed_walk(plain: GaitRecipe) -> GaitRecipe {
    GaitRecipe {
        lean: plain.lean - 3.0,
        nod: -2.0,
        sway: plain.sway * 1.15,
        arm: Arm { outward: 10.0, elbow: plain.arm.elbow - 3.0, ..plain.arm },
        swing: [plain.swing[0] * 1.35, plain.swing[1] * 1.15],
        ..plain
    }
}

/// Stands with the feet close, the head bowed and the hands together in front.
fn reserved_idle(phase: f64) -> PoseRecipe {
    let mut recipe = at_ease(phase);
    recipe.shift.x *= 0.6;
    recipe.chest = recipe.chest * turn(0.0, 2.5, 0.0);
    recipe.head = recipe.head * turn(0.0, 9.0, 0.0);
    recipe.feet.iter_mut().for_each(|foot| foot.ankle.x *= 0.8);
    let held =
        Arm { forward: 9.0, outward: 2.0, twist: -58.0, elbow: 44.0, palm: 0.0, wrist: 10.0 };
    recipe.arms = [held, Arm { forward: 11.5, ..held }];
    recipe
}

/// Leans forward, looks down, and keeps the arms close.
fn reserved_walk(plain: GaitRecipe) -> GaitRecipe {
    GaitRecipe {
        lean: plain.lean + 2.5,
        nod: 7.0,
        arm: Arm { forward: 0.0, twist: -22.0, elbow: plain.arm.elbow + 10.0, ..plain.arm },
        swing: plain.swing.map(|swing| swing * 0.5),
        ..plain
    }
}
