//! Opens an archive, then evaluates it.

use std::ops::Range;
use throng::{
    Aim, Archive, Buffer, Clip, ClipSet, Contact, Crowd, Feet, Goal, Intent, Layout, Limb,
    Locomotion, Matching, MotionSearch, Play, Program, ProgramBuilder, Result, RootMotion, Simd,
    Slot, TwoBoneIk, Waypoint,
};
use throng_asset::Asset;
use throng_formats as records;
use xxhash_rust::xxh3::xxh3_64;

/// The size of the header, and of a row of the section table.
const ROW: usize = 32;
/// The header's checksum is made anew, so its first byte is free to choose what is evaluated.
pub const CHOICE: usize = 24;
/// The choice that plays a stored graph.
pub const GRAPH: u8 = 10;
/// The last choice, which searches a motion database.
pub const SEARCH: u8 = 11;
/// How many choices there are.
pub const CHOICES: u8 = SEARCH + 1;
/// The name of the mask, profile, socket, layer, graph and database in the seeds.
pub const PART: &str = "part";

pub fn run(bytes: &[u8]) {
    let _ = Archive::from_bytes(bytes);
    let Some(repaired) = repair(bytes) else { return };
    let Ok(archive) = Archive::from_bytes(&repaired) else { return };
    let _ = archive.verify();
    let _ = archive.skeleton().rest_pose();
    match bytes[CHOICE] % CHOICES {
        0 => drop(decode(&repaired)),
        choice => drop(evaluate(&archive, choice)),
    }
}

/// Makes the lengths and checksums true, so that a mutation reaches what they guard.
fn repair(bytes: &[u8]) -> Option<Vec<u8>> {
    let number = |at: Range<usize>| {
        Some(bytes.get(at)?.iter().rfold(0usize, |sum, &byte| sum << 8 | usize::from(byte)))
    };
    let sections = number(12..16)?;
    let table = ROW..ROW + sections * ROW;
    bytes.get(table.clone())?;
    let mut out = bytes.to_vec();
    let put = |out: &mut [u8], at: usize, value: u64| {
        out[at..at + 8].copy_from_slice(&value.to_le_bytes());
    };
    for row in table.clone().step_by(ROW) {
        let rest = bytes.get(number(row + 8..row + 16)?..)?;
        let is_last = row + ROW == table.end;
        let section = if is_last { rest } else { rest.get(..number(row + 16..row + 24)?)? };
        put(&mut out, row + 16, section.len() as u64);
        put(&mut out, row + 24, xxh3_64(section));
    }
    put(&mut out, 16, bytes.len() as u64);
    let checksum = xxh3_64(&[&out[..CHOICE], &out[table]].concat());
    put(&mut out, CHOICE, checksum);
    Some(out)
}

/// What the program's commands do with an archive.
fn decode(bytes: &[u8]) -> Option<Vec<u8>> {
    let archive = records::Archive::open(records::Storage::copy(bytes).ok()?).ok()?;
    // A clip in which nothing moves may rightly have a million frames.
    archive.clips().iter().all(|clip| clip.frames < 256).then_some(())?;
    let asset = Asset::decode(&archive).ok()?;
    throng_files::export::export(asset, &throng_asset::Quiet).ok()?.into_bytes().ok()
}

fn evaluate(archive: &Archive, choice: u8) -> Result<()> {
    let skeleton = archive.skeleton();
    let (additives, plain): (Vec<_>, Vec<_>) =
        archive.clips().take(8).partition(|clip| clip.additive().is_some());
    let (set, mut builder) = (ClipSet::new(plain)?, Program::builder(&skeleton));
    let slots = [builder.slot(&set), builder.slot(&set)];
    builder.blend_slots(&slots);
    let mut playing = Vec::from_iter(slots.into_iter().zip(set.clips().iter().cloned().cycle()));
    let start = extend(&mut builder, archive, choice, additives, &mut playing)?;

    let layout = match choice {
        1 => Layout::skin(0),
        2 => Layout::sockets(&[archive.socket(PART)?]),
        _ => Layout::palette(),
    };
    let levels = Vec::from_iter(Simd::supported());
    let mut crowd = Crowd::builder(&builder.build()?, 2)
        .output(layout)
        .bodies(archive.bodies().take(usize::from(choice % 2)))
        .root_motion(RootMotion::Apply)
        .simd(levels[usize::from(choice) % levels.len()])
        .threads(1)
        .build()?;
    let pair = [crowd.spawn()?, crowd.spawn()?];
    for (slot, clip) in &playing {
        crowd.play(pair[0], *slot, Play::looping(clip))?;
        crowd.play(pair[1], *slot, Play::once(clip).speed(-3.0).time(1e9))?;
    }
    let _ = crowd.set_body(pair[1], 1);
    start(&mut crowd, pair)?;
    let mut out = crowd.new_buffer(0)?;
    for seconds in [0.02, 100.0] {
        crowd.frame(seconds, [Buffer::new(&mut out)])?.run();
    }
    Ok(())
}

type Start = Box<dyn Fn(&mut Crowd, [throng::Character; 2]) -> Result<()>>;

/// Adds the chosen operation, and gives the calls that turn it on.
fn extend(
    builder: &mut ProgramBuilder,
    archive: &Archive,
    choice: u8,
    additives: Vec<Clip>,
    playing: &mut Vec<(Slot, Clip)>,
) -> Result<Start> {
    match choice {
        2 => {
            let deltas = ClipSet::new(additives)?;
            let slot = builder.slot(&deltas);
            playing.push((slot, deltas.clips()[0].clone()));
            builder.sample(slot).additive(slot, Some(&archive.mask(PART)?));
            builder.rest().transition(0.5, Some(&archive.profile(PART)?));
        }
        3 => archive.mirror_maps().take(1).for_each(|map| _ = builder.mirror(&map, 1.0)),
        4 => archive.retarget_maps().take(1).for_each(|map| _ = builder.retarget(&map)),
        5 => {
            let setting = archive.layer(PART)?;
            let layer = builder.layer(std::slice::from_ref(&setting));
            return Ok(Box::new(move |crowd, [first, _]| {
                crowd.set_layer(first, layer, Some(&setting), 0.1)
            }));
        }
        6 => _ = builder.plant_feet(Feet::default().shuffle()),
        7 => {
            let reach = builder.two_bone_ik(&TwoBoneIk::limb(Limb::LeftArm));
            let look = builder.aim(&Aim::new(&[("spine", 0.5), ("head", 1.0)]));
            return Ok(Box::new(move |crowd, [first, _]| {
                crowd.set_goal(first, reach, Goal::at([0.3, 1.0, 0.3]))?;
                crowd.set_goal(first, look, Goal::at([1.0, 1.0, 1.0]))
            }));
        }
        8 => {
            let limbs = Matching::default().limb(Limb::Pelvis, None).limb(Limb::LeftArm, None);
            builder.match_contacts(&limbs.master("hips"));
            return Ok(Box::new(|crowd, [first, second]| {
                let partner = crowd.partner(second)?;
                crowd.set_contact(first, Limb::LeftArm, Some(Contact::new(&partner, "hips")))
            }));
        }
        9 => {
            builder.locomotion(&Locomotion::new(archive.clips().take(8))?).transition(1.0, None);
            return Ok(Box::new(|crowd, [first, _]| {
                crowd.start_walking(first, Waypoint::at([0.0; 3]), [0.5, 0.0, 1.0], 7)
            }));
        }
        GRAPH => _ = builder.graph(&archive.graph(PART, &[])?).transition(1.0, None),
        SEARCH => {
            let search = MotionSearch::new(&archive.database(PART, &[])?);
            builder.motion_search(&search).transition(1.0, None);
            return Ok(Box::new(|crowd, [first, _]| {
                crowd.set_intent(first, Intent::velocity([0.5, 0.0, 1.0]))
            }));
        }
        _ => {}
    }
    Ok(Box::new(|_, _| Ok(())))
}
