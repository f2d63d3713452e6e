//! Makes poses from the clips of a set.

use super::{Joint, Pose, REST_WEIGHT, usable};
use crate::ClipSet;
use crate::library::{ROOT, ROOT_AT_END, ROOT_SLOPE};
use throng_kernels::{ClipRead, Scalar, Value, Vector, io, when};

/// Where each character is in a clip of a set, and how it got there in this frame's step.
#[derive(Clone, Copy)]
pub(crate) struct Playhead {
    /// An index into the set; −1 for none.
    pub clip: Scalar,
    pub weight: Scalar,
    pub time: Scalar,
    /// The time before the step.
    pub previous: Scalar,
    /// How often the step wrapped, negative if backwards.
    pub loops: Scalar,
    /// 1 where the step reached a clamped end, else 0.
    pub arrived: Scalar,
    /// 1 where the step began at a clamped end that an earlier one reached, else 0.
    pub rested: Scalar,
}

/// A clip's index in its set as a tape has it, where −1 is none.
pub(crate) fn clip_number(place: Option<usize>) -> f32 {
    // Converting a 64-bit integer branches on it, and the optimiser does that even to the unset
    // one of a `None`, which valgrind reports to C hosts.
    place.map_or(-1, |place| place as i32) as f32
}

impl Playhead {
    /// At a time, without a step.
    pub fn at(clip: Scalar, time: Scalar, weight: Scalar) -> Self {
        let zero = 0.0.into();
        Self { clip, weight, time, previous: time, loops: zero, arrived: zero, rested: zero }
    }

    fn read(&self) -> ClipRead {
        ClipRead { clip: self.clip, time: self.time, weight: self.weight }
    }
}

impl ClipSet {
    /// One clip's pose, without root motion; the defaults where its weight is not positive.
    pub(crate) fn sample(&self, playhead: &Playhead) -> Pose {
        self.pose(&io::sample(self.pose_tracks(), playhead.read()))
    }

    /// As [`ClipSet::sample`], for a pose that is used only where a clip of the set is read. What all
    /// of them hold alike is then a constant, also where that is not the default.
    pub(crate) fn sample_one_of_all(&self, playhead: &Playhead) -> Pose {
        let mut tracks = io::sample(self.pose_tracks(), playhead.read());
        for (track, common) in tracks.iter_mut().zip(self.pose_tracks().common_values()) {
            *track = common.map_or(*track, Value::from);
        }
        self.pose(&tracks)
    }

    /// The weighted blend of several clips, in one pass over the tracks. The weights are left
    /// normalised.
    pub(crate) fn blend(&self, playheads: &mut [Playhead]) -> Pose {
        let zero = Scalar::from(0.0);
        playheads.iter_mut().for_each(|playhead| playhead.weight = usable(playhead.weight));
        let total = playheads.iter().fold(zero, |total, playhead| total + playhead.weight);
        let share = 1.0 / total.at_least(REST_WEIGHT);
        playheads.iter_mut().for_each(|playhead| playhead.weight = playhead.weight * share);
        let rest = ClipRead {
            clip: (-1.0).into(),
            time: zero,
            weight: (REST_WEIGHT - total).at_least(0.0) * share,
        };
        let slots: Vec<ClipRead> = playheads.iter().map(Playhead::read).chain([rest]).collect();
        self.pose(&io::blend(self.pose_tracks(), &slots))
    }

    /// The travel of a blend whose weights are normalised.
    pub(crate) fn blended_root_motion(&self, playheads: &[Playhead]) -> Vector {
        playheads.iter().fold(Vector::splat(0.0), |sum, playhead| {
            sum.accumulate(when(playhead.weight, || self.root_motion(playhead)), playhead.weight)
        })
    }

    fn pose(&self, tracks: &[Value<4>]) -> Pose {
        let (bones, extras) = tracks.split_at(3 * self.skeleton().bone_count());
        let (stance, floats) = extras.split_first().expect("the stance follows the bones");
        let joint = |&[translation, rotation, scale]: &[Value<4>; 3]| Joint {
            translation: translation.slice(0),
            rotation,
            scale: scale.slice(0),
        };
        let floats =
            self.float_tracks().iter().cloned().zip(floats.iter().map(|track| track.slice(0)));
        Pose {
            floats: floats.collect(),
            stance: *stance,
            additive: self.additive(),
            ..Pose::new(self.skeleton(), bones.as_chunks().0.iter().map(joint).collect())
        }
    }

    /// How many radians a clip has turned by its time, or turns in all, whichever is more.
    pub(crate) fn root_turn(&self, playhead: &Playhead) -> Scalar {
        let tracks = io::sample(self.root_tracks(), playhead.read());
        let yaw = |track: usize| tracks[track].slice::<1>(2).abs();
        yaw(ROOT).at_least(yaw(ROOT_AT_END))
    }

    /// The travel of one clip in its step, as x, z and yaw in the frame that the step began in.
    pub(crate) fn root_motion(&self, playhead: &Playhead) -> Vector {
        if playhead.previous == playhead.time {
            return Vector::splat(0.0);
        }
        let before =
            io::sample(self.root_tracks(), ClipRead { time: playhead.previous, ..playhead.read() });
        let after = io::sample(self.root_tracks(), playhead.read());
        let (slope, cycle) = (after[ROOT_SLOPE].slice::<3>(0), after[ROOT_AT_END].slice(0));
        let from = slope.mul_add(playhead.previous, before[ROOT].slice(0));
        let to = slope.mul_add(playhead.time, after[ROOT].slice(0));
        from.ground_step(to, cycle, playhead.loops)
    }
}
