//! Tests of the kernels and tapes at every level, the model of AVX-512 included.

mod algebra;
mod bundles;
mod kernels;
mod reference;
mod sampler;
mod search;
mod skin;
mod transfers;

use crate::io::RowWriter;
use crate::{Block, Level, Quad, Rows, Scratch, Tape, Value};
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::io::Write;

/// More characters than the widest block holds, and no multiple of any block.
const COUNT: usize = 19;

/// Checks a property on seeded random values, at every level.
fn property<S: Strategy>(cases: u32, values: S, check: impl Fn(&S::Value, Level)) {
    let config = Config {
        cases,
        failure_persistence: None,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&values, |value| {
        Level::supported().into_iter().for_each(|level| check(&value, level));
        Ok(())
    });
    if let Err(proptest::test_runner::TestError::Fail(reason, _)) = outcome {
        panic!("{reason}");
    }
}

/// Runs recorded work on a row of state for each character, and gives each one's results.
fn evaluate<const N: usize>(
    level: Level,
    state: &[[Quad; N]],
    describe: impl FnOnce() -> Vec<Value<4>>,
) -> Vec<Vec<Quad>> {
    let mut quads = 0;
    let tape = Tape::record(|| {
        let results = describe();
        quads = results.len();
        let mut row = RowWriter::new(0, 16 * quads);
        results.into_iter().for_each(|result| row.push(result));
        row.finish();
    });
    let (mut out, rows) =
        (vec![[0.0; 4]; quads * state.len()], Vec::from_iter(0..state.len() as u32));
    let mut block = Block {
        state: &mut state.as_flattened().to_vec(),
        stride: N,
        outputs: &mut [Rows::new(bytemuck::cast_slice_mut(&mut out), 16 * quads, false)],
        ..Block::default()
    };
    tape.run(level, &rows, &mut block, &mut Scratch::default());
    out.chunks(quads).map(<[Quad]>::to_vec).collect()
}

#[test]
fn the_levels_under_test_are_listed() {
    let levels = Level::supported();
    // Straight to the stream, which the test harness does not capture.
    writeln!(std::io::stderr(), "kernels are tested at {levels:?}").unwrap();
    assert_eq!(levels[0], Level::PORTABLE);
    assert!(!cfg!(target_arch = "x86_64") || levels.iter().any(|level| level.lanes() == 16));
}
