//! Built ground for a page: floors, ramps and stairs, as flat faces.

use serde::Serialize;
use std::collections::BTreeMap;
use throng_asset::math::Vec3;

/// What a face is part of, which picks its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum FaceKind {
    /// A floor or a ramp.
    Floor,
    /// A tread. Treads take turns at two shades, so that they can be told apart from above.
    OddTread,
    /// A tread of the other shade.
    EvenTread,
    /// A riser, or the edge of a floor.
    Side,
}

impl FaceKind {
    /// The kind of the tread that is this many risers up.
    pub fn tread(risers: i64) -> Self {
        if risers % 2 == 0 { Self::EvenTread } else { Self::OddTread }
    }
}

/// Faces that may lie above one another.
#[derive(Clone, Debug, Serialize)]
pub struct Floors {
    origin: [f64; 3],
    /// Each face's corners in whole millimetres from the origin, which keeps the page short.
    faces: BTreeMap<FaceKind, Vec<Vec<[i64; 3]>>>,
    /// The heights of the main floors, rising. The page can hide what is above each.
    pub storeys: Vec<f64>,
}

impl Floors {
    /// No faces yet. They should be near `origin`.
    pub fn new(origin: Vec3) -> Self {
        Self { origin: origin.into(), faces: BTreeMap::new(), storeys: Vec::new() }
    }

    /// Adds a convex face whose corners go anticlockwise, seen from outside. A painter without a
    /// depth buffer orders whole faces, so they should be no wider than a storey is high.
    pub fn add(&mut self, kind: FaceKind, corners: &[Vec3]) {
        let millimetres = |corner: &Vec3| {
            <[f64; 3]>::from(*corner - self.origin.into())
                .map(|metres| (metres * 1e3).round() as i64)
        };
        let mut corners = Vec::from_iter(corners.iter().map(millimetres));
        corners.dedup();
        corners.truncate(
            corners.len() - usize::from(corners.len() > 1 && corners.first() == corners.last()),
        );
        if corners.len() >= 3 {
            self.faces.entry(kind).or_default().push(corners);
        }
    }

    /// How many faces there are.
    pub fn count(&self) -> usize {
        self.faces.values().map(Vec::len).sum()
    }
}
