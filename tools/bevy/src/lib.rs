//! Crowds for Bevy: one entity for each person, none for a joint, and one buffer of poses for all.
//!
//! A [`Cast`] is the asset, a [`Throng`] is one crowd of it, and each [`Person`] belongs to a throng.
//! `docs/bevy.md` in throng's repository is the manual.

mod building;
mod cast;
mod detail;
mod drawing;
mod frame;
mod group;
mod loader;
mod looks;
mod membership;
mod person;
mod sockets;

pub use cast::Cast;
pub use drawing::{PersonMaterial, Skinning};
pub use group::Throng;
pub use person::{ClipEvent, Heading, InCrowd, OnSocket, Parameters, Person};
pub use throng;

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;

/// Loads, animates and draws crowds. Add it after `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ThrongPlugin;

/// The plugin's systems, in `PostUpdate` and before transforms are propagated.
#[derive(SystemSet, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ThrongSystems;

impl Plugin for ThrongPlugin {
    fn build(&self, app: &mut App) {
        let systems = (
            building::note_changes,
            building::build,
            membership::enter,
            membership::dress,
            sockets::note_names,
            sockets::add_outputs,
            frame::send_parameters,
            frame::gather,
            frame::animate,
            frame::turn_people,
            sockets::move_children,
            frame::trigger_events,
        );
        // The meshes and buffers of a new throng then reach the renderer in the frame of its first poses.
        let set = ThrongSystems.before(TransformSystems::Propagate).before(AssetEventSystems);
        app.init_asset::<Cast>()
            .register_asset_loader(loader::CastLoader)
            .add_plugins((drawing::plugin, membership::observers))
            .configure_sets(PostUpdate, set)
            .add_systems(PostUpdate, systems.chain().in_set(ThrongSystems));
    }
}
