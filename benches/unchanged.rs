//! Crowds of walkers that use only the API of version 0.1.0, so that the same source can be timed
//! against any release.
//!
//! `cargo bench --bench unchanged -- ARCHIVE CASE [CHARACTERS] [FRAMES] [avx2]` prints the median
//! frame's nanoseconds for each character, on one thread. The archive needs an idle and a gait.

use std::time::Instant;
use throng::{
    Aim, AlignedBuffer, Archive, Body, Buffer, Character, Clip, Crowd, Feet, Goal, GoalSlot, Graph,
    GroundPoint, Layer, LayerSlot, Layout, Locomotion, Machine, Mask, Motion, Parameter, Program,
    Simd, Sliders, Socket, Transform, Transition, Waypoint,
};

const CASES: [&str; 5] = ["culled", "culled-idle-parts", "posed", "posed-idle-parts", "city"];
const FRAME_SECONDS: f32 = 1.0 / 60.0;
const WARM_UP_FRAMES: usize = 3;
/// In the city, everyone gestures or sits once in this many frames, for `ACT_FRAMES`.
const FRAMES_BETWEEN_ACTS: usize = 1200;
const ACT_FRAMES: usize = 120;
const FADE_FRAMES: usize = 15;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The handles of the parts that come on top of walking.
#[derive(Clone, Copy)]
struct Acts {
    weight: Parameter,
    sits: Parameter,
    hands: LayerSlot,
    gaze: Option<GoalSlot>,
}

/// Someone who goes round a circle.
struct Walker {
    character: Character,
    centre: [f32; 2],
    spoke: [f32; 2],
    /// The cosine and sine of the angle that a frame adds.
    turn: [f32; 2],
}

struct Town {
    crowd: Crowd,
    buffers: [AlignedBuffer; 2],
    walkers: Vec<Walker>,
    waypoints: Vec<Waypoint>,
    acts: Option<Acts>,
    held: Layer,
    case: String,
}

/// A number from 0 to 1 that follows from a row and a purpose.
fn share(row: usize, purpose: u64) -> f32 {
    let mixed = (row as u64 * 8 + purpose + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f32 / (1 << 24) as f32
}

fn program(archive: &Archive, case: &str, held: &Layer) -> Outcome<(Program, Option<Acts>)> {
    let mut program = Program::builder(&archive.skeleton());
    program.locomotion(&Locomotion::new(archive.clips())?);
    let acts = case.contains("idle-parts") || case == "city";
    let acts = acts.then(|| {
        let machine = Machine::new("acts")
            .state("gesture", Motion::clip(&named_or_last(archive, "wave")))
            .state("sit", Motion::clip(&named_or_last(archive, "idle")))
            .transition(Transition::new("gesture", "sit", 0.25).above("sits", 0.5))
            .transition(Transition::new("sit", "gesture", 0.25).below("sits", 0.5));
        let [weight, sits] = ["acts", "sits"].map(|name| program.parameter(name, 0.0));
        program.graph(&Graph::machine(machine)).transition(weight, None);
        let hands = program.layer(std::slice::from_ref(held));
        let neck = Aim::new(&[("neck", 0.5), ("head", 1.0)]);
        Acts { weight, sits, hands, gaze: (case == "city").then(|| program.aim(&neck)) }
    });
    program.plant_feet(Feet::default().shuffle());
    Ok((program.build()?, acts))
}

fn named_or_last(archive: &Archive, name: &str) -> Clip {
    archive.clip(name).ok().or(archive.clips().last()).expect("locomotion has found a clip")
}

impl Town {
    fn new(archive: &Archive, case: &str, count: usize, simd: Simd) -> Outcome<Self> {
        let skeleton = archive.skeleton();
        let upper = Mask::upper_body(&skeleton, 0)?;
        let held =
            Layer::new(&named_or_last(archive, "carry")).chain("upper", &upper, Sliders::HOLD);
        let (program, acts) = program(archive, case, &held)?;
        let grip = Socket::new("grip", &skeleton, "rightHand", Transform::IDENTITY)?;
        let mut builder = Crowd::builder(&program, count).simd(simd).threads(1);
        builder = builder.output(Layout::palette()).output(Layout::sockets(&[grip]));
        if case == "city" {
            let factors = |body: usize| vec![0.86 + 0.04 * body as f32; skeleton.bone_count()];
            let bodies = (0..8).map(|body| Body::stretched("", &skeleton, &factors(body)));
            let all = Mask::subtree(&skeleton, "hips", 0)?;
            let no_hands = all.without("leftHand", 0)?.without("rightHand", 0)?;
            let no_head = no_hands.clone().without("neck", 0)?;
            builder = builder.bodies(bodies.collect::<Result<Vec<_>, _>>()?);
            builder = builder.detail(&no_hands).detail(&no_head);
        }
        let crowd = builder.build()?;
        let mut town = Self {
            buffers: [crowd.new_buffer(0)?, crowd.new_buffer(1)?],
            waypoints: vec![Waypoint::at([0.0; 3]); count],
            walkers: Vec::new(),
            case: case.to_owned(),
            crowd,
            acts,
            held,
        };
        for row in 0..count {
            let walker = town.enter(row)?;
            town.walkers.push(walker);
        }
        Ok(town)
    }

    fn enter(&mut self, row: usize) -> Outcome<Walker> {
        let (crowd, radius, speed) =
            (&mut self.crowd, 5.0 + 20.0 * share(row, 0), 3.0 * share(row, 1));
        let (character, centre) = (crowd.spawn()?, [2, 3].map(|axis| 200.0 * share(row, axis)));
        let start = Waypoint::at([centre[0] + radius, 0.0, centre[1]]);
        crowd.start_walking(character, start, [0.0, 0.0, speed], row as u64)?;
        crowd.set_culled(character, self.case.starts_with("culled"))?;
        if let Some(Acts { hands, gaze: Some(gaze), .. }) = self.acts {
            let level = [0.05, 0.2].iter().filter(|&&edge| share(row, 4) > edge).count();
            crowd.set_culled(character, share(row, 5) > 0.25)?;
            crowd.set_detail(character, level)?;
            crowd.set_interval(character, 1 << level)?;
            crowd.set_body(character, 1 + row % 8)?;
            crowd.set_layer(character, hands, (share(row, 6) < 0.2).then_some(&self.held), 0.0)?;
            if share(row, 7) < 0.1 {
                crowd.set_goal(character, gaze, Goal::at([centre[0], 1.6, centre[1]]))?;
            }
        }
        let (sin, cos) = (speed * FRAME_SECONDS / radius).sin_cos();
        Ok(Walker { character, centre, spoke: [radius, 0.0], turn: [cos, sin] })
    }

    /// Fades some people into and out of their acts, and replaces one in a thousand.
    fn live(&mut self, acts: Acts, frame: usize) -> Outcome<()> {
        let count = self.walkers.len();
        for age in (0..=FADE_FRAMES).chain(ACT_FRAMES - FADE_FRAMES..=ACT_FRAMES) {
            let weight = age.min(ACT_FRAMES - age) as f32 / FADE_FRAMES as f32;
            let first = (frame + FRAMES_BETWEEN_ACTS - age) % FRAMES_BETWEEN_ACTS;
            for row in (first..count).step_by(FRAMES_BETWEEN_ACTS) {
                let character = self.walkers[row].character;
                self.crowd.set_parameter(character, acts.weight, weight)?;
                self.crowd.set_parameter(character, acts.sits, (row % 2) as f32)?;
            }
        }
        for row in (frame % 1000..count).step_by(1000) {
            self.crowd.remove(self.walkers[row].character)?;
            self.walkers[row] = self.enter(row)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn frame(&mut self, frame: usize) -> Outcome<()> {
        if let Some(acts) = self.acts.filter(|acts| acts.gaze.is_some()) {
            self.live(acts, frame)?;
        }
        for (walker, waypoint) in self.walkers.iter_mut().zip(&mut self.waypoints) {
            let ([x, z], [cos, sin]) = (walker.spoke, walker.turn);
            walker.spoke = [x * cos - z * sin, x * sin + z * cos];
            *waypoint = Waypoint::at([walker.centre[0] + x, 0.0, walker.centre[1] + z]);
        }
        self.crowd.walk_all(&self.waypoints)?;
        let ground = |points: &mut [GroundPoint]| {
            points.iter_mut().for_each(|point| point.normal = [0.05, 1.0, 0.0]);
        };
        let buffers = self.buffers.each_mut().map(|buffer| Buffer::new(buffer));
        self.crowd.frame(FRAME_SECONDS, buffers)?.ground(&ground).run();
        Ok(())
    }
}

fn main() -> Outcome<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let Some([path, case]) = arguments.first_chunk().filter(|[_, case]| CASES.contains(&&**case))
    else {
        println!("give an archive and one of {CASES:?}");
        return Ok(());
    };
    let number =
        |index: usize, default| arguments.get(index).map_or(Ok(default), |word| word.parse());
    let (count, frames) = (number(2, 20_000)?, number(3, 200)?);
    let simd = if arguments.get(4).is_some() { Simd::Avx2 } else { Simd::best() };
    let mut town = Town::new(&Archive::read(path)?, case, count, simd)?;
    let mut times = Vec::new();
    for frame in 0..WARM_UP_FRAMES + frames {
        let start = Instant::now();
        town.frame(frame)?;
        times.push(start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    println!("{:.1}", times[times.len() / 2] * 1e9 / count as f64);
    Ok(())
}
