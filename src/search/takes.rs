//! Plays the entries of a database, in lanes: their clocks, root motion and poses.

use super::state::{EntryTimeInLanes, FADE_SECONDS, PlayheadsInLanes};
use crate::library::RigClips;
use crate::operation::{Clock, Declarations, Evaluation, NumberTable, Playing, Shelf};
use crate::pose::{Joint, Playhead, Pose};
use crate::{Database, Result};
use throng_kernels::{Scalar, Vector};

/// The entries of a database, as a tape plays them.
pub(super) struct TakeTable {
    database: Database,
    /// For each source, the index of its clips among the program's sets.
    sets: Vec<usize>,
    rows: NumberTable,
}

/// One entry. What a pose needs comes first, and so is one quad of the table.
struct EntryRow {
    clip: Scalar,
    source: Scalar,
    /// 1 or 0.
    mirrored: Scalar,
    stride: Scalar,
    start: Scalar,
    end: Scalar,
    pace: Scalar,
    /// 1 or 0.
    looping: Scalar,
}

/// One playhead's step.
pub(super) struct TakeStep {
    pub place: EntryTimeInLanes,
    /// The seconds that it can play on for.
    pub seconds_left: Scalar,
    /// As x, z and yaw, with the entry's stride.
    pub motion: Vector,
    /// Its clip, once for each source.
    pub clips: Vec<Playing>,
}

/// The weight of the newer take, some seconds after a jump.
pub(super) fn fade(since_jump: Scalar) -> Scalar {
    since_jump.ramp(0.0, FADE_SECONDS).smooth()
}

impl EntryRow {
    /// 1 where its clip is of a source, else 0.
    fn is_of(&self, source: usize) -> Scalar {
        (self.source - source as f32).abs().less(0.5)
    }
}

impl RigClips {
    fn onto_skeleton(&self, pose: Pose) -> Result<Pose> {
        self.retarget.as_ref().map_or_else(|| Ok(pose.clone()), |map| pose.retarget(map))
    }
}

impl TakeTable {
    pub fn new(database: &Database, declared: &mut Declarations) -> Self {
        let entries = database.record().entries.iter().zip(database.places());
        let rows = Vec::from_iter(entries.map(|(entry, place)| {
            let [mirrored, looping] = [entry.mirrored, entry.looping].map(f32::from);
            let posing = [place.clip as f32, place.source as f32, mirrored, entry.stride];
            [posing, [entry.start, entry.end, entry.pace, looping]].concat()
        }));
        declared.mirrors.extend(database.mirror().cloned());
        Self {
            database: database.clone(),
            sets: database.sources().iter().map(|own| declared.clip_set(&own.clips)).collect(),
            rows: NumberTable::new(Shelf::Program, &mut declared.tables, &rows),
        }
    }

    fn row(&self, entry: Scalar) -> EntryRow {
        let [clip, source, mirrored, stride, start, end, pace, looping] =
            std::array::from_fn(|column| self.rows.read(entry, column));
        EntryRow { clip, source, mirrored, stride, start, end, pace, looping }
    }

    /// The pose of stride 0.
    pub fn stand(&self) -> Pose {
        Pose::constant(&self.database.skeleton(), &self.database.record().stand)
    }

    /// Moves a playhead on by some seconds of the crowd. Its clip is not read where `weight` is zero.
    pub fn step(
        &self,
        place: EntryTimeInLanes,
        seconds: Scalar,
        weight: Scalar,
    ) -> Result<TakeStep> {
        let (row, zero) = (self.row(place.entry), Scalar::from(0.0));
        // Backwards, a take that does not loop stops at the start of its span.
        let step = seconds * row.pace;
        let step =
            row.looping.if_positive(step, step.at_least((row.start - place.time).at_most(0.0)));
        let rested = (1.0 - row.looping) * (1.0 - place.time.less(row.end));
        let clock = Clock {
            time: place.time,
            remainder: zero,
            rested,
            duration: row.end,
            looping: row.looping,
        };
        let (clock, playhead) = clock.advance(step, row.clip, weight);

        let (mut motion, mut clips) = (Vector::splat(0.0), Vec::new());
        for (index, source) in self.database.sources().iter().enumerate() {
            let playhead = Playhead { weight: weight * row.is_of(index), ..playhead };
            let rest = Pose::constant(source.clips.skeleton(), &source.clips.skeleton().rest());
            let moved = Pose { motion: source.clips.root_motion(&playhead), ..rest };
            motion = row.is_of(index).if_positive(source.onto_skeleton(moved)?.motion, motion);
            clips.push(Playing { set: self.sets[index], playhead, mirrored: row.mirrored });
        }
        if let Some(map) = self.database.mirror() {
            motion = Pose { motion, ..self.stand() }.mirror(map, row.mirrored)?.motion;
        }
        Ok(TakeStep {
            place: EntryTimeInLanes { time: clock.time, ..place },
            seconds_left: row
                .looping
                .if_positive(f32::INFINITY.into(), (row.end - clock.time) / row.pace),
            motion: motion * Vector::join([row.stride, row.stride, 1.0.into()]),
            clips,
        })
    }

    /// The pose of both playheads, some seconds after the jump from one to the other.
    pub fn pose(
        &self,
        evaluation: &Evaluation,
        playheads: PlayheadsInLanes,
        since_jump: Scalar,
    ) -> Result<Pose> {
        let [newer, older] = [playheads.newer, playheads.older].map(|own| self.row(own.entry));
        let (is_fading, weight) = (since_jump.less(FADE_SECONDS), fade(since_jump));
        let stride = is_fading.if_positive(older.stride.lerp(newer.stride, weight), newer.stride);
        // The older take is blended as the newer one's clip sees it, and both are mirrored together.
        let is_crossed = is_fading * (older.mirrored - newer.mirrored).abs();
        let is_drawn_out = (stride - 1.0).abs();
        for test in [is_drawn_out, newer.mirrored, is_crossed, is_fading, newer.source] {
            evaluation.notice(test);
        }

        let mut pose = self.sample(&newer, playheads.newer.time, 1.0.into())?;
        pose.revise(is_fading, |newest| {
            let mut fading = self.sample(&older, playheads.older.time, is_fading)?;
            self.mirror(&mut fading, is_crossed)?;
            // Each take counts as far as it is drawn out from standing.
            let share = weight * newer.stride / stride;
            fading.towards(&newest, share, weight.greater(0.5), &vec![share; newest.joints.len()])
        })?;
        self.mirror(&mut pose, newer.mirrored)?;
        pose.revise(is_drawn_out, |pose| Ok(self.at_stride(pose, stride)))?;
        Ok(pose)
    }

    /// A take's pose on the database's skeleton, before it is mirrored.
    fn sample(&self, row: &EntryRow, time: Scalar, weight: Scalar) -> Result<Pose> {
        let of_source = |index: usize| {
            let source = &self.database.sources()[index];
            let playhead = Playhead::at(row.clip, time, weight * row.is_of(index));
            source.onto_skeleton(source.clips.sample_one_of_all(&playhead))
        };
        let mut pose = of_source(0)?;
        for index in 1..self.sets.len() {
            pose.revise(weight * row.is_of(index), |_| of_source(index))?;
        }
        Ok(pose)
    }

    fn mirror(&self, pose: &mut Pose, switch: Scalar) -> Result<()> {
        match self.database.mirror() {
            Some(map) => pose.revise(switch, |pose| pose.mirror(map, 1.0.into())),
            None => Ok(()),
        }
    }

    /// A pose as far from standing as a stride says.
    fn at_stride(&self, mut pose: Pose, stride: Scalar) -> Pose {
        fn drawn<const N: usize>(
            value: throng_kernels::Value<N>,
            blend: impl FnOnce() -> throng_kernels::Value<N>,
        ) -> throng_kernels::Value<N> {
            // What no take moves is the same in standing, which is a mean of the takes.
            if value.is_constant() { value } else { blend() }
        }
        for (joint, stand) in pose.joints.iter_mut().zip(self.stand().joints) {
            let Joint { translation, rotation, scale } = *joint;
            *joint = Joint {
                translation: drawn(translation, || stand.translation.lerp(translation, stride)),
                rotation: drawn(rotation, || stand.rotation.nlerp(rotation, stride)),
                scale: drawn(scale, || stand.scale.lerp(scale, stride)),
            };
        }
        pose
    }
}
