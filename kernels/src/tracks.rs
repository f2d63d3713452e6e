//! The clips that a sampler may play, and which of their tracks move.

use crate::Quad;
use crate::decoder::Decoder;
use crate::keys::{ClipKeys, PADDING, TrackShape, TrackSource};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// Constants that differ by less than this share are one; `f32` rounding parts them no further.
const SAME: f32 = 1e-6;

/// How much a track varies over a set of clips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    Moving,
    Held,
    Fixed,
}

/// Clips with a common list of tracks. Any index outside the set plays the defaults.
pub struct TrackSet {
    pub(crate) shapes: Vec<TrackShape>,
    pub(crate) defaults: Vec<Quad>,
    pub(crate) classes: Vec<Class>,
    clips: Vec<ClipKeys>,
    /// Tapes for different bodies need the same tracks, and so share a decoder.
    decoders: Mutex<HashMap<Vec<usize>, Arc<Decoder>>>,
}

impl TrackSet {
    /// Sorts the tracks, given with their defaults, into fixed, held and moving ones.
    ///
    /// # Panics
    ///
    /// If a clip names a track that is not listed, or a key that is outside its words.
    pub fn new(tracks: &[(TrackShape, Quad)], mut clips: Vec<ClipKeys>) -> Self {
        let (shapes, defaults): (Vec<_>, Vec<_>) = tracks.iter().copied().unzip();
        let mut classes = vec![Class::Fixed; tracks.len()];
        for clip in &mut clips {
            assert!(
                clip.frames > 0
                    && (*clip.words).as_ref().len() >= clip.frames * clip.stride + PADDING
            );
            for (track, source) in &mut clip.tracks {
                let class = match source {
                    TrackSource::Keys { offset, short, .. } => {
                        assert!(*offset as usize + usize::from(*short) < clip.stride);
                        Class::Moving
                    }
                    TrackSource::Packed { .. } => Class::Moving,
                    TrackSource::Held(value) => {
                        *value = tidy(shapes[*track], *value, defaults[*track]);
                        if *value == defaults[*track] { Class::Fixed } else { Class::Held }
                    }
                };
                classes[*track] = classes[*track].min(class);
            }
        }
        Self { shapes, defaults, classes, clips, decoders: Mutex::default() }
    }

    /// For each track, the value that every clip holds throughout, if there is one.
    pub fn common_values(&self) -> Vec<Option<Quad>> {
        let held = |clip: &ClipKeys| {
            let mut values = Vec::from_iter(self.defaults.iter().copied().map(Some));
            for (track, source) in &clip.tracks {
                values[*track] =
                    if let TrackSource::Held(value) = source { Some(*value) } else { None };
            }
            values
        };
        let shared = |common: Vec<Option<Quad>>, own: Vec<Option<Quad>>| {
            let agree = |track: usize, (first, own): (Option<Quad>, Option<Quad>)| {
                first.filter(|&first| {
                    own.is_some_and(|own| tidy(self.shapes[track], own, first) == first)
                })
            };
            common
                .into_iter()
                .zip(own)
                .enumerate()
                .map(|(track, pair)| agree(track, pair))
                .collect()
        };
        self.clips.iter().map(held).reduce(shared).unwrap_or_default()
    }

    /// The decoder for tracks that are sorted by class.
    pub(crate) fn decoder(&self, tracks: Vec<usize>) -> Arc<Decoder> {
        let mut known = self.decoders.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        known.entry(tracks).or_insert_with_key(|tracks| Arc::new(self.new_decoder(tracks))).clone()
    }

    fn new_decoder(&self, tracks: &[usize]) -> Decoder {
        let moving = tracks.partition_point(|&track| self.classes[track] == Class::Moving);
        let mut places = vec![None; self.shapes.len()];
        tracks.iter().enumerate().for_each(|(place, &track)| places[track] = Some(place));
        let defaults: Vec<Quad> = tracks.iter().map(|&track| self.defaults[track]).collect();
        Decoder::new(&self.clips, &places, &defaults, moving)
    }
}

/// Normalises a held rotation, and gives the default for a value that only rounding parts from it.
fn tidy(shape: TrackShape, mut value: Quad, default: Quad) -> Quad {
    let dot = |a: Quad, b: Quad| (0..4).map(|i| f64::from(a[i]) * f64::from(b[i])).sum::<f64>();
    if shape == TrackShape::Rotation {
        let factor = dot(value, value).sqrt().recip().copysign(dot(value, default));
        value = value.map(|component| (f64::from(component) * factor) as f32);
    }
    let margin = SAME * dot(default, default).sqrt() as f32;
    if (0..4).all(|i| (value[i] - default[i]).abs() <= margin) { default } else { value }
}
