//! Draws people instanced, from one storage buffer of poses for each throng.

mod material;
mod upload;

pub use material::{JOINTS, PersonMaterial, Skinning, WEIGHTS};
pub use upload::PoseUpload;

use bevy::asset::{RenderAssetUsages, embedded_asset};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use bevy::render::storage::ShaderBuffer;
use throng::Crowd;

pub fn plugin(app: &mut App) {
    embedded_asset!(app, "skinning.wgsl");
    app.add_plugins((MaterialPlugin::<PersonMaterial>::default(), upload::plugin));
}

/// One draw of a person.
pub struct Part {
    pub mesh: Handle<Mesh>,
    pub material: Handle<PersonMaterial>,
}

/// Makes the assets that a throng is drawn with.
#[derive(SystemParam)]
pub struct Studio<'w> {
    pub meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<PersonMaterial>>,
    buffers: ResMut<'w, Assets<ShaderBuffer>>,
    device: Option<Res<'w, RenderDevice>>,
}

impl Studio<'_> {
    /// The buffers for the first output of a crowd, unless the GPU cannot hold them.
    pub fn upload_for(&mut self, crowd: &Crowd) -> Result<PoseUpload> {
        let (row_bytes, capacity) = (crowd.row_bytes(0)?, crowd.capacity());
        let bytes = PoseUpload::bytes_on_gpu(row_bytes, capacity);
        if let Some(limits) = self.device.as_ref().map(|device| device.limits()) {
            if limits.max_storage_buffers_per_shader_stage == 0
                || limits.max_compute_workgroups_per_dimension == 0
            {
                return Err(
                    "this GPU has no storage buffers or compute shaders; on the web, use WebGPU"
                        .into(),
                );
            }
            let limit = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
            if bytes as u64 > limit {
                let fault = format!(
                    "the poses of {capacity} people take {bytes} bytes, and this GPU's limit is {limit}; divide them among several throngs"
                );
                return Err(fault.into());
            }
        }
        let buffer = self.buffers.add(ShaderBuffer::with_size(bytes, RenderAssetUsages::default()));
        Ok(PoseUpload::new(buffer, row_bytes, crowd.new_buffer(0)?))
    }

    pub fn part(&mut self, mesh: Mesh, base: StandardMaterial, upload: &PoseUpload) -> Part {
        let extension = Skinning { poses: upload.buffer().clone() };
        Part {
            mesh: self.meshes.add(mesh),
            material: self.materials.add(PersonMaterial { base, extension }),
        }
    }
}
