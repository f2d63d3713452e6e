//! The scenarios in which the host only says where everyone is.

use super::Scenario;
use super::derived::{open, with_database, with_idle};
use super::scenario::FRAME_SECONDS;
use super::spawner::{BODIES, Spawner};
use std::f32::consts::TAU;
use throng::{Character, Crowd, Feet, Locomotion, MotionSearch, Program, Waypoint};
use throng_asset::{Asset, Result};
use throng_formats::ClipKind;

/// In m/s.
const TOP_SPEED: f32 = 3.0;
/// People break into a run at about this many m/s.
const RUNNING: f32 = 2.1;

/// The clips as an idle, walks and runs, with no events.
pub(super) fn with_gaits(asset: Asset) -> Asset {
    let mut asset = with_idle(asset);
    for info in asset.clips.iter_mut().map(|clip| &mut clip.info) {
        let velocity = info.probe.and_then(|probe| probe.ground_velocity);
        if info.kind == ClipKind::Walk && velocity.is_some_and(|[x, z]| x.hypot(z) > RUNNING) {
            info.kind = ClipKind::Run;
        }
        info.events.clear();
    }
    asset
}

/// Someone's way round a circle, as a host's steering would keep it.
#[derive(Clone, Copy)]
pub(super) struct Round {
    centre: [f32; 2],
    /// From the centre to where they are.
    spoke: [f32; 2],
    /// The cosine and sine of the angle that a frame adds, and that angle.
    turn: [f32; 2],
    angle: f32,
}

impl Round {
    pub fn new(spawner: &mut Spawner) -> Self {
        let centre = [(); 2].map(|()| spawner.between(-100.0, 100.0));
        let (radius, (sin, cos)) =
            (spawner.between(3.0, 30.0), spawner.between(0.0, TAU).sin_cos());
        let angle = spawner.between(-TOP_SPEED, TOP_SPEED) * FRAME_SECONDS / radius;
        let mut round =
            Self { centre, spoke: [radius * cos, radius * sin], turn: [1.0, 0.0], angle };
        round.set_going(true);
        round
    }

    pub fn set_going(&mut self, is_going: bool) {
        let (sin, cos) = if is_going { self.angle.sin_cos() } else { (0.0, 1.0) };
        self.turn = [cos, sin];
    }

    /// Moves on by a frame.
    #[inline]
    pub fn go(&mut self) {
        let ([x, z], [cos, sin]) = (self.spoke, self.turn);
        self.spoke = [x * cos - z * sin, x * sin + z * cos];
    }

    /// A point at eye level, ahead and to one side.
    pub fn sight(&self) -> [f32; 3] {
        let ([x, z], ahead) = (self.spoke, 0.3f32.copysign(self.angle));
        [self.centre[0] + 0.9 * x - ahead * z, 1.6, self.centre[1] + 0.9 * z + ahead * x]
    }

    /// Puts a character on it, in its stride.
    pub fn start(&self, crowd: &mut Crowd, character: Character, seed: u64) -> throng::Result<()> {
        let ([x, z], rate) = (self.spoke, self.turn[1] / FRAME_SECONDS);
        crowd.start_walking(character, (*self).into(), [-z * rate, 0.0, x * rate], seed)
    }
}

impl From<Round> for Waypoint {
    #[inline]
    fn from(Round { centre, spoke, .. }: Round) -> Self {
        Self::at([centre[0] + spoke[0], 0.0, centre[1] + spoke[1]])
    }
}

pub(super) fn walk(spawner: &mut Spawner) -> Result<Scenario> {
    let archive = open(&with_gaits(spawner.asset()?))?;
    let mut program = Program::builder(&archive.skeleton());
    program.locomotion(&Locomotion::new(archive.clips())?).plant_feet(Feet::default().shuffle());
    on_rounds(spawner, &program.build()?)
}

pub(super) fn matching(spawner: &mut Spawner) -> Result<Scenario> {
    let archive = match spawner.archive.database_names().len() {
        0 => with_database(with_gaits(spawner.asset()?))?,
        _ => spawner.archive.clone(),
    };
    let first = archive.database_names().next().unwrap_or_default();
    let search = MotionSearch::new(&archive.database(first, &[])?);
    let mut program = Program::builder(&archive.skeleton());
    program.motion_search(&search).plant_feet(Feet::default());
    on_rounds(spawner, &program.build()?)
}

/// Sends everyone round a circle of their own.
fn on_rounds(spawner: &mut Spawner, program: &Program) -> Result<Scenario> {
    let builder = spawner.builder(program).bodies(spawner.bodies(program.skeleton())?);
    let mut rounds = Vec::new();
    let crowd = spawner.fill(builder, |spawner, crowd, character| {
        crowd.set_body(character, 1 + spawner.below(BODIES))?;
        let round = Round::new(spawner);
        rounds.push(round);
        round.start(crowd, character, rounds.len() as u64)
    })?;
    Ok(Scenario::of(crowd)?.driven_by(move |crowd, _| {
        rounds.iter_mut().for_each(Round::go);
        crowd.walk_all(&rounds)
    }))
}
