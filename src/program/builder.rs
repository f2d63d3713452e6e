//! Collects a program's parameters and operations. The operations themselves are in the files
//! beside this one.

use super::{BoneWeights, Evaluation, Parameter, Pass, Plan, Program, state};
use crate::{Body, ClipSet, Result, Skeleton};
use std::sync::Arc;
use throng_kernels::Tape;

/// Builds a [`Program`].
///
/// Operations work on a stack of poses, in the order that they are added. Their mistakes are
/// reported by [`ProgramBuilder::build`].
pub struct ProgramBuilder {
    pub(crate) plan: Plan,
    pub(crate) live_fades: usize,
}

impl ProgramBuilder {
    pub(super) fn new(skeleton: &Skeleton) -> Self {
        let plan = Plan {
            skeleton: skeleton.clone(),
            operations: Vec::new(),
            state: state::Template::new(),
            sets: Vec::new(),
            mirrors: Vec::new(),
            slots: Vec::new(),
            parameters: Vec::new(),
            switches: Vec::new(),
            names: Vec::new(),
            machines: Vec::new(),
            bone_weights: Vec::new(),
            targets: Vec::new(),
            layers: Vec::new(),
            feet: None,
            locomotion: None,
            matching: None,
            tables: Vec::new(),
        };
        Self { plan, live_fades: 3 }
    }

    /// Declares a number for each character, which is `initial` at first.
    pub fn parameter(&mut self, initial: f32) -> Parameter {
        self.plan.parameters.push(self.plan.state.add_number(initial));
        Parameter(self.plan.parameters.len() - 1)
    }

    /// Declares a list of weights for each character, which is `initial` at first.
    pub fn bone_weights(&mut self, initial: &[f32]) -> BoneWeights {
        let quad =
            |four: &[f32]| std::array::from_fn(|index| four.get(index).copied().unwrap_or(0.0));
        let first = 4 * self.plan.state.add_quads(initial.chunks(4).map(quad));
        self.plan.bone_weights.push(first..first + initial.len());
        BoneWeights(self.plan.bone_weights.len() - 1)
    }

    /// Sets how many fades may be under way at once in each layer or graph that is added after
    /// this call: from 1 to 4, and 3 by default. A further fade waits, for at most 0.1 s, while
    /// a layer's lightest, or a state machine's oldest, is hurried to its end.
    pub fn live_fades(&mut self, count: usize) -> &mut Self {
        self.live_fades = count.clamp(1, 4);
        self
    }

    /// Checks the operations.
    ///
    /// # Errors
    ///
    /// Fails with [`crate::Error::Program`], which names the operation, if one lacks a pose on the
    /// stack, names an unknown bone, or mixes skeletons without a retarget. Also fails unless
    /// exactly one pose of the program's skeleton is left.
    pub fn build(self) -> Result<Program> {
        let body = Body::own(&self.plan.skeleton);
        for pass in [Pass::Advance, Pass::Finish { matched: true }] {
            Tape::try_record(|| Evaluation::run(&self.plan, pass, &body).map(drop))?;
        }
        Ok(Program(Arc::new(self.plan)))
    }

    pub(crate) fn push(
        &mut self,
        name: &'static str,
        apply: impl Fn(&mut Evaluation) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.plan.operations.push((name, Box::new(apply)));
        self
    }

    /// The index of a clip set among the program's.
    pub(crate) fn register(&mut self, clips: &ClipSet) -> usize {
        let sets = &mut self.plan.sets;
        sets.iter().position(|known| known.identity() == clips.identity()).unwrap_or_else(|| {
            sets.push(clips.clone());
            sets.len() - 1
        })
    }
}
