//! Puts the ground of all paths together, for a page.

use super::faces::add_faces;
use super::path::{PathGround, PathPiece};
use super::plane::Incline;
use super::surface::Surface;
use super::tiles::Tiles;
use std::collections::{BTreeMap, HashMap};
use throng_asset::math::Vec3;
use throng_viewer::Floors;

/// The metres along a tile's side, which is about the length of a foot. It is doubled until the
/// ground has no more layers of tiles, and no more faces, than these.
const FINEST_TILE: f64 = 0.25;
const MOST_TILES: usize = 500_000;
const MOST_FACES: usize = 20_000;
/// Beyond these metres a tile spans any file, so that only its layers can be too many.
const WIDEST_TILE: f64 = 1e14;
/// Floors whose heights are within these metres are one floor, measured with jitter.
const SAME_FLOOR: f64 = 0.03;
/// Two paths are on the same stairs if one plane keeps within these metres of both, which is under
/// half a riser.
const SAME_FLIGHT: f64 = 0.07;
/// Flights are compared if their middles are in neighbouring cubes with sides of these metres.
const FLIGHT_CUBE: f64 = 2.0;
/// The most flights in a cube, and the most places that one is fitted to, which bound the time.
const MOST_FLIGHTS: usize = 16;
const MOST_PLACES: usize = 120;
/// Storeys are at least these metres apart, and have at least these square metres of floor.
const STOREY_HEIGHT: f64 = 2.0;
const STOREY_AREA: f64 = 3.0;
/// The most storeys that a page lists, which is more than any building has.
const MOST_STOREYS: usize = 200;

/// The ground under some paths, in a bounded number of faces.
pub fn survey(grounds: &[&PathGround]) -> Floors {
    let pieces = agreed(grounds);
    let origin = pieces.first().map_or(Vec3::zero(), |(ways, _)| ways[0].ends[0].map(f64::round));
    let mut side = FINEST_TILE;
    while side < WIDEST_TILE {
        let mut tiles = Tiles::new(side);
        let mut ways =
            pieces.iter().flat_map(|(ways, surface)| ways.iter().map(move |way| (way, surface)));
        if ways.try_for_each(|(way, surface)| tiles.lay(way, *surface, MOST_TILES)).is_some() {
            let mut floors = Floors::new(origin);
            add_faces(&tiles, &mut floors);
            if floors.count() <= MOST_FACES {
                floors.storeys = storeys(&tiles);
                return floors;
            }
        }
        side *= 2.0;
    }
    Floors::new(origin)
}

/// The pieces of all paths by surface, with one surface for those on the same floor or flight.
fn agreed<'a>(grounds: &[&'a PathGround]) -> Vec<(Vec<&'a PathPiece>, Surface)> {
    let mut levels = BTreeMap::<i64, f64>::new();
    let mut level = |height: f64| {
        let band = (height / SAME_FLOOR).round() as i64;
        let mut near = levels.range(band - 1..=band + 1).map(|(_, &level)| level);
        let known = near.find(|level| (level - height).abs() <= SAME_FLOOR);
        known.unwrap_or_else(|| *levels.entry(band).or_insert(height))
    };
    let mut flights = SharedFlights::default();
    let mut pieces = Vec::new();
    for ground in grounds {
        for run in Vec::from_iter(ground.ways()).chunk_by(|a, b| a.1 == b.1) {
            let ways = Vec::from_iter(run.iter().map(|&(way, _)| way));
            let own = *run[0].1;
            let surface = if own.is_level() { Surface::level(level(own.low)) } else { own };
            let flight = own.riser.map(|_| flights.join(&ways, own));
            pieces.push((ways, surface, flight));
        }
    }
    let shared = |flight: Option<usize>| flight.map(|index| flights.all[index].0);
    pieces.into_iter().map(|(ways, own, flight)| (ways, shared(flight).unwrap_or(own))).collect()
}

/// One path cannot tell which way its stairs face if it crosses them at a slant, but several can.
#[derive(Default)]
struct SharedFlights {
    /// Each flight, with the places that it is fitted to.
    all: Vec<(Surface, Vec<Vec3>)>,
    cubes: HashMap<[i64; 3], Vec<usize>>,
}

impl SharedFlights {
    /// The index of the flight that some ways are on, which is new if they fit no other.
    fn join(&mut self, ways: &[&PathPiece], own: Surface) -> usize {
        let on_plane = |place: Vec3| Vec3 { y: own.plane.height(place), ..place };
        let places = [ways[0].ends[0], ways[ways.len() / 2].ends[0], ways[ways.len() - 1].ends[1]]
            .map(on_plane);
        let cube = <[f64; 3]>::from(places[1] / FLIGHT_CUBE).map(|at| at.floor() as i64);
        let around = (0..27)
            .map(|at| [cube[0] + at % 3 - 1, cube[1] + at / 3 % 3 - 1, cube[2] + at / 9 - 1]);
        for &index in around.filter_map(|cube| self.cubes.get(&cube)).flatten() {
            let (flight, known) = &mut self.all[index];
            // A path that starts or ends on the stairs knows only some of them.
            let is_within =
                own.low > flight.low - SAME_FLIGHT && own.high < flight.high + SAME_FLIGHT;
            if !is_within || own.plane.gradient.dot(flight.plane.gradient) <= 0.0 {
                continue;
            }
            let both = [&known[..], &places].concat();
            let plane = Incline::fit(&both);
            if plane.miss(&both) <= SAME_FLIGHT {
                if both.len() <= MOST_PLACES {
                    (flight.plane, *known) = (plane, both);
                }
                return index;
            }
        }
        let listed = self.cubes.entry(cube).or_default();
        listed.extend((listed.len() < MOST_FLIGHTS).then_some(self.all.len()));
        self.all.push((own, places.to_vec()));
        self.all.len() - 1
    }
}

/// The heights of the largest floors that are a storey apart, rising. Landings lose to them.
fn storeys(tiles: &Tiles) -> Vec<f64> {
    let surfaces = tiles.layers.values().flatten().map(|tile| tile.surface);
    let mut heights = Vec::from_iter(surfaces.filter(Surface::is_level).map(|floor| floor.low));
    heights.sort_by(f64::total_cmp);
    let mut floors = Vec::from_iter(heights.chunk_by(|a, b| a == b));
    floors.retain(|floor| floor.len() as f64 * tiles.side.powi(2) >= STOREY_AREA);
    floors.sort_by_key(|floor| std::cmp::Reverse(floor.len()));
    let mut storeys = Vec::<f64>::new();
    for height in floors.into_iter().map(|floor| floor[0]) {
        let is_apart = storeys.iter().all(|storey| (storey - height).abs() >= STOREY_HEIGHT);
        storeys.extend((is_apart && storeys.len() < MOST_STOREYS).then_some(height));
    }
    storeys.sort_by(f64::total_cmp);
    storeys
}
