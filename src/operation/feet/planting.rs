//! Plants both feet of a pose: asks for the ground, moves the feet and the pelvis, and solves the legs.

use super::climb::GroundChange;
use super::foot::{Foot, Leg};
use super::footsteps::{Footsteps, Plan};
use super::ground::{Plane, at_height};
use super::lock::Lock;
use super::memory::{FeetState, Interval, Memory, signature};
use super::pelvis::Pelvis;
use super::treads::{Footprint, Treads};
use crate::Result;
use crate::pose::ik::{EndRotation, Reach};
use crate::pose::{Family, Model, Pose, World};
use throng_kernels::{Scalar, Vector};

/// A landing starts with this share of the other foot's shift, since a step is about a tread long.
/// Under these metres it has none, so that level ground soon needs no search.
const INHERITED_SHIFT: f32 = 0.5;
const LEAST_SHIFT: f32 = 0.01;

/// The settings and surroundings of planting.
pub(super) struct Planting<'a> {
    pub bodies: &'a Family,
    pub world: World,
    pub weight: Scalar,
    /// Whether feet hold their heading, step early and one at a time, and clear the ground.
    pub shuffle: bool,
    /// Whether the character may have been posed since time last moved on. Its feet then go just
    /// where they went.
    pub may_repeat: bool,
    /// Given if locomotion has any part in the pose.
    pub footsteps: Option<Footsteps>,
    /// Given for the takes of a motion search, as in [`super::FeetGuide::Takes`].
    pub slip: Option<Scalar>,
    pub state: &'a FeetState,
}

impl Planting<'_> {
    pub fn apply(&self, pose: &mut Pose) -> Result<()> {
        let legs = [Leg::new(self.bodies, 0)?, Leg::new(self.bodies, 1)?];
        let (model, steps) = (Model::of(pose), self.footsteps.as_ref());
        let feet = [0, 1].map(|side| {
            let plan = steps.map_or_else(Plan::none, |steps| steps.plan(side, pose.walking));
            Foot::new(&legs, side, (pose, &model), &self.world, plan)
        });
        let signature = signature(feet.each_ref().map(|foot| foot.ankle));
        let remembered = self.state.load();
        let yaw = self.slip.unwrap_or_else(|| self.world.yaw());
        let place = (self.world.position, if self.shuffle { yaw } else { 0.0.into() });
        let interval =
            remembered.interval(place, self.weight, self.may_repeat.then_some(signature));
        let before = remembered.feet(interval.fresh, |side| Memory::blank(&feet[side]));
        let locks = [0, 1].map(|side| Lock {
            foot: &feet[side],
            before: &before[side],
            interval: &interval,
            shuffle: self.shuffle,
            of_takes: self.slip.map(|_| pose.walking.abs().greater(0.5)),
        });

        // The left foot may step if the right is down and needs it less; the right, if the left stays.
        let left =
            locks[0].stays(before[1].locked * (1.0 - locks[0].strain().less(locks[1].strain())));
        let stays = [left, locks[1].stays(left)];
        let seeks = [0, 1].map(|side| feet[side].plan.rules * (1.0 - stays[side]));
        let found = self.ground(&locks, stays, seeks);
        let heave = heave(&before, &found.map(|(plane, _)| plane), stays, &interval);
        let climbs = [0, 1].map(|side| {
            let Plane { point, slope } = before[side].ground();
            let from = Plane { point: at_height(point, before[side].base + heave), slope };
            GroundChange {
                from,
                to: found[side].0,
                seeks: seeks[side],
                other: before[1 - side].ground(),
            }
        });
        let memories = [0, 1].map(|side| {
            let after =
                locks[side].advance(stays[side], &climbs[side], found[side].1, &before[1 - side]);
            after.switched(interval.repeats, &before[side])
        });
        let ankles = memories.each_ref().map(Memory::ankle);

        let sway = steps.map_or(Vector::splat(0.0), |steps| {
            feet[0].outward.scaled(steps.sway(pose.walking) * feet[0].length)
        });
        let pelvis = Pelvis {
            feet: &feet,
            memories: &memories,
            climbs: &climbs,
            ankles: ankles.map(|ankle| ankle - sway),
            interval: &interval,
            heave,
            shuffle: self.shuffle,
        };
        let mut bearing = pelvis.sink(remembered.bearing);
        bearing.drop = interval.repeats.if_positive(remembered.bearing.drop, bearing.drop);
        let shift = at_height(sway, -bearing.drop).scaled(self.weight);
        let hips = pose.skeleton.role_bone("hips")?;
        pose.shift(hips, self.world.model_vector(shift));

        // The legs are solved as they were, for targets moved the other way: their shapes are known.
        for (side, memory) in memories.iter().enumerate() {
            let (bones, placed) = (&legs[side].bones, self.world.rotation);
            let turned = memory.turn(&feet[side]) * (placed * model.rotation(bones.end));
            let end = EndRotation::Take(placed.inverse() * turned);
            let ankle = feet[side].within_reach(ankles[side] - shift) + shift;
            let follows = pose.skeleton.tree().is_under(bones.upper, hips);
            let target = self.world.model_point(if follows { ankle - shift } else { ankle });
            pose.reach_from(
                &model,
                bones,
                bones.measure(&model).with_steady_knee(),
                Reach { target, pole: None, soften: 1.0, end, weight: self.weight },
            );
            self.state.save_foot(side, memory);
        }
        self.state.save_pose(interval, bearing, ankles[0] + ankles[1], signature);
        Ok(())
    }

    /// For each foot, the ground under it, or under its landing where it seeks one, and how far that
    /// landing is moved ahead.
    fn ground(
        &self,
        locks: &[Lock; 2],
        stays: [Scalar; 2],
        seeks: [Scalar; 2],
    ) -> [(Plane, Scalar); 2] {
        let level: Scalar = self.world.position.slice(1);
        let under = locks.each_ref().map(|Lock { foot, before, .. }| {
            let [ankle, toe] = before.points;
            // A walker's heel or toe may be over an edge, but the middle of its foot is not.
            let bearing = foot.on_toe.if_positive(toe, ankle);
            let bearing = foot.plan.rules.if_positive(ankle.lerp(toe, 0.5), bearing);
            before.locked.if_positive(bearing, foot.home() + before.offset)
        });
        let Some(steps) = &self.footsteps else {
            return Plane::under(under, level).map(|plane| (plane, 0.0.into()));
        };
        let prints = [0, 1].map(|side| {
            let (own, inherited) =
                (locks[side].before, locks[1 - side].before.shift * INHERITED_SHIFT);
            let inherited = inherited.abs().if_less(LEAST_SHIFT, 0.0.into(), inherited);
            let shift = (own.locked - stays[side]).if_positive(inherited, own.shift);
            Footprint::new([locks[side].foot, locks[1 - side].foot], steps, shift)
        });
        let places = [0, 1].map(|side| seeks[side].if_positive(prints[side].tip(), under[side]));
        let (tips, fresh) = (Plane::under(places, level), locks[0].interval.fresh);
        let grounds = locks.each_ref().map(|lock| lock.before.ground());
        Treads { steps, prints, tips, grounds, seeks, fresh, level }.find()
    }
}

/// How far the ground under a foot that stays has risen or fallen along with the host: in a lift, or
/// where the host gives no ground and so it is level with the character.
fn heave(
    before: &[Memory; 2],
    under: &[Plane; 2],
    stays: [Scalar; 2],
    interval: &Interval,
) -> Scalar {
    let [left, right] =
        [0, 1].map(|side| before[side].ground().rise_to(&under[side]) * stays[side]);
    let host = interval.moved.slice::<1>(1);
    stays[0].if_positive(left, right).clamp(host.at_most(0.0), host.at_least(0.0))
}
