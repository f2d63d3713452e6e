//! Turns entries into one order for each clip, with its name and its take.

use super::entries::{PackEntry, TakeChoice};
use super::library::{InputFile, Library};
use super::paths::{fits, has_wildcard};
use super::settings::Settings;
use std::collections::HashMap;
use throng_asset::json::suggestion;
use throng_files::import::names::{is_generic, listed};
use throng_files::import::{SourceFile, clip_names, stem};

/// One clip to make.
#[derive(Clone)]
pub(super) struct Order<'a> {
    pub entry: &'a PackEntry<'a>,
    pub name: String,
    /// The name that may tell which take is meant; a mirrored copy has its original's.
    pub hint: String,
    pub file: &'a InputFile,
    pub take: TakeChoice<'a>,
    pub mirrored: bool,
    /// Its entry's, which differ if a database names the clip.
    pub settings: &'a Settings,
}

impl Order<'_> {
    /// Whether its floor is levelled.
    pub fn is_levelled(&self) -> bool {
        self.settings.level_floor
    }

    /// The index of its take. A take that cannot be found is noted as a mistake.
    pub fn find_take(&self, source: &SourceFile) -> Option<usize> {
        find_take(self.entry, source, self.take, &self.hint)
    }
}

impl PackEntry<'_> {
    /// Whether its clips cannot be named without reading its files.
    pub fn needs_takes(&self) -> bool {
        let names_take = |name: &str| name.contains("{take}");
        matches!(self.take, TakeChoice::Named(take) if has_wildcard(take))
            || self.name.is_none_or(names_take)
            || self.mirrored_copy.is_some_and(names_take)
    }

    /// Patterns that fit the names of all clips that it could make.
    pub fn name_patterns(&self) -> Vec<String> {
        let name = fill(self.name.unwrap_or("*"), "*", "*");
        let copy = self.mirrored_copy.map(|copy| fill(copy, "*", "*").replace("{name}", &name));
        copy.into_iter().chain([name]).collect()
    }
}

/// The orders of all entries whose files are there, with every repeated name noted as a mistake.
pub(super) fn place<'a>(entries: &'a [PackEntry<'a>], library: &Library) -> Vec<Order<'a>> {
    let all: Vec<_> = entries.iter().flat_map(|entry| orders_of(entry, library)).collect();
    // A wildcard leaves a clip to the entry that names it outright, or to an earlier wildcard.
    let mut owners: HashMap<&str, usize> = HashMap::new();
    let mut ranked: Vec<usize> = (0..all.len()).collect();
    ranked.sort_by_key(|&index| all[index].entry.is_open);
    let mut kept = Vec::new();
    for index in ranked {
        let order = &all[index];
        let owner = *owners.entry(&all[index].name).or_insert(index);
        let name = &order.name;
        let first = &all[owner];
        if owner == index {
            kept.push(index);
        } else if std::ptr::eq(first.entry, order.entry) {
            let remedy = "put {take} or {file} in its name";
            order
                .entry
                .at("name")
                .mistake(format!("this entry makes several clips called {name:?}; {remedy}"));
        } else if !order.entry.is_open || order.file.path != first.file.path {
            note_repeat(order.entry, name, first.entry);
        }
    }
    note_repeats_of_skipped(entries, &all);
    kept.sort_unstable();
    kept.into_iter().map(|index| all[index].clone()).collect()
}

/// A name is taken even on a machine that lacks its source.
fn note_repeats_of_skipped(entries: &[PackEntry], orders: &[Order]) {
    let outright = orders.iter().filter(|order| !order.entry.is_open);
    let mut owners: HashMap<&str, &PackEntry> =
        outright.map(|order| (order.name.as_str(), order.entry)).collect();
    for entry in entries.iter().filter(|entry| entry.files.is_err()) {
        let Some(name) = entry.name.filter(|name| !name.contains('{')) else { continue };
        if let Some(other) = owners.insert(name, entry) {
            note_repeat(entry, name, other);
        }
    }
}

fn note_repeat(entry: &PackEntry, name: &str, other: &PackEntry) {
    let other = other.node.place();
    entry
        .at("name")
        .mistake(format!("duplicate name: clip {name:?} is also made at {other}; rename one"));
}

fn orders_of<'a>(entry: &'a PackEntry<'a>, library: &Library) -> Vec<Order<'a>> {
    let mut orders = Vec::new();
    let mut seen = Vec::new();
    let is_left_out = |name: &str| entry.except.iter().any(|pattern| fits(pattern, name));
    for file in entry.files.iter().flatten() {
        let stem = stem(&file.path);
        let file_name = file.path.file_name().unwrap_or_default();
        if is_left_out(&stem) || is_left_out(&file_name.to_string_lossy()) {
            continue;
        }
        for (take, take_name) in takes_of(entry, file, library, &mut seen) {
            let name = fill(entry.name.unwrap_or("{take}"), &take_name, &stem);
            if is_left_out(&name) || entry.needs_takes() && is_left_out(&take_name) {
                continue;
            }
            let copy = entry
                .mirrored_copy
                .map(|copy| fill(copy, &take_name, &stem).replace("{name}", &name));
            let order = Order {
                entry,
                hint: name.clone(),
                name,
                file,
                take,
                mirrored: entry.settings.mirror,
                settings: &entry.settings,
            };
            let copy = copy.map(|name| Order { name, mirrored: !order.mirrored, ..order.clone() });
            orders.extend([order].into_iter().chain(copy));
        }
    }
    if let TakeChoice::Named(pattern) = entry.take
        && !seen.is_empty()
        && !seen.iter().any(|name| take_fits(pattern, name))
    {
        entry
            .at("take")
            .mistake(format!("no take fits {pattern:?}; the takes are {}", listed(&seen)));
    }
    orders
}

/// The takes that an entry means in one file, with their names where those are needed. Names that
/// a wildcard was held against are added to `seen`.
fn takes_of<'a>(
    entry: &PackEntry<'a>,
    file: &InputFile,
    library: &Library,
    seen: &mut Vec<String>,
) -> Vec<(TakeChoice<'a>, String)> {
    if !entry.needs_takes() {
        return vec![(entry.take, String::new())];
    }
    let Some(source) = noted(entry, library.source(file)) else { return Vec::new() };
    let (names, kept) = names_and_kept(source);
    let indices: Vec<usize> = match entry.take {
        TakeChoice::Named(pattern) if has_wildcard(pattern) => {
            seen.extend(kept.iter().map(|&index| names[index].clone()));
            kept.into_iter().filter(|&index| take_fits(pattern, &names[index])).collect()
        }
        take => find_take(entry, source, take, "").into_iter().collect(),
    };
    indices.into_iter().map(|index| (TakeChoice::Index(index), names[index].clone())).collect()
}

/// The name of every take, and the takes that an import keeps. The others can only be had by their
/// index or by the file's own name for them.
fn names_and_kept(source: &SourceFile) -> (Vec<String>, Vec<usize>) {
    let chosen = clip_names(source);
    let kept = (0..chosen.len()).filter(|&index| chosen[index].is_some()).collect();
    let names = chosen.into_iter().zip(source.names_of_all_takes());
    (names.map(|(chosen, other)| chosen.unwrap_or(other)).collect(), kept)
}

/// A value, or else its error noted as a mistake in an entry's source.
pub(super) fn noted<T>(entry: &PackEntry, result: throng_asset::Result<T>) -> Option<T> {
    result.map_or_else(|error| entry.at("source").refuse(error), Some)
}

fn fill(template: &str, take: &str, stem: &str) -> String {
    template.replace("{take}", take).replace("{file}", stem)
}

/// A take's name without the `Armature|` that exporters put before it.
fn short(name: &str) -> &str {
    name.rsplit('|').next().unwrap_or(name)
}

fn take_fits(pattern: &str, name: &str) -> bool {
    fits(pattern, name) || fits(pattern, short(name))
}

fn find_take(
    entry: &PackEntry,
    source: &SourceFile,
    take: TakeChoice,
    hint: &str,
) -> Option<usize> {
    let (names, kept) = names_and_kept(source);
    let takes = source.takes();
    let file = source.path().display();
    let all = Vec::from_iter(0..names.len());
    let only = |among: &[usize], test: &dyn Fn(usize) -> bool| {
        let found: Vec<usize> = among.iter().copied().filter(|&index| test(index)).collect();
        (found.len() == 1).then(|| found[0])
    };
    let called = |name: &str| {
        only(&kept, &|index| names[index] == name)
            .or_else(|| only(&all, &|index| takes[index] == name))
            .or_else(|| only(&kept, &|index| names[index].eq_ignore_ascii_case(name)))
            .or_else(|| only(&all, &|index| short(takes[index]).eq_ignore_ascii_case(name)))
            // Packs for the first release numbered the dropped takes too, as in `walk_2`.
            .or_else(|| source.names_of_all_takes().iter().position(|other| other == name))
    };
    let is_named = |index: usize| !is_generic(takes[index]);
    let found = match take {
        TakeChoice::Index(index) => only(&all, &|other| other == index),
        TakeChoice::Named(name) => called(name),
        TakeChoice::Unsaid => only(&kept, &|_| true)
            .or_else(|| only(&kept, &is_named).filter(|&index| !source.is_still(index)))
            .or_else(|| called(hint))
            .or_else(|| called(&stem(source.path()))),
    };
    let offered = kept.iter().map(|&index| names[index].as_str());
    found.or_else(|| {
        entry.at("take").refuse(match take {
            _ if names.is_empty() => format!("{file} has no clips; name a file with motion in it"),
            TakeChoice::Named(name) => {
                format!("{file} has no take {name:?}; {}", suggestion(name, offered))
            }
            _ => format!(
                "{file} has {} takes; give \"take\" as one of {}",
                kept.len(),
                listed(offered)
            ),
        })
    })
}
