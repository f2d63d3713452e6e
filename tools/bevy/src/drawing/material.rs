//! The standard material, with vertex shaders that skin from a throng's poses.

use bevy::mesh::{MeshVertexAttribute, MeshVertexBufferLayoutRef, VertexFormat};
use bevy::pbr::{
    ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline,
};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::render::storage::ShaderBuffer;
use bevy::shader::ShaderRef;

/// Bevy would skin a mesh that had its own joint attributes. The ids spell "throng" in ASCII, and count on.
pub const JOINTS: MeshVertexAttribute =
    MeshVertexAttribute::new("Throng_Joints", 0x7468_726f_6e67_0001, VertexFormat::Uint16x4);
pub const WEIGHTS: MeshVertexAttribute =
    MeshVertexAttribute::new("Throng_Weights", 0x7468_726f_6e67_0002, VertexFormat::Float32x4);

const SHADER: &str = "embedded://throng_bevy/drawing/skinning.wgsl";

/// What people are drawn with. To recolour someone, give them a clone of theirs with another `base`.
pub type PersonMaterial = ExtendedMaterial<StandardMaterial, Skinning>;

/// The half of a [`PersonMaterial`] that ties it to the poses of one throng.
#[derive(Asset, AsBindGroup, Reflect, Clone, Debug)]
pub struct Skinning {
    #[storage(100, read_only, visibility(vertex))]
    pub(super) poses: Handle<ShaderBuffer>,
}

impl MaterialExtension for Skinning {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // These are the last two locations that every GPU has, and so are clear of Bevy's.
        let own = layout
            .0
            .get_layout(&[JOINTS.at_shader_location(14), WEIGHTS.at_shader_location(15)])?;
        descriptor.vertex.buffers[0].attributes.extend(own.attributes);
        Ok(())
    }
}
