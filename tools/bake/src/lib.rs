//! Makes [`throng::Archive`]s in a Rust program or a build script, as the `throng` command does.
//!
//! ```no_run
//! let baked = throng_bake::Import::new("hero.glb").bake()?;
//! for warning in baked.warnings() {
//!     eprintln!("warning: {warning}");
//! }
//! let archive = baked.to_archive()?;
//! # Ok::<(), throng_bake::Error>(())
//! ```
//!
//! | To | Use | As the command |
//! |---|---|---|
//! | Import glTF, GLB, VRM, FBX or BVH, from disk or from memory | [`Import`] of a [`Source`] | `import` |
//! | Import what your own loader has read | [`Import`] of [`Arrays`] | |
//! | Play clips on another skeleton | [`Retarget`] | `retarget` |
//! | Swap left and right | [`Mirror`] | `mirror` |
//! | Build a JSON list of clips into one measured archive | `Pack` | `build` |
//! | Start with no files at all | `humanoid()` | `demo --write-archive` |
//!
//! Each gives a [`Baked`]: the archive's bytes, which are those that the command writes, and the
//! warnings. Nothing is printed. A remedy in a message may name a flag such as `--unit`; the method
//! of that name does the same here.
//!
//! Baking uses rayon's threads: those of the pool that it is called in, or else the global pool.
//!
//! # Features
//!
//! All are on by default. With none, glTF, GLB, VRM, BVH, arrays, retargeting and mirroring still
//! work, and the build needs no C compiler.
//!
//! | Feature | Adds |
//! |---|---|
//! | `fbx` | FBX files. It needs a C compiler |
//! | `meshopt` | glTF files that meshopt has compressed. It needs a C++ compiler |
//! | `pack` | `Pack` |
//! | `humanoid` | `humanoid()` |
//! | `viewer` | The pages that throng's `aim` example writes |

#![deny(unsafe_code)]
#![warn(missing_debug_implementations)]

mod baked;
mod error;
mod import;
mod mapping;
mod messages;
mod mirror;
#[cfg(feature = "pack")]
mod pack;
mod retarget;
mod source;

pub use baked::Baked;
pub use error::{Error, Result};
pub use import::Import;
pub use messages::Warning;
pub use mirror::Mirror;
#[cfg(feature = "pack")]
pub use pack::Pack;
pub use retarget::Retarget;
pub use source::Source;
#[doc(inline)]
pub use throng_files::import::{Arrays, Track, Up};

// The examples and the manual of the first release use these, so what they use of them stays.
#[doc(hidden)]
pub use throng_asset::{Asset, math};
#[cfg(feature = "humanoid")]
#[doc(hidden)]
pub use throng_samples::humanoid;
#[cfg(feature = "viewer")]
#[doc(hidden)]
pub use throng_viewer as viewer;

/// The built-in person, who needs no files: 1.75 m tall, with VRM roles and eight further bodies.
///
/// Its looping clips include `idle`, `walk`, `run`, `wave`, `carry` and `sit`; `sit_down`,
/// `stand_up` and `handshake` play once. A later release may improve them and add others.
///
/// ```
/// let archive = throng_bake::humanoid().to_archive()?;
/// assert!(archive.clip("walk").is_ok_and(|walk| walk.is_loop()));
/// # Ok::<(), throng_bake::Error>(())
/// ```
#[cfg(feature = "humanoid")]
pub fn humanoid() -> Baked {
    let (asset, messages) = (throng_samples::humanoid::asset(), messages::Messages::default());
    Baked::new("humanoid".as_ref(), &asset.rig, &asset.encode_clips(), &[], messages)
        .expect("the built-in humanoid is within the limits of an archive")
}
