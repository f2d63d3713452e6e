//! Decides for each clip whether an earlier build has it, and otherwise how to make it.

use super::bake::{ClipJob, Making};
use super::entries::{NamedSources, PackEntry};
use super::library::{InputFile, Library};
use super::orders::{self, Order, noted};
use super::previous::{Previous, build_hash};
use super::rigs::{self, ForeignRig, HOW_TO_GIVE_ROLES, Itinerary};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use throng_asset::Report;
use throng_asset::json::{JsonNode, Object, suggestion};
use throng_asset::motion::RootMode;
use throng_asset::report::in_parallel;
use throng_files::import::identified_rig;
use throng_formats::{ClipKind, Rig};
use throng_rigging::maps::MirrorForm;
use throng_rigging::roles;
use xxhash_rust::xxh3::xxh3_128;

/// The pack's skeleton with its skins, roles and standing reference.
pub(super) fn target(
    pack: &Object,
    sources: &NamedSources,
    entries: &[PackEntry],
    library: &mut Library,
    report: &dyn Report,
) -> Option<Rig> {
    let node = pack.require("skeleton")?;
    let file = match sources.file(node, pack.get("unit"))? {
        Ok(file) => file,
        Err(absent) => return node.refuse(format!("{}; correct the path", absent.0)),
    };
    // A capture that gives both the skeleton and a clip is read one way, wherever that is said.
    let files = entries.iter().flat_map(|entry| entry.files.iter().flatten());
    let same = files.filter(|other| other.path == file.path);
    let file = same.fold(file.clone(), |file, other| file.or(other.conventions));
    library.parse_all([&file], report);
    library.skeleton = Some(file.path.clone());
    let roles = pack.get("roles").or_else(|| sources.default_of(node, "roles"));
    let rig = library.source(&file).and_then(|source| {
        identified_rig(source, rigs::given_roles(roles, source).as_ref(), report)
    });
    rig.map_or_else(|error| node.refuse(error), Some)
}

/// One order for each clip. Only the files whose takes give names are parsed for this.
pub(super) fn orders<'e>(
    entries: &'e [PackEntry<'e>],
    library: &mut Library,
    report: &dyn Report,
) -> Vec<Order<'e>> {
    let files = |entry: &'e PackEntry| entry.files.iter().flatten();
    let rigs = entries.iter().filter_map(|entry| entry.route.rig.as_ref());
    library.hash_all(entries.iter().flat_map(files).chain(rigs));
    let naming = entries.iter().filter(|entry| entry.needs_takes());
    library.parse_all(naming.flat_map(files), report);
    orders::place(entries, library)
}

/// All that planning needs besides the entries.
pub(super) struct Planner<'a> {
    pub rig: Option<&'a Rig>,
    pub previous: &'a Previous,
    /// The file of the pack's first mirror map, which entries use unless they name their own.
    pub mirror_map: Option<PathBuf>,
    pub library: &'a mut Library,
    pub report: &'a dyn Report,
}

impl Planner<'_> {
    /// One job for each order, unless there is a mistake.
    pub fn jobs(&mut self, orders: &[Order]) -> Option<Vec<ClipJob>> {
        let hashes = self.hashes(orders);
        let is_stale = |index: &usize| hashes[*index].is_some_and(|hash| !self.previous.has(hash));
        let stale: Vec<usize> = (0..orders.len()).filter(is_stale).collect();
        let files = stale
            .iter()
            .flat_map(|&at| [Some(orders[at].file), orders[at].entry.route.rig.as_ref()]);
        self.library.parse_all(files.flatten(), self.report);
        let foreign_rigs = self.foreign_rigs(stale.iter().map(|&index| &orders[index]));
        let mut makings: HashMap<usize, Making> = HashMap::new();
        for index in stale {
            makings
                .extend(self.making(&orders[index], &foreign_rigs).map(|making| (index, making)));
        }
        self.check_work(orders, &makings)?;
        let job = |(index, order): (usize, &Order)| {
            let hash = hashes[index]?;
            let making = makings.remove(&index);
            let name = order.name.clone();
            let settings = order.settings.clone();
            (making.is_some() || self.previous.has(hash)).then_some(ClipJob {
                name,
                hash,
                settings,
                making,
            })
        };
        orders.iter().enumerate().map(job).collect()
    }

    /// Holds the takes that are made from each file to the limit on that file's work. A take counts
    /// once, with its first entry's trim: it is the pack that asks for any further clips of it.
    fn check_work(&self, orders: &[Order], makings: &HashMap<usize, Making>) -> Option<()> {
        let mut files: BTreeMap<&InputFile, (&PackEntry, BTreeMap<usize, _>)> = BTreeMap::new();
        for (index, order) in orders.iter().enumerate() {
            let Some(making) = makings.get(&index) else { continue };
            let (_, takes) = files.entry(order.file).or_insert((order.entry, BTreeMap::new()));
            takes.entry(making.take).or_insert(order.settings.cut.trim());
        }
        files.into_iter().try_for_each(|(file, (entry, takes))| {
            let source = noted(entry, self.library.source(file))?;
            noted(entry, source.check_work(&Vec::from_iter(takes)))
        })
    }

    fn mirror_file<'e>(&'e self, order: &'e Order) -> Option<&'e Path> {
        order.entry.mirror_map.as_deref().or(self.mirror_map.as_deref()).filter(|_| order.mirrored)
    }

    /// For each order, a hash of all that its clip depends on.
    fn hashes(&mut self, orders: &[Order]) -> Vec<Option<u128>> {
        let rig = xxh3_128(
            format!("{:?}", self.rig.map(|rig| (&rig.skeleton, &rig.humanoid))).as_bytes(),
        );
        let own: Vec<_> = orders.iter().map(|order| self.own_hash(order, rig)).collect();
        let indices: HashMap<&str, usize> =
            orders.iter().map(|order| order.name.as_str()).zip(0..).collect();
        let with_reference = |(order, hash): (&Order, &Option<u128>)| {
            let additive = order.settings.additive.as_ref();
            let Some(name) = additive.and_then(|additive| additive.clip.as_deref()) else {
                return *hash;
            };
            let node = order.entry.at("additive");
            match indices.get(name) {
                Some(&index) if orders[index].settings.additive.is_some() => node.refuse(format!(
                    "clip {name:?} is additive itself; name a clip of whole poses"
                )),
                Some(&index) => Some(super::previous::with_reference((*hash)?, own[index]?)),
                None => {
                    let hint = suggestion(name, orders.iter().map(|order| order.name.as_str()));
                    node.refuse(format!("there is no clip {name:?}; {hint}"))
                }
            }
        };
        orders.iter().zip(&own).map(with_reference).collect()
    }

    fn own_hash(&mut self, order: &Order, rig: u128) -> Option<u128> {
        let entry = order.entry;
        let route = &order.entry.route;
        let maps = [route.map.clone(), self.mirror_file(order).map(Path::to_owned)];
        let maps = maps
            .map(|path| noted(entry, path.map(|path| self.library.hash_plain(&path)).transpose()));
        let files = [Some(order.file), route.rig.as_ref()];
        let files =
            files.map(|file| noted(entry, file.map(|file| self.library.hash(file)).transpose()));
        if files.iter().chain(&maps).any(Option::is_none) {
            return None;
        }
        let clip = (&order.name, &order.hint, order.take, order.mirrored, order.settings);
        Some(build_hash(entry, (rig, files, maps, clip, roles_text(route.roles), route.retarget)))
    }

    /// How each distinct source gets onto the rig. One that cannot is noted and left out.
    fn foreign_rigs<'o>(
        &self,
        orders: impl Iterator<Item = &'o Order<'o>>,
    ) -> BTreeMap<RouteKey, Option<Arc<ForeignRig>>> {
        let Some(rig) = self.rig else { return BTreeMap::new() };
        let mut firsts = BTreeMap::new();
        for order in orders {
            firsts.entry(route_key(order)).or_insert(order);
        }
        let prepare = |order: &'o Order<'o>| {
            Some((
                order,
                (
                    noted(
                        order.entry,
                        Itinerary::new(order.file, &order.entry.route, self.library),
                    )?,
                    order.is_levelled(),
                ),
            ))
        };
        let (orders, itineraries): (Vec<_>, Vec<_>) =
            firsts.into_values().filter_map(prepare).unzip();
        let followed = in_parallel(
            "matching rigs",
            &itineraries,
            self.report,
            |(itinerary, is_levelled), report| itinerary.follow(rig, *is_levelled, report),
        );
        let keep = |(order, followed): (&Order, throng_asset::Result<Option<ForeignRig>>)| {
            match followed {
                Ok(foreign) => Some((route_key(order), foreign.map(Arc::new))),
                Err(error) => order.entry.at("map").refuse(error),
            }
        };
        orders.into_iter().zip(followed).filter_map(keep).collect()
    }

    fn making(
        &self,
        order: &Order,
        foreign_rigs: &BTreeMap<RouteKey, Option<Arc<ForeignRig>>>,
    ) -> Option<Making> {
        let entry = order.entry;
        let settings = order.settings;
        let take = order.find_take(noted(entry, self.library.source(order.file))?);
        let rig = self.rig?;
        if settings.plant_feet == Some(true)
            || settings.cut == super::settings::Cut::Cycle
            || settings.root == RootMode::Smooth
            || order.is_levelled()
        {
            noted(entry, roles::require(rig, HOW_TO_GIVE_ROLES))?;
        } else if settings.kind != ClipKind::Other && rig.humanoid.standing.is_none() {
            entry
                .at("kind")
                .warn("the rig is no humanoid, so this clip's feet and hips are not measured");
        }
        let form =
            self.mirror_file(order).map(|path| MirrorForm::read(path, &rig.skeleton, self.report));
        let mirror_form =
            form.transpose().map_or_else(|error| entry.at("mirrorMap").refuse(error), Some)?;
        let foreign = foreign_rigs.get(&route_key(order))?.clone();
        Some(Making {
            file: order.file.clone(),
            take: take?,
            foreign,
            is_skeletons_own: self.library.skeleton.as_ref() == Some(&order.file.path),
            mirrored: order.mirrored,
            mirror_form,
        })
    }
}

/// Orders with equal keys cross onto the rig in the same way.
type RouteKey = (InputFile, Vec<(String, Option<String>)>, Option<bool>, Option<PathBuf>, bool);

fn route_key(order: &Order) -> RouteKey {
    let route = &order.entry.route;
    (
        route.rig.as_ref().unwrap_or(order.file).clone(),
        roles_text(route.roles),
        route.retarget,
        route.map.clone(),
        order.is_levelled(),
    )
}

/// Roles as they are written, in any order.
fn roles_text(roles: Option<JsonNode>) -> Vec<(String, Option<String>)> {
    let pair = |(role, bone): (JsonNode, JsonNode)| {
        let bone = if bone.is_null() { None } else { bone.string() };
        Some((role.string()?.to_owned(), bone.map(str::to_owned)))
    };
    let mut pairs: Vec<_> =
        roles.map(JsonNode::entries).into_iter().flatten().filter_map(pair).collect();
    pairs.sort();
    pairs
}
