//! Turns a graph into operations of a program.

use super::{Control, Graph, Machine, MachinePlan, Node};
use crate::library::chain_of_each_bone;
use crate::pose::Playhead;
use crate::{ClipSet, Error, Layer, ProgramBuilder, Result, Weight};
use std::sync::Arc;
use throng_formats::graph as records;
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

    fn add_nodes(&mut self, graph: &Graph) -> Result<()> {
        for (name, initial) in &graph.parameters {
            self.parameter(name, *initial);
        }
        for node in &graph.nodes {
            match node {
                Node::Machine(machine, gates) => self
                    .add_machine(machine, gates)
                    .map_err(|fault| fault.within("machine", &machine.name))?,
                Node::Layer(weight, setting) => self.add_layer(weight, setting)?,
                Node::Additive(weight, mask) => {
                    let weight = self.control(weight);
                    self.additive(weight, mask.as_ref());
                }
                Node::Overlay(weight, mask) => {
                    let weight = self.control(weight);
                    self.overlay(weight, mask);
                }
                Node::Mirror(switch, map) => {
                    let switch = self.control(switch);
                    self.mirror(map, switch);
                }
            }
        }
        Ok(())
    }

    fn add_machine(&mut self, machine: &Machine, gates: &[Control]) -> Result<()> {
        let name = &machine.name;
        if !name.is_empty() && self.plan.machines.iter().any(|other| other.name == *name) {
            return Err(Error::invalid("the program has another of this name; rename one"));
        }
        let plan = Arc::new(MachinePlan::new(machine, self)?);
        let gates = Vec::from_iter(gates.iter().map(|gate| self.control(gate)));
        self.plan.state.meaning.extend(plan.meaning().bytes());
        self.plan.machines.push(plan.clone());
        self.push("graph", move |evaluation| plan.run(evaluation, &gates));
        Ok(())
    }

    /// Lays the top pose, the setting's overlay, on the one below.
    fn add_layer(&mut self, weight: &Control, setting: &Layer) -> Result<()> {
        let (weight, has_base) = (self.control(weight), setting.base.is_some());
        let base = ClipSet::new([setting.base.as_ref().unwrap_or(&setting.overlay).clone()])?;
        let (chains, sliders): (Vec<_>, Vec<_>) = setting.chains.iter().cloned().unzip();
        self.push("graph", move |evaluation| {
            let ((mut under, top), share) = (evaluation.pop_two()?, evaluation.share(weight)?);
            let mut base = match has_base {
                true => base.sample(&Playhead::at(0.0.into(), 0.0.into(), share)),
                false => top.pose.fallback(),
            };
            if under.pose.fitted {
                base = base.fit(evaluation.body);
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
        });
        Ok(())
    }

    pub(super) fn control(&mut self, control: &Control) -> Weight {
        match &control.0 {
            records::Control::Constant(constant) => (*constant).into(),
            records::Control::Parameter(name) => self.named(name).into(),
        }
    }

    /// The index in the state of the parameter of a name, which is declared if it is new.
    pub(super) fn named_number(&mut self, name: &str) -> usize {
        let parameter = self.named(name);
        self.plan.parameters[parameter.0]
    }
}
