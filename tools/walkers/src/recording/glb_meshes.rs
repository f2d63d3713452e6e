//! The meshes of a crowd's GLB file. Each is written once, when its first person is.

use super::person::Person;
use super::setup::Look;
use super::streamed::StreamedGlb;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use throng_asset::math::{from_affine, skin_of_all_bones};
use throng_asset::mesh::{FittedMesh, Mesh};
use throng_files::export::surfaces::{add_mesh, add_primitive};
use throng_formats::{Rig, Skin};
use throng_viewer::mannequin;

/// Linear RGB for mannequins, picked by a person's tint.
const COLOURS: [[f32; 3]; 6] = [
    [0.08, 0.25, 0.65],
    [0.85, 0.3, 0.05],
    [0.1, 0.45, 0.2],
    [0.6, 0.08, 0.12],
    [0.3, 0.15, 0.55],
    [0.75, 0.55, 0.08],
];

/// A glTF mesh, with all of its skin that people share.
#[derive(Clone)]
pub(super) struct SharedSkin {
    pub mesh: usize,
    /// The bone of each joint.
    pub bones: Vec<u32>,
    /// An accessor.
    pub inverse_binds: usize,
}

/// What has been written so far.
#[derive(Default)]
pub(super) struct GlbMeshes {
    /// By look, and for a mannequin by colour too.
    skins: HashMap<(usize, usize), Vec<SharedSkin>>,
    /// The characters' own meshes, each with its glTF mesh for each skin.
    own: Vec<(Arc<Mesh>, Vec<usize>)>,
    /// By look: a primitive that lacks only its material, and its inverse bind matrices.
    mannequins: HashMap<usize, (Value, usize)>,
    /// By colour.
    materials: HashMap<usize, usize>,
}

impl GlbMeshes {
    /// What a person is drawn with.
    pub fn of(
        &mut self,
        document: &mut StreamedGlb,
        look: &Look,
        person: &Person,
    ) -> io::Result<&[SharedSkin]> {
        let colour = if look.mesh.is_some() { 0 } else { person.tint as usize % COLOURS.len() };
        let key = (person.look, colour);
        if !self.skins.contains_key(&key) {
            let skins = match &look.mesh {
                Some(fitted) => self.add_own(document, fitted)?,
                None => vec![self.add_mannequin(document, &look.rig, key)?],
            };
            self.skins.insert(key, skins);
        }
        Ok(&self.skins[&key])
    }

    fn add_own(
        &mut self,
        document: &mut StreamedGlb,
        fitted: &FittedMesh,
    ) -> io::Result<Vec<SharedSkin>> {
        let known = self.own.iter().position(|(mesh, _)| Arc::ptr_eq(mesh, &fitted.mesh));
        if known.is_none() {
            self.own.push((fitted.mesh.clone(), add_mesh(document, &fitted.mesh)?));
        }
        let (_, meshes) = &self.own[known.unwrap_or(self.own.len() - 1)];
        let shared = |(&mesh, skin): (&usize, &Skin)| {
            let inverse_binds = add_inverse_binds(document, skin)?;
            Ok(SharedSkin { mesh, bones: skin.joints.clone(), inverse_binds })
        };
        meshes.iter().zip(&fitted.skins).map(shared).collect()
    }

    fn add_mannequin(
        &mut self,
        document: &mut StreamedGlb,
        rig: &Rig,
        (look, colour): (usize, usize),
    ) -> io::Result<SharedSkin> {
        let skin = skin_of_all_bones(&rig.skeleton);
        let (mut primitive, inverse_binds) = match self.mannequins.get(&look) {
            Some(known) => known.clone(),
            None => {
                (add_primitive(document, &mannequin(rig))?, add_inverse_binds(document, &skin)?)
            }
        };
        self.mannequins.insert(look, (primitive.clone(), inverse_binds));
        let material = match self.materials.get(&colour) {
            Some(&known) => known,
            None => {
                let [red, green, blue] = COLOURS[colour];
                let surface = json!({
                    "baseColorFactor": [red, green, blue, 1], "metallicFactor": 0, "roughnessFactor": 0.7
                });
                document.add("materials", &json!({"pbrMetallicRoughness": surface}))?
            }
        };
        self.materials.insert(colour, material);
        primitive["material"] = material.into();
        let mesh =
            document.add("meshes", &json!({"name": "mannequin", "primitives": [primitive]}))?;
        Ok(SharedSkin { mesh, bones: skin.joints, inverse_binds })
    }
}

fn add_inverse_binds(document: &mut StreamedGlb, skin: &Skin) -> io::Result<usize> {
    let by_columns = |rows| from_affine(rows).as_array().map(|number| number as f32);
    document.add_accessor(&Vec::from_iter(skin.inverse_binds.iter().map(by_columns)))
}
