//! The parts of a rig that a pack writes out: masks, blend profiles, sockets and layers.

use super::{keys, paths};
use std::ops::RangeInclusive;
use throng::Mask as BoneMask;
use throng_asset::archive_bytes;
use throng_asset::json::{JsonNode, Names, Object};
use throng_asset::math::{Quat, Transform, Vec3, model_pose, rest_pose};
use throng_formats::{Layer, LayerChain, Mask, Profile, ProfileMode, Rig, Socket};

/// Stands for the trunk above the legs, which on some rigs hang under the spine.
const UPPER_BODY: &str = "upperBody";
/// The most bones that a mask may fade in over. No real chain is so long, so more is a mistake.
const MOST_FEATHER: usize = 64;
/// The factors that a profile may put on a weight. They stay above 0, and finite when multiplied.
const WEIGHT_FACTORS: RangeInclusive<f64> = 0.001..=1000.0;

/// Reads parts against a rig. Without one, only their keys and values are checked.
pub(super) struct Parts<'a> {
    rig: Option<(&'a Rig, Names<'a>)>,
    /// The rig for the runtime's masks, with each bone called by its index, since names may repeat.
    numbered: Option<throng::Skeleton>,
    clips: Names<'a>,
    /// Patterns that fit the clips whose sources are missing.
    skipped: &'a [String],
}

impl<'a> Parts<'a> {
    pub fn new(rig: Option<&'a Rig>, clips: Names<'a>, skipped: &'a [String]) -> Self {
        let numbered = rig.and_then(|rig| {
            let mut rig = rig.clone();
            rig.skeleton
                .bones
                .iter_mut()
                .enumerate()
                .for_each(|(index, bone)| bone.name = index.to_string());
            let bytes = archive_bytes(&rig, &[]).ok()?;
            Some(throng::Archive::from_bytes(&bytes).ok()?.skeleton())
        });
        let rig = rig.map(|rig| (rig, Names::bones("bone", &rig.skeleton)));
        Self { rig, numbered, clips, skipped }
    }

    /// A rig that holds nothing but the pack's parts.
    pub fn read(&self, pack: &Object) -> Rig {
        fn all<T>(
            pack: &Object,
            key: &str,
            read: impl Fn(String, JsonNode) -> Option<T>,
        ) -> Vec<T> {
            pack.named(key).into_iter().filter_map(|(name, node)| read(name.into(), node)).collect()
        }
        Rig {
            masks: all(pack, "masks", |name, node| Some(Mask { name, weights: self.mask(node)? })),
            profiles: all(pack, "profiles", |name, node| self.profile(name, node)),
            sockets: all(pack, "sockets", |name, node| self.socket(name, node)),
            layers: all(pack, "layers", |name, node| self.layer(name, node)),
            ..Rig::default()
        }
    }

    /// Finds a bone by its exact name, or else by its role, or else by its name in another case.
    fn bone(&self, node: JsonNode) -> Option<usize> {
        let text = node.name()?;
        let (rig, names) = self.rig.as_ref()?;
        let by_role = rig.humanoid.bone(text).filter(|_| names.exactly(text).is_empty());
        by_role.or_else(|| node.name_in(names))
    }

    fn mask(&self, node: JsonNode) -> Option<Vec<f32>> {
        if node.is_object() {
            let object = node.object(keys::SELECTION)?;
            self.selection(&object)
        } else {
            self.weights(Some(node), None, 0)
        }
    }

    fn selection(&self, object: &Object) -> Option<Vec<f32>> {
        let feather = object.get("feather").and_then(|node| node.count(MOST_FEATHER));
        self.weights(object.require("bones"), object.get("except"), feather.unwrap_or(0))
    }

    /// A weight for every bone: 1 for `bones` and all under them, less `except` and all under those.
    fn weights(
        &self,
        bones: Option<JsonNode>,
        except: Option<JsonNode>,
        feather: usize,
    ) -> Option<Vec<f32>> {
        let subtrees = |list: Option<JsonNode>, feather: usize| -> Vec<BoneMask> {
            list.into_iter()
                .flat_map(JsonNode::texts)
                .filter_map(|node| self.subtree(node, feather))
                .collect()
        };
        let (tops, cuts) = (subtrees(bones, feather), subtrees(except, 0));
        let weight = |bone: usize| {
            let most = |masks: &[BoneMask]| {
                masks.iter().map(|mask| mask.weights()[bone]).fold(0.0, f32::max)
            };
            most(&tops) * (1.0 - most(&cuts))
        };
        Some((0..self.numbered.as_ref()?.bone_count()).map(weight).collect())
    }

    fn subtree(&self, node: JsonNode, feather: usize) -> Option<BoneMask> {
        let text = node.name()?;
        let skeleton = self.numbered.as_ref()?;
        let mask = if text == UPPER_BODY {
            BoneMask::upper_body(skeleton, feather)
        } else {
            BoneMask::subtree(skeleton, &self.bone(node)?.to_string(), feather)
        };
        mask.map_or_else(|error| node.refuse(error), Some)
    }

    fn profile(&self, name: String, node: JsonNode) -> Option<Profile> {
        let object = node.object(keys::PROFILE)?;
        let mode = object.require("mode").and_then(|mode| mode.choice(keys::PROFILE_MODES));
        let range = if mode == Some(ProfileMode::Time) { 0.0..=1.0 } else { WEIGHT_FACTORS };
        let factor = |(bone, factor): (JsonNode, JsonNode)| {
            self.bone(bone).zip(factor.number_in(range.clone()))
        };
        let given: Vec<_> =
            object.require("factors")?.entries().into_iter().filter_map(factor).collect();
        let skeleton = &self.rig.as_ref()?.0.skeleton;
        let inherited = |bone: usize| {
            let nearest =
                skeleton.lineage(bone).find_map(|link| given.iter().rfind(|(top, _)| *top == link));
            nearest.map(|&(_, factor)| (bone as u32, factor as f32))
        };
        Some(Profile {
            name,
            mode: mode?,
            factors: (0..skeleton.bones.len()).filter_map(inherited).collect(),
        })
    }

    fn socket(&self, name: String, node: JsonNode) -> Option<Socket> {
        let object = node.object(keys::SOCKET)?;
        let metres = object.get("translation").and_then(|node| node.array(JsonNode::number));
        let rotation = object.get("rotation").and_then(JsonNode::unit);
        let rotation = rotation.map(|xyzw| Quat::from_array(xyzw.map(f64::from)).normalized());
        let bone = self.bone(object.require("bone")?)?;
        let skeleton = &self.rig.as_ref()?.0.skeleton;
        // A bone's own frame may be in centimetres, or reflected.
        let axes = model_pose(skeleton, &rest_pose(skeleton))[bone].matrix.truncate().cols;
        let per_metre =
            Vec3::from(axes.map(|axis| if axis.mag() > 0.0 { 1.0 / axis.mag() } else { 1.0 }));
        let (own, above) = (skeleton.bones[bone].signs(), skeleton.parent_signs()[bone]);
        let signs = skeleton.bones[bone].folding([0, 1, 2].map(|axis| own[axis] * above[axis]));
        let offset = Transform {
            translation: Vec3::from(metres.unwrap_or([0.0; 3])) * per_metre,
            rotation: rotation.unwrap_or(Quat::IDENTITY),
            ..Transform::IDENTITY
        };
        let offset = Transform { scale: Vec3::one(), ..offset.flipped(&signs) };
        Some(Socket { name, bone: bone as u32, offset: offset.into() })
    }

    fn layer(&self, name: String, node: JsonNode) -> Option<Layer> {
        let object = node.object(keys::LAYER)?;
        let base = object.get("base").map(|base| self.clip(base));
        let overlay = object.require("overlay").and_then(|overlay| self.clip(overlay));
        object.require("chains");
        let mut chains: Vec<LayerChain> = Vec::new();
        for (name, node) in object.named("chains") {
            let parts = self.chain(name, node).unwrap_or_default();
            let owner = |&bone: &u32| {
                Some((bone, chains.iter().find(|chain| chain.bones.contains(&bone))?))
            };
            let shared = parts.iter().flat_map(|part| &part.bones).find_map(owner);
            if let Some(((bone, other), (_, names))) = shared.zip(self.rig.as_ref()) {
                let bone = names.spelling(bone as usize);
                let other = &other.name;
                node.mistake(format!(
                    "bone {bone:?} is in chain {other:?} too; list it under \"except\" in one"
                ));
            }
            chains.extend(parts);
        }
        Some(Layer {
            name,
            base: base.map_or(Some(None), |base| base.map(Some))?,
            overlay: overlay?,
            chains,
        })
    }

    /// A chain has only one set of sliders, so each step of its feather becomes a further chain,
    /// called `NAME.1`, `NAME.2` and so on.
    fn chain(&self, name: &str, node: JsonNode) -> Option<Vec<LayerChain>> {
        let object = node.object(&[keys::SELECTION, &keys::SLIDERS].concat())?;
        let slider = |key: &str| object.get(key)?.share();
        let [base, additive, local, global] = keys::SLIDERS.map(slider);
        let weights = self.selection(&object)?;
        let mut levels: Vec<f32> = weights.iter().copied().filter(|&weight| weight > 0.0).collect();
        levels.sort_by(f32::total_cmp);
        levels.dedup();
        let chain = |(step, level): (usize, f32)| LayerChain {
            name: if level == 1.0 { name.to_owned() } else { format!("{name}.{step}") },
            bones: (0..weights.len() as u32)
                .filter(|&bone| weights[bone as usize] == level)
                .collect(),
            sliders: [
                base.unwrap_or(1.0),
                additive.unwrap_or(1.0),
                local.unwrap_or(0.0),
                global.unwrap_or(1.0) * level,
            ],
        };
        Some((1..).zip(levels).map(chain).collect())
    }

    fn clip(&self, node: JsonNode) -> Option<String> {
        let name = node.name()?;
        if self.clips.exactly(name).is_empty()
            && self.skipped.iter().any(|pattern| paths::fits(pattern, name))
        {
            node.warn(format!("clip {name:?} is skipped, and so is this layer"));
            return None;
        }
        node.name_in(&self.clips).map(|index| self.clips.spelling(index))
    }
}
