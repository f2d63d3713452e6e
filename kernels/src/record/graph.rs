//! Records work on symbolic values as a graph of nodes, folding constants as it goes.

pub mod io;
mod matrix;
mod quat;
mod value;

pub use value::{Dual, Matrix, Quat, Scalar, Value, Vector};

use crate::ClipSet;
use crate::lanes::{Lanes, Portable};
use crate::op::{Call, Kernel, Operand, Transfer};
use crate::run::Registers;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

/// Some neighbouring components of a node's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct View {
    pub node: usize,
    pub offset: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    /// The bits of numbers that are known when recording.
    Constant(Vec<u32>),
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
    pub nodes: Vec<Node>,
    pub sets: Vec<Arc<ClipSet>>,
    /// State is written last, so that every load sees the state from before the tape.
    pub saves: Vec<Node>,
    known: HashMap<Node, usize>,
}

thread_local! {
    /// Implicit, so that values are small, `Copy`, and work with operators.
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

/// Calls `describe` and gives what it recorded.
pub(crate) fn capture<T>(describe: impl FnOnce() -> T) -> (Recording, T) {
    let outer = RECORDING.replace(Some(Recording::default()));
    let result = describe();
    (RECORDING.replace(outer).unwrap_or_default(), result)
}

fn with<T>(use_it: impl FnOnce(&mut Recording) -> T) -> T {
    RECORDING
        .with_borrow_mut(|slot| use_it(slot.as_mut().expect("values exist only while recording")))
}

impl Recording {
    fn push(&mut self, node: Node) -> View {
        self.nodes.push(node);
        View { node: self.nodes.len() - 1, offset: 0 }
    }

    /// Adds a node without effects, unless an equal one exists.
    fn intern(&mut self, node: Node) -> View {
        if let Some(&node) = self.known.get(&node) {
            return View { node, offset: 0 };
        }
        self.known.insert(node.clone(), self.nodes.len());
        self.push(node)
    }

    fn constant(&mut self, numbers: &[f32]) -> View {
        let action = Action::Constant(bytemuck::cast_slice(numbers).to_vec());
        self.intern(Node { action, inputs: Vec::new(), width: numbers.len() })
    }

    /// The numbers from the start of a view, if they are known.
    pub fn numbers(&self, view: View) -> Option<&[f32]> {
        match &self.nodes[view.node].action {
            Action::Constant(bits) => Some(bytemuck::cast_slice(&bits[view.offset..])),
            _ => None,
        }
    }

    fn call(&mut self, kernel: Kernel, inputs: &[View]) -> View {
        let width = kernel.signature().1;
        match inputs.iter().map(|&input| self.numbers(input)).collect::<Option<Vec<_>>>() {
            Some(numbers) => self.constant(&evaluate(kernel, &numbers)),
            None => {
                self.intern(Node { action: Action::Kernel(kernel), inputs: inputs.to_vec(), width })
            }
        }
    }
}

/// Runs a kernel on known numbers, at the one level that every CPU has.
fn evaluate(kernel: Kernel, inputs: &[&[f32]]) -> Vec<f32> {
    let (operands, width) = kernel.signature();
    let (mut call, mut numbers) = (Call::default(), vec![0.0; width]);
    for (place, (&(Operand::Lanes(count) | Operand::Fixed(count)), input)) in
        operands.iter().zip(inputs).enumerate()
    {
        call.operands[place] = numbers.len() as u32;
        numbers.extend(&input[..count]);
    }
    let mut vectors: Vec<Portable> = numbers.iter().map(|&number| Lanes::splat(number)).collect();
    kernel.run(&[call], &numbers, &mut Registers::new(&mut vectors));
    vectors[..width].iter().map(|vector| vector.lanes()[0]).collect()
}

/// Records work that a block skips if `weight` is positive in none of its lanes.
///
/// Values from the region are then undefined, so use them only through a select or an accumulate
/// that is off where `weight` is not positive. State that it saves must be unchanged there.
pub fn when<T>(weight: Scalar, describe: impl FnOnce() -> T) -> T {
    if weight.known().is_some() {
        return describe();
    }
    let begin = with(|recording| {
        recording.push(Node { action: Action::Begin, inputs: vec![weight.0], width: 0 })
    });
    let earlier_saves = with(|recording| recording.saves.len());
    let result = describe();
    with(|recording| {
        recording.nodes.extend(recording.saves.drain(earlier_saves..));
        recording.push(Node { action: Action::End, inputs: Vec::new(), width: 0 });
        // Work after the region must not take its results for equal work that is always done.
        for node in &recording.nodes[begin.node..] {
            if !matches!(node.action, Action::Constant(_)) {
                recording.known.remove(node);
            }
        }
    });
    result
}

/// As [`when`], for a region that replaces `rotations` where `weight` is positive. A block that
/// skips it pays nothing, not even a select. `describe` is given the present rotations.
pub fn revise<E>(
    weight: Scalar,
    rotations: &[Quat],
    describe: impl FnOnce(&[Quat]) -> Result<Vec<Quat>, E>,
) -> Result<Vec<Quat>, E> {
    if let Some([weight]) = weight.known() {
        return if weight > 0.0 { describe(rotations) } else { Ok(rotations.to_vec()) };
    }
    let push = |action, inputs: &[View]| {
        Value(with(|recording| recording.push(Node { action, inputs: inputs.to_vec(), width: 4 })))
    };
    let kept: Vec<Quat> =
        rotations.iter().map(|rotation| push(Action::Keep, &[rotation.0])).collect();
    let given = Vec::from_iter(
        rotations
            .iter()
            .zip(&kept)
            .map(|(&rotation, &kept)| if rotation.known().is_some() { rotation } else { kept }),
    );
    when(weight, || {
        let zero = Scalar::from(0.0);
        let merge = |(index, new): (usize, Quat)| match new == given[index] {
            true => new,
            // A value that is merged in place cannot also be another's new one.
            false if kept.contains(&new) => panic!("a revision may not swap rotations"),
            false => push(Action::Merge, &[zero.0, weight.0, new.0, kept[index].0]),
        };
        Ok(describe(&given)?.into_iter().enumerate().map(merge).collect())
    })
}
