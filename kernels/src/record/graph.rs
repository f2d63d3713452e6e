//! The graph of nodes that is being recorded.

use super::folding::{SharedConstants, evaluate};
use crate::op::{Kernel, Operand, Transfer};
use crate::tracks::TrackSet;
use crate::varied::Variants;
use foldhash::HashMap;
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Some neighbouring components of a node's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct View {
    /// The [`Recording::id`] of the recording that has the node.
    recording: u64,
    pub node: usize,
    pub offset: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    /// The bits of numbers that are known when recording.
    Constant(Vec<u32>),
    /// Numbers that are known for each variant, and differ.
    Varied(Variants),
    Kernel(Kernel),
    Transfer(Transfer),
    /// Samples the clip set of this index; the inputs are clip, time and weight for each slot.
    Sample {
        set: usize,
        blend: bool,
    },
    /// One track of the sample that is its input.
    Track(usize),
    /// A copy of its input, which costs nothing if that is the input's last use.
    Keep,
    /// A select whose last input is a [`Action::Keep`], made in that one's registers.
    Merge,
    /// Starts a region that is skipped unless its input is positive in some lane.
    Begin,
    End,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub action: Action,
    pub inputs: Vec<View>,
    pub width: usize,
}

/// The nodes so far, each after its inputs.
#[derive(Default)]
pub(crate) struct Recording {
    /// No other recording has this number.
    pub id: u64,
    pub nodes: Vec<Node>,
    pub sets: Vec<Arc<TrackSet>>,
    /// State is written last, so that every load sees the state from before the tape.
    pub saves: Vec<Node>,
    pub shared: SharedConstants,
    /// If rare regions are put off, how many there have been.
    pub deferrals: Option<usize>,
    known: HashMap<Node, usize>,
}

thread_local! {
    /// Implicit, so that values are small, `Copy`, and work with operators.
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

/// Calls `describe` and gives what it recorded.
pub(crate) fn capture<T>(shared: SharedConstants, describe: impl FnOnce() -> T) -> (Recording, T) {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    let outer = RECORDING.replace(Some(Recording { id, shared, ..Recording::default() }));
    let result = describe();
    (RECORDING.replace(outer).unwrap_or_default(), result)
}

pub(crate) fn with<T>(use_it: impl FnOnce(&mut Recording) -> T) -> T {
    RECORDING
        .with_borrow_mut(|slot| use_it(slot.as_mut().expect("values exist only while recording")))
}

impl View {
    /// The view that starts this many components later.
    pub fn shifted(self, components: usize) -> Self {
        Self { offset: self.offset + components, ..self }
    }
}

impl Node {
    /// Whether its numbers are in their registers before a block starts.
    pub fn is_constant(&self) -> bool {
        matches!(self.action, Action::Constant(_) | Action::Varied(_))
    }

    /// Whether it changes anything outside the registers, and so is needed for its own sake.
    pub fn is_effect(&self) -> bool {
        use Transfer::{Defer, Mark, Put, Save, Write};
        matches!(
            self.action,
            Action::Transfer(Save { .. } | Put { .. } | Write { .. } | Mark { .. } | Defer { .. })
        )
    }

    /// What it takes as its input in a place.
    pub fn operand(&self, place: usize) -> Operand {
        match self.action {
            Action::Kernel(kernel) => kernel.signature().0[place],
            Action::Merge => Operand::Lanes(if place < 2 { 1 } else { self.width }),
            Action::Transfer(transfer) => Operand::Lanes(transfer.operand_width()),
            Action::Keep => Operand::Lanes(self.width),
            Action::Sample { .. } | Action::Begin => Operand::Lanes(1),
            Action::Constant(_) | Action::Varied(_) | Action::Track(_) | Action::End => {
                Operand::Lanes(0)
            }
        }
    }
}

impl Recording {
    /// The node of a view. A view from another recording would name an unrelated one, so it panics.
    pub fn node(&self, view: View) -> &Node {
        assert!(view.recording == self.id, "a value was used outside its recording");
        &self.nodes[view.node]
    }

    /// The whole result of a node.
    pub fn view(&self, node: usize) -> View {
        View { recording: self.id, node, offset: 0 }
    }

    pub(super) fn push(&mut self, node: Node) -> View {
        self.nodes.push(node);
        self.view(self.nodes.len() - 1)
    }

    /// Keeps later work from taking the results of the nodes from `first` on for its own.
    pub(super) fn forget_since(&mut self, first: usize) {
        for node in &self.nodes[first..] {
            if !node.is_constant() {
                self.known.remove(node);
            }
        }
    }

    /// Adds a node without effects, unless an equal one exists.
    pub(super) fn intern(&mut self, node: Node) -> View {
        if let Some(&node) = self.known.get(&node) {
            return self.view(node);
        }
        self.known.insert(node.clone(), self.nodes.len());
        self.push(node)
    }

    pub(super) fn constant(&mut self, numbers: &[f32]) -> View {
        let action = Action::Constant(bytemuck::cast_slice(numbers).to_vec());
        self.intern(Node { action, inputs: Vec::new(), width: numbers.len() })
    }

    /// The numbers from the start of a view, if they are known.
    pub fn numbers(&self, view: View) -> Option<&[f32]> {
        match &self.node(view).action {
            Action::Constant(bits) => Some(bytemuck::cast_slice(&bits[view.offset..])),
            _ => None,
        }
    }

    pub(super) fn varied(&mut self, column: &Variants) -> View {
        if column.len() == 1 {
            return self.constant(column.variant(0));
        }
        let action = Action::Varied(self.shared.share(column));
        self.intern(Node { action, inputs: Vec::new(), width: column.width })
    }

    /// The numbers of a view's node for each variant, if they are known.
    pub(super) fn column(&self, view: View) -> Option<Variants> {
        match &self.node(view).action {
            Action::Varied(column) => Some(column.clone()),
            Action::Constant(bits) => {
                let mut numbers = bytemuck::cast_slice(bits).to_vec();
                numbers.resize(bits.len().next_multiple_of(4), 0.0);
                Some(Variants::new(numbers, bits.len()))
            }
            _ => None,
        }
    }

    pub(super) fn call(&mut self, kernel: Kernel, inputs: &[View]) -> View {
        let width = kernel.signature().1;
        if !inputs.iter().all(|&input| self.node(input).is_constant()) {
            let action = Action::Kernel(kernel);
            return self.intern(Node { action, inputs: inputs.to_vec(), width });
        }
        if inputs.iter().all(|&input| self.numbers(input).is_some()) {
            let result = evaluate(kernel, |place| self.numbers(inputs[place]).unwrap_or_default());
            return self.constant(&result[..width]);
        }
        let operands = inputs.iter().filter_map(|&input| Some((self.column(input)?, input.offset)));
        let result = self.shared.fold(kernel, operands.collect());
        self.varied(&result)
    }
}
