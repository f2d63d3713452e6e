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
    let (rows, _) = members.lanes::<L>();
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
    for (first, column) in &tape.varied {
        let (quads, each) = (column.quads(), column.width.div_ceil(4));
        assert!((last + 1) * each <= quads.len(), "a character has a variant that the tape lacks");
        let (registers, _) = vectors[*first as usize..][..4 * each].as_chunks_mut();
        if let [only] = registers {
            // SAFETY: the assertion covers the highest variant's quad.
            *only =
                L::load_quads(|lane| unsafe { quads.get_unchecked(usize::from(variants[lane])) });
            continue;
        }
        for (quad, four) in registers.iter_mut().enumerate() {
            *four = L::load_quads(|lane| &quads[usize::from(variants[lane]) * each + quad]);
        }
    }
}
