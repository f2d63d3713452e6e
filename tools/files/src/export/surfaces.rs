//! Writes a mesh as glTF, for the writer that holds a file in memory and the one that streams it.

use super::format::{self, Component};
use serde_json::{Value, json};
use std::io;
use throng_asset::mesh::{Material, Mesh, MeshSurface, Opacity, Texture};

/// glTF's targets for a buffer view of vertices, and for one of indices.
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
/// glTF's filters that keep pixels sharp, and that blend them.
const MAGNIFYING: [u32; 2] = [9728, 9729];
const WEBP: &str = "EXT_texture_webp";

/// A glTF file whose lists grow at their ends. Every `push` gives the index of what it added.
pub trait GltfLists {
    /// The length of one of the document's lists.
    fn count(&self, kind: &str) -> usize;
    /// Adds an item to one.
    fn push(&mut self, kind: &'static str, item: Value) -> io::Result<usize>;
    /// Adds a buffer view of these bytes.
    fn push_view(&mut self, bytes: &[u8], target: Option<u32>) -> io::Result<usize>;
}

/// Adds a mesh's images, materials and vertices, and gives a glTF mesh for each of its skins.
pub fn add_mesh(file: &mut impl GltfLists, mesh: &Mesh) -> io::Result<Vec<usize>> {
    let first_image = file.count("images");
    for image in &mesh.images {
        let view = file.push_view(&image.bytes, None)?;
        file.push("images", json!({"bufferView": view, "mimeType": image.media_type}))?;
    }
    let first_material = file.count("materials");
    for material in &mesh.materials {
        let add = |texture: Texture| {
            let is_webp = mesh.images[texture.image].media_type == "image/webp";
            add_texture(file, Texture { image: first_image + texture.image, ..texture }, is_webp)
        };
        let texture = material.texture.map(add).transpose()?;
        file.push("materials", material_of(material, texture))?;
    }
    let skins = mesh.surfaces.iter().map(|surface| surface.skin + 1).max().unwrap_or(0);
    let mut primitives = vec![Vec::new(); skins];
    for surface in &mesh.surfaces {
        let mut primitive = add_primitive(file, surface)?;
        primitive["material"] = (first_material + surface.material).into();
        primitives[surface.skin].push(primitive);
    }
    let add = |own| file.push("meshes", json!({"name": mesh.name, "primitives": own}));
    primitives.into_iter().map(add).collect()
}

/// Adds a surface's vertices and triangles, and gives a primitive that lacks only its material.
pub fn add_primitive(file: &mut impl GltfLists, surface: &MeshSurface) -> io::Result<Value> {
    let positions = surface.positions.as_flattened();
    let view = file.push_view(bytemuck::cast_slice(positions), Some(VERTICES))?;
    let mut attributes = json!({
        "POSITION": file.push("accessors", format::bounded_accessor(view, 3, positions))?,
        "NORMAL": add_elements(file, &surface.normals, VERTICES)?,
        "JOINTS_0": add_elements(file, &surface.joints, VERTICES)?,
        "WEIGHTS_0": add_elements(file, &surface.weights, VERTICES)?,
    });
    if !surface.uvs.is_empty() {
        attributes["TEXCOORD_0"] = add_elements(file, &surface.uvs, VERTICES)?.into();
    }
    if !surface.colours.is_empty() {
        attributes["COLOR_0"] = add_elements(file, &surface.colours, VERTICES)?.into();
    }
    let corners = surface.triangles.as_flattened().as_chunks::<1>().0;
    Ok(json!({"attributes": attributes, "indices": add_elements(file, corners, INDICES)?}))
}

fn add_elements<T: Component, const WIDTH: usize>(
    file: &mut impl GltfLists,
    elements: &[[T; WIDTH]],
    target: u32,
) -> io::Result<usize> {
    let numbers = elements.as_flattened();
    let view = file.push_view(bytemuck::cast_slice(numbers), Some(target))?;
    file.push("accessors", format::accessor(view, WIDTH, numbers))
}

fn add_texture(file: &mut impl GltfLists, texture: Texture, is_webp: bool) -> io::Result<usize> {
    let (filter, [across, down]) = (MAGNIFYING[usize::from(!texture.is_pixelated)], texture.wraps);
    let sampler =
        file.push("samplers", json!({"magFilter": filter, "wrapS": across, "wrapT": down}))?;
    if !is_webp {
        return file.push("textures", json!({"sampler": sampler, "source": texture.image}));
    }
    // No other extension is ever written, so an empty list lacks this one.
    for list in ["extensionsUsed", "extensionsRequired"] {
        if file.count(list) == 0 {
            file.push(list, WEBP.into())?;
        }
    }
    file.push(
        "textures",
        json!({"sampler": sampler, "extensions": {WEBP: {"source": texture.image}}}),
    )
}

fn material_of(material: &Material, texture: Option<usize>) -> Value {
    // Only the base colour is known, so the rest is that of cloth and skin: dull, and no metal.
    let mut base =
        json!({"baseColorFactor": material.colour, "metallicFactor": 0, "roughnessFactor": 0.7});
    texture.into_iter().for_each(|index| base["baseColorTexture"] = json!({"index": index}));
    let mut written = json!({
        "name": material.name, "pbrMetallicRoughness": base, "doubleSided": material.is_double_sided
    });
    match material.opacity {
        Opacity::Opaque => {}
        Opacity::Cut(cutoff) => {
            written["alphaMode"] = "MASK".into();
            written["alphaCutoff"] = cutoff.into();
        }
        Opacity::Blended => written["alphaMode"] = "BLEND".into(),
    }
    written
}
