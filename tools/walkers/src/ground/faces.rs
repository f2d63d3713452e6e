//! Cuts tiles into the faces that a page draws.

use super::surface::Surface;
use super::tiles::{TileKey, Tiles};
use std::collections::HashSet;
use throng_asset::math::Vec3;
use throng_viewer::{FaceKind, Floors};

/// A tile's corners, anticlockwise from above, and the neighbour beyond the side after each.
const CORNERS: [[i64; 2]; 4] = [[0, 0], [0, 1], [1, 1], [1, 0]];
const NEIGHBOURS: [[i64; 2]; 4] = [[-1, 0], [0, 1], [1, 0], [0, -1]];
/// The metres that ground is thick at its edges. Ground that is nearer in height than this is joined.
const THICKNESS: f64 = 0.2;
/// Level tiles are joined into faces of at most this many along a side, which a painter can order.
const MOST_JOINED: i64 = 6;
/// A tile with more risers than this is so large that it is drawn as a ramp.
const MOST_RISERS: f64 = 64.0;

/// Adds the faces of all tiles.
pub(super) fn add_faces(tiles: &Tiles, floors: &mut Floors) {
    let mut keys = Vec::from_iter(tiles.layers.keys().copied());
    keys.sort_by_key(|&[column, row]| [row, column]);
    let mut cutter = TileCutter { tiles, floors, joined: HashSet::new() };
    for key in keys {
        for surface in tiles.surfaces(key) {
            match surface.riser {
                Some(riser) => cutter.stairs(key, surface, riser),
                None if surface.is_level() => cutter.floor(key, surface),
                None => cutter.ramp(key, surface),
            }
        }
    }
}

fn moved([column, row]: TileKey, [along, down]: [i64; 2]) -> TileKey {
    [column + along, row + down]
}

/// A corner of a face, and the side of its tile that the edge after it lies on, if any.
type FaceCorner = (Vec3, Option<usize>);

struct TileCutter<'a> {
    tiles: &'a Tiles,
    floors: &'a mut Floors,
    /// The level tiles that have been drawn, each with the bits of its height.
    joined: HashSet<(TileKey, u64)>,
}

impl TileCutter<'_> {
    /// For each side of a tile, whether the ground ends there.
    fn open_sides(&self, key: TileKey, surface: &Surface) -> [bool; 4] {
        NEIGHBOURS.map(|way| {
            let edge = self.tiles.place(key, way.map(|step| 0.5 + step as f64 / 2.0));
            let mut beyond = self.tiles.surfaces(moved(key, way));
            !beyond.any(|other| (other.ramp(edge) - surface.ramp(edge)).abs() < THICKNESS / 2.0)
        })
    }

    /// Adds a face, with an edge under each of its open sides.
    fn slab(&mut self, kind: FaceKind, corners: &[FaceCorner], open: [bool; 4]) {
        self.floors.add(kind, &Vec::from_iter(corners.iter().map(|corner| corner.0)));
        for (index, &(from, side)) in corners.iter().enumerate() {
            if side.is_some_and(|side| open[side]) {
                self.upright(from, corners[(index + 1) % corners.len()].0, THICKNESS);
            }
        }
    }

    /// Adds a face that hangs from an edge of the face above it.
    fn upright(&mut self, from: Vec3, to: Vec3, depth: f64) {
        let down = Vec3::unit_y() * -depth;
        self.floors.add(FaceKind::Side, &[to, from, from + down, to + down]);
    }

    /// The corners of a block of tiles, at the heights that `height` gives for a corner's own tile.
    fn corners(
        &self,
        key: TileKey,
        size: [i64; 2],
        height: impl Fn(TileKey, Vec3) -> f64,
    ) -> Vec<FaceCorner> {
        let corner = |side: usize| {
            let key = moved(key, [0, 1].map(|axis| CORNERS[side][axis] * size[axis]));
            let place = self.tiles.place(key, [0.0; 2]);
            (Vec3 { y: height(key, place), ..place }, Some(side))
        };
        (0..4).map(corner).collect()
    }

    /// Draws a level tile together with those after it, as far as each side stays open or closed.
    fn floor(&mut self, key: TileKey, surface: &Surface) {
        let bits = surface.low.to_bits();
        let free = |offset: [i64; 2]| {
            let key = moved(key, offset);
            let is_free = self.tiles.surfaces(key).any(|other| other == surface)
                && !self.joined.contains(&(key, bits));
            is_free.then(|| self.open_sides(key, surface))
        };
        // The open sides of the start of a row, if it can be one face.
        let row = |down: i64, width: i64| {
            (1..width).try_fold(free([0, down])?, |[west, south, _, north], along| {
                let next =
                    free([along, down]).filter(|next| [next[1], next[3]] == [south, north])?;
                Some([west, south, next[2], north])
            })
        };
        let widths = (1..=MOST_JOINED).map_while(|width| Some((width, row(0, width)?)));
        let Some((width, mut open)) = widths.last() else { return };
        let mut depth = 1;
        while let Some(next) = row(depth, width)
            .filter(|next| depth < MOST_JOINED && [next[0], next[2]] == [open[0], open[2]])
        {
            (open[1], depth) = (next[1], depth + 1);
        }
        let block = (0..width).flat_map(|along| (0..depth).map(move |down| [along, down]));
        self.joined.extend(block.map(|offset| (moved(key, offset), bits)));
        self.slab(FaceKind::Floor, &self.corners(key, [width, depth], |_, _| surface.low), open);
    }

    /// Neighbours may have their slopes from different paths, so each corner gets the mean height of
    /// the tiles that meet there, or that of a floor among them.
    fn ramp(&mut self, key: TileKey, surface: &Surface) {
        let height = |corner: TileKey, place: Vec3| {
            let own = surface.ramp(place);
            let around =
                CORNERS.iter().flat_map(|&[x, z]| self.tiles.surfaces(moved(corner, [-x, -z])));
            let near =
                Vec::from_iter(around.filter(|other| (other.ramp(place) - own).abs() < THICKNESS));
            let mean = near.iter().map(|other| other.ramp(place)).sum::<f64>() / near.len() as f64;
            near.iter().find(|other| other.is_level()).map_or(mean, |floor| floor.low)
        };
        self.slab(
            FaceKind::Floor,
            &self.corners(key, [1, 1], height),
            self.open_sides(key, surface),
        );
    }

    /// Cuts a tile where its ramp is halfway between two treads.
    fn stairs(&mut self, key: TileKey, surface: &Surface, riser: f64) {
        // Until a tread is placed, its corners have the ramp's height in risers as their y.
        let mut rest =
            self.corners(key, [1, 1], |_, at| (surface.plane.height(at) - surface.low) / riser);
        let top = ((surface.high - surface.low) / riser).round();
        let treads = rest.iter().map(|(corner, _)| corner.y.round().min(top).max(0.0));
        let [first, last] = [treads.clone().fold(top, f64::min), treads.fold(0.0, f64::max)];
        if last - first > MOST_RISERS {
            return self.ramp(key, surface);
        }
        let open = self.open_sides(key, surface);
        for tread in first as i64..=last as i64 {
            let (mut corners, higher) = match tread < last as i64 {
                true => cut(&rest, tread as f64 + 0.5),
                false => (rest, Vec::new()),
            };
            let y = surface.low + riser * tread as f64;
            corners.iter_mut().for_each(|(corner, _)| corner.y = y);
            let is_floor = tread == 0 || tread == top as i64;
            self.slab(
                if is_floor { FaceKind::Floor } else { FaceKind::tread(tread) },
                &corners,
                open,
            );
            if let Some(at) = higher.iter().position(|&(_, side)| side == Some(CUT)) {
                let [from, to] =
                    [at, (at + 1) % higher.len()].map(|at| Vec3 { y: y + riser, ..higher[at].0 });
                self.upright(from, to, riser);
            }
            let inside = |(corner, side): FaceCorner| (corner, side.filter(|&side| side != CUT));
            rest = higher.into_iter().map(inside).collect();
        }
    }
}

/// Stands for the side of the new edge in the higher part of a cut.
const CUT: usize = NEIGHBOURS.len();

/// The parts of a convex face whose y is under `height`, and is not.
fn cut(corners: &[FaceCorner], height: f64) -> (Vec<FaceCorner>, Vec<FaceCorner>) {
    let mut parts = [Vec::new(), Vec::new()];
    for (index, &(from, side)) in corners.iter().enumerate() {
        let to = corners[(index + 1) % corners.len()].0;
        let [here, there] = [from, to].map(|corner| usize::from(corner.y >= height));
        parts[here].push((from, side));
        if here != there {
            let crossing = from + (to - from) * ((height - from.y) / (to.y - from.y));
            parts[here].push((crossing, (here == 1).then_some(CUT)));
            parts[there].push((crossing, side));
        }
    }
    parts.into()
}
