//! Skeletal animation for crowds: thousands of characters at once, in vector lanes and on all
//! cores, from baked clips straight into a renderer's skinning buffer.
//!
//! Open an [`Archive`], describe what every character does with a [`Program`], and let a [`Crowd`]
//! run it each frame. Hosts with animation logic of their own call the same operations directly on
//! [`Poses`].
//!
//! Space is right-handed with Y up, in metres and seconds. Characters face +Z and their left is +X.
//! Angles are radians, and a positive yaw turns +Z towards +X. Quaternions are `xyzw`.

#![deny(unsafe_code)]
#![warn(missing_debug_implementations)]

mod affine;
mod batch;
mod crowd;
mod error;
mod graph;
mod library;
mod locomotion;
mod operation;
mod output;
mod pose;
mod program;
mod simd;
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

pub use batch::Poses;
pub use crowd::{
    Character, Contact, Crowd, CrowdBuilder, Event, Frame, Ground, GroundPoint, Job, Partner, Play,
    RootMotion, Stage,
};
pub use error::{Error, Result};
pub use graph::{Control, Graph, GraphClip, Machine, Motion, Transition};
pub use library::{
    AdditiveSpace, Archive, Body, Clip, ClipSet, Layer, Limb, Mask, MirrorMap, Profile,
    RetargetMap, Skeleton, Sliders, Socket,
};
pub use locomotion::{Locomotion, Waypoint};
pub use operation::{
    Aim, BoneWeights, Feet, Goal, GoalSlot, LayerSlot, Matching, Parameter, Slot, TwoBoneIk, Weight,
};
pub use output::{AlignedBuffer, Buffer, Engine, Format, Layout};
pub use program::{Program, ProgramBuilder};
pub use simd::Simd;
pub use transform::{Placement, Transform};
