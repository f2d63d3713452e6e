//! Takes of the built-in person that start, stop and turn, as those of a capture session do, and the
//! motion database of them. They are recorded from its own locomotion along scripted paths.

use rayon::prelude::*;
use throng::{Archive, Crowd, Feet, Locomotion, Program, Waypoint};
use throng_asset::math::{Quat, Vec3, narrow, turn_pose, widen_pose};
use throng_asset::motion::{self, RootMode};
use throng_asset::{Asset, Clip, Quiet, Result};
use throng_databases::{DatabaseRecipe, Excerpt};
use throng_formats::database::{EncodedDatabase, RATE};
use throng_formats::{Local, Rig};

/// The name of the database.
pub const DATABASE: &str = "people";

/// How quickly the actor changes velocity, in m/s², and turning rate, in radians a second². That is
/// brisk: a start takes about one step.
const ACCELERATION: f64 = 2.2;
const TURN_ACCELERATION: f64 = 9.0;
/// The seconds that the actor acts before the recording begins, so that it starts in its stride.
const LEAD_IN: f64 = 1.5;
/// Locomotion takes this many steps for each frame that is recorded.
const SUBSTEPS: usize = 2;

/// For so many seconds, the actor wants to go at these m/s to its left and ahead, and to turn left at
/// these degrees a second.
type Direction = (f64, [f64; 2], f64);

const fn stand(seconds: f64) -> Direction {
    (seconds, [0.0; 2], 0.0)
}

const fn ahead(seconds: f64, speed: f64, degrees_a_second: f64) -> Direction {
    (seconds, [0.0, speed], degrees_a_second)
}

/// Each take's name, tags and directions. All go to the left, since the database mirrors them.
const SCRIPT: &[(&str, &[&str], &[Direction])] = &[
    ("take_stand", &[], &[stand(6.0)]),
    ("take_walk", &[], &[stand(0.8), ahead(4.5, 1.3, 0.0), stand(2.2)]),
    ("take_stroll", &[], &[stand(0.8), ahead(4.5, 0.7, 0.0), stand(2.2)]),
    (
        "take_curve",
        &[],
        &[ahead(0.8, 1.3, 0.0), ahead(3.0, 1.3, 25.0), ahead(2.5, 1.2, 60.0), ahead(1.8, 1.3, 0.0)],
    ),
    ("take_corner", &[], &[ahead(1.2, 1.3, 0.0), ahead(0.75, 0.9, 120.0), ahead(2.0, 1.3, 0.0)]),
    ("take_about_turn", &[], &[ahead(1.2, 1.2, 0.0), ahead(1.1, 0.3, 165.0), ahead(2.0, 1.2, 0.0)]),
    ("take_turn_and_go", &[], &[stand(0.8), ahead(0.7, 0.4, 130.0), ahead(2.0, 1.2, 0.0)]),
    ("take_turn_on_the_spot", &[], &[stand(0.8), ahead(1.0, 0.0, 90.0), stand(2.0)]),
    ("take_side_step", &["aside"], &[stand(0.8), (2.5, [0.5, 0.0], 0.0), stand(2.0)]),
    ("take_back_step", &["aside"], &[stand(0.8), ahead(2.5, -0.7, 0.0), stand(2.0)]),
    ("take_run", &["run"], &[ahead(0.8, 1.5, 0.0), ahead(3.0, 3.0, 0.0), ahead(2.0, 1.3, 0.0)]),
    (
        "take_run_curve",
        &["run"],
        &[ahead(1.0, 2.5, 0.0), ahead(2.0, 2.5, 20.0), ahead(2.0, 2.5, 50.0)],
    ),
];

/// The person of [`asset`](super::asset), with the takes after its other clips, and their database.
pub fn with_takes() -> Result<(Asset, EncodedDatabase)> {
    let mut asset = super::asset();
    let archive = Archive::from_bytes(&asset.to_bytes()?)?;
    let mut program = Program::builder(&archive.skeleton());
    program.locomotion(&Locomotion::new(archive.clips())?).plant_feet(Feet::default());
    let program = program.build()?;
    let takes =
        SCRIPT.par_iter().map(|(name, _, directions)| act(&asset.rig, &program, name, directions));
    let takes = takes.collect::<Result<Vec<_>>>()?;

    throng_databases::add_mirror_map(&mut asset.rig, asset.clips.iter().flat_map(Clip::names));
    let excerpts = takes.iter().zip(SCRIPT).map(|(take, (_, tags, _))| Excerpt {
        tags: tags.iter().map(|&tag| tag.to_owned()).collect(),
        ..Excerpt::new(take)
    });
    let recipe =
        DatabaseRecipe { excerpts: excerpts.collect(), ..DatabaseRecipe::new(DATABASE, []) };
    let database = throng_databases::build(&asset.rig, &recipe, &Quiet)?;
    asset.clips.extend(takes);
    Ok((asset, database))
}

/// Where the actor is, and how it moves.
#[derive(Default)]
struct Performance {
    position: Vec3,
    yaw: f64,
    /// In its own frame.
    velocity: Vec3,
    turn_rate: f64,
}

impl Performance {
    fn follow(&mut self, (_, [left, ahead], degrees): Direction, seconds: f64) {
        let wanted = Vec3::new(left, 0.0, ahead) - self.velocity;
        self.velocity += wanted * (ACCELERATION * seconds / wanted.mag()).min(1.0);
        let most = TURN_ACCELERATION * seconds;
        self.turn_rate += (degrees.to_radians() - self.turn_rate).clamp(-most, most);
        self.yaw += self.turn_rate * seconds;
        self.position += Quat::yaw(self.yaw) * self.velocity * seconds;
    }

    fn waypoint(&self) -> Waypoint {
        Waypoint::at(narrow(self.position)).heading(self.yaw as f32)
    }
}

/// Records one take, and prepares it as a pack prepares a capture.
fn act(rig: &Rig, program: &Program, name: &str, directions: &[Direction]) -> Result<Clip> {
    let mut crowd = Crowd::builder(program, 1).threads(1).build()?;
    let (actor, mut palette) = (crowd.spawn()?, crowd.new_buffer(0)?);
    let (_, [left, ahead], degrees) = directions[0];
    let mut now = Performance { velocity: Vec3::new(left, 0.0, ahead), ..Performance::default() };
    crowd.start_walking(actor, now.waypoint(), narrow(now.velocity), 0)?;

    let seconds = 1.0 / f64::from(RATE) / SUBSTEPS as f64;
    let frames = |seconds: f64| (seconds * f64::from(RATE)).round() as usize;
    let mut locals = vec![throng::Transform::IDENTITY; rig.skeleton.bones.len()];
    let mut poses = Vec::new();
    for &direction in [(LEAD_IN, [left, ahead], degrees)].iter().chain(directions) {
        for _ in 0..frames(direction.0) {
            for _ in 0..SUBSTEPS {
                now.follow(direction, seconds);
                crowd.walk_to(actor, now.waypoint())?;
                crowd.update(seconds as f32, &mut palette)?;
            }
            crowd.local_pose(actor, None, &mut locals)?;
            let local = |own: &throng::Transform| Local {
                translation: own.translation,
                rotation: own.rotation,
                scale: own.scale,
            };
            let pose = widen_pose(&Vec::from_iter(locals.iter().map(local)));
            let turn = Quat::yaw(crowd.placement(actor)?.yaw().into());
            let mut pose = turn_pose(&rig.skeleton, &pose, turn);
            // The person has one top bone, which is its first.
            pose[0].translation += now.position;
            poses.push(pose);
        }
    }
    poses.drain(..frames(LEAD_IN));
    let mut clip = Clip::new(name, (poses.len() - 1) as f32 / RATE, poses);
    motion::extract_root(rig, &mut clip, RootMode::Smooth);
    motion::annotate_clip(rig, &mut clip);
    Ok(clip)
}
