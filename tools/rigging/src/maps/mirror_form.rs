//! A mirror map as its JSON file has it: reading, checking, writing and building.

use super::form_json::{self, put, read_reference, write_reference};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;
use throng_asset::json::{Document, JsonNode, Names, Object};
use throng_asset::{Report, Result};
use throng_formats::{Local, MirrorMap, Skeleton};

const FORMAT: &str = "maul-anim mirror map";
const KEYS: [&str; 6] = ["axis", "reference", "pairs", "namePairs", "rules", "names"];
const AXES: [(&str, usize); 3] = [("x", 0), ("y", 1), ("z", 2)];
const PLACES: [(&str, RulePlace); 3] = [
    ("prefix", RulePlace::Prefix),
    ("suffix", RulePlace::Suffix),
    ("anywhere", RulePlace::Anywhere),
];

/// A mirror map of a given skeleton, in the terms of its JSON file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MirrorForm {
    pub(super) axis: usize,
    pub(super) reference: Vec<Local>,
    pub(super) pairs: Vec<[usize; 2]>,
    pub(super) name_pairs: Vec<[String; 2]>,
    pub(super) rules: Vec<RenameRule>,
    pub(super) names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum RulePlace {
    Prefix,
    Suffix,
    Anywhere,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct RenameRule {
    find: String,
    place: RulePlace,
    replace: String,
}

impl RenameRule {
    fn read(node: JsonNode) -> Option<Self> {
        let rule = node.object(&["find", "place", "replace"])?;
        let find = rule.require("find").and_then(JsonNode::name);
        let place = rule.require("place").and_then(|place| place.choice(&PLACES));
        let replace = rule.require("replace").and_then(JsonNode::string);
        Some(Self { find: find?.to_owned(), place: place?, replace: replace?.to_owned() })
    }

    fn apply(&self, name: &str) -> Option<String> {
        let (before, after) = match self.place {
            RulePlace::Prefix => ("", name.strip_prefix(&self.find)?),
            RulePlace::Suffix => (name.strip_suffix(&self.find)?, ""),
            RulePlace::Anywhere => name.split_once(&self.find)?,
        };
        Some([before, &self.replace, after].concat())
    }
}

impl MirrorForm {
    /// Reads and checks a file. The error lists every mistake in it.
    pub fn read(path: &Path, skeleton: &Skeleton, report: &dyn Report) -> Result<Self> {
        Self::from_document(&Document::read(path)?, skeleton, report)
    }

    /// Checks a parsed file.
    pub fn from_document(
        document: &Document,
        skeleton: &Skeleton,
        report: &dyn Report,
    ) -> Result<Self> {
        let Some(root) = form_json::open(document.root(), FORMAT, &KEYS) else {
            return document.finish(None, report);
        };
        let bones = Names::bones("bone", skeleton);
        let mut form = Self {
            axis: root.require("axis").and_then(|axis| axis.choice(&AXES)).unwrap_or(0),
            reference: read_reference(root.list("reference"), skeleton, &bones),
            pairs: read_pairs(&root, &bones),
            rules: root.list("rules").into_iter().filter_map(RenameRule::read).collect(),
            ..Self::default()
        };
        // A rule that could not be read would make the others look one-sided.
        if document.is_sound() {
            form.check_rules(&root.list("rules"), skeleton, &bones);
        }
        form.read_names(&root);
        document.finish(Some(form), report)
    }

    /// The text of its file, without the keys that are at their defaults.
    pub fn to_json(&self, skeleton: &Skeleton) -> String {
        let bones = Names::bones("bone", skeleton);
        let pair = |[first, second]: [String; 2]| json!({ "first": first, "second": second });
        let pairs = self.pairs.iter().map(|two| pair(two.map(|bone| bones.spelling(bone))));
        let rules = self.rules.iter().map(|rule| {
            json!({ "find": rule.find, "place": PLACES[rule.place as usize].0, "replace": rule.replace })
        });
        let mut form = json!({ "format": FORMAT, "version": 1, "axis": AXES[self.axis].0 });
        put(&mut form, "pairs", Value::from_iter(pairs), json!([]));
        put(&mut form, "rules", Value::from_iter(rules), json!([]));
        put(
            &mut form,
            "namePairs",
            Value::from_iter(self.name_pairs.iter().cloned().map(pair)),
            json!([]),
        );
        put(&mut form, "names", self.names.clone(), json!([]));
        put(&mut form, "reference", write_reference(&self.reference, skeleton, &bones), json!([]));
        form_json::text(&form)
    }

    /// The record that an archive stores, with an empty name.
    pub fn build(&self, skeleton: &Skeleton) -> MirrorMap {
        let partners = self.partners(skeleton, &Names::bones("bone", skeleton));
        let both_ways = self
            .name_pairs
            .iter()
            .flat_map(|[a, b]| [(a.clone(), b.clone()), (b.clone(), a.clone())]);
        let one_way =
            self.names.iter().filter_map(|name| Some((name.clone(), self.renamed(name)?)));
        let renames: BTreeMap<String, String> =
            both_ways.chain(one_way).filter(|(from, to)| from != to).collect();
        MirrorMap {
            name: String::new(),
            skeleton: skeleton.fingerprint(),
            axis: self.axis as u8,
            reference: form_json::normalized(&self.reference),
            partners: partners.into_iter().map(|(partner, _)| partner as u32).collect(),
            renames: renames.into_iter().collect(),
        }
    }

    fn renamed(&self, name: &str) -> Option<String> {
        self.rules.iter().find_map(|rule| rule.apply(name))
    }

    /// For each bone its partner, with the rule that gave it if one did.
    fn partners(&self, skeleton: &Skeleton, bones: &Names) -> Vec<(usize, Option<usize>)> {
        let by_rule = |bone: usize| {
            let name = &skeleton.bones[bone].name;
            // Bones that share a name pair in order.
            let nth = bones.exactly(name).partition_point(|&other| other < bone);
            let found = self.rules.iter().enumerate().find_map(|(index, rule)| {
                let bearers = bones.exactly(&rule.apply(name)?);
                Some((*bearers.get(nth).or(bearers.last())?, Some(index)))
            });
            found.unwrap_or((bone, None))
        };
        let mut partners: Vec<_> = (0..skeleton.bones.len()).map(by_rule).collect();
        for &[first, second] in &self.pairs {
            (partners[first], partners[second]) = ((second, None), (first, None));
        }
        partners
    }

    fn check_rules(&self, nodes: &[JsonNode], skeleton: &Skeleton, bones: &Names) {
        let partners = self.partners(skeleton, bones);
        let mut reported = vec![false; nodes.len()];
        for (bone, &(partner, rule)) in partners.iter().enumerate() {
            let Some(rule) = rule.filter(|&rule| partners[partner].0 != bone && !reported[rule])
            else {
                continue;
            };
            reported[rule] = true;
            let (from, to) = (bones.spelling(bone), bones.spelling(partner));
            nodes[rule].mistake(format!(
                "this rule takes {from:?} to {to:?}, which does not lead back; add the opposite rule, or give the two in \"pairs\""
            ));
        }
    }

    fn read_names(&mut self, root: &Object) {
        let mut partners: BTreeMap<String, String> = BTreeMap::new();
        let mut note = |node: JsonNode, from: &str, to: &str| match partners
            .insert(from.to_owned(), to.to_owned())
        {
            Some(other) if other != to => {
                node.mistake(format!("{from:?} would become both {other:?} and {to:?}; keep one"))
            }
            _ => {}
        };
        for node in root.list("namePairs") {
            if let Some([first, second]) = two(node, JsonNode::name) {
                note(node, first, second);
                note(node, second, first);
                self.name_pairs.push([first, second].map(str::to_owned));
            }
        }
        for (node, name) in
            root.list("names").into_iter().filter_map(|node| Some((node, node.name()?)))
        {
            match self.renamed(name).as_deref() {
                Some("") => node.mistake(format!(
                    "a rule leaves nothing of {name:?}; give it in \"namePairs\""
                )),
                Some(renamed) => note(node, name, renamed),
                None => node.warn(format!("no rule matches {name:?}, so no rule renames it")),
            }
            self.names.push(name.to_owned());
        }
    }
}

fn two<'a, T>(node: JsonNode<'a>, read: impl Fn(JsonNode<'a>) -> Option<T>) -> Option<[T; 2]> {
    let entry = node.object(&["first", "second"])?;
    let [first, second] = ["first", "second"].map(|key| read(entry.require(key)?));
    Some([first?, second?])
}

fn read_pairs(root: &Object, bones: &Names) -> Vec<[usize; 2]> {
    let mut holders: BTreeMap<usize, JsonNode> = BTreeMap::new();
    let mut pairs = Vec::new();
    for node in root.list("pairs") {
        let Some(pair) = two(node, |name| name.name_in(bones)) else { continue };
        for &bone in &pair[..if pair[0] == pair[1] { 1 } else { 2 }] {
            if let Some(earlier) = holders.insert(bone, node) {
                node.mistake(format!(
                    "{:?} is in the pair at {} too; keep one",
                    bones.spelling(bone),
                    earlier.place()
                ));
            }
        }
        pairs.push(pair);
    }
    pairs
}
