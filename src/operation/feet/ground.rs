//! The host's ground near a foot, as planes.

use throng_kernels::{Scalar, Vector, io};

/// A normal that points up by less than this is a wall's, and reads as level ground.
const STEEPEST_NORMAL: f32 = 0.1;

/// The ground around a point of it.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub point: Vector,
    /// How much it rises for each metre along each level axis.
    pub slope: Vector,
}

impl Plane {
    /// Asks the host under two places for each character, whose own height is `level`.
    pub fn under(places: [Vector; 2], level: Scalar) -> [Self; 2] {
        let answers = io::ask(places.map(|place| at_height(place, level).extend(0.0)));
        [0, 1].map(|side| {
            let (height, up) = (answers[side].slice::<1>(3), Vector::from([0.0, 1.0, 0.0]));
            let normal = answers[side].slice::<3>(0).unit_or(up);
            let normal = Scalar::from(STEEPEST_NORMAL).if_less(normal.slice::<1>(1), normal, up);
            Self {
                point: at_height(places[side], height.abs().if_less(f32::INFINITY, height, level)),
                slope: (normal * [-1.0, 0.0, -1.0]).scaled(1.0 / normal.slice::<1>(1)),
            }
        })
    }

    pub fn height(&self) -> Scalar {
        self.point.slice(1)
    }

    /// Its height at another place.
    pub fn at(&self, place: Vector) -> Scalar {
        self.height() + (place - self.point).dot(self.slope)
    }

    /// How much higher another plane's point is than ground that bent evenly from one slope to the
    /// other would be.
    pub fn rise_to(&self, other: &Self) -> Scalar {
        let way = other.point - self.point;
        way.dot(self.slope + other.slope).mul_add(-0.5, way.slice(1))
    }

    /// The height of the step up to another plane. It is zero if the two meet between their points,
    /// as on a hill or at the foot of a ramp.
    pub fn step_to(&self, other: &Self) -> Scalar {
        let way = other.point - self.point;
        let [near, far] = [self, other].map(|plane| way.slice::<1>(1) - way.dot(plane.slope));
        Scalar::from(0.0).clamp(near.at_most(far), near.at_least(far))
    }

    /// `on` where the switch is positive, else this.
    pub fn switched(&self, switch: Scalar, on: &Self) -> Self {
        Self {
            point: switch.if_positive(on.point, self.point),
            slope: switch.if_positive(on.slope, self.slope),
        }
    }
}

/// A place with another height.
pub(super) fn at_height(place: Vector, height: Scalar) -> Vector {
    Vector::join([place.slice(0), height, place.slice(2)])
}
