//! What bodies, lagging and first searches cost.
//!
//! `cargo bench --bench crowds -- [ARCHIVE] [bodies|lag]` builds and poses 1,000 bodies with a
//! program that layers, mirrors, matches and plants feet, and times culled walkers who lag. With
//! `spawn` it times instead the frame in which 10,000 characters of a motion search appear.

use std::time::Instant;
use throng::{
    Archive, Body, Crowd, Feet, Layer, Limb, Locomotion, Mask, Matching, MotionSearch, Program,
    ProgramBuilder, Sliders, Waypoint,
};
use throng_asset::{Asset, Quiet};
use throng_formats::Storage;
use throng_rigging::maps;

const BODIES: usize = 1000;
const WALKERS: usize = 4096;
const FRAMES: usize = 64;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn walking(archive: &Archive) -> Outcome<ProgramBuilder> {
    let mut program = Program::builder(&archive.skeleton());
    program.locomotion(&Locomotion::new(archive.clips())?);
    Ok(program)
}

/// A program that is compiled in forty variants for each level of detail.
fn full_program(archive: &Archive) -> Outcome<Program> {
    let (mut program, skeleton) = (walking(archive)?, archive.skeleton());
    let held = Layer::new(&archive.clips().last().ok_or("the archive has no clip")?);
    let (upper, arm) =
        (Mask::upper_body(&skeleton, 0)?, Mask::subtree(&skeleton, "rightUpperArm", 0)?);
    program.layer(&[
        held.clone().chain("upper", &upper, Sliders::HOLD),
        held.clone().chain("upper", &upper, Sliders { local: 1.0, ..Sliders::HOLD }),
        held.chain("arm", &arm, Sliders::HOLD),
    ]);
    for name in ["mirrored", "mirrored again"] {
        let switch = program.parameter(name, 0.0);
        program.mirror(&archive.mirror_map("")?, switch);
    }
    program.match_contacts(&Matching::default().limb(Limb::RightArm, None).master("rightHand"));
    program.plant_feet(Feet::default().shuffle());
    Ok(program.build()?)
}

fn bodies(archive: &Archive, details: usize) -> Outcome<()> {
    let (start, skeleton) = (Instant::now(), archive.skeleton());
    let body = |body: usize| {
        let factor =
            |bone: usize| 0.85 + 0.3 * ((body * 7919 + bone * 104_729) % 1009) as f32 / 1009.0;
        Body::stretched(
            &body.to_string(),
            &skeleton,
            &Vec::from_iter((0..skeleton.bone_count()).map(factor)),
        )
    };
    let bodies = (0..BODIES).map(body).collect::<Result<Vec<_>, _>>()?;
    let mut builder = Crowd::builder(&full_program(archive)?, BODIES).bodies(bodies);
    let mut kept = Mask::subtree(&skeleton, "hips", 0)?;
    for dropped in ["leftHand", "rightHand", "neck"].into_iter().take(details - 1) {
        kept = kept.without(dropped, 0)?;
        builder = builder.detail(&kept);
    }
    let mut crowd = builder.build()?;
    for body in 1..=BODIES {
        let character = crowd.spawn()?;
        crowd.set_body(character, body)?;
    }
    crowd.update(0.0, &mut crowd.new_buffer(0)?)?;
    let seconds = start.elapsed().as_secs_f64();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim();
    println!(
        "{BODIES} bodies, levels of detail: {details}: built and posed in {seconds:.2} s; peak memory {peak}"
    );
    Ok(())
}

#[derive(Clone, Copy)]
struct Place([f32; 3]);

impl From<Place> for Waypoint {
    fn from(place: Place) -> Self {
        Self::at(place.0)
    }
}

#[inline(never)]
fn lagging_frame(crowd: &mut Crowd, places: &mut [Place], palettes: &mut [f32]) -> Outcome<()> {
    places.iter_mut().for_each(|place| place.0[2] += 0.02);
    crowd.walk_all(places)?;
    Ok(crowd.update(1.0 / 60.0, palettes)?)
}

fn lag(archive: &Archive) -> Outcome<()> {
    let mut program = walking(archive)?;
    program.plant_feet(Feet::default().shuffle());
    let mut crowd =
        Crowd::builder(&program.build()?, WALKERS).threads(1).advance_interval(8).build()?;
    let (mut places, mut palettes) = (vec![Place([0.0; 3]); WALKERS], crowd.new_buffer(0)?);
    for seed in 0..WALKERS as u64 {
        let character = crowd.spawn()?;
        crowd.start_walking(character, Waypoint::at([0.0; 3]), [0.0, 0.0, 1.2], seed)?;
        crowd.set_culled(character, true)?;
    }
    // Those who have just been set going do not lag at first.
    (0..16).try_for_each(|_| crowd.update(0.0, &mut palettes))?;
    let start = Instant::now();
    (0..FRAMES).try_for_each(|_| lagging_frame(&mut crowd, &mut places, &mut palettes))?;
    let each = start.elapsed().as_secs_f64() * 1e9 / (WALKERS * FRAMES) as f64;
    println!(
        "{WALKERS} culled walkers, {FRAMES} frames, a step in one of eight: {each:.1} ns each"
    );
    Ok(())
}

/// Everyone spawns at once, goes their own way at 0 to 3 m/s for a second, and leaves. The first
/// round only brings the memory in.
fn spawn(archive: &Archive) -> Outcome<()> {
    const PEOPLE: usize = 10_000;
    let name = archive.database_names().next().ok_or("the archive has no motion database")?;
    let mut program = Program::builder(&archive.skeleton());
    program.motion_search(&MotionSearch::new(&archive.database(name, &[])?));
    program.plant_feet(Feet::default());
    let mut crowd = Crowd::builder(&program.build()?, PEOPLE).threads(1).build()?;
    let mut palettes = crowd.new_buffer(0)?;
    let velocity = |index: usize| {
        let (sine, cosine) = (index as f32).sin_cos();
        [sine, 0.0, cosine].map(|part| part * 3.0 * index as f32 / PEOPLE as f32)
    };
    for round in 0..6 {
        let mut people = Vec::new();
        for index in 0..PEOPLE {
            people.push(crowd.spawn()?);
            crowd.start_walking(
                people[index],
                Waypoint::at([0.0; 3]),
                velocity(index),
                index as u64,
            )?;
        }
        let mut times = Vec::new();
        for frame in 0..FRAMES {
            for (index, &person) in people.iter().enumerate() {
                let place = velocity(index).map(|part| part * frame as f32 / 60.0);
                crowd.walk_to(person, Waypoint::at(place))?;
            }
            let start = Instant::now();
            crowd.update(1.0 / 60.0, &mut palettes)?;
            times.push(start.elapsed().as_secs_f64() * 1e9 / PEOPLE as f64);
        }
        let first = times[0];
        times.sort_by(f64::total_cmp);
        if round > 0 {
            println!(
                "{first:.0} ns each in the first frame, {:.0} in the median",
                times[FRAMES / 2]
            );
        }
        people.into_iter().try_for_each(|person| crowd.remove(person))?;
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let words = Vec::from_iter(std::env::args().skip(1));
    let path = words.iter().find(|word| word.ends_with(".throng"));
    if words.iter().any(|word| word == "spawn") {
        return spawn(&match path {
            Some(path) => Archive::read(path)?,
            None => throng_bake::humanoid_with_takes().to_archive()?,
        });
    }
    let mut asset = match path {
        Some(path) => {
            Asset::decode(&throng_formats::Archive::open(Storage::copy(&std::fs::read(path)?)?)?)?
        }
        None => throng_samples::humanoid::asset(),
    };
    asset.rig.mirrors = vec![maps::mirror_map(&asset, None, &Quiet)?];
    let archive = Archive::from_bytes(&asset.to_bytes()?)?;
    if !words.iter().any(|word| word == "lag") {
        [1, 4].into_iter().try_for_each(|details| bodies(&archive, details))?;
    }
    if words.iter().any(|word| word == "bodies") { Ok(()) } else { lag(&archive) }
}
