//! The components and the event of one person.

use bevy::prelude::*;
use std::borrow::Cow;
use throng::{Character, Placement, Waypoint};

/// Someone in a [`Throng`](crate::Throng).
///
/// Move the entity's `Transform`, and the person walks there. The plugin sets its rotation. It also adds
/// the first part of the mesh, with a child for each further material. To change who the person is,
/// insert a new `Person`.
#[derive(Component, Clone, Copy, Debug)]
#[component(immutable)]
#[require(Transform, Visibility)]
pub struct Person {
    pub(crate) throng: Entity,
    pub(crate) look: Option<usize>,
    pub(crate) size: f32,
}

impl Person {
    /// Someone in the throng that this entity has. They appear when its assets have loaded.
    pub fn new(throng: Entity) -> Self {
        Self { throng, look: None, size: 1.0 }
    }

    /// Picks one of the throng's meshes, or of its mannequins, counting round. By default they take turns.
    pub fn look(self, look: usize) -> Self {
        Self { look: Some(look), ..self }
    }

    /// Scales the person and their steps. A scale of the `Transform` would make the feet slide.
    pub fn size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// The entity of the throng.
    pub fn throng(&self) -> Entity {
        self.throng
    }
}

/// The plugin adds this to a person who has got a row in their crowd.
#[derive(Component, Debug)]
pub struct InCrowd {
    pub(crate) throng: Entity,
    pub(crate) character: Character,
    pub(crate) row: usize,
}

impl InCrowd {
    /// The person's handle for [`Throng::crowd_mut`](crate::Throng::crowd_mut).
    pub fn character(&self) -> Character {
        self.character
    }
}

/// Has a walker face this way, in radians from +Z towards +X, and not where they go.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Heading(pub f32);

/// Where a person's components say that they are, in the two forms that a crowd takes.
pub(crate) fn whereabouts(place: &Transform, heading: Option<&Heading>) -> (Placement, Waypoint) {
    let position = place.translation.into();
    let waypoint = Waypoint::at(position);
    (
        Placement { position, rotation: place.rotation.into() },
        heading.map_or(waypoint, |&Heading(yaw)| waypoint.heading(yaw)),
    )
}

/// A person's values for the parameters of the throng's graph or program.
#[derive(Component, Clone, Debug, Default)]
pub struct Parameters {
    pub(crate) values: Vec<(Cow<'static, str>, f32)>,
    pub(crate) triggers: Vec<Cow<'static, str>>,
}

impl Parameters {
    /// Sets a parameter, which keeps this value.
    pub fn set(&mut self, name: impl Into<Cow<'static, str>>, value: f32) {
        let name = name.into();
        match self.values.iter_mut().find(|(known, _)| *known == name) {
            Some((_, kept)) => *kept = value,
            None => self.values.push((name, value)),
        }
    }

    /// The value that was last set.
    pub fn get(&self, name: &str) -> Option<f32> {
        self.values.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }

    /// Sets a parameter to 1, once, for a transition that it triggers.
    pub fn trigger(&mut self, name: impl Into<Cow<'static, str>>) {
        let name = name.into();
        if !self.triggers.contains(&name) {
            self.triggers.push(name);
        }
    }
}

/// Keeps the `Transform` of a person's child at a socket of the archive, or at a bone by its name or role.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform)]
pub struct OnSocket(pub(crate) Cow<'static, str>);

impl OnSocket {
    /// The socket, bone or role of this name, such as `rightHand`.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }
}

/// Triggered on a person whose clip has passed one of its events, or whose foot has come down.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct ClipEvent {
    /// The person.
    pub entity: Entity,
    /// The event's name, such as `left_foot_down`.
    pub name: std::sync::Arc<str>,
}
