//! Reads a pack's motion databases, and finds the clips that they name.

use super::borrowed::Skipped;
use super::entries::NamedSources;
use super::keys;
use super::library::Library;
use super::orders::Order;
use super::paths::{self, fits, has_wildcard};
use super::settings::span;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use throng_asset::json::{JsonNode, Names, Object, suggestion};
use throng_databases::{FeatureWeights, WALK_COPIES};
use throng_files::import::names::listed;
use throng_formats::database::{MAX_TAGS, PACES, STRIDES};
use throng_formats::{Archive, RetargetMap, Rig};

/// The most copies of one entry. More would fill a database with near repeats.
const MOST_COPIES: usize = 64;

/// A sound database of the pack.
pub(super) struct DatabasePlan {
    pub name: String,
    pub excerpts: Vec<PlannedExcerpt>,
    pub weights: FeatureWeights,
    pub walk_copies: Vec<[f32; 2]>,
}

/// One clip of a database.
pub(super) struct PlannedExcerpt {
    /// Its index among the pack's clips, or among those of `other`.
    pub clip: usize,
    pub other: Option<OtherArchive>,
    pub options: ExcerptOptions,
}

/// An archive whose clips are played live.
#[derive(Clone)]
pub(super) struct OtherArchive {
    pub path: PathBuf,
    pub archive: Arc<Archive>,
    /// The index of the map among the pack's retarget maps.
    pub map: usize,
}

/// How an item's clips are played. Its `Debug` text goes into the database's hash.
#[derive(Clone, Debug)]
pub(super) struct ExcerptOptions {
    pub span: Option<[f64; 2]>,
    pub tags: Vec<String>,
    pub mirror: bool,
    pub copies: Option<Vec<[f32; 2]>>,
}

/// A clip that an item fits.
struct Claim {
    excerpt: PlannedExcerpt,
    /// How many letters of the item's pattern are no wildcards, if it has any wildcard.
    letters: Option<usize>,
}

/// Reads `databases` against the pack's other parts.
pub(super) struct DatabaseReader<'a, 'r> {
    pub pack: &'r Object<'a>,
    pub sources: &'r NamedSources<'a>,
    pub library: &'r mut Library,
    pub clips: ClipList<'r>,
    pub rig: Option<&'r Rig>,
    /// The retarget maps that the archive will hold.
    pub maps: &'r [RetargetMap],
    /// Each database whose other archive is missing.
    pub absent: Vec<Skipped<'a>>,
}

impl<'a> DatabaseReader<'a, '_> {
    pub fn read(&mut self) -> Vec<DatabasePlan> {
        let databases = self.pack.named("databases").into_iter();
        databases.filter_map(|(name, node)| self.database(name, node)).collect()
    }

    fn database(&mut self, name: &'a str, node: JsonNode<'a>) -> Option<DatabasePlan> {
        let object = node.object(keys::DATABASE)?;
        if let Some(rig) = self.rig
            && let Err(error) = throng_rigging::roles::require(rig, super::rigs::HOW_TO_GIVE_ROLES)
        {
            node.mistake(error);
        }
        let weights = object.get("weights").map_or(Some(FeatureWeights::default()), weights);
        let mirror = object.get("mirror").and_then(JsonNode::boolean).unwrap_or(true);
        let shared = ExcerptOptions { span: None, tags: Vec::new(), mirror, copies: None };
        let walk_copies = object.get("copies").map_or(WALK_COPIES.into(), copies);
        let except = exceptions(node);
        let list = object.require("clips")?;
        // Every item is read, so that each one's mistakes are noted.
        let items = list.texts().into_iter().map(|item| self.item(name, item, &shared, &except));
        let items = Vec::from_iter(items);
        let excerpts = settled(items.into_iter().collect::<Option<_>>()?);
        if excerpts.is_empty() {
            return list.refuse("the database has no clips; name some, or \"*\" for all");
        }
        let tags = BTreeSet::from_iter(excerpts.iter().flat_map(|own| &own.options.tags)).len();
        if tags > MAX_TAGS {
            return list.refuse(format!("there are {tags} tags; use at most {MAX_TAGS}"));
        }
        if let Some(clip) = ambiguous_clip(&excerpts) {
            return list.refuse(format!(
                "two archives of one skeleton give a clip {clip:?}, and a host could not tell them \
                 apart; rename one"
            ));
        }
        Some(DatabasePlan { name: name.to_owned(), excerpts, weights: weights?, walk_copies })
    }

    /// The clips that one item of a database fits.
    fn item(
        &mut self,
        database: &'a str,
        item: JsonNode<'a>,
        shared: &ExcerptOptions,
        except: &[&str],
    ) -> Option<Vec<Claim>> {
        let (node, options, other) = if item.is_object() {
            let object = item.object(keys::EXCERPT)?;
            let (node, options) = (object.require("clip"), options(&object, shared.clone()));
            let other = match (object.get("archive"), object.get("retarget")) {
                (Some(archive), map) => Some(self.other_archive(database, archive, map)?),
                (None, Some(map)) => {
                    return map.refuse("it needs \"archive\", the file that holds the clips");
                }
                (None, None) => None,
            };
            (node?, options, other)
        } else {
            (item, shared.clone(), None)
        };
        let (found, letters) = match &other {
            Some(other) => ClipList::of_archive(&other.archive).chosen(node, except)?,
            None => self.clips.chosen(node, except)?,
        };
        let claim = |clip: usize| Claim {
            excerpt: PlannedExcerpt { clip, other: other.clone(), options: options.clone() },
            letters,
        };
        Some(found.into_iter().map(claim).collect())
    }

    /// The archive that a value names, with the map that is named or else the first that takes it.
    fn other_archive(
        &mut self,
        database: &'a str,
        node: JsonNode<'a>,
        map: Option<JsonNode>,
    ) -> Option<OtherArchive> {
        let path = paths::locate(self.sources.path_of(node)?, self.sources.folder)?;
        let path = path
            .map_err(|why| self.absent.push(Skipped { name: database, source: node, why }))
            .ok()?;
        let archive = self.library.archive(&path).map_or_else(|error| node.refuse(error), Some)?;
        let maps = self.rig.and(Some(self.maps))?;
        let source = archive.rig().skeleton.fingerprint();
        let remedy =
            format!("add {{\"kind\": \"retarget\", \"source\": {:?}}} to \"maps\"", node.string()?);
        let Some(named) = map else {
            let map = maps.iter().position(|map| map.source == source).or_else(|| {
                node.refuse(format!("no map of the pack takes its skeleton; {remedy}"))
            })?;
            return Some(OtherArchive { path, archive, map });
        };
        let declared = self.pack.named("maps");
        let is_retarget = |map: &JsonNode| {
            map.peek("kind")
                .is_some_and(|kind| kind.is_string() && kind.string() == Some("retarget"))
        };
        let declared = declared.iter().filter(|(_, map)| is_retarget(map)).map(|&(name, _)| name);
        let declared = Names::new("retarget map", declared);
        let name = declared.spelling(named.name_in(&declared)?);
        let map = maps.iter().position(|map| map.name == name).or_else(|| skip(named, &name))?;
        if maps[map].source != source {
            let file = path.display();
            return named.refuse(format!(
                "map {name:?} takes another skeleton than that of {file}; {remedy}"
            ));
        }
        Some(OtherArchive { path, archive, map })
    }
}

/// The clips of the pack that any database names, even one that is skipped.
pub(super) fn named_clips(pack: &Object, clips: &ClipList) -> BTreeSet<usize> {
    let mut named = BTreeSet::new();
    for (_, database) in pack.named("databases") {
        let except = exceptions(database);
        let items = database.peek("clips").map(JsonNode::texts).unwrap_or_default();
        for item in items.into_iter().filter(|item| item.peek("archive").is_none()) {
            let node = if item.is_object() { item.peek("clip") } else { Some(item) };
            let found = node.and_then(|node| clips.chosen(node, &except));
            named.extend(found.into_iter().flat_map(|(found, _)| found));
        }
    }
    named
}

fn exceptions(database: JsonNode<'_>) -> Vec<&str> {
    let except = database.peek("except").map(JsonNode::texts).unwrap_or_default();
    except.into_iter().filter_map(JsonNode::name).collect()
}

/// The clips among which an item chooses.
pub(super) struct ClipList<'a> {
    /// The name of each, and whether it is additive.
    clips: Vec<(&'a str, bool)>,
    /// Patterns that fit the clips whose sources are missing.
    skipped: &'a [String],
}

impl<'a> ClipList<'a> {
    pub fn of_orders(orders: &'a [Order], skipped: &'a [String]) -> Self {
        let clips = orders.iter().map(|order| (&*order.name, order.settings.additive.is_some()));
        Self { clips: clips.collect(), skipped }
    }

    fn of_archive(archive: &'a Archive) -> Self {
        let infos = archive.clips().iter().map(|clip| &clip.info);
        Self {
            clips: infos.map(|info| (&*info.name, info.additive.is_some())).collect(),
            skipped: &[],
        }
    }

    /// The clips that a name or a pattern stands for, and the letters of a pattern.
    fn chosen(&self, node: JsonNode, except: &[&str]) -> Option<(Vec<usize>, Option<usize>)> {
        let Self { clips, skipped } = self;
        let text = node.name()?;
        let all = || clips.iter().map(|&(name, _)| name);
        let is_exact = all().any(|name| name == text);
        if is_exact || !has_wildcard(text) {
            if !is_exact && skipped.iter().any(|pattern| fits(pattern, text)) {
                return skip(node, text);
            }
            let index = node.name_in(&Names::new("clip", all()))?;
            let (name, is_additive) = clips[index];
            if is_additive {
                return node
                    .refuse(format!("clip {name:?} is additive; name a clip of whole poses"));
            }
            return Some((vec![index], None));
        }
        let mut found =
            Vec::from_iter((0..clips.len()).filter(|&index| fits(text, clips[index].0)));
        if found.is_empty() && !skipped.is_empty() {
            return skip(node, text);
        } else if found.is_empty() {
            return node.refuse(format!("no clip fits {text:?}; {}", suggestion(text, all())));
        }
        found.retain(|&index| !except.iter().any(|pattern| fits(pattern, clips[index].0)));
        let additive =
            Vec::from_iter(found.extract_if(.., |index| clips[*index].1).map(|at| clips[at].0));
        if !additive.is_empty() {
            let names = listed(additive);
            node.warn(format!("additive clips are left out: {names}; list them under \"except\""));
        }
        Some((found, Some(text.chars().filter(|letter| !['*', '?'].contains(letter)).count())))
    }
}

/// A wildcard leaves a clip to the items that name it outright, or else to the wildcard with the
/// most letters, or else to the first. So `"*"` stands for the rest, wherever it is in the list.
fn settled(items: Vec<Vec<Claim>>) -> Vec<PlannedExcerpt> {
    let claims = Vec::from_iter(items.into_iter().flatten());
    let key = |Claim { excerpt, .. }: &Claim| {
        (excerpt.other.as_ref().map(|other| other.path.clone()), excerpt.clip)
    };
    let rank = |index: usize| claims[index].letters.unwrap_or(usize::MAX);
    let mut owners = HashMap::new();
    for (index, claim) in claims.iter().enumerate() {
        let owner = owners.entry(key(claim)).or_insert(index);
        if rank(index) > rank(*owner) {
            *owner = index;
        }
    }
    let kept = claims.into_iter().enumerate();
    let kept =
        kept.filter(|(index, claim)| claim.letters.is_none() || owners[&key(claim)] == *index);
    kept.map(|(_, claim)| claim.excerpt).collect()
}

/// An entry is stored with no more than its clip's name and its map.
fn ambiguous_clip(excerpts: &[PlannedExcerpt]) -> Option<&str> {
    let mut homes = HashMap::new();
    excerpts.iter().find_map(|excerpt| {
        let archive = &excerpt.other.as_ref()?.archive;
        let name = archive.clips()[excerpt.clip].info.name.as_str();
        let skeleton = archive.rig().skeleton.fingerprint();
        let home = *homes.entry((skeleton, name)).or_insert(archive.digest());
        (home != archive.digest()).then_some(name)
    })
}

/// `base`, with what an object says set anew. A value that is wrong is noted and passed over.
fn options(object: &Object, base: ExcerptOptions) -> ExcerptOptions {
    let tags = object.get("tags").map(JsonNode::texts).unwrap_or_default();
    ExcerptOptions {
        span: object.get("span").and_then(span),
        tags: tags.into_iter().filter_map(JsonNode::name).map(str::to_owned).collect(),
        mirror: object.get("mirror").and_then(JsonNode::boolean).unwrap_or(base.mirror),
        copies: object.get("copies").map(copies),
    }
}

fn copies(list: JsonNode) -> Vec<[f32; 2]> {
    let copy = |node: JsonNode| {
        let [pace, stride] = node.array(JsonNode::float)?;
        for (what, number, [least, most]) in [("pace", pace, PACES), ("stride", stride, STRIDES)] {
            if !(least..=most).contains(&number) {
                return node.refuse(format!(
                    "the {what} is {number}; write [PACE, STRIDE] with a {what} from {least} to {most}"
                ));
            }
        }
        Some([pace, stride])
    };
    let items = list.items();
    if items.len() > MOST_COPIES {
        list.mistake(format!("there are {}; give at most {MOST_COPIES}", items.len()));
    }
    items.into_iter().take(MOST_COPIES).filter_map(copy).collect()
}

fn weights(node: JsonNode) -> Option<FeatureWeights> {
    let object = node.object(&keys::WEIGHTS)?;
    let usual = FeatureWeights::default().to_array();
    Some(FeatureWeights::from_array(std::array::from_fn(|group| {
        let range = FeatureWeights::RANGES[group].clone();
        let given = object.get(keys::WEIGHTS[group]).and_then(|node| node.number_in(range));
        given.unwrap_or(usual[group])
    })))
}

fn skip<T>(node: JsonNode, name: &str) -> Option<T> {
    node.warn(format!("{name:?} is skipped, and so is this database"));
    None
}
