//! Every kernel by itself.

use super::property;
use super::reference::{self, Numbers};
use crate::lanes::Lanes;
use crate::level::Task;
use crate::op::{Call, Kernel, MOST_OPERANDS, Operand};
use crate::registers::Registers;
use crate::{Level, MAX_LANES};
use half::f16;
use proptest::collection::vec;

/// A call with operands for each lane. Fixed operands are taken from the first.
struct Once<'a> {
    kernel: Kernel,
    lanes: &'a [Vec<Vec<f32>>],
    results: &'a mut Vec<Vec<f32>>,
}

impl Task for Once<'_> {
    fn run<L: Lanes>(self) {
        let Self { kernel, lanes, results } = self;
        // The result goes over the first operand, as it may in a tape.
        let (mut call, mut vectors, mut fixed) = (Call::default(), Vec::<L>::new(), Vec::new());
        for (place, operand) in kernel.signature().0.iter().enumerate() {
            match *operand {
                Operand::Fixed(_) => {
                    call.operands[place] = fixed.len() as u32;
                    fixed.extend(&lanes[0][place]);
                }
                Operand::Lanes(width) => {
                    call.operands[place] = vectors.len() as u32;
                    vectors.extend((0..width).map(|part| {
                        let numbers = Vec::from_iter(
                            (0..L::WIDTH).map(|lane| lanes[lane % lanes.len()][place][part]),
                        );
                        bytemuck::pod_read_unaligned::<L>(bytemuck::cast_slice(&numbers))
                    }));
                }
            }
        }
        vectors.resize(32, L::zeroed());
        L::enter(
            #[inline(always)]
            || kernel.run(&[call.into()], &fixed, &mut [Registers::new(&mut vectors)]),
        );
        let result = |lane: usize| {
            vectors[..kernel.signature().1].iter().map(|vector| vector.lanes()[lane]).collect()
        };
        results.extend((0..lanes.len()).map(result));
    }
}

fn run(level: Level, kernel: Kernel, cases: &[Vec<Vec<f32>>]) -> Vec<Vec<f32>> {
    let mut results = Vec::new();
    cases
        .chunks(level.lanes())
        .for_each(|lanes| level.dispatch(Once { kernel, lanes, results: &mut results }));
    results
}

fn widen(numbers: &[f32]) -> Numbers {
    numbers.iter().map(|&number| number.into()).collect()
}

fn unpack(words: &[f32]) -> impl Iterator<Item = f16> {
    words
        .iter()
        .flat_map(|word| [0, 16].map(|shift| f16::from_bits((word.to_bits() >> shift) as u16)))
}

fn check(level: Level, kernel: Kernel, cases: &[Vec<Vec<f32>>], tolerance: f64) {
    for (operands, actual) in cases.iter().zip(run(level, kernel, cases)) {
        let expected = reference::result(
            kernel,
            &Vec::from_iter(operands.iter().map(|operand| widen(operand))),
        );
        let actual = match kernel {
            Kernel::Align => reference::axes(&widen(&actual)),
            Kernel::Halves => unpack(&actual).map(f16::to_f64).collect(),
            _ => widen(&actual),
        };
        let near = |(a, b): (&f64, &f64)| {
            (a - b).abs() <= tolerance * b.abs().max(1.0) || (a.is_nan() && b.is_nan())
        };
        assert!(
            actual.len() == expected.len() && actual.iter().zip(&expected).all(near),
            "{level:?}: {kernel:?} of {operands:?} is {actual:?}, not {expected:?}"
        );
    }
}

#[test]
fn every_kernel_agrees_with_its_reference() {
    property(16, vec(vec(vec(-2f32..2.0, 16), MOST_OPERANDS), MAX_LANES), |numbers, level| {
        for &kernel in Kernel::ALL {
            let operand = |lane: usize, (place, operand): (usize, &Operand)| match *operand {
                Operand::Fixed(width) => numbers[0][place][..width].to_vec(),
                // Its one number is a count of loops.
                Operand::Lanes(1) if kernel == Kernel::GroundStep => {
                    vec![(numbers[lane][place][0] * 2.0).round()]
                }
                // Its one number is an index, here also outside the numbers.
                Operand::Lanes(1) if matches!(kernel, Kernel::Pick8 | Kernel::Pick16) => {
                    vec![(numbers[lane][place][0] * 5.0 + 8.0).round()]
                }
                Operand::Lanes(width) if reference::unit_operands(kernel).contains(&place) => {
                    reference::unit(&widen(&numbers[lane][place][..width]))
                        .iter()
                        .map(|&part| part as f32)
                        .collect()
                }
                Operand::Lanes(width) => numbers[lane][place][..width].to_vec(),
            };
            let case = |lane| {
                kernel.signature().0.iter().enumerate().map(|item| operand(lane, item)).collect()
            };
            check(level, kernel, &Vec::from_iter((0..MAX_LANES).map(case)), 1e-5);
        }
    });
}

#[test]
fn trigonometry_holds_over_many_turns_and_on_the_axes() {
    let angles = Vec::from_iter((-3000..3000).map(|step| vec![vec![step as f32 * 0.0337]]));
    let sizes = [0.0, 1e-20, -1e-20, 0.41, 1.0, -1.0, 2.5, 1e20, -1e20];
    let points = Vec::from_iter(sizes.iter().flat_map(|&y| sizes.map(|x| vec![vec![y], vec![x]])));
    for level in Level::supported() {
        check(level, Kernel::SinCos, &angles, 1e-6);
        check(level, Kernel::Atan2, &points, 1e-6);
    }
}

#[test]
fn half_turns_are_aligned() {
    let (x, y, z) = (vec![1.0, 0.0, 0.0], vec![0.0, 1.0, 0.0], vec![0.0, 0.0, 1.0]);
    let (back, down, nearly) = (vec![-1.0, 0.0, 0.0], vec![0.0, -1.0, 0.0], vec![-1.0, 1e-4, 0.0]);
    let targets = [[&x, &y], [&x, &down], [&back, &y], [&back, &down], [&back, &z], [&nearly, &z]];
    let cases = targets.map(|[to, side]| vec![x.clone(), y.clone(), to.clone(), side.clone()]);
    Level::supported().into_iter().for_each(|level| check(level, Kernel::Align, &cases, 1e-6));
}

#[test]
fn nan_and_zero_take_the_documented_side() {
    let (nan, one, none) = (f32::NAN, vec![1.0, 2.0, 3.0, 4.0], vec![0.0, 0.0, 0.0, 1.0]);
    let cases = [
        (Kernel::AtLeast1, vec![vec![nan], vec![2.0]], vec![2.0]),
        (Kernel::AtMost1, vec![vec![nan], vec![2.0]], vec![2.0]),
        (Kernel::Select1, vec![vec![nan], vec![2.0], vec![3.0], vec![4.0]], vec![4.0]),
        (Kernel::Select1, vec![vec![2.0], vec![2.0], vec![nan], vec![4.0]], vec![4.0]),
        (Kernel::Accumulate4, vec![one.clone(), vec![nan; 4], vec![0.0]], one.clone()),
        (Kernel::Accumulate4, vec![one.clone(), one.clone(), vec![nan]], one.clone()),
        (Kernel::QuatAccumulate, vec![one.clone(), vec![nan; 4], vec![0.0]], one.clone()),
        (Kernel::UnitOr4, vec![vec![nan; 4], one.clone()], one.clone()),
        (Kernel::UnitOr4, vec![vec![1e-9; 4], one.clone()], one.clone()),
        (Kernel::Power, vec![none.clone(), vec![0.3]], none),
        (Kernel::Floor, vec![vec![-3e30]], vec![-3e30]),
    ];
    for level in Level::supported() {
        for (kernel, operands, expected) in cases.clone() {
            assert_eq!(run(level, kernel, &[operands]), [expected], "{level:?}: {kernel:?}");
        }
    }
}

#[test]
fn halves_round_as_the_half_crate_does() {
    // Every half, every tie between two of them, and the floats on either side of each tie.
    let ties = (0..0x7c00).flat_map(|bits| {
        let [low, high] = [bits, bits + 1].map(|bits| f16::from_bits(bits).to_f32().min(65536.0));
        let tie = low.midpoint(high);
        [low, tie.next_down(), tie, tie.next_up()]
    });
    let numbers =
        ties.chain([1e-40, f32::MAX, f32::INFINITY, f32::NAN]).flat_map(|size| [size, -size]);
    let numbers = Vec::from_iter(numbers);
    let cases = Vec::from_iter(
        numbers.chunks(8).map(|eight| vec![eight[..4].to_vec(), eight[4..].to_vec()]),
    );
    for level in Level::supported() {
        for (actual, &number) in unpack(&run(level, Kernel::Halves, &cases).concat()).zip(&numbers)
        {
            let same = actual.to_bits() == f16::from_f32(number).to_bits();
            assert!(
                if number.is_nan() { actual.is_nan() } else { same },
                "{level:?}: {number} gave {actual}"
            );
        }
    }
}
