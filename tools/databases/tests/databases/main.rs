//! Databases of the built-in humanoid, whose motion is known.

mod coverage;
mod entries;
mod features;

use std::sync::LazyLock;
use throng_asset::motion::{RootMode, extract_root};
use throng_asset::{Asset, Clip, Quiet, RootKey};
use throng_databases::{DatabaseRecipe, Excerpt, add_mirror_map, build, checked_index};
use throng_formats::Rig;
use throng_formats::database::{EncodedDatabase, Entry, FEATURES};

static FIGURE: LazyLock<Asset> = LazyLock::new(|| {
    let mut asset = throng_samples::humanoid::asset();
    // The seat is behind the root, and a database needs the root under the hips.
    let sit = asset.clips.iter_mut().find(|clip| clip.info.name == "sit").unwrap();
    extract_root(&asset.rig, sit, RootMode::Smooth);
    add_mirror_map(&mut asset.rig, asset.clips.iter().flat_map(Clip::names));
    asset
});

fn rig() -> &'static Rig {
    &FIGURE.rig
}

fn clip(name: &str) -> &'static Clip {
    FIGURE.clips.iter().find(|clip| clip.info.name == name).unwrap()
}

/// A standing figure that glides along a path, at 30 frames a second.
fn gliding(frames: usize, path: impl Fn(f64) -> RootKey) -> Clip {
    let poses = vec![clip("idle").poses[0].clone(); frames + 1];
    let root = Some((0..=frames).map(|frame| path(frame as f64 / 30.0)).collect());
    Clip { root, ..Clip::new("glide", frames as f32 / 30.0, poses) }
}

/// A left turn at 1 m/s and 90° a second.
fn circle(seconds: f64) -> RootKey {
    let rate = 90_f64.to_radians();
    let yaw = rate * seconds;
    RootKey { x: (1.0 - yaw.cos()) / rate, z: yaw.sin() / rate, yaw }
}

fn recipe<'a>(excerpts: impl IntoIterator<Item = Excerpt<'a>>) -> DatabaseRecipe<'a> {
    DatabaseRecipe { excerpts: excerpts.into_iter().collect(), ..DatabaseRecipe::new("people", []) }
}

#[track_caller]
fn built<'a>(excerpts: impl IntoIterator<Item = Excerpt<'a>>) -> EncodedDatabase {
    build(rig(), &recipe(excerpts), &Quiet).unwrap()
}

/// The features of each frame of the first entry that passes a test, in metres and seconds.
fn features(database: &EncodedDatabase, test: impl Fn(&Entry) -> bool) -> Vec<[f32; FEATURES]> {
    let record = &database.record;
    let index = checked_index(record, &database.words).unwrap();
    let entry = record.entries.iter().position(test).unwrap();
    let first: u32 = record.entries[..entry].iter().map(Entry::frames).sum();
    let read = |frame: u32| {
        std::array::from_fn(|at| match record.factors[at] {
            0.0 => record.means[at],
            factor => record.means[at] + f32::from(index.features(first + frame)[at]) / factor,
        })
    };
    (0..record.entries[entry].frames()).map(read).collect()
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    let error = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(error <= tolerance, "off by {error}: {found:?} is not {expected:?}");
}
