//! The locomotion operation: picks gaits, their rate and their stride for a velocity, in lanes.

use super::steering::{Steering, StoredWaypoint};
use super::styles::{StyleMix, StyleState};
use super::ways::GaitSet;
use super::{Locomotion, Waypoint};
use crate::Clip;
use crate::cycle::gaits::rate_and_stride;
use crate::cycle::leaves::{LeafRecord, Leaves, blended_lengths, compact, phase_step};
use crate::cycle::markers::Markers;
use crate::operation::{Clock, Declarations, Entry, Evaluation, Playing};
use crate::pose::{Playhead, clip_number};
use crate::state::{self, Advance, Field, fields};
use throng_kernels::{Quad, Scalar, Value, Vector, when};
use xxhash_rust::xxh3::xxh3_64;

/// Gaits play at most this many times as fast as they were made.
const TOP_RATE: f32 = 4.0;

fields! {
    struct Phases / PhasesInLanes {
        /// How many segments of their cycle the gaits have gone through.
        gait: f32,
        /// The idle's, from 0 to 1.
        idle: f32,
    }
}

/// Where a program keeps its locomotion.
#[derive(Clone, Copy)]
pub(crate) struct WalkState {
    steering: Steering,
    phases: Field<Phases, Advance>,
    /// A locomotion with one style stores none.
    styles: Option<StyleState>,
    pub style_count: usize,
    /// The segments of the gaits' cycle.
    segments: usize,
    /// The yaw in model space that the character faces.
    pub ahead: f32,
}

impl WalkState {
    /// Sets a character going at a velocity of x and z, at the phases that `seed` picks.
    pub fn start(&self, state: &mut [Quad], velocity: [f32; 2], seed: u64) {
        self.steering.start(state, velocity);
        let bits = xxh3_64(&seed.to_le_bytes());
        let [gait, idle] = [bits, bits >> 16].map(|bits| f32::from(bits as u16) / 65_536.0);
        *self.phases.reset(state) = Phases { gait: gait * self.segments as f32, idle };
    }

    /// Says where a character is at the end of the next frame.
    #[inline]
    pub fn head_for(&self, state: &mut [Quad], waypoint: Waypoint) {
        self.steering.head_for(state, waypoint);
    }

    /// Where a character was last told to be.
    #[inline]
    pub fn waypoint(&self, state: &[Quad]) -> StoredWaypoint {
        self.steering.waypoint(state)
    }

    pub fn swap_waypoint(&self, state: &mut [Quad], other: &mut StoredWaypoint) {
        self.steering.swap_waypoint(state, other);
    }

    /// Keeps a jump out of the velocity.
    pub fn jump(&self, state: &mut [Quad]) {
        self.steering.jump(state);
    }

    /// A character's smoothed velocity in world space.
    pub fn velocity(&self, state: &[Quad]) -> [f32; 3] {
        self.steering.velocity(state)
    }

    /// The index of the style that a character has, or is fading into.
    pub fn style(&self, state: &[Quad]) -> usize {
        self.styles.map_or(0, |styles| styles.requested(state))
    }

    /// Fades to the style at an index.
    pub fn set_style(&self, state: &mut [Quad], style: usize, seconds: f32) {
        self.styles.iter().for_each(|styles| styles.request(state, style, seconds));
    }
}

pub(crate) struct WalkOperation {
    pub state: WalkState,
    pub locomotion: Locomotion,
    /// The index of its clips among the program's sets.
    set: usize,
    /// A row for each clip.
    leaves: Leaves,
}

/// What one style plays at a velocity.
struct Stride {
    style: Scalar,
    /// Indices of clips, with weights that sum to `share`.
    gaits: Vec<(Scalar, Scalar)>,
    /// Negative where the gaits play backwards.
    rate: Scalar,
    /// The gaits' weight against standing.
    share: Scalar,
}

/// The step of the gaits' phase, and of the idle's.
type PhaseSteps = [Playhead; 2];

impl WalkOperation {
    pub fn new(locomotion: &Locomotion, declared: &mut Declarations) -> Self {
        let state = WalkState {
            steering: Steering::new(&mut declared.state),
            phases: declared.state.advance(Phases::default()),
            styles: (locomotion.styles.len() > 1).then(|| StyleState::new(&mut declared.state)),
            style_count: locomotion.styles.len(),
            segments: locomotion.cycle.segments,
            ahead: locomotion.styles[0].ways[0].angle,
        };
        let meaning = (state.segments, Vec::from_iter(locomotion.style_names()));
        declared.state.meaning.extend(format!("{meaning:?}").bytes());
        let row = |(place, clip): (usize, &Clip)| LeafRecord {
            clip: Some(place),
            duration: clip.duration(),
            source: Some(0),
            timing: Some(locomotion.cycle.timing(&Markers::of(clip, None))),
        };
        // An idle's row is never played, and repeats the first so that the table stays as plain.
        let is_idle = |place| locomotion.styles.iter().any(|style| style.idle == Some(place));
        let clips = locomotion.clips().iter().enumerate();
        let clips = clips.map(|(place, clip)| {
            (place, if is_idle(place) { &locomotion.clips()[0] } else { clip })
        });
        Self {
            state,
            locomotion: locomotion.clone(),
            set: declared.clip_set(&locomotion.clips),
            leaves: Leaves::new(&mut declared.tables, &Vec::from_iter(clips.map(row))),
        }
    }

    /// The walking pose, after this frame's step if the pass takes one.
    pub fn record(&self, evaluation: &Evaluation) -> Entry {
        let (advancing, zero) = (evaluation.pass.advances(), Scalar::from(0.0));
        let course = match advancing {
            true => self.state.steering.advance(self.state.ahead),
            false => self.state.steering.course(),
        };
        let velocity =
            course.rotation.inverse().rotate(course.velocity).scaled(1.0 / state::growth());
        let only = StyleMix { major: zero, minor: zero, minor_share: zero };
        let mix = self.state.styles.map_or(only, |styles| styles.mix(advancing));
        let stride = self.stride(mix.major, velocity);
        match advancing {
            true => self.advance(evaluation, stride, mix, velocity),
            false => self.pose(evaluation, &stride, mix, velocity),
        }
    }

    /// Moves the phases on. Events and root motion are those of the major style.
    fn advance(
        &self,
        evaluation: &Evaluation,
        mut stride: Stride,
        mix: StyleMix,
        velocity: Vector,
    ) -> Entry {
        let (zero, one, before) = (Scalar::from(0.0), Scalar::from(1.0), self.state.phases.load());
        let mut steps = self.steps(&stride, before.gait);
        if !mix.minor_share.is(0.0) {
            let minor = when(mix.minor_share, || {
                self.steps(&self.stride(mix.minor, velocity), before.gait)
            });
            steps = [0, 1].map(|phase| {
                mix.minor_share
                    .if_positive(steps[phase].lerp(minor[phase], mix.minor_share), steps[phase])
            });
        }
        let count = Scalar::from(self.state.segments as f32);
        let synced = Clock::looping(before.gait, count).advance(steps[0], zero, one).1;
        let idle = Clock::looping(before.idle, one).advance(steps[1], zero, one).1;
        self.state.phases.save(PhasesInLanes { gait: synced.time, idle: idle.time });
        if !evaluation.wants_root_motion() {
            // Only the heaviest clip fires events, so the other gaits' steps are of no use.
            let heavier = |best: (Scalar, Scalar), next: (Scalar, Scalar)| {
                (best.1.if_less(next.1, next.0, best.0), best.1.at_least(next.1))
            };
            stride.gaits = stride.gaits.into_iter().reduce(heavier).into_iter().collect();
        }
        let playheads = self.playheads(&stride, &[synced, idle], one);
        let clips = playheads.iter().map(|&own| Playing::new(self.set, own)).collect();
        Entry { clips, ..evaluation.blend(self.set, playheads) }
    }

    fn pose(
        &self,
        evaluation: &Evaluation,
        stride: &Stride,
        mix: StyleMix,
        velocity: Vector,
    ) -> Entry {
        let (zero, phases) = (Scalar::from(0.0), self.state.phases.load());
        let phases = [phases.gait, phases.idle].map(|at| Playhead::at(zero, at, 1.0.into()));
        let played = |stride: &Stride, weight: Scalar| {
            let tagged = Vec::from_iter(
                self.playheads(stride, &phases, weight).into_iter().map(|own| (own, zero)),
            );
            // A gait that is averaged to stand has each foot only half in stance.
            let averaged = self.of_style(stride.style, |style| style.idle.is_none().into());
            (
                Vec::from_iter(compact(&tagged).into_iter().map(|(own, _)| own)),
                (1.0 - stride.share) * averaged * weight,
            )
        };
        let (mut playheads, mut averaged) = played(stride, 1.0 - mix.minor_share);
        playheads.iter().skip(1).take(2).for_each(|own| evaluation.notice(own.weight));
        if !mix.minor_share.is(0.0) {
            evaluation.notice(mix.minor_share);
            let (minor, more) = when(mix.minor_share, || {
                played(&self.stride(mix.minor, velocity), mix.minor_share)
            });
            let in_fade = |weight: Scalar| mix.minor_share.if_positive(weight, zero);
            playheads.extend(
                minor.into_iter().map(|own| Playhead { weight: in_fade(own.weight), ..own }),
            );
            averaged = averaged + in_fade(more);
        }
        let mut entry = evaluation.blend(self.set, playheads);
        entry.pose.stance = entry.pose.stance + Value::splat(1.0).scaled(averaged);
        entry
    }

    /// A number of each character's style.
    fn of_style(&self, style: Scalar, number: impl Fn(&GaitSet) -> f32) -> Scalar {
        style.pick(&Vec::from_iter(self.locomotion.styles.iter().map(number)))
    }

    fn idle_seconds(&self, style: Scalar) -> Scalar {
        self.of_style(style, |own| {
            own.idle.map_or(0.0, |idle| self.locomotion.clips()[idle].duration())
        })
    }

    /// What each character's style plays at a velocity in model space.
    fn stride(&self, style: Scalar, velocity: Vector) -> Stride {
        let zero = Scalar::from(0.0);
        let (mut gaits, mut pace) = self.locomotion.styles[0].choose(velocity);
        for (index, other) in self.locomotion.styles.iter().enumerate().skip(1) {
            let is_other = (style - index as f32).abs().less(0.5);
            let (mut own, own_pace) = when(is_other, || other.choose(velocity));
            let count = gaits.len().max(own.len());
            [&mut gaits, &mut own].into_iter().for_each(|list| list.resize(count, (zero, zero)));
            for (gait, own) in gaits.iter_mut().zip(own) {
                *gait = (is_other.if_positive(own.0, gait.0), is_other.if_positive(own.1, gait.1));
            }
            pace = is_other.if_positive(own_pace, pace);
        }
        let (rate, share) = rate_and_stride(pace.abs().at_most(TOP_RATE));
        let total = gaits.iter().fold(Scalar::from(1e-30), |sum, &(_, weight)| sum + weight);
        gaits.iter_mut().for_each(|(_, weight)| *weight = *weight * (share / total));
        Stride { style, gaits, rate: pace.if_less(0.0, -rate, rate), share }
    }

    /// How far this frame moves the gaits' phase, and the idle's.
    fn steps(&self, stride: &Stride, phase: Scalar) -> [Scalar; 2] {
        let leaves =
            Vec::from_iter(stride.gaits.iter().map(|&(row, weight)| self.leaves.leaf(row, weight)));
        let (seconds, count) =
            (state::seconds() * stride.rate, (self.state.segments as f32).into());
        [
            phase_step(phase, seconds, &blended_lengths(&leaves), count),
            state::seconds() / self.idle_seconds(stride.style),
        ]
    }

    /// The clips of a stride, with their weights scaled.
    fn playheads(
        &self,
        stride: &Stride,
        [synced, idle]: &PhaseSteps,
        weight: Scalar,
    ) -> Vec<Playhead> {
        let (zero, one, styles) = (Scalar::from(0.0), Scalar::from(1.0), &self.locomotion.styles);
        let gait = |&(row, own): &(Scalar, Scalar)| {
            self.leaves.leaf(row, own * weight).playhead(synced, synced, one)
        };
        let mut playheads = Vec::from_iter(stride.gaits.iter().map(gait));
        let standing = (1.0 - stride.share) * weight;
        let has_idle = self.of_style(stride.style, |style| style.idle.is_some().into());
        if styles.iter().any(|style| style.idle.is_some()) {
            let seconds = self.idle_seconds(stride.style);
            playheads.push(Playhead {
                clip: self.of_style(stride.style, |style| clip_number(style.idle)),
                weight: standing * has_idle,
                time: idle.time * seconds,
                previous: idle.previous * seconds,
                ..*idle
            });
        }
        if styles.iter().any(|style| style.idle.is_none()) {
            // The mean of a step with each foot in front has both under the body.
            let row = self.of_style(stride.style, |style| style.ways[0].first as f32);
            let slowest = self.leaves.leaf(row, standing * (1.0 - has_idle) * 0.5);
            let step = self.locomotion.cycle.pattern.len().max(1);
            let held = [0.0, step as f32 / 2.0].map(|phase| Playhead::at(zero, phase.into(), one));
            playheads.extend(held.map(|held| slowest.playhead(&held, &held, one)));
        }
        playheads
    }
}
