//! A city in a game loop: people who walk, sit, wave, shake hands, carry, look and fall.
//!
//! ```text
//! cargo run --release --example city [-- PEOPLE]
//! ```
//!
//! Every street has the same ten parts, which begin at another time in each. The camera stands in
//! the first street, and `city.html` shows that one. docs/city.md explains the calls.

use std::error::Error;
use std::time::{Duration, Instant};
use throng::{
    Aim, Archive, Buffer, Character, Clip, ClipSet, Contact, Crowd, Feet, Goal, GoalSlot, Graph,
    HostPose, HostPoseSlot, Layer, LayerSlot, Layout, Limb, Locomotion, Machine, Mask, Matching,
    Motion, OneShot, OneShotSlot, Parameter, Program, Sliders, Socket, State, Style, Transform,
    Transition, Waypoint,
};
use throng_bake::viewer::{Actor, Detail, Figure, Page, Panel};
use throng_bake::{humanoid, math};

const RATE: usize = 60;
const STEP: f32 = 1.0 / RATE as f32;
const FRAMES: usize = 14 * RATE;
const STREET_WIDTH: f32 = 14.0;
const STREETS_IN_A_ROW: usize = 45;
/// In metres: where the second and third levels of detail begin, and where people are culled.
const DISTANCES: [f32; 3] = [40.0, 120.0, 350.0];
/// Only those who are this near fall, since a game simulates only a few ragdolls.
const RAGDOLL_DISTANCE: f32 = 60.0;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Sits,
    Waves,
    Greets,
    /// Comes the other way, and shakes hands with the one before.
    IsGreeted,
    Carries,
    Falls,
    Looks,
    Dawdles,
    Hurries,
    Strolls,
}
use Part::*;
const PARTS: [Part; 10] =
    [Sits, Waves, Greets, IsGreeted, Carries, Falls, Looks, Dawdles, Hurries, Strolls];

/// What the game keeps of its animation's set-up.
struct Handles {
    sit: Parameter,
    walking: State,
    gestures: OneShotSlot,
    gaze: GoalSlot,
    ragdoll: HostPoseSlot,
    hands: LayerSlot,
    parcel: Layer,
    /// Old, hurried and carrying.
    styles: [Style; 3],
    wave: Clip,
    handshake: Clip,
    right_arm: Mask,
    grip: Socket,
}

fn set_up(archive: &Archive) -> throng::Result<(Program, Handles)> {
    let skeleton = archive.skeleton();
    let clips =
        |names: &[&str]| names.iter().map(|name| archive.clip(name)).collect::<Result<Vec<_>, _>>();
    let locomotion = Locomotion::new(archive.clips())?
        .style("old", clips(&["walk_slow"])?)?
        .style("hurried", clips(&["run"])?)?
        .style("carrying", clips(&["walk_slow", "carry"])?)?;
    let motion = |name: &str| archive.clip(name).map(|clip| Motion::clip(&clip));
    let sitting = Machine::new("")
        .state("down", motion("sit_down")?)
        .state("seated", motion("sit")?)
        .state("up", motion("stand_up")?)
        .transition(Transition::new("down", "seated", 0.1).exit_at(1.0))
        .transition(Transition::new("seated", "up", 0.2).below("sit", 0.5));
    let body = Machine::new("body")
        .state("walk", Motion::locomotion(&locomotion))
        .nest("sit", sitting)
        .transition(Transition::new("walk", "sit", 0.3).above("sit", 0.5))
        .transition(Transition::new("sit", "walk", 0.3).exit_at(0.9));

    let [wave, handshake] = [archive.clip("wave")?, archive.clip("handshake")?];
    let right_arm = Mask::subtree(&skeleton, "rightShoulder", 0)?;
    let palm = Transform { translation: [-0.08, -0.02, 0.0], ..Transform::IDENTITY };
    let grip = Socket::new("grip", &skeleton, "rightHand", palm)?;

    let mut builder = Program::builder(&skeleton);
    let upper_body = Mask::upper_body(&skeleton, 0)?;
    let parcel =
        Layer::new(&archive.clip("carry")?).chain("upper body", &upper_body, Sliders::HOLD);
    let hands = builder.graph(&Graph::machine(body)).layer(std::slice::from_ref(&parcel));
    let gestures = ClipSet::new([wave.clone(), handshake.clone()])?;
    let gestures = builder.one_shots(&gestures, std::slice::from_ref(&right_arm), "gesture done");
    let gaze =
        builder.aim(&Aim::new(&[("neck", 0.5), ("head", 1.0)]).max_angle(1.3).max_speed(4.0));
    builder.match_contacts(
        &Matching::default().master_socket(&grip).limb(Limb::RightArm, Some("grip")),
    );
    let ragdoll = builder.plant_feet(Feet::default().shuffle()).host_pose(&[]);
    let program = builder.build()?;

    let (sit, walking) =
        (program.parameter("sit")?, program.state(program.machine("body")?, "walk")?);
    let styles = [program.style("old")?, program.style("hurried")?, program.style("carrying")?];
    Ok((
        program,
        Handles {
            sit,
            walking,
            gestures,
            gaze,
            ragdoll,
            hands,
            parcel,
            styles,
            wave,
            handshake,
            right_arm,
            grip,
        },
    ))
}

/// The game's own record of a person, with throng's handle beside it.
#[derive(Clone, Copy)]
struct Person {
    character: Character,
    part: Part,
    /// The frame in which they stop to act.
    cue: usize,
    position: [f32; 3],
    /// In m/s along z, when they are not acting.
    pace: f32,
    is_acting: bool,
}

impl From<Person> for Waypoint {
    fn from(person: Person) -> Self {
        Self::at(person.position)
    }
}

impl Person {
    fn enter(crowd: &mut Crowd, handles: &Handles, id: usize) -> throng::Result<Self> {
        let (street, part) = (id / PARTS.len(), PARTS[id % PARTS.len()]);
        let cue = 2 * RATE + street * 37 % (6 * RATE);
        let lane = (id % PARTS.len() - usize::from(part == IsGreeted)) as f32 * 1.3;
        let [x, z] = [street % STREETS_IN_A_ROW, street / STREETS_IN_A_ROW]
            .map(|index| index as f32 * STREET_WIDTH);
        let pace = match part {
            IsGreeted => -1.2,
            Carries | Dawdles => 0.7,
            Hurries => 1.4,
            _ => 1.2,
        };
        // Those who greet each other are a step apart at their cue, and each keeps to the left.
        let (aside, ahead) = if part == IsGreeted { (-0.3, 0.9) } else { (0.0, 0.0) };
        let position = [x + lane + aside, 0.0, z + ahead - pace * cue as f32 * STEP];
        let person =
            Self { character: crowd.spawn()?, part, cue, position, pace, is_acting: false };
        crowd.set_body(person.character, id * 5 % 9)?;
        crowd.start_walking(person.character, person.into(), [0.0, 0.0, pace], id as u64)?;
        match part {
            Dawdles => crowd.set_style(person.character, handles.styles[0], 0.0)?,
            Carries => {
                crowd.set_style(person.character, handles.styles[2], 0.0)?;
                crowd.set_layer(person.character, handles.hands, Some(&handles.parcel), 0.0)?;
            }
            Looks => crowd.set_goal(
                person.character,
                handles.gaze,
                Goal::at([x + lane + 2.0, 1.6, z + 2.0]),
            )?,
            _ => {}
        }
        Ok(person)
    }

    fn distance(&self) -> f32 {
        (self.position[0].powi(2) + self.position[2].powi(2)).sqrt()
    }
}

struct City {
    crowd: Crowd,
    handles: Handles,
    /// In the order of the crowd's rows.
    people: Vec<Person>,
    pose: Vec<Transform>,
    /// The row and first pose of each who has fallen.
    fallen: Vec<(usize, Vec<Transform>)>,
}

impl City {
    /// What one person does, so many frames after their cue.
    fn act(&mut self, row: usize, since: usize) -> throng::Result<()> {
        const HALF: usize = RATE / 2;
        let (Person { character, part, .. }, crowd, handles) =
            (self.people[row], &mut self.crowd, &self.handles);
        let gesture = |clip| OneShot::new(clip).mask(&handles.right_arm).fades(0.3, 0.3);
        match (part, since) {
            (Sits | Carries | Greets | IsGreeted, 0) => self.people[row].is_acting = true,
            (Sits, HALF) => crowd.set_parameter(character, handles.sit, 1.0)?,
            (Sits, 200) => crowd.set_parameter(character, handles.sit, 0.0)?,
            (Sits, 201..) => {
                self.people[row].is_acting = !crowd.is_in(character, handles.walking)?
            }
            (Waves, 0) => {
                crowd.play_one_shot(character, handles.gestures, gesture(&handles.wave))?
            }
            (Greets | IsGreeted, HALF) => {
                crowd.play_one_shot(character, handles.gestures, gesture(&handles.handshake))?
            }
            (Greets | IsGreeted, 55) => {
                let other = self.people.get(if part == Greets { row + 1 } else { row - 1 });
                if let Some(partner) =
                    other.map(|other| crowd.partner(other.character)).transpose()?
                {
                    crowd.set_contact(
                        character,
                        Limb::RightArm,
                        Some(Contact::new(&partner, "grip").touching()),
                    )?;
                }
            }
            (Greets | IsGreeted, 115) => crowd.set_contact(character, Limb::RightArm, None)?,
            (Hurries, 0) => {
                self.people[row].pace = 2.8;
                crowd.set_style(character, handles.styles[1], 0.5)?;
            }
            (Falls, 0) if self.people[row].distance() < RAGDOLL_DISTANCE => {
                self.people[row].is_acting = true;
                crowd.local_pose(character, None, &mut self.pose)?;
                self.fallen.push((row, self.pose.clone()));
            }
            _ => {}
        }
        Ok(())
    }

    /// A stand-in for a physics engine: the fallen tip forwards about their feet, their legs go
    /// slack, and they stay there.
    fn simulate_ragdolls(&mut self, frame: usize) -> throng::Result<()> {
        let skeleton = self.crowd.program().skeleton();
        let (hips, legs) =
            (skeleton.bone("hips")?, skeleton.bone("leftUpperLeg")?..skeleton.bone_count());
        let quat = |rotation: [f32; 4]| math::Quat::from_array(rotation.map(f64::from));
        let numbers = |rotation: math::Quat| rotation.to_array().map(|part| part as f32);
        for (row, first) in &self.fallen {
            let seconds = (frame - self.people[*row].cue) as f32 * STEP;
            let (angle, height) = ((2.5 * seconds * seconds).min(1.45), first[hips].translation[1]);
            let tip = math::Quat::about(math::Vec3::unit_x(), angle.into());
            self.pose.copy_from_slice(first);
            for bone in &mut self.pose[legs.clone()] {
                bone.rotation =
                    numbers(quat(bone.rotation).nlerp(math::Quat::IDENTITY, (angle / 1.6).into()));
            }
            self.pose[hips].rotation = numbers(tip * quat(first[hips].rotation));
            self.pose[hips].translation =
                [0.0, height * angle.cos() + 0.1 * angle, height * angle.sin()];
            let pose = HostPose::local(&self.pose).weight(seconds / 0.15);
            self.crowd.set_host_pose(
                self.people[*row].character,
                self.handles.ragdoll,
                Some(pose),
            )?;
        }
        Ok(())
    }

    /// Gives the number of footfalls. Those whose handshake is done step aside and go on.
    fn hear_events(&mut self) -> usize {
        let (events, names) = (self.crowd.events(), self.crowd.event_names());
        for event in events.iter().filter(|event| names[event.name_index()] == "gesture done") {
            self.people[event.row()].is_acting = false;
        }
        events.iter().filter(|event| names[event.name_index()].ends_with("foot_down")).count()
    }

    fn steer(&mut self, frame: usize) -> throng::Result<()> {
        for row in 0..self.people.len() {
            if let Some(since) = frame.checked_sub(self.people[row].cue) {
                self.act(row, since)?;
            }
        }
        self.simulate_ragdolls(frame)?;
        for person in self.people.iter_mut().filter(|person| !person.is_acting) {
            let passes = matches!(person.part, Greets | IsGreeted)
                && (person.cue..person.cue + 3 * RATE).contains(&frame);
            person.position[0] += if passes { 0.4 * person.pace * STEP } else { 0.0 };
            person.position[2] += person.pace * STEP;
        }
        Ok(())
    }

    /// Adds the first street's people to their actors.
    fn film(&mut self, frame: usize, actors: &mut [Actor]) -> throng::Result<()> {
        let matrix = |Transform { translation, rotation, scale }| {
            let rotation = math::Quat::from_array(rotation.map(f64::from));
            math::Transform {
                translation: math::widen(translation),
                rotation,
                scale: math::widen(scale),
            }
            .to_matrix()
        };
        for (person, actor) in self.people.iter().zip(actors) {
            self.crowd.model_pose(person.character, None, &mut self.pose)?;
            let placed = self.crowd.placement(person.character)?;
            let world = matrix(Transform {
                translation: placed.position,
                rotation: placed.rotation,
                scale: [1.0; 3],
            });
            actor.push(frame, |bone| world * matrix(self.pose[bone]));
        }
        Ok(())
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let count: usize = std::env::args().nth(1).map_or(Ok(20_000), |word| word.parse())?;
    let archive = throng_bake::humanoid().to_archive()?;
    let (skeleton, (program, handles)) = (archive.skeleton(), set_up(&archive)?);
    let no_toes =
        Mask::subtree(&skeleton, "hips", 0)?.without("leftToes", 0)?.without("rightToes", 0)?;
    let coarse =
        no_toes.clone().without("leftHand", 0)?.without("rightHand", 0)?.without("neck", 0)?;
    let mut crowd = Crowd::builder(&program, count)
        .output(Layout::skin(0).packed())
        .output(Layout::placement().every_frame())
        .output(Layout::sockets(std::slice::from_ref(&handles.grip)).in_world_space())
        .bodies(archive.bodies())
        .detail(&no_toes)
        .detail(&coarse)
        .footfall_events()
        .advance_interval(8)
        .build()?;
    let mut buffers = [crowd.new_buffer(0)?, crowd.new_buffer(1)?, crowd.new_buffer(2)?];
    let people =
        (0..count).map(|id| Person::enter(&mut crowd, &handles, id)).collect::<Result<_, _>>()?;
    let mut city = City { crowd, handles, people, pose: skeleton.rest_pose(), fallen: Vec::new() };

    let figure = Figure::new(&humanoid::asset().rig, Detail::Full);
    let mut actors = Vec::from_iter((0..PARTS.len().min(count)).map(|id| Actor::new(id, &figure)));
    let (mut culled, mut details, mut intervals) =
        (vec![false; count], vec![0; count], vec![1; count]);
    let (mut posed, mut footfalls, mut spent) = (0, 0, Duration::ZERO);
    for frame in 0..FRAMES {
        city.steer(frame)?;
        for (row, person) in city.people.iter().enumerate() {
            let level = DISTANCES.iter().filter(|&&edge| person.distance() > edge).count() as u8;
            (culled[row], details[row], intervals[row]) = (level > 2, level.min(2), 1 << level);
        }

        let start = Instant::now();
        city.crowd.walk_all(&city.people)?;
        city.crowd.set_culled_all(&culled)?;
        city.crowd.set_detail_all(&details)?;
        city.crowd.set_interval_all(&intervals)?;
        city.crowd.frame(STEP, buffers.each_mut().map(|buffer| Buffer::new(buffer)))?.run();
        // A renderer would now upload as many palettes as there are packed rows, copy each to its
        // row, and draw everyone who is not culled at their placement.
        posed += city.crowd.packed_rows().len();
        footfalls += city.hear_events();
        spent += start.elapsed();

        city.film(frame, &mut actors)?;
    }
    let mut page = Page::new("A street of the city");
    page.add_scene("", vec![Panel::new("", RATE as f64, actors)]);
    page.write("city.html".as_ref())?;
    let milliseconds = spent.as_secs_f64() * 1e3 / FRAMES as f64;
    println!("{count} people, {} posed in a frame, {milliseconds:.2} ms a frame", posed / FRAMES);
    println!("{footfalls} footfalls, {} falls; wrote city.html", city.fallen.len());
    Ok(())
}

fn main() -> std::process::ExitCode {
    u8::from(run().inspect_err(|error| eprintln!("error: {error}")).is_err()).into()
}
