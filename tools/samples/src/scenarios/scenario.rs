//! A crowd with its output buffer, and the frame that is timed on it.

use std::time::Instant;
use throng::{AlignedBuffer, Buffer, Crowd, GroundPoint};
use throng_asset::Result;

/// The seconds that a frame advances by.
pub(super) const FRAME_SECONDS: f32 = 1.0 / 60.0;

/// What the host does before each frame, given the frame's number.
type Drive = Box<dyn FnMut(&mut Crowd, usize) -> throng::Result<()> + Send>;

/// A crowd that is ready to be timed.
pub struct Scenario {
    pub(super) crowd: Crowd,
    buffer: AlignedBuffer,
    /// That of a second output, if the crowd has one.
    second: Option<AlignedBuffer>,
    drive: Drive,
    frames: usize,
}

impl Scenario {
    pub(super) fn of(crowd: Crowd) -> Result<Self> {
        let (buffer, second) = (crowd.new_buffer(0)?, crowd.new_buffer(1).ok());
        Ok(Self { buffer, second, crowd, drive: Box::new(|_, _| Ok(())), frames: 0 })
    }

    pub(super) fn driven_by(
        self,
        drive: impl FnMut(&mut Crowd, usize) -> throng::Result<()> + Send + 'static,
    ) -> Self {
        Self { drive: Box::new(drive), ..self }
    }

    /// Does the host's work for one frame, and runs the frame.
    pub fn frame(&mut self) -> Result<()> {
        (self.drive)(&mut self.crowd, self.frames)?;
        self.frames += 1;
        let buffers = [&mut self.buffer].into_iter().chain(&mut self.second);
        self.crowd
            .frame(FRAME_SECONDS, buffers.map(|buffer| Buffer::new(buffer)))?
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

    /// The seconds of the fastest way found to fill the output and do nothing else, on rayon's
    /// threads.
    pub fn write_floor(&mut self) -> f64 {
        use rayon::prelude::*;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.buffer);
        let fills: [fn(&mut [u8]); 2] = [|part| part.fill(1), |part| throng_kernels::fill(part, 1)];
        let time = |fill: &fn(&mut [u8])| {
            let start = Instant::now();
            let part = bytes.len().div_ceil(rayon::current_num_threads()).next_multiple_of(64);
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
        // This runs from −1 to 1 in each period. The cast rounds without a call to the maths
        // library.
        let across = 2.0 * (cycles - (cycles + 0.5f32.copysign(cycles)) as i32 as f32);
        // Two parabolas stand in for a sine. The second value is their slope.
        (
            4.0 * HEIGHT * across * (1.0 - across.abs()),
            8.0 * HEIGHT / PERIOD * (1.0 - 2.0 * across.abs()),
        )
    };
    for point in points {
        let (first, slope_x) = ridge(point.position[0]);
        let (second, slope_z) = ridge(point.position[2]);
        (point.position[1], point.normal) = (first + second, [-slope_x, 1.0, -slope_z]);
    }
}
