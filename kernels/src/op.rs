//! The instruction set: which kernels a tape can call, and on operands of which widths.

use crate::arithmetic::{clock, dual, ground, matrix, quat, rigid, trig, vector};
use crate::lanes::Lanes;
use crate::registers::{Quarters, Registers};

pub(crate) const MOST_OPERANDS: usize = 5;

/// One call of a kernel. Operands are indices of registers, or of a tape's fixed numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Call {
    pub out: u32,
    pub operands: [u32; MOST_OPERANDS],
}

/// A [`Call`] in the form that is quickest to run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReadyCall {
    out: Quarters,
    operands: [Quarters; MOST_OPERANDS],
}

impl From<Call> for ReadyCall {
    fn from(Call { out, operands }: Call) -> Self {
        Self { out: Quarters::of(out), operands: operands.map(Quarters::of) }
    }
}

/// What a kernel takes in one place.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operand {
    /// This many neighbouring registers.
    Lanes(usize),
    /// This many numbers that are the same for every lane and known when recording.
    Fixed(usize),
}

macro_rules! kernels {
    ($($name:ident($($kind:ident $width:literal),*) -> $out:literal = $kernel:path;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) enum Kernel {
            $($name),*
        }

        impl Kernel {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The operands, and the width of the result.
            pub fn signature(self) -> (&'static [Operand], usize) {
                match self {
                    $(Self::$name => (&[$(Operand::$kind($width)),*], $out)),*
                }
            }

            /// Makes a run of calls for some blocks. A result may overwrite an operand of its own call.
            #[inline(always)]
            pub fn run<L: Lanes, const TRUSTED: bool, const BLOCKS: usize>(
                self,
                calls: &[ReadyCall],
                fixed: &[f32],
                blocks: &mut [Registers<L, TRUSTED>; BLOCKS],
            ) {
                match self {$(
                    Self::$name => {
                        for &call in calls {
                            for registers in &mut *blocks {
                                let mut operands = call.operands.iter().copied();
                                let result: [L; $out] = $kernel($(
                                    kernels!(@$kind $width, operands.next().unwrap_or(call.out), fixed, registers)
                                ),*);
                                registers.set_result(call.out, result);
                            }
                        }
                    }
                )*}
            }
        }
    };
    (@Lanes $width:literal, $index:expr, $fixed:ident, $registers:ident) => {
        *$registers.operand::<$width>($index)
    };
    (@Fixed $width:literal, $index:expr, $fixed:ident, $registers:ident) => {
        $fixed[$index.index() as usize..].first_chunk::<$width>().expect("the tape holds its own numbers")
    };
}

kernels! {
    Add1(Lanes 1, Lanes 1) -> 1 = vector::add;
    Add3(Lanes 3, Lanes 3) -> 3 = vector::add;
    Add4(Lanes 4, Lanes 4) -> 4 = vector::add;
    Sub1(Lanes 1, Lanes 1) -> 1 = vector::sub;
    Sub3(Lanes 3, Lanes 3) -> 3 = vector::sub;
    Sub4(Lanes 4, Lanes 4) -> 4 = vector::sub;
    Scale1(Lanes 1, Lanes 1) -> 1 = vector::scale;
    Scale3(Lanes 3, Lanes 1) -> 3 = vector::scale;
    Scale4(Lanes 4, Lanes 1) -> 4 = vector::scale;
    MulAdd1(Lanes 1, Lanes 1, Lanes 1) -> 1 = vector::mul_add;
    MulAdd3(Lanes 3, Lanes 1, Lanes 3) -> 3 = vector::mul_add;
    MulAdd4(Lanes 4, Lanes 1, Lanes 4) -> 4 = vector::mul_add;
    Lerp1(Lanes 1, Lanes 1, Lanes 1) -> 1 = vector::lerp;
    Lerp3(Lanes 3, Lanes 3, Lanes 1) -> 3 = vector::lerp;
    Lerp4(Lanes 4, Lanes 4, Lanes 1) -> 4 = vector::lerp;
    Select1(Lanes 1, Lanes 1, Lanes 1, Lanes 1) -> 1 = vector::select;
    Select3(Lanes 1, Lanes 1, Lanes 3, Lanes 3) -> 3 = vector::select;
    Select4(Lanes 1, Lanes 1, Lanes 4, Lanes 4) -> 4 = vector::select;
    Accumulate1(Lanes 1, Lanes 1, Lanes 1) -> 1 = vector::accumulate;
    Accumulate3(Lanes 3, Lanes 3, Lanes 1) -> 3 = vector::accumulate;
    Accumulate4(Lanes 4, Lanes 4, Lanes 1) -> 4 = vector::accumulate;
    Copy3(Lanes 3) -> 3 = std::convert::identity;
    Copy4(Lanes 4) -> 4 = std::convert::identity;
    Pick8(Lanes 1, Fixed 16) -> 1 = vector::pick::<L, 8>;
    Pick16(Lanes 1, Fixed 16) -> 1 = vector::pick::<L, 16>;
    Mul3(Lanes 3, Lanes 3) -> 3 = vector::mul;
    Div1(Lanes 1, Lanes 1) -> 1 = vector::div;
    AtLeast1(Lanes 1, Lanes 1) -> 1 = vector::at_least;
    AtLeast3(Lanes 3, Lanes 3) -> 3 = vector::at_least;
    AtMost1(Lanes 1, Lanes 1) -> 1 = vector::at_most;
    AtMost3(Lanes 3, Lanes 3) -> 3 = vector::at_most;
    Clamp(Lanes 1, Lanes 1, Lanes 1) -> 1 = vector::clamp;
    Smooth(Lanes 1) -> 1 = vector::smooth;
    Ramp(Lanes 1, Lanes 1, Lanes 1) -> 1 = vector::ramp;
    Wrap(Lanes 1, Lanes 1) -> 2 = vector::wrap;
    Decay(Lanes 1) -> 1 = vector::decay;
    Sqrt(Lanes 1) -> 1 = vector::sqrt;
    Abs(Lanes 1) -> 1 = vector::abs;
    Floor(Lanes 1) -> 1 = vector::floor;
    Dot3(Lanes 3, Lanes 3) -> 1 = vector::dot;
    Length(Lanes 3) -> 1 = vector::length;
    Apex(Lanes 1, Lanes 1, Lanes 1) -> 2 = trig::apex;
    Cross(Lanes 3, Lanes 3) -> 3 = vector::cross;
    UnitOr3(Lanes 3, Lanes 3) -> 3 = vector::unit_or;
    UnitOr4(Lanes 4, Lanes 4) -> 4 = vector::unit_or;
    Pack(Lanes 1, Lanes 1, Lanes 1, Lanes 1) -> 4 = vector::pack;
    Halves(Lanes 4, Lanes 4) -> 4 = vector::halves;
    Clock(Lanes 3, Lanes 2, Lanes 1) -> 5 = clock::advance;
    GroundTurn(Lanes 3, Lanes 1) -> 3 = ground::turn;
    GroundStep(Lanes 3, Lanes 3, Lanes 3, Lanes 1) -> 3 = ground::step;
    SinCos(Lanes 1) -> 2 = trig::sin_cos;
    Atan2(Lanes 1, Lanes 1) -> 1 = trig::atan2;
    QuatInverse(Lanes 4) -> 4 = quat::inverse;
    QuatMul(Lanes 4, Lanes 4) -> 4 = quat::mul;
    QuatInverseMul(Lanes 4, Lanes 4) -> 4 = quat::inverse_mul;
    QuatMulInverse(Lanes 4, Lanes 4) -> 4 = quat::mul_inverse;
    QuatLinear(Lanes 4, Fixed 16) -> 4 = quat::linear;
    QuatAccumulate(Lanes 4, Lanes 4, Lanes 1) -> 4 = quat::accumulate;
    Rotate(Lanes 4, Lanes 3) -> 3 = quat::rotate;
    Nlerp(Lanes 4, Lanes 4, Lanes 1) -> 4 = quat::nlerp;
    Part(Lanes 4, Lanes 1) -> 4 = quat::part;
    Tilt(Lanes 3, Lanes 1, Lanes 1) -> 4 = quat::tilt;
    Align(Lanes 3, Lanes 3, Lanes 3, Lanes 3) -> 4 = quat::align;
    DualCompose(Lanes 8, Lanes 3, Lanes 4) -> 8 = dual::compose;
    DualTurn(Lanes 8, Fixed 3, Lanes 4) -> 8 = dual::compose_turn;
    DualFixed(Lanes 8, Fixed 3, Fixed 4) -> 8 = dual::compose_fixed;
    Overlay(Lanes 4, Lanes 4, Lanes 4, Lanes 2) -> 4 = quat::overlay;
    Power(Lanes 4, Lanes 1) -> 4 = quat::power;
    Compose(Lanes 12, Lanes 3, Lanes 4) -> 12 = matrix::compose;
    ComposeTurn(Lanes 12, Fixed 3, Lanes 4) -> 12 = matrix::compose_turn;
    ComposeScaled(Lanes 12, Lanes 3, Lanes 4, Lanes 3) -> 12 = matrix::compose_scaled;
    ComposeFixed(Lanes 12, Fixed 12) -> 12 = matrix::compose_fixed;
    ComposeMoved(Lanes 12, Fixed 12, Lanes 3) -> 12 = matrix::compose_moved;
    ComposeMatrix(Lanes 12, Lanes 12) -> 12 = matrix::compose_matrix;
    Rigid(Lanes 12, Lanes 4) -> 16 = rigid::join;
    RigidTurn(Lanes 16, Lanes 4, Fixed 10) -> 16 = rigid::compose_turn;
    RigidCompose(Lanes 16, Lanes 4, Fixed 4, Lanes 3, Lanes 3) -> 16 = rigid::compose;
    FixedHinge(Lanes 16, Lanes 4, Fixed 7) -> 16 = rigid::fixed_hinge;
    Hinge(Lanes 16, Lanes 4, Fixed 4, Lanes 3) -> 16 = rigid::hinge;
    Columns(Lanes 12) -> 12 = matrix::columns;
    SquareColumns(Lanes 12) -> 16 = matrix::square_columns;
}

/// An instruction that moves data between the registers and a block's surroundings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Transfer {
    /// Reads a quad of each character's state.
    Load { quad: u32 },
    /// Writes a quad of each character's state.
    Save { quad: u32 },
    /// Spreads one of the block's uniforms over the lanes.
    Uniform { index: u32 },
    /// Reads `table[row · stride + quad]`, with a row for each lane.
    Lookup { table: u32, stride: u32, quad: u32 },
    /// Reads four vectors of an input that is laid out in lanes already.
    Fetch { input: u32, vector: u32 },
    /// Writes `width` vectors of the output that is laid out in lanes.
    Put { vector: u32, width: u32 },
    /// Writes up to four quads to each character's row of an output.
    Write { output: u32, offset: u32, bytes: u32 },
    /// Sets a bit of the marks of each character whose number is positive.
    Mark { bit: u16 },
    /// As `Mark`, and those characters are not saved.
    Defer { bit: u16 },
    /// Lets the host replace two quads for each lane.
    Ask,
}

impl Transfer {
    /// How many registers it reads for each of its operands.
    pub fn operand_width(self) -> usize {
        match self {
            Self::Load { .. } | Self::Uniform { .. } | Self::Fetch { .. } => 0,
            Self::Lookup { .. } | Self::Mark { .. } | Self::Defer { .. } => 1,
            Self::Save { .. } | Self::Write { .. } | Self::Ask => 4,
            Self::Put { width, .. } => width as usize,
        }
    }
}
