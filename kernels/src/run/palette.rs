//! The tight loop in which most of a frame goes: the hierarchy, the palette, and writing it.

use super::rows::Rows;
use crate::arithmetic::matrix::{self, compose_fixed};
use crate::lanes::Lanes;
use crate::op::Kernel;
use crate::registers::Trusted;
use crate::tape::{Bone, PaletteStep, Translation};

#[inline(always)]
pub(super) fn run<L: Lanes>(
    steps: &[PaletteStep],
    fixed: &[f32],
    output: &mut Rows,
    registers: &mut Trusted<L>,
) {
    for step in steps {
        match step {
            PaletteStep::Entry { bone, out, fixed } => {
                let (linear, offset) = local(bone, registers);
                // Row by row, so that a narrow back end has registers enough. No row depends on
                // another, so a result may overwrite the parent.
                for row in [0, 4, 8] {
                    let model =
                        matrix::row_product(*registers.get(bone.parent + row), linear, offset);
                    registers.set(bone.out + row, model);
                    registers.set(out + row, matrix::row_times_fixed(model, fixed));
                }
            }
            PaletteStep::Bone(bone) => {
                let (linear, offset) = local(bone, registers);
                for row in [0, 4, 8] {
                    registers.set(
                        bone.out + row,
                        matrix::row_product(*registers.get(bone.parent + row), linear, offset),
                    );
                }
            }
            PaletteStep::Fixed { out, parent, fixed } => {
                registers.set(*out, compose_fixed(*registers.get(*parent), fixed))
            }
            PaletteStep::Other(kernel, call) => {
                // Naming each kernel keeps all the rest out of this loop's code.
                macro_rules! among {
                    ($($name:ident)*) => {
                        match kernel {
                            $(Kernel::$name => Kernel::$name.run(std::slice::from_ref(call), fixed, registers),)*
                            _ => unreachable!("a palette has no such step"),
                        }
                    };
                }
                among!(ComposeScaled Columns SquareColumns Halves DualCompose DualTurn DualFixed);
            }
            PaletteStep::Write { quads: [a, b, c, d], line, bytes } => {
                let quads =
                    [registers.get(*a), registers.get(*b), registers.get(*c), registers.get(*d)];
                match *bytes {
                    64 => output.write(quads, *line as usize),
                    bytes => output.write_tail(quads, *line as usize, bytes as usize),
                }
            }
        }
    }
}

#[inline(always)]
fn local<L: Lanes>(bone: &Bone, registers: &Trusted<L>) -> ([L; 9], [L; 3]) {
    let offset = match &bone.translation {
        Translation::Fixed(numbers) => each!(3, |axis| L::splat(numbers[axis])),
        Translation::Register(first) => *registers.get(*first),
    };
    (matrix::rotation_rows(*registers.get(bone.rotation)), offset)
}
