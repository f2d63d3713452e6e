//! The component of one crowd: how it is made, and what runs once it is.

use crate::cast::Cast;
use crate::looks::Look;
use bevy::camera::primitives::Aabb;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use std::sync::Arc;
use throng::{
    AlignedBuffer, Crowd, CrowdBuilder, Graph, Ground, Motion, Placement, Program, Waypoint,
};

/// People who take up less of a view's height than this are 54 pixels tall at 1080, with fingers under one.
const SMALL: f32 = 0.05;
/// So many different faults of one throng are logged. The same one would otherwise come in every frame.
const MOST_FAULTS: usize = 64;

type MakeProgram = Box<dyn Fn(&Cast) -> Result<Program> + Send + Sync>;
type Configure = Box<dyn Fn(CrowdBuilder) -> CrowdBuilder + Send + Sync>;

/// A crowd of one [`Cast`], whose people all run one program.
///
/// By default humanoids walk to wherever their `Transform` is moved, with planted feet, and other
/// characters loop a clip. It is built when its assets have loaded, and again when they change.
#[derive(Component)]
pub struct Throng {
    pub(crate) cast: Handle<Cast>,
    pub(crate) capacity: usize,
    pub(crate) meshes: Vec<Handle<Gltf>>,
    pub(crate) program: Option<MakeProgram>,
    pub(crate) configure: Option<Configure>,
    pub(crate) ground: Option<Box<dyn Ground + Send>>,
    pub(crate) small: f32,
    /// The names that children of its people have asked for.
    pub(crate) sockets: Vec<String>,
    pub(crate) has_new_sockets: bool,
    /// Whether it is to be built as soon as its assets are there.
    pub(crate) is_stale: bool,
    pub(crate) running: Option<Running>,
    pub(crate) faults: Faults,
}

/// A throng that has been built.
pub(crate) struct Running {
    pub crowd: Crowd,
    /// What the crowd was built from, but for its sockets.
    pub builder: CrowdBuilder,
    pub walks: bool,
    pub looks: Vec<Look>,
    /// A box around every pose of someone of size 1.
    pub bounds: Aabb,
    /// How tall they are at rest, in metres.
    pub height: f32,
    /// The level of detail of people who are small on screen.
    pub coarse: u8,
    /// The sockets that were found, and a 3×4 matrix for each of them in each row.
    pub sockets: Option<(Vec<String>, AlignedBuffer)>,
    pub event_names: Vec<Arc<str>>,
    pub rows: Rows,
}

/// An item for each row of the crowd, as its calls for whole crowds take them.
#[derive(Default)]
pub(crate) struct Rows {
    pub people: Vec<Option<Entity>>,
    /// Whether the row has yet to be posed into the present buffer.
    pub is_new: Vec<bool>,
    pub placements: Vec<Placement>,
    pub waypoints: Vec<Waypoint>,
    pub culled: Vec<bool>,
    pub details: Vec<u8>,
    pub intervals: Vec<u8>,
}

impl Rows {
    pub fn resize(&mut self, count: usize) {
        self.people.resize(count, None);
        self.is_new.resize(count, false);
        self.placements.resize(count, Placement::ORIGIN);
        self.waypoints.resize(count, Waypoint::at([0.0; 3]));
        self.culled.resize(count, false);
        self.details.resize(count, 0);
        self.intervals.resize(count, 1);
    }
}

/// The errors that have been logged.
#[derive(Default)]
pub(crate) struct Faults(HashSet<String>);

impl Faults {
    pub fn log(&mut self, fault: impl std::fmt::Display) {
        if self.0.len() < MOST_FAULTS && self.0.insert(fault.to_string()) {
            error!("{fault}");
        }
    }

    /// The value, or nothing after its error has been logged.
    pub fn check<T>(&mut self, result: throng::Result<T>) -> Option<T> {
        result.map_err(|fault| self.log(fault)).ok()
    }
}

impl Throng {
    /// A crowd with room for `capacity` people. Any more wait, unseen, for a free row.
    pub fn new(cast: Handle<Cast>, capacity: usize) -> Self {
        Self {
            cast,
            capacity,
            meshes: Vec::new(),
            program: None,
            configure: None,
            ground: None,
            small: SMALL,
            sockets: Vec::new(),
            has_new_sockets: false,
            is_stale: true,
            running: None,
            faults: Faults::default(),
        }
    }

    /// Draws people with the meshes of a glTF file that has the cast's bones and rest pose. Call it again
    /// for further looks. Without it they have the meshes that the cast was baked from, or mannequins.
    pub fn mesh(mut self, file: Handle<Gltf>) -> Self {
        self.meshes.push(file);
        self
    }

    /// Has everyone loop this clip, each from a phase of their own.
    pub fn clip(self, name: &str) -> Self {
        let name = name.to_owned();
        self.program(move |cast| {
            let motion = Motion::clip(&cast.archive().clip(&name)?).looping(true);
            playing(cast, &Graph::play(motion))
        })
    }

    /// Has everyone run this graph of the cast's pack.
    pub fn graph(self, name: &str) -> Self {
        let name = name.to_owned();
        self.program(move |cast| playing(cast, &cast.archive().graph(&name, &[])?))
    }

    /// Has everyone run the program that `make` builds, which is called again when the cast is reloaded.
    pub fn program(self, make: impl Fn(&Cast) -> Result<Program> + Send + Sync + 'static) -> Self {
        Self { program: Some(Box::new(make)), ..self }
    }

    /// Changes the crowd's settings, such as `footfall_events` or `root_motion`. Its outputs, bodies and
    /// levels of detail are the plugin's to set.
    pub fn configure(
        self,
        change: impl Fn(CrowdBuilder) -> CrowdBuilder + Send + Sync + 'static,
    ) -> Self {
        Self { configure: Some(Box::new(change)), ..self }
    }

    /// Plants feet on this ground, which is in the space of the people's `Transform`s.
    pub fn ground(self, ground: impl Ground + Send + 'static) -> Self {
        Self { ground: Some(Box::new(ground)), ..self }
    }

    /// People who take up less than this share of every camera's height are posed in every second frame,
    /// and without fingers. Under half of it they are posed in every fourth. It is 0.05 by default, and 0
    /// keeps all detail.
    pub fn less_detail_under(self, share: f32) -> Self {
        Self { small: share, ..self }
    }

    /// The crowd, once it has been built.
    pub fn crowd(&self) -> Option<&Crowd> {
        Some(&self.running.as_ref()?.crowd)
    }

    /// The crowd, for styles, one-shots, goals and all else that it can be told about a character. The
    /// plugin spawns, removes, moves, places and culls its characters, and runs its frames.
    pub fn crowd_mut(&mut self) -> Option<&mut Crowd> {
        Some(&mut self.running.as_mut()?.crowd)
    }

    /// What runs, and where its errors go.
    pub(crate) fn parts(&mut self) -> Option<(&mut Running, &mut Faults)> {
        Some((self.running.as_mut()?, &mut self.faults))
    }
}

pub(crate) fn playing(cast: &Cast, graph: &Graph) -> Result<Program> {
    let mut program = Program::builder(&cast.archive().skeleton());
    program.graph(graph);
    Ok(program.build()?)
}
