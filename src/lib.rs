//! Skeletal animation for crowds: thousands of characters at once, in vector lanes and on all
//! cores, from baked clips straight into a renderer's skinning buffer.
//!
//! Open an [`Archive`], describe what every character does with a [`Program`], and let a [`Crowd`]
//! run it in each frame.
//!
//! ```
//! use throng::{ClipSet, Crowd, Layout, Play, Program};
//!
//! // Or `throng::Archive::read("hero.throng")?`, of a file that `throng import` has written.
//! let archive = throng_bake::humanoid().to_archive()?;
//!
//! let mut program = Program::builder(&archive.skeleton());
//! let slot = program.slot(&ClipSet::new(archive.clips())?);
//! program.sample(slot);
//! let mut crowd = Crowd::builder(&program.build()?, 100).output(Layout::skin(0)).build()?;
//!
//! let walk = archive.clip("walk")?;
//! for index in 0..100 {
//!     let character = crowd.spawn()?;
//!     crowd.play(character, slot, Play::looping(&walk).time(index as f32 * 0.37))?;
//! }
//!
//! let mut palettes = crowd.new_buffer(0)?;
//! crowd.update(1.0 / 60.0, &mut palettes)?;
//! assert_ne!(palettes.row(0), palettes.row(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # A tour
//!
//! **What is read.** An [`Archive`] is a `.throng` file, which the `throng` program or the
//! `throng-bake` crate makes. It holds one [`Skeleton`] with its [`Clip`]s, and may hold [`Body`]s,
//! [`Mask`]s, [`Profile`]s, [`Socket`]s, [`Layer`]s, [`Graph`]s, [`Database`]s, [`RetargetMap`]s
//! and [`MirrorMap`]s. All of these are read-only, and cheap to clone.
//!
//! **What everyone does.** A [`ProgramBuilder`] lists operations on a stack of poses. Whatever
//! differs between characters is declared there, and gives a handle by which it is set later.
//!
//! | To | Add | Set it through |
//! |---|---|---|
//! | Play and blend the clips of a [`ClipSet`] | [`sample`](ProgramBuilder::sample), [`blend_slots`](ProgramBuilder::blend_slots), [`additive`](ProgramBuilder::additive) | [`Slot`] and [`Play`] |
//! | Hold an item steady while walking | [`layer`](ProgramBuilder::layer) | [`LayerSlot`] |
//! | Let a state [`Machine`] choose the clips | [`graph`](ProgramBuilder::graph) | [`Parameter`] |
//! | Walk where a simulation says | [`Locomotion`] | [`Waypoint`] and [`Style`] |
//! | Walk there as captured people did, by motion matching | [`MotionSearch`] in a [`Database`] | [`Waypoint`], [`Intent`] and [`Tags`] |
//! | Play a gesture once | [`one_shots`](ProgramBuilder::one_shots) | [`OneShotSlot`] and [`OneShot`] |
//! | Blend a ragdoll in | [`host_pose`](ProgramBuilder::host_pose) | [`HostPoseSlot`] and [`HostPose`] |
//! | Use another rig's clips, or swap sides | [`retarget`](ProgramBuilder::retarget), [`mirror`](ProgramBuilder::mirror) | [`Parameter`] |
//! | Reach or look | [`TwoBoneIk`], [`Aim`] | [`GoalSlot`] and [`Goal`] |
//! | Hold on to a partner | [`Matching`] | [`Contact`] |
//! | Keep feet on the ground | [`Feet`] | [`Ground`] |
//!
//! **Who does it.** A [`Crowd`] holds the [`Character`]s. Each has its own parameters, [`Placement`]
//! and level of detail, and its own row of every output.
//!
//! **What comes out.** A [`Layout`] says what a row holds, in which [`Format`] and for which
//! [`Engine`]. A [`Frame`] writes the rows into your [`Buffer`]s, on rayon's threads or as [`Job`]s
//! on your own. After it the crowd lists its [`Event`]s and [`RootMotion`]. Where there is no
//! GPU, a [`SkinnedMesh`] turns a row into vertices.
//!
//! **Without a program.** Hosts with animation logic of their own call the same operations directly
//! on a batch of [`Poses`].
//!
//! # Conventions
//!
//! Space is right-handed with Y up, in metres and seconds. Characters face +Z and their left is +X.
//! Angles are radians, and a positive yaw turns +Z towards +X. Quaternions are `xyzw`. A call that
//! fails returns an [`Error`] and changes nothing.

#![deny(unsafe_code)]
#![warn(missing_debug_implementations)]

mod affine;
mod batch;
mod crowd;
mod cycle;
mod error;
mod graph;
mod library;
mod locomotion;
mod mover;
mod operation;
mod output;
mod pose;
mod program;
mod search;
mod simd;
mod skinning;
mod state;
mod transform;

/// Runs the examples of the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/graphs.md")]
struct GraphsManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/contacts.md")]
struct ContactsManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/motion-matching.md")]
struct MotionMatchingManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/city.md")]
struct CityManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/meshes.md")]
struct MeshesManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/baking.md")]
struct BakingManual;

pub use batch::Poses;
pub use crowd::{
    Character, Contact, Crowd, CrowdBuilder, Event, Frame, Ground, GroundPoint, Job, Partner, Play,
    RootMotion, Stage,
};
pub use error::{Error, Result};
pub use graph::{Control, Graph, GraphClip, Machine, Motion, Transition};
pub use library::{
    AdditiveSpace, Archive, Body, Clip, ClipSet, Database, Layer, Limb, Mask, MirrorMap, Profile,
    RetargetMap, Skeleton, Sliders, Socket, Tags,
};
pub use locomotion::{Locomotion, Waypoint};
pub use operation::{
    Aim, BoneWeights, Feet, Goal, GoalSlot, HostPose, HostPoseSlot, LayerSlot, MachineSlot,
    Matching, OneShot, OneShotSlot, Parameter, Slot, State, Style, TwoBoneIk, Weight,
};
pub use output::{AlignedBuffer, Buffer, Engine, Format, Layout};
pub use program::{Program, ProgramBuilder};
pub use search::{CurrentTake, Intent, MotionSearch};
pub use simd::Simd;
pub use skinning::SkinnedMesh;
pub use transform::{Placement, Transform};
