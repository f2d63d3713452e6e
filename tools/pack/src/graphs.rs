//! The graphs of a pack.

use super::{keys, paths};
use throng_asset::archive_bytes;
use throng_asset::json::{JsonNode, Names, Object};
use throng_asset::{Error, Result};
use throng_formats::graph::{
    self, Clip, Control, Graph, MAX_MOTION_CLIPS, MAX_NODES, MAX_STATES, MAX_TRANSITIONS, Machine,
    Motion, Space, Test, Transition,
};
use throng_formats::{EncodedClip, Rig};

/// How long a transition takes if the pack does not say.
const DEFAULT_FADE_SECONDS: f32 = 0.2;

/// A clip with its place in a blend.
type PlacedClip = (Clip, [f32; 2]);

/// Reads graphs against the names of the pack's other parts.
pub(super) struct Graphs<'a> {
    pub pack: &'a Object<'a>,
    pub clips: Names<'a>,
    /// Patterns that fit the clips whose sources are missing.
    pub skipped: &'a [String],
    /// The layers and retarget maps that the archive will hold.
    pub stored: &'a Rig,
}

/// Reads one graph.
struct GraphReader<'a> {
    graphs: &'a Graphs<'a>,
    parameters: Names<'a>,
}

/// Reads every item, so that each one's mistakes are noted, and gives them if all are sound.
fn all<T>(items: impl IntoIterator<Item = Option<T>>) -> Option<Vec<T>> {
    Vec::from_iter(items).into_iter().collect()
}

/// `None` for a mistake, and `Some(None)` for a key that is left out.
fn optional<'a, T>(
    object: &Object<'a>,
    key: &str,
    read: impl FnOnce(JsonNode<'a>) -> Option<T>,
) -> Option<Option<T>> {
    object.get(key).map_or(Some(None), |node| read(node).map(Some))
}

/// The one of `kinds` that an object has. Each kind lists the other keys that go with it.
fn kind<'a>(
    object: &Object<'a>,
    known: &[&str],
    kinds: &[(&'static str, &[&str])],
) -> Option<(&'static str, JsonNode<'a>)> {
    let Some((kind, others, node)) =
        kinds.iter().find_map(|&(kind, others)| Some((kind, others, object.get(kind)?)))
    else {
        let kinds = Vec::from_iter(kinds.iter().map(|(kind, _)| format!("{kind:?}")));
        return object.node().refuse(format!("expected one of the keys {}", kinds.join(", ")));
    };
    let strays = known.iter().filter(|&key| *key != kind && !others.contains(key));
    for stray in strays.filter_map(|key| object.get(key)) {
        stray.mistake(format!("this key does not go with {kind:?}; remove it"));
    }
    Some((kind, node))
}

fn counted<T>(node: JsonNode, items: Vec<T>, least: usize, most: usize) -> Option<Vec<T>> {
    match items.len() {
        count if (least..=most).contains(&count) => Some(items),
        count => node.refuse(format!("there are {count}; give from {least} to {most}")),
    }
}

fn spelled(node: JsonNode, names: &Names) -> Option<String> {
    node.name_in(names).map(|index| names.spelling(index))
}

impl Graphs<'_> {
    pub fn read(&self) -> Vec<Graph> {
        let graphs = self.pack.named("graphs").into_iter();
        graphs.filter_map(|(name, node)| self.graph(name, node)).collect()
    }

    fn graph(&self, name: &str, node: JsonNode) -> Option<Graph> {
        let object = node.object(keys::GRAPH)?;
        let declared = object.named("parameters");
        let parameters = Names::new("parameter", declared.iter().map(|&(name, _)| name));
        let reader = GraphReader { graphs: self, parameters };
        let list = object.require("nodes")?;
        let parameters = declared.iter().map(|&(name, value)| Some((name.into(), value.float()?)));
        let parameters = all(parameters);
        let items = list.items().into_iter().enumerate();
        let nodes = all(items.map(|(index, node)| reader.nodes(node, index == 0)))?;
        // Each of the pack's nodes may become two stored ones.
        let nodes = counted(list, nodes, 1, MAX_NODES / 2)?.concat();
        Some(Graph { name: name.to_owned(), parameters: parameters?, nodes })
    }
}

impl GraphReader<'_> {
    /// The stored nodes for one of the pack's. One that plays something gives two, unless it is the
    /// first: the second lays its pose over what came before.
    fn nodes(&self, node: JsonNode, first: bool) -> Option<Vec<graph::Node>> {
        let object = node.object(keys::NODE)?;
        let kinds: [(_, &[&str]); 4] = [
            ("play", &["as", "weight", "mask"]),
            ("machine", &["states", "transitions", "as", "weight", "mask"]),
            ("layer", &["weight"]),
            ("mirror", &["weight"]),
        ];
        let (kind, value) = kind(&object, keys::NODE, &kinds)?;
        let weight = self.control(&object, "weight");
        let played = match kind {
            "play" => self.motion(value).map(graph::Node::Play),
            "machine" => self.machine(value, &object).map(graph::Node::Machine),
            _ if first => {
                return value.refuse("nothing plays yet; start with \"play\" or \"machine\"");
            }
            "layer" => return Some(vec![graph::Node::Layer(weight?, self.layer(value)?)]),
            _ => return Some(vec![graph::Node::Mirror(weight?, self.map(value, "mirror")?)]),
        };
        if first {
            for stray in ["as", "weight", "mask"].into_iter().filter_map(|key| object.get(key)) {
                stray.mistake("the first node lies over nothing; remove this key");
            }
            return Some(vec![played?]);
        }
        let mask = optional(&object, "mask", |node| self.part(node, "mask", "masks"));
        let laid = if object.require("as")?.choice(keys::LAYINGS)? {
            graph::Node::Additive(weight?, mask?)
        } else {
            object.require("mask");
            graph::Node::Overlay(weight?, mask??)
        };
        Some(vec![played?, laid])
    }

    fn machine(&self, name: JsonNode, object: &Object) -> Option<Machine> {
        let list = object.require("states")?;
        let states = object.named("states");
        let names = Names::new("state", states.iter().map(|&(name, _)| name));
        let states =
            all(states.iter().map(|&(name, node)| Some((name.into(), self.motion(node)?))));
        let transitions = object.list("transitions").into_iter();
        let transitions = all(transitions.map(|node| self.transition(node, &names)))?;
        let at = object.get("transitions").unwrap_or(list);
        Some(Machine {
            name: name.name()?.to_owned(),
            states: counted(list, states?, 1, MAX_STATES)?,
            transitions: counted(at, transitions, 0, MAX_TRANSITIONS)?,
        })
    }

    fn transition(&self, node: JsonNode, states: &Names) -> Option<Transition> {
        let object = node.object(keys::TRANSITION)?;
        let limits = |key: &str, test: fn(f32) -> Test| {
            let entries = object.get(key).map(JsonNode::entries).unwrap_or_default().into_iter();
            entries.map(move |(name, limit)| self.parameter(name).zip(limit.float().map(test)))
        };
        let trigger =
            object.get("trigger").map(|name| Some((self.parameter(name)?, Test::Trigger)));
        let conditions =
            all(limits("above", Test::Above).chain(limits("below", Test::Below)).chain(trigger));
        let from = optional(&object, "from", |node| spelled(node, states));
        let to = object.require("to").and_then(|node| spelled(node, states));
        let seconds = optional(&object, "seconds", |node| node.number_in(0.0..=f64::INFINITY));
        let exit = optional(&object, "exit", JsonNode::share);
        let profile = optional(&object, "profile", |node| self.part(node, "profile", "profiles"));
        let [interruptible, restart] =
            ["interruptible", "restart"].map(|key| optional(&object, key, JsonNode::boolean));
        Some(Transition {
            from: from?,
            to: to?,
            seconds: seconds?.map_or(DEFAULT_FADE_SECONDS, |seconds| seconds as f32),
            conditions: conditions?,
            exit: exit?,
            profile: profile?,
            interruptible: interruptible?.unwrap_or(true),
            restart: restart?.unwrap_or(false),
        })
    }

    fn motion(&self, node: JsonNode) -> Option<Motion> {
        let speed = Control::Constant(1.0);
        let plain = Motion { space: Space::Single, clips: Vec::new(), looping: None, speed };
        if !node.is_object() {
            let clips =
                if node.is_null() { vec![] } else { vec![(self.clip(node, None)?, [0.0; 2])] };
            return Some(Motion { clips, ..plain });
        }
        let object = node.object(keys::MOTION)?;
        let kinds: [(_, &[&str]); 3] = [
            ("clip", &["retarget", "mirror", "loop", "speed"]),
            ("blend", &["by", "loop", "speed"]),
            ("gaits", &["by", "loop", "speed"]),
        ];
        let (kind, value) = kind(&object, keys::MOTION, &kinds)?;
        let looping = optional(&object, "loop", JsonNode::boolean);
        let speed = self.control(&object, "speed");
        let (space, clips) = match kind {
            "clip" => (Space::Single, vec![(self.clip(value, Some(&object))?, [0.0; 2])]),
            _ => self.blend(value, object.require("by")?, kind == "gaits")?,
        };
        Some(Motion { space, clips, looping: looping?, speed: speed? })
    }

    fn blend(&self, list: JsonNode, by: JsonNode, gaits: bool) -> Option<(Space, Vec<PlacedClip>)> {
        let in_plane = by.is_list() && !gaits;
        let space = match (in_plane, gaits) {
            (true, _) => by.array(|name| self.parameter(name)).map(Space::Plane),
            (_, true) => self.parameter(by).map(Space::Gaits),
            _ => self.parameter(by).map(Space::Line),
        };
        let member = |node: JsonNode| {
            if gaits && !node.is_object() {
                return Some((self.clip(node, None)?, [0.0; 2]));
            }
            let object = node.object(keys::MEMBER)?;
            let place = match (in_plane, gaits) {
                (true, _) => object.require("at").and_then(|at| at.array(JsonNode::float)),
                (_, true) => object.get("at").map_or(Some([0.0; 2]), |at| {
                    at.refuse("a gait's place is its measured speed; remove this key")
                }),
                _ => object.require("at").and_then(JsonNode::float).map(|place| [place, 0.0]),
            };
            self.clip(object.require("clip")?, Some(&object)).zip(place)
        };
        let clips = counted(list, all(list.items().into_iter().map(member))?, 1, MAX_MOTION_CLIPS);
        space.zip(clips)
    }

    /// `maps` is the object that may name a retarget and a mirror map for it.
    fn clip(&self, node: JsonNode, maps: Option<&Object>) -> Option<Clip> {
        let [retarget, mirror] = ["retarget", "mirror"].map(|kind| {
            maps.map_or(Some(None), |object| optional(object, kind, |node| self.map(node, kind)))
        });
        let name = node.name()?;
        let Graphs { clips, skipped, .. } = self.graphs;
        let name = match retarget {
            // Another rig's clips are in another archive.
            None | Some(Some(_)) => name.to_owned(),
            _ if clips.exactly(name).is_empty()
                && skipped.iter().any(|own| paths::fits(own, name)) =>
            {
                return skip(node, name);
            }
            _ => spelled(node, clips)?,
        };
        Some(Clip { name, retarget: retarget?, mirror: mirror? })
    }

    fn layer(&self, node: JsonNode) -> Option<String> {
        let name = self.part(node, "layer", "layers")?;
        let is_stored = self.graphs.stored.layers.iter().any(|layer| layer.name == name);
        if is_stored { Some(name) } else { skip(node, &name) }
    }

    fn map(&self, node: JsonNode, kind: &str) -> Option<String> {
        let of_kind = |(_, map): &(JsonNode, JsonNode)| {
            map.peek("kind").filter(|own| own.is_string()).and_then(JsonNode::string) == Some(kind)
        };
        let maps = self.declared("maps").into_iter().filter(of_kind);
        let what = format!("{kind} map");
        let name = spelled(node, &Names::new(&what, maps.filter_map(|(name, _)| name.string())))?;
        let is_stored = self.graphs.stored.retargets.iter().any(|map| map.name == name);
        if is_stored || kind == "mirror" { Some(name) } else { skip(node, &name) }
    }

    fn part(&self, node: JsonNode, kind: &str, key: &str) -> Option<String> {
        let names = self.declared(key).into_iter().filter_map(|(name, _)| name.string());
        spelled(node, &Names::new(kind, names))
    }

    fn declared(&self, key: &str) -> Vec<(JsonNode<'_>, JsonNode<'_>)> {
        self.graphs
            .pack
            .get(key)
            .filter(|node| node.is_object())
            .map(JsonNode::entries)
            .unwrap_or_default()
    }

    fn parameter(&self, node: JsonNode) -> Option<String> {
        spelled(node, &self.parameters)
    }

    /// A number or a parameter, which is 1 if it is left out.
    fn control(&self, object: &Object, key: &str) -> Option<Control> {
        match object.get(key) {
            None => Some(Control::Constant(1.0)),
            Some(node) if node.is_string() => self.parameter(node).map(Control::Parameter),
            Some(node) => node.float().map(Control::Constant),
        }
    }
}

fn skip<T>(node: JsonNode, name: &str) -> Option<T> {
    node.warn(format!("{name:?} is skipped, and so is this graph"));
    None
}

/// Builds a program of each graph, which finds the mistakes that only baked clips show. A graph
/// that plays another rig's clips is checked when a host loads it.
pub(super) fn try_out(rig: &Rig, clips: &[EncodedClip]) -> Result<()> {
    let is_own = |motion: &Motion| motion.clips.iter().all(|(clip, _)| clip.retarget.is_none());
    let plays_own = |node: &graph::Node| match node {
        graph::Node::Play(motion) => is_own(motion),
        graph::Node::Machine(machine) => machine.states.iter().all(|(_, motion)| is_own(motion)),
        _ => true,
    };
    let graphs = Vec::from_iter(rig.graphs.iter().filter(|own| own.nodes.iter().all(plays_own)));
    if graphs.is_empty() {
        return Ok(());
    }
    let archive = throng::Archive::from_bytes(&archive_bytes(rig, clips)?)?;
    let fault = |Graph { name, .. }: &Graph| {
        let mut program = throng::Program::builder(&archive.skeleton());
        let built = archive.graph(name, &[]).and_then(|graph| {
            program.graph(&graph);
            program.build()
        });
        built.err().map(|fault| match fault {
            throng::Error::Program { cause, .. } => format!("graph {name:?}: {cause}"),
            other => format!("graph {name:?}: {other}"),
        })
    };
    let faults = Vec::from_iter(graphs.into_iter().filter_map(fault));
    if faults.is_empty() { Ok(()) } else { Err(Error::new(faults.join("\n  "), "")) }
}
