//! Gathers the steps that make and write an output into one run, and fuses the commonest pair.

use super::Step;
use crate::op::{Call, Kernel, Transfer};

#[derive(Clone, Debug)]
pub(crate) enum PaletteStep {
    /// [`Kernel::ComposeTurn`], then [`Kernel::ComposeFixed`] on its result.
    Bone(Bone),
    Turn {
        out: u32,
        parent: u32,
        rotation: u32,
        translation: [f32; 3],
    },
    Fixed {
        out: u32,
        parent: u32,
        fixed: [f32; 12],
    },
    Write {
        quads: [u32; 4],
        line: u32,
        bytes: u32,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Bone {
    pub parent: u32,
    pub rotation: u32,
    pub model: u32,
    pub entry: u32,
    /// Whether anything else reads the model matrix.
    pub kept: bool,
    pub translation: [f32; 3],
    pub fixed: [f32; 12],
}

impl PaletteStep {
    /// The step for a call, if a palette's loop has one.
    pub fn of_kernel(
        kernel: Kernel,
        Call { out, operands: [parent, numbers, rotation, _] }: Call,
        fixed: &[f32],
    ) -> Option<Self> {
        let numbers = fixed.get(numbers as usize..);
        match kernel {
            Kernel::ComposeTurn => {
                Some(Self::Turn { out, parent, rotation, translation: *numbers?.first_chunk()? })
            }
            Kernel::ComposeFixed => {
                Some(Self::Fixed { out, parent, fixed: *numbers?.first_chunk()? })
            }
            _ => None,
        }
    }

    /// The step for a write, with its output.
    pub fn of_transfer(transfer: Transfer, call: Call) -> Option<(Self, usize)> {
        let Transfer::Write { output, offset, bytes } = transfer else { return None };
        Some((Self::Write { quads: call.operands, line: offset / 64, bytes }, output as usize))
    }

    /// Adds this step to the run that ends `steps`, if that may be joined and writes `output`.
    pub fn append(self, output: usize, steps: &mut Vec<Step>, joinable: bool) {
        let run = match steps.last_mut() {
            Some(Step::Palette { output: same, steps }) if joinable && *same == output => steps,
            _ => return steps.push(Step::Palette { output, steps: vec![self] }),
        };
        match (run.last(), self) {
            (
                Some(&Self::Turn { out: model, parent, rotation, translation }),
                Self::Fixed { out: entry, parent: from, fixed },
            ) if from == model => {
                run.pop();
                run.push(Self::Bone(Bone {
                    parent,
                    rotation,
                    model,
                    entry,
                    kept: entry != model,
                    translation,
                    fixed,
                }));
            }
            (_, step) => run.push(step),
        }
    }
}
