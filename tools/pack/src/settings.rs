//! What an entry says about how its clips are made, apart from which files they come from.

use super::keys;
use throng_asset::encode::{CODECS, Codec};
use throng_asset::json::{JsonNode, Object};
use throng_asset::motion::{Limit, Limits, RootMode};
use throng_files::import::{self, parse_unit};
use throng_formats::{Additive, ClipKind, Cue};

const UNLIMITED: f64 = f64::INFINITY;

/// An entry's keys, with those of its named source as their defaults.
#[derive(Clone, Copy)]
pub(super) struct EntryKeys<'k, 'a> {
    pub own: &'k Object<'a>,
    pub shared: Option<&'k Object<'a>>,
}

impl<'a> EntryKeys<'_, 'a> {
    /// A key's value. An entry's `null` puts its source's value aside.
    pub fn get(&self, key: &str) -> Option<JsonNode<'a>> {
        self.own.get(key).or_else(|| self.shared?.get(key)).filter(|node| !node.is_null())
    }

    fn flag(&self, key: &str) -> Option<bool> {
        self.get(key)?.boolean()
    }

    fn root(&self) -> Option<RootMode> {
        self.get("root")?.choice(keys::ROOT_MODES)
    }
}

/// The part of a take to keep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cut {
    /// All of it, but for a pose that was added before a gait, or before a clip with the smooth root.
    Unsaid,
    Whole,
    /// All but an added first pose and a hold at the start.
    Lead,
    /// The stride that loops best.
    Cycle,
    Range(import::Trim),
}

impl Cut {
    /// The part of the take that is sampled, if not all of it is.
    pub fn trim(self) -> Option<import::Trim> {
        if let Self::Range(trim) = self { Some(trim) } else { None }
    }
}

/// How to spread the closing of a seam.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Closing {
    Evenly,
    OverLast(f64),
    /// The clip loops only if its ends nearly meet, and is then closed evenly.
    IfNear,
}

/// What an additive clip is the difference from: the rest pose, unless a clip or a time is given.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Difference {
    pub space: Additive,
    pub clip: Option<String>,
    pub time: Option<f64>,
}

/// How an entry's clips are made.
///
/// Its `Debug` text goes into each clip's hash. So it holds no path and nothing of the pack's
/// layout, and renaming it, a field or a variant changes the bytes of archives.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Settings {
    pub cut: Cut,
    pub kind: ClipKind,
    pub looping: bool,
    pub root: RootMode,
    pub fix_yaw: bool,
    pub center: bool,
    pub level_floor: bool,
    /// Unless it is said, retargeted gaits and clips with the smooth root get planted feet.
    pub plant_feet: Option<bool>,
    pub closing: Option<Closing>,
    pub mirror: bool,
    pub additive: Option<Difference>,
    pub events: Vec<Cue>,
    pub markers: Vec<Cue>,
    pub limits: Limits,
    pub tolerance: f64,
    pub codec: Codec,
}

/// What the pack says for all clips.
#[derive(Clone, Copy)]
pub(super) struct Defaults {
    pub limits: Limits,
    pub tolerance: f64,
    pub codec: Codec,
}

impl Defaults {
    pub fn read(pack: &Object) -> Self {
        let tolerance = pack.get("tolerance").and_then(length);
        Self {
            limits: limits(Limits::default(), pack.get("gates")),
            tolerance: tolerance.unwrap_or(throng_asset::DEFAULT_TOLERANCE),
            codec: pack.get("codec").and_then(|node| node.choice(CODECS)).unwrap_or_default(),
        }
    }
}

impl Settings {
    /// A value that is wrong is noted in its document and takes its default here.
    pub fn read(keys: EntryKeys, defaults: Defaults) -> Self {
        Self::read_with(keys, defaults, keys.root())
    }

    /// The settings of a clip that a database names. It gets the smooth root, unless its entry asks
    /// for less than a full one.
    pub fn in_database(keys: EntryKeys, defaults: Defaults) -> Self {
        let root = keys.root().filter(|&root| root != RootMode::Full);
        Self::read_with(keys, defaults, root.or(Some(RootMode::Smooth)))
    }

    fn read_with(keys: EntryKeys, defaults: Defaults, root: Option<RootMode>) -> Self {
        let kind = keys.get("kind").and_then(|node| node.choice(keys::KINDS)).unwrap_or_default();
        let is_gait = kind != ClipKind::Other;
        let additive = keys.get("additive").and_then(difference);
        if let Some(node) = keys.get("additive").filter(|_| is_gait) {
            node.mistake("an additive clip cannot be an idle, a walk or a run; make it \"other\"");
        }
        let cut = keys.get("trim").and_then(cut).unwrap_or(Cut::Unsaid);
        let closing = match keys.get("closeSeam") {
            Some(node) if node.is_number() => {
                node.number_in(0.001..=UNLIMITED).map(Closing::OverLast)
            }
            Some(node) => node.boolean().and_then(|closes| closes.then_some(Closing::Evenly)),
            None if cut == Cut::Cycle => Some(Closing::Evenly),
            None if root == Some(RootMode::Smooth) && keys.flag("loop").is_none() => {
                Some(Closing::IfNear)
            }
            None => None,
        };
        let shared = limits(defaults.limits, keys.shared.and_then(|shared| shared.get("gates")));
        let game_speed = keys.get("gameSpeed").and_then(|node| node.number_in(0.0..=UNLIMITED));
        Self {
            cut,
            kind,
            looping: keys.flag("loop").unwrap_or(is_gait || closing.is_some()),
            root: root.unwrap_or(if is_gait { RootMode::Linear } else { RootMode::None }),
            fix_yaw: keys.flag("fixYaw").unwrap_or(false),
            center: keys.flag("center").unwrap_or(cut == Cut::Cycle),
            level_floor: keys.flag("levelFloor").unwrap_or(root == Some(RootMode::Smooth)),
            plant_feet: keys.flag("plantFeet"),
            closing,
            mirror: keys.flag("mirror").unwrap_or(false),
            additive,
            events: cues(keys.get("events")),
            markers: cues(keys.get("markers")),
            limits: Limits { game_speed, ..limits(shared, keys.own.get("gates")) },
            tolerance: keys.get("tolerance").and_then(length).unwrap_or(defaults.tolerance),
            codec: keys.get("codec").and_then(|node| node.choice(CODECS)).unwrap_or(defaults.codec),
        }
    }
}

/// Metres, as a number or as text such as `cm` or `0.2mm`.
pub(super) fn length(node: JsonNode) -> Option<f64> {
    let text =
        if node.is_number() { node.number()?.to_string() } else { node.string()?.to_owned() };
    parse_unit(&text).map_or_else(|why| node.refuse(format!("{why}, found {text:?}")), Some)
}

fn seconds(node: JsonNode) -> Option<f64> {
    node.number_in(0.0..=UNLIMITED)
}

fn cut(node: JsonNode) -> Option<Cut> {
    if !node.is_list() {
        return node.choice(&[("none", Cut::Whole), ("lead", Cut::Lead), ("cycle", Cut::Cycle)]);
    }
    let [from, to] = span(node)?;
    Some(Cut::Range(import::Trim { from, to: to.is_finite().then_some(to) }))
}

/// `[FROM, TO]` in seconds, where `null` is that end of the clip.
pub(super) fn span(node: JsonNode) -> Option<[f64; 2]> {
    let [from, to] = node.array(|end| match end.is_null() {
        true => Some(None),
        false => seconds(end).map(Some),
    })?;
    let (from, to) = (from.unwrap_or(0.0), to.unwrap_or(UNLIMITED));
    if to < from {
        return node.refuse("it ends before it starts; write [FROM, TO] in seconds");
    }
    Some([from, to])
}

fn difference(node: JsonNode) -> Option<Difference> {
    if node.is_string() {
        return Some(Difference { space: node.choice(keys::SPACES)?, clip: None, time: None });
    }
    let object = node.object(keys::ADDITIVE)?;
    let space = object.get("space").and_then(|space| space.choice(keys::SPACES));
    Some(Difference {
        space: space.unwrap_or(Additive::Local),
        clip: object.get("clip").and_then(JsonNode::name).map(str::to_owned),
        time: object.get("time").and_then(seconds),
    })
}

fn cues(list: Option<JsonNode>) -> Vec<Cue> {
    let cue = |node: JsonNode| {
        let object = node.object(keys::CUE)?;
        let name = object.require("name").and_then(JsonNode::name);
        let time = object.require("time").and_then(seconds);
        Some(Cue { name: name?.to_owned(), time: time? as f32 })
    };
    list.map(JsonNode::items).unwrap_or_default().into_iter().filter_map(cue).collect()
}

/// `base`, with the gates that `node` names set anew.
fn limits(base: Limits, node: Option<JsonNode>) -> Limits {
    let Some(node) = node else { return base };
    if node.is_null() {
        return Limits::default();
    }
    let Some(object) = node.object(keys::GATES) else { return base };
    let metres = |node: JsonNode| {
        if node.is_string() { length(node) } else { node.number_in(0.0..=UNLIMITED) }
    };
    Limits {
        hips: limit(object.get("hips"), metres).unwrap_or(base.hips),
        foot: limit(object.get("foot"), metres).unwrap_or(base.foot),
        stance_speed: limit(object.get("stanceSpeed"), ratios).unwrap_or(base.stance_speed),
        play_rate: limit(object.get("playRate"), ratios).unwrap_or(base.play_rate),
        seam: limit(object.get("seam"), metres).unwrap_or(base.seam),
        ..base
    }
}

fn limit<T>(node: Option<JsonNode>, read: impl Fn(JsonNode) -> Option<T>) -> Option<Limit<T>> {
    let node = node?;
    if node.is_null() { Some(Limit::Off) } else { read(node).map(Limit::Set) }
}

fn ratios(node: JsonNode) -> Option<[f64; 2]> {
    let [low, high] = node.array(|end| end.number_in(0.0..=UNLIMITED))?;
    if low <= high { Some([low, high]) } else { node.refuse("write the lower limit first") }
}
