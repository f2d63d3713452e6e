//! A grid of square tiles, each with the ground of the nearest path, in as many layers as there are
//! storeys.

use super::path::PathPiece;
use super::surface::Surface;
use std::collections::HashMap;
use throng_asset::math::{Vec3, flat};

/// The metres to either side of a path that have ground, which is room for feet and for a shadow.
const MARGIN: f64 = 0.8;
/// Ground at one place is of two storeys if it is these metres apart, since someone fits between.
const HEADROOM: f64 = 1.5;

/// A tile's column along x and its row along z.
pub(super) type TileKey = [i64; 2];

/// One layer of a tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    pub surface: Surface,
    /// The metres from its middle to the path that gave the surface.
    gap: f64,
}

pub(super) struct Tiles {
    /// The metres along a tile's side.
    pub side: f64,
    pub layers: HashMap<TileKey, Vec<Tile>>,
    /// The layers of all tiles.
    count: usize,
}

impl Tiles {
    pub fn new(side: f64) -> Self {
        Self { side, layers: HashMap::new(), count: 0 }
    }

    /// The place that is these shares of a side along x and z from a tile's first corner.
    pub fn place(&self, [column, row]: TileKey, [along, down]: [f64; 2]) -> Vec3 {
        Vec3::new(column as f64 + along, 0.0, row as f64 + down) * self.side
    }

    /// Lays ground around a piece of path. Gives up once there are more than `most` layers.
    pub fn lay(&mut self, way: &PathPiece, surface: Surface, most: usize) -> Option<()> {
        let reach = MARGIN.max(self.side);
        let [from, to] = way.ends;
        // A long way is laid in pieces, since the box around all of it would be mostly empty.
        let pieces = (flat(to - from).mag() / reach).ceil().max(1.0);
        for piece in 0..pieces as u64 {
            let [a, b] = [piece, piece + 1].map(|end| from + (to - from) * (end as f64 / pieces));
            let lines = |a: f64, b: f64| {
                let [low, high] =
                    [a.min(b) - reach, a.max(b) + reach].map(|at| at / self.side - 0.5);
                low.ceil() as i64..=high.floor() as i64
            };
            let (columns, rows) = (lines(a.x, b.x), lines(a.z, b.z));
            for key in columns.flat_map(|column| rows.clone().map(move |row| [column, row])) {
                let gap = way.gap_squared(self.place(key, [0.5; 2])).sqrt();
                if gap <= reach {
                    self.claim(key, surface, gap);
                }
            }
            (self.count <= most).then_some(())?;
        }
        Some(())
    }

    fn claim(&mut self, key: TileKey, surface: Surface, gap: f64) {
        let middle = self.place(key, [0.5; 2]);
        // Stairs level off into their floors, so they can have the tiles that they share with those.
        let gap = if surface.riser.is_some() { gap - self.side } else { gap };
        let layers = self.layers.entry(key).or_default();
        let height = surface.ramp(middle);
        match layers.iter_mut().find(|tile| (tile.surface.ramp(middle) - height).abs() < HEADROOM) {
            Some(tile) if gap < tile.gap => *tile = Tile { surface, gap },
            Some(_) => {}
            None => {
                layers.push(Tile { surface, gap });
                self.count += 1;
            }
        }
    }

    /// The surfaces of a tile.
    pub fn surfaces(&self, key: TileKey) -> impl Iterator<Item = &Surface> {
        self.layers.get(&key).into_iter().flatten().map(|tile| &tile.surface)
    }
}
