//! The tight loop in which most of a frame goes: the hierarchy, the palette, and writing it.

use super::rows::Rows;
use crate::arithmetic::{matrix, rigid};
use crate::lanes::Lanes;
use crate::op::Kernel;
use crate::registers::{Quarters, Trusted};
use crate::tape::{Bone, Factor, PaletteStep, Translation};

#[inline(always)]
pub(super) fn run<L: Lanes>(
    steps: &[PaletteStep],
    fixed: &[f32],
    output: &mut Rows,
    registers: &mut Trusted<L>,
) {
    for step in steps {
        match step {
            // A rotation is stored as soon as it is known, which leaves a narrow back end registers
            // enough. The result may overwrite the parent, but each part only once that has been read.
            PaletteStep::FixedHinge { out, operands: [parent, rotation], fixed } => {
                let rotation =
                    rigid::turned(registers.operand(*parent), *registers.operand(*rotation));
                registers.set_part::<4, 12>(*out, rotation);
                let joint = each!(3, |axis| L::splat(fixed[4 + axis]));
                registers.set_result(
                    *out,
                    rigid::hinged(registers.operand(*parent), rotation, fixed, joint),
                );
            }
            PaletteStep::Hinge { out, operands: [parent, rotation, joint], bind } => {
                let rotation =
                    rigid::turned(registers.operand(*parent), *registers.operand(*rotation));
                registers.set_part::<4, 12>(*out, rotation);
                let (parent, joint) = (registers.operand(*parent), *registers.operand(*joint));
                registers.set_result(*out, rigid::hinged(parent, rotation, bind, joint));
            }
            PaletteStep::RigidTurn { out, operands: [parent, rotation], fixed } => {
                let joint = each!(3, |axis| L::splat(fixed[4 + axis]));
                let (position, rotation) =
                    rigid::place(registers.operand(*parent), *registers.operand(*rotation), joint);
                registers.set_part::<4, 12>(*out, rotation);
                let offset = each!(3, |axis| L::splat(fixed[7 + axis]));
                registers.set_result(*out, rigid::entry(position, rotation, fixed, offset));
            }
            PaletteStep::Rigid { out, operands: [parent, rotation, joint, offset], bind } => {
                let (parent, joint) = (registers.operand(*parent), *registers.operand(*joint));
                let (position, rotation) =
                    rigid::place(parent, *registers.operand(*rotation), joint);
                registers.set_part::<4, 12>(*out, rotation);
                // An offset has registers of another width, and so is never overwritten.
                let offset = *registers.operand(*offset);
                registers.set_result(*out, rigid::entry(position, rotation, bind, offset));
            }
            // Each arm has its own copy of the code, in which fixed numbers stay in memory.
            PaletteStep::Entry { bone, out, factor } => match &factor.translation {
                Translation::Fixed(shift) => entry(
                    bone,
                    *out,
                    factor,
                    registers,
                    #[inline(always)]
                    |_| each!(3, |axis| L::splat(shift[axis])),
                ),
                Translation::Register(first) => entry(
                    bone,
                    *out,
                    factor,
                    registers,
                    #[inline(always)]
                    |own| *own.get(*first),
                ),
            },
            PaletteStep::Bone(bone) => {
                let (linear, offset) = local(bone, registers);
                for row in [0, 4, 8] {
                    registers.set(
                        bone.out + row,
                        matrix::row_product(*registers.get(bone.parent + row), linear, offset),
                    );
                }
            }
            PaletteStep::Fixed { out, parent, factor } => {
                let shift = translation(&factor.translation, registers);
                registers.set(*out, matrix::product(*registers.get(*parent), spread(factor), shift))
            }
            PaletteStep::Other(kernel, call) => {
                // Naming each kernel keeps all the rest out of this loop's code.
                macro_rules! among {
                    ($($name:ident)*) => {
                        match kernel {
                            $(Kernel::$name => Kernel::$name.run(std::slice::from_ref(call), fixed, std::array::from_mut(registers)),)*
                            _ => unreachable!("a palette has no such step"),
                        }
                    };
                }
                among!(ComposeMatrix ComposeScaled Columns SquareColumns Halves DualCompose DualTurn DualFixed);
            }
            PaletteStep::Write { quads, line } => {
                output.write(four(quads, registers), *line as usize)
            }
            PaletteStep::WriteTail { quads, line, bytes } => {
                output.write_tail(four(quads, registers), *line as usize, *bytes as usize)
            }
        }
    }
}

#[inline(always)]
fn four<'a, L: Lanes>([a, b, c, d]: &[Quarters; 4], registers: &'a Trusted<L>) -> [&'a [L; 4]; 4] {
    [registers.operand(*a), registers.operand(*b), registers.operand(*c), registers.operand(*d)]
}

#[inline(always)]
fn entry<L: Lanes>(
    bone: &Bone,
    out: u32,
    factor: &Factor,
    registers: &mut Trusted<L>,
    shift: impl Fn(&Trusted<L>) -> [L; 3],
) {
    let (linear, offset) = local(bone, registers);
    // Row by row, so that a narrow back end has registers enough. No row depends on another, so a
    // result may overwrite the parent. A shift is a constant, and so is never overwritten.
    for row in [0, 4, 8] {
        let model = matrix::row_product(*registers.get(bone.parent + row), linear, offset);
        registers.set(bone.out + row, model);
        registers.set(out + row, matrix::row_product(model, spread(factor), shift(registers)));
    }
}

#[inline(always)]
fn local<L: Lanes>(bone: &Bone, registers: &Trusted<L>) -> ([L; 9], [L; 3]) {
    (
        matrix::rotation_rows(*registers.get(bone.rotation)),
        translation(&bone.translation, registers),
    )
}

#[inline(always)]
fn translation<L: Lanes>(translation: &Translation, registers: &Trusted<L>) -> [L; 3] {
    match translation {
        Translation::Fixed(numbers) => each!(3, |axis| L::splat(numbers[axis])),
        Translation::Register(first) => *registers.get(*first),
    }
}

#[inline(always)]
fn spread<L: Lanes>(factor: &Factor) -> [L; 9] {
    each!(9, |i| L::splat(factor.linear[i]))
}
