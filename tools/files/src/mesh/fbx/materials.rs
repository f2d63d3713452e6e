//! The base colours and textures of an FBX file.

use crate::import::files::{self, Folder};
use crate::mesh::images::ImageStore;
use std::path::PathBuf;
use throng_asset::mesh::{Material, Opacity, Texture};
use throng_asset::{Error, Report, Result};

/// The alpha under which hair cards and lashes have a hole.
const CUTOFF: f32 = 0.5;

/// The texture with a file that gives a material its base colour.
pub(super) fn base_texture(material: &ufbx::Material) -> Option<&ufbx::Texture> {
    let maps = [&material.pbr.base_color, &material.fbx.diffuse_color];
    let texture = maps.into_iter().find_map(|map| map.texture.as_deref())?;
    // A layered or a shader's texture lists the plain ones in it.
    texture.file_textures.as_ref().first().map(|plain| &**plain)
}

/// Game characters often have their images in the slots of a custom shader, whose meaning the file
/// does not state.
pub(super) fn warn_if_no_image_is_used(scene: &ufbx::Scene, report: &dyn Report) {
    let is_used = scene.materials.iter().any(|material| base_texture(material).is_some());
    if let Some(image) = scene.texture_files.first().filter(|_| !is_used) {
        report.warn(&format!(
            "it names images, such as {:?}, but none is a material's base or diffuse colour, so \
             it has plain colours; connect them to that slot and save it again",
            bare_name(&image.filename)
        ));
    }
}

/// The last part of a path from any system.
fn bare_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// `stem` is that of the FBX file.
pub(super) fn material(
    source: &ufbx::Material,
    (folder, stem): (&Folder, &str),
    images: &mut ImageStore,
) -> Material {
    let mut material = Material { name: source.element.name.to_string(), ..Material::default() };
    let base = &source.pbr.base_color;
    if let Some(texture) = base_texture(source) {
        let paths = [&texture.relative_filename, &texture.filename, &texture.element.name];
        let path = paths.into_iter().find(|path| !path.is_empty()).map_or("", |path| path);
        let name = bare_name(path);
        let load = |files: &mut Vec<PathBuf>| match texture.content.is_empty() {
            true => find([path, name], folder, stem, files),
            false => Ok(texture.content.to_vec()),
        };
        let wraps = [texture.wrap_u, texture.wrap_v].map(|wrap| match wrap {
            ufbx::WrapMode::Clamp => Texture::CLAMP,
            ufbx::WrapMode::Repeat => Texture::REPEAT,
        });
        let image = images.get(texture.element.element_id as usize, name, load);
        material.texture = image.map(|image| Texture { image, wraps, is_pixelated: false });
    } else if base.has_value {
        let ufbx::Vec4 { x, y, z, .. } = base.value_vec4;
        material.colour = [x, y, z, 1.0].map(|part| (part as f32).clamp(0.0, 1.0));
    }
    if material.texture.is_some() {
        // In FBX a texture takes the place of the colour.
        material.colour = [1.0; 4];
        let maps =
            [&source.pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor];
        if maps.iter().any(|map| map.texture.is_some()) {
            material.opacity = Opacity::Cut(CUTOFF);
        }
    }
    material
}

/// An FBX file mostly names a place on its author's machine, so the image is also looked for by its
/// bare name, in the folders that downloads and exporters put it in.
fn find(
    [path, name]: [&str; 2],
    folder: &Folder,
    stem: &str,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<u8>> {
    let usual =
        ["", "textures/", "Textures/", "../textures/", "../Textures/", &format!("{stem}.fbm/")]
            .map(|place| format!("{place}{name}"));
    let places = || [path].into_iter().chain(usual.iter().map(String::as_str));
    let found = |folder: &Folder| {
        places().find_map(|place| folder.resolve(place).ok().filter(|file| file.is_file()))
    };
    let Some(file) = found(folder) else {
        let remedy =
            "put it beside the file, or pass --allow-outside-files if it is where the file says";
        return Err(Error::new("it is neither in the file nor in its folder", remedy));
    };
    files.push(file.clone());
    files::read(&file)
}
