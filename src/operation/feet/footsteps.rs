//! What locomotion tells planted feet: when each foot swings, and where it is to land.

use throng_kernels::{Scalar, Vector};

/// How far a walker who hardly moves sways towards the standing foot, in legs. A gait has sway of its
/// own, but a short step takes only a share of that, while people sway more the slower they go.
const SWAY: f32 = 0.045;
/// The weight leaves a foot within this share of a step after the other has landed.
const UNLOADING: f32 = 0.05;

/// A walker's steps in one frame. Times are in steps, and vectors are level and in world space.
pub(crate) struct Footsteps {
    /// 1 where the left foot swings in this step, else 0.
    pub is_left: Scalar,
    /// The share of the step that the gaits have played, and that of its time.
    pub played: Scalar,
    pub progress: Scalar,
    /// When in a step its foot lands, and how long that has been in the air by then.
    pub landing: f32,
    pub swing: Scalar,
    /// 1 for someone who steps, and 0 for someone who has come to stand.
    pub presence: Scalar,
    /// The share of their own stride that the gaits take.
    pub share: Scalar,
    /// How far the pose travels in two steps.
    pub stride: Vector,
    /// How far the character travels in one.
    pub travel: Vector,
    /// How far the idle in the pose puts the left foot out of a walker's line, and the right foot the
    /// other way. Steps undo that, or someone who stands like a boxer would creep like one.
    pub spread: Vector,
    /// The unit vector that it faces along.
    pub ahead: Vector,
    /// The host's rise for each metre on the level.
    pub slope: Scalar,
}

/// What the steps ask of one foot.
///
/// The animated foot, less [`Plan::animated`], is its *home*: where it would be if the character
/// walked on the spot. A step carries the foot from wherever it stood to [`Plan::aim`] from there. So
/// the stride may have any length and direction, and the gait still gives it its shape.
pub(super) struct Plan {
    /// How much of the legs' pose is locomotion's, from 0 to 1.
    pub weight: Scalar,
    /// 1 where that is most of it, and the steps overrule the stance flags.
    pub rules: Scalar,
    /// 1 where they rule and have the foot in the air.
    pub swings: Scalar,
    /// The share of its swing that is over, which is 1 while it stands.
    pub swung: Scalar,
    /// How far the weight has left it for the other foot, before it swings, from 0 to 1.
    pub unloaded: Scalar,
    pub animated: Vector,
    pub aim: Vector,
    /// The part of that which undoes [`Footsteps::spread`].
    pub narrowed: Vector,
    /// As in [`Footsteps`].
    pub share: Scalar,
    pub ahead: Vector,
}

impl Plan {
    /// That of a program without locomotion.
    pub fn none() -> Self {
        let (zero, still) = (Scalar::from(0.0), Vector::splat(0.0));
        Self {
            weight: zero,
            rules: zero,
            swings: zero,
            swung: 1.0.into(),
            unloaded: zero,
            animated: still,
            aim: still,
            narrowed: still,
            share: zero,
            ahead: still,
        }
    }
}

impl Footsteps {
    /// 1 where this step is of the foot on a side, else 0. `walking` is [`crate::pose::Pose::walking`].
    fn is_of(&self, side: usize, walking: Scalar) -> Scalar {
        let sides = [self.is_left, 1.0 - self.is_left];
        walking.if_less(0.0, sides[1 - side], sides[side])
    }

    pub(super) fn plan(&self, side: usize, walking: Scalar) -> Plan {
        let weight = walking.abs().at_most(1.0);
        let rules = weight.greater(0.5);
        let since = self.played + (self.swing + (1.0 - self.landing)) - self.is_of(side, walking);
        // The steps since the foot was lifted, of the two that its cycle has.
        let [since, _] = since.wrap(2.0);
        let swung = (since / self.swing).at_most(1.0);
        // The foot covers the stride in its swing, the body covers it evenly, and the two are level
        // halfway through the swing and halfway through the stance.
        let to_middle = self.swing.mul_add(0.5, 1.0) - since;
        let animated = self.stride.scaled(to_middle.mul_add(0.5, swung.smooth() - 1.0) * weight);
        let aim = self.travel.scaled((to_middle + (self.played - self.progress)) * weight);
        let narrowed = self.spread.scaled(walking.clamp(-1.0, 1.0) * [-1.0, 1.0][side]);
        Plan {
            weight,
            rules,
            swings: rules * swung.less(1.0),
            swung,
            unloaded: ((since - self.swing - 1.0) * (1.0 / UNLOADING)).clamp(0.0, self.presence),
            animated,
            aim: rules.if_positive(aim + narrowed, animated),
            narrowed,
            share: self.share,
            ahead: self.ahead,
        }
    }

    /// How far the pelvis moves to the left, in legs.
    pub(super) fn sway(&self, walking: Scalar) -> Scalar {
        let arch = self.played * (1.0 - self.played);
        let towards = self.is_left.mul_add(-8.0 * SWAY, 4.0 * SWAY);
        arch * towards * (self.presence - self.share) * walking.clamp(-1.0, 1.0)
    }
}
