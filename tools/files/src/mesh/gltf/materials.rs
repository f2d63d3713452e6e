//! The base colours and textures of a glTF file.

use super::document::{Drawing, DrawnMaterial, TextureUse};
use crate::import::files::Folder;
use crate::import::gltf::accessors::{Accessors, load_uri};
use crate::import::gltf::document::{item, malformed};
use crate::mesh::images::ImageStore;
use std::path::PathBuf;
use throng_asset::Result;
use throng_asset::mesh::{Material, Opacity, Texture};

/// glTF's number for the filter that keeps pixels sharp.
const NEAREST: u32 = 9728;
/// glTF's default for the alpha under which a masked material has a hole.
const USUAL_CUTOFF: f32 = 0.5;

pub(super) fn material(
    drawing: &Drawing,
    drawn: &DrawnMaterial,
    (accessors, folder): (&mut Accessors, &Folder),
    images: &mut ImageStore,
) -> Result<Material> {
    let base = drawn.base();
    let read = |used| texture(drawing, used, (accessors, folder), images);
    let texture = base.base_color_texture.as_ref().map(read).transpose()?;
    let mut colour = base.base_color_factor.unwrap_or([1.0; 4]).map(|part| part.clamp(0.0, 1.0));
    if matches!(texture, Some(None)) {
        // The factor of a textured material is mostly white, which would hardly be seen.
        colour.iter_mut().zip(Material::default().colour).for_each(|(own, grey)| *own *= grey);
    }
    Ok(Material {
        name: drawn.name.clone().unwrap_or_default(),
        colour,
        texture: texture.flatten(),
        opacity: match drawn.alpha_mode.as_str() {
            "MASK" => Opacity::Cut(drawn.alpha_cutoff.unwrap_or(USUAL_CUTOFF).clamp(0.0, 1.0)),
            "BLEND" => Opacity::Blended,
            _ => Opacity::Opaque,
        },
        is_double_sided: drawn.double_sided,
    })
}

/// None if its image cannot be had.
fn texture(
    drawing: &Drawing,
    used: &TextureUse,
    (accessors, folder): (&mut Accessors, &Folder),
    images: &mut ImageStore,
) -> Result<Option<Texture>> {
    let texture = item(&drawing.textures, used.index, "texture")?;
    let other_format = || texture.extensions.values().find_map(|other| other["source"].as_u64());
    let Some(number) = texture.source.or_else(|| other_format().map(|number| number as usize))
    else {
        return Ok(None);
    };
    let image = item(&drawing.images, number, "image")?;
    let file = image.uri.clone().filter(|uri| !uri.starts_with("data:"));
    let name = file.clone().or(image.name.clone()).unwrap_or_else(|| format!("image {number}"));
    let load = |files: &mut Vec<PathBuf>| match (&image.uri, image.buffer_view) {
        (Some(uri), _) => {
            files.extend(file.and_then(|file| folder.resolve(&file).ok()));
            load_uri(uri, Some(folder))
        }
        (None, Some(view)) => accessors.view(view).map(<[u8]>::to_vec),
        (None, None) => Err(malformed("it has no data")),
    };
    let sampler = texture.sampler.and_then(|sampler| drawing.samplers.get(sampler));
    let wraps = sampler.map_or([0; 2], |sampler| [sampler.wrap_s, sampler.wrap_t]).map(|wrap| {
        if [Texture::CLAMP, Texture::MIRROR].contains(&wrap) { wrap } else { Texture::REPEAT }
    });
    let is_pixelated = sampler.is_some_and(|sampler| sampler.mag_filter == NEAREST);
    Ok(images.get(number, &name, load).map(|image| Texture { image, wraps, is_pixelated }))
}
