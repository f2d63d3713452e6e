//! The validator: reads a whole pack before anything is baked, and notes every mistake in it.

use super::bake::ClipJob;
use super::borrowed::{Borrower, Skipped, StoredMirror};
use super::databases::{self, ClipList, DatabasePlan, DatabaseReader};
use super::entries::{NamedSources, PackEntry};
use super::graphs::Graphs;
use super::library::Library;
use super::orders::Order;
use super::parts::Parts;
use super::paths::{Absent, fits};
use super::plan::{self, Planner};
use super::previous::Previous;
use super::rigs::FloorWarnings;
use super::{BuildOptions, keys};
use std::collections::HashSet;
use std::path::Path;
use throng_asset::Report;
use throng_asset::json::{JsonNode, Names};
use throng_formats::Rig;

/// A sound pack.
pub(super) struct ValidPack {
    /// Everything but the clips and the mirror maps.
    pub rig: Rig,
    pub jobs: Vec<ClipJob>,
    pub mirrors: Vec<StoredMirror>,
    pub databases: Vec<DatabasePlan>,
    /// What the output holds and would lose for want of its source.
    pub lost: Vec<String>,
}

pub(super) fn validate(
    root: JsonNode,
    folder: &Path,
    previous: &Previous,
    library: &mut Library,
    options: &BuildOptions,
    report: &dyn Report,
) -> Option<ValidPack> {
    let pack = root.object(keys::PACK)?;
    let sources = NamedSources::read(&pack, folder);
    let list = pack.require("clips").map(JsonNode::items).unwrap_or_default();
    let entries: Vec<PackEntry> = list.into_iter().filter_map(|node| sources.entry(node)).collect();
    let floor = FloorWarnings::new(report);
    let mut rig = plan::target(&pack, &sources, &entries, library, &floor);

    let mut skipped = Vec::new();
    for entry in &entries {
        let Err(why) = &entry.files else { continue };
        let what = entry.name.map_or("this entry".to_owned(), |name| format!("clip {name:?}"));
        skip(entry.at("source"), &what, why, options);
        skipped.extend(entry.name_patterns());
    }
    let orders = plan::orders(&entries, library, report);
    let mut orders = without_orphans(orders, &mut skipped, options);
    for index in databases::named_clips(&pack, &ClipList::of_orders(&orders, &skipped)) {
        orders[index].settings = &orders[index].entry.database_settings;
    }
    if let Some(rig) = &mut rig {
        floor.settle(rig, !orders.is_empty() && orders.iter().all(Order::is_levelled));
    }

    let mut borrower =
        Borrower { sources: &sources, rig: rig.as_ref(), library, report, skipped: Vec::new() };
    let bodies = borrower.bodies(&pack);
    let (retargets, mirrors) = borrower.maps(&pack);
    let mut lost = Vec::new();
    for part in borrower.skipped {
        skip(part.source, &format!("{:?}", part.name), &part.why, options);
        lost.extend(previous.has_part(part.name).then(|| part.name.to_owned()));
    }
    let mut reader = DatabaseReader {
        pack: &pack,
        sources: &sources,
        library,
        clips: ClipList::of_orders(&orders, &skipped),
        rig: rig.as_ref(),
        maps: &retargets,
        absent: Vec::new(),
    };
    let databases = reader.read();
    for Skipped { name, source, why } in reader.absent {
        skip(source, &format!("database {name:?}"), &why, options);
        lost.extend(previous.has_database(name).then(|| name.to_owned()));
    }

    let mirror_map = mirrors.first().and_then(|mirror| mirror.file.clone());
    let mut planner = Planner { rig: rig.as_ref(), previous, mirror_map, library, report };
    let jobs = planner.jobs(&orders);
    let names = || orders.iter().map(|order| order.name.as_str());
    lost.extend(previous.lost_clips(&entries, &skipped, &names().collect()));
    let parts = Parts::new(rig.as_ref(), Names::new("clip", names()), &skipped).read(&pack);
    let parts = Rig { retargets, ..parts };
    let clips = Names::new("clip", names());
    let graphs = Graphs { pack: &pack, clips, skipped: &skipped, stored: &parts }.read();

    let Rig { skeleton, skins, humanoid, .. } = rig?;
    let rig = Rig { skeleton, skins, humanoid, bodies, graphs, ..parts };
    Some(ValidPack { rig, jobs: jobs?, mirrors, databases, lost })
}

/// Skips the additive clips whose reference clips are skipped.
fn without_orphans<'a>(
    orders: Vec<Order<'a>>,
    skipped: &mut Vec<String>,
    options: &BuildOptions,
) -> Vec<Order<'a>> {
    let made: HashSet<String> = orders.iter().map(|order| order.name.clone()).collect();
    let lacks = |order: &Order<'a>| {
        let reference = order.settings.additive.as_ref()?.clip.as_deref()?;
        let is_skipped = skipped.iter().any(|pattern| fits(pattern, reference));
        (is_skipped && !made.contains(reference))
            .then(|| Absent(format!("clip {reference:?} is skipped")))
    };
    let (mut kept, mut orphans) = (Vec::new(), Vec::new());
    for order in orders {
        if let Some(why) = lacks(&order) {
            skip(order.entry.at("additive"), &format!("clip {:?}", order.name), &why, options);
            orphans.push(order.name);
        } else {
            kept.push(order);
        }
    }
    skipped.extend(orphans);
    kept
}

fn skip(source: JsonNode, what: &str, Absent(why): &Absent, options: &BuildOptions) {
    if options.strict {
        source
            .mistake(format!("{why}, and {what} needs it; restore it, or build without --strict"));
    } else {
        source.warn(format!("{why}, so {what} is skipped"));
    }
}
