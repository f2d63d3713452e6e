//! Reads a pack's named sources and its list of clips, and finds their files.

use super::keys;
use super::library::{Conventions, InputFile};
use super::paths::{self, Absent};
use super::settings::{Defaults, EntryKeys, Settings, length};
use std::path::{Path, PathBuf};
use throng_asset::json::{JsonNode, Object, suggestion};
use throng_files::import::limits::MAX_TAKES;

/// Which of a file's takes an entry means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TakeChoice<'a> {
    Unsaid,
    /// A name, which may have wildcards.
    Named(&'a str),
    Index(usize),
}

/// How the clips of a file get onto the pack's skeleton.
#[derive(Clone, Default)]
pub(super) struct Route<'a> {
    /// The file that has the rig which the clips were made for, if their own does not show it.
    pub rig: Option<InputFile>,
    pub roles: Option<JsonNode<'a>>,
    pub retarget: Option<bool>,
    pub map: Option<PathBuf>,
}

/// One item of `clips`, which may stand for many.
pub(super) struct PackEntry<'a> {
    pub node: JsonNode<'a>,
    /// May hold `{take}` and `{file}`.
    pub name: Option<&'a str>,
    pub mirrored_copy: Option<&'a str>,
    pub files: Result<Vec<InputFile>, Absent>,
    pub take: TakeChoice<'a>,
    pub except: Vec<&'a str>,
    /// Whether wildcards choose its files or takes.
    pub is_open: bool,
    /// The text that chooses and names its clips, if wildcards do.
    pub choice: Option<String>,
    pub route: Route<'a>,
    pub mirror_map: Option<PathBuf>,
    pub settings: Settings,
    /// The settings of those of its clips that a database names.
    pub database_settings: Settings,
}

impl<'a> PackEntry<'a> {
    /// The value of one of its own keys, or else the entry, to note a mistake on.
    pub fn at(&self, key: &str) -> JsonNode<'a> {
        self.node.peek(key).unwrap_or(self.node)
    }
}

/// A named source: a file or a folder, with defaults for the entries that use it.
struct NamedSource<'a> {
    name: &'a str,
    path: Option<JsonNode<'a>>,
    defaults: Option<Object<'a>>,
}

/// The named sources of a pack, and the folder that its paths start at.
pub(super) struct NamedSources<'a> {
    pub folder: &'a Path,
    named: Vec<NamedSource<'a>>,
    defaults: Defaults,
}

impl<'a> NamedSources<'a> {
    pub fn read(pack: &Object<'a>, folder: &'a Path) -> Self {
        let defaults = Defaults::read(pack);
        let shared = |(label, node): (JsonNode<'a>, JsonNode<'a>)| {
            let name = label.name()?;
            if node.is_string() {
                return Some(NamedSource { name, path: Some(node), defaults: None });
            }
            let object = node.object(&[keys::SOURCE, keys::SHARED].concat());
            // A source that no entry uses yet is checked too.
            object
                .iter()
                .for_each(|own| drop(Settings::read(EntryKeys { own, shared: None }, defaults)));
            let path = object.as_ref().and_then(|object| object.require("path"));
            Some(NamedSource { name, path, defaults: object })
        };
        let named = pack.get("sources").map(JsonNode::entries).unwrap_or_default();
        Self { folder, named: named.into_iter().filter_map(shared).collect(), defaults }
    }

    fn find(&self, source: JsonNode) -> Option<&NamedSource<'a>> {
        let name = source.is_string().then(|| source.string())??;
        self.named.iter().find(|shared| shared.name == name)
    }

    /// The path that a value gives, itself or through the source that it names.
    pub fn path_of(&self, source: JsonNode<'a>) -> Option<JsonNode<'a>> {
        self.find(source).map_or(Some(source), |shared| shared.path)
    }

    /// A key's value in the source that a value names.
    pub fn default_of(&self, source: JsonNode, key: &str) -> Option<JsonNode<'a>> {
        self.find(source)?.defaults.as_ref()?.get(key).filter(|node| !node.is_null())
    }

    /// The one file that a value names, with `unit` or else its named source's.
    pub fn file(
        &self,
        source: JsonNode<'a>,
        unit: Option<JsonNode>,
    ) -> Option<Result<InputFile, Absent>> {
        let unit = unit.or_else(|| self.default_of(source, "unit"));
        let conventions = conventions(unit, self.default_of(source, "up"));
        Some(
            paths::locate(self.path_of(source)?, self.folder)?
                .map(|path| InputFile { path, conventions }),
        )
    }

    pub fn entry(&self, node: JsonNode<'a>) -> Option<PackEntry<'a>> {
        let own = node.object(&[keys::ENTRY, keys::SHARED].concat())?;
        let source = own.require("source");
        let shared = source.and_then(|source| self.find(source)?.defaults.as_ref());
        let keys = EntryKeys { own: &own, shared };
        let settings = Settings::read(keys, self.defaults);
        let take = take(keys.get("take"));
        let [name, mirrored_copy] = ["name", "mirroredCopy"].map(|key| own.get(key)?.name());
        let except = own.get("except").map(JsonNode::texts).unwrap_or_default();
        let except: Vec<_> = except.into_iter().filter_map(JsonNode::name).collect();
        let [map, mirror_map] =
            ["map", "mirrorMap"].map(|key| paths::require(keys.get(key)?, self.folder));
        let retarget = keys.get("retarget").and_then(JsonNode::boolean);
        if let Some(map) = keys.get("map").filter(|_| retarget == Some(false)) {
            map.mistake("a map is of no use with \"retarget\": false; remove one of them");
        }
        let conventions = conventions(keys.get("unit"), keys.get("up"));
        let rig = keys.get("rig").and_then(|rig| self.file(rig, None)).transpose();
        let (written, files) = self.files(source?, own.get("file"))?;
        let is_open = paths::has_wildcard(&written)
            || matches!(take, TakeChoice::Named(t) if paths::has_wildcard(t));
        let (rig, files) = match rig {
            Ok(rig) => (rig.map(|rig| rig.or(conventions)), files),
            Err(absent) => (None, Err(absent)),
        };
        Some(PackEntry {
            node,
            choice: is_open.then(|| format!("{:?}", (name, mirrored_copy, written, take, &except))),
            name,
            mirrored_copy,
            files: files.map(|paths| {
                paths.into_iter().map(|path| InputFile { path, conventions }).collect()
            }),
            take,
            except,
            is_open,
            route: Route { rig, roles: keys.get("roles"), retarget, map },
            mirror_map,
            settings,
            database_settings: Settings::in_database(keys, self.defaults),
        })
    }

    /// An entry's path as it is written, and the files that it names.
    fn files(
        &self,
        source: JsonNode<'a>,
        file: Option<JsonNode>,
    ) -> Option<(String, Result<Vec<PathBuf>, Absent>)> {
        let path = self.path_of(source)?;
        let base = paths::expand(path)?;
        let inner = file.map_or(Some(None), |file| paths::expand(file).map(Some))?;
        let written = [Some(path), file].into_iter().flatten().filter_map(JsonNode::string);
        let written = written.collect::<Vec<_>>().join("/").replace('\\', "/");
        let found = base.and_then(|base| match inner {
            Some(inner) => paths::matching(self.folder, &format!("{base}/{}", inner?)),
            None => paths::matching(self.folder, &base),
        });
        let is_bare_word =
            self.find(source).is_none() && !source.string()?.contains(['.', '/', '\\', '$', '*']);
        match &found {
            // Skipping a misspelt source as a missing file would hide the mistake.
            Err(_)
                if is_bare_word
                    && !self.named.is_empty()
                    && !self.folder.join(source.string()?).exists() =>
            {
                let hint =
                    suggestion(source.string()?, self.named.iter().map(|shared| shared.name));
                source.refuse(format!("there is no source {:?}; {hint}", source.string()?))
            }
            Ok(paths) if paths[0].is_dir() => source
                .refuse("it is a folder; add a \"file\" in it, such as \"walk.fbx\" or \"*.fbx\""),
            _ => Some((written, found)),
        }
    }
}

fn conventions(unit: Option<JsonNode>, up: Option<JsonNode>) -> Conventions {
    Conventions::new(unit.and_then(length), up.and_then(|up| up.choice(keys::UP_AXES)))
}

fn take(node: Option<JsonNode>) -> TakeChoice {
    let said = node.and_then(|node| match node.is_number() {
        true => node.count(MAX_TAKES).map(TakeChoice::Index),
        false => node.name().map(TakeChoice::Named),
    });
    said.unwrap_or(TakeChoice::Unsaid)
}
