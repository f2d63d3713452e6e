//! Bundles of blocks, marks, work that is put off, and constants that differ between variants.

use crate::io::{self, RowWriter};
use crate::{
    Block, DEFERRED, Level, Quad, Revised, Rows, Scalar, Scratch, SharedConstants, Tape, Value,
    Varied, Vector, rarely, revise_all, when,
};

/// Two of the widest bundles, and some blocks and lanes more.
const ROWS: usize = 2 * 64 + 37;

/// All rows but every tenth, out of order.
fn scattered() -> Vec<u32> {
    (0..ROWS as u32).map(|index| index * 7 % ROWS as u32).filter(|row| row % 10 != 9).collect()
}

/// Each row has two quads, whose numbers are its own.
fn numbered() -> Vec<Quad> {
    (0..2 * ROWS).map(|quad| [(quad / 2) as f32; 4]).collect()
}

/// Checks a tape alone and bundled, at every level and with one scratch.
fn in_every_way(describe: impl Fn(), check: impl Fn(&Tape, Level, &mut Scratch)) {
    let mut scratch = Scratch::default();
    for tape in [Tape::record(&describe), Tape::record(&describe).bundled()] {
        Level::supported().into_iter().for_each(|level| check(&tape, level, &mut scratch));
    }
}

/// 1 in every row whose number is a multiple.
fn is_multiple(of: f32) -> Scalar {
    let row: Scalar = io::load(0).slice(0);
    (row - (row / of).floor() * of).less(0.5)
}

#[test]
fn a_bundle_loads_marks_skips_saves_and_writes_each_row_as_a_block_does() {
    let describe = || {
        let rare = is_multiple(50.0);
        let doubled = rare.if_positive(when(rare, || io::load(0).scaled(2.0)), io::load(0));
        io::save(1, doubled.scaled(io::uniform(0)));
        io::mark(3, rare);
        let mut row = RowWriter::new(0, 16);
        row.push(doubled);
        row.finish();
    };
    in_every_way(describe, |tape, level, scratch| {
        let own = Vec::from_iter((0..ROWS).map(|row| (row % 3) as f32));
        let places = Vec::from_iter((0..ROWS as u32).rev());
        let (mut state, mut marks, mut out) = (numbered(), vec![1; ROWS], vec![[-1.0; 4]; ROWS]);
        let outputs =
            &mut [Rows::new(bytemuck::cast_slice_mut::<Quad, u8>(&mut out), 16, false).at(&places)];
        let mut block = Block {
            state: &mut state,
            stride: 2,
            own_uniforms: &own,
            marks: &mut marks,
            outputs,
            ..Block::default()
        };
        tape.run(level, &scattered(), &mut block, scratch);
        for row in 0..ROWS {
            let (is_rare, number) = (row % 50 == 0, row as f32);
            let doubled = if is_rare { 2.0 * number } else { number };
            let expected = match row % 10 {
                9 => (number, 1, -1.0),
                _ => (doubled * own[row], if is_rare { 9 } else { 1 }, doubled),
            };
            assert_eq!(
                (state[2 * row + 1][3], marks[row], out[ROWS - 1 - row][3]),
                expected,
                "{level:?}, row {row}"
            );
        }
    });
}

#[test]
fn characters_who_are_put_off_stay_as_they_were_until_they_are_run_again() {
    let describe = || {
        let rare = is_multiple(13.0);
        rarely(rare, || io::save(1, rare.if_positive(Value::splat(-5.0), io::load(1))));
        io::save(0, io::load(0) + [1000.0; 4]);
    };
    let first = Tape::try_record_deferring(|| {
        describe();
        Ok::<_, ()>(())
    });
    let first = first.unwrap().bundled();
    assert_eq!(first.saved_quads(), [0]);
    in_every_way(describe, |tape, level, scratch| {
        let (mut state, mut marks) = (numbered(), vec![0; ROWS]);
        let mut block =
            Block { state: &mut state, stride: 2, marks: &mut marks, ..Block::default() };
        first.run(level, &scattered(), &mut block, scratch);
        let waiting = Vec::from_iter(
            (0..ROWS as u32).filter(|&row| block.marks[row as usize] & DEFERRED != 0),
        );
        assert!(
            waiting
                .iter()
                .copied()
                .eq((0..ROWS as u32).filter(|row| row % 13 == 0 && row % 10 != 9))
        );
        assert!(
            waiting.iter().all(|&row| block.state[2 * row as usize..][..2] == [[row as f32; 4]; 2])
        );
        tape.run(level, &waiting, &mut block, scratch);
        for row in scattered().into_iter().map(|row| row as usize) {
            let expected = [row as f32 + 1000.0, if row % 13 == 0 { -5.0 } else { row as f32 }];
            assert_eq!(
                state[2 * row..][..2],
                expected.map(|number| [number; 4]),
                "{level:?}, row {row}"
            );
        }
    });
}

#[test]
#[should_panic(expected = "not rare saves state")]
fn a_tape_that_saves_before_it_could_put_off_is_refused() {
    let _ = Tape::try_record_deferring(|| {
        when(is_multiple(2.0), || io::save(1, io::load(1)));
        Ok::<_, ()>(())
    });
}

#[test]
fn each_lane_has_the_constants_of_its_variant_whatever_the_block_before_had() {
    // Up to sixteen are picked by a shuffle.
    [9, 16, 17, 300].into_iter().for_each(check_variants);
}

fn check_variants(count: u16) {
    let lengths = Varied::new((0..count).map(|variant| [f32::from(variant), 2.0, -1.0]));
    let describe = || {
        let folded = Vector::from(&lengths).scaled(3.0) + [1.0; 3];
        assert!(folded.is_constant() && folded.known().is_none());
        assert_eq!(folded.slice::<1>(0).for_each_variant().unwrap()[7], [22.0]);
        assert_eq!(folded.dot([0.0, 1.0, 1.0].into()).known(), Some([5.0]));
        io::save(1, (folded + io::load(0).slice::<3>(0)).extend(0.0));
    };
    // Long runs of one variant, and then a different one in every lane.
    let variants = Vec::from_iter(
        (0..ROWS as u16).map(|row| if row < 100 { row / 48 } else { (2 * row + row / 8) % count }),
    );
    in_every_way(describe, |tape, level, scratch| {
        for rows in [Vec::from_iter(0..ROWS as u32), scattered()] {
            let mut state = numbered();
            let mut block =
                Block { state: &mut state, stride: 2, variants: &variants, ..Block::default() };
            tape.run(level, &rows, &mut block, scratch);
            for row in rows.into_iter().map(|row| row as usize) {
                let (number, variant) = (row as f32, f32::from(variants[row]));
                assert_eq!(
                    state[2 * row + 1],
                    [3.0 * variant + 1.0 + number, 7.0 + number, number - 2.0, 0.0]
                );
            }
        }
    });
}

#[test]
fn tapes_that_share_constants_hold_one_copy_of_each() {
    let mut shared = SharedConstants::default();
    let tapes = [(); 2].map(|()| {
        Tape::try_record_sharing(&mut shared, || {
            io::save(0, io::load(0).scaled(Scalar::from(&Varied::new([[1.0], [2.0]])) * 3.0));
            Ok::<_, ()>(())
        })
    });
    let [first, second] = tapes.map(|tape| tape.unwrap().varied.remove(0).1);
    assert!(std::ptr::eq(first.quads(), second.quads()) && first.variant(1) == [6.0]);
}

#[test]
#[should_panic(expected = "a variant that the tape lacks")]
fn a_variant_beyond_the_constants_is_a_panic_and_not_a_stray_read() {
    let tape = Tape::record(|| io::save(0, (&Varied::new([[1.0; 4], [2.0; 4]])).into()));
    let mut block = Block { state: &mut numbered(), stride: 2, variants: &[2], ..Block::default() };
    tape.run(Level::PORTABLE, &[0], &mut block, &mut Scratch::default());
}

#[test]
fn a_revision_replaces_vectors_and_constants_only_in_its_own_lanes() {
    let describe = || {
        let before =
            Revised { vectors: vec![io::load(1).slice(1), [7.0; 3].into()], rotations: Vec::new() };
        let change = |given: &Revised| {
            let vectors = vec![given.vectors[0] + given.vectors[1], given.vectors[0].scaled(2.0)];
            Ok::<_, ()>(Revised { vectors, rotations: Vec::new() })
        };
        let after = revise_all(is_multiple(40.0), &before, change).unwrap();
        io::save(0, after.vectors[0].extend(after.vectors[1].slice::<1>(2)));
    };
    in_every_way(describe, |tape, level, scratch| {
        let mut state = numbered();
        tape.run(
            level,
            &scattered(),
            &mut Block { state: &mut state, stride: 2, ..Block::default() },
            scratch,
        );
        for row in scattered().into_iter().map(|row| row as usize) {
            let (first, second) = if row % 40 == 0 { (row + 7, 2 * row) } else { (row, 7) };
            assert_eq!(
                state[2 * row],
                [first, first, first, second].map(|number| number as f32),
                "{level:?}"
            );
        }
    });
}

#[test]
fn a_revision_may_swap_values() {
    let describe = || {
        let own: Vector = io::load(1).slice(1);
        let before = Revised { vectors: vec![own, own + [5.0; 3]], rotations: Vec::new() };
        let swap = |given: &Revised| {
            let vectors = vec![given.vectors[1], given.vectors[0]];
            Ok::<_, ()>(Revised { vectors, rotations: Vec::new() })
        };
        let after = revise_all(is_multiple(40.0), &before, swap).unwrap();
        io::save(0, after.vectors[0].extend(after.vectors[1].slice::<1>(2)));
    };
    in_every_way(describe, |tape, level, scratch| {
        let mut state = numbered();
        let mut block = Block { state: &mut state, stride: 2, ..Block::default() };
        tape.run(level, &scattered(), &mut block, scratch);
        for row in scattered().into_iter().map(|row| row as usize) {
            let (first, second) = if row % 40 == 0 { (row + 5, row) } else { (row, row + 5) };
            let wanted = [first, first, first, second].map(|number| number as f32);
            assert_eq!(state[2 * row], wanted, "{level:?}");
        }
    });
}
