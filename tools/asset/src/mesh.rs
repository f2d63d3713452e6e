//! A character's skinned mesh as plain data. Meshes go into pages and exports, never into archives.

use std::sync::Arc;
use throng_formats::Skin;

/// All that is drawn of one character.
#[derive(Debug, Default)]
pub struct Mesh {
    /// That of its file.
    pub name: String,
    /// Its triangles.
    pub surfaces: Vec<MeshSurface>,
    /// What they are painted with.
    pub materials: Vec<Material>,
    /// The pictures of the materials.
    pub images: Vec<Image>,
}

/// Triangles of one material that follow one skin.
#[derive(Clone, Debug, Default)]
pub struct MeshSurface {
    /// That of its node.
    pub name: String,
    /// An index into [`FittedMesh::skins`].
    pub skin: usize,
    /// An index into [`Mesh::materials`].
    pub material: usize,
    /// Metres, in the space that the skin's inverse bind matrices start from.
    pub positions: Vec<[f32; 3]>,
    /// Of unit length.
    pub normals: Vec<[f32; 3]>,
    /// Places in the material's image, from its top left corner. It is empty if there is no image.
    pub uvs: Vec<[f32; 2]>,
    /// Linear RGBA that multiplies the material's, or empty.
    pub colours: Vec<[f32; 4]>,
    /// Indices into the skin's joints. One without weight is 0.
    pub joints: Vec<[u16; 4]>,
    /// The heaviest first. They sum to 1.
    pub weights: Vec<[f32; 4]>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// The base colour of a surface.
#[derive(Clone, Debug)]
pub struct Material {
    /// As in its file.
    pub name: String,
    /// Linear RGBA, which multiplies the texture's.
    pub colour: [f32; 4],
    /// The picture, if there is one and it could be read.
    pub texture: Option<Texture>,
    /// What its alpha means.
    pub opacity: Opacity,
    /// Whether its triangles are seen from behind too.
    pub is_double_sided: bool,
}

impl Default for Material {
    /// A light grey, which is still seen against a page's sky.
    fn default() -> Self {
        let (name, colour) = (String::new(), [0.6, 0.6, 0.6, 1.0]);
        Self { name, colour, texture: None, opacity: Opacity::Opaque, is_double_sided: true }
    }
}

/// What the alpha of a material means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opacity {
    /// Nothing.
    Opaque,
    /// There is a hole where it is under this.
    Cut(f32),
    /// What is behind shines through.
    Blended,
}

/// An image, and how it is read.
#[derive(Clone, Copy, Debug)]
pub struct Texture {
    /// An index into [`Mesh::images`].
    pub image: usize,
    /// What lies beyond its edges, across and down, in the numbers that glTF and WebGL share.
    pub wraps: [u32; 2],
    /// Whether its pixels stay sharp squares from close by.
    pub is_pixelated: bool,
}

impl Texture {
    /// The image is repeated.
    pub const REPEAT: u32 = 10497;
    /// Its edge goes on.
    pub const CLAMP: u32 = 33071;
    /// It is repeated in mirror images.
    pub const MIRROR: u32 = 33648;
}

/// The file of a picture that browsers can show.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// `image/png`, `image/jpeg` or `image/webp`.
    pub media_type: &'static str,
    /// The whole file.
    pub bytes: Vec<u8>,
}

/// A mesh on the bones of one skeleton. Clones share the mesh.
#[derive(Clone, Debug)]
pub struct FittedMesh {
    /// The mesh.
    pub mesh: Arc<Mesh>,
    /// Mostly one; more where its parts were bound in different poses.
    pub skins: Vec<Skin>,
}

impl Mesh {
    /// About how many bytes its vertices, triangles and images take in a file.
    pub fn bytes(&self) -> usize {
        let own = |surface: &MeshSurface| {
            48 * surface.positions.len()
                + 8 * surface.uvs.len()
                + 16 * surface.colours.len()
                + 12 * surface.triangles.len()
        };
        let images = self.images.iter().map(|image| image.bytes.len());
        self.surfaces.iter().map(own).chain(images).sum()
    }
}
