//! Cuts a part out of a clip, and finds the parts worth cutting.

use super::root::root_at;
use super::seam::{is_closed, seam};
use super::stance::Stances;
use crate::math::Transform;
use crate::{Clip, FloatTrack};
use throng_formats::{ClipInfo, Cue, Rig};

/// A time this near to a frame, in frames, means that frame: people type 0.333 for a third.
const SNAP: f64 = 0.05;
/// The fewest later steps between frames that show how fast a clip usually moves.
const FEWEST_STEPS: usize = 8;
/// The radians, summed over all bones, that leaving an added pose takes at least. Without this the
/// first twitch of a still clip would count.
const LEAST_JUMP: f64 = 1.0;
/// How many times the clip's own fast steps that jump must be. No body speeds up so in one frame.
const JUMP_FACTOR: f64 = 6.0;
/// A lively clip has fast steps of its own. There it is enough that the jump is this many times as
/// large, and [`JUMP_FACTOR`] times the very next step, since no body stops so in one frame either.
const LIVELY_JUMP_FACTOR: f64 = 2.0;
/// The seconds of one frame at 24 a second, which few files go under. An import that raises the rate
/// spreads the jump over several steps within them.
const LONGEST_JUMP: f64 = 0.042;
/// A bone that turns fewer radians than this holds its pose but for rounding.
const HELD_ROTATION: f64 = 1e-5;
/// The same for its translation and scale, in their own units.
const HELD_LENGTH: f64 = 1e-6;
/// Footfalls give a stride's length only roughly, so frames within these seconds of its end are
/// tried.
const STRIDE_LEEWAY: f64 = 0.06;

/// The part of a clip from `start` to `end` seconds, which are clamped. Where both fall on frames,
/// the frames are kept exactly; otherwise the part is resampled at no lower a rate.
pub fn trim(clip: &Clip, start: f64, end: f64) -> Clip {
    let steps = (clip.poses.len() - 1) as f64;
    let rate = if clip.info.duration > 0.0 { steps / f64::from(clip.info.duration) } else { 0.0 };
    let [from, to] = [start, end.max(start)].map(|time| {
        let place = (time * rate).max(0.0).min(steps);
        if (place - place.round()).abs() < SNAP { place.round() } else { place }
    });
    resample(clip, from, to, (to - from).ceil() as usize)
}

/// The clip with each step from frame to frame cut into `parts`.
pub fn subdivided(clip: &Clip, parts: usize) -> Clip {
    if parts == 1 {
        return clip.clone();
    }
    let steps = clip.poses.len() - 1;
    Clip { info: clip.info.clone(), ..resample(clip, 0.0, steps as f64, steps * parts) }
}

/// The part between two places, counted in frames, as `steps + 1` frames.
fn resample(clip: &Clip, from: f64, to: f64, steps: usize) -> Clip {
    let seconds = |place: f64| place * clip.frame_time(1);
    let places: Vec<_> =
        (0..=steps).map(|step| from + (to - from) * step as f64 / steps.max(1) as f64).collect();
    let pose = |&place: &f64| match place.fract() {
        0.0 => clip.poses[place as usize].clone(),
        _ => clip.sample(seconds(place)),
    };
    let float = |track: &FloatTrack| {
        let value = |&place: &f64| {
            let (before, after, share, held) = clip.locate(seconds(place));
            let [before, after, held] = [before, after, held].map(|frame| track.values[frame]);
            if track.stepped { held } else { before + (after - before) * share as f32 }
        };
        FloatTrack { values: places.iter().map(value).collect(), ..track.clone() }
    };
    let (start, duration) = (seconds(from) as f32, seconds(to - from) as f32);
    let cues = |cues: &[Cue]| {
        let inside = cues.iter().filter(|cue| (start..=start + duration).contains(&cue.time));
        inside.map(|cue| Cue { time: (cue.time - start).min(duration), ..cue.clone() }).collect()
    };
    let (events, markers) = (cues(&clip.info.events), cues(&clip.info.markers));
    let origin = root_at(clip, seconds(from)).undone();
    let root = |&place: &f64| origin.after(root_at(clip, seconds(place)));
    Clip {
        info: ClipInfo { duration, events, markers, probe: None, ..clip.info.clone() },
        poses: places.iter().map(pose).collect(),
        stepped: clip.stepped.clone(),
        floats: clip.floats.iter().map(float).collect(),
        root: clip.root.as_ref().map(|_| places.iter().map(root).collect()),
        stance: (clip.stance.as_ref())
            .map(|flags| places.iter().map(|place| flags[place.round() as usize]).collect()),
    }
}

fn total_turn(from: &[Transform], to: &[Transform]) -> f64 {
    from.iter().zip(to).map(|(from, to)| from.rotation.angle_to(to.rotation)).sum()
}

/// When the motion starts, if the first frame is a pose that is no part of it, such as the T-pose
/// that converters put before a capture.
pub fn end_of_added_pose(clip: &Clip) -> Option<f64> {
    let turns = Vec::from_iter(clip.poses.windows(2).map(|pair| total_turn(&pair[0], &pair[1])));
    let mut later = turns.get(1..).filter(|later| later.len() >= FEWEST_STEPS)?.to_vec();
    later.sort_by(f64::total_cmp);
    // The largest tenth are left out, since a capture has glitches.
    let fast = later[later.len() * 9 / 10];
    let is_jump = |&steps: &usize| {
        let least =
            (JUMP_FACTOR * fast).min((JUMP_FACTOR * turns[steps]).max(LIVELY_JUMP_FACTOR * fast));
        let jump = &turns[..steps];
        jump.iter().sum::<f64>() > LEAST_JUMP && jump.iter().all(|&turn| turn > least)
    };
    let lengths =
        (1..turns.len()).take_while(|&steps| steps == 1 || clip.frame_time(steps) <= LONGEST_JUMP);
    lengths.filter(is_jump).last().map(|steps| clip.frame_time(steps))
}

/// The seconds for which a clip that moves holds its first pose.
pub fn leading_hold(clip: &Clip) -> f64 {
    let differs = |(a, b): (&Transform, &Transform)| {
        a.rotation.angle_to(b.rotation) > HELD_ROTATION
            || (a.translation - b.translation).mag() > HELD_LENGTH
            || (a.scale - b.scale).mag() > HELD_LENGTH
    };
    let moved = clip.poses.iter().position(|pose| pose.iter().zip(&clip.poses[0]).any(differs));
    moved.map_or(0.0, |frame| clip.frame_time(frame - 1))
}

/// The start and end, in seconds, of the one stride of a longer take that loops best. A
/// clip that is one cycle already is kept whole.
pub fn best_cycle(rig: &Rig, clip: &Clip) -> Option<(f64, f64)> {
    let stances = Stances::find(rig, clip)?;
    let frame_time = clip.frame_time(1);
    let reach = (STRIDE_LEEWAY / frame_time).ceil() as usize;
    let mut candidates = Vec::new();
    for side in 0..2 {
        for stride in stances.footfalls(side).windows(2) {
            let [from, to] =
                [stride[0], stride[1]].map(|time| (time / frame_time).round() as usize);
            let ends =
                to.saturating_sub(reach).max(from + 2)..=(to + reach).min(clip.poses.len() - 1);
            candidates.extend(ends.map(|end| (from, end)));
        }
    }
    let gap = |&(from, to): &(usize, usize)| {
        let ends = vec![clip.poses[from].clone(), clip.poses[to].clone()];
        seam(rig, &Clip::new("", clip.frame_time(to - from) as f32, ends)).distance
    };
    let best = candidates.iter().map(|span| (gap(span), span)).min_by(|a, b| a.0.total_cmp(&b.0));
    let best = best.map(|(_, &(from, to))| (clip.frame_time(from), clip.frame_time(to)));
    best.or_else(|| is_closed(rig, clip).then_some((0.0, clip.info.duration.into())))
}
