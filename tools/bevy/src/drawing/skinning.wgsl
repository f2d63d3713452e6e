// Skins a person, in the main pass and in every prepass. `upload.rs` describes the buffer.

#import bevy_pbr::{mesh_functions, view_transformations::position_world_to_clip}
#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::{Vertex, VertexOutput}
#else
#import bevy_pbr::forward_io::{Vertex, VertexOutput}
#endif

struct Poses {
    pose_vectors: u32,
    frame: u32,
    @align(16) vectors: array<vec4<u32>>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<storage, read> poses: Poses;

fn matrix_row(first: u32, joints: vec4<u32>, weights: vec4<f32>) -> vec4<f32> {
    let at = first + 3u * joints;
    return weights.x * bitcast<vec4<f32>>(poses.vectors[at.x])
        + weights.y * bitcast<vec4<f32>>(poses.vectors[at.y])
        + weights.z * bitcast<vec4<f32>>(poses.vectors[at.z])
        + weights.w * bitcast<vec4<f32>>(poses.vectors[at.w]);
}

// From the bind pose into model space, by the pose that starts at `first`.
fn skin(first: u32, joints: vec4<u32>, weights: vec4<f32>) -> mat4x4<f32> {
    return transpose(mat4x4(
        matrix_row(first, joints, weights),
        matrix_row(first + 1u, joints, weights),
        matrix_row(first + 2u, joints, weights),
        vec4(0.0, 0.0, 0.0, 1.0),
    ));
}

// The cofactors are the inverse transpose times the determinant, of which only the sign matters here.
fn carry_normal(matrix: mat4x4<f32>, normal: vec3<f32>) -> vec3<f32> {
    let x = matrix[0].xyz;
    let y = matrix[1].xyz;
    let z = matrix[2].xyz;
    let cofactors = mat3x3(cross(y, z), cross(z, x), cross(x, y));
    return normalize(cofactors * normal) * sign(dot(x, cofactors[0]));
}

@vertex
fn vertex(vertex: Vertex, @location(14) joints: vec4<u32>, @location(15) weights: vec4<f32>) -> VertexOutput {
    let instance = vertex.instance_index;
    let stamp = mesh_functions::get_tag(instance) * (1u + 2u * poses.pose_vectors);
    let placement = mesh_functions::get_world_from_local(instance);
    let to_world = placement * skin(stamp + 1u, joints, weights);

    var out: VertexOutput;
    out.world_position = to_world * vec4(vertex.position, 1.0);
    out.position = position_world_to_clip(out.world_position.xyz);

#ifdef VERTEX_NORMALS
    out.world_normal = carry_normal(to_world, vertex.normal);
#endif
#ifdef VERTEX_TANGENTS
    out.world_tangent = mesh_functions::mesh_tangent_local_to_world(to_world, vertex.tangent, instance);
#endif
#ifdef VERTEX_UVS_A
    out.uv = vertex.uv;
#endif
#ifdef VERTEX_UVS_B
    out.uv_b = vertex.uv_b;
#endif
#ifdef VERTEX_COLORS
    out.color = vertex.color;
#endif
#ifdef VERTEX_OUTPUT_INSTANCE_INDEX
    out.instance_index = instance;
#endif
#ifdef VISIBILITY_RANGE_DITHER
    out.visibility_range_dither = mesh_functions::get_visibility_range_dither_level(instance, placement[3]);
#endif

#ifdef PREPASS_PIPELINE
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    // Someone between the sun and its near plane still casts a shadow.
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
#ifdef MOTION_VECTOR_PREPASS
    // Someone who was not posed in this frame had the same pose in the last.
    let has_changed = poses.vectors[stamp].x == poses.frame;
    let before = skin(stamp + 1u + select(0u, poses.pose_vectors, has_changed), joints, weights);
    out.previous_world_position =
        mesh_functions::get_previous_world_from_local(instance) * before * vec4(vertex.position, 1.0);
#endif
#endif
    return out;
}
