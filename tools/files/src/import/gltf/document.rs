//! The parts of a glTF document that hold a rig and its clips, and the GLB container around it.

use crate::import::files;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt::Display;
use throng_asset::{Error, Result};

/// Declares parts of a document, all of whose members may be absent.
macro_rules! json {
    ($($item:item)*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        $item
    )*};
}
pub(crate) use json;

json! {
    pub(crate) struct Document {
        pub asset: AssetInfo,
        pub nodes: Vec<Node>,
        pub skins: Vec<Skin>,
        pub meshes: Vec<Mesh>,
        pub animations: Vec<Animation>,
        pub accessors: Vec<Accessor>,
        pub buffer_views: Vec<BufferView>,
        pub buffers: Vec<Buffer>,
        pub extensions: RootExtensions,
        pub extensions_required: serde_json::Value,
    }

    pub(crate) struct AssetInfo {
        pub version: serde_json::Value,
        pub min_version: serde_json::Value,
    }

    pub(crate) struct Node {
        pub name: Option<String>,
        pub children: Vec<usize>,
        pub matrix: Option<[f64; 16]>,
        pub translation: Option<[f64; 3]>,
        pub rotation: Option<[f64; 4]>,
        pub scale: Option<[f64; 3]>,
        pub mesh: Option<usize>,
        pub weights: Option<Vec<f32>>,
    }

    pub(crate) struct Skin {
        pub name: Option<String>,
        pub joints: Vec<usize>,
        pub skeleton: Option<usize>,
        pub inverse_bind_matrices: Option<usize>,
    }

    pub(crate) struct Mesh {
        pub primitives: Vec<Primitive>,
        pub weights: Vec<f32>,
        pub extras: serde_json::Value,
    }

    pub(crate) struct Primitive {
        pub targets: Vec<serde::de::IgnoredAny>,
        pub extras: serde_json::Value,
    }

    pub(crate) struct Animation {
        pub name: Option<String>,
        pub channels: Vec<Channel>,
        pub samplers: Vec<Sampler>,
        pub extras: serde_json::Value,
    }

    pub(crate) struct Target {
        pub node: Option<usize>,
        pub path: String,
        pub extensions: TargetExtensions,
    }

    pub(crate) struct TargetExtensions {
        #[serde(rename = "KHR_animation_pointer")]
        pub pointer: Option<Pointer>,
    }

    pub(crate) struct Pointer {
        pub pointer: String,
    }

    pub(crate) struct ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        pub meshopt: Option<Meshopt>,
    }

    pub(crate) struct Buffer {
        pub uri: Option<String>,
        pub byte_length: usize,
        /// Meshopt marks here the buffers that a reader of its data does not need.
        pub extensions: BTreeMap<String, serde_json::Value>,
    }

    pub(crate) struct RootExtensions {
        #[serde(rename = "VRM")]
        pub vrm0: Option<Vrm<Vec<HumanBone>>>,
        #[serde(rename = "VRMC_vrm")]
        pub vrm1: Option<Vrm<BTreeMap<String, HumanBone>>>,
        #[serde(rename = "VRMC_vrm_animation")]
        pub vrma: Option<Vrm<BTreeMap<String, HumanBone>>>,
    }

    pub(crate) struct Vrm<Bones: Default> {
        pub humanoid: VrmHumanoid<Bones>,
        pub expressions: VrmExpressions,
        pub look_at: serde_json::Value,
    }

    pub(crate) struct VrmHumanoid<Bones: Default> {
        pub human_bones: Bones,
    }

    pub(crate) struct VrmExpressions {
        pub preset: BTreeMap<String, HumanBone>,
        pub custom: BTreeMap<String, HumanBone>,
    }

    pub(crate) struct HumanBone {
        pub bone: String,
        /// VRM 0.x writes −1 for a role that no node has.
        pub node: Option<i64>,
    }
}

#[derive(Deserialize)]
pub(crate) struct Channel {
    pub sampler: usize,
    pub target: Target,
}

#[derive(Deserialize)]
pub(crate) struct Sampler {
    pub input: usize,
    pub output: usize,
    #[serde(default)]
    pub interpolation: Interpolation,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Interpolation {
    #[default]
    Linear,
    Step,
    CubicSpline,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Accessor {
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: usize,
    pub component_type: u32,
    #[serde(default)]
    pub normalized: bool,
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(crate) struct Sparse {
    pub count: usize,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SparsePart {
    pub buffer_view: usize,
    #[serde(default)]
    pub byte_offset: usize,
    #[serde(default)]
    pub component_type: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BufferView {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "meshopt"), allow(dead_code))]
pub(crate) struct Meshopt {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: usize,
    pub count: usize,
    pub mode: String,
    pub filter: Option<String>,
}

/// A file that breaks the rules of glTF.
pub(crate) fn malformed(problem: impl Display) -> Error {
    Error::new(problem, "export or copy the file again")
}

/// One of a document's `kind`s.
pub(crate) fn item<'a, T>(items: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    let missing = || malformed(format!("it refers to {kind} {index}, but has {}", items.len()));
    items.get(index).ok_or_else(missing)
}

/// The JSON of a `.gltf` or `.glb` file, and the binary chunk of the latter.
pub(crate) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let cut = || malformed(format!("it is cut off after {} bytes", bytes.len()));
    let word = |bytes: &[u8], at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut)?;
        Ok::<_, Error>(u32::from_le_bytes(*word) as usize)
    };
    if word(bytes, 4)? != 2 {
        return Err(unsupported_version(word(bytes, 4)?));
    }
    let mut rest = bytes.get(12..word(bytes, 8)?).ok_or_else(cut)?;
    let (mut json, mut binary) = (None, None);
    while rest.len() >= 8 {
        let (chunk, later) = rest[8..].split_at_checked(word(rest, 0)?).ok_or_else(cut)?;
        match &rest[4..8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = later;
    }
    Ok((json.ok_or_else(|| malformed("it has no JSON chunk"))?, binary))
}

fn unsupported_version(version: impl Display) -> Error {
    Error::new(format!("it is glTF version {version}"), "convert it to glTF 2.0")
}

/// Parses the JSON that [`split`] gave.
pub(crate) fn parse<T: serde::de::DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_str(files::text(json).trim_end_matches(['\0', '\x1a']))
        .map_err(|fault| malformed(format!("it is not valid glTF 2.0: {fault}")))
}

impl Document {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let document: Self = parse(json)?;
        match document.asset.version.as_str() {
            Some(version) if !version.starts_with('2') => Err(unsupported_version(version)),
            _ => Ok(document),
        }
    }

    /// A node's name, which it may lack in the file.
    pub fn node_name(&self, node: usize) -> String {
        let name = self.nodes[node].name.clone().filter(|name| !name.is_empty());
        name.unwrap_or_else(|| format!("node_{node}"))
    }

    /// The nodes of a VRMA whose x stands for the weight of an expression, each with its name.
    pub fn expression_nodes(&self) -> BTreeMap<usize, &str> {
        let all = self.extensions.vrma.iter().map(|vrma| &vrma.expressions);
        let all = all.flat_map(|all| all.preset.iter().chain(&all.custom));
        let nodes = all.filter_map(|(name, to)| Some((to.node?.try_into().ok()?, name.as_str())));
        nodes.filter(|&(node, _)| node < self.nodes.len()).collect()
    }

    /// The name of one morph target of a node's mesh. VRM 0.x keeps the names with the primitives.
    pub fn morph_name(&self, node: usize, target: usize) -> String {
        let mesh = self.nodes[node].mesh.and_then(|mesh| self.meshes.get(mesh));
        let mut extras = mesh.into_iter().flat_map(|mesh| {
            [&mesh.extras].into_iter().chain(mesh.primitives.first().map(|first| &first.extras))
        });
        match extras.find_map(|extras| extras["targetNames"][target].as_str()) {
            Some(name) => name.to_owned(),
            None => format!("{}.{target}", self.node_name(node)),
        }
    }
}
