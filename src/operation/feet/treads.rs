//! Moves a walker's landing along its heading until the whole foot is on one tread.

use super::foot::Foot;
use super::footsteps::Footsteps;
use super::ground::Plane;
use throng_kernels::{Scalar, Vector, when};

// Lengths are shares of the leg's.

/// A lower step than this is a bump, which a foot may stand across.
pub(super) const LOWEST_STEP: f32 = 0.05;
/// A foot keeps this far from an edge, so that it need not be moved again in the next frame.
const MARGIN: f32 = 0.01;
/// A foot is not moved further than this, which is about a tread, if the edge leaves a choice.
const LONGEST_SHIFT: f32 = 0.35;
/// More than this between the feet is two treads, which nobody takes in a step that is shorter than
/// the next.
const HIGHEST_STEP: f32 = 0.3;
const TWO_TREADS: f32 = 0.6;
/// A landing that is too high or too deep comes back this far in each pose.
const RETREAT: f32 = 0.1;
/// A foot is taken to be this long from ankle to toe joint, at least and at most, so that it has a
/// length in a rig without toes, and fits a tread in one with the feet of a clown.
const FOOT_LENGTHS: [f32; 2] = [0.14, 0.22];

/// How far a foot needs ground behind and ahead of its ankle, in lengths from ankle to toe joint: on
/// the level, and how much further ahead both ends are on the way upstairs. People go up with the heel
/// over the edge, and down with the toes over it.
const EXTENT: [f32; 2] = [-0.28, 1.35];
const UPSTAIRS: f32 = 0.19;
/// The host's slope from which that holds in full, and that from which treads are looked for.
const STAIR_SLOPE: f32 = 0.3;
const LEAST_SLOPE: f32 = 0.15;
/// On stairs it counts as at most these metres at size 1, so that the extent fits a tread of 27 cm.
const STAIR_FOOT: f32 = 0.15;
/// After this share of its swing a foot keeps to its tread.
const LAST_CHOICE: f32 = 0.4;
/// Each halves the stretch of the sole in which an edge may be. Four find it within 1.5 cm.
const BISECTIONS: usize = 4;

/// Where a foot means to come down.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    /// The ankle's place, with the shift.
    pub ankle: Vector,
    /// How far it has been moved ahead.
    pub shift: Scalar,
    /// How far the foot's ends are ahead of the ankle.
    extent: [Scalar; 2],
    ahead: Vector,
    leg: Scalar,
    /// 1 while there is time to choose another tread.
    is_open: Scalar,
}

impl Footprint {
    pub fn new([foot, other]: [&Foot; 2], steps: &Footsteps, shift: Scalar) -> Self {
        // A swinging foot's home wanders with the shape of the swing, and settles only at its end.
        // Until then the standing foot's says better where this one will land.
        let late = foot.plan.swung * foot.plan.swung;
        let wander = (other.home() + other.plan.narrowed - foot.home() - foot.plan.narrowed)
            .dot(steps.ahead)
            * (1.0 - late * late);
        let [shortest, longest] = FOOT_LENGTHS.map(|share| foot.length * share);
        let stairs = (steps.slope * (1.0 / STAIR_SLOPE)).clamp(-1.0, 1.0);
        let sole = foot.sole.length().clamp(shortest, longest);
        let (sole, ahead) =
            (sole.lerp(sole.at_most(foot.size * STAIR_FOOT), stairs.abs()), stairs * UPSTAIRS);
        Self {
            ankle: steps.ahead.mul_add(shift + wander, foot.home() + foot.plan.aim),
            shift,
            extent: EXTENT.map(|end| (ahead + end) * sole),
            ahead: steps.ahead,
            leg: foot.length,
            is_open: foot.plan.swung.less(LAST_CHOICE),
        }
    }

    fn at(&self, along: Scalar) -> Vector {
        self.ahead.mul_add(along, self.ankle)
    }

    pub fn tip(&self) -> Vector {
        self.at(self.extent[1])
    }
}

/// The search for both feet's treads.
pub(super) struct Treads<'a> {
    pub steps: &'a Footsteps,
    pub prints: [Footprint; 2],
    /// The ground under their tips.
    pub tips: [Plane; 2],
    /// The ground that each foot has now.
    pub grounds: [Plane; 2],
    /// 1 for a foot that looks for a landing, else 0.
    pub seeks: [Scalar; 2],
    /// Positive where the grounds say nothing.
    pub fresh: Scalar,
    /// The character's height.
    pub level: Scalar,
}

impl Treads<'_> {
    /// For each foot, the ground to land on and its new shift. The host is asked again only for a
    /// block in which someone is near a step.
    pub fn find(&self) -> [(Plane, Scalar); 2] {
        let suspects = [0, 1].map(|side| {
            let print = &self.prints[side];
            let (other, tip) = (&self.grounds[1 - side], &self.tips[side]);
            // Where a hill is steepest, planes that are a stride apart pass each other too.
            let hill = (tip.point - other.point).dot(tip.slope).abs();
            let rise = hill.mul_add(-0.5, other.step_to(tip).abs());
            let is_steep = (self.steps.slope.abs() - LEAST_SLOPE).at_least(self.fresh);
            print.leg.mul_add(-LOWEST_STEP, rise).at_least(print.shift.abs()).at_least(is_steep)
                * self.seeks[side]
        });
        let found = when(suspects[0].at_least(suspects[1]), || self.fit(suspects));
        [0, 1].map(|side| {
            let ((plane, shift), suspect) = (&found[side], suspects[side]);
            let shift = suspect.if_positive(*shift, self.prints[side].shift);
            (self.tips[side].switched(suspect, plane), shift)
        })
    }

    fn fit(&self, suspects: [Scalar; 2]) -> [(Plane, Scalar); 2] {
        let heels = Plane::under(self.prints.map(|print| print.at(print.extent[0])), self.level);
        let straddles = [0, 1].map(|side| {
            let step = heels[side].step_to(&self.tips[side]).abs();
            step.greater(self.prints[side].leg * LOWEST_STEP) * suspects[side].greater(0.0)
        });
        let edges = when(straddles[0] + straddles[1], || self.edges(&heels));
        [0, 1].map(|side| {
            let (Footprint { extent: [heel, tip], shift, leg, is_open, .. }, other) =
                (self.prints[side], &self.grounds[1 - side]);
            let is_stride = self.steps.travel.length().less(leg * TWO_TREADS);
            let too_far = other.step_to(&self.tips[side]).abs().greater(leg * HIGHEST_STEP)
                * self.fresh.if_positive(0.0.into(), is_stride);
            let [before, beyond] = edges[side];
            let [back, on] =
                [leg.mul_add(-MARGIN, before - tip), leg.mul_add(MARGIN, beyond - heel)];
            // It goes the shorter way off the edge. Early in the swing it may still go the other, if
            // the tread is out of reach or the foot has been moved far enough.
            let longest = leg * LONGEST_SHIFT;
            let urge = (on + back).at_least(too_far - 0.5).at_least(shift + on - longest);
            let urge = is_open.if_positive(urge.at_most(shift + back + longest), on + back);
            let retreats = urge.greater(0.0) * straddles[side];
            // What is kept back leaves room to get off the edge that it may then be on.
            let retreat = too_far * is_open * shift.greater(longest * -0.5) * (leg * -RETREAT);
            let moved = straddles[side].if_positive(retreats.if_positive(back, on), retreat);
            (self.tips[side].switched(retreats, &heels[side]), (shift + moved).clamp(-leg, leg))
        })
    }

    /// For each foot, how far ahead of the ankle the heel's ground is last seen, and the tip's first.
    fn edges(&self, heels: &[Plane; 2]) -> [[Scalar; 2]; 2] {
        (0..BISECTIONS).fold(self.prints.map(|print| print.extent), |bounds, _| {
            let middles = bounds.map(|[from, to]| (from + to) * 0.5);
            let found =
                Plane::under([0, 1].map(|side| self.prints[side].at(middles[side])), self.level);
            [0, 1].map(|side| {
                let ([from, to], point) = (bounds[side], found[side].point);
                let [to_heel, to_tip] = [heels, &self.tips]
                    .map(|planes| (planes[side].at(point) - found[side].height()).abs());
                let middle = middles[side];
                [to_heel.if_less(to_tip, middle, from), to_heel.if_less(to_tip, to, middle)]
            })
        })
    }
}
