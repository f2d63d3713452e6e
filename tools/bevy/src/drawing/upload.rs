//! Sends the rows that a frame wrote, and no others, to the GPU.
//!
//! They go packed, in one write, since a write for each row would cost more than posing it. A compute
//! shader then copies them into a throng's buffer, which is made of vectors of 16 bytes:
//!
//! | Vectors | Hold |
//! |---|---|
//! | One | The vectors in a pose, and the number of this frame |
//! | For each row, one | The number of the frame that last wrote it |
//! | and a pose | Three vectors for each joint: the rows of its matrix, in model space |
//! | and a pose | The one before, for motion vectors |

use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{
    BindGroupEntries, Buffer as GpuBuffer, BufferBinding, BufferDescriptor, BufferSize,
    BufferUsages, ComputePipeline, RawComputePipelineDescriptor, ShaderModuleDescriptor,
    ShaderSource,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::storage::{GpuShaderBuffer, ShaderBuffer};
use bevy::render::{MainWorld, Render, RenderApp, RenderSystems};
use std::mem;
use throng::{AlignedBuffer, Buffer, Crowd};

const VECTOR_BYTES: usize = 16;
/// Set in a row's number if its earlier pose is no guide to its motion.
const JUMPED: u32 = 1 << 31;
/// The most workgroups that every GPU can dispatch in one dimension.
const MOST_GROUPS: usize = 65_535;

/// The poses of a throng's last frame. The main world and the renderer exchange theirs in each frame.
#[derive(Component, Clone)]
pub struct PoseUpload {
    buffer: Handle<ShaderBuffer>,
    row_bytes: usize,
    packed: AlignedBuffer,
    /// The row of each packed pose.
    rows: Vec<u32>,
    /// Counts from 1, so that no row of a new buffer seems to have been written.
    frame: u32,
    has_jumped: Vec<bool>,
}

impl PoseUpload {
    pub fn new(buffer: Handle<ShaderBuffer>, row_bytes: usize, packed: AlignedBuffer) -> Self {
        Self { buffer, row_bytes, packed, rows: Vec::new(), frame: 0, has_jumped: Vec::new() }
    }

    pub fn bytes_on_gpu(row_bytes: usize, capacity: usize) -> usize {
        VECTOR_BYTES + capacity.max(1) * (VECTOR_BYTES + 2 * row_bytes)
    }

    pub fn buffer(&self) -> &Handle<ShaderBuffer> {
        &self.buffer
    }

    /// Where a frame writes.
    pub fn poses(&mut self) -> Buffer<'_> {
        Buffer::new(&mut self.packed)
    }

    /// Notes which rows the frame has written.
    pub fn note_rows(&mut self, crowd: &Crowd) {
        self.has_jumped.clear();
        self.has_jumped.resize(crowd.row_count(), self.frame == 0);
        crowd.jumped_rows().for_each(|row| self.has_jumped[row] = true);
        let marked = |&row: &u32| if self.has_jumped[row as usize] { row | JUMPED } else { row };
        self.rows.clear();
        self.rows.extend(crowd.packed_rows().iter().map(marked));
        self.frame = self.frame.checked_add(1).unwrap_or(1);
    }
}

/// The renderer's side of one throng.
struct Transfer {
    upload: PoseUpload,
    /// The packed poses and their rows on the GPU.
    staged: [Option<GpuBuffer>; 2],
}

#[derive(Resource, Default)]
struct Transfers(Vec<Transfer>);

pub fn plugin(app: &mut App) {
    if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
        renderer
            .init_resource::<Transfers>()
            .add_systems(ExtractSchedule, extract)
            .add_systems(Render, send.in_set(RenderSystems::PrepareResources));
    }
}

/// Takes each throng's poses, and gives it the buffer that has been sent, so nothing is copied.
fn extract(mut main: ResMut<MainWorld>, mut transfers: ResMut<Transfers>) {
    let mut earlier = mem::take(&mut transfers.0);
    for mut upload in main.query::<&mut PoseUpload>().iter_mut(&mut main) {
        let known = earlier.iter().position(|transfer| transfer.upload.buffer == upload.buffer);
        let Some(mut transfer) = known.map(|index| earlier.swap_remove(index)) else {
            transfers.0.push(Transfer { upload: upload.clone(), staged: default() });
            continue;
        };
        mem::swap(&mut transfer.upload.packed, &mut upload.packed);
        mem::swap(&mut transfer.upload.rows, &mut upload.rows);
        upload.rows.clear();
        transfer.upload.frame = upload.frame;
        transfers.0.push(transfer);
    }
}

fn send(
    mut transfers: ResMut<Transfers>,
    buffers: Res<RenderAssets<GpuShaderBuffer>>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    mut pipeline: Local<Option<ComputePipeline>>,
) {
    for Transfer { upload, staged: [packed, rows] } in &mut transfers.0 {
        let Some(poses) = buffers.get(&upload.buffer) else { continue };
        let head = [(upload.row_bytes / VECTOR_BYTES) as u32, upload.frame];
        queue.write_buffer(&poses.buffer, 0, bytemuck::bytes_of(&head));
        if upload.rows.is_empty() {
            continue;
        }
        let (count, all): (_, &[u8]) = (upload.rows.len(), bytemuck::cast_slice(&upload.packed));
        let capacity = all.len() / upload.row_bytes;
        let packed = stage(packed, all.len(), &all[..count * upload.row_bytes], &device, &queue);
        let rows = stage(
            rows,
            capacity * size_of::<u32>(),
            bytemuck::cast_slice(&upload.rows),
            &device,
            &queue,
        );
        let pipeline = pipeline.get_or_insert_with(|| scatter_pipeline(&device));
        let entries =
            BindGroupEntries::sequential((poses.buffer.as_entire_binding(), packed, rows));
        let group = device.create_bind_group(
            "throng poses",
            &pipeline.get_bind_group_layout(0).into(),
            &entries,
        );
        let mut encoder = device.create_command_encoder(&default());
        let mut pass = encoder.begin_compute_pass(&default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(count.min(MOST_GROUPS) as u32, 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]);
    }
}

/// Writes bytes to the start of a buffer of a size, which is made the first time, and binds only those.
fn stage<'a>(
    buffer: &'a mut Option<GpuBuffer>,
    size: usize,
    bytes: &[u8],
    device: &RenderDevice,
    queue: &RenderQueue,
) -> BufferBinding<'a> {
    let buffer = buffer.get_or_insert_with(|| {
        device.create_buffer(&BufferDescriptor {
            label: Some("throng's packed poses"),
            size: size as u64,
            usage: BufferUsages::STORAGE | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    });
    queue.write_buffer(buffer, 0, bytes);
    BufferBinding { buffer, offset: 0, size: BufferSize::new(bytes.len() as u64) }
}

/// Bevy's cache would compile it in the background, and the first poses would be lost meanwhile.
fn scatter_pipeline(device: &RenderDevice) -> ComputePipeline {
    let label = Some("throng's scatter");
    let source = ShaderSource::Wgsl(include_str!("scatter.wgsl").into());
    device.create_compute_pipeline(&RawComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_and_validate_shader_module(ShaderModuleDescriptor { label, source }),
        entry_point: None,
        compilation_options: default(),
        cache: None,
    })
}
