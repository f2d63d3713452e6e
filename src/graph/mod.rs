//! Animation graphs, which decide the clips, times and weights of a program's poses.
//!
//! A graph becomes ordinary operations of a program. Only its state machines are new: each is one
//! operation, compiled to `tables`, kept as a stack of `fades`, moved on in lanes (`transitions`,
//! `stepping`) and posed (`posing`). A motion by itself is a machine with one state.

mod control;
mod fades;
mod machine;
mod motion;
mod names;
mod posing;
mod space;
mod stepping;
mod stored;
mod tables;
mod transitions;

pub use control::Control;
pub use machine::{Machine, Transition};
pub use motion::{GraphClip, Motion};
pub(crate) use tables::MachineOperation;

use crate::{Layer, Mask, MirrorMap};

/// What characters play, as a function of their named parameters. [`crate::ProgramBuilder::graph`]
/// adds it to a program, and [`crate::ProgramBuilder::build`] reports its mistakes.
///
/// ```no_run
/// # use throng::*;
/// # fn main() -> Result<()> {
/// let archive = Archive::read("person.throng")?;
/// let [idle, walk, run] = ["idle", "walk", "run"].map(|name| archive.clip(name));
/// let legs = Machine::new("legs")
///     .state("stand", Motion::clip(&idle?))
///     .state("move", Motion::gaits("speed", [&walk?, &run?]))
///     .transition(Transition::new("stand", "move", 0.25).above("speed", 0.2))
///     .transition(Transition::new("move", "stand", 0.25).below("speed", 0.1));
/// let mut program = Program::builder(&archive.skeleton());
/// program.graph(&Graph::machine(legs));
/// let program = program.build()?;
///
/// let mut crowd = Crowd::builder(&program, 1000).root_motion(RootMotion::Apply).build()?;
/// let person = crowd.spawn()?;
/// crowd.set_parameter(person, program.parameter("speed")?, 1.4)?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Graph {
    pub(crate) parameters: Vec<(String, f32)>,
    /// Each after its inputs.
    pub(crate) nodes: Vec<GraphNode>,
}

#[derive(Clone, Debug)]
pub(crate) enum GraphNode {
    /// With the weights of the layers that it is in; it is not sampled where one is zero.
    Machine(Machine, Vec<Control>),
    Additive(Control, Option<Mask>),
    Overlay(Control, Mask),
    Layer(Control, Layer),
    Mirror(Control, MirrorMap),
}

impl Graph {
    /// Plays one motion for ever.
    pub fn play(motion: Motion) -> Self {
        Self::machine(Machine::new("").state("", motion))
    }

    /// Plays a state machine.
    pub fn machine(machine: Machine) -> Self {
        Self { parameters: Vec::new(), nodes: vec![GraphNode::Machine(machine, Vec::new())] }
    }

    /// Sets the value that a parameter has in a new character. It is 0 otherwise.
    pub fn parameter(mut self, name: &str, initial: f32) -> Self {
        self.parameters.push((name.to_owned(), initial));
        self
    }

    /// Applies a graph of additive clips, as [`crate::ProgramBuilder::additive`] does.
    pub fn additive(self, top: Self, weight: impl Into<Control>, mask: Option<&Mask>) -> Self {
        let weight = weight.into();
        self.under(top, &weight).then(GraphNode::Additive(weight, mask.cloned()))
    }

    /// Lays another graph over some bones in local space, as [`crate::ProgramBuilder::overlay`] does.
    pub fn overlay(self, top: Self, weight: impl Into<Control>, mask: &Mask) -> Self {
        let weight = weight.into();
        self.under(top, &weight).then(GraphNode::Overlay(weight, mask.clone()))
    }

    /// Lays a setting's overlay on this graph in root space. The weight, from 0 to 1, multiplies
    /// each chain's global slider.
    pub fn layer(self, setting: &Layer, weight: impl Into<Control>) -> Self {
        let (top, weight) =
            (Self::play(Motion::clip(&setting.overlay).looping(true)), weight.into());
        self.under(top, &weight).then(GraphNode::Layer(weight, setting.clone()))
    }

    /// Mirrors this graph, with its root motion and events, where `switch` is over 0.5.
    pub fn mirror(self, map: &MirrorMap, switch: impl Into<Control>) -> Self {
        self.then(GraphNode::Mirror(switch.into(), map.clone()))
    }

    fn then(mut self, node: GraphNode) -> Self {
        self.nodes.push(node);
        self
    }

    fn under(mut self, mut top: Self, weight: &Control) -> Self {
        for node in &mut top.nodes {
            if let GraphNode::Machine(_, gates) = node {
                gates.push(weight.clone());
            }
        }
        self.parameters.extend(top.parameters);
        self.nodes.extend(top.nodes);
        self
    }
}
