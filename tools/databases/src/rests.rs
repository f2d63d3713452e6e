//! Finds the frames in which the actor stands for a good while, which people who wait should play.
//!
//! By their features alone, the end of a stop and a short-strided copy of it stand as well as an idle
//! does. Someone who waited would then jump back in that last half second for ever.

use crate::entries::is_recorded;
use crate::gait::{is_still, is_upright};
use crate::played::PlayedClip;
use std::ops::Range;
use throng_formats::database::{Entry, RATE};

/// A stand of this many frames is a rest in any database. One that has none so long takes its longest.
const LASTING: u32 = 3 * RATE as u32;
/// The last second of a stand is no rest, since its future has what follows.
const LAST_FRAMES: u32 = RATE as u32;

/// The spans of an entry's frames in which the actor stands upright and still.
fn stands(entry: &Entry, clip: &PlayedClip) -> Vec<Range<u32>> {
    let frames = Vec::from_iter(0..if is_recorded(entry) { entry.frames() } else { 0 });
    let stays = |frame: &u32| is_still(entry, clip, *frame);
    let hips = |frame: u32| clip.hips_height(&clip.pose(entry.time(frame).into()));
    let spans = frames.split(|frame| !stays(frame));
    let spans = spans.filter_map(|span| Some(*span.first()?..span.last()? + 1));
    spans.filter(|span| is_upright(clip.rig, hips(span.start.midpoint(span.end - 1)))).collect()
}

/// The rests of each entry.
pub(crate) fn rests(entries: &[(Entry, &PlayedClip)]) -> Vec<Vec<Range<u32>>> {
    let lasting = |(entry, clip): &(Entry, &PlayedClip)| {
        let with_length = |span: Range<u32>| match entry.looping && span == (0..entry.frames()) {
            true => (LASTING, span),
            false => (span.end - span.start, span.start..span.end.saturating_sub(LAST_FRAMES)),
        };
        Vec::from_iter(stands(entry, clip).into_iter().map(with_length))
    };
    let found = Vec::from_iter(entries.iter().map(lasting));
    let longest = found.iter().flatten().map(|&(length, _)| length).max().unwrap_or(0);
    let rests = |stands: Vec<(u32, Range<u32>)>| {
        let long = stands.into_iter().filter(|&(length, _)| length >= longest.min(LASTING));
        long.map(|(_, rest)| rest).collect()
    };
    found.into_iter().map(rests).collect()
}
