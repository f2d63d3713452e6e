//! Reads what the scene of a glTF, GLB or VRM file draws.

mod document;
mod materials;

use super::draft::{MeshDraft, MeshPart, is_lower_detail};
use super::images::ImageStore;
use super::weights::WeightTally;
use crate::import::files::Folder;
use crate::import::gltf::accessors::Accessors;
use crate::import::gltf::document::{Document, item, malformed, parse, split};
use crate::import::gltf::rig;
use crate::import::scene::{Scene, SceneSkin};
use document::{Drawing, DrawnPrimitive};
use std::collections::{HashMap, HashSet};
use throng_asset::math::Mat4;
use throng_asset::mesh::{Material, MeshSurface};
use throng_asset::{Error, Result};

/// glTF's modes for a list, a strip and a fan of triangles. The others are points and lines.
const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// `scene` is what an import reads of the same file.
pub(super) fn read(
    bytes: &[u8],
    (scene, folder): (&Scene, &Folder),
    images: &mut ImageStore,
    tally: &mut WeightTally,
) -> Result<MeshDraft> {
    let (json, binary) = split(bytes)?;
    let (document, drawing): (_, Drawing) = (Document::parse(json)?, parse(json)?);
    let (_, places) = rig(&document)?;
    let mut reader = GltfMeshes {
        accessors: Accessors::new(&document, binary, Some(folder.clone()), scene.work_allowed),
        document: &document,
        drawing: &drawing,
        folder,
        images,
        tally,
        materials: HashMap::new(),
        draft: MeshDraft::default(),
    };
    let is_shown = shown_nodes(&drawing, scene, &places);
    let names: HashSet<&str> = scene.nodes.iter().map(|node| node.name.as_str()).collect();
    for (index, node) in document.nodes.iter().enumerate() {
        let name = &scene.nodes[places[index]].name;
        let is_wanted =
            is_shown[places[index]] && !is_lower_detail(name, |other| names.contains(other));
        let Some(mesh) = node.mesh.filter(|_| is_wanted) else { continue };
        let primitives = &item(&drawing.meshes, mesh, "mesh")?.primitives;
        let has_joints = primitives.iter().any(|one| one.attributes.contains_key("JOINTS_0"));
        let skin = drawing.nodes[index].skin.filter(|_| has_joints);
        let joints = match skin {
            Some(skin) => item(&scene.skins, skin, "skin")?.joints.clone(),
            None => vec![(places[index], Mat4::identity())],
        };
        let joint_count = skin.map(|_| joints.len());
        let surfaces = primitives.iter().map(|primitive| reader.surface(primitive, joint_count));
        let surfaces = surfaces.collect::<Result<_>>();
        let surfaces = surfaces.map_err(|error| error.within(format!("the mesh of {name:?}")))?;
        let skin = SceneSkin { name: name.clone(), joints };
        reader.draft.add(MeshPart { skin, is_rigid: joint_count.is_none(), surfaces })?;
    }
    Ok(reader.draft)
}

/// For each of the scene's nodes, whether the file shows it when it is opened.
fn shown_nodes(drawing: &Drawing, scene: &Scene, places: &[usize]) -> Vec<bool> {
    let tops = drawing.scenes.get(drawing.scene).map(|scene| &scene.nodes);
    let mut is_shown = vec![tops.is_none(); scene.nodes.len()];
    for &place in tops.into_iter().flatten().filter_map(|&top| places.get(top)) {
        is_shown[place] = true;
    }
    for (index, node) in scene.nodes.iter().enumerate() {
        is_shown[index] |= node.parent.is_some_and(|parent| is_shown[parent]);
    }
    is_shown
}

struct GltfMeshes<'a> {
    document: &'a Document,
    drawing: &'a Drawing,
    accessors: Accessors<'a>,
    folder: &'a Folder,
    images: &'a mut ImageStore,
    tally: &'a mut WeightTally,
    /// Where each of the file's materials is in the draft, once it is used.
    materials: HashMap<Option<usize>, usize>,
    draft: MeshDraft,
}

impl GltfMeshes<'_> {
    /// `joints` says how many its skin has, if it is skinned.
    fn surface(
        &mut self,
        primitive: &DrawnPrimitive,
        joints: Option<usize>,
    ) -> Result<MeshSurface> {
        let mode = primitive.mode.unwrap_or(TRIANGLES);
        let positions = primitive.attributes.get("POSITION");
        let Some(&positions) = positions.filter(|_| (TRIANGLES..=FAN).contains(&mode)) else {
            return Ok(MeshSurface::default());
        };
        let accessor = item(&self.document.accessors, positions, "accessor")?;
        if accessor.buffer_view.is_none()
            && primitive.extensions.contains_key("KHR_draco_mesh_compression")
        {
            let remedy = "export it without Draco; meshopt compression can be read";
            return Err(Error::new("it is compressed with Draco, which is not read", remedy));
        }
        let count = accessor.count;
        let indices = primitive.indices.map(|at| item(&self.document.accessors, at, "accessor"));
        let corners = indices.transpose()?.map_or(count, |indices| indices.count);
        self.draft.make_room(count, if mode == TRIANGLES { corners / 3 } else { corners })?;
        let mut surface = MeshSurface {
            material: self.material(primitive.material)?,
            positions: self.attribute(primitive, "POSITION", count)?,
            // Exporters write NaN for a triangle without area, so faulty normals are made anew.
            normals: self.attribute(primitive, "NORMAL", count).unwrap_or_default(),
            colours: self.colours(primitive, count)?,
            triangles: self.triangles(primitive, mode, count)?,
            ..MeshSurface::default()
        };
        let drawn = primitive.material.map(|material| &self.drawing.materials[material]);
        let used = drawn.and_then(|drawn| drawn.base().base_color_texture.as_ref());
        let has_image = self.draft.materials[surface.material].texture.is_some();
        if let Some(used) = used.filter(|_| has_image) {
            surface.uvs = self.attribute(primitive, &used.attribute(), count)?;
            surface.uvs.resize(count, [0.0; 2]);
            surface.uvs.iter_mut().for_each(|uv| *uv = used.place(*uv));
        }
        (surface.joints, surface.weights) = match joints {
            Some(joints) => self.influences(primitive, count, joints)?,
            None => (vec![[0; 4]; count], vec![[1.0, 0.0, 0.0, 0.0]; count]),
        };
        Ok(surface)
    }

    fn material(&mut self, number: Option<usize>) -> Result<usize> {
        if let Some(&known) = self.materials.get(&number) {
            return Ok(known);
        }
        let material = match number {
            Some(number) => {
                let drawn = item(&self.drawing.materials, number, "material")?;
                let sources = (&mut self.accessors, self.folder);
                materials::material(self.drawing, drawn, sources, self.images)?
            }
            None => Material::default(),
        };
        self.materials.insert(number, self.draft.materials.len());
        self.draft.materials.push(material);
        Ok(self.draft.materials.len() - 1)
    }

    /// An element for each of `count` vertices, or none if the primitive lacks the attribute.
    fn attribute<const WIDTH: usize>(
        &mut self,
        primitive: &DrawnPrimitive,
        name: &str,
        count: usize,
    ) -> Result<Vec<[f32; WIDTH]>> {
        let Some(&accessor) = primitive.attributes.get(name) else { return Ok(Vec::new()) };
        let numbers = match name.starts_with("JOINTS") {
            true => self.accessors.read_whole(accessor, WIDTH)?,
            false => self.accessors.read(accessor, WIDTH)?,
        };
        let elements = numbers.as_chunks().0;
        if elements.len() != count {
            let has = elements.len();
            return Err(malformed(format!("its {name} has {has} elements for {count} vertices")));
        }
        self.accessors.spend(numbers.len())?;
        Ok(elements.to_vec())
    }

    fn colours(&mut self, primitive: &DrawnPrimitive, count: usize) -> Result<Vec<[f32; 4]>> {
        let accessor = primitive.attributes.get("COLOR_0");
        let accessor = accessor.and_then(|&accessor| self.document.accessors.get(accessor));
        if accessor.is_none_or(|accessor| accessor.shape == "VEC4") {
            return self.attribute(primitive, "COLOR_0", count);
        }
        let colours = self.attribute(primitive, "COLOR_0", count)?;
        Ok(colours.into_iter().map(|[red, green, blue]| [red, green, blue, 1.0]).collect())
    }

    fn triangles(
        &mut self,
        primitive: &DrawnPrimitive,
        mode: u32,
        count: usize,
    ) -> Result<Vec<[u32; 3]>> {
        let corners: Vec<u32> = match primitive.indices {
            Some(indices) => {
                self.accessors.read_whole(indices, 1)?.iter().map(|&corner| corner as u32).collect()
            }
            None => (0..count as u32).collect(),
        };
        if let Some(corner) = corners.iter().find(|&&corner| corner as usize >= count) {
            return Err(malformed(format!("a triangle has vertex {corner}, of only {count}")));
        }
        // Every second triangle of a strip goes round the other way.
        let nth = |(at, own): (usize, &[u32])| match mode {
            STRIP => [own[at % 2], own[1 - at % 2], own[2]],
            _ => [corners[0], own[1], own[2]],
        };
        Ok(match mode {
            TRIANGLES => corners.as_chunks().0.to_vec(),
            _ => corners.windows(3).enumerate().map(nth).collect(),
        })
    }

    fn influences(
        &mut self,
        primitive: &DrawnPrimitive,
        count: usize,
        joints: usize,
    ) -> Result<Influences> {
        let mut sets = Vec::new();
        while primitive.attributes.contains_key(&format!("JOINTS_{}", sets.len())) {
            let [indices, weights] = ["JOINTS", "WEIGHTS"].map(|kind| {
                self.attribute::<4>(primitive, &format!("{kind}_{}", sets.len()), count)
            });
            sets.push([indices?, weights?]);
        }
        let of_vertex = |vertex: usize| {
            let own = sets.iter().filter(|[_, weights]| !weights.is_empty());
            let own =
                own.flat_map(|[indices, weights]| indices[vertex].iter().zip(weights[vertex]));
            let kept = self.tally.heaviest(own.map(|(&joint, weight)| (joint as u16, weight)));
            match kept.0.iter().find(|&&joint| usize::from(joint) >= joints) {
                Some(joint) => {
                    Err(malformed(format!("vertex {vertex} has joint {joint}, of only {joints}")))
                }
                None => Ok(kept),
            }
        };
        (0..count).map(of_vertex).collect()
    }
}

/// The joints and the weights of each vertex.
type Influences = (Vec<[u16; 4]>, Vec<[f32; 4]>);
