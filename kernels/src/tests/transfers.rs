//! State, tables, hosts, output rows and regions.

use super::{COUNT, evaluate};
use crate::io::{self, RowWriter};
use crate::{
    Block, Level, Lines, MAX_LANES, Quad, Rows, Scalar, Scratch, Tape, Value, revise, when,
};

/// Quads whose numbers count up from 0.
fn numbered(quads: usize) -> Vec<Quad> {
    (0..quads).map(|quad| std::array::from_fn(|part| (4 * quad + part) as f32)).collect()
}

/// Some of 40 rows, out of order.
fn scattered() -> Vec<u32> {
    (0..COUNT as u32).map(|index| index * 7 % 40).collect()
}

#[test]
fn loads_see_the_old_state_and_saves_reach_only_the_given_rows() {
    let tape = Tape::record(|| {
        io::save(0, io::load(1).scaled(io::uniform(1)));
        io::save(1, io::load(0));
    });
    let mut expected = numbered(40 * 3);
    for row in scattered().into_iter().map(|row| 3 * row as usize) {
        (expected[row], expected[row + 1]) = (expected[row + 1].map(|part| -part), expected[row]);
    }
    for level in Level::supported() {
        let mut state = numbered(40 * 3);
        let mut block =
            Block { state: &mut state, stride: 3, uniforms: &[9.0, -1.0], ..Block::default() };
        tape.run(level, &scattered(), &mut block, &mut Scratch::default());
        assert_eq!(state, expected, "{level:?}");
    }
}

#[test]
fn one_scratch_serves_tapes_and_levels_in_turn() {
    let adding = |number: f32| Tape::record(|| io::save(0, io::load(0) + [number; 4]));
    let (tapes, mut scratch, mut state) =
        ([adding(1.0), adding(100.0)], Scratch::default(), [[0.0; 4]]);
    for tape in [0, 1, 1, 0] {
        for level in Level::supported() {
            let mut block = Block { state: &mut state, stride: 1, ..Block::default() };
            tapes[tape].run(level, &[0], &mut block, &mut scratch);
        }
    }
    assert_eq!(state, [[202.0 * Level::supported().len() as f32; 4]]);
}

#[test]
fn a_lookup_outside_its_table_reads_zeros() {
    let (table, rows) = (numbered(6), [0.0, 2.0, 0.9999, 3.0, -1.0, 1e30, f32::NAN]);
    let tape = Tape::record(|| io::save(0, io::lookup(1, 2, io::load(0).slice(0), 1)));
    for level in Level::supported() {
        let mut state = rows.map(|row| [row; 4]);
        let mut block =
            Block { state: &mut state, stride: 1, tables: &[&[], &table], ..Block::default() };
        tape.run(level, &[0, 1, 2, 3, 4, 5, 6], &mut block, &mut Scratch::default());
        assert_eq!(
            state[..],
            [&[table[1], table[5], table[3]][..], &[[0.0; 4]; 4]].concat(),
            "{level:?}"
        );
    }
}

#[test]
fn the_host_is_asked_once_about_each_character() {
    let tape = Tape::record(|| {
        let [first, second] = io::ask([io::load(0), io::load(1)]);
        io::save(0, first);
        io::save(1, second);
    });
    for level in Level::supported() {
        let (mut state, mut expected, mut asked) = (numbered(80), numbered(80), Vec::new());
        let mut host = |rows: &[u32], pairs: &mut [[Quad; 2]]| {
            assert_eq!(rows.len(), pairs.len());
            rows.iter()
                .zip(pairs)
                .for_each(|(&row, pair)| *pair = [pair[1], [row as f32 + pair[0][1]; 4]]);
            asked.extend_from_slice(rows);
        };
        let mut block =
            Block { state: &mut state, stride: 2, host: Some(&mut host), ..Block::default() };
        tape.run(level, &scattered(), &mut block, &mut Scratch::default());
        assert_eq!(asked, scattered());
        for row in asked.into_iter().map(|row| row as usize) {
            (expected[2 * row], expected[2 * row + 1]) =
                (expected[2 * row + 1], [(9 * row + 1) as f32; 4]);
        }
        assert_eq!(state, expected, "{level:?}");
    }
}

#[test]
fn vectors_are_fetched_and_put_a_block_wide() {
    let (tape, input) =
        (Tape::record(|| io::put(1, io::fetch(1, 2).slice::<3>(1))), numbered(2 * MAX_LANES));
    for level in Level::supported() {
        let mut out = [-1.0; 5 * MAX_LANES];
        let mut block =
            Block { inputs: &[&[], input.as_flattened()], lanes_out: &mut out, ..Block::default() };
        tape.run(
            level,
            &Vec::from_iter(0..level.lanes() as u32),
            &mut block,
            &mut Scratch::default(),
        );
        for (place, &number) in out.iter().enumerate() {
            let written =
                (1..4).contains(&(place / MAX_LANES)) && place % MAX_LANES < level.lanes();
            assert_eq!(
                number,
                if written { (place + 2 * MAX_LANES) as f32 } else { -1.0 },
                "{level:?}"
            );
        }
    }
}

#[test]
fn what_lies_past_the_last_character_of_an_input_does_not_reach_its_row() {
    let (tape, input) = (Tape::record(|| io::save(0, io::fetch(0, 0))), numbered(MAX_LANES));
    for level in Level::supported() {
        let mut state = [[0.0; 4]; 2];
        let mut block = Block {
            state: &mut state,
            stride: 1,
            inputs: &[input.as_flattened()],
            ..Block::default()
        };
        tape.run(level, &[0, 1], &mut block, &mut Scratch::default());
        assert_eq!(state, [[0.0, 16.0, 32.0, 48.0], [1.0, 17.0, 33.0, 49.0]], "{level:?}");
    }
}

/// Writes nine quads of state, then zeros, to rows of a size.
fn copying(size: usize) -> Tape {
    Tape::record(|| {
        let mut row = RowWriter::new(0, size);
        (0..9).for_each(|quad| row.push(io::load(quad)));
        row.finish();
    })
}

#[test]
fn streamed_and_unaligned_rows_get_their_bytes_and_no_others() {
    let mut state = numbered(40 * 9);
    // Each is a row's size, the stride, and how far the buffer starts past a cache line.
    let shapes =
        [(192, 192, 0), (128, 256, 0), (100, 128, 0), (128, 128, 4), (144, 147, 1), (6, 6, 3)];
    for (level, past_cache) in
        Level::supported().into_iter().flat_map(|level| [(level, false), (level, true)])
    {
        for (size, stride, start) in shapes {
            let mut lines = Lines::default();
            lines.reserve_bytes(41 * stride);
            let bytes = lines.as_mut_slice::<u8>();
            crate::fill(&mut bytes[1..], 0xab);
            let mut expected = [vec![0], vec![0xab; bytes.len() - 1]].concat();
            for row in scattered().into_iter().map(|row| row as usize) {
                let source =
                    [bytemuck::cast_slice(&state[9 * row..][..9]), &[0u8; 64][..]].concat();
                expected[start + row * stride..][..size].copy_from_slice(&source[..size]);
            }
            let outputs = &mut [Rows::new(&mut bytes[start..], stride, past_cache)];
            let mut block = Block { state: &mut state, stride: 9, outputs, ..Block::default() };
            copying(size).run(level, &scattered(), &mut block, &mut Scratch::default());
            assert!(*bytes == expected, "{level:?}: {size} bytes at {start}, {stride} apart");
        }
    }
}

#[test]
fn a_row_past_the_end_of_its_buffer_is_a_panic_and_not_a_stray_write() {
    for level in Level::supported() {
        let mut bytes = [0; 256];
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let outputs = &mut [Rows::new(&mut bytes[..127], 64, false)];
            let mut block =
                Block { state: &mut numbered(18), stride: 9, outputs, ..Block::default() };
            copying(64).run(level, &[1, 0], &mut block, &mut Scratch::default());
        }));
        assert!(outcome.is_err() && bytes[127..] == [0; 129], "{level:?}");
    }
}

#[test]
fn a_region_runs_only_for_blocks_in_which_some_weight_is_positive() {
    let tape =
        Tape::record(|| when(io::load(0).slice(0), || io::save(1, io::ask([io::load(1); 2])[0])));
    for level in Level::supported() {
        let (lanes, mut asked) = (level.lanes(), Vec::new());
        let mut state = vec![[[0.0; 4]; 2]; 3 * lanes];
        (state[0][0][0], state[1][0][0], state[2 * lanes - 1][0][0]) = (f32::NAN, -1.0, 1e-9);
        let mut host = |rows: &[u32], _: &mut [[Quad; 2]]| asked.extend_from_slice(rows);
        let mut block = Block {
            state: state.as_flattened_mut(),
            stride: 2,
            host: Some(&mut host),
            ..Block::default()
        };
        tape.run(level, &Vec::from_iter(0..3 * lanes as u32), &mut block, &mut Scratch::default());
        assert!(asked.into_iter().eq(lanes as u32..2 * lanes as u32), "{level:?}");
    }
}

#[test]
fn work_after_a_skipped_region_does_not_rely_on_it() {
    let weights = |row: usize| [f32::from(row >= 32), f32::from(row / 16 % 2 == 1)];
    let state =
        Vec::from_iter((0..64).map(|row| [[weights(row)[0], weights(row)[1], row as f32, 0.0]]));
    for level in Level::supported() {
        let results = evaluate(level, &state, || {
            let ([outer, inner, number, _], zero) = (io::load(0).split(), Scalar::from(0.0));
            let [square, cube] = when(outer, || {
                [number * number, inner.if_positive(when(inner, || number * number * number), zero)]
            });
            let again = number * number;
            vec![Value::join([
                outer.if_positive(square, zero),
                outer.if_positive(cube, zero),
                again,
                again * number,
            ])]
        });
        for (row, result) in results.iter().enumerate() {
            let ([outer, inner], [square, cube]) =
                (weights(row), [2, 3].map(|power| row.pow(power) as f32));
            assert_eq!(
                result[0],
                [outer * square, outer * inner * cube, square, cube],
                "{level:?}"
            );
        }
    }
}

#[test]
fn a_revision_changes_only_its_own_lanes_and_not_the_values_that_it_was_given() {
    let state =
        Vec::from_iter((0..40).map(|row| [[row as f32; 4], [f32::from(row % 19 == 18); 4]]));
    for level in Level::supported() {
        let results = evaluate(level, &state, || {
            let (number, weight) = (io::load(0), io::load(1).slice(0));
            // One is used again, one is not, one is a constant and one is left alone.
            let given = [number, number + [1.0; 4], Value::splat(5.0), -number];
            let revised = revise(weight, &given, |now| {
                Ok::<_, ()>(vec![now[0] + now[1], now[0] + now[2], -now[1], now[3]])
            });
            [revised.unwrap(), vec![number]].concat()
        });
        for (&[[n, ..], [weight, ..]], result) in state.iter().zip(results) {
            let expected = if weight > 0.0 {
                [2.0 * n + 1.0, n + 5.0, -n - 1.0, -n, n]
            } else {
                [n, n + 1.0, 5.0, -n, n]
            };
            assert_eq!(result, expected.map(|number| [number; 4]), "{level:?}");
        }
    }
}

/// A constant of a recording that is over, and is wider than any tape here has registers.
fn stray_value() -> Value<64> {
    let mut kept = None;
    Tape::record(|| kept = Some(Value::splat(1.0)));
    kept.unwrap()
}

#[test]
#[should_panic(expected = "a value was used outside its recording")]
fn a_value_from_another_recording_is_not_written_out() {
    let stray = stray_value();
    Tape::record(|| {
        io::save(0, io::load(0));
        io::put(0, stray);
    });
}

#[test]
#[should_panic(expected = "a value was used outside its recording")]
fn a_value_from_another_recording_is_not_taken_for_one_of_this() {
    let stray = stray_value();
    Tape::record(|| io::save(0, io::load(0) + stray.slice::<4>(0)));
}

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "a register is out of range")]
fn test_builds_check_the_registers_that_a_tape_trusts() {
    let mut tape = Tape::record(|| io::save(0, io::load(1)));
    tape.registers -= 1;
    let mut block = Block { state: &mut [[0.0; 4]; 2], stride: 2, ..Block::default() };
    tape.run(Level::PORTABLE, &[0], &mut block, &mut Scratch::default());
}
