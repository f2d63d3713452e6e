//! What planted feet carry from frame to frame.

use super::ground::{Plane, at_height};
use crate::operation::bearing::{Bearing, BearingInLanes};
use crate::operation::pose_clock::PoseClock;
use crate::pose::ik::if_finite;
use crate::state::{self, Advance, Counter, Field, Finish, Host, StateLayout, fields};
use throng_kernels::{Quad, Scalar, Vector};

/// After this many seconds without a pose, as of a culled character, the locks are of no use.
const STALE_SECONDS: f32 = 0.5;
/// A count of jumps that the host's never equals, which makes the feet start afresh.
const FORGOTTEN: f32 = -1.0;
/// Ankles that have moved less than these metres are where they were, but for rounding.
const UNMOVED: f32 = 1e-3;

fields! {
    /// What the last pose left, but for the feet themselves.
    struct LastPose / LastPoseInLanes {
        /// The clock's tick then.
        tick: f32,
        /// The host's count of jumps then, or [`FORGOTTEN`].
        jumps: f32,
        /// The [`signature`] of its animated ankles.
        signature: f32,
        /// Where the character was, and its yaw if the feet shuffle.
        root: [f32; 3],
        yaw: f32,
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
        over: f32,
        twist: f32,
        way: f32,
        base: f32,
        slope_x: f32,
        slope_z: f32,
        shift: f32,
    }
}

/// Where planted feet are in the state.
#[derive(Clone, Copy)]
pub(crate) struct FeetState {
    clock: Field<PoseClock, Advance>,
    /// How often the character has jumped to another place or body.
    jumps: Field<Counter, Host>,
    last_pose: Field<LastPose, Finish>,
    pub bearing: Field<Bearing, Finish>,
    /// The left, then the right.
    feet: [Field<StoredFoot, Finish>; 2],
}

impl FeetState {
    pub fn new(layout: &mut StateLayout) -> Self {
        let (clock, jumps) = layout.advance_beside_host(PoseClock::default(), Counter::default());
        let last_pose = layout.finish(LastPose { jumps: FORGOTTEN, ..LastPose::default() });
        let feet = [(); 2].map(|()| layout.finish(StoredFoot::default()));
        Self { clock, jumps, last_pose, bearing: layout.finish(Bearing::default()), feet }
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
        let bearing = self.bearing.load();
        Remembered { seconds: clock.seconds, stale, is_posed, last_pose, bearing, feet }
    }

    pub(super) fn save_foot(&self, side: usize, memory: &Memory) {
        self.feet[side].save(memory.stored());
    }

    /// Ends a pose. Where `ankles` is not finite, the feet start afresh in the next one.
    pub(super) fn save_pose(
        &self,
        Interval { root, yaw, .. }: Interval,
        bearing: BearingInLanes,
        ankles: Vector,
        signature: Scalar,
    ) {
        let jumps = if_finite(ankles, self.jumps.load().count, FORGOTTEN.into());
        let tick = self.clock.load().tick;
        self.last_pose.save(LastPoseInLanes { tick, jumps, signature, root, yaw });
        self.bearing.save(bearing);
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
    seconds: Scalar,
    /// Positive where the last pose says nothing about this one.
    stale: Scalar,
    /// 1 where no time has passed since the last pose, as when a pose is read after a frame.
    is_posed: Scalar,
    last_pose: LastPoseInLanes,
    pub bearing: BearingInLanes,
    feet: [StoredFootInLanes; 2],
}

/// What lies between the last pose and this one.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub seconds: Scalar,
    /// Where the character is, and how far it has come.
    pub root: Vector,
    pub moved: Vector,
    /// Its yaw, and how far it has turned. Both are zero unless the feet shuffle.
    pub yaw: Scalar,
    pub turned: Scalar,
    /// Positive where the feet start afresh.
    pub fresh: Scalar,
    /// 1 where this is the very same pose again.
    pub repeats: Scalar,
}

impl Remembered {
    /// The interval up to a pose whose feet are planted by `weight`. Its `signature` is given if it
    /// may be the last one again.
    pub fn interval(
        &self,
        (root, yaw): (Vector, Scalar),
        weight: Scalar,
        signature: Option<Scalar>,
    ) -> Interval {
        let zero = Scalar::from(0.0);
        let is_posed = signature.map_or(zero, |_| self.is_posed);
        // The host may have moved the character since, or changed what it plays.
        let is_same =
            signature.map_or(zero, |own| (own - self.last_pose.signature).abs().less(UNMOVED));
        let fresh = weight.if_positive(is_posed.if_positive(zero, self.stale), 1.0.into());
        Interval {
            seconds: is_posed.if_positive(zero, self.seconds),
            root,
            moved: fresh.if_positive(Vector::splat(0.0), root - self.last_pose.root),
            yaw,
            turned: if yaw.is(0.0) {
                zero
            } else {
                fresh.if_positive(zero, yaw - self.last_pose.yaw)
            },
            fresh,
            repeats: is_posed * is_same,
        }
    }

    /// The memory of the feet, or their blank ones where `fresh` is positive.
    pub fn feet(&self, fresh: Scalar, blank: impl Fn(usize) -> Memory) -> [Memory; 2] {
        let blanks = || [0, 1].map(|side| blank(side).stored());
        state::seldom_switched::<StoredFoot, 2>(fresh, blanks, self.feet).map(Memory::of)
    }
}

/// What one foot carries from frame to frame. Its vectors are level, and in world space.
#[derive(Clone, Copy)]
pub(super) struct Memory {
    /// Where the ankle and the toe were.
    pub points: [Vector; 2],
    /// How far the foot was from its home, which is the animation for all but walkers.
    pub offset: Vector,
    /// The progress of the step, which is 1 once it is over.
    pub step: Scalar,
    /// How far from the animation that began, counting its turn.
    pub way: Scalar,
    /// How far the foot is pulled onto the ground, from 0 to 1.
    pub grip: Scalar,
    /// 1 or 0.
    pub locked: Scalar,
    /// How far it was turned from the animation.
    pub twist: Scalar,
    /// The height of its ground under the ankle, and that ground's slope.
    pub base: Scalar,
    pub slope: Vector,
    /// How far the ankle was above that.
    pub over: Scalar,
    /// How far its last landing was moved ahead, to fit a tread.
    pub shift: Scalar,
}

impl Memory {
    pub fn ankle(&self) -> Vector {
        at_height(self.points[0], self.base + self.over)
    }

    pub fn ground(&self) -> Plane {
        Plane { point: at_height(self.points[0], self.base), slope: self.slope }
    }

    /// `on` where the switch is positive, else this.
    pub fn switched(&self, switch: Scalar, on: &Self) -> Self {
        if switch.is(0.0) {
            return *self;
        }
        Self::of(state::switched::<StoredFoot>(switch, on.stored(), self.stored()))
    }

    fn of(foot: StoredFootInLanes) -> Self {
        let StoredFootInLanes { step, way, grip, locked, over, twist, base, shift, .. } = foot;
        let points =
            [Vector::level(foot.ankle_x, foot.ankle_z), Vector::level(foot.toe_x, foot.toe_z)];
        let (offset, slope) = (
            Vector::level(foot.offset_x, foot.offset_z),
            Vector::level(foot.slope_x, foot.slope_z),
        );
        Self { points, offset, step, way, grip, locked, over, twist, base, slope, shift }
    }

    fn stored(&self) -> StoredFootInLanes {
        let [[ankle_x, _, ankle_z], [toe_x, _, toe_z]] = self.points.map(Vector::split);
        let [[offset_x, _, offset_z], [slope_x, _, slope_z]] =
            [self.offset, self.slope].map(Vector::split);
        let Self { step, way, grip, locked, over, twist, base, shift, .. } = *self;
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
            over,
            twist,
            way,
            base,
            slope_x,
            slope_z,
            shift,
        }
    }
}
