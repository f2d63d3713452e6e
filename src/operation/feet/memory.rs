//! What planted feet carry from frame to frame.

use crate::operation::pose_clock::PoseClock;
use crate::pose::ik::if_finite;
use crate::state::{self, Advance, Counter, Field, Finish, Host, StateLayout, fields};
use throng_kernels::{Quad, Scalar, Vector};

/// After this many seconds without a pose, as of a culled character, the locks are of no use.
const STALE_SECONDS: f32 = 0.5;
/// A count of jumps that the host's never equals, which makes the feet start afresh.
const FORGOTTEN: f32 = -1.0;

fields! {
    /// What the last pose left, but for the feet themselves.
    struct LastPose / LastPoseInLanes {
        /// The clock's tick then.
        tick: f32,
        /// The host's count of jumps then, or [`FORGOTTEN`].
        jumps: f32,
        /// How far the pelvis was lowered.
        drop: f32,
        /// The [`signature`] of its animated ankles.
        signature: f32,
    }

    /// A [`Memory`] as it is stored, with its level vectors as x and z.
    struct StoredFoot / StoredFootInLanes {
        ankle_x: f32,
        ankle_z: f32,
        toe_x: f32,
        toe_z: f32,
        offset_x: f32,
        offset_z: f32,
        step: f32,
        grip: f32,
        locked: f32,
        heading: f32,
        twist: f32,
        tilt: f32,
    }
}

/// Where planted feet are in the state.
#[derive(Clone, Copy)]
pub(crate) struct FeetState {
    clock: Field<PoseClock, Advance>,
    /// How often the character has jumped to another place or body.
    jumps: Field<Counter, Host>,
    last_pose: Field<LastPose, Finish>,
    /// The left, then the right.
    feet: [Field<StoredFoot, Finish>; 2],
}

impl FeetState {
    pub fn new(layout: &mut StateLayout) -> Self {
        let (clock, jumps) = layout.advance_beside_host(PoseClock::default(), Counter::default());
        let last_pose = layout.finish(LastPose { jumps: FORGOTTEN, ..LastPose::default() });
        let feet = [(); 2].map(|()| layout.finish(StoredFoot::default()));
        Self { clock, jumps, last_pose, feet }
    }

    /// Frees the feet of a character that has jumped.
    pub fn jump(&self, state: &mut [Quad]) {
        self.jumps.write(Host, state).increase();
    }

    /// Whether the left and the right foot are locked.
    pub fn locks(&self, state: &[Quad]) -> [bool; 2] {
        self.feet.map(|foot| foot.read(state).locked > 0.0)
    }

    /// Adds this frame to the time since the last pose.
    pub(super) fn advance(&self) {
        self.clock.count(self.last_pose.load().tick);
    }

    /// Loading all the state at once lets the calls for the two feet run side by side.
    pub(super) fn load(&self) -> Remembered {
        let (clock, last_pose) = (self.clock.load(), self.last_pose.load());
        let feet = self.feet.map(|foot| foot.load());
        let jumped = self.jumps.load().differs_from(last_pose.jumps);
        let stale = Scalar::from(STALE_SECONDS).if_less(clock.seconds, 1.0.into(), jumped);
        let is_posed = clock.is_used(last_pose.tick) * (1.0 - jumped.greater(0.0));
        Remembered {
            seconds: clock.seconds,
            stale,
            is_posed,
            signature: last_pose.signature,
            drop: last_pose.drop,
            feet,
        }
    }

    pub(super) fn save_foot(&self, side: usize, memory: &Memory) {
        self.feet[side].save(memory.stored());
    }

    /// Ends a pose. Where `ankles` is not finite, the feet start afresh in the next one.
    pub(super) fn save_pose(&self, drop: Scalar, ankles: Vector, signature: Scalar) {
        let jumps = if_finite(ankles, self.jumps.load().count, FORGOTTEN.into());
        self.last_pose.save(LastPoseInLanes {
            tick: self.clock.load().tick,
            jumps,
            drop,
            signature,
        });
    }
}

/// One number that changes when either animated ankle moves in the world. The weights have no common
/// measure, so that ordinary moves do not cancel.
pub(super) fn signature([left, right]: [Vector; 2]) -> Scalar {
    left.dot([0.83, 0.47, 0.61].into()) + right.dot([0.29, 0.71, -0.23].into())
}

/// The state of planted feet before a pose.
pub(super) struct Remembered {
    /// The time since the last pose.
    pub seconds: Scalar,
    /// Positive where the last pose says nothing about this one.
    pub stale: Scalar,
    /// 1 where no time has passed since the last pose, as when a pose is read after a frame.
    pub is_posed: Scalar,
    /// How far the pelvis was lowered in it.
    pub drop: Scalar,
    pub signature: Scalar,
    feet: [StoredFootInLanes; 2],
}

impl Remembered {
    /// The memory of a foot, or `blank` where `fresh` is positive.
    pub fn foot(&self, side: usize, fresh: Scalar, blank: &Memory) -> Memory {
        let foot = state::switched::<StoredFoot>(fresh, blank.stored(), self.feet[side]);
        let level = |x, z| Vector::join([x, 0.0.into(), z]);
        let StoredFootInLanes { step, grip, locked, heading, twist, tilt, .. } = foot;
        let points = [level(foot.ankle_x, foot.ankle_z), level(foot.toe_x, foot.toe_z)];
        let offset = level(foot.offset_x, foot.offset_z);
        Memory { points, offset, step, grip, locked, heading, twist, tilt }
    }
}

/// What one foot carries from frame to frame.
pub(super) struct Memory {
    /// Where the ankle and the toe were, in the world and at height zero.
    pub points: [Vector; 2],
    /// How far the foot was from the animation when its step began.
    pub offset: Vector,
    /// The progress of the step, which is 1 once it is over.
    pub step: Scalar,
    /// How far the foot is pulled onto the ground, from 0 to 1.
    pub grip: Scalar,
    /// 1 or 0.
    pub locked: Scalar,
    /// The character's yaw when the foot was locked.
    pub heading: Scalar,
    /// How far the foot was turned from the animation when its step began.
    pub twist: Scalar,
    /// The share by which it was tilted to the ground.
    pub tilt: Scalar,
}

impl Memory {
    /// The memory of a foot that is just where the animation has it.
    pub fn blank(points: [Vector; 2], planted: Scalar, heading: Scalar) -> Self {
        Self {
            points,
            offset: Vector::splat(0.0),
            step: 1.0.into(),
            grip: planted,
            locked: planted,
            heading,
            twist: 0.0.into(),
            tilt: 0.0.into(),
        }
    }

    /// `on` where the switch is positive, else this. The points stay.
    pub fn switched(self, switch: Scalar, on: &Self) -> Self {
        Self {
            offset: switch.if_positive(on.offset, self.offset),
            step: switch.if_positive(on.step, self.step),
            grip: switch.if_positive(on.grip, self.grip),
            locked: switch.if_positive(on.locked, self.locked),
            twist: switch.if_positive(on.twist, self.twist),
            ..self
        }
    }

    fn stored(&self) -> StoredFootInLanes {
        let [[ankle_x, _, ankle_z], [toe_x, _, toe_z]] = self.points.map(Vector::split);
        let [offset_x, _, offset_z] = self.offset.split();
        let Self { step, grip, locked, heading, twist, tilt, .. } = *self;
        StoredFootInLanes {
            ankle_x,
            ankle_z,
            toe_x,
            toe_z,
            offset_x,
            offset_z,
            step,
            grip,
            locked,
            heading,
            twist,
            tilt,
        }
    }
}
