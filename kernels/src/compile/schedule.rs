//! Drops unneeded nodes and orders the rest.
//!
//! Work is recorded bone by bone, where each call waits for the one before. Running all calls of
//! one kernel that are ready instead lets the CPU overlap them, and saves the dispatch.

use crate::op::Kernel;
use crate::record::{Action, Node};
use foldhash::HashMap;

/// The needed nodes, constants aside, in the order to run them. Tracks follow their sample.
pub(super) fn order(nodes: &[Node]) -> Vec<usize> {
    let needed = needed(nodes);
    let is_work = |index: usize| needed[index] && !nodes[index].is_constant();
    let mut scheduler = Scheduler {
        nodes,
        users: vec![Vec::new(); nodes.len()],
        waiting: vec![0; nodes.len()],
        regions: regions(nodes),
        done: vec![false; nodes.len()],
        ready: HashMap::default(),
        queue: Vec::new(),
        order: Vec::new(),
        chains: vec![0; nodes.len()],
    };
    for index in (0..nodes.len()).filter(|&index| is_work(index)) {
        for input in nodes[index].inputs.iter().filter(|input| is_work(input.node)) {
            scheduler.users[input.node].push(index);
            scheduler.waiting[index] += 1;
        }
    }
    scheduler.measure_chains();
    for index in (0..nodes.len()).filter(|&index| is_work(index)) {
        while !scheduler.done[index] {
            match scheduler.batch(index) {
                Some((region, _)) => scheduler.emit_most_urgent_batch(region),
                None => scheduler.emit(index),
            }
        }
    }
    scheduler.order
}

fn needed(nodes: &[Node]) -> Vec<bool> {
    let mut needed = vec![false; nodes.len()];
    // For each open region, going backwards: its end, and the count of needed nodes there.
    let (mut regions, mut count) = (Vec::new(), 0);
    for (index, node) in nodes.iter().enumerate().rev() {
        match node.action {
            _ if node.is_effect() => needed[index] = true,
            Action::End => regions.push((index, count)),
            Action::Begin => {
                if let Some((end, _)) = regions.pop().filter(|&(_, before)| count > before) {
                    (needed[index], needed[end]) = (true, true);
                }
            }
            _ => {}
        }
        if needed[index] {
            count += usize::from(!node.is_constant());
            node.inputs.iter().for_each(|input| needed[input.node] = true);
        }
    }
    needed
}

/// Numbers the stretches between the starts and ends of regions; nothing moves out of its own.
fn regions(nodes: &[Node]) -> Vec<usize> {
    let count = |region: &mut usize, node: &Node| {
        *region += usize::from(matches!(node.action, Action::Begin | Action::End));
        Some(*region)
    };
    nodes.iter().scan(0, count).collect()
}

struct Scheduler<'a> {
    nodes: &'a [Node],
    users: Vec<Vec<usize>>,
    waiting: Vec<usize>,
    regions: Vec<usize>,
    done: Vec<bool>,
    ready: HashMap<(usize, Kernel), Vec<usize>>,
    /// The keys of `ready`, in the order that they came.
    queue: Vec<(usize, Kernel)>,
    order: Vec<usize>,
    /// For each node, the longest chain of calls in its region that waits for it.
    chains: Vec<usize>,
}

impl Scheduler<'_> {
    /// What a node is run together with. Matrices are made only when their turn comes: they are
    /// large, and one is work enough to keep the CPU busy.
    fn batch(&self, index: usize) -> Option<(usize, Kernel)> {
        match self.nodes[index].action {
            Action::Kernel(kernel) if self.nodes[index].width <= 4 => {
                Some((self.regions[index], kernel))
            }
            _ => None,
        }
    }

    fn measure_chains(&mut self) {
        for index in (0..self.nodes.len()).rev() {
            let users = self.users[index].iter();
            let near = users.filter(|&&user| self.regions[user] == self.regions[index]);
            self.chains[index] = near.map(|&user| self.chains[user] + 1).max().unwrap_or(0);
        }
    }

    /// Runs the batch that the longest chain waits for, so that calls with time to spare gather
    /// into larger batches. Of equals, the oldest is the least likely to wait for a result.
    fn emit_most_urgent_batch(&mut self, region: usize) {
        let longest_chain = |batch| self.ready[batch].iter().map(|&node| self.chains[node]).max();
        let batches = self.queue.iter().enumerate().rev().filter(|(_, batch)| batch.0 == region);
        let urgent = batches.max_by_key(|&(_, batch)| longest_chain(batch)).map(|(at, _)| at);
        let batch = self.queue.remove(urgent.expect("the first node that is not done is ready"));
        let mut run = self.ready.remove(&batch).unwrap_or_default();
        run.sort_unstable();
        run.into_iter().for_each(|index| self.emit(index));
    }

    fn emit(&mut self, index: usize) {
        self.done[index] = true;
        self.order.push(index);
        for user in std::mem::take(&mut self.users[index]) {
            self.waiting[user] -= 1;
            if matches!(self.nodes[user].action, Action::Track(_)) {
                self.emit(user);
            } else if let Some(batch) = self.batch(user).filter(|_| self.waiting[user] == 0) {
                let run = self.ready.entry(batch).or_default();
                self.queue.extend(run.is_empty().then_some(batch));
                run.push(user);
            }
        }
    }
}
