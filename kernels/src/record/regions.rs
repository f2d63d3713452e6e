//! Regions: work that a block skips when none of its lanes needs it.

use super::graph::{Action, Node, View, with};
use super::value::{Quat, Scalar, Value, Vector};
use crate::op::Transfer;
use crate::{DEFERRED, MARKS};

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
        recording.forget_since(begin.node);
    });
    result
}

/// As [`when`], for work that few characters need. Use its results through the switch that this gives.
///
/// In an ordinary tape that switch is the weight. A tape of [`crate::Tape::try_record_deferring`] has a
/// constant zero, and so none of the work: it marks those who need it, and leaves their state as it was.
pub fn rarely<T>(weight: Scalar, describe: impl FnOnce() -> T) -> (Scalar, T) {
    assert!(!weight.is_constant(), "work that is rare depends on the character");
    let Some(earlier) = with(|recording| recording.deferrals) else {
        return (weight, when(weight, describe));
    };
    let first = with(|recording| recording.nodes.len());
    let result = when(weight, describe);
    with(|recording| {
        let blank = Node { action: Action::Constant(Vec::new()), inputs: Vec::new(), width: 0 };
        let effects = recording.nodes[first..].iter_mut().filter(|node| node.is_effect());
        effects.for_each(|node| *node = blank.clone());
        let bit = 1 << (MARKS + earlier % DEFERRED.count_ones() as usize);
        recording.push(Node {
            action: Action::Transfer(Transfer::Defer { bit }),
            inputs: vec![weight.0],
            width: 0,
        });
        recording.deferrals = Some(earlier + 1);
    });
    (0.0.into(), result)
}

/// As [`when`], for a region that replaces `rotations` where `weight` is positive. A block that
/// skips it pays nothing, not even a select. `describe` is given the present rotations.
pub fn revise<E>(
    weight: Scalar,
    rotations: &[Quat],
    describe: impl FnOnce(&[Quat]) -> Result<Vec<Quat>, E>,
) -> Result<Vec<Quat>, E> {
    let before = Revised { vectors: Vec::new(), rotations: rotations.to_vec() };
    let describe = |given: &Revised| {
        Ok(Revised { vectors: Vec::new(), rotations: describe(&given.rotations)? })
    };
    revise_all(weight, &before, describe).map(|after| after.rotations)
}

/// The values that a region may replace.
#[derive(Clone)]
pub struct Revised {
    /// Such as translations and scales.
    pub vectors: Vec<Vector>,
    /// Or any other quads.
    pub rotations: Vec<Quat>,
}

/// As [`revise`], for vectors too. If the weight is known to be off, nothing is described.
pub fn revise_all<E>(
    weight: Scalar,
    before: &Revised,
    describe: impl FnOnce(&Revised) -> Result<Revised, E>,
) -> Result<Revised, E> {
    if let Some([weight]) = weight.known() {
        return if weight > 0.0 { describe(before) } else { Ok(before.clone()) };
    }
    let (vectors, rotations) = (Kept::new(&before.vectors), Kept::new(&before.rotations));
    when(weight, || {
        let given = Revised { vectors: vectors.given.clone(), rotations: rotations.given.clone() };
        let after = describe(&given)?;
        Ok(Revised {
            vectors: vectors.merge(weight, after.vectors),
            rotations: rotations.merge(weight, after.rotations),
        })
    })
}

/// Values in registers of their own, which a region then overwrites.
struct Kept<const N: usize> {
    copies: Vec<Value<N>>,
    /// The copies, but for constants, which must stay known.
    given: Vec<Value<N>>,
}

impl<const N: usize> Kept<N> {
    fn new(values: &[Value<N>]) -> Self {
        let copies =
            Vec::from_iter(values.iter().map(|value| Self::push(Action::Keep, &[value.0])));
        let given =
            |(&value, &copy): (&Value<N>, _)| if value.is_constant() { value } else { copy };
        Self { given: values.iter().zip(&copies).map(given).collect(), copies }
    }

    fn merge(&self, weight: Scalar, values: Vec<Value<N>>) -> Vec<Value<N>> {
        let zero = Scalar::from(0.0);
        // Values are merged in place, so one that goes to another's place is first set aside.
        let set_aside = |(new, given): (Value<N>, &Value<N>)| {
            let has_moved = new != *given && self.copies.contains(&new);
            if has_moved { Self::push(Action::Keep, &[new.0]) } else { new }
        };
        let values = Vec::from_iter(values.into_iter().zip(&self.given).map(set_aside));
        let merge = |(index, new): (usize, Value<N>)| match new == self.given[index] {
            true => new,
            false => Self::push(Action::Merge, &[zero.0, weight.0, new.0, self.copies[index].0]),
        };
        values.into_iter().enumerate().map(merge).collect()
    }

    fn push(action: Action, inputs: &[View]) -> Value<N> {
        Value(with(|recording| recording.push(Node { action, inputs: inputs.to_vec(), width: N })))
    }
}
