//! The clips that a slot may play, described to the sampler.

use super::{AdditiveSpace, Clip, Skeleton};
use crate::error::find;
use crate::{Error, Result};
use extra::{EXTRAS, ROOT, ROOT_AT_END, ROOT_SLOPE, STANCE};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use throng_formats::Local;
use throng_formats::frames::{Channel, Frames, Keys, Track};
use throng_kernels::{ClipKeys, Quad, TrackShape, TrackSource};

/// The tracks that follow the bones' three each, before the float tracks.
pub(crate) mod extra {
    pub const ROOT: usize = 0;
    pub const ROOT_AT_END: usize = 1;
    /// A root track that is a straight line is kept as its slope instead, and so needs no sampling.
    pub const ROOT_SLOPE: usize = 2;
    pub const STANCE: usize = 3;
    pub const EXTRAS: usize = 4;
}

/// A root track that stays within this many metres and radians of a line is that line.
const STRAIGHT: f32 = 5e-5;

/// Clips of one skeleton, from any number of archives, among which characters choose.
///
/// A track that no clip of the set moves costs nothing, so a small set is a fast one.
#[derive(Clone)]
pub struct ClipSet(Arc<Members>);

struct Members {
    skeleton: Skeleton,
    clips: Vec<Clip>,
    places: BTreeMap<(u64, usize), usize>,
    floats: Vec<String>,
    keys: Arc<throng_kernels::TrackSet>,
}

/// A clip's frames, which keep their archive open.
struct Words(Clip, usize);

impl AsRef<[u32]> for Words {
    fn as_ref(&self) -> &[u32] {
        &self.0.archive.contents().words(self.0.index)[self.1..]
    }
}

impl ClipSet {
    /// A set of the given clips, in order. This reads their track tables, and no frames.
    ///
    /// # Errors
    ///
    /// Fails if there is no clip, if they have different skeletons, if some are additive and some
    /// are not or use another space, or if a track table is damaged.
    pub fn new(clips: impl IntoIterator<Item = Clip>) -> Result<Self> {
        let clips = Vec::from_iter(clips);
        let first =
            clips.first().ok_or_else(|| Error::invalid("a clip set needs at least one clip"))?;
        let skeleton = first.skeleton();
        for clip in &clips {
            skeleton.accept(&clip.skeleton(), || format!("clip {:?}", clip.name()))?;
            if clip.additive() != first.additive() {
                let (a, b) = (first.name(), clip.name());
                return Err(Error::invalid(format!(
                    "clips {a:?} and {b:?} are not additive in the same way; put them in two sets"
                )));
            }
        }
        let floats: BTreeSet<&str> = clips.iter().flat_map(Clip::float_tracks).collect();
        let floats: Vec<String> = floats.into_iter().map(str::to_owned).collect();
        let defaults = match first.additive() {
            Some(_) => vec![Local::IDENTITY; skeleton.bone_count()],
            None => skeleton.rest(),
        };
        let keys = clips.iter().map(|clip| describe(clip, &floats)).collect::<Result<_>>()?;
        let keys = Arc::new(throng_kernels::TrackSet::new(&tracks(&defaults, floats.len()), keys));
        let places =
            clips.iter().enumerate().rev().map(|(place, clip)| (clip.identity(), place)).collect();
        Ok(Self(Arc::new(Members { skeleton, clips, places, floats, keys })))
    }

    /// The clips, in order.
    pub fn clips(&self) -> &[Clip] {
        &self.0.clips
    }

    /// The first clip of a name.
    ///
    /// # Errors
    ///
    /// Fails if the set has none.
    pub fn clip(&self, name: &str) -> Result<&Clip> {
        Ok(&self.clips()[find("clip", name, self.clips().iter().map(Clip::name))?])
    }

    /// The skeleton of the clips.
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.skeleton
    }

    pub(crate) fn additive(&self) -> Option<AdditiveSpace> {
        self.clips()[0].additive()
    }

    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// The index of a clip in the set.
    pub(crate) fn place(&self, clip: &Clip) -> Result<usize> {
        if let Some(&place) = self.0.places.get(&clip.identity()) {
            return Ok(place);
        }
        let name = clip.name();
        self.skeleton().accept(&clip.skeleton(), || format!("clip {name:?}"))?;
        Err(Error::invalid(match self.clip(name) {
            Ok(_) => format!(
                "clip {name:?} is from another archive than its namesake in the clip set; take it from the set"
            ),
            Err(_) => format!("clip {name:?} is not in the clip set; add it when the set is made"),
        }))
    }

    /// The tracks: three for each bone, then those of [`extra`], then the float tracks.
    pub(crate) fn keys(&self) -> &Arc<throng_kernels::TrackSet> {
        &self.0.keys
    }

    pub(crate) fn float_tracks(&self) -> &[String] {
        &self.0.floats
    }
}

/// The change per second of a track that goes straight from zero, as a walk's travel does.
fn slope(frames: &Frames, track: &Track, clip: &Clip) -> Option<Quad> {
    let last = Some(clip.frame_count() - 1)
        .filter(|&last| last > 0 && clip.duration() > 0.0 && !track.stepped)?;
    let end = frames.key(track, last);
    let on_line = |frame: usize| {
        let mut parts = frames.key(track, frame).into_iter().zip(end);
        parts.all(|(part, end)| (part - end * (frame as f32 / last as f32)).abs() <= STRAIGHT)
    };
    (0..last).all(on_line).then(|| end.map(|part| part / clip.duration()))
}

fn tracks(defaults: &[Local], floats: usize) -> Vec<(TrackShape, Quad)> {
    let vector = |[x, y, z]: [f32; 3]| (TrackShape::Linear(3), [x, y, z, 0.0]);
    let bones = defaults.iter().flat_map(|local| {
        [vector(local.translation), (TrackShape::Rotation, local.rotation), vector(local.scale)]
    });
    let widths = [3, 3, 3, 4].into_iter().chain(std::iter::repeat_n(1, floats));
    bones.chain(widths.map(|width| (TrackShape::Linear(width), [0.0; 4]))).collect()
}

fn describe(clip: &Clip, floats: &[String]) -> Result<ClipKeys> {
    let contents = clip.archive.contents();
    let frames = contents.frames(clip.index).map_err(|fault| clip.archive.fault(fault))?;
    let extras = 3 * contents.rig().skeleton.bones.len();
    let mut tracks = Vec::with_capacity(frames.tracks.len() + 1);
    for track in &frames.tracks {
        let place = match track.channel {
            Channel::Translation(bone) => 3 * bone as usize,
            Channel::Rotation(bone) => 3 * bone as usize + 1,
            Channel::Scale(bone) => 3 * bone as usize + 2,
            Channel::Float(index) => {
                extras
                    + EXTRAS
                    + floats.partition_point(|name| *name < clip.entry().floats[index as usize])
            }
            Channel::Stance => extras + STANCE,
            Channel::Root => {
                tracks.push((
                    extras + ROOT_AT_END,
                    TrackSource::Held(frames.key(track, clip.frame_count() - 1)),
                ));
                if let Some(slope) = slope(&frames, track, clip) {
                    tracks.push((extras + ROOT_SLOPE, TrackSource::Held(slope)));
                    continue;
                }
                extras + ROOT
            }
        };
        tracks.push((
            place,
            match track.keys {
                Keys::Held => TrackSource::Held(frames.key(track, 0)),
                keys => TrackSource::Keys {
                    offset: track.offset,
                    short: keys == Keys::Short,
                    stepped: track.stepped,
                },
            },
        ));
    }
    let words =
        Arc::new(Words(clip.clone(), contents.words(clip.index).len() - frames.words.len()));
    Ok(ClipKeys {
        words,
        stride: frames.stride,
        frames: clip.frame_count(),
        duration: clip.duration(),
        tracks,
    })
}

impl std::fmt::Debug for ClipSet {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_list().entries(self.clips().iter().map(Clip::name)).finish()
    }
}
