//! A user's own character as glTF, to which clips are added.

use super::Glb;
use super::animation::{Animation, differs};
use super::authored::{authored_rest, unfold};
use super::format::set_local;
use super::morphs::Morphs;
use crate::import::bind::Links;
use crate::import::files::{self, Folder, SourceFormat};
use crate::import::gltf::document::{self, Document, malformed};
use crate::import::gltf::{self, accessors::load_uri};
use crate::import::names::listed;
use crate::import::player::Player;
use crate::import::review::lone_bones;
use crate::import::scene::{KeyTiming, Keyed, Scene, SceneNode, Take, TakeValues};
use crate::mesh::MeshFile;
use crate::mesh::images::media_type;
use serde_json::{Map, Value, json};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use throng_asset::math::Transform;
use throng_asset::{Clip, Error, Report, Result};
use throng_formats::{Rig, Skeleton};

/// The share by which the lengths of one rig may differ between two files, from rounding alone.
const SAME_SIZE: f64 = 1e-3;
/// Bones whose lengths differ by more than this share are of another build, whose feet would slide.
const OTHER_BUILD: f64 = 0.05;

/// A glTF, GLB or VRM file with all its buffers and images packed into one GLB, or the skeleton and
/// mesh of an FBX file as one.
pub struct GltfCharacter {
    path: PathBuf,
    dependencies: Vec<PathBuf>,
    glb: Glb,
    document: Document,
    /// The joints and all nodes above them, so that each bone's local is one node's.
    skeleton: Skeleton,
    /// For each bone: its node in the document, its authored rest, and whether it is a joint.
    nodes: Vec<(usize, Transform, bool)>,
}

impl GltfCharacter {
    /// Reads a character, and the files that it refers to.
    pub fn read(path: &Path, allow_outside_files: bool, report: &dyn Report) -> Result<Self> {
        let read = || {
            let (mut bytes, mut dependencies) = (files::read(path)?, Vec::new());
            if SourceFormat::of(path, &bytes)? != SourceFormat::Gltf {
                let file = MeshFile::parse(path, &bytes, allow_outside_files, report)?;
                dependencies.extend(file.dependencies().cloned());
                let skeleton = file.source().rig()?.skeleton;
                let glb = Glb::of_character(&skeleton, &file.fit(&skeleton, report)?.mesh);
                bytes = glb.map_err(|cause| Error::new(cause, ""))?.into_bytes()?;
            }
            let (json, binary) = document::split(&bytes)?;
            let document = Document::parse(json)?;
            let glb = document::parse(json)?;
            let glb = Glb { document: glb, binary: Vec::new() };
            let path = path.to_owned();
            let mut character = Self {
                path,
                dependencies,
                glb,
                document,
                skeleton: Skeleton::default(),
                nodes: Vec::new(),
            };
            let folder = Folder::around(&character.path, allow_outside_files);
            character.find_bones()?;
            character.pack_buffers(binary, &folder)?;
            character.pack_images(&folder, report)?;
            Ok(character)
        };
        read().map_err(|error: Error| error.in_file(path))
    }

    /// The buffers and images that were read from other files.
    pub fn dependencies(&self) -> &[PathBuf] {
        &self.dependencies
    }

    fn find_bones(&mut self) -> Result<()> {
        let (scene, places) = gltf::rig(&self.document)?;
        scene.check()?;
        // In a file with no skin, any node may be a bone.
        let has_joints = scene.nodes.iter().any(|node| node.is_joint);
        let joints: Vec<bool> =
            scene.nodes.iter().map(|node| node.is_joint || !has_joints).collect();
        let kept = scene.with_ancestors(joints.clone());
        let mut bones: Vec<(usize, usize)> =
            places.into_iter().zip(0..).filter(|&(place, _)| kept[place]).collect();
        bones.sort_unstable();
        self.skeleton =
            scene.skeleton(&bones.iter().map(|&(place, _)| place).collect::<Vec<_>>())?;
        self.nodes = bones
            .iter()
            .map(|&(place, node)| (node, scene.nodes[place].rest, joints[place]))
            .collect();
        // A wrapper that is called after a joint would make that name ambiguous.
        let taken: HashSet<&str> =
            scene.nodes.iter().filter(|node| node.is_joint).map(|node| &*node.name).collect();
        for (bone, &(_, _, is_joint)) in self.skeleton.bones.iter_mut().zip(&self.nodes) {
            if !is_joint && taken.contains(&*bone.name) {
                bone.name.push_str(" (above the joints)");
            }
        }
        Ok(())
    }

    fn load(&mut self, uri: &str, folder: &Folder) -> Result<Vec<u8>> {
        let bytes = load_uri(uri, Some(folder))?;
        if !uri.starts_with("data:") {
            self.dependencies.push(folder.resolve(uri)?);
        }
        let total = self.glb.binary.len() + bytes.len();
        crate::import::limits::at_most(
            total,
            u32::MAX as usize,
            "bytes in its buffers and images",
        )?;
        Ok(bytes)
    }

    /// Joins all buffers into the first. One without bytes stays apart, since it only stands for
    /// what meshopt data unpacks to.
    fn pack_buffers(&mut self, binary: Option<&[u8]>, folder: &Folder) -> Result<()> {
        let mut kept = vec![json!({})];
        let mut moves = Vec::new();
        for (index, buffer) in std::mem::take(self.glb.list("buffers")).into_iter().enumerate() {
            let bytes = match buffer["uri"].as_str() {
                Some(uri) => Some(self.load(uri, folder)?),
                None => binary.filter(|_| index == 0).map(<[u8]>::to_vec),
            };
            moves.push(match bytes {
                Some(bytes) => (0, self.glb.append(&bytes), bytes.len() as u64),
                None => {
                    kept.push(buffer);
                    (kept.len() - 1, 0, u64::MAX)
                }
            });
        }
        *self.glb.list("buffers") = kept;
        for view in self.glb.list("bufferViews") {
            move_view(view, &moves)?;
            for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
                let packed = view.pointer_mut(&format!("/extensions/{extension}"));
                packed
                    .filter(|packed| !packed.is_null())
                    .map(|packed| move_view(packed, &moves))
                    .transpose()?;
            }
        }
        Ok(())
    }

    /// Takes images in, since the output may be written to another folder.
    fn pack_images(&mut self, folder: &Folder, report: &dyn Report) -> Result<()> {
        let mut images = std::mem::take(self.glb.list("images"));
        for image in images.iter_mut().filter_map(Value::as_object_mut) {
            let uri =
                image.get("uri").and_then(Value::as_str).filter(|uri| !uri.starts_with("data:"));
            let Some(uri) = uri.map(str::to_owned) else { continue };
            match self.load(&uri, folder).and_then(|bytes| Ok((image_type(&bytes)?, bytes))) {
                Ok((kind, bytes)) => {
                    image.shift_remove("uri");
                    image.insert("mimeType".to_owned(), kind.into());
                    image.insert("bufferView".to_owned(), self.glb.add_view(&bytes).into());
                }
                Err(error) => report
                    .warn(&format!("image {uri:?} stays a link: {}", error.in_file(&self.path))),
            }
        }
        *self.glb.list("images") = images;
        Ok(())
    }

    /// The character with `clips` of `rig`, which replace any animations of the same names.
    pub(super) fn with_clips(
        mut self,
        rig: &Rig,
        clips: Vec<Clip>,
        report: &dyn Report,
    ) -> Result<Glb> {
        let scene = scene_of(&rig.skeleton);
        let bones: Vec<usize> = (0..scene.nodes.len()).collect();
        let skeleton = std::mem::take(&mut self.skeleton);
        let mut links = Links::new(&scene, &bones, &skeleton);
        fit(&mut links, rig, report).map_err(|error| error.in_file(&self.path))?;
        let is_replaced = |old: &Value| clips.iter().any(|clip| old["name"] == *clip.info.name);
        let replaced = self.glb.list("animations").extract_if(.., |old| is_replaced(old));
        let replaced = listed(replaced.map(|old| old["name"].to_string()));
        if !replaced.is_empty() {
            report.warn(&format!("these clips replace the character's own: {replaced}"));
        }
        let nodes: Vec<usize> = self.nodes.iter().map(|&(node, ..)| node).collect();
        let morphs = Morphs::of(&self.document, self.glb.document.get("extensions"));
        morphs.review(&clips, report);
        for clip in clips {
            let clip = play(&links, &rig.skeleton, clip);
            self.replace_matrices(&skeleton, &clip);
            let mut animation = Animation::new(&mut self.glb, &clip);
            animation.add_poses(&skeleton, &nodes)?;
            let spare = morphs.add_channels(&mut animation, &clip)?;
            animation.add_extras(&spare)?;
            animation.finish();
        }
        Ok(self.glb)
    }

    /// Spells out the matrix of each node that `clip` may move.
    fn replace_matrices(&mut self, skeleton: &Skeleton, clip: &Clip) {
        for (bone, &(node, authored, _)) in self.nodes.iter().enumerate() {
            let rest = skeleton.bones[bone].rest.into();
            let moves =
                |pose: &Vec<Transform>| (0..3).any(|part| differs(&pose[bone], &rest, part));
            let is_last = bone + 1 == self.nodes.len();
            if self.document.nodes[node].matrix.is_some()
                && (is_last || clip.poses.iter().any(moves))
            {
                let node = self.glb.list("nodes").get_mut(node).and_then(Value::as_object_mut);
                node.into_iter().for_each(|node| set_local(node, authored.into()));
            }
        }
    }
}

/// Refuses a character of another rig, warns of another build, and adopts another unit.
fn fit(links: &mut Links, rig: &Rig, report: &dyn Report) -> Result<()> {
    let bones = &links.scene.nodes;
    // A humanoid's lone bones that no skin has, such as a VRMA's expressions, are no part of it.
    let mut is_control = lone_bones(&rig.skeleton);
    rig.skins
        .iter()
        .flat_map(|skin| &skin.joints)
        .for_each(|&bone| is_control[bone as usize] = false);
    let is_needed = |&bone: &usize| rig.humanoid.roles.is_empty() || !is_control[bone];
    let needed: Vec<usize> = (0..bones.len()).filter(is_needed).collect();
    let missing: Vec<usize> =
        needed.iter().copied().filter(|&bone| links.place(bone).is_none()).collect();
    let names = listed(missing.iter().map(|&bone| &bones[bone].name));
    let remedy = "import the character, and `throng retarget` the clips onto it first";
    if 2 * missing.len() >= needed.len() {
        return Err(Error::new(format!("it lacks these bones of the archive: {names}"), remedy));
    } else if !missing.is_empty() {
        report.warn(&format!("the character lacks these bones of the archive: {names}"));
    }
    if links.yaw != 0.0 {
        report.note(&format!("turned the clips by {}°, to the character's facing", links.yaw));
    }
    let proportions = links.proportions();
    let size = proportions.size();
    if (size - 1.0).abs() > SAME_SIZE && proportions.misfit(size) <= SAME_SIZE {
        links.unit = size;
    } else if proportions.misfit(1.0) > OTHER_BUILD || links.twists_skins() {
        report.warn(&format!("the character's bones have other lengths or axes; {remedy}"));
    }
    Ok(())
}

/// Points a view at the new place of its buffer, given as an index, an offset and a length.
fn move_view(view: &mut Value, moves: &[(usize, usize, u64)]) -> Result<()> {
    let number = |key: &str| view[key].as_u64().unwrap_or(0);
    let &(buffer, shift, length) = document::item(moves, number("buffer") as usize, "buffer")?;
    let offset = number("byteOffset");
    let fits = offset.checked_add(number("byteLength")).is_some_and(|end| end <= length);
    let view: &mut Map<_, _> = view
        .as_object_mut()
        .filter(|_| fits)
        .ok_or_else(|| malformed("a buffer view is past the end of its buffer"))?;
    view.insert("buffer".to_owned(), buffer.into());
    if shift > 0 {
        view.insert("byteOffset".to_owned(), (offset + shift as u64).into());
    }
    Ok(())
}

fn image_type(bytes: &[u8]) -> Result<&'static str> {
    media_type(bytes).ok_or_else(|| Error::new("it is not PNG, JPEG, WebP or KTX2", ""))
}

/// A skeleton as if it had been read from a file, so that it can be bound to another.
fn scene_of(skeleton: &Skeleton) -> Scene {
    let node = |(bone, &rest): (usize, &Transform)| SceneNode {
        name: skeleton.bones[bone].name.clone(),
        parent: skeleton.parent(bone),
        rest,
        is_joint: true,
    };
    Scene::new(authored_rest(skeleton).iter().enumerate().map(node).collect())
}

/// Authored poses, one for each second.
struct Frames(Vec<Vec<Transform>>);

impl TakeValues for Frames {
    fn pose(&self, time: f64, locals: &mut [Transform]) {
        locals.copy_from_slice(&self.0[time as usize]);
    }
}

/// A clip of `source` on the skeleton of `links`.
fn play(links: &Links, source: &Skeleton, mut clip: Clip) -> Clip {
    let mut poses = std::mem::take(&mut clip.poses);
    unfold(source, &mut poses);
    let keyed = |bone: usize, part: usize| {
        let leaves = |from: &Transform| poses.iter().any(|pose| differs(&pose[bone], from, part));
        match (leaves(&links.scene.nodes[bone].rest), leaves(&poses[0][bone])) {
            (false, _) => Keyed::No,
            (true, false) => Keyed::Constant,
            (true, true) if clip.stepped[bone][part] => Keyed::Stepped,
            (true, true) => Keyed::Smooth,
        }
    };
    let keyed = (0..source.bones.len())
        .map(|bone| (bone, [0, 1, 2].map(|part| keyed(bone, part))))
        .collect();
    let frames = poses.len();
    let timing = KeyTiming::Rows(frames);
    let motion = Box::new(Frames(poses));
    let take = Take {
        name: String::new(),
        duration: (frames - 1) as f64,
        timing,
        keyed,
        floats: Vec::new(),
        motion,
    };
    let mut player = Player::new(links, &take);
    let poses = (0..frames).map(|frame| player.pose(frame as f64)).collect();
    Clip { poses, stepped: player.stepped, ..clip }
}
