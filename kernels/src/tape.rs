//! A tape: a flat list of steps on registers, which `compile` makes and `run` plays.

use crate::decoder::Decoder;
use crate::keys::TrackShape;
use crate::op::{Call, Kernel, ReadyCall, Transfer};
use crate::registers::Quarters;
use crate::varied::Variants;
use std::ops::Range;
use std::sync::Arc;

/// Work for one block of characters, ready to run at any level.
pub struct Tape {
    /// Tells a scratch whether it still holds this tape's constants.
    pub(crate) id: u64,
    pub(crate) steps: Vec<Step>,
    pub(crate) samplers: Vec<Sampler>,
    /// The numbers of the kernels' fixed operands.
    pub(crate) fixed: Vec<f32>,
    /// What the first registers hold.
    pub(crate) constants: Vec<f32>,
    /// Those of the first registers that differ between variants, each with its first.
    pub(crate) varied: Vec<(u32, Variants)>,
    /// If a vector holds all variants, the same for a shuffle to pick from.
    pub(crate) few_varied: FewVaried,
    /// How many variants every one of those has.
    pub(crate) variants: usize,
    /// Whether it runs several blocks side by side; see [`Tape::bundled`].
    pub(crate) is_bundled: bool,
    /// Every register that a step reads or writes is under this.
    pub(crate) registers: usize,
    /// No step touches a quad of the state from this on.
    pub(crate) state_quads: usize,
    /// Quads of the state that every block loads, enough of them to name all their cache lines.
    pub(crate) hot_quads: Vec<u32>,
    /// How much of each output's rows is written.
    pub(crate) row_bytes: Vec<usize>,
    /// The quads of the state that it may change, from the lowest up.
    pub(crate) saved_quads: Vec<usize>,
    pub(crate) calls: usize,
}

/// Registers that differ between variants, four at a time.
#[derive(Default)]
pub(crate) struct FewVaried {
    /// The first of each four.
    pub firsts: Vec<u32>,
    /// A vector of [`crate::MAX_LANES`] variants for each register, and one of padding.
    pub numbers: Vec<f32>,
}

/// How many blocks a bundled tape runs side by side.
pub(crate) const BUNDLE: usize = 4;
/// So many registers for each block of a bundle, of eight lanes each, take 32 KB and 512 KB.
const REGISTERS_IN_FIRST_CACHE: usize = 256;
const REGISTERS_IN_SECOND_CACHE: usize = 4096;
/// With this many calls besides sampling and outputs, a bundle saves more than leaving the first cache costs.
const MANY_CALLS: usize = 100;

impl Tape {
    /// Makes each step for several blocks before the next, if that pays. They share the cost of
    /// reading the tape, and the CPU overlaps their chains of dependent calls; but each needs its own
    /// registers. The results have the same bits.
    pub fn bundled(self) -> Self {
        let calls = |step: &Step| if let Step::Kernel(_, calls) = step { calls.len() } else { 0 };
        let is_busy = self.steps.iter().map(calls).sum::<usize>() >= MANY_CALLS;
        let most = if is_busy { REGISTERS_IN_SECOND_CACHE } else { REGISTERS_IN_FIRST_CACHE };
        Self { is_bundled: self.registers <= most, ..self }
    }

    /// Whether it does nothing.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// How many kernel calls a block makes at most, sampling aside.
    pub fn calls(&self) -> usize {
        self.calls
    }

    /// The quads of a character's state that it may change.
    pub fn saved_quads(&self) -> &[usize] {
        &self.saved_quads
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Kernel(Kernel, Vec<ReadyCall>),
    Palette {
        output: usize,
        steps: Vec<PaletteStep>,
    },
    Transfer(Transfer, Call),
    Sample(usize),
    /// Goes on at a later step unless the register is positive in some lane.
    SkipUnless {
        test: u32,
        to: usize,
    },
}

pub(crate) struct Sampler {
    pub decoder: Arc<Decoder>,
    /// The registers of each slot's clip, time and weight.
    pub slots: Vec<[u32; 3]>,
    pub blend: bool,
    /// The first register of each track of the decoder.
    pub outputs: Vec<u32>,
    /// The places in the decoder of its moving and held tracks of each shape.
    pub groups: Vec<(TrackShape, Range<usize>)>,
}

/// A step of the loop that makes and writes an output.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum PaletteStep {
    /// A call of [`Kernel::FixedHinge`], with its parent and its rotation.
    FixedHinge {
        out: Quarters,
        operands: [Quarters; 2],
        fixed: [f32; 7],
    },
    /// A call of [`Kernel::Hinge`], with its parent, rotation and joint.
    Hinge {
        out: Quarters,
        operands: [Quarters; 3],
        bind: [f32; 4],
    },
    /// A call of [`Kernel::RigidTurn`], with its parent and its rotation.
    RigidTurn {
        out: Quarters,
        operands: [Quarters; 2],
        fixed: [f32; 10],
    },
    /// A call of [`Kernel::RigidCompose`], with its parent, rotation, joint and offset.
    Rigid {
        out: Quarters,
        operands: [Quarters; 4],
        bind: [f32; 4],
    },
    /// A bone's model matrix, and then that times a fixed matrix.
    Entry {
        bone: Bone,
        out: u32,
        factor: Factor,
    },
    Bone(Bone),
    Fixed {
        out: u32,
        parent: u32,
        factor: Factor,
    },
    /// One of the other kernels that an output may call for every bone.
    Other(Kernel, ReadyCall),
    /// Writes a whole cache line of each row.
    Write {
        quads: [Quarters; 4],
        line: u32,
    },
    WriteTail {
        quads: [Quarters; 4],
        line: u32,
        bytes: u32,
    },
}

/// A call of [`Kernel::ComposeTurn`] or [`Kernel::Compose`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bone {
    pub out: u32,
    pub parent: u32,
    pub rotation: u32,
    pub translation: Translation,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Translation {
    Fixed([f32; 3]),
    Register(u32),
}

/// A matrix that is fixed, but perhaps for its translation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Factor {
    /// By rows.
    pub linear: [f32; 9],
    pub translation: Translation,
}
