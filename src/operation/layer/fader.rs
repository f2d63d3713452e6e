//! Cross-fades that can be interrupted, in lanes.
//!
//! A fader has a newest voice and a few older ones. Starting a fade moves the newest into a free
//! older place, and from then on the older weights shrink together. What a voice plays is kept by
//! the fader's user, who moves it as [`Shift`] says.

use super::state::{Template, number};
use throng_kernels::{Quad, Scalar, Value, io};

/// The lightest voice is faded out within this time when a new fade needs its place.
pub(crate) const HURRY_SECONDS: f32 = 0.1;
/// The rate of a fade that takes no time.
pub(crate) const AT_ONCE: f32 = 1e9;

/// Two quads of state: the older voices' weights, then the fields of [`Fade`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fader {
    quad: usize,
    /// How many older voices there are, from 1 to 4.
    pub older: usize,
}

/// A fader's state.
#[derive(Clone)]
pub(crate) struct Fade {
    /// The weight of each older voice; the newest has the rest.
    pub weights: Vec<Scalar>,
    /// From 0 to 1.
    pub progress: Scalar,
    /// Progress per second.
    pub rate: Scalar,
    /// The rate of a fade that waits to start, or 0.
    pub waiting: Scalar,
}

/// How voices move in one step.
pub(crate) struct Shift {
    /// 1 where the waiting voice becomes the newest.
    pub starts: Scalar,
    /// For each older place, 1 where the newest voice moves into it.
    pub takes: Vec<Scalar>,
}

impl Fader {
    pub fn new(state: &mut Template, older: usize) -> Self {
        Self { quad: state.add_quads([[0.0; 4], [1.0, 0.0, 0.0, 0.0]]), older }
    }

    /// The rate of a fade that takes this long.
    pub fn rate(seconds: f32) -> f32 {
        if seconds > 0.0 { seconds.recip().clamp(1e-6, AT_ONCE) } else { AT_ONCE }
    }

    /// Makes a fade wait for the next step, in place of any that is waiting already.
    pub fn request(&self, state: &mut [Quad], seconds: f32) {
        state[self.quad + 1][2] = Self::rate(seconds);
    }

    pub fn is_waiting(&self, state: &[Quad]) -> bool {
        state[self.quad + 1][2] > 0.0
    }

    /// The index of a number that the fader leaves to its user.
    pub fn spare(&self) -> usize {
        4 * self.quad + 7
    }

    /// Whether no fade is under way or waiting.
    #[inline]
    pub fn is_steady(&self, state: &[Quad]) -> bool {
        state[self.quad] == [0.0; 4] && !self.is_waiting(state)
    }

    pub fn load(&self) -> Fade {
        let [progress, rate, waiting, _] = io::load(self.quad + 1).split();
        Fade {
            weights: io::load(self.quad).split()[..self.older].to_vec(),
            progress,
            rate,
            waiting,
        }
    }

    pub fn save(&self, fade: &Fade) {
        io::save(
            self.quad,
            Value::join(std::array::from_fn(|place| {
                fade.weights.get(place).copied().unwrap_or(0.0.into())
            })),
        );
        io::save(
            self.quad + 1,
            Value::join([fade.progress, fade.rate, fade.waiting, number(self.spare())]),
        );
    }
}

impl Fade {
    /// The weight of all older voices together.
    pub fn fading(&self) -> Scalar {
        self.weights.iter().fold(0.0.into(), |sum: Scalar, &weight| sum + weight)
    }

    pub fn newest(&self) -> Scalar {
        (1.0 - self.fading()).at_least(0.0)
    }

    /// Starts the waiting fade if there is room, and moves on by `seconds`.
    pub fn advance(&self, seconds: Scalar) -> (Self, Shift) {
        let (zero, wanted) = (Scalar::from(0.0), self.waiting.greater(0.0));
        let at_once = 1.0 - self.waiting.less(AT_ONCE);
        let (mut unplaced, mut takes) = (wanted, Vec::new());
        for &weight in &self.weights {
            takes.push(unplaced * (1.0 - weight.greater(0.0)));
            unplaced = unplaced - takes[takes.len() - 1];
        }
        let starts = (wanted - unplaced).at_least(at_once);
        let (before, rate) =
            (starts.if_positive(zero, self.progress), starts.if_positive(self.waiting, self.rate));
        let progress = rate.mul_add(seconds.abs(), before).at_least(at_once).at_most(1.0);
        // The curve is symmetric, so what is left of it is the curve of what is left.
        let keep = (1.0 - progress).smooth() / (1.0 - before).smooth().at_least(1e-30);
        let mut weights = Vec::from_iter(
            self.weights
                .iter()
                .zip(&takes)
                .map(|(&weight, &takes)| takes.mul_add(self.newest(), weight) * keep),
        );

        let lightest =
            weights.iter().fold(Scalar::from(1.0), |lightest, &weight| lightest.at_most(weight));
        let mut hurry = (wanted - starts) * seconds.abs() / HURRY_SECONDS;
        for weight in &mut weights {
            let cut = lightest.if_less(*weight, zero, hurry);
            (*weight, hurry) = ((*weight - cut).at_least(0.0), hurry - cut);
        }
        (
            Self { weights, progress, rate, waiting: starts.if_positive(zero, self.waiting) },
            Shift { starts, takes },
        )
    }
}
