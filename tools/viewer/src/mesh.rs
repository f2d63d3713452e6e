//! A mesh as a page stores it. `web/types.d.ts` describes it.

use base64::{Engine, engine::general_purpose::STANDARD};
use bytemuck::Pod;
use serde_json::{Value, json};
use throng_asset::mesh::{Material, Mesh, MeshSurface, Opacity};

/// A page does not sort what shines through, so it shows what is more than half opaque.
const BLENDED_CUTOFF: f32 = 0.5;

pub(crate) fn to_json(mesh: &Mesh) -> Value {
    let images = mesh.images.iter();
    let images =
        images.map(|one| format!("data:{};base64,{}", one.media_type, encoded(&one.bytes)));
    json!({
        "name": mesh.name,
        "surfaces": Vec::from_iter(mesh.surfaces.iter().map(surface)),
        "materials": Vec::from_iter(mesh.materials.iter().map(material)),
        "images": Vec::from_iter(images),
    })
}

fn surface(surface: &MeshSurface) -> Value {
    let normal = |&[x, y, z]: &[f32; 3]| [x, y, z, 0.0].map(|part| (part * 127.0).round() as i8);
    let weights = |own: &[f32; 4]| own.map(|weight| (weight * 65535.0).round() as u16);
    let colour = |&own: &[f32; 4]| for_screen(own).map(|part| (part * 255.0).round() as u8);
    // WebGL keeps the index 65,535 for restarting a strip.
    let is_large = surface.positions.len() > usize::from(u16::MAX);
    let short = || Vec::from_iter(surface.triangles.as_flattened().iter().map(|&at| at as u16));
    json!({
        "skin": surface.skin,
        "material": surface.material,
        "positions": encoded(&surface.positions),
        "normals": encoded(&Vec::from_iter(surface.normals.iter().map(normal))),
        "joints": encoded(&surface.joints),
        "weights": encoded(&Vec::from_iter(surface.weights.iter().map(weights))),
        "uvs": encoded(&surface.uvs),
        "colours": encoded(&Vec::from_iter(surface.colours.iter().map(colour))),
        "isLarge": is_large,
        "triangles": if is_large { encoded(&surface.triangles) } else { encoded(&short()) },
    })
}

fn material(material: &Material) -> Value {
    let texture = material.texture.map(|texture| {
        json!({"image": texture.image, "wraps": texture.wraps, "isPixelated": texture.is_pixelated})
    });
    let cutoff = match material.opacity {
        Opacity::Opaque => 0.0,
        Opacity::Cut(cutoff) => cutoff,
        Opacity::Blended => BLENDED_CUTOFF,
    };
    json!({
        "colour": for_screen(material.colour),
        "texture": texture,
        "cutoff": cutoff,
        "isDoubleSided": material.is_double_sided,
    })
}

/// Pages multiply colours as screens and images have them, which is near a power of 2.2.
fn for_screen([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    let [red, green, blue] = [red, green, blue].map(|part| part.powf(1.0 / 2.2));
    [red, green, blue, alpha]
}

fn encoded<T: Pod>(items: &[T]) -> String {
    STANDARD.encode(bytemuck::cast_slice::<T, u8>(items))
}
