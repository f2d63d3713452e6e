//! Turns a glTF file's meshes, or mannequins, into meshes that one palette can skin.

mod binding;
mod gltf;
mod mannequin;
mod piece;

pub use binding::affine;
pub use gltf::GltfAssets;

use crate::cast::Cast;
use crate::drawing::Part;
use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use binding::Binding;
use piece::Outfit;
use throng::Layout;

/// What one person looks like.
pub struct Look {
    /// The crowd's body.
    pub body: usize,
    /// There is at least one.
    pub parts: Vec<Part>,
}

/// The looks of a throng, before their meshes and materials are assets.
pub struct Outfits {
    /// The palette that their vertices refer to.
    pub layout: Layout,
    /// A box around all of them at rest.
    pub bounds: Aabb,
    /// Each one's body, and its meshes with their materials.
    looks: Vec<(usize, Vec<(Mesh, StandardMaterial)>)>,
}

impl Outfits {
    /// One for each file, or without any a mannequin for each body. It is nothing while a file loads.
    pub fn of(
        cast: &Cast,
        files: &[Handle<Gltf>],
        assets: &GltfAssets,
        meshes: &Assets<Mesh>,
    ) -> Option<Result<Self>> {
        let files = files.iter().map(|file| assets.files.get(file)).collect::<Option<Vec<_>>>()?;
        let outfits = files.into_iter().map(|file| gltf::outfit(cast, file, assets, meshes));
        Some(outfits.collect::<Result<Vec<_>>>().and_then(|mut outfits| {
            // A file of clips alone has nothing to wear.
            outfits.retain(|outfit| !outfit.pieces.is_empty());
            Self::bound(cast, if outfits.is_empty() { mannequin::outfits(cast) } else { outfits })
        }))
    }

    fn bound(cast: &Cast, outfits: Vec<Outfit>) -> Result<Self> {
        let pieces = outfits.iter().flat_map(|outfit| &outfit.pieces);
        let bounds =
            Aabb::enclosing(pieces.flat_map(|piece| piece.rest_positions())).unwrap_or_default();
        let binding = Binding::best_for(cast, &outfits)?;
        let looks = outfits.into_iter().map(|outfit| Ok((outfit.body, binding.meshes(outfit)?)));
        Ok(Self { looks: looks.collect::<Result<_>>()?, layout: binding.layout(), bounds })
    }

    /// How many of the archive's bodies they need, beside the skeleton's own.
    pub fn bodies(&self) -> usize {
        self.looks.iter().map(|&(body, _)| body).max().unwrap_or(0)
    }

    pub fn into_looks(self, mut add: impl FnMut(Mesh, StandardMaterial) -> Part) -> Vec<Look> {
        let look = |(body, meshes): (usize, Vec<_>)| Look {
            body,
            parts: meshes.into_iter().map(|(mesh, material)| add(mesh, material)).collect(),
        };
        self.looks.into_iter().map(look).collect()
    }
}
