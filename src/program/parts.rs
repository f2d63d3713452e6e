//! What a program is made of.

use crate::graph::MachineOperation;
use crate::locomotion::WalkOperation;
use crate::mover::Mover;
use crate::operation::feet::FeetState;
use crate::operation::host_pose::HostPoseOperation;
use crate::operation::ik::GoalState;
use crate::operation::layer::LayerOperation;
use crate::operation::matching::MatchOperation;
use crate::operation::one_shot::OneShotOperation;
use crate::operation::{Constants, Declarations, Entry, Evaluation, Operation, Pass, StackShape};
use crate::pose::Family;
use crate::search::SearchOperation;
use crate::{Result, Skeleton};
use std::sync::Arc;

/// A program's operations, and those of their fields that a crowd's calls set and read.
pub(crate) struct ProgramParts {
    pub declared: Declarations,
    pub operations: Vec<Operation>,
    /// The stack after each operation, once the program is built.
    pub shapes: Vec<StackShape>,
    pub machines: Vec<Arc<MachineOperation>>,
    /// What each [`crate::State`] stands for: the index of a machine, and of a state in that.
    pub states: Vec<(usize, usize)>,
    pub one_shots: Vec<Arc<OneShotOperation>>,
    pub host_poses: Vec<Arc<HostPoseOperation>>,
    pub goals: Vec<GoalState>,
    pub layers: Vec<LayerOperation>,
    pub feet: Option<FeetState>,
    pub mover: Option<Arc<Mover>>,
    pub matching: Option<Arc<MatchOperation>>,
}

impl ProgramParts {
    pub fn new(skeleton: &Skeleton) -> Self {
        Self {
            declared: Declarations::new(skeleton),
            operations: Vec::new(),
            shapes: Vec::new(),
            machines: Vec::new(),
            states: Vec::new(),
            one_shots: Vec::new(),
            host_poses: Vec::new(),
            goals: Vec::new(),
            layers: Vec::new(),
            feet: None,
            mover: None,
            matching: None,
        }
    }

    /// Records a pass of the operations on the tape that is open, and gives the pose that they leave.
    pub fn record(
        &self,
        pass: Pass,
        bodies: &Family,
        constants: Option<Constants>,
    ) -> Result<Entry> {
        Evaluation::new(&self.declared, pass, bodies, constants).run(&self.operations, &self.shapes)
    }

    pub fn locomotion(&self) -> Option<&WalkOperation> {
        if let Mover::Gaits(walk) = self.mover.as_deref()? { Some(walk) } else { None }
    }

    #[inline]
    pub fn search(&self) -> Option<&SearchOperation> {
        if let Mover::Search(search) = self.mover.as_deref()? { Some(search) } else { None }
    }

    /// The mover, if the host says where its characters are.
    #[inline]
    pub fn placed_mover(&self) -> Option<&Mover> {
        self.mover.as_deref().filter(|mover| mover.is_placed_by_host())
    }

    /// Quads of state for each character.
    #[inline]
    pub fn stride(&self) -> usize {
        self.declared.state.quads()
    }

    /// How many limbs each character can have matched.
    #[inline]
    pub fn matched_limbs(&self) -> usize {
        self.matching.as_ref().map_or(0, |matching| matching.rules.len())
    }

    pub fn operation_names(&self) -> impl Iterator<Item = &'static str> {
        self.operations.iter().map(|operation| operation.name)
    }
}
