//! Loads the graphs that an archive stores.

use super::{Control, Graph, GraphClip, Machine, Motion, Transition};
use crate::{Archive, Error, Result};
use throng_formats::graph::{self as records, Node};

impl Archive {
    /// The stored graph of a name. Each clip that it plays through a retarget map comes from the
    /// first of `others` that has the map's source skeleton and a clip of that name. Most graphs
    /// need no others.
    ///
    /// # Errors
    ///
    /// Fails if there is no such graph, or no archive has one of its clips.
    pub fn graph(&self, name: &str, others: &[Archive]) -> Result<Graph> {
        let stored = crate::library::named("graph", name, &self.rig().graphs, |own| &own.name)?.1;
        let (loader, mut stack) = (Loader { archive: self, others }, Vec::new());
        for node in &stored.nodes {
            let graph = loader.node(node, &mut stack)?;
            stack.push(graph);
        }
        Ok(Graph { parameters: stored.parameters.clone(), ..pop(&mut stack)? })
    }
}

fn pop(stack: &mut Vec<Graph>) -> Result<Graph> {
    stack.pop().ok_or_else(|| Error::invalid("a stored graph lacks a node; build it again"))
}

struct Loader<'a> {
    archive: &'a Archive,
    others: &'a [Archive],
}

impl Loader<'_> {
    fn node(&self, node: &Node, stack: &mut Vec<Graph>) -> Result<Graph> {
        let (archive, control) = (self.archive, |own: &records::Control| Control(own.clone()));
        Ok(match node {
            Node::Play(motion) => Graph::play(self.motion(motion)?),
            Node::Machine(machine) => Graph::machine(self.machine(machine)?),
            Node::Additive(weight, mask) => {
                let (top, mask) = (pop(stack)?, mask.as_ref().map(|name| archive.mask(name)));
                pop(stack)?.additive(top, control(weight), mask.transpose()?.as_ref())
            }
            Node::Overlay(weight, mask) => {
                let top = pop(stack)?;
                pop(stack)?.overlay(top, control(weight), &archive.mask(mask)?)
            }
            Node::Layer(weight, name) => pop(stack)?.layer(&archive.layer(name)?, control(weight)),
            Node::Mirror(switch, map) => {
                pop(stack)?.mirror(&archive.mirror_map(map)?, control(switch))
            }
        })
    }

    fn machine(&self, stored: &records::Machine) -> Result<Machine> {
        let mut machine = Machine::new(&stored.name);
        for (name, motion) in &stored.states {
            machine = machine.state(name, self.motion(motion)?);
        }
        for rule in &stored.transitions {
            let profile =
                rule.profile.as_ref().map(|name| self.archive.profile(name)).transpose()?;
            machine = machine.transition(Transition { rule: rule.clone(), profile });
        }
        Ok(machine)
    }

    fn motion(&self, stored: &records::Motion) -> Result<Motion> {
        let clips = stored.clips.iter().map(|(clip, place)| Ok((self.clip(clip)?, *place)));
        Ok(Motion {
            space: stored.space.clone(),
            clips: clips.collect::<Result<_>>()?,
            looping: stored.looping,
            speed: Control(stored.speed.clone()),
            mover: None,
        })
    }

    fn clip(&self, records::Clip { name, retarget, mirror }: &records::Clip) -> Result<GraphClip> {
        let retarget = retarget.as_ref().map(|map| self.archive.retarget_map(map)).transpose()?;
        let clip = self.archive.clip_through(name, retarget.as_ref(), self.others)?;
        let mirror = mirror.as_ref().map(|map| self.archive.mirror_map(map)).transpose()?;
        Ok(GraphClip { clip, retarget, mirror })
    }
}
