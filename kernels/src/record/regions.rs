//! Regions: work that a block skips when none of its lanes needs it.

use super::graph::{Action, Node, View, with};
use super::value::{Quat, Scalar, Value};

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
