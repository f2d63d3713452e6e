//! Collects a program's parameters and operations. The methods that add operations are in the
//! files beside this one.

use super::ProgramParts;
use crate::operation::{Evaluation, Need, Operation};
use crate::state::Host;
use crate::{BoneWeights, Error, Parameter, Result, Skeleton};
use throng_kernels::Scalar;

/// Builds a [`crate::Program`].
///
/// Operations work on a stack of poses, in the order that they are added. Their mistakes are
/// reported by [`ProgramBuilder::build`].
pub struct ProgramBuilder {
    pub(super) parts: ProgramParts,
    pub(super) live_fades: usize,
    /// The first mistake that was seen while operations were added.
    fault: Option<Error>,
}

impl ProgramBuilder {
    pub(super) fn new(skeleton: &Skeleton) -> Self {
        Self { parts: ProgramParts::new(skeleton), live_fades: 3, fault: None }
    }

    /// Declares a number for each character, which is `initial` at first. A name stands for one
    /// parameter throughout a program, its graphs included; the last initial value counts.
    pub fn parameter(&mut self, name: &str, initial: f32) -> Parameter {
        let declared = &mut self.parts.declared;
        let parameter = declared.parameter(name);
        *declared.parameters[parameter.0].write(Host, &mut declared.state.initial) = initial;
        parameter
    }

    /// Declares a list of weights for each character, which is `initial` at first.
    pub fn bone_weights(&mut self, initial: &[f32]) -> BoneWeights {
        let declared = &mut self.parts.declared;
        declared.bone_weights.push(declared.state.host_list(initial));
        BoneWeights(declared.bone_weights.len() - 1)
    }

    /// Sets how many fades may be under way at once in each layer or graph that is added after
    /// this call: from 1 to 4, and 3 by default. A further fade waits, for at most 0.1 s, while
    /// a layer's lightest, or a state machine's oldest, is hurried to its end.
    pub fn live_fades(&mut self, count: usize) -> &mut Self {
        if !(1..=4).contains(&count) {
            let problem = format!("{count} fades cannot be live at once; give 1 to 4");
            return self.refuse("live_fades", Error::invalid(problem));
        }
        self.live_fades = count;
        self
    }

    /// Adds an operation, which `record` does on symbolic poses once for each tape.
    pub(super) fn push(
        &mut self,
        name: &'static str,
        record: impl Fn(&mut Evaluation) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.parts.operations.push(Operation {
            name,
            record: Box::new(record),
            gate: None,
            remembers: false,
        });
        self
    }

    /// Says where the last operation needs the top pose. A block that needs it nowhere skips that
    /// operation, and those that make the pose.
    pub(super) fn gated(
        &mut self,
        gate: impl Fn(&Evaluation) -> Result<Scalar> + Send + Sync + 'static,
    ) -> &mut Self {
        if let Some(last) = self.parts.operations.last_mut() {
            last.gate = Some(Box::new(gate) as Need);
        }
        self
    }

    /// Says that posing changes the last operation's state, so that it is never skipped.
    pub(super) fn remembering(&mut self) -> &mut Self {
        self.parts.operations.last_mut().into_iter().for_each(|last| last.remembers = true);
        self
    }

    /// Makes `build` fail, at the place of the next operation.
    pub(super) fn refuse(&mut self, operation: &'static str, cause: Error) -> &mut Self {
        let index = self.parts.operations.len();
        self.fault.get_or_insert(Error::Program { index, operation, cause: Box::new(cause) });
        self
    }

    /// The parts, unless an operation was refused.
    pub(super) fn into_parts(self) -> Result<ProgramParts> {
        self.fault.map_or(Ok(self.parts), Err)
    }
}

impl std::fmt::Debug for ProgramBuilder {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_list().entries(self.parts.operation_names()).finish()
    }
}
