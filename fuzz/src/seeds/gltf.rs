//! An exported glTF file with a mesh, and variants with each other kind of accessor.

use crate::Seeds;
use serde_json::{Value, json};
use throng_asset::Quiet;
use throng_asset::mesh::{Image, Material, Mesh, MeshSurface, Texture};
use throng_files::export::surfaces::add_mesh;
use throng_fuzz::rigs;

/// A mesh with every attribute that is read.
fn triangle() -> Mesh {
    let surface = MeshSurface {
        positions: vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        normals: vec![[0.0, 0.0, 1.0]; 3],
        uvs: vec![[0.5; 2]; 3],
        colours: vec![[1.0; 4]; 3],
        joints: vec![[0, 1, 0, 0]; 3],
        weights: vec![[0.5, 0.5, 0.0, 0.0]; 3],
        triangles: vec![[0, 1, 2]],
        ..MeshSurface::default()
    };
    let texture = Texture { image: 0, wraps: [Texture::REPEAT; 2], is_pixelated: false };
    Mesh {
        name: "triangle".to_owned(),
        surfaces: vec![surface],
        materials: vec![Material { texture: Some(texture), ..Material::default() }],
        images: vec![Image { media_type: "image/png", bytes: b"\x89PNG".to_vec() }],
    }
}

pub fn seeds() -> Seeds {
    let mut asset = rigs::stick();
    asset.rig.skins = vec![throng_asset::math::skin_of_all_bones(&asset.rig.skeleton)];
    let mut glb = throng_files::export::export(asset, &Quiet)?;
    let mesh = add_mesh(&mut glb, &triangle())?[0];
    let node = glb.add("nodes", json!({"mesh": mesh, "skin": 0}));
    glb.set("scenes", json!([{"nodes": [0, node]}]));
    let glb = glb.into_bytes()?;
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into()?) as usize;
    let (document, buffer): (Value, _) = (serde_json::from_slice(&glb[20..end])?, &glb[end + 8..]);

    let accessors = document["accessors"].as_array().ok_or("the export has no accessors")?;
    let keys = accessors.iter().position(|accessor| accessor["type"] == "VEC4");
    let keys = keys.ok_or("the export has no rotations")?;
    let view = accessors[keys]["bufferView"].as_u64().ok_or("the rotations have no view")? as usize;
    let count = accessors[keys]["count"].as_u64().ok_or("the rotations have no count")? as usize;
    let packed = meshopt::encode_vertex_buffer(&vec![[0i16, 0, 0, i16::MAX]; count])?;

    let [mut short, mut sparse, mut stepped] = [(); 3].map(|()| document.clone());
    short["accessors"][keys]["componentType"] = json!(5122);
    short["accessors"][keys]["normalized"] = json!(true);
    let mut compressed = short.clone();
    short["bufferViews"][view]["byteStride"] = json!(16);
    compressed["bufferViews"][view]["extensions"] = json!({"EXT_meshopt_compression": {
        "buffer": 0, "byteOffset": buffer.len(), "byteLength": packed.len(), "byteStride": 8,
        "count": count, "mode": "ATTRIBUTES", "filter": "QUATERNION",
    }});
    sparse["accessors"][keys]["sparse"] = json!({
        "count": 1,
        "indices": {"bufferView": view, "byteOffset": 0, "componentType": 5121},
        "values": {"bufferView": view, "byteOffset": 16},
    });
    stepped["animations"][0]["samplers"][0]["interpolation"] = json!("STEP");
    let mut cubic = document.clone();
    for sampler in cubic["animations"][0]["samplers"].as_array_mut().into_iter().flatten() {
        sampler["interpolation"] = json!("CUBICSPLINE");
    }
    for accessor in cubic["accessors"].as_array_mut().into_iter().flatten() {
        if accessor["type"] == "SCALAR" {
            accessor["count"] = json!(count / 3);
        }
    }
    let mut embedded = document.clone();
    let escaped: String = buffer.iter().map(|byte| format!("%{byte:02x}")).collect();
    embedded["buffers"][0]["uri"] = json!(format!("data:application/octet-stream,{escaped}"));

    let joined =
        |document: Value| [document.to_string().as_bytes(), &[0], buffer, &packed].concat();
    let variants = [document, short, compressed, sparse, stepped, cubic].map(joined);
    Ok([&variants[..], &[embedded.to_string().into(), glb.clone()]].concat())
}
