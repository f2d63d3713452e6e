//! The parts of a glTF document that say what is drawn. They are apart from those of the rig, so
//! that a fault in them never stops an import.

use crate::import::gltf::document::json;
use serde::Deserialize;
use std::collections::BTreeMap;

json! {
    pub(super) struct Drawing {
        pub scene: usize,
        pub scenes: Vec<DrawnScene>,
        pub nodes: Vec<DrawnNode>,
        pub meshes: Vec<DrawnMesh>,
        pub materials: Vec<DrawnMaterial>,
        pub textures: Vec<DrawnTexture>,
        pub samplers: Vec<TextureSampler>,
        pub images: Vec<DrawnImage>,
    }

    pub(super) struct DrawnScene {
        pub nodes: Vec<usize>,
    }

    pub(super) struct DrawnNode {
        pub skin: Option<usize>,
    }

    pub(super) struct DrawnMesh {
        pub primitives: Vec<DrawnPrimitive>,
    }

    pub(super) struct DrawnPrimitive {
        pub attributes: BTreeMap<String, usize>,
        pub indices: Option<usize>,
        pub material: Option<usize>,
        pub mode: Option<u32>,
        pub extensions: BTreeMap<String, serde::de::IgnoredAny>,
    }

    pub(super) struct DrawnMaterial {
        pub name: Option<String>,
        pub pbr_metallic_roughness: BaseColour,
        pub alpha_mode: String,
        pub alpha_cutoff: Option<f32>,
        pub double_sided: bool,
        pub extensions: MaterialExtensions,
    }

    pub(super) struct MaterialExtensions {
        /// The older model, which many downloads from Sketchfab have.
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        pub specular: Option<BaseColour>,
    }

    pub(super) struct BaseColour {
        #[serde(alias = "diffuseFactor")]
        pub base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")]
        pub base_color_texture: Option<TextureUse>,
    }

    pub(super) struct TextureUse {
        pub index: usize,
        pub tex_coord: usize,
        pub extensions: TextureUseExtensions,
    }

    pub(super) struct TextureUseExtensions {
        #[serde(rename = "KHR_texture_transform")]
        pub transform: TextureTransform,
    }

    pub(super) struct TextureTransform {
        pub offset: [f32; 2],
        pub rotation: f32,
        pub scale: Option<[f32; 2]>,
        pub tex_coord: Option<usize>,
    }

    pub(super) struct DrawnTexture {
        pub source: Option<usize>,
        pub sampler: Option<usize>,
        /// Each of these names the image in a further format.
        pub extensions: BTreeMap<String, serde_json::Value>,
    }

    pub(super) struct TextureSampler {
        pub mag_filter: u32,
        pub wrap_s: u32,
        pub wrap_t: u32,
    }

    pub(super) struct DrawnImage {
        pub name: Option<String>,
        pub uri: Option<String>,
        pub buffer_view: Option<usize>,
    }
}

impl DrawnMaterial {
    pub fn base(&self) -> &BaseColour {
        self.extensions.specular.as_ref().unwrap_or(&self.pbr_metallic_roughness)
    }
}

impl TextureUse {
    /// The attribute that holds its coordinates.
    pub fn attribute(&self) -> String {
        format!("TEXCOORD_{}", self.extensions.transform.tex_coord.unwrap_or(self.tex_coord))
    }

    /// Where those coordinates are in the image: scaled, then turned, then shifted.
    pub fn place(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        let TextureTransform { offset, rotation, scale, .. } = self.extensions.transform;
        let [across, down] = scale.unwrap_or([1.0; 2]);
        let (u, v, (sine, cosine)) = (u * across, v * down, rotation.sin_cos());
        [offset[0] + cosine * u + sine * v, offset[1] - sine * u + cosine * v]
    }
}
