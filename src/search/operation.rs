//! The motion search operation: one step of every character, and its pose.

use super::MotionSearch;
use super::leash::RootStep;
use super::state::{
    CurrentTake, FADE_SECONDS, PlayheadsInLanes, SEARCH_SECONDS, SearchState, TimersInLanes, need,
};
use super::takes::{TakeTable, fade};
use super::tracking::level;
use crate::operation::{Declarations, Entry, Evaluation, Pass, mark};
use crate::pose::Pose;
use crate::state::{self, ROTATION};
use crate::{Database, Placement, Result};
use throng_kernels::{Quad, Scalar, Vector, io};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) struct SearchOperation {
    pub state: SearchState,
    pub search: MotionSearch,
    /// Equal for databases whose entries are numbered alike, so that saved playheads mean the same.
    pub numbering: String,
    takes: TakeTable,
}

impl SearchOperation {
    pub fn new(search: &MotionSearch, declared: &mut Declarations) -> Result<Self> {
        let (database, record) = (&search.database, search.database.record());
        search.check()?;
        declared.skeleton.accept(&database.skeleton(), || format!("database {:?}", record.name))?;
        let meaning = (&record.tags, search.leash.is_some());
        declared.state.meaning.extend(format!("{meaning:?}").bytes());
        Ok(Self {
            state: SearchState::new(&mut declared.state, record.facing),
            search: search.clone(),
            numbering: xxh3_64(format!("{:?}", record.entries).as_bytes()).to_string(),
            takes: TakeTable::new(database, declared),
        })
    }

    pub fn database(&self) -> &Database {
        &self.search.database
    }

    /// Whether the host says where characters are.
    pub fn is_leashed(&self) -> bool {
        self.search.leash.is_some()
    }

    /// The pose of the takes, after this frame's step if the pass takes one.
    pub fn record(&self, evaluation: &Evaluation) -> Result<Entry> {
        if evaluation.pass.advances() {
            return self.advance(evaluation);
        }
        let (playheads, timers) = (self.state.playheads.load(), self.state.timers.load());
        let mut pose = self.takes.pose(evaluation, playheads, timers.since_jump)?;
        pose.walking = 1.0.into();
        if self.is_leashed() {
            self.state.root.load().carry(&mut pose, &evaluation.world);
        }
        Ok(Entry::new(pose, Vec::new()))
    }

    /// Records the tape that writes the future which each character wants.
    pub fn record_future(&self) {
        self.state.record_future(self.database().record(), self.is_leashed());
    }

    /// How far characters have been turned in all by anything but their takes, whose feet do not
    /// allow for that.
    pub fn slip(&self) -> Scalar {
        self.state.root.load().slip
    }

    fn advance(&self, evaluation: &Evaluation) -> Result<Entry> {
        let (zero, seconds) = (Scalar::from(0.0), state::seconds());
        let (playheads, timers) = (self.state.playheads.load(), self.state.timers.load());
        let since_jump = timers.since_jump + seconds.abs();
        let (weight, has_started) = (fade(since_jump), timers.need.less(need::FIRST));
        let newer = self.takes.step(playheads.newer, seconds * has_started, weight)?;
        let fading = since_jump.if_less(FADE_SECONDS, seconds, zero);
        let older = self.takes.step(playheads.older, fading, 1.0 - weight)?;
        self.state.playheads.save(PlayheadsInLanes { newer: newer.place, older: older.place });

        let mixed = older.motion.scaled(1.0 - weight) + newer.motion.scaled(weight);
        // Damaged keys must not leave the root lost for good.
        let mixed = mixed.length().if_less(f32::INFINITY, mixed, Vector::splat(0.0));
        let (turn, following) = self.move_root(mixed, timers.following);

        // A take is left while there is still time to fade out of it.
        let ends = newer.seconds_left.less(seconds.abs() + FADE_SECONDS);
        let need = timers.need.at_least(ends * need::LEAVE);
        let [since_turn, turns] = (timers.since_turn + seconds.abs()).wrap(SEARCH_SECONDS);
        self.state.timers.save(TimersInLanes { since_jump, since_turn, need, following });
        // Takes that play backwards lead nowhere that a search could know of.
        let may_jump = (1.0 - since_jump.less(FADE_SECONDS)) * (1.0 - seconds.less(0.0));
        io::mark(mark::SEARCH, has_started.if_positive((need + turns) * may_jump, 1.0.into()));
        if matches!(evaluation.pass, Pass::Advance { lag: true, .. }) && !self.is_leashed() {
            io::mark(mark::RESTLESS, 1.0.into());
        }

        let motion = Vector::join([mixed.slice(0), mixed.slice(1), turn]);
        let pose = Pose { motion, ..self.takes.stand() };
        Ok(Entry::new(pose, [newer.clips, older.clips].concat()))
    }

    /// Follows the host and moves the shown root by the takes' motion. Gives the turn of that root,
    /// and whether the heading follows the velocity.
    fn move_root(&self, motion: Vector, following: Scalar) -> (Scalar, Scalar) {
        let (world, seconds, fields) = (state::world(), state::seconds(), &self.state);
        let (mut root, before) = (fields.root.load(), fields.tracked.load());
        let shown = if self.is_leashed() { world.yaw() + root.yaw } else { world.yaw() };
        let [x, z, turn] = motion.turn_ground(shown).split();
        let travel = Vector::level(x, z).scaled(state::growth());
        let step = RootStep { travel, turn, seconds };
        let (tracked, course, heading) = match self.search.leash {
            Some(leash) => {
                let (tracked, moved) = before.follow_host(&world, seconds);
                root = root.moved(&step, moved, world.size * leash);
                (tracked, fields.course(&tracked), world.yaw())
            }
            None => {
                let tracked = before.follow_goal(fields.unleashed_goal(), &world, seconds);
                (tracked, level(tracked.smooth), shown - root.yaw)
            }
        };
        let course = (course, following);
        let turning =
            fields.wishes.load().heading.turning((heading, fields.ahead), course, seconds);
        if self.is_leashed() {
            ROTATION.save(turning.applied(world.rotation));
        }
        let (root, turned) = root.turned(&step, turning.turn);
        fields.root.save(root);
        fields.tracked.save(tracked);
        (turned, turning.following)
    }

    /// What a character at a placement plays.
    pub fn current_take(&self, state: &[Quad], placement: Placement) -> CurrentTake<'_> {
        self.state.current_take(state, self.database(), |[x, z, yaw]| {
            let [own_x, height, own_z] = placement.position;
            match self.is_leashed() {
                true => Placement::new([own_x + x, height, own_z + z], placement.yaw() + yaw),
                false => placement,
            }
        })
    }
}
