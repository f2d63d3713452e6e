//! When a walker steps and when it stands, in lanes.
//!
//! A step runs from one *pause* to the next: a moment just after a footfall, when both feet are down.
//! Only there can a walker stop, so a step that has begun is always finished. It goes on while the
//! body has left the foot that is to move next, which is all that starts, stops, turns on the spot
//! and the shifts of a jam need.

use super::steering::Change;
use crate::pose::Playhead;
use crate::state::{self, Advance, Field, StateLayout, fields};
use std::f32::consts::TAU;
use throng_kernels::{Quad, Quat, Scalar, Vector, when};

/// How long after a footfall the pause comes, in steps: halfway through a walk's double support.
pub(super) const PAUSE: f32 = 0.1;
/// The distances, in legs, by which the body must have left a foot for a walker to go on, and for
/// one who stands to start. Less than that is a shift of weight.
const LEEWAYS: [f32; 2] = [0.055, 0.115];
/// The body counts as being where it will be in this many seconds, so that a start is not late.
const FORESIGHT: f32 = 0.4;
/// The legs of distance that a radian of turn over the feet counts as. So 19° start a step.
const TURN_STRAIN: f32 = 0.35;
/// How far, in legs, the body may be from where its step was meant to take it before that is hurried.
const ON_COURSE: f32 = 0.14;
/// The further steps a second for each leg beyond that, and the most that hurrying leads to.
const HURRY: f32 = 4.0;
const MOST_HURRIED: f32 = 3.0;
/// A step of over the first seconds spends more of its time on both feet, so that its swing stays
/// near 0.6 s. The most is reached at the second.
const DWELLING_SECONDS: [f32; 2] = [0.62, 1.3];
/// The share by which a gait is slowed at a pause, at most. At 1 it would stop there.
const MOST_DWELL: f32 = 0.88;
/// The swing changes by at most this much in a step, so that a foot that is up is not called back.
const SWING_CHANGE: f32 = 0.3;
/// The cadence lags to at most this share of what the speed asks for, or a start would be a lunge.
const LAGGING: f32 = 0.95;
/// Under this presence a gait is not seen, and is dropped.
const FAINT: f32 = 0.01;
/// The foot that would go next anyway is favoured by as much as standing this many legs behind.
const HABIT: f32 = 0.04;
/// Someone who enters at under this many m/s stands.
const SLOWEST_ENTRY: f32 = 0.05;

fields! {
    /// Where a walker is in its steps.
    pub(super) struct Rhythm / RhythmInLanes {
        /// Which step of the gaits' cycle it is in. In an even one the right foot swings.
        step: f32,
        /// The share of that step's time that has passed.
        progress: f32,
        /// The share of that step that the gaits have played, which lingers around the pauses.
        played: f32,
        /// The idle's phase, from 0 to 1.
        idle: f32,
        /// Steps a second, without any hurry.
        cadence: f32,
        /// How far the gaits have faded in over standing.
        presence: f32,
        /// 1 while it steps, and 0 while it stands.
        going: f32,
        /// The radians that the body has turned since the standing foot was set down.
        turned: f32,
        /// For how many steps a foot is in the air.
        swing: f32,
        /// The travel of a step that the last foot was set down for, in world space.
        landed_x: f32,
        landed_z: f32,
        /// How many clips the pose takes, by which walkers are sorted into blocks.
        clips: f32,
    }
}

/// Where a character's rhythm is in the state.
#[derive(Clone, Copy)]
pub(super) struct Stepper {
    rhythm: Field<Rhythm, Advance>,
    /// The steps of the gaits' cycle.
    pub steps: usize,
}

/// What a frame's step is taken with.
pub(super) struct Circumstances {
    /// The cadence that the speed asks for.
    pub cadence: Scalar,
    /// See [`super::footfalls::Footfalls::limp`].
    pub limp: Scalar,
    /// The swing that the gaits have.
    pub swing: Scalar,
    /// In world space, as are the next three.
    pub velocity: Vector,
    pub leg: Scalar,
    pub rotation: Quat,
    /// The yaw in model space that the character faces.
    pub ahead: f32,
    /// How many legs the left foot stands ahead of the right in the idle.
    pub stagger: Scalar,
    /// See [`super::cadence::Demand::quickness`].
    pub quickness: f32,
    /// Whether the program plants feet. Without that a gait can only be played as evenly as the
    /// ground goes by, or its feet would slide.
    pub is_planted: bool,
}

/// A frame's step.
pub(super) struct Stepped {
    pub rhythm: RhythmInLanes,
    /// From the standing foot's place to the body, in world space.
    pub lead: Vector,
    /// The step of the gaits' phase, which counts from a footfall of the left foot.
    pub phase: Playhead,
    /// 1 where the walker stepped in any of the frame, else 0.
    pub moved: Scalar,
}

impl RhythmInLanes {
    /// 1 where the left foot swings in this step, else 0.
    pub fn is_left(&self) -> Scalar {
        self.step.wrap(2.0)[0]
    }
}

impl Stepper {
    pub fn new(layout: &mut StateLayout, steps: usize) -> Self {
        Self { rhythm: layout.advance(Rhythm { cadence: 1.0, ..Rhythm::default() }), steps }
    }

    /// Puts a character at shares of the gaits' cycle and of the idle.
    pub fn start(&self, state: &mut [Quad], speed: f32, [gait, idle]: [f32; 2]) {
        let (phase, going) = (gait * self.steps as f32, f32::from(speed >= SLOWEST_ENTRY));
        let (step, progress) = (phase.floor(), phase.fract() * going);
        *self.rhythm.reset(state) = Rhythm {
            step,
            progress,
            played: progress,
            idle,
            cadence: 1.0,
            presence: going,
            going,
            ..Rhythm::default()
        };
    }

    pub fn load(&self) -> RhythmInLanes {
        self.rhythm.load()
    }

    pub fn save(&self, rhythm: RhythmInLanes) {
        self.rhythm.save(rhythm);
    }

    /// A phase within the cycle, and how many cycles were taken off it.
    pub fn wrapped(&self, phase: Scalar) -> [Scalar; 2] {
        phase.wrap(self.steps as f32)
    }

    /// The gaits' phase in a rhythm, wrapped.
    pub fn phase(&self, rhythm: &RhythmInLanes) -> [Scalar; 2] {
        self.wrapped(rhythm.step + (rhythm.played + PAUSE))
    }

    /// The rhythm after this frame, but for the idle and the count of clips. `lead` is as
    /// [`Stepped::lead`], before it.
    pub fn advance(&self, lead: Vector, change: &Change, now: &Circumstances) -> Stepped {
        let (zero, one, mut before) = (Scalar::from(0.0), Scalar::from(1.0), self.load());
        let easing = change.easing.at_least(change.jumped);
        let cadence = before.cadence.lerp(now.cadence, easing).at_least(now.cadence * LAGGING);
        let (travel, per_leg) = (now.velocity.scaled(1.0 / cadence), 1.0 / now.leg);
        // At an even pace the body passes over the standing foot halfway through a step.
        let due = travel.scaled((before.progress - 0.5) * before.going);
        let lead = change.jumped.if_positive(due, lead);
        let (turned, mut rate) = (before.turned + change.turn, cadence);
        let twist = if now.is_planted { turned.abs() * TURN_STRAIN } else { zero };
        if now.is_planted {
            let astray = ((lead - due).length() * per_leg).at_least(twist);
            let hurried = (astray - ON_COURSE).mul_add(HURRY, cadence);
            rate = hurried.at_most(MOST_HURRIED * now.quickness).at_least(cadence);
        }

        let lead = lead + change.moved;
        let foreseen = now.velocity.mul_add(FORESIGHT, lead);
        let distance = foreseen.length();
        let leeway = before.going.if_positive(LEEWAYS[0].into(), LEEWAYS[1].into());
        let wants_step = (distance * per_leg).at_least(twist).greater(leeway);
        // A walker whose gait is still fading out goes on with the next foot, or its pose would jump.
        let stands = before.presence.less(FAINT) * (1.0 - before.going);
        let starts = stands * wants_step;
        let swaps = when(starts, || now.prefers_other_foot(&before, foreseen, distance, turned));
        before.step = before.step + starts.if_positive(swaps, zero);

        let moved = before.going.at_least(wants_step);
        let steps = state::seconds() * rate * moved;
        let [pauses, progress] = now.move_on(&before, steps);
        let most = steps.abs().mul_add(SWING_CHANGE, change.jumped * 2.0);
        let swing = now.swing.clamp(before.swing - most, before.swing + most);
        let stops = pauses.if_positive(1.0 - wants_step, zero);
        let (going, progress) = (moved - stops, stops.if_positive(zero, progress));
        let pauses = stops.if_positive(one, pauses);
        let is_new = pauses.abs() * going;

        let mut played = progress;
        if now.is_planted {
            let [from, to] = DWELLING_SECONDS.map(|seconds| seconds / now.quickness);
            let dwell = (1.0 / cadence).ramp(from, to) * (-MOST_DWELL / TAU);
            let lingering = (progress * TAU).sin_cos()[0].mul_add(dwell, progress);
            // The dwell changes with the speed, which must not take a footfall back.
            let is_onward = (progress - before.progress).at_most(0.5 - pauses.abs());
            let floor = is_onward.if_less(0.0, zero, before.played * (1.0 - change.jumped));
            played = lingering.clamp(floor, 1.0);
        }
        let presence = before.presence.lerp(going, easing);
        let [step, cycles] = self.wrapped(before.step + pauses);
        // The walker may have stopped between the footfall and the pause.
        let is_landed = before.played.greater(1.0 - PAUSE) * (1.0 - change.jumped);
        let landed =
            is_landed.if_positive(Vector::join([before.landed_x, zero, before.landed_z]), travel);
        let [landed_x, _, landed_z] = landed.split();
        let rhythm = RhythmInLanes {
            landed_x,
            landed_z,
            step,
            progress,
            played,
            cadence,
            presence: (presence - going).abs().if_less(FAINT, going, presence),
            going,
            swing: going.if_positive(swing, now.swing),
            turned: is_new.if_positive(zero, turned),
            ..before
        };
        let ([previous, wrapped], [time, wraps]) = (self.phase(&before), self.phase(&rhythm));
        Stepped {
            rhythm,
            lead: is_new.if_positive(landed.mul_add(-0.5, travel.scaled(progress)), lead),
            phase: Playhead {
                previous,
                loops: cycles + wraps - wrapped,
                ..Playhead::at(zero, time, one)
            },
            moved,
        }
    }
}

impl Circumstances {
    /// How many pauses so many mean steps pass, and the progress in the step that they end in.
    fn move_on(&self, from: &RhythmInLanes, steps: Scalar) -> [Scalar; 2] {
        if self.limp.is(0.0) {
            let [progress, pauses] = (from.progress + steps).wrap(1.0);
            return [pauses, progress];
        }
        // This step and the next are together as long as two mean ones.
        let length = from.is_left().if_positive(1.0 - self.limp, self.limp + 1.0);
        let [left, strides] = from.progress.mul_add(length, steps).wrap(2.0);
        let progress = left.if_less(length, left / length, (left - length) / (2.0 - length));
        [strides.mul_add(2.0, 1.0 - left.less(length)), progress]
    }

    /// 1 where a start should be with the foot that is not next, else 0. People lead with the foot
    /// that is behind, or with the one on the side to which they go or turn, lest their legs cross.
    fn prefers_other_foot(
        &self,
        rhythm: &RhythmInLanes,
        way: Vector,
        distance: Scalar,
        turned: Scalar,
    ) -> Scalar {
        /// Going straight sideways counts as this many legs of stagger, and so does a radian of turn.
        const SIDEWAYS: f32 = 0.2;
        let (sin, cos) = self.ahead.sin_cos();
        let [left, ahead] =
            [[cos, 0.0, -sin], [sin, 0.0, cos]].map(|own| self.rotation.rotate(own));
        let for_left = way.dot(ahead.mul_add(-self.stagger, left.scaled(SIDEWAYS)));
        let for_left =
            turned.mul_add(SIDEWAYS, for_left / distance.at_least(self.leg * LEEWAYS[1]));
        rhythm.is_left().if_positive(-for_left, for_left).greater(HABIT)
    }
}
