//! Records of retarget and mirror maps, with every name already resolved to a bone.

use crate::{Local, records};

records! {
    /// Where a retargeted bone's translation comes from.
    #[derive(Copy, Eq)]
    pub enum TranslationMode {
        /// The target's reference.
        Own,
        /// The target's reference plus the source's change, times the ratio of heights.
        Scaled,
        /// The source's.
        Absolute,
    }

    /// One target bone that follows the source.
    #[derive(Copy)]
    pub struct Follow {
        /// The bone that is posed; it appears in one entry only.
        pub target: u32,
        /// The bone whose turn, translation and scale it takes.
        pub source: u32,
        /// A second source bone, with how far the turn is moved towards that bone's.
        pub towards: Option<(u32, f32)>,
        /// The share of the turn that is applied.
        pub rotation_weight: f32,
        /// Where the translation comes from.
        pub translation: TranslationMode,
        /// Whether the source's change of scale is carried over.
        pub scale: bool,
    }

    /// How the pelvis's position is carried over. Its rotation has a [`Follow`] like any bone's.
    #[derive(Copy)]
    pub struct Pelvis {
        /// The source's pelvis.
        pub source: u32,
        /// The target's pelvis.
        pub target: u32,
        /// A unit vector.
        pub up: [f32; 3],
        /// The target's reference height along `up` over the source's.
        pub height_ratio: f32,
        /// A further factor on motion across `up`.
        pub horizontal: f32,
        /// A further factor on motion along `up`.
        pub vertical: f32,
        /// Per model axis, the share of the motion that is left unscaled.
        pub absolute: [f32; 3],
        /// Per model axis, how far the result is moved onto the source's position.
        pub to_source: [f32; 3],
        /// The share of the result that is applied.
        pub translation_weight: f32,
    }

    /// A target bone that turns with a limb, and takes a share of another bone's twist about it.
    #[derive(Copy)]
    pub struct Twist {
        /// The bone that is posed, which has no [`Follow`].
        pub bone: u32,
        /// The target's limb bone.
        pub limb: u32,
        /// The target bone whose twist against the limb it shares.
        pub towards: u32,
        /// The unit vector along the limb in the target's reference, in model space.
        pub axis: [f32; 3],
        /// How much of that twist it takes.
        pub share: f32,
    }

    /// A target bone that keeps its place and turn against another, as they are in the reference.
    #[derive(Copy)]
    pub struct Carried {
        /// The bone that is posed.
        pub bone: u32,
        /// The target bone that it goes with.
        pub carrier: u32,
    }

    /// The target bones that follow other target bones rather than the source.
    #[derive(Default)]
    pub struct Helpers {
        /// Twist bones.
        pub twists: Vec<Twist>,
        /// Bones that do not hang from the part of the body that they belong to.
        pub carried: Vec<Carried>,
    }

    /// Carries poses from one skeleton to another.
    pub struct RetargetMap {
        /// The name that users pick it by.
        pub name: String,
        /// The fingerprint of the source skeleton.
        pub source: u64,
        /// The fingerprint of the target skeleton.
        pub target: u64,
        /// A folded local for every source bone.
        pub source_reference: Vec<Local>,
        /// A folded local for every target bone.
        pub target_reference: Vec<Local>,
        /// Radians about +Y that turn the source's reference, poses and root motion first.
        pub source_yaw: f32,
        /// The mapped bones; all others keep their reference local.
        pub follows: Vec<Follow>,
        /// The pelvis.
        pub pelvis: Option<Pelvis>,
        /// These are stored in a section of their own, which leaves this record's layout as it is.
        #[rkyv(with = rkyv::with::Skip)]
        pub helpers: Helpers,
    }

    /// Swaps the sides of poses of one skeleton.
    pub struct MirrorMap {
        /// The name that users pick it by.
        pub name: String,
        /// The fingerprint of the skeleton.
        pub skeleton: u64,
        /// The normal of the mirror plane: 0 is X, 1 is Y, 2 is Z.
        pub axis: u8,
        /// A folded local for every bone.
        pub reference: Vec<Local>,
        /// For every bone, the bone on the other side, or itself.
        pub partners: Vec<u32>,
        /// Names of tracks, events and markers, each with what it becomes. Others stay.
        pub renames: Vec<(String, String)>,
    }
}

impl MirrorMap {
    /// What a track, event or marker is called in the mirror.
    pub fn rename<'a>(&'a self, name: &'a str) -> &'a str {
        self.renames.iter().find(|(from, _)| from == name).map_or(name, |(_, to)| to)
    }
}
