//! Plays float tracks on a character's morph targets, by their names or through VRM's expressions.

use super::animation::Animation;
use crate::import::gltf::document::Document;
use crate::import::names::{UniqueNames, listed};
use serde_json::Value;
use std::collections::{BTreeSet, HashMap, HashSet};
use throng_asset::{Clip, FloatTrack, Report, Result};

/// The presets of VRM 0.x that 1.0, and so a VRMA, calls otherwise.
const RENAMED_PRESETS: [(&str, &str); 14] = [
    ("joy", "happy"),
    ("sorrow", "sad"),
    ("fun", "relaxed"),
    ("a", "aa"),
    ("i", "ih"),
    ("u", "ou"),
    ("e", "ee"),
    ("o", "oh"),
    ("blink_l", "blinkLeft"),
    ("blink_r", "blinkRight"),
    ("lookup", "lookUp"),
    ("lookdown", "lookDown"),
    ("lookleft", "lookLeft"),
    ("lookright", "lookRight"),
];

/// All that float tracks can drive in one character.
pub(super) struct Morphs {
    /// Each node that has morph targets, with those.
    meshes: Vec<(usize, Vec<MorphTarget>)>,
    /// The nodes of a VRMA whose x is the weight of an expression, each with its name.
    expression_nodes: Vec<(usize, String)>,
}

struct MorphTarget {
    /// An import numbers a name that several meshes share. This has the numbered name, and then the
    /// plain one, whose track drives them all if the clip has no other.
    names: [String; 2],
    default: f32,
    expressions: Vec<ExpressionBind>,
}

/// One expression's part in a morph target.
#[derive(Clone)]
struct ExpressionBind {
    expression: String,
    /// The target's weight while the expression's is 1.
    weight: f32,
    /// Whether the expression is on or off, with nothing between.
    is_binary: bool,
}

/// What an expression's morph target belongs to: VRM 0.x gives a mesh, and 1.0 a node.
#[derive(PartialEq, Eq, Hash)]
enum MorphOwner {
    Mesh(usize),
    Node(usize),
}

impl Morphs {
    /// `extensions` are those at the top of the document.
    pub fn of(document: &Document, extensions: Option<&Value>) -> Self {
        let binds = expression_binds(extensions.unwrap_or(&Value::Null));
        let mut unique = UniqueNames::default();
        let mut meshes = Vec::new();
        for (index, node) in document.nodes.iter().enumerate() {
            let mesh = node.mesh.and_then(|mesh| Some((mesh, document.meshes.get(mesh)?)));
            let Some((mesh_index, mesh)) = mesh else { continue };
            let target = |target: usize| {
                let name = document.morph_name(index, target);
                let defaults = node.weights.as_ref().unwrap_or(&mesh.weights);
                let owners = [MorphOwner::Mesh(mesh_index), MorphOwner::Node(index)];
                let own = owners.into_iter().filter_map(|owner| binds.get(&(owner, target)));
                MorphTarget {
                    names: [unique.claim(&name), name],
                    default: defaults.get(target).copied().unwrap_or(0.0),
                    expressions: own.flatten().cloned().collect(),
                }
            };
            let count = mesh.primitives.first().map_or(0, |primitive| primitive.targets.len());
            meshes.extend((count > 0).then(|| (index, (0..count).map(target).collect())));
        }
        let nodes = document.expression_nodes().into_iter();
        Self { meshes, expression_nodes: nodes.map(|(node, name)| (node, name.into())).collect() }
    }

    /// Names the float tracks that will drive nothing.
    pub fn review(&self, clips: &[Clip], report: &dyn Report) {
        let targets = || self.meshes.iter().flat_map(|(_, targets)| targets);
        let names = targets().flat_map(|target| &target.names);
        let names = names.chain(self.expression_nodes.iter().map(|(_, name)| name));
        let binds = targets().flat_map(|target| &target.expressions);
        let known: HashSet<&String> = names.chain(binds.map(|bind| &bind.expression)).collect();
        let tracks = clips.iter().flat_map(|clip| &clip.floats).map(|track| &track.name);
        let idle: BTreeSet<&String> = tracks.filter(|name| !known.contains(name)).collect();
        if !idle.is_empty() {
            report.warn(&format!(
                "the character has no morph target or expression for these float tracks, which \
                 are kept in the animations' extras: {}",
                listed(idle)
            ));
        }
    }

    /// Adds a channel for all that the clip drives. Gives the tracks that an import of those channels
    /// would not give back.
    pub fn add_channels<'a>(
        &self,
        animation: &mut Animation,
        clip: &'a Clip,
    ) -> Result<Vec<&'a FloatTrack>> {
        let tracks: HashMap<&String, &FloatTrack> =
            clip.floats.iter().map(|track| (&track.name, track)).collect();
        let mut used = HashSet::new();
        for (node, targets) in &self.meshes {
            let drivers = Vec::from_iter(targets.iter().map(|target| target.drivers(&tracks)));
            if drivers.iter().all(Vec::is_empty) {
                continue;
            }
            let frame = |frame: usize| {
                targets.iter().zip(&drivers).map(move |(target, own)| target.weight(own, frame))
            };
            let weights = Vec::from_iter((0..clip.poses.len()).flat_map(frame));
            let stepped = drivers.iter().flatten().any(|(track, _)| track.stepped);
            animation.add_channel(*node, "weights", targets.len(), &weights, stepped)?;
            let direct = drivers.iter().flatten().filter(|(_, bind)| bind.is_none());
            used.extend(direct.map(|(track, _)| &track.name));
        }
        for (node, name) in &self.expression_nodes {
            let Some(track) = tracks.get(name) else { continue };
            let keys = Vec::from_iter(track.values.iter().flat_map(|&weight| [weight, 0.0, 0.0]));
            animation.replace_channel(*node, "translation", 3, &keys, track.stepped)?;
            used.insert(&track.name);
        }
        Ok(clip.floats.iter().filter(|track| !used.contains(&track.name)).collect())
    }
}

/// A track that drives a morph target, with the expression through which it does so, if any.
type Driver<'a, 'b> = (&'a FloatTrack, Option<&'b ExpressionBind>);

impl MorphTarget {
    /// The track of its own name, or else those of its expressions.
    fn drivers<'a>(&self, tracks: &HashMap<&String, &'a FloatTrack>) -> Vec<Driver<'a, '_>> {
        if let Some(&own) = self.names.iter().find_map(|name| tracks.get(name)) {
            return vec![(own, None)];
        }
        let binds = self.expressions.iter();
        binds.filter_map(|bind| Some((*tracks.get(&bind.expression)?, Some(bind)))).collect()
    }

    /// VRM adds up what the expressions give one target.
    fn weight(&self, drivers: &[Driver], frame: usize) -> f32 {
        let part = |&(track, bind): &Driver| match bind {
            None => track.values[frame],
            Some(bind) if bind.is_binary => bind.weight * f32::from(track.values[frame] > 0.5),
            Some(bind) => bind.weight * track.values[frame].clamp(0.0, 1.0),
        };
        if drivers.is_empty() { self.default } else { drivers.iter().map(part).sum() }
    }
}

/// The binds of a VRM's expressions, by the morph target that they drive.
fn expression_binds(extensions: &Value) -> HashMap<(MorphOwner, usize), Vec<ExpressionBind>> {
    let mut binds: HashMap<_, Vec<_>> = HashMap::new();
    let mut add = |name: &str, expression: &Value, list: &str, whole: f64| {
        for bind in expression[list].as_array().into_iter().flatten() {
            let index = |key: &str| Some(bind[key].as_u64()? as usize);
            let owner = index("node").map(MorphOwner::Node).or(index("mesh").map(MorphOwner::Mesh));
            let Some(target) = owner.zip(index("index")) else { continue };
            binds.entry(target).or_default().push(ExpressionBind {
                expression: name.to_owned(),
                weight: (bind["weight"].as_f64().unwrap_or(whole) / whole) as f32,
                is_binary: expression["isBinary"] == true,
            });
        }
    };
    for kind in ["preset", "custom"] {
        let all = extensions["VRMC_vrm"]["expressions"][kind].as_object().into_iter().flatten();
        all.for_each(|(name, expression)| add(name, expression, "morphTargetBinds", 1.0));
    }
    let groups = &extensions["VRM"]["blendShapeMaster"]["blendShapeGroups"];
    for group in groups.as_array().into_iter().flatten() {
        let preset = group["presetName"].as_str().filter(|name| !["", "unknown"].contains(name));
        let renamed = RENAMED_PRESETS.iter().find(|(old, _)| Some(*old) == preset);
        if let Some(name) = renamed.map(|(_, new)| *new).or(preset).or(group["name"].as_str()) {
            // VRM 0.x gives weights in percent.
            add(name, group, "binds", 100.0);
        }
    }
    binds
}
