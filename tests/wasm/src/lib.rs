//! Poses the frozen fixtures. `.ci/checks/targets` runs this natively, and as WebAssembly in Node.

use std::sync::OnceLock;
use throng::{
    Archive, Character, ClipSet, Crowd, Feet, Layout, Locomotion, MotionSearch, Play, Program,
    ProgramBuilder, Result, RootMotion, Simd, Waypoint,
};

const EVERYTHING: &[u8] = include_bytes!("../../fixtures/v1/everything.throng");
const TALL: &[u8] = include_bytes!("../../fixtures/v1/tall.throng");
const SMALL: &[u8] = include_bytes!("../../fixtures/codec2/small.throng");
const DATABASE: &[u8] = include_bytes!("../../fixtures/databases/people.throng");
/// More than one block of lanes, and not a whole number of them.
const PEOPLE: usize = 19;
const FRAMES: usize = 30;
const STEP: f32 = 0.04;

/// Runs a program on a crowd, and gives every bone's matrix in every tenth frame. `tell` is called for
/// each character before each frame, with the numbers of both.
fn run(
    archive: &Archive,
    program: ProgramBuilder,
    mut tell: impl FnMut(&mut Crowd, Character, usize, usize) -> Result<()>,
) -> Result<Vec<f32>> {
    let builder =
        Crowd::builder(&program.build()?, PEOPLE).bodies(archive.bodies()).simd(Simd::Portable);
    let mut crowd =
        builder.root_motion(RootMotion::Apply).output(Layout::bones().in_world_space()).build()?;
    let people = (0..PEOPLE).map(|_| crowd.spawn()).collect::<Result<Vec<_>>>()?;
    let (mut buffer, mut all) = (crowd.new_buffer(0)?, Vec::new());
    for frame in 0..FRAMES {
        for (index, &person) in people.iter().enumerate() {
            crowd.set_body(person, index % (archive.bodies().len() + 1))?;
            tell(&mut crowd, person, index, frame)?;
        }
        crowd.update(STEP, &mut buffer)?;
        all.extend(buffer.iter().filter(|_| frame % 10 == 9));
    }
    Ok(all)
}

/// Every whole clip of `source`, carried onto the archive's skeleton if it has another.
fn clips(archive: &Archive, source: &Archive) -> Result<Vec<f32>> {
    let set = ClipSet::new(source.clips().filter(|clip| clip.additive().is_none()))?;
    let mut program = Program::builder(&archive.skeleton());
    let slot = program.slot(&set);
    program.sample(slot);
    if source.skeleton() != archive.skeleton() {
        program.retarget(&archive.retarget_map("from tall")?);
    }
    run(archive, program, |crowd, person, index, frame| {
        let play = Play::looping(&set.clips()[index % set.clips().len()]).time(0.13 * index as f32);
        if frame == 0 { crowd.play(person, slot, play) } else { Ok(()) }
    })
}

/// The stored graph, which uses a mask, a profile, a layer and a mirror map.
fn graph(archive: &Archive) -> Result<Vec<f32>> {
    let mut program = Program::builder(&archive.skeleton());
    program.graph(&archive.graph("person", &[])?);
    run(archive, program, |crowd, person, index, frame| {
        crowd.set_parameter(person, crowd.program().parameter("go")?, f32::from(frame >= index))
    })
}

/// People who go straight on, each at a speed of their own, with planted feet.
fn walkers(archive: &Archive, mut program: ProgramBuilder) -> Result<Vec<f32>> {
    program.plant_feet(Feet::default());
    run(archive, program, |crowd, person, index, frame| {
        let speed = 0.6 + 0.05 * index as f32;
        let waypoint = Waypoint::at([0.0, 0.0, speed * STEP * frame as f32]);
        match frame {
            0 => crowd.start_walking(person, waypoint, [0.0, 0.0, speed], index as u64),
            _ => crowd.walk_to(person, waypoint),
        }
    })
}

/// The matrices of every case, one after another.
pub fn poses() -> Result<Vec<f32>> {
    let [everything, tall, small, database] =
        [EVERYTHING, TALL, SMALL, DATABASE].map(Archive::from_bytes);
    let (everything, tall, small, database) = (everything?, tall?, small?, database?);
    [&everything, &tall, &small, &database].into_iter().try_for_each(Archive::verify)?;
    let (mut walking, mut searching) =
        (Program::builder(&small.skeleton()), Program::builder(&database.skeleton()));
    walking.locomotion(&Locomotion::new(small.clips())?);
    searching.motion_search(&MotionSearch::new(&database.database("people", &[])?));
    let cases = [
        clips(&everything, &everything)?,
        clips(&everything, &tall)?,
        clips(&small, &small)?,
        graph(&everything)?,
        walkers(&small, walking)?,
        walkers(&database, searching)?,
    ];
    Ok(cases.concat())
}

fn kept_poses() -> &'static [f32] {
    static POSES: OnceLock<Vec<f32>> = OnceLock::new();
    POSES.get_or_init(|| poses().unwrap_or_default())
}

/// Where the poses lie in the module's memory.
#[unsafe(no_mangle)]
pub extern "C" fn poses_start() -> *const f32 {
    kept_poses().as_ptr()
}

/// How many numbers they are, or 0 after an error.
#[unsafe(no_mangle)]
pub extern "C" fn poses_length() -> usize {
    kept_poses().len()
}

/// Whether what WebAssembly cannot do is an error and no trap: files, and sizes beyond 32 bits.
#[unsafe(no_mangle)]
pub extern "C" fn refuses_what_it_cannot_do() -> bool {
    let Ok(archive) = Archive::from_bytes(SMALL) else { return false };
    let mut program = Program::builder(&archive.skeleton());
    program.rest();
    let Ok(program) = program.build() else { return false };
    let wide = Layout::bones().only(&[0; 200]);
    let large = Crowd::builder(&program, 1_000_000).output(wide).build();
    Archive::read("people.throng").is_err()
        && Archive::from_bytes(&SMALL[..SMALL.len() / 2]).is_err()
        && Crowd::builder(&program, 16_000_000).build().is_err()
        && large.is_ok_and(|crowd| crowd.new_buffer(0).is_err())
}
