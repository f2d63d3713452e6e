//! The locomotion operation: picks gaits, their cadence and their stride for a velocity, in lanes.

use super::cadence::{STAIR_SLOPES, on_stairs};
use super::steering::{Course, Steering, StoredWaypoint};
use super::stepping::{Circumstances, PAUSE, RhythmInLanes, Stepper};
use super::styles::{StyleMix, StyleState};
use super::table::{Blend, GaitTable};
use super::{Locomotion, Waypoint};
use crate::cycle::leaves::compact;
use crate::operation::feet::Footsteps;
use crate::operation::{Clock, Declarations, Entry, Evaluation, Playing};
use crate::pose::{Playhead, clip_number};
use crate::state;
use throng_kernels::{Quad, Scalar, Vector, when};
use xxhash_rust::xxh3::xxh3_64;

/// A walk without an idle stands as it is at this share of a step, when the hips are still high and
/// the swinging foot is level again.
const STANDING_PHASE: f32 = 0.75;

/// Where a program keeps its locomotion.
#[derive(Clone, Copy)]
pub(crate) struct WalkState {
    steering: Steering,
    stepping: Stepper,
    /// A locomotion with one style stores none.
    styles: Option<StyleState>,
    pub style_count: usize,
    /// The yaw in model space that the character faces.
    pub ahead: f32,
}

impl WalkState {
    /// Sets a character going at a velocity of x and z, at the phases that `seed` picks.
    pub fn start(&self, state: &mut [Quad], velocity: [f32; 2], seed: u64) {
        self.steering.start(state, velocity);
        let bits = xxh3_64(&seed.to_le_bytes());
        let phases = [bits, bits >> 16].map(|bits| f32::from(bits as u16) / 65_536.0);
        self.stepping.start(state, velocity[0].hypot(velocity[1]), phases);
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
    table: GaitTable,
}

impl WalkOperation {
    pub fn new(locomotion: &Locomotion, declared: &mut Declarations) -> Self {
        let state = WalkState {
            steering: Steering::new(&mut declared.state),
            stepping: Stepper::new(&mut declared.state, locomotion.steps),
            styles: (locomotion.styles.len() > 1).then(|| StyleState::new(&mut declared.state)),
            style_count: locomotion.styles.len(),
            ahead: locomotion.ahead(),
        };
        let meaning = (locomotion.steps, Vec::from_iter(locomotion.style_names()));
        declared.state.meaning.extend(format!("{meaning:?}").bytes());
        Self {
            state,
            locomotion: locomotion.clone(),
            set: declared.clip_set(&locomotion.clips),
            table: GaitTable::new(locomotion, &mut declared.tables),
        }
    }

    /// The walking pose, after this frame's step if the pass takes one.
    pub fn record(&self, evaluation: &Evaluation) -> Entry {
        match evaluation.pass.advances() {
            true => self.advance(evaluation),
            false => self.pose(evaluation),
        }
    }

    /// What planted feet need to know of the steps. It is work that the pose has done already.
    pub fn footsteps(&self, evaluation: &Evaluation) -> Footsteps {
        let (course, rhythm) = (self.state.steering.course(), self.state.stepping.load());
        let mix = self.mix(false);
        let [share, x, z] = mixed(mix, |style| {
            let blend = self.blend(evaluation, style, &course);
            let share = blend.share(rhythm.cadence) * rhythm.presence;
            let [x, _, z] = blend.stride().scaled(share).split();
            [share.abs(), x, z]
        });
        let stride = Vector::level(x, z).scaled(state::growth());
        Footsteps {
            is_left: rhythm.is_left(),
            played: rhythm.played,
            progress: rhythm.progress,
            landing: 1.0 - PAUSE,
            swing: rhythm.swing,
            presence: rhythm.presence,
            share,
            stride: course.rotation.rotate(stride),
            travel: course.velocity.scaled(rhythm.presence / rhythm.cadence),
            spread: course.rotation.rotate(
                self.table.spread(mix.major).scaled((rhythm.presence - share) * state::growth()),
            ),
            ahead: course.rotation.rotate([self.state.ahead.sin(), 0.0, self.state.ahead.cos()]),
            slope: course.slope,
        }
    }

    fn mix(&self, advancing: bool) -> StyleMix {
        let zero = Scalar::from(0.0);
        let only = StyleMix { major: zero, minor: zero, minor_share: zero };
        self.state.styles.map_or(only, |styles| styles.mix(advancing))
    }

    fn blend(&self, evaluation: &Evaluation, style: Scalar, course: &Course) -> Blend<'_> {
        let velocity =
            course.rotation.inverse().rotate(course.velocity).scaled(1.0 / state::growth());
        self.table.blend(style, velocity, evaluation.declared.bearing.is_some())
    }

    /// Moves the steps on. Events and root motion are those of the major style.
    fn advance(&self, evaluation: &Evaluation) -> Entry {
        let (zero, one, bearing) =
            (Scalar::from(0.0), Scalar::from(1.0), evaluation.declared.bearing);
        let steered = self.state.steering.advance(self.state.ahead);
        let (course, mix) = (&steered.course, self.mix(true));
        let [level, limp, swing, idle_rate] = mixed(mix, |style| {
            let blend = self.blend(evaluation, style, course);
            [blend.cadence(), blend.limp(), blend.swing(), 1.0 / self.idle_seconds(style)]
        });
        let cadence = bearing.map_or(level, |bearing| {
            let (slope, speed) = (course.slope.abs(), course.velocity.length());
            let is_steep = slope - STAIR_SLOPES[0];
            let climbing = when(is_steep, || on_stairs(level, speed, slope, bearing.load().shift));
            is_steep.if_positive(climbing, level)
        });
        let circumstances = Circumstances {
            cadence,
            limp,
            swing,
            velocity: course.velocity,
            leg: state::growth() * self.locomotion.leg,
            rotation: course.rotation,
            ahead: self.state.ahead,
            stagger: self.table.stagger(mix.major),
            quickness: self.table.quickness(),
            is_planted: bearing.is_some(),
        };
        let stepped = self.state.stepping.advance(steered.lead(), &steered.change, &circumstances);
        let idle = Clock::looping(stepped.rhythm.idle, one);
        let idle = idle.advance(state::seconds() * idle_rate, zero, one).1;
        self.state.steering.save(&steered, stepped.lead);

        let mut blend = self.blend(evaluation, mix.major, course);
        let share = blend.share(stepped.rhythm.cadence) * stepped.rhythm.presence;
        let played = self.playheads(&blend, [stepped.phase, idle], share.abs(), one);
        let gaits = blend.gaits.iter().fold(zero, |count, (_, weight)| count + weight.greater(0.0));
        let standing =
            share.abs().if_less(1.0, ((played.len() - blend.gaits.len()) as f32).into(), zero);
        let clips = share.abs().if_positive(gaits + standing, standing);
        self.state.stepping.save(RhythmInLanes { idle: idle.time, clips, ..stepped.rhythm });
        let mut entry = evaluation.blend(self.set, played);
        entry.pose.motion = share.if_less(0.0, -entry.pose.motion, entry.pose.motion);

        // The heaviest gait fires the events of every step, however little of the pose it has.
        let heavier = |best: (Scalar, Scalar), next: (Scalar, Scalar)| {
            (best.1.if_less(next.1, next.0, best.0), best.1.at_least(next.1))
        };
        blend.gaits =
            Vec::from_iter(blend.gaits.into_iter().reduce(heavier).map(|(row, _)| (row, one)));
        let firing = self.playheads(&blend, [stepped.phase, idle], stepped.moved, one);
        let firing = firing.into_iter().filter(|own| own.previous != own.time);
        Entry { clips: firing.map(|own| Playing::new(self.set, own)).collect(), ..entry }
    }

    fn pose(&self, evaluation: &Evaluation) -> Entry {
        let (zero, one, stepping) = (Scalar::from(0.0), Scalar::from(1.0), &self.state.stepping);
        let (course, rhythm, mix) =
            (self.state.steering.course(), stepping.load(), self.mix(false));
        let played = |style: Scalar, weight: Scalar| {
            let blend = self.blend(evaluation, style, &course);
            let (share, mut phase) = (blend.share(rhythm.cadence), stepping.phase(&rhythm)[0]);
            if self.locomotion.styles.iter().any(|style| style.ways.len() == 1) {
                // Backwards, each foot is still in the air at the same time: this reflects the
                // phase about the middle of the right foot's swing.
                phase = share.if_less(0.0, stepping.wrapped(2.0 - rhythm.swing - phase)[0], phase);
            }
            let phases = [phase, rhythm.idle].map(|at| Playhead::at(zero, at, one));
            let all = self.playheads(&blend, phases, (share * rhythm.presence).abs(), weight);
            let tagged = Vec::from_iter(all.into_iter().map(|own| (own, zero)));
            Vec::from_iter(compact(&tagged).into_iter().map(|(own, _)| own))
        };
        let mut playheads = played(mix.major, 1.0 - mix.minor_share);
        (1..playheads.len().min(3))
            .for_each(|count| evaluation.notice(rhythm.clips - count as f32));
        if !mix.minor_share.is(0.0) {
            evaluation.notice(mix.minor_share);
            let minor = when(mix.minor_share, || played(mix.minor, mix.minor_share));
            let in_fade = |weight: Scalar| mix.minor_share.if_positive(weight, zero);
            playheads.extend(
                minor.into_iter().map(|own| Playhead { weight: in_fade(own.weight), ..own }),
            );
        }
        let mut entry = evaluation.blend(self.set, playheads);
        entry.pose.walking = one;
        entry
    }

    fn idle_seconds(&self, style: Scalar) -> Scalar {
        self.table.of_style(style, |own| {
            own.idle.map_or(0.0, |idle| self.locomotion.clips()[idle].duration())
        })
    }

    /// The clips of a blend at the gaits' phase and the idle's. `share` is the gaits' against
    /// standing, and `weight` scales them all.
    fn playheads(
        &self,
        blend: &Blend,
        [synced, idle]: [Playhead; 2],
        share: Scalar,
        weight: Scalar,
    ) -> Vec<Playhead> {
        let (zero, one, styles) = (Scalar::from(0.0), Scalar::from(1.0), &self.locomotion.styles);
        let (table, standing) = (&self.table, (1.0 - share) * weight);
        let gait = |&(row, own): &(Scalar, Scalar)| {
            table.leaf(row, own * (share * weight)).playhead(&synced, &synced, one)
        };
        let mut playheads = Vec::from_iter(blend.gaits.iter().map(gait));
        let has_idle = table.of_style(blend.style, |style| style.idle.is_some().into());
        if styles.iter().any(|style| style.idle.is_some()) {
            let seconds = self.idle_seconds(blend.style);
            playheads.push(Playhead {
                clip: table.of_style(blend.style, |style| clip_number(style.idle)),
                weight: standing * has_idle,
                time: idle.time * seconds,
                previous: idle.previous * seconds,
                ..idle
            });
        }
        if styles.iter().any(|style| style.idle.is_none()) {
            // The mean of the same moment on each foot has both under the body.
            let row = table.of_style(blend.style, |style| style.ways[0].first as f32);
            let slowest = table.leaf(row, standing * (1.0 - has_idle) * 0.5);
            let held =
                [0.0, 1.0].map(|step| Playhead::at(zero, (step + STANDING_PHASE).into(), one));
            playheads.extend(held.map(|held| slowest.playhead(&held, &held, one)));
        }
        playheads
    }
}

/// Some numbers of each character's style, blended through a fade.
fn mixed<const N: usize>(mix: StyleMix, of_style: impl Fn(Scalar) -> [Scalar; N]) -> [Scalar; N] {
    let major = of_style(mix.major);
    if mix.minor_share.is(0.0) {
        return major;
    }
    let minor = when(mix.minor_share, || of_style(mix.minor));
    std::array::from_fn(|at| {
        mix.minor_share.if_positive(major[at].lerp(minor[at], mix.minor_share), major[at])
    })
}
