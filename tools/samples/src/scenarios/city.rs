//! The scenario of a game: people who walk, gesture and sit, most of them out of sight.

use super::Scenario;
use super::derived::{Overlays, open};
use super::spawner::{BODIES, Spawner};
use super::walk::{Round, with_gaits};
use std::hint::black_box;
use throng::{
    Aim, Archive, Character, Crowd, Feet, Goal, GoalSlot, Graph, Layer, LayerSlot, Layout,
    Locomotion, Machine, MachineSlot, Mask, Motion, Parameter, Placement, Program, Skeleton,
    Socket, State, Transform, Transition,
};
use throng_asset::{Asset, Clip, Result};

/// The clips that are played besides the gaits, each with the seconds of its substitute.
const ACTS: [(&str, f32); 4] =
    [("handshake", 2.0), ("sit_down", 1.2), ("sit", 4.0), ("stand_up", 1.2)];
const FADE_SECONDS: f32 = 0.25;
/// Everyone gestures or sits down once in this many frames, and stays in one place for `ACT_FRAMES`.
const FRAMES_BETWEEN_ACTS: usize = 1800;
const ACT_FRAMES: usize = 180;
/// One in this many is respawned in each frame, and two others swap their places in the view.
const TURNOVER: usize = 1000;
/// One in so many holds an item, and one in so many looks at something.
const HOLDERS: usize = 5;
const GAZERS: usize = 10;
const VISIBLE_SHARE: f32 = 0.25;
/// The shares of the visible who are nearer than the second level of detail, and than the third.
const DETAIL_EDGES: [f32; 2] = [0.05, 0.2];
/// Those two levels keep the bones that lead to these.
const DETAIL_TIPS: [&[&str]; 2] = [
    &["head", "leftHand", "rightHand", "leftFoot", "rightFoot", "leftToes", "rightToes"],
    &["leftLowerArm", "rightLowerArm", "leftFoot", "rightFoot"],
];

/// Each clip that the archive lacks is substituted by its first, which moves as many bones.
fn with_acts(mut asset: Asset) -> Asset {
    for (name, seconds) in ACTS {
        let is_missing = asset.clips.iter().all(|clip| clip.info.name != name);
        let substitute = asset.clips.first().filter(|_| is_missing).map(|gait| {
            let stance = Some(vec![[1.0; 4]; gait.poses.len()]);
            Clip { stance, ..Clip::new(name, seconds, gait.poses.clone()) }
        });
        asset.clips.extend(substitute);
    }
    asset
}

fn machine(archive: &Archive) -> Result<Machine> {
    let [gesture, down, seated, up] = ACTS
        .map(|(name, _)| archive.clip(name).map(|clip| Motion::clip(&clip).looping(name == "sit")));
    let sitting = Machine::new("")
        .state("down", down?)
        .state("seated", seated?)
        .state("up", up?)
        .transition(Transition::new("down", "seated", FADE_SECONDS).exit_at(0.9))
        .transition(Transition::new("seated", "up", FADE_SECONDS).below("sit", 0.5));
    Ok(Machine::new("body")
        .state("walk", Motion::locomotion(&Locomotion::new(archive.clips())?))
        .state("gesture", gesture?)
        .nest("sit", sitting)
        .transition(Transition::new("walk", "gesture", FADE_SECONDS).trigger("gesture"))
        .transition(Transition::new("gesture", "walk", FADE_SECONDS).exit_at(0.9))
        .transition(Transition::new("walk", "sit", FADE_SECONDS).above("sit", 0.5))
        .transition(Transition::new("sit", "walk", FADE_SECONDS).exit_at(0.9)))
}

fn leading_to(skeleton: &Skeleton, tips: &[&str]) -> Result<Mask> {
    let mut weights = vec![0.0; skeleton.bone_count()];
    for tip in tips.iter().filter_map(|name| skeleton.bone(name).ok()) {
        std::iter::successors(Some(tip), |&bone| skeleton.parent(bone))
            .for_each(|bone| weights[bone] = 1.0);
    }
    Ok(Mask::from_weights(skeleton, &weights)?)
}

/// The host: its handles, and its own lists in the order of the crowd's rows.
struct City {
    body: MachineSlot,
    gesture: Parameter,
    sit: Parameter,
    hands: LayerSlot,
    gaze: GoalSlot,
    items: Vec<Layer>,
    people: Vec<Character>,
    bodies: Vec<usize>,
    rounds: Vec<Round>,
    culled: Vec<bool>,
    details: Vec<u8>,
    intervals: Vec<u8>,
    placements: Vec<Placement>,
    states: Vec<State>,
    written: Vec<usize>,
}

impl City {
    /// Sets up whoever has just been spawned in a row.
    fn dress(&self, crowd: &mut Crowd, row: usize, seed: usize) -> throng::Result<()> {
        let character = self.people[row];
        crowd.set_body(character, self.bodies[row])?;
        if row.is_multiple_of(HOLDERS) {
            crowd.set_layer(
                character,
                self.hands,
                Some(&self.items[seed % self.items.len()]),
                0.0,
            )?;
        }
        self.rounds[row].start(crowd, character, seed as u64)
    }

    /// The rows of those whose act began so many frames before a frame. Neighbours act far apart in time.
    fn acting(&self, frame: usize, age: usize) -> impl Iterator<Item = usize> + use<> {
        let first = (frame + FRAMES_BETWEEN_ACTS - age) * 7 % FRAMES_BETWEEN_ACTS;
        (first..self.people.len()).step_by(FRAMES_BETWEEN_ACTS)
    }

    fn act(&mut self, crowd: &mut Crowd, row: usize, begins: bool) -> throng::Result<()> {
        self.rounds[row].set_going(!begins);
        let parameter = if row.is_multiple_of(2) { self.gesture } else { self.sit };
        crowd.set_parameter(self.people[row], parameter, begins.into())
    }

    /// Puts those who are in the middle of an act into it, so that the first frames are like all others.
    fn begin_in_the_middle(&mut self, crowd: &mut Crowd) -> throng::Result<()> {
        for (age, row) in Vec::from_iter(
            (1..ACT_FRAMES).flat_map(|age| self.acting(0, age).map(move |row| (age, row))),
        ) {
            self.act(crowd, row, true)?;
            self.rounds[row].start(crowd, self.people[row], row as u64)?;
            // The others, who have only just begun, start their fades in the first frame.
            if age > ACT_FRAMES / 10 {
                crowd.set_parameter(self.people[row], self.gesture, 0.0)?;
                let state = if row.is_multiple_of(2) { "gesture" } else { "sit/seated" };
                crowd.set_state(self.people[row], "body", state)?;
            }
        }
        Ok(())
    }

    fn read_back(&mut self, crowd: &Crowd) -> throng::Result<()> {
        self.placements.clear();
        self.placements.extend(crowd.placements());
        self.states.clear();
        self.states.extend(crowd.states(self.body)?);
        self.written.clear();
        self.written.extend(crowd.written_rows());
        let footfalls: usize =
            crowd.events().iter().map(|event| event.row() + event.name_index()).sum();
        black_box((&self.placements, &self.states, &self.written, footfalls));
        Ok(())
    }

    fn drive(&mut self, crowd: &mut Crowd, frame: usize) -> throng::Result<()> {
        self.read_back(crowd)?;
        let count = self.people.len();
        for (age, begins) in [(0, true), (ACT_FRAMES, false)] {
            self.acting(frame, age).try_for_each(|row| self.act(crowd, row, begins))?;
        }
        for row in (frame * 13 % TURNOVER..count).step_by(TURNOVER) {
            crowd.remove(self.people[row])?;
            self.people[row] = crowd.spawn()?;
            self.rounds[row].set_going(true);
            self.dress(crowd, row, frame + row)?;
            let [one, other] = [1, 2].map(|step| (row + step) % count);
            self.culled.swap(one, other);
            self.details.swap(one, other);
            self.intervals.swap(one, other);
        }
        self.rounds.iter_mut().for_each(Round::go);
        for row in (1..count).step_by(GAZERS) {
            crowd.set_goal(self.people[row], self.gaze, Goal::at(self.rounds[row].sight()))?;
        }
        crowd.walk_all(&self.rounds)?;
        crowd.set_culled_all(&self.culled)?;
        crowd.set_detail_all(&self.details)?;
        crowd.set_interval_all(&self.intervals)
    }
}

pub(super) fn city(spawner: &mut Spawner) -> Result<Scenario> {
    let gaits = with_gaits(spawner.asset()?);
    let items = Overlays::new(gaits.clone())?.settings();
    let archive = open(&with_acts(gaits))?;
    let skeleton = archive.skeleton();
    let mut program = Program::builder(&skeleton);
    let hands = program.graph(&Graph::machine(machine(&archive)?)).layer(&items);
    let neck = Vec::from_iter(
        [("neck", 0.4), ("head", 1.0)].into_iter().filter(|(bone, _)| skeleton.bone(bone).is_ok()),
    );
    let gaze = program.aim(&Aim::new(&neck).max_angle(1.3).max_speed(4.0));
    program.plant_feet(Feet::default().shuffle());
    let program = program.build()?;
    let grip = Socket::new("grip", &skeleton, "rightHand", Transform::IDENTITY)?;
    let mut builder = spawner.builder(&program).output(Layout::sockets(&[grip]).in_world_space());
    builder = builder.bodies(spawner.bodies(&skeleton)?).footfall_events();
    for tips in DETAIL_TIPS {
        builder = builder.detail(&leading_to(&skeleton, tips)?);
    }

    let mut people = Vec::new();
    let mut crowd = spawner.fill(builder, |_, _, character| {
        people.push(character);
        Ok(())
    })?;
    let count = people.len();
    let mut level = |_| {
        let distance = spawner.between(0.0, 1.0);
        DETAIL_EDGES.iter().filter(|&&edge| distance > edge).count() as u8
    };
    let details = Vec::from_iter((0..count).map(&mut level));
    let mut city = City {
        body: program.machine("body")?,
        gesture: program.parameter("gesture")?,
        sit: program.parameter("sit")?,
        hands,
        gaze,
        items,
        people,
        bodies: (0..count).map(|_| 1 + spawner.below(BODIES)).collect(),
        rounds: (0..count).map(|_| Round::new(spawner)).collect(),
        culled: (0..count).map(|_| spawner.between(0.0, 1.0) > VISIBLE_SHARE).collect(),
        intervals: details.iter().map(|level| 1 << level).collect(),
        details,
        placements: Vec::with_capacity(count),
        states: Vec::with_capacity(count),
        written: Vec::with_capacity(count),
    };
    (0..count).try_for_each(|row| city.dress(&mut crowd, row, row))?;
    city.begin_in_the_middle(&mut crowd)?;
    Ok(Scenario::of(crowd)?.driven_by(move |crowd, frame| city.drive(crowd, frame)))
}
