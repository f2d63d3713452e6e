//! Motion search, on the built-in person's takes and on real captures.

mod corpus;
mod crowds;
mod driving;
mod entries;
mod refusals;

use crate::support::Point;
use std::sync::LazyLock;
use throng::{
    Archive, Character, Crowd, CrowdBuilder, Database, Feet, Intent, Layout, MotionSearch, Program,
    Waypoint,
};
use throng_asset::{Asset, Clip, Quiet, archive_with_databases};
use throng_databases::DatabaseRecipe;
use throng_formats::database::EncodedDatabase;
use throng_samples::humanoid;

const FRAME: f32 = 1.0 / 60.0;

/// The built-in person with its takes, and their database.
static TAKES: LazyLock<(Asset, EncodedDatabase)> =
    LazyLock::new(|| humanoid::with_takes().unwrap());

fn stored(asset: &Asset, database: EncodedDatabase) -> Archive {
    let bytes = archive_with_databases(&asset.rig, &asset.encode_clips(), &[database]).unwrap();
    Archive::from_bytes(&bytes).unwrap()
}

fn archive() -> &'static Archive {
    static ARCHIVE: LazyLock<Archive> = LazyLock::new(|| stored(&TAKES.0, TAKES.1.clone()));
    &ARCHIVE
}

fn people() -> Database {
    archive().database("people", &[]).unwrap()
}

fn take(name: &str) -> Clip {
    TAKES.0.clips.iter().find(|clip| clip.info.name == name).unwrap().clone()
}

/// An archive of some clips of the built-in rig, with a database of them that `edit` has changed.
fn archive_of(clips: Vec<Clip>, edit: impl FnOnce(&mut DatabaseRecipe)) -> Archive {
    let asset = Asset { rig: TAKES.0.rig.clone(), clips };
    let mut recipe = DatabaseRecipe::new("people", &asset.clips);
    edit(&mut recipe);
    stored(&asset, throng_databases::build(&asset.rig, &recipe, &Quiet).unwrap())
}

/// A crowd that writes every bone in world space.
fn crowd_of(
    database: &Database,
    search: &MotionSearch,
    planted: bool,
    count: usize,
) -> CrowdBuilder {
    let mut program = Program::builder(&database.skeleton());
    program.motion_search(search);
    if planted {
        program.plant_feet(Feet::default());
    }
    Crowd::builder(&program.build().unwrap(), count).output(Layout::bones().in_world_space())
}

/// A crowd with the usual search, and no planted feet.
fn plain(database: &Database, count: usize) -> CrowdBuilder {
    crowd_of(database, &MotionSearch::new(database), false, count)
}

/// Round a circle from the origin and along +Z, at some m/s and radians a second to the left.
fn circling(speed: f32, turn: f32) -> impl Fn(f32) -> Point + Copy {
    move |time| match turn == 0.0 {
        true => [0.0, 0.0, speed * time],
        false => {
            [1.0 - (turn * time).cos(), 0.0, (turn * time).sin()].map(|part| part * speed / turn)
        }
    }
}

/// A walk that speeds up, bends, stops and starts again, otherwise for each number.
fn wandering(number: usize) -> impl Fn(f32) -> Point + Copy {
    let (rate, bend) = (0.7 + 0.05 * (number % 7) as f32, 0.1 * (number % 5) as f32 - 0.2);
    move |time| circling(0.65, bend)(time - (rate * time + number as f32).sin() / rate + 3.0)
}

fn enter(crowd: &mut Crowd, path: impl Fn(f32) -> Point, seed: u64) -> Character {
    let (person, [from, to]) = (crowd.spawn().unwrap(), [0.0, FRAME].map(&path));
    let velocity = [0, 1, 2].map(|axis| (to[axis] - from[axis]) / FRAME);
    crowd.start_walking(person, Waypoint::at(from), velocity, seed).unwrap();
    person
}

/// Puts a character where a path is in a frame, and tells it the path ahead if that is `known`.
fn lead(
    crowd: &mut Crowd,
    person: Character,
    path: impl Fn(f32) -> Point,
    frame: usize,
    known: bool,
) {
    let time = frame as f32 * FRAME;
    crowd.walk_to(person, Waypoint::at(path(time))).unwrap();
    if known {
        let ahead = Intent::PATH_SECONDS.map(|seconds| path(time + seconds));
        crowd.set_intent(person, Intent::path(ahead)).unwrap();
    }
}

/// Leads one character along a path, and lets `look` see it and its bones after each frame.
fn follow(
    builder: CrowdBuilder,
    path: impl Fn(f32) -> Point + Copy,
    (frames, known): (usize, bool),
    mut look: impl FnMut(&mut Crowd, Character, &[f32], usize),
) {
    let mut crowd = builder.build().unwrap();
    let (person, mut out) = (enter(&mut crowd, path, 1), crowd.new_buffer(0).unwrap());
    for frame in 0..frames {
        lead(&mut crowd, person, path, frame, known);
        crowd.update(FRAME, &mut out).unwrap();
        look(&mut crowd, person, &out, frame);
    }
}
