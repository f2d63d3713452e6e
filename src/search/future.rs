//! Works out where a character wants its root to be, as the features of a query, in lanes.

use super::intent::kind;
use super::state::{SearchState, TrackedInLanes};
use super::tracking::{VelocitySpring, level};
use crate::locomotion::SMOOTHING_SECONDS;
use crate::state;
use throng_formats::database::{
    Database, FEATURES, FUTURE_SECONDS, POSE_FEATURES, REST_FEATURE, REST_MARK,
};
use throng_kernels::io::RowWriter;
use throng_kernels::{Scalar, Value, Vector};

/// The quads that hold the features of a future.
pub(crate) const FUTURE_QUADS: usize = (FEATURES - POSE_FEATURES) / 4;

/// Those features for someone who stands, before they are normalised.
pub(super) const STANDING: [f32; 4 * FUTURE_QUADS] =
    [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0];

/// A character wants a rest if its whole future is within the first of these metres of its root, at
/// size 1, and none from the second on. Between them people take a step rather than lean.
const REST_METRES: [f32; 2] = [0.04, 0.12];
/// A radian of turning counts as so many metres there, which is about how far it carries a toe.
const METRES_A_RADIAN: f32 = 0.15;
/// The share of the velocity that is to come in the one that a heading follows. The smoothed velocity
/// is about as far behind as that is ahead, so together they point along the path.
const LEAD: f32 = 0.55;

impl SearchState {
    /// The velocity that the heading of a character that the host places follows.
    pub(super) fn course(&self, tracked: &TrackedInLanes) -> Vector {
        let way = level(self.wishes.load().second) - state::world().position * [1.0, 0.0, 1.0];
        let known = way.scaled(1.0 / FUTURE_SECONDS[1]);
        let coming = self.intent_kind.load().if_less(kind::PATH, level(tracked.velocity), known);
        level(tracked.smooth).lerp(coming, LEAD)
    }

    /// The velocity of a character that the host does not place: the one that it is given, or else
    /// that to the first point of its path.
    pub(super) fn unleashed_goal(&self) -> Vector {
        let (intent, first) = (self.intent_kind.load(), level(self.wishes.load().first));
        let way = first - state::world().position * [1.0, 0.0, 1.0];
        intent.if_less(kind::PATH, first, way.scaled(1.0 / FUTURE_SECONDS[0]))
    }

    /// The moves in world space from the character's position, at each time of a future.
    fn moves(&self, is_leashed: bool) -> [Vector; 3] {
        let (intent, wishes, tracked) =
            (self.intent_kind.load(), self.wishes.load(), self.tracked.load());
        let points = [wishes.first, wishes.second, wishes.third].map(level);
        let spring = VelocitySpring::new(&tracked, points[0]);
        let position = state::world().position * [1.0, 0.0, 1.0];
        std::array::from_fn(|at| {
            let sprung = spring.travel(FUTURE_SECONDS[at]);
            let onward = level(tracked.velocity).scaled(FUTURE_SECONDS[at]);
            let unknown = if is_leashed { onward } else { sprung };
            let guessed = intent.if_less(kind::VELOCITY, unknown, sprung);
            intent.if_less(kind::PATH, guessed, points[at] - position)
        })
    }

    /// Records the tape that writes each character's wanted future, normalised and rounded.
    pub(super) fn record_future(&self, database: &Database, is_leashed: bool) {
        let (placed, root) = (state::world().yaw(), self.root.load());
        let (shown, mut yaw) =
            if is_leashed { (placed + root.yaw, placed) } else { (placed, placed - root.yaw) };
        let (mut velocity, mut following) =
            (level(self.tracked.load().smooth), self.timers.load().following);
        let (mut before, mut earlier) = (Vector::splat(0.0), 0.0);
        let (mut places, mut facings) = (Vec::new(), Vec::new());
        let (moves, mut furthest) = (self.moves(is_leashed), Scalar::from(0.0));
        for (at, (moved, seconds)) in moves.into_iter().zip(FUTURE_SECONDS).enumerate() {
            // The heading goes along the path as it will when the character gets there.
            let step = seconds - earlier;
            let smoothing = 1.0 - (-step / SMOOTHING_SECONDS).exp();
            velocity = velocity.lerp((moved - before).scaled(1.0 / step), smoothing);
            let from = at.min(1);
            let coming =
                (moves[2] - moves[from]).scaled(1.0 / (FUTURE_SECONDS[2] - FUTURE_SECONDS[from]));
            let course = (velocity.lerp(coming, LEAD), following);
            let turning =
                self.wishes.load().heading.turning((yaw, self.ahead), course, step.into());
            (yaw, following, before, earlier) =
                (yaw + turning.turn, turning.following, moved, seconds);

            let [x, _, z] = (moved - root.offset()).scaled(1.0 / state::growth()).split();
            let seen = Vector::join([x, z, 0.0.into()]).turn_ground(-shown);
            places.extend(seen.slice::<2>(0).split());
            facings.extend((yaw - shown).sin_cos());
            let turned = (yaw - shown).short_way().abs() * METRES_A_RADIAN;
            furthest = furthest.at_least(seen.length()).at_least(turned);
        }
        let mark = (1.0 - furthest.ramp(REST_METRES[0], REST_METRES[1])) * f32::from(REST_MARK);
        let stored = |(number, feature): (Scalar, usize)| {
            let scaled = (number - database.means[feature]) * database.factors[feature];
            (if feature == REST_FEATURE { scaled + mark } else { scaled } + 0.5).floor()
        };
        let numbers =
            Vec::from_iter(places.into_iter().chain(facings).zip(POSE_FEATURES..).map(stored));
        let mut row = RowWriter::new(0, 16 * FUTURE_QUADS);
        numbers.as_chunks().0.iter().for_each(|&quad| row.push(Value::join(quad)));
        row.finish();
    }
}
