//! Adds graphs, locomotion and motion search, which choose their clips themselves.

use super::{ProgramBuilder, ProgramParts};
use crate::graph::{GraphNode, MachineOperation};
use crate::library::chain_of_each_bone;
use crate::mover::{Mover, MoverSetting};
use crate::pose::Playhead;
use crate::{ClipSet, Control, Error, Graph, Layer, Locomotion, Machine, MotionSearch, Result};
use std::sync::Arc;
use throng_kernels::Scalar;

impl ProgramBuilder {
    /// Pushes a graph's pose. Each parameter that it names is one of the program's, and is found by
    /// [`crate::Program::parameter`].
    pub fn graph(&mut self, graph: &Graph) -> &mut Self {
        match self.add_nodes(graph) {
            Ok(()) => self,
            Err(cause) => self.refuse("graph", cause),
        }
    }

    /// Pushes the pose of a character that walks wherever the host puts it, with
    /// [`crate::Crowd::walk_to`]. It turns the character's placement and never moves it, so root
    /// motion is not applied. Add it once, and end the program with
    /// `plant_feet(Feet::default().shuffle())`.
    pub fn locomotion(&mut self, locomotion: &Locomotion) -> &mut Self {
        self.push_mover("locomotion", &MoverSetting::Gaits(locomotion.clone()))
    }

    /// Pushes the pose of a character that moves by motion matching. It is driven as
    /// [`ProgramBuilder::locomotion`] is, and a program has one or the other, once. End the program with
    /// `plant_feet(Feet::default())`.
    pub fn motion_search(&mut self, search: &MotionSearch) -> &mut Self {
        self.push_mover("motion_search", &MoverSetting::Search(search.clone()))
    }

    fn push_mover(&mut self, name: &'static str, setting: &MoverSetting) -> &mut Self {
        match self.add_mover(setting) {
            Ok(mover) => self.push(name, move |evaluation| {
                mover.record(evaluation).map(|entry| evaluation.push(entry))
            }),
            Err(cause) => self.refuse(name, cause),
        }
    }

    fn add_mover(&mut self, setting: &MoverSetting) -> Result<Arc<Mover>> {
        if self.parts.mover.is_some() {
            return Err(Error::invalid(
                "the program has locomotion already, or a motion search; add it once",
            ));
        }
        let mover = Arc::new(Mover::new(setting, &mut self.parts.declared)?);
        Ok(self.parts.mover.insert(mover).clone())
    }

    fn add_nodes(&mut self, graph: &Graph) -> Result<()> {
        for (name, initial) in &graph.parameters {
            self.parameter(name, *initial);
        }
        for node in &graph.nodes {
            match node {
                GraphNode::Machine(machine, gates) => self
                    .add_machine(machine, gates)
                    .map_err(|fault| fault.within("machine", &machine.name))?,
                GraphNode::Layer(weight, setting) => self.add_layer(weight, setting)?,
                GraphNode::Additive(weight, mask) => {
                    let weight = weight.declare(&mut self.parts.declared);
                    self.additive(weight, mask.as_ref());
                }
                GraphNode::Overlay(weight, mask) => {
                    let weight = weight.declare(&mut self.parts.declared);
                    self.overlay(weight, mask);
                }
                GraphNode::Mirror(switch, map) => {
                    let switch = switch.declare(&mut self.parts.declared);
                    self.mirror(map, switch);
                }
            }
        }
        Ok(())
    }

    fn add_machine(&mut self, machine: &Machine, gates: &[Control]) -> Result<()> {
        let name = &machine.name;
        if !name.is_empty() && self.parts.machines.iter().any(|other| other.name == *name) {
            return Err(Error::invalid("the program has another of this name; rename one"));
        }
        let walk = machine.mover()?.map(|setting| self.add_mover(setting)).transpose()?;
        let ProgramParts { declared, machines, states, .. } = &mut self.parts;
        let operation =
            MachineOperation::new(machine, walk, states.len(), self.live_fades, declared)?;
        states.extend((0..operation.names.len()).map(|index| (machines.len(), index)));
        let operation = Arc::new(operation);
        let gates = Vec::from_iter(gates.iter().map(|gate| gate.declare(&mut self.parts.declared)));
        self.parts.machines.push(operation.clone());
        self.push("graph", move |evaluation| operation.record(evaluation, &gates));
        Ok(())
    }

    /// Lays the top pose, the setting's overlay, on the one below.
    fn add_layer(&mut self, weight: &Control, setting: &Layer) -> Result<()> {
        let (weight, has_base) = (weight.declare(&mut self.parts.declared), setting.base.is_some());
        let base = ClipSet::new([setting.base.as_ref().unwrap_or(&setting.overlay).clone()])?;
        let (chains, sliders): (Vec<_>, Vec<_>) = setting.chains.iter().cloned().unzip();
        self.push("graph", move |evaluation| {
            let ((mut under, top), share) = (evaluation.pop_two()?, evaluation.share(weight)?);
            let mut base = match has_base {
                true => base.sample(&Playhead::at(0.0.into(), 0.0.into(), share)),
                false => top.pose.fallback(),
            };
            if under.pose.fitted {
                base = base.fit(evaluation.bodies);
            }
            let sliders = Vec::from_iter(sliders.iter().map(|sliders| {
                let [base, additive, local, global] = sliders.to_quad().map(Scalar::from);
                [base, additive, local, global * share]
            }));
            let chains = chain_of_each_bone(&under.pose.skeleton, &chains)?;
            let setting = || [base.clone(), top.pose.clone()];
            under.pose = under.pose.layer(&setting, &chains, &sliders)?;
            under.cover(top.weighted(share));
            evaluation.push(under);
            Ok(())
        })
        .gated(move |evaluation| evaluation.share(weight));
        Ok(())
    }
}
