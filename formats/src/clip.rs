//! Records that describe a clip. Its keys are bulk data, laid out by [`crate::frames`].

use crate::records;

records! {
    /// What a clip is used as.
    #[derive(Copy, Eq, Default)]
    pub enum ClipKind {
        /// Anything but the three below.
        #[default]
        Other,
        /// Standing still.
        Idle,
        /// A walking gait, in any direction.
        Walk,
        /// A running gait.
        Run,
    }

    /// The space in which an additive clip's rotations are differences.
    #[derive(Copy, Eq)]
    pub enum Additive {
        /// Each bone's own.
        Local,
        /// The root bone's.
        RootSpace,
    }

    /// An event or a sync marker.
    pub struct Cue {
        /// What it is called; names may repeat.
        pub name: String,
        /// Seconds from the start. A loop stores its end as 0.
        pub time: f32,
    }

    /// A clip's figures, measured when it was baked.
    #[derive(Copy)]
    pub struct Probe {
        /// The lowest and highest hips, less their standing height, in metres.
        pub hips: [f32; 2],
        /// The lowest that any ankle or toe gets, less its standing height.
        pub lowest_foot: f32,
        /// The (x, z) velocity that keeps stance feet still, in m/s, if there were enough stances.
        pub ground_velocity: Option<[f32; 2]>,
    }

    /// What is known about a clip apart from its keys.
    #[derive(Default)]
    pub struct ClipInfo {
        /// Unique in its archive.
        pub name: String,
        /// Seconds from the first frame to the last.
        pub duration: f32,
        /// Whether time wraps by default. A loop's last frame repeats its first.
        pub looping: bool,
        /// What it is used as.
        pub kind: ClipKind,
        /// Set if the keys are differences, whose unanimated channels hold the identity.
        pub additive: Option<Additive>,
        /// Events, in order of time.
        pub events: Vec<Cue>,
        /// Sync markers, in order of time.
        pub markers: Vec<Cue>,
        /// The measured figures.
        pub probe: Option<Probe>,
        /// A hash of everything that a pack built this clip from.
        pub build_hash: Option<u128>,
    }

    /// A clip as the archive lists it.
    #[derive(Default)]
    pub struct ClipEntry {
        /// Its description.
        pub info: ClipInfo,
        /// The names of its float tracks.
        pub floats: Vec<String>,
        /// The lowest and highest corner of a model-space box around all bones in all frames.
        pub bounds: [[f32; 3]; 2],
        /// The largest distance from the source that was measured when it was encoded, in metres.
        pub error: f32,
        /// How the keys are stored: [`crate::frames::CODEC`] or [`crate::packed::CODEC`].
        pub codec: u32,
        /// The number of uniform frames.
        pub frames: u32,
        /// Where its keys start in the bulk section, in bytes; a multiple of 64.
        pub offset: u64,
        /// The size of its keys in bytes.
        pub bytes: u64,
    }
}
