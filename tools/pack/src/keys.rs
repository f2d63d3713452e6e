//! The keys and words of a pack. A test holds the schema to them.

use throng_asset::math::Up;
use throng_asset::motion::RootMode;
use throng_formats::{Additive, ClipKind, ProfileMode};

pub(super) const PACK: &[&str] = &[
    "$schema",
    "skeleton",
    "unit",
    "roles",
    "gates",
    "tolerance",
    "codec",
    "sources",
    "clips",
    "bodies",
    "masks",
    "profiles",
    "sockets",
    "layers",
    "maps",
    "graphs",
    "databases",
];
/// What an entry may say, and a named source may say for all its entries.
pub(super) const SHARED: &[&str] = &[
    "take",
    "unit",
    "up",
    "rig",
    "roles",
    "retarget",
    "map",
    "trim",
    "kind",
    "loop",
    "root",
    "fixYaw",
    "center",
    "levelFloor",
    "plantFeet",
    "closeSeam",
    "mirror",
    "mirrorMap",
    "additive",
    "events",
    "markers",
    "gates",
    "gameSpeed",
    "tolerance",
    "codec",
];
pub(super) const ENTRY: &[&str] = &["name", "source", "file", "except", "mirroredCopy"];
pub(super) const SOURCE: &[&str] = &["path"];
pub(super) const GATES: &[&str] = &["hips", "foot", "stanceSpeed", "playRate", "seam"];
pub(super) const CUE: &[&str] = &["name", "time"];
pub(super) const ADDITIVE: &[&str] = &["space", "clip", "time"];
pub(super) const BODY: &[&str] = &["source", "unit"];
pub(super) const MAP: &[&str] = &["kind", "source", "unit", "roles", "file"];
pub(super) const SELECTION: &[&str] = &["bones", "except", "feather"];
pub(super) const SLIDERS: [&str; 4] = ["base", "additive", "local", "global"];
pub(super) const PROFILE: &[&str] = &["mode", "factors"];
pub(super) const SOCKET: &[&str] = &["bone", "translation", "rotation"];
pub(super) const LAYER: &[&str] = &["base", "overlay", "chains"];
pub(super) const GRAPH: &[&str] = &["parameters", "nodes"];
pub(super) const NODE: &[&str] =
    &["play", "machine", "layer", "mirror", "states", "transitions", "as", "weight", "mask"];
pub(super) const MOTION: &[&str] =
    &["clip", "blend", "gaits", "by", "retarget", "mirror", "loop", "speed"];
pub(super) const MEMBER: &[&str] = &["clip", "at", "retarget", "mirror"];
pub(super) const TRANSITION: &[&str] = &[
    "from",
    "to",
    "seconds",
    "above",
    "below",
    "trigger",
    "exit",
    "profile",
    "interruptible",
    "restart",
];
pub(super) const DATABASE: &[&str] = &["clips", "except", "mirror", "copies", "weights"];
pub(super) const EXCERPT: &[&str] =
    &["clip", "span", "tags", "mirror", "copies", "archive", "retarget"];
/// In the order of the features.
pub(super) const WEIGHTS: [&str; 5] =
    ["footPosition", "footVelocity", "hipsVelocity", "futurePosition", "futureFacing"];

/// The kinds of clip, by the words that packs and reports use.
pub const KINDS: &[(&str, ClipKind)] = &[
    ("idle", ClipKind::Idle),
    ("walk", ClipKind::Walk),
    ("run", ClipKind::Run),
    ("other", ClipKind::Other),
];
pub(super) const UP_AXES: &[(&str, Up)] = &[("y", Up::Y), ("z", Up::Z)];
pub(super) const ROOT_MODES: &[(&str, RootMode)] = &[
    ("none", RootMode::None),
    ("linear", RootMode::Linear),
    ("full", RootMode::Full),
    ("smooth", RootMode::Smooth),
];
/// The spaces of an additive clip, by the words that packs and reports use.
pub const SPACES: &[(&str, Additive)] =
    &[("local", Additive::Local), ("rootSpace", Additive::RootSpace)];
/// Whether a graph's node is additive.
pub(super) const LAYINGS: &[(&str, bool)] = &[("additive", true), ("overlay", false)];
pub(super) const PROFILE_MODES: &[(&str, ProfileMode)] =
    &[("weight", ProfileMode::Weight), ("time", ProfileMode::Time)];

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::Value;
    use std::collections::BTreeSet;

    fn schema() -> Value {
        serde_json::from_str(crate::SCHEMA).unwrap()
    }

    #[test]
    fn the_schema_has_the_readers_keys_and_no_others() {
        let schema = schema();
        let objects = [
            ("", PACK.to_vec()),
            ("/definitions/entry", [ENTRY, SHARED].concat()),
            ("/definitions/source", [SOURCE, SHARED].concat()),
            ("/definitions/gates", GATES.to_vec()),
            ("/definitions/cue", CUE.to_vec()),
            ("/definitions/difference", ADDITIVE.to_vec()),
            ("/definitions/body", BODY.to_vec()),
            ("/definitions/storedMap", MAP.to_vec()),
            ("/definitions/mask", SELECTION.to_vec()),
            ("/definitions/chain", [SELECTION, &SLIDERS].concat()),
            ("/definitions/profile", PROFILE.to_vec()),
            ("/definitions/socket", SOCKET.to_vec()),
            ("/definitions/layer", LAYER.to_vec()),
            ("/definitions/graph", GRAPH.to_vec()),
            ("/definitions/node", NODE.to_vec()),
            ("/definitions/motionObject", MOTION.to_vec()),
            ("/definitions/member", MEMBER.to_vec()),
            ("/definitions/transition", TRANSITION.to_vec()),
            ("/definitions/database", DATABASE.to_vec()),
            ("/definitions/excerpt", EXCERPT.to_vec()),
            ("/definitions/weights", WEIGHTS.to_vec()),
        ];
        for (place, keys) in objects {
            let object = schema.pointer(place).unwrap();
            let listed = object["properties"].as_object().unwrap().keys().map(String::as_str);
            assert_eq!(listed.collect::<BTreeSet<_>>(), keys.into_iter().collect(), "{place}");
            assert_eq!(object["additionalProperties"], false, "{place}");
        }
    }

    #[test]
    fn the_schema_has_the_readers_words() {
        fn words<T>(options: &[(&str, T)]) -> Value {
            options.iter().map(|option| option.0).collect()
        }
        let definitions = &schema()["definitions"];
        assert_eq!(definitions["kind"]["enum"], words(KINDS));
        assert_eq!(definitions["up"]["enum"], words(UP_AXES));
        assert_eq!(definitions["root"]["enum"], words(ROOT_MODES));
        assert_eq!(definitions["space"]["enum"], words(SPACES));
        assert_eq!(definitions["node"]["properties"]["as"]["enum"], words(LAYINGS));
        assert_eq!(definitions["profile"]["properties"]["mode"]["enum"], words(PROFILE_MODES));
        assert_eq!(
            definitions["roles"]["propertyNames"]["enum"],
            Value::from(throng_rigging::roles::all())
        );
    }
}
