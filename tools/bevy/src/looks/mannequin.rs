//! Figures for a cast that has no mesh.

use super::piece::{Joint, Outfit, Piece};
use crate::cast::Cast;
use bevy::asset::RenderAssetUsages;
use bevy::math::Affine3A;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use throng_formats::Rig;
use throng_viewer::{mannequin, with_body};

/// Each mannequin is a draw call of its own, and more bodies than this look no more varied.
const MOST_BODIES: usize = 32;
/// Hues that are this many degrees apart stay distinct however many there are.
const GOLDEN_ANGLE: f32 = 137.5;

/// One for the skeleton's own lengths, and one for each body.
pub fn outfits(cast: &Cast) -> Vec<Outfit> {
    let bodies = cast.rig.bodies.iter().map(|body| with_body(&cast.rig, body));
    let rigs = [cast.rig.clone()].into_iter().chain(bodies).take(MOST_BODIES);
    rigs.enumerate().map(|(body, rig)| outfit(&rig, body)).collect()
}

fn outfit(rig: &Rig, body: usize) -> Outfit {
    let surface = mannequin(rig);
    let bones = Vec::from_iter(surface.joints.iter().map(|joints| usize::from(joints[0])));
    let colours =
        bones.iter().map(|&bone| colour(rig.humanoid.role(bone), body).to_linear().to_f32_array());
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, surface.positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, surface.normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, Vec::from_iter(colours))
        .with_inserted_indices(Indices::U32(surface.triangles.into_flattened()));
    let piece = Piece {
        mesh,
        material: 0,
        joints: (0..rig.skeleton.bones.len())
            .map(|bone| Joint { bone, to_rest: Affine3A::IDENTITY })
            .collect(),
        influences: bones.iter().map(|&bone| [(bone, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]).collect(),
    };
    let cloth = StandardMaterial { perceptual_roughness: 0.85, ..default() };
    Outfit { body, materials: vec![cloth], pieces: vec![piece] }
}

/// Bare head and hands, dark legs, and a shirt of the body's own hue.
fn colour(role: Option<&str>, body: usize) -> Color {
    let is_any =
        |words: &[&str]| role.is_some_and(|role| words.iter().any(|word| role.contains(word)));
    let hue = (body as f32 * GOLDEN_ANGLE + 205.0) % 360.0;
    if is_any(&["head", "neck", "Hand", "Thumb", "Index", "Middle", "Ring", "Little"]) {
        Color::hsl(26.0, 0.4, 0.36 + 0.12 * (body % 4) as f32)
    } else if is_any(&["hips", "Leg", "Foot", "Toes"]) {
        Color::hsl(220.0, 0.15, 0.18 + 0.08 * (body % 3) as f32)
    } else {
        Color::hsl(hue, 0.5, 0.5)
    }
}
