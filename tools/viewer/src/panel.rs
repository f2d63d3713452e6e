//! One view of a page: its actors, their clock and their surroundings.

use super::steps::steps_for;
use super::{Actor, Card, Detail, Figure, Floors};
use serde::Serialize;
use throng_asset::mesh::FittedMesh;
use throng_asset::{Clip, motion};
use throng_formats::Rig;

/// The metres between the heights of a field, which is about the length of a foot.
const CELL: f64 = 0.25;
/// The most cells along a side, which keeps the page small for a wide field.
const MOST_CELLS: f64 = 160.0;

/// A labelled view of some actors.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Panel {
    /// Shown above it.
    pub label: String,
    /// The time of frame 0 in seconds, on the clock that the scrubber shows.
    pub start: f64,
    /// Frames a second.
    pub frame_rate: f64,
    /// The figures and their motion.
    #[serde(skip)]
    pub actors: Vec<Actor>,
    /// The yaw from +Z, in radians, that the camera takes as the front.
    pub facing: f64,
    /// Uneven ground; without it or floors, the ground is the plane y = 0.
    pub ground: Option<HeightField>,
    /// Floors, ramps and stairs, which may lie above one another and on the uneven ground.
    pub floors: Option<Floors>,
    /// Walls, each a line through (x, z) points. A closed one repeats its first point.
    pub walls: Vec<Vec<[f64; 2]>>,
    /// A table and a plot, shown under the view.
    pub card: Option<Card>,
    /// The m/s at which the ground goes by under a clip, which is its speed even if it plays in place.
    pub ground_speed: Option<f32>,
    /// What is matched between its first two actors, in the order of their figures' marked bones.
    pub matches: Vec<String>,
}

impl Panel {
    /// A panel on flat ground whose clock starts at 0.
    pub fn new(label: impl ToString, frame_rate: f64, actors: Vec<Actor>) -> Self {
        let label = label.to_string();
        Self {
            label,
            start: 0.0,
            frame_rate,
            actors,
            facing: 0.0,
            ground: None,
            floors: None,
            walls: Vec::new(),
            card: None,
            ground_speed: None,
            matches: Vec::new(),
        }
    }

    /// One figure that plays a clip, root track included, on the mesh or else as a mannequin.
    pub fn of_clip(
        label: impl ToString,
        rig: &Rig,
        mesh: Option<&FittedMesh>,
        clip: &Clip,
    ) -> Self {
        let duration = f64::from(clip.info.duration);
        let mut actor = Actor::new(0, &Figure::with(rig, Detail::Full, mesh, &[]));
        let steps = steps_for(duration);
        let frame_rate = if steps == 0 { 1.0 } else { steps as f64 / duration };
        actor.push_clip(rig, clip, frame_rate, steps + 1);
        let facing = rig.humanoid.standing.as_ref().map_or(0.0, |standing| standing.facing.into());
        let velocity = motion::probe(rig, clip).and_then(|probe| probe.ground_velocity);
        let ground_speed = velocity.map(|[x, z]| x.hypot(z));
        Self { facing, ground_speed, ..Self::new(label, frame_rate, vec![actor]) }
    }
}

/// A height field.
#[derive(Clone, Debug, Serialize)]
pub struct HeightField {
    corner: [f64; 2],
    spacing: [f64; 2],
    columns: usize,
    /// Row by row: x changes fastest.
    heights: Vec<f32>,
}

impl HeightField {
    /// Samples `height(x, z)` between two (x, z) corners: every 25 cm, or 160 times along a side
    /// that is longer than 40 m.
    pub fn sample(low: [f64; 2], high: [f64; 2], height: impl Fn(f64, f64) -> f64) -> Self {
        let sides = [0, 1].map(|axis| (high[axis] - low[axis]).max(CELL));
        let cells = sides.map(|side| (side / CELL).ceil().min(MOST_CELLS) as usize);
        let spacing = [0, 1].map(|axis| sides[axis] / cells[axis] as f64);
        let along = |axis: usize| {
            (0..=cells[axis]).map(move |line| low[axis] + line as f64 * spacing[axis])
        };
        let places = along(1).flat_map(|z| along(0).map(move |x| (x, z)));
        let heights = places.map(|(x, z)| height(x, z) as f32).collect();
        Self { corner: low, spacing, columns: cells[0] + 1, heights }
    }
}
