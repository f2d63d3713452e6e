//! Gives every value its registers, reusing the ones freed last so that a block stays in cache.

use crate::op::Operand;
use crate::record::{Action, Recording, View};
use crate::varied::Variants;
use foldhash::HashMap;

pub(super) struct Allocation {
    /// For each node, its first register.
    pub first: Vec<u32>,
    /// What the first registers hold.
    pub constants: Vec<f32>,
    /// Those of them that differ between variants, each with its first register.
    pub varied: Vec<(u32, Variants)>,
    pub registers: usize,
}

impl Allocation {
    pub fn new(recording: &Recording, order: &[usize]) -> Self {
        let nodes = &recording.nodes;
        let (mut first, mut constants) = (vec![0; nodes.len()], Vec::new());
        let mut varied = Vec::new();
        let mut last_use: Vec<Option<usize>> = vec![None; nodes.len()];
        for &index in order {
            let inputs = nodes[index].inputs.iter().enumerate();
            for (_, input) in inputs
                .filter(|&(place, _)| matches!(nodes[index].operand(place), Operand::Lanes(_)))
            {
                let source = &nodes[input.node];
                if last_use[input.node].replace(index).is_some() || !source.is_constant() {
                    continue;
                }
                first[input.node] = constants.len() as u32;
                match &source.action {
                    Action::Varied(column) => {
                        varied.push((first[input.node], column.clone()));
                        constants.resize(constants.len() + column.width.next_multiple_of(4), 0.0);
                    }
                    _ => constants.extend(
                        recording.numbers(recording.view(input.node)).into_iter().flatten(),
                    ),
                }
            }
        }

        // Three numbers take four registers, so that vectors and quaternions share their room.
        let room = |node: usize| if nodes[node].width == 3 { 4 } else { nodes[node].width };
        let (mut registers, mut free) = (constants.len(), HashMap::<usize, Vec<u32>>::default());
        let mut dying = Vec::new();
        for &index in order {
            // A sampler writes some tracks before it reads its last slot, so its inputs are freed
            // only after them. Every other step reads all its inputs first.
            let (node, action) = (&nodes[index], &nodes[index].action);
            if !matches!(action, Action::Track(_)) {
                dying
                    .drain(..)
                    .for_each(|node| free.entry(room(node)).or_default().push(first[node]));
            }
            for input in &node.inputs {
                let is_constant = nodes[input.node].is_constant();
                if !is_constant && last_use[input.node].take_if(|user| *user == index).is_some() {
                    match action {
                        Action::Sample { .. } => dying.push(input.node),
                        _ => free.entry(room(input.node)).or_default().push(first[input.node]),
                    }
                }
            }
            // Inputs are freed in order, so a merge gets the registers of its last one, as it must.
            first[index] = free.get_mut(&room(index)).and_then(Vec::pop).unwrap_or_else(|| {
                registers += room(index);
                (registers - room(index)) as u32
            });
        }
        assert!(u32::try_from(2 * registers).is_ok());
        Self { first, constants, varied, registers }
    }

    /// The first of the `width` registers that hold a view. A running tape trusts this check.
    pub fn register(&self, view: View, width: usize) -> u32 {
        let first = self.first[view.node] as usize + view.offset;
        assert!(first + width <= self.registers, "a value lies outside the tape's registers");
        first as u32
    }
}
