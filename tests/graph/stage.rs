//! A two-bone rig whose clips show their own weight and time in float tracks, and one character
//! that plays them.

use crate::support::open;
use std::sync::LazyLock;
use throng::{
    AlignedBuffer, Archive, Buffer, Character, Clip, Crowd, CrowdBuilder, Graph, Layout, Program,
    RootMotion, Simd,
};
use throng_asset::math::{Transform, Vec3};
use throng_asset::{Asset, FloatTrack, RootKey};
use throng_formats::{Bone, ClipKind, Cue, Local, Probe, Rig, Skeleton};

const FRAMES: usize = 240;

pub struct Spec {
    pub name: &'static str,
    pub duration: f32,
    pub looping: bool,
    /// Metres and radians a second.
    pub speed: f64,
    pub turn: f64,
    /// Markers, which are events too.
    pub cues: &'static [(&'static str, f32)],
}

const STILL: Spec =
    Spec { name: "", duration: 1.0, looping: true, speed: 0.0, turn: 0.0, cues: &[] };

pub const SPECS: [Spec; 8] = [
    Spec { name: "idle", duration: 3.0, ..STILL },
    Spec {
        name: "walk",
        duration: 1.1,
        speed: 1.4,
        cues: &[("left", 0.1), ("right", 0.5)],
        ..STILL
    },
    Spec {
        name: "run",
        duration: 0.7,
        speed: 4.0,
        cues: &[("right", 0.2), ("left", 0.6)],
        ..STILL
    },
    Spec { name: "arc", speed: 1.0, turn: 0.8, cues: &[("start", 0.0), ("middle", 0.4)], ..STILL },
    Spec {
        name: "jump",
        looping: false,
        speed: 2.0,
        cues: &[("up", 0.0), ("top", 0.5), ("down", 1.0)],
        ..STILL
    },
    Spec { name: "pose", duration: 0.0, ..STILL },
    Spec {
        name: "twice",
        duration: 2.0,
        speed: 0.5,
        cues: &[("left", 0.0), ("right", 0.5), ("left", 1.0), ("right", 1.5)],
        ..STILL
    },
    Spec { name: "sit", ..STILL },
];

impl Spec {
    /// Where its root is after some seconds, loops included.
    pub fn root(&self, time: f64) -> RootKey {
        if self.turn == 0.0 {
            return RootKey { x: 0.0, z: self.speed * time, yaw: 0.0 };
        }
        let (radius, yaw) = (self.speed / self.turn, self.turn * time);
        RootKey { x: radius * (1.0 - yaw.cos()), z: radius * yaw.sin(), yaw }
    }

    /// Both bones are `index` metres along x from their parents.
    fn clip(&self, index: usize) -> throng_asset::Clip {
        let count = if self.duration > 0.0 { FRAMES + 1 } else { 1 };
        let local = Transform { translation: Vec3::unit_x() * index as f64, ..Transform::IDENTITY };
        let mut clip =
            throng_asset::Clip::new(self.name, self.duration, vec![vec![local; 2]; count]);
        let times = || (0..count).map(|frame| self.duration * frame as f32 / FRAMES as f32);
        clip.floats = vec![
            FloatTrack { name: self.name.into(), values: vec![1.0; count], stepped: false },
            FloatTrack {
                name: format!("{} time", self.name),
                values: times().collect(),
                stepped: false,
            },
        ];
        clip.root =
            (self.speed > 0.0).then(|| times().map(|time| self.root(time.into())).collect());
        let info = &mut clip.info;
        info.events =
            self.cues.iter().map(|&(name, time)| Cue { name: name.into(), time }).collect();
        (info.markers, info.looping) = (info.events.clone(), self.looping);
        info.kind = if self.name == "idle" { ClipKind::Idle } else { ClipKind::Other };
        let ground_velocity = (self.speed > 0.0).then_some([0.0, self.speed as f32]);
        info.probe = Some(Probe { hips: [0.0; 2], lowest_foot: 0.0, ground_velocity });
        clip
    }
}

pub fn asset() -> Asset {
    let bone = |name: &str, parent| Bone {
        name: name.into(),
        parent,
        rest: Local::IDENTITY,
        flips: [false; 3],
    };
    let skeleton = Skeleton { bones: vec![bone("base", None), bone("tip", Some(0))] };
    let clips = SPECS.iter().enumerate().map(|(index, spec)| spec.clip(index)).collect();
    Asset { rig: Rig { skeleton, ..Rig::default() }, clips }
}

pub fn archive() -> Archive {
    static ARCHIVE: LazyLock<Archive> = LazyLock::new(|| open(&asset()));
    ARCHIVE.clone()
}

pub fn clip(name: &str) -> Clip {
    archive().clip(name).unwrap()
}

pub fn program(graph: &Graph) -> throng::Result<Program> {
    let mut program = Program::builder(&archive().skeleton());
    program.graph(graph);
    program.build()
}

/// A crowd whose outputs are each clip's weight and weighted time, and the bones.
pub fn crowd(program: &Program, capacity: usize, simd: Simd) -> Crowd {
    builder(program, capacity, simd).build().unwrap()
}

pub fn builder(program: &Program, capacity: usize, simd: Simd) -> CrowdBuilder {
    let names = SPECS.map(|spec| [spec.name.to_owned(), format!("{} time", spec.name)]).concat();
    let floats = Layout::float_tracks(&Vec::from_iter(names.iter().map(String::as_str)));
    let crowd = Crowd::builder(program, capacity).simd(simd).events_per_character(64);
    crowd.root_motion(RootMotion::Apply).output(floats).output(Layout::bones())
}

/// One character, at one level.
pub struct Solo {
    pub crowd: Crowd,
    pub who: Character,
    program: Program,
    outputs: [AlignedBuffer; 2],
}

impl Solo {
    pub fn new(program: &Program, simd: Simd) -> Self {
        Self::of(builder(program, 1, simd))
    }

    pub fn of(builder: CrowdBuilder) -> Self {
        let mut crowd = builder.build().unwrap();
        let outputs = [0, 1].map(|output| crowd.new_buffer(output).unwrap());
        Self { who: crowd.spawn().unwrap(), program: crowd.program().clone(), crowd, outputs }
    }

    /// One for each level that the CPU has.
    pub fn each(graph: &Graph) -> impl Iterator<Item = Self> + use<> {
        let program = program(graph).unwrap();
        Simd::supported().map(move |simd| Self::new(&program, simd))
    }

    pub fn set(&mut self, name: &str, value: f32) -> &mut Self {
        self.crowd.set_parameter(self.who, self.program.parameter(name).unwrap(), value).unwrap();
        self
    }

    /// Runs one frame, and gives its events.
    pub fn step(&mut self, seconds: f32) -> Vec<String> {
        let buffers = self.outputs.each_mut().map(|output| Buffer::new(output));
        self.crowd.frame(seconds, buffers).unwrap().run();
        let name = |event: &throng::Event| self.crowd.event_names()[event.name_index()].clone();
        self.crowd.events().iter().map(name).collect()
    }

    pub fn steps(&mut self, count: usize, seconds: f32) -> Vec<String> {
        (0..count).flat_map(|_| self.step(seconds)).collect()
    }

    fn tracks(&self, clip: &str) -> &[f32] {
        &self.outputs[0][2 * SPECS.iter().position(|spec| spec.name == clip).unwrap()..]
    }

    pub fn weight(&self, clip: &str) -> f32 {
        self.tracks(clip)[0]
    }

    pub fn time(&self, clip: &str) -> f32 {
        self.tracks(clip)[1] / self.weight(clip)
    }

    /// How far along x each bone is from its parent: the mean index of the clips that it plays.
    pub fn bones(&self) -> [f32; 2] {
        [self.outputs[1][3], self.outputs[1][15] - self.outputs[1][3]]
    }

    pub fn state(&self) -> &str {
        self.crowd.state(self.who, "main").unwrap()
    }

    /// x, z and yaw.
    pub fn place(&self) -> [f32; 3] {
        let placement = self.crowd.placement(self.who).unwrap();
        [placement.position[0], placement.position[2], placement.yaw()]
    }
}

#[track_caller]
pub fn assert_near<const N: usize>(found: [f32; N], wanted: [f32; N], margin: f32) {
    let near = found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() <= margin);
    assert!(near, "{found:?} is not within {margin} of {wanted:?}");
}
