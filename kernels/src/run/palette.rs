//! The tight loop in which most of a frame goes: the hierarchy, the palette, and writing it.

use super::{Rows, Trusted};
use crate::arithmetic::matrix::{self, compose_fixed, compose_turn};
use crate::compile::PaletteStep;
use crate::lanes::Lanes;

#[inline(always)]
pub(super) fn run<L: Lanes>(steps: &[PaletteStep], output: &mut Rows, registers: &mut Trusted<L>) {
    for step in steps {
        match step {
            PaletteStep::Bone(bone) => {
                let linear = matrix::rotation_rows(*registers.get(bone.rotation));
                // Row by row, so that a narrow back end has registers enough. No row depends on
                // another, so a result may overwrite the parent.
                for row in [0, 4, 8] {
                    let offset = each!(3, |axis| L::splat(bone.translation[axis]));
                    let model =
                        matrix::row_product(*registers.get(bone.parent + row), linear, offset);
                    if bone.kept {
                        registers.set(bone.model + row, model);
                    }
                    registers.set(bone.entry + row, matrix::row_times_fixed(model, &bone.fixed));
                }
            }
            PaletteStep::Turn { out, parent, rotation, translation } => {
                registers.set(
                    *out,
                    compose_turn(*registers.get(*parent), translation, *registers.get(*rotation)),
                );
            }
            PaletteStep::Fixed { out, parent, fixed } => {
                registers.set(*out, compose_fixed(*registers.get(*parent), fixed))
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
