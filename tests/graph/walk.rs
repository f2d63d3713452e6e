//! Walks characters along paths, and measures how their feet behave.

use crate::support::{Point, distance, events, level_distance, quantile};
use throng::{
    Archive, Buffer, Crowd, Feet, Format, Ground, GroundPoint, Layout, Locomotion, Program, Simd,
    Waypoint,
};

const BONES: [&str; 7] =
    ["hips", "leftFoot", "leftToes", "rightFoot", "rightToes", "leftUpperLeg", "rightUpperLeg"];

/// A place on the ground in each frame, and perhaps a heading.
pub type Path = Vec<(Point, Option<f32>)>;

/// One character in one frame, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub path: Point,
    pub heading: f32,
    pub hips: Point,
    /// The left and right ankle and toe.
    pub feet: [[Point; 2]; 2],
    pub thighs: [Point; 2],
    pub contacts: [bool; 2],
    /// How many events said that the left and the right foot came down.
    pub footfalls: [usize; 2],
}

pub fn walkers(archive: &Archive, gaits: &Locomotion, count: usize, simd: Simd) -> Crowd {
    let skeleton = archive.skeleton();
    let mut program = Program::builder(&skeleton);
    program.locomotion(gaits).plant_feet(Feet::default().shuffle());
    let bones = Layout::bones().only(&BONES.map(|bone| skeleton.bone(bone).unwrap()));
    let crowd = Crowd::builder(&program.build().unwrap(), count).simd(simd).footfall_events();
    let output = bones.format(Format::PositionRotation).in_world_space();
    crowd.bodies(archive.bodies()).output(output).build().unwrap()
}

/// Walks one character along each path, in the first `bodies` bodies by turns.
pub fn walk(crowd: &mut Crowd, paths: &[Path], fps: f32, bodies: usize) -> Vec<Vec<Moment>> {
    walk_on(crowd, paths, fps, bodies, &|_: &mut [GroundPoint]| {})
}

/// The same on a ground. It spawns those who are not there yet.
pub fn walk_on(
    crowd: &mut Crowd,
    paths: &[Path],
    fps: f32,
    bodies: usize,
    ground: &dyn Ground,
) -> Vec<Vec<Moment>> {
    let waypoint = |(position, heading): (Point, Option<f32>)| {
        heading.map_or(Waypoint::at(position), |yaw| Waypoint::at(position).heading(yaw))
    };
    for (row, path) in paths.iter().enumerate() {
        let person =
            if row < crowd.len() { crowd.character(row).unwrap() } else { crowd.spawn().unwrap() };
        let later = (path.len() - 1).min((0.4 * fps) as usize);
        let velocity = [0, 1, 2]
            .map(|axis| (path[later].0[axis] - path[0].0[axis]) * fps / later.max(1) as f32);
        crowd.set_body(person, row % bodies).unwrap();
        crowd.start_walking(person, waypoint(path[0]), velocity, row as u64).unwrap();
    }
    let (mut out, mut walks) = (crowd.new_buffer(0).unwrap(), vec![Vec::new(); paths.len()]);
    for frame in 0..paths.iter().map(Vec::len).max().unwrap() {
        let next = paths.iter().map(|path| waypoint(path[frame.min(path.len() - 1)]));
        crowd.walk_all(&Vec::from_iter(next)).unwrap();
        crowd.frame(1.0 / fps, [Buffer::new(&mut out)]).unwrap().ground(ground).run();
        for (row, path) in paths.iter().enumerate().filter(|(_, path)| frame < path.len()) {
            let at = |bone: usize| [0, 1, 2].map(|axis| out[8 * (row * BONES.len() + bone) + axis]);
            let person = crowd.character(row).unwrap();
            walks[row].push(Moment {
                path: path[frame].0,
                heading: crowd.heading(person).unwrap(),
                hips: at(0),
                feet: [[at(1), at(2)], [at(3), at(4)]],
                thighs: [at(5), at(6)],
                contacts: crowd.foot_contacts(person).unwrap(),
                footfalls: ["left_foot_down", "right_foot_down"]
                    .map(|name| events(crowd, row).iter().filter(|event| *event == name).count()),
            });
        }
    }
    walks
}

/// How well feet keep to the ground, with a foot taken as whichever of ankle and toe bears the
/// weight: the lower, each against its standing height.
#[derive(Debug)]
pub struct Footwork {
    /// The level speed of the stiller foot, at the median and the ninth decile, in m/s.
    pub stiller: [f32; 2],
    /// Both feet's travel within 5 mm of the ground, over the distance walked.
    pub dragged: f32,
}

#[derive(Debug)]
pub struct Figures {
    /// The hips' level distance from the path that 95% of frames are within.
    pub hips: f32,
    pub lower: Footwork,
    /// The furthest that an ankle gets from under the hips.
    pub furthest: f32,
    /// The share of frames in which the left ankle is beside the right one, and to its right.
    pub crossed: f32,
    /// The fastest that an ankle moves against the hips, in m/s.
    pub fastest: f32,
    /// The share of frames in which neither foot is locked.
    pub airborne: f32,
    /// The furthest that the hips sink or rise in one second, at the rate of one frame.
    pub bounce: f32,
}

impl Figures {
    /// Checks what a walker must meet.
    pub fn assert_planted(&self, what: &str) {
        let Footwork { stiller, dragged } = self.lower;
        let is_planted = stiller[0] <= 0.02 && stiller[1] <= 0.15 && dragged <= 0.05;
        assert!(self.hips <= 0.15 && is_planted, "{what}: {self:?}");
    }

    pub fn of(walks: &[Vec<Moment>], fps: f32) -> Self {
        let moments = || walks.iter().flatten();
        let steps = || walks.iter().flat_map(|walk| walk.windows(2));
        let share = |test: &dyn Fn(&Moment) -> bool| {
            moments().filter(|now| test(now)).count() as f32 / moments().count() as f32
        };
        let most = |values: &mut dyn Iterator<Item = f32>| values.fold(0.0, f32::max);
        let from_hips = |now: &Moment, side: usize| {
            [0, 1, 2].map(|axis| now.feet[side][0][axis] - now.hips[axis])
        };
        let reach = |now: &Moment| now.feet.map(|foot| level_distance(foot[0], now.hips));
        let swing = |pair: &[Moment]| {
            [0, 1].map(|side| distance(from_hips(&pair[0], side), from_hips(&pair[1], side)) * fps)
        };
        let crossed = |now: &Moment| {
            let across = |axis: usize| {
                (now.feet[0][0][axis] - now.feet[1][0][axis])
                    * (now.thighs[0][axis] - now.thighs[1][axis])
            };
            // A foot that is a step ahead may well be over the line, as in any turn.
            across(0) + across(2) < 0.0 && level_distance(now.feet[0][0], now.feet[1][0]) < 0.3
        };
        let mut off_path = Vec::from_iter(moments().map(|now| level_distance(now.hips, now.path)));
        Self {
            hips: quantile(&mut off_path, 0.95),
            lower: Footwork::of(walks, fps),
            furthest: most(&mut moments().flat_map(reach)),
            crossed: share(&crossed),
            fastest: most(&mut steps().flat_map(swing)),
            airborne: share(&|now| now.contacts == [false; 2]),
            bounce: most(&mut steps().map(|pair| (pair[1].hips[1] - pair[0].hips[1]).abs() * fps)),
        }
    }
}

impl Footwork {
    fn of(walks: &[Vec<Moment>], fps: f32) -> Self {
        let (mut stiller, mut dragged, mut walked) = (Vec::new(), 0.0, 0.0);
        for walk in walks {
            let standing = [0, 1].map(|point| {
                let heights = walk.iter().flat_map(|now| now.feet.map(|foot| foot[point][1]));
                heights.fold(f32::INFINITY, f32::min)
            });
            for pair in walk.windows(2) {
                let travel = [0, 1].map(|side| {
                    let [from, to] = [0, 1].map(|end| pair[end].feet[side]);
                    let height = |point: usize| from[point][1].max(to[point][1]) - standing[point];
                    let point = usize::from(height(1) < height(0));
                    let travel = level_distance(from[point], to[point]);
                    dragged += if height(point) < 0.005 { travel } else { 0.0 };
                    travel
                });
                stiller.push(travel[0].min(travel[1]) * fps);
                walked += level_distance(pair[0].path, pair[1].path);
            }
        }
        Self {
            stiller: [0.5, 0.9].map(|share| quantile(&mut stiller, share)),
            dragged: dragged / walked,
        }
    }
}
