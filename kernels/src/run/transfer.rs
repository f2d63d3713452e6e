//! Moves data between the registers and a block's surroundings.

use super::block::{Block, Members};
use crate::arithmetic::vector::select;
use crate::lanes::Lanes;
use crate::op::{Call, Transfer};
use crate::registers::Trusted;
use crate::{MAX_LANES, Quad};

#[inline(always)]
pub(super) fn run<L: Lanes>(
    transfer: &Transfer,
    call: &Call,
    members: &mut Members,
    block: &mut Block,
    registers: &mut Trusted<L>,
) {
    let [first, second, ..] = call.operands;
    let is_inside =
        |quad: u32| members.starts.iter().all(|start| start + (quad as usize) < block.state.len());
    match *transfer {
        Transfer::Write { .. } => unreachable!("writes are steps of a palette"),
        Transfer::Load { quad } => {
            debug_assert!(is_inside(quad));
            let state = block.state.as_ptr().wrapping_add(quad as usize);
            // SAFETY: `Members::starts` promises that the tape's quads are inside the state.
            registers
                .set(call.out, L::load_quads(|lane| unsafe { &*state.add(members.starts[lane]) }));
        }
        Transfer::Save { quad } => {
            debug_assert!(is_inside(quad));
            let state = block.state.as_mut_ptr().wrapping_add(quad as usize);
            // SAFETY: as above.
            let save = |lane: usize, value| unsafe { state.add(members.starts[lane]).write(value) };
            if members.deferred == 0 {
                L::store_quads(*registers.get(first), save);
            } else {
                L::store_quads(*registers.get(first), |lane, value| {
                    if members.deferred >> lane & 1 == 0 {
                        save(lane, value);
                    }
                });
            }
        }
        Transfer::Mark { bit } => {
            members.mark(registers.get::<1>(first)[0].positive_lanes(), bit, block.marks)
        }
        Transfer::Defer { bit } => {
            let lanes = registers.get::<1>(first)[0].positive_lanes();
            members.deferred |= lanes;
            members.mark(lanes, bit, block.marks);
        }
        Transfer::Uniform { .. } if !block.own_uniforms.is_empty() => {
            let (mut own, rows) = ([L::splat(0.0)], members.lanes::<L>());
            for (lane, number) in bytemuck::cast_slice_mut(&mut own).iter_mut().enumerate() {
                *number = block.own_uniforms[rows[lane] as usize];
            }
            registers.set(call.out, own);
        }
        Transfer::Uniform { index } => {
            registers.set(call.out, [L::splat(block.uniforms[index as usize])])
        }
        Transfer::Lookup { table, stride, quad } => {
            let (table, rows) = (block.tables[table as usize], registers.get::<1>(first)[0]);
            // A row is a whole number but for rounding.
            let rows = (rows + L::splat(0.5)).floor();
            // Floats are exact as far as `whole_numbers` goes, and keep the arithmetic in lanes.
            let entries = rows.mul_add(L::splat(stride as f32), L::splat(quad as f32));
            let size = L::splat(table.len().min(1 << 23) as f32 - 0.5);
            let outside = L::splat(-0.25).if_less(
                rows,
                entries.if_less(size, L::splat(0.0), L::splat(1.0)),
                L::splat(1.0),
            );
            let entries = whole_numbers(L::splat(0.0).if_less(outside, L::splat(0.0), entries));
            let mut found = [L::splat(0.0); 4];
            if !table.is_empty() {
                // SAFETY: each entry rounds to under the table's length, or else has become 0.
                found =
                    L::load_quads(|lane| unsafe { table.get_unchecked(entries[lane] as usize) });
            }
            registers.set(call.out, select([L::splat(0.0)], [outside], [L::splat(0.0); 4], found));
        }
        Transfer::Fetch { input, vector } => {
            let numbers = &block.inputs[input as usize][vector as usize * MAX_LANES..];
            let mut read = each!(4, |i| bytemuck::pod_read_unaligned(bytemuck::cast_slice(
                &numbers[i * MAX_LANES..][..L::WIDTH]
            )));
            // Spare lanes write to the last character's row too, so they must hold its numbers.
            let count = members.rows.len();
            if count < L::WIDTH {
                for i in 0..4 {
                    let lanes: &mut [f32] = bytemuck::cast_slice_mut(&mut read[i..=i]);
                    let last = lanes[count - 1];
                    lanes[count..].fill(last);
                }
            }
            registers.set(call.out, read);
        }
        Transfer::Put { vector, width } => {
            for i in 0..width {
                let numbers = &mut block.lanes_out[(vector + i) as usize * MAX_LANES..][..L::WIDTH];
                numbers.copy_from_slice(registers.get::<1>(first + i)[0].lanes());
            }
        }
        Transfer::Ask => {
            let mut pairs = [[Quad::default(); 2]; MAX_LANES];
            L::store_quads(*registers.get(first), |lane, quad| pairs[lane][0] = quad);
            L::store_quads(*registers.get(second), |lane, quad| pairs[lane][1] = quad);
            let count = members.rows.len();
            block.host.as_mut().expect("a tape that asks has a host")(
                members.rows,
                &mut pairs[..count],
            );
            registers.set(call.out, L::load_quads(|lane| &pairs[lane.min(count - 1)][0]));
            registers.set(call.out + 4, L::load_quads(|lane| &pairs[lane.min(count - 1)][1]));
        }
    }
}

/// Each lane rounded to a whole number, where a negative, huge or NaN one becomes 2²³.
#[inline(always)]
pub(super) fn whole_numbers<L: Lanes>(vector: L) -> [u32; MAX_LANES] {
    // From 2²³ on, a float's last bit is worth one, so the sum holds the number in its low bits.
    let limit = L::splat(8_388_608.0);
    let sum = L::splat(-0.5).if_less(vector, vector.at_least(L::splat(0.0)).at_most(limit), limit)
        + limit;
    let mut numbers = [0; MAX_LANES];
    for lane in 0..L::WIDTH {
        numbers[lane] = sum.lanes()[lane].to_bits() - 8_388_608f32.to_bits();
    }
    numbers
}
