//! What a glTF file requires of its reader.

use super::document::Document;
use crate::import::names::listed;
use throng_asset::Report;

/// How the names of extensions start that are read, or that bear only on meshes, materials, textures
/// and lights.
const KNOWN: [&str; 14] = [
    "EXT_lights_",
    "EXT_mesh_",
    "EXT_meshopt_compression",
    "EXT_texture_",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_techniques_webgl",
    "KHR_texture_",
    "MSFT_texture_",
    "VRM",
];

/// Warns of a later version than 2.0, and of required extensions that are not known.
pub(super) fn review(document: &Document, report: &dyn Report) {
    let is_later = |version: &&str| version.split('.').nth(1).is_some_and(|minor| minor != "0");
    let versions = [&document.asset.min_version, &document.asset.version];
    let version = versions.into_iter().filter_map(|version| version.as_str()).find(is_later);
    let required = document.extensions_required.as_array().into_iter().flatten();
    let unknown = required.filter_map(|name| name.as_str());
    let unknown = unknown.filter(|name| !KNOWN.iter().any(|known| name.starts_with(known)));
    let version = version.map(|version| format!("glTF {version}"));
    let needs = listed(version.as_deref().into_iter().chain(unknown));
    if !needs.is_empty() {
        report.warn(&format!(
            "it asks for {needs}, which throng does not know, so its rig and clips may be read \
             wrongly; export it as plain glTF 2.0"
        ));
    }
}
