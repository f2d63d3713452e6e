//! The benchmark scenarios, built through the public API as a host would.
//!
//! Every character has its own phase, speed, weights and clips, and is posed in every frame.

mod derived;
mod graphs;
mod programs;
mod spawner;

use spawner::Cast;
use std::time::Instant;
use throng::{AlignedBuffer, Buffer, Crowd, GroundPoint, Layout, Simd};
use throng_asset::{Error, Result};

/// The seconds that a frame advances by.
const FRAME_SECONDS: f32 = 1.0 / 60.0;

type Build = fn(&mut Cast) -> Result<Scenario>;

const SCENARIOS: &[(&str, Build)] = &[
    ("blend2", programs::blend2),
    ("perbone", programs::per_bone),
    ("layer", programs::layer),
    ("mirror", programs::mirror),
    ("retarget", programs::retarget),
    ("feet", programs::feet),
    ("contacts", programs::contacts),
    ("graph", graphs::graph),
    ("full", graphs::full),
    ("lod", programs::level_of_detail),
    ("scale", programs::animated_scale),
];

/// The name of every scenario.
pub fn names() -> impl Iterator<Item = &'static str> {
    SCENARIOS.iter().map(|(name, _)| *name)
}

/// What any scenario can be run with.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The size of the crowd.
    pub characters: usize,
    /// The vector instructions.
    pub simd: Simd,
    /// What is written for each character.
    pub layout: Layout,
}

/// What the host does before each frame, given the frame's number.
type Drive = Box<dyn FnMut(&mut Crowd, usize) -> throng::Result<()> + Send>;

/// A crowd that is ready to be timed.
pub struct Scenario {
    crowd: Crowd,
    buffer: AlignedBuffer,
    drive: Drive,
    frames: usize,
}

impl Scenario {
    /// Sets a scenario up on an archive's bytes, deriving whatever else it needs from that.
    pub fn new(name: &str, bytes: &[u8], settings: &Settings) -> Result<Self> {
        let known = || format!("use one of {}", Vec::from_iter(names()).join(", "));
        let (_, build) = SCENARIOS
            .iter()
            .find(|(known, _)| *known == name)
            .ok_or_else(|| Error::new(format!("there is no scenario {name:?}"), known()))?;
        build(&mut Cast::new(bytes, settings)?)
    }

    fn of(crowd: Crowd) -> Result<Self> {
        Ok(Self { buffer: crowd.new_buffer(0)?, crowd, drive: Box::new(|_, _| Ok(())), frames: 0 })
    }

    fn driven_by(
        self,
        drive: impl FnMut(&mut Crowd, usize) -> throng::Result<()> + Send + 'static,
    ) -> Self {
        Self { drive: Box::new(drive), ..self }
    }

    /// Does the host's work for one frame, and runs the frame.
    pub fn frame(&mut self) -> Result<()> {
        (self.drive)(&mut self.crowd, self.frames)?;
        self.frames += 1;
        self.crowd
            .frame(FRAME_SECONDS, [Buffer::new(&mut self.buffer)])?
            .ground(&uneven_ground)
            .run();
        Ok(())
    }

    /// The crowd.
    pub fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    /// How many bones each character has.
    pub fn bones(&self) -> usize {
        self.crowd.program().skeleton().bone_count()
    }

    /// What the last frame wrote.
    pub fn output(&self) -> &[f32] {
        &self.buffer
    }

    /// The seconds of the fastest way found to fill the output and do nothing else, on rayon's threads.
    pub fn write_floor(&mut self) -> f64 {
        use rayon::prelude::*;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.buffer);
        let fills: [fn(&mut [u8]); 2] = [|part| part.fill(1), |part| throng_kernels::fill(part, 1)];
        let time = |fill: &fn(&mut [u8])| {
            let (start, part) = (
                Instant::now(),
                bytes.len().div_ceil(rayon::current_num_threads()).next_multiple_of(64),
            );
            bytes.par_chunks_mut(part.max(64)).for_each(fill);
            std::hint::black_box(&mut *bytes);
            start.elapsed().as_secs_f64()
        };
        fills.iter().cycle().take(10).map(time).fold(f64::INFINITY, f64::min)
    }
}

/// Rounded ridges in both directions, 20 cm from top to bottom, as cheap as a height map.
fn uneven_ground(points: &mut [GroundPoint]) {
    const PERIOD: f32 = 4.0;
    const HEIGHT: f32 = 0.05;
    let ridge = |along: f32| {
        let cycles = along / PERIOD;
        let across = 2.0 * (cycles - (cycles + 0.5f32.copysign(cycles)) as i32 as f32);
        (
            4.0 * HEIGHT * across * (1.0 - across.abs()),
            8.0 * HEIGHT / PERIOD * (1.0 - 2.0 * across.abs()),
        )
    };
    for point in points {
        let ((first, slope_x), (second, slope_z)) =
            (ridge(point.position[0]), ridge(point.position[2]));
        (point.position[1], point.normal) = (first + second, [-slope_x, 1.0, -slope_z]);
    }
}
