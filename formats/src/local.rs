//! The transform that rigs and maps store their poses as.

use crate::records;

records! {
    /// A transform relative to the parent bone: translate · rotate · scale.
    #[derive(Copy)]
    pub struct Local {
        /// In the parent's frame.
        pub translation: [f32; 3],
        /// A unit quaternion, `xyzw`.
        pub rotation: [f32; 4],
        /// Per axis.
        pub scale: [f32; 3],
    }
}

impl Local {
    /// The transform that changes nothing.
    pub const IDENTITY: Self =
        Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] };

    pub(crate) fn numbers(&self) -> impl Iterator<Item = f32> {
        self.translation.into_iter().chain(self.rotation).chain(self.scale)
    }
}
