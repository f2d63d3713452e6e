//! The demonstration: a small simulation of two streams of people that cross on rolling ground.
//! One of them then goes over a flight of steps.
//!
//! It stands in for a user's simulator, and gives nothing but positions.

mod site;

pub use site::terrain;

use super::walkers::{self, Cast, Summary, WalkSettings};
use std::path::Path;
use std::time::{Duration, Instant};
use throng::Waypoint;
use throng_asset::math::{Up, narrow};
use throng_asset::{Report, Result};
use throng_trajectories::{Agent, Sample, Trajectories, TrajectoryFormat};
use throng_viewer::{Colouring, HeightField, Page};
use ultraviolet::{DVec2, DVec3};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The steps of the simulation in a second.
const RATE: f64 = 25.0;
/// The simulation starts this many seconds early, so that the page opens on a full crossing.
const WARM_UP: f64 = 20.0;
const SECONDS: f64 = 30.0;
/// The metres from the middle to where a stream starts and ends, and to its sides.
const HALF_LENGTH: f64 = 9.0;
const HALF_WIDTH: f64 = 2.4;
/// People who enter each stream in a second.
const FLOW: f64 = 2.0;
/// People steer to pass this many metres apart, and never come nearer than the second.
const COMFORT: f64 = 0.75;
const CONTACT: f64 = 0.55;
/// The seconds that people look ahead.
const HORIZON: f64 = 3.0;
/// Cool colours for one stream and warm ones for the other.
const TINTS: [[u32; 3]; 2] = [[0, 5, 9], [1, 6, 3]];
/// The share of people who run, and their slowest speed and the range above it, in m/s.
const RUNNERS: f64 = 0.06;
const RUNNING: [f64; 2] = [2.5, 0.6];
/// The slowest speed of the others, and the range above it, in m/s.
const WALKING: [f64; 2] = [0.95, 0.55];
/// The seconds in which people get back to the velocity that they wish.
const RELAXATION: f64 = 0.6;
/// How hard people steer: this many times the room that they lack, over the seconds that are left.
const AVOIDANCE: f64 = 3.0;
/// The seconds that are added to those, so that steering stays finite at the moment of passing.
const REACTION: f64 = 0.3;
/// The most that anyone accelerates, in m/s².
const MOST_ACCELERATION: f64 = 4.0;
/// Someone enters only when nobody is within these metres of the place.
const ENTRY_ROOM: f64 = 1.0;
/// The m/s at which anyone takes the steps, and the m/s² with which they slow down for them.
const STEPS_SPEED: f64 = 0.65;
const BRAKING: f64 = 1.2;
/// People keep these metres from the sides of the steps.
const EDGE_ROOM: f64 = 0.45;
/// Before the steps their stream narrows to that width, by this many metres a side for each metre.
const FUNNEL: f64 = 0.4;
/// The other stream stays these metres short of the steps.
const PASSING_ROOM: f64 = 0.6;
/// The frames that are timed. The number is odd, so that one of them is the median.
const TIMED_FRAMES: i32 = 41;

/// Someone in the simulation.
struct Pedestrian {
    /// An index into the agents.
    agent: usize,
    position: DVec2,
    velocity: DVec2,
    /// The velocity that they would have alone.
    wish: DVec2,
}

impl Pedestrian {
    /// Even ids go one way, and odd ones across it.
    fn entering(id: i64, attempt: u64, agent: usize) -> Self {
        let bits = xxh3_64_with_seed(&id.to_le_bytes(), attempt);
        let [side, pace, haste] =
            [0, 16, 32].map(|shift| f64::from((bits >> shift) as u16) / 65_536.0);
        let way = DVec2::new(if id % 2 == 0 { 1.0 } else { -1.0 }, -1.0).normalized();
        let [slowest, range] = if haste < RUNNERS { RUNNING } else { WALKING };
        let wish = way * (slowest + range * pace);
        let position =
            DVec2::new(-way.y, way.x) * ((2.0 * side - 1.0) * HALF_WIDTH) - way * HALF_LENGTH;
        Self { agent, position, velocity: wish, wish }
    }

    /// Keeps those who head for the steps slow on them and off their sides, and the others clear of
    /// them.
    fn heed_steps(&mut self) {
        let DVec2 { x: along, y: aside } = site::on_steps(self.position);
        let [forwards, sideways] = site::AXES;
        if self.wish.dot(forwards) < self.wish.mag() / 2.0 {
            self.position -= forwards * (along + PASSING_ROOM).max(0.0);
            return;
        }
        let metres_off = (-along).max(along - site::LENGTH).max(0.0);
        let room = site::HALF_WIDTH - EDGE_ROOM + FUNNEL * metres_off;
        self.position -= sideways * (aside - aside.clamp(-room, room));
        // Even braking from this speed reaches the steps at theirs.
        let fastest = (STEPS_SPEED.powi(2) + 2.0 * BRAKING * metres_off).sqrt();
        self.velocity /= (self.velocity.mag() / fastest).max(1.0);
    }

    /// Towards their wish, and away from where each other person would come too near.
    fn acceleration(&self, all: &[Self]) -> DVec2 {
        let mut sum = (self.wish - self.velocity) / RELAXATION;
        for other in all.iter().filter(|other| other.agent != self.agent) {
            let apart = self.position - other.position;
            let closing = self.velocity - other.velocity;
            // This is when the two would be nearest if both kept their velocities.
            let soon = (-apart.dot(closing) / closing.mag_sq().max(1e-9)).clamp(0.0, HORIZON);
            let nearest = apart + closing * soon;
            let lack = (COMFORT - nearest.mag()).max(0.0);
            sum += nearest / nearest.mag().max(1e-6) * (lack * AVOIDANCE / (REACTION + soon));
        }
        sum / (sum.mag() / MOST_ACCELERATION).max(1.0)
    }
}

/// Every person's positions.
fn streams() -> Trajectories {
    let mut agents = Vec::<Agent>::new();
    let mut walking = Vec::<Pedestrian>::new();
    let mut entered = [0_i64; 2];
    for frame in 0..((WARM_UP + SECONDS) * RATE) as u64 {
        let elapsed = frame as f64 / RATE;
        for (stream, entered) in
            (0..).zip(&mut entered).filter(|(_, entered)| **entered as f64 <= elapsed * FLOW)
        {
            let id = 2 * *entered + stream;
            let new = Pedestrian::entering(id, frame, agents.len());
            if walking.iter().all(|other| (other.position - new.position).mag() > ENTRY_ROOM) {
                agents.push(Agent { id, label: None, height: None, samples: Vec::new() });
                walking.push(new);
                *entered += 1;
            }
        }
        advance(&mut walking);
        walking.retain(|one| one.position.dot(one.wish.normalized()) < HALF_LENGTH);
        for one in &walking {
            let sample = Sample {
                time: elapsed - WARM_UP,
                position: one.position.into(),
                elevation: site::ramp(one.position),
                orientation: None,
            };
            agents[one.agent].samples.push(sample);
        }
    }
    agents.sort_by_key(|agent| agent.id);
    let format = TrajectoryFormat::Csv;
    Trajectories {
        format,
        fps: Some(RATE),
        up: Up::Z,
        agents,
        has_elevations: true,
        has_unused_frames: false,
        walls: Vec::new(),
    }
}

fn advance(walking: &mut [Pedestrian]) {
    let accelerations = Vec::from_iter(walking.iter().map(|one| one.acceleration(walking)));
    for (one, acceleration) in walking.iter_mut().zip(accelerations) {
        one.velocity += acceleration / RATE;
        one.heed_steps();
        one.position += one.velocity / RATE;
    }
    for second in 0..walking.len() {
        for first in 0..second {
            let apart = walking[first].position - walking[second].position;
            // Two who overlap each give way by half of the overlap.
            let push = apart * ((CONTACT / apart.mag().max(1e-6) - 1.0).max(0.0) / 2.0);
            walking[first].position += push;
            walking[second].position -= push;
        }
    }
}

/// Simulates and animates the two streams.
pub fn write(cast: &Cast, path: &Path, report: &dyn Report) -> Result<Summary> {
    let mut settings = WalkSettings {
        time: 0.0..SECONDS,
        page: Page::new("Two streams"),
        terrain: Some(terrain),
        tint: |id| TINTS[id as usize % 2][id as usize / 2 % 3],
        ..WalkSettings::default()
    };
    settings.page.note =
        "A simulation gives positions; throng picks the gaits and plants the feet".to_owned();
    settings.page.colouring = Colouring::Actor;
    settings.panel.ground =
        Some(HeightField::sample([-HALF_LENGTH - 2.0; 2], [HALF_LENGTH + 2.0; 2], site::hills));
    settings.panel.floors = Some(site::faces());
    walkers::animate(&streams(), cast, &settings, path, report)
}

/// The median time of a frame in which this many of the cast walk on level ground, each at its own
/// speed and to its own skinning palette.
pub fn frame_cost(cast: &Cast, characters: usize) -> Result<Duration> {
    const STEP: f64 = 1.0 / 60.0;
    let mut crowd = cast.crowd(characters).build()?;
    let mut palettes = crowd.new_buffer(0)?;
    let mut velocities = Vec::with_capacity(characters);
    for id in 0..characters as u64 {
        let character = crowd.spawn()?;
        let wish = Pedestrian::entering(id as i64, 0, 0).wish;
        let (look, size) = cast.build(xxh3_64_with_seed(&id.to_le_bytes(), 1), id as i64, None);
        crowd.set_body(character, cast.bodies()[look])?;
        crowd.set_size(character, size as f32)?;
        let velocity = DVec3::new(wish.x, 0.0, -wish.y);
        crowd.start_walking(character, Waypoint::at([0.0; 3]), narrow(velocity), id)?;
        velocities.push(velocity);
    }
    let mut times = Vec::new();
    for frame in 0..TIMED_FRAMES {
        let place = |velocity: &DVec3| Waypoint::at(narrow(*velocity * (f64::from(frame) * STEP)));
        let waypoints = Vec::from_iter(velocities.iter().map(place));
        let start = Instant::now();
        crowd.walk_all(&waypoints)?;
        crowd.update(STEP as f32, &mut palettes)?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[times.len() / 2])
}
