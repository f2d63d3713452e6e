//! Programs: the short list of operations that every character of a crowd runs.

mod builder;
mod clips;
mod contacts;
mod graph;
mod parts;
mod stack;
#[cfg(test)]
mod walkthrough;

pub use builder::ProgramBuilder;
pub(crate) use parts::ProgramParts;

use crate::error::{find, pick};
use crate::operation::{Evaluation, Pass};
use crate::pose::Family;
use crate::{Error, MachineSlot, Parameter, Result, Skeleton, State, Style};
use std::sync::Arc;
use throng_kernels::Tape;

/// A checked list of operations on a stack of poses, which leaves one pose of its skeleton.
///
/// Every character of a crowd runs the same program, and differs only in its parameters. Clones
/// are cheap.
///
/// ```
/// use throng::{ClipSet, Mask, Program};
///
/// # let archive = throng_bake::humanoid().to_archive()?;
/// let (skeleton, clips) = (archive.skeleton(), ClipSet::new(archive.clips())?);
/// let mut builder = Program::builder(&skeleton);
/// let (legs, arms) = (builder.slot(&clips), builder.slot(&clips));
/// let gesture = builder.parameter("gesture", 0.0);
/// // Two poses go onto the stack, and the overlay makes one of them.
/// builder.sample(legs).sample(arms).overlay(gesture, &Mask::upper_body(&skeleton, 0)?);
/// let program = builder.build()?;
/// assert_eq!(program.parameter("gesture")?, gesture);
///
/// let mut two_left = Program::builder(&skeleton);
/// two_left.rest().rest();
/// assert!(two_left.build().is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Program(pub(crate) Arc<ProgramParts>);

impl Program {
    /// Starts a program that poses `skeleton`.
    pub fn builder(skeleton: &Skeleton) -> ProgramBuilder {
        ProgramBuilder::new(skeleton)
    }

    /// The parameter of a name, which the builder or a graph declared.
    ///
    /// # Errors
    ///
    /// Fails if there is none.
    pub fn parameter(&self, name: &str) -> Result<Parameter> {
        find("parameter", name, self.0.declared.parameter_names.iter().map(String::as_str))
            .map(Parameter)
    }

    /// The state machine of a name.
    ///
    /// # Errors
    ///
    /// Fails if there is none.
    pub fn machine(&self, name: &str) -> Result<MachineSlot> {
        find("machine", name, self.0.machines.iter().map(|own| own.name.as_str())).map(MachineSlot)
    }

    /// A machine's state of a name. That of a nested machine's state is `outer/inner`.
    ///
    /// # Errors
    ///
    /// Fails if there is no such machine or state.
    pub fn state(&self, machine: MachineSlot, name: &str) -> Result<State> {
        let own = pick("machine", &self.0.machines, machine.0)?;
        Ok(State(own.first_handle + own.names.find(name)?))
    }

    /// The name of a state.
    ///
    /// # Errors
    ///
    /// Fails if the program has no such state.
    pub fn state_name(&self, state: State) -> Result<&str> {
        let &(machine, index) = pick("state", &self.0.states, state.0)?;
        Ok(self.0.machines[machine].names.name(index))
    }

    /// The style of a name. That which [`crate::Locomotion::new`] makes is called `default`.
    ///
    /// # Errors
    ///
    /// Fails if there is none.
    pub fn style(&self, name: &str) -> Result<Style> {
        let walk = self.0.locomotion().ok_or_else(|| Error::unknown("style", name, []))?;
        find("style", name, walk.locomotion.style_names()).map(Style)
    }

    /// The skeleton that it poses.
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.declared.skeleton
    }
}

impl ProgramBuilder {
    /// Checks the operations.
    ///
    /// # Errors
    ///
    /// Fails with [`crate::Error::Program`], which names the operation, if one lacks a pose on the
    /// stack, names an unknown bone, or mixes skeletons without a retarget. Also fails unless
    /// exactly one pose of the program's skeleton is left.
    pub fn build(self) -> Result<Program> {
        let mut parts = self.into_parts()?;
        let body = Family::own(&parts.declared.skeleton);
        let (advance, finish) =
            (Pass::Advance { root_motion: false, lag: false }, Pass::Finish { matched: true });
        Tape::try_record(|| {
            let evaluation = Evaluation::new(&parts.declared, finish, &body, None);
            evaluation.survey(&parts.operations).map(|shapes| parts.shapes = shapes)
        })?;
        Tape::try_record(|| parts.record(advance, &body, None).map(drop))?;
        Ok(Program(Arc::new(parts)))
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_list().entries(self.0.operation_names()).finish()
    }
}
