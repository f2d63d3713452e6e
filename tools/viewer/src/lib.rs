//! The viewer: one self-contained HTML page that plays poses as lit capsule figures, or on a
//! character's own mesh.
//!
//! A [`Page`] holds scenes, of which a selector shows one. A scene is some [`Panel`]s that play in
//! step. A panel holds [`Actor`]s, each a [`Figure`] with its frames.
//!
//! ```no_run
//! # use throng_asset::{Asset, math::model_pose};
//! use throng_viewer::{Actor, Detail, Figure, Page, Panel};
//! # let asset = Asset::default();
//! let (rig, clip) = (&asset.rig, &asset.clips[0]);
//!
//! let mut actor = Actor::new("7", &Figure::new(rig, Detail::Crowd));
//! for (frame, pose) in clip.poses.iter().enumerate() {
//!     let model = model_pose(&rig.skeleton, pose);
//!     actor.push(frame, |bone| model[bone].matrix);
//! }
//! let by_frame = Panel::new("frame by frame", 30.0, vec![actor]);
//!
//! let mut page = Page::new("Two ways");
//! page.add_scene(&clip.info.name, vec![Panel::of_clip("whole clip", rig, None, clip), by_frame]);
//! page.write("two-ways.html".as_ref())?;
//! # Ok::<(), throng_asset::Error>(())
//! ```
//!
//! This crate is internal to throng and makes no promise about its API.

#![deny(unsafe_code)]

mod actor;
pub mod board;
mod card;
mod chart;
mod codec;
mod figure;
mod floors;
mod mannequin;
mod mesh;
mod page;
mod panel;
mod steps;

pub use actor::Actor;
pub use card::{Card, CardRow, PlotLine, Verdict};
pub use chart::{Chart, ChartAxis, Scatter};
pub use figure::{Detail, Figure, with_body};
pub use floors::{FaceKind, Floors};
pub use mannequin::mannequin;
pub use page::{Colouring, Page, estimate_bytes};
pub use panel::{HeightField, Panel};
