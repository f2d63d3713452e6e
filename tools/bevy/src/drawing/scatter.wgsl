// Copies a frame's packed poses to their rows. `upload.rs` describes the buffer.

struct Poses {
    pose_vectors: u32,
    frame: u32,
    @align(16) vectors: array<vec4<u32>>,
}

@group(0) @binding(0) var<storage, read_write> poses: Poses;
@group(0) @binding(1) var<storage, read> packed_poses: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read> rows: array<u32>;

const JUMPED = 0x80000000u;
const THREADS = 64u;

@compute @workgroup_size(THREADS)
fn scatter(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let size = poses.pose_vectors;
    for (var place = group.x; place < arrayLength(&rows); place += groups.x) {
        let stamp = (rows[place] & ~JUMPED) * (1u + 2u * size);
        let has_jumped = (rows[place] & JUMPED) != 0u;
        for (var at = thread; at < size; at += THREADS) {
            let now = packed_poses[place * size + at];
            poses.vectors[stamp + 1u + size + at] = select(poses.vectors[stamp + 1u + at], now, has_jumped);
            poses.vectors[stamp + 1u + at] = now;
        }
        if thread == 0u {
            poses.vectors[stamp].x = poses.frame;
        }
    }
}
