//! Records of animation graphs. They name their parts, which are looked up when a graph is loaded.

use crate::records;

records! {
    /// An animation graph.
    pub struct Graph {
        /// The name that users pick it by.
        pub name: String,
        /// Each parameter with its first value.
        pub parameters: Vec<(String, f32)>,
        /// Every node after its inputs, as operations on a stack that leave one pose.
        pub nodes: Vec<Node>,
    }

    /// One node of a graph.
    pub enum Node {
        /// Pushes a motion's pose.
        Play(Motion),
        /// Pushes a state machine's pose.
        Machine(Machine),
        /// Applies the top pose, an additive one, to the one below: a weight, and perhaps a mask.
        Additive(Control, Option<String>),
        /// Lays the top pose over the one below in local space: a weight and a mask.
        Overlay(Control, String),
        /// Lays a root-space layer's setting on the top pose: a weight and the setting.
        Layer(Control, String),
        /// Mirrors the top pose: a switch and a mirror map.
        Mirror(Control, String),
    }

    /// A number that a node reads.
    pub enum Control {
        /// The same for all characters.
        Constant(f32),
        /// The parameter of this name.
        Parameter(String),
    }

    /// A clip or a blend of clips, with one phase.
    pub struct Motion {
        /// How the clips are weighted.
        pub space: Space,
        /// The clips, each with its place in the space; unused coordinates are zero.
        pub clips: Vec<(Clip, [f32; 2])>,
        /// Whether time wraps; by default a clip's own setting, and true for a blend.
        pub looping: Option<bool>,
        /// Seconds of the motion for each second of the crowd.
        pub speed: Control,
    }

    /// How a motion weights its clips.
    pub enum Space {
        /// It has one clip, or none for the rest pose.
        Single,
        /// By a parameter along a line.
        Line(String),
        /// By two parameters in a plane.
        Plane([String; 2]),
        /// By a parameter that is a ground speed.
        Gaits(String),
    }

    /// A clip of a motion.
    pub struct Clip {
        /// Its name, in this archive or else in one of the retarget map's source skeleton.
        pub name: String,
        /// The retarget map that it is played through.
        pub retarget: Option<String>,
        /// The mirror map that it is played through, after any retarget map.
        pub mirror: Option<String>,
    }

    /// A state machine.
    pub struct Machine {
        /// The name that users pick it by.
        pub name: String,
        /// The states by name; characters start in the first.
        pub states: Vec<(String, Motion)>,
        /// The first whose conditions hold is taken.
        pub transitions: Vec<Transition>,
    }

    /// A way from one state to another.
    pub struct Transition {
        /// Where it starts; if absent, every state but its end.
        pub from: Option<String>,
        /// Where it ends.
        pub to: String,
        /// How long the fade takes.
        pub seconds: f32,
        /// Parameters, each with a test that it must pass.
        pub conditions: Vec<(String, Test)>,
        /// The share of its motion that the state must have played.
        pub exit: Option<f32>,
        /// The blend profile of the fade.
        pub profile: Option<String>,
        /// Whether another transition may start during the fade.
        pub interruptible: bool,
        /// Whether the new state starts at its beginning even if it could keep in step.
        pub restart: bool,
    }

    /// A test of a parameter.
    #[derive(Copy)]
    pub enum Test {
        /// It is greater than this.
        Above(f32),
        /// It is less than this.
        Below(f32),
        /// It is positive, and is set to zero when the transition is taken.
        Trigger,
    }
}

/// The most nodes that a graph may have.
pub const MAX_NODES: usize = 64;
/// The most states that a machine may have.
pub const MAX_STATES: usize = 1024;
/// The most transitions that a machine may have.
pub const MAX_TRANSITIONS: usize = 4096;
/// The most clips that a motion may have.
pub const MAX_MOTION_CLIPS: usize = 64;

impl Graph {
    /// Whether its nodes leave one pose and its sizes are within the limits.
    pub(crate) fn is_sound(&self) -> bool {
        let depth = self.nodes.iter().try_fold(0usize, |depth, node| match node {
            Node::Play(motion) => motion.is_sound().then_some(depth + 1),
            Node::Machine(machine) => machine.is_sound().then_some(depth + 1),
            Node::Additive(..) | Node::Overlay(..) => (depth >= 2).then(|| depth - 1),
            Node::Layer(..) | Node::Mirror(..) => (depth >= 1).then_some(depth),
        });
        depth == Some(1) && self.nodes.len() <= MAX_NODES
    }
}

impl Machine {
    fn is_sound(&self) -> bool {
        (1..=MAX_STATES).contains(&self.states.len())
            && self.transitions.len() <= MAX_TRANSITIONS
            && self.states.iter().all(|(_, motion)| motion.is_sound())
    }
}

impl Motion {
    fn is_sound(&self) -> bool {
        let counts = if self.space == Space::Single { 0..=1 } else { 1..=MAX_MOTION_CLIPS };
        counts.contains(&self.clips.len())
            && self.clips.iter().flat_map(|(_, place)| place).all(|number| number.is_finite())
    }
}
