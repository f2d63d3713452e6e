//! Adds the operations that bring limbs to things: IK, planted feet and matching.

use super::ProgramBuilder;
use crate::operation::aim::AimMemory;
use crate::operation::feet::FeetState;
use crate::operation::ik::GoalState;
use crate::operation::matching::MatchOperation;
use crate::operation::{Entry, Evaluation, Pass};
use crate::pose::Pose;
use crate::{Aim, Error, Feet, GoalSlot, Matching, Result, TwoBoneIk};
use std::sync::Arc;

impl ProgramBuilder {
    /// Makes a limb of the top pose reach for each character's goal, which is none at first.
    pub fn two_bone_ik(&mut self, ik: &TwoBoneIk) -> GoalSlot {
        let ik = ik.clone();
        let state = GoalState::for_limb(&mut self.parts.declared.state);
        self.solver("two_bone_ik", state, move |pose, evaluation| {
            evaluation.notice(state.goal.load().weight);
            let distance = ik.solve(pose, &evaluation.world, state.goal.load())?;
            if let (Pass::Finish { .. }, Some(field)) = (evaluation.pass, state.distance_left) {
                field.save(distance);
            }
            Ok(())
        })
    }

    /// Turns a chain of the top pose towards each character's goal, which is none at first.
    pub fn aim(&mut self, aim: &Aim) -> GoalSlot {
        let aim = aim.clone();
        let state = GoalState::for_aim(&mut self.parts.declared.state);
        let memory = AimMemory::of(&aim, &mut self.parts.declared.state);
        self.solver("aim", state, move |pose, evaluation| {
            if let Some(memory) = memory {
                return memory.record(&aim, pose, evaluation, state.goal.load());
            }
            evaluation.notice(state.goal.load().weight);
            aim.solve(pose, &evaluation.world, state.goal.load())
        })
    }

    fn solver(
        &mut self,
        name: &'static str,
        state: GoalState,
        solve: impl Fn(&mut Pose, &Evaluation) -> Result<()> + Send + Sync + 'static,
    ) -> GoalSlot {
        self.parts.goals.push(state);
        self.push(name, move |evaluation| {
            // The authoring rig plays its clips as they are, so a later matching still needs it.
            let source = evaluation.top_source();
            let mut entry = Entry { source, ..evaluation.pop_fitted()? };
            solve(&mut entry.pose, evaluation)?;
            evaluation.push(entry);
            Ok(())
        })
        .remembering();
        GoalSlot(self.parts.goals.len() - 1)
    }

    /// Plants the top pose's feet on the frame's [`crate::Ground`]: it follows the ground's height
    /// and slope, lowers the pelvis to reach it, and locks each foot while its clips say that it
    /// is in stance. The feet of a [`crate::Locomotion`] follow its steps instead, also over kerbs and
    /// stairs. Add it once, after all else but a [host's pose](ProgramBuilder::host_pose).
    pub fn plant_feet(&mut self, feet: Feet) -> &mut Self {
        let state = FeetState::new(&mut self.parts.declared.state);
        self.parts.declared.bearing = Some(state.bearing);
        if self.parts.feet.replace(state).is_some() {
            return self
                .refuse("plant_feet", Error::invalid("the feet are planted already; add it once"));
        }
        let mover = self.parts.mover.clone();
        self.push("plant_feet", move |evaluation| {
            let guide = mover.as_ref().map(|mover| mover.guide(evaluation));
            feet.record(&state, guide, evaluation)
        })
        .remembering()
    }

    /// Matches the top pose to each character's partners; see [`crate::Crowd::set_contact`].
    ///
    /// The virtual rig is the pose that was retargeted, if only IK came after that; or else the
    /// top pose on the skeleton's own body. Add it once, before the feet are planted.
    pub fn match_contacts(&mut self, matching: &Matching) -> &mut Self {
        let declared = &mut self.parts.declared;
        match MatchOperation::new(&declared.skeleton, matching, &mut declared.state).map(Arc::new) {
            Ok(_) if self.parts.matching.is_some() => self.refuse(
                "match_contacts",
                Error::invalid("contacts are matched already; add it once"),
            ),
            Ok(operation) => {
                self.parts.matching = Some(operation.clone());
                self.push("match_contacts", move |evaluation| operation.record(evaluation))
                    .remembering()
            }
            Err(cause) => self.refuse("match_contacts", cause),
        }
    }
}
