//! Records of animation graphs.

use crate::records;

records! {
    /// An animation graph.
    pub struct Graph {
        /// The name that users pick it by.
        pub name: String,
    }
}
