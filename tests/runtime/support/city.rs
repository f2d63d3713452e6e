//! A second program with everything that walkers can do, and a script that makes them do it.

use throng::{
    Aim, AlignedBuffer, Archive, Buffer, Character, Clip, ClipSet, Contact, Crowd, CrowdBuilder,
    Feet, Goal, GoalSlot, Graph, HostPose, HostPoseSlot, Layout, Limb, Locomotion, Machine, Mask,
    Matching, Motion, OneShot, OneShotSlot, Parameter, Program, RootMotion, State, Style,
    Transform, Transition, Waypoint,
};
use throng_asset::motion::{Reference, make_additive};
use throng_formats::Additive;

use super::Everything;

const FRAME: f32 = 0.05;

pub struct City {
    pub archive: Archive,
    pub program: Program,
    pub sit: Parameter,
    pub gaze: GoalSlot,
    pub ragdoll: HostPoseSlot,
    /// For plain clips, and for additive ones.
    pub shots: [OneShotSlot; 2],
    pub styles: [Style; 3],
    pub seat: State,
    wave: Parameter,
    gestures: [Clip; 3],
    upper: Mask,
}

/// A city's crowd. Its characters are known by their numbers, whatever their rows.
pub struct Town {
    pub crowd: Crowd,
    pub people: Vec<Character>,
    /// Skins, packed heads, and placements.
    pub outputs: [AlignedBuffer; 3],
    pub frame: usize,
    pose: Vec<Transform>,
}

/// All that a frame says of one character.
#[derive(Debug, PartialEq)]
pub struct Report {
    /// Its rows of the outputs that were written, its root motion and its heading.
    pub bits: Vec<u32>,
    pub events: Vec<String>,
    pub state: String,
}

/// Unlike [`super::Dice`], it does not allocate.
fn roll(number: usize, frame: usize) -> usize {
    xxhash_rust::xxh3::xxh3_64(&((number as u64) << 32 | frame as u64).to_le_bytes()) as u32
        as usize
}

impl City {
    pub fn new() -> Self {
        Self::with_clips(|_| {})
    }

    /// On the built-in person, with its clips changed.
    pub fn with_clips(change: impl FnOnce(&mut Vec<throng_asset::Clip>)) -> Self {
        let mut asset = throng_samples::humanoid::asset();
        let mut delta = asset.clips.iter().find(|clip| clip.info.name == "wave").unwrap().clone();
        make_additive(
            &asset.rig,
            &mut delta,
            Additive::Local,
            Reference::Pose(&asset.clips[0].poses[0]),
        );
        delta.info.name = "delta".to_owned();
        asset.clips.push(delta);
        change(&mut asset.clips);
        let archive = Archive::from_bytes(&asset.to_bytes().unwrap()).unwrap();
        let (skeleton, clip) = (archive.skeleton(), |name| archive.clip(name).unwrap());
        let (upper, played) =
            (Mask::upper_body(&skeleton, 1).unwrap(), |name| Motion::clip(&clip(name)));

        let gaits = Locomotion::new(["idle", "walk", "run", "step_left", "step_right"].map(clip))
            .and_then(|gaits| gaits.style("old", [clip("walk_slow")]))
            .and_then(|gaits| gaits.style("carrying", [clip("carry")]));
        let seat = Machine::new("")
            .state("down", played("sit_down").speed(3.0))
            .state("seated", played("sit"))
            .state("up", played("stand_up").speed(3.0))
            .transition(Transition::new("down", "seated", 0.1).exit_at(1.0))
            .transition(Transition::new("seated", "up", 0.1).below("sit", 0.5));
        let machine = Machine::new("main")
            .state("walk", Motion::locomotion(&gaits.unwrap()))
            .nest("seat", seat)
            .transition(Transition::new("walk", "seat", 0.2).above("sit", 0.5))
            .transition(Transition::new("seat", "walk", 0.2).exit_at(1.0));

        let mut program = Program::builder(&skeleton);
        program.graph(&Graph::machine(machine).overlay(
            Graph::play(played("wave")),
            "wave",
            &upper,
        ));
        let masks = std::slice::from_ref(&upper);
        let plain = ClipSet::new(archive.clips().filter(|clip| clip.additive().is_none())).unwrap();
        let shots = [
            program.one_shots(&plain, masks, "done"),
            program.one_shots(&ClipSet::new([clip("delta")]).unwrap(), masks, "added"),
        ];
        let gaze =
            program.aim(&Aim::new(&[("neck", 0.5), ("head", 1.0)]).max_angle(1.4).max_speed(2.0));
        program.match_contacts(&Matching::default().limb(Limb::RightArm, None).master("rightHand"));
        let ragdoll = program.plant_feet(Feet::default().shuffle()).host_pose(masks);
        let program = program.build().unwrap();
        let [sit, wave] = ["sit", "wave"].map(|name| program.parameter(name).unwrap());
        let styles = ["default", "old", "carrying"].map(|name| program.style(name).unwrap());
        let seat = program.state(program.machine("main").unwrap(), "seat").unwrap();
        let gestures = ["handshake", "walk", "delta"].map(clip);
        Self { archive, program, sit, gaze, ragdoll, shots, styles, seat, wave, gestures, upper }
    }

    pub fn builder(&self, capacity: usize) -> CrowdBuilder {
        let skeleton = self.program.skeleton();
        let coarse = Mask::subtree(skeleton, "root", 0).unwrap().without("leftToes", 0).unwrap();
        Crowd::builder(&self.program, capacity)
            .output(Layout::skin(0))
            .output(
                Layout::bones().only(&[skeleton.bone("head").unwrap()]).in_world_space().packed(),
            )
            .output(Layout::placement().every_frame())
            .bodies(self.archive.bodies())
            .detail(&coarse)
            .root_motion(RootMotion::Report)
            .footfall_events()
            .advance_interval(4)
            .host_poses(capacity)
    }

    /// Each character goes round a circle at its own speed. Neighbours by number go side by side.
    fn waypoint(number: usize, frame: usize) -> Waypoint {
        let (pair, radius) = (number / 2, 4.0 + 0.6 * (number % 2) as f32);
        let angle = pair as f32 + 0.15 * (pair % 6) as f32 * FRAME * frame as f32;
        Waypoint::at([radius * angle.cos(), 0.0, radius * angle.sin()])
    }

    /// A town of `count` characters, in which 1 holds hands with 0, 11 with 10, and so on.
    pub fn town(&self, builder: CrowdBuilder, count: usize) -> Town {
        let mut crowd = builder.build().unwrap();
        let people = Vec::from_iter((0..count).map(|_| crowd.spawn().unwrap()));
        for (number, &person) in people.iter().enumerate() {
            crowd.set_body(person, number % 9).unwrap();
            crowd
                .start_walking(person, Self::waypoint(number, 0), [0.0; 3], number as u64)
                .unwrap();
            if number % 10 == 1 {
                let partner = crowd.partner(people[number - 1]).unwrap();
                let contact = Contact::new(&partner, "rightHand").touching();
                crowd.set_contact(person, Limb::RightArm, Some(contact)).unwrap();
            }
        }
        let outputs = [0, 1, 2].map(|output| crowd.new_buffer(output).unwrap());
        let pose = vec![Transform::IDENTITY; self.program.skeleton().bone_count()];
        Town { crowd, people, outputs, frame: 0, pose }
    }

    /// Makes the calls before a frame, which follow from its number and each character's.
    pub fn direct(&self, town: &mut Town) {
        let Town { crowd, people, frame, pose, .. } = town;
        for (number, &person) in people.iter().enumerate() {
            let (action, choice) = (roll(number, *frame) % 64, roll(number, *frame) / 64);
            let (share, seconds) = ((choice % 5) as f32 / 4.0, (choice % 3) as f32 * 0.3);
            let shot = |clip: usize| {
                let shot =
                    OneShot::new(&self.gestures[clip]).speed(2.0 + share).fades(seconds, 0.2);
                if choice % 7 < 3 { shot.mask(&self.upper) } else { shot }
            };
            let goal =
                Goal::at([(choice % 11) as f32 - 5.0, 2.0 * share, (choice % 13) as f32 - 6.0]);
            let outcome = match action {
                0 => crowd.set_parameter(person, self.sit, share),
                1 => crowd.set_parameter(person, self.wave, share),
                2 | 3 => crowd.play_one_shot(person, self.shots[0], shot(choice % 2)),
                4 => crowd.play_one_shot(person, self.shots[1], shot(2)),
                5 => crowd.stop_one_shot(person, self.shots[0], seconds),
                6 | 7 => crowd.set_style(person, self.styles[choice / 3 % 3], seconds),
                8 | 9 => crowd.set_goal(person, self.gaze, goal.weight(share)),
                10 => crowd.local_pose(person, Some(&Everything::slope), pose).and_then(|()| {
                    let frozen = HostPose::local(pose).weight(share);
                    let frozen = if choice % 2 == 0 { frozen.mask(&self.upper) } else { frozen };
                    crowd.set_host_pose(person, self.ragdoll, Some(frozen))
                }),
                11 => crowd.set_host_pose(person, self.ragdoll, None),
                12 => crowd.set_detail(person, choice % 2),
                13 => crowd.set_advance_interval(person, [0, 3, 9][choice % 3]),
                14 => crowd.cut_to(person, self.seat),
                15..=22 => crowd.set_culled(person, choice % 3 > 0),
                _ => Ok(()),
            };
            outcome.and_then(|()| crowd.walk_to(person, Self::waypoint(number, *frame))).unwrap();
        }
    }

    pub fn run(&self, town: &mut Town, frames: usize) {
        for _ in 0..frames {
            self.direct(town);
            town.step();
        }
    }

    /// The reports of each of some frames.
    pub fn film(&self, town: &mut Town, frames: usize) -> Vec<Vec<Report>> {
        let frame = |_| {
            self.run(town, 1);
            town.reports()
        };
        (0..frames).map(frame).collect()
    }
}

impl Town {
    pub fn open(&mut self) -> throng::Frame<'_> {
        self.frame += 1;
        let buffers = self.outputs.each_mut().map(|output| Buffer::new(output));
        self.crowd.frame(FRAME, buffers).unwrap().ground(&Everything::slope)
    }

    pub fn step(&mut self) {
        self.open().run();
    }

    pub fn reports(&self) -> Vec<Report> {
        let (crowd, written) = (&self.crowd, Vec::from_iter(self.crowd.written_rows()));
        let report = |&person: &Character| {
            let row = crowd.row(person).unwrap();
            let mut numbers =
                [&crowd.root_motion()[row][..], &[crowd.heading(person).unwrap()]].concat();
            if let Ok(place) = written.binary_search(&row) {
                numbers.extend(
                    [(0, row), (1, place), (2, row)]
                        .iter()
                        .flat_map(|&(output, row)| self.outputs[output].row(row)),
                );
            }
            assert!(numbers.iter().all(|number| number.is_finite()), "row {row} is {numbers:?}");
            let events = crowd.events().iter().filter(|event| event.row() == row);
            Report {
                bits: numbers.into_iter().map(f32::to_bits).collect(),
                events: events
                    .map(|event| crowd.event_names()[event.name_index()].clone())
                    .collect(),
                state: crowd.state(person, "main").unwrap().to_owned(),
            }
        };
        self.people.iter().map(report).collect()
    }
}
