//! The parts of a rig that come from other files: bodies, and maps for use at run time.

use super::entries::{NamedSources, Route};
use super::keys;
use super::library::{InputFile, Library};
use super::paths::{self, Absent};
use super::rigs::Itinerary;
use std::path::{Path, PathBuf};
use throng_asset::Report;
use throng_asset::json::{JsonNode, Object};
use throng_formats::{Body, ClipEntry, EncodedClip, MirrorMap, RetargetMap, Rig};
use throng_rigging::maps::{MirrorForm, retarget_map};

/// A mirror map of the pack. An automatic one waits for the clips, whose names it pairs.
pub(super) struct StoredMirror {
    name: String,
    pub file: Option<PathBuf>,
    form: Option<MirrorForm>,
}

/// A body or a map whose source is missing.
pub(super) struct Skipped<'a> {
    pub name: &'a str,
    pub source: JsonNode<'a>,
    pub why: Absent,
}

/// Reads `bodies` and `maps`. Without a rig, only their keys and paths are checked.
pub(super) struct Borrower<'a, 'r> {
    pub sources: &'r NamedSources<'a>,
    pub rig: Option<&'r Rig>,
    pub library: &'r mut Library,
    pub report: &'r dyn Report,
    pub skipped: Vec<Skipped<'a>>,
}

impl<'a> Borrower<'a, '_> {
    pub fn bodies(&mut self, pack: &Object<'a>) -> Vec<Body> {
        let body = |(name, node): (&'a str, JsonNode<'a>)| {
            let object = (!node.is_string()).then(|| node.object(keys::BODY));
            let (source, unit) = match &object {
                Some(object) => (object.as_ref()?.require("source")?, object.as_ref()?.get("unit")),
                None => (node, None),
            };
            let file = self.located(name, source, unit)?;
            self.library.parse_all([&file], self.report);
            let rig = self.rig?;
            let body = self
                .library
                .source(&file)
                .and_then(|file| file.body(name, &rig.skeleton, self.report));
            body.map_or_else(|error| source.refuse(error), Some)
        };
        pack.named("bodies").into_iter().filter_map(body).collect()
    }

    pub fn maps(&mut self, pack: &Object<'a>) -> (Vec<RetargetMap>, Vec<StoredMirror>) {
        let (mut retargets, mut mirrors) = (Vec::new(), Vec::new());
        for (name, node) in pack.named("maps") {
            let Some(object) = node.object(keys::MAP) else { continue };
            let file =
                object.get("file").and_then(|file| paths::require(file, self.sources.folder));
            self.library.inputs.extend(file.clone());
            match object
                .require("kind")
                .and_then(|kind| kind.choice(&[("retarget", false), ("mirror", true)]))
            {
                Some(true) => mirrors.extend(self.mirror(name, &object, file)),
                Some(false) => retargets.extend(self.retarget(name, &object, file)),
                None => {}
            }
        }
        (retargets, mirrors)
    }

    fn mirror(&self, name: &str, object: &Object, file: Option<PathBuf>) -> Option<StoredMirror> {
        for node in ["source", "unit", "roles"].into_iter().filter_map(|key| object.get(key)) {
            node.mistake("only a retarget map has this key; remove it");
        }
        let skeleton = &self.rig?.skeleton;
        let form =
            file.as_ref().map(|path| MirrorForm::read(path, skeleton, self.report)).transpose();
        let form = form.map_or_else(|error| object.node().refuse(error), Some)?;
        Some(StoredMirror { name: name.to_owned(), file, form })
    }

    fn retarget(
        &mut self,
        name: &'a str,
        object: &Object<'a>,
        map: Option<PathBuf>,
    ) -> Option<RetargetMap> {
        let source = object.require("source")?;
        let file = self.located(name, source, object.get("unit"))?;
        if file.path.extension().is_some_and(|own| own.eq_ignore_ascii_case("throng")) {
            let map = self.map_from_archive(object, &file.path, map)?;
            return Some(RetargetMap { name: name.to_owned(), ..map });
        }
        self.library.parse_all([&file], self.report);
        let rig = self.rig?;
        let roles = object.get("roles").or_else(|| self.sources.default_of(source, "roles"));
        let route = Route { rig: None, roles, retarget: Some(true), map };
        let foreign = Itinerary::new(&file, &route, self.library)
            .and_then(|way| way.follow(rig, false, self.report));
        let map = foreign.unwrap_or_else(|error| object.node().refuse(error))?.map;
        Some(RetargetMap { name: name.to_owned(), ..map })
    }

    fn map_from_archive(
        &mut self,
        object: &Object,
        path: &Path,
        map: Option<PathBuf>,
    ) -> Option<RetargetMap> {
        for node in ["unit", "roles"].into_iter().filter_map(|key| object.get(key)) {
            node.mistake("an archive has its own; remove this key");
        }
        let rig = self.rig?;
        let map = self.library.archive(path).and_then(|archive| {
            retarget_map(archive.rig(), rig, map.as_deref(), self.report)
                .map_err(|error| error.in_file(path))
        });
        map.map_or_else(|error| object.node().refuse(error), Some)
    }

    fn located(
        &mut self,
        name: &'a str,
        source: JsonNode<'a>,
        unit: Option<JsonNode>,
    ) -> Option<InputFile> {
        let file = self.sources.file(source, unit)?;
        file.map_err(|why| self.skipped.push(Skipped { name, source, why })).ok()
    }
}

impl StoredMirror {
    pub fn build(&self, rig: &Rig, clips: &[EncodedClip], report: &dyn Report) -> MirrorMap {
        let names = clips.iter().flat_map(|clip| names(&clip.entry));
        let form = self.form.clone().unwrap_or_else(|| MirrorForm::for_names(rig, names, report));
        MirrorMap { name: self.name.clone(), ..form.build(&rig.skeleton) }
    }
}

/// The names of a clip's events, markers and float tracks.
pub(super) fn names(clip: &ClipEntry) -> impl Iterator<Item = &String> {
    let cues = clip.info.events.iter().chain(&clip.info.markers);
    cues.map(|cue| &cue.name).chain(&clip.floats)
}
