//! Each kernel of a frame's hot path, called once for each of 64 bones, at every SIMD level.
//!
//! A figure covers 64 characters, and includes loading the operands and writing the results;
//! `copy` shows what that alone costs.

use criterion::{BenchmarkId, Criterion, Throughput};
use std::sync::Arc;
use throng_kernels::io::{self, RowWriter};
use throng_kernels::{
    Block, ClipKeys, ClipRead, Dual, Level, Lines, MAX_LANES, Matrix, Quat, Rows, Scalar, Scratch,
    Tape, TrackSet, TrackShape, TrackSource, Value, Vector,
};

const BONES: usize = 64;
const CHARACTERS: u32 = 64;
const TURN: [f32; 4] = [0.1, 0.7, -0.1, 0.7];
const BIND: [f32; 12] = [0.0, 1.0, 0.0, 0.1, 0.0, 0.0, 1.0, 0.2, 1.0, 0.0, 0.0, 0.3];

/// Two rotations of one bone, and a weight.
type Kernel = fn(Quat, Quat, Scalar) -> Quat;

const KERNELS: &[(&str, Kernel)] = &[
    ("copy", |a, _, _| a),
    ("multiply", |a, b, _| a * b),
    ("mirror and retarget", |a, _, _| Quat::from(TURN) * a * Quat::from(TURN)),
    ("accumulate", Quat::accumulate_rotation),
    ("normalise", |a, b, _| a.unit_or(b)),
    ("nlerp", Quat::nlerp),
    ("slerp", Quat::slerp),
    ("additive", |a, b, weight| a * b.part(weight)),
    ("rotate", |a, b, weight| a.rotate(b.slice::<3>(0)).extend(weight)),
    ("align", |a, b, _| Quat::align([a.slice(0), a.slice(1)], [b.slice(0), b.slice(1)])),
    ("halves", |a, b, _| a.halves(b)),
    ("dual quaternion", |a, b, _| Dual::splat(0.5).compose(b.slice(0), a).slice(4)),
];

fn rotation(bone: usize) -> Quat {
    io::fetch(0, 4 * (bone % BONES))
}

fn per_bone(kernel: Kernel) -> Tape {
    Tape::record(|| {
        (0..BONES).for_each(|bone| {
            io::put(4 * bone, kernel(rotation(bone), rotation(bone + 1), io::uniform(0)))
        })
    })
}

fn sampling(slots: usize) -> Tape {
    const FRAMES: usize = 31;
    let keys =
        |bone| (bone, TrackSource::Keys { offset: 2 * bone as u32, short: true, stepped: false });
    let words = Arc::new(vec![0x2000_1000u32; 2 * BONES * FRAMES + 3]);
    let clip = ClipKeys {
        groups: Vec::new(),
        words,
        stride: 2 * BONES,
        frames: FRAMES,
        duration: 1.0,
        tracks: (0..BONES).map(keys).collect(),
    };
    let set = Arc::new(TrackSet::new(&[(TrackShape::Rotation, TURN); BONES], vec![clip]));
    Tape::record(|| {
        let slot = ClipRead {
            clip: 0.0.into(),
            time: io::uniform(0),
            weight: (1.0 / slots as f32).into(),
        };
        io::blend(&set, &vec![slot; slots])
            .into_iter()
            .enumerate()
            .for_each(|(bone, track)| io::put(4 * bone, track));
    })
}

fn palette() -> Tape {
    Tape::record(|| {
        let (mut row, mut model) = (RowWriter::new(0, 48 * BONES), Matrix::from(BIND));
        for bone in 0..BONES {
            model = model.compose([0.0, 0.1, 0.0].into(), rotation(bone), Vector::splat(1.0));
            let entry = model.times(BIND);
            [0, 4, 8].into_iter().for_each(|start| row.push(Value::slice(entry, start)));
        }
        row.finish();
    })
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let whole = [
        ("sample", sampling(1)),
        ("sample and blend two", sampling(2)),
        ("hierarchy and palette", palette()),
    ];
    let (input, mut output, mut palettes) =
        (vec![0.5; 4 * BONES * MAX_LANES], Lines::default(), Lines::default());
    output.reserve_bytes(size_of_val(&input[..]));
    palettes.reserve_bytes(48 * BONES * CHARACTERS as usize);
    let (rows, mut scratch) = (Vec::from_iter(0..CHARACTERS), Scratch::default());
    for (name, tape) in KERNELS.iter().map(|&(name, kernel)| (name, per_bone(kernel))).chain(whole)
    {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(u64::from(CHARACTERS) * BONES as u64));
        for level in Level::supported() {
            let outputs = &mut [Rows::new(palettes.as_mut_slice(), 48 * BONES, false)];
            let mut block = Block {
                uniforms: &[0.3],
                inputs: &[&input],
                lanes_out: output.as_mut_slice(),
                outputs,
                ..Block::default()
            };
            group.bench_function(BenchmarkId::new("lanes", level.lanes()), |timer| {
                timer.iter(|| tape.run(level, &rows, &mut block, &mut scratch))
            });
        }
    }
    criterion.final_summary();
}
