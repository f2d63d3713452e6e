//! Reads and writes the JSON form of a retarget map.

use super::form_json::{self, list, number, put, read_reference, write_reference};
use super::retarget_form::{
    Carry, ChainEntry, LONGEST_CHAIN, PairEntry, PelvisEntry, RetargetForm, Spread,
};
use crate::roles::twists::TwistBone;
use serde_json::{Value, json};
use std::path::Path;
use throng_asset::json::{Document, JsonNode, Names, Object, word_for};
use throng_asset::math::path_below;
use throng_asset::{Report, Result};
use throng_formats::{Carried, Pelvis, Skeleton, TranslationMode};

const FORMAT: &str = "maul-anim retarget map";
const KEYS: [&str; 9] = [
    "sourceReference",
    "targetReference",
    "pairs",
    "chains",
    "pelvis",
    "matchNames",
    "sourceYaw",
    "twists",
    "carried",
];
const CARRY_KEYS: [&str; 3] = ["rotationWeight", "translation", "scale"];
const CHAIN_KEYS: [&str; 5] = ["sourceStart", "sourceEnd", "targetStart", "targetEnd", "rotation"];
const PELVIS_KEYS: [&str; 9] = [
    "source",
    "target",
    "up",
    "horizontal",
    "vertical",
    "absolute",
    "toSource",
    "translationWeight",
    "rotationWeight",
];
const TRANSLATIONS: [(&str, TranslationMode); 3] = [
    ("own", TranslationMode::Own),
    ("scaled", TranslationMode::Scaled),
    ("absolute", TranslationMode::Absolute),
];
const SPREADS: [(&str, Spread); 4] = [
    ("none", Spread::None),
    ("interpolated", Spread::Interpolated),
    ("oneToOne", Spread::OneToOne),
    ("oneToOneReversed", Spread::OneToOneReversed),
];

impl RetargetForm {
    /// Reads and checks a file. The error lists every mistake in it.
    pub fn read(
        path: &Path,
        source: &Skeleton,
        target: &Skeleton,
        report: &dyn Report,
    ) -> Result<Self> {
        Self::from_document(&Document::read(path)?, source, target, report)
    }

    /// Checks a parsed file.
    pub fn from_document(
        document: &Document,
        source: &Skeleton,
        target: &Skeleton,
        report: &dyn Report,
    ) -> Result<Self> {
        let Some(root) = form_json::open(document.root(), FORMAT, &KEYS) else {
            return document.finish(None, report);
        };
        let mut reader = EntryReader {
            source: (source, Names::bones("source bone", source)),
            target: (target, Names::bones("target bone", target)),
            claims: vec![None; target.bones.len()],
        };
        let pelvis = root.get("pelvis").filter(|pelvis| !pelvis.is_null());
        let yaw = root.get("sourceYaw").and_then(|yaw| yaw.number_in(-360.0..=360.0));
        let form = Self {
            source_yaw: yaw.unwrap_or(0.0) as f32,
            source_reference: read_reference(
                root.list("sourceReference"),
                source,
                &reader.source.1,
            ),
            target_reference: read_reference(
                root.list("targetReference"),
                target,
                &reader.target.1,
            ),
            pairs: root.list("pairs").into_iter().filter_map(|pair| reader.pair(pair)).collect(),
            chains: root
                .list("chains")
                .into_iter()
                .filter_map(|chain| reader.chain(chain))
                .collect(),
            pelvis: pelvis.and_then(|pelvis| reader.pelvis(pelvis)),
            twists: root.list("twists").into_iter().filter_map(|own| reader.twist(own)).collect(),
            carried: root
                .list("carried")
                .into_iter()
                .filter_map(|own| reader.carried(own))
                .collect(),
            match_names: root.get("matchNames").and_then(JsonNode::boolean).unwrap_or(false),
        };
        if let (Some(pelvis), Err(error)) = (pelvis, form.build(source, target)) {
            pelvis.mistake(error);
        }
        document.finish(Some(form), report)
    }

    /// The text of its file, without the keys that are at their defaults.
    pub fn to_json(&self, source: &Skeleton, target: &Skeleton) -> String {
        let (sources, targets) = (Names::bones("bone", source), Names::bones("bone", target));
        let pair = |pair: &PairEntry| {
            with_carry(
                json!({ "target": targets.spelling(pair.target), "source": sources.spelling(pair.source) }),
                pair.carry,
            )
        };
        let chain = |chain: &ChainEntry| {
            let entry = json!({
                "sourceStart": sources.spelling(chain.source[0]),
                "sourceEnd": sources.spelling(chain.source[chain.source.len() - 1]),
                "targetStart": targets.spelling(chain.target[0]),
                "targetEnd": targets.spelling(chain.target[chain.target.len() - 1]),
                "rotation": word_for(&SPREADS, chain.rotation),
            });
            with_carry(entry, chain.carry)
        };
        let name = |bone: usize| targets.spelling(bone);
        let twist = |own: &TwistBone| {
            json!({
                "target": name(own.bone),
                "limb": name(own.limb),
                "tip": name(own.tip),
                "towards": name(own.towards),
                "share": number(own.share),
            })
        };
        let carried = |own: &Carried| json!({ "target": name(own.bone as usize), "carrier": name(own.carrier as usize) });
        let mut form = json!({ "format": FORMAT, "version": 1 });
        put(&mut form, "sourceYaw", number(self.source_yaw), 0);
        put(
            &mut form,
            "pelvis",
            self.pelvis.map(|entry| pelvis_json(entry, &sources, &targets)),
            Value::Null,
        );
        put(&mut form, "matchNames", self.match_names, false);
        put(&mut form, "pairs", Value::from_iter(self.pairs.iter().map(pair)), json!([]));
        put(&mut form, "chains", Value::from_iter(self.chains.iter().map(chain)), json!([]));
        put(&mut form, "twists", Value::from_iter(self.twists.iter().map(twist)), json!([]));
        put(&mut form, "carried", Value::from_iter(self.carried.iter().map(carried)), json!([]));
        put(
            &mut form,
            "sourceReference",
            write_reference(&self.source_reference, source, &sources),
            json!([]),
        );
        put(
            &mut form,
            "targetReference",
            write_reference(&self.target_reference, target, &targets),
            json!([]),
        );
        form_json::text(&form)
    }
}

fn with_carry(mut entry: Value, carry: Carry) -> Value {
    entry["rotationWeight"] = number(carry.rotation_weight);
    put(&mut entry, "translation", word_for(&TRANSLATIONS, carry.translation), "own");
    put(&mut entry, "scale", carry.scale, false);
    entry
}

fn pelvis_json(
    PelvisEntry { position, rotation_weight }: PelvisEntry,
    sources: &Names,
    targets: &Names,
) -> Value {
    let mut entry = json!({
        "source": sources.spelling(position.source as usize),
        "target": targets.spelling(position.target as usize),
        "up": list(&position.up),
        "horizontal": number(position.horizontal),
        "vertical": number(position.vertical),
        "translationWeight": number(position.translation_weight),
        "rotationWeight": number(rotation_weight),
    });
    put(&mut entry, "absolute", list(&position.absolute), list(&[0.0; 3]));
    put(&mut entry, "toSource", list(&position.to_source), list(&[0.0; 3]));
    entry
}

/// Every key of an entry is read before any is used, so that all its mistakes are found.
struct EntryReader<'a> {
    source: (&'a Skeleton, Names<'a>),
    target: (&'a Skeleton, Names<'a>),
    /// For each target bone, the entry that has it.
    claims: Vec<Option<JsonNode<'a>>>,
}

impl<'a> EntryReader<'a> {
    fn claim(&mut self, entry: JsonNode<'a>, bones: &[usize]) {
        for &bone in bones {
            if let Some(earlier) = self.claims[bone].replace(entry) {
                let name = self.target.1.spelling(bone);
                let place = earlier.place();
                entry.mistake(format!(
                    "target bone {name:?} is claimed at {place} too; keep one claim"
                ));
            }
        }
    }

    /// The source and the target of a pair or the pelvis.
    fn ends(&mut self, entry: &Object<'a>) -> Option<(usize, usize)> {
        let source = entry.require("source").and_then(|name| name.name_in(&self.source.1));
        let target = entry.require("target").and_then(|name| name.name_in(&self.target.1));
        self.claim(entry.node(), target.as_slice());
        source.zip(target)
    }

    fn pair(&mut self, node: JsonNode<'a>) -> Option<PairEntry> {
        let entry = node.object(&[&["target", "source"][..], &CARRY_KEYS].concat())?;
        let ((source, target), carry) = self.ends(&entry).zip(carry(&entry))?;
        Some(PairEntry { target, source, carry })
    }

    fn chain(&mut self, node: JsonNode<'a>) -> Option<ChainEntry> {
        let entry = node.object(&[&CHAIN_KEYS[..], &CARRY_KEYS].concat())?;
        let source = path(&entry, ["sourceStart", "sourceEnd"], &self.source);
        let target = path(&entry, ["targetStart", "targetEnd"], &self.target);
        self.claim(node, target.as_deref().unwrap_or_default());
        let rotation = entry.require("rotation").and_then(|rotation| rotation.choice(&SPREADS));
        let carry = carry(&entry)?;
        Some(ChainEntry { source: source?, target: target?, rotation: rotation?, carry })
    }

    /// The target bones under some keys, of which the entry claims the first.
    fn targets<const N: usize>(
        &mut self,
        entry: &Object<'a>,
        keys: [&str; N],
    ) -> [Option<usize>; N] {
        let bones = keys.map(|key| entry.require(key)?.name_in(&self.target.1));
        self.claim(entry.node(), bones[0].as_slice());
        bones
    }

    fn twist(&mut self, node: JsonNode<'a>) -> Option<TwistBone> {
        let entry = node.object(&["target", "limb", "tip", "towards", "share"])?;
        let [bone, limb, tip, towards] = self.targets(&entry, ["target", "limb", "tip", "towards"]);
        let share = entry.require("share")?.share()?;
        Some(TwistBone { bone: bone?, limb: limb?, tip: tip?, towards: towards?, share })
    }

    fn carried(&mut self, node: JsonNode<'a>) -> Option<Carried> {
        let [bone, carrier] =
            self.targets(&node.object(&["target", "carrier"])?, ["target", "carrier"]);
        if self.target.0.is_under(carrier?, bone?) {
            return node
                .refuse("a bone cannot be carried by itself or by one under it; name another");
        }
        Some(Carried { bone: bone? as u32, carrier: carrier? as u32 })
    }

    fn pelvis(&mut self, node: JsonNode<'a>) -> Option<PelvisEntry> {
        let entry = node.object(&PELVIS_KEYS)?;
        let up = entry.require("up").and_then(JsonNode::unit);
        let [horizontal, vertical] = ["horizontal", "vertical"]
            .map(|key| Some(entry.require(key)?.number_in(0.0..=f64::INFINITY)? as f32));
        let [absolute, to_source] = ["absolute", "toSource"].map(|key| {
            entry.get(key).map_or(Some([0.0; 3]), |shares| shares.array(JsonNode::share))
        });
        let [translation, rotation] =
            ["translationWeight", "rotationWeight"].map(|key| entry.require(key)?.share());
        let (source, target) = self.ends(&entry)?;
        let position = Pelvis {
            source: source as u32,
            target: target as u32,
            up: up?,
            height_ratio: 1.0,
            horizontal: horizontal?,
            vertical: vertical?,
            absolute: absolute?,
            to_source: to_source?,
            translation_weight: translation?,
        };
        Some(PelvisEntry { position, rotation_weight: rotation? })
    }
}

fn carry(entry: &Object) -> Option<Carry> {
    let weight = entry.require("rotationWeight").and_then(JsonNode::share);
    let translation = entry
        .get("translation")
        .map_or(Some(TranslationMode::Own), |mode| mode.choice(&TRANSLATIONS));
    let scale = entry.get("scale").map_or(Some(false), JsonNode::boolean);
    Some(Carry { rotation_weight: weight?, translation: translation?, scale: scale? })
}

fn path(
    entry: &Object,
    keys: [&str; 2],
    (skeleton, names): &(&Skeleton, Names),
) -> Option<Vec<usize>> {
    let [start, end] = keys.map(|key| entry.require(key)?.name_in(names));
    let start = start?;
    let end = end?;
    let node = entry.get(keys[1])?;
    let (first, last) = (names.spelling(start), names.spelling(end));
    match path_below(skeleton, start, end) {
        below if below.is_empty() => node.refuse(format!(
            "{last:?} is not under {first:?}; a chain runs from a bone down to another"
        )),
        below if below.len() >= LONGEST_CHAIN => node.refuse(format!(
            "{first:?} to {last:?} is {} bones; split it into chains of at most {LONGEST_CHAIN}",
            below.len() + 1
        )),
        below => Some([vec![start], below].concat()),
    }
}
