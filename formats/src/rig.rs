//! Records that describe a rig: everything in an archive but its clips.
//!
//! All poses are stored *folded*: reflections in the rest pose's scale are moved out of the
//! hierarchy, so that a product of local rotations is the bone's true model rotation.

use crate::{Local, MirrorMap, RetargetMap, graph::Graph, records};
use xxhash_rust::xxh3::Xxh3;

/// A 3×4 matrix by rows, acting on column vectors.
pub type Affine = [[f32; 4]; 3];

records! {
    /// One bone of a skeleton.
    pub struct Bone {
        /// The source file's name; two bones may share one.
        pub name: String,
        /// An earlier bone.
        pub parent: Option<u32>,
        /// The folded rest pose.
        pub rest: Local,
        /// The axes on which the authored rest scale is negative.
        pub flips: [bool; 3],
    }

    /// A forest of bones, parents first.
    #[derive(Default)]
    pub struct Skeleton {
        /// The bones.
        pub bones: Vec<Bone>,
    }

    /// The joints of one mesh, in the order that its vertices index them.
    pub struct Skin {
        /// The source file's name, or `skin_INDEX`.
        pub name: String,
        /// A bone index for each joint.
        pub joints: Vec<u32>,
        /// For each joint, the matrix that its folded model matrix is multiplied by.
        pub inverse_binds: Vec<Affine>,
    }

    /// A rig standing on the floor, which its rest pose often is not.
    pub struct Standing {
        /// A folded local for every bone.
        pub pose: Vec<Local>,
        /// The yaw from +Z to the way that the pose faces, in radians.
        pub facing: f32,
        /// The height of the hips above the floor, in metres.
        pub hips: f32,
        /// The heights of the left and right ankles.
        pub ankles: [f32; 2],
        /// The heights of the left and right toes, if the rig has toes.
        pub toes: Option<[f32; 2]>,
        /// The hinge of the left arm, right arm, left leg and right leg, each a unit axis in its
        /// middle bone's frame about which bending is a positive turn.
        pub hinges: [[f32; 3]; 4],
    }

    /// What is known about a rig as a human figure. Both parts are empty for other rigs.
    #[derive(Default)]
    pub struct Humanoid {
        /// VRM role names, each with its bone.
        pub roles: Vec<(String, u32)>,
        /// The standing reference.
        pub standing: Option<Standing>,
    }

    /// Other bone lengths, with their own skins, on the skeleton's topology.
    pub struct Body {
        /// The name that users pick it by.
        pub name: String,
        /// A folded rest local for every bone of the skeleton.
        pub rest: Vec<Local>,
        /// Skins whose joints index the skeleton's bones.
        pub skins: Vec<Skin>,
    }

    /// A weight for every bone.
    pub struct Mask {
        /// The name that users pick it by.
        pub name: String,
        /// One for each bone, in 0..=1.
        pub weights: Vec<f32>,
    }

    /// How a blend profile reads its factors.
    #[derive(Copy, Eq)]
    pub enum ProfileMode {
        /// A bone's incoming weight is `fα / (fα + 1 − α)`.
        Weight,
        /// A bone's incoming weight is `min(1, α / f)`.
        Time,
    }

    /// Makes some bones go through a transition sooner or later than others.
    pub struct Profile {
        /// The name that users pick it by.
        pub name: String,
        /// How the factors are read.
        pub mode: ProfileMode,
        /// Bones with their factors; other bones have factor 1.
        pub factors: Vec<(u32, f32)>,
    }

    /// A named offset on a bone.
    pub struct Socket {
        /// The name that users pick it by.
        pub name: String,
        /// The bone that carries it.
        pub bone: u32,
        /// In the bone's folded frame.
        pub offset: Local,
    }

    /// A set of bones that a root-space layer treats alike.
    pub struct LayerChain {
        /// Chains of different layers are matched by this name.
        pub name: String,
        /// The bones; none is in another chain of the layer.
        pub bones: Vec<u32>,
        /// The base, additive, local and global sliders, each in 0..=1.
        pub sliders: [f32; 4],
    }

    /// One setting of a root-space layer, such as the way that an item is held.
    pub struct Layer {
        /// The name that users pick it by.
        pub name: String,
        /// The clip whose first frame is the base pose; the rest pose if absent.
        pub base: Option<String>,
        /// The clip that is laid over the locomotion.
        pub overlay: String,
        /// The chains.
        pub chains: Vec<LayerChain>,
    }
}

/// Everything in an archive but its clips. Each field is stored as a section of its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rig {
    /// The bones.
    pub skeleton: Skeleton,
    /// The skins of the skeleton's own body.
    pub skins: Vec<Skin>,
    /// Roles and the standing reference.
    pub humanoid: Humanoid,
    /// Further bodies.
    pub bodies: Vec<Body>,
    /// Bone masks.
    pub masks: Vec<Mask>,
    /// Blend profiles.
    pub profiles: Vec<Profile>,
    /// Sockets.
    pub sockets: Vec<Socket>,
    /// Root-space layer settings.
    pub layers: Vec<Layer>,
    /// Maps from other skeletons onto this one.
    pub retargets: Vec<RetargetMap>,
    /// Mirror maps of this skeleton.
    pub mirrors: Vec<MirrorMap>,
    /// Animation graphs.
    pub graphs: Vec<Graph>,
}

impl Rig {
    /// The bones that do not hang from the part of the body that carries them, as in rigs that were
    /// driven by constraints: each as its carrier and itself, carriers first.
    pub fn loose_bones(&self) -> Vec<(usize, usize)> {
        const CENTRAL: [&str; 7] = ["hips", "spine", "chest", "upperChest", "neck", "head", "jaw"];
        const LEG: [&str; 4] = ["UpperLeg", "LowerLeg", "Foot", "Toes"];
        const ARM: [&str; 4] = ["Shoulder", "UpperArm", "LowerArm", "Hand"];
        let line = |trunk: usize, side: &str, limb: &[&str]| {
            let trunk = CENTRAL[..trunk].iter().map(|role| self.humanoid.bone(role));
            let limb = limb.iter().map(|part| self.humanoid.bone(&format!("{side}{part}")));
            Vec::from_iter(trunk.chain(limb).flatten())
        };
        let limbs = ["left", "right"].map(|side| [line(1, side, &LEG), line(4, side, &ARM)]);
        let mut found = Vec::new();
        for bones in [&line(CENTRAL.len(), "", &[])].into_iter().chain(limbs.as_flattened()) {
            for link @ (carrier, bone) in bones.windows(2).map(|link| (link[0], link[1])) {
                let joined =
                    self.skeleton.is_under(bone, carrier) || self.skeleton.is_under(carrier, bone);
                if !joined && !found.contains(&link) {
                    found.push(link);
                }
            }
        }
        found
    }
}

impl Skeleton {
    /// A hash of the names, the tree and the rest pose. Clips and maps fit equal fingerprints.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = Xxh3::new();
        for bone in &self.bones {
            hash.update(&(bone.name.len() as u64).to_le_bytes());
            hash.update(bone.name.as_bytes());
            hash.update(&bone.parent.unwrap_or(u32::MAX).to_le_bytes());
            hash.update(&bone.flips.map(u8::from));
            // Adding zero turns −0 into +0, which is the same pose.
            bone.rest.numbers().for_each(|number| hash.update(&(number + 0.0).to_le_bytes()));
        }
        hash.digest()
    }

    /// The parent of a bone.
    pub fn parent(&self, bone: usize) -> Option<usize> {
        self.bones[bone].parent.map(|parent| parent as usize)
    }

    /// A bone, then its parent, and so on to the top.
    pub fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.parent(bone))
    }

    /// Whether `bone` is `ancestor` or lies under it.
    pub fn is_under(&self, bone: usize, ancestor: usize) -> bool {
        self.lineage(bone).any(|link| link == ancestor)
    }

    /// For each bone, the signs that fold its local: those of its parent's model scale.
    pub fn parent_signs(&self) -> Vec<[f32; 3]> {
        let mut signs: Vec<[f32; 3]> = Vec::with_capacity(self.bones.len());
        for bone in 0..self.bones.len() {
            signs.push(self.parent(bone).map_or([1.0; 3], |parent| {
                let own = self.bones[parent].signs();
                std::array::from_fn(|axis| signs[parent][axis] * own[axis])
            }));
        }
        signs
    }
}

impl Bone {
    /// The signs of the authored rest scale.
    pub fn signs(&self) -> [f32; 3] {
        self.flips.map(|flipped| if flipped { -1.0 } else { 1.0 })
    }

    /// The signs that turn this bone's authored local into its folded one, and back.
    pub fn folding(&self, parent_signs: [f32; 3]) -> Local {
        let [x, y, z] = parent_signs;
        let rotation = [y * z, x * z, x * y, 1.0];
        Local { translation: parent_signs, rotation, scale: self.signs() }
    }
}

impl Humanoid {
    /// The bone that has a VRM role.
    pub fn bone(&self, role: &str) -> Option<usize> {
        self.roles.iter().find(|(name, _)| name == role).map(|&(_, bone)| bone as usize)
    }

    /// The VRM role of a bone.
    pub fn role(&self, bone: usize) -> Option<&str> {
        self.roles.iter().find(|(_, index)| *index as usize == bone).map(|(name, _)| name.as_str())
    }
}
