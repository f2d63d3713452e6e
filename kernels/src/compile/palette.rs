//! Gathers the steps that make and write an output into one run, and fuses the commonest pair.

use crate::op::{Call, Kernel, Transfer};
use crate::registers::Quarters;
use crate::tape::{Bone, Factor, PaletteStep, Step, Translation};

impl PaletteStep {
    /// The other kernels that an output may call for every bone.
    pub const OTHERS: [Kernel; 8] = [
        Kernel::ComposeMatrix,
        Kernel::ComposeScaled,
        Kernel::Columns,
        Kernel::SquareColumns,
        Kernel::Halves,
        Kernel::DualCompose,
        Kernel::DualTurn,
        Kernel::DualFixed,
    ];

    /// The step for a call, if a palette's loop has one.
    pub fn of_kernel(kernel: Kernel, call: Call, fixed: &[f32]) -> Option<Self> {
        let Call { out, operands: [parent, second, rotation, ..] } = call;
        let ready = call.operands.map(Quarters::of);
        let third = || fixed.get(call.operands[2] as usize..);
        let (numbers, bone) = (fixed.get(second as usize..), |translation| {
            Self::Bone(Bone { out, parent, rotation, translation })
        });
        match kernel {
            Kernel::FixedHinge => Some(Self::FixedHinge {
                out: Quarters::of(out),
                operands: [ready[0], ready[1]],
                fixed: *third()?.first_chunk()?,
            }),
            Kernel::Hinge => Some(Self::Hinge {
                out: Quarters::of(out),
                operands: [ready[0], ready[1], ready[3]],
                bind: *third()?.first_chunk()?,
            }),
            Kernel::RigidTurn => Some(Self::RigidTurn {
                out: Quarters::of(out),
                operands: [ready[0], ready[1]],
                fixed: *third()?.first_chunk()?,
            }),
            Kernel::RigidCompose => Some(Self::Rigid {
                out: Quarters::of(out),
                operands: [ready[0], ready[1], ready[3], ready[4]],
                bind: *third()?.first_chunk()?,
            }),
            Kernel::Compose => Some(bone(Translation::Register(second))),
            Kernel::ComposeTurn => Some(bone(Translation::Fixed(*numbers?.first_chunk()?))),
            Kernel::ComposeFixed | Kernel::ComposeMoved => {
                let rows: &[f32; 12] = numbers?.first_chunk()?;
                let translation = match kernel {
                    Kernel::ComposeMoved => Translation::Register(call.operands[2]),
                    _ => Translation::Fixed([rows[3], rows[7], rows[11]]),
                };
                let linear = std::array::from_fn(|at| rows[at / 3 * 4 + at % 3]);
                Some(Self::Fixed { out, parent, factor: Factor { linear, translation } })
            }
            _ => Self::OTHERS.contains(&kernel).then_some(Self::Other(kernel, call.into())),
        }
    }

    /// The step for a write, with its output.
    pub fn of_transfer(transfer: Transfer, call: Call) -> Option<(Self, usize)> {
        let Transfer::Write { output, offset, bytes } = transfer else { return None };
        let (quads, line) =
            (std::array::from_fn(|at| Quarters::of(call.operands[at])), offset / 64);
        let step = if bytes == 64 {
            Self::Write { quads, line }
        } else {
            Self::WriteTail { quads, line, bytes }
        };
        Some((step, output as usize))
    }

    /// Adds this step to the run that ends `steps`, if that may be joined and writes `output`.
    pub fn append(self, output: usize, steps: &mut Vec<Step>, joinable: bool) {
        let run = match steps.last_mut() {
            Some(Step::Palette { output: same, steps }) if joinable && *same == output => steps,
            _ => return steps.push(Step::Palette { output, steps: vec![self] }),
        };
        match (run.last(), self) {
            (Some(&Self::Bone(bone)), Self::Fixed { out, parent, factor })
                if parent == bone.out =>
            {
                run.pop();
                run.push(Self::Entry { bone, out, factor });
            }
            (_, step) => run.push(step),
        }
    }
}
