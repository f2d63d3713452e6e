//! Describes the keys of a set of clips to the sampler.

use super::Clip;
use crate::Result;
use std::sync::Arc;
use throng_formats::Local;
use throng_formats::frames::{Channel, Frames, Keys, Track};
use throng_formats::packed::{Group, PackedTrack, Ranges};
use throng_kernels::{ClipKeys, KeyGroup, Quad, TrackSet, TrackShape, TrackSource};

/// A root track that stays within this many metres and radians of a line is that line.
const STRAIGHT: f32 = 5e-5;
/// Finding that out reads every frame. Past this many bytes of clips with root tracks, paging in a
/// mapped archive would cost more than sampling them does.
const MOST_BYTES_EXAMINED: u64 = 8 << 20;

/// A clip's frames, which keep their archive open.
struct FrameWords {
    clip: Clip,
    /// The words of the track table and the held values, which come first.
    skipped: usize,
}

impl AsRef<[u32]> for FrameWords {
    fn as_ref(&self) -> &[u32] {
        &self.clip.archive.contents().words(self.clip.index)[self.skipped..]
    }
}

fn frames_of(clip: &Clip) -> Result<Frames<'_>> {
    clip.archive.contents().frames(clip.index).map_err(|fault| clip.archive.fault(fault))
}

fn clip_keys(clip: &Clip, frames: &Frames, tracks: Vec<(usize, TrackSource)>) -> ClipKeys {
    let skipped = clip.archive.contents().words(clip.index).len() - frames.words.len();
    let group = |&Group { start, stride, keys }: &Group| KeyGroup { start, stride, keys };
    ClipKeys {
        groups: frames.packed.groups.iter().map(group).collect(),
        words: Arc::new(FrameWords { clip: clip.clone(), skipped }),
        stride: frames.stride,
        frames: clip.frame_count(),
        duration: clip.duration(),
        tracks,
    }
}

fn source(frames: &Frames, track: &Track) -> TrackSource {
    match track.keys {
        Keys::Held => TrackSource::Held(frames.key(track, 0)),
        Keys::Packed => {
            let PackedTrack { group, first_bit, ranges, .. } =
                frames.packed.tracks[track.offset as usize];
            let Ranges { widths, least, step } = ranges;
            TrackSource::Packed { group, first_bit, widths, least, step }
        }
        keys => TrackSource::Keys {
            offset: track.offset,
            short: keys == Keys::Short,
            stepped: track.stepped,
        },
    }
}

/// The translation, rotation and scale of each bone, then the stance, then the float tracks of the
/// given names, which are sorted. This reads no frame.
pub(super) fn pose_tracks(
    clips: &[Clip],
    defaults: &[Local],
    floats: &[String],
) -> Result<TrackSet> {
    let vector = |[x, y, z]: [f32; 3]| (TrackShape::Linear(3), [x, y, z, 0.0]);
    let bones = defaults.iter().flat_map(|local| {
        [vector(local.translation), (TrackShape::Rotation, local.rotation), vector(local.scale)]
    });
    let widths = [4].into_iter().chain(std::iter::repeat_n(1, floats.len()));
    let others = widths.map(|width| (TrackShape::Linear(width), [0.0; 4]));

    let stance = 3 * defaults.len();
    let describe = |clip: &Clip| {
        let frames = frames_of(clip)?;
        let placed = |track: &Track| {
            let place = match track.channel {
                Channel::Translation(bone) => 3 * bone as usize,
                Channel::Rotation(bone) => 3 * bone as usize + 1,
                Channel::Scale(bone) => 3 * bone as usize + 2,
                Channel::Stance => stance,
                Channel::Float(index) => {
                    let own = &clip.entry().floats[index as usize];
                    stance + 1 + floats.partition_point(|name| name < own)
                }
                Channel::Root => return None,
            };
            Some((place, source(&frames, track)))
        };
        Ok(clip_keys(clip, &frames, frames.tracks.iter().filter_map(placed).collect()))
    };
    let keys = clips.iter().map(describe).collect::<Result<_>>()?;
    Ok(TrackSet::new(&Vec::from_iter(bones.chain(others)), keys))
}

/// The root track, as x, z and yaw. One that is a straight line is left at zero.
pub(crate) const ROOT: usize = 0;
/// Its last key.
pub(crate) const ROOT_AT_END: usize = 1;
/// The change per second of a root track that is a straight line, which so needs no sampling.
pub(crate) const ROOT_SLOPE: usize = 2;

/// The three tracks above, for clips that [`pose_tracks`] has accepted.
pub(super) fn root_tracks(clips: &[Clip]) -> TrackSet {
    let tables = Vec::from_iter(clips.iter().map(|clip| {
        let frames = frames_of(clip).expect("the track table was read when the set was made");
        let root = frames.tracks.iter().rfind(|track| track.channel == Channel::Root).copied();
        (clip, frames, root)
    }));
    let rooted = tables.iter().filter(|(.., root)| root.is_some());
    let examine = rooted.map(|(clip, ..)| clip.entry().bytes).sum::<u64>() <= MOST_BYTES_EXAMINED;
    let describe = |(clip, frames, root): &(&Clip, Frames, Option<Track>)| {
        let tracks = root.iter().flat_map(|root| {
            let end = TrackSource::Held(frames.key(root, clip.frame_count() - 1));
            match examine.then(|| slope(frames, root, clip)).flatten() {
                Some(slope) => [(ROOT_AT_END, end), (ROOT_SLOPE, TrackSource::Held(slope))],
                None => [(ROOT_AT_END, end), (ROOT, source(frames, root))],
            }
        });
        clip_keys(clip, frames, tracks.collect())
    };
    TrackSet::new(&[(TrackShape::Linear(3), [0.0; 4]); 3], tables.iter().map(describe).collect())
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
