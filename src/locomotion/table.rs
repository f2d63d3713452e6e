//! What is known of each gait and style, for a tape to look up and to blend.

use super::Locomotion;
use super::cadence::{Demand, USUAL_LEG};
use super::choice::Choice;
use super::footfalls::WALKING_SWINGS;
use super::ways::{Gait, GaitSet};
use crate::cycle::leaves::{Leaf, LeafRecord, Leaves};
use crate::operation::{NumberTable, Shelf};
use crate::{Clip, Limb};
use throng_kernels::{Quad, Scalar, Vector, when};

/// A walker's step grows to the first number of legs, beyond which the hips would have to plunge. A
/// gait that was made with a longer one keeps it up to the second.
const LONGEST_WALKING_STEPS: [f32; 2] = [0.9, 1.02];
/// A runner's grows to this many times its own.
const LONGEST_RUNNING_STEP: f32 = 1.15;
/// A foot cannot pass the other, so without a gait that does, a side step is at most this many legs.
const LONGEST_SIDE_STEP: f32 = 0.25;
/// Nobody steps with the feet more legs apart than this, however the idle stands.
const WIDEST_STEP: f32 = 0.26;
/// A run has its whole flight at this many times the fastest walk.
const FULL_FLIGHT: f32 = 1.15;

/// The numbers of a gait's row. Those without a comment are as [`super::footfalls::Footfalls`] has them.
#[derive(Clone, Copy)]
enum GaitNumber {
    StepSeconds,
    Limp,
    Swing,
    /// The longest step that planted feet may make of its own.
    LongestStep,
    /// The travel of two steps in model space.
    StrideX,
    StrideZ,
}

pub(super) struct GaitTable {
    locomotion: Locomotion,
    /// Both have a row for each clip.
    leaves: Leaves,
    numbers: NumberTable,
    /// For each style, how many metres its idle has the left foot to the left of the right one, and
    /// ahead of it.
    stances: Vec<[f32; 2]>,
}

/// What one style plays at a velocity.
pub(super) struct Blend<'a> {
    table: &'a GaitTable,
    pub style: Scalar,
    /// Indices of clips, with weights that sum to one.
    pub gaits: Vec<(Scalar, Scalar)>,
    pace: Scalar,
    haste: Scalar,
    /// In model space.
    velocity: Vector,
    is_planted: bool,
}

impl GaitTable {
    pub fn new(locomotion: &Locomotion, quads: &mut Vec<Quad>) -> Self {
        // An idle's row is never played, and repeats the first so that the tables stay as plain.
        let first = locomotion.gaits[0].as_ref();
        let gaits = || locomotion.gaits.iter().filter_map(|gait| gait.as_ref().or(first));
        let leaf = |(place, gait): (usize, &Gait)| LeafRecord {
            clip: Some(place),
            duration: gait.clip.duration(),
            source: Some(0),
            timing: Some(gait.footfalls.timing(locomotion.steps)),
        };
        let numbers = |gait: &Gait| {
            let (own, step) = (&gait.footfalls, gait.step());
            let [least, most] = LONGEST_WALKING_STEPS.map(|legs| legs * locomotion.leg);
            let longest = match own.is_run {
                true => step * LONGEST_RUNNING_STEP,
                false => step.clamp(least, most),
            };
            let [x, z] = [gait.angle.sin(), gait.angle.cos()].map(|part| 2.0 * step * part);
            vec![own.step_seconds(), own.limp(), own.swing, longest, x, z]
        };
        let stance = |style: &GaitSet| {
            style
                .idle
                .and_then(|idle| stance(&locomotion.clips()[idle], locomotion.ahead()))
                .unwrap_or_default()
        };
        Self {
            locomotion: locomotion.clone(),
            leaves: Leaves::new(quads, &Vec::from_iter(gaits().enumerate().map(leaf))),
            numbers: NumberTable::new(Shelf::Program, quads, &Vec::from_iter(gaits().map(numbers))),
            stances: locomotion.styles.iter().map(stance).collect(),
        }
    }

    pub fn leaf(&self, row: Scalar, weight: Scalar) -> Leaf {
        self.leaves.leaf(row, weight)
    }

    /// A number of each character's style.
    pub fn of_style(&self, style: Scalar, number: impl Fn(&GaitSet) -> f32) -> Scalar {
        style.pick(&Vec::from_iter(self.locomotion.styles.iter().map(number)))
    }

    /// See [`super::stepping::Circumstances::stagger`].
    pub fn stagger(&self, style: Scalar) -> Scalar {
        style.pick(&Vec::from_iter(
            self.stances.iter().map(|[_, ahead]| ahead / self.locomotion.leg),
        ))
    }

    /// How far a style's idle has the left foot from where a walker's would be, in model space.
    pub fn spread(&self, style: Scalar) -> Vector {
        let (sin, cos) = self.locomotion.ahead().sin_cos();
        let [x, z] = [[cos, sin], [-sin, cos]].map(|[of_left, of_ahead]| {
            let part = |&[left, ahead]: &[f32; 2]| {
                let wide = (left - self.locomotion.leg * WIDEST_STEP).max(0.0);
                (wide * of_left + ahead * of_ahead) / 2.0
            };
            style.pick(&Vec::from_iter(self.stances.iter().map(part)))
        });
        Vector::level(x, z)
    }

    /// See [`Demand::quickness`].
    pub fn quickness(&self) -> f32 {
        (USUAL_LEG / self.locomotion.leg).sqrt()
    }

    /// What each character's style plays at a velocity in model space.
    pub fn blend(&self, style: Scalar, velocity: Vector, is_planted: bool) -> Blend<'_> {
        let (zero, styles) = (Scalar::from(0.0), &self.locomotion.styles);
        let Choice { mut gaits, mut pace, mut haste } = styles[0].choose(velocity, is_planted);
        for (index, other) in styles.iter().enumerate().skip(1) {
            let is_other = (style - index as f32).abs().less(0.5);
            let mut own = when(is_other, || other.choose(velocity, is_planted));
            let count = gaits.len().max(own.gaits.len());
            [&mut gaits, &mut own.gaits]
                .into_iter()
                .for_each(|all| all.resize(count, (zero, zero)));
            for (gait, own) in gaits.iter_mut().zip(own.gaits) {
                *gait = (is_other.if_positive(own.0, gait.0), is_other.if_positive(own.1, gait.1));
            }
            pace = is_other.if_positive(own.pace, pace);
            haste = is_other.if_positive(own.haste, haste);
        }
        let total = gaits.iter().fold(zero, |sum, &(_, weight)| sum + weight);
        gaits.iter_mut().for_each(|(_, weight)| *weight = *weight * (1.0 / total));
        Blend { table: self, style, gaits, pace, haste, velocity, is_planted }
    }

    fn longest_side_step(&self, style: &GaitSet) -> f32 {
        let Locomotion { gaits, leg, .. } = &self.locomotion;
        let places = style.ways.iter().flat_map(|way| way.first..way.first + way.speeds.len());
        let aside = |gait: &Gait| gait.step() * (gait.angle - self.locomotion.ahead()).sin().abs();
        places
            .filter_map(|place| gaits[place].as_ref())
            .map(aside)
            .fold(leg * LONGEST_SIDE_STEP, f32::max)
    }
}

/// How far the left ankle is to the left of the right one at the start of a humanoid's clip, and how
/// far ahead of it.
fn stance(idle: &Clip, ahead: f32) -> Option<[f32; 2]> {
    let (skeleton, places) = (idle.skeleton(), idle.first_positions());
    let ankle = |limb: Limb| Some(places[limb.bones(&skeleton).ok()?.end]);
    let (left, right, (sin, cos)) =
        (ankle(Limb::LeftLeg)?, ankle(Limb::RightLeg)?, ahead.sin_cos());
    let (x, z) = (left[0] - right[0], left[2] - right[2]);
    (x + z).is_finite().then_some([x * cos - z * sin, x * sin + z * cos])
}

impl Blend<'_> {
    fn mean(&self, column: GaitNumber) -> Scalar {
        let read = |row: Scalar| self.table.numbers.read(row, column as usize);
        let first = read(self.gaits[0].0);
        // What all gaits agree on needs no blending.
        if first.is_constant() && self.gaits.iter().all(|&(row, _)| read(row) == first) {
            return first;
        }
        self.gaits.iter().fold(0.0.into(), |sum, &(row, weight)| read(row).mul_add(weight, sum))
    }

    pub fn limp(&self) -> Scalar {
        self.mean(GaitNumber::Limp)
    }

    /// The steps a second on level ground.
    pub fn cadence(&self) -> Scalar {
        let (table, speed) = (self.table, self.velocity.length());
        let own = 1.0 / self.mean(GaitNumber::StepSeconds);
        let least = match self.is_planted {
            true => {
                let (sin, cos) = table.locomotion.ahead().sin_cos();
                let aside = self.velocity.dot([cos, 0.0, -sin].into()).abs();
                let longest = table.of_style(self.style, |style| table.longest_side_step(style));
                (speed / self.mean(GaitNumber::LongestStep)).at_least(aside / longest)
            }
            // Only planting can make a step longer than the gait has it.
            false => self.pace.abs() * own,
        };
        Demand { haste: self.haste, own, speed, least, quickness: table.quickness() }.cadence()
    }

    /// The share of their own stride that the gaits take at a cadence, which is their weight against
    /// standing. It is negative where they play backwards.
    pub fn share(&self, cadence: Scalar) -> Scalar {
        /// A share this near to all of it is all, so that rounding costs no sample of the idle.
        const NEARLY: f32 = 0.995;
        let share = self.pace / (cadence * self.mean(GaitNumber::StepSeconds));
        (share * (1.0 / NEARLY)).clamp(-1.0, 1.0)
    }

    /// The travel of the gaits in two steps, in model space.
    pub fn stride(&self) -> Vector {
        Vector::level(self.mean(GaitNumber::StrideX), self.mean(GaitNumber::StrideZ))
    }

    /// For how many steps a foot is in the air. A run that is played at a walker's speed does not fly.
    pub fn swing(&self) -> Scalar {
        let fastest_walk = self.table.of_style(self.style, |style| style.fastest_walk);
        let flight = (self.velocity.length() / fastest_walk - 1.0).at_least(0.0);
        self.mean(GaitNumber::Swing)
            .at_most(flight.mul_add(1.0 / (FULL_FLIGHT - 1.0), WALKING_SWINGS[2]))
    }
}
