//! Puts a tape's constants into a block's registers, unless they are there from the block before.

use super::block::Members;
use crate::MAX_LANES;
use crate::lanes::Lanes;
use crate::tape::Tape;

/// `held` is the variants whose constants the registers hold, or `None` if those are not this tape's.
#[inline(always)]
pub(super) fn prime<L: Lanes>(
    tape: &Tape,
    (members, variants): (&Members, &[u16]),
    held: &mut Option<[u16; MAX_LANES]>,
    vectors: &mut [L],
) {
    if held.is_none() {
        for (vector, &constant) in vectors.iter_mut().zip(&tape.constants) {
            *vector = L::splat(constant);
        }
    }
    let mut wanted = [0; MAX_LANES];
    if tape.varied.is_empty() {
        *held = Some(wanted);
        return;
    }
    let rows = members.lanes::<L>();
    for lane in 0..L::WIDTH {
        wanted[lane] = variants[rows[lane] as usize];
    }
    if held.replace(wanted) != Some(wanted) {
        L::enter(
            #[inline(always)]
            || load_varied(tape, &wanted, vectors),
        );
    }
}

#[inline(always)]
fn load_varied<L: Lanes>(tape: &Tape, variants: &[u16; MAX_LANES], vectors: &mut [L]) {
    let last = usize::from(variants.iter().copied().fold(0, u16::max));
    assert!(last < tape.variants, "a character has a variant that the tape lacks");
    // Blocks are sorted by variant, so nearly all have a range of them that one shuffle picks from.
    let least = usize::from(variants[..L::WIDTH].iter().copied().fold(u16::MAX, u16::min));
    if !tape.few_varied.firsts.is_empty() && last - least < L::PICKS {
        let mut index = [L::splat(0.0)];
        for (lane, number) in bytemuck::cast_slice_mut::<L, f32>(&mut index).iter_mut().enumerate()
        {
            *number = (variants[lane] - least as u16).into();
        }
        let (fours, _) = tape.few_varied.numbers[least..].as_chunks::<{ 4 * MAX_LANES }>();
        for (&first, four) in tape.few_varied.firsts.iter().zip(fours) {
            let (numbers, _) = four.as_chunks();
            let picked = each!(4, |part| L::pick(&numbers[part], index[0]));
            vectors[first as usize..][..4].copy_from_slice(&picked);
        }
        return;
    }
    for (first, column) in &tape.varied {
        let (quads, each) = (column.quads(), column.width.div_ceil(4));
        let (registers, _) = vectors[*first as usize..][..4 * each].as_chunks_mut();
        if let [only] = registers {
            // SAFETY: every column has a quad for each of the tape's variants, and no lane has another.
            *only =
                L::load_quads(|lane| unsafe { quads.get_unchecked(usize::from(variants[lane])) });
            continue;
        }
        for (quad, four) in registers.iter_mut().enumerate() {
            *four = L::load_quads(|lane| &quads[usize::from(variants[lane]) * each + quad]);
        }
    }
}
