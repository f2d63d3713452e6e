//! Reads one glTF animation as a take.

use super::accessors::Accessors;
use super::curve::Curve;
use super::curves::Curves;
use super::document::{Animation, Document, Sampler, Target, item};
use crate::import::limits::{MAX_FLOATS, at_most};
use crate::import::scene::Take;
use std::collections::{BTreeMap, BTreeSet};
use throng_asset::Result;

/// The key in an animation's `extras` under which an export lists float tracks that drive no
/// morph target, as `{"name", "sampler"}`.
pub(crate) const FLOAT_TRACKS: &str = "floatTracks";
/// A channel's path for each part of a local.
pub(crate) const PATHS: [&str; 3] = ["translation", "rotation", "scale"];
/// A take whose first key is later than these seconds starts late. Rounding delays one by less.
const LATE_START: f64 = 1e-3;
/// The memory that a float track takes before it has any key, counted in numbers.
const NUMBERS_PER_TRACK: usize = 64;

/// What the animations of one document share.
pub(super) struct Takes<'a, 'b> {
    pub document: &'a Document,
    pub accessors: &'b mut Accessors<'a>,
    /// For each node of the document, its index in the scene.
    pub places: &'b [usize],
    /// The nodes whose x stands for the weight of a VRM expression.
    pub expressions: BTreeMap<usize, &'a str>,
    /// The targets of channels that were not read.
    pub skipped: BTreeSet<String>,
    /// The times of the first keys of takes that start late.
    pub late_starts: Vec<f64>,
}

impl Takes<'_, '_> {
    pub fn read(&mut self, animation: &Animation) -> Result<Take> {
        let mut curves = Curves::default();
        let mut names = Vec::new();
        let mut unplayed = Vec::new();
        for channel in &animation.channels {
            let sampler = item(&animation.samplers, channel.sampler, "sampler")?;
            let Some((node, path)) = node_and_path(self.document, &channel.target) else {
                let pointer = channel.target.extensions.pointer.as_ref();
                self.skipped.insert(pointer.map_or("no node".into(), |to| to.pointer.clone()));
                unplayed.push(sampler.input);
                continue;
            };
            let place = *item(self.places, node, "node")?;
            match PATHS.iter().position(|&known| known == path) {
                Some(part) => {
                    let curve = self.curve(sampler, [3, 4, 3][part])?;
                    if let Some(&expression) = self.expressions.get(&node).filter(|_| part == 0) {
                        curves.shares.push(names.len());
                        names.push(self.counted(expression.to_owned())?);
                        curves.floats.push((curve.clone(), 0));
                    }
                    curves.locals.insert((place, part), curve);
                }
                None if path == "weights" => {
                    let curve = self.curve(sampler, 1)?;
                    at_most(names.len() + curve.width, MAX_FLOATS, "float tracks in one take")?;
                    for target in 0..curve.width {
                        names.push(self.counted(self.document.morph_name(node, target))?);
                    }
                    curves.floats.extend((0..curve.width).map(|target| (curve.clone(), target)));
                }
                None => match path.strip_prefix("weights/").and_then(|index| index.parse().ok()) {
                    Some(target) => {
                        names.push(self.counted(self.document.morph_name(node, target))?);
                        curves.floats.push((self.curve(sampler, 1)?, 0));
                    }
                    None => {
                        self.skipped.insert(format!("/nodes/{node}/{path}"));
                        unplayed.push(sampler.input);
                    }
                },
            }
        }
        for track in animation.extras[FLOAT_TRACKS].as_array().into_iter().flatten() {
            if let (Some(name), Some(sampler)) = (track["name"].as_str(), track["sampler"].as_u64())
            {
                let sampler = item(&animation.samplers, sampler as usize, "sampler")?;
                names.push(name.to_owned());
                curves.floats.push((self.curve(sampler, 1)?, 0));
            }
        }
        at_most(names.len(), MAX_FLOATS, "float tracks in one take")?;
        let (mut take, first) = curves.into_take(&names);
        if first > LATE_START && first < take.duration {
            self.late_starts.push(first);
        }
        take.name = animation.name.clone().unwrap_or_default();
        for input in unplayed {
            let end = self.accessors.read(input, 1)?.last().copied().unwrap_or(0.0);
            take.duration = take.duration.max(end.into());
        }
        Ok(take)
    }

    /// Counts a float track against the file's limit, since any number may come of a few bytes.
    fn counted(&mut self, name: String) -> Result<String> {
        self.accessors.spend(NUMBERS_PER_TRACK + name.len()).map(|()| name)
    }

    fn curve(&mut self, sampler: &Sampler, element: usize) -> Result<Curve> {
        Curve::read(self.accessors, sampler, element)
    }
}

/// What a channel animates, whether it says so itself or by a pointer. A mesh's weights are those of
/// its first node.
fn node_and_path<'a>(document: &Document, target: &'a Target) -> Option<(usize, &'a str)> {
    match &target.extensions.pointer {
        Some(pointer) => {
            let (kind, rest) = pointer.pointer.strip_prefix('/')?.split_once('/')?;
            let (index, path) = rest.split_once('/')?;
            let index = index.parse().ok()?;
            match kind {
                "nodes" => Some((index, path)),
                "meshes" if path.starts_with("weights") => {
                    Some((document.nodes.iter().position(|node| node.mesh == Some(index))?, path))
                }
                _ => None,
            }
        }
        None => Some((target.node?, &target.path)),
    }
}
