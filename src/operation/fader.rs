//! Cross-fades that can be interrupted, in lanes.
//!
//! A fader has a newest setting and a few older ones. Starting a fade moves the newest into a free
//! older place, and from then on the older weights shrink together. The settings themselves are
//! kept by the fader's user, who moves them as [`Shift`] says.

use crate::state::{Advance, Field, Host, StateLayout, fields};
use throng_kernels::{Quad, Scalar, Value};

/// The lightest setting is faded out within this time when a new fade needs its place.
pub(crate) const HURRY_SECONDS: f32 = 0.1;
/// The rate of a fade that takes no time.
pub(crate) const AT_ONCE: f32 = 1e9;

fields! {
    struct FadeClock / FadeClockInLanes {
        /// Of the newest setting's fade, from 0 to 1.
        progress: f32,
        /// Progress per second.
        rate: f32,
        /// The rate of a fade that waits to start, or 0.
        waiting: f32,
    }
}

/// Where a fader is in the state.
#[derive(Clone, Copy)]
pub(crate) struct Fader {
    /// The weight of each older setting.
    weights: Field<Quad, Advance>,
    clock: Field<FadeClock, Advance>,
    /// How many older settings there are, from 1 to 4.
    pub older: usize,
}

/// A fader's state in lanes.
#[derive(Clone)]
pub(crate) struct Fade {
    /// The weight of each older setting; the newest has the rest.
    pub weights: Vec<Scalar>,
    clock: FadeClockInLanes,
}

/// How settings move in one step.
pub(crate) struct Shift {
    /// 1 where the waiting setting becomes the newest.
    pub starts: Scalar,
    /// For each older place, 1 where the newest setting moves into it.
    pub takes: Vec<Scalar>,
}

impl Fader {
    /// A fader, and a number for its user's host that is loaded along with it.
    pub fn new(layout: &mut StateLayout, older: usize) -> (Self, Field<f32, Host>) {
        let weights = layout.advance([0.0; 4]);
        let over = FadeClock { progress: 1.0, rate: 0.0, waiting: 0.0 };
        let (clock, spare) = layout.advance_beside_host(over, 0.0);
        (Self { weights, clock, older }, spare)
    }

    /// The rate of a fade that takes this long.
    pub fn rate(seconds: f32) -> f32 {
        // A rate of 0 would read as no fade at all.
        if seconds > 0.0 { seconds.recip().clamp(1e-6, AT_ONCE) } else { AT_ONCE }
    }

    /// Makes a fade wait for the next step, in place of any that is waiting already.
    pub fn request(&self, state: &mut [Quad], seconds: f32) {
        self.clock.reset(state).waiting = Self::rate(seconds);
    }

    #[inline]
    pub fn is_waiting(&self, state: &[Quad]) -> bool {
        self.clock.read(state).waiting > 0.0
    }

    /// Whether no fade is under way or waiting.
    #[inline]
    pub fn is_steady(&self, state: &[Quad]) -> bool {
        *self.weights.read(state) == [0.0; 4] && !self.is_waiting(state)
    }

    pub fn load(&self) -> Fade {
        let clock = self.clock.load();
        Fade { weights: self.weights.load().split()[..self.older].to_vec(), clock }
    }

    pub fn save(&self, fade: &Fade) {
        let weight = |place: usize| fade.weights.get(place).copied().unwrap_or(0.0.into());
        self.weights.save(Value::join(std::array::from_fn(weight)));
        self.clock.save(fade.clock);
    }
}

impl Fade {
    /// The weight of all older settings together.
    pub fn fading(&self) -> Scalar {
        self.weights.iter().fold(0.0.into(), |sum: Scalar, &weight| sum + weight)
    }

    pub fn newest(&self) -> Scalar {
        (1.0 - self.fading()).at_least(0.0)
    }

    /// Positive where a fade is under way or waiting.
    pub fn busy(&self) -> Scalar {
        self.fading() + self.clock.waiting
    }

    /// Starts the waiting fade if there is room, and moves on by `seconds`.
    pub fn advance(&self, seconds: Scalar) -> (Self, Shift) {
        let FadeClockInLanes { progress, rate, waiting } = self.clock;
        let zero = Scalar::from(0.0);
        let wanted = waiting.greater(0.0);
        let at_once = 1.0 - waiting.less(AT_ONCE);
        // The newest setting takes the first older place that has no weight.
        let (mut unplaced, mut takes) = (wanted, Vec::new());
        for &weight in &self.weights {
            takes.push(unplaced * (1.0 - weight.greater(0.0)));
            unplaced = unplaced - takes[takes.len() - 1];
        }
        let starts = (wanted - unplaced).at_least(at_once);
        let before = starts.if_positive(zero, progress);
        let rate = starts.if_positive(waiting, rate);
        let progress = rate.mul_add(seconds.abs(), before).at_least(at_once).at_most(1.0);
        // The curve is symmetric, so what is left of it is the curve of what is left.
        let keep = (1.0 - progress).smooth() / (1.0 - before).smooth().at_least(1e-30);
        let mut weights = Vec::from_iter(
            self.weights
                .iter()
                .zip(&takes)
                .map(|(&weight, &takes)| takes.mul_add(self.newest(), weight) * keep),
        );

        // Where a fade found no place, the first of the lightest settings is hurried out.
        let lightest =
            weights.iter().fold(Scalar::from(1.0), |lightest, &weight| lightest.at_most(weight));
        let mut hurry = (wanted - starts) * seconds.abs() / HURRY_SECONDS;
        for weight in &mut weights {
            let cut = lightest.if_less(*weight, zero, hurry);
            (*weight, hurry) = ((*weight - cut).at_least(0.0), hurry - cut);
        }
        let clock = FadeClockInLanes { progress, rate, waiting: starts.if_positive(zero, waiting) };
        (Self { weights, clock }, Shift { starts, takes })
    }
}
