//! Reads one glTF animation as a take.

use super::accessors::Accessors;
use super::curve::Curve;
use super::document::{Animation, Document, Sampler, Target, item};
use crate::import::limits::{MAX_FLOATS, at_most};
use crate::import::names::UniqueNames;
use crate::import::scene::{KeyTiming, Keyed, Take, TakeValues};
use std::collections::{BTreeMap, BTreeSet};
use throng_asset::Result;
use throng_asset::math::Transform;

/// The key in an animation's `extras` under which an export lists float tracks that drive no
/// morph target, as `{"name", "sampler"}`.
pub(crate) const FLOAT_TRACKS: &str = "floatTracks";
/// A channel's path for each part of a local.
pub(crate) const PATHS: [&str; 3] = ["translation", "rotation", "scale"];
/// A take whose first key is later than these seconds starts late. Rounding delays one by less.
const LATE_START: f64 = 1e-3;

#[derive(Default)]
struct Curves {
    /// By scene node and part.
    locals: BTreeMap<(usize, usize), Curve>,
    /// Each float track is one number of a curve's keys.
    floats: Vec<(Curve, usize)>,
}

impl TakeValues for Curves {
    fn pose(&self, time: f64, locals: &mut [Transform]) {
        for (&(node, part), curve) in &self.locals {
            match part {
                0 => locals[node].translation = curve.vector(time),
                1 => locals[node].rotation = curve.rotation(time),
                _ => locals[node].scale = curve.vector(time),
            }
        }
    }

    fn floats(&self, time: f64, values: &mut Vec<f32>) {
        let value =
            |(curve, index): &(Curve, usize)| curve.number(curve.locate(time), *index) as f32;
        values.extend(self.floats.iter().map(value));
    }
}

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
            let Some((node, path)) = node_and_path(&channel.target) else {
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
                        names.push(expression.to_owned());
                        curves.floats.push((curve.clone(), 0));
                    }
                    curves.locals.insert((place, part), curve);
                }
                None if path == "weights" => {
                    let curve = self.curve(sampler, 1)?;
                    at_most(names.len() + curve.width, MAX_FLOATS, "float tracks in one take")?;
                    names.extend(
                        (0..curve.width).map(|target| self.document.morph_name(node, target)),
                    );
                    curves.floats.extend((0..curve.width).map(|target| (curve.clone(), target)));
                }
                None => {
                    self.skipped.insert(format!("/nodes/{node}/{path}"));
                    unplayed.push(sampler.input);
                }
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
        let mut take = self.take(curves, &names);
        take.name = animation.name.clone().unwrap_or_default();
        for input in unplayed {
            let end = self.accessors.read(input, 1)?.last().copied().unwrap_or(0.0);
            take.duration = take.duration.max(end.into());
        }
        Ok(take)
    }

    fn curve(&mut self, sampler: &Sampler, element: usize) -> Result<Curve> {
        Curve::read(self.accessors, sampler, element)
    }

    fn take(&mut self, curves: Curves, float_names: &[String]) -> Take {
        let mut keyed: BTreeMap<usize, [Keyed; 3]> = BTreeMap::new();
        let mut first = f64::INFINITY;
        let mut duration = 0.0_f64;
        // Tracks often share their times, which then need to be gathered only once.
        let mut moving_times = BTreeMap::new();
        let mut survey = |curve: &Curve| {
            first = first.min(curve.times[0].into());
            duration = duration.max(curve.times[curve.times.len() - 1].into());
            let kind = curve.keyed();
            if kind > Keyed::Constant {
                moving_times.insert(curve.times.as_ptr(), curve.times.clone());
            }
            kind
        };
        for (&(node, part), curve) in &curves.locals {
            keyed.entry(node).or_default()[part] = survey(curve);
        }
        let mut unique = UniqueNames::default();
        let mut kind = Keyed::No;
        let mut floats = Vec::new();
        for (name, (curve, index)) in float_names.iter().zip(&curves.floats) {
            if *index == 0 {
                kind = survey(curve);
            }
            floats.push((unique.claim(name), kind == Keyed::Stepped));
        }
        if first > LATE_START && first < duration {
            self.late_starts.push(first);
        }
        let times = moving_times.values().flat_map(|times| times.iter());
        let mut keys: Vec<f64> = times.map(|&time| f64::from(time).max(0.0)).collect();
        keys.sort_by(f64::total_cmp);
        keys.dedup();
        let timing = KeyTiming::Curves { keys, rate: None };
        Take { name: String::new(), duration, timing, keyed, floats, motion: Box::new(curves) }
    }
}

/// What a channel animates, whether it says so itself or by a pointer.
fn node_and_path(target: &Target) -> Option<(usize, &str)> {
    match &target.extensions.pointer {
        Some(pointer) => {
            let (node, path) = pointer.pointer.strip_prefix("/nodes/")?.split_once('/')?;
            Some((node.parse().ok()?, path))
        }
        None => Some((target.node?, &target.path)),
    }
}
